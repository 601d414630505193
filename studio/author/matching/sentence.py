"""A criterion's sentence, taken apart: its words, the names that it quotes and the figures that it asserts."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from studio.author.matching.stated_number import StatedNumber
from studio.evidence.values.dates import MONTH, dates_in, parse_dated
from studio.evidence.values.normal import CJK, narrow
from studio.evidence.values.numbers import parse_number

LONGEST = 1500
"""Characters of a sentence that are read."""
CUES = tomllib.loads(Path(__file__).with_name("cues.toml").read_text("utf-8"))
Terms = frozenset[str]

_WORD = re.compile(rf"\d+(?:[.,]\d+)*|[{CJK}]|[^\W\d_{CJK}]+\d*|[%#]")
_SMALL = frozenset(CUES["words"]["small"].split()) | frozenset("、。「」《》【】")
_SYNONYMS: dict[str, str] = {word: name for name, words in CUES["synonyms"].items() for word in words.split()}
_COUNTS = CUES["words"]["counts"].split()
_QUOTED = re.compile(
    r"""(?<![\w])'((?:[^']|(?<=\w)'(?=\w)){1,120})'(?!\w)|"([^"]{1,120})"|[「《]([^」》]{1,120})[」》]"""
)
_STORED_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_ASIDE = re.compile(r"\((?:[^()]|\([^()]*\))*\)")
_FURTHER_DEMAND = re.compile(r"(?:\band\b|;)(?:(?!\band\b)[^;])*\b(?:is|are|equals?|ha(?:s|ve))\b[^;]*")
_MONTHS = re.compile(rf"\b(?:{MONTH})(?: ?- ?| to | through )(?:{MONTH})\b")
_VERB = re.compile(r"\b(?:is|are|equals?|ha(?:s|ve)|includes?|contains?|shows?|reports?|states?)\b")
_NO_FIGURE = re.compile(r"\b\d{1,2}:\d\d\b|\S+\.(?:xlsx?|docx?|pdf|csv|pptx)\b|#div/0|\b\d{1,2}/\d{1,2}\b")
_NUMBER = r"-?[$€£¥]?-?\d+(?:,\d{3})*(?:\.\d+)?(?: ?%|[km]\b| (?:million|billion)\b|[万亿])?"
_FIGURE = re.compile(
    rf"(?<![a-z0-9.,#/_])(?<![a-z]-)"
    rf"(?:(?P<between>between |介于)(?P<low>{_NUMBER}) ?(?:and|to|-|和|与) ?(?P<high>{_NUMBER})"
    rf"|(?P<from>{_NUMBER})(?: ?- ?| to |至|到)(?P<to>{_NUMBER})|(?P<one>{_NUMBER}))(?![a-z0-9]|-[a-z]|[.,]\d)"
)


def words_of(text: str) -> list[str]:
    """The words and numbers of a text, in lower case. Each Chinese character is a word."""
    return _WORD.findall(narrow(text).lower())


def in_digits(text: str) -> str:
    """Lower-case text with its small numbers as figures: 'two pages' as '2 pages', and 'twice' as '2 times'."""
    text = re.sub(r"\btwice\b", "two times", re.sub(r"\bsingle\b", "one", text))
    return re.sub(rf"\b({'|'.join(_COUNTS)})\b", lambda found: str(_COUNTS.index(found[1]) + 1), text)


@lru_cache(maxsize=2**15)
def term(word: str) -> str:
    """One form for a word's plural, its past and its usual abbreviations."""
    word = _SYNONYMS.get(word, word)
    if word[0].isdigit():
        return word.replace(",", "")
    word = re.sub(r"(?<=.....)ly$", "", re.sub(r"(?<=..)ies$", "y", word))
    return re.sub(r"([gpt])\1$", r"\1", re.sub(r"(?<=...)(?:ing|ed|es|e|(?<!s)s)$", "", word))


@lru_cache(maxsize=2**15)
def terms_of(text: str) -> Terms:
    """The words of a name or a sentence that carry its meaning."""
    return frozenset(term(word) for word in words_of(text[:LONGEST]) if word not in _SMALL)


TALK = frozenset(map(term, CUES["words"]["talk"].split()))


