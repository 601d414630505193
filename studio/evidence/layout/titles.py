"""A title in a grid, and how far the block under it goes."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from studio.evidence.document import Sheet
from studio.evidence.layout.headings import header_cells
from studio.evidence.layout.records import filled, filled_row, first_of, is_quantity
from studio.evidence.layout.tables import Names, Table, rows_naming, tables_in

_MOST_TITLES = 100
_ONE_OF_A_SERIES = re.compile(r"[^\W\d]\D*?(?=\d| [A-Z]\b)")
"""The words before the number or the letter of 'Tier 1' or 'Option B'."""


class BlockTitle(NamedTuple):
    """Where a title stands."""

    sheet: Sheet
    row: int
    columns: range
    """As far as the blocks on either side of it."""
    alone: bool
    """Otherwise it is the corner of a row of headers."""
    text: str


def titles_in(sheets: Sequence[Sheet], names: Names, fits: Callable[[str], bool]) -> list[BlockTitle]:
    """The cells that have no value beside them or, failing those, that open a row of headers."""
    found = (title for sheet in sheets for r in rows_naming(sheet, names) for title in _in_row(sheet, r, fits))
    titles = list(islice(found, _MOST_TITLES))
    return [title for title in titles if title.alone] or titles


def _in_row(sheet: Sheet, row: int, fits: Callable[[str], bool]) -> Iterator[BlockTitle]:
    cells = filled_row(sheet, row)
    for column, cell in cells.items():
        if column - 1 in cells or not fits(cell.text):
            continue
        left = 0 if column == min(cells) else column
        right = min((c for c in cells if c > column), default=None)
        if right is None:
            yield BlockTitle(sheet, row, range(left, sheet.width), True, cell.text)
        elif not is_quantity(cells[right]) and _has_a_margin(sheet, row, column, right):
            yield BlockTitle(sheet, row, range(left, right), True, cell.text)
        elif column == min(cells) and header_cells(sheet, row):
            yield BlockTitle(sheet, row, range(sheet.width), False, cell.text)


def _has_a_margin(sheet: Sheet, row: int, title: int, other: int) -> bool:
    """Whether an empty column parts the rows under a title from another block, and they have figures on its side."""
    used = {c: cell for r in range(row + 1, row + 5) for c, cell in filled(sheet, r, range(title, other)).items()}
    return other - 1 not in used and any(map(is_quantity, used.values()))


def rows_under(title: BlockTitle) -> range:
    """In a sheet, a block ends at a blank row, unless its table goes on."""
    sheet, row, columns, alone, _ = title
    height = len(sheet.rows)
    first = next((r for r in range(row + 1, height) if filled(sheet, r, columns)), row)
    gap = next((r for r in range(first, height) if not filled(sheet, r, columns)), height)
    tables = [table for table in tables_in(sheet) if first <= table.header_row < gap and min(table.headers) in columns]
    if alone:
        tables += [like for table in tables for like in _stacked_under(table)]
    end = max([gap, *(table.end for table in tables)])
    # 'Tier 1' ends where 'Tier 2' begins, though nothing else may part them.
    if series := _ONE_OF_A_SERIES.match(first_of(filled(sheet, row, columns)).text):
        later = ((r, filled(sheet, r, columns)) for r in rows_naming(sheet, [series[0]]) if r > row)
        end = min([end, *(r for r, cells in later if len(cells) == 1 and first_of(cells).text.startswith(series[0]))])
    return range(row + 1 if alone else row, end)


def _stacked_under(table: Table) -> Iterator[Table]:
    """The tables that follow one with no title of their own and with its headers, but for a name in the corner."""
    for below in tables_in(table.sheet):
        if below.header_row >= table.end and min(below.headers) in table.headers:
            differing = [c for c in {*below.headers, *table.headers} if below.headers.get(c) != table.headers.get(c)]
            is_alike = len(differing) == 1 and differing[0] <= min(table.headers) + 1 and len(table.headers) > 3
            if below.title or below.header_row > table.end + 1 or not is_alike:
                return
            yield below
            table = below


def title_of(table: Table) -> str:
    """A table's own title, or that of the stack of like tables that it is in."""
    if table.title:
        return table.title
    titled = (each for each in tables_in(table.sheet) if each.header_row < table.header_row and each.title)
    place = (table.header_row, min(table.headers))
    return next(
        (each.title for each in titled if place in [(it.header_row, min(it.headers)) for it in _stacked_under(each)]),
        "",
    )


def page_of(layout: Sheet) -> str:
    """'Page 2', for each of that page's grids."""
    return layout.name.partition(" (")[0]


def _from(title: BlockTitle, layouts: Sequence[Sheet]) -> Iterator[tuple[Sheet, range]]:
    yield title.sheet, range(title.row, len(title.sheet.rows))
    at = next(at for at, sheet in enumerate(layouts) if sheet is title.sheet)
    yield from ((sheet, range(len(sheet.rows))) for sheet in layouts[at + 1 :])


def rest_of_page(title: BlockTitle, layouts: Sequence[Sheet]) -> dict[str, range]:
    """The rows of each grid from a title to the end of its page."""
    return {sheet.name: rows for sheet, rows in _from(title, layouts) if page_of(sheet) == page_of(title.sheet)}


def rows_on_pages(title: BlockTitle, layouts: Sequence[Sheet], ends: Sequence[BlockTitle] | None) -> dict[str, range]:
    """The rows of each grid from a title to the first of some others or, if those are not known, of its table."""
    if ends is None:
        return dict(_first_table(islice(_from(title, layouts), 3)))
    found = {}
    for sheet, rows in _from(title, layouts):
        end = min((each.row for each in ends if each.sheet is sheet and each.row in rows), default=rows.stop)
        found[sheet.name] = range(rows.start, end)
        if end < rows.stop:
            break
    return found


def _first_table(grids: Iterator[tuple[Sheet, range]]) -> Iterator[tuple[str, range]]:
    """A title above a table's headers has all of the table. One below them has its group, as far as the next title."""
    headed = False
    for sheet, rows in grids:
        figures = False
        for r in rows:
            cells = filled_row(sheet, r)
            if figures and not headed and len(cells) == 1 and not is_quantity(first_of(cells)):
                yield sheet.name, range(rows.start, r)
                return
            headed = headed or (not figures and len(header_cells(sheet, r)) > 1)
            figures = figures or (len(cells) > 1 and not header_cells(sheet, r))
        yield sheet.name, rows
        if figures:
            return
