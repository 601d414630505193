"""How much of a sentence a reading accounts for, and whether it can stand for the sentence."""

import re
from collections.abc import Sequence

from studio.author.exact.form import format_asked
from studio.author.exact.search import Guess, SentenceSearch
from studio.author.matching.arithmetic import equation_in
from studio.author.matching.sentence import Sentence, Terms, terms_of
from studio.ladder.kinds import Expects
from studio.ladder.model import Criterion, listed

_MET_ANYWHERE = (Expects.PHRASES, Expects.CHART)
"""Such a check is met by some words, or by some chart, anywhere in the file."""
_FOR_EACH = re.compile(r"\b(?:for (?:each|every|all)|^each|^every) ((?:[\w-]+ ?){1,3})")


def misses_the_point(sentence: Sentence, guess: Guess) -> bool:
    """That a column or a row is there is not worth offering for a sentence about what it holds."""
    if guess.spelt_out or not all(ways[0].check.traits.only_finds for ways in guess.parts):
        return False
    has_other_figures = any(figure not in guess.figures for figure in sentence.figures)
    is_of_more = sentence.says("beyond-presence") or sentence.says("not-typed") or format_asked(sentence)
    picks_a_record = any(ways[0].locator and len(ways[0].locator.where or ()) > 1 for ways in guess.parts)
    return not picks_a_record and bool(has_other_figures or is_of_more or equation_in(sentence))


def demands_what_is_optional(sentence: Sentence, guess: Guess) -> bool:
    """'If Alder is listed, its stand is A-1' is met with no row for Alder. A check that looks for one is not."""
    checks = [ways[0] for ways in guess.parts if not ways[0].check.traits.forbids]
    seeking = (each.check.traits.expects in _MET_ANYWHERE or (each.locator and each.locator.where) for each in checks)
    return sentence.hints("if-there") and any(seeking)


def words_left_out(search: SentenceSearch, guess: Guess) -> list[str]:
    """The figures and words of a sentence that a reading says nothing of."""
    sentence = search.sentence
    # To name an input is only to say where a value comes from.
    sources = search.covered_by(file.title for file in search.answer.files if file.at_start)
    unchecked = [figure.text for figure in sentence.figures if figure not in guess.figures]
    if sentence.says("condition"):
        sources |= sentence.cue_terms("input")
    return [*unchecked, *sentence.as_written(sentence.content - guess.covered - sources - _of_each_row(search, guess))]


def _of_each_row(search: SentenceSearch, guess: Guess) -> Terms:
    """In 'the price for each SKU', the SKU is only what the table's rows are."""
    said = _FOR_EACH.search(search.sentence.main)
    view = next((each for each in search.tables if each.holds(guess.spot)), None)
    if not said or not view:
        return Terms()
    keys = view.places.keys(view.table).columns or (min(view.table.headers),)
    return terms_of(said[1]) & search.covered_by(map(view.header, keys))


def is_whole(search: SentenceSearch, guess: Guess, left_out: list[str]) -> bool:
    """Whether a reading can stand for the sentence. A word that it leaves out may be the very demand."""
    sentence = search.sentence
    if guess.one_of_several or not is_close(sentence, guess, left_out) or _is_elsewhere(search, guess, left_out):
        return False
    if any(map(_reads_under_a_figure, guess.parts)):
        return False
    if sentence.hints("not-typed") and not any(ways[0].check.traits.reads_formulas for ways in guess.parts):
        return False
    if not terms_of(sentence.further_demands).isdisjoint(terms_of(" ".join(left_out))):
        return False
    if any(reads_values(ways[0]) and ways[0].check.traits.expects not in _MET_ANYWHERE for ways in guess.parts):
        return bool(guess.figures) or len(left_out) < 2
    return not left_out


def _reads_under_a_figure(ways: Sequence[Criterion]) -> bool:
    """Such a header or label is another record's value, which no other answer need have in that place."""
    names = [*listed(ways[0].locator.column), *listed(ways[0].locator.label)] if ways[0].locator else []
    return any(re.fullmatch(r"[$€£¥]?[\d,]*\d[.,]\d{2,}(?: \w+)?|[-–—]", name) for name in names)


def _is_elsewhere(search: SentenceSearch, guess: Guess, left_out: list[str]) -> bool:
    """Whether the sentence names another sheet than the reading's, or another column of its table."""
    sheet, is_a_comparison = guess.spot.sheet, any(ways[0].expected_from for ways in guess.parts)
    if sheet and search.sheets_meant and sheet not in search.sheets_meant and not is_a_comparison:
        return search.sentence.says("sheet") is not None
    unread = terms_of(" ".join(left_out))
    views = (view for view in search.tables if view.holds(guess.spot))
    return any(column.share == 1 and column.covered & unread for view in views for column in view.columns)


def is_close(sentence: Sentence, guess: Guess, left_out: list[str]) -> bool:
    """Whether a reading accounts for enough of the sentence to be what it is about."""
    if any(figure not in guess.figures for figure in sentence.figures):
        return False
    # Only a figure, or a check of that very kind, shows that something is calculated or matches.
    cues = ("judgement",) if guess.figures else ("judgement", "matches", "calculated")
    unseen = " ".join(found for cue in cues for found in sentence.all_of(cue))
    named = not guess.figures and any(word[0].isupper() and not sentence.text.startswith(word) for word in left_out)
    if named or not terms_of(unseen) <= guess.covered or any(map(_is_telling, left_out)):
        return False
    if sentence.says("beyond-presence") and not any(reads_values(ways[0]) for ways in guess.parts):
        return False
    # A figure that stands where the sentence says bears out the reading. Anything else has only its words to go by.
    return len(left_out) <= (max(2, len(sentence.content) // 2) if guess.figures else 1 + len(sentence.content) // 4)


def wording_demanded(sentence: Sentence, checks: Sequence[Criterion]) -> str:
    """A phrase such as 'payment in advance' can be put in other words. A name, a code or a quotation cannot."""
    for check in checks:
        demands = [*(check.locator.where or {}).values()] if check.locator and not check.check.traits.forbids else []
        if check.check.traits.demands_words and check.check.traits.expects is Expects.VALUE:
            demands += [check.expected] if isinstance(check.expected, str) else []
        texts = [each for each in demands if isinstance(each, str)]
        for text in texts:
            plain_words = [word for word in text.split()[1:] if word.isalpha() and word.islower() and len(word) > 3]
            if plain_words and text.lower() not in map(str.lower, sentence.demanded) and not text[0].isupper():
                return text
    return ""


def reads_values(check: Criterion) -> bool:
    """As against a check that something is there, or is not."""
    return check.check.traits.expects not in (Expects.REMARK, Expects.SUBSTANCE)


def _is_telling(word: str) -> bool:
    """A word that turns a sentence round, or narrows it."""
    return re.fullmatch(r"(?i)no|not|none|never|only|except|unless|absolute|max|min|ceiling|不|未|仅", word) is not None
