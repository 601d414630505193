"""Other people's results, from a CSV or a workbook with one row for each climb."""

import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

from studio.base.errors import BadInput
from studio.base.text import count, did_you_mean, shorten
from studio.evidence.addresses import address
from studio.evidence.document import Cell, Document, Sheet, Spot
from studio.evidence.errors import EvidenceError
from studio.evidence.layout.records import is_total_label
from studio.evidence.layout.tables import Table, tables_with
from studio.evidence.read import read_document
from studio.evidence.values.normal import normal
from studio.evidence.values.reading import Reading, Value
from studio.report.sources.results import ClimbResult, Config, Facts, Setup, require_few
from studio.report.spreadsheet import unguarded

REQUIRED = ("config", "ladder", "cleared")
_OF_CLIMB = ("repeat", "levels", "ungraded", "most", "cost_usd", "hours", "group", "version", "domain", "language")
_OF_SETUP = (*Setup._fields[1:], "ladder_set")
OPTIONAL = (*_OF_CLIMB, *_OF_SETUP)
MOST_LEVELS = 100
MOST_ROWS = 250_000
_HEADER_ROWS = 50
_NOTHING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-")
_YES, _NO = ("true", "yes", "y", "是"), ("false", "no", "n", "否", *_NOTHING)


def read_results(path: Path, warn: Callable[[str], None]) -> list[Config]:
    """The configurations in a file, in the order in which it first names them."""
    try:
        document = read_document(path)
        if sum(len(sheet.rows) for sheet in document.sheets) > MOST_ROWS:
            raise BadInput(f"{path.name} has more than {MOST_ROWS:,} rows.", "Report on some configurations at a time.")
        configs: dict[tuple[Setup, str], Config] = {}
        for table in _tables(document):
            _ResultRows(document, table, warn).read_into(configs)
    except EvidenceError as error:
        raise BadInput(error.message, "Give a run's folder, or a CSV of results.") from None
    if not configs:
        raise BadInput(f"{path.name} has headers and no results.", "Add a row for each ladder that was climbed.")
    return list(configs.values())


def _tables(document: Document) -> Iterator[Table]:
    """Each sheet's header. The rows are walked here, so that none can be passed over without a word."""
    found = False
    for sheet in document.sheets:
        top = replace(sheet, rows=sheet.rows[:_HEADER_ROWS])
        for table in [] if sheet.hidden else tables_with(top, [[name] for name in REQUIRED])[:1]:
            found = True
            yield replace(table, sheet=sheet)
    if not found:
        rows = [row for sheet in document.sheets[:1] for row in sheet.rows[:_HEADER_ROWS]]
        heads = max(({normal(cell.text) for cell in row} & {*REQUIRED} for row in rows), key=len, default=set())
        missing = [name for name in REQUIRED if name not in heads] or list(REQUIRED)
        raise BadInput(
            f"{document.name} has no column named {' or '.join(missing)}.",
            f"Results need the columns {', '.join(REQUIRED)}. See `studio report --help`.",
        )


