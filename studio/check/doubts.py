"""Findings that stand only if the agent is told something nowhere: not in a brief, and not in an input."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from studio.check.rule import Hit
from studio.check.scope import Scope
from studio.check.words import fold, spaced, tokens


class Doubt(NamedTuple):
    """A finding, and the phrases any one of which would answer it."""

    hit: Hit
    phrases: tuple[str, ...]


def untold(scope: Scope, phrases: Iterable[str]) -> bool:
    """Whether no brief or stakeholder so far has any of some phrases, even as the start of a longer word."""
    for phrase in phrases:
        wanted = spaced(phrase)
        if (wanted if wanted[-2:-1].isdigit() else wanted.rstrip()) in scope.knowable:
            return False
    return True


def unanswered(doubts: list[Doubt], level: int, text: str) -> list[Doubt]:
    """The doubts that are left after reading some of a level's inputs, which that level and those above can see."""
    if not any((doubt.hit.place.level or 0) >= level for doubt in doubts):
        return doubts
    folded = fold(text)
    holds: dict[str, bool] = {}

    def answered(phrase: str) -> bool:
        if phrase not in holds:
            holds[phrase] = _holds(folded, fold(phrase))
        return holds[phrase]

    return [each for each in doubts if (each.hit.place.level or 0) < level or not any(map(answered, each.phrases))]


def _holds(text: str, phrase: str) -> bool:
    if phrase[:1].isdigit() and len(tokens(phrase)) == 1:
        return phrase in text and re.search(rf"(?<![\d.]){re.escape(phrase)}(?!\d|\.\d*[1-9])", text) is not None
    if phrase in text:
        return True
    parts = tokens(phrase)
    if len(parts) < 2 or not all(part in text for part in parts):
        return False
    return re.search(r"[\W_]{0,6}".join(map(re.escape, parts)), text) is not None
