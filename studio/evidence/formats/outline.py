"""Gathering headings, paragraphs and tables, in order, into a document."""

import re
from collections.abc import Iterable
from typing import Any

from studio.evidence import limits
from studio.evidence.document import Aside, Document, Kind, Section, Sheet, sheet_of

INFORMAL = 7
"""The level of a heading that is only a bold line: below any real one. In smaller type it is up to two more."""


def could_be_heading(text: str) -> bool:
    """Whether a line that stands out is a heading, rather than a stressed sentence or a label with its value."""
    line = text.strip()
    return 0 < len(line) <= 60 and not re.search(r"[.。!?]$|[:：]\s*\S*\d|\n|\d[.,]\d{2}|^[\W\d]+$|^[A-Z]+-\d+$", line)


class Outline:
    """What every reader of prose fills in."""

    def __init__(self) -> None:
        self.asides: list[Aside] = []
        self._sections: list[tuple[str, int, list[str]]] = []
        self._sheets: list[Sheet] = []
        self._characters = self._cells = 0

    def heading(self, text: str, level: int) -> None:
        """Start a section."""
        if text.strip():
            self._count(len(text), 4)
            self._sections.append((" ".join(text.split()), level, []))

    def paragraph(self, text: str) -> None:
        """Add text to the section."""
        if not text.strip():
            return
        self._count(len(text), 2 + 2 * text.count("\n"))
        if not self._sections or (self._sheets and self._sheets[-1].section == len(self._sections) - 1):
            self._sections.append(("", 0, []))
        self._sections[-1][2].append(text.strip("\n").rstrip())

    def table(self, rows: Iterable[Iterable[object]], merged: Iterable[tuple[int, int, int, int]] = ()) -> None:
        """Add a table, named by its number."""
        if not self._sections:
            self._sections.append(("", 0, []))
        sheet = sheet_of(f"Table {len(self._sheets) + 1}", rows, section=len(self._sections) - 1, merged=tuple(merged))
        self._count(0, sum(map(len, sheet.rows)))
        self._sheets.append(sheet)
        limits.require_within(len(self._sheets), limits.TABLES, "tables")

    def document(self, name: str, kind: Kind = "document", **fields: Any) -> Document:
        """All that was added."""
        sections = tuple(Section(heading, level, "\n".join(lines)) for heading, level, lines in self._sections)
        return Document(name, kind, tuple(self._sheets), sections, asides=tuple(self.asides), **fields)

    def _count(self, characters: int, cells: int) -> None:
        self._characters += characters
        self._cells += cells
        limits.require_size(self._characters, limits.TEXT_BYTES, "its text")
        limits.require_within(self._cells, limits.CELLS, "cells, a line counting as two")
