"""A copy that shares batches of rows with its original gets the verdicts of a sheet that is read row by row."""

import random
from dataclasses import replace

import pytest

from studio.evidence import document as documents
from studio.evidence import limits
from studio.evidence.document import Cell, Document, cell_of, sheet_of
from studio.evidence.folder import Folder
from studio.evidence.layout import records
from studio.evidence.layout.tables import Table, tables_in
from studio.grade.checks.spoiling import with_rows_added
from studio.grade.level import Grader
from tests.support.documents import one_level

HEADER = ["Code", "Day", "Vendor", "Amount"]
VENDORS = ["Acme", "Acme Ltd.", "Birch", "Birch (UK)", "Total Logistics", ""]
# The first of each depend on how the rest of the file is written, and the last ones settle that.
DAYS = ["03/04/2026", "04/03/2026", "2026-03-04", "13/04/2026", "04/13/2026"]
AMOUNTS = ["1,200", "1.200", "1200", 5, "5m", "-", "7 CR", "12", "3.50", "3,50"]
ODD_ROWS = [[], HEADER, ["Total", "", "", 99], ["Subtotal", "", "", 5], ["Note: see below."], ["---"], ["Workings"]]
ODD_ROWS += [["K-9", "03/04/2026", "Acme", "1", "200"], ["K-7 (void)", "", "Birch", 5], ["Covenant", "Breached"]]
ODD_CELLS = [*map(cell_of, [*VENDORS, *DAYS, *AMOUNTS, "Total", "Code", "K-7"]), Cell("5", 5, "=SUM(D2:D9)")]
ODD_CELLS += [Cell(problem="it could not be calculated")]
PLACES = [
    *(f"row: {{Code: K-{n}}}, column: Amount" for n in (7, 45, 70, 99)),
    "row: {Vendor: Birch, Amount: '1200'}, column: Code, take: count",
    "where: {Vendor: Acme}, column: Amount, take: sum",
    "where: {Vendor: {not: Acme Ltd}}, take: count",
    "where: {Vendor: {blank: true}}, take: count",
    "where: {Vendor: {contains: Birch}}, take: count",
    "where: {Amount: {contains: '1200'}}, take: count",
    "where: {Amount: '1200'}, take: count",
    "where: {Amount: {min: '6', max: '2000'}}, take: count",
    "where: {Day: 2026-03-04}, take: count",
    "where: {Day: {min: 2026-04-01}}, take: count",
    "column: Code, take: count",
    "label: K-60, column: Amount",
    "label: Total",
]


def random_sheet(chance):
    days, amounts = DAYS[: chance.randint(2, 4)], AMOUNTS[: chance.randint(1, 9)]
    rows = [[f"K-{n}", *map(chance.choice, (days, VENDORS[: 5 + n // 90], amounts))] for n in range(100)]
    for _ in range(chance.randrange(3)):
        rows.insert(chance.randrange(100), chance.choice(ODD_ROWS))
    looks = chance.choice([{}, {}, {"merged": ((60, 2, 63, 2),)}, {"hidden_columns": frozenset({1})}])
    return sheet_of("Ledger", [*chance.choice([[], [["Purchases"], []]]), HEADER, *rows], **looks)


def changed(sheet, chance):
    row = chance.randrange(len(sheet.rows))
    if chance.random() < 0.5:
        return sheet.with_cell(row, chance.randrange(5), chance.choice(ODD_CELLS))
    added = sheet_of("", chance.choices(ODD_ROWS, k=chance.randrange(3))).rows
    return with_rows_added(sheet, row + chance.randrange(2), added, dropping=chance.choice([0, 1, 1, 12]))


def all_that_is_read(grader, sheet):
    folder = Folder({}).replacing("f.xlsx", Document("f.xlsx", "workbook", (sheet,)))
    tables = [(each.header_row, each.rows, each.totals, each.workings, each.end) for each in tables_in(sheet)]
    spots = []
    return sheet.width, tables, [grader.criterion(each, folder, spots) for each in grader.level.criteria], spots


def read_row_by_row(grader, sheet):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(documents, "_SHORTEST_BATCH", 1000)
        patch.setattr(records.RowSorter, "_record_plain_rows", lambda self, start: start)
        patch.setattr(Table, "is_as_stored", lambda *_: False)
        return all_that_is_read(grader, replace(sheet))


@pytest.fixture
def grader(tmp_path, monkeypatch):
    monkeypatch.setenv("STUDIO_DEBUG", "1")
    monkeypatch.setattr(documents, "_SHORTEST_BATCH", 1)
    criteria = (f"expected: '5', evidence: {{file: f.xlsx, {place}}}, check: number" for place in PLACES)
    return Grader(one_level(tmp_path, *criteria), 1)


@pytest.mark.parametrize("seed", range(16))
def test_after_random_changes_it_is_read_as_a_fresh_sheet_is(grader, monkeypatch, seed):
    chance = random.Random(seed)
    if seed % 4 == 0:
        # So little room that groupings push one another out.
        monkeypatch.setattr(limits, "ROWS", 120)
    sheets = [random_sheet(chance)]
    for _ in range(8):
        assert all_that_is_read(grader, sheets[-1]) == read_row_by_row(grader, sheets[-1])
        sheets.append(changed(chance.choice(sheets), chance))


def test_only_the_changed_batch_is_read_again(grader, monkeypatch):
    sheet = sheet_of("Ledger", [HEADER, *([f"K-{n}", "2026-03-04", "Acme", 5] for n in range(2500))])
    criterion, looked_at, fits = grader.level.criteria[0], [], records._PlainRecord.fits
    monkeypatch.setattr(records._PlainRecord, "fits", lambda self, cells: looked_at.append(1) or fits(self, cells))
    verdicts, counts = [], []
    for each in (sheet, sheet.with_cell(8, 3, cell_of(6))):
        folder = Folder({}).replacing("f.xlsx", Document("f.xlsx", "workbook", (each,)))
        verdicts.append(grader.criterion(criterion, folder).verdict)
        counts.append(len(looked_at))
        looked_at.clear()
    assert verdicts == ["met", "unmet"] and counts[0] > 2500 and counts[1] < 100


def test_a_record_far_below_a_changed_header_may_now_repeat_it():
    rows = [[f"K-{n}", "2026-03-04", "Acme", 5] for n in range(200)]
    sheet = sheet_of("Ledger", [["Id", *HEADER[1:]], *rows, HEADER, *rows])
    assert 201 in tables_in(sheet)[0].rows
    assert 201 not in tables_in(sheet.with_cell(0, 0, Cell("Code")))[0].rows
