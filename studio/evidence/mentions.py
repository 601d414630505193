"""Whether a text mentions a phrase, a number or a date, as whole words and whole numbers."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property, lru_cache

from studio.evidence.dates import Day, dates_in
from studio.evidence.document import Cell
from studio.evidence.normal import CJK, normal
from studio.evidence.numbers import Mention, numbers_in, parse_amount
from studio.evidence.reading import Doubt, Reading, Value

_WITHIN_NUMBERS = str.maketrans("", "", ".,' 亿")
_LIST_OR_NUMBER = re.compile(r"(?<![\d.,$€£¥])[1-9]\d\d(?:,[1-9]\d\d){2,}(?!\d|[.,]\d)")
_LETTER = rf"[^\W_{CJK}]"


def mentions(text: str, phrase: str) -> bool:
    """Whether text mentions a phrase. 1200 is in '$1,200.00', but not in '11200' or '-1200'."""
    return Prose(Value(Cell(text)), Reading()).mentions(Value.typed(phrase))


class Prose:
    """A text that is searched several times."""

    def __init__(self, value: Value, reading: Reading) -> None:
        self.value = value
        self.reading = reading
        self.text = _normal(value.text)

    @cached_property
    def digits(self) -> str:
        """The text without what may stand within a number."""
        return self.text.translate(_WITHIN_NUMBERS)

    def mentions(self, phrase: Value) -> bool:
        """Whether the phrase is there, or the number or date that it is, however that is written."""
        meaning = self.reading.key(phrase)
        if isinstance(meaning, Decimal):
            return self._has_number(self.reading.number(phrase) or meaning, phrase)
        if isinstance(meaning, Day) and any(day.within(meaning) for day in self.days()):
            return True
        return not phrase.cell.blank and _phrase_pattern(phrase.text).search(self.text) is not None

    def days(self) -> Iterator[Day]:
        """Each date in the text."""
        for dated, start, end in dates_in(self.text):
            if day := self.reading.choose_day(dated, self._part(start, end)):
                yield day

    def numbers(self) -> Iterator[tuple[Decimal, Mention]]:
        """Each number in the text that is no part of a date."""
        yield from self._numbers(self.text)

    def _numbers(self, text: str) -> Iterator[tuple[Decimal, Mention]]:
        text = _without_dates(text)
        for mention in numbers_in(text):
            part = self.value._replace(cell=Cell(text[mention.start : mention.end]))
            yield self.reading.choose_number(mention.amount, part), mention

    def _has_number(self, wanted: Decimal, phrase: Value) -> bool:
        amount = parse_amount(phrase.text)
        unit, scaled = (amount.unit, amount.power) if amount else ("", 0)
        for stretch in self._stretches(wanted):
            for number, mention in self._numbers(stretch):
                found = mention.amount
                if unit and found.unit and unit != found.unit and not found.remark:
                    continue
                # Whoever asks for 12.5 is content with '12.5%'.
                readings = [number, number * 100] if found.power == -2 and not scaled else [number]
                if any(sign * wanted in readings for sign in mention.signs):
                    return True
            for run in _LIST_OR_NUMBER.findall(stretch):
                part = self.value._replace(cell=Cell(run))
                if wanted in map(Decimal, run.split(",")) and self.reading.guess(Doubt.LIST, part):
                    return True
        return False

    def _stretches(self, wanted: Decimal) -> Iterator[str]:
        """The parts of the text that hold the number's digits, since parsing every number in it would be slow."""
        digits = "".join(map(str, wanted.as_tuple().digits)).strip("0") or "0"
        done = 0
        if digits not in self.digits:
            return
        for found in re.finditer("[.,' 亿]?".join(digits), self.text):
            if found.end() > done:
                start = self.text.rfind(" ", max(0, found.start() - 200), max(0, found.start() - 40)) + 1
                stop = self.text.find(" ", found.end() + 2000, found.end() + 2200)
                done = stop - 40 if stop > 0 else found.end() + 2160
                yield self.text[start or max(0, found.start() - 200) : done + 40]

    def _part(self, start: int, end: int) -> Value:
        return self.value._replace(cell=Cell(self.text[start:end]))


@lru_cache(maxsize=4)
def _normal(text: str) -> str:
    # '100，200' may be one number or two, as '100 200' may. But '1' and '200' on two lines are two.
    text = re.sub(r"(?<=[0-9])，(?=[0-9]{3}(?![0-9]))", " ", text)
    text = re.sub(r"(?<=\d)[ \t]*\n\s*(?=\d)|(?<=\d)\t(?=\d)", " | ", text)
    return " ".join(filter(None, (normal(part) for part in re.findall(r"(?s).{1,100000}\S{0,1000}", text))))


@lru_cache(maxsize=64)
def _without_dates(text: str) -> str:
    """Whole dates are left as their year, so that the 31 of '31 March 2026' is not taken for an amount."""
    parts, done = [], 0
    for dated, start, end in dates_in(text):
        if (day := dated.day_first or dated.month_first) and day.year and day.day:
            parts += [text[done:start], f"|{day.year}|"]
            done = end
    return "".join([*parts, text[done:]])


def _word(word: str) -> str:
    """A number within a phrase may be grouped or not."""
    if not re.fullmatch(r"[1-9][0-9]{0,2}(?:,?[0-9]{3}){1,5}(?:\.[0-9]+)?", word):
        return re.escape(word)
    whole, point, fraction = word.replace(",", "").partition(".")
    return f"{int(whole):,}".replace(",", ",?") + (re.escape(point + fraction) or r"(?:\.00)?")


@lru_cache(maxsize=1024)
def _phrase_pattern(phrase: str) -> re.Pattern[str]:
    spaced = re.findall(rf"( ?)([0-9]+(?:[.,][0-9]+)*|[^\W\d_{CJK}]+|\S)", normal(phrase))
    words = [word for _, word in spaced]
    pattern = _word(words[0]) if words else "(?!)"
    for before, (space, word) in zip(words, spaced[1:], strict=False):
        # Only a space that keeps two words or two numbers apart must be there.
        needed = (
            space and re.match(f"{_LETTER}{{2}}", before[-1] + word[0]) and before[-1].isdigit() == word[0].isdigit()
        )
        pattern += (" " if needed else " ?") + _word(word)
    if words and re.fullmatch(r"\d+(?:\.\d+){2,}", words[0]):
        pattern = f"v?{pattern}"
    if words and re.match(_LETTER, words[0]):
        pattern = rf"(?<!{_LETTER})" + r"(?<![0-9][.,])" * words[0][0].isdigit() + pattern
    if words and re.match(_LETTER, words[-1]):
        pattern += rf"(?!{_LETTER})" + r"(?![.,][0-9])" * words[-1][-1].isdigit()
    if "-" in words and words[-1][-1].isdigit():
        # INV-204-B is another invoice than INV-204.
        pattern += r"(?!-(?:[a-z]{1,2}\b|[a-z]*[0-9]))"
    return re.compile(pattern)
