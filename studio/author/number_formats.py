"""The precision and the kind of number that a cell's format stands for."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from math import isfinite
from typing import NamedTuple

from studio.evidence.document import Cell

_LITERALS = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].')
_DIGITS = re.compile(r"[#0?][#0?,]*(?:\.([0#?]*))?")
_CURRENCY = re.compile("[$€£¥₹₩]")
_LOCALE = re.compile(r"\[\$([^\]-]*)[^\]]*\]")
"""In [$€-407], the first $ only opens the tag."""
_EXACT = Context(prec=400)


class NumberFormat(NamedTuple):
    """How a number is shown: its decimals, whether as a percentage, and whether its thousands are separated."""

    decimals: int
    percent: bool = False
    grouped: bool = False

    def text(self, number: Decimal) -> str:
        """The number so shown, rounded half up."""
        scaled = number.scaleb(2) if self.percent else number
        rounded = scaled.quantize(Decimal(1).scaleb(-self.decimals), ROUND_HALF_UP, _EXACT)
        return f"{rounded or abs(rounded):{',' if self.grouped else ''}f}{'%' if self.percent else ''}"


@lru_cache(maxsize=256)
def number_format(code: str) -> NumberFormat | None:
    """What a workbook's format code does to a number. Nothing for General, fractions, exponents and scaled units."""
    bare = _LITERALS.sub("", code).partition(";")[0]
    found = _DIGITS.search(bare)
    if not found or re.search(r"[Ee][+-]|/|,(?![#0?])", bare):
        return None
    return NumberFormat(len(found[1] or ""), "%" in bare, "," in found[0])


def typed_text(cell: Cell) -> str:
    """A cell as it would be typed to mean what it shows: with its decimals and currency, but no brackets or units."""
    number = isinstance(cell.value, int | float) and not isinstance(cell.value, bool) and isfinite(cell.value)
    form = number_format(cell.format) if number else None
    if not form:
        return cell.text or ("?" if cell.problem else "")
    currency = _CURRENCY.search(_LOCALE.sub(r"\1", cell.format))
    _, sign, digits = form.text(Decimal(cell.text)).rpartition("-")
    return f"{sign}{currency[0] if currency else ''}{digits}"
