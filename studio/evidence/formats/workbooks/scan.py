"""One pass over an xlsx sheet's XML, for what calamine leaves out: formulas, formats, merges and hidden flags.

It also keeps calamine from a sheet that would exhaust memory. openpyxl would give all this, but takes longer to import
than grading a level does, and reads more slowly.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import IO, NamedTuple
from xml.parsers.expat import XMLParserType

from studio.base.language import later, t
from studio.evidence import limits
from studio.evidence.addresses import CellArea, parse_address, parse_range
from studio.evidence.errors import TooLarge
from studio.evidence.formats.workbooks.plain_rows import ROW_END, leading_plain_rows, values_in
from studio.evidence.formats.workbooks.references import LONGEST_FORMULA, moved
from studio.evidence.formats.workbooks.unseen import Struck, struck_runs
from studio.evidence.formats.workbooks.values import Place
from studio.evidence.formats.xmltree import guarded_parser, local_name

_MARGINS = {f"{pages}{end}" for pages in ("odd", "even", "first") for end in ("Header", "Footer")}
_MARGIN_CODE = r'&(?:"[^"&]*"|\d+|K[0-9A-Fa-f+-]{6}|.)'
_PIECE_BYTES = 2**20
_LONG_TAG = later("one of its XML tags is {size} MB, and the limit is {limit} MB")
_TRUE = ("1", "true")
_DEPTH_OF_A_ROW = 3


class Allowances:
    """What all the sheets of a workbook share."""

    def __init__(self) -> None:
        self.cells = limits.cell_allowance()
        self.blanks = limits.Allowance(3 * limits.CELLS, later("{n} cells, counting blank ones"))
        self.tags = limits.Allowance(8 * limits.CELLS, later("{n} XML tags in its sheets"))
        self.characters = limits.text_allowance()


class Looks(NamedTuple):
    """What a workbook's styles and shared texts, each known by its number, do to a cell."""

    codes: dict[str, str]
    """The number format of each style that has one."""
    struck_styles: set[str]
    struck_texts: dict[str, Struck]


