"""An app's table from its seed files: the columns, their types and the rows, however the files were saved."""

import re
from collections import Counter
from datetime import date
from pathlib import Path
from typing import NamedTuple

from studio.apps.app import App, Record, Stored, Table
from studio.apps.errors import BadApp
from studio.apps.model import Column, TableSpec, ValueType
from studio.base.text import did_you_mean
from studio.evidence.document import Spot
from studio.evidence.errors import EvidenceError
from studio.evidence.normal import normal
from studio.evidence.read import read_document
from studio.evidence.reading import Reading, Value
from studio.evidence.tables import tables_in

_CODE = re.compile(r"\s*(0\d|\+|\d{16})")
"""Account codes, phone numbers and card numbers would lose digits as numbers."""
_TRUTH = {"true": 1, "yes": 1, "1": 1, "是": 1, "false": 0, "no": 0, "0": 0, "否": 0}
_KINDS = {"number": "a number", "integer": "a whole number", "date": "a date", "boolean": "yes or no"}


class _Seed(NamedTuple):
    file: str
    columns: dict[str, list[Value]]


def column_name(header: str) -> str:
    """What a header is called in SQL and in arguments: 'Due date' is due_date."""
    return re.sub(r"\W+", "_", normal(header)).strip("_")


def seeded_table(app: App, name: str, spec: TableSpec, files: dict[int, tuple[str, Path]]) -> Table:
    """A table from its seed (under 0) and the files that levels add."""
    seeds = {level: _read(file, path) for level, (file, path) in sorted(files.items())}
    declared = {column_name(header): column for header, column in spec.columns.items()}
    names = list(dict.fromkeys([*next(iter(seeds.values()), _Seed("", {})).columns, *declared]))
    if not names:
        hint = f"Add {name}.csv or {name}.xlsx with a header row, or list its columns."
        raise BadApp(app.file, app.source.line(("tables", name)), f"The table '{name}' has no columns.", hint)
    for seed in seeds.values():
        if unknown := next((each for each in seed.columns if each not in names), None):
            raise BadApp(seed.file, None, f"{name} has no column '{unknown}'.", did_you_mean(unknown, names))
    key = column_name(spec.key) if spec.key else "id" if "id" in names else _likely_key(names[0], seeds)
    if key not in names and spec.key:
        line = app.source.line(("tables", name, "key"))
        raise BadApp(app.file, line, f"{name} has no column '{spec.key}'.", did_you_mean(key, names))
    columns = {} if key in names else {key: Column(type="integer")}
    for each in names:
        column = declared.get(each, Column())
        values = [value for seed in seeds.values() for value in seed.columns.get(each, ()) if not value.cell.blank]
        columns[each] = column.model_copy(update={"type": column.type or _likely_type(values, each, key)})
    table = Table(name, spec, columns, key, {level: _records(seed, columns) for level, seed in seeds.items()})
    _require_keys(table, seeds)
    return table


def _read(file: str, path: Path) -> _Seed:
    try:
        document = read_document(path)
    except EvidenceError as error:
        raise BadApp(file, None, error.message, "Save it as CSV or as an Excel workbook.") from None
    tables = [table for sheet in document.sheets if not sheet.hidden for table in tables_in(sheet)]
    tables = [table for table in tables if table.rows] or tables[:1]
    if len(tables) != 1:
        cause = f"This holds {len(tables)} tables." if tables else "This holds no table with a header row."
        raise BadApp(file, None, cause, "A seed is one table: a header row, with the rows under it.")
    [table] = tables
    columns: dict[str, list[Value]] = {}
    for at, header in table.headers.items():
        name = column_name(header) or f"column_{at + 1}"
        if name in columns:
            raise BadApp(file, table.header_row + 1, f"Two columns are called '{header}'.", "Rename one.")
        spots = (Spot(path.name, table.sheet.name, row, at) for row in table.rows)
        columns[name] = [Value(table.cell(spot.row or 0, at), spot, document, header) for spot in spots]
    return _Seed(file, columns)


def _likely_key(first: str, seeds: dict[int, _Seed]) -> str:
    """The first column if it names each row once, and is no date. Otherwise the rows are numbered."""
    for seed in seeds.values():
        values = seed.columns.get(first, [])
        texts = {value.cell.text.strip() for value in values} - {""}
        if len(texts) < len(values) or first not in seed.columns or _likely_type(values, first, "") == "date":
            return "id"
    return first


def _likely_type(values: list[Value], name: str, key: str) -> ValueType:
    values = [value for value in values if not (value.cell.blank or value.cell.problem)]
    if name == key:
        # Only an `id` is numbered by the app. A code such as 4010 is chosen by whoever adds the row.
        return "integer" if name == "id" and all(re.fullmatch(r"[1-9]\d{0,14}", v.text) for v in values) else "text"
    reading = Reading()
    if values and all(not _CODE.match(value.text) and reading.number(value) is not None for value in values):
        return "number"
    days = (reading.day(value, from_number=False) for value in values)
    return "date" if values and all(day and day.year and day.day and not day.seconds for day in days) else "text"


def _records(seed: _Seed, columns: dict[str, Column]) -> list[Record]:
    stored = {
        name: [_stored(seed.file, value, columns[name].type) for value in values]
        for name, values in seed.columns.items()
    }
    return [dict(zip(stored, row, strict=True)) for row in zip(*stored.values(), strict=True)]


def _stored(file: str, value: Value, kind: ValueType | None) -> Stored:
    line = (value.spot.row or 0) + 1 if value.spot else None
    if value.cell.problem:
        raise BadApp(file, line, f"{value.spot}: {value.cell.problem}", "Paste the formula's result as a value.")
    if value.cell.blank or kind not in _KINDS:
        return value.text.strip() or None
    reading = Reading()
    stored: Stored = None
    if kind == "boolean":
        stored = _TRUTH.get(normal(value.text))
    elif kind == "date":
        day = reading.day(value)
        stored = date(*day[:3]).isoformat() if day and day.year and day.day else None
    elif (number := reading.number(value)) is not None:
        whole = number == number.to_integral() and abs(number) < 2**63
        stored = int(number) if whole else float(number) if kind == "number" else None
    if doubt := next(iter(reading.doubts.values()), None):
        raise BadApp(file, line, doubt, "Write numbers as 1200.5 and dates as 2026-03-04.")
    if stored is None:
        raise BadApp(file, line, f"{value} is not {_KINDS[kind]}.", "Mend it, or make the column text.")
    return stored


def _require_keys(table: Table, seeds: dict[int, _Seed]) -> None:
    """Every row has a key of its own. Where the files give none, rows are numbered on from level to level."""
    last = max(
        (int(row.get(table.key) or 0) for rows in table.rows.values() for row in rows if table.numbered), default=0
    )
    for level, rows in table.rows.items():
        seed = seeds[level]
        if table.key not in seed.columns and table.numbered:
            for row in rows:
                row[table.key] = last = last + 1
        counts = Counter(row.get(table.key) for row in rows)
        for index, row in enumerate(rows):
            key = row.get(table.key)
            if key is None or counts[key] > 1:
                spot = next(iter(seed.columns.values()))[index].spot
                cause = f"This row has no {table.key}." if key is None else f"Several rows have the {table.key} {key}."
                raise BadApp(seed.file, (spot.row or 0) + 1 if spot else None, cause, "Give each row its own.")
