"""LibreOffice draws a sheet only as far as its last value, and so cuts off a merged title that reaches further."""

from studio.evidence.document import Document, Sheet
from studio.evidence.formats.known import XLSX, format_of
from studio.evidence.formats.office import open_office
from studio.evidence.formats.workbooks.stored import worksheets

_MOST_ROWS, _MOST_COLUMNS = 2000, 100
"""An area that is merged further than this is a whole row or column, and its words are not that long."""


def far_corners(document: Document) -> dict[str, tuple[int, int]]:
    """By the name of a sheet's part, an empty place beyond its merged cells, where those outreach its values."""
    if not document.path or format_of(document.name) is not XLSX:
        return {}
    corners = {sheet.name: corner for sheet in document.sheets if (corner := _far_corner(sheet))}
    if not corners:
        return {}
    with open_office(document.path) as file:
        main, book = file.main_part("workbook")
        return {part: corners[title] for title, part in worksheets(book, file.related(main)) if title in corners}


def _far_corner(sheet: Sheet) -> tuple[int, int] | None:
    worded = [area for area in sheet.merged if not sheet.cell(area[0], area[1]).blank]
    ends = [(bottom, right) for _, _, bottom, right in worded if bottom < _MOST_ROWS and right < _MOST_COLUMNS]
    if not ends:
        return None
    last_row = last_column = 0
    for row, column, _ in sheet.cells():
        last_row, last_column = max(last_row, row), max(last_column, column)
    bottom, right = (max(each) for each in zip(*ends, strict=True))
    if bottom <= last_row and right <= last_column:
        return None
    # In a row and a column with no value, so that no formula counts it.
    return max(bottom, last_row) + 1, max(right, last_column + 1)
