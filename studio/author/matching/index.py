"""The names and values in a file, arranged so that a sentence finds those that it gives without a search."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from studio.author.matching.sentence import Sentence, Terms, terms_of, words_of
from studio.author.matching.stated_number import StatedNumber
from studio.evidence.data import grids
from studio.evidence.document import Cell, Document, Sheet, Spot
from studio.evidence.errors import Unsupported
from studio.evidence.layout.groups import heading_of
from studio.evidence.layout.headings import could_head, merged_area
from studio.evidence.layout.records import filled_row
from studio.evidence.layout.tables import Table, tables_in, tables_with
from studio.evidence.values.normal import narrow
from studio.evidence.values.numbers import numbers_in, parse_number

LONG_TABLE = 300
"""The rows of a longer table are found only by their values in full, and not by the words of their names."""
_LONGEST_NAME = 90
_MOST_WORDS = 12
_ROWS_ABOVE = 60
_MAY_HOLD_AN_AMOUNT = re.compile(r"[^!-~]|^[\d.,]+[a-z]{1,3}$")


def number_in(cell: Cell) -> float | None:
    """The number that a cell holds, stored or typed."""
    if cell.value is not None:
        return float(cell.value) if isinstance(cell.value, int | float) and not isinstance(cell.value, bool) else None
    number = parse_number(cell.text) if len(cell.text) < 30 and re.search(r"\d", cell.text) else None
    return None if number is None else float(number)


class TableValue(NamedTuple):
    """A value in a column, with the first row that has it."""

    table: Table
    column: int
    text: str
    row: int


class Surroundings(NamedTuple):
    """The words by which a reader would know a cell."""

    beside: list[str]
    """The names to its left, nearest first."""
    above: list[str]
    """Its headers, nearest first."""
    titles: list[str]
    """The headings over its block, and its sheet's name."""
    row_headers: Sequence[str] = ()
    """The headers over the names to its left."""


