"""A pick gives criteria that another right answer passes and a wrong one fails."""

import json
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.author.picking.adding import add_picked, put_checks
from studio.author.picking.answer import expectation
from studio.author.picking.offer import OfferKind
from studio.base.language import use_language
from studio.evidence.document import Cell, Spot, cell_of
from studio.evidence.values.reading import Value
from studio.grade.faults import rubric_number
from studio.ladder.model import Criterion
from tests.support.answers import INVOICES, recon, word, workbook


def essentials(criterion):
    return criterion.check.value, criterion.expected, criterion.decimals, criterion.evidence.to_data()


@pytest.mark.parametrize(
    ("cell", "check", "expected", "decimals", "place"),
    [
        ("Summary!B3", "number", "482,310.55", 2, {"label": "Bank total"}),
        ("Summary!B4", "number", "31.3%", 3, {"label": "Margin"}),
        ("Summary!B5", "number", "3", None, {"label": "Open items"}),
        ("Summary!B6", "date", "2026-03-31", None, {"label": "Closed on"}),
        ("Summary!B7", "text", "Balanced", None, {"label": "Status"}),
        ("Open!E2", "number", "1,200.50", 2, {"row": {"Invoice": "INV-2291"}, "column": "Amount"}),
        ("Open!E5", "number", "1,598.75", 2, {"row": {"No.": "Total"}, "column": "Amount"}),
        ("Open!F2", "judge", INVOICES[1][5], None, {"row": {"Invoice": "INV-2291"}, "column": "Note"}),
    ],
)
def test_a_cell_is_found_by_its_label_or_headers(picker, cell, check, expected, decimals, place):
    (criterion,) = picker("recon.xlsx", recon()).pick(cell)
    assert essentials(criterion) == (
        check,
        expected,
        decimals,
        {"file": "recon.xlsx", "sheet": cell.split("!")[0], **place},
    )


@pytest.mark.parametrize(
    ("kind", "count"), [("value", 1), ("row", 3), ("cells", 3), ("column", 1), ("table", 1), ("sum", 1)]
)
def test_picks_allow_another_order_and_catch_a_wrong_amount(picker, kind, count):
    here = picker("recon.xlsx", recon())
    criteria = here.pick("Open!E2", OfferKind[kind.upper()])
    reordered = [INVOICES[0], *([n, *row[1:5], "Other words"] for n, row in enumerate(INVOICES[:0:-1], 1))]
    wrong = [[1200.6 if value == 1200.5 else value for value in row] for row in INVOICES]
    assert here.verdicts(criteria, recon(invoices=reordered)) == ["met"] * count
    assert here.verdicts(criteria, recon(invoices=wrong)).count("unmet") == 1


def test_a_column_of_names_is_a_set_and_one_name_is_a_row_that_must_be_there(picker):
    here = picker("recon.xlsx", recon())
    criteria = [*here.pick("Open!B2"), *here.pick("Open!B2", OfferKind.COLUMN), *here.pick("Open!B2", OfferKind.COUNT)]
    assert [each.check.value for each in criteria] == ["exists", "set", "number"]
    assert here.verdicts(criteria, recon(invoices=[INVOICES[0], *INVOICES[2:]])) == ["unmet"] * 3


def test_labelled_values_are_picked_as_a_group_and_a_formula_can_be_demanded(picker):
    here = picker("recon.xlsx", recon())
    assert len(here.pick("Summary!B4", OfferKind.CELLS)) == 5
    assert "formula" in [offer.kind for offer in here.offers("Summary!B5")]


def test_rows_are_told_apart_by_two_columns_and_decimal_commas_are_read(picker):
    here = picker("sales.csv", "Region;Month;Sales\nNorth;Jan;1.200,50\nNorth;Feb;980,25\nSouth;Jan;7,75\n")
    (criterion,) = here.pick("C2")
    assert (criterion.expected, criterion.evidence.row) == ("1,200.50", {"Region": "North", "Month": "Jan"})


def test_twin_tables_are_told_apart_by_their_titles(picker):
    rows = [
        ["North"],
        ["Item", "Qty", "Cost"],
        ["Bolt", 1, 5],
        [],
        [],
        ["South"],
        ["Item", "Qty", "Cost"],
        ["Bolt", 2, 9],
    ]
    (criterion,) = picker("stock.xlsx", workbook({"S": rows})).pick("C8")
    assert (criterion.expected, criterion.evidence.section) == ("9", "South")


def test_a_header_offers_its_column_and_no_value_of_its_own(picker):
    here = picker("recon.xlsx", recon())
    kinds = [offer.kind.name.lower() for offer in here.offers("Open!E1")]
    assert kinds == [
        "cells",
        "column",
        "table",
        "sum",
        "count",
        "headed",
        "full",
        *["no_errors"] * 2,
        "exists",
        "no_errors",
    ]


def test_an_address_is_the_last_resort(picker):
    assert picker("grid.csv", "1,2\n3,4\n").pick("B2")[0].evidence.cell == "B2"


def test_a_deliverables_pattern_is_kept(picker):
    here = picker("out-1.csv", "Item,Amount\nTotal cost,5\nFee,2\n", files={"level-1/level.yaml": "title: A\n"})
    here.editor.set("level-1/level.yaml", ("deliverables",), ["out-*.csv"])
    here.answer.level = here.editor.ladder.level(1)
    assert here.pick("B3")[0].evidence.file == "out-*.csv"


