"""The shapes that Excel, Word and PowerPoint draw alike: text boxes, diagrams and the frames of charts."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from xml.etree.ElementTree import Element

from studio.evidence.addresses import address
from studio.evidence.charts import Chart
from studio.evidence.document import Aside, Document, ShapeText
from studio.evidence.formats.charts import read_chart
from studio.evidence.formats.numerals import numeral
from studio.evidence.formats.office import OfficeFile, RelatedPart, alt_texts
from studio.evidence.formats.outline import raised, small_number
from studio.evidence.formats.xmltree import outermost

SHAPES = ("sp", "cxnSp", "pic", "graphicFrame", "grpSp")
_FIRSTS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I", "ea1": "一", "circleNum": "①"}
_AROUND = {"ParenBoth": "({}) ", "ParenR": "{}) ", "Plain": "{} "}


def is_switched_off(shape: Element) -> bool:
    """Whether it was hidden in the selection pane."""
    return any(each.get("hidden") in ("1", "true") for each in (*shape.findall("*/cNvPr"), *shape.findall("docPr")))


def all_words(shape: Element) -> str:
    """Every paragraph within a shape, whatever its looks."""
    return "\n".join(filter(None, ("".join(each.text or "" for each in p.iter("t")) for p in shape.iter("p"))))


def drawn_text(body: Element, asides: list[Aside], place: str = "") -> str:
    """What a shape's paragraphs show, with their automatic numbers. Struck and transparent words go to `asides`."""
    lines, counts = [], dict[int, int]()
    for paragraph in body.findall("p"):
        line = ""
        for run in paragraph:
            words, looks = "\n" if run.tag == "br" else run.findtext("t", ""), run.find("rPr")
            if looks is None or not words.strip():
                line += words
            elif looks.get("strike", "noStrike") != "noStrike":
                asides.append(Aside("deleted text", words.strip(), place))
            elif looks.find("noFill") is not None and looks.find("ln") is None:
                asides.append(Aside("hidden text", words.strip(), place))
            else:
                line += raised(words) if re.match("[1-9]", looks.get("baseline", "")) else words
        lines.append(_number(paragraph, counts) + line if line.strip() else "")
    return "\n".join(lines).strip()


def _number(paragraph: Element, counts: dict[int, int]) -> str:
    depth = next((small_number(each.get("lvl"), 0) for each in paragraph.findall("pPr")), 0)
    scheme = paragraph.find("pPr/buAutoNum")
    for ended in [at for at in counts if at > depth or (at == depth and scheme is None)]:
        del counts[ended]
    if scheme is None:
        return ""
    name = scheme.get("type", "")
    counts[depth] = counts.get(depth, small_number(scheme.get("startAt"), 1) - 1) + 1
    first = next((first for start, first in _FIRSTS.items() if name.startswith(start)), "1")
    return next((form for end, form in _AROUND.items() if name.endswith(end)), "{}. ").format(
        numeral(counts[depth], first)
    )


def charts_in(shape: Element, file: OfficeFile, parts: Mapping[str, RelatedPart]) -> list[Chart]:
    """The chart that a frame holds, if it holds one."""
    ids = (each.get("id", "") for each in shape.iterfind("graphic/graphicData/chart"))
    return [read_chart(file, parts[id].name) for id in ids if id in parts]


def diagram_texts(shape: Element, file: OfficeFile, parts: Mapping[str, RelatedPart]) -> Iterator[str]:
    """What each box of a frame's SmartArt says."""
    for id in (each.get("dm", "") for each in shape.iterfind("graphic/graphicData/relIds")):
        if id in parts:
            yield from filter(None, map(all_words, file.xml(parts[id].name).iterfind("ptLst/pt/t")))


def sheet_drawings(file: OfficeFile, book: Element, parts: Mapping[str, RelatedPart]) -> "SheetDrawings":
    """What lies on a workbook's sheets, those that are only a chart included."""
    found = SheetDrawings(file)
    if any("drawing" in name for name in file.names):
        for sheet in (each for each in book.findall("sheets/sheet") if each.get("id") in parts):
            for kind, name in file.related(parts[sheet.get("id", "")].name).values():
                if kind == "drawing":
                    found.add(name, sheet.get("name", ""), hidden=sheet.get("state", "visible") != "visible")
    return found


class SheetDrawings:
    """A workbook's charts and text boxes, and the words of those that are out of view."""

    def __init__(self, file: OfficeFile) -> None:
        self.file = file
        self.charts: list[Chart] = []
        self.boxes: list[ShapeText] = []
        self.asides: list[Aside] = []

    def on(self, workbook: Document) -> Document:
        """The workbook with them."""
        asides = (*workbook.asides, *self.asides)
        return replace(workbook, charts=tuple(self.charts), text_boxes=tuple(self.boxes), asides=asides)

    def add(self, part: str, sheet: str, *, hidden: bool) -> None:
        """Read one sheet's drawing."""
        drawing, parts = self.file.xml(part), self.file.related(part)
        self.asides += alt_texts(drawing.iter("cNvPr"), sheet)
        for anchor in outermost(drawing, "twoCellAnchor", "oneCellAnchor", "absoluteAnchor"):
            corner = [anchor.findtext(f"from/{line}", "").strip() for line in ("row", "col")]
            known = all(re.fullmatch("[0-9]{1,7}", each) for each in corner)
            where = (f"its top left corner is at {address(*map(int, corner))}",) if known else ()
            for shape, unseen in _shapes(anchor, hidden):
                for chart in charts_in(shape, self.file, parts):
                    self.add_chart(chart._replace(looks=(*chart.looks, *where)), sheet, hidden=unseen)
                texts = [drawn_text(body, self.asides, sheet) for body in shape.findall("txBody")]
                for text in (*texts, *diagram_texts(shape, self.file, parts)):
                    self.add_text(text, sheet, hidden=unseen)

    def add_chart(self, chart: Chart, sheet: str, *, hidden: bool) -> None:
        """Add a chart that lies on a sheet."""
        self.charts.append(chart._replace(sheet=sheet, hidden=hidden))
        if hidden:
            self.add_text("\n".join(chart.words()), sheet, hidden=True)

    def add_text(self, text: str, sheet: str, *, hidden: bool) -> None:
        """Add a shape's words, if it has any."""
        if text and hidden:
            self.asides.append(Aside("hidden text", text, sheet))
        elif text:
            self.boxes.append(ShapeText(text, sheet))


def _shapes(group: Element, hidden: bool) -> Iterator[tuple[Element, bool]]:
    for shape in outermost(group, *SHAPES):
        unseen = hidden or is_switched_off(shape)
        yield from _shapes(shape, unseen) if shape.tag == "grpSp" else [(shape, unseen)]
