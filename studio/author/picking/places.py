"""Naming a place in an answer so that it is found in other people's answers too: by headers, a label or a key."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import product
from pathlib import PurePosixPath
from typing import Any

from studio.author.matching.index import FileIndex
from studio.author.picking.answer import AnswerFile, ReferenceAnswer, is_sentence, sensible_decimals
from studio.author.picking.keys import PROFILE_ROWS, Keys
from studio.base.language import later
from studio.evidence.addresses import address
from studio.evidence.data import grids
from studio.evidence.document import Cell, KeyPath, Sheet, Spot, cell_of
from studio.evidence.errors import EvidenceError
from studio.evidence.folder import APP
from studio.evidence.layout.groups import heading_of
from studio.evidence.layout.headings import could_head, headings_at, headings_over
from studio.evidence.layout.records import filled, is_quantity
from studio.evidence.layout.tables import Table, tables_in
from studio.evidence.layout.titles import title_of
from studio.evidence.locators.keys import follow
from studio.evidence.locators.labels import Want
from studio.evidence.locators.locate import locate
from studio.evidence.locators.select import value_at
from studio.evidence.values.dates import Day
from studio.evidence.values.reading import Reading, Value
from studio.ladder.model import Locator

_MEASURED_ROWS = 200


_LABELLED = re.compile(r"\W*([^:：]{1,60}?)\W*[:：]\s*(\S.*)")


@dataclass(frozen=True)
class PickedPlace:
    """A value, a locator that finds it, and what to call it."""

    value: Value
    locator: Locator
    name: str


def split_label(line: str) -> tuple[str, str] | None:
    """The two halves of a line such as 'Bank total: 1,200'."""
    found = _LABELLED.fullmatch(line.strip())
    return (found[1], found[2]) if found and not is_sentence(found[1]) and not found[1][-1].isdigit() else None


class Places:
    """The places in one file of an answer."""

    def __init__(self, answer: ReferenceAnswer, file: AnswerFile) -> None:
        self.answer, self.file = answer, file
        self.document = answer.document(file)
        self.say = answer.say

    def locator(self, **parts: Any) -> Locator:
        """A locator in this file."""
        return Locator.model_validate(self.answer.whole(self.file).to_data() | parts)

    def sheet(self, name: str) -> Sheet:
        """One of the file's grids."""
        return next(sheet for sheet in grids(self.document) if sheet.name == name)

    def table_at(self, spot: Spot) -> Table | None:
        """The table whose header, records or totals a cell is among."""
        if spot.sheet is None or spot.row is None:
            return None
        if table := FileIndex.of(self.document).table_with(self.sheet(spot.sheet), spot.row, spot.column or 0):
            return table
        tables = (table for table in tables_in(self.sheet(spot.sheet)) if spot.column in table.headers)
        # With no records under it, a row of words is more likely a label and its value.
        tables = (table for table in tables if table.rows or table.sheet.headed or not table.header_row)
        return next((table for table in tables if table.header_row <= spot.row < table.end), None)

    def in_grid(self, spot: Spot) -> Spot:
        """A value in a list of records as a cell, so that it is found by its record's name and not its position."""
        if spot.key is None or spot.sheet is not None:
            return spot
        for sheet in grids(self.document):
            size = len(sheet.key or ())
            row, field = spot.key[size : size + 1], spot.key[size + 1 :]
            if spot.key[:size] == sheet.key and sheet.fields and (not field or field in sheet.fields):
                return sheet.spot(spot.file, int(row[0]) + 1 if row else 0, sheet.fields.index(field) if field else 0)
        return spot

    def heading(self, section: int) -> str:
        """The heading that a part of a document stands under."""
        return next((each.heading for each in self.document.sections[section::-1] if each.level), "")

    def scopes(self, sheet: Sheet) -> list[dict[str, str]]:
        """The ways to narrow a search to a grid, the likeliest to suit another answer first."""
        if sheet.key is not None:
            return [{"key": key_text(sheet.key)} if sheet.key else {}]
        if sheet.section is not None:
            under = [{"section": heading}] if (heading := self.heading(sheet.section)) else []
            return [*under, {}] if under and self.answer.told(heading) else [{}, *under]
        several = len(self.document.sheets) > 1 or self.document.kind == "database"
        return [{"sheet": sheet.name}] if several else [{}]

    def table_scopes(self, table: Table) -> list[dict[str, str]]:
        """As `scopes`; where a sheet has several tables with these headers, only its title tells this one."""
        scopes = self.scopes(table.sheet)
        twins = sum(set(each.headers.values()) == set(table.headers.values()) for each in tables_in(table.sheet)) > 1
        titled = [scope | {"section": title} for scope in scopes if (title := title_of(table))]
        twins = twins or (bool(titled) and _has_a_twin_beside(table))
        return titled if twins else [*scopes, *titled]

    def decimals(self, table: Table, columns: list[int]) -> int | None:
        """The most that any number in some columns calls for."""
        found = []
        for row, column in product(table.rows[:_MEASURED_ROWS], columns):
            value = value_at(self.document, table, row, column)
            if not value.cell.problem and (number := Reading().number(value)) is not None:
                found.append(sensible_decimals(value, number, self.answer.briefs))
        return max((each for each in found if each is not None), default=None)

    def portable(self, scopes: list[dict[str, str]]) -> list[dict[str, str]]:
        """Scopes, and before them the same without a sheet whose name the agent is never given."""
        unnamed = [
            {key: name for key, name in each.items() if key != "sheet"}
            for each in scopes
            if "sheet" in each and not self.answer.given(each["sheet"])
        ]
        return [*unnamed, *scopes]

    def portable_forms(self, locator: Locator) -> list[Locator]:
        """`portable`, for one locator. An address means nothing without its sheet."""
        if locator.cell or not isinstance(locator.sheet, str) or self.answer.given(locator.sheet):
            return [locator]
        return [locator.model_copy(update={"sheet": None}), locator]

    def title(self, sheet: Sheet) -> str:
        """What a grid is called in a sentence."""
        own = sheet.name if sheet.section is None else self.heading(sheet.section)
        return own if own and self.scopes(sheet) != [{}] else self.file.title

    def section_title(self, spot: Spot) -> str:
        """A title for the criteria picked at a spot. An agent may be told it, so it is never the answer's own prose."""
        named = spot.sheet is not None and self.document.kind == "workbook" and len(self.document.sheets) > 1
        return (named and spot.sheet) or PurePosixPath(self.file.title).stem

    def place(self, spot: Spot) -> PickedPlace | None:
        """The best way to find the value at a spot, tried on the answer itself."""
        spot = self.in_grid(spot)
        value = self.value(spot)
        if value.cell.blank or value.cell.problem:
            return None
        folder = self.answer.folder(self.file)
        meaning = Reading().key(value)
        want: Want = "number" if isinstance(meaning, Decimal) else "date" if isinstance(meaning, Day) else "any"
        for locator, name in self._candidates(spot):
            try:
                found = locate(locator, folder, want=want)
            except EvidenceError:
                continue
            if len(found.values) != 1:
                continue
            (first,) = found.values
            here = first.spot == value.spot or (spot.section is not None and first.text in value.text)
            if here and all(Reading().key(each.values[0]) == Reading().key(first) for each in found.rivals):
                return PickedPlace(first, locator, name)
        return None

    def value(self, spot: Spot) -> Value:
        """What is at a spot: a cell, a value in data, or the part of a line after its label."""
        if spot.sheet is not None and spot.row is not None and spot.column is not None:
            sheet = self.sheet(spot.sheet)
            return Value(sheet.cell(spot.row, spot.column), sheet.spot(spot.file, spot.row, spot.column), self.document)
        if spot.key:
            held = self.held(spot.key)
            return Value(cell_of(None if isinstance(held, list | dict) else held), spot, self.document)
        return Value(Cell((split_label(self.line(spot)) or ("", ""))[1]), spot, self.document)

    def text_at(self, spot: Spot) -> str:
        """The words of a cell or of a paragraph."""
        return self.line(spot) if spot.sheet is None else self.value(spot).cell.text

    def held(self, key: KeyPath) -> Any:
        """What data holds at a path."""
        return next((held for path, held in follow(self.document.data, key_text(key)) if path == key), None)

    def line(self, spot: Spot) -> str:
        """The paragraph at a spot in prose."""
        if spot.section is None or spot.row is None:
            return ""
        return self.document.sections[spot.section].text.split("\n")[spot.row]

    def _candidates(self, spot: Spot) -> Iterator[tuple[Locator, str]]:
        if spot.sheet is not None and spot.row is not None and spot.column is not None:
            yield from self._in_sheet(self.sheet(spot.sheet), self.table_at(spot), spot.row, spot.column)
        if spot.key:
            yield self.locator(key=key_text(spot.key)), key_text(spot.key)
        if spot.section is not None and (halves := split_label(self.line(spot))):
            yield self.locator(label=halves[0]), halves[0]
            heading = self.heading(spot.section)
            yield (
                self.locator(section=heading, label=halves[0]),
                self.say(later("{column} for {row}"), column=halves[0], row=heading),
            )

    def _in_sheet(self, sheet: Sheet, table: Table | None, row: int, column: int) -> Iterator[tuple[Locator, str]]:
        scopes = self.scopes(sheet)
        if table and row != table.header_row and (label := _name_outside(table, row, column)):
            header = header_in_full(table, column)
            name = self.say(later("{column} for {row}"), column=header, row=label)
            yield from ((self.locator(**scope, label=label, column=header), name) for scope in self.table_scopes(table))
        if heading_of(sheet, row):
            yield from self._by_label_and_header(sheet, row, column)
        if table and row != table.header_row:
            header, keys = header_in_full(table, column), self.keys(table)
            # A name that another row repeats may still be the only one that has a value in this column.
            named = keys.of_row(row) or _first_words(table, row)
            if named and column not in named and not keys.is_serial(column):
                parts = {"row": {table.headers[c]: text for c, text in named.items()}, "column": header}
                name = self.say(later("{column} for {row}"), column=header, row=self.row_name(table, named))
                yield from ((self.locator(**scope, **parts), name) for scope in self.table_scopes(table))
        # In a real table a neighbour is no label, and an address depends on the order of the rows.
        if table and row not in table.totals and (sheet.headed or not _may_be_labels(table, row, column)):
            is_named_outside = min(filled(sheet, row, range(column + 1))) < min(table.headers)
            if not sheet.headed and (is_named_outside or row in table.workings):
                yield from self._by_label_and_header(sheet, row, column)
            return
        left = [cell for cell in filled(sheet, row, range(column)).values() if not is_quantity(cell)]
        for cell in [*left[::-1][:2], sheet.cell(row - 1, column)]:
            if (label := cell.text.strip().rstrip(":：")) and not is_quantity(cell):
                yield from ((self.locator(**scope, label=label), label) for scope in scopes)
        yield from self._by_label_and_header(sheet, row, column)
        if sheet.section is None:
            yield (
                self.locator(**scopes[0], cell=address(row, column)),
                self.say(later("Cell {cell}"), cell=address(row, column)),
            )

    def _by_label_and_header(self, sheet: Sheet, row: int, column: int) -> Iterator[tuple[Locator, str]]:
        """As in a statement, whose column of names has no header."""
        beside = list(filled(sheet, row, range(column)).values())
        # With no words to its left, a row may be named by its year.
        left = [cell for cell in beside if not is_quantity(cell)] or list(filter(could_head, beside[:1]))
        left += [Cell(heading)] if (heading := heading_of(sheet, row)) else []
        above = (sheet.cell(r, column) for r in range(row - 1, max(row - PROFILE_ROWS, -1), -1))
        header = next((cell.text.strip() for cell in above if not cell.blank and not is_quantity(cell)), "")
        in_full = " ".join(headings_over(sheet, row, column)[-2:])
        for over in filter(None, dict.fromkeys([header, in_full] if left else [])):
            label = left[-1].text.strip().rstrip(":：")
            name = self.say(later("{column} for {row}"), column=over, row=label)
            yield from ((self.locator(**scope, label=label, column=over), name) for scope in self.scopes(sheet))

    def row_name(self, table: Table, named: dict[int, str]) -> str:
        """What a row is called in a sentence. A bare number says little without its header."""
        return self.answer.listing(
            [f"{table.headers[c]} {text}" if text.isdecimal() else text for c, text in named.items()]
        )

    def keys(self, table: Table) -> Keys:
        """The columns that tell a table's rows apart."""
        sheet = table.sheet
        given = 0
        if self.file.name.startswith(APP):
            given = len(self.answer.document(AnswerFile(self.file.name, at_start=True)).sheet(sheet.name).rows)
        return sheet.once(("keys", table.header_row, *table.headers), lambda: Keys(self.document, table, given))