class FileIndex:
    """Each part is worked out when it is first asked for, and lasts as long as its document."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.sheets = [sheet for sheet in grids(document) if not sheet.hidden]
        self._last: tuple[Sentence | None, list[tuple[int, TableValue]]] = (None, [])

    @staticmethod
    def of(document: Document) -> "FileIndex":
        """A document's own index."""
        return document.once("index of names", lambda: FileIndex(document))

    @cached_property
    def tables(self) -> list[Table]:
        """The tables that have records."""
        return [table for sheet in self.sheets for table in _tables_of(sheet)]

    @cached_property
    def _texts(self) -> set[str]:
        cells = {cell.text for sheet in self.sheets for row in sheet.rows for cell in row if number_in(cell) is None}
        prose = chain.from_iterable((each.heading, each.text) for each in self.document.sections)
        return {*cells, *prose, *(sheet.name for sheet in self.sheets), *(box.text for box in self.document.text_boxes)}

    @cached_property
    def _text(self) -> str:
        return narrow("\n".join(self._texts)).lower()

    @cached_property
    def _run_together(self) -> str:
        return _run_together(self._text)

    def has_words(self, phrase: str) -> bool:
        """Whether the file has a name or a phrase, whatever its case, spaces and punctuation."""
        phrase = " ".join(phrase.split())
        return self.says_words(phrase) or _run_together(phrase) in _run_together(self.document.name)

    def says_words(self, phrase: str) -> bool:
        """`has_words`, leaving out the file's own name."""
        return _run_together(phrase) in self._run_together

    def has_formula(self, part: str) -> bool:
        """Whether some formula has this in it, in capitals or not."""
        return any(part in cell.formula.upper() for sheet in self.sheets for row in sheet.rows for cell in row)

    def places_of(self, phrase: str) -> Iterator[Spot]:
        """The cells outside the long tables that have some words, on the earliest rows first."""
        cells = self.cells_with(terms_of(phrase))
        having = [each for each in cells if words_of(phrase) and _has_run(each[0].cell(*each[1:]).text, phrase)]
        return (
            sheet.spot(self.document.name, row, column)
            for sheet, row, column in sorted(having, key=lambda each: each[1])
        )

    def has_name(self, name: str) -> bool:
        """`has_words`, or else whether one of its own names is this one cut short."""
        wanted = Sentence(name)
        cells = (sheet.cell(row, column).text for sheet, row, column in self.cells_with(wanted.terms))
        return self.has_words(name) or any(3 * len(wanted.fit(text).covered) > 2 * len(wanted.terms) for text in cells)

    @cached_property
    def numbers(self) -> list[float]:
        """Those in its cells, in order and without their signs."""
        numbers = {number_in(cell) for sheet in self.sheets for row in sheet.rows for cell in row}
        return sorted({abs(number) for number in numbers if number is not None})

    @cached_property
    def _in_prose(self) -> list[float]:
        # A long list of codes holds no amounts, and would take seconds to read.
        prose = "\n".join(line for line in self._text.split("\n") if _MAY_HOLD_AN_AMOUNT.search(line))[:1_000_000]
        return sorted({abs(float(each.amount.usual)) for each in numbers_in(prose)})

    def has_figure(self, figure: StatedNumber) -> bool:
        """Whether the file has a number that a figure allows, with either sign, or in thousands or as a percentage."""
        return _holds(self.numbers, figure) or self.says_figure(figure)

    def says_figure(self, figure: StatedNumber) -> bool:
        """`has_figure`, among words."""
        return _holds(self._in_prose, figure)

    @cached_property
    def _values(self) -> dict[str, list[TableValue]]:
        values: dict[str, list[TableValue]] = {}
        for table in self.tables:
            rows = (*table.rows, *table.totals)[::-1]
            for column in table.headers:
                cells = zip(table.cells(rows, column), rows, strict=True)
                for text, row in {cell.text: row for cell, row in cells if _may_name(cell)}.items():
                    values.setdefault(" ".join(words_of(text)), []).append(TableValue(table, column, text.strip(), row))
        return values

    def values_in(self, sentence: Sentence) -> list[tuple[int, TableValue]]:
        """The tables' values that a sentence gives in full, with where it does. One within a longer one is left out."""
        if self._last[0] is not sentence:
            self._last = sentence, list(self._values_in(sentence))
        return self._last[1]

    def _values_in(self, sentence: Sentence) -> Iterator[tuple[int, TableValue]]:
        words, reached = sentence.words, dict[int, int]()
        for start in range(len(words)):
            for end in range(min(start + _MOST_WORDS, len(words)), start, -1):
                held = self._values.get(" ".join(words[start:end]), ())
                fresh = [each for each in held if end > reached.get(id(each.table), 0)]
                yield from ((sentence.starts[start], each) for each in fresh)
                reached |= {id(each.table): end for each in fresh}
        for day, written in sentence.days.items():
            held = self._values.get(" ".join(words_of(day)), ())
            yield from ((sentence.text.index(written), each) for each in held)

    def _short_rows(self, sheet: Sheet) -> Iterator[int]:
        long = [table for table in self.tables if table.sheet is sheet and len(table.rows) > LONG_TABLE]
        records = set(chain.from_iterable(table.rows for table in long))
        rows = (row for row in range(len(sheet.rows)) if row not in records or len(sheet.rows[row]) > _width(long))
        return (row for row, _ in zip(rows, range(20 * LONG_TABLE), strict=False))

    @cached_property
    def figures(self) -> list[tuple[Sheet, int, int, float]]:
        """Each number outside the long tables, with its sheet, row and column."""
        cells = (
            (sheet, r, c, cell)
            for sheet in self.sheets
            for r in self._short_rows(sheet)
            for c, cell in enumerate(sheet.rows[r])
        )
        return [(sheet, r, c, number) for sheet, r, c, cell in cells if (number := number_in(cell)) is not None]

    @cached_property
    def _labels(self) -> dict[str, list[tuple[Sheet, int, int]]]:
        labels: dict[str, list[tuple[Sheet, int, int]]] = {}
        for sheet in self.sheets:
            for row in self._short_rows(sheet):
                for column, cell in filled_row(sheet, row).items():
                    if number_in(cell) is None:
                        for each in terms_of(cell.text):
                            labels.setdefault(each, []).append((sheet, row, column))
        return labels

    def cells_with(self, terms: Terms) -> list[tuple[Sheet, int, int]]:
        """The cells of words, outside the long tables, that have any of these."""
        found = {(id(cell[0]), *cell[1:]): cell for each in sorted(terms) for cell in self._labels.get(each, ())[:400]}
        return list(found.values())

    def spot_of(self, terms: Terms) -> Spot:
        """The cell or the paragraph that has the most of some words."""
        name, sections = self.document.name, self.document.sections
        texts = [(sheet.cell(r, c).text, sheet.spot(name, r, c)) for sheet, r, c in self.cells_with(terms)]
        for at, section in enumerate(sections[:2000]):
            lines = enumerate(f"{section.text}".split("\n")[:200])
            texts += [(f"{section.heading} {line}", Spot(name, row=row, section=at)) for row, line in lines]
        return max(texts, key=lambda each: len(terms_of(each[0]) & terms), default=("", Spot(name)))[1]

    def holding(self, table: Table, phrase: str) -> tuple[int, int] | None:
        """The first row and column of a short table whose cell has some words among others."""
        cells = ((row, column) for row in table.rows[:LONG_TABLE] for column in table.headers)
        return next((cell for cell in cells if phrase.lower() in table.cell(*cell).text.lower()), None)

    def table_with(self, sheet: Sheet, row: int, column: int) -> Table | None:
        """`table_at`, or the table that a cell is a header of."""
        return self.table_at(sheet, row, column) or self.table_headed_by(sheet, row, column)

    def table_headed_by(self, sheet: Sheet, row: int, column: int) -> Table | None:
        """The table that a cell is a header of."""
        tables = (each for each in self.tables if each.sheet is sheet and each.header_row == row)
        return next((each for each in tables if column in each.headers), None)

    def table_at(self, sheet: Sheet, row: int, column: int) -> Table | None:
        """The table that a cell is a record or a total of."""
        tables = (each for each in self.tables if each.sheet is sheet and column in each.headers)
        return next((table for table in tables if table.header_row < row < table.end), None)

    def around(self, sheet: Sheet, row: int, column: int) -> Surroundings:
        """The names that go with a cell, whether or not it stands in a regular table."""
        return sheet.once(("around", row, column), lambda: self._around(sheet, row, column))

    def _around(self, sheet: Sheet, row: int, column: int) -> Surroundings:
        table = self.table_at(sheet, row, column)
        first = min(table.headers) if table else 0
        # A statement's column of names often has no header, and so stands outside its table.
        if table and number_in(sheet.cell(row, first)) is not None and not self.table_at(sheet, row, first - 1):
            first = next((c for c, cell in filled_row(sheet, row).items() if c < first and could_head(cell)), first)
        left = [(c, table.cell(row, c) if table else sheet.cell(row, c)) for c in range(column - 1, first - 1, -1)]
        beside = [cell.text for c, cell in left if _may_name(cell) and (number_in(cell) is None or c == first)]
        beside += filter(None, [heading_of(sheet, row)])
        above, titles = [], []
        top = table.header_row if table else row - 1
        if table and row - table.header_row < _ROWS_ABOVE:
            titles += self._titles(sheet, range(row - 1, top, -1), first, column)[:1]
        for r in range(top, max(top - _ROWS_ABOVE, -1), -1):
            area = merged_area(sheet, r, column) if sheet.merged else None
            cell = sheet.cell(area.top, area.left) if area else sheet.cell(r, column)
            if _may_name(cell) and (number_in(cell) is None or (r == top and table)):
                above.append(cell.text)
            elif above:
                break
        titles += self._titles(sheet, range(top, max(top - _ROWS_ABOVE, -1), -1), 0, column)[:3]
        over = [table.headers.get(c, "") for c, cell in left if cell.text in beside] if table else []
        return Surroundings(beside[-4:], above[:3], [*titles, sheet.name], over)

    def _titles(self, sheet: Sheet, rows: range, first: int, column: int) -> list[str]:
        """Of each row that holds words and no figure, the last words that start at or before a column."""
        lines = (filled_row(sheet, row) for row in rows)
        worded = (
            cells for cells in lines if 0 < len(cells) < 4 and all(number_in(each) is None for each in cells.values())
        )
        nearest = ([cell.text for c, cell in cells.items() if first <= c <= column] for cells in worded)
        return [texts[-1] for texts in nearest if texts and len(texts[-1]) < 2 * _LONGEST_NAME]

    def titles_of(self, table: Table) -> list[str]:
        """The headings over a table, and its sheet's name."""
        rows = range(table.header_row - 1, max(table.header_row - 5, -1), -1)
        return [*self._titles(table.sheet, rows, 0, max(table.headers))[:3], table.sheet.name]


