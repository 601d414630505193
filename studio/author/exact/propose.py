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
from studio.author.exact.files import file_guesses, sheet_guesses
from studio.author.exact.form import form_guesses
from studio.author.exact.naming import with_briefs_names
from studio.author.exact.records import record_guesses
from studio.author.exact.search import MOST_OFFERS, Guess, SentenceSearch
from studio.author.exact.standing import (
    demands_what_is_optional,
    is_close,
    is_whole,
    misses_the_point,
    reads_values,
    wording_demanded,
    words_left_out,
)
from studio.author.exact.stated import stated_guesses
from studio.author.exact.summaries import summary_guesses
from studio.author.exact.tables import table_guesses
from studio.author.matching.sentence import TALK, Sentence, terms_of
from studio.author.picking.answer import ReferenceAnswer
from studio.author.picking.fairness import left_to_the_judge, made_fair
from studio.base.language import later
from studio.base.stopping import check_stop
from studio.evidence.addresses import parse_address
from studio.evidence.document import Spot
from studio.grade.verdict import CriterionGrade, Verdict
from studio.ladder.model import Criterion, listed

_MOST_TRIED = 8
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
    wording: str = ""
    """A phrase that it demands to the letter, although the sentence does not quote it."""
    one_of_several: bool = False
    """Whether the sentence's words fit other places as well as this one."""

    @property
    def by_address(self) -> bool:
        """Whether it finds a value only by its cell, which is fair only beside a template."""
        return any(check.locator and check.locator.cell for check in self.checks)

    @property
    def fits(self) -> bool:
        """Whether it can stand for the sentence unread."""
        return self.whole and self.met and not (self.by_address or self.wording)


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
    readings = [sheet_guesses] if search.is_about_sheets else _READINGS
    alone = list(chain.from_iterable(read(search) for read in readings))
    guesses = [each for each in (*alone, *_joined(search, alone)) if not demands_what_is_optional(sentence, each)]
    # At a tie the order of the readings stands: a value says more than a row, and a row more than a mention.
    ranked = [(guess, words_left_out(search, guess)) for guess in guesses if not misses_the_point(sentence, guess)]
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


def _joined(search: SentenceSearch, guesses: list[Guess]) -> Iterator[Guess]:
    """The fullest readings, each with another on its sheet that checks a further demand of the sentence."""
    sentence = search.sentence
    further = terms_of(sentence.further_demands) | sentence.cue_terms("not-typed", "shown-as")
    if not further:
        return
    fullest = sorted(guesses, key=lambda guess: (not guess.spelt_out, len(words_left_out(search, guess))))
    for first in [each for each in fullest if reads_values(each.parts[0][0])][:2]:
        for other in (each for each in fullest if each.adds and each.spot[:2] == first.spot[:2]):
            kind = other.parts[0][0].check
            adds_a_demand = kind.traits.reads_formulas or (other.covered - first.covered) & (further - TALK)
            if kind is first.parts[0][0].check or not adds_a_demand:
                continue
            if all(any(map(search.answer.passes, ways)) for ways in other.parts):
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


def _tried(search: SentenceSearch, guess: Guess, left_out: list[str]) -> ExactOffer | None:
    answer = search.answer
    tried = [_best_way(answer, ways) for ways in guess.parts]
    whole = is_whole(search, guess, left_out)
    failed = next((grade for _, grade in tried if grade.verdict is not Verdict.MET), None)
    is_meant = is_close(search.sentence, guess, left_out) and (bool(guess.figures) or len(left_out) < 2)
    sure = guess.sure and (guess.spelt_out or is_meant)
    if failed and not (sure and failed.verdict is Verdict.UNMET):
        return None
    loosely = search.sentence.hints("equivalent") or search.sentence.hints("if-there")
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
        wording=wording_demanded(search.sentence, checks),
        one_of_several=guess.one_of_several,
    )


def _made_fair(answer: ReferenceAnswer, check: Criterion) -> Criterion:
    """A sentence that asks for a column is broken by another header than the brief's. One about its figures is not."""
    asks_for_the_name = check.check.traits.only_finds and not (check.locator and check.locator.where)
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
        if check.check.traits.target:
            words = check.check.traits.target
        elif reads_values(check):
            words = later("{name} is right")
        elif check.check.traits.forbids and not (check.locator and check.locator.where):
            words = later("{name} is not there")
        elif check.check.traits.forbids:
            words = later("{name} is filled in on every row")
        else:
            words = later("{name} is there")
        yield check.model_copy(update={"target": answer.say(words, name=name, formula=check.expected)})