class SheetScan:
    """What a sheet holds beside its values. Reading may raise any of `xmltree.XML_ERRORS`."""

    def __init__(self, stream: IO[bytes], looks: Looks, allowed: Allowances) -> None:
        self.formats: defaultdict[int, dict[int, str]] = defaultdict(dict)
        self.formulas: dict[Place, str] = {}
        self.stored: set[Place] = set()
        """The formulas whose results the file holds."""
        self.arrays: dict[Place, CellArea] = {}
        """For each cell that an array formula fills, all that it does."""
        self.struck: dict[Place, Struck | None] = {}
        """None where the whole cell is, or is covered by a picture."""
        self.filtered = False
        """Whether it has a filter's buttons, with which its hidden rows may have been hidden."""
        self.filters_by_value = False
        self.follows_lotus = False
        self.hidden_rows: set[int] = set()
        self.hidden_columns: set[int] = set()
        self.merged: list[tuple[int, int, int, int]] = []
        self.margins: list[str] = []
        """The words of the printed headers and footers."""
        self.count = 0
        """How many values and formulas there are."""
        self._looks, self._allowed = looks, allowed
        self._runs: list[tuple[str, bool]] = []
        """Those so far of a text that is stored in its cell, and whether each is struck out."""
        self._striking = False
        self._row = self._column = -1
        self._bottom = self._right = 0
        self._cell: dict[str, str] = {}
        self._shared: dict[str, tuple[Place, str]] = {}
        self._depth = 0
        self._text: list[str] = []
        self._use_text: Callable[[str], None] | None = None
        """What takes the text of the element that is open, once it closes."""
        parser = guarded_parser(doctype=False)
        self._listen_to(parser)
        fed = 0
        while piece := stream.read(_PIECE_BYTES):
            allowed.tags.spend(piece.count(b"<"))
            before = self.count
            self._feed(parser, piece, fed)
            allowed.cells.spend(self.count - before)
            fed += len(piece)
            limits.require_size(fed - parser.CurrentByteIndex, 2 * _PIECE_BYTES, _LONG_TAG)
            if not self._use_text:
                self._text.clear()
        parser.Parse(b"", True)
        limits.require_within(
            (self._bottom + 1) * (self._right + 1), 3 * limits.CELLS, later("{n} cells, counting blank ones")
        )

    def _listen_to(self, parser: XMLParserType) -> None:
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text.append

    def _feed(self, parser: XMLParserType, piece: bytes, fed: int) -> None:
        """Being told of each tag takes most of the time. Of plain rows, the parser only checks that they are XML."""
        head, row_end, rest = piece.partition(ROW_END)
        parser.Parse(head)
        if not row_end:
            return
        was_in_a_row = self._depth == _DEPTH_OF_A_ROW and parser.CurrentByteIndex == fed + len(head)
        parser.Parse(row_end)
        # The same bytes in a comment, or in another encoding, close nothing.
        is_between_rows = was_in_a_row and self._depth == _DEPTH_OF_A_ROW - 1
        value_may_matter = self.formulas or self._looks.struck_texts or self._runs or self._striking
        plain = leading_plain_rows(rest) if is_between_rows and not value_may_matter else b""
        if plain:
            parser.StartElementHandler = parser.EndElementHandler = parser.CharacterDataHandler = None
            parser.Parse(plain)
            self._listen_to(parser)
            for letters, row, style in values_in(plain):
                self._occupy_at(row, _column_of(letters), style)
        parser.Parse(rest[len(plain) :])

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > limits.DEPTH:
            raise TooLarge(t("it is nested more than {limit} deep", limit=limits.DEPTH))
        self._text.clear()
        # The formulas of validations and sparklines are in no cell.
        tag = local_name(tag) if tag != "xm:f" else ""
        if tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 2)) - 1, -1
            if _is_hidden(attributes, "ht") and self._row < limits.ROWS:
                self.hidden_rows.add(max(self._row, 0))
        elif tag == "c":
            self._cell = attributes
            letters = attributes.get("r", "").rstrip("0123456789")
            self._column = _column_of(letters) if letters else self._column + 1
            self._row = int(attributes["r"][len(letters) :]) - 1 if letters else self._row
        elif tag in ("v", "is"):
            self._value(self._occupy())
        elif tag == "f":
            place = self._occupy()
            self._use_text = lambda text: self._formula(place, text, attributes)
        elif tag in ("r", "strike"):
            self._striking = tag == "strike" and attributes.get("val") not in ("0", "false")
        elif tag == "t" and self._cell.get("t") == "inlineStr":
            self._use_text = self._run
        else:
            self._outside_cells(tag, attributes)

    def _outside_cells(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "col" and _is_hidden(attributes, "width"):
            columns = range(max(0, int(attributes["min"]) - 1), min(int(attributes["max"]), limits.COLUMNS))
            self._allowed.blanks.spend(len(columns))
            self.hidden_columns.update(columns)
        elif tag == "sheetPr":
            self.follows_lotus = attributes.get("transitionEvaluation") in _TRUE
        elif tag in ("autoFilter", "filterColumn"):
            self.filtered = True
            self.filters_by_value |= tag == "filterColumn"
        elif tag == "mergeCell" and (area := parse_range(attributes.get("ref", ""))):
            self._allowed.cells.spend(min(area[2] - area[0], 1000) + 1)
            self.merged.append(area)
        elif tag in _MARGINS and len(self.margins) < len(_MARGINS):
            self._use_text = lambda text: self.margins.append(re.sub(_MARGIN_CODE, " ", text[:1000]).strip())

    def _end(self, tag: str) -> None:
        self._depth -= 1
        if use := self._use_text:
            self._use_text = None
            use("".join(self._text))
        elif self._runs and local_name(tag) == "is":
            if any(struck for _, struck in self._runs):
                self.struck[self._row, self._column] = struck_runs(self._runs)
            self._runs, self._striking = [], False

    def _occupy(self) -> Place:
        row, column = self._row, self._column
        if row < 0 or column < 0:
            raise ValueError(t("a value is in no cell"))
        self._occupy_at(row, column, self._cell.get("s", "0"))
        return row, column

    def _occupy_at(self, row: int, column: int, style: str) -> None:
        self.count += 1
        if row > self._bottom:
            self._bottom = row
        if column > self._right:
            self._right = column
        if code := self._looks.codes.get(style):
            self.formats[row][column] = code
        if style in self._looks.struck_styles:
            self.struck[row, column] = None

    def _value(self, place: Place) -> None:
        if place not in self.formulas:
            # For older programs, Excel stores #VALUE! under a picture that is placed in a cell. No reader sees it.
            if "vm" in self._cell and self._cell.get("t") == "e":
                self.struck[place] = None
            elif self._looks.struck_texts and self._cell.get("t") == "s":
                self._use_text = lambda number: self._shared_text(place, number)
            return
        # An empty text is a result; an empty number is none.
        if self._cell.get("t") in ("str", "inlineStr"):
            self.stored.add(place)
        else:
            self._use_text = lambda text: self.stored.add(place) if text else None

    def _shared_text(self, place: Place, number: str) -> None:
        if struck := self._looks.struck_texts.get(number.strip()):
            self.struck[place] = struck

    def _run(self, text: str) -> None:
        self._runs.append((text, self._striking))

    def _formula(self, place: Place, text: str, attributes: dict[str, str]) -> None:
        limits.require_within(len(text), LONGEST_FORMULA, later("{n} characters in a formula"))
        # Excel marks the further cells of some arrays with an empty formula.
        if not text and place in self.arrays:
            return
        if attributes.get("t") == "shared":
            origin, shared = self._shared.setdefault(attributes.get("si", ""), (place, text))
            text = text or moved(shared, place[0] - origin[0], place[1] - origin[1])
        formula = self.formulas[place] = "=" + text.removeprefix("=")
        self._allowed.cells.spend(2)
        self._allowed.characters.spend(len(formula))
        if attributes.get("t") in ("array", "dataTable") and (area := parse_range(attributes.get("ref", ""))):
            rows, columns = range(area[0], area[2] + 1), range(area[1], area[3] + 1)
            self._allowed.cells.spend(3 * (len(rows) * len(columns) - 1))
            self._allowed.characters.spend(len(formula) * len(rows) * len(columns))
            places = [(r, c) for r in rows for c in columns]
            self.formulas.update(dict.fromkeys(places, formula))
            self.arrays.update(dict.fromkeys(places, area))


def _is_hidden(line: dict[str, str], size: str) -> bool:
    """A row or a column may also have been dragged shut."""
    return line.get("hidden") in _TRUE or line.get(size) in ("0", "0.0")


@cache
def _column_of(letters: str) -> int:
    if not (letters.isalpha() and (place := parse_address(letters + "1"))):
        raise ValueError(t("a cell has no valid address"))
    return place[1]
