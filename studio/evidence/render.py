"""Any document as text: for people and models to read, for checks to search, and piece by piece for the leak search."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from decimal import ROUND_HALF_UP, Decimal
from typing import Any, NamedTuple

from studio.base.language import verbatim
from studio.evidence.addresses import address, column_letters, parse_range
from studio.evidence.charts import chart_text
from studio.evidence.data import leaves, walk
from studio.evidence.document import Cell, Document, Sheet, Spot, cell_of
from studio.evidence.errors import BadCriterion
from studio.evidence.shown import shown_text

_SAYS_MORE = re.compile(r"mmm|[0#],(?![0#?])|[年月]")


class TextPiece(NamedTuple):
    """Some of a file's text, and where it is."""

    spot: Spot
    text: str
    hidden: str = ""
    """Empty for what a reader sees on opening the file. Otherwise what it is: 'hidden sheet', 'comment'…"""


def texts(document: Document) -> Iterator[TextPiece]:
    """Everything that a file says, hidden or not: cells, formulas, comments, sections, keys, notes and metadata."""
    name = document.name
    for index, section in enumerate(document.sections):
        yield from (TextPiece(Spot(name, section=index), text) for text in (section.heading, section.text) if text)
    for sheet in document.sheets:
        for r, row in enumerate(sheet.rows):
            hidden = "hidden sheet" if sheet.hidden else "hidden row" if r in sheet.hidden_rows else ""
            for c, cell in enumerate(row):
                shown = hidden or ("hidden column" if c in sheet.hidden_columns else "")
                parts = ((cell.text, shown), (cell.formula, "formula"), (cell.comment, "comment"))
                yield from (TextPiece(Spot(name, sheet.name, r, c), text, kind) for text, kind in parts if text)
    yield from (TextPiece(Spot(name, key=path), cell_of(leaf).text) for path, leaf in leaves(document.data))
    yield from (TextPiece(Spot(name, box.sheet), box.text) for box in document.text_boxes)
    for chart in (chart for chart in document.charts if not chart.hidden):
        yield from (TextPiece(Spot(name, chart.sheet, section=chart.section), words) for words in chart.words())
    yield from (TextPiece(Spot(name), member) for member in document.members)
    yield from (TextPiece(Spot(name), aside.text, aside.kind) for aside in document.asides)
    yield from (TextPiece(Spot(name, key=(key,)), text, "metadata") for key, text in document.metadata.items())


def document_text(document: Document, *, hidden: bool = False) -> str:
    """A document for a person or a model to read, with its grids' addresses. `hidden` adds what is not in view."""
    if document.source and document.kind == "text":
        return document.source
    parts = []
    drawn: dict[int | str | None, list[str]] = {}
    for box in document.text_boxes:
        drawn.setdefault(box.sheet, []).append(f"[Text box] {box.text}")
    for number, chart in enumerate((chart for chart in document.charts if hidden or not chart.hidden), 1):
        drawn.setdefault(chart.sheet or chart.section, []).append(chart_text(chart, number))
    for index, section in enumerate(document.sections):
        parts += [f"{'#' * min(section.level, 6)} {section.heading}" if section.heading else "", section.text]
        parts += [*drawn.pop(index, ()), *map(plain_sheet, document.tables_after(index))]
    for sheet in (sheet for sheet in document.tables_after(None) if hidden or not sheet.hidden):
        title = [f"## Sheet {sheet.name}{' (hidden)' if sheet.hidden else ''}"] if document.kind != "table" else []
        # Before the cells, of which there may be more than anybody reads.
        parts.append("\n".join([*title, *drawn.pop(sheet.name, ()), sheet_text(sheet, details=hidden)]))
    parts += [
        "\n".join([f"## Sheet {place}", *rest] if isinstance(place, str) else rest) for place, rest in drawn.items()
    ]
    if document.data is not None:
        parts.append(data_text(document.data))
    parts.append("\n".join(f"[file: {member}]" for member in document.members))
    parts.append("\n".join(f"[picture: {each.name}]" for each in document.pictures if each.scanned or each.member))
    if hidden:
        parts += [f"[{' '.join(filter(None, [each.kind, each.place]))}] {each.text}" for each in document.asides]
        parts.append("\n".join(f"[{key}] {text}" for key, text in document.metadata.items()))
    return "\n\n".join(filter(None, parts))


