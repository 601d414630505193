"""Cells and ranges as spreadsheets write them: 'B14', 'A1:C9'."""

import re
from typing import NamedTuple


def column_letters(column: int) -> str:
    """'A' for 0, 'AA' for 26."""
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)


def address(row: int, column: int) -> str:
    """'B14' for row 13 and column 1."""
    return f"{column_letters(column)}{row + 1}"


_ADDRESS = re.compile(r"\s*\$?([A-Za-z]{1,3})\$?([1-9][0-9]{0,6})\s*")


def parse_address(text: str) -> tuple[int, int] | None:
    """The row and column of 'B14' or '$B$14', or nothing if it is no address."""
    found = _ADDRESS.fullmatch(text)
    if not found:
        return None
    column = 0
    for letter in found[1].upper():
        column = column * 26 + ord(letter) - 64
    return int(found[2]) - 1, column - 1


class CellArea(NamedTuple):
    """A rectangle of cells, its last row and column included."""

    top: int
    left: int
    bottom: int
    right: int


def parse_cells(text: str) -> CellArea | None:
    """`parse_range`, or whole columns or rows: 'A:A', '2:3'."""
    if columns := re.fullmatch(r"\s*(\$?[A-Za-z]+):(\$?[A-Za-z]+)\s*", text):
        return parse_range(f"{columns[1]}1:{columns[2]}1048576")
    rows = re.fullmatch(r"\s*(\$?[0-9]+):(\$?[0-9]+)\s*", text)
    return parse_range(f"A{rows[1]}:XFD{rows[2]}" if rows else text)


def parse_range(text: str) -> CellArea | None:
    """The area of 'A1:C9' or of one cell."""
    first, colon, last = text.partition(":")
    one, other = parse_address(first), parse_address(last if colon else first)
    if one is None or other is None:
        return None
    return CellArea(min(one[0], other[0]), min(one[1], other[1]), max(one[0], other[0]), max(one[1], other[1]))
