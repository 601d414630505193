"""The same answer in another form must still pass: other row order, number format, encoding and position."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from studio.base.language import later, t
from studio.check.rules.strictness import layout_is_fixed
from studio.evidence.document import BLANK, Document, Sheet
from studio.evidence.folder import Folder
from studio.evidence.layout.records import filled
from studio.evidence.layout.tables import Table, tables_in
from studio.grade.checks.spoiling import with_rows
from studio.prove import rules
from studio.prove.damage.documents import with_amounts
from studio.prove.damage.values import regrouped
from studio.prove.engine.tester import Tester
from studio.prove.engine.tracker import Tracker

_ORDER = re.compile(
    r"\bsort|\border(?:ed)? (?:by|of|them)|\bin (?:\w+ ){0,2}order\b|\brank|chronolog|alphabet|scending|\btop \w+"
    r"|\west (?:\w+ )?first|排序|顺序|升序|降序|排列|排名|从(?:高到低|低到高|大到小|小到大)"
)
_FORMAT = re.compile(r"separator|\bcommas?\b|decimal|\bformat|\bdigits\b|plain number|as written|千分位|小数|格式")
_LETTERHEAD_ROWS = 30
_ENCODING = re.compile(r"utf|encoding|line ending|编码")
_MONEY = re.compile(r"amount|total|price|cost|balance|revenue|金额|合计|价|余额", re.IGNORECASE)


class Rewrite(NamedTuple):
    """One harmless change to one file."""

    message: str
    """What to say if it fails, with a place for the {reason}."""
    folder: Folder
    excuses: Callable[[Tracker], bool] = lambda tracker: False
    """Whether a criterion may fairly refuse it."""
    for_programs: bool = False
    """Whether a command or a judge is shown it too. A program may fairly expect plain numbers and plain UTF-8."""
    encoding: str = ""


def prove_rewrites(tester: Tester) -> None:
    """Grade each rewrite of each deliverable that no brief or template rules out."""
    blamed: set[Tracker] = set()
    tried = 0
    for document in tester.own_documents:
        for rewrite in _rewrites(tester, document):
            result = tester.grade(rewrite.folder, [document.name], costly=None if rewrite.for_programs else False)
            tried += 1
            for tracker, grade in result.failed.items():
                if tracker not in blamed and not (tracker.entry.traits.reads_form or rewrite.excuses(tracker)):
                    blamed.add(tracker)
                    message = t(rewrite.message, reason=grade.reason, encoding=rewrite.encoding)
                    tester.notes.report(rules.TOO_STRICT, tracker.entry.at(), message)
    typed = [tracker for tracker in tester.trackers if tracker.in_memory]
    if tried and not blamed and typed and not any(tracker.refuses_a_copy for tracker in typed):
        tester.notes.shown.append(t("No typed criterion fails any of {tried} harmless rewrites.", tried=tried))


def _rewrites(tester: Tester, document: Document) -> Iterator[Rewrite]:
    name, told = document.name, tester.briefs.lower()

    def laid_out(tracker: Tracker) -> bool:
        locator = tracker.entry.locator
        return bool(locator and (locator.cell or tracker.command) and layout_is_fixed(tester.scope, locator))

    def rewritten(message: str, changed: Document, **options: Any) -> Iterator[Rewrite]:
        if changed != document:
            yield Rewrite(message, tester.reference.replacing(name, changed), **options)

    # A file that the agent was given to fill in keeps its layout.
    if name not in tester.start.tree:
        if not _ORDER.search(told):
            sheets = tuple(map(_reversed, document.sheets))
            changed = replace(document, sheets=sheets, data=_records_reversed(document.data))
            message = later("The right answer fails with its rows in another order. {reason}")
            yield from rewritten(message, changed, excuses=laid_out, for_programs=True)
        if document.kind == "workbook":
            message = later("The right answer fails with its blocks moved down and to the right. {reason}")
            moved = replace(document, sheets=tuple(map(_moved, document.sheets)))
            yield from rewritten(message, moved, excuses=laid_out)
            message = later("The right answer fails with its sheets in another order. {reason}")
            yield from rewritten(message, replace(document, sheets=document.sheets[::-1]), excuses=laid_out)
    if not _FORMAT.search(told):
        changed = with_amounts(document, lambda cell: regrouped(cell, pad=False))
        message = later("The right answer fails with its numbers written another way, as 1,200.00 for 1200. {reason}")
        yield from rewritten(message, replace(changed, sheets=tuple(map(_regrouped, document.sheets))))
    if document.source and document.data is None and not _ENCODING.search(told):
        for encoding in ("utf-8-sig", "utf-16"):
            saved = tester.context.new_file(document.source.replace("\n", "\r\n").encode(encoding, errors="replace"))
            message = later("The right answer fails when saved as Windows does ({encoding}). {reason}")
            yield Rewrite(message, tester.with_files({name: saved}), encoding=encoding)


def _reversed(sheet: Sheet) -> Sheet:
    """Each table's records, last first. Those between two totals or headings stay between them."""
    rows = list(sheet.rows)
    tables = tables_in(sheet)
    side_by_side = len({table.header_row for table in tables}) < len(tables)
    if sheet.merged or side_by_side:
        return with_rows(sheet, rows)
    # What is taken for a narrow table with wider rows is a letterhead, and the real header is among those rows.
    for table in (each for each in tables if not _has_wider_rows(each)):
        runs: dict[int, list[int]] = {}
        for at, r in enumerate(table.rows):
            runs.setdefault(r - at, []).append(r)
        for run in runs.values():
            rows[run[0] : run[-1] + 1] = rows[run[0] : run[-1] + 1][::-1]
    return with_rows(sheet, rows)


def _has_wider_rows(table: Table) -> bool:
    span = range(table.sheet.width)
    return any(len(filled(table.sheet, r, span)) > len(table.headers) + 1 for r in table.rows[:_LETTERHEAD_ROWS])


def _records_reversed(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _records_reversed(value) for key, value in data.items()}
    return data[::-1] if isinstance(data, list) and all(isinstance(item, dict) for item in data) else data


def _moved(sheet: Sheet) -> Sheet:
    moved = with_rows(sheet, [(), (), *((BLANK, *row) for row in sheet.rows)])
    merged = tuple((top + 2, left + 1, bottom + 2, right + 1) for top, left, bottom, right in sheet.merged)
    return replace(moved, merged=merged, hidden_columns=frozenset())


def _regrouped(sheet: Sheet) -> Sheet:
    """A whole number gets cents only under a header that names money: elsewhere it may be a code or a year."""
    rows = list(sheet.rows)
    for table in tables_in(sheet):
        money = {c for c, header in table.headers.items() if _MONEY.search(header)}
        for r in (*table.rows, *table.totals):
            rows[r] = tuple(regrouped(cell, pad=c in money) for c, cell in enumerate(rows[r]))
    return replace(sheet, rows=tuple(rows))
