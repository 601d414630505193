"""A file as plain, immutable values. `dataclasses.replace` makes a changed copy that shares the rest."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time
from decimal import Decimal
from itertools import accumulate, chain
from math import isqrt
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, TypeVar

from studio.base.language import later, t
from studio.evidence.addresses import address, column_letters
from studio.evidence.charts import Chart

BYTE_ORDER_MARK = "\ufeff"
SAMPLE_LENGTH = 64_000
_SHORTEST_BATCH = 64
_NOT_YET = object()


class SavedForm(NamedTuple):
    """The defaults are those of a new file."""

    original: Path | None = None
    """The file that had this form. A new file has none."""
    encoding: str = "utf-8"
    marked: bool = False
    """Whether it starts with a byte order mark."""
    line_end: str = "\n"
    ends_with_line_end: bool = True
    separator: str = ","
    quotes_all_text: bool = False
    """For a new CSV. A copy quotes the fields that its sample does."""
    sample: str = ""
    """The start of its text, from which a writer takes such habits as quoting and indentation."""

    def as_in(self, text: str, encoding: str) -> "SavedForm":
        """With the habits of a file's decoded text, which still has its byte order mark and its own line ends."""
        sample = text[:SAMPLE_LENGTH].removeprefix(BYTE_ORDER_MARK)
        return self._replace(
            encoding=encoding,
            marked=text.startswith(BYTE_ORDER_MARK),
            line_end=next((end for end in ("\r\n", "\n", "\r") if end in sample), "\n"),
            ends_with_line_end=text.endswith(("\n", "\r")),
            sample=sample,
        )

    def encode(self, lines: Iterable[str]) -> bytes:
        """Lines as a file. A character that the encoding lacks becomes a question mark."""
        start = BYTE_ORDER_MARK if self.marked else ""
        end = self.line_end if self.ends_with_line_end else ""
        return (start + self.line_end.join(lines) + end).encode(self.encoding, errors="replace")


def with_plain_line_ends(text: str) -> str:
    """Text in which every line ends with a line feed alone."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


T = TypeVar("T")
Scalar = int | float | bool | date | datetime | time
KeyPath = tuple[str | int, ...]
Kind = Literal["table", "workbook", "database", "data", "document", "slides", "text", "image", "archive"]
"""'table' is CSV or TSV; 'data' is JSON, JSON Lines, YAML or XML; 'document' is anything with headings."""


class Cell(NamedTuple):
    """One value. Make one with `cell_of`, which keeps `text` and `value` in step."""

    text: str = ""
    """Text as it was typed; a stored number in full with a decimal point; a stored date as 2026-03-31."""
    value: Scalar | None = None
    """Set only where the file stores a type. In a CSV every cell is text."""
    formula: str = ""
    """With its leading '='."""
    format: str = ""
    """A workbook's number format, such as '0.00%'."""
    comment: str = ""
    problem: str = ""
    """Why its value is not known, such as a formula that could not be calculated.

    It is in English, since one document serves every language. Show it through `retell`.
    """

    @property
    def blank(self) -> bool:
        """Whether a reader would see nothing here."""
        return not self.problem and (not self.text or self.text.isspace())


BLANK = Cell()
Row = tuple[Cell, ...]
HEADER = "header"
"""The `format` of a header or a title in a new file, which its writer sets off from the rest."""


def cell_of(value: object) -> Cell:
    """The cell that holds a Python value."""
    if isinstance(value, str):
        return Cell(value) if value else BLANK
    if isinstance(value, bool):
        return Cell("TRUE" if value else "FALSE", value)
    if isinstance(value, Decimal):
        value = float(value)
    if isinstance(value, float):
        # Fifteen digits are what a spreadsheet shows, and leave out the noise of binary fractions.
        text = f"{value:.15g}"
        return Cell(f"{Decimal(text):f}" if "e" in text and 1e-20 < abs(value) < 1e21 else text, value)
    if isinstance(value, datetime):
        midnight = value.time() == time() and value.tzinfo is None
        return cell_of(value.date()) if midnight else Cell(value.isoformat(" "), value)
    if isinstance(value, int | date | time):
        return Cell(str(value), value)
    return BLANK if value is None else Cell(str(value))


def plain_value(cell: Cell) -> Any:
    """A cell as a value in nested data or a database."""
    return cell.value if isinstance(cell.value, int | float) else cell.text or None


@dataclass(frozen=True)
class Remembering:
    """Keeps what is worked out from an immutable value. A changed copy starts with nothing."""

    _memo: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    def once(self, key: Hashable, work_out: Callable[[], T]) -> T:
        """The result of `work_out`, which is called only the first time that this key is asked for."""
        # One look-up, since another thread may have it forgotten before a second.
        result: T = self._memo.get(key, _NOT_YET)
        if result is _NOT_YET:
            result = self._memo[key] = work_out()
        return result

    def forget(self) -> None:
        """Drop what was worked out. Some of it refers back here, and would else wait for a rare full collection."""
        self._memo.clear()


