"""Statements that are stacked and side by side, or have two rows of headers: each check reads the place meant."""

import pytest

from studio.author.exhibit import exhibit_for
from studio.author.holding import hold
from studio.author.number_formats import typed_text
from studio.author.picking.answer import AnswerFile, ReferenceAnswer
from studio.author.picking.places import Places
from studio.evidence.addresses import parse_address
from studio.evidence.document import Cell, Spot
from studio.evidence.folder import Folder
from studio.ladder.model import Criterion
from tests.support.answers import editor_with, workbook
from tests.support.ladders import write_files

HEADERS = ["Aug", "Sep", "Oct", "Season"]


def statement(name, receipts):
    lines = {"Sales": [70, 80, 90], "Receipts": receipts, "Closing stock": [55, 45, 35]}
    return [[name, *HEADERS], *([label, *months, sum(months)] for label, months in lines.items()), [None] * 5]


def flow(web_plan=(610, 720, 830)):
    last = [*statement("Shops", [1100, 1200, 1300]), *statement("Web", [400, 500, 600])]
    plan = [*statement("Shops", [1500, 1600, 1700]), *statement("Web", list(web_plan))]
    rows = [
        ["Last year", *[None] * 5, "Plan"],
        *([*left, None, *right] for left, right in zip(last, plan, strict=True)),
    ]
    return workbook({"Flow": [*rows, [*[None] * 6, "Targets:"], [*[None] * 6, "Receipts", 2500]]})


SCHEDULE = [
    ["Vendor", "Jan", "Jan", "Feb", "Feb"],
    [None, "Added", "End balance", "Added", "End balance"],
    ["Alder", 1200.5, 1100.25, 0, 1000.75],
    ["Birch", 600, 550, 300, 775],
    ["Total", 1800.5, 1650.25, 300, 1775.75],
    ["Ending balance", None, 1650.25, None, 1775.75],
    ["Ledger balance", None, 1650.25, None, 1775.75],
]


@pytest.fixture(scope="module")
def answer(tmp_path_factory):
    files = {"flow.xlsx": flow(), "prepaid.xlsx": workbook({"Schedule": SCHEDULE})}
    inputs = {"level-1/inputs/given.csv": "Line,Aug\nGross receipts,1100\nSales,70\n"}
    return ReferenceAnswer(editor_with(tmp_path_factory.mktemp("own") / "flow", files, files=inputs).ladder, 1)


def verdict(answer, check, folder, content, name="flow.xlsx"):
    return answer.grader.criterion(check, Folder.at(write_files(folder, {name: content}))).verdict.value


def cells_of(offers):
    return [str(offer.spot).rpartition(" › ")[2] for offer in offers]


def test_a_title_heads_the_like_tables_under_it_and_a_limit_reads_the_one_that_is_named(answer, tmp_path):
    offer = hold(answer, Criterion(target="In the plan, web receipts for the season are at most 2,500.")).ready
    assert cells_of([offer]) == ["K9"]
    assert verdict(answer, offer.checks[0], tmp_path, flow(web_plan=(900, 900, 900))) == "unmet"


def test_a_label_under_a_title_is_not_taken_from_the_first_table_alone(answer, tmp_path):
    place = {"file": "flow.xlsx", "section": "Plan", "label": "Receipts", "column": "Season"}
    check = Criterion(evidence=place, check="number", expected="At most 5,000", max="5000")
    assert verdict(answer, check, tmp_path, flow(web_plan=(9000, 900, 900))) != "met"


def test_where_the_words_fit_two_places_both_are_offered_and_neither_is_taken_unread(answer):
    held = hold(answer, Criterion(target="This autumn, web receipts for the season are at most 2,500."))
    assert sorted(cells_of(held.offers)) == ["E9", "K9"] and not held.ready and not held.disagreements


def test_a_limit_for_every_month_becomes_a_check_for_each(answer, tmp_path):
    checks = hold(
        answer, Criterion(target="In the web plan, every month Aug-Oct has receipts of at least 600.")
    ).ready.checks
    late = flow(web_plan=(610, 720, 100))
    assert [verdict(answer, each, tmp_path / str(at), late) for at, each in enumerate(checks)] == [
        "met",
        "met",
        "unmet",
    ]


def test_under_two_rows_of_headers_each_month_has_a_locator_of_its_own(answer):
    sentences = {"C6": "January ending balance equals 1,650.25", "E6": "February ending balance equals 1,775.75"}
    offers = [
        hold(answer, Criterion(target=f"The {each}, matching the ledger balance.")).ready for each in sentences.values()
    ]
    assert cells_of(offers) == list(sentences) and offers[0].checks[0].locator != offers[1].checks[0].locator


@pytest.mark.parametrize(
    "sentence",
    [
        "There is a check cell that shows whether the plan's web receipts for the season are at most 2,500.",
        "For each month, the ending balance equals 1,650.25.",
    ],
)
def test_one_cell_stands_neither_for_a_question_about_it_nor_for_every_month(answer, sentence):
    assert not hold(answer, Criterion(target=sentence)).ready


@pytest.mark.parametrize(("file", "sheet", "cell"), [("flow.xlsx", "Flow", "K9"), ("prepaid.xlsx", "Schedule", "E6")])
def test_such_a_value_can_be_pointed_at_by_names(answer, file, sheet, cell):
    picked = Places(answer, AnswerFile(file)).place(Spot(file, sheet, *parse_address(cell)))
    assert picked and not picked.locator.cell


def test_each_line_that_is_shown_says_which_statement_it_is_of(answer):
    lines = exhibit_for(answer, Criterion(target="In every month, the web's closing stock looks sensible.")).lines
    assert {line.partition("  ")[0] for line in lines[:2]} == {"Last year › row 10", "Plan › row 10"}


@pytest.mark.parametrize(("name", "outcome"), [("Gross receipts", "met"), ("Receipts", "unknown"), ("Rent", "unmet")])
def test_a_line_that_may_be_the_inputs_under_another_name_is_not_failed(answer, tmp_path, name, outcome):
    source = {"file": "given.csv", "at": "inputs"}
    check = Criterion(evidence="a.csv", check="agrees", by="Line", columns=["Aug"], expected_from=source)
    assert verdict(answer, check, tmp_path, f"Line,Aug\n{name},1100\nSales,70\n", "a.csv") == outcome


@pytest.mark.parametrize(
    ("code", "shown"), [('"$"#,##0', "-$1,250"), ("[$€-407]#,##0.00", "-€1,250.00"), ("[$-409]#,##0", "-1,250")]
)
def test_an_amount_is_shown_with_its_currency(code, shown):
    assert typed_text(Cell("-1250", -1250, format=code)) == shown


def test_a_criterion_whose_id_is_a_long_code_is_called_by_its_words():
    named = [
        Criterion(id=id, target="The total is right").name for id in ("total", "e22ac5c4-71d0-4c3e-9a55-0d1b2f6c7e88")
    ]
    assert named == ["total", "The total is right"]
