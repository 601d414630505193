"""Reading the headers that a sentence lists. They are not taken from the answer, so they can show it to be wrong."""

import re
from collections.abc import Iterator

from studio.author.exact.search import Guess, SentenceSearch, TableInView
from studio.author.matching.sentence import Sentence, Terms, terms_of
from studio.ladder.model import Check

_LIST = re.compile(r"[:：]\s*(.+)$")


def stated_guesses(search: SentenceSearch) -> Iterator[Guess]:
    """Each reading, for the tables that the sentence points to most."""
    for view in search.tables[:3]:
        yield from _listed_headers(search, view)


def _listed_headers(search: SentenceSearch, view: TableInView) -> Iterator[Guess]:
    """As in 'has the following columns: Brand; Units; Sales'. The names are the demand."""
    sentence = search.sentence
    listed = _LIST.search(sentence.text)
    if not listed or not sentence.says("column") or sentence.says("denies") or sentence.hints("equivalent"):
        return
    names = [name.strip(" .'\"") for name in re.split(r"[;；、]" if ";" in listed[1] else r"[,，、]", listed[1])]
    known = [name for name in names if any(Sentence(name).fit(each).share == 1 for each in view.table.headers.values())]
    if len(names) < 3 or 2 * len(known) < len(names) or any(re.search(r"\b(?:and|or)\b|[()]", each) for each in names):
        return
    parts = [view.checks({"column": name}, check=Check.EXISTS) for name in names]
    covered: Terms = view.covered | terms_of(f"{listed[1]} set")
    yield Guess(parts, covered, view.spot(), sure=True, spelt_out=True, names=names, about_a_name=True)
