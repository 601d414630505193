"""What a sentence repeats of a longer text, such as a cell of remarks, and another answer would have to repeat too."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from studio.author.matching.sentence import TALK, Sentence, terms_of, words_of
from studio.author.matching.stated_number import StatedNumber

_PROPER_NAME = re.compile(r"(?<=[a-z,:] )[A-Z][\w&'-]*(?: (?:[A-Z0-9][\w&'-]*|&))*")


class Repeat(NamedTuple):
    """A code, a figure with its unit, a proper name or a quotation."""

    text: str
    """As the sentence has it."""
    span: range
    is_all_of_it: bool

    def holds(self, figure: StatedNumber) -> bool:
        """Whether one of the sentence's figures is part of it."""
        return figure.end - 1 in self.span


def proper_names(text: str) -> list[str]:
    """Runs of words with capitals, other than at a sentence's start."""
    return [name for name in _PROPER_NAME.findall(text) if not terms_of(name) <= TALK]


def repeat_of(sentence: Sentence, text: str, *, any_words: bool = False) -> Repeat | None:
    """The longest run of a text's words in a sentence, less the small ones at its ends, if that is such a thing."""
    own = words_of(text[:1000])
    run = SequenceMatcher(None, sentence.words, own, autojunk=False).find_longest_match()
    kept = [at for at in range(run.a, run.a + run.size) if terms_of(sentence.words[at])]
    if not kept:
        return None
    span = range(sentence.starts[kept[0]], sentence.starts[kept[-1]] + len(sentence.words[kept[-1]]))
    said = sentence.text[span.start : span.stop]
    return (
        Repeat(said, span, run.size == len(own))
        if sentence.main[span.start] != " " and (any_words or _is_whole(sentence, said))
        else None
    )


def _is_whole(sentence: Sentence, said: str) -> bool:
    """Part of a quotation, a date or a name is not what the sentence asks for."""
    if any(said in each and words_of(said) != words_of(each) for each in (*sentence.demanded, *sentence.dates)):
        return False
    if said in sentence.demanded:
        return True
    if re.search(r"\d", said):
        return not re.fullmatch(r"\d{1,4}", said)
    return said in proper_names(sentence.text)
