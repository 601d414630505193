"""Excel workbooks. calamine reads the values; the formulas, formats, comments and hidden flags are scanned here.

openpyxl would give them all, but takes longer to import than grading a level does, and reads eight times slower.
"""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, pairwise
from pathlib import Path
from xml.etree.ElementTree import Element
from xml.parsers import expat

from studio.evidence import limits
from studio.evidence.document import Aside, Cell, Document, Sheet, column_letters, parse_address, parse_range
from studio.evidence.errors import Corrupt
from studio.evidence.formats import package
from studio.evidence.formats.workbook import annotated, stored_sheets
from studio.evidence.worker import apart

Place = tuple[int, int]

_BUILT_IN = {1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 49: "@"}
_BUILT_IN |= dict.fromkeys([5, 6, 37, 38, 41, 42], "#,##0;(#,##0)")
_BUILT_IN |= dict.fromkeys([7, 8, 39, 40, 43, 44], "#,##0.00;(#,##0.00)")
_BUILT_IN |= dict.fromkeys([14, 15, 16, 17, 27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58], "yyyy-mm-dd")
_BUILT_IN |= {20: "h:mm", 21: "h:mm:ss", 22: "yyyy-mm-dd h:mm"}


def read_xlsx(path: Path, name: str, calculate: bool) -> Document:
    """A workbook as Excel would show it on opening: formulas whose results are missing or not final are calculated."""
    document, pending = read_stored(path, name)
    if not (pending and calculate):
        return document
    from studio.evidence.formulas import with_results

    return with_results(document, path, pending)


def read_stored(path: Path, name: str) -> tuple[Document, dict[str, list[Place]]]:
    """A workbook with only its stored results and, by sheet, the formulas that Excel would calculate on opening."""
    with package.open_zip(path) as archive:
        main, book = package.main_part(archive, "workbook")
        parts = package.related(archive, main)
        formats = next((_formats(archive, part) for kind, part in parts.values() if kind == "styles"), [])
        longest = _longest_shared_text(archive)
        scans, cells = {}, 0
        for title, part in _worksheets(book, parts):
            if title in scans:
                raise Corrupt(f"it has two sheets called {title}")
            scans[title] = _Scan(formats, cells).run(archive, part)
            cells = scans[title].count
        names = tuple(
            Aside("defined name", each.text or "", each.get("name", ""))
            for each in book.iterfind("{*}definedNames/{*}definedName")
        )
        boxes = tuple(aside for scan in scans.values() for aside in scan.boxes)
        metadata, pictures = package.properties(archive), package.pictures(archive, path)
    # calamine copies a shared text into every cell that uses it, so a small file can stand for gigabytes.
    risky = cells * longest > 4 * limits.TEXT_BYTES
    stored = apart("formats.workbook.stored_sheets", path, set(scans)) if risky else stored_sheets(path, set(scans))
    sheets = tuple(scans[sheet.name].apply(sheet) for sheet in stored)
    # Programs that cannot calculate store 0 or nothing, and ask Excel to calculate everything on opening.
    afresh = package.attribute(book.find("{*}calcPr"), "fullCalcOnLoad") in ("1", "true")
    afresh = afresh or any(scan.formulas.keys() - scan.stored for scan in scans.values())
    pending = {title: list(scan.formulas) for title, scan in scans.items() if afresh and scan.formulas}
    return Document(name, "workbook", sheets, metadata=metadata, asides=names + boxes, pictures=pictures), pending


def _longest_shared_text(archive: zipfile.ZipFile) -> int:
    names = [name.replace("\\", "/").casefold() for name in archive.namelist()]
    if len(set(names)) < len(names):
        raise Corrupt("it has two parts of one name")
    longest = 0
    for name in (name for name in archive.namelist() if name.casefold().endswith("sharedstrings.xml")):
        with package.open_member(archive, name, limits.PART_BYTES) as stream:
            data = stream.read(limits.PART_BYTES)
        limits.require_within(data.count(b"si>"), 2 * limits.CELLS, "texts")
        ends = chain([0], (found.end() for found in re.finditer(b"</si>", data)), [len(data)])
        longest = max(longest, max(end - start for start, end in pairwise(ends)))
    return longest


