"""An app's table from its seed files: its columns, their types, its key and its rows, however the files were saved."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from studio.apps.errors import BadApp
from studio.apps.model import App, AppTable, Column, Record, Stored, TableSpec, ValueType
from studio.base.language import later, t
from studio.base.retell import retell
from studio.base.text import did_you_mean, shorten, with_commas
from studio.evidence.document import Cell, Document, Spot
from studio.evidence.errors import EvidenceError, TooLarge
from studio.evidence.layout.tables import Table, tables_in
from studio.evidence.layout.tables import Table as FoundTable
from studio.evidence.limits import CELLS, Allowance, cell_allowance
from studio.evidence.read import read_document
from studio.evidence.values.normal import normal
from studio.evidence.values.reading import Reading, Value

_CODE = re.compile(r"\s*(0\d|\+|\d{16})")
"""Account codes, phone numbers and card numbers would lose digits as numbers."""
_ROW_NUMBER = re.compile(r"[1-9]\d{0,14}(\.0)?")
_NO_VALUE = re.compile(r"(?i)n/a|na|nan|null|-?inf(inity)?|#[A-Z/0]+[!?]?")
"""What programs write for a missing or broken number. It must not quietly turn a column of numbers into text."""
_DATE_HEADER = re.compile(r"(?:^|_)date(?:_|$)|日期")
_SERIAL_DAY = re.compile(r"[2-6]\d{4}")
_TRUTH = {"true": 1, "yes": 1, "1": 1, "是": 1, "false": 0, "no": 0, "0": 0, "否": 0}
_NOT_OF_TYPE = {
    "number": later("{value} is not a number."),
    "integer": later("{value} is not a whole number."),
    "date": later("{value} is not a date."),
    "boolean": later("{value} is not yes or no."),
}


def column_name(header: str) -> str:
    """What a header is called in SQL and in arguments: 'Due date' is due_date."""
    return re.sub(r"\W+", "_", normal(header)).strip("_")


class SeedColumn:
    """One column's cells. Each different one is read once, at the first place where it stands."""

    def __init__(self, file: str, document: Document, table: Table, rows: Sequence[int], column: int) -> None:
        self.file, self.cells = file, table.cells(rows, column)
        self.values: dict[Cell, Value] = {}
        header = table.headers[column]
        for row, cell in zip(rows, self.cells, strict=True):
            if cell not in self.values and not cell.blank:
                self.values[cell] = Value(cell, Spot(document.name, table.sheet.name, row, column), document, header)
                if cell.problem:
                    cause = f"{self.values[cell].spot}: {retell(cell.problem)}."
                    raise BadApp(file, row + 1, cause, t("Paste the formula's result as a value."))

    def stored(self, kind: ValueType | None) -> list[Stored]:
        """Every row's value, as that type. Raises `BadApp` for one that is not of it or can be read in two ways."""
        reading, stored = Reading(), {}
        for cell, value in self.values.items():
            stored[cell] = _stored(value, kind, reading)
            for doubt in reading.doubts.values():
                raise BadApp(self.file, _line(value), doubt, t("Write numbers as 1200.5 and dates as 2026-03-04."))
            if stored[cell] is None:
                hint = t("Mend or empty it, or give the column `type: text` in app.yaml.")
                raise BadApp(self.file, _line(value), t(_NOT_OF_TYPE[kind or ""], value=value), hint)
        return list(map(stored.get, self.cells))


def _line(value: Value) -> int | None:
    return value.spot.row + 1 if value.spot and value.spot.row is not None else None


def key_type(name: str, values: Sequence[Value]) -> ValueType:
    """Only an `id` is numbered by the app. A code such as 4010 is chosen by whoever adds the row."""
    return "integer" if name == "id" and all(_ROW_NUMBER.fullmatch(each.text.strip()) for each in values) else "text"


def likely_type(name: str, values: Sequence[Value]) -> ValueType:
    """The type of a column that is not the key."""
    values, reading = [value for value in values if not _NO_VALUE.fullmatch(value.text.strip())], Reading()
    if not values:
        return "text"
    # A spreadsheet shows a date as its number of days once the cell has lost its format.
    if _DATE_HEADER.search(name) and all(_SERIAL_DAY.fullmatch(value.text) for value in values):
        return "date"
    if all(not _CODE.match(value.text) and reading.number(value) is not None for value in values):
        return "number"
    days = (reading.day(value, from_number=False) for value in values)
    return "date" if all(day and day.year and day.day and not day.seconds for day in days) else "text"


