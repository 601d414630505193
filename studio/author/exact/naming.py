"""The names under which another answer is likely to give a value: the brief's and the sentence's words."""

import re

from studio.author.matching.sentence import TALK, Sentence, terms_of, words_of
from studio.author.picking.answer import ReferenceAnswer
from studio.evidence.values.normal import name_key
from studio.ladder.model import Criterion, listed

_BETWEEN_PHRASES = re.compile(r"[,;:()\n，；：、（）。]|\.(?:\s|$)|\band\b|\s[-–•*]\s")
_LEAD_IN = re.compile(r"(?i)^(?:(?:with|the|an?|its|their) )+")
_BEFORE_A_VALUE = re.compile(r"\b(?:an?|the|its) ((?:[a-z-]+ ){0,2}[a-z-]+) (?:of|is|equals) (?:exactly )?[-$€£¥]?\d")
_MOST_WORDS = 7


def with_briefs_names(answer: ReferenceAnswer, sentence: Sentence, check: Criterion) -> Criterion:
    """A check that also looks under what a brief or the sentence calls its label or column, if it is still met."""
    if check.locator is None:
        return check
    widened = {}
    for field in ("label", "column"):
        names = listed(getattr(check.locator, field))
        phrases = [_briefs_name(answer, sentence, name) for name in names[:1]]
        # Between a label and a header, the sentence's one name for the figure could be either's.
        if not (check.locator.label and check.locator.column):
            phrases += [_sentences_name(sentence, name) for name in names[:1]]
        if others := {name_key(each): each for each in phrases if each}:
            widened[field] = [*names, *others.values()]
    wider = check.model_copy(update={"evidence": check.locator.model_copy(update=widened)})
    return wider if widened and answer.passes(wider) else check


def _briefs_name(answer: ReferenceAnswer, sentence: Sentence, name: str) -> str:
    """A brief's phrase that has all the words of a name, and none that the sentence does not use of it too."""
    own = terms_of(name)
    phrases = answer.once("phrases", lambda: _phrases(answer.briefs))
    fitting = [
        each for each in phrases if own - TALK and own <= terms_of(each) <= own | (sentence.terms - sentence.spanned)
    ]
    best = min(fitting, key=len, default="")
    return "" if name_key(best) == name_key(name) else best


def _sentences_name(sentence: Sentence, name: str) -> str:
    """What stands between 'a' or 'the' and a figure's 'of' or 'is', if that is plainly the name in other words."""
    own = terms_of(name)
    fitting = [each for each in _BEFORE_A_VALUE.findall(sentence.main) if terms_of(each) & own]
    return fitting[0] if len(fitting) == 1 and not terms_of(fitting[0]) <= own else ""


def _phrases(briefs: str) -> list[str]:
    pieces = (_LEAD_IN.sub("", piece.strip(" \t-*•\"'“”")) for piece in _BETWEEN_PHRASES.split(briefs))
    return [piece for piece in dict.fromkeys(pieces) if 0 < len(words_of(piece)) <= _MOST_WORDS]