def named_tables(path: Path) -> list[tuple[str, str, tuple[int, int, int, int], list[str], bool]]:
    """The tables that formulas such as SUM(Sales[Amount]) refer to, which the calculator does not load itself."""
    found = []
    with package.open_zip(path) as archive:
        main, book = package.main_part(archive, "workbook")
        for title, part in _worksheets(book, package.related(archive, main)):
            for kind, other in package.related(archive, part).values():
                table = package.part_xml(archive, other) if kind == "table" else Element("none")
                if (area := parse_range(table.get("ref", ""))) and table.get("headerRowCount") != "0":
                    headers = [column.get("name", "") for column in table.iterfind("{*}tableColumns/*")]
                    found.append(
                        (table.get("displayName", ""), title, area, headers, table.get("totalsRowCount") == "1")
                    )
    return found


def _worksheets(book: Element, parts: dict[str, tuple[str, str]]) -> Iterator[tuple[str, str]]:
    for entry in book.iterfind("{*}sheets/{*}sheet"):
        kind, part = parts.get(package.attribute(entry, "id"), ("", ""))
        if not kind:
            raise Corrupt(f"its sheet {entry.get('name')} is missing")
        if kind == "worksheet":
            yield entry.get("name", ""), part


def _formats(archive: zipfile.ZipFile, part: str) -> list[str]:
    styles = package.part_xml(archive, part)
    codes = {str(id): code for id, code in _BUILT_IN.items()}
    codes |= {each.get("numFmtId", ""): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
    found = [codes.get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/{*}xf")]
    return ["" if code.casefold() == "general" else code for code in found]


@dataclass
class _Scan:
    """One pass over a sheet's XML, which also keeps calamine from a sheet that would exhaust memory."""

    codes: list[str]
    count: int
    formats: dict[int, dict[int, str]] = field(default_factory=dict)
    formulas: dict[Place, str] = field(default_factory=dict)
    stored: set[Place] = field(default_factory=set)
    comments: dict[Place, str] = field(default_factory=dict)
    boxes: list[Aside] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merged: list[tuple[int, int, int, int]] = field(default_factory=list)

    def run(self, archive: zipfile.ZipFile, part: str) -> "_Scan":
        self._parser = parser = expat.ParserCreate()
        self._row = self._column = -1
        self._bottom = self._right = self._tags = 0
        self._cell: dict[str, str] = {}
        self._columns: dict[str, int] = {}
        self._shared: dict[str, tuple[Place, str]] = {}
        parser.StartElementHandler = self._start
        parser.StartDoctypeDeclHandler = _refuse_doctype
        parser.buffer_text = True
        try:
            with package.open_member(archive, part, limits.PART_BYTES) as stream:
                while piece := stream.read(2**20):
                    self._tags += piece.count(b"<")
                    limits.require_within(self._tags, 8 * limits.CELLS, "XML tags in a sheet")
                    parser.Parse(piece)
                    limits.require_within(self.count, limits.CELLS, "cells")
                parser.Parse(b"", True)
        except (expat.ExpatError, ValueError, LookupError) as error:
            raise Corrupt(f"its part {part} is damaged ({error})") from None
        limits.require_within((self._bottom + 1) * (self._right + 1), 3 * limits.CELLS, "cells, counting blank ones")
        for kind, other in package.related(archive, part).values():
            if kind in ("comments", "threadedComment", "drawing"):
                self._annotations(archive, kind, other)
        return self

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if ":" in tag:
            # The formulas of validations and sparklines are in no cell.
            tag = "" if tag == "xm:f" else tag.partition(":")[2]
        if tag == "c":
            self._cell = attributes
            letters = attributes.get("r", "").rstrip("0123456789")
            if letters and letters not in self._columns:
                self._columns[letters] = (parse_address(letters + "1") or (0, limits.CELLS))[1]
            self._column = self._columns[letters] if letters else self._column + 1
            self._row = int(attributes["r"][len(letters) :]) - 1 if letters else self._row
        elif tag in ("v", "is"):
            self._content()
            if self.formulas and (self._row, self._column) in self.formulas:
                self._result()
        elif tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 2)) - 1, -1
            if attributes.get("hidden") in ("1", "true"):
                self.hidden_rows.add(self._row)
        elif tag == "f":
            self._content()
            self._formula(attributes)
        elif tag == "col" and attributes.get("hidden") in ("1", "true"):
            self.hidden_columns.update(range(max(0, int(attributes["min"]) - 1), min(int(attributes["max"]), 16384)))
        elif tag == "mergeCell" and (area := parse_range(attributes.get("ref", ""))):
            self.count += min(area[2] - area[0], 1000) + 1
            self.merged.append(area)

    def _content(self) -> None:
        if self._row < 0 or self._column < 0:
            raise ValueError("a value is in no cell")
        self.count += 1
        self._bottom, self._right = max(self._bottom, self._row), max(self._right, self._column)
        if (style := self._cell.get("s")) and int(style) < len(self.codes) and (code := self.codes[int(style)]):
            self.formats.setdefault(self._row, {})[self._column] = code

    def _formula(self, attributes: dict[str, str]) -> None:
        place = (self._row, self._column)
        parts: list[str] = []
        self.count += 2

        def end(tag: str) -> None:
            self._parser.CharacterDataHandler = self._parser.EndElementHandler = None
            text, group = "".join(parts), attributes.get("si", "")
            if attributes.get("t") == "shared":
                text = _moved(*self._shared.setdefault(group, (place, text)), place)
            self.formulas[place] = "=" + text.removeprefix("=")
            if attributes.get("t") == "array" and (area := parse_range(attributes.get("ref", ""))):
                rows, columns = range(area[0], area[2] + 1), range(area[1], area[3] + 1)
                limits.require_within(self.count + len(rows) * columns.stop, limits.CELLS, "cells")
                self.count += len(rows) * len(columns)
                self.formulas.update({(r, c): self.formulas[place] for r in rows for c in columns})

        self._parser.CharacterDataHandler, self._parser.EndElementHandler = parts.append, end

    def _result(self) -> None:
        place = (self._row, self._column)
        if self._cell.get("t") in ("str", "inlineStr"):
            self.stored.add(place)

        def end(tag: str) -> None:
            self._parser.CharacterDataHandler = self._parser.EndElementHandler = None

        self._parser.CharacterDataHandler, self._parser.EndElementHandler = lambda _: self.stored.add(place), end

    def _annotations(self, archive: zipfile.ZipFile, kind: str, part: str) -> None:
        root = package.part_xml(archive, part)
        if kind == "drawing":
            boxes = ("\n".join("".join(line.itertext()) for line in box) for box in root.iterfind(".//{*}txBody"))
            self.boxes += [Aside("text box", text.strip()) for text in boxes if text.strip()]
        for comment in (*root.iterfind(".//{*}comment"), *root.iterfind("{*}threadedComment")):
            place, text = (
                parse_address(comment.get("ref", "")),
                "".join(word for part in comment.iterfind("{*}text") for word in part.itertext()).strip(),
            )
            if place and text not in self.comments.get(place, ""):
                self.comments[place] = f"{self.comments.get(place, '')}\n{text}".strip()
                self.count += place[1] + 1
                limits.require_within(self.count + place[0], limits.CELLS, "cells")

    def apply(self, sheet: Sheet) -> Sheet:
        """The sheet with what was scanned put on its cells."""
        changes = {place: {"formula": text} for place, text in self.formulas.items()}
        for place, text in self.comments.items():
            changes.setdefault(place, {})["comment"] = text
        rows = list(annotated(sheet, changes).rows)
        for r, codes in self.formats.items():
            if r < len(rows):
                rows[r] = tuple([formatted(cell, codes[c]) if c in codes else cell for c, cell in enumerate(rows[r])])
        shut_rows, shut_columns = frozenset(self.hidden_rows), frozenset(self.hidden_columns)
        return Sheet(sheet.name, tuple(rows), sheet.hidden, shut_rows, shut_columns, tuple(self.merged))


def formatted(cell: Cell, code: str) -> Cell:
    """A cell with its number format. One like 00000 is how a code keeps its leading zeros."""
    padded = isinstance(cell.value, int | float) and len(code) > 1 and not code.strip("0") and cell.text.isdigit()
    return Cell(cell.text.zfill(len(code)) if padded else cell.text, cell.value, cell.formula, code, cell.comment)


def _moved(origin: Place, formula: str, place: Place) -> str:
    """A shared formula as it reads in another cell. Only people read this; the calculator has its own."""

    def move(found: re.Match[str]) -> str:
        at = parse_address(found[0]) if found[2] else None
        if at is None:
            return found[0]
        row, column = (at[i] + (0 if found[fixed] else place[i] - origin[i]) for i, fixed in ((0, 3), (1, 1)))
        return f"{found[1]}{column_letters(max(column, 0))}{found[3]}{row + 1}"

    return re.sub(r""""[^"]*"|'[^']*'|(?<![\w.])(\$?)([A-Z]{1,3})(\$?)[0-9]+(?![\w(!])""", move, formula)


def _refuse_doctype(*declaration: object) -> None:
    raise Corrupt("a sheet declares XML entities")