@cache
def _cue(group: str, name: str) -> re.Pattern[str]:
    pattern = CUES[group][name].replace("\n", "")
    # Chinese has no spaces, and a sign needs none.
    return re.compile(
        pattern if group == "figures" else rf"(?:(?<![a-z])|(?![a-z]))(?:{pattern})(?:(?![a-z])|(?<![a-z]))"
    )


class NameShare(NamedTuple):
    """How far a sentence gives a name."""

    share: float
    """The part of the name's words that the sentence has."""
    covered: Terms
    """The sentence's words that the name accounts for."""


class Sentence:
    """What stands in brackets helps to find a place, and demands nothing."""

    def __init__(self, text: str) -> None:
        self.text = " ".join(narrow(text[:LONGEST]).split())
        self.lower = "".join(char.lower()[0] for char in self.text)
        outside = _blanked(_QUOTED.sub(lambda found: "_" * len(found[0]), self.lower), _ASIDE)
        self.main = "".join(" " if kept == " " else char for char, kept in zip(self.lower, outside, strict=True))
        """In lower case, with blanks for what stands in brackets."""
        found = list(_WORD.finditer(self.lower))
        self.words, self.starts = [each[0] for each in found], [each.start() for each in found]
        self.terms = terms_of(self.text)
        self._fits: dict[str, NameShare] = {}

    def says(self, cue: str, group: str = "cues") -> re.Match[str] | None:
        """Where it has one of a cue's words, outside brackets and quotation marks."""
        return _cue(group, cue).search(self._unquoted)

    def all_of(self, cue: str) -> list[str]:
        """Each of a cue's words that it `says`."""
        return _cue("cues", cue).findall(self._unquoted)

    def hints(self, cue: str) -> bool:
        """Whether it has one of a cue's words anywhere."""
        return _cue("cues", cue).search(self.lower) is not None

    def cue_terms(self, *cues: str) -> Terms:
        """Its words that belong to some cues."""
        return terms_of(" ".join(found for cue in cues for found in _cue("cues", cue).findall(self.lower)))

    @cached_property
    def _unquoted(self) -> str:
        return _blanked(self.main, _QUOTED)

    @cached_property
    def content(self) -> Terms:
        """The words that a check has to account for, apart from its figures."""
        text = list(self.main)
        for figure in self.figures:
            text[figure.start : figure.end] = " " * (figure.end - figure.start)
        return frozenset(each for each in terms_of("".join(text)) - TALK if not self._is_margin(each))

    @cached_property
    def spanned(self) -> Terms:
        """The ends of a run of months, as in 'Aug–Jan'. They name neither month by itself."""
        return terms_of(" ".join(found[0] for found in _MONTHS.finditer(self.lower)))

    @cached_property
    def subject(self) -> Terms:
        """The words before its first verb."""
        verb = _VERB.search(self._unquoted)
        return terms_of(self.lower[: verb.start()]) & self.terms if verb else Terms()

    @cached_property
    def further_demands(self) -> str:
        """The clauses after its first that have a verb of their own, as in '…, and the counts are whole numbers'."""
        first = _VERB.search(self._unquoted)
        return " ".join(_FURTHER_DEMAND.findall(self._unquoted, first.end() if first else 0))

    def _is_margin(self, word: str) -> bool:
        return any(word in terms_of(f"{each.margin or ''} {' '.join(each.also)}") for each in self.figures)

    def as_written(self, terms: Terms) -> list[str]:
        """Some of its words, as and where it has them."""
        found = (self.text[each.start() : each.end()] for each in _WORD.finditer(self.main) if term(each[0]) in terms)
        return list(dict.fromkeys(found))

    @cached_property
    def aliases(self) -> dict[str, Terms]:
        """Each way in which a name may give some of its words: as they are, joined, in part or by their initials."""
        initials: dict[str, Terms] = {}
        for words in (self.words, [word for word in self.words if word not in _SMALL]):
            for size in (3, 4):
                for run in zip(*(words[at:] for at in range(size)), strict=False):
                    initials["".join(word[0] for word in run)] = terms_of(" ".join(run))
        aliases = dict(initials)
        for pair in pairwise(_WORD.findall(self.main)):
            aliases[term("".join(pair))] = terms_of(" ".join(pair))
        for word in self.words:
            aliases |= dict.fromkeys(_parts_of(word), frozenset([term(word)]))
        return aliases | {each: initials.get(each, Terms()) | {each} for each in self.terms}

    def fit(self, name: str) -> NameShare:
        """How far it gives a header, a label or a title. A name's remark in brackets need not be given."""
        if name not in self._fits:
            self._fits[name] = self._fit(name)
        return self._fits[name]

    def _fit(self, name: str) -> NameShare:
        if self.dates and _STORED_DAY.fullmatch(name):
            written = self.days.get(name)
            return NameShare(1, terms_of(written)) if written else NameShare(0, Terms())
        own = terms_of(name)
        if len(own) == 1 and own <= self.spanned:
            return NameShare(0, Terms())
        covered = Terms().union(*(self.aliases.get(each, ()) for each in own))
        needed = terms_of(_ASIDE.sub(" ", name)) or own
        share = sum(each in self.aliases for each in needed) / len(needed) if needed else 0
        initials = "".join(word[0] for word in words_of(name[:80]))
        if share < 1 and len(initials) > 2 and initials.upper() in self.text and initials in self.terms:
            return NameShare(1, covered | {initials})
        return NameShare(share, covered)

    def position(self, terms: Terms) -> int:
        """Where the last of some words first stands, which is where the name that they make up ends."""
        firsts = dict(zip(map(term, self.words[::-1]), self.starts[::-1], strict=True))
        return max((firsts[each] for each in terms if each in firsts), default=0)

    def uses(self, word: str) -> int:
        """How often it has a word."""
        return sum(term(each) == word for each in self.words)

    @cached_property
    def quoted(self) -> list[str]:
        """The names and phrases in quotation marks, examples included."""
        return _quoted_in(self.text)

    @cached_property
    def demanded(self) -> list[str]:
        """Those of them that stand outside brackets, and are not given as examples."""
        main = "".join(char if kept != " " else " " for char, kept in zip(self.text, self.main, strict=True))
        return _quoted_in(re.split(r"(?i)\b(?:such as|e\.g|for example)|例如", main)[0])

    @cached_property
    def choices(self) -> dict[range, list[str]]:
        """By where it stands, each run of quoted names of which any will do, as in '"oval", "oblong" or "round"'."""
        runs: list[list[re.Match[str]]] = []
        for found in _QUOTED.finditer(self.text):
            if runs and re.fullmatch(r",? ?(?:or|或)? ?", self.text[runs[-1][-1].end() : found.start()]):
                runs[-1].append(found)
            else:
                runs.append([found])
        texts = {range(run[0].start(), run[-1].end()): self.text[run[0].start() : run[-1].end()] for run in runs}
        return {at: _quoted_in(text) for at, text in texts.items() if re.search(r"\bor\b|或", _blanked(text, _QUOTED))}

    @cached_property
    def dates(self) -> list[str]:
        """The whole dates that it gives, as it writes them."""
        found = dates_in(self.main)
        return [
            self.text[a:b] for dated, a, b in found if (day := dated.month_first or dated.day_first) and all(day[:3])
        ]

    @cached_property
    def months(self) -> set[tuple[int, int]]:
        """The year and the month of each date that it gives with a year, in whichever order that can be read."""
        days = (day for dated, _, _ in dates_in(self.main) for day in (dated.month_first, dated.day_first))
        return {(day.year, day.month) for day in days if day and day.year}

    @cached_property
    def days(self) -> dict[str, str]:
        """Its dates, by how a workbook's cell gives each. Where the order is open, the month comes first."""
        parsed = ((parse_dated(written), written) for written in self.dates)
        days = ((dated.month_first or dated.day_first, written) for dated, written in parsed if dated)
        return {f"{day.year:04}-{day.month:02}-{day.day:02}": written for day, written in days if day}

    @cached_property
    def figures(self) -> list[StatedNumber]:
        """The numbers that it asserts. If none stands outside brackets, one that stands in them does."""
        text = _blanked(_blanked(self.lower, _QUOTED), _NO_FIGURE)
        for dated, start, end in dates_in(self.lower):
            if not re.search(r"[$%]|\.\d", self.lower[max(start - 1, 0) : end + 2]) and (
                dated.day_first or dated.month_first
            ):
                text = text[:start] + "|" * (end - start) + text[end:]
        figures: list[StatedNumber] = []
        for figure in _figures_in(text):
            before = text[: figure.start]
            bracketed = self.main[figure.start : figure.end].isspace()
            if figure.single and self._is_a_margin(text, figure):
                figures = [
                    each if each.margin or not each.single else replace(each, margin=figure.low) for each in figures
                ]
            elif bracketed:
                continue
            elif figures and re.search(r"\bor\b[^,;]*$|或", text[figures[-1].end : figure.start]):
                if figure.single and figure.low:
                    figures[-1] = replace(figures[-1], also=(*figures[-1].also, figure.low))
            elif self._is_asserted(figure, before):
                figures.append(figure)
        return figures or self._bracketed_figure(text)

    def _is_asserted(self, figure: StatedNumber, before: str) -> bool:
        """As against a number that is part of a name, as in 'Tier 1' and 'the 3-4 oz size'."""
        if re.match(r" ?(?:times|[×*]|x )", self.lower[figure.end :]) or (
            re.search(r"(?:[×*]|times|by) ?$", before) and figure.text.isdigit()
        ):
            return False
        is_a_year = re.fullmatch(r"20[0-4]\d", figure.text) and not re.search(r"(?:equals?|is|=) ?$", before)
        if is_a_year:
            return False
        if _cue("figures", "asserts").search(before) or re.search(r"[$€£¥%万亿]", figure.text):
            return True
        if figure.single:
            return re.search(r"[.,]", figure.text) is not None
        return not figure.text[0].isdigit() or before.endswith("within ")

    def _is_a_margin(self, text: str, figure: StatedNumber) -> bool:
        follows = re.match(r" ?(?:tolerance|rounding)", text[figure.end :])
        # In 'within $1,200 ±1%' the first is the figure itself.
        has_own = re.match(r" ?\(?(?:±|\+/-)", text[figure.end :])
        return bool(follows or _cue("figures", "margin").search(text[: figure.start])) and not has_own

    def _bracketed_figure(self, text: str) -> list[StatedNumber]:
        """As in 'gives the total ($1,200)'."""
        asides = (each for each in _ASIDE.finditer(text) if not _cue("figures", "example").search(each[0]))
        spans = [range(*each.span()) for each in asides if len(each[0].split()) < 4]
        inside = [each for each in _figures_in(text) if any(each.start in span for span in spans)]
        return [each for each in inside if each.single and re.search(r"[$€£¥.]", each.text)][:1]

    def clause_of(self, figure: StatedNumber) -> Terms:
        """The words that lead up to a figure, since the one before it."""
        start = max((each.end for each in self.figures if each.end <= figure.start), default=0)
        return terms_of(self.lower[start : figure.start])


