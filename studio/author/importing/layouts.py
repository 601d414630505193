"""Rubrics laid out for people: in a grid, such as a sheet or pasted cells, or as lists in Markdown, Word or text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from statistics import median

from studio.author.importing.source import (
    RubricSource,
    SourceRow,
    from_records,
    left_out,
    may_be,
    require_modest,
    roles_of,
)
from studio.author.number_formats import typed_text
from studio.base.language import later, t
from studio.evidence.addresses import column_letters
from studio.evidence.document import Document, Sheet
from studio.evidence.formats.known import MARKDOWN, format_of
from studio.evidence.layout.headings import merged_area
from studio.evidence.read import read_pasted

_HEADER_ROWS = 30
_CODE = re.compile(r"[\w.#-]*\d[\w.-]*", re.ASCII)

Lines = list[tuple[int, tuple[str, ...]]]


def grid_source(sheet: Sheet, heading: str = "") -> RubricSource:
    """The rows under a grid's header. A band across the table is the heading of the rows below it."""
    require_modest(len(sheet.rows), sheet.width)
    lines = [(r, cells) for r in range(len(sheet.rows)) if any(cells := _cells(sheet, r))]
    lines = [(r, cells) for r, cells in lines if not re.fullmatch(r"```\w*", "".join(cells))]
    top = _header(lines)
    letters = [t("Column {letter}", letter=column_letters(column)) for column in range(sheet.width)]
    named = lines[top][1] if top is not None else [""] * sheet.width
    headers = tuple(" ".join(name.split()) or letter for name, letter in zip(named, letters, strict=True))
    target = next((index for index, role in roles_of(headers).items() if role == "target"), None)
    rows = []
    for r, cells in lines[0 if top is None else top + 1 :]:
        if band := _band(sheet, r, cells, target):
            heading = band
        elif cells != named:
            rows.append(SourceRow(t("row {n}", n=r + 1), cells, heading))
    above = [" ".join(cells) for _, cells in lines[: top or 0]]
    notes = left_out(above, later("{n} row above the headings"), later("{n} rows above the headings"))
    if top is None:
        notes = (t("No headings were found, so the first row counts as a criterion too."),)
    return RubricSource(sheet.name, headers, tuple(rows), notes=notes)


def _cells(sheet: Sheet, row: int) -> tuple[str, ...]:
    texts = []
    for column in range(sheet.width if sheet.rows[row] or sheet.merged else 0):
        cell = sheet.cell(row, column)
        if sheet.merged and cell.blank and (area := merged_area(sheet, row, column)):
            cell = sheet.cell(area[0], column)
        # A spreadsheet takes a sentence that starts with '=' or '-' for a formula, which then has no result.
        broken = cell.formula and (cell.problem or cell.text.startswith("#"))
        texts.append((cell.formula if broken else typed_text(cell)).strip())
    return tuple(texts)


def _header(lines: Lines) -> int | None:
    """The row that holds the most known headings or, failing that, a first row of short labels over long text."""
    best, widest = (0, 0, 0), 0
    for index, (_, cells) in enumerate(lines[:_HEADER_ROWS]):
        roles, width = roles_of(cells), sum(map(bool, cells))
        # One known word may be a criterion's own, unless the table starts here.
        if len(roles) > 1 or (roles and width > widest and max(map(len, cells)) < 60):
            best = max(best, (len(roles), width, -index))
        widest = max(widest, width)
    first = next((index for index, (_, cells) in enumerate(lines) if sum(map(bool, cells)) == widest), 0)
    if best[0] > 1 or (best[0] and best[1] * 2 > widest):
        return -best[2]
    if widest < 2 or first + 1 >= len(lines) or any(char.isdigit() for char in "".join(lines[first][1])):
        return None
    below = median(max(map(len, cells)) for _, cells in lines[first + 1 :])
    return first if below > 2 * max(map(len, lines[first][1])) else None