def _stored(value: Value, kind: ValueType | None, reading: Reading) -> Stored:
    if kind in (None, "text"):
        return unicodedata.normalize("NFC", value.text.strip())
    if kind == "boolean":
        return _TRUTH.get(normal(value.text))
    if kind == "date":
        day = reading.day(value)
        return date(*day[:3]).isoformat() if day and day.year and day.day else None
    if (number := reading.number(value)) is None:
        return None
    whole = number == number.to_integral() and abs(number) < 2**63
    return int(number) if whole else float(number) if kind == "number" else None


MAX_COLUMNS = 500
"""SQLite nests an expression at most 1,000 deep, and a search names every column."""


class _Seed(NamedTuple):
    file: str
    rows: list[int]
    """Where its records are in the sheet."""
    columns: dict[str, SeedColumn]


def seeded_table(app: App, name: str, files: dict[int, tuple[str, Path]], cells: Allowance) -> AppTable:
    """A table from its seed (under 0) and the files that levels add. `cells` is shared by all of a ladder's seeds."""
    spec = app.spec.tables.get(name, TableSpec())
    seeds = {level: _read(file, path, name, cells) for level, (file, path) in sorted(files.items())}
    declared = {column_name(header): column for header, column in spec.columns.items()}
    names = list(dict.fromkeys([*(seeds[min(seeds)].columns if seeds else ()), *declared]))
    if not names:
        hint = t("Add {name}.csv or {name}.xlsx with a header row, or list its columns.", name=name)
        cause = t("The table '{name}' has no columns.", name=name)
        raise BadApp(app.file, app.source.line(("tables", name)), cause, hint)
    for seed in seeds.values():
        if unknown := next((each for each in seed.columns if each not in names), None):
            cause = t("{name} has no column '{column}'.", name=name, column=unknown)
            raise BadApp(seed.file, None, cause, did_you_mean(unknown, names))
    key = column_name(spec.key) if spec.key else "id" if "id" in names else _likely_key(names[0], seeds.values())
    if key not in names and spec.key:
        line = app.source.line(("tables", name, "key"))
        cause = t("{name} has no column '{column}'.", name=name, column=spec.key)
        raise BadApp(app.file, line, cause, did_you_mean(key, names))
    columns = {} if key in names else {key: Column(type="integer")}
    for each in names:
        columns[each] = declared.get(each, Column())
        if not columns[each].type:
            given = (seed.columns[each] for seed in seeds.values() if each in seed.columns)
            values = [value for column in given for value in column.values.values()]
            guess = key_type if each == key else likely_type
            columns[each] = columns[each].model_copy(update={"type": guess(each, values)})
    table = AppTable(name, spec, columns, key, {level: _records(seed, columns) for level, seed in seeds.items()})
    _number_rows(table, seeds)
    for level, seed in seeds.items():
        _require_unique(table, table.rows[level], seed)
    return table


def rows_as_arguments(path: Path, schemas: Mapping[str, Mapping[str, Any]]) -> list[tuple[int, dict[str, Stored]]]:
    """A spreadsheet whose headers name some arguments, read as a seed is: each row's line, and its values."""
    seed = _read(path.name, path, path.stem, cell_allowance())
    columns = {}
    for name, column in seed.columns.items():
        if name not in schemas:
            cause = t("The operation takes no '{name}'. It takes {names}.", name=name, names=with_commas(schemas))
            raise BadApp(path.name, None, cause)
        kind = schemas[name].get("format") or schemas[name]["type"]
        columns[name] = column.stored(kind if kind in _NOT_OF_TYPE else "text")
    given = ({name: values[at] for name, values in columns.items()} for at in range(len(seed.rows)))
    return [
        (row + 1, {name: value for name, value in arguments.items() if value is not None})
        for row, arguments in zip(seed.rows, given, strict=True)
    ]


