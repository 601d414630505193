"""The checks of rows that need no reference: `rule`, and `agrees` and `covers`, which hold rows against an input."""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from studio.base.language import later, t, tn
from studio.base.text import shorten, with_commas
from studio.evidence.document import BLANK, Cell, Spot, cell_of
from studio.evidence.errors import Ambiguous, BadCriterion, Faulty, Undecided
from studio.evidence.layout.tables import Names, Table
from studio.evidence.locators.found import Found
from studio.evidence.values.mentions import Prose
from studio.evidence.values.names import best_fit
from studio.evidence.values.reading import Reading, Value
from studio.grade.checks.context import CheckContext, CheckResult, Damage, agreed, on_each
from studio.grade.checks.rule_trial import RuleTrial
from studio.grade.checks.sets import Keying, listed_items
from studio.grade.checks.table import ComparedRows, ValueMatcher, model_tables
from studio.grade.faults import source_of
from studio.ladder.model import alternatives, listed
from studio.ladder.row_rule import RuleColumn, parse_rule

_SHOWN = 3
_MOST_LINES = 100
"""A table with more rows is a list of records, whose names are data."""

_RowFault = Callable[[int], str]
"""Says what is wrong with a row, or nothing. Raises `Undecided` if code cannot tell."""


def _on_every_row(
    context: CheckContext, headers: Sequence[Names], tester: Callable[[ComparedRows], _RowFault]
) -> CheckResult:
    """One row that is wrong fails the table, whatever is unknown of the others."""
    rulings = []
    for rows in _selected(context, headers):
        place = Spot(rows.document.name, rows.table.sheet.name)
        spot, name = rows.table.sheet.spot, rows.document.name
        context.note(spot(name, row, column) for row in rows.records for column in rows.columns)
        if rows.records:
            rulings.append(_ruling(place, rows.records, tester(rows)))
        else:
            none_is_due = not any(own.records for own in _in_reference(context, headers))
            rulings.append(CheckResult(none_is_due, t("{place} has no row to check.", place=place)))
    # Where the author's own answer has several such tables, they are parts of one.
    if len(rulings) > 1 and len(_in_reference(context, headers)) > 1:
        return min(rulings, key=lambda ruling: ruling.met)
    return agreed(rulings)


def _ruling(place: Spot, rows: Sequence[int], fault_of: _RowFault) -> CheckResult:
    faults: list[str] = []
    unknown: Undecided | None = None
    for row in rows:
        try:
            faults += filter(None, [fault_of(row)])
        except Undecided as error:
            unknown = unknown or error
    if len(faults) > 1:
        return CheckResult(False, f"{faults[0]} " + t("In all, {n} rows are wrong.", n=f"{len(faults):,}"))
    if faults:
        return CheckResult(False, faults[0])
    if unknown:
        raise unknown
    one, many = later("{place} has {n} row, and it is right."), later("{place} has {n} rows, all right.")
    return CheckResult(True, tn(len(rows), one, many, place=place))


def _selected(context: CheckContext, headers: Sequence[Names]) -> list[ComparedRows]:
    locator = context.locator
    document, tables = context.tables(locator, context.folder(locator), headers)
    return [ComparedRows.of(document, table, locator, headers, context.reading) for table in tables]


def _in_reference(context: CheckContext, headers: Sequence[Names]) -> list[ComparedRows]:
    try:
        return _selected(context.on_reference(), headers)
    except Faulty as error:
        raise BadCriterion(t("In the author's own files, {reason}", reason=error.message)) from None


class _InputRow(NamedTuple):
    rows: ComparedRows
    row: int

    def value(self, at: int) -> Value:
        return self.rows.value(self.row, at)