@dataclass(frozen=True)
class RowBatch(Remembering):
    """Neighbouring rows, which a sheet shares with each copy that leaves them as they are.

    So it may remember only what follows from its rows alone, wherever they stand and whatever else the file holds.
    """

    rows: tuple[Row, ...]

    @property
    def width(self) -> int:
        """The length of its longest row."""
        return self.once("width", lambda: max(map(len, self.rows)))


def batch_length(rows: int) -> int:
    """A copy reads one batch again and looks the others up, so both their length and their number are kept small."""
    return max(isqrt(rows), _SHORTEST_BATCH)


def _in_batches(rows: tuple[Row, ...], length: int) -> list[RowBatch]:
    return [RowBatch(rows[first : first + length]) for first in range(0, len(rows), length)]


def _by_first_row(batches: Sequence[RowBatch]) -> dict[int, RowBatch]:
    firsts = accumulate((len(batch.rows) for batch in batches), initial=0)
    return dict(zip(firsts, batches, strict=False))


@dataclass(frozen=True)
class Sheet(Remembering):
    """A grid from A1: a worksheet, a CSV, a database's table or a table in a document. Indexes start at 0."""

    name: str
    rows: tuple[Row, ...] = ()
    """A row may be shorter than others; `cell` gives a blank beyond its end."""
    hidden: bool = False
    hidden_rows: frozenset[int] = frozenset()
    hidden_columns: frozenset[int] = frozenset()
    filtered: bool = False
    """Whether it has a filter, which may be what hides its hidden rows."""
    merged: tuple[tuple[int, int, int, int], ...] = ()
    """Each merged area's top row, left column, bottom row and right column."""
    section: int | None = None
    """In a document: the index of the section whose text it follows."""
    headed: bool = False
    """Whether the first row is known to be the header and every other row a record, as in a database."""
    key: KeyPath | None = None
    """For a grid made from data: the path to its list of records."""
    fields: tuple[KeyPath, ...] = ()
    """For such a grid: each column's path within a record."""

    @property
    def width(self) -> int:
        """The number of columns."""
        return self.once("width", lambda: max((batch.width for batch in self.batches.values()), default=0))

    @property
    def batches(self) -> Mapping[int, RowBatch]:
        """All its rows in order, by the index of each batch's first."""
        return self.once("batches", lambda: _by_first_row(_in_batches(self.rows, batch_length(len(self.rows)))))

    def cell(self, row: int, column: int) -> Cell:
        """The cell there, or a blank."""
        return self.rows[row][column] if 0 <= row < len(self.rows) and 0 <= column < len(self.rows[row]) else BLANK

    def cells(self) -> Iterator[tuple[int, int, Cell]]:
        """Every cell that is not blank, with its row and column."""
        return ((r, c, cell) for r, row in enumerate(self.rows) for c, cell in enumerate(row) if not cell.blank)

    def spot(self, file: str, row: int, column: int) -> "Spot":
        """The place of a cell, with its key too if the grid was made from data."""
        if self.key is None or row <= 0 or not 0 <= column < len(self.fields):
            return Spot(file, self.name, row, column)
        return Spot(file, self.name, row, column, None, (*self.key, row - 1, *self.fields[column]))

    def with_cell(self, row: int, column: int, cell: Cell) -> Self:
        """A copy with one cell of an existing row replaced."""
        old = self.rows[row] + (BLANK,) * (column - len(self.rows[row]))
        changed = (*old[:column], cell, *old[column + 1 :])
        return self.spliced(row, row + 1, [changed])

    def spliced(self, start: int, stop: int, rows: Sequence[Row], **fields: Any) -> Self:
        """A copy with other rows in the place of those from `start` up to `stop`. It shares the batches around them."""
        copy = replace(self, rows=self.rows[:start] + tuple(rows) + self.rows[stop:], **fields)
        above = [batch for first, batch in self.batches.items() if first + len(batch.rows) <= start]
        below = [batch for first, batch in self.batches.items() if first >= stop]
        rows_above, rows_below = (sum(len(batch.rows) for batch in shared) for shared in (above, below))
        between = _in_batches(copy.rows[rows_above : len(copy.rows) - rows_below], batch_length(len(copy.rows)))
        copy.once("batches", lambda: _by_first_row([*above, *between, *below]))
        return copy

    def of_batches(self, batches: Sequence[RowBatch]) -> Self:
        """A copy whose rows are those of some batches."""
        copy = replace(self, rows=tuple(chain.from_iterable(batch.rows for batch in batches)))
        copy.once("batches", lambda: _by_first_row(batches))
        return copy


