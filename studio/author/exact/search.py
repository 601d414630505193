"""What the ways of reading a sentence share: the files and tables to look in, and what they give back."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from pathlib import PurePosixPath
from statistics import median
from typing import Any, NamedTuple

from studio.author.matching.index import FileIndex, number_in
from studio.author.matching.sentence import TALK, Sentence, Terms, terms_of
from studio.author.matching.stated_number import StatedNumber
from studio.author.picking.answer import ReferenceAnswer
from studio.author.picking.places import Places
from studio.author.picking.rows import SAMPLED_ROWS, InputTable, inputs_like
from studio.evidence.addresses import parse_address
from studio.evidence.document import Spot
from studio.evidence.formats.known import format_of
from studio.evidence.layout.tables import Table
from studio.evidence.values.normal import name_key
from studio.ladder.model import Criterion, Locator

_LETTERS = re.compile(r"\b[Cc]olumns? ([A-Z]{1,2})\b(?:( ?- ?| and | to )([A-Z]{1,2})\b)?|\b([A-Z]{1,2}) ?列")
_BESIDE_SHEET = re.compile(r"(\w+) (?:work)?(?:sheet|tab)\b(?: for (\w+))?")
_NAME_HAS = re.compile(r"\bname (?:that )?(?:contains|includes)\b")
_OF_SHEETS = re.compile(
    r"\b(?:work)?(?:sheet|tab)s? (?:with (?:a |the )?names?|names?\b"
    r"|(?:that |which )?(?:exist|are arranged|are appended))"
    r"|\bas the (?:first|last) (?:work)?(?:sheet|tab)\b|^the (?:first|last) (?:work)?(?:sheet|tab) is\b"
    r"|\b(?:sheet|tab) (?:order|sequence)\b"
)
MOST_OFFERS = 3
_PLACES = ("first", "second", "third", "fourth")


@dataclass(frozen=True)
class Guess:
    """One reading of a sentence as checks. It has not been tried yet."""

    parts: Sequence[Sequence[Criterion]]
    """For each of its demands, ways to check it, the likeliest to suit another answer first."""
    covered: Terms
    """The sentence's words that it accounts for."""
    spot: Spot
    figures: Sequence[StatedNumber] = ()
    """Those that it checks."""
    sure: bool = False
    """Whether the sentence so plainly means this that, if the answer fails it, the two disagree."""
    names: Sequence[str] = ()
    """What each part is about, where there are several."""
    spelt_out: bool = False
    """Whether the sentence gives all of the check itself. That is worth offering whatever else it says."""
    one_of_several: bool = False
    """Whether the sentence may as well mean another place, or means others too. The author has to look."""
    adds: bool = False
    """Whether it can stand beside another reading, for a sentence that makes two demands."""
    about_a_name: bool = False
    """Whether the name itself is the demand, so that no judge may excuse another."""
    doubt: str = ""
    """Why it cannot be met, where that is plainer than what the check would say."""
    mend: tuple[str, str] | None = None
    """Words of the sentence, and the answer's own that were probably meant."""

    def beside(self, other: "Guess") -> "Guess":
        """This reading and another, as one."""
        names = [name for each in (self, other) for name in each.names or [""] * len(each.parts)]
        figures = [*self.figures, *other.figures]
        return replace(
            self, parts=[*self.parts, *other.parts], covered=self.covered | other.covered, figures=figures, names=names
        )


class NamedColumn(NamedTuple):
    """A column that a sentence gives by its header or its letter."""

    column: int
    share: float
    covered: Terms
    position: int


