"""An xlsx workbook as its file stores it: calamine's values, joined with each sheet's scan, comments and drawings."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from studio.base.language import later, t
from studio.evidence import limits
from studio.evidence.addresses import CellArea, parse_address, parse_range
from studio.evidence.document import Aside, Document, Sheet
from studio.evidence.errors import Corrupt
from studio.evidence.formats.drawings import sheet_drawings
from studio.evidence.formats.office import OfficeFile, RelatedPart, open_office
from studio.evidence.formats.workbooks.references import NamedTable
from studio.evidence.formats.workbooks.scan import Allowances, Looks, SheetScan
from studio.evidence.formats.workbooks.unseen import Struck, struck_shared_texts, struck_styles
from studio.evidence.formats.workbooks.values import Address, Formats, Place, annotated, stored_sheets
from studio.evidence.formats.xmltree import XML_ERRORS, outermost, text_of
from studio.evidence.shown import is_invisible
from studio.evidence.worker import in_worker

_BUILT_IN = {1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 49: "@"}
_BUILT_IN |= dict.fromkeys([5, 6, 37, 38, 41, 42], "#,##0;(#,##0)")
_BUILT_IN |= dict.fromkeys([7, 8, 39, 40, 43, 44], "#,##0.00;(#,##0.00)")
_BUILT_IN |= dict.fromkeys([14, 27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58], "yyyy-mm-dd")
_BUILT_IN |= {15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM"}
_BUILT_IN |= {20: "h:mm", 21: "h:mm:ss", 22: "yyyy-mm-dd h:mm"}
_LONGEST_FORMAT = 255
"""Excel's own limit."""


class StoredWorkbook(NamedTuple):
    """A workbook with only the results that its file holds."""

    path: Path
    document: Document
    formulas: dict[str, dict[Place, str]]
    """By sheet and place."""
    arrays: dict[str, dict[Place, CellArea]]
    tables: list[NamedTable]
    names: dict[tuple[str, str], str]
    """What each defined name stands for, by its sheet (or '' for all) and itself."""
    struck: dict[Address, Struck | None]
    invisible: dict[Address, str]
    """The format of each cell that may show nothing."""
    filtering: list[str]
    """The sheets on which a filter has a condition."""
    rounds_as_shown: bool
    """Whether Excel was told to calculate with values as they are displayed."""
    follows_lotus: bool
    """Whether it was told to calculate as Lotus 1-2-3 did, which takes any text for 0."""
    unfinished: bool
    """Whether Excel would calculate it on opening."""


def read_stored(path: Path, name: str) -> StoredWorkbook:
    """Read a workbook without calculating it."""
    with open_office(path) as file:
        main, book = file.main_part("workbook")
        parts, allowed = file.related(main), Allowances()
        longest, looks = _longest_shared_text(file), _looks(file, parts)
        sheets = {title: _Worksheet(file, title, part, looks, allowed) for title, part in worksheets(book, parts)}
        asides = (
            *(Aside("defined name", each.text or "", each.get("name", "")) for each in book.findall("definedNames/*")),
            *(aside for sheet in sheets.values() for aside in sheet.asides),
            *file.links(),
        )
        drawn = sheet_drawings(file, book, parts)
        metadata, pictures = file.properties(), file.pictures()
    scans = {title: sheet.scan for title, sheet in sheets.items()}
    formats = {title: scan.formats for title, scan in scans.items()}
    # calamine copies a shared text into every cell that uses it, so a small file can stand for gigabytes.
    risky = sum(scan.count for scan in scans.values()) * longest > 4 * limits.TEXT_BYTES
    # Under another name it might be sent to other sheets than those that were scanned.
    risky = risky or main != "xl/workbook.xml"
    values = in_worker(stored_sheets, path, formats) if risky else stored_sheets(path, formats)
    if [sheet.name for sheet in values] != list(sheets):
        raise Corrupt(t("its list of sheets is damaged"))
    joined = tuple(sheets[sheet.name].joined_with(sheet, allowed.blanks) for sheet in values)
    # Programs that cannot calculate store 0 or nothing, and ask Excel to calculate everything on opening.
    asks = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.findall("calcPr"))
    return StoredWorkbook(
        path,
        drawn.on(Document(name, "workbook", joined, metadata=metadata, asides=asides, pictures=pictures)),
        {title: scan.formulas for title, scan in scans.items() if scan.formulas},
        {title: scan.arrays for title, scan in scans.items()},
        [table for sheet in sheets.values() for table in sheet.tables],
        _defined_names(book),
        {(title, *place): struck for title, scan in scans.items() for place, struck in scan.struck.items()},
        _invisible(formats, looks),
        [title for title, scan in scans.items() if scan.filters_by_value],
        any(each.get("fullPrecision") in ("0", "false") for each in book.findall("calcPr")),
        any(scan.follows_lotus for scan in scans.values()),
        asks or any(scan.formulas.keys() - scan.stored for scan in scans.values()),
    )


