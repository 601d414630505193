"""Word documents, as they read with tracked changes accepted.

python-docx leaves out inserted text, content controls, text boxes and footnotes, so the parts are walked here.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from studio.evidence.document import Aside, Document
from studio.evidence.formats import package
from studio.evidence.formats.outline import INFORMAL, Outline, could_be_heading
from studio.evidence.formats.package import attribute, local_name

_MARGINS = ("footnotes", "endnotes", "header", "footer")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_MARKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def read_docx(path: Path, name: str) -> Document:
    """The body by sections, then notes, headers and footers. Comments and hidden or deleted text are asides."""
    with package.open_zip(path) as archive:
        main, root = package.main_part(archive, "document")
        parts = sorted(package.related(archive, main).values())
        styles, numbering = (
            next((package.part_xml(archive, part) for kind, part in parts if kind == wanted), Element(wanted))
            for wanted in ("styles", "numbering")
        )
        reader = _Reader(_heading_levels(styles), _Lists(styles, numbering))
        reader.blocks(root)
        for kind, part in parts:
            if kind == "comments":
                for comment in package.part_xml(archive, part):
                    reader.outline.asides.append(Aside("comment", reader.text(comment), attribute(comment, "author")))
            elif kind in _MARGINS and (text := reader.text(package.part_xml(archive, part))):
                reader.outline.heading(f"({kind})", 1)
                reader.outline.paragraph(text)
        return reader.outline.document(
            name, metadata=package.properties(archive), pictures=package.pictures(archive, path)
        )


def _heading_levels(styles: Element) -> dict[str, int]:
    """By style id. The id is translated in other languages' Word; the name and the outline level are not."""
    levels, parents = {}, {}
    for style in styles.iterfind("{*}style"):
        id, name = attribute(style, "styleId"), attribute(style.find("{*}name"), "val").casefold()
        named = re.fullmatch(r"heading ([1-9])", name)
        levels[id] = int(named[1]) if named else _outline_level(style) or int(name == "title")
        parents[id] = attribute(style.find("{*}basedOn"), "val")
    return {id: level or levels.get(parents[id], 0) for id, level in levels.items()}


def _outline_level(element: Element) -> int:
    level = attribute(element.find("{*}pPr/{*}outlineLvl"), "val")
    return int(level) + 1 if re.fullmatch("[0-8]", level) else 0


def _is_on(run: Element, switch: str) -> bool:
    found = run.find("{*}rPr/{*}" + switch)
    return found is not None and attribute(found, "val", "1") not in ("0", "false", "off")


def _within(element: Element, *names: str) -> Iterator[Element]:
    """The outermost elements of these names, through whatever wraps them. A fallback only repeats its neighbour."""
    for child in element:
        if local_name(child.tag) in names:
            yield child
        elif local_name(child.tag) != "Fallback":
            yield from _within(child, *names)


class _Lists:
    """The bullet or number before each item, which the text itself does not hold."""

    def __init__(self, styles: Element, numbering: Element) -> None:
        self.styles = {attribute(each, "styleId"): each.find("{*}pPr/{*}numPr") for each in styles.iterfind("{*}style")}
        shapes = {attribute(each, "abstractNumId"): each for each in numbering.iterfind("{*}abstractNum")}
        self.levels = {
            (attribute(each, "numId"), attribute(level, "ilvl")): level
            for each in numbering.iterfind("{*}num")
            for level in shapes.get(attribute(each.find("{*}abstractNumId"), "val"), ())
        }
        self.counts: dict[str, list[int]] = {}

    def marker(self, paragraph: Element) -> str:
        style = attribute(paragraph.find("{*}pPr/{*}pStyle"), "val")
        own = paragraph.find("{*}pPr/{*}numPr")
        item = self.styles.get(style) if own is None else own
        if item is None or (id := attribute(item.find("{*}numId"), "val", "0")) == "0":
            return ""
        depth = _small(item.find("{*}ilvl"), 0)
        indent = "  " * (depth or (int(style[-1]) - 1 if re.fullmatch(r"List\D+[2-5]", style) else 0))
        level = self.levels.get((id, str(depth)))
        if level is None or attribute(level.find("{*}numFmt"), "val") in ("bullet", "none"):
            return f"{indent}• "
        counts = self.counts[id] = [*self.counts.get(id, ()), *[0] * (depth + 1)][: depth + 1]
        counts[depth] += 1
        return f"{indent}{counts[depth] + _small(level.find('{*}start'), 1) - 1}. "


