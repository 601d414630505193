"""Turning a stored workbook into a bare one: the same formulas, in the spelling that every engine reads alike."""

import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from functools import cached_property, lru_cache
from xml.etree.ElementTree import Element

from studio.base.language import later
from studio.evidence.addresses import CellArea, parse_address
from studio.evidence.errors import EvidenceError
from studio.evidence.formats.office import open_office
from studio.evidence.formats.workbooks.bare import BareFormula, BareWorkbook, Plain, plain
from studio.evidence.formats.workbooks.references import (
    LAST_ROW,
    Names,
    UnreadableFormula,
    area_of,
    area_text,
    functions_in,
    unquoted,
    with_areas,
)
from studio.evidence.formats.workbooks.stored import StoredWorkbook
from studio.evidence.formats.workbooks.values import Address
from studio.evidence.limits import text_allowance

_USES = later("its formula uses {name}, which cannot be calculated here")
_ABOUT_THE_FILE = {"CELL", "INFO", "FORMULATEXT", "ISFORMULA", "SHEET", "SHEETS", "GETPIVOTDATA", "WEBSERVICE", "DDE"}
"""They ask about formats, formulas or the world outside, of which a bare workbook has nothing."""
_NOTICE_EMPTY_ROWS = {"ROW", "ROWS", "COUNTBLANK", "COUNTIF", "COUNTIFS", "SUMPRODUCT", "OFFSET", "ISBLANK", "LOOKUP"}
_ON_A_SHEET = r"('(?:[^']|'')++'!)?"
_ONE_RANGE = re.compile(_ON_A_SHEET + r"(?:\$[A-Z]+\$\d+:?)++|" + _ON_A_SHEET + r"[A-Z]+\d+:[A-Z]+\d+")
_SPILLED = re.compile(rf"_xlfn\.ANCHORARRAY\({_ON_A_SHEET}(\$?[A-Z]+\$?\d+)\)")
_SINGLE_CELL = re.compile(rf"_xlfn\.SINGLE(?=\({_ON_A_SHEET}\$?[A-Z]+\$?\d+\))")
_PERCENT_CRITERION = re.compile(r'"(<=?|>=?|<>|=)(-?\d{1,15}(?:\.\d{1,15})?)%"(?=\s*[,)])')
_SUBTOTAL = re.compile(r"\bSUBTOTAL\(\s*(\d\d?)\s*,", re.IGNORECASE)


def bare_workbook(book: StoredWorkbook) -> tuple[BareWorkbook, dict[Address, str]]:
    """What the engines are given, and the formulas that they cannot be, each with the reason."""
    bare = BareWorkbook({sheet.name: sheet.hidden_rows for sheet in book.document.sheets})
    for sheet in book.document.sheets:
        for r, row in enumerate(sheet.rows):
            bare.values |= {
                (sheet.name, r, c): plain(cell) for c, cell in enumerate(row) if cell.text and not cell.formula
            }
    called = {name: name for name in bare.hidden_rows}
    for name, values in _linked_sheets(book):
        own = called[name] = f"Sheet {len(called)} of another file"
        bare.hidden_rows[own] = frozenset()
        bare.values |= {(own, *place): value for place, value in values.items()}
    speller, unreadable, characters = _Speller(book, bare, Names(called, book.names, book.tables)), {}, text_allowance()
    for title, formulas in book.formulas.items():
        for place, formula in formulas.items():
            array = book.arrays[title].get(place)
            try:
                text = speller.spelled(formula[1:], (title, *(array[:2] if array else place)), array is not None)
            except UnreadableFormula as error:
                text, unreadable[title, *place] = "NA()", str(error)
            characters.spend(len(text))
            bare.formulas[title, *place] = BareFormula(text, array)
    return bare, unreadable


def spelled_for_engines(formula: str) -> str:
    """What any formula needs, whatever workbook it is in. Raises `UnreadableFormula`."""
    functions = functions_in(formula)
    if outside := functions & _ABOUT_THE_FILE:
        raise UnreadableFormula(_USES.format(name=min(outside)))
    # Both libraries take the criterion ">10%" for a text.
    if '%"' in formula and any(name.endswith(("IF", "IFS")) and name not in ("IF", "IFS") for name in functions):
        return _PERCENT_CRITERION.sub(lambda found: f'"{found[1]}{Decimal(found[2]).scaleb(-2):f}"', formula)
    return formula