class _Worksheet:
    """A sheet's scan, and the parts that hang on the sheet."""

    def __init__(self, file: OfficeFile, title: str, name: str, looks: Looks, allowed: Allowances) -> None:
        try:
            with file.open(name) as stream:
                self.scan = SheetScan(stream, looks, allowed)
        except XML_ERRORS as error:
            raise Corrupt(t("its part {name} is damaged ({error})", name=name, error=error)) from None
        self.asides = [Aside("hidden text", text, title) for text in self.scan.margins if text]
        self.comments: dict[Place, list[str]] = {}
        self.tables: list[NamedTable] = []
        for kind, other in file.related(name).values():
            if kind in ("comments", "threadedComment"):
                self._add_comments(file.xml(other))
            elif kind == "table":
                self._add_table(file.xml(other), title)

    def _add_comments(self, root: Element) -> None:
        for comment in outermost(root, "comment", "threadedComment"):
            if place := parse_address(comment.get("ref", "")):
                self.comments.setdefault(place, []).append("".join(map(text_of, comment.findall("text"))))

    def _add_table(self, table: Element, sheet: str) -> None:
        self.scan.filtered |= table.find("autoFilter") is not None
        self.scan.filters_by_value |= table.find("autoFilter/filterColumn/*") is not None
        if area := parse_range(table.get("ref", "")):
            # A header's line break is stored as _x000a_.
            headers = [re.sub("_x000[adAD]_", " ", each.get("name", "")) for each in table.findall("tableColumns/*")]
            has_header, has_totals = table.get("headerRowCount") != "0", table.get("totalsRowCount") == "1"
            self.tables.append(NamedTable(table.get("displayName", ""), sheet, area, headers, has_header, has_totals))

    def joined_with(self, values: Sheet, growth: limits.Allowance) -> Sheet:
        scan = self.scan
        changes = {
            (r, c): {"formula": formula, "format": scan.formats.get(r, {}).get(c, "")}
            for (r, c), formula in scan.formulas.items()
        }
        for place, texts in self.comments.items():
            # Excel repeats a thread in one plain comment, for programs that know no threads.
            longest = max(texts, key=len)
            whole = len(texts) < 100 and all(text in longest for text in texts)
            changes.setdefault(place, {})["comment"] = longest if whole else "\n".join(texts).strip()
        return replace(
            annotated(values, changes, growth),
            hidden_rows=frozenset(scan.hidden_rows),
            hidden_columns=frozenset(scan.hidden_columns),
            filtered=scan.filtered and bool(scan.hidden_rows),
            merged=tuple(scan.merged),
        )


def worksheets(book: Element, parts: dict[str, RelatedPart]) -> Iterator[tuple[str, str]]:
    """Each worksheet's title and the name of its part."""
    titles: set[str] = set()
    for entry in book.findall("sheets/sheet"):
        title, part = entry.get("name", ""), parts.get(entry.get("id", ""))
        if part is None:
            raise Corrupt(t("its sheet {title} is missing", title=title))
        if title in titles:
            raise Corrupt(t("it has two sheets called {title}", title=title))
        titles.add(title)
        limits.require_within(len(titles), limits.TABLES, later("{n} sheets"))
        if part.kind == "worksheet":
            yield title, part.name


def _defined_names(book: Element) -> dict[tuple[str, str], str]:
    titles = {str(n): entry.get("name", "") for n, entry in enumerate(book.findall("sheets/sheet"))}
    return {
        (titles.get(each.get("localSheetId", ""), ""), each.get("name", "")): (each.text or "").removeprefix("=")
        for each in book.findall("definedNames/*")
    }


def _looks(file: OfficeFile, parts: dict[str, RelatedPart]) -> Looks:
    named = {part.kind: part.name for part in parts.values()}
    styles = file.xml_if_any(named.get("styles", ""))
    texts = struck_shared_texts(file, named["sharedStrings"]) if "sharedStrings" in named else {}
    return Looks(_format_codes(styles), struck_styles(styles), texts)


def _invisible(formats: Mapping[str, Formats], looks: Looks) -> dict[Address, str]:
    codes = {code for code in looks.codes.values() if is_invisible(code, text=False) or is_invisible(code, text=True)}
    if not codes:
        return {}
    rows = ((title, r, row) for title, sheet in formats.items() for r, row in sheet.items())
    return {(title, r, c): code for title, r, row in rows for c, code in row.items() if code in codes}


def _format_codes(styles: Element) -> dict[str, str]:
    """The number format of each style that has one, by the style's number."""
    codes = {str(id): code for id, code in _BUILT_IN.items()}
    codes |= {each.get("numFmtId", ""): each.get("formatCode", "") for each in styles.findall("numFmts/numFmt")}
    used = (codes.get(style.get("numFmtId", ""), "")[:_LONGEST_FORMAT] for style in styles.findall("cellXfs/xf"))
    return {str(number): code for number, code in enumerate(used) if code.casefold() not in ("", "general")}


def _longest_shared_text(file: OfficeFile) -> int:
    longest = 0
    for name in (name for name in file.names if name.casefold().endswith("sharedstrings.xml")):
        data = file.read(name)
        limits.require_within(data.count(b"si>"), 2 * limits.CELLS, later("{n} texts"))
        ends = chain([0], (found.end() for found in re.finditer(b"</si>", data)), [len(data)])
        longest = max(longest, max(end - start for start, end in pairwise(ends)))
    return longest