@dataclass(frozen=True)
class TableInView:
    """One of the answer's tables, and what a sentence says that points to it."""

    places: Places
    index: FileIndex
    table: Table
    covered: Terms
    """The sentence's words that its sheet's name and its titles account for."""
    columns: list[NamedColumn]
    """In the order of the sentence."""

    def spot(self, column: int | None = None, row: int | None = None) -> Spot:
        """A cell of it: by default, a header."""
        row, column = (
            self.table.header_row if row is None else row,
            min(self.table.headers) if column is None else column,
        )
        return self.table.sheet.spot(self.places.document.name, row, column)

    def holds(self, spot: Spot) -> bool:
        """Whether a place is in it."""
        table = self.table
        is_on_sheet = (spot.file, spot.sheet) == (self.places.document.name, table.sheet.name)
        return is_on_sheet and spot.column in table.headers and table.header_row <= (spot.row or 0) < table.end

    def checks(self, parts: dict[str, Any], **fields: Any) -> list[Criterion]:
        """A check on it, under each way of naming it."""
        scopes = self.places.portable(self.places.table_scopes(self.table) or self.places.scopes(self.table.sheet))
        return [check_at(self.places.locator(**scope, **parts), **fields) for scope in scopes]

    def header(self, column: int) -> str:
        """The text over a column."""
        return self.table.headers[column]

    def numbers(self, column: int) -> list[float]:
        """The first figures of a column."""
        cells = self.table.cells(self.table.rows[:SAMPLED_ROWS], column)
        return [number for cell in cells if (number := number_in(cell)) is not None]

    def has_values(self, column: int) -> bool:
        """Whether a column has figures or dates."""
        cells = self.table.cells(self.table.rows[:SAMPLED_ROWS], column)
        return bool(self.numbers(column)) or any(cell.value is not None for cell in cells)

    def sum_of(self, column: int, rows: Sequence[int] | None = None) -> Decimal:
        """What a column's records, or some of them, add up to."""
        cells = self.table.cells(self.table.rows if rows is None else rows, column)
        return sum((Decimal(str(number_in(cell) or 0)) for cell in cells), Decimal(0))

    def in_own_unit(self, column: int, figure: StatedNumber) -> dict[str, str]:
        """A figure's `min` and `max`, for a column that may keep 20% as 20."""
        first = self.table.cell(self.table.rows[0], column)
        usual = median([abs(number) for number in self.numbers(column) if number] or [0])
        in_points = "%" not in first.format + first.text and usual > 1.5
        ends = {"min": figure.low, "max": figure.high}
        return {name: end.rstrip("% ") if in_points else end for name, end in ends.items() if end}


def check_at(evidence: Locator, **fields: Any) -> Criterion:
    """A check that has no words of its own yet."""
    return Criterion.model_validate(
        {"evidence": evidence, **{name: value for name, value in fields.items() if value is not None}}
    )


