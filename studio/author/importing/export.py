"""A level's rubric as a workbook that can be edited and imported again."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from studio.author.importing.cells import cells_of, stamp_of
from studio.author.importing.columns import FIELDS
from studio.author.importing.plan import id_heading
from studio.base.errors import BadInput
from studio.base.files import write_atomic
from studio.ladder.ladder import Ladder
from studio.ladder.model import Check

if TYPE_CHECKING:
    from openpyxl import Workbook

_ALWAYS = ("id", "section", "target", "expected", "check", "evidence")
_WIDTHS = {"id": 26, "section": 22, "target": 56, "expected": 36, "evidence": 32, "source": 32}
_CELL_LIMIT = 32_767


def export_name(ladder: Ladder, number: int) -> str:
    """The name that an export gets unless another is chosen."""
    return f"{ladder.id}-level-{number}.xlsx"


def export_rubric(ladder: Ladder, number: int, out: Path) -> int:
    """Write a level's criteria to an .xlsx file, and say how many there are."""
    if out.suffix.casefold() != ".xlsx":
        raise BadInput(f"{out.name} is not a workbook's name.", "End it in .xlsx.")
    if out.resolve().is_relative_to(ladder.path.resolve()):
        hint = "Choose a place outside it: there the checklist could reach the agent with the inputs."
        raise BadInput(f"{out} is inside the ladder's own folder.", hint)
    ladder.require_readable(number)
    rows = [cells_of(item.criterion, item.section.title) for item in ladder.level(number).items()]
    for row in rows:
        if any(len(text) > _CELL_LIMIT for text in row.values()):
            raise BadInput(f"Criterion {row.get('id')} holds more text than a cell can.", "Shorten it.")
        row["stamp"] = stamp_of(row)
    used = {field for row in rows for field in row}
    fields = [*_ALWAYS, *(field for field in FIELDS if field in used and field not in _ALWAYS), "stamp"]
    headings = [id_heading(ladder, number), *map(_heading, fields[1:])]
    stream = io.BytesIO()
    _workbook(fields, [headings, *([row.get(field, "") for field in fields] for row in rows)]).save(stream)
    write_atomic(out, stream.getvalue())
    return len(rows)


def put_text(cell: Any, text: str) -> None:
    """Store text in a workbook's cell so that it never becomes a formula, even when it is edited there."""
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    cell.value = ILLEGAL_CHARACTERS_RE.sub("", text) or None
    cell.data_type, cell.quotePrefix = "s", text[:1] in ("=", "+", "-", "@")


def _heading(field: str) -> str:
    return field.replace("_", " ").replace(".", ": ").capitalize()


def _workbook(fields: Sequence[str], rows: Sequence[Sequence[str]]) -> "Workbook":
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title = "Checklist"
    wrapped = Alignment(wrap_text=True, vertical="top")
    for r, row in enumerate(rows, 1):
        for c, text in enumerate(row, 1):
            cell = sheet.cell(r, c)
            put_text(cell, text)
            # Formatted as text too, so that "00123" keeps its zeros when it is edited.
            cell.number_format, cell.alignment = "@", wrapped
    for c, field in enumerate(fields, 1):
        column = sheet.column_dimensions[get_column_letter(c)]
        column.width, column.number_format, column.hidden = _WIDTHS.get(field, 18), "@", field == "stamp"
        sheet.cell(1, c).font, sheet.cell(1, c).fill = Font(bold=True), PatternFill("solid", fgColor="DDE6F0")
    letter = get_column_letter(fields.index("check") + 1)
    checks = DataValidation(type="list", formula1=f'"{",".join(Check)}"', allow_blank=True)
    checks.add(f"{letter}2:{letter}{len(rows) + 500}")
    sheet.add_data_validation(checks)
    sheet.freeze_panes = "B2"
    return book
