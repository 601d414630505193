"""Changed copies of a whole document: emptied, wrong throughout, or with something put in."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

from studio.evidence.document import Cell, Document, Sheet, TextSection, cell_of, plain_value
from studio.evidence.layout.tables import tables_in
from studio.evidence.values.dates import dates_in
from studio.evidence.values.numbers import numbers_in
from studio.grade.checks.spoiling import with_rows
from studio.prove.damage.values import far_off, is_figure, number_in

Change = Callable[[Cell], Cell]

_AMOUNT = re.compile(r"\D*(?:\d+[.,]\d.*|(?!(?:19|20)\d\d\D*$)\d{3,}\D*)|.*[$€£¥%万亿].*")
_IN_A_NAME = re.compile(r"[A-Za-z#][-/_]?$")
_MOST_REPEATS = 50_000


@lru_cache(maxsize=256)
def amounts_in(line: str) -> tuple[tuple[int, int], ...]:
    """Where a line of text gives an amount. Dates, years, small counts and the digits in a code are not amounts."""
    lowered = line.lower()
    if len(lowered) != len(line) or not any(map(str.isdigit, line)):
        return ()
    dated = {at for _, start, end in dates_in(lowered) for at in range(start, end)}
    spans = []
    for start, end in dict.fromkeys((found.start, found.end) for found in numbers_in(lowered)):
        if line[start] == "(":
            start += 1
        if line[end - 1] == ")":
            end -= 1
        named = _IN_A_NAME.search(line, max(start - 2, 0), start) or start in dated
        if not named and _AMOUNT.fullmatch(line[start:end]) and number_in(Cell(line[start:end])) is not None:
            spans.append((start, end))
    return tuple(spans)


def with_amounts(document: Document, change: Change, within: str = "") -> Document:
    """A copy in which each amount in the running text has been through `change`, in the lines that hold `within`."""

    def rewritten(line: str) -> str:
        pieces, done = [], 0
        for start, end in amounts_in(line):
            pieces += [line[done:start], change(Cell(line[start:end])).text]
            done = end
        return "".join([*pieces, line[done:]])

    def changed(section: TextSection) -> TextSection:
        lines = (rewritten(line) if within in line else line for line in section.text.split("\n"))
        return section._replace(text="\n".join(lines))

    return replace(
        document, sections=tuple(changed(each) if within in each.text else each for each in document.sections)
    )


def once_for_repeats(change: Change) -> Change:
    """The same change, for a sheet's cells. Its reader gave repeated values one cell, and they get one changed cell."""
    # By identity, since the cells of 1 and 1.0 are equal. Holding a cell keeps its id from being used again.
    known: dict[int, tuple[Cell, Cell]] = {}

    def change_once(cell: Cell) -> Cell:
        if pair := known.get(id(cell)):
            return pair[1]
        changed = change(cell)
        if len(known) < _MOST_REPEATS:
            known[id(cell)] = cell, changed
        return changed

    return change_once


def with_leaves(data: Any, change: Change) -> Any:
    """Nested data in which every value has been through `change`."""
    if isinstance(data, dict):
        return {key: with_leaves(value, change) for key, value in data.items()}
    if isinstance(data, list):
        return [with_leaves(value, change) for value in data]
    cell = cell_of(data)
    changed = cell if cell.blank else change(cell)
    return data if changed == cell else plain_value(changed)


def with_wrong_figures(document: Document) -> Document:
    """The same answer with every figure wrong."""
    return _with_values(with_amounts(document, far_off), lambda cell: far_off(cell) if is_figure(cell) else cell)


def with_wrong_words(document: Document) -> Document:
    """The same answer with its figures right, and every other value and all its running text wrong."""
    sections = tuple(each._replace(text="something else" if each.text else "") for each in document.sections)
    return _with_values(
        replace(document, sections=sections), lambda cell: cell if cell.blank or is_figure(cell) else far_off(cell)
    )


def _with_values(document: Document, change: Change) -> Document:
    """Headers, and the column that names each row, stay as they are."""

    def changed(sheet: Sheet) -> Sheet:
        tables = [table for table in tables_in(sheet) if table.headers]
        headers = {table.header_row for table in tables}
        names = {min(table.headers) for table in tables if len(table.headers) > 1}
        if not tables and sheet.width > 1:
            names.add(0)
        change_once = once_for_repeats(change)
        rows = (
            row if r in headers else tuple([cell if c in names else change_once(cell) for c, cell in enumerate(row)])
            for r, row in enumerate(sheet.rows)
        )
        return replace(sheet, rows=tuple(rows))

    return replace(document, sheets=tuple(map(changed, document.sheets)), data=with_leaves(document.data, change))


def emptied(document: Document, words: str = "n/a", keep: Callable[[str], object] = lambda text: False) -> Document:
    """A copy with its sheets, headers, headings and keys, and only `words` for content. `keep` spares some text."""
    # An answer of one sentence may be set as a heading, and is still no frame.
    is_one_line = len(document.sections) == 1 and not document.sections[0].text.strip() and not document.sheets

    def bare(sheet: Sheet) -> Sheet:
        headers = {table.header_row for table in tables_in(sheet)}
        rows = [row for r, row in enumerate(sheet.rows) if r in headers or any(keep(cell.text) for cell in row)]
        filler = [] if sheet.headed or document.sections else [(), (Cell(words),)]
        return replace(with_rows(sheet, [*rows, *filler]), merged=())

    def spared(section: TextSection) -> TextSection:
        section = TextSection(text=section.heading) if is_one_line else section
        return section._replace(text="\n".join([*filter(keep, section.text.splitlines()), words]))

    data = with_leaves(document.data, lambda cell: cell if keep(cell.text) else Cell())
    return replace(
        document,
        sheets=tuple(map(bare, document.sheets)),
        sections=tuple(map(spared, document.sections)),
        data=[] if isinstance(data, list) else data,
        pictures=(),
        members=(),
    )