def _parts_of(word: str) -> list[str]:
    """As 'inv' is of 'inventory', 'violin' of 'violinist' and 'care' of 'skincare'. A short word may get an s."""
    if not word.isalpha() or len(word) < 7:
        return [f"{word}s"] * (len(word) == 2 and word not in _SMALL)
    starts, ends = [word[:size] for size in range(5, len(word))], [word[at:] for at in range(4, len(word) - 3)]
    return [word[:3], word[:4], *(term(each) for each in (*starts, *ends) if each not in _SYNONYMS)]


def _blanked(text: str, pattern: re.Pattern[str]) -> str:
    return pattern.sub(lambda found: " " * len(found[0]), text)


def _quoted_in(text: str) -> list[str]:
    names = (found[found.lastindex or 0].strip(" ,.") for found in _QUOTED.finditer(text))
    return list(dict.fromkeys(filter(None, names)))


def _figures_in(text: str) -> Iterator[StatedNumber]:
    for found in _FIGURE.finditer(text):
        low, high = (found["low"] or found["from"] or found["one"]), (found["high"] or found["to"] or found["one"])
        if high.endswith("%") and not low.endswith("%"):
            low += "%"
        least, most = parse_number(low), parse_number(high)
        if least is None or most is None or (least > most and not found["between"]):
            continue
        figure = StatedNumber(found[0], found.start(), found.end(), *((low, high) if least <= most else (high, low)))
        bounds = ("at-least", "at-most", "above", "below") if figure.single else ()
        for bound in bounds:
            if said := _cue("figures", bound).search(text[: found.start()]):
                figure = replace(figure, high=None) if bound in ("at-least", "above") else replace(figure, low=None)
                whole = text[said.start() : found.end()]
                figure = replace(figure, text=whole, start=said.start(), strict="-" not in bound)
                break
        yield figure
