"""The stored values of any workbook, through calamine."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta
from functools import lru_cache
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from studio.evidence import limits
from studio.evidence.document import BLANK, Cell, Document, Row, Sheet, cell_of
from studio.evidence.errors import Corrupt
from studio.evidence.worker import apart


def read_workbook(path: Path, name: str) -> Document:
    """Excel's binary formats, of which only the values can be read. Nothing bounds their size beforehand."""
    return Document(name, "workbook", tuple(apart("formats.workbook.stored_sheets", path)))


def stored_sheets(path: Path) -> list[Sheet]:
    """Every worksheet's values."""
    text = lru_cache(maxsize=50_000)(cell_of)
    sheets, cells = [], 0
    try:
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            for entry in (entry for entry in book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet):
                sheet = book.get_sheet_by_name(entry.name, load_merged_cells=False)
                margin = (BLANK,) * sheet.start[1] if sheet.start else ()
                rows: list[Row] = []
                for values in sheet.iter_rows(preserve_errors=True) if sheet.start else ():
                    while values and values[-1] == "":
                        values.pop()
                    row = [text(value) if type(value) is str else stored_cell(value) for value in values]
                    rows.append((*margin, *row) if row else ())
                    cells += len(rows[-1])
                    limits.require_within(cells, 2 * limits.CELLS, "cells")
                    limits.require_within(len(rows), limits.ROWS, "rows")
                sheets.append(Sheet(entry.name, tuple(rows), hidden=entry.visible != SheetVisibleEnum.Visible))
    except CalamineError as error:
        raise Corrupt(f"it is damaged, or is not what its name says ({error})") from None
    return sheets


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
