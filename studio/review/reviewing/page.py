"""A ladder as one HTML page for reading. It has no script, loads nothing, and shows all text as text."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from studio.base.errors import StudioError
from studio.base.files import Tree, write_atomic
from studio.base.language import language, later, t
from studio.base.text import printable
from studio.evidence.addresses import column_letters
from studio.evidence.document import Cell, Sheet
from studio.evidence.layout.records import is_quantity
from studio.evidence.read import read_document
from studio.evidence.render import document_text
from studio.evidence.shown import shown_text
from studio.ladder.ladder import Ladder
from studio.ladder.model import Criterion, Locator
from studio.ladder.render import as_text
from studio.review.diff import shown
from studio.review.gate_report import gate_summary
from studio.review.reviewing.feedback import Feedback, feedback
from studio.review.reviewing.outline import cited_sentences
from studio.review.reviewing.reading import Opened, note_shown, read_submission
from studio.review.session import Session

MAX_PREVIEWS = 40
"""In each folder. The other files are listed by name."""
MAX_PREVIEW_CHARACTERS = 6_000
MAX_ROWS, MAX_COLUMNS, MAX_CELL_CHARACTERS = 100, 40, 500
MAX_PREVIEW_BYTES = 5 * 2**20
WORDS = (later("added"), later("removed"), later("changed"))
FIELDS = (later("Minutes"), later("Removes"), later("Dirty data"), later("Stakeholder"))
"""What the template passes to `t` as values. Its own words are read from it."""


@dataclass(frozen=True)
class _Grid:
    """The start of a sheet, with the letters and numbers by which criteria name its cells."""

    name: str
    hidden: bool
    letters: list[str]
    rows: list[tuple[int, bool, list["_GridCell"]]]
    """Each row's number, whether it is hidden, and its cells."""
    note: str


class _GridCell(NamedTuple):
    text: str
    is_number: bool
    behind: str
    """Its formula and its comment."""


@dataclass(frozen=True)
class _File:
    name: str
    size: int
    text: str = ""
    note: str = ""
    grids: tuple[_Grid, ...] = ()


def submission_page(session: Session, id: str, number: int | None = None, *, out: Path | None = None) -> str:
    """A round as it was sent, with what the gates said and what changed. It counts as shown once it is in `out`."""
    opened = read_submission(session, id, number)
    page = ladder_page(opened.ladder, opened, feedback(session, id, opened.round.number))
    if out:
        write_atomic(out, page, durable=False)
        note_shown(session, opened)
    return page


def ladder_page(ladder: Ladder, opened: Opened | None = None, said: Feedback | None = None) -> str:
    """Any ladder, with its checklists and answers."""
    environment = Environment(
        loader=PackageLoader("studio.review"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    # A link or an image could reach out to another host, or tell it who is reading.
    markdown = MarkdownIt("js-default").disable(["link", "image", "autolink", "reference"])
    environment.filters |= {
        "markdown": lambda text: Markup(markdown.render(text)),
        "value": lambda value: shown(as_text(value)),
        "where": _where,
        "options": _options,
        "files": _files,
        "summary": gate_summary,
    }
    # Chinese needs its own fonts, whether it is the reader's or the ladder's.
    environment.globals |= {"t": t, "language": "zh" if language() == "zh" else ladder.meta.language}
    template = environment.get_template("page.html")
    page = template.render(ladder=ladder, opened=opened, said=said or Feedback(), quoted=_quoted_levels(ladder))
    return printable(page)


def _where(evidence: Locator | str) -> str:
    if isinstance(evidence, str):
        return evidence
    parts = evidence.to_data().items()
    return " › ".join(f"{key}: " * (key != "file") + (shown(as_text(value)) or "") for key, value in parts)


def _options(criterion: Criterion) -> dict[str, object]:
    own_column = ("id", "target", "expected", "evidence", "check", "source")
    return {key: value for key, value in criterion.to_data().items() if key not in own_column}


def _files(tree: Tree) -> list[_File]:
    return [_file(name, path, place < MAX_PREVIEWS) for place, (name, path) in enumerate(tree.items())]


def _file(name: str, path: Path, preview: bool) -> _File:
    size = path.stat().st_size
    if not preview or size > MAX_PREVIEW_BYTES:
        return _File(name, size, note=t("Not shown here."))
    try:
        document = read_document(path, name)
    except StudioError as error:
        return _File(name, size, note=error.message)
    grids: tuple[_Grid, ...] = ()
    if document.kind in ("workbook", "table", "database"):
        grids, document = tuple(map(_grid, document.sheets)), replace(document, sheets=())
    text = document_text(document, hidden=True).strip()
    note = t("Only the start is shown.") if len(text) > MAX_PREVIEW_CHARACTERS else ""
    return _File(name, size, text[:MAX_PREVIEW_CHARACTERS], note, grids)


def _grid(sheet: Sheet) -> _Grid:
    filled = [r for r, row in enumerate(sheet.rows) if not all(cell.blank and not cell.comment for cell in row)]
    columns = range(min(sheet.width, MAX_COLUMNS))
    rows = []
    for r in filled[:MAX_ROWS]:
        first, *rest = (_cell(sheet.cell(r, c)) for c in columns)
        # A title runs across the sheet, as in a spreadsheet, and does not widen its column.
        is_title = not first.is_number and not any(cell.text or cell.behind for cell in rest)
        rows.append((r + 1, r in sheet.hidden_rows, [first] if is_title else [first, *rest]))
    letters = [column_letters(c) + f" ({t('hidden')})" * (c in sheet.hidden_columns) for c in columns]
    cut = len(filled) > MAX_ROWS or sheet.width > MAX_COLUMNS
    size = t("A table has {rows} rows and {columns} columns.", rows=f"{len(filled):,}", columns=f"{sheet.width:,}")
    return _Grid(sheet.name, sheet.hidden, letters, rows, f"{size} {t('Only the start is shown.')}" if cut else "")


def _cell(cell: Cell) -> _GridCell:
    text = shown_text(cell) or cell.formula
    behind = " ".join(filter(None, [cell.formula, cell.comment]))
    return _GridCell(text[:MAX_CELL_CHARACTERS], is_quantity(cell), behind[:MAX_CELL_CHARACTERS])


def _quoted_levels(ladder: Ladder) -> dict[tuple[int, int], list[int]]:
    """By a criterion's level and number, the levels whose briefs its source quotes."""
    quoted: dict[tuple[int, int], list[int]] = {}
    for level, brief in cited_sentences(ladder).items():
        for criterion in {each for sentence in brief for each in sentence.cited_by}:
            quoted.setdefault(criterion, []).append(level)
    return quoted