def _band(sheet: Sheet, row: int, cells: tuple[str, ...], target: int | None) -> str:
    filled = [column for column, text in enumerate(cells) if text]
    if len(filled) != 1 or target is None:
        return ""
    text = cells[filled[0]]
    area = merged_area(sheet, row, filled[0]) if sheet.merged else None
    spans = area is not None and area[1] <= target <= area[3] and area[3] - area[1] + 1 == sheet.width > 1
    return text if spans or (filled[0] < target and not _CODE.fullmatch(text)) else ""


_ITEM = re.compile(
    r"(\s*)(?:[-*+•·]\s+|\d{1,4}(?:[.)]\s+|[、）]\s*)|[(（]\d{1,3}[)）]\s*)(?:\[[ xX]\]\s+|[☐☑]\s*)?(.*)"
)
_FIELD = re.compile(r"([^:：]{1,24})[:：]\s*(.+)")
_BOLD = re.compile(r"(?<![\w*)])\*\*(?=\S)([^*\n]+)\*\*")
_BOLD_LINE = re.compile(r"(?m)^\*\*([^*\n]+?):?\*\*:?$")
_BOLD_PARENT = re.compile(r"(?m)^((?:[-*+]|\d+\.) )\*\*([^*\n]+?):?\*\*$(?=\n\s+[-*+] (?!(?i:expected|evidence)))")
_ROLES = ("expected", "evidence", "weight", "source", "id")


@dataclass
class _ListItem:
    indent: int
    heading: str
    fields: dict[str, str] = field(default_factory=dict)


def headings_of(document: Document) -> list[str]:
    """For each section, the heading that it stands under. The document's title is no section's."""
    levels = [section.level for section in document.sections if section.level]
    title = levels[0] if levels and levels.count(levels[0]) == 1 and levels[0] == min(levels) < 3 else None
    headings, current = [], ""
    for section in document.sections:
        current = section.heading if section.level and section.level != title else current
        headings.append(current)
    return headings


def list_source(document: Document, *, bare_lines: bool = False) -> RubricSource:
    """A row for each list item or, with `bare_lines`, for each line. 'Expected: …' under an item belongs to it."""
    items: list[_ListItem] = []
    prose = 0
    if format_of(document.name) is MARKDOWN:
        # As typed, since drawing it would turn 2*3*4 into 234. Only bold loses its marks.
        typed = _BOLD_LINE.sub(r"###### \1", _BOLD_PARENT.sub(r"\1\2:", document.source))
        document = read_pasted(_BOLD.sub(r"\1", typed), "rubric.txt")
    for section, heading in zip(document.sections, headings_of(document), strict=True):
        last: _ListItem | None = None
        for line in filter(str.strip, section.text.splitlines()):
            marked = _ITEM.fullmatch(line)
            indent, text = len(line) - len(line.lstrip()), (marked[2] if marked else line).strip()
            named = _FIELD.fullmatch(text)
            role = next((role for role in _ROLES if named and may_be(named[1], role)), "")
            if last and named and role and (indent > last.indent or role in _ROLES[:2]) and role not in last.fields:
                last.fields[role] = named[2]
            elif marked or bare_lines:
                items.append(last := _ListItem(indent, heading, {"target": text}))
            elif last and indent > last.indent:
                last.fields[next(reversed(last.fields))] += f" {text}"
            else:
                prose, last = prose + 1, None
    notes = left_out(prose, later("{n} paragraph outside the lists"), later("{n} paragraphs outside the lists"))
    return replace(from_records(_records(items)), notes=notes)


def _records(items: list[_ListItem]) -> Iterator[tuple[SourceRow, dict[str, str]]]:
    """An item that ends in a colon and has items under it only introduces them, so it is their heading."""
    parent: _ListItem | None = None
    for number, (item, following) in enumerate(zip(items, [*items[1:], None], strict=False), 1):
        if parent and (item.indent <= parent.indent or item.heading != parent.heading):
            parent = None
        if following and following.indent > item.indent and item.fields["target"].endswith((":", "：")):
            parent = item
        else:
            heading = parent.fields["target"][:-1] if parent else item.heading
            yield SourceRow(t("item {n}", n=number), (), heading), item.fields
