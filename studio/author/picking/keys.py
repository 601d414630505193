"""Telling which of a table's columns name its rows, and what its cells mean."""

import re
from collections import Counter
from collections.abc import Hashable
from decimal import Decimal
from functools import cached_property
from itertools import combinations

from studio.author.picking.answer import day_text, is_sentence
from studio.evidence.document import Cell, Document
from studio.evidence.layout.records import is_quantity
from studio.evidence.layout.tables import Table
from studio.evidence.locators.select import value_at
from studio.evidence.values.dates import Day
from studio.evidence.values.reading import Reading

PROFILE_ROWS = 50
_KEY_COLUMNS = 6
_NAMES_THINGS = re.compile(r"(?i)\b(?:id|no|number|code|account|year|ticket)\b|_id$|_to$|号|编码|年份")


class Keys:
    """The columns that name a table's rows. Amounts, sentences and running numbers differ between right answers."""

    def __init__(self, document: Document, table: Table, given: int) -> None:
        """`given` is how many of an app's rows were there as the level began: every agent knows those by number."""
        self.document, self.table, self.given = document, table, given
        self._counts: dict[tuple[int, ...], Counter[tuple[Hashable, ...]]] = {}
        self._meanings: dict[Cell, Hashable] = {}

    def meaning(self, row: int, column: int) -> Hashable:
        """Equal for cells that a locator cannot tell apart."""
        cell = self.table.cell(row, column)
        if cell not in self._meanings:
            value = value_at(self.document, self.table, row, column)
            self._meanings[cell] = "" if cell.problem else Reading().key(value)
        return self._meanings[cell]

    def is_serial(self, column: int) -> bool:
        """Whether a column only numbers the rows."""
        rows = self.table.rows[:PROFILE_ROWS]
        return column == min(self.table.headers) and all(
            self.table.cell(row, column).text.strip() == str(n) for n, row in enumerate(rows, 1)
        )

    def is_prose(self, column: int) -> bool:
        """Whether a column holds free text."""
        texts = [text for row in self.table.rows[:PROFILE_ROWS] if (text := self.table.cell(row, column).text)]
        return 3 * sum(map(is_sentence, texts)) > len(texts)

    def _is_measure(self, column: int) -> bool:
        """Numbers name a row only at the left edge, as an account's do, and only if they are whole."""
        numbers = [
            each for row in self.table.rows[:PROFILE_ROWS] if isinstance(each := self.meaning(row, column), Decimal)
        ]
        edge = list(self.table.headers)[: 2 if self.is_serial(min(self.table.headers)) else 1]
        named = _NAMES_THINGS.search(self.table.headers[column])
        return bool(numbers) and (not (column in edge or named) or any(each % 1 for each in numbers))

    @cached_property
    def _usable(self) -> list[int]:
        headers = self.table.headers
        usable = [c for c in list(headers)[: 2 * _KEY_COLUMNS] if not self.is_serial(c) and not self._is_measure(c)]
        # A first column of long names is still the table's own list of names.
        usable = [c for c in usable if not self.is_prose(c) or c == min(headers)]
        dated = {c for c in usable for row in self.table.rows[:1] if isinstance(self.meaning(row, c), Day)}
        return sorted(usable, key=dated.__contains__)[:_KEY_COLUMNS]

    def _tally(self, columns: tuple[int, ...]) -> Counter[tuple[Hashable, ...]]:
        if columns not in self._counts:
            self._counts[columns] = Counter(tuple(self.meaning(r, c) for c in columns) for r in self.table.rows)
        return self._counts[columns]

    @cached_property
    def _choices(self) -> list[tuple[int, ...]]:
        usable = self._usable
        choices = [each for size in (1, 2, 3) for each in combinations(usable, size)]
        # A column far to the right that is unique by chance is a worse key than the first two together.
        return sorted(choices, key=lambda each: len(each) + usable.index(each[-1]))

    @cached_property
    def columns(self) -> tuple[int, ...]:
        """The fewest columns in which no two records are alike, or none."""
        first = min(self.table.headers)
        if self.given >= len(self.table.sheet.rows) and len(self._tally((first,))) == len(self.table.rows):
            return (first,)
        whole = (each for each in self._choices if len(self._tally(each)) == len(self.table.rows))
        return next((each for each in whole if not any("" in key for key in self._tally(each))), ())

    def of_row(self, row: int) -> dict[int, str]:
        """The columns and values that pick one row, or none."""
        table = self.table
        if row in table.totals:
            columns = tuple(c for c in table.headers if not table.cell(row, c).blank)[:1]
            columns = tuple(c for c in columns if not is_quantity(table.cell(row, c)))
        elif row < self.given:
            columns = (min(table.headers),)
        else:
            unique = (each for each in self._choices if self._tally(each)[self._key(row, each)] == 1)
            columns = self.columns or next((each for each in unique if "" not in self._key(row, each)), ())
        return {column: self.text(row, column) for column in columns}

    def _key(self, row: int, columns: tuple[int, ...]) -> tuple[Hashable, ...]:
        return tuple(self.meaning(row, column) for column in columns)

    def text(self, row: int, column: int) -> str:
        """A cell as a criterion quotes it, where numbers have a decimal point and dates one reading."""
        meaning = self.meaning(row, column)
        if isinstance(meaning, Decimal):
            return f"{meaning:f}"
        return (day_text(meaning) if isinstance(meaning, Day) else "") or self.table.cell(row, column).text.strip()