def header_in_full(table: Table, column: int) -> str:
    """A column's header and, where others have the same, the one over it too: 'Feb End Balance'."""
    header = table.headers[column]
    if list(table.headers.values()).count(header) == 1:
        return header
    return " ".join(headings_at(table.sheet, table.header_row, column)[-2:])


def _name_outside(table: Table, row: int, column: int) -> str:
    """The words that open a row, where no header stands over them."""
    for at, cell in list(filled(table.sheet, row, range(max(min(table.headers) - 1, 0), column)).items())[:1]:
        if table.sheet.cell(table.header_row, at).blank and not is_quantity(cell):
            return cell.text.strip().rstrip(":：")
    return ""


def _first_words(table: Table, row: int) -> dict[int, str]:
    cells = ((column, table.cell(row, column)) for column in list(table.headers)[:2])
    return dict([(column, cell.text.strip()) for column, cell in cells if not cell.blank and not is_quantity(cell)][:1])


def _has_a_twin_beside(table: Table) -> bool:
    """Whether another table on its rows has all its headers, but for a year or a name in the corner."""
    beside = (each for each in tables_in(table.sheet) if each.header_row == table.header_row and each is not table)
    own = list(table.headers.values())
    return any(list(each.headers.values())[1:] == own[1:] and each.headers != table.headers for each in beside)


def _may_be_labels(table: Table, row: int, column: int) -> bool:
    """Whether a cell may be a labelled value: under a single row of labels, or in the second of two columns."""
    if len(table.rows) == 1 and row in table.rows:
        return True
    return len(table.headers) == 2 and column == max(table.headers)


def key_text(key: KeyPath) -> str:
    """A path in data as a locator's `key`."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in key).removeprefix(".")
