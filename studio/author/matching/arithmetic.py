"""The arithmetic that a sentence spells out, as in 'closing stock equals opening stock plus receipts, less sales'."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from studio.author.matching.sentence import Sentence
from studio.author.matching.stated_number import StatedNumber
from studio.evidence.values.numbers import parse_number

_IS = re.compile(
    r"\b(?:(?:is |are )?equal(?:s| to)?|(?:is |are )?(?:calculated|computed|defined|derived|formula-driven)"
    r"(?: (?:by formula|(?:per|for each) \w+))? (?:as|using))\b:?|(?<![<>!])=|等于"
)
_SIGNS = {
    "/": r"\bdivided by\b|÷|(?<=[ )])/(?=[ (])|(?<=\))/|除以",
    "-": r"\bminus\b|\bless\b(?! than)|−|(?<= )-(?= )|减去?",
    "+": r"\bplus\b|\+(?!/?-)|加上?",
    "*": r"\bmultiplied by\b|\btimes\b|[×*]|(?<= )x(?= )|乘以",
}
_FUNCTIONS = {"max": "MAX", "min": "MIN", "abs": "ABS"}
_OPERATOR = re.compile("|".join(_SIGNS.values()))
_TOKEN = re.compile(rf"({_OPERATOR.pattern}|\b(?:{'|'.join(_FUNCTIONS)})\(|[()]|,(?!\d{{3}}))")
_END = re.compile(
    r"[;。，；]|\.(?:\s|$)|\b(?:for (?:each|every|all|rows|that|the same)|in (?:each|every)|within|where|when|if"
    r"|exactly|with|using|across|and (?:is|are|it)|rounded)\b"
)
_SUM_OF = re.compile(r"^\s*(?:the )?sum of (?P<names>.+)$")
_DIFFERENCE = re.compile(r"^\s*(?:the )?difference between (?P<one>.+) and (?P<other>.+)$")
_BEYOND_ONE_ROW = re.compile(r"\b(?:sum|ceiling|floor|median|prior|previous|unique|distinct)\b")
_MARGIN = re.compile(r"(?:within|±|\+/-) ?±?[$€£¥]?(\d*\.?\d+)( ?%| (?:percentage )?points?| ?pp\b)?")
_MOST_NAMES = 12


class Margin(NamedTuple):
    """How far apart a sentence lets two values be."""

    tolerance: str | None
    words: str
    figures: Sequence[StatedNumber]


class Equation(NamedTuple):
    """What is worked out, from what, and how."""

    names: Sequence[str]
    """The sentence's own words for the result, and then for each thing that goes into it."""
    working: str
    """A formula with {1}, {2} and so on for those things."""
    words: str
    """The working and its margin, as the sentence has them."""
    figures: Sequence[StatedNumber]
    """The sentence's figures that are part of the working, or are its margin."""
    tolerance: str | None

    def rule(self, headers: Sequence[str]) -> str:
        """The rule, given what the answer calls each of `names`."""
        return f"{{0}} = {self.working}".format(*(f"[{' '.join(header.split())}]" for header in headers))

    @property
    def divisors(self) -> list[int]:
        """Those of `names` that something is divided by."""
        return [int(at) for at in re.findall(r"/ \{(\d+)\}", self.working)]


def equation_in(sentence: Sentence) -> Equation | None:
    """The first that it gives, if every part of it is a name, a number or a plain operation."""
    text = _without_remarks(sentence.lower)
    marks = list(_IS.finditer(text))
    for mark, following in zip(marks, [*marks[1:], None], strict=False):
        end = _end_of_working(text, mark.end(), following.start() if following else len(text))
        # In 'the margin is worked out as M = P - C', the fuller name comes first.
        before = text[: marks[0].start()].rstrip(" ,")
        subject = range(len(before) - len(re.split(r"[,;:，：]", before)[-1]), marks[0].start())
        for result, working in ((subject, range(mark.end(), end)), (range(mark.end(), end), subject)):
            if parts := _parts(text[working.start : working.stop]):
                return _equation(sentence, sentence.text[result.start : result.stop], parts, working)
    return None


