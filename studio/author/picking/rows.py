"""Checks that hold in any answer's rows: a column follows from others, agrees with an input or covers it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from itertools import permutations, product
from typing import Any, NamedTuple

from studio.author.picking.answer import AnswerFile
from studio.author.picking.places import Places
from studio.evidence.addresses import parse_range
from studio.evidence.data import grids
from studio.evidence.layout.tables import Table, tables_in
from studio.evidence.values.normal import bare_name, name_key, squeezed
from studio.ladder.model import Check, Locator

SAMPLED_ROWS = 200
"""A formula or a likeness is guessed from so many rows. The check that comes of it is tried on all."""
_MOST_COLUMNS, _NEARLY_ALL = 40, 0.8
_CELL = r"\$?[A-Z]{1,3}\$?\d+"
_PART = re.compile(rf'"[^"]*"|(?P<sheet>!|\[)|(?<![\w.])(?P<first>{_CELL})(?::(?P<last>{_CELL}))?(?![\w(])')
_ARITHMETIC: dict[str, Callable[[Decimal, Decimal], Decimal]] = {
    "{a} + {b}": lambda a, b: a + b,
    "{a} - {b}": lambda a, b: a - b,
    "{a} * {b}": lambda a, b: a * b,
    "{a} / {b}": lambda a, b: a / b,
    "({a} - {b}) / {b}": lambda a, b: (a - b) / b,
    "({a} - {b}) / {a}": lambda a, b: (a - b) / a,
    "{a} / {b} * 100": lambda a, b: a / b * 100,
    "({a} - {b}) / {b} * 100": lambda a, b: (a - b) / b * 100,
}


class ColumnRule(NamedTuple):
    """How a column follows from others."""

    formula: str
    columns: frozenset[int]
    divisor: int | None = None
    """The column whose zeros the rule says nothing about."""

    def fields(self, table: Table, column: int, decimals: int | None) -> dict[str, Any]:
        """The criterion's check and expected rule."""
        return {"check": Check.RULE, "expected": f"[{table.headers[column]}] = {self.formula}", "decimals": decimals}

    def where(self, table: Table) -> dict[str, Any]:
        """The rows that it is about."""
        return {} if self.divisor is None else {table.headers[self.divisor]: {"not": "0"}}


def rule_of(places: Places, table: Table, column: int, among: Sequence[int] = ()) -> ColumnRule | None:
    """From the author's own formula or, where the results are typed in, from arithmetic on two of `among` or of all."""
    rows = table.rows[:SAMPLED_ROWS]
    written = Counter(_over_headers(table, row, column) for row in rows if table.cell(row, column).formula)
    if written and (rule := written.most_common(1)[0][0]):
        return rule
    return _inferred(places, table, column, [each for each in among or table.headers if each != column][:12])


def over_names(formula: str, name_of: Callable[[int, int, bool], str]) -> str | None:
    """A formula with a name for each cell that it reads, or nothing if it reads another sheet.

    `name_of` is given a row, a column and whether the row is fixed by a $. It raises `LookupError` to give up.
    """

    def named(found: re.Match[str]) -> str:
        if found["sheet"]:
            raise LookupError
        if not found["first"]:
            return found[0]
        area = parse_range(found[0].replace("$", ""))
        if area is None or (area.bottom - area.top + 1) * (area.right - area.left + 1) > _MOST_COLUMNS:
            raise LookupError
        is_fixed = not found["last"] and re.search(r"\$\d", found["first"]) is not None
        cells = product(range(area.top, area.bottom + 1), range(area.left, area.right + 1))
        return ", ".join(name_of(row, column, is_fixed) for row, column in cells)

    try:
        return _PART.sub(named, formula.lstrip("=+"))
    except LookupError:
        return None


def _over_headers(table: Table, row: int, column: int) -> ColumnRule | None:
    """A cell's formula, if it reads only its own row and fixed cells, whose values are then written in."""
    used: set[int] = set()

    def name_of(other_row: int, other: int, is_fixed: bool) -> str:
        if other_row == row:
            used.add(other)
            return f"[{table.headers[other]}]"
        fixed = table.sheet.cell(other_row, other)
        if not is_fixed or not isinstance(fixed.value, int | float):
            raise LookupError
        return fixed.text

    formula = over_names(table.cell(row, column).formula, name_of)
    return ColumnRule(formula, frozenset(used)) if formula and used and column not in used else None


def _inferred(places: Places, table: Table, column: int, others: list[int]) -> ColumnRule | None:
    keys = places.keys(table)
    rows = [row for row in table.rows[:SAMPLED_ROWS] if isinstance(keys.meaning(row, column), Decimal)]
    numbers: dict[int, list[Any]] = {each: [keys.meaning(row, each) for row in rows] for each in (column, *others)}
    numeric = [each for each in others if all(isinstance(number, Decimal) for number in numbers[each])]
    for formula, work_out in _ARITHMETIC.items():
        for a, b in permutations(numeric, 2):
            divisor = None if "/" not in formula else a if formula.endswith("{a}") else b
            cases = [at for at in range(len(rows)) if divisor is None or numbers[divisor][at]]
            results = (_is_rounded(work_out(numbers[a][at], numbers[b][at]), numbers[column][at]) for at in cases)
            # Fewer different results could fit by chance.
            if len({numbers[column][at] for at in cases} - {0}) > 2 and all(results):
                text = formula.format(a=f"[{table.headers[a]}]", b=f"[{table.headers[b]}]")
                return ColumnRule(text, frozenset((a, b)), divisor if len(cases) < len(rows) else None)
    return None


