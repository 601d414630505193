"""How an Excel workbook looks and prints."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from studio.evidence.addresses import address, column_letters
from studio.evidence.colours import colour_name
from studio.evidence.formats.looks.words import joined, length, look_lines, quoted, some, theme_colours
from studio.evidence.formats.workbooks.features import FeatureKind, SheetFeature, read_features
from studio.evidence.formats.xmltree import parse_xml

_THEME_ORDER = ("lt1", "dk1", "lt2", "dk2", *(f"accent{n}" for n in range(1, 7)), "hlink", "folHlink")
_PAPERS = {1: "Letter", 3: "Tabloid", 5: "Legal", 8: "A3", 9: "A4", 11: "A5"}
_SIDES = ("top", "bottom", "left", "right")
_FIELDS = {"P": "{page number}", "N": "{page count}", "D": "{date}", "T": "{time}", "A": "{sheet name}"}
_FIELDS |= {"F": "{file name}", "Z": "{folder}", "G": "{picture}", "&": "&"}
_RULES = 12
_AREAS_TOLD = (10, 10, 6, 6)
"""For each font and fill, number format, alignment and border."""


def workbook_looks(path: Path) -> Iterator[str]:
    """Each sheet that is in view."""
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"), path.open("rb") as stream:
        book = load_workbook(stream, keep_links=False)
    styles, features = _CellLooks(book), read_features(path)
    yield f"The usual font is {styles.usual.name} {styles.usual.sz or 11:g} pt. Cells not listed have no formatting."
    for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
        yield f"### Formatting of the sheet {sheet.title}"
        # iter_rows would make every cell up to the last one, however far away that is.
        cells = [(place, styles.of(cell)) for place, cell in sorted(sheet._cells.items()) if cell.has_style]
        for aspect, most in enumerate(_AREAS_TOLD):
            yield from look_lines(_areas((place, looks[aspect]) for place, looks in cells if looks[aspect]), most)
        own = [each for each in features if each.sheet == sheet.title]
        yield from filter(None, _layout(sheet, styles, own))
        yield _printing(sheet)


class _CellLooks:
    def __init__(self, book: Any) -> None:
        theme = theme_colours(parse_xml(book.loaded_theme) if book.loaded_theme else Element("none"))
        self._theme = {number: theme.get(name, "") for number, name in enumerate(_THEME_ORDER)}
        self._known: dict[int, tuple[str, ...]] = {}
        self.usual = book.create_sheet()["A1"].font
        book.remove(book.worksheets[-1])

    def of(self, cell: Any) -> tuple[str, ...]:
        """What sets a cell apart from one with no formatting, in the order of `_AREAS_TOLD`."""
        id = cell.style_id
        if id not in self._known:
            place, code = cell.alignment, cell.number_format
            lines = {side: getattr(getattr(cell.border, side), "style", None) for side in _SIDES}
            kinds = "/".join(sorted(set(filter(None, lines.values()))))
            sides = "all round" if all(lines.values()) else " and ".join(side for side in _SIDES if lines[side])
            aligned = {"center": "centred", "general": "", None: ""}.get(
                place.horizontal, f"aligned {place.horizontal}"
            )
            self._known[id] = (
                joined([self.font(cell.font), self.fill(cell.fill)]),
                f"number format {code[:80]}" if code != "General" else "",
                joined(
                    [
                        aligned,
                        place.indent and "indented",
                        place.wrap_text and "wrapped",
                        place.textRotation and "rotated",
                    ]
                ),
                kinds and f"{kinds} border, {sides}",
            )
        return self._known[id]

    def font(self, font: Any) -> str:
        colour = self.colour(font.color)
        return joined(
            [
                font.name != self.usual.name and font.name,
                font.sz and font.sz != self.usual.sz and f"{font.sz:g} pt",
                *(font.b and "bold", font.i and "italic", font.u and "underlined", font.strike and "struck out"),
                colour not in ("", "black") and f"{colour} text",
            ]
        )

    def fill(self, fill: Any) -> str:
        if not hasattr(fill, "patternType"):
            return "gradient fill"
        colour = self.colour(fill.fgColor) if fill.patternType else ""
        return colour and f"{colour} {'fill' if fill.patternType == 'solid' else 'pattern'}"

    def colour(self, colour: Any) -> str:
        from openpyxl.styles.colors import COLOR_INDEX

        if colour is None:
            return ""
        known = {"theme": self._theme, "indexed": dict(enumerate(COLOR_INDEX))}.get(colour.type)
        return colour_name(str(colour.value) if known is None else known.get(colour.value, ""), colour.tint)


def _areas(cells: Iterable[tuple[tuple[int, int], str]]) -> dict[str, list[str]]:
    """The rectangles that share each look, from cells in reading order."""
    runs: list[list[Any]] = []
    for (row, column), look in cells:
        if runs and runs[-1][:2] == [look, row] and runs[-1][3] == column - 1:
            runs[-1][3] = column
        else:
            runs.append([look, row, column, column])
    blocks: dict[tuple[str, int, int], list[list[int]]] = {}
    for look, row, left, right in runs:
        spans = blocks.setdefault((look, left, right), [])
        if spans and spans[-1][1] == row - 1:
            spans[-1][1] = row
        else:
            spans.append([row, row])
    areas: dict[str, list[str]] = {}
    for top, left, bottom, right, look in sorted(
        (top, left, bottom, right, look) for (look, left, right), spans in blocks.items() for top, bottom in spans
    ):
        corners = dict.fromkeys([address(top - 1, left - 1), address(bottom - 1, right - 1)])
        areas.setdefault(look, []).append(":".join(corners))
    return areas


def _layout(sheet: Any, styles: _CellLooks, features: list[SheetFeature]) -> Iterator[str]:
    pane = sheet.sheet_view.pane
    rows, columns = (pane.ySplit or 0, pane.xSplit or 0) if pane and "frozen" in (pane.state or "") else (0, 0)
    yield joined(
        [
            f"Frozen panes: the first {rows:g} rows and {columns:g} columns" if rows or columns else "No frozen panes",
            sheet.auto_filter.ref and f"filter on {sheet.auto_filter.ref}",
            sheet.sheet_view.showGridLines is False and "gridlines are off",
            sheet.protection.sheet and "the sheet is protected",
            (tab := styles.colour(sheet.sheet_properties.tabColor)) and f"{tab} tab",
            (merged := sorted(map(str, sheet.merged_cells.ranges))) and f"merged cells {some(merged, 12)}",
        ],
        "; ",
    )
    widths = [
        f"{':'.join(dict.fromkeys(column_letters(at - 1) for at in (each.min, each.max)))} {each.width:.0f}"
        for each in sheet.column_dimensions.values()
        if each.min and each.max and not each.hidden
    ]
    yield f"Column widths in characters: {some(widths, 26) or 'all as usual, about 8'}"
    for table in list(sheet.tables.values())[:_RULES]:
        style = table.tableStyleInfo
        traits = [style and style.name, style and style.showRowStripes and "banded rows", table.autoFilter and "filter"]
        yield f"{table.ref} is the Excel table {table.displayName}: {joined(traits) or 'no style'}"
    rules = [(str(each.sqref), rule) for each in sheet.conditional_formatting for rule in each.rules]
    yield from _unread_by_openpyxl(features)
    for cells, rule in rules[:_RULES]:
        fill = rule.dxf and rule.dxf.fill and styles.colour(getattr(rule.dxf.fill, "bgColor", None))
        scale = " to ".join(map(styles.colour, rule.colorScale.color)) if rule.colorScale else ""
        effect = joined([rule.dxf and rule.dxf.font and styles.font(rule.dxf.font), fill and f"{fill} fill", scale])
        condition = joined([rule.type, rule.operator, " and ".join(rule.formula)[:200]], " ")
        yield f"Conditional formatting on {cells[:200]}: {joined([_spaced(condition), effect], ' gives ')}"
    for rule in sheet.data_validations.dataValidation[:_RULES]:
        condition = joined([rule.type, rule.operator, rule.formula1, rule.formula2], " ")
        yield f"Data validation on {str(rule.sqref)[:200]}: {condition[:200].replace('list', 'drop-down list', 1)}"
    if (count := max(len(rules), len(sheet.data_validations.dataValidation))) > _RULES:
        yield f"Only the first {_RULES} of {count:,} rules are described."


def _unread_by_openpyxl(features: list[SheetFeature]) -> Iterator[str]:
    """PivotTables, and the rules that stand in a sheet's extension, such as a list that is drawn from another sheet."""
    for pivot in [each for each in features if each.kind is FeatureKind.PIVOT][:_RULES]:
        yield f"{pivot.cells[:40]} is a PivotTable" + f" of {pivot.source[:200]}" * bool(pivot.source)
    counts = Counter(each.kind for each in features if not each.cells)
    for kind in (FeatureKind.CONDITIONAL, FeatureKind.VALIDATION):
        if counts[kind]:
            yield f"It has {kind} that is not described here"
    if all(each.kind is not FeatureKind.CONDITIONAL for each in features):
        yield "No conditional formatting"


