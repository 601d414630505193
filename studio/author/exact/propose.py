"""Make this one exact: the checks that a criterion's own words call for, each tried on the author's answer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from studio.author.exact.cells import cell_guesses
from studio.author.exact.counts import count_guesses
from studio.author.exact.demands import demand_guesses
from studio.author.exact.equations import equation_guesses
from studio.author.exact.figures import figure_guesses
from studio.author.exact.files import file_guesses
from studio.author.exact.form import form_guesses, format_asked
from studio.author.exact.naming import with_briefs_names
from studio.author.exact.records import record_guesses
from studio.author.exact.search import MOST_OFFERS, Guess, SentenceSearch
from studio.author.exact.stated import stated_guesses
from studio.author.exact.summaries import summary_guesses
from studio.author.exact.tables import table_guesses
from studio.author.matching.arithmetic import equation_in
from studio.author.matching.sentence import TALK, Sentence, Terms, terms_of
from studio.author.picking.answer import ReferenceAnswer
from studio.author.picking.fairness import left_to_the_judge, made_fair
from studio.base.language import later
from studio.base.stopping import check_stop
from studio.evidence.document import Spot, parse_address
from studio.grade.verdict import CriterionGrade, Verdict
from studio.ladder.kinds import Expects
from studio.ladder.model import Check, Criterion, listed

_MOST_TRIED = 8
_MET_ANYWHERE = (Expects.PHRASES, Expects.CHART)
"""Such a check is met by some words, or by some chart, anywhere in the file."""
_FOR_EACH = re.compile(r"\b(?:for (?:each|every|all)|^each|^every) ((?:[\w-]+ ?){1,3})")
_FURTHER_WORDS = {
    Check.FORMAT: later("{name} is in the format asked for"),
    Check.FORMULA: later("{name} is calculated, not typed in"),
    Check.RULE: later("Every row of {name} meets {formula}"),
    Check.RELATION: later("{name} meets {formula}"),
}
_READINGS = (
    equation_guesses,
    stated_guesses,
    figure_guesses,
    count_guesses,
    record_guesses,
    summary_guesses,
    demand_guesses,
    form_guesses,
    table_guesses,
    cell_guesses,
    file_guesses,
)


@dataclass(frozen=True)
class ExactOffer:
    """One way to make a criterion exact."""

    checks: Sequence[Criterion]
    """One for each demand of the sentence. Only those after the first have words of their own."""
    reason: str
    """What code found in the answer."""
    met: bool
    spot: Spot
    left_out: Sequence[str]
    """The sentence's words and figures that the checks say nothing of."""
    whole: bool
    """Whether so little is left out that the checks can stand for the sentence."""
    mend: tuple[str, str] | None = None
    """Words of the sentence, and the answer's own that were probably meant."""
    contradicts: bool = False
    """Whether the answer fails what the sentence itself spells out."""
    one_of_several: bool = False
    """Whether the sentence's words fit other places as well as this one."""

    @property
    def by_address(self) -> bool:
        """Whether it finds a value only by its cell, which is fair only beside a template."""
        return any(check.locator and check.locator.cell for check in self.checks)

    @property
    def fits(self) -> bool:
        """Whether it can stand for the sentence unread."""
        return self.whole and self.met and not self.by_address


def worded(criterion: Criterion) -> str:
    """What a criterion demands: its target, and its expected answer where that says more."""
    expected = "; ".join(listed(criterion.expected))
    adds = expected and expected not in criterion.target and not criterion.check.typed
    return f"{criterion.target.rstrip('.。')}: {expected}" if adds else criterion.target


def sentence_of(criterion: Criterion) -> Sentence:
    """The same, taken apart."""
    return Sentence(worded(criterion))


def exact_offers(answer: ReferenceAnswer, criterion: Criterion) -> list[ExactOffer]:
    """The best first. One that the answer fails is there only if the sentence plainly means it."""
    if criterion.reword:
        return []
    sentence = sentence_of(criterion)

    def work_out() -> list[ExactOffer]:
        return _offers_for_expected(answer, criterion) or _offers(answer, sentence)

    return answer.once(("offers", sentence.text), work_out)


def _offers_for_expected(answer: ReferenceAnswer, criterion: Criterion) -> list[ExactOffer]:
    """Where the expected answer itself names a cell and gives its value, the target only says why."""
    search = SentenceSearch(answer, Sentence("; ".join(listed(criterion.expected))))
    if not search.sentence.content or not any(guess.spelt_out for guess in record_guesses(search)):
        return []
    return [offer for offer in _offers(answer, search.sentence) if offer.whole]