class _Reader:
    def __init__(self, levels: dict[str, int], lists: _Lists) -> None:
        self.levels, self.lists = levels, lists
        self.outline = Outline()

    def blocks(self, element: Element) -> None:
        for block in _within(element, "p", "tbl"):
            if local_name(block.tag) == "tbl":
                self._table(block)
                continue
            text = self._line(block)
            if level := self._level(block, text):
                self.outline.heading(text, level)
            elif text.strip():
                self.outline.paragraph(self.lists.marker(block) + text)
            for box in _within(block, "txbxContent"):
                self.blocks(box)

    def text(self, element: Element) -> str:
        return "\n".join(filter(None, map(self._line, _within(element, "p")))).strip()

    def _line(self, paragraph: Element) -> str:
        shown: list[str] = []
        hidden: list[str] = []
        deleted: list[str] = []
        for run in _within(paragraph, "r", "del", "moveFrom"):
            if local_name(run.tag) != "r":
                deleted.append("".join(run.itertext()))
                continue
            words = "".join(
                child.text or "" if local_name(child.tag) == "t" else _MARKS.get(local_name(child.tag), "")
                for child in run
            )
            # A footnote's mark or a power must not become one more digit of the number before it.
            if words.isdigit() and attribute(run.find("{*}rPr/{*}vertAlign"), "val") == "superscript":
                words = words.translate(_RAISED)
            (hidden if _is_on(run, "vanish") else shown).append(words)
        for kind, parts in (("hidden text", hidden), ("deleted text", deleted)):
            if text := "".join(parts).strip():
                self.outline.asides.append(Aside(kind, text))
        return "".join(shown)

    def _level(self, paragraph: Element, text: str) -> int:
        style = attribute(paragraph.find("{*}pPr/{*}pStyle"), "val")
        if level := _outline_level(paragraph) or self.levels.get(style, 0):
            return level
        if not could_be_heading(text) or style.startswith("ListBullet"):
            return 0
        runs = [run for run in _within(paragraph, "r") if run.findtext("{*}t", "").strip()]
        if not runs or not all(_is_on(run, "b") for run in runs):
            return 0
        half_points = _small(runs[0].find("{*}rPr/{*}sz"), 22)
        return INFORMAL + (half_points < 32) + (half_points < 26)

    def _table(self, table: Element) -> None:
        rows: list[list[str]] = []
        merged: dict[tuple[int, int], tuple[int, int, int, int]] = {}
        tops: dict[int, int] = {}
        inner: list[Element] = []
        for row in _within(table, "tr"):
            if row.find("{*}trPr/{*}del") is not None:
                self.text(row)
                continue
            r, cells = len(rows), [""] * _small(row.find("{*}trPr/{*}gridBefore"), 0)
            for cell in _within(row, "tc"):
                c, across = len(cells), _small(cell.find("{*}tcPr/{*}gridSpan"), 1) or 1
                down = cell.find("{*}tcPr/{*}vMerge")
                top = tops[c] = tops.get(c, r) if down is not None and attribute(down, "val") != "restart" else r
                if across > 1 or top < r:
                    merged[top, c] = (top, c, r, c + across - 1)
                lines = (self._line(block) for block in _within(cell, "p", "tbl") if local_name(block.tag) == "p")
                cells += ["\n".join(lines).strip(), *[""] * (across - 1)]
                inner += _within(cell, "tbl")
            rows.append(cells)
        self.outline.table(rows, merged.values())
        for nested in inner:
            self._table(nested)


def _small(element: Element | None, default: int) -> int:
    value = attribute(element, "val")
    return int(value) if re.fullmatch("[0-9]{1,2}", value) else default
