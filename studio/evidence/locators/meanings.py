"""A table's rows by what their cells in one column mean, worked out once for all the criteria that test it.

Most cells mean the same in any file. Their meanings are kept with their batch of rows, and so also serve the sheet's
changed copies. The other cells are read where they stand.
"""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from studio.base.language import language
from studio.evidence import limits
from studio.evidence.document import BLANK, Cell, Document, RowBatch
from studio.evidence.errors import EvidenceError
from studio.evidence.layout.tables import Table
from studio.evidence.values.reading import Doubt, Reading, Value

_ROWS_TO_A_GROUP = 16
"""So many rows in a group take about as much memory as one more group does."""
_IN_DOUBT = object()
"""Stands for the meaning of a cell that the rest of its file, or a guess, has a say in."""
_NO_HABITS = Document("", "table")

Groups = dict[Hashable, list[int]]


class Meaning(NamedTuple):
    """One way to take a meaning from a cell."""

    kind: Hashable
    """The same for all that give the same meanings."""
    of: Callable[[Value, Reading], Hashable]
    """It may ask about the cell's surroundings only through the `Reading`."""


class GroupedRows(NamedTuple):
    """All the records of a table by their meanings, in parts."""

    parts: list[tuple[int, Groups]]
    """Each comes with the row from which its own are counted."""
    doubts: dict[Doubt, str]
    """The guesses that it took."""
    records: Sequence[int]

    @property
    def weight(self) -> int:
        """Roughly the memory that it takes, counted in groups."""
        return sum(len(groups) for _, groups in self.parts) + len(self.records) // _ROWS_TO_A_GROUP


class _GroupedBatch(NamedTuple):
    """The records in a batch, counted from its first row."""

    groups: Groups
    in_doubt: list[int]
    weight: int


G = TypeVar("G", GroupedRows, _GroupedBatch)


@dataclass
class _Kept(Generic[G]):
    """Groupings, within a limit: that of a column of codes takes nearly as much memory as all the table's cells."""

    room: int
    weight: int = 0
    groupings: dict[Hashable, G] = field(default_factory=dict)

    def once(self, key: Hashable, group: Callable[[], G]) -> G:
        grouped = self.groupings.get(key)
        if grouped is None:
            grouped = group()
            if self.weight + grouped.weight > self.room:
                self.weight, self.groupings = 0, {}
            self.weight += grouped.weight
            self.groupings[key] = grouped
        return grouped


def by_meaning(
    meaning: Meaning, document: Document, table: Table, rows: Sequence[int], column: int, reading: Reading
) -> list[tuple[int, Groups]]:
    """Some rows of a table, as `GroupedRows.parts`. The guesses that it took are added to the reading's."""
    cells = _Column(meaning, document, table, column, reading.flipped)
    if rows is table.rows:
        kept = document.once("meanings", lambda: _Kept[GroupedRows](limits.ROWS))
        # The grouping holds on to the rows, so no others get their id. Its doubts are messages, in one language.
        parts, doubts, _ = kept.once((id(rows), column, meaning.kind, reading.flipped, language()), cells.group_all)
    else:
        groups, doubts = cells.group_in_place(rows)
        parts = [(0, groups)]
    reading.doubts = doubts | reading.doubts
    return parts


@dataclass
class _Column:
    """Columns repeat themselves and a cell's meaning does not depend on its row, so like cells are read once."""

    meaning: Meaning
    document: Document
    table: Table
    column: int
    flipped: frozenset[Doubt]
    _alone: dict[Cell, Hashable] = field(default_factory=dict)

    def group_in_place(self, rows: Sequence[int]) -> tuple[Groups, dict[Doubt, str]]:
        """Some rows, each read with the whole file around it, and the guesses that it took."""
        table, column, reading = self.table, self.column, Reading(self.flipped)
        groups: Groups = {}
        group_of: dict[Cell, list[int]] = {}
        for row, cell in zip(rows, table.cells(rows, column), strict=True):
            if cell not in group_of:
                spot = table.sheet.spot(self.document.name, row, column)
                value = Value(cell, spot, self.document, table.headers[column])
                group_of[cell] = groups.setdefault(self.meaning.of(value, reading), [])
            group_of[cell].append(row)
        return groups, reading.doubts

    def group_all(self) -> GroupedRows:
        """Every record, from what its batch knows where that is enough."""
        records = self.table.rows
        parts: list[tuple[int, Groups]] = []
        rest: list[int] = []
        for first, batch in self.table.sheet.batches.items():
            rows = records[bisect_left(records, first) : bisect_left(records, first + len(batch.rows))]
            if rows and self.table.is_as_stored(batch, self.column):
                is_whole = len(rows) == len(batch.rows)
                grouped = self._known_of(batch, range(len(rows)) if is_whole else tuple(r - first for r in rows))
                parts.append((first, grouped.groups))
                rest += [first + r for r in grouped.in_doubt]
            else:
                rest += rows
        groups, doubts = self.group_in_place(rest)
        return GroupedRows([*parts, (0, groups)], doubts, records)

    def _known_of(self, batch: RowBatch, rows: range | tuple[int, ...]) -> _GroupedBatch:
        its_share = limits.ROWS * len(batch.rows) // len(self.table.sheet.rows)
        kept = batch.once("meanings", lambda: _Kept[_GroupedBatch](its_share))
        return kept.once((rows, self.column, self.meaning.kind), lambda: self._group_alone(batch, rows))

    def _group_alone(self, batch: RowBatch, rows: Sequence[int]) -> _GroupedBatch:
        groups: Groups = {}
        for r in rows:
            row = batch.rows[r]
            cell = row[self.column] if self.column < len(row) else BLANK
            if cell not in self._alone:
                self._alone[cell] = self._meaning_alone(cell)
            groups.setdefault(self._alone[cell], []).append(r)
        in_doubt = groups.pop(_IN_DOUBT, [])
        return _GroupedBatch(groups, in_doubt, len(groups) + len(rows) // _ROWS_TO_A_GROUP)

    def _meaning_alone(self, cell: Cell) -> Hashable:
        """A cell in a file that shows no habits is guessed at wherever another file might have a say."""
        reading = Reading()
        try:
            meaning = self.meaning.of(Value(cell, None, _NO_HABITS), reading)
        except EvidenceError:
            return _IN_DOUBT
        return _IN_DOUBT if reading.doubts else meaning
