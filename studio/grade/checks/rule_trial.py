"""Working out an author's formula on values from an answer, and comparing its two sides."""

import re
from collections.abc import Sequence
from datetime import date

from studio.base.language import t
from studio.base.text import shorten, with_commas
from studio.evidence.document import Cell, cell_of
from studio.evidence.errors import Ambiguous, BadCriterion
from studio.evidence.values.normal import narrow, squeezed
from studio.evidence.values.reading import Reading, Value
from studio.grade.checks.amounts import Precision, meanings, stands_so
from studio.grade.checks.context import CheckContext
from studio.grade.faults import formula_for
from studio.ladder.row_rule import RowRule, RuleColumn, Term

_ERROR = re.compile(r"#[A-Z/0]+[!?]?")

RuleCase = dict[RuleColumn, Value]
"""What one row, or one column of a statement, gives a rule."""


class RuleTrial:
    """A rule worked out for many rows in one call to the calculators. A side that is only a column needs none."""

    def __init__(self, parsed: RowRule, context: CheckContext, cases: Sequence[RuleCase]) -> None:
        self._rule, self._reading, self._precision = parsed, context.reading, Precision.of(context.criterion)
        self._calculated = [term for term in parsed.terms if len(term) > 1]
        # A proof grades the same rows many times over, with one of them changed.
        self._results: dict[tuple[Cell, ...], list[Cell]] = context.folders.worked_out.setdefault(parsed, {})
        known = (case for case in cases if not any(value.cell.problem for value in case.values()))
        rows = [row for row in dict.fromkeys(map(self._cells, known)) if row not in self._results]
        if rows and self._calculated:
            from studio.evidence.formats.workbooks.rows import evaluate_rows

            formulas = [formula_for(term, parsed) for term in self._calculated]
            self._results.update(zip(rows, evaluate_rows(formulas, rows), strict=True))

    def _cells(self, case: RuleCase) -> tuple[Cell, ...]:
        return tuple(_as_stored(case[column], self._reading) for column in self._rule.columns)

    def _value(self, term: Term, case: RuleCase) -> Value:
        if term in self._calculated:
            result = self._results[self._cells(case)][self._calculated.index(term)]
            return Value(result, next(iter(case.values())).spot)
        [part] = term
        if isinstance(part, RuleColumn):
            return case[part]
        return Value.typed(part[1:-1].replace('""', '"') if part.startswith('"') else part)

    def holds(self, case: RuleCase) -> bool:
        """Whether one of the cases that it was made with meets the rule."""
        sides = [self._value(term, case) for term in self._rule.terms]
        if any(_ERROR.fullmatch(side.text) for side in sides):
            return False
        if self._rule.comparison:
            return self._compares(*sides)
        truth = self._reading.key(sides[0])
        if truth not in ("true", "false") and self._calculated:
            raise BadCriterion(t("The rule gives {value}, and must give TRUE or FALSE.", value=sides[0]))
        return truth == "true"

    def _compares(self, left: Value, right: Value) -> bool:
        """Unlike in Excel, a blank is no zero, and words are neither more nor less than a number."""
        comparison, reading = self._rule.comparison, self._reading
        days = [reading.day(side, from_number=False) for side in (left, right)]
        if any(days):
            one, other = reading.day(left), reading.day(right)
            if one and other:
                left, right = (Value.typed(f"{day.year}{day.month:02}{day.day:02}") for day in (one, other))
                return stands_so(left, comparison, right, Precision(), reading)
        elif meanings(left, reading) and meanings(right, reading) and not _is_code(left) and not _is_code(right):
            return stands_so(left, comparison, right, self._precision, reading)
        if comparison not in ("=", "<>"):
            return False
        for blank, other_side in ((left, right), (right, left)):
            if comparison == "=" and blank.document and not blank.text.strip() and reading.number(other_side) == 0:
                raise Ambiguous(t("{place} is blank, which may or may not mean zero.", place=blank.spot))
        return (reading.key(left) == reading.key(right)) == (comparison == "=")

    def shown(self, case: RuleCase) -> str:
        """The row's values, and what the formula makes of them."""
        parts = [f"[{column.header}] '{shorten(value.cell.text, 30)}'" for column, value in case.items()]
        results = (self._value(term, case).cell.text for term in self._calculated if self._rule.comparison)
        return " → ".join([with_commas(parts), *(f"'{shorten(text, 30)}'" for text in results)])


def _is_code(value: Value) -> bool:
    return value.cell.value is None and re.fullmatch(r"0\d+", squeezed(value.text)) is not None


def _as_stored(value: Value, reading: Reading) -> Cell:
    """A value as a workbook would store it, however the file wrote it."""
    text = narrow(value.text).strip()
    if value.cell.value is not None:
        return cell_of(value.cell.value)
    day = reading.day(value, from_number=False)
    if day and day.year and day.day:
        return cell_of(date(day.year, day.month, day.day))
    number = None if _is_code(value) or not text.strip("-–—") else reading.number(value, with_unit=True)
    if number is not None and number.adjusted() < 15:
        return cell_of(number)
    return cell_of({"true": True, "false": False}.get(text.casefold(), text))