def _is_rounded(exact: Decimal, written: Decimal) -> bool:
    place = max(int(written.as_tuple().exponent), -6)
    return abs(exact - written) <= Decimal(5).scaleb(min(place, -2) - 1)


class InputTable(NamedTuple):
    """A table among the inputs that shares columns with one in the answer."""

    places: Places
    table: Table
    shared: dict[int, int]
    """For each of the answer's columns that it has too, its own."""

    def locator(self, **parts: Any) -> Locator:
        """Where it is. An input is read as the author gave it, and earlier work as the agent left it."""
        given = self.places.file.name in self.places.answer.grader.inputs.tree
        return self.places.locator(
            **self.places.scopes(self.table.sheet)[0], **parts, at="inputs" if given else "start"
        )

    def values(self, column: int) -> set[str]:
        """The values in its counterpart of one of the answer's columns."""
        return distinct_values(self.table, self.shared[column])


def distinct_values(table: Table, column: int) -> set[str]:
    """What a column holds, whatever its case and spacing."""

    def read() -> set[str]:
        return {squeezed(text) for text in {cell.text for cell in table.cells(table.rows, column)}} - {""}

    return table.sheet.once(("values", table.header_row, column), read)


def inputs_like(places: Places, table: Table) -> list[InputTable]:
    """The tables that the level began with which have some of a table's columns, the likest first."""
    found = []
    for other in places.answer.readable(at_start=True):
        for given in (each for sheet in grids(other[1]) for each in tables_in(sheet) if each.rows):
            theirs = {key(header): c for key in (bare_name, name_key) for c, header in given.headers.items()}
            pairs = (
                (c, theirs.get(name_key(header), theirs.get(bare_name(header)))) for c, header in table.headers.items()
            )
            shared = {own: their for own, their in pairs if their is not None}
            if shared := _with_like_values(table, given, shared):
                found.append(InputTable(Places(places.answer, AnswerFile(other[0].name, True)), given, shared))
    return sorted(found, key=lambda each: -len(each.shared))


def _with_like_values(table: Table, given: Table, shared: dict[int, int]) -> dict[int, int]:
    """Pairs of columns with one header, and then of those that have another header and nearly all the same values."""
    pairs = dict(shared)
    for column in [each for each in table.headers if each not in shared][:_MOST_COLUMNS]:
        own = {squeezed(cell.text) for cell in table.cells(table.rows[:SAMPLED_ROWS], column)} - {""}
        # A few small numbers could be any column's.
        if sum(len(text) > 2 for text in own) < 3:
            continue
        free = [each for each in given.headers if each not in pairs.values()][:_MOST_COLUMNS]
        common = {each: len(own & distinct_values(given, each)) for each in free}
        if common and max(common.values()) >= _NEARLY_ALL * len(own):
            pairs[column] = max(common, key=common.__getitem__)
    return pairs


def keys_into(places: Places, table: Table, given: InputTable) -> Iterator[tuple[int, ...]]:
    """The sets of columns by which a table's rows could be looked up in an input, the surest first."""
    back = {their: own for own, their in given.shared.items()}
    unique = [own for own in given.shared if len(given.values(own)) == len(given.table.rows)]
    yield from ((own,) for own in unique[:3] if distinct_values(table, own) & given.values(own))
    theirs = given.places.keys(given.table).columns
    if len(theirs) > 1 and all(each in back for each in theirs):
        yield tuple(back[each] for each in theirs)


def agreeing(table: Table, given: InputTable, by: tuple[int, ...], columns: Sequence[int]) -> dict[str, Any]:
    """The fields of a check that each row is in an input, with the same values in some columns."""

    def both(column: int) -> list[str]:
        own, theirs = table.headers[column], given.table.headers[given.shared[column]]
        return [own] if bare_name(own) == bare_name(theirs) else [own, theirs]

    names = [" | ".join(both(column)) for column in by]
    compared = [each if len(each) > 1 else each[0] for each in (both(c) for c in columns if c not in by)]
    fields = {"by": names[0] if len(names) == 1 else names, "columns": compared or None}
    return {"check": Check.AGREES, "expected_from": given.locator(), **fields}


def covering(given: InputTable, column: int) -> dict[str, Any]:
    """The fields of a check that a column holds every value that an input's does."""
    return {"check": Check.COVERS, "expected_from": given.locator(column=given.table.headers[given.shared[column]])}


def flag_column(table: Table) -> tuple[int, str] | None:
    """A column that only marks some of the rows, and its mark."""
    for column in reversed(table.headers):
        marks = distinct_values(table, column) - {"0", "no", "n", "false", "否"}
        if len(marks) == 1 and marks <= {"1", "x", "y", "yes", "true", "是", "✓"}:
            marked = [cell.text for cell in table.cells(table.rows, column) if squeezed(cell.text) in marks]
            if len(marked) < len(table.rows):
                return column, marked[0]
    return None