DATA = {
    "totals": {"net": 96.124991, "ok": True},
    "tags": ["a", "b"],
    "lines": [{"sku": "A-1", "qty": 3}, {"sku": "B-2", "qty": 4}],
}


def test_data_is_picked_by_key_and_records_by_their_names(picker):
    here = picker("out.json", json.dumps(DATA))
    at = lambda *key: Spot("out.json", key=key)  # noqa: E731
    criteria = [*here.pick(at("totals"), OfferKind.CELLS), *here.pick(at("tags")), *here.pick(at("lines", 1, "qty"))]
    assert [(each.expected, each.evidence.key, each.evidence.row) for each in criteria] == [
        ("96.12", "totals.net", None),
        ("TRUE", "totals.ok", None),
        (["a", "b"], "tags", None),
        ("4", "lines", {"sku": "B-2"}),
    ]
    assert here.verdicts(criteria, json.dumps(DATA | {"lines": DATA["lines"][::-1]})) == ["met"] * 4


def test_a_passage_gives_its_facts_to_code_and_its_point_to_the_judge(picker):
    point = "INV-2291 was paid twice on 4 March 2026, which overstates costs by $1,200.50."
    memo = word(
        "# Findings",
        point,
        "Net effect: 310.25",
        "# My own heading",
        [["Account", "Debit", "Credit"], ["4010", "5", "6"]],
    )
    here = picker("memo.docx", memo, brief="Write memo.docx with a section called Findings.")
    offers = here.offers(Spot("memo.docx", None, 0, None, 0))
    assert [(offer.criteria[0].check.value, offer.criteria[0].expected) for offer in offers[:4]] == [
        ("contains", "INV-2291"),
        ("contains", "4 March 2026"),
        ("contains", "$1,200.50"),
        ("judge", point),
    ]
    assert offers[0].criteria[0].evidence.section == "Findings"
    assert here.pick(Spot("memo.docx", None, 1, None, 0))[0].evidence.label == "Net effect"
    assert here.pick("Table 1!C2")[0].evidence.to_data() == {
        "file": "memo.docx",
        "row": {"Account": "4010"},
        "column": "Credit",
    }


def test_a_chinese_ladder_gets_chinese_targets(picker):
    (criterion,) = picker("预算.csv", "项目,金额\n场地,12.5万\n餐饮,3万\n", language="zh").pick("B2")
    assert (criterion.target, criterion.expected, criterion.decimals) == ("场地的金额正确", "125000", -3)


def test_an_english_ladder_gets_english_targets_from_a_chinese_reader(picker):
    use_language("zh")
    (criterion,) = picker("budget.csv", "Item,Amount\nVenue,125\nFood,30\n").pick("B2")
    assert criterion.target == "Amount for Venue is right"


@pytest.mark.parametrize(
    ("cell", "briefs", "expected", "decimals"),
    [
        (Cell("00123"), "", "00123", None),
        (Cell("4.5"), "", "4.5", 1),
        (Cell("1.0118"), "", "1.01", 2),
        (Cell("1.0118"), "Give it to four decimals.", "1.0118", 4),
        (cell_of(0.000412345), "", "0.000412", 6),
        (cell_of(0.004)._replace(format="0.00"), "", "0.00400", 5),
        (cell_of(1234.56)._replace(format="#,##0"), "", "1235", 0),
        (Cell("(1,200.00)"), "", "-1,200.00", 2),
    ],
)
def test_decimals_are_sensible(cell, briefs, expected, decimals):
    found = expectation(Value(cell), briefs)
    assert (found["expected"], found.get("decimals")) == (expected, decimals)


@given(st.floats(-1e12, 1e12).filter(lambda number: abs(number) > 1e-9), st.sampled_from(["", "0.00", "0.0%", "#,##0"]))
def test_an_expected_number_is_the_value_to_within_its_decimals_and_never_zero(number, format):
    found = expectation(Value(cell_of(number)._replace(format=format)))
    written = rubric_number(found["expected"])
    assert written != 0
    assert abs(written - Decimal(cell_of(number).text)) <= Decimal(5).scaleb(-1 - (found["decimals"] or 0))


def test_the_same_pick_is_added_once_and_a_pick_can_fill_in_a_criterion(picker):
    here = picker("recon.xlsx", recon())
    picked = here.pick("Summary!B3")
    assert [add_picked(here.editor, 1, "Totals", picked) for _ in range(2)] == [["bank-total"], []]
    here.editor.add_criteria(
        1, "Totals", [Criterion(id="mine", target="My words", evidence="somewhere", tolerance="9")]
    )
    put_checks(here.editor, 1, {("sections", 0, "criteria", 1): picked[:1]})
    assert here.editor.ladder.level(1).criteria[1] == picked[0].model_copy(update={"id": "mine", "target": "My words"})


def test_a_table_with_only_its_header(picker):
    kinds = [offer.kind for offer in picker("a.csv", "Name,Amount\n").offers("B1")]
    assert OfferKind.COUNT in kinds and OfferKind.SUM not in kinds
