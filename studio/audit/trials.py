"""The tool with which the auditor and the refuter try a claim: the real grader, on a changed copy of the reference."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from pydantic import BaseModel, Field

from studio.audit.record import TrialChange
from studio.audit.view import AuditView
from studio.base.language import verbatim
from studio.base.text import shorten
from studio.evidence.addresses import parse_range
from studio.evidence.document import Cell, Document, Sheet
from studio.evidence.errors import EvidenceError
from studio.evidence.folder import Folder
from studio.evidence.read import read_pasted
from studio.grade.checks.spoiling import with_rows_added
from studio.grade.level import Grader
from studio.grade.verdict import Verdict
from studio.llm.fence import fenced
from studio.llm.tool import Tool, ToolError, typed_tool
from studio.prove.damage.documents import with_leaves

_REASONS_SHOWN = 6


class TrialAnswer(BaseModel):
    level: int
    changes: list[TrialChange] = Field(min_length=1, max_length=20)


class _Trials(BaseModel):
    """Grade changed copies of a level's reference answer with the real grader. Formulas are not calculated again."""

    trials: list[TrialAnswer] = Field(min_length=1, max_length=12)


def try_tool(view: AuditView) -> Tool:
    """A tool that tries answers to the levels in view."""

    def run(given: _Trials) -> str:
        return fenced("\n".join(f"{n}. {_outcome(view, trial)}" for n, trial in enumerate(given.trials, 1)), "trials")

    return typed_tool("try", _Trials, run)


def _outcome(view: AuditView, trial: TrialAnswer) -> str:
    if not 1 <= trial.level <= len(view.levels):
        return verbatim(f"Not tried: the levels are 1 to {len(view.levels)}.")
    grader = Grader(view.ladder, trial.level, parses=view.parses)
    try:
        answer = changed_answer(grader, trial.changes)
    except (EvidenceError, ToolError) as error:
        return verbatim(f"Not tried: {error}")
    grades = [grade for grade in grader.grade(answer).criteria if not grade.advisory]
    unmet = [grade for grade in grades if grade.verdict is Verdict.UNMET]
    unknown = [grade.id for grade in grades if grade.verdict is Verdict.UNKNOWN]
    if unmet:
        reasons = "".join(f"\n   {grade.id}: {shorten(grade.reason, 200)}" for grade in unmet[:_REASONS_SHOWN])
        return verbatim(f"Fails {len(unmet)} of {len(grades)} criteria.") + reasons
    if unknown:
        return verbatim(f"Fails nothing. Left to a judge, a person or a command: {', '.join(unknown)}.")
    return verbatim("Passes.")


def changed_answer(grader: Grader, changes: Sequence[TrialChange]) -> Folder:
    """The reference with some changes. Raises `ToolError` or an `EvidenceError` if one cannot be made."""
    answer = grader.reference
    for change in changes:
        answer = _changed(answer, change, grader.inputs)
    return answer


def _changed(answer: Folder, change: TrialChange, inputs: Folder) -> Folder:
    if change.action == "write":
        return answer.replacing(change.file, read_pasted(change.new, change.file))
    if change.action == "copy":
        return answer.replacing(change.file, replace(inputs.document(change.old), name=change.file))
    name = answer.resolve(change.file)
    if change.action == "delete":
        return answer.replacing(name, None)
    document = answer.document(name)
    if change.action == "replace":
        changed = _with_words_replaced(document, change.old, change.new)
    else:
        changed = document.with_sheet(_changed_sheet(_sheet_named(document, change.sheet), change))
    # Or a mistyped change would be taken for proof that the checklist misses it.
    if changed == document:
        raise ToolError(verbatim(f"'{change.action}' changes nothing in {name}."))
    return answer.replacing(name, changed)


def _with_words_replaced(document: Document, old: str, new: str) -> Document:
    if not old:
        raise ToolError(verbatim("'replace' needs `old`."))

    def in_cell(cell: Cell) -> Cell:
        return Cell(cell.text.replace(old, new)) if old in cell.text else cell

    sheets = [replace(each, rows=tuple(tuple(map(in_cell, row)) for row in each.rows)) for each in document.sheets]
    sections = [
        each._replace(heading=each.heading.replace(old, new), text=each.text.replace(old, new))
        for each in document.sections
    ]
    return replace(document, sheets=tuple(sheets), sections=tuple(sections), data=with_leaves(document.data, in_cell))


def _sheet_named(document: Document, name: str) -> Sheet:
    for sheet in document.sheets:
        if sheet.name.casefold() == name.casefold() or len(document.sheets) == 1:
            return sheet
    raise ToolError(verbatim(f"The sheets and tables of {document.name} are {[s.name for s in document.sheets]}."))


def _changed_sheet(sheet: Sheet, change: TrialChange) -> Sheet:
    area = parse_range(change.cells)
    if area is None or area.top > len(sheet.rows) + 100:
        raise ToolError(verbatim(f"Give `cells` such as B4 or C2:C9, near the sheet's {len(sheet.rows)} rows."))
    if area.top >= len(sheet.rows):
        sheet = with_rows_added(sheet, len(sheet.rows), [()] * (area.top + 1 - len(sheet.rows)))
    if change.action == "insert-row":
        return with_rows_added(sheet, area.top, [(*[Cell()] * area.left, *map(Cell, change.values))])
    if change.action == "delete-rows":
        return with_rows_added(sheet, area.top, [], dropping=area.bottom + 1 - area.top)
    remade: dict[str, Callable[[Cell], Cell]] = {
        "set": lambda cell: Cell(change.new),
        "unformula": lambda cell: cell._replace(formula=""),
    }
    rows = list(sheet.rows)
    columns = range(area.left, min(area.right, max(sheet.width, area.left)) + 1)
    for r in range(area.top, min(area.bottom + 1, len(rows))):
        changed = {c: remade[change.action](sheet.cell(r, c)) for c in columns}
        if any(cell != sheet.cell(r, c) for c, cell in changed.items()):
            rows[r] = tuple(changed.get(c, sheet.cell(r, c)) for c in range(max(len(rows[r]), columns.stop)))
    return replace(sheet, rows=tuple(rows))
