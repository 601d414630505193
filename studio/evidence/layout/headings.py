"""What a figure stands under: the rows of headers over its column, and the title of its block."""

import re
from datetime import date
from itertools import pairwise

from studio.evidence.addresses import CellArea
from studio.evidence.document import Cell, Sheet
from studio.evidence.layout.records import Cells, filled_row, first_of, is_quantity, says_no_value
from studio.evidence.shown import shown_text
from studio.evidence.values.dates import parse_dated
from studio.evidence.values.normal import name_key

_MOST_MERGED_ROWS = 1000
_ROWS_UP_TO_A_HEADER = 2000
_ROWS_UP_TO_A_TITLE = 100
_MOST_HEADER_ROWS = 5
_YEAR = re.compile(r"(?:19[5-9]|20[0-6])\d(?: ?[A-Za-z年*]| ?\([^()]*\))?|'?000s?|\W ?'?000s?")
"""A year, or the thousands that a column is in: the numbers that head columns."""


def merged_area(sheet: Sheet, row: int, column: int) -> CellArea | None:
    """The merged area that a cell is in."""

    def by_row() -> dict[int, list[CellArea]]:
        areas: dict[int, list[CellArea]] = {}
        for area in map(CellArea._make, sheet.merged):
            for r in range(area.top, min(area.bottom + 1, len(sheet.rows), area.top + _MOST_MERGED_ROWS)):
                areas.setdefault(r, []).append(area)
        return areas

    return next((area for area in sheet.once("merged", by_row).get(row, ()) if area.left <= column <= area.right), None)


def could_head(cell: Cell) -> bool:
    """Whether a cell holds words, a year or a date, rather than a figure or a sign that there is none."""
    if cell.problem or isinstance(cell.value, bool):
        return False
    if isinstance(cell.value, date) or (_YEAR.fullmatch(cell.text.strip()) and "," not in cell.format):
        return True
    return cell.value is None and not says_no_value(cell) and (not is_quantity(cell) or bool(parse_dated(cell.text)))


def header_cells(sheet: Sheet, row: int) -> dict[int, str]:
    """A row's texts by column if it could be a row of headers, and else nothing."""

    def read() -> dict[int, str]:
        cells = filled_row(sheet, row)
        if all(map(could_head, cells.values())):
            return {c: _as_a_header(cell) for c, cell in cells.items()}
        return _counted_periods(cells)

    return sheet.once(("header cells", row), read)


def _as_a_header(cell: Cell) -> str:
    """A year's format may add 'A' or 'E' to it. A date stays in full, so that any way of naming it fits."""
    return (cell.text if isinstance(cell.value, date) else shown_text(cell)).strip()


def _counted_periods(cells: Cells) -> dict[int, str]:
    """'Year | 1 | 2 | 3' heads its columns 'Year 1', 'Year 2' and 'Year 3'."""
    (_, name), *rest = cells.items()
    numbers = [int(cell.text) for _, cell in rest if cell.text.isdecimal() and len(cell.text) < 5]
    counts_up = len(numbers) == len(rest) > 2 and all(after == before + 1 for before, after in pairwise(numbers))
    if not counts_up or not re.fullmatch("(?:year|quarter|month|week|day|period)s?", name_key(name.text)):
        return {}
    return {c: f"{name.text.strip(' :s')} {cell.text}" for c, cell in rest}


def headings_over(sheet: Sheet, row: int, column: int) -> tuple[str, ...]:
    """The nearest headers above a cell, from the top down: ('2025', 'Actual')."""
    lowest = header_row_over(sheet, row, column)
    return () if lowest is None else headings_at(sheet, lowest, column)


def header_row_over(sheet: Sheet, row: int, column: int) -> int | None:
    """The nearest row above a cell that has a header for its column."""
    if sheet.headed:
        return 0 if row else None
    known: dict[int, int | None] = sheet.once(("header rows", column), dict)
    found, passed = None, []
    for r in range(row - 1, max(row - _ROWS_UP_TO_A_HEADER, -1), -1):
        if r in known:
            found = known[r]
            break
        passed.append(r)
        if _heads(sheet, r, column):
            found = r
            break
    known.update(dict.fromkeys(passed, found))
    return found