def _has_run(text: str, phrase: str) -> bool:
    return f" {' '.join(words_of(phrase))} " in f" {' '.join(words_of(text))} "


def _run_together(text: str) -> str:
    return re.sub(r"[^\w\n]+|_", "", narrow(text).lower())


def _tables_of(sheet: Sheet) -> list[Table]:
    """Those under a row of three or more headers, however much else the sheet holds, and the rest by their looks."""
    by_looks = [table for table in tables_in(sheet) if table.rows]
    if sheet.headed or len(sheet.rows) > 20 * LONG_TABLE:
        return by_looks
    found: list[Table] = []
    for row in range(min(len(sheet.rows), LONG_TABLE)):
        texts = [cell.text for cell in filled_row(sheet, row).values()]
        below = next(filter(None, (filled_row(sheet, row + step) for step in (1, 2))), {})
        if len(texts) > 2 and _are_headers(sheet, row) and any(number_in(cell) is not None for cell in below.values()):
            with suppress(Unsupported):
                found += [
                    each
                    for each in tables_with(
                        sheet, [texts[1:2], texts[2:3]] if len(texts) > 5 else [texts[:1], texts[1:2]]
                    )
                    if each.header_row == row and each.rows
                ]
    known = {table.header_row for table in by_looks}
    found = [
        table
        for table in found
        if table.header_row not in known and not any(_is_record(table, each) for each in by_looks)
    ]
    # What looked like a narrow table around a wide one was its letterhead.
    kept = [each for each in by_looks if not any(each.header_row < table.header_row < each.end for table in found)]
    return sorted([*kept, *found], key=lambda table: table.header_row)