def sheet_of(name: str, rows: Iterable[Iterable[object]], **fields: Any) -> Sheet:
    """A sheet that holds Python values."""
    return Sheet(name, tuple(tuple(map(cell_of, row)) for row in rows), **fields)


class TextSection(NamedTuple):
    """A heading and the paragraphs under it, one a line, as far as the next heading or table."""

    heading: str = ""
    level: int = 0
    """1 for a main heading. 0 for text with no heading of its own: the opening, or what follows a table."""
    text: str = ""


ASIDE_KINDS = (
    *(later("comment"), later("speaker notes"), later("hidden text"), later("deleted text"), later("chart data")),
    *(later("alt text"), later("link"), later("attribute"), later("script"), later("defined name")),
)


class Aside(NamedTuple):
    """Text that a file holds outside its body, and that a reader does not see on the page."""

    kind: str
    """One of `ASIDE_KINDS`. Show it through `t`."""
    text: str
    place: str = ""


class ShapeText(NamedTuple):
    """Words in a shape that lies over a workbook's sheet. In documents and slides they are part of the text."""

    text: str
    sheet: str


class Picture(NamedTuple):
    """Something to look at; `evidence.pictures.picture_png` draws it."""

    name: str
    path: Path
    member: str = ""
    """Its name inside an office file."""
    page: int | None = None
    """The index of a PDF's page."""
    scanned: bool = False
    """Whether it holds content that the document's text lacks: a picture file, or a page with no text."""


@dataclass(frozen=True)
class Document(Remembering):
    """Whatever a file holds. `evidence.render` gives it as text, and `evidence.query` runs SQL on it."""

    name: str
    kind: Kind
    sheets: tuple[Sheet, ...] = ()
    """Their names differ. For lists of records in `data`, see `evidence.data.grids`."""
    sections: tuple[TextSection, ...] = ()
    data: Any = None
    """For kind 'data': dicts, lists and scalars. YAML's and XML's scalars stay text."""
    metadata: Mapping[str, str] = field(default_factory=dict)
    asides: tuple[Aside, ...] = ()
    """Comments on cells are on the cells."""
    pictures: tuple[Picture, ...] = ()
    charts: tuple[Chart, ...] = ()
    text_boxes: tuple[ShapeText, ...] = ()
    """Only those in view."""
    pages: int | None = None
    """How many pages or shown slides it has, where the file fixes that. See `evidence.pictures.page_count`."""
    members: tuple[str, ...] = ()
    """The files in an archive or attached to a mail. A `Folder` reads them as 'bundle.zip/inner.csv'."""
    layouts: tuple[Sheet, ...] = ()
    """A PDF's pages as grids, rebuilt from where its words stand. They only repeat the sections' text."""
    form: SavedForm = field(default=SavedForm(), repr=False, compare=False)
    """Its encoding, separator and line ends, which a changed copy keeps."""
    path: Path | None = field(default=None, init=False, compare=False)
    """The file that it was read from. A changed copy has none."""
    source: str = field(default="", init=False, repr=False, compare=False)
    """A text format's own characters, markup and all. A changed copy has none."""

    def sheet(self, name: str) -> Sheet:
        """The sheet of exactly that name."""
        return {sheet.name: sheet for sheet in self.sheets}[name]

    def tables_after(self, section: int | None) -> list[Sheet]:
        """The tables that follow a section's text or, for None, the sheets that are in no section."""

        def grouped() -> dict[int | None, list[Sheet]]:
            tables: dict[int | None, list[Sheet]] = {}
            for sheet in self.sheets:
                tables.setdefault(sheet.section, []).append(sheet)
            return tables

        return self.once("tables", grouped).get(section, [])

    def with_sheet(self, sheet: Sheet) -> Self:
        """A copy in which this sheet stands for the one of the same name."""
        return replace(self, sheets=tuple(sheet if each.name == sheet.name else each for each in self.sheets))


def text_document(text: str, name: str = "") -> Document:
    """Text that is in no format."""
    return Document(name, "text", sections=(TextSection(text=text),))


class Spot(NamedTuple):
    """A place in a file. What is not given is meant whole: a file, a sheet, a row or a column."""

    file: str
    sheet: str | None = None
    row: int | None = None
    column: int | None = None
    section: int | None = None
    key: KeyPath | None = None

    def __str__(self) -> str:
        parts = [self.file]
        if self.key:
            parts.append(".".join(map(str, self.key)))
        elif self.sheet is not None:
            parts += [self.sheet] if self.sheet and self.sheet != _stem(self.file) else []
            if self.row is not None and self.column is not None:
                parts.append(address(self.row, self.column))
            elif self.row is not None:
                parts.append(t("row {number}", number=self.row + 1))
            elif self.column is not None:
                parts.append(t("column {letters}", letters=column_letters(self.column)))
        return " › ".join(parts)


def _stem(file: str) -> str:
    name = file.rpartition("/")[2]
    return name.rpartition(".")[0] or name
