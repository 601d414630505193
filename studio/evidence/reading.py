"""What a value means where it stands, and owning up when that took a guess.

A check runs once with the usual guesses. If one was needed, it runs again with the other; when the two
verdicts differ, the value is truly ambiguous and goes to a person.
"""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from decimal import Context, Decimal
from enum import StrEnum
from typing import NamedTuple

from studio.base.text import shorten
from studio.evidence.data import grids, leaves
from studio.evidence.dates import Dated, Day, dates_in, day_from_number, parse_dated
from studio.evidence.document import Cell, Document, Spot, cell_of
from studio.evidence.errors import Unsupported
from studio.evidence.normal import normal, squeezed, word_key
from studio.evidence.numbers import CURRENCY, Amount, numbers_in, parse_amount

_CODE = re.compile(r"\s*[0０]\d+\s*")
_TWELVE_DIGITS = Context(prec=12)
_CONTEXT_CHARACTERS = 200_000


class Value(NamedTuple):
    """A cell with its surroundings. One that an author typed in a rubric has none."""

    cell: Cell
    spot: Spot | None = None
    document: Document | None = None
    heading: str = ""
    """The label or header that it stands under, which may give its unit."""

    @classmethod
    def typed(cls, text: str) -> "Value":
        """A value from a rubric, where numbers have a decimal point."""
        return cls(Cell(text))

    @property
    def text(self) -> str:
        """Its text. Raises `Unsupported` for a formula that could not be calculated."""
        if self.cell.problem:
            raise Unsupported(f"{self.spot}: {self.cell.problem}.")
        return self.cell.text

    def __str__(self) -> str:
        return f"'{shorten(self.cell.text, 60)}'" + (f" ({self.spot})" if self.spot else "")


class Doubt(StrEnum):
    """The ways in which a value can be ambiguous."""

    DECIMAL = "may have a decimal point or a decimal comma, and no other number in the file settles it"
    ORDER = "may have the day or the month first, and no other date in the file settles it"
    SIGN = "gives its sign in words, whose meaning depends on the account"
    DASH = "may mean zero, or that there is no answer"
    ZERO = "is a zero where the reference has a blank, which may or may not mean the same"
    PERIOD = "is labelled as an earlier period's, which may not be the one that was asked for"
    LIST = "may be one large number or a list of small ones"


@dataclass
class Reading:
    """One consistent way to read values. `doubts` gathers the guesses that it had to make."""

    flipped: frozenset[Doubt] = frozenset()
    """The doubts on which it takes the less usual side."""
    doubts: dict[Doubt, str] = field(default_factory=dict)

    def guess(self, doubt: Doubt, value: Value) -> bool:
        """Note a doubt, and say whether this reading takes its less usual side."""
        if doubt not in self.doubts:
            self.doubts[doubt] = f"{value} {doubt}."
        return doubt in self.flipped

    def number(self, value: Value, *, with_unit: bool = False) -> Decimal | None:
        """The number that a value is. '12 days' counts only `with_unit`."""
        text, stored = value.text, value.cell.value
        if stored is not None:
            numeric = isinstance(stored, int | float) and not isinstance(stored, bool)
            return number if numeric and (number := Decimal(text)).is_finite() else None
        amount = parse_amount(text)
        if amount is None:
            return self._dash(value) if len(text) < 24 else None
        if amount.remark and not with_unit:
            return None
        number = self.choose_number(amount, value)
        if amount.side:
            return number * amount.side * (-1 if self.guess(Doubt.SIGN, value) else 1)
        return number

    def choose_number(self, amount: Amount, value: Value) -> Decimal:
        """One reading of an amount, by how the numbers around it are written."""
        if not amount.two_ways or value.document is None:
            return amount.usual
        comma = _custom(value, _comma_votes)
        if comma is None:
            comma = self.guess(Doubt.DECIMAL, value)
        return amount.comma if comma and amount.comma is not None else amount.usual

    def day(self, value: Value, *, from_number: bool = True) -> Day | None:
        """The date that a value is. `from_number` allows serial numbers, for where a date is expected."""
        if isinstance(value.cell.value, date):
            return Day.of(value.cell.value)
        if dated := parse_dated(value.text):
            return self.choose_day(dated, value)
        number = self.number(value) if from_number else None
        return None if number is None else day_from_number(number)

    def choose_day(self, dated: Dated, value: Value) -> Day | None:
        """One reading of a date, by how the dates around it are written."""
        if not dated.two_ways:
            return dated.day_first or dated.month_first
        day_first = _custom(value, _day_first_votes)
        if day_first is None:
            day_first = self.guess(Doubt.ORDER, value)
        return dated.day_first if day_first else dated.month_first

    def key(self, value: Value, *, dates: bool = False) -> Hashable:
        """Equal for values that mean the same: a `Day`, a `Decimal` or text. `dates` reads serial numbers as dates."""
        text = value.text
        # A leading zero makes it a code, and 00123 is not 123.
        if _CODE.fullmatch(text):
            return squeezed(text)
        number = self.number(value) if text.strip("-–— ") else None
        if number is None:
            return self.day(value, from_number=False) or word_key(text)
        day = day_from_number(number) if dates else None
        if day or number == number.to_integral():
            return day or number
        # Rounding takes out the noise of binary fractions, and never as much as a cent.
        return round(number, 4) if 7 < number.adjusted() < 20 else _TWELVE_DIGITS.plus(number)

    def _dash(self, value: Value) -> Decimal | None:
        """Accountants write zero as a dash. After a currency sign it can mean nothing else."""
        sign, dash, rest = squeezed(value.text).partition("-")
        if not dash or rest.strip("-"):
            return None
        return Decimal(0) if sign in CURRENCY or (not sign and self.guess(Doubt.DASH, value)) else None