def _without_remarks(text: str) -> str:
    """Brackets that follow a name and hold no arithmetic, as in 'cost (USD)', are blanked."""

    def blanked(found: re.Match[str]) -> str:
        before = text[: found.start()].rstrip()
        opens_a_part = re.search(
            rf"(?:{_OPERATOR.pattern}|{_IS.pattern}|[(,]|\b(?:{'|'.join(_FUNCTIONS)})) ?$", before + " "
        )
        return found[0] if opens_a_part else " " * len(found[0])

    return re.sub(r"\([^()]*\)", blanked, text)


def _end_of_working(text: str, start: int, limit: int) -> int:
    """At a word that begins another matter, or at a comma outside brackets that no operation follows."""
    end = found.start() if (found := _END.search(text, start, limit)) else limit
    if _SUM_OF.match(text[start:end]):
        return end
    for comma in re.finditer(r",(?!\d{3})", text[start:end]):
        before, after = text[start : start + comma.start()], text[start + comma.end() : end]
        if before.count("(") == before.count(")") and not _OPERATOR.match(after.strip()):
            return start + comma.start()
    return end


def _parts(working: str) -> list[str]:
    """The working as names, numbers and operations, or nothing if it has no operation."""
    if (summed := _SUM_OF.match(working)) and not _OPERATOR.search(working):
        names = re.split(r",? and |, ", summed["names"])
        return [part for name in names for part in ("+", name)][1:] if len(names) > 1 else []
    if difference := _DIFFERENCE.match(working):
        return [difference["one"], "-", difference["other"]]
    if not _OPERATOR.search(working) or working.count("(") != working.count(")"):
        return []
    parts, depth = [], 0
    for at, piece in enumerate(_TOKEN.split(working)):
        depth += piece.endswith("(") - (piece == ")")
        if depth < 0:
            return []
        if at % 2 and (piece != "," or depth):
            signs = (sign for sign, words in _SIGNS.items() if re.search(words, f" {piece} "))
            parts.append(next(signs, piece.upper()))
        elif not at % 2 and re.search(r"\w", piece):
            parts.append(piece.strip())
    return parts


def _equation(sentence: Sentence, result: str, parts: list[str], span: range) -> Equation | None:
    names, working, follows_a_value = [result], "", False
    for part in parts:
        is_a_value = part not in (*_SIGNS, ",", ")") and not part.endswith("(")
        if (is_a_value or part.endswith("(")) == follows_a_value or (is_a_value and _BEYOND_ONE_ROW.search(part)):
            return None
        follows_a_value = is_a_value or part == ")"
        if is_a_value and (number := parse_number(part)) is not None:
            working += f"{number:f}"
        elif is_a_value:
            names += [part] * (part not in names[1:])
            working += f"{{{names.index(part, 1)}}}"
        else:
            working += f" {part} " if part in _SIGNS else ", " if part == "," else part
    has_a_stray_comma = "," in parts and not any(f"{name}(" in parts for name in _FUNCTIONS.values())
    if not follows_a_value or has_a_stray_comma or not 1 < len(names) <= _MOST_NAMES:
        return None
    margin = margin_in(sentence, span.stop)
    own = [*(each for each in sentence.figures if each.start in span), *margin.figures]
    working = re.sub(r"\((\{\d+\})\)", r"\1", working) if "ABS" not in working else working
    return Equation(names, working, f"{sentence.text[span.start : span.stop]} {margin.words}", own, margin.tolerance)


def margin_in(sentence: Sentence, start: int = 0) -> Margin:
    """As in 'within $0.01', 'within 1%' and '±0.1 percentage points'."""
    found = _MARGIN.search(sentence.lower, start)
    if not found:
        return Margin(None, "", [])
    number, unit = parse_number(found[1]) or 0, (found[2] or "").strip()
    tolerance = f"{found[1]}%" if unit == "%" else f"{number / 100 if unit else number:f}"
    return Margin(tolerance, found[0], [each for each in sentence.figures if each.start in range(*found.span())])
