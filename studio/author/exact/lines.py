"""The lines of a statement that a sentence may name: a label, with a figure under each of some headers."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from studio.author.exact.search import SentenceSearch
from studio.author.matching.index import FileIndex, number_in
from studio.author.matching.sentence import TALK, Sentence
from studio.author.picking.places import Places
from studio.evidence.document import Sheet, Spot
from studio.evidence.layout.groups import subtotal_under
from studio.evidence.layout.records import filled_row, says_no_value
from studio.evidence.values.dates import MONTH, parse_dated
from studio.ladder.model import Locator

_PERIOD = re.compile(rf"(?:{MONTH})|(?:q|fy|wk?|week|year|month) ?\d+|20\d\d|\d+月", re.IGNORECASE)
_MOST_LINES = 120


class Line(NamedTuple):
    """A label and the figures to its right."""

    sheet: Sheet
    row: int
    label: str
    figures: dict[str, int]
    """The column under each header."""
    titles: list[str]
    """What heads its block, and its sheet's name."""

    def spot(self, file: str, header: str | None = None) -> Spot:
        """Its figure under a header, or its first."""
        return self.sheet.spot(file, self.row, self.figures.get(header or "", min(self.figures.values())))

    def meant(self, sentence: Sentence, subject: Sentence) -> list[str]:
        """The headers that a sentence speaks of: each period, those that its subject names, or else all."""
        headers = list(filter(None, self.figures))
        periods = list(filter(is_a_period, headers))
        if periods and (sentence.spanned or sentence.says("each-period")):
            return periods
        given = {header: subject.fit(header) for header in headers}
        named = [header for header, fit in given.items() if fit.share > 0.6]
        return [header for header in named if given[header].covered - TALK] or named or headers

    def locators(self, search: SentenceSearch, places: Places, **parts: object) -> list[Locator]:
        """Ways to narrow a search to its statement: under a title that the sentence gives, or else anywhere."""
        scopes = places.portable(places.scopes(self.sheet))
        titles = [title for title in self.titles[:-1] if search.sentence.fit(title).share > 0.6]
        titled = [scope | {"section": title} for title in titles[:2] for scope in scopes]
        return [places.locator(**scope, **parts) for scope in (*titled, *scopes)]


def is_a_period(header: str) -> bool:
    """Whether a header is a month, a week, a year or a date."""
    return _PERIOD.fullmatch(header.strip()) is not None or parse_dated(header) is not None


def lines_named(search: SentenceSearch, index: FileIndex) -> Iterator[list[Line]]:
    """For each sheet, the lines whose labels have the sentence's words, those under the titles that it gives first."""
    sentence, by_sheet = search.sentence, dict[str, list[Line]]()
    cells = index.cells_with(frozenset(sentence.aliases) - TALK)
    cells.sort(key=lambda each: -sentence.fit(each[0].cell(*each[1:]).text).share)
    for sheet, row, column in cells[:_MOST_LINES]:
        if (line := _line_at(index, sheet, row, column)) and (not search.sheet or sheet.name in search.sheets_meant):
            by_sheet.setdefault(sheet.name, []).append(line)
    for name in sorted(by_sheet, key=lambda name: name not in search.sheets_meant):
        yield sorted(by_sheet[name], key=lambda line: (-len(search.covered_by(line.titles) - TALK), line.row))


def _line_at(index: FileIndex, sheet: Sheet, row: int, column: int) -> Line | None:
    """Its figures run as far as the next words."""
    if index.table_headed_by(sheet, row, column):
        return None
    label = " ".join(sheet.cell(row, column).text.split()).rstrip(":：")
    row = subtotal_under(sheet, row, column) or row
    figures: dict[str, int] = {}
    titles: list[str] = []
    for at, cell in filled_row(sheet, row).items():
        if at > column and number_in(cell) is not None:
            names = index.around(sheet, row, at)
            figures.setdefault(" ".join(" ".join(names.above[:1]).split()), at)
            titles = titles or [*names.row_headers[-1:], *names.titles]
        elif at > column and cell.value is None and not says_no_value(cell):
            break
    return Line(sheet, row, label, figures, titles) if figures and not {"[", "]"} & set(label) else None
