"""What a formula refers to: moving its references, spelling out its names, and listing the cells that it reads."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from studio.base.language import later
from studio.evidence.addresses import CellArea, address, column_letters, parse_address

LONGEST_FORMULA = 100_000
"""Excel's own limit is 8,192."""
LAST_ROW, _LAST_COLUMN = 2**20 - 1, 2**14 - 1
_DEEPEST_NAME = 20

_SHEET = r"(?:'(?:[^']|'')++'|(?:\[\d++\])?[\w.]++(?::[\w.]++)?|\[\d++\]|#REF)!"
_COLUMN, _ROW = r"\$?[A-Za-z]{1,3}+", r"\$?\d{1,7}+"
_BRACKETS = r"\[(?:[^\[\]']|'.|\[(?:[^\[\]']|'.)*+\])*+\]"
_TOKEN = re.compile(
    rf""""(?:[^"]|"")*+"|(?P<sheet>{_SHEET})?(?:"""
    rf"(?P<area>{_COLUMN}{_ROW}(?::(?P=sheet)?{_COLUMN}{_ROW})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})(?![\w.(\[!])"
    r"|\d[\d.]*+(?:[Ee][+-]?\d++)?|#[A-Z/0]++[!?]?"
    rf"|(?P<table>[\w\\.]*+)(?P<columns>{_BRACKETS})"
    r"|(?P<name>[\w\\][\w\\.?]*+)(?P<called>\()?)"
)
_CORNER = re.compile(r"(\$?)([A-Za-z]*)(\$?)(\d*)")
_TABLE_PART = re.compile(r"\[((?:[^\[\]']|'.)*+)\]")
_PREFIX = re.compile(r"^(?:_XL[A-Z]+\.)+")
_BUILT_RANGE = re.compile(r"\):|:\(|:[\w.]+\(")
"""A1:INDEX(…) covers cells that the formula does not name."""


class NamedTable(NamedTuple):
    """A table that formulas such as SUM(Sales[Amount]) refer to."""

    name: str
    sheet: str
    area: CellArea
    headers: list[str]
    has_header: bool
    has_totals: bool


class UnreadableFormula(Exception):
    """No engine can be given a formula. The argument says why, as a `Cell.problem`."""


def moved(formula: str, down: int, across: int) -> str:
    """A formula as it reads when it is copied to another cell. As in Excel, a reference wraps round the sheet."""

    def corner(text: str) -> str:
        sheet, mark, place = text.rpartition("!")
        found = _CORNER.fullmatch(place)
        assert found
        column_fixed, letters, row_fixed, digits = found.groups()
        if not letters:
            column_fixed, row_fixed = "", column_fixed
        if letters and not column_fixed:
            letters = column_letters((_column(letters) + across) % (_LAST_COLUMN + 1))
        if digits and not row_fixed:
            digits = str((int(digits) - 1 + down) % (LAST_ROW + 1) + 1)
        return f"{sheet}{mark}{column_fixed}{letters}{row_fixed}{digits}"

    def move(token: re.Match[str]) -> str:
        if not token["area"]:
            return token[0]
        return (token["sheet"] or "") + ":".join(map(corner, token["area"].split(":", 1)))

    return _TOKEN.sub(move, formula)


def with_areas(formula: str, change: Callable[[CellArea], CellArea]) -> str:
    """A formula in which `change` has had its say on each range."""

    def changed(token: re.Match[str]) -> str:
        if ":" not in (token["area"] or ""):
            return token[0]
        old = area_of(token["area"])
        new = change(old)
        return token[0] if new == old else (token["sheet"] or "") + area_text(new)

    return _TOKEN.sub(changed, formula)


def area_text(area: CellArea) -> str:
    """'A1:C9', or 'A1' for one cell."""
    return ":".join(dict.fromkeys([address(area.top, area.left), address(area.bottom, area.right)]))


def calls_in(formula: str) -> set[str]:
    """The functions that a formula calls, as the file spells them."""
    if "(" not in formula:
        return set()
    return {token["name"] for token in _TOKEN.finditer(formula) if token["called"]}


def function_name(call: str) -> str:
    """XLOOKUP for _xlfn.xlookup."""
    return _PREFIX.sub("", call.upper())


def functions_in(formula: str) -> set[str]:
    """The functions that a formula calls, as people know them."""
    return set(map(function_name, calls_in(formula)))


def areas_read(formula: str, own_sheet: str, sheets: Sequence[str]) -> Iterator[tuple[str, CellArea]]:
    """Every area that a formula with no names may read, with its sheet's name in lower case."""
    tokens = list(_TOKEN.finditer(formula))
    calls = {function_name(token["name"]) for token in tokens if token["called"]}
    everything = CellArea(0, 0, LAST_ROW, _LAST_COLUMN)
    if "INDIRECT" in calls:
        yield from ((sheet.casefold(), everything) for sheet in sheets)
        return
    anywhere = "OFFSET" in calls or _BUILT_RANGE.search(formula) is not None
    for token in tokens:
        if token["area"]:
            sheet = unquoted(token["sheet"]) if token["sheet"] else own_sheet
            yield sheet.casefold(), everything if anywhere else area_of(token["area"])


