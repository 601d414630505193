"""The check `relation`: labelled values and a statement's lines follow from one another, in any layout."""

import pytest

from studio.ladder.policy import Policy
from studio.ladder.read import read_ladder
from studio.prove.prove import prove_ladder
from tests.prove.test_prove import with_criteria
from tests.support.documents import docx, xlsx
from tests.support.ladders import small_ladder

RULE = "check: relation, expected: '[Profit] = [Sales] - [Costs]', evidence: a.xlsx"
BY_YEAR = f"{RULE}, columns: ['2025', '2026']"


def statement(costs=(60, 70), profit=(40, 50), share=(1, 0.6, 0.5)):
    lines = [["Sales", 100, 120], ["Costs", *costs], ["Profit", *profit]]
    return [[None, "2025", "2026", "Share"], *([*line, each] for line, each in zip(lines, share, strict=True))]


@pytest.mark.parametrize(
    ("verdict", "criterion", "rows"),
    [
        ("met", BY_YEAR, statement()),
        ("met", BY_YEAR, [["Year", "Profit", "Costs", "Sales"], ["2025", 40, 60, 100], ["2026", 50, 70, 120]]),
        ("unmet", BY_YEAR, statement(profit=(40, 51))),
        ("unmet", BY_YEAR, statement(profit=(-40, 50))),
        ("unmet", BY_YEAR, statement(profit=(40, None))),
        ("unmet", BY_YEAR, statement()[:3]),
        ("unmet", BY_YEAR, [row[:2] for row in statement()]),
        ("met", f"{BY_YEAR}, tolerance: '1'", statement(profit=(40, 51))),
        ("person", BY_YEAR, statement(costs=(-60, -70))),
        ("unmet", BY_YEAR, statement(costs=(-60, -70), profit=(40, 51))),
        ("met", RULE, [["Sales", 100], ["Costs", 60], [], ["Profit", "=B1-B2"]]),
        ("met", RULE, [["Sales", "Costs", "Profit"], [100, 60, 40]]),
        ("unmet", RULE, [["Sales", 100], ["Costs", 60], ["Profit", 160]]),
        ("person", RULE, [["Sales", 100], ["Costs", 60], ["Profit", 40], [], ["Profit", 45]]),
        ("author", RULE.replace("a.xlsx", "{file: a.xlsx, label: Profit}"), statement()),
    ],
    ids=lambda value: value[:6] if isinstance(value, str) else "",
)
def test_a_workbook(expect, verdict, criterion, rows):
    expect(verdict, criterion, {"a.xlsx": xlsx(rows)}, reference={"a.xlsx": xlsx(statement())})


def test_statements_that_are_stacked_as_the_authors_are_each_tried_by_themselves(expect):
    def stacked(second):
        return {"a.xlsx": xlsx([*statement(), [], *statement(costs=(10, 20), profit=second)])}

    expect("met", BY_YEAR, stacked((90, 100)), reference=stacked((90, 100)))
    grade = expect("unmet", BY_YEAR, stacked((90, 50)), reference=stacked((90, 100)))
    assert grade.reason.startswith("a.xlsx › Summary › C9 breaks the rule: [Profit] '50', [Sales] '120'")


def test_labelled_lines_in_a_document(expect):
    rule = RULE.replace("xlsx", "docx")
    expect("met", rule, {"a.docx": docx("Sales: $1,000", "Costs: $600", "Profit: $400")})
    expect("unmet", rule, {"a.docx": docx("Sales: $1,000", "Costs: $600", "Profit: $300")})


@pytest.mark.parametrize(
    ("rule", "state"), [("[Profit] = [Sales] - [Costs]", "proved"), ("[Sales] = [Sales]", "never")]
)
def test_a_proof_tells_one_that_can_fail_from_one_that_cannot(tmp_path, rule, state):
    folder = small_ladder(tmp_path / "stall", levels=1, files={"level-1/reference/a.xlsx": xlsx(statement())})
    criterion = {"id": "ties", "target": "It ties", "check": "relation", "expected": rule, "evidence": "a.xlsx"}
    ladder = read_ladder(with_criteria(folder, criterion | {"columns": ["2025"]}, deliverables=["a.xlsx"]))
    [proved] = [each for each in prove_ladder(ladder, Policy(), sandbox=None).level(1).criteria if each.id == "ties"]
    assert proved.state.startswith(state)


@pytest.mark.parametrize("name", [None, "Subtotal"])
def test_a_groups_heading_names_its_subtotal(expect, name):
    def costs(*after):
        crew = [["Crew"], ["Sound", 8, 1], ["Light", 7, 2], [name, 15, 3]]
        return {"a.xlsx": xlsx([[None, "Ours", "Theirs"], *crew, ["Travel"], ["Rail", 4, 5], ["Air", 6, 5], *after])}

    number = "check: number, expected: '{}', evidence: {{file: a.xlsx, label: {}, column: Ours}}".format
    expect("met", number(15, "Crew"), costs())
    expect("unmet", number(8, "Crew"), costs())
    expect("met", number(10, "Travel"), costs([name, 10, 10]))
    expect("unmet", number(10, "Travel"), costs(["Total costs", 10, 10]))


@pytest.mark.parametrize(
    ("verdict", "header", "stock", "details"),
    [("met", "Stock", 30, 30), ("unmet", "Stock", 1, 30), ("judge", "On hand", 30, 30), ("unmet", "Stock", 30, 3)],
)
def test_a_sheet_of_details_does_not_fail_the_summary_beside_it(expect, verdict, header, stock, details):
    content = xlsx([["Part", header], ["Bolt", stock]], Details=[["Part", "Stock"], *[["Bolt", 1]] * details])
    criterion = "check: number, expected: '30', else: judge, evidence: {file: a.xlsx, row: {Part: Bolt}, column: Stock}"
    expect(verdict, criterion, {"a.xlsx": content})


@pytest.mark.parametrize(("totals", "verdict"), [((120, 90), "met"), ((90, 120), "person"), ((125, 90), "unmet")])
def test_lines_that_only_their_order_tells_apart_do_not_fail_an_answer_with_another_order(expect, totals, verdict):
    def quote(first, second):
        return {"a.xlsx": xlsx([["Item", "Cost"], ["Air", 20], ["Total", first], [], ["Sea", 9], ["Total", second]])}

    criterion = "check: number, expected: '120', evidence: {file: a.xlsx, label: Total, column: Cost}"
    expect(verdict, criterion, quote(*totals), reference=quote(120, 90))