def _heads(sheet: Sheet, row: int, column: int) -> bool:
    cell = sheet.cell(row, column)
    if isinstance(cell.value, float) and not cell.value.is_integer():
        return False
    if not re.search(r"[\w%#$€£¥]", _text_at(sheet, row, column)):
        return False
    # 'Check | OK | OK' in the middle of a statement tells no column from another.
    _, *others = header_cells(sheet, row).values()
    says_one_thing = len(others) > 1 and len(set(others)) == 1
    return not says_one_thing or not any(
        not header_cells(sheet, r) and filled_row(sheet, r) for r in (row - 1, row - 2)
    )


def _text_at(sheet: Sheet, row: int, column: int) -> str:
    """The header in a cell, or merged across it. What is merged from the first column on is a title."""
    area = merged_area(sheet, row, column) if sheet.merged else None
    if area is None:
        return "" if sheet.cell(row, column).blank else header_cells(sheet, row).get(column, "")
    is_title = area.left == 0 < area.right and len(header_cells(sheet, area.top)) == 1
    return "" if is_title else header_cells(sheet, area.top).get(area.left, "")


def headings_at(sheet: Sheet, row: int, column: int) -> tuple[str, ...]:
    """A column's headers, from the top down, where `row` is the lowest row of them."""

    def read() -> tuple[str, ...]:
        headings = [_text_at(sheet, row, column) or sheet.cell(row, column).text.strip()]
        for r in range(row - 1, max(row - _MOST_HEADER_ROWS, -1), -1):
            if header_cells(sheet, r).keys() <= {0} and not merged_area(sheet, r, column):
                break
            headings.append(_text_at(sheet, r, column) or _spread_over(sheet, r, column))
        return tuple(dict.fromkeys(filter(None, reversed(headings))))

    return sheet.once(("headings", row, column), read)


def _spread_over(sheet: Sheet, row: int, column: int) -> str:
    """An upper header that was typed once for several columns, and not merged across them."""
    upper, lower = header_cells(sheet, row), header_cells(sheet, row + 1)
    if column not in lower:
        return ""
    groups = repeating_groups(lower)
    if group := next((group for group in groups if column in group), None):
        within = [text for c, text in upper.items() if c in group]
        return within[0] if len(within) == 1 else ""
    over_figures = [c for c in upper if c in lower and c > 0]
    left = max((c for c in over_figures if c < column), default=None)
    if left is None or len(over_figures) < 2 or merged_area(sheet, row, left):
        return ""
    return upper[left] if all(c in lower for c in range(left, column)) else ""


def repeating_groups(headers: dict[int, str]) -> list[range]:
    """The runs of 'Plan | Actual | Plan | Actual' that each begin with the same header."""
    columns: dict[str, list[int]] = {}
    for c, text in headers.items():
        columns.setdefault(name_key(text), []).append(c)
    starts = next((each for each in columns.values() if len(each) > 1), [])
    if not starts:
        return []
    return [range(start, stop) for start, stop in pairwise([*starts, 2 * starts[-1] - starts[-2]])]


def is_lower_header(sheet: Sheet, row: int) -> bool:
    """Whether a row divides the headers above it, as 'Plan | Actual' does '2025', and has figures below."""
    if row < 1 or sheet.headed:
        return False
    upper = header_cells(sheet, row - 1)
    lower = header_cells(sheet, row) if len(upper) > 1 else {}
    if len(lower) < 2 or lower.keys() <= upper.keys():
        return False
    corner_is_above = min(upper) < min(lower) and len(lower) >= len(upper)
    corner_is_below = min(upper) > min(lower) and len(lower) > len(upper) + 1
    below = filled_row(sheet, row + 1) or filled_row(sheet, row + 2)
    over_figures = sum(c in lower and not could_head(cell) for c, cell in below.items())
    return (corner_is_above or corner_is_below) and over_figures > 1


def title_over(sheet: Sheet, row: int, column: int) -> str:
    """The nearest words above a label that stand alone on their row: the title of its block or its group."""
    for r in range(row - 1, max(row - _ROWS_UP_TO_A_TITLE, -1), -1):
        cells = {c: cell for c, cell in filled_row(sheet, r).items() if column - 1 <= c <= column + 3}
        if len(cells) == 1 and min(cells) <= column and not is_quantity(first_of(cells)):
            return first_of(cells).text
    return ""
