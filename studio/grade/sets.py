"""The `set` check: the values are those expected, each once, in any order."""

import re
from collections.abc import Callable, Hashable
from decimal import Decimal
from typing import NamedTuple

from studio.base.text import count, shorten
from studio.evidence.dates import Day
from studio.evidence.document import Cell
from studio.evidence.found import Found
from studio.evidence.normal import NOTHING, name_key, squeezed
from studio.evidence.reading import Reading, Value
from studio.grade.amounts import Precision
from studio.grade.trial import Ruling, Trial, on_each

_BULLET = re.compile(r"^\s*(?:[-*•·]|[0-9]{1,3}[.)、])\s+|^[0-9]{1,3}、")
_NUMBERING = re.compile(
    r".*(?:version|release|clause|section|paragraph|article|rule|code|wbs)s?(?:no|number|id)?|ids?|.*(?:版本号?|条款|章节|编号)"
)
_BETWEEN = re.compile(r"[;；、，]|,(?![0-9]{3}(?![0-9]))|(?<![0-9]),")


def set_(trial: Trial) -> Ruling:
    """`match` says whether items may be added or left out."""
    found, answers = trial.find(trial.locator), trial.answers()

    def rule(each: Found) -> Ruling:
        rulings = [_compare(each, answer, trial) for answer in answers]
        ruling = next((ruling for ruling in rulings if ruling.met), rulings[0])
        if each.unread and not ruling.met:
            raise each.unread
        return ruling

    return on_each(found, rule)


def names_numbering(heading: str) -> bool:
    """Whether a header says that its figures name things, as versions and clauses do, and are no amounts."""
    return _NUMBERING.fullmatch(name_key(heading[:60])) is not None


class Keying(NamedTuple):
    """How to recognise some expected values among others."""

    literal: bool
    """1.1 and 1.10 are the same number, but not in a list that has both, or one that is headed 'Version'."""
    dates: bool
    timed: bool

    @classmethod
    def of(cls, expected: list[Value], heading: str) -> "Keying":
        """What suits these values, under this header or label."""
        known = [value for value in expected if not value.cell.problem]
        keys = list(map(Reading().key, known))
        days = [key for key in keys if isinstance(key, Day)]
        spellings = {squeezed(value.text): key for value, key in zip(known, keys, strict=True)}
        clauses = [key for text, key in spellings.items() if re.fullmatch(r"\d+\.\d+", text)]
        literal = len(set(clauses)) < len(clauses) and {".1", ".10"} <= {text[text.find(".") :] for text in spellings}
        literal = literal or (
            names_numbering(heading) and any(re.fullmatch(r"\d+\.[1-9]0", each) for each in spellings)
        )
        dates = bool(days) and not any(isinstance(key, Decimal) for key in keys)
        return cls(literal, dates, any(day.seconds for day in days))

    def key(self, value: Value, reading: Reading) -> Hashable:
        """Equal for values that are the same item."""
        if self.literal:
            return squeezed(value.text)
        meaning = reading.key(value, dates=self.dates)
        return meaning._replace(seconds=0) if isinstance(meaning, Day) and not self.timed else meaning


def _compare(found: Found, answer: list[Value], trial: Trial) -> Ruling:
    if found.shape != "list" and not found.text.strip() and (found.shape == "one" or answer):
        return Ruling(False, f"{found.place} is blank.")
    precision, match = Precision.of(trial.criterion), trial.criterion.match
    keying = Keying.of(answer, found.values[0].heading if found.values else "")

    def key(value: Value) -> Hashable:
        meaning = keying.key(value, trial.reading)
        return precision.rounded(meaning) if isinstance(meaning, Decimal) else meaning

    wanted = {key(value): value for value in answer}
    items = [*_items(found, lambda value: key(value) in wanted), *(v for v in found.totals if key(v) in wanted)]
    seen: set[Hashable] = set()
    extra, twice = [], []
    for item in items:
        meaning = key(item)
        if meaning not in wanted and isinstance(number := meaning, Decimal):
            near = (each for each in wanted if isinstance(each, Decimal) and precision.equal(number, each))
            meaning = next((each for each in near if each not in seen), meaning) if len(wanted) < 2000 else meaning
        if meaning not in wanted:
            extra.append(item)
        elif meaning in seen:
            twice.append(item)
        seen.add(meaning)
    lacking = [value for meaning, value in wanted.items() if meaning not in seen]
    faults = [
        f"{verb} {shorten(', '.join(repr(value.cell.text) for value in values[:20]), 120)}"
        for verb, values in (
            ("lacks", lacking if match != "within" or not items else []),
            ("should not have", extra if match != "includes" else []),
            ("repeats", twice),
        )
        if values
    ]
    if faults:
        return Ruling(False, f"{found.place} {'; '.join(faults)}.")
    return Ruling(True, f"{found.place} has {count(len(items), 'value')}, as expected.")


def _items(found: Found, expected: Callable[[Value], bool]) -> list[Value]:
    """A list's values, a text's lines, or the parts of one cell or line."""
    values = [value for value in found.values if value.text.strip()]
    if found.shape == "list" or not values:
        return values
    whole = values[0]
    lines = [line for line in whole.text.splitlines() if line.strip()]
    # Where there are bullets, the other lines only introduce them.
    lines = [_BULLET.sub("", line) for line in lines if _BULLET.match(line)] or lines
    items = [whole._replace(cell=Cell(line)) for line in lines] if whole.cell.value is None else [whole]
    if len(items) == 1 and squeezed(items[0].text).rstrip(".。") in NOTHING and not expected(items[0]):
        return []
    if found.shape == "whole" and whole.document and whole.document.kind == "table":
        return items if expected(items[0]) or re.search(r"\d", items[0].text) else items[1:]
    if len(items) == 1 and not expected(items[0]):
        parts = [part for part in _BETWEEN.split(items[0].text.strip(" .。[]")) if part.strip()]
        parts[-1:] = (
            re.split(r"(?:^| )(?:and|&) ", parts[-1]) if parts and not expected(Value.typed(parts[-1])) else parts[-1:]
        )
        return [whole._replace(cell=Cell(part.strip(" '\""))) for part in parts if part.strip()]
    return items
