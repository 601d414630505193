"""The ways in which one value can be wrong, each written as the right value was."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from enum import StrEnum

from studio.base.language import later
from studio.evidence.document import Cell, cell_of
from studio.evidence.values.dates import parse_date
from studio.evidence.values.normal import CJK
from studio.evidence.values.numbers import parse_amount

_DIGITS = re.compile(r"\d(?:[\d.,' ]*\d)?")
_LAST_DIGIT = re.compile(r"\d(?=\D*$)")
_CODE = re.compile(r"\s*0\d+\s*")
_MOST_DIGITS = 16
"""A longer number is a code, or is beyond what a spreadsheet keeps."""
_FAR = Decimal("1.25")
"""How far off a plainly wrong number is. No tolerance that means anything is this wide."""


class Mistake(StrEnum):
    """What was done to a part of the answer."""

    NEAR = later("near miss")
    SLIGHT = later("off by half a percent")
    POINTS = later("off by two points")
    OFF = later("off by a quarter")
    SIGN = later("wrong sign")
    SCALE = later("wrong scale")
    OTHER = later("another value")
    BLANK = later("blank")
    SWAP = later("swapped")
    DROPPED = later("dropped")
    EMPTIED = later("emptied")


def number_in(cell: Cell) -> Decimal | None:
    """A cell's number as its digits show it, so 12 for '12%'. A code such as 00123 is not a number."""
    if isinstance(cell.value, bool) or not isinstance(cell.value, int | float | None):
        return None
    amount = None if _CODE.fullmatch(cell.text) else parse_amount(cell.text)
    return amount.usual.scaleb(-amount.power) if amount and abs(amount.usual.adjusted()) < _MOST_DIGITS else None


def day_in(cell: Cell) -> date | None:
    """A cell's date, if it is one."""
    return cell.value if isinstance(cell.value, date) else parse_date(cell.text) if cell.value is None else None


def is_figure(cell: Cell) -> bool:
    """Whether a cell holds a number or a date, which has one right value where words have many."""
    return number_in(cell) is not None or day_in(cell) is not None


def wrong_values(cell: Cell) -> Iterator[tuple[Mistake, Cell]]:
    """Wrong values for a cell, the hardest to notice first. A formula stays, as if it had been fed wrong figures."""
    if (number := number_in(cell)) is not None:
        # A stored number keeps fifteen digits, so a change below them would be none.
        kept = _last_place(number) if cell.value is None else max(_last_place(number), number.adjusted() - 14)
        step = Decimal(1).scaleb(kept)
        yield Mistake.NEAR, _holding(cell, abs(number) + step)
        if slight := abs(number) / 200 // step * step:
            yield Mistake.SLIGHT, _holding(cell, abs(number) + slight)
        if "%" in cell.text + cell.format:
            yield Mistake.POINTS, _holding(cell, abs(number) + Decimal("2" if cell.value is None else "0.02"))
        yield Mistake.OFF, far_off(cell)
        if number:
            yield Mistake.SIGN, _negated(cell)
            yield Mistake.SCALE, _holding(cell, abs(number) * 1000)
    else:
        yield Mistake.OTHER, far_off(cell)
    yield Mistake.BLANK, Cell()


def far_off(cell: Cell) -> Cell:
    """One plainly wrong value of the same kind."""
    if (number := number_in(cell)) is not None:
        unit = Decimal(1).scaleb(min(_last_place(number), 0))
        return _holding(cell, (abs(number) * _FAR // unit + 1) * unit)
    if isinstance(cell.value, bool):
        return _stored(cell, not cell.value)
    if day := day_in(cell):
        other = day + timedelta(1 if day.year < 9999 else -1)
        return _stored(cell, other) if cell.value else cell._replace(text=other.isoformat())
    if " " not in cell.text.strip() and _LAST_DIGIT.search(cell.text):
        return Cell(_LAST_DIGIT.sub(lambda digit: str((int(digit[0]) + 1) % 10), cell.text))
    return Cell("something else", formula=cell.formula)


def far_apart(one: Cell, other: Cell) -> bool:
    """Whether putting one value in the other's place is a plain mistake."""
    first, second = number_in(one), number_in(other)
    if first is None or second is None:
        return first is second and not other.blank and one.text.casefold() != other.text.casefold()
    return abs(first - second) > (_FAR - 1) * max(abs(first), abs(second))


def regrouped(cell: Cell, *, pad: bool) -> Cell:
    """A number written as text, with its thousands separators put in or taken out. `pad` adds zero cents."""
    if cell.value is not None:
        return cell
    amount, digits = parse_amount(cell.text), _DIGITS.search(cell.text)
    if not amount or amount.point is None or not digits or _CODE.fullmatch(cell.text):
        return cell
    if not re.fullmatch(r"\d+(\.\d+)?|[\d,]+\.\d+", digits[0]) or re.fullmatch(r"\d{1,3}\.\d{3}", digits[0]):
        return cell
    number = Decimal(digits[0].replace(",", ""))
    if "." not in digits[0] and not pad:
        return cell
    written = f"{number:f}" if "," in digits[0] else f"{number:,f}" if "." in digits[0] else f"{number:,.2f}"
    return cell._replace(text=cell.text[: digits.start()] + written + cell.text[digits.end() :])


def _last_place(number: Decimal) -> int:
    """The power of ten of the last digit that anyone would be held to: the cents, or the third that is not zero."""
    return max(int(number.as_tuple().exponent), min(-2, number.adjusted() - 2))


def _stored(cell: Cell, value: object) -> Cell:
    made = cell_of(value)
    return cell._replace(text=made.text, value=made.value)


def _holding(cell: Cell, size: Decimal) -> Cell:
    """The cell with another number in it, under the same sign, currency and unit."""
    if isinstance(cell.value, int | float):
        return _stored(cell, type(cell.value)(-size if cell.value < 0 else size))
    amount = parse_amount(cell.text)
    written = f"{size:f}".replace(".", "," if amount and amount.point is None else ".")
    return cell._replace(text=_DIGITS.sub(written, cell.text, count=1))


def _negated(cell: Cell) -> Cell:
    if isinstance(cell.value, int | float):
        return _stored(cell, -cell.value)
    negative = (number_in(cell) or 0) < 0
    return cell._replace(
        text=re.sub("[-−()（）负]", "", cell.text) if negative else f"-{cell.text.strip().lstrip('+')}"
    )


def is_sentence(text: str) -> bool:
    """Whether text is long enough to state something, as a name or a label is not."""
    return len(text.split()) + len(re.findall(f"[{CJK}]", text)) // 2 >= 8
