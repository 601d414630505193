"""From an expert's sentence to a check that passes other right answers and fails wrong ones."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studio.author.holding import hold, make_exact, make_ready_ones_exact, with_answers_value
from studio.author.matching.sentence import Sentence
from studio.author.picking.answer import ReferenceAnswer
from studio.evidence.folder import Folder
from studio.ladder.model import Criterion
from tests.support.answers import word, workbook
from tests.support.ladders import write_files
from tests.support.rubrics import POPULATION, audit, audit_editor

ROWS = POPULATION[1:]
OTHER_RIGHT = audit(chosen=(2, 3, 1, 5), rows=ROWS[::-1])


@pytest.fixture(scope="module")
def answer(tmp_path_factory):
    return ReferenceAnswer(audit_editor(tmp_path_factory.mktemp("audit")).ladder, 1)


def verdicts(answer, checks, folder, content):
    other = Folder.at(write_files(folder, {"sample.xlsx": content}))
    return {answer.grader.criterion(check, other).verdict.value for check in checks}


@pytest.mark.parametrize(
    ("sentence", "check", "wrong"),
    [
        ("The sample size is 3.", "number", audit(size=4)),
        ("Actual fieldwork cost equals $1,840.50 (±$1).", "number", audit(cost=1843)),
        ("Actual fieldwork cost is between $1,840 and $1,841 inclusive.", "number", audit(cost=1500)),
        ("At least one sampled row has division Markets and country Italy.", "exists", audit(chosen=(2, 3, 5))),
        ("For each distinct Division in the population, at least one row is sampled.", "covers", audit(chosen=(1, 3))),
        ("For every row, Q2 and Q3 match the population.", "agrees", audit(rows=[[1, "Markets", "Italy", 200, 9]])),
        ("The Country values are limited to Italy, Greece and Brazil.", "set", audit(rows=[[1, "M", "Peru", 1, 2]])),
        ("No cell in column F shows an error such as #DIV/0!.", "no-errors", audit(rows=[[1, "M", "Italy", 0, 2]])),
        ("The workbook has a worksheet named 'Summary'.", "exists", workbook({"Sample": POPULATION})),
    ],
    ids=lambda each: each[:30] if isinstance(each, str) else "",
)
def test_a_sentence_becomes_a_check_that_tells_right_from_wrong(answer, tmp_path, sentence, check, wrong):
    offer = hold(answer, Criterion(target=sentence)).ready
    assert [each.check for each in offer.checks] == [check]
    assert verdicts(answer, offer.checks, tmp_path / "right", OTHER_RIGHT) == {"met"}
    assert verdicts(answer, offer.checks, tmp_path / "wrong", wrong) == {"unmet"}


def test_a_calculated_column_becomes_a_rule_from_the_authors_own_formula(answer, tmp_path):
    [check] = hold(answer, Criterion(target="Variance is calculated as (Q3 - Q2) / Q2 in every row.")).ready.checks
    assert check.expected == "[Variance] = ([Q3] - [Q2]) / [Q2]"
    typed = [[*POPULATION[0], "Variance"], [9, "Markets", "Peru", 100, 150, 0.5]]
    assert verdicts(answer, [check], tmp_path / "right", workbook({"Mine": typed})) == {"met"}
    typed[1][5] = 0.333
    assert verdicts(answer, [check], tmp_path / "wrong", workbook({"Mine": typed})) == {"unmet"}


def test_a_name_that_the_agent_is_never_given_falls_to_the_judge(answer, tmp_path):
    checks = hold(answer, Criterion(target="The first sheet has a Variance column.")).ready.checks
    assert verdicts(answer, checks, tmp_path, audit(headers=("Movement", "Picked"))) == {"unknown"}


@pytest.mark.parametrize(
    ("brief", "verdict"),
    [
        ("Work out the variance of each row.", "unknown"),
        ("Work out the variance.\n\nKeep the columns in order.", "unknown"),
        ("Work out each row's 'Variance'.", "unmet"),
        ("Add these columns:\n\n- Variance\n- Sampled", "unmet"),
    ],
)
def test_only_a_name_that_the_brief_asks_for_binds_another_answer(tmp_path, brief, verdict):
    editor = audit_editor(tmp_path)
    editor.write("level-1/brief.md", brief)
    answer = ReferenceAnswer(editor.ladder, 1)
    checks = hold(answer, Criterion(target="The first sheet has a Variance column.")).ready.checks
    assert verdicts(answer, checks, tmp_path / "other", audit(headers=("Movement", "Picked"))) == {verdict}


@pytest.mark.parametrize(
    "sentence",
    [
        "Overall formatting and style of the deliverable",
        "The summary explains why the sample size is 3.",
        "The Variance column is highlighted in red.",
        "Fieldwork cost is booked when it is paid.",
        "Provides exactly one worksheet in the Excel workbook.",
        "At least one sampled row has division Markets and desk Rates.",
    ],
)
def test_what_code_cannot_wholly_check_is_never_accepted_unread(answer, sentence):
    assert hold(answer, Criterion(target=sentence)).ready is None


@pytest.mark.parametrize(
    ("sentence", "said", "mended"),
    [
        ("Actual travel cost equals $295.", "Found '275'", "Actual travel cost equals $275."),
        (
            "A sampled row is listed where the division is Corporate Banking.",
            "Did you mean 'Corporate Bank'?",
            "A sampled row is listed where the division is Corporate Bank.",
        ),
        ("At least one sampled row has country Brazil.", "does not meet", None),
        (
            "There is a worksheet named 'Summary Table'.",
            "no sheet 'Summary Table'",
            "There is a worksheet named 'Summary'.",
        ),
        ("The memo gives a materiality of $77,300.", "have $77,300", None),
        ("Flags are entered in column K.", "nothing in column K", None),
        ("The header of column G says that it is the variance.", "column G is 'Sampled'", None),
    ],
)
def test_a_disagreement_with_the_answer_is_said(answer, sentence, said, mended):
    criterion = Criterion(target=sentence)
    held = hold(answer, criterion)
    assert said in " ".join(held.disagreements) and held.ready is None
    assert mended is None or with_answers_value(answer, criterion, held.offers[0]) == mended


@pytest.mark.parametrize(
    "sentence",
    [
        "The memo does not give the old total of $77,300.",
        "Every amount is a multiple of $50.",
        "It is marked 'Draft' or 'Final'.",
    ],
)
def test_what_need_not_be_in_the_answer_is_not_flagged(answer, sentence):
    assert not hold(answer, Criterion(target=sentence)).disagreements


def test_accepting_keeps_wording_and_id_and_gives_each_further_figure_a_criterion(tmp_path):
    both = "Planned travel cost is $300 and actual travel cost is $275."
    editor = audit_editor(tmp_path, both, "It reads well.", "The sample size is 3.")
    assert make_ready_ones_exact(editor, ReferenceAnswer(editor.ladder, 1)) == 2
    found = [(each.id, each.check, each.expected) for each in editor.ladder.level(1).criteria]
    assert found == [("c1", "number", "$300"), ("c1-2", "number", "$275"), ("c2", "judge", ""), ("c3", "number", "3")]
    assert editor.ladder.level(1).criteria[0].target == both
    editor.undo()
    assert not any(each.check.typed for each in editor.ladder.level(1).criteria)


def test_a_memo_and_a_chinese_rubric(tmp_path):
    memo = word("# 结论", "差异合计：1,250.00", "发票 INV-2291 重复支付。")
    editor = audit_editor(
        tmp_path, "差异合计为 1,250 元", "备忘录提到“INV-2291”", "备忘录不超过 200 字", answer={"备忘录.docx": memo}
    )
    answer = ReferenceAnswer(editor.ladder, 1)
    make_exact(editor, 1, [(item, hold(answer, item.criterion).ready) for item in editor.ladder.level(1).items()])
    assert [each.check for each in editor.ladder.level(1).criteria] == ["number", "contains", "words"]


@pytest.mark.parametrize(
    ("sentence", "fields"),
    [
        ("For Tier 2 (≥1,000 units), the margin is 28.6% (±0.1 pp).", [{"expected": "28.6%", "tolerance": "0.001"}]),
        ("Month 13 rent is within $13,182.46 ±0.1%.", [{"expected": "$13,182.46", "tolerance": "0.1%"}]),
        ("As of 4/30/2025 the total is $1.2 million.", [{"expected": "$1.2 million", "decimals": -5}]),
        ("Rent is calculated as 12 times the monthly rent for the 3-4 oz size.", []),
    ],
)
def test_figures_are_told_from_names_dates_and_margins(sentence, fields):
    assert [each.fields() for each in Sentence(sentence).figures] == fields


PIECES = [
    "Variance",
    "is",
    "3",
    "$1,840.50",
    "(",
    ")",
    "'",
    "between",
    "and",
    "±",
    "column F",
    "every",
    "no",
    "%",
    "-",
    "Italy",
    "为",
    "İ",
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join))
def test_whatever_is_said_to_fit_is_met_by_the_answer(answer, sentence):
    offer = hold(answer, Criterion(target=sentence)).ready
    assert offer is None or all(answer.grade(check).verdict == "met" for check in offer.checks)
