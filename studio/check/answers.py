"""The answers that a level's criteria hold, and how to tell that a line of text gives one away.

A value in the inputs is often there to be looked up. So a number counts as given away only with more to show for
it: that it has to be worked out, that it stands under the criterion's own label, or that it is called the answer.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from studio.check.scope import LevelScope, PlacedCriterion
from studio.check.sieve import is_record, sieve
from studio.check.words import fold, share, spaced, terms, vocabulary
from studio.evidence.values.dates import dates_in, parse_dated
from studio.evidence.values.normal import normal
from studio.evidence.values.numbers import parse_number
from studio.ladder.kinds import Expects
from studio.ladder.model import listed

_NUMBER = re.compile(
    r"(?<![A-Za-z\d#.,/:])(?<![A-Za-z\d]-)(\d{1,3}(?:,\d{3})+|\d{1,30})(?:\.(\d{1,30}))?(?![\d/:]"
    r"|-\d)( ?(?:%|[万亿]|[mb]illion))?"
)
_A_PLACE = re.compile(r"\b(?:row|line|page|slide|item|no\.)s? ?#?\d+\b(?![.,]\d)|第 ?\d+ ?[行页]")
"""A number that says where something is."""
_WORKED_OUT = re.compile(vocabulary("worked-out"))
_LOOKED_UP = re.compile(vocabulary("looked-up"))
CALLS_IT_THE_ANSWER = re.compile(vocabulary("calls-it-the-answer"))
ANSWER_CUES = ("answer", "solution", "expected", "correct ", "should ", "答案", "结果应")
"""One of these is in any text that `CALLS_IT_THE_ANSWER`."""
NAMED_AS_ANSWERS = re.compile(r"(?<![a-z])(?:answers?|solutions?|expected|answerkey|ground.?truth)(?![a-z])|答案")
_ASSERTS_DATE = re.compile(r"\b(?:is|was|falls)(?: \w+){0,2} $|[是为] ?$")
MOST_VALUES = 500
"""How many numbers are taken from one expected text."""


@dataclass(frozen=True, eq=False)
class ExpectedValue:
    """One value that a criterion expects."""

    entry: PlacedCriterion
    text: str
    spellings: frozenset[str] = frozenset()
    """For a number, the ways in which it may be written. There are none for words."""
    rare: bool = False
    """Whether the number has so many digits that it is hardly ever there by chance."""

    @cached_property
    def label_text(self) -> str:
        """The words under which the answer is handed in."""
        locator = self.entry.locator
        if not locator:
            return ""
        rows = [value for values in (locator.row or {}).values() for value in listed(values)[:1]]
        return " ".join([*listed(locator.label)[:1], *rows, locator.key or ""])

    @cached_property
    def label(self) -> frozenset[str]:
        """The terms of `label_text`."""
        return terms(self.label_text)

    @cached_property
    def _said(self) -> str:
        criterion, locator = self.entry.criterion, self.entry.locator
        place = [*listed(locator.label), *map(str, (locator.row or {}).values()), locator.key or ""] if locator else []
        prose = [] if self.entry.typed else self.entry.expected
        return fold(" ".join([criterion.target, *place, *prose])).replace("_", " ")

    @cached_property
    def worked_out(self) -> bool:
        """Whether the criterion speaks of a result, such as a total."""
        locator = self.entry.locator
        return bool(locator and locator.take) or _WORKED_OUT.search(self._said) is not None

    def looked_up_in(self, name: str = "") -> bool:
        """Whether the criterion says that the value is to be found, in this file or anywhere."""
        base = fold(name).rpartition("/")[2]
        named = bool(base) and base in self._said + fold(self.entry.criterion.source or "")
        return named or _LOOKED_UP.search(self._said) is not None

    def labels(self, line: str) -> bool:
        """Whether a line says what the value is, in the criterion's own words."""
        around = terms(line)
        about = terms(self.entry.criterion.target) - terms(self.text)
        return share(self.label, around) > 0.5 or len(about & around) >= max(2, len(about) / 3)

    def touches(self, line: str) -> bool:
        """Whether a remark, and not a row of data, has any word of the criterion beside the value."""
        # A word such as 'Paid' is the value of many rows, and gives away only the row that is named with it.
        locator = self.entry.locator
        if locator and locator.row:
            keys = (key for values in locator.row.values() for key in listed(values))
            return not is_record(line) and any(spaced(key) in spaced(line) for key in keys)
        return not is_record(line) and bool(
            (terms(self.entry.criterion.target) | self.label) & terms(line) - terms(self.text)
        )

    def names_result(self, line: str) -> bool:
        """Whether a line holds the criterion's whole label, and that label is a result's, such as 'Week total'."""
        return bool(self.label) and self.label <= terms(line) and _WORKED_OUT.search(line) is not None

    def announced_in(self, line: str) -> bool:
        """Whether the number comes right after words such as 'the answer is'."""
        cue = CALLS_IT_THE_ANSWER.search(line)
        return cue is not None and not self.spellings.isdisjoint(
            sieve(line[cue.end() : cue.end() + len(self.text) + 6])
        )

    def asserted_in(self, line: str) -> bool:
        """Whether a sentence says that the thing asked for is this text, rather than offering it as a choice."""
        traits = self.entry.traits
        if traits.expects is not Expects.VALUE or traits.reads_as == "number":
            return False
        if re.search(r"\b(?:or|if|whether)\b|或|如果|若", line):
            return False
        if self.is_date:
            lead = self._before_date(line)
            return lead is not None and _ASSERTS_DATE.search(lead) is not None and self.touches(line)
        said, value = spaced(line), spaced(self.text)
        return any(f" {verb}{value}" in said for verb in ("is", "was", "是")) and self.labels(line)

    def worded_in(self, line: str) -> bool:
        """Whether a line holds an answer that is words: a value as it stands, or most of what a judge is told."""
        if self.is_date:
            return self._before_date(line) is not None
        if self.entry.typed:
            return spaced(self.text) in spaced(line)
        return len(said := terms(self.text)) >= 3 and share(said, terms(line)) >= 0.75

    @cached_property
    def is_date(self) -> bool:
        """Whether it is a date, which a text may write in another way."""
        return self.entry.traits.reads_as == "date" and parse_dated(self.text) is not None

    def _before_date(self, line: str) -> str | None:
        """What a line says before it gives this date, if it does."""
        wanted, text = set(filter(None, parse_dated(self.text) or ())), _normal(line)
        # The pattern for dates takes longer to compile than a level takes to check.
        if "年" not in text and not any(
            f"{day.year % 100:02}" in text and str(day.day or "") in text for day in wanted
        ):
            return None
        return next((text[:start] for dated, start, _ in _dates_in(text) if not wanted.isdisjoint(dated)), None)


