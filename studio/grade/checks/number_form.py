"""The `format` check: figures are shown as money or as percentages, or are stored as numbers or as dates."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from studio.base.language import later, t
from studio.evidence.document import Cell, Spot, cell_of
from studio.evidence.errors import Ambiguous, Unsupported
from studio.evidence.formats.known import format_of
from studio.evidence.locators.found import Found
from studio.evidence.shown import shown_text
from studio.evidence.values.numbers import currency_in
from studio.evidence.values.reading import Reading, Value
from studio.grade.checks.context import CheckContext, CheckResult, Damage, on_each
from studio.grade.checks.spoiling import with_rows
from studio.ladder.choices import FORMAT_NAMES, named_among

_SAMPLE = 1234.56789
"""A format is tried on this figure, since it may show a cell's own zero as a dash."""
_FAULTS = {
    "number": later("{value} is text, and is not stored as a number."),
    "date": later("{value} is not stored as a date."),
    "currency": later("{value} is not shown as money."),
    "percent": later("{value} is not shown as a percentage."),
}


def format_(context: CheckContext) -> CheckResult:
    """Each figure is of the kind in `expected`, and shows `decimals`. Words such as n/a are passed over."""
    kind = named_among(FORMAT_NAMES, "".join(context.criterion.expected))
    found = context.find_filled("date" if kind == "date" else "number")
    # Only such a file says how its figures are shown. One that stores no types shows them as it writes them.
    if context.document.kind == "workbook" and format_of(found.file).formulas != "calculable":
        raise Unsupported(t("The number formats in {name} cannot be read.", name=found.file))
    return on_each(found, lambda each: _ruling(each, kind, context))


def _ruling(found: Found, kind: str, context: CheckContext) -> CheckResult:
    figures = [value for value in found.values if _is_a_figure(value, kind)]
    if not figures:
        return CheckResult(False, t("{place} has no figure of that kind.", place=found.place))
    stores_types = context.document.kind == "workbook"
    by_look = {_look(value.cell): value for value in reversed(figures)}
    others = [value for look, value in by_look.items() if not _is_of_kind(value.cell, look, kind, stores_types)]
    if others and kind == "currency" and (len(others) < len(by_look) or currency_in(others[0].heading)):
        message = later("{value} has no currency sign of its own, but its header or another row has one.")
        raise Ambiguous(t(message, value=others[-1]))
    if others:
        return CheckResult(False, t(_FAULTS[kind], value=others[-1]))
    decimals = context.criterion.decimals
    for look, value in by_look.items():
        if decimals is not None and kind != "date" and _decimals_in(look, value, context.reading) != decimals:
            return CheckResult(False, t("{value} is not shown with {n} decimals.", value=value, n=decimals))
    first = figures[0]
    return CheckResult(True, t("{place} is shown as '{text}'.", place=first.spot, text=shown_text(first.cell)))


def _is_a_figure(value: Value, kind: str) -> bool:
    if value.cell.problem:
        return bool(value.cell.format)
    if value.cell.value is not None:
        return not isinstance(value.cell.value, bool)
    # How a doubtful figure is read makes no difference to how it looks.
    return Reading().day(value) is not None if kind == "date" else Reading().number(value) is not None


def _look(cell: Cell) -> str:
    """What a reader sees of a cell, with the same figure in every cell that has a format."""
    if isinstance(cell.value, date):
        return ""
    if cell.format and (cell.value is not None or cell.problem):
        return shown_text(cell_of(_SAMPLE)._replace(format=cell.format))
    return cell.text if cell.value is not None else f"'{cell.text}"


def _is_of_kind(cell: Cell, look: str, kind: str, stores_types: bool) -> bool:
    if kind == "currency":
        return bool(currency_in(look))
    if kind == "percent":
        return "%" in look or "％" in look
    if not stores_types or cell.problem:
        return True
    return isinstance(cell.value, date) if kind == "date" else isinstance(cell.value, int | float)


def _decimals_in(look: str, value: Value, reading: Reading) -> int:
    if value.cell.value is None and not value.cell.problem:
        number = reading.number(value)
        return 0 if number is None else max(-int(number.as_tuple().exponent) - 2 * ("%" in look), 0)
    found = re.search(r"\.(\d+)", look)
    return len(found[1]) if found else 0


def with_plain_figures(context: CheckContext, read: Sequence[Spot]) -> Iterator[Damage]:
    """The damage that fails `format`: the figures that it read are bare text."""
    document = context.document
    for spot in read[:1]:
        sheet = next((each for each in document.sheets if each.name == spot.sheet), None)
        if sheet is None:
            continue
        rows = list(sheet.rows)
        for each in read:
            if each.sheet == sheet.name and each.row is not None and each.column is not None:
                row, cell = rows[each.row], sheet.cell(each.row, each.column)
                if cell.value is not None:
                    rows[each.row] = (*row[: each.column], Cell(cell.text), *row[each.column + 1 :])
        yield Damage(t("its figures typed as bare text"), document.name, document.with_sheet(with_rows(sheet, rows)))
