"""Formulas: filling in results that a file does not store, and finding stored ones that are out of date."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import NamedTuple

from studio.evidence.dates import EPOCH
from studio.evidence.document import Cell, Document, Sheet, Spot
from studio.evidence.formats.workbook import stored_cell
from studio.evidence.formats.xlsx import Place, formatted, named_tables, read_stored
from studio.evidence.worker import apart

_CHANGING = re.compile(r"\b(?:NOW|TODAY|RAND|RANDBETWEEN|RANDARRAY)\(", re.IGNORECASE)


class Stale(NamedTuple):
    """A formula whose stored result is not what it calculates to."""

    spot: Spot
    formula: str
    stored: str
    calculated: str


def with_results(document: Document, path: Path, places: dict[str, list[Place]]) -> Document:
    """The workbook with the cells at these places calculated."""
    rows_hidden = any(sheet.hidden_rows for sheet in document.sheets)
    results = apart("calculator.calculate", str(path), places, named_tables(path), rows_hidden)
    sheets = []
    for sheet in document.sheets:
        changed: dict[int, list[Cell]] = {}
        for (r, c), (value, problem) in zip(places.get(sheet.name, ()), results.get(sheet.name, ()), strict=True):
            row = changed.setdefault(r, list(sheet.rows[r]))
            row[c] = _calculated(row[c], value, problem)
        rows = tuple(tuple(changed[r]) if r in changed else row for r, row in enumerate(sheet.rows))
        sheets.append(replace(sheet, rows=rows))
    return replace(document, sheets=tuple(sheets))


def _calculated(old: Cell, value: object, problem: str) -> Cell:
    if problem:
        # A result that some other program stored is better than none; a 0 is only a placeholder.
        return old if old.text not in ("", "0") else old._replace(text="", value=None, problem=problem)
    new = stored_cell(_as_formatted(value, old.format))
    return formatted(old._replace(text=new.text, value=new.value), old.format)


def _as_formatted(value: object, code: str) -> object:
    """To Excel a date is a number in a date's format, and the calculator's own idea of which is which is rough."""
    dated = re.search("[dy]", re.sub(r'"[^"]*"|\[[^\]]*\]|\\.', "", code.casefold())) is not None
    if dated and isinstance(value, float) and 61 <= value < 400_000:
        return EPOCH + timedelta(seconds=round(value * 86400))
    if code and not dated and isinstance(value, date):
        return (value if isinstance(value, datetime) else datetime.combine(value, time())) - EPOCH
    return value


def stale_results(path: Path, name: str = "") -> list[Stale]:
    """Where an xlsx file's stored results differ from a fresh calculation. Raises as `read_document` does.

    A workbook that asks to be calculated on opening has none, and neither has one that uses the clock or chance.
    """
    stored, pending = read_stored(path, name or path.name)
    formulas = {sheet.name: list(_formulas(sheet)) for sheet in stored.sheets}
    texts = [sheet.cell(*place).formula for sheet in stored.sheets for place in formulas[sheet.name]]
    if pending or not texts or any(map(_CHANGING.search, texts)):
        return []
    fresh = with_results(stored, path, formulas)
    return [
        Stale(
            Spot(stored.name, old.name, *place), old.cell(*place).formula, old.cell(*place).text, new.cell(*place).text
        )
        for old, new in zip(stored.sheets, fresh.sheets, strict=True)
        for place in formulas[old.name]
        if _differ(old.cell(*place), new.cell(*place))
    ]


def _formulas(sheet: Sheet) -> Iterator[Place]:
    return ((r, c) for r, row in enumerate(sheet.rows) for c, cell in enumerate(row) if cell.formula)


def _differ(old: Cell, new: Cell) -> bool:
    if isinstance(old.value, int | float) and isinstance(new.value, int | float):
        return not math.isclose(old.value, new.value, rel_tol=1e-9, abs_tol=1e-7)
    return not new.problem and old.text != new.text and not old.text.startswith("#")
