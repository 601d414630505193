"""The checks `format` and `feature`, which are about how a workbook is made and not about its values."""

from datetime import date

import pytest
from openpyxl.formatting.rule import ColorScaleRule
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.properties import PageSetupProperties

from studio.ladder.policy import Policy
from studio.ladder.read import read_ladder
from studio.prove.prove import prove_ladder
from tests.prove.test_prove import with_criteria
from tests.support.documents import xlsx
from tests.support.ladders import small_ladder

ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'


def costs(*formats, values=(1200.5, 0, "n/a"), header="Cost", edit=lambda sheet: None):
    def style(sheet):
        for row, code in enumerate(formats * 3 if len(formats) == 1 else formats, 2):
            sheet.cell(row, 2).number_format = code
        edit(sheet)

    return xlsx([["Item", header], *zip(("Tea", "Buns", "Jam"), values, strict=True)], edit=style, Notes=[["None"]])


@pytest.mark.parametrize(
    ("verdict", "demand", "content"),
    [
        *(("met", "currency, decimals: 2", costs(code)) for code in ('"$"#,##0.00', ACCOUNTING, "#,##0.00 [$€-407]")),
        ("met", "Money", costs("¥0")),
        ("met", "currency, decimals: 2", costs(values=("$1,200.50", "$0.00", "n/a"))),
        ("unmet", "currency, decimals: 2", costs("$#,##0")),
        *(("unmet", "currency", costs(code)) for code in ("General", "#,##0.00", "0%", "[$-409]0.00")),
        ("person", "currency", costs("$0.00", "0.00")),
        ("person", "currency", costs("0.00", header="Cost ($)")),
        ("unmet", "currency", costs("$0.00", values=("n/a", None, "none"))),
        ("met", "percent, decimals: 1", costs("0.0%")),
        ("met", "percent, decimals: 1", costs(values=("12.5%", "3.0%", None))),
        ("unmet", "percent, decimals: 1", costs("0.0%", "0%")),
        ("unmet", "percent", costs("0.00")),
        ("met", "number", costs(values=(1, "=B2*2", "n/a"))),
        ("unmet", "number", costs(values=(1, "2", 3))),
        ("unmet", "number, decimals: 0", costs()),
        ("met", "date", costs(values=(date(2026, 3, 4), None, "open"))),
        ("unmet", "date", costs(values=(date(2026, 3, 4), "2026-03-05", None))),
        ("unmet", "date", costs(values=(46085, None, None))),
        ("author", "bold", costs()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_format(expect, verdict, demand, content):
    expect(verdict, f"check: format, evidence: {{file: a.xlsx, column: Cost}}, expected: {demand}", {"a.xlsx": content})


@pytest.mark.parametrize(
    ("verdict", "demand"), [("met", "number"), ("met", "currency, decimals: 2"), ("unmet", "percent")]
)
def test_a_file_that_stores_no_types_is_taken_as_it_is_written(expect, verdict, demand):
    criterion = f"check: format, evidence: {{file: a.csv, column: Cost}}, expected: {demand}"
    expect(verdict, criterion, {"a.csv": 'Item,Cost\nTea,"$1,200.50"\nJam,$3.00\n'})


def equip(sheet):
    sheet.conditional_formatting.add("B2:B4", ColorScaleRule("min", None, "FF0000", end_type="max", end_color="00FF00"))
    sheet.add_data_validation(DataValidation("list", '"Tea,Buns,Jam"', sqref="A2:A4"))
    sheet.auto_filter.ref, sheet.freeze_panes = "A1:B1", "A2"
    sheet.page_setup.orientation, sheet.print_area, sheet.protection.sheet = "landscape", "A1:B4", True
    sheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)


@pytest.mark.parametrize(
    ("verdict", "name", "place"),
    [
        *(("met", name, "") for name in ("conditional formatting", "Drop-down list", "filter", "冻结窗格")),
        *(("met", name, "") for name in ("landscape", "one page wide", "print area", "sheet protection")),
        ("unmet", "print area", "sheet: Notes"),
        ("unmet", "Pivot table", ""),
        ("unmet", "filter", "sheet: Notes"),
        ("met", "filter", "column: Cost"),
        ("met", "conditional", "column: Cost"),
        ("unmet", "conditional", "column: Item"),
        ("met", "validation", "cell: A3"),
        ("unmet", "validation", "column: Cost"),
        ("author", "macro", ""),
    ],
)
def test_a_feature(expect, verdict, name, place):
    criterion = f"check: feature, expected: {name}, evidence: {{file: a.xlsx, {place}}}"
    expect(verdict, criterion, {"a.xlsx": costs(edit=equip)})
    if verdict == "met":
        expect("unmet", criterion, {"a.xlsx": costs()})


def test_a_proof_shows_that_each_can_fail_and_blames_neither_for_a_harmless_rewrite(tmp_path):
    folder = small_ladder(tmp_path / "stall", levels=1, files={"level-1/reference/a.xlsx": costs("$0.00", edit=equip)})
    place = {"file": "a.xlsx", "column": "Cost"}
    criteria = [
        {"id": f"own-{name}", "target": f"It is {name}", "check": check, "expected": name, "evidence": place}
        for check, name in (("format", "currency"), ("format", "number"), ("feature", "filter"))
    ]
    proof = prove_ladder(read_ladder(with_criteria(folder, *criteria, deliverables=["a.xlsx"])), Policy(), sandbox=None)
    assert [each.state for each in proof.level(1).criteria if each.id.startswith("own")] == ["proved"] * 3
    assert [each.message for each in proof.findings if each.rule == "too-strict"] == []
