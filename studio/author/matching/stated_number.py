"""A number or a range as a sentence asserts it, and the values that it allows."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any

from studio.evidence.values.numbers import parse_number


@dataclass(frozen=True)
class StatedNumber:
    """A number that a sentence asserts, or the range that it allows."""

    text: str
    start: int
    end: int
    low: str | None
    high: str | None
    """The same as `low` for a single number."""
    margin: str | None = None
    strict: bool = False
    """Whether the bound itself is left out, as in 'more than 5'."""
    also: tuple[str, ...] = ()

    @property
    def single(self) -> bool:
        """Whether it is one number, and no range."""
        return self.low == self.high

    @property
    def decimals(self) -> int:
        """The place to which it is written."""
        written = self.low or self.high or ""
        scale = parse_number(re.sub(r"-?[\d,.]+", "1", written)) or Decimal(1)
        return len(re.sub(r"^[^.]*\.?|\D", "", written)) - scale.adjusted()

    @cached_property
    def reach(self) -> tuple[float, float]:
        """The least and the greatest number that it allows."""
        low = float(parse_number(self.low) or 0) if self.low else float("-inf")
        high = float(parse_number(self.high) or 0) if self.high else float("inf")
        slack = 0.5 * 10.0**-self.decimals if self.single else 0
        if self.margin:
            slack = float(self._margin) * (abs(low) if self._margin_is_share else 1)
        return low - slack - 1e-9, high + slack + 1e-9

    @property
    def _margin(self) -> Decimal:
        """Beside a percentage, a bare 0.5 is in points."""
        margin = parse_number(self.margin or "") or Decimal(0)
        return margin / 100 if "%" in self.text and "%" not in (self.margin or "") else margin

    @property
    def _margin_is_share(self) -> bool:
        return "%" in (self.margin or "") and "%" not in self.text

    def allows(self, number: float) -> bool:
        """Whether a cell may hold it. A percentage may be kept as 12.5, and a cost as a negative."""
        forms = (number, number / 100) if "%" in self.text else (number,)
        return any(self.reach[0] <= each <= self.reach[1] for each in forms)

    def in_thousands(self) -> "StatedNumber":
        """The same, for a place that counts in thousands."""
        low, high = (end and f"{(parse_number(end) or Decimal(0)).scaleb(-3):f}" for end in (self.low, self.high))
        return replace(self, low=low, high=high, margin=self.margin if self._margin_is_share else None, also=())

    def fields(self) -> dict[str, Any]:
        """A number check's expected value and its options."""
        if not self.single:
            return {"expected": self.text, "min": self.low, "max": self.high, "also": list(self.also)}
        if not self.margin:
            return {"expected": self.low, "decimals": self.decimals}
        margin = self.margin if self._margin_is_share else f"{self._margin:f}"
        return {"expected": self.low, "tolerance": margin}
