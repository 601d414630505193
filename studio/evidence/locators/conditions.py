"""Which rows of a table meet what `row` and `where` ask of one column."""

import operator
from collections.abc import Callable, Hashable, Iterable, Sequence, Set
from decimal import Decimal
from typing import Any, NamedTuple

from studio.base.language import t
from studio.evidence.document import Document
from studio.evidence.errors import BadCriterion
from studio.evidence.layout.tables import Table
from studio.evidence.locators.meanings import Groups, Meaning, by_meaning
from studio.evidence.values.dates import Day
from studio.evidence.values.mentions import Prose
from studio.evidence.values.normal import word_key
from studio.evidence.values.reading import Reading, Value
from studio.ladder.model import Condition, listed

Demand = str | list[str] | Condition

_NOISE = Decimal("1e-9")


class _Test(NamedTuple):
    meaning: Meaning
    accepts: Callable[[Any], bool]
    among: Set[Hashable] | None = None
    """All the meanings that it accepts, where they can be listed and so looked up."""

    def accepted(self, groups: Groups) -> Iterable[Hashable]:
        return filter(self.accepts, groups) if self.among is None else self.among


def rows_meeting(
    demand: Demand, document: Document, table: Table, rows: Sequence[int], column: int, reading: Reading
) -> Sequence[int]:
    """Those of some rows whose cell in a column meets a demand."""
    if not rows:
        return rows
    for test in _tests(demand, reading):
        parts = by_meaning(test.meaning, document, table, rows, column, reading)
        rows = sorted(
            first + r for first, groups in parts for meaning in test.accepted(groups) for r in groups.get(meaning, ())
        )
    return rows


def _tests(demand: Demand, reading: Reading) -> list[_Test]:
    if not isinstance(demand, Condition):
        return [_one_of(listed(demand) or [""], reading)]
    tests = []
    if demand.not_ is not None:
        equal = _one_of(listed(demand.not_) or [""], reading)
        tests.append(_Test(equal.meaning, lambda meaning: not equal.accepts(meaning)))
    if demand.contains is not None:
        phrase = Value.typed(demand.contains)
        tests.append(_Test(Meaning(phrase, lambda value, own: Prose(value, own).mentions(phrase)), bool))
    if demand.blank is not None:
        tests.append(_Test(_BLANKNESS, lambda blank: blank == demand.blank))
    if demand.min is not None:
        tests.append(_bound(demand.min, reading, least=True))
    if demand.max is not None:
        tests.append(_bound(demand.max, reading, least=False))
    return tests


def _name(value: Value, reading: Reading) -> str:
    """A row's name is a label too: 'Total:' is 'Total'."""
    key = word_key(reading.words(value))
    return key.removesuffix(":") or key


_NAME = Meaning("name", _name)
_KEY = Meaning("key", lambda value, reading: reading.key(value))
_KEY_OR_DAY = Meaning("key or day", lambda value, reading: reading.key(value, dates=True))
_NUMBER = Meaning("number", lambda value, reading: reading.number(value, with_unit=True))
_DAY = Meaning("day", lambda value, reading: reading.day(value))
_BLANKNESS = Meaning("blank", lambda value, _: not value.text.strip())


def _one_of(texts: list[str], reading: Reading) -> _Test:
    keys = {reading.key(Value.typed(text)) for text in texts}
    if all(isinstance(key, str) for key in keys):
        names = {_name(Value.typed(text), reading) for text in texts}
        return _Test(_NAME, names.__contains__, names)
    days = [key for key in keys if isinstance(key, Day)]
    if not days:
        return _Test(_KEY, keys.__contains__, keys)
    timed = any(day.seconds for day in days)

    def accepts(key: Hashable) -> bool:
        if isinstance(key, Day) and not timed:
            its_day, its_month = key._replace(seconds=0), Day(key.year, key.month, 0)
            return its_day in keys or its_month in keys
        return key in keys

    return _Test(_KEY_OR_DAY, accepts)


def _bound(text: str, reading: Reading, *, least: bool) -> _Test:
    """The test of a least value, or else of a greatest. The bound itself passes."""
    bound, within = reading.key(Value.typed(text)), operator.ge if least else operator.le
    if isinstance(bound, Decimal):
        limit = bound - _NOISE if least else bound + _NOISE
        return _Test(_NUMBER, lambda number: number is not None and within(number, limit))
    if not isinstance(bound, Day):
        raise BadCriterion(t("'{text}' is neither a number nor a date, so it cannot be a min or a max.", text=text))
    # All of 31 March is within 'max: 31 March', and all of March within 'max: March'.
    parts = 4 if bound.seconds else 3 if bound.day else 2
    return _Test(_DAY, lambda day: bool(day) and within(day[:parts], bound[:parts]))