def stands_alone(cell: Cell) -> bool:
    """Whether a cell means the same wherever it is."""
    if cell.value is not None or cell.problem:
        return not cell.problem
    written = parse_amount(cell.text) or parse_dated(cell.text)
    return not (written and written.two_ways)


_Votes = Callable[[str, bool], Iterable[bool]]


def _comma_votes(text: str, near: bool) -> Iterator[bool]:
    if "." not in text and "," not in text:
        return
    whole = parse_amount(text)
    for amount in [whole] if whole else (mention.amount for mention in numbers_in(_without_dates(text))):
        if amount.comma is None:
            yield False
        # Elsewhere in the file, '1,2' is as likely a list as a number.
        elif amount.point is None and ((near and whole) or "." in text or re.search(r",\d\d|\d{3},", text)):
            yield True


def _without_dates(text: str) -> str:
    return re.sub(r"\d+\.\d+\.\d+(?![\d,])", " ", normal(text))


def _day_first_votes(text: str, near: bool) -> Iterator[bool]:
    if re.search(r"(?<!\d)\d\d?[-/]\d\d?[-/]\d\d", text):
        for dated, _, _ in dates_in(normal(text)):
            if not all(dated):
                yield dated.month_first is None


def _custom(value: Value, votes: _Votes) -> bool | None:
    """What the other values agree on: those of its column, or else of its whole file."""
    document, spot = value.document, value.spot
    if document is None or spot is None:
        return None
    sheet = next((each for each in grids(document) if each.name == spot.sheet), None)
    found: set[bool] = set()
    if sheet and (column := spot.column) is not None:
        texts = (_written(row[column]) for row in sheet.rows if column < len(row))
        found = sheet.once((votes, column), lambda: _poll(texts, votes, near=True))
    found = found or document.once(votes, lambda: _poll(_texts(document), votes, near=False))
    return next(iter(found)) if len(found) == 1 else None


def _poll(texts: Iterable[str], votes: _Votes, *, near: bool) -> set[bool]:
    found: set[bool] = set()
    left = _CONTEXT_CHARACTERS
    for text in texts:
        found.update(votes(text[:left], near))
        left -= len(text)
        if left <= 0 or len(found) > 1:
            break
    return found


def _texts(document: Document) -> Iterator[str]:
    yield from (section.text for section in document.sections)
    yield from (_written(cell) for sheet in document.sheets for row in sheet.rows for cell in row)
    yield from (_written(cell_of(leaf)) for _, leaf in leaves(document.data))


def _written(cell: Cell) -> str:
    """A stored number or date says nothing about how its author writes."""
    return cell.text if cell.value is None else ""
