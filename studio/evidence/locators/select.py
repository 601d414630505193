"""Picking rows and columns by their headers."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from studio.base.language import later, t
from studio.base.text import all_of, shorten
from studio.evidence.document import Cell, Document, Sheet, Spot
from studio.evidence.errors import Faulty, NotFound, OnlyDetails
from studio.evidence.layout.records import filled, filled_row
from studio.evidence.layout.tables import Names, Table, rows_holding, tables_in, tables_with
from studio.evidence.locators.conditions import Demand, rows_meeting
from studio.evidence.locators.found import Found, LazySpots
from studio.evidence.locators.labels import line_keys
from studio.evidence.locators.scope import SearchScope
from studio.evidence.values.names import NameFit, are_workings, best_fit
from studio.evidence.values.normal import best_closeness, squeezed, without_separators
from studio.evidence.values.reading import Doubt, Reading, Value
from studio.ladder.model import Condition, Locator, listed

_MOST_HEDGES = 10
_MOST_STUBS = 10
_CLAUSE = re.compile(r"\d+\.[1-9]0?")
_LETTERED = re.compile(r"\d+[a-z]\d*")


class PickedRows(NamedTuple):
    """What passes `row` and `where`."""

    records: list[int]
    totals: list[int]
    tested_columns: list[int]


def tables_under(scope: SearchScope, wanted: Sequence[Names]) -> list[Table]:
    """The tables in scope that have these headers, or `NotFound` saying which is lacking."""
    if scope.document.kind == "text" and scope.document.sections:
        scope = _with_text_tables(scope)
    for sheets in (scope.sheets, scope.spare):
        tables = [table for sheet in sheets for table in tables_with(sheet, wanted)]
        tables = [within for table in tables if (within := _within(scope, table))]
        if tables:
            return tables
    if column := _one_column(scope.document, wanted):
        return column
    # An empty list in JSON has no records to name its columns.
    if scope.sheets and all(sheet.key is not None and len(sheet.rows) == 1 for sheet in scope.sheets):
        return tables_in(scope.sheets[0])
    raise _no_table(scope, wanted)


def _within(scope: SearchScope, table: Table) -> Table | None:
    """A table under a section's title, or the group of its records that the title heads."""
    rows = None if scope.rows is None else scope.rows.get(table.sheet.name, range(0))
    if scope.columns is not None and not any(c in scope.columns for c in table.headers):
        return None
    if rows is None or (table.header_row in rows and table.end <= rows.stop):
        return table
    end = rows.stop
    if table.header_row not in rows:
        if not table.header_row < rows.start < table.end:
            return None
        end = min([end, *(r + 1 for r in table.totals if r in rows)])
    parts = table.rows, table.totals, table.doubtful, table.workings
    records, totals, doubtful, workings = (tuple(r for r in part if rows.start <= r < end) for part in parts)
    return Table(table.sheet, table.header_row, table.headers, records, totals, doubtful, workings, end)


def _no_table(scope: SearchScope, wanted: Sequence[Names]) -> NotFound:
    lacking = [names for names in wanted if not any(tables_with(sheet, [names]) for sheet in scope.sheets)] or wanted
    named = all_of([f"'{names[0]}'" for names in lacking])
    there = [text for sheet in scope.sheets[:1] for table in tables_in(sheet)[:1] for text in table.headers.values()]
    if named and there:
        message = later("{place} has no table with the column {named}; it has {headers}.")
    elif named:
        message = later("{place} has no table with the column {named}.")
    elif there:
        message = later("{place} has no table; it has {headers}.")
    else:
        message = later("{place} has no table.")
    return NotFound(t(message, place=scope.place, named=named, headers=shorten(", ".join(there))))


def _with_text_tables(scope: SearchScope) -> SearchScope:
    """A table saved as text keeps no sign of being one. It may have separators, or be lined up with spaces."""
    from studio.evidence.formats.delimited import read_delimited
    from studio.evidence.layout.aligned import aligned_sheet

    document = scope.document

    def read() -> list[Sheet]:
        whole = document.source if scope.place.section is None else ""
        text = whole or "\n".join(document.sections[index].text for index in scope.sections)
        [separated] = read_delimited(text, document.name).sheets
        sheets = [separated, aligned_sheet(text, separated.name)]
        return sorted(sheets, key=_widest_table, reverse=True)

    likelier, other = document.once(("text tables", scope.place, len(scope.sections)), read)
    return replace(scope, sheets=[likelier], spare=[other])


def _widest_table(sheet: Sheet) -> int:
    return max((len(table.headers) for table in tables_in(sheet)), default=0)


def _one_column(document: Document, wanted: Sequence[Names]) -> list[Table]:
    """A CSV whose first line is only the header that is wanted has one column, whatever its values hold."""
    if document.kind != "table" or len(wanted) != 1 or not document.source:
        return []
    from studio.evidence.formats.delimited import read_delimited

    if not best_closeness(wanted[0], document.source[:200].partition("\n")[0]):
        return []
    [sheet] = document.once("column", lambda: read_delimited(f"sep=\t\n{document.source}", document.name).sheets)
    return tables_with(sheet, wanted)


