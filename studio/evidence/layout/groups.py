"""A statement's groups: a heading alone on its row, some lines, and a subtotal that has no name of its own."""

from studio.evidence.document import Sheet
from studio.evidence.layout.records import filled_row, is_quantity, is_total_label

_MOST_LINES = 60


def subtotal_under(sheet: Sheet, row: int, column: int) -> int | None:
    """The row that sums up the group which a cell heads, if it heads one."""
    if list(filled_row(sheet, row)) != [column]:
        return None
    for below in range(row + 1, row + _MOST_LINES):
        if _is_a_subtotal(sheet, below, column):
            return below if below > row + 2 and not _is_a_subtotal(sheet, below + 1, column) else None
        if not _is_a_line(sheet, below, column):
            return None
    return None


def heading_of(sheet: Sheet, row: int) -> str:
    """The heading of the group that a row sums up, if it sums one up."""
    for above in range(row - 1, max(row - _MOST_LINES, -1), -1):
        if len(cells := filled_row(sheet, above)) < 2:
            return next((cell.text for c, cell in cells.items() if subtotal_under(sheet, above, c) == row), "")
    return ""


def _is_a_line(sheet: Sheet, row: int, column: int) -> bool:
    cells = filled_row(sheet, row)
    return len(cells) > 1 and min(cells) in (column, column + 1) and any(map(is_quantity, cells.values()))


def _is_a_subtotal(sheet: Sheet, row: int, column: int) -> bool:
    cells = filled_row(sheet, row)
    words = [cell.text for cell in cells.values() if not is_quantity(cell)]
    if len(words) == len(cells) or (not words and min(cells) <= column):
        return False
    return all(map(is_total_label, words))
