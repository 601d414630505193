"""Recognising rows of a sheet's XML that are in view and hold only values, as nearly all rows of a large sheet do.

Only the way in which spreadsheet programs write them is known here. Any other spelling is simply not plain.
"""

import re
from collections.abc import Iterator

ROW_END = b"</row>"

_HIDES_NOTHING = (
    rb' (?:spans|s|customFormat|customHeight|outlineLevel|collapsed|x14ac:dyDescent)="[\w.:]*"'
    rb'| hidden="(?:false|0)"'
    rb'| ht="[1-9][0-9.]*"'
)
_CELL = (
    rb'<c r="[A-Z]{1,3}[1-9][0-9]{0,6}"(?: s="[0-9]+")?(?: t="[A-Za-z]+")?'
    rb"(?:/>"  # no value
    rb"|><v>[^<]*+</v></c>"  # a number, or that of a shared text
    rb'|><is><t(?: xml:space="preserve")?>[^<]*+</t></is></c>)'  # a text of its own, in one style
)
_ROWS = re.compile(rb'(?:<row r="[1-9][0-9]{0,6}"(?:%s)*+>(?:%s)++</row>)*+' % (_HIDES_NOTHING, _CELL))
_CELL_WITH_A_VALUE = re.compile(r'<c r="([A-Z]+)([0-9]+)"(?: s="([0-9]+)")?(?: t="[A-Za-z]+")?>')


def leading_plain_rows(xml: bytes) -> bytes:
    """The plain rows that some XML opens with, but for the last: what follows may take its place from that one."""
    found = _ROWS.match(xml)
    rows = found[0] if found else b""
    return rows.rpartition(b"<row ")[0]


def values_in(plain_rows: bytes) -> Iterator[tuple[str, int, str]]:
    """The column's letters, the row's index and the style of each value."""
    for letters, number, style in _CELL_WITH_A_VALUE.findall(plain_rows.decode("latin-1")):
        yield letters, int(number) - 1, style or "0"
