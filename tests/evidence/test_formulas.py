"""Formulas with no stored result are calculated, and what cannot be calculated is never a number."""

import io
import random
import re
from datetime import date

import pytest
import xlsxwriter
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.table import Table

from studio.evidence.addresses import CellArea
from studio.evidence.document import Cell, sheet_of
from studio.evidence.errors import NeedsOffice
from studio.evidence.formats.libreoffice import office_program
from studio.evidence.formats.workbooks import agreement
from studio.evidence.formats.workbooks.bare import BareFormula, BareWorkbook
from studio.evidence.formats.workbooks.dependants import Dependants
from studio.evidence.formats.workbooks.formulas import stale_results
from studio.evidence.formats.workbooks.references import area_text, moved
from studio.evidence.formats.workbooks.rows import evaluate_rows, formula_fault
from studio.evidence.read import read_document
from studio.sandbox.find import find_sandbox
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


@pytest.fixture
def no_libreoffice(monkeypatch):
    def absent(*_):
        raise NeedsOffice("absent")

    monkeypatch.setattr(agreement, "by_libreoffice", absent)


def read(tmp_path, data, **options):
    (tmp_path / "a.xlsx").write_bytes(data)
    return read_document(tmp_path / "a.xlsx", **options)


def test_what_is_calculated_and_what_is_not(tmp_path, no_libreoffice):
    def finish(sheet):
        sheet.parent["Data"].add_table(Table(displayName="Sales", ref="A1:C4"))
        sheet["C1"] = ArrayFormula("C1:C2", "=Data!B2:B3*2")
        sheet["D1"], sheet["D1"].number_format = "=EOMONTH(Data!C2,1)", "d mmm yyyy"

    sheet = read(tmp_path, xlsx([[formula] for formula in [*BEYOND, *RESULTS]], Data=DATA, edit=finish)).sheets[0]
    cells = {row[0].formula: row[0] for row in sheet.rows}
    assert {formula: cells[formula].text for formula in RESULTS} == RESULTS
    assert [formula for formula in BEYOND if cells[formula].text or not cells[formula].problem] == []
    assert [sheet.cell(*at).text for at in ((0, 2), (1, 2), (0, 3))] == ["200.51", "-100", "2026-02-28"]


def test_the_same_results_when_no_formula_is_beyond_the_library(tmp_path, no_libreoffice):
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


def results(tmp_path, formulas, edit=None, **sheets):
    """Each formula stands in column A. A result that is not known is None."""
    sheet = read(tmp_path, xlsx([[each] for each in formulas], edit=edit, Data=DATA, **sheets)).sheets[0]
    return [None if row[0].problem else row[0].text for row in sheet.rows[: len(formulas)]]


needs_libreoffice = pytest.mark.skipif(not (office_program() and find_sandbox()), reason="needs LibreOffice, sandboxed")
DISPUTED = "=IPMT(0.05/12,2,60,-20000,0,1)"


def test_a_disagreement_spreads_to_its_dependants_and_no_further(tmp_path, no_libreoffice):
    formulas = [DISPUTED, "=IF(A1>0,1,2)", "=SUM(A2:A2,7)", "=SUM(Data!B3,1)", "=A4*2", "=SUM(OFFSET(A5,-3,0))"]
    assert results(tmp_path, formulas) == [None, None, None, "-49", "-98", None]


@needs_libreoffice
def test_libreoffice_only_adds_results(tmp_path):
    formulas = [DISPUTED, "=ROUND(A1,2)", "=FLOOR(7.1,0.1)", '=IFERROR(MYSTERY(1),"none")', *RESULTS]
    table = Table(displayName="Sales", ref="A1:C4")
    found = results(tmp_path, formulas, lambda sheet: sheet.parent["Data"].add_table(table))
    assert found[1:] == ["81.77", "7.1", None, *RESULTS.values()]


def test_what_both_libraries_get_wrong_alike(tmp_path, no_libreoffice):
    formulas = ['=COUNTIF(Data!B2:B4,">5%")', '="Rate "&Data!B4*3', '=Long!A1&""', "=Data!C3-INDEX(Data!C2:C3,1)"]
    assert results(tmp_path, formulas, Long=[["3.14159265358979323"]]) == ["2", "Rate 0.3", "3.14159265358979323", "43"]


def test_names_tables_and_runs_of_sheets(tmp_path, no_libreoffice):
    def finish(sheet):
        book = sheet.parent
        book["Data"].add_table(Table(displayName="Sales", ref="A1:C4"))
        names = {
            "rate": "Data!$B$4",
            "twice": "rate+rate",
            "old": "[1]!rate",
            "loop": "loop+1",
            "all": "Data!$B$2:$B$4",
        }
        book.defined_names.update({name: DefinedName(name, attr_text=text) for name, text in names.items()})

    wanted = {
        "=twice*10": "2",
        "=Sales[[#This Row],[Amount]]": "100.255",
        "=all+1": "-49",
        "=Sales[@Name]": "ana",
        "=Sales[[#Headers],[Day]]": "Day",
        "=COUNTA(Sales[[Name]:[Amount]])": "6",
        "=SUM(Jan:Mar!A1)": "6",
        '=SUM(INDIRECT("Jan!A1"))': None,
        '=LEN("rate")': "4",
        "=old": None,
        "=loop": None,
        "=Gone!A1": "#REF!",
    }
    assert results(tmp_path, wanted, finish, Jan=[[1]], Feb=[[2]], Mar=[[3]]) == list(wanted.values())