class _Speller:
    def __init__(self, book: StoredWorkbook, bare: BareWorkbook, names: Names) -> None:
        self._book, self._bare, self._names = book, bare, names
        self._height = max([*(len(sheet.rows) for sheet in book.document.sheets), *(at[1] + 1 for at in bare.values)])
        # The cells of an array all ask for the same.
        self.spelled = lru_cache(maxsize=1)(self._spelled)

    def _spelled(self, formula: str, at: Address, is_array: bool) -> str:
        if self._book.rounds_as_shown:
            raise UnreadableFormula(
                later("its workbook calculates with values as they are shown, which cannot be done here")
            )
        if not formula.strip():
            raise UnreadableFormula(later("it is part of a what-if table, which cannot be calculated here"))
        formula = self._names.spelled_out(formula, *at)
        functions = functions_in(formula)
        if not functions:
            return formula if is_array or ":" not in formula else with_areas(formula, lambda area: _met(area, at))
        formula = spelled_for_engines(formula)
        if "SINGLE" in functions:
            formula = _SINGLE_CELL.sub("", formula)
        if "ANCHORARRAY" in functions:
            formula = _SPILLED.sub(lambda found: self._spilled(found, at[0]), formula)
        if "INDIRECT" in functions:
            self._prepare_for_indirect(formula)
        if "SUBTOTAL" in functions and self._reads_filtered(formula, at[0]):
            # Every kind of SUBTOTAL leaves out what a filter hides, and the kinds from 101 on leave out any hidden row.
            formula = _SUBTOTAL.sub(lambda found: f"SUBTOTAL({int(found[1]) + 100},", formula)
        reaches_further = "INDEX" in functions and "MATCH" not in functions
        if is_array or reaches_further or functions & _NOTICE_EMPTY_ROWS:
            return formula
        return with_areas(formula, self._clipped)

    def _clipped(self, area: CellArea) -> CellArea:
        """IronCalc takes a second to look through the million rows of A:C, each time."""
        return area._replace(bottom=self._height) if area.bottom == LAST_ROW and area.top < self._height else area

    def _spilled(self, found: re.Match[str], own_sheet: str) -> str:
        arrays = self._book.arrays.get(unquoted(found[1]) if found[1] else own_sheet, {})
        area = arrays.get(area_of(found[2])[:2])
        return (found[1] or "") + area_text(area) if area else found[0]

    def _reads_filtered(self, formula: str, own_sheet: str) -> bool:
        if "!" not in formula:
            return own_sheet in self._book.filtering
        return any(name.replace("'", "''") + "'!" in formula for name in self._book.filtering)

    def _prepare_for_indirect(self, formula: str) -> None:
        """A text may turn out to be any name. The parts of a table, though, are known to no engine."""
        if "[" in formula or self._texts_name_tables:
            raise UnreadableFormula(_USES.format(name="INDIRECT"))
        self._bare.names = self._named_ranges

    @cached_property
    def _texts_name_tables(self) -> bool:
        texts = [text.casefold() for text in self._bare.values.values() if isinstance(text, str) and "[" in text]
        return any(text.partition("[")[0] in {table.name.casefold() for table in self._book.tables} for text in texts)

    @cached_property
    def _named_ranges(self) -> dict[str, str]:
        ranges = {}
        for sheet, name in [*self._book.names, *(("", table.name) for table in self._book.tables)]:
            with suppress(UnreadableFormula):
                meaning = self._names.spelled_out(name, sheet, 0, 0)
                if _ONE_RANGE.fullmatch(meaning) and not name.startswith("_xl"):
                    prefix, _, area = meaning.rpartition("!")
                    ranges[name.casefold()] = prefix + "!" + re.sub(r"\$?([A-Z]+)\$?", r"$\1$", area)
        return ranges


def _met(area: CellArea, at: Address) -> CellArea:
    """Where one value is due, Excel takes the cell of a row or a column that is in line with the formula."""
    _, row, column = at
    if area.left == area.right and area.top <= row <= area.bottom:
        return area._replace(top=row, bottom=row)
    if area.top == area.bottom and area.left <= column <= area.right:
        return area._replace(left=column, right=column)
    return area


def _linked_sheets(book: StoredWorkbook) -> Iterator[tuple[str, dict[tuple[int, int], Plain]]]:
    """The values that the file keeps of other workbooks' sheets, which Excel too uses until it is told to update."""
    formulas = (text for each in book.formulas.values() for text in each.values())
    used = set(re.findall(r"\[(\d{1,3})\]", "\n".join([*formulas, *book.names.values()])))
    if not used:
        return
    with suppress(EvidenceError), open_office(book.path) as file:
        main, root = file.main_part("workbook")
        parts = file.related(main)
        for number, link in enumerate(root.findall("externalReferences/*"), 1):
            if str(number) not in used or not (part := parts.get(link.get("id", ""))):
                continue
            other = file.xml(part.name)
            titles = {str(n): each.get("val", "") for n, each in enumerate(other.iter("sheetName"))}
            for sheet in other.iter("sheetData"):
                if (title := titles.get(sheet.get("sheetId", ""))) and (values := _kept_values(sheet)):
                    yield f"[{number}]{title}", values


def _kept_values(sheet: Element) -> dict[tuple[int, int], Plain]:
    values: dict[tuple[int, int], Plain] = {}
    for cell in sheet.iter("cell"):
        place, text, kind = parse_address(cell.get("r", "")), cell.findtext("v"), cell.get("t", "n")
        if not place or not text:
            continue
        if kind == "n" and re.fullmatch(r"-?\d{1,20}(?:\.\d+)?(?:E[+-]?\d\d?)?", text, re.IGNORECASE):
            values[place] = float(text)
        else:
            values[place] = text == "1" if kind == "b" else text
    return values