def sheet_text(sheet: Sheet, cells: str | None = None, *, details: bool = True) -> str:
    """A sheet, or a range such as 'A1:F40', one numbered row a line. `details` adds formulas and comments."""
    area = parse_range(cells) if cells else (0, 0, len(sheet.rows) - 1, sheet.width - 1)
    if area is None:
        raise BadCriterion(verbatim(f"'{cells}' is not a range of cells."), verbatim("Write it like A1:F40."))
    top, left, bottom, right = area
    columns = [c for c in range(left, min(right + 1, sheet.width)) if details or c not in sheet.hidden_columns]
    letters = (column_letters(c) + (" (hidden)" if c in sheet.hidden_columns else "") for c in columns)
    lines = [" | ".join(["#", *letters])]
    for r, row in enumerate(sheet.rows[top : bottom + 1], top):
        if r in sheet.hidden_rows and not details:
            continue
        shown = [_shown(row[c], details) for c in columns[: len(row)] if c < len(row)]
        if any(shown):
            number = f"{r + 1} (hidden)" if r in sheet.hidden_rows else str(r + 1)
            lines.append(" | ".join([number, *shown]).rstrip(" |"))
    unseen = sum(r < len(sheet.rows) for r in sheet.hidden_rows), sum(c < sheet.width for c in sheet.hidden_columns)
    if any(unseen) and not details:
        lines.insert(0, "[Hidden and left out here: {} rows, {} columns]".format(*unseen))
    if details and sheet.merged and not cells:
        lines.append("Merged: " + ", ".join(f"{address(a, b)}:{address(c, d)}" for a, b, c, d in sheet.merged))
    return "\n".join(lines)


def _shown(cell: Cell, details: bool) -> str:
    text = "(not calculated)" if cell.problem else " ".join(cell.text.split())
    if "%" in cell.format and isinstance(cell.value, int | float):
        text = f"{cell_of(cell.value * 100.0).text}%"
        text += f" (shown as {shown})" if (shown := shown_text(cell)) != text else ""
    elif cell.value is not None and _SAYS_MORE.search(cell.format):
        text += f" (shown as {shown_text(cell)})"
    if details and cell.formula:
        text += f" [{cell.formula}]"
    if details and cell.comment:
        text += f" [comment: {cell.comment}]"
    return text


def data_text(data: Any) -> str:
    """Nested data as indented JSON."""
    return json.dumps(data, ensure_ascii=False, indent=1, default=str)


def plain_sheet(sheet: Sheet) -> str:
    """Only the cells' own text. The bar keeps neighbours from reading as one number or phrase."""
    rows = ([_plain(cell) if cell.format else cell.text for cell in row if cell.text] for row in sheet.rows)
    return "\n".join(map(" | ".join, filter(None, rows)))


def _plain(cell: Cell) -> str:
    """A number that its format rounds or scales, or a date whose month it names, is mentioned in both ways."""
    if cell.value is not None and _SAYS_MORE.search(cell.format):
        return f"{cell.text} ≈ {shown_text(cell)}"
    if not isinstance(cell.value, float) or not (digits := re.match(r"[^;.]*0(?:\.(0+))?[^;0#E]*(?:;|$)", cell.format)):
        return cell.text
    step = Decimal(1).scaleb(-len(digits[1] or "") - 2 * ("%" in cell.format))
    exact = Decimal(cell.text)
    rounded = (
        exact.quantize(step, ROUND_HALF_UP) if exact.is_finite() and exact.adjusted() - step.adjusted() < 25 else exact
    )
    return cell.text if rounded == exact else f"{cell.text} ≈ {rounded:f}"


def plain_data(data: Any) -> str:
    """Only the keys' and values' own text, free of JSON's quotes and escapes."""
    lines = []
    for path, value in walk(data):
        name = f"{path[-1]}: " if path and isinstance(path[-1], str) else "- " if path else ""
        lines.append(name + ("" if isinstance(value, dict | list) else cell_of(value).text))
    return "\n".join(filter(None, lines))


def plain_sections(document: Document, indexes: Iterable[int]) -> str:
    """The words of some sections, with their headings and tables."""
    sections = document.sections
    charts: dict[int | None, list[str]] = {}
    for chart in document.charts:
        # A chart's table already gives its names.
        named = any(each.name == chart.title for each in chart.series)
        titles = chart._replace(series=(), title="" if named else chart.title)
        charts.setdefault(chart.section, []).append(" | ".join((titles if chart.tabled else chart).words()))
    parts = []
    for at in indexes:
        parts += [sections[at].heading, sections[at].text, *charts.get(at, ())]
        parts += map(plain_sheet, document.tables_after(at))
    return "\n".join(filter(None, parts))


def plain_drawings(document: Document, sheets: Collection[str] | None = None) -> str:
    """The words of the text boxes and charts that are in view on a workbook's sheets, or on some of them."""
    drawn = [(box.sheet, box.text) for box in document.text_boxes]
    drawn += [(each.sheet, " | ".join(each.words())) for each in document.charts if each.sheet and not each.hidden]
    return "\n".join(text for sheet, text in drawn if text and (sheets is None or sheet in sheets))


def plain_text(document: Document) -> str:
    """The words that a reader sees on opening a file, with no addresses or marks of ours: what checks search."""

    def gather() -> str:
        parts = [plain_sections(document, range(len(document.sections))), plain_data(document.data), *document.members]
        parts += [plain_sheet(sheet) for sheet in document.sheets if sheet.section is None and not sheet.hidden]
        return "\n".join(filter(None, [*parts, plain_drawings(document)]))

    return document.once("plain", gather)