@needs_libreoffice
def test_a_subtotal_leaves_out_what_a_filter_hides(tmp_path):
    def finish(sheet):
        data = sheet.parent["Data"]
        data.auto_filter.ref, data.row_dimensions[3].hidden = "A1:C4", True
        data.auto_filter.add_filter_column(0, ["Ana"])

    assert results(tmp_path, ["=SUBTOTAL(9,Data!B2:B4)", "=SUM(Data!B2:B4)"], finish) == ["100.355", "50.355"]


def with_stored(formula, result):
    rows = [["Total", formula], ["Typed", 4], [10], [25]]
    book = repacked(xlsx(rows), "xl/workbook.xml", lambda xml: xml.replace(b' fullCalcOnLoad="1"', b""))
    stored = f"</f><v>{result}</v>".encode()
    return {
        "a.xlsx": repacked(
            book, "xl/worksheets/sheet1.xml", lambda xml: re.sub(rb"</f><v ?/>|</f><v></v>", stored, xml)
        )
    }


@pytest.mark.parametrize(
    ("formula", "stored", "expected", "verdict"),
    [
        ("=A3+A4", 35, 35, "met"),
        ("=A3+A4", 30, 30, "unmet"),
        ("=A3+A4", 30, 35, "met"),
        ("=INDEX(A3:A4,2)", 30, 30, "unknown"),
        ("=MYSTERY(A3)", 30, 30, "met"),
        ("=TODAY()-A3", 30, 30, "met"),
        (DISPUTED, 81.77, 81.77, "met"),
    ],
)
def test_a_stored_result_is_checked_against_its_formula(tmp_path, formula, stored, expected, verdict):
    criterion = f"check: number, expected: {expected}, evidence: {{file: a.xlsx, label: Total}}"
    assert try_criterion(tmp_path, criterion, with_stored(formula, stored)).verdict == verdict


def test_a_criterion_that_reads_no_formula_calculates_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(agreement, "in_worker", None)
    criterion = "check: number, expected: 4, evidence: {file: a.xlsx, label: Typed}"
    assert try_criterion(tmp_path, criterion, with_stored("=A3+A4", 30)).verdict == "met"


def test_a_formula_for_each_row(no_libreoffice):
    rows = sheet_of("s", [[100, 125], [0, 5], ["a", None], [0.1, 0.3]]).rows
    found = evaluate_rows(["=(B1-A1)/A1", "=A1*3=B1"], [*rows, (Cell(problem="not known"),)])
    assert [[None if cell.problem else cell.text for cell in row] for row in found] == [
        *(["0.25", "FALSE"], ["#DIV/0!", "FALSE"], ["#VALUE!", "#VALUE!"], ["2", "TRUE"], [None, None])
    ]
    assert [bool(formula_fault(each)) for each in ("=ABS(A1)>2", "=ABS(A1", "=MYSTERY(A1)")] == [False, True, True]


@pytest.mark.parametrize(
    ("formula", "copied"),
    [
        ("=SUM(A:A,$B:B,1:$2)+LOG10(A$1)", "=SUM(C:C,$B:D,2:$2)+LOG10(C$1)"),
        ("='Q1 A1'!A1&\"A1\"&Q1!$A1&T[A1]&1E5", "='Q1 A1'!C2&\"A1\"&Q1!$A2&T[A1]&1E5"),
    ],
)
def test_only_references_move(formula, copied):
    assert moved(formula, 1, 2) == copied


def test_dependants_are_those_that_a_plain_search_finds():
    for seed in range(30):
        chance = random.Random(seed)
        reads = {}
        for at in {(chance.randrange(70), chance.randrange(4)) for _ in range(25)}:
            top, left = chance.randrange(70), chance.randrange(4)
            reads[at] = CellArea(top, left, top + chance.choice([0, 1, 5, 40]), left + chance.randrange(2))
        formulas = {("S", *at): BareFormula(f"SUM({area_text(area)})") for at, area in reads.items()}
        reached = {min(reads)}
        for _ in reads:
            reached |= {
                at for at, (a, b, c, d) in reads.items() if any(a <= r <= c and b <= k <= d for r, k in reached)
            }
        spread = Dependants(BareWorkbook({"S": frozenset()}, {}, formulas)).spread([("S", *min(reads))])
        assert spread == {("S", *at) for at in reached}
