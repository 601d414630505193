"""The `table` check: the rows equal the reference's, in any order."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from studio.base.text import count, shorten
from studio.evidence.document import Cell, Document, Spot
from studio.evidence.errors import BadCriterion, Faulty
from studio.evidence.folder import Folder
from studio.evidence.locate import file_of
from studio.evidence.normal import NOTHING, squeezed
from studio.evidence.reading import Doubt, Reading, Value, stands_alone
from studio.evidence.records import is_total_label
from studio.evidence.scope import Scope, scope_of
from studio.evidence.select import picking_headers, selected, tables_under, value_at
from studio.evidence.tables import Names, Table
from studio.grade.amounts import Precision, meanings, same_amount
from studio.grade.sense import source_of
from studio.grade.sets import Keying, names_numbering
from studio.grade.trial import Ruling, Trial, agreed
from studio.ladder.model import Locator, listed

_MEASURE = re.compile(r"\d [a-zµ°/]+\s*$")


def table(trial: Trial) -> Ruling:
    """Rows are matched on `by` and compared on `columns`. Columns that the reference lacks are ignored."""
    criterion, locator, source = trial.criterion, trial.locator, source_of(trial.criterion)
    by = [[name] for name in listed(criterion.by)]
    named = [*by, *(listed(names) for names in criterion.columns or listed(locator.column)[:1])]
    scope = _scope(trial, locator, trial.folder(locator))
    try:
        model = _scope(trial, source or locator, trial.folder(source) if source else trial.setting.reference)
        models = tables_under(model, [*named, *picking_headers(source or locator)])
    except Faulty as error:
        if source is None or source.at == "inputs":
            raise BadCriterion(f"In the author's own files, {error.message}") from None
        trial.require_in_reference(source)
        raise
    rulings = []
    for expected in models:
        headers = named
        if len(named) == len(by):
            taken = {expected.column(names) for names in by}
            headers = [*by, *([text] for c, text in expected.headers.items() if c not in taken)]
        wanted = _Rows.of(model.document, expected, source or locator, headers, trial.reading)
        each = [
            _Comparison(trial, _Rows.of(scope.document, found, locator, headers, trial.reading), wanted).rule()
            for found in tables_under(scope, [*headers, *picking_headers(locator)])
        ]
        # Where the reference has several such tables, each need only have its like.
        rulings.append(agreed(each) if len(models) == 1 else max(each, key=lambda ruling: ruling.met))
    return min(rulings, key=lambda ruling: ruling.met)


def _scope(trial: Trial, locator: Locator, folder: Folder) -> Scope:
    if not locator.query:
        return scope_of(folder.document(file_of(locator)), locator)
    from studio.evidence.query import run_query

    trial.find(locator, folder=folder)
    result = run_query(folder, file_of(locator), locator.query, trial.reading)
    name = f"the query on {file_of(locator)}"
    return Scope(Document(name, "database", (result,)), Spot(name), [result], ())


@dataclass(frozen=True)
class _Rows:
    """One side of the comparison. A column is known by its position among those that are compared."""

    document: Document
    table: Table
    columns: tuple[int, ...]
    records: list[int]
    totals: list[int]

    @classmethod
    def of(cls, document: Document, table: Table, locator: Locator, headers: list[Names], reading: Reading) -> "_Rows":
        records, totals, _ = selected(document, table, locator, reading)
        key = ("columns", table.header_row, *table.headers, *map(tuple, headers))
        columns = table.sheet.once(key, lambda: tuple(_column(table, headers, at) for at in range(len(headers))))
        return cls(document, table, columns, records, totals)

    @property
    def all(self) -> list[int]:
        return self.records + self.totals

    def cells(self, row: int) -> tuple[Cell, ...]:
        return tuple([self.table.cell(row, column) for column in self.columns])

    def value(self, row: int, at: int) -> Value:
        return value_at(self.document, self.table, row, self.columns[at])

    def keying(self, at: int) -> Keying:
        values = (value_at(self.document, self.table, row, self.columns[at]) for row in self.table.rows)
        key = ("keying", self.table.header_row, self.columns[at])
        return self.table.sheet.once(key, lambda: Keying.of(list(values), self.table.headers[self.columns[at]]))


def _column(found: Table, headers: Sequence[Names], at: int) -> int:
    """A header that the reference has twice, such as 'Actual' under each quarter, is taken in order."""
    same = [c for c, text in found.headers.items() if squeezed(text) == squeezed(headers[at][0])]
    if len(same) > 1 and len(same) == headers.count(headers[at]):
        return same[headers[:at].count(headers[at])]
    return found.column(headers[at]) or 0


class _Comparison:
    def __init__(self, trial: Trial, found: _Rows, wanted: _Rows) -> None:
        self.found, self.wanted, self.reading = found, wanted, trial.reading
        self.keyed, self.match = len(listed(trial.criterion.by)), trial.criterion.match
        self.precision = Precision.of(trial.criterion)
        headers = [list(map(rows.table.headers.get, rows.columns)) for rows in (found, wanted)]
        self.same_headers = headers[0] == headers[1]
        if not trial.locator.query and trial.locator.at == "end":
            trial.note(found.value(row, at).spot for row in found.all for at in range(len(found.columns)))

    def rule(self) -> Ruling:
        place, faults = Spot(self.found.document.name, self.found.table.sheet.name), self._faults()
        first = [fault for _, fault in zip(range(3), faults, strict=False)]
        if not first:
            return Ruling(True, f"{place} has {count(len(self.found.records), 'row')}, as expected.")
        return Ruling(False, f"{place} {'; '.join(first)}{'; and more' if next(faults, None) else ''}.")

    def _faults(self) -> Iterator[str]:
        strays, waiting = self._unpaired()
        totals, due_totals = set(self.found.totals), set(self.wanted.totals)
        for row in strays:
            identity = self._identity(self.found, row)
            if self.keyed and (others := waiting.get(identity)):
                differences = self._differences(row, others.pop())
                # The total of more or fewer rows is another number.
                yield from [next(differences)] if self.match == "exactly" or row not in totals else []
            elif row not in totals:
                repeated = self.keyed and identity in self._identities
                if repeated or self.match != "includes":
                    yield f"{'repeats' if repeated else 'should not have'} the row {self._named(self.found, row)}"
        if self.match != "within" or not self.found.records:
            lacking = (row for rows in waiting.values() for row in rows)
            due = (row for row in lacking if self.match == "exactly" or row not in due_totals)
            yield from (f"lacks the row {self._named(self.wanted, row)}" for row in due)

    def _unpaired(self) -> tuple[list[int], dict[Hashable, list[int]]]:
        """The rows that equal none of the reference's and, by their identity, the reference's that none equals."""
        # Most rows are written just as the reference's are, and those need no thought.
        alike: dict[tuple[Cell, ...], list[int]] = {}
        for row in self.wanted.all:
            alike.setdefault(self.wanted.cells(row), []).append(row)
        left = []
        for row in self.found.all:
            cells = self.found.cells(row)
            if self.same_headers and alike.get(cells) and all(map(stands_alone, cells)):
                alike[cells].pop()
            else:
                left.append(row)
        waiting: dict[Hashable, list[int]] = {}
        for row in sorted(row for rows in alike.values() for row in rows):
            waiting.setdefault(self._identity(self.wanted, row), []).append(row)
        strays = []
        for row in left:
            others = waiting.get(self._identity(self.found, row), [])
            like = next((at for at, other in enumerate(others) if not any(self._differences(row, other))), None)
            if like is None:
                strays.append(row)
            else:
                del others[like]
        return strays, waiting

    @cached_property
    def _identities(self) -> set[Hashable]:
        return {self._identity(self.wanted, row) for row in self.wanted.all}

    def _identity(self, rows: _Rows, row: int) -> Hashable:
        # With no `by`, whatever is not a number tells rows apart, so that each is compared with few others.
        columns = range(self.keyed) if self.keyed else self._worded
        values = ((at, rows.value(row, at)) for at in columns)
        return tuple(
            "total" if is_total_label(value.text) else self.wanted.keying(at).key(value, self.reading)
            for at, value in values
        )

    @cached_property
    def _worded(self) -> list[int]:
        def worded(value: Value) -> bool:
            return not value.cell.blank and self.reading.number(value, with_unit=True) is None

        every = range(len(self.wanted.columns))
        return [at for at in every if all(worded(self.wanted.value(row, at)) for row in self.wanted.all)]

    def _differences(self, row: int, other: int) -> Iterator[str]:
        for at in range(self.keyed, len(self.wanted.columns)):
            found, expected = self.found.value(row, at), self.wanted.value(other, at)
            plainly = self.same_headers and found.cell == expected.cell and stands_alone(found.cell)
            if not plainly and not self._same(found, expected, self.wanted.keying(at)):
                yield f"has {found} where '{shorten(expected.cell.text, 40)}' is expected"

    def _same(self, found: Value, expected: Value, keying: Keying) -> bool:
        reading = self.reading
        if not expected.text.strip():
            if not found.text.strip() or squeezed(found.text) in NOTHING:
                return True
            return reading.number(found) == 0 and reading.guess(Doubt.ZERO, found)
        if is_total_label(found.text) and is_total_label(expected.text):
            return True
        # A column of amounts may well hold both 5.1 and 5.10.
        keying = keying._replace(literal=keying.literal and names_numbering(expected.heading))
        meaning = keying.key(expected, reading)
        # '5 kg' is an amount, but '5 Elm' and '12B' are not.
        if isinstance(meaning, Decimal) or (_MEASURE.search(expected.text) and meanings(expected, reading)):
            return same_amount(found, expected, self.precision, reading)
        return keying.key(found, reading) == meaning

    def _named(self, rows: _Rows, row: int) -> str:
        cells = rows.cells(row)
        texts = [cell.text for cell in cells[: self.keyed] if cell.text] or [cell.text for cell in cells if cell.text]
        return f"'{shorten(', '.join(texts), 60)}'"