class _Lookup:
    """The rows at `expected_from`, by what they have in the columns of `by`, which come first in `headers`."""

    def __init__(self, context: CheckContext, headers: Sequence[Names]) -> None:
        self._reading, self._keyed = context.reading, len(listed(context.criterion.by))
        source = source_of(context.criterion) or context.locator
        document, tables = model_tables(context, headers)
        parts = [ComparedRows.of(document, table, source, headers, context.reading) for table in tables]
        self.first, self._by_key = parts[0], dict[Hashable, list[_InputRow]]()
        for part in parts:
            for row in part.records:
                self._by_key.setdefault(self._key(part, row), []).append(_InputRow(part, row))

    def _key(self, rows: ComparedRows, row: int) -> Hashable:
        return tuple(self.first.keying(at).key(rows.value(row, at), self._reading) for at in range(self._keyed))

    def like(self, rows: ComparedRows, row: int) -> list[_InputRow]:
        """The input's rows for one of the answer's. An input may well repeat a key."""
        return self._by_key.get(self._key(rows, row), [])

    def lacks(self, rows: ComparedRows, row: int) -> str:
        """The sentence for a row that has no like. Raises `Ambiguous` if one may be it under another name."""
        key = with_commas(rows.value(row, at) for at in range(self._keyed))
        if like := self._named_nearly(rows.value(row, 0).text):
            raise Ambiguous(
                t("{value} may or may not be '{name}' in {file}.", value=key, name=like, file=self.first.document.name)
            )
        return t("{value} is not in {name}.", value=key, name=self.first.document.name)

    def _named_nearly(self, name: str) -> str:
        """A line of a statement, such as 'Receipts $', may be the input's 'Gross Receipts'. A code is no other code."""
        if self._keyed > 1 or len(self._by_key) > _MOST_LINES or any(map(str.isdigit, name)):
            return ""
        names = (each[0].value(0).text for each in self._by_key.values())
        return next((each for each in names if best_fit([each], name) or best_fit([name], each)), "")


def agrees(context: CheckContext) -> CheckResult:
    """Each row is in the input, and has the input's values. The input may have more, and rows may share one of its."""
    by = list(map(alternatives, listed(context.criterion.by)))
    headers = [
        *by,
        *(map(listed, context.criterion.columns or ()) if context.criterion.columns else _shared(context, by)),
    ]
    lookup, matcher = _Lookup(context, headers), ValueMatcher(context)

    def tester(rows: ComparedRows) -> _RowFault:
        def difference(row: int, other: _InputRow) -> str:
            for at in range(len(by), len(headers)):
                found, expected = rows.value(row, at), other.value(at)
                if not matcher.same(found, expected, lookup.first.keying(at)):
                    return t("Found {value}; expected {wanted}.", value=found, wanted=expected)
            return ""

        def fault_of(row: int) -> str:
            others = lookup.like(rows, row)
            if not others:
                return lookup.lacks(rows, row)
            return difference(row, others[0]) if all(difference(row, other) for other in others) else ""

        return fault_of

    return _on_every_row(context, headers, tester)


def _shared(context: CheckContext, by: list[Names]) -> list[Names]:
    """The input's columns that the reference has too. By its own, a submission could drop the one that is wrong."""
    own: Table = _in_reference(context, by)[0].table
    given = model_tables(context, by)[1][0]
    keys = {given.column(names) for names in by}
    return [[text] for c, text in given.headers.items() if c not in keys and own.column([text]) is not None]


def rule(context: CheckContext) -> CheckResult:
    """The formula holds for each row."""
    parsed = parse_rule("".join(context.criterion.expected))
    joined = context.criterion.expected_from is not None
    by = list(map(alternatives, listed(context.criterion.by))) if joined else []
    own = [column for column in parsed.columns if not column.in_input]
    given = [column for column in parsed.columns if column.in_input]
    lookup = _Lookup(context, [*by, *(alternatives(each.header) for each in given)]) if joined else None

    def tester(rows: ComparedRows) -> _RowFault:
        def cases_of(row: int) -> list[dict[RuleColumn, Value]]:
            values = {column: rows.value(row, at) for at, column in enumerate(own, len(by))}
            if lookup is None:
                return [values]
            others = lookup.like(rows, row)
            return [values | {column: other.value(at) for at, column in enumerate(given, len(by))} for other in others]

        cases = {row: cases_of(row) for row in rows.records}
        trial = RuleTrial(parsed, context, [case for each in cases.values() for case in each])

        def fault_of(row: int) -> str:
            if lookup and not cases[row]:
                return lookup.lacks(rows, row)
            if any(map(trial.holds, cases[row])):
                return ""
            place = Spot(rows.document.name, rows.table.sheet.name, row)
            return t("{place} breaks the rule: {values}.", place=place, values=trial.shown(cases[row][0]))

        return fault_of

    return _on_every_row(context, [*by, *(alternatives(each.header) for each in own)], tester)


