"""Formulas with no stored result are calculated, and what cannot be calculated is never a number."""

import io
import re
from datetime import date

import pytest
import xlsxwriter
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.table import Table

from studio.evidence.formats.workbooks.formulas import stale_results
from studio.evidence.read import read_document
from tests.support.documents import repacked, try_criterion, xlsx

DATA = [
    ["Name", "Amount", "Day"],
    ["Ana", 100.255, date(2026, 1, 31)],
    ["Bo", -50, date(2026, 3, 15)],
    ["ana", 0.1, None],
]
RESULTS = {
    "=SUM(Data!B2:B3)": "50.255",
    "=ROUND(Data!B2,2)": "100.26",
    '=SUMIFS(Data!B:B,Data!A:A,"ana",Data!B:B,">0")': "100.355",
    '=SUMPRODUCT((Data!A2:A4="ana")*Data!B2:B4)': "100.355",
    '=IFERROR(VLOOKUP("Cy",Data!A:B,2,0),"none")': "none",
    '=INDEX(Data!B2:B4,MATCH("bo",Data!A2:A4,0))': "-50",
    "=SUM(Sales[Amount])": "50.355",
    '=IF(Data!B4+0.2=0.3,"OK","CHECK")': "OK",
    '=IF(Data!B4+0.2-0.3<>0,"CHECK","OK")': "OK",
    '=IF(Data!B2=100.26,"OK","CHECK")': "CHECK",
    '=IF(Data!A2=Data!A4,"same","")': "same",
    "=Data!C3-Data!C2": "43",
    "=Data!B2/0": "#DIV/0!",
}
BEYOND = [
    "=MYSTERY(1)",
    "=IFERROR(MYSTERY(1),0)",
    "=IF(A1>5,1,2)",
    "=SUMPRODUCT(--ISNUMBER(Data!B2:B4))",
    "=SUMPRODUCT(1/COUNTIF(Data!A2:A4,Data!A2:A4))",
    "=LOOKUP(2,1/(Data!B2:B4>0),Data!A2:A4)",
    "=[1]Other!A1",
    "=A8",
    "=SUM(A1:",
]


def read(tmp_path, data, **options):
    (tmp_path / "a.xlsx").write_bytes(data)
    return read_document(tmp_path / "a.xlsx", **options)


def test_what_is_calculated_and_what_is_not(tmp_path):
    def finish(sheet):
        sheet.parent["Data"].add_table(Table(displayName="Sales", ref="A1:C4"))
        sheet["C1"] = ArrayFormula("C1:C2", "=Data!B2:B3*2")
        sheet["D1"], sheet["D1"].number_format = "=EOMONTH(Data!C2,1)", "d mmm yyyy"

    sheet = read(tmp_path, xlsx([[formula] for formula in [*BEYOND, *RESULTS]], Data=DATA, edit=finish)).sheets[0]
    cells = {row[0].formula: row[0] for row in sheet.rows}
    assert {formula: cells[formula].text for formula in RESULTS} == RESULTS
    assert [formula for formula in BEYOND if cells[formula].text or not cells[formula].problem] == []
    assert [sheet.cell(*at).text for at in ((0, 2), (1, 2), (0, 3))] == ["200.51", "-100", "2026-02-28"]


def test_the_same_results_when_no_formula_is_beyond_the_library(tmp_path):
    def finish(sheet):
        sheet.parent["Data"].add_table(Table(displayName="Sales", ref="A1:C4"))
        sheet["C1"] = ArrayFormula("C1:C2", "=IF(Data!B2:B3=-50,1,2)")

    sheet = read(tmp_path, xlsx([[formula] for formula in RESULTS], Data=DATA, edit=finish)).sheets[0]
    assert {row[0].formula: row[0].text for row in sheet.rows} == RESULTS
    assert [sheet.cell(r, 2).text for r in (0, 1)] == ["2", "1"]


def test_a_result_that_is_not_known_is_neither_blank_nor_wrong(tmp_path):
    files = {"a.xlsx": xlsx([["Total", "=MYSTERY(B2)"], ["Count", "=1+1"]])}

    def grade(check, expected, place):
        return try_criterion(
            tmp_path, f"check: {check}, expected: {expected}, evidence: {{file: a.xlsx{place}}}", files
        )

    unknown = grade("number", 5, ", label: Total")
    assert (unknown.verdict, "MYSTERY" in unknown.reason) == ("unknown", True)
    assert grade("number", 2, ", label: Count").verdict == "met"
    assert [grade("contains", word, "").verdict for word in ("Count", "Refund")] == ["met", "unknown"]


def written_by_xlsxwriter(result):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", [1, 2])
        sheet.write_formula("A3", "=SUM(A1:A2)", None, result)
    return stream.getvalue()


def test_a_placeholder_zero_is_not_a_result(tmp_path):
    assert read(tmp_path, written_by_xlsxwriter(0)).sheets[0].cell(2, 0).value == 3
    assert read(tmp_path, written_by_xlsxwriter(0), calculate=False).sheets[0].cell(2, 0).value == 0


@pytest.mark.parametrize(("stored", "stale"), [(3, []), (7, [("a.xlsx › Sheet1 › A3", "7", "3")])])
def test_stale_results(tmp_path, stored, stale):
    final = repacked(
        written_by_xlsxwriter(stored), "xl/workbook.xml", lambda xml: xml.replace(b' fullCalcOnLoad="1"', b"")
    )
    assert read(tmp_path, final).sheets[0].cell(2, 0).value == stored
    assert [(str(each.spot), each.stored, each.calculated) for each in stale_results(tmp_path / "a.xlsx")] == stale


def test_shared_formulas_read_as_in_their_own_cell(tmp_path):
    def share(xml):
        xml = re.sub(rb"<f>(A1[^<]*)</f>", rb'<f t="shared" si="0" ref="B1:B2">\1</f>', xml)
        return xml.replace(b"<f>0</f>", b'<f t="shared" si="0"/>')

    book = repacked(xlsx([[1, '=A1*$A$1+LEN("A1")'], [5, "=0"]]), "xl/worksheets/sheet1.xml", share)
    assert read(tmp_path, book).sheets[0].cell(1, 1)[:3] == ("7", 7, '=A2*$A$1+LEN("A1")')
