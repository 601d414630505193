"""The rows, paragraphs and text boxes of a file, and which of them a sentence is most likely about."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain
from math import log
from typing import NamedTuple

from studio.author.matching.index import FileIndex
from studio.author.matching.sentence import TALK, Sentence, Terms, terms_of
from studio.evidence.document import Cell, Sheet, Spot
from studio.evidence.layout.records import filled_row
from studio.evidence.layout.tables import Table
from studio.evidence.layout.titles import title_of

_MOST_ROWS = 1000
"""Of each sheet. A later row is found only by a value that the sentence gives in full."""
_MOST_LINES = 5000
_CONTEXT_WEIGHT = 0.5
_SLIGHT_WEIGHT = 0.2
_SUBJECT_WEIGHT = 2
_NAME_WEIGHT = 1.5
_DAY_WEIGHT = 8
_GRAMMAR = ("denies", "filled", "blank", "only", "leeway")
"""The cues whose words say how a thing is demanded, and not which."""


class Passage(NamedTuple):
    """A row or a paragraph."""

    spot: Spot
    own: Terms
    context: Terms
    """The words of what it stands under: its sheet's name, its headers or its heading."""
    text: str = ""
    """A paragraph's."""
    sheet: Sheet | None = None
    table: Table | None = None
    """The table that it is a row of, or the header of."""
    cells: Mapping[int, Cell] = {}
    names: Sequence[Terms] = ()
    """The words of each of its cells that has two or three."""

    @property
    def headers(self) -> Mapping[int, str]:
        """Those that it stands under."""
        return self.table.headers if self.table and not self.is_header else {}

    @property
    def is_header(self) -> bool:
        """Whether it is a table's header."""
        return self.table is not None and self.table.header_row == self.spot.row


class Match(NamedTuple):
    """A passage, and how well it fits a sentence."""

    score: float
    passage: Passage
    is_named: bool
    """Whether it is a record that the sentence names outright."""


class Passages:
    """Those of one file. A word counts the more, the fewer of them have it."""

    def __init__(self, index: FileIndex) -> None:
        self._index = index
        self._all = [*self._rows(), *self._paragraphs()]
        self._last: tuple[Sentence | None, Collection[str], list[Match]] = (None, (), [])
        self._uses = Counter(term for passage in self._all for term in passage.own)

    @staticmethod
    def of(index: FileIndex) -> "Passages":
        """A file's own."""
        return index.document.once("passages", lambda: Passages(index))

    def matches(self, sentence: Sentence, sheets: Collection[str] = ()) -> list[Match]:
        """The best first. With `sheets`, only what is on those, whose names then count for nothing more."""
        # Read once, since another thread may be asking about the next sentence.
        last = self._last
        if last[:2] != (sentence, sheets):
            last = self._last = sentence, sheets, self._matches(sentence, sheets)
        return last[2]

    def _matches(self, sentence: Sentence, sheets: Collection[str]) -> list[Match]:
        # A day or a month by itself is in many a date.
        slight = TALK | terms_of(" ".join([*sheets, *sentence.dates])) | sentence.cue_terms(*_GRAMMAR)
        weights = {term: self._rarity(term) * (_SLIGHT_WEIGHT if term in slight else 1) for term in sentence.terms}
        weights |= {term: weights[term] * _SUBJECT_WEIGHT for term in sentence.subject - slight}
        rows = ((value.table.sheet, value.row) for _, value in self._index.values_in(sentence))
        by_value = [passage for sheet, row in rows for passage in self._parts_of(sheet, row)]
        records = {passage.spot: passage for passage in by_value if self._is_the_only_one(passage, sentence)}
        found = []
        for passage in (*(each for each in self._all if each.spot not in records), *records.values()):
            own = _given(sentence, passage.own)
            if own and (not sheets or passage.spot.sheet in sheets):
                # A record that is named outright is more to the point than the headers over it.
                share = 1 if passage.spot in records else _CONTEXT_WEIGHT
                around = _given(sentence, passage.context) - own
                score = sum(weights[each] for each in own) + share * sum(weights[each] for each in around)
                # A label that is given whole names its row, however common its words are in rubrics.
                score += max((_NAME_WEIGHT * len(name) for name in passage.names if name <= sentence.terms), default=0)
                score += _DAY_WEIGHT * _has_a_day_of(sentence, passage)
                found.append(Match(score, passage, passage.spot in records))
        return sorted(found, key=lambda match: -match.score)

    def _is_the_only_one(self, passage: Passage, sentence: Sentence) -> bool:
        """Whether the sentence has a word of a row's that is in no other, or in one other table's row for it."""
        return any(self._uses[term] <= 2 for term in (passage.own & sentence.terms) - TALK)

    def _rarity(self, term: str) -> float:
        return log(1 + len(self._all) / max(self._uses[term], 1))

    def _rows(self) -> Iterator[Passage]:
        for sheet in self._index.sheets:
            totals = (row for table in self._index.tables if table.sheet is sheet for row in table.totals[-_MOST_ROWS:])
            for row in dict.fromkeys([*range(min(len(sheet.rows), _MOST_ROWS)), *totals]):
                yield from self._parts_of(sheet, row)

    def _parts_of(self, sheet: Sheet, row: int) -> Iterator[Passage]:
        """A row, or each of its parts where tables stand side by side."""
        cells = filled_row(sheet, row)
        tables = [each for each in self._index.tables if each.sheet is sheet and each.header_row <= row < each.end]
        parts: dict[int | None, dict[int, Cell]] = {}
        starts = sorted(min(table.headers) for table in tables)
        for column, cell in cells.items():
            start = max((each for each in starts if each <= column), default=min(starts, default=None))
            parts.setdefault(start, {})[column] = cell
        for start, part in parts.items():
            table = next((each for each in tables if min(each.headers) == start), None)
            own = Terms().union(*(terms_of(cell.text) for cell in part.values()))
            names = [
                terms for cell in part.values() if cell.value is None and 1 < len(terms := terms_of(cell.text)) < 4
            ]
            context = self._over(table) if table else terms_of(sheet.name)
            spot = sheet.spot(self._index.document.name, row, min(part))
            yield Passage(spot, own, context, sheet=sheet, table=table, cells=part, names=names)

    def _over(self, table: Table) -> Terms:
        def words() -> Terms:
            return Terms().union(
                *map(terms_of, [*table.headers.values(), title_of(table), *self._index.titles_of(table)])
            )

        return table.sheet.once(("words over", table.header_row, min(table.headers)), words)

    def _paragraphs(self) -> Iterator[Passage]:
        document = self._index.document
        for at, section in enumerate(document.sections[:_MOST_LINES]):
            for row, line in enumerate(section.text.split("\n")[:_MOST_LINES]):
                if text := line.strip() or section.heading * (row == 0):
                    spot = Spot(document.name, row=row, section=at)
                    yield Passage(spot, terms_of(text), terms_of(section.heading), text)
        for box in document.text_boxes:
            for line in filter(str.strip, box.text.split("\n")):
                yield Passage(Spot(document.name, box.sheet), terms_of(line), terms_of(box.sheet), line)


def _has_a_day_of(sentence: Sentence, passage: Passage) -> bool:
    """Whether a row has one of the sentence's dates, or stands under one."""
    texts = chain(passage.headers.values(), (cell.text for cell in passage.cells.values()))
    return bool(sentence.days) and any(text in sentence.days for text in texts)


def _given(sentence: Sentence, terms: Terms) -> Terms:
    """The sentence's words that some others stand for, as they are or cut short."""
    return Terms().union(*(sentence.aliases[each] for each in sentence.aliases.keys() & terms))
