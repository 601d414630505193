"""Finding tables in a grid as people lay them out: under titles, beside one another, with gaps, totals and notes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from studio.base.language import later, t
from studio.evidence.addresses import CellArea, address
from studio.evidence.document import BLANK, Cell, Row, RowBatch, Sheet
from studio.evidence.errors import Ambiguous, Unsupported
from studio.evidence.layout.headings import header_cells, headings_at, is_lower_header, merged_area
from studio.evidence.layout.records import Cells, RowSorter, are_words, filled, filled_row, first_of, is_quantity
from studio.evidence.values.names import NameFit, best_fit, heading_fit, search_keys
from studio.evidence.values.normal import bare_name, best_closeness, closest, name_key, squeezed, without_separators

Names = list[str]
"""A header or a label, with its alternatives."""

_MOST_TABLES = 200
_MOST_NEAR_ROWS = 300
"""Rows that are tried for headers which are only nearly those asked for."""
_NUMBER_WITH_A_COMMA = re.compile(r"\D{0,4}\d+,(?:\d\d?|\d{3}(?:\.\d+)?)\)?")
_PERIOD = re.compile(
    r"(19|20)\d\d(-\d\d(-\d\d)?)?"  # 2026, 2026-03, 2026-03-31
    r"|[^\W\d]+\W+\d{2,4}"  # Mar 2026
)
_CELL_END, _ROW_END = "\x1f", "\x1e"
_CUT_SHORT = later("its row has more fields than the header, so a comma may have cut it short")


class Headers(dict[int, str]):
    """The text over each column that has any."""

    def like(self, names: Names) -> list[int]:
        """The few columns that could answer to some names, found without comparing each."""
        keys = (key for name in names for key in (name_key(name), bare_name(name)))
        return sorted({c for key in keys for c in self._index.get(key, ())})

    @cached_property
    def _index(self) -> dict[str, list[int]]:
        index: dict[str, list[int]] = {}
        for c, text in self.items():
            for key in {name_key(text), bare_name(text)}:
                index.setdefault(key, []).append(c)
        return index


@dataclass(frozen=True)
class Table:
    """A header and the rows under it, by their indexes in the sheet."""

    sheet: Sheet
    header_row: int
    headers: Headers
    rows: tuple[int, ...]
    """The records."""
    totals: tuple[int, ...]
    """Rows that sum the records up. Blank rows, repeated headers, group headings and notes are in neither."""
    doubtful: tuple[int, ...]
    """Those of the totals that may as well be records."""
    workings: tuple[int, ...]
    """Rows below it that are laid out like records, and more likely are lines of working."""
    end: int
    """The first row that is no longer part of it."""

    @property
    def title(self) -> str:
        """The nearest text above the header that stands alone on its row."""
        span = range(min(self.headers, default=0), max(self.headers, default=0) + 1)
        above = (filled(self.sheet, r, span) for r in range(self.header_row - 1, max(self.header_row - 4, -1), -1))
        cells = next(filter(None, above), {})
        return first_of(cells).text if len(cells) == 1 else ""

    def column(self, names: Names) -> int | None:
        """The column under a header. Raises `Ambiguous` if two that differ are equally good."""
        best = _best_columns(self.sheet, self.header_row, self.headers, names, nearly=True)
        if len(best) < 2:
            return best[0] if best else None
        contents = {tuple(squeezed(self.cell(r, c).text) for r in self.rows) for c in best}
        if len(contents) > 1:
            one, other = (address(self.header_row, c) for c in best[:2])
            message = later("Two columns of {sheet} could be '{name}': those at {one} and {other}.")
            raise Ambiguous(t(message, sheet=self.sheet.name, name=names[0], one=one, other=other))
        return best[0]

    def cell(self, row: int, column: int) -> Cell:
        """The cell there. Text that is merged down over several records belongs to each."""
        cells = self.sheet.rows[row]
        cell = cells[column] if column < len(cells) else BLANK
        wider_than_header = len(cells) > len(self.sheet.rows[self.header_row])
        if wider_than_header and is_cut_short(cells, column):
            return cell._replace(problem=_CUT_SHORT)
        if self.sheet.merged and cell.blank and (area := merged_area(self.sheet, row, column)):
            top = self.sheet.cell(area.top, column)
            if area.top > self.header_row and not isinstance(top.value, float):
                return top
        return cell

    def is_as_stored(self, rows: RowBatch | Sheet, column: int) -> bool:
        """Whether, in a column of these rows, `cell` always gives what the sheet holds in that very place."""
        return column not in self._merged_down and rows.width <= len(self.sheet.rows[self.header_row])

    @cached_property
    def _merged_down(self) -> set[int]:
        areas = (area for area in map(CellArea._make, self.sheet.merged) if self.header_row < area.top < area.bottom)
        return {c for area in areas for c in range(area.left, min(area.right + 1, self.sheet.width))}

    def cells(self, rows: Sequence[int], column: int) -> list[Cell]:
        """`cell` for each of some rows."""
        grid = self.sheet.rows
        if not self.is_as_stored(self.sheet, column):
            return [self.cell(r, column) for r in rows]
        return [grid[r][column] if column < len(grid[r]) else BLANK for r in rows]


def is_cut_short(cells: Row, column: int) -> bool:
    """Whether a cell and the next could be one number whose comma was not put in quotes."""
    pair = [cell.text for cell in cells[column : column + 2] if cell.value is None]
    return not cells[-1].blank and _NUMBER_WITH_A_COMMA.fullmatch(",".join(pair)) is not None


def rows_naming(sheet: Sheet, names: Sequence[str], *, nearly: bool = False) -> list[int]:
    """The rows that may hold one of these names: a quick search that leaves the exact test to the caller."""
    near_keys = (key for name in names if nearly for key in search_keys(name))
    return rows_holding(sheet, [*map(_sure_part, names), *near_keys])


def rows_holding(sheet: Sheet, keys: Iterable[str]) -> list[int]:
    """The rows whose text, `without_separators`, holds one of some keys."""
    needles = frozenset(key.replace(_ROW_END, "") for key in keys)
    return [
        first + r
        for first, batch in sheet.batches.items()
        for r in batch.once(("rows holding", needles), partial(_search, batch, needles))
    ]


def _search(batch: RowBatch, needles: frozenset[str]) -> tuple[int, ...]:
    text = batch.once("lines", lambda: _as_one_text(batch))
    found: set[int] = set()
    for needle in needles:
        row = row_start = 0
        while (hit := text.find(needle, row_start)) >= 0:
            row += text.count(_ROW_END, row_start, hit)
            found.add(row)
            row_end = text.find(_ROW_END, hit)
            if row_end < 0:
                break
            row, row_start = row + 1, row_end + 1
    return tuple(sorted(found))


def _as_one_text(batch: RowBatch) -> str:
    lines = (_CELL_END.join([cell.text for cell in row]).replace(_ROW_END, "") for row in batch.rows)
    return without_separators(_ROW_END.join(lines))


def _sure_part(name: str) -> str:
    """What a cell must hold to answer to a name, which the file may give with another unit or with none."""
    key, bare = name_key(name), bare_name(name)
    return bare if bare and bare in key else max(re.split(r"[()\[\]$€£¥%#]", key), key=len)


def tables_with(sheet: Sheet, wanted: Sequence[Names]) -> list[Table]:
    """The tables that have all these headers. Raises `Unsupported` if there are too many to be sure of having all."""
    key = ("tables", *map(tuple, wanted))
    tables = sheet.once(key, lambda: _tables_with(sheet, wanted)) if wanted else tables_in(sheet)
    if len(tables) >= _MOST_TABLES:
        message = later("{sheet} holds {n} or more such tables, which is more than code reads.")
        raise Unsupported(t(message, sheet=sheet.name, n=_MOST_TABLES))
    return tables


def tables_in(sheet: Sheet) -> list[Table]:
    """The first 200 tables, found by their looks alone."""
    return sheet.once("tables", lambda: _tables_in(sheet))


def _tables_with(sheet: Sheet, wanted: Sequence[Names]) -> list[Table]:
    # A few of the headers narrow the rows down enough, and each takes a search of the whole sheet.
    candidates = [0] if sheet.headed else sorted(set.intersection(*(_rows_heading(sheet, each) for each in wanted[:3])))
    tables = _tables_at(sheet, candidates, wanted, nearly=False)
    if not tables and not sheet.headed:
        named = rows_naming(sheet, [name for names in wanted[:3] for name in names], nearly=True)[:_MOST_NEAR_ROWS]
        rows = {*range(min(len(sheet.rows), 50)), *named, *(r + 1 for r in named)}
        tables = _tables_at(sheet, [r for r in sorted(rows) if header_cells(sheet, r)], wanted, nearly=True)
    return [table for table in tables if table.rows or table.totals] or tables


def _tables_at(sheet: Sheet, candidates: list[int], wanted: Sequence[Names], *, nearly: bool) -> list[Table]:
    tables: list[Table] = []
    # 'Amount | 500' is a label and its value; years and dates are headers only if no row of words will do.
    for only_words in (True, False):
        for candidate in candidates:
            within_the_last = bool(tables) and candidate < tables[-1].end
            if len(tables) < _MOST_TABLES and not within_the_last:
                r = candidate + 1 if is_lower_header(sheet, candidate + 1) else candidate
                spans = _header_spans(sheet, r, wanted, only_words=only_words, nearly=nearly)
                tables += [_table(sheet, r, span, wanted if nearly else ()) for span in spans]
        if tables:
            break
    return tables


def _rows_heading(sheet: Sheet, names: Names) -> set[int]:
    """The rows in which a header may be, if need be by being merged down from above or spelled over two rows."""
    if not sheet.merged:
        return set(rows_naming(sheet, names))
    last_words = [name.split()[-1] for name in names if name.split()]
    rows = set(rows_naming(sheet, [*names, *last_words]))
    return rows | {bottom for top, _, bottom, _ in sheet.merged if top in rows}


def _header_spans(sheet: Sheet, row: int, wanted: Sequence[Names], *, only_words: bool, nearly: bool) -> list[range]:
    """The blocks of a row that each have all the headers or, if none has, the whole row."""
    whole = range(sheet.width)
    headers = _with_corner(sheet, row, _headers(sheet, row, whole), wanted if nearly else ())

    def has_all(some: Headers) -> bool:
        return all(_best_columns(sheet, row, some, names, nearly=nearly) for names in wanted)

    def fits(span: range) -> bool:
        here = headers if span == whole else Headers({c: headers[c] for c in span if c in headers})
        if not has_all(here) or _is_title(sheet, row, span):
            return False
        return not (only_words and any(is_quantity(sheet.cell(row, c)) for c in here))

    if not has_all(headers):
        return []
    if sheet.headed:
        return [whole]
    if blocks := [span for span in _blocks(sheet, row) if fits(span)]:
        return blocks
    return [whole] if fits(whole) else []


def _tables_in(sheet: Sheet) -> list[Table]:
    if sheet.headed:
        return [_table(sheet, 0, range(sheet.width))]
    tables: list[Table] = []
    for r in range(len(sheet.rows)):
        if len(tables) >= _MOST_TABLES:
            break
        taken = {c for table in tables if r < table.end for c in range(min(table.headers), max(table.headers) + 1)}
        if len(taken) >= sheet.width or filled_row(sheet, r).keys() <= taken:
            continue
        if is_lower_header(sheet, r + 1):
            continue
        spans = [span for span in _blocks(sheet, r) if taken.isdisjoint(span)]
        # A blank column between a row's names and its figures is only a margin.
        if not taken and any(len(span) == 1 for span in spans):
            spans = [range(sheet.width)]
        tables += [_table(sheet, r, span) for span in spans if _looks_like_header(sheet, r, span)]
    if any(table.rows for table in tables):
        # Two words with nothing under them are a label and its value.
        return [table for table in tables if table.rows or len(table.headers) > 2]
    last_resort = _under_first_row(sheet)
    return [last_resort] if last_resort and last_resort.rows else tables


def _under_first_row(sheet: Sheet) -> Table | None:
    """The table that the first row below any titles heads, if that row is all words."""
    whole = range(sheet.width)
    for r in range(min(len(sheet.rows), 50)):
        cells = filled_row(sheet, r)
        if cells and not _is_title(sheet, r, whole):
            return _table(sheet, r, whole) if are_words(cells) else None
    return None


def _looks_like_header(sheet: Sheet, row: int, span: range) -> bool:
    cells = filled(sheet, row, span)
    if not cells or _is_title(sheet, row, span) or ends_in_colon(first_of(cells)):
        return False
    below = list(_rows_below(sheet, row, span))
    gap_below = not filled(sheet, row + 1, span)
    if gap_below and len(span) == 1 and filled(sheet, row + 3, span) and are_words(below[0]):
        # One blank row and then a list of words: this is its title, and the list has a header of its own.
        return not filled(sheet, row + 2, span)
    if gap_below and len(below) > 1 and _is_row_of_words(below[0]) and not _is_row_of_words(below[1]):
        # 'Owner | Ana', set off from a header of the same width, belongs to the heading.
        return False
    if any(_outgrows(each, cells) for each in below[:3]):
        return False
    areas = filter(None, (merged_area(sheet, row, c) for c in cells))
    if any(area.right > area.left for area in areas):
        # A row that spans columns is the upper of two rows of headers, if words follow it.
        return not (below and are_words(below[0]))
    figures = [cell for cell in cells.values() if is_quantity(cell)]
    return not figures or (len(cells) > 2 and all(_PERIOD.fullmatch(cell.text.strip()) for cell in figures))


def _is_row_of_words(cells: Cells) -> bool:
    return len(cells) > 1 and are_words(cells)


def _outgrows(below: Cells, cells: Cells) -> bool:
    """Whether a row is too wide for some cells to be its header, or is itself the header under a label and value."""
    return len(below) > 2 * len(cells) or (len(cells) == 2 and len(below) > 2 and are_words(below))


def ends_in_colon(cell: Cell) -> bool:
    """Whether a cell announces a value beside it."""
    return cell.text.rstrip().endswith((":", "："))


def _is_title(sheet: Sheet, row: int, span: range) -> bool:
    """Whether a row is one cell above something wider."""
    return len(_headers(sheet, row, span)) == 1 and any(len(cells) > 1 for cells in _rows_below(sheet, row, span))


def _rows_below(sheet: Sheet, row: int, span: range) -> Iterator[Cells]:
    """Those of the next eight rows that are not blank."""
    return filter(None, (filled(sheet, r, span) for r in range(row + 1, min(row + 9, len(sheet.rows)))))


def _blocks(sheet: Sheet, row: int) -> list[range]:
    """The stretches of a row that columns keep apart which are empty there and in the next two rows."""
    used = {*_headers(sheet, row, range(sheet.width)), *filled_row(sheet, row + 1), *filled_row(sheet, row + 2)}
    starts = sorted(c for c in used if c - 1 not in used)
    stops = sorted(c + 1 for c in used if c + 1 not in used)
    return list(map(range, starts, stops))


def _headers(sheet: Sheet, row: int, span: range) -> Headers:
    headers = {c: cell.text.strip() for c, cell in filled(sheet, row, span).items()}
    if sheet.merged:
        for c in span:
            area = None if c in headers else merged_area(sheet, row, c)
            if area and (text_above := sheet.cell(area.top, c).text.strip()):
                headers[c] = text_above
    if is_lower_header(sheet, row):
        headers = {c: text for c, text in header_cells(sheet, row - 1).items() if c in span} | headers
    return Headers(sorted(headers.items()))


def _with_corner(sheet: Sheet, row: int, headers: Headers, wanted: Sequence[Names]) -> Headers:
    """A statement's column of names has no header, or one a row higher. It answers to the one name that none does."""
    lacking = [names for names in wanted if not _best_columns(sheet, row, headers, names, nearly=True)]
    if len(lacking) != 1 or len(wanted) < 2:
        return headers
    below = [cells for cells in _rows_below(sheet, row, range(sheet.width)) if len(cells) > 1]
    corner = min(map(min, below), default=min(headers))
    above = sheet.cell(row - 1, corner)
    named_otherwise = len(header_cells(sheet, row - 1)) > 1 and not above.blank and not best_fit(lacking[0], above.text)
    if corner >= min(headers) or named_otherwise:
        return headers
    return Headers({corner: lacking[0][0], **headers})