# Every date that is an answer asks about the same text in turn.
_normal = lru_cache(maxsize=1)(normal)
_dates_in = lru_cache(maxsize=1)(lambda text: list(dates_in(text)))


def calls_it_the_answer(folded: str) -> bool:
    """Whether a text has words such as 'the answer is'."""
    return any(cue in folded for cue in ANSWER_CUES) and CALLS_IT_THE_ANSWER.search(folded) is not None


def answers_of(scope: LevelScope) -> list[ExpectedValue]:
    """Every value that a level's criteria expect."""
    return list(scope.checklist.gather(_stated_answers))


def _stated_answers(entry: PlacedCriterion) -> list[ExpectedValue]:
    criterion = entry.criterion
    is_stated = entry.traits.states_answer and not (criterion.expected_from or criterion.min or criterion.max)
    return list(_answers(entry)) if is_stated else []


def has_too_many_values(entry: PlacedCriterion) -> bool:
    """Whether some of the numbers that a criterion expects are left out of its answers."""
    return any(len(text) > MOST_VALUES and len(_numbers(text)) > MOST_VALUES for text in _accepted(entry))


def _accepted(entry: PlacedCriterion) -> list[str]:
    """What a criterion expects, and the other answers that it accepts."""
    return [*entry.expected, *(text for other in entry.criterion.also for text in listed(other))]


def _answers(entry: PlacedCriterion) -> Iterator[ExpectedValue]:
    reads_as, target = entry.traits.reads_as, entry.criterion.target
    for text in _accepted(entry):
        numbers = _numbers(text)[:MOST_VALUES] if reads_as != "date" else ()
        if not entry.typed:
            # A number in the target sets the scene, and a short one in prose is seldom the point.
            numbers = tuple(each for each in numbers if (each.rare or len(text) < 20) and each.text not in target)
        elif numbers and reads_as != "number" and len(numbers[0].text) < len(text) - 4:
            numbers = ()
        yield from (ExpectedValue(entry, *number) for number in numbers)
        if reads_as != "number" and len(text) > (2 if text.isascii() else 1):
            yield ExpectedValue(entry, text)


class _Number(NamedTuple):
    text: str
    spellings: frozenset[str]
    rare: bool


@lru_cache(maxsize=2048)
def _numbers(text: str) -> tuple[_Number, ...]:
    numbers = []
    for found in _NUMBER.finditer(_A_PLACE.sub(" ", fold(text))):
        whole, fraction = found[1].replace(",", ""), (found[2] or "").rstrip("0")
        if len(found[1]) == 4 and not found[2] and whole.startswith(("19", "20")) and len(text) > 4:
            continue
        spellings = {f"{whole}.{fraction}{zeros}".rstrip(".") for zeros in ("", "0", "00")}
        if fraction and len(whole) > 3:
            # With a decimal comma, which the sieve drops: 482310,55 and 482.310,55.
            cents = fraction.ljust(2, "0")
            spellings |= {whole + cents, f"{int(whole):,}".replace(",", ".") + cents}
        if found[3] and (scaled := parse_number(found.group())) is not None:
            spellings.add(f"{scaled.normalize():f}")
        rare = len((whole + fraction).strip("0")) >= 4
        numbers.append(_Number(found.group().strip(), frozenset(spellings), rare))
    return tuple(dict.fromkeys(numbers))