def _read(file: str, path: Path, name: str, cells: Allowance) -> _Seed:
    try:
        document = read_document(path)
        table = _only_table(file, document, name)
    except EvidenceError as error:
        hint = t("Keep fewer rows.") if isinstance(error, TooLarge) else t("Save it as CSV or as an Excel workbook.")
        raise BadApp(file, None, error.message, hint) from None
    try:
        cells.spend(len(table.rows) * len(table.headers))
    except TooLarge:
        cause = t("With this file, the ladder's seeds hold more than {cells} cells.", cells=f"{CELLS:,}")
        raise BadApp(file, None, cause, t("Keep fewer rows.")) from None
    if len(table.headers) > MAX_COLUMNS:
        cause = t("This has more than {max_columns} columns.", max_columns=MAX_COLUMNS)
        raise BadApp(file, table.header_row + 1, cause, t("Split the table."))
    # A row that only may be a total is kept: one row too many is seen, and one too few is not.
    rows, width = sorted([*table.rows, *table.doubtful]), max(table.headers, default=0) + 1
    for row in rows if table.sheet.width > width and document.kind == "table" else ():
        if not all(cell.blank for cell in table.sheet.rows[row][width:]):
            hint = t("Give each column a header, and put a value that holds a comma in quotes.")
            raise BadApp(file, row + 1, t("This row has more fields than the header."), hint)
    columns: dict[str, SeedColumn] = {}
    for at, header in table.headers.items():
        column = column_name(header) or f"column_{at + 1}"
        if column in columns:
            cause = t("Two columns are called '{header}'.", header=header)
            raise BadApp(file, table.header_row + 1, cause, t("Rename one."))
        columns[column] = SeedColumn(file, document, table, rows, at)
    return _Seed(file, rows, columns)


def _only_table(file: str, document: Document, name: str) -> FoundTable:
    sheets = [sheet for sheet in document.sheets if not sheet.hidden]
    sheets = [sheet for sheet in sheets if column_name(sheet.name) == name] or sheets
    tables = [table for sheet in sheets for table in tables_in(sheet)]
    tables = [table for table in tables if table.rows] or tables[:1]
    if len({table.sheet.name for table in tables}) > 1:
        # One column of lines, on a sheet of its own, is a note about the table.
        tables = [table for table in tables if len(table.headers) > 1] or tables
    if len(tables) == 1:
        return tables[0]
    hint = t("A seed is one table: a header row, with the rows under it.")
    if not tables:
        raise BadApp(file, None, t("This holds no table with a header row."), hint)
    found = [t("{sheet} row {number}", sheet=table.sheet.name, number=table.header_row + 1) for table in tables[:9]]
    places = shorten(", ".join(found), 120)
    if len(sheets) > 1:
        hint += " " + t("Call its sheet '{name}'.", name=name)
    raise BadApp(file, None, t("This holds {tables} tables: {places}.", tables=len(tables), places=places), hint)


def _likely_key(first: str, seeds: Iterable[_Seed]) -> str:
    """The first column if it names each row once, and is no date. Otherwise the rows are numbered."""
    for seed in seeds:
        if first not in seed.columns:
            return "id"
        values = list(seed.columns[first].values.values())
        if len({value.text.strip() for value in values}) < len(seed.rows) or likely_type(first, values) == "date":
            return "id"
    return first


def _records(seed: _Seed, columns: dict[str, Column]) -> list[Record]:
    stored = [column.stored(columns[name].type) for name, column in seed.columns.items()]
    return [dict(zip(seed.columns, row, strict=True)) for row in zip(*stored, strict=True)]


def _number_rows(table: AppTable, seeds: dict[int, _Seed]) -> None:
    """Where the files give no keys, rows are numbered on from level to level."""
    if not table.numbered:
        return
    last = table.last_number
    for level, seed in seeds.items():
        for row in table.rows[level] if table.key not in seed.columns else ():
            row[table.key] = last = last + 1


def _require_unique(table: AppTable, records: list[Record], seed: _Seed) -> None:
    """Of two rows with one key, or with one value in a `unique` column, the database would keep only the last."""
    for name in (name for name, column in table.columns.items() if name == table.key or column.unique):
        first: dict[Stored, int] = {}
        for row, record in zip(seed.rows, records, strict=True):
            value = record.get(name)
            if value is None and name == table.key:
                raise BadApp(seed.file, row + 1, t("This row has no {name}.", name=name), t("Give each row its own."))
            if value is not None and first.setdefault(value, row) != row:
                cause = t("Several rows have the {name} {value}.", name=name, value=shorten(str(value)))
                raise BadApp(seed.file, first[value] + 1, cause, t("Give each row its own."))