class SentenceSearch:
    """One sentence, and the answer that it is about."""

    def __init__(self, answer: ReferenceAnswer, sentence: Sentence, evidence: str = "") -> None:
        """`evidence` is where the author says to look."""
        self.answer, self.sentence, self._evidence = answer, sentence, evidence.lower()

    @cached_property
    def files(self) -> list[tuple[Places, FileIndex]]:
        """The answer's own files. If the sentence names some, only those."""
        # The author's scripts repeat every name and value, and nobody hands them in.
        wanted, readable = self.answer.level.spec.deliverables, list(self.answer.readable())
        own = [each for each in readable if each[0].name in wanted or not format_of(each[0].name).code]
        files = [(Places(self.answer, file), FileIndex.of(document)) for file, document in own or readable]
        named = f"{self.sentence.lower} {self._evidence}"
        return [each for each in files if each[0].file.title.lower() in named] or files

    def covered_by(self, names: Iterable[str]) -> Terms:
        """The sentence's words that some names have."""
        return Terms().union(*(self.sentence.fit(name).covered for name in names))

    @cached_property
    def letters(self) -> list[tuple[int, re.Match[str]]]:
        """The columns that the sentence gives by their letters."""
        found = []
        for said in _LETTERS.finditer(self.sentence.text):
            first, last = (
                (parse_address(f"{each}1") or (0, 0))[1] for each in (said[1] or said[4], said[3] or said[1] or said[4])
            )
            columns = (first, last) if said[2] == " and " else range(first, min(last, first + 50) + 1)
            found += [(column, said) for column in dict.fromkeys(columns)]
        return found

    @cached_property
    def tables(self) -> list[TableInView]:
        """Every table, those that the sentence points to first."""
        views = [self._view(places, index, table) for places, index in self.files for table in index.tables]
        if (at := self._sheet_number) is not None:
            views = [view for view in views if view.table.sheet in view.index.sheets[at : at + 1]]
        if self.sheet:
            views = [view for view in views if name_key(view.table.sheet.name) == self.sheet]
        return sorted(views, key=lambda view: -len(view.covered - TALK))[:40]

    @cached_property
    def quoted_sheets(self) -> list[str]:
        """The names in quotation marks that are those of the answer's sheets."""
        sheets = {name_key(sheet.name) for _, index in self.files for sheet in index.sheets}
        return [name for name in self.sentence.demanded if name_key(name) in sheets]

    @cached_property
    def sheet(self) -> str:
        """The key of the sheet that the sentence is about, if it quotes one. Any other is only a source."""
        return name_key(self.quoted_sheets[0]) if self.quoted_sheets else ""

    @cached_property
    def sheets_meant(self) -> list[str]:
        """The sheets that the sentence is likeliest about, quoted or not."""
        sheets = [sheet for _, index in self.files if index.document.kind == "workbook" for sheet in index.sheets]
        if self.sheet:
            return [sheet.name for sheet in sheets if name_key(sheet.name) == self.sheet]
        if self.sheets_quoted_in_part:
            return self.sheets_quoted_in_part
        if (at := self._sheet_number) is not None:
            return [sheet.name for sheet in sheets[at : at + 1]]
        fits = {sheet.name: self.sentence.fit(sheet.name) for sheet in sheets}
        enough = 1 if self.sentence.says("sheet") else 2
        given = {name: len(fit.covered) for name, fit in fits.items() if fit.share > 0.7 and len(fit.covered) >= enough}
        if given:
            return [name for name, words in given.items() if words == max(given.values())]
        # As in 'the Alder sheet', where one sheet has that word in its name.
        beside = (
            terms_of(" ".join(word for found in _BESIDE_SHEET.findall(self.sentence.main) for word in found)) - TALK
        )
        having = [name for name in fits if terms_of(name) & beside]
        return having if len(having) == 1 else []

    @cached_property
    def sheets_quoted_in_part(self) -> list[str]:
        """As in "the tab whose name contains 'Bank'": those whose names have the most of what is quoted."""
        said = _NAME_HAS.search(self.sentence.lower)
        parts = [terms_of(each) for each in Sentence(self.sentence.text[said.end() :]).quoted] if said else []
        names = [sheet.name for _, index in self.files for sheet in index.sheets]
        having = {name: sum(len(part) for part in parts if part <= terms_of(name)) for name in names}
        return [name for name in names if having[name] == max(having.values()) > 0]

    @cached_property
    def is_about_sheets(self) -> bool:
        """Whether it is about which sheets there are, or their names or order, and not about what is on them."""
        return _OF_SHEETS.search(self.sentence.main) is not None

    @cached_property
    def _sheet_number(self) -> int | None:
        """The index of the sheet that the sentence gives by its place."""
        place = re.search(rf"\b({'|'.join(_PLACES)}) (?:work)?(?:sheet|tab)\b", self.sentence.lower)
        return _PLACES.index(place[1]) if place else None

    def _view(self, places: Places, index: FileIndex, table: Table) -> TableInView:
        sentence = self.sentence
        covered = self.covered_by([places.file.title, *index.titles_of(table)])
        fits = {column: sentence.fit(header) for column, header in table.headers.items()}
        named = [
            NamedColumn(column, fit.share, fit.covered, sentence.position(fit.covered))
            for column, fit in fits.items()
            if fit.share > 0.5 or (fit.share > 0.3 and fit.covered - TALK - covered)
        ]
        # Of 'Division' and 'Sub Division', or 'Q2 Sales' and 'Q3 Sales', words that are there once mean the fuller.
        kept = [each for each in named if not any(self._outdoes(other, each) for other in named)]
        for column, said in self.letters:
            if column in table.headers:
                by_words = next((each.covered for each in kept if each.column == column), Terms())
                kept = [each for each in kept if each.column != column]
                kept.append(NamedColumn(column, 1, by_words | terms_of(said[0]), said.start()))
        return TableInView(places, index, table, covered, sorted(kept, key=lambda each: each.position))

    def _outdoes(self, one: NamedColumn, other: NamedColumn) -> bool:
        if one.covered == other.covered:
            return (one.share, -one.column) > (other.share, -other.column)
        repeated = other.share == 1 and all(self.sentence.uses(each) > 1 for each in other.covered)
        return (
            other.covered < one.covered
            and not repeated
            and (one.share >= other.share or len(other.covered) < len(one.covered) - 1)
        )

    def inputs_for(self, view: TableInView) -> list[InputTable]:
        """The inputs' tables that a table may draw on, those whose file and sheet the sentence names first."""

        def naming(given: InputTable) -> tuple[bool, bool]:
            file, sheet = PurePosixPath(given.places.file.title).stem, given.table.sheet.name
            return self.sentence.fit(file).share == 1, sheet.strip().lower() in self.sentence.lower

        return sorted(inputs_like(view.places, view.table), key=naming, reverse=True)[:2]

    def inputs(self) -> Iterator[FileIndex]:
        """What the level began with."""
        return (FileIndex.of(document) for _, document in self.answer.readable(at_start=True))