def _are_headers(sheet: Sheet, row: int) -> bool:
    """The first of many may have been typed over with a number."""
    cells = list(filled_row(sheet, row).values())
    words = cells[1:] if len(cells) > 5 and not filled_row(sheet, row - 1) else cells
    return all(cell.value is None and _may_name(cell) and number_in(cell) is None for cell in words)


def _is_record(table: Table, other: Table) -> bool:
    return (
        other.header_row < table.header_row < other.end
        and len(table.headers) <= len(other.headers)
        and len(other.headers) > 3
    )


def _holds(numbers: list[float], figure: StatedNumber) -> bool:
    low, high = sorted(map(abs, figure.reach))
    low = 0 if figure.reach[0] < 0 < figure.reach[1] else low
    scales = (1, 100) if "%" in figure.text else (1, 0.001) if low >= 1e5 else (1,)
    nearest = ((scale, bisect_left(numbers, low * scale)) for scale in scales)
    return any(at < len(numbers) and numbers[at] <= high * scale for scale, at in nearest)


def _width(tables: list[Table]) -> int:
    return max((max(table.headers) + 1 for table in tables), default=0)


def _may_name(cell: Cell) -> bool:
    """Whether a cell could tell a row: short words, a date or a whole number."""
    fractional = isinstance(cell.value, float) and not cell.value.is_integer()
    return not cell.blank and not fractional and len(cell.text) < _LONGEST_NAME
