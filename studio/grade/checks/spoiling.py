"""Changed copies of a document, from which the kinds of check and the proofs make their wrong answers."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from studio.evidence.document import Cell, Document, KeyPath, Row, Sheet, Spot


def with_value(data: Any, path: KeyPath, make: Callable[[Any], Any]) -> Any:
    """Nested data with what is at a path remade, sharing the rest."""
    if not path:
        return make(data)
    copy = data.copy()
    copy[path[0]] = with_value(data[path[0]], path[1:], make)
    return copy


def with_rows(sheet: Sheet, rows: Sequence[Row]) -> Sheet:
    """A sheet with other rows, which the marks that went by position no longer fit."""
    return replace(sheet, rows=tuple(rows), hidden_rows=frozenset())


def with_rows_added(sheet: Sheet, at: int, rows: Sequence[Row], dropping: int = 0) -> Sheet:
    """A sheet with rows put in before the row `at`, in the place of `dropping` rows."""
    step = len(rows) - dropping
    merged = tuple(
        (top + step if top > at else top, left, bottom + step if bottom >= at else bottom, right)
        for top, left, bottom, right in sheet.merged
    )
    return sheet.spliced(at, at + dropping, rows, merged=merged, hidden_rows=frozenset())


def with_text(document: Document, index: int, text: str) -> Document:
    """A copy with other text in one section."""
    sections = list(document.sections)
    sections[index] = sections[index]._replace(text=text)
    return replace(document, sections=tuple(sections))


def with_words(document: Document, spot: Spot, words: str) -> Document:
    """A copy with words added at a place: to its cell or value, or else at the end of its section, sheet or file."""
    if spot.key or document.data is not None:
        return replace(document, data=with_value(document.data, spot.key or (), lambda old: _followed_by(old, words)))
    if spot.section is not None or (document.sections and spot.sheet is None):
        index = len(document.sections) - 1 if spot.section is None else spot.section
        return with_text(document, index, f"{document.sections[index].text}\n{words}")
    sheet = next((sheet for sheet in document.sheets if spot.sheet in (None, sheet.name)), None)
    if sheet is None:
        return document
    if spot.row is None or spot.column is None:
        return document.with_sheet(with_rows_added(sheet, len(sheet.rows), [(Cell(words),)]))
    longer = Cell(f"{sheet.cell(spot.row, spot.column).text}, {words}")
    return document.with_sheet(sheet.with_cell(spot.row, spot.column, longer))


def _followed_by(data: Any, words: str) -> Any:
    if isinstance(data, dict):
        return {**data, "note": words}
    return [*data, words] if isinstance(data, list) else f"{data}, {words}"


def with_results_only(document: Document) -> Document:
    """A copy in which each formula's result is typed in."""
    sheets = (
        replace(sheet, rows=tuple(tuple(cell._replace(formula="") for cell in row) for row in sheet.rows))
        for sheet in document.sheets
    )
    return replace(document, sheets=tuple(sheets))