class _ResultRows:
    """Reads the rows under one header."""

    def __init__(self, document: Document, table: Table, warn: Callable[[str], None]) -> None:
        self.document, self.table, self.warn = document, table, warn
        self.sheet: Sheet = table.sheet
        found = {name: table.column([name]) for name in (*REQUIRED, *OPTIONAL)}
        self.columns = {name: column for name, column in found.items() if column is not None}
        self.row = table.header_row
        self._numbers: dict[tuple[str, Cell], float | None] = {}
        self._names: dict[tuple[str, Cell], str] = {}
        self._spellings: dict[tuple[str, str], tuple[str, int]] = {}
        for column, header in table.headers.items():
            if column not in self.columns.values() and (hint := did_you_mean(header, found.keys() - self.columns)):
                warn(f"{document.name}: the column '{shorten(header)}' is not read. {hint}")

    def read_into(self, configs: dict[tuple[Setup, str], Config]) -> None:
        """Add every row to the configuration that it names."""
        by_cells: dict[tuple[Cell, ...], Config] = {}
        naming = [name for name in ("config", *_OF_SETUP) if name in self.columns]
        first_rows: dict[tuple[int, str, int], int] = {}
        for row in self._records():
            self.row = row
            cells = tuple(map(self._cell, naming))
            if (config := by_cells.get(cells)) is None:
                setup = self._setup()
                config = by_cells[cells] = configs.setdefault((setup, self._text("ladder_set")), Config(setup))
                require_few(len(configs))
            ladder = self._name("ladder")
            facts = self._facts(ladder)
            if config.facts.setdefault(ladder, facts) != facts:
                changed = next(n for n, a, b in zip(Facts._fields, facts, config.facts[ladder], strict=True) if a != b)
                self._refuse(changed, f"differs from an earlier row of the ladder '{shorten(ladder)}'")
            results = config.results.setdefault(ladder, [])
            result = self._result(facts, len(results) + 1)
            if (first := first_rows.setdefault((id(config), ladder, result.repeat), self.row)) != self.row:
                self._refuse("repeat", f"is also that of row {first + 1}, for the same config, trial and ladder")
            results.append(result)
        if "repeat" not in self.columns and any(repeat > 1 for _, _, repeat in first_rows):
            self.warn(f"{self.document.name} has no column 'repeat', so rows for one ladder are taken as its repeats.")

    def _records(self) -> Iterator[int]:
        required = [self.columns[name] for name in REQUIRED]
        header = [self.table.headers[column] for column in required]
        width, skipped = len(self.sheet.rows[self.table.header_row]), []
        for row in range(self.table.header_row + 1, len(self.sheet.rows)):
            cells = self.sheet.rows[row]
            if len(cells) > width and not all(cell.blank for cell in cells[width:]):
                hint = "Put quotes round any name or number that holds the separator."
                raise BadInput(f"{self.document.name}, row {row + 1}: there are more values than headers.", hint)
            texts = [self.table.cell(row, column).text.strip() for column in required]
            if all(texts) and texts != header:
                yield row
            elif (filled := [cell.text for cell in cells if not cell.blank]) and texts != header:
                if len(filled) == 1 or is_total_label(filled[0]):
                    skipped.append(row + 1)
                else:
                    yield row
        if skipped:
            rows = shorten(", ".join(map(str, skipped[:20])))
            self.warn(f"{self.document.name}: left out {count(len(skipped), 'row')} of notes or totals ({rows}).")

    def _setup(self) -> Setup:
        """A field that needs no reading of its own is its column's text."""
        fields: dict[str, Any] = {name: self._text(name) for name in Setup._fields[1:]}
        fields |= {name: self._name(name) for name in ("harness", "model", "judge")}
        return Setup(self._name("config"), **fields)._replace(
            trial=self._whole("trial", 1, 2) or 1,
            suite=normal(self._text("suite")),
            direct=self._flag("direct"),
            from_level=self._whole("from_level", 1, MOST_LEVELS) or 1,
            memory=self._choice("memory", "ladder", "level", "stream"),
            feedback=self._choice("feedback", "sections", "none"),
            turns=self._whole("turns", 1, 10**6),
            minutes=self._number("minutes"),
        )

    def _facts(self, ladder: str) -> Facts:
        levels = self._whole("levels", 1, MOST_LEVELS) or 5
        group, version, domain, language = map(self._name, ("group", "version", "domain", "language"))
        return Facts(levels, group or ladder, version, domain, language)

    def _result(self, facts: Facts, next_repeat: int) -> ClimbResult:
        cleared = self._whole("cleared", 0, facts.levels)
        if cleared is None:
            self._refuse("cleared", "is not a number of levels", "For a climb that awaits grading, use 'ungraded'.")
        most, owed = self._whole("most", cleared, facts.levels), self._flag("ungraded")
        if most is None:
            most = facts.levels if owed else cleared
        repeat = self._whole("repeat", 0, 10**15)
        cost, hours = self._number("cost_usd"), self._number("hours")
        return ClimbResult(next_repeat if repeat is None else repeat, cleared, most, cost, hours, owed=owed)

    def _cell(self, name: str) -> Cell:
        return self.table.cell(self.row, self.columns[name])

    def _text(self, name: str) -> str:
        return unguarded(self._cell(name).text) if name in self.columns else ""

    def _name(self, name: str) -> str:
        """A column's text in its first spelling. Where another spelling would change a score, it is not guessed."""
        if name not in self.columns:
            return ""
        if (key := (name, self._cell(name))) not in self._names:
            text = unicodedata.normalize("NFC", self._text(name))
            if not text and name in REQUIRED:
                self._refuse(name, "is needed on every row")
            first, row = self._spellings.setdefault((name, normal(text).rstrip(".")), (text, self.row))
            if first != text and name in (*REQUIRED, "group"):
                hint = "Spell them alike if they are one, and less alike if they are two."
                self._refuse(name, f"is nearly '{shorten(first, 40)}' of row {row + 1}", hint)
            self._names[key] = first
        return self._names[key]

    def _choice(self, name: str, *choices: str) -> str:
        text = normal(self._text(name)) or choices[0]
        return text if text in choices else self._refuse(name, f"is not one of {', '.join(choices)}")

    def _flag(self, name: str) -> bool:
        text = normal(self._text(name)) if name in self.columns else ""
        return text in _YES or (text not in _NO and bool(self._number(name, "is not yes or no")))

    def _whole(self, name: str, least: int, most: int) -> int | None:
        if (number := self._number(name)) is None:
            return None
        if not least <= number <= most or number % 1:
            hint = "It counts the levels passed in a row, out of 'levels' (5 by default)." if name == "cleared" else ""
            self._refuse(name, f"is not a whole number from {least} to {most:,}", hint)
        return int(number)

    def _number(self, name: str, complaint: str = "is not a number of zero or more") -> float | None:
        if name not in self.columns:
            return None
        key = name, self._cell(name)
        if key not in self._numbers:
            self._numbers[key] = self._read_number(*key, complaint)
        return self._numbers[key]

    def _read_number(self, name: str, cell: Cell, complaint: str) -> float | None:
        if not cell.problem and normal(cell.text) in _NOTHING:
            return None
        spot, reading = Spot(self.document.name, self.sheet.name, self.row, self.columns[name]), Reading()
        number = reading.number(Value(cell, spot, self.document))
        if number is None or not 0 <= number < 10**18:
            self._refuse(name, complaint)
        if reading.doubts:
            raise BadInput(next(iter(reading.doubts.values())), "Write it with no thousands separator, as 1234.5.")
        return float(number)

    def _refuse(self, name: str, why: str, hint: str = "") -> NoReturn:
        sheet = f", sheet {self.sheet.name}" if len(self.document.sheets) > 1 else ""
        cell = f" (cell {address(self.row, self.columns[name])})" if name in self.columns else ""
        written = f"'{shorten(text, 40)}'" if (text := self._text(name)) else "(blank)"
        raise BadInput(f"{self.document.name}{sheet}, row {self.row + 1}{cell}: {name} {written} {why}.", hint)
