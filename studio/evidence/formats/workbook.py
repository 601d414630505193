"""The stored values of any workbook, through calamine."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import replace
from datetime import timedelta
from functools import lru_cache
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from studio.evidence import limits
from studio.evidence.document import BLANK, Cell, Document, Row, Sheet, cell_of
from studio.evidence.errors import Corrupt
from studio.evidence.worker import apart


def read_workbook(path: Path, name: str) -> Document:
    """Excel's binary formats, of which only the values can be read. Nothing bounds their size beforehand."""
    return Document(name, "workbook", tuple(apart("formats.workbook.stored_sheets", path)))


def stored_sheets(path: Path, names: Container[str] | None = None) -> list[Sheet]:
    """The values of the worksheets of these names, or of all."""
    sheets, cells, characters = [], 0, 0
    try:
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            for entry in book.sheets_metadata:
                if entry.typ == SheetTypeEnum.WorkSheet and (names is None or entry.name in names):
                    rows = []
                    for row in _rows(book.get_sheet_by_name(entry.name, load_merged_cells=False)):
                        rows.append(row)
                        cells += len(row)
                        characters += sum([len(cell.text) for cell in row])
                        limits.require_within(cells, 2 * limits.CELLS, "cells")
                        limits.require_within(len(rows), limits.ROWS, "rows")
                        limits.require_size(characters, limits.TEXT_BYTES, "its text")
                    sheets.append(Sheet(entry.name, tuple(rows), hidden=entry.visible != SheetVisibleEnum.Visible))
    except BaseException as error:
        # A panic in the library is not an Exception, and would otherwise end the whole run.
        if not isinstance(error, CalamineError) and type(error).__name__ != "PanicException":
            raise
        raise Corrupt(f"it is damaged, or is not what its name says ({error})") from None
    return sheets


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    text = lru_cache(maxsize=50_000)(cell_of)
    margin = (BLANK,) * sheet.start[1] if sheet.start else ()
    for values in sheet.iter_rows(preserve_errors=True) if sheet.start else ():
        while values and values[-1] == "":
            values.pop()
        row = [text(value) if type(value) is str else stored_cell(value) for value in values]
        yield (*margin, *row) if row else ()


def stored_cell(value: object) -> Cell:
    """The cell for a value from a workbook, which stores every number as a float."""
    if isinstance(value, CellError):
        return Cell(value.value)
    if isinstance(value, timedelta):
        return cell_of(value / timedelta(days=1))
    return cell_of(int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value)


def annotated(sheet: Sheet, changes: Mapping[tuple[int, int], Mapping[str, str]]) -> Sheet:
    """A sheet with some fields of some cells set. It grows to hold them."""
    changed: dict[int, list[Cell]] = {}
    for (r, c), fields in changes.items():
        row = changed.get(r) or changed.setdefault(r, list(sheet.rows[r]) if r < len(sheet.rows) else [])
        row += [BLANK] * (c + 1 - len(row))
        row[c] = row[c]._replace(**fields)  # type: ignore[arg-type]
    rows = [*sheet.rows, *[()] * (max(changed, default=-1) + 1 - len(sheet.rows))]
    return replace(sheet, rows=tuple(tuple(changed[r]) if r in changed else row for r, row in enumerate(rows)))