def _best_columns(sheet: Sheet, row: int, headers: Headers, names: Names, *, nearly: bool) -> list[int]:
    """The columns whose headers answer best to a name, if any does at all."""
    like = [c for c in headers.like(names) if best_fit(names, headers[c]) > NameFit.OTHER]
    if best := closest(like, lambda c: best_closeness(names, headers[c])):
        return best
    if not (nearly or sheet.merged or is_lower_header(sheet, row)):
        return []
    # Under a header that spans several columns, a column is also known by both: 'Q1 Actual'.
    fits = {c: heading_fit(names, headings_at(sheet, row, c)) for c in list(headers)[:_MOST_NEAR_ROWS]}
    least = NameFit.NEAR if nearly else NameFit.SAME
    return closest([c for c, fit in fits.items() if fit >= least], fits.__getitem__)


def _table(sheet: Sheet, row: int, span: range, wanted: Sequence[Names] = ()) -> Table:
    headers = _with_corner(sheet, row, _headers(sheet, row, span), wanted)
    if sheet.headed:
        return Table(sheet, row, headers, tuple(range(1, len(sheet.rows))), (), (), (), len(sheet.rows))
    areas = filter(None, (merged_area(sheet, row, c) for c in headers))
    last_of_header = max((area.bottom for area in areas), default=row)

    def make() -> Table:
        return Table(sheet, row, headers, *RowSorter(sheet, headers, span).sort(last_of_header + 1))

    return sheet.once(("table", row, span, *list(headers.items())[:1]), make)
