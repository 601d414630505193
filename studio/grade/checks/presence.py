"""The checks that expect no value: exists, absent, formula and succeeds."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from studio.base.language import later, t
from studio.evidence.document import Cell, Spot
from studio.evidence.errors import Missing, NotFound, Unsupported
from studio.evidence.folder import Folder
from studio.evidence.formats.known import format_of
from studio.evidence.locators.found import Found
from studio.evidence.locators.scope import scope_of
from studio.evidence.render import plain_text
from studio.evidence.values.names import terms_of
from studio.evidence.values.reading import Value
from studio.grade.checks.context import CheckContext, CheckResult, Damage, names_only_a_file, on_each
from studio.grade.checks.spoiling import with_results_only
from studio.ladder.model import Condition, Locator, alternatives, listed

_NO_ANSWER = re.compile(r"(?:nan|#(?:n/a|ref!|div/0!|value!|name\?|num!|null!|spill!|calc!))?", re.IGNORECASE)
_REFERENCE = re.compile(r"\$?\d+:\$?\d+|(?<![\w.#/])(?!(?:TRUE|FALSE)\b)[^\W\d][\w.]*(?![\w.]|\s*\()", re.IGNORECASE)


def _there(found: Found, locator: Locator) -> list[Value]:
    values = [value for each in (found, *found.rivals) for value in each.values]
    if locator.take == "count":
        return [value for value in values if value.cell.value]
    return [value for value in values if value.cell.problem or not _NO_ANSWER.fullmatch(value.text.strip())]


def exists(context: CheckContext) -> CheckResult:
    """Something that is not blank is there."""
    locator = context.locator
    if names_only_a_file(locator):
        return _file_exists(context, locator.file or "")
    found = context.find(locator)
    if there := _there(found, locator):
        return CheckResult(True, t("Found {value}.", value=there[0]))
    if found.unread:
        raise found.unread
    if context.criterion.else_ and not found.values and (like := _worded_otherwise(context, locator)):
        raise NotFound(t("{value} may be the row that is meant, in other words.", value=like))
    if found.values:
        return CheckResult(False, t("{place} is blank.", place=found.place))
    return CheckResult(False, t("{place} has nothing that fits the evidence.", place=found.place))


def _worded_otherwise(context: CheckContext, locator: Locator) -> Value | None:
    """A cell that has a condition's words in part, in a row that meets all the other conditions."""
    for header, demand in (locator.where or {}).items():
        names = (
            []
            if isinstance(demand, Condition)
            else [each for each in listed(demand) if not any(map(str.isdigit, each))]
        )
        others = {name: each for name, each in (locator.where or {}).items() if name != header}
        column = locator.model_copy(update={"where": others or None, "column": alternatives(header), "take": None})
        found = context.find(column) if names else None
        values = [value for each in (found, *found.rivals) for value in (*each.values, *each.totals)] if found else []
        # What the author's own column has as well is another of its values.
        own = _in_reference(context, column) if values else set()
        for value in {value.text: value for value in values if value.text not in own}.values():
            if any(_opens_alike(name, value.text) for name in names):
                return value
    return None


def _in_reference(context: CheckContext, column: Locator) -> set[str]:
    found = context.on_reference().find(column.model_copy(update={"where": None}))
    return {value.text for value in (*found.values, *found.totals)}


def _opens_alike(name: str, text: str) -> bool:
    """As 'chew tablet' and 'Chewable tablet' do, or 'Total' and 'Total, top three'."""
    fewer, more = sorted((terms_of([name]), terms_of([text])), key=len)
    return bool(fewer) and all(
        any(each.startswith(word) or word.startswith(each) for each in more if len(each) > 2) for word in fewer
    )


def dropped(context: CheckContext, read: Sequence[Spot]) -> Iterator[Damage]:
    """The damage that fails `exists`."""
    yield Damage(t("dropped"), context.document.name, None)


def _file_exists(context: CheckContext, pattern: str) -> CheckResult:
    folder = context.folder(context.locator)
    inside = pattern.rstrip("/") + "/"
    if any(name.startswith(inside) for name in folder.names):
        return CheckResult(True, t("The folder {name} is there.", name=pattern))
    name = folder.resolve(pattern)
    if _holds_something(folder, name):
        return CheckResult(True, t("{name} is there.", name=name))
    # A marker such as __init__.py is meant to be empty.
    reference = context.folders.reference
    meant = name in reference.tree and not _holds_something(reference, name)
    return CheckResult(meant, t("{name} is there, and is empty.", name=name))