class Names:
    """A workbook's defined names, tables and sheets, which engines resolve less surely than plain addresses."""

    def __init__(
        self, sheets: Mapping[str, str], defined: Mapping[tuple[str, str], str], tables: Sequence[NamedTable]
    ) -> None:
        """`sheets` gives what to call each. `defined` gives each name's meaning, by its sheet (or '') and itself."""
        self._sheets = {name.casefold(): called for name, called in sheets.items()}
        self._defined = {(sheet.casefold(), name.casefold()): text for (sheet, name), text in defined.items()}
        self._tables = {table.name.casefold(): table for table in tables}

    def spelled_out(self, formula: str, sheet: str, row: int, column: int, depth: int = 0) -> str:
        """The formula of a cell with nothing but addresses. Raises `UnreadableFormula`."""
        room = LONGEST_FORMULA - len(formula)

        def spell(token: re.Match[str]) -> str:
            nonlocal room
            if not (token["sheet"] or token["columns"] or token["name"]) or token["called"]:
                return token[0]
            spelled = self._spelled(token, sheet, row, column, depth)
            room -= len(spelled)
            if room < 0 or depth > _DEEPEST_NAME:
                raise UnreadableFormula(later("its formula could not be understood"))
            return spelled

        return _TOKEN.sub(spell, formula)

    def _spelled(self, token: re.Match[str], sheet: str, row: int, column: int, depth: int) -> str:
        # [0] is this workbook.
        named_sheet = unquoted(token["sheet"] or "").removeprefix("[0]")
        if "[" in named_sheet and not (token["area"] and named_sheet.casefold() in self._sheets):
            raise UnreadableFormula(later("its formula reads another workbook"))
        if token["columns"]:
            return self._in_table(token["table"], token["columns"], sheet, row, column)
        if token["name"]:
            name = token["name"].casefold()
            meaning = self._defined.get(((named_sheet or sheet).casefold(), name)) or self._defined.get(("", name))
            if not meaning:
                return self._in_table(name, "[]", sheet, row, column) if name in self._tables else token[0]
            if depth > _DEEPEST_NAME:
                raise UnreadableFormula(later("its formula could not be understood"))
            # A name's relative references are stored as seen from A1.
            spelled = self.spelled_out(moved(meaning, row, column), sheet, row, column, depth + 1)
            return spelled if _TOKEN.fullmatch(spelled) else f"({spelled})"
        if not token["area"] or named_sheet == "#REF":
            return "#REF!"
        first, _, last = named_sheet.casefold().partition(":")
        if first not in self._sheets or (last and last not in self._sheets):
            return "#REF!"
        area = token["area"].replace(token["sheet"], "")
        if not last:
            return _quoted(self._sheets[first]) + area
        # Jan:Mar!B2 is allowed only where a list of references is.
        order = list(self._sheets)
        start, end = sorted((order.index(first), order.index(last)))
        return ",".join(_quoted(self._sheets[each]) + area for each in order[start : end + 1])

    def _in_table(self, name: str, brackets: str, sheet: str, row: int, column: int) -> str:
        table = self._tables.get(name.casefold()) if name else self._table_at(sheet, row, column)
        if table is None:
            raise UnreadableFormula(later("its formula could not be understood"))
        parts, columns = _asked_for(brackets)
        top, left, bottom, right = table.area
        first, last = top + table.has_header, bottom - table.has_totals
        spans = {
            "#all": (top, bottom),
            "#data": (first, last),
            "#headers": (top, first - 1),
            "#totals": (last + 1, bottom),
            "#this row": (max(row, first), min(row, last)),
        }
        headers = [" ".join(header.casefold().split()) for header in table.headers]
        if any(part not in spans for part in parts) or any(each not in headers for each in columns):
            raise UnreadableFormula(later("its formula could not be understood"))
        rows = [spans[part] for part in parts or ["#data"]]
        top, bottom = min(start for start, _ in rows), max(end for _, end in rows)
        if top > bottom:
            return "#VALUE!" if "#this row" in parts else "#REF!"
        if columns:
            left, right = left + min(map(headers.index, columns)), left + max(map(headers.index, columns))
        return _quoted(table.sheet) + area_text(CellArea(top, left, bottom, right))

    def _table_at(self, sheet: str, row: int, column: int) -> NamedTable | None:
        for table in self._tables.values():
            top, left, bottom, right = table.area
            if table.sheet == sheet and top <= row <= bottom and left <= column <= right:
                return table
        return None


@lru_cache(maxsize=1024)
def _asked_for(brackets: str) -> tuple[list[str], list[str]]:
    """The parts of a table, such as #totals, and the columns that a structured reference names."""
    inner = brackets[1:-1]
    parts = ["#this row"] if inner.startswith("@") else []
    inner = inner.removeprefix("@")
    columns = []
    for item in _TABLE_PART.findall(inner) if inner.lstrip().startswith("[") else filter(None, [inner]):
        if item.startswith("#"):
            parts.append(item.casefold())
        else:
            columns.append(" ".join(re.sub("'(.)", r"\1", item).casefold().split()))
    return parts, columns


def unquoted(prefix: str) -> str:
    """The name of the sheet that stands before an address."""
    name = prefix.removesuffix("!")
    return name[1:-1].replace("''", "'") if name.startswith("'") else name


def _quoted(sheet: str) -> str:
    return "'" + sheet.replace("'", "''") + "'!"


@lru_cache(maxsize=1024)
def _column(letters: str) -> int:
    place = parse_address(letters + "1")
    assert place
    return place[1]


@lru_cache(maxsize=4096)
def area_of(text: str) -> CellArea:
    """The cells of 'B2', 'A1:C9', 'A:C' or '2:3'."""
    rows, columns = [], []
    for corner in text.replace("$", "").split(":"):
        letters = corner.rstrip("0123456789")
        columns += [_column(letters)] if letters else [0, _LAST_COLUMN]
        rows += [max(int(corner[len(letters) :]) - 1, 0)] if letters != corner else [0, LAST_ROW]
    return CellArea(min(rows), min(columns), max(rows), max(columns))
