"""What calamine leaves out of an OpenDocument spreadsheet: formulas, comments and hidden rows."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

from studio.evidence import limits
from studio.evidence.document import Document, Sheet
from studio.evidence.formats import package
from studio.evidence.formats.package import attribute, local_name
from studio.evidence.formats.workbook import annotated, read_workbook


def read_ods(path: Path, name: str) -> Document:
    """A formula with no stored result cannot be calculated in this format, and is marked so."""
    with package.open_zip(path) as archive:
        tables = {
            attribute(each, "name"): each for each in package.part_xml(archive, "content.xml").iterfind(".//{*}table")
        }
        about = package.part_xml(archive, "meta.xml").iterfind("{*}meta/*") if "meta.xml" in archive.namelist() else ()
        metadata = {attribute(each, "name") or local_name(each.tag): each.text for each in about if each.text}
    sheets = tuple(
        _annotate(sheet, tables[sheet.name]) if sheet.name in tables else sheet
        for sheet in read_workbook(path, name).sheets
    )
    return Document(name, "workbook", sheets, metadata=metadata)


def _numbered(elements: Iterator[Element], repeats: str) -> Iterator[tuple[range, Element]]:
    at = 0
    for element in elements:
        size = _count(element, repeats)
        yield range(at, at + size), element
        at += size


def _count(element: Element, name: str) -> int:
    text = attribute(element, name)
    return int(text) if re.fullmatch("[1-9][0-9]{0,8}", text) else 1


def _annotate(sheet: Sheet, table: Element) -> Sheet:
    changes: dict[tuple[int, int], dict[str, str]] = {}
    hidden: set[int] = set()
    merged = []
    for rows, row in _numbered(table.iterfind(".//{*}table-row"), "number-rows-repeated"):
        if attribute(row, "visibility", "visible") != "visible":
            hidden.update(range(rows.start, min(rows.stop, len(sheet.rows))))
        for columns, cell in _numbered(iter(row), "number-columns-repeated"):
            if notes := _notes(cell):
                limits.require_within(rows.stop * columns.stop + len(changes), limits.CELLS, "cells")
                changes.update({(r, c): notes for r in rows for c in columns})
            down, across = _count(cell, "number-rows-spanned"), _count(cell, "number-columns-spanned")
            if down > 1 or across > 1:
                merged.append((rows.start, columns.start, rows.start + down - 1, columns.start + across - 1))
    numbered = _numbered(table.iterfind(".//{*}table-column"), "number-columns-repeated")
    shut = (span for span, column in numbered if attribute(column, "visibility", "visible") != "visible")
    columns_hidden = frozenset(c for span in shut for c in range(span.start, min(span.stop, sheet.width)))
    return replace(
        annotated(sheet, changes), hidden_rows=frozenset(hidden), hidden_columns=columns_hidden, merged=tuple(merged)
    )


def _notes(cell: Element) -> dict[str, str]:
    notes = {}
    if formula := attribute(cell, "formula"):
        # 'of:=SUM([.A1:.A2])' is shown as people type it.
        typed = re.sub(r"\[\$?([^\].]*)\.([^\]]*)\]", _reference, formula.partition("=")[2])
        notes["formula"] = f"={typed}"
        if not attribute(cell, "value-type") and cell.find("{*}p") is None:
            notes["problem"] = "its formula has no stored result, and only xlsx files can be calculated"
    if comment := "\n".join("".join(line.itertext()) for line in cell.iterfind("{*}annotation/{*}p")):
        notes["comment"] = comment
    return notes


def _reference(found: re.Match[str]) -> str:
    return (f"{found[1]}!" if found[1] else "") + found[2].replace(".", "")
