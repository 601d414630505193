"""A brief from a Word document, as Markdown."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from pathlib import Path

from studio.author.importing import notes
from studio.author.importing.read import open_document
from studio.base.errors import BadInput
from studio.check.rule import Words
from studio.evidence.document import Document, Sheet
from studio.ladder.yamltext import MAX_BYTES

SUFFIXES = (".docx", ".md", ".markdown", ".txt")
_MARGINS = ("(header)", "(footer)")
_LIST_ITEM = re.compile(r"\s*(?:- |\d+[.)] )")


@dataclass(frozen=True)
class Brief:
    """The text, and what the document held that is not in it."""

    text: str
    left_out: tuple[Words, ...] = ()


def read_brief(path: Path) -> Brief:
    """A document as it reads on the page. Comments and hidden or deleted text, which may hold answers, stay behind."""
    if path.suffix.casefold() not in SUFFIXES:
        raise BadInput(f"A brief cannot be taken from {path.name}.", "Save it as a Word document (.docx) or as text.")
    document = open_document(path)
    text = unicodedata.normalize("NFC", document.source.strip() or markdown_of(document))
    if len(text.encode(errors="replace")) >= MAX_BYTES:
        raise BadInput(f"{path.name} holds more than {MAX_BYTES >> 20} MB of text.", "Move data to the inputs.")
    if not text:
        raise BadInput(f"{path.name} holds no text.", "Check that it is the right file.")
    if document.source:
        return Brief(text + "\n")
    asides = Counter(aside.kind for aside in document.asides)
    amounts = {
        "comment": asides["comment"],
        "piece of hidden or deleted text": asides["hidden text"] + asides["deleted text"],
        "link's address": asides["link"],
        "text in a diagram": asides["text box"],
        "page header or footer": sum(section.heading in _MARGINS for section in document.sections),
        "picture": len(document.pictures),
    }
    return Brief(text + "\n", tuple(note for each in amounts.items() for note in notes.left_out(*each)))


def markdown_of(document: Document) -> str:
    """A document's headings, paragraphs, lists and tables as Markdown."""
    blocks = []
    tables: dict[int | None, list[Sheet]] = {}
    for sheet in document.sheets:
        tables.setdefault(sheet.section, []).append(sheet)
    for index, section in enumerate(document.sections):
        if section.heading in _MARGINS:
            continue
        if section.heading:
            blocks.append(
                f"{'#' * section.level} {section.heading}" if section.level <= 6 else f"**{section.heading}**"
            )
        for line in filter(str.strip, re.sub(r"(?m)^(\s*)• ", r"\1- ", section.text).splitlines()):
            blocks.append(line)
        blocks += [_table(sheet) for sheet in tables.get(index, ()) if sheet.width]
    # Only the items of one list have no blank line between them.
    gaps = ("\n" if _LIST_ITEM.match(one) and _LIST_ITEM.match(other) else "\n\n" for one, other in pairwise(blocks))
    return "".join(block + gap for block, gap in zip_longest(blocks, gaps, fillvalue=""))


def _table(sheet: Sheet) -> str:
    rows = [
        [" ".join(sheet.cell(r, c).text.replace("|", "\\|").split()) for c in range(sheet.width)]
        for r in range(len(sheet.rows))
    ]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [rows[0], ["---"] * sheet.width, *rows[1:]])