def with_a_wrong_value(context: CheckContext, read: Sequence[Spot]) -> Iterator[Damage]:
    """The damage that fails `rule` and `agrees`: other values in the cells of a few rows, one at a time."""
    document = context.document
    cells = [(spot, spot.row, spot.column) for spot in read if spot.row is not None and spot.column is not None]
    rows = list(dict.fromkeys(row for _, row, _ in cells))
    for spot, row, column in (each for each in cells if each[1] in (*rows[:_SHOWN], rows[-1])):
        sheet = next((each for each in document.sheets if each.name == spot.sheet), None)
        if sheet is None:
            continue
        for wrong in _unlike(sheet.cell(row, column)):
            words = t("'{wrong}' put in {place}", wrong=wrong.text, place=spot)
            yield Damage(words, document.name, document.with_sheet(sheet.with_cell(row, column, wrong)))


def _unlike(cell: Cell) -> list[Cell]:
    """Values of the cell's own kind come first: that words break a sum shows little."""
    reading, value = Reading(), Value(cell._replace(problem=""))
    if reading.day(value, from_number=False):
        return [cell_of(date(2199, 1, 1)), cell_of(date(1901, 1, 1))]
    if (number := reading.number(value, with_unit=True)) is not None:
        return [cell_of(each) for each in (number * 2 + 1, Decimal(10**12), Decimal(-(10**12)), Decimal(0))]
    return [Cell("something else"), BLANK]


def covers(context: CheckContext) -> CheckResult:
    """Each value at `expected_from` is in the column or, where the evidence is text, is mentioned in it."""
    found, wanted, reading = context.find(context.locator), context.answers()[0], context.reading
    if not wanted:
        raise Faulty(t("The value to compare with is blank."))
    keying = Keying.of((value.cell for value in wanted), wanted[0].heading)
    due = {keying.key(value, reading): value for value in reversed(wanted)}

    def lacking_in(each: Found) -> list[Value]:
        if each.shape != "list":
            prose = Prose(each.values[0], reading)
            return [value for value in due.values() if not prose.mentions(value)]
        items = (item for value in each.values for item in listed_items(value, lambda v: keying.key(v, reading) in due))
        there = {keying.key(item, reading) for item in items}
        there |= {key for value in each.totals if isinstance(key := keying.key(value, reading), str)}
        return [value for key, value in due.items() if key not in there]

    def ruling(each: Found) -> CheckResult:
        lacking = lacking_in(each)[::-1]
        if lacking and each.unread:
            raise each.unread
        if not lacking:
            return CheckResult(True, t("{place} has all {n} of the values.", place=each.place, n=f"{len(due):,}"))
        values = shorten(with_commas(f"'{value.cell.text}'" for value in lacking[:20]), 120)
        words = later("{place} lacks {n} of the {total} values: {values}.")
        return CheckResult(
            False, t(words, place=each.place, n=f"{len(lacking):,}", total=f"{len(due):,}", values=values)
        )

    return on_each(found, ruling)


def with_one_left_out(context: CheckContext, read: Sequence[Spot]) -> Iterator[Damage]:
    """The damage that fails `covers`: one of the values is gone, wherever it stood."""
    document = context.document
    for value in context.answers()[0][:_SHOWN]:
        gone = re.compile(re.escape(value.text.strip()), re.IGNORECASE)
        damaged = document
        for sheet in document.sheets:
            for row, column, cell in sheet.cells():
                if gone.search(cell.text):
                    sheet = sheet.with_cell(row, column, Cell("something else"))
            damaged = damaged.with_sheet(sheet)
        sections = tuple(
            each._replace(heading=gone.sub("", each.heading), text=gone.sub("", each.text))
            for each in document.sections
        )
        yield Damage(t("'{words}' left out", words=value.text), document.name, replace(damaged, sections=sections))
