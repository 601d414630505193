"""The checks that expect no value: exists, absent, unchanged and formula."""

import filecmp
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from decimal import Decimal
from itertools import zip_longest

from studio.evidence.data import grids, walk
from studio.evidence.dates import Day
from studio.evidence.document import Cell, Document, Sheet, Spot, cell_of
from studio.evidence.errors import BadCriterion, Faulty, Missing, NotFound, Unsupported
from studio.evidence.folder import Folder
from studio.evidence.found import Found
from studio.evidence.locate import file_of
from studio.evidence.reading import Reading, Value
from studio.evidence.render import plain_text
from studio.evidence.scope import scope_of
from studio.grade.amounts import unit_of
from studio.grade.trial import Ruling, Trial, on_each
from studio.ladder.model import Locator

_NO_ANSWER = re.compile(r"\s*(?:nan|#(?:n/a|ref!|div/0!|value!|name\?|num!|null!|spill!|calc!))?\s*", re.IGNORECASE)
_REFERENCE = re.compile(r"\$?\d+:\$?\d+|(?<![\w.#/])(?!(?:TRUE|FALSE)\b)[^\W\d][\w.]*(?![\w.]|\s*\()", re.IGNORECASE)


def _names_only_a_file(locator: Locator) -> bool:
    return bool(locator.file) and locator == Locator(file=locator.file, at=locator.at)


def _there(found: Found, locator: Locator) -> list[Value]:
    values = [value for each in (found, *found.rivals) for value in each.values]
    if locator.take == "count":
        return [value for value in values if value.cell.value]
    return [value for value in values if value.cell.problem or not _NO_ANSWER.fullmatch(value.text[:100])]


def exists(trial: Trial) -> Ruling:
    """Something that is not blank is there."""
    locator = trial.locator
    if _names_only_a_file(locator):
        return _file_exists(trial, locator.file or "")
    found = trial.find(locator)
    if there := _there(found, locator):
        return Ruling(True, f"Found {there[0]}.")
    if found.unread:
        raise found.unread
    return Ruling(False, f"{found.place} {'is blank' if found.values else 'has nothing that fits the evidence'}.")


def _file_exists(trial: Trial, pattern: str) -> Ruling:
    folder = trial.folder(trial.locator)
    inside = pattern.rstrip("/") + "/"
    if any(name.startswith(inside) for name in folder.names):
        return Ruling(True, f"The folder {pattern} is there.")
    name = folder.resolve(pattern)
    if _holds_something(folder, name):
        return Ruling(True, f"{name} is there.")
    # A marker such as __init__.py is meant to be empty.
    reference = trial.setting.reference
    return Ruling(name in reference.tree and not _holds_something(reference, name), f"{name} is there, and is empty.")


def _holds_something(folder: Folder, name: str) -> bool:
    try:
        document = folder.document(name)
    except Unsupported:
        return True
    return bool(document.pictures or plain_text(document).strip() or document.data in ([], {}))


def absent(trial: Trial) -> Ruling:
    """Nothing is there. What would hold it must be there, or a missing or renamed table would pass."""
    locator = trial.locator
    if _names_only_a_file(locator):
        return _file_absent(trial.folder(locator), locator.file or "")
    if locator.row or locator.where or locator.query or locator.command:
        locator = locator.model_copy(update={"row": None, "where": {**(locator.where or {}), **(locator.row or {})}})
        found = trial.find(locator)
    else:
        last = next(
            (name for name in ("label", "cell", "column", "key", "section", "sheet") if getattr(locator, name)), "app"
        )
        trial.find(locator.model_copy(update={last: None, "take": None}) if last != "app" else locator)
        try:
            found = trial.find(locator)
        except NotFound as error:
            return Ruling(True, error.message)
    if there := _there(found, locator):
        return Ruling(False, f"Found {there[0]}, which should not be there.")
    if found.unread:
        raise found.unread
    return Ruling(True, f"{found.place} has nothing that fits the evidence.")


def _file_absent(folder: Folder, pattern: str) -> Ruling:
    try:
        there = folder.fitting(pattern) or [folder.resolve(pattern)]
    except Missing:
        return Ruling(True, f"{pattern} is not there.")
    return Ruling(False, f"{there[0]} is there, and should not be.")


def formula(trial: Trial) -> Ruling:
    """Each value is calculated from other cells. For a whole sheet or file, some value is."""
    found = trial.find(trial.locator, "number")
    if found.file.casefold().endswith((".xls", ".xlsb")):
        raise Unsupported(f"The formulas in {found.file} cannot be read; only their results can.")

    def rule(each: Found) -> Ruling:
        values = list(each.values)
        if each.shape == "whole" and (document := values[0].document):
            sheets = scope_of(document, trial.locator).sheets
            cells = (Value(cell, Spot(each.file, s.name, r, c)) for s in sheets for r, c, cell in s.cells())
            values = next(([value] for value in cells if _is_calculated(value.cell)), [])
        if typed := next((value for value in values if not _is_calculated(value.cell)), None):
            how = f"has the formula {typed.cell.formula}" if typed.cell.formula else "is typed in"
            return Ruling(False, f"{typed} {how}, and is not calculated from other cells.")
        if not values:
            return Ruling(False, f"{each.place} has no formula that uses other cells.")
        return Ruling(True, f"{values[0].spot} is calculated by {values[0].cell.formula}.")

    return on_each(found, rule)


def _is_calculated(cell: Cell) -> bool:
    failed = cell.text and _NO_ANSWER.fullmatch(cell.text)
    return not failed and _REFERENCE.search(re.sub(r'"[^"]*"', '""', cell.formula)) is not None


