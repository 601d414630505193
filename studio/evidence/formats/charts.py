"""Reading the charts of Excel, Word, PowerPoint and OpenDocument files."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice
from xml.etree.ElementTree import Element

from studio.base.language import verbatim
from studio.evidence import limits
from studio.evidence.addresses import parse_range
from studio.evidence.charts import Chart, ChartKind, ChartSeries
from studio.evidence.colours import colour_name
from studio.evidence.document import Cell, Document, Sheet, cell_of
from studio.evidence.errors import Corrupt
from studio.evidence.formats.office import OfficeFile, setting_of
from studio.evidence.formats.xmltree import text_of

_KINDS: dict[str, ChartKind] = {
    "bar": "column",
    "line": "line",
    "area": "area",
    "pie": "pie",
    "ofPie": "pie",
    "doughnut": "doughnut",
    "scatter": "scatter",
    "bubble": "bubble",
    "radar": "radar",
    "stock": "stock",
    "surface": "surface",
    # Those that came with Excel 2016.
    "waterfall": "waterfall",
    "clusteredColumn": "histogram",
    "paretoLine": "line",
    "boxWhisker": "box",
    "funnel": "funnel",
    "treemap": "treemap",
    "sunburst": "sunburst",
    "regionMap": "map",
    # OpenDocument's own names.
    "circle": "pie",
    "ring": "doughnut",
    "filled-radar": "radar",
}
_SIDES = {"r": "right", "l": "left", "t": "top", "b": "bottom", "tr": "top right"}
_GROUPINGS = {"stacked": "stacked", "percentStacked": "stacked to 100%"}
_LABELS = {"showVal": "values", "showPercent": "percentages", "showCatName": "categories", "showSerName": "names"}
_TRUE = ("1", "true", "")
"""A switch with no value is on."""
_AREA = re.compile(r"(?:'((?:[^']|'')+)'|([^'!(),]+))!([$A-Z0-9:]+)")
_DAY_ZERO = datetime(1899, 12, 30)
UNREAD = verbatim("its part of the file is damaged or too large to read")


def read_chart(file: OfficeFile, part: str) -> Chart:
    """The chart in a part, with the data that was saved with it. A damaged one does not fail its file."""
    try:
        space = file.xml(part)
        shapes = [file.xml(name) for kind, name in file.related(part).values() if kind == "chartUserShapes"]
    except Corrupt:
        return Chart((), looks=(UNREAD,))
    chart = _newer_chart(space, file) if space.find("chartData") is not None else _chart(space, file)
    # Labels that were typed over, and text boxes.
    bodies = [*space.iterfind(".//dLbl/tx"), *(body for root in shapes for body in root.iter("txBody"))]
    legend = space.find("chart/legend")
    side = None if legend is None else legend.get("pos") or setting_of(legend, "legendPos") or "r"
    looks = (*chart.looks, f"legend at the {_SIDES.get(side, 'side')}" if side else "no legend")
    return chart._replace(notes=tuple(filter(None, map(_words, bodies))), looks=tuple(dict.fromkeys(looks)))


def _chart(space: Element, file: OfficeFile) -> Chart:
    plots = [each for each in space.iterfind("chart/plotArea/*") if each.find("ser") is not None][:20]
    by_id = {setting_of(each, "axId"): each for each in space.iterfind("chart/plotArea/*") if each.tag.endswith("Ax")}
    kinds: list[ChartKind] = []
    series: list[ChartSeries] = []
    axes: dict[str, str] = {}
    looks: list[str] = []
    for plot in plots:
        lying = setting_of(plot, "barDir") == "bar"
        kind = "bar" if lying else _KINDS.get(re.sub("(3D)?Chart$", "", plot.tag))
        kinds += [kind] if kind else []
        looks += [_GROUPINGS.get(setting_of(plot, "grouping") or "", ""), "3-D" if "3D" in plot.tag else ""]
        on_second_axis = False
        directions = ("vertical", "horizontal", "depth") if lying else ("horizontal", "vertical", "depth")
        for direction, id in zip(directions, plot.findall("axId"), strict=False):
            if (axis := by_id.pop(id.get("val"), None)) is not None:
                on_second_axis |= direction in axes
                name = f"second {direction}" if direction in axes else direction
                if (title := _words(axis.find("title/tx"))) or setting_of(axis, "delete") not in _TRUE:
                    axes[name] = title
                    looks.append(_axis_looks(name, axis))
        for each in plot.findall("ser"):
            traits = [f"as {kind}" if len(plots) > 1 else "", "on the second axis" if on_second_axis else ""]
            series.append(_series(each, plot, traits, file))
    title = _words(space.find("chart/title/tx"))
    # Unless that is turned off, a lone series gives its name to a chart with no title of its own.
    automatic = space.find("chart/title") is not None or setting_of(space, "chart/autoTitleDeleted") not in _TRUE
    named = automatic and not title and len(series) == 1
    looks += ["a table of its data below it"] if space.find("chart/plotArea/dTable") is not None else []
    return Chart(
        tuple(dict.fromkeys(kinds)),
        series[0].name if named else title,
        tuple(axes.items()),
        tuple(series),
        tuple(filter(None, looks)),
    )


def _axis_looks(name: str, axis: Element) -> str:
    low, high, code = setting_of(axis, "scaling/min"), setting_of(axis, "scaling/max"), axis.find("numFmt")
    own_format = code.get("formatCode") if code is not None and code.get("sourceLinked") != "1" else None
    traits = [
        "is not drawn" if setting_of(axis, "delete") in _TRUE else "",
        f"starts at {low}" if low else "",
        f"ends at {high}" if high else "",
        "is logarithmic" if setting_of(axis, "scaling/logBase") else "",
        "is reversed" if setting_of(axis, "scaling/orientation") == "maxMin" else "",
        f"has the number format {own_format}" if own_format and own_format != "General" else "",
        f"is in {units}" if (units := setting_of(axis, "dispUnits/builtInUnit")) else "",
        "has gridlines" if axis.find("majorGridlines") is not None else "",
    ]
    return f"the {name} axis {', '.join(filter(None, traits))}" if any(traits) else ""


def _series(series: Element, plot: Element, traits: list[str], file: OfficeFile) -> ChartSeries:
    name, labels = series.find("tx"), next(iter(series.findall("dLbls") + plot.findall("dLbls")), None)
    values = next(iter(series.findall("val") + series.findall("yVal")), None)
    categories = next(iter(series.findall("cat") + series.findall("xVal")), None)
    shown = [what for switch, what in _LABELS.items() if setting_of(labels, switch) in _TRUE]
    colour = setting_of(series, "spPr/solidFill/srgbClr") or setting_of(series, "spPr/ln/solidFill/srgbClr")
    traits += [colour_name(colour or ""), f"data labels show {' and '.join(shown)}" if shown else ""]
    traits += [f"a {setting_of(line, 'trendlineType') or 'linear'} trendline" for line in series.findall("trendline")]
    traits += ["error bars"] if series.find("errBars") is not None else []
    return ChartSeries(
        _words(name),
        _points(values, file),
        _points(categories, file),
        _source(values),
        _source(categories),
        _source(name),
        looks=tuple(filter(None, traits)),
        labelled="values" in shown,
    )


def _newer_chart(space: Element, file: OfficeFile) -> Chart:
    data = {each.get("id"): each for each in space.iterfind("chartData/data")}
    plotted = [each for each in space.iterfind("chart/plotArea/plotAreaRegion/series") if each.get("hidden") != "1"]
    series = []
    for each in plotted:
        if (own := data.get(setting_of(each, "dataId"))) is not None:
            values, categories, name = own.find("numDim"), own.find("strDim"), each.find("tx")
            sources = _source(values), _source(categories), _source(name)
            series.append(ChartSeries(_words(name), _points(values, file), _points(categories, file), *sources))
    axes = [
        ("horizontal" if axis.find("catScaling") is not None else "vertical", _words(axis.find("title/tx")))
        for axis in space.iterfind("chart/plotArea/axis")
        if axis.get("hidden") != "1"
    ]
    kinds = dict.fromkeys(_KINDS[each.get("layoutId", "")] for each in plotted if each.get("layoutId") in _KINDS)
    return Chart(tuple(kinds), _words(space.find("chart/title/tx")), tuple(axes), tuple(series))


def _words(text: Element | None) -> str:
    """Text that was typed, or that was saved from a cell."""
    if text is None:
        return ""
    lines = ["".join(each.text or " " for each in line.iter() if each.tag in ("t", "br")) for line in text.iter("p")]
    return " ".join(" ".join(lines or map(text_of, text.iter("v"))).split())


def _source(data: Element | None) -> str:
    return "" if data is None else data.findtext(".//f", "").strip()[:1000]


def _points(data: Element | None, file: OfficeFile) -> tuple[str, ...]:
    """Categories in several levels are given from the outermost, as '2025 Q1'."""
    if data is None:
        return ()
    is_dated = re.search("yy|mmm|d", re.sub(r'"[^"]*"|\[[^]]*]|\\.', "", data.findtext(".//formatCode", "")[:255]))
    is_numeric = any(each.tag.startswith("num") for each in (data, *data))
    levels = []
    for level in reversed(data.findall(".//lvl")[:5] or [data]):
        given = ((each.get("idx", ""), text_of(each)) for each in level.iter("pt"))
        points = {int(at): text for at, text in given if at.isdecimal() and len(at) < 9}
        levels.append({at: _number(text, bool(is_dated)) if is_numeric else text for at, text in points.items()})
    count = min(max((at + 1 for level in levels for at in level), default=0), limits.POINTS)
    file.points.spend(count)
    for outer in levels[:-1]:
        for at in range(count):
            outer.setdefault(at, outer.get(at - 1, ""))
    return tuple(" ".join(level[at] for level in levels if level.get(at)) for at in range(count))


def _number(text: str, is_day: bool) -> str:
    try:
        return cell_of(_DAY_ZERO + timedelta(days=float(text)) if is_day else float(text)).text
    except (ValueError, OverflowError):
        return text


def with_charts_filled(document: Document) -> Document:
    """A workbook whose charts show its cells as they now are. Many programs save no data with a chart."""
    sheets, allowed = {sheet.name.casefold(): sheet for sheet in document.sheets}, limits.point_allowance()
    names = {each.place.casefold(): each.text[:1000] for each in document.asides if each.kind == "defined name"}

    def cells(source: str, saved: tuple[str, ...]) -> tuple[str, ...]:
        source = names.get(source.rpartition("!")[2].casefold(), source)
        found = [cell.text for cell in islice(_cells_at(source, sheets), limits.POINTS)]
        allowed.spend(len(found))
        return tuple(found) or saved

    def filled(chart: Chart) -> Chart:
        series = tuple(
            each._replace(
                name=" ".join(cells(each.name_source, (each.name,))).strip(),
                values=cells(each.source, each.values),
                categories=each.categories or cells(each.categories_source, ()),
            )
            for each in chart.series
        )
        return chart._replace(series=series)

    return replace(document, charts=tuple(map(filled, document.charts)))


def _cells_at(source: str, sheets: dict[str, Sheet]) -> Iterator[Cell]:
    for quoted, bare, cells in _AREA.findall(source):
        sheet, area = sheets.get((quoted.replace("''", "'") or bare).casefold()), parse_range(cells)
        if sheet and area:
            for row in range(area.top, min(area.bottom + 1, len(sheet.rows))):
                yield from (sheet.cell(row, column) for column in range(area.left, area.right + 1))


def open_document_chart(content: Element) -> Chart | None:
    """The chart in an OpenDocument file's embedded object, if that is one."""
    chart = content.find("body/chart/chart")
    if chart is None:
        return None
    area = next(iter(chart.findall("plot-area")), chart)
    styles = {each.get("name"): each.find("chart-properties") for each in content.iter("style")}
    layout = styles.get(area.get("style-name"))
    lying = layout is not None and layout.get("vertical") == "true"
    classes = [each.get("class") or chart.get("class", "") for each in area.findall("series")]
    kinds = [_KINDS[name] for name in (each.rpartition(":")[2] for each in classes) if name in _KINDS]
    axes = [
        ("horizontal" if (axis.get("dimension") == "x") != lying else "vertical", _lines(axis.findall("title/p")))
        for axis in area.findall("axis")
    ]
    rows = [[_lines(cell.findall("p")) for cell in row] for row in islice(chart.iter("table-row"), limits.POINTS)]
    categories, *columns = list(zip(*rows, strict=False)) or [("",)]
    return Chart(
        tuple(dict.fromkeys("bar" if lying and kind == "column" else kind for kind in kinds)),
        _lines(chart.findall("title/p")),
        tuple(axes),
        tuple(ChartSeries(column[0], column[1:], categories[1:]) for column in columns),
        ("a legend" if chart.find("legend") is not None else "no legend",),
        tuple(filter(None, [_lines(chart.findall("subtitle/p"))])),
    )


def _lines(paragraphs: list[Element]) -> str:
    return " ".join(map(text_of, paragraphs))