def _holds_something(folder: Folder, name: str) -> bool:
    try:
        document = folder.document(name)
    except Unsupported:
        return True
    return bool(document.pictures or plain_text(document).strip() or document.data in ([], {}))


def absent(context: CheckContext) -> CheckResult:
    """Nothing is there. What would hold it must be there, or a missing or renamed table would pass."""
    locator = context.locator
    if names_only_a_file(locator):
        return _file_absent(context.folder(locator), locator.file or "")
    if locator.row or locator.where or locator.query or locator.command:
        locator = locator.model_copy(update={"row": None, "where": {**(locator.where or {}), **(locator.row or {})}})
        found = context.find(locator)
    else:
        holder = context.find(_holder_of(locator))
        if holder.whole_file and locator.file and not _holds_something(context.folder(locator), holder.file):
            return CheckResult(False, t("{name} is empty.", name=holder.file))
        try:
            found = context.find(locator)
        except NotFound as error:
            return CheckResult(True, error.message)
    if there := _there(found, locator):
        return CheckResult(False, t("Found {value}, which should not be there.", value=there[0]))
    if found.unread:
        raise found.unread
    return CheckResult(True, t("{place} has nothing that fits the evidence.", place=found.place))


def _holder_of(locator: Locator) -> Locator:
    """A locator without its narrowest part."""
    for part in ("label", "cell", "column", "key", "section", "sheet"):
        if getattr(locator, part):
            return locator.model_copy(update={part: None, "take": None})
    return locator


def _file_absent(folder: Folder, pattern: str) -> CheckResult:
    try:
        there = folder.fitting(pattern) or [folder.resolve(pattern)]
    except Missing:
        return CheckResult(True, t("{name} is not there.", name=pattern))
    return CheckResult(False, t("{name} is there, and should not be.", name=there[0]))


def formula(context: CheckContext) -> CheckResult:
    """Each value is calculated from other cells. For a whole sheet or file, some value is."""
    found = context.find_filled("number")
    if format_of(found.file).formulas == "unreadable":
        raise Unsupported(t("The formulas in {name} cannot be read; only their results can.", name=found.file))
    # A column may have gaps, as under a group's heading, where the author's own has.
    own = context.authors() if found.shape == "list" and context.locator.column else None
    gaps = sum(value.cell.blank for value in own.values) if own else 0
    return on_each(found, lambda each: _all_calculated(each, context.locator, gaps))


def _all_calculated(found: Found, locator: Locator, gaps: int) -> CheckResult:
    values = [value for value in found.values if value.cell.formula or not value.cell.blank]
    if len(found.values) - len(values) > gaps:
        blank = next(value for value in found.values if value.cell.blank and not value.cell.formula)
        return CheckResult(False, t("{place} is blank.", place=blank.spot or found.place))
    if found.shape == "whole" and (document := values[0].document):
        sheets = scope_of(document, locator).sheets
        cells = (Value(cell, Spot(found.file, s.name, r, c)) for s in sheets for r, c, cell in s.cells())
        values = list(islice((value for value in cells if _is_calculated(value.cell)), 1))
    if not values:
        return CheckResult(False, t("{place} has no formula that uses other cells.", place=found.place))
    for value in values:
        if not value.cell.formula:
            return CheckResult(False, t("{value} is typed in, and is not calculated from other cells.", value=value))
        if not _is_calculated(value.cell):
            reason = later("{value} has the formula {formula}, and is not calculated from other cells.")
            return CheckResult(False, t(reason, value=value, formula=value.cell.formula))
    first = values[0]
    return CheckResult(True, t("{place} is calculated by {formula}.", place=first.spot, formula=first.cell.formula))


def with_results_typed_in(context: CheckContext, read: Sequence[Spot]) -> Iterator[Damage]:
    """The damage that fails `formula`."""
    document = context.document
    yield Damage(t("results typed in for formulas"), document.name, with_results_only(document))


def succeeds(context: CheckContext) -> CheckResult:
    """No check is asked about a command that failed, so nothing is left to do."""
    return CheckResult(True, t("The command exited with status 0."))


def _is_calculated(cell: Cell) -> bool:
    failed = cell.text and _NO_ANSWER.fullmatch(cell.text)
    return not failed and _REFERENCE.search(re.sub(r'"[^"]*"', '""', cell.formula)) is not None
