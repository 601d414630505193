"""What kind of value a cell holds, and how exactly an answer must match it."""

import re
from decimal import Decimal
from typing import Any

from studio.author.number_formats import NumberFormat, number_format
from studio.evidence.values.dates import Day
from studio.evidence.values.normal import CJK
from studio.evidence.values.reading import Reading, Value
from studio.ladder.model import Check

_COUNTS = ("0|zero|零", "1|one|一", "2|two|两|二", "3|three|三", "4|four|四", "5|five|五", "6|six|六")


def is_sentence(text: str) -> bool:
    """Whether text is its author's own wording, which another right answer would not repeat."""
    return len(text.split()) >= 5 or len(re.findall(f"[{CJK}]", text)) >= 12


def expectation(value: Value, briefs: str = "") -> dict[str, Any]:
    """The check, the expected value and the decimals that a value calls for."""
    text = value.text.strip()
    meaning = Reading().key(value)
    if isinstance(meaning, Day):
        return {"check": Check.DATE, "expected": day_text(meaning) or text}
    number = Reading().number(value) if isinstance(meaning, Decimal) else None
    if number is None:
        return {"check": Check.JUDGE if is_sentence(text) else Check.TEXT, "expected": text}
    decimals = sensible_decimals(value, number, briefs)
    return {"check": Check.NUMBER, "expected": number_text(value, number, decimals), "decimals": decimals}


def day_text(day: Day) -> str:
    """A date that can be read in one way only, or nothing if it has no year."""
    date = f"{day.year:04}-{day.month:02}" + (f"-{day.day:02}" if day.day else "")
    time = f" {day.seconds // 3600:02}:{day.seconds // 60 % 60:02}:{day.seconds % 60:02}" if day.seconds else ""
    return date + time if day.year else ""


def _written_decimals(number: Decimal) -> int:
    return -int(number.as_tuple().exponent)


def _is_percent(value: Value) -> bool:
    form = number_format(value.cell.format)
    return form.percent if form and value.cell.value is not None else value.text.strip().endswith(("%", "％"))


def sensible_decimals(value: Value, number: Decimal, briefs: str) -> int | None:
    """As many decimals as the author shows, but no more than a professional would give unasked. None means exact."""
    stored = value.cell.value is not None
    form = number_format(value.cell.format) if stored else None
    shift = 2 if _is_percent(value) else 0
    shown = form.decimals if form else _written_decimals(number) - shift
    if shown == 0 and not shift and number == number.to_integral():
        return None
    scaled = number.scaleb(shift)
    asked = 0 <= shown < len(_COUNTS) and re.search(rf"(?i)(?:{_COUNTS[shown]})[ -]?(?:decimal|位小数)", briefs)
    # Small numbers keep three significant digits, or rounding would let nearly anything pass.
    enough = 2 - scaled.adjusted() if 0 < abs(scaled) < 1 else 2
    if stored and not form:
        shown = max(shown, 2)
    elif scaled and abs(scaled) < Decimal(1).scaleb(-shown):
        shown = enough
    return max(min((shown if asked else min(shown, enough)) + shift, 15), -12)


def number_text(value: Value, number: Decimal, decimals: int | None) -> str:
    """A number as `expected` gives it: rounded, with a decimal point, and a percentage if the answer's is."""
    percent = _is_percent(value)
    places = (_written_decimals(number) if decimals is None else decimals) - (2 if percent else 0)
    # Without decimals, 1200 may as well be an account's number or a year.
    return NumberFormat(places, percent, grouped=places > 0).text(number)