def _offers(answer: ReferenceAnswer, sentence: Sentence) -> list[ExactOffer]:
    search = SentenceSearch(answer, sentence)
    alone = list(chain.from_iterable(read(search) for read in _READINGS))
    guesses = [*alone, *_joined(search, alone)]
    # At a tie the order of the readings stands: a value says more than a row, and a row more than a mention.
    ranked = [(guess, _left_out(search, guess)) for guess in guesses if not _misses_the_point(sentence, guess)]
    ranked.sort(key=lambda pair: (not pair[0].spelt_out, len(pair[1])))
    offers: list[ExactOffer] = []
    for guess, left_out in ranked[:_MOST_TRIED]:
        check_stop()
        enough = len(offers) >= MOST_OFFERS or (offers and offers[0].met and len(left_out) > len(offers[0].left_out))
        leaves_too_much = len(left_out) > max(2, len(sentence.content) * (2 if guess.figures else 1) // 3)
        if (enough or leaves_too_much) and not guess.spelt_out:
            continue
        offer = _tried(search, guess, left_out)
        if offer and not any(_alike(offer, each) for each in offers):
            offers.append(offer)
    return sorted(offers, key=_rank)


def _misses_the_point(sentence: Sentence, guess: Guess) -> bool:
    """That a column or a row is there is not worth offering for a sentence about what it holds."""
    if guess.spelt_out or any(ways[0].check is not Check.EXISTS for ways in guess.parts):
        return False
    has_other_figures = any(figure not in guess.figures for figure in sentence.figures)
    is_of_more = sentence.says("beyond-presence") or sentence.says("not-typed") or format_asked(sentence)
    picks_a_record = any(ways[0].locator and len(ways[0].locator.where or ()) > 1 for ways in guess.parts)
    return not picks_a_record and bool(has_other_figures or is_of_more or equation_in(sentence))


def _joined(search: SentenceSearch, guesses: list[Guess]) -> Iterator[Guess]:
    """The fullest readings, each with another on its sheet that checks a further demand of the sentence."""
    sentence = search.sentence
    further = terms_of(sentence.further_demands) | sentence.cue_terms("not-typed", "shown-as")
    if not further:
        return
    fullest = sorted(guesses, key=lambda guess: (not guess.spelt_out, len(_left_out(search, guess))))
    for first in [each for each in fullest if _reads_values(each.parts[0][0])][:2]:
        for other in (each for each in fullest if each.adds and each.spot[:2] == first.spot[:2]):
            is_of_another_kind = other.parts[0][0].check is not first.parts[0][0].check
            adds_a_demand = (other.covered - first.covered) & further - TALK or other.parts[0][0].check is Check.FORMULA
            if (
                is_of_another_kind
                and adds_a_demand
                and all(any(map(search.answer.passes, ways)) for ways in other.parts)
            ):
                yield first.beside(other)
                break


def _rank(offer: ExactOffer) -> tuple[bool, bool, int, bool, bool]:
    """What the sentence spells out and the answer fails comes first, since no check that it meets can excuse that."""
    return not offer.contradicts, not offer.whole, len(offer.left_out), not offer.met, offer.by_address


def _alike(one: ExactOffer, other: ExactOffer) -> bool:
    return (
        one.checks[0].check is other.checks[0].check
        and one.met == other.met
        and len(one.left_out) > len(other.left_out)
    ) or one.checks == other.checks


def _left_out(search: SentenceSearch, guess: Guess) -> list[str]:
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


def _is_whole(search: SentenceSearch, guess: Guess, left_out: list[str]) -> bool:
    """Whether a reading can stand for the sentence. A word that it leaves out may be the very demand."""
    sentence = search.sentence
    if guess.one_of_several or not _is_close(sentence, guess, left_out) or _is_elsewhere(search, guess, left_out):
        return False
    if not terms_of(sentence.further_demands).isdisjoint(terms_of(" ".join(left_out))):
        return False
    if any(_reads_values(ways[0]) and ways[0].check.traits.expects not in _MET_ANYWHERE for ways in guess.parts):
        return bool(guess.figures) or len(left_out) < 2
    return not left_out


def _is_elsewhere(search: SentenceSearch, guess: Guess, left_out: list[str]) -> bool:
    """Whether the sentence names another sheet than the reading's, or another column of its table."""
    sheet, is_a_comparison = guess.spot.sheet, any(ways[0].expected_from for ways in guess.parts)
    if sheet and search.sheets_meant and sheet not in search.sheets_meant and not is_a_comparison:
        return search.sentence.says("sheet") is not None
    unread = terms_of(" ".join(left_out))
    views = (view for view in search.tables if view.holds(guess.spot))
    return any(column.share == 1 and column.covered & unread for view in views for column in view.columns)


def _is_close(sentence: Sentence, guess: Guess, left_out: list[str]) -> bool:
    """Whether a reading accounts for enough of the sentence to be what it is about."""
    if any(figure not in guess.figures for figure in sentence.figures):
        return False
    # Only a figure, or a check of that very kind, shows that something is calculated or matches.
    cues = ("judgement",) if guess.figures else ("judgement", "matches", "calculated")
    unseen = " ".join(found for cue in cues for found in sentence.all_of(cue))
    named = not guess.figures and any(word[0].isupper() and not sentence.text.startswith(word) for word in left_out)
    if named or not terms_of(unseen) <= guess.covered or any(map(_is_telling, left_out)):
        return False
    if sentence.says("beyond-presence") and not any(_reads_values(ways[0]) for ways in guess.parts):
        return False
    # A figure that stands where the sentence says bears out the reading. Anything else has only its words to go by.
    return len(left_out) <= (max(2, len(sentence.content) // 2) if guess.figures else 1 + len(sentence.content) // 4)


def _reads_values(check: Criterion) -> bool:
    """As against a check that something is there, or is not."""
    return check.check.traits.expects not in (Expects.REMARK, Expects.SUBSTANCE)


def _is_telling(word: str) -> bool:
    """A word that turns a sentence round, or narrows it."""
    return re.fullmatch(r"(?i)no|not|none|never|only|except|unless|absolute|max|min|ceiling|不|未|仅", word) is not None


def _tried(search: SentenceSearch, guess: Guess, left_out: list[str]) -> ExactOffer | None:
    answer = search.answer
    tried = [_best_way(answer, ways) for ways in guess.parts]
    whole = _is_whole(search, guess, left_out)
    failed = next((grade for _, grade in tried if grade.verdict is not Verdict.MET), None)
    is_meant = _is_close(search.sentence, guess, left_out) and (bool(guess.figures) or len(left_out) < 2)
    sure = guess.sure and (guess.spelt_out or is_meant)
    if failed and not (sure and failed.verdict is Verdict.UNMET):
        return None
    loosely = search.sentence.hints("equivalent")
    checks = [check for check, _ in tried]
    if loosely or not guess.about_a_name:
        widened = (with_briefs_names(answer, search.sentence, check) for check in checks)
        checks = [left_to_the_judge(each) if loosely else _made_fair(answer, each) for each in widened]
    return ExactOffer(
        list(_worded(answer, checks, guess.names)),
        (failed and guess.doubt) or (failed or tried[0][1]).reason,
        not failed,
        _faulted(guess.spot, failed.reason) if failed else guess.spot,
        left_out,
        whole,
        guess.mend,
        contradicts=guess.spelt_out and failed is not None,
        one_of_several=guess.one_of_several,
    )


def _made_fair(answer: ReferenceAnswer, check: Criterion) -> Criterion:
    """A sentence that asks for a column is broken by another header than the brief's. One about its figures is not."""
    asks_for_the_name = check.check is Check.EXISTS and not (check.locator and check.locator.where)
    return made_fair(answer, check, briefs_ask=asks_for_the_name)


def _faulted(spot: Spot, reason: str) -> Spot:
    """The cell of a place's sheet that a verdict's reason cites, or else the place itself."""
    cited = re.search(re.escape(str(Spot(spot.file, spot.sheet))) + r" › ([A-Z]{1,3}\d+)\b", reason)
    cell = parse_address(cited[1]) if cited and spot.sheet is not None else None
    return spot._replace(row=cell[0], column=cell[1]) if cell else spot


def _best_way(answer: ReferenceAnswer, ways: Sequence[Criterion]) -> tuple[Criterion, CriterionGrade]:
    """The first that the answer meets, or else the last, which names the place most narrowly."""
    for way in ways:
        if (grade := answer.grade(way)).verdict is Verdict.MET:
            break
    return way, grade


def _worded(answer: ReferenceAnswer, checks: list[Criterion], names: Sequence[str]) -> Iterator[Criterion]:
    yield checks[0]
    for check, name in zip(checks[1:], names[1:], strict=True):
        if check.check in _FURTHER_WORDS:
            words = _FURTHER_WORDS[check.check]
        elif _reads_values(check):
            words = later("{name} is right")
        elif check.check.traits.forbids:
            words = later("{name} is filled in on every row")
        else:
            words = later("{name} is there")
        yield check.model_copy(update={"target": answer.say(words, name=name, formula=check.expected)})