def value_at(document: Document, table: Table, row: int, column: int) -> Value:
    """One cell of a table, with its surroundings."""
    return Value(table.cell(row, column), table.sheet.spot(document.name, row, column), document, table.headers[column])


def values_at(document: Document, table: Table, rows: Sequence[int], column: int) -> list[Value]:
    """`value_at` for each of some rows."""
    sheet, name, header = table.sheet, document.name, table.headers[column]
    cells = zip(rows, table.cells(rows, column), strict=True)
    return [Value(cell, sheet.spot(name, r, column), document, header) for r, cell in cells]


def records_and_totals(
    document: Document, table: Table, reading: Reading, *, hidden: bool = False
) -> tuple[Sequence[int], Sequence[int]]:
    """A table's rows under one reading of those that could be either. `hidden` rows count without a doubt."""

    def guess(doubt: Doubt, row: int) -> bool:
        cells = filled(table.sheet, row, range(min(table.headers), table.sheet.width)) or {0: Cell()}
        c, label = next(iter(cells.items()))
        return reading.guess(doubt, Value(label, table.sheet.spot(document.name, row, c)))

    records: Sequence[int] = table.rows
    totals: Sequence[int] = table.totals
    if table.doubtful and guess(Doubt.TOTAL, table.doubtful[0]):
        records, totals = sorted([*records, *table.doubtful]), sorted(set(totals) - set(table.doubtful))
    if table.workings and guess(Doubt.WORKING, table.workings[0]):
        records = sorted([*records, *table.workings])
    out_of_view = table.sheet.hidden_rows
    first = next((r for r in records if r in out_of_view), None) if out_of_view and not hidden else None
    if first is not None and Doubt.UNSEEN not in reading.flipped and not guess(Doubt.FILTERED, first):
        records = [r for r in records if r not in out_of_view]
    return records, totals


def by_headers(scope: SearchScope, locator: Locator, reading: Reading) -> list[Found]:
    """The cell, the column or the rows that `row`, `where` and `column` pick, in each table that has the headers."""
    wanted = picking_headers(locator)
    if column := listed(locator.column):
        wanted.append(column)
    tables = tables_under(scope, wanted)
    tables = [table for table in tables if table is tables[0] or not are_workings([table.title])]
    founds = [_in_table(scope, table, locator, reading) for table in tables]
    if locator.row:
        return _one_row(scope, locator.row, founds)
    founds = [found for found in founds if found.values] or founds[:1]
    # Tables that differ may be the parts of one.
    if len(founds) > 1 and len({tuple(value.cell.text for value in found.values) for found in founds}) > 1:
        founds.append(replace(founds[0], values=tuple(value for found in founds for value in found.values)))
    return founds


def with_header_like_its_column(scope: SearchScope, locator: Locator, reading: Reading) -> Locator | None:
    """The locator with the one header that may be its column, in the reading that takes it to be."""
    names = listed(locator.column)
    tables = (table for sheet in scope.sheets for table in tables_in(sheet)) if names else ()
    like = {text for table in tables for text in table.headers.values() if best_fit(names, text) >= NameFit.MAYBE}
    if len(like) != 1 or best_fit(names, header := like.pop()) is not NameFit.MAYBE:
        return None
    return locator.model_copy(update={"column": header}) if reading.guess(Doubt.HEADING, Value.typed(header)) else None


def _in_table(scope: SearchScope, table: Table, locator: Locator, reading: Reading) -> Found:
    document, sheet, names = scope.document, table.sheet, listed(locator.column)
    rows, totals, tested = selected(document, table, locator, reading)
    column = table.column(names) if names else None
    if locator.row and 1 < len(rows) <= _MOST_STUBS:
        rows = [r for r in rows if not _is_a_stub(table, r, below=rows[0])]
    read = LazySpots(lambda: (sheet.spot(document.name, r, c) for r in rows for c in tested))
    if column is None:
        return Found(Spot(document.name, sheet.name), _as_lines(document, table, rows), "list", read)
    return Found(
        Spot(document.name, sheet.name, None, column),
        tuple(values_at(document, table, rows, column)),
        "list",
        read,
        totals=tuple(values_at(document, table, totals, column)),
        strays=() if tested else _strays(document, table, column),
    )


def _is_a_stub(table: Table, row: int, *, below: int) -> bool:
    """Whether a mostly empty row, set off from a record above it, only repeats its name, as a target or a note does."""
    span = range(min(table.headers), max(table.headers) + 1)
    is_sparse = 2 * len(filled(table.sheet, row, span)) < len(table.headers)
    return is_sparse and any(not filled(table.sheet, r, span) for r in range(below, row))


def _as_lines(document: Document, table: Table, rows: list[int]) -> tuple[Value, ...]:
    """Each record as one value."""
    records = zip(*(table.cells(rows, c) for c in table.headers), strict=True)
    lines = (Cell(" | ".join([cell.text for cell in record if cell.text])) for record in records)
    spots = (Spot(document.name, table.sheet.name, r) for r in rows)
    return tuple(Value(line, spot, document) for line, spot in zip(lines, spots, strict=False))


