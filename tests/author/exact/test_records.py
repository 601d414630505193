"""Sentences about a record's words, about keys and about totals, and answers that use the brief's own names."""

import pytest

from studio.author.exhibit import exhibit_for
from studio.author.holding import hold
from studio.author.picking.answer import ReferenceAnswer
from studio.evidence.folder import Folder
from studio.ladder.model import Criterion
from tests.support.answers import editor_with, workbook
from tests.support.ladders import write_files

HEADER = ["Ticket", "Status", "Due", "Cost"]
ROWS = [["T-11", "Paid", "2026-03-04", 10.5], ["T-12", "Held", "2026-03-09", 20], ["T-13", "Paid", "2026-04-01", 5]]
BRIEF = "Write an Excel file titled 'bills.xlsx' from log.csv, with the total cost of repairs, and each ticket."


def bills(rows=ROWS, label="Repairs cost", total=35.5, cleared=3, **more):
    return workbook({"Bills": [[label, total], ["Lines cleared", cleared], [], HEADER, *rows], **more})


@pytest.fixture(scope="module")
def answer(tmp_path_factory):
    files = {"level-1/brief.md": BRIEF, "level-1/inputs/log.csv": "Ticket,Hours\nT-11,1\nT-12,2\nT-13,1\nT-14,3\n"}
    own = {"bills.xlsx": bills(), "tools/make.py": "# The status of ticket T-12 is Held, and every ticket is due."}
    editor = editor_with(tmp_path_factory.mktemp("bills") / "bills", own, files=files)
    editor.set("level-1/level.yaml", ("deliverables",), ["bills.xlsx"])
    return ReferenceAnswer(editor.ladder, 1)


def verdict(answer, check, folder, content):
    return answer.grader.criterion(check, Folder.at(write_files(folder, {"bills.xlsx": content}))).verdict.value


@pytest.mark.parametrize(
    ("sentence", "kind", "wrong"),
    [
        ("The status of ticket T-12 is Held.", "text", bills([["T-12", "Paid", "2026-03-09", 20]])),
        ("For ticket T-13, the due date is 1 April 2026.", "date", bills([["T-13", "Paid", "2026-04-02", 5]])),
        ("Each ticket appears exactly once.", "number", bills([*ROWS, ROWS[0]])),
        ("Every ticket exists in log.csv.", "set", bills([*ROWS, ["T-99", "Paid", "2026-03-04", 1]])),
        ("The repairs cost equals the sum of the Cost column.", "number", bills(total=30.5)),
        ("Lines cleared is 3.", "number", bills(cleared=4)),
        ("The workbook has exactly one worksheet.", "sheets", bills(Notes=[["More"]])),
    ],
    ids=lambda each: each[:30] if isinstance(each, str) else "",
)
def test_a_sentence_becomes_a_check_that_tells_right_from_wrong(answer, tmp_path, sentence, kind, wrong):
    (check,) = hold(answer, Criterion(target=sentence)).ready.checks
    assert check.check == kind
    assert verdict(answer, check, tmp_path / "right", bills(ROWS[::-1])) == "met"
    assert verdict(answer, check, tmp_path / "wrong", wrong) == "unmet"


@pytest.mark.parametrize("sentence", ["The status of ticket T-12 is Paid.", "The workbook has exactly two worksheets."])
def test_what_the_answer_contradicts_is_flagged(answer, sentence):
    assert "does not meet this" in hold(answer, Criterion(target=sentence)).disagreements[0]


def test_a_reason_beside_the_demand_leaves_the_check_on_offer_but_not_taken_unread(answer):
    reason = "A disputed bill waits until the owner has spoken to the garage."
    held = hold(answer, Criterion(target=f"{reason} The status of ticket T-12 is Held."))
    assert held.offers[0].met and "disputed" in held.offers[0].left_out and not held.ready


def test_a_pair_of_columns_is_not_taken_for_one(answer):
    assert not hold(answer, Criterion(target="Each status and due pair appears exactly once.")).disagreements


def test_a_criterion_in_words_is_shown_beside_its_record_and_never_beside_a_script(answer):
    spot = exhibit_for(answer, Criterion(target="Ticket T-12 has a sensible status, and every ticket is due.")).spots[0]
    assert (spot.file, spot.row) == ("bills.xlsx", 5)


@pytest.mark.parametrize(("label", "outcome"), [("Total cost of repairs", "met"), ("Outlay", "unknown")])
def test_the_briefs_own_name_is_found_and_any_other_goes_to_the_judge(answer, tmp_path, label, outcome):
    (check,) = hold(answer, Criterion(target="The total cost of repairs is $35.50.")).ready.checks
    assert verdict(answer, check, tmp_path, bills(label=label)) == outcome


def test_an_expected_answer_that_names_its_cell_is_the_whole_demand(answer):
    target = "A disputed bill waits until the owner has spoken to the garage"
    (check,) = hold(answer, Criterion(target=target, expected="The status of ticket T-12 is Held")).ready.checks
    assert (check.expected, check.locator.row) == ("Held", {"Ticket": "T-12"})


@pytest.mark.parametrize(
    "sentence",
    [
        "If T-12 is included, status is Held",
        "If T-12 is included, mentions status is Held",
        "If ticket T-12 is listed, its cost is 20.",
        "The cost of ticket T-12 is 20, if present.",
    ],
)
def test_no_check_fails_an_answer_for_leaving_out_what_the_sentence_makes_optional(answer, tmp_path, sentence):
    without = bills([ROWS[0], ROWS[2]])
    checks = [check for offer in hold(answer, Criterion(target=sentence)).offers for check in offer.checks]
    assert "unmet" not in [verdict(answer, check, tmp_path, without) for check in checks]


def test_a_figure_of_an_optional_row_is_still_checked_where_the_row_is_there(answer, tmp_path):
    (check,) = hold(answer, Criterion(target="If ticket T-12 is listed, its cost is 20.")).ready.checks
    assert verdict(answer, check, tmp_path, bills([ROWS[0], ["T-12", "Held", "2026-03-09", 21]])) == "unmet"


def test_a_sum_that_is_right_does_not_stand_for_a_sentence_that_wants_it_calculated(answer):
    assert hold(answer, Criterion(target="The repairs cost equals the sum of the Cost column.")).ready
    assert not hold(
        answer, Criterion(target="The repairs cost equals the sum of the Cost column (not hard-coded).")
    ).ready