def _spaced(words: str) -> str:
    """'cell is less than' for 'cellIs lessThan'."""
    return re.sub(r"\b[a-z]+(?:[A-Z][a-z]+)+\b", lambda name: re.sub("(?=[A-Z])", " ", name[0]).lower(), words)


def _printing(sheet: Any) -> str:
    setup, properties = sheet.page_setup, sheet.sheet_properties.pageSetUpPr
    wide, tall = (1 if each is None else each or "any number" for each in (setup.fitToWidth, setup.fitToHeight))
    orientation = "landscape" if setup.orientation == "landscape" else "portrait"
    fitted = properties and properties.fitToPage
    margins = dict.fromkeys(length(72 * (getattr(sheet.page_margins, side) or 0)) for side in _SIDES)
    traits = [
        f"{_PAPERS.get(setup.paperSize, 'default paper')} {orientation}",
        f"fitted to {wide} page wide by {tall} tall" if fitted else f"not fitted to the page, at {setup.scale or 100}%",
        sheet.print_area and f"print area {sheet.print_area}",
        sheet.print_title_rows and f"rows {sheet.print_title_rows} repeat on each page",
        f"margins {' and '.join(margins)}",
        _margin("header", sheet.oddHeader),
        _margin("footer", sheet.oddFooter),
    ]
    return f"Page set-up: {joined(traits, '; ')}"


def _margin(name: str, margin: Any) -> str:
    text = joined((part.text for part in (margin.left, margin.center, margin.right)), " | ")
    return (
        f"{name} {quoted(re.sub('&(.)', lambda code: _FIELDS.get(code[1], ''), text), 200)}" if text else f"no {name}"
    )