def _strays(document: Document, table: Table, column: int) -> tuple[Value, ...]:
    last = max([table.header_row, *table.rows[-1:], *table.totals[-1:]])
    below = values_at(document, table, [*range(last + 1, table.end), *_line_below(table)], column)
    return tuple(value for value in below if value.cell.text.strip())


def picking_headers(locator: Locator) -> list[Names]:
    """The headers that `row` and `where` name. 'Account | Acct' gives alternatives."""
    headers = [*(locator.row or {}), *(locator.where or {})]
    return [[header, *map(str.strip, header.split("|"))] if "|" in header else [header] for header in headers]


def selected(document: Document, table: Table, locator: Locator, reading: Reading) -> PickedRows:
    """The records and the totals that pass `row` and `where`."""
    columns = [table.column(names) or 0 for names in picking_headers(locator)]
    demands = list(zip(columns, [*(locator.row or {}).values(), *(locator.where or {}).values()], strict=True))
    # What an author hid in the inputs is still data.
    everything = records_and_totals(document, table, reading, hidden=locator.at != "end")
    parts: list[Sequence[int]] = [
        *everything,
        [r for r in (*table.workings, *_line_below(table)) if r not in everything[0]],
    ]
    for column, demand in demands:
        meeting = [rows_meeting(demand, document, table, rows, column, reading) for rows in parts]
        if locator.row and not any(meeting) and not isinstance(demand, Condition):
            meeting = [_nearly_named(table, rows, column, listed(demand)) for rows in parts]
        parts = meeting
    records, totals, below = parts
    if locator.row and len(records) > 1:
        for column, demand in demands:
            records = _spelled_alike(table, records, column, demand)
    # A total, or a line below the table, counts as a row only when it is asked for by name, or nothing else is there.
    naming = [column for column, demand in demands if not isinstance(demand, Condition)]
    counted_totals = totals if locator.row and not records else _named(table, totals, naming)
    rows = sorted([*records, *counted_totals, *([] if locator.row and records else _named(table, below, naming))])
    return PickedRows(rows, sorted(set(totals) - set(counted_totals)), columns)


def _nearly_named(table: Table, rows: Sequence[int], column: int, names: Names) -> list[int]:
    """'Cash (as reconciled)' is the row 'Cash', where none has just that name."""
    keys = line_keys(names)
    if rows is table.rows and table.is_as_stored(table.sheet, column):
        rows = sorted(set(rows_holding(table.sheet, keys)).intersection(rows))
    texts = [cell.text for cell in table.cells(rows, column)]
    likely = (text for text in set(texts) if any(key in without_separators(text) for key in keys))
    near = {text for text in likely if best_fit(names, text) >= NameFit.NEAR}
    return [r for r, text in zip(rows, texts, strict=True) if text in near]


def _spelled_alike(table: Table, rows: Sequence[int], column: int, demand: Demand) -> Sequence[int]:
    """Clause 1.10 is not clause 1.1, nor is flat 5K flat 5000, where a table has both."""
    texts = [squeezed(table.cell(r, column).text) for r in rows]
    are_codes = any(map(_LETTERED.fullmatch, texts)) or all(map(_CLAUSE.fullmatch, texts))
    if are_codes and isinstance(demand, str) and squeezed(demand) in texts:
        return [r for r, text in zip(rows, texts, strict=True) if text == squeezed(demand)]
    return rows


def _line_below(table: Table) -> list[int]:
    """A row of words that ended the table, and that heads nothing: 'Covenant | Breached' under some figures."""
    alone = len(filled_row(table.sheet, table.end)) > 1 and not filled_row(table.sheet, table.end + 1)
    return [table.end] if alone else []


def _named(table: Table, rows: Sequence[int], columns: list[int]) -> Sequence[int]:
    """Those rows whose first cell, which is their name, is in one of these columns."""
    return [r for r in rows if min(filled_row(table.sheet, r)) in columns]


def _one_row(scope: SearchScope, row: dict[str, str | list[str]], founds: list[Found]) -> list[Found]:
    firsts = {header: next(iter(listed(value)), "") for header, value in row.items()}
    described = all_of(t("{header} is '{value}'", header=header, value=value) for header, value in firsts.items())
    # A table with very many such rows lists the details that another sums up. It offers no choice of answers.
    summaries = [found for found in founds if 0 < len(found.values) <= _MOST_HEDGES]
    founds = summaries or founds
    for found in founds:
        if len(found.values) > 1:
            numbers = ", ".join(str((value.spot.row or 0) + 1) for value in found.values[:8] if value.spot)
            message = later("{place} has {values} rows where {described} (rows {numbers}), not one.")
            fault = Faulty if summaries else OnlyDetails
            raise fault(t(message, place=scope.place, values=len(found.values), described=described, numbers=numbers))
    if ones := [found for found in founds if found.values]:
        return [replace(found, shape="one", place=found.values[0].spot or found.place) for found in ones]
    raise NotFound(t("{place} has no row where {described}.", place=scope.place, described=described))