def unchanged(trial: Trial) -> Ruling:
    """It holds what it held when the level began. Saving it again in another way is no change."""
    locator, start = trial.locator, trial.setting.start
    if locator.at != "end":
        locator, start = locator.model_copy(update={"at": "end"}), trial.folder(locator)
    if _names_only_a_file(locator):
        return _files_unchanged(trial, locator.file or "", start)
    after = trial.find(locator)
    try:
        before = trial.find(locator, folder=start)
    except Faulty as error:
        trial.require_in_reference(locator.model_copy(update={"at": "start"}))
        return Ruling(False, f"As the level began, {error.message}")
    if after.shape == "whole" and (locator.sheet or locator.app) and not locator.section:
        old, new = (scope_of(each.document(file_of(locator)), locator) for each in (start, trial.submission))
        change = _first_change(_sheets(old.document, old.sheets), _sheets(new.document, new.sheets), trial.reading)
        return Ruling(not change, f"{after.place} {f'has changed: {change}' if change else 'is unchanged'}.")
    held = [
        Counter(_content(v, trial.reading) for f in (each, *each.rivals) for v in f.values) for each in (before, after)
    ]
    return Ruling(held[0] == held[1], f"{after.place} {'is unchanged' if held[0] == held[1] else 'has changed'}.")


def _files_unchanged(trial: Trial, pattern: str, start: Folder) -> Ruling:
    names = start.fitting(pattern)
    if not names:
        if not trial.setting.reference_start.fitting(pattern):
            raise BadCriterion(f"{pattern} is not there when the level begins, so it cannot be unchanged.")
        return Ruling(False, f"{pattern} was already missing when the level began.")
    for name in names:
        trial.note([Spot(name)])
        if change := _file_change(start, trial.submission, name, trial.reading):
            return Ruling(False, f"{name} has changed: {change}.")
    return Ruling(True, f"{pattern} is unchanged.")


def _file_change(start: Folder, end: Folder, name: str, reading: Reading) -> str:
    old_path, new_path = start.path(start.resolve(name)), end.path(end.resolve(name))
    if old_path and new_path and (old_path == new_path or filecmp.cmp(old_path, new_path, shallow=False)):
        return ""
    try:
        old = start.document(name)
    except (Unsupported, Faulty):
        return "its bytes differ"
    new = end.document(name)
    if any(picture.scanned for picture in old.pictures) or len(old.pictures) != len(new.pictures):
        return "its pictures differ"
    if old.kind == "text" and old.source and new.source:
        return "" if old.source.rstrip() == new.source.rstrip() else "its text differs"
    inner = (_file_change(start, end, f"{name}/{member}", reading) for member in old.members)
    return _first_change(_pieces(old), _pieces(new), reading) or next(filter(None, inner), "")


def _pieces(document: Document) -> Iterator[tuple[Hashable, Value]]:
    """Everything that counts as content, each piece with whatever else must stay as it is."""
    name = document.name
    for index, section in enumerate(document.sections):
        yield None, Value(Cell(f"{section.heading} {section.text}"), Spot(name, section=index))
    yield from _sheets(document, document.sheets)
    for path, value in sorted(walk(document.data), key=lambda pair: str(pair[0])):
        leaf = Cell(type(value).__name__) if isinstance(value, dict | list) else cell_of(value)
        yield (path, isinstance(value, str)), Value(leaf, Spot(name, key=path), document)
    yield from ((None, Value(Cell(member), Spot(name))) for member in sorted(document.members))


def _sheets(document: Document, sheets: Iterable[Sheet]) -> Iterator[tuple[Hashable, Value]]:
    for sheet in sorted(sheets, key=lambda sheet: sheet.name):
        last = -1
        for r, c, cell in sheet.cells():
            yield (sheet.name, c, r != last), Value(cell, Spot(document.name, sheet.name, r, c), document)
            last = r


def _first_change(
    old: Iterator[tuple[Hashable, Value]], new: Iterator[tuple[Hashable, Value]], reading: Reading
) -> str:
    for before, after in zip_longest(old, new):
        if before is None or after is None:
            return f"{after[1]} was added" if after else f"{before[1]} is gone"
        if before[0] != after[0] or not _same_content(before[1], after[1], reading):
            return f"{before[1]} is now {after[1]}"
    return ""


def _same_content(old: Value, new: Value, reading: Reading) -> bool:
    if old.cell == new.cell:
        return True
    units = {unit_of(old), unit_of(new)} - {""}
    if isinstance(day := reading.key(old), Day) and not new.cell.formula and not old.cell.formula:
        return day == reading.key(new, dates=True)
    return len(units) < 2 and _content(old, reading) == _content(new, reading)


def _content(value: Value, reading: Reading) -> Hashable:
    """A formula, a number, a date or words in their own case; for a whole row, those of its cells."""
    spot, document = value.spot, value.document
    if spot and document and spot.row is not None and spot.column is None:
        row = next(sheet for sheet in grids(document) if sheet.name == spot.sheet).rows[spot.row]
        cells = (Value(cell, spot._replace(column=c), document) for c, cell in enumerate(row) if not cell.blank)
        return tuple(_content(cell, reading) for cell in cells)
    if value.cell.formula:
        return value.cell.formula
    key = reading.key(value) if len(value.text) < 100 else ""
    if isinstance(key, Decimal):
        return cell_of(reading.number(value)).text if key != key.to_integral() else key
    return " ".join(value.text.split()) if isinstance(key, str) else key
