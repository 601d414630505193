"""The rules about answers that the agent can see, and the search for them in briefs and section titles."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from studio.base.language import later, t
from studio.check.answers import CALLS_IT_THE_ANSWER, MOST_VALUES, ExpectedValue, answers_of, has_too_many_values
from studio.check.rule import RULES, FindingPlace, Rule, RuleHit, some
from studio.check.rules.files import NOT_SEARCHED
from studio.check.scope import LevelScope, once_per_surroundings
from studio.check.sieve import sieve
from studio.check.words import fold, sentences, spaced, tokens
from studio.ladder.kinds import Expects

ANSWER_IN_BRIEF = RULES["answer-in-brief"]
ANSWER_IN_INPUTS = RULES["answer-in-inputs"]
ANSWER_TOO_EARLY = RULES["answer-too-early"]
ANSWER_GIVEN_LATER = RULES["answer-given-later"]
COPIED_ANSWER = RULES["copied-answer"]
KEY_IN_INPUTS = RULES["key-in-inputs"]
REVEALING_TITLE = RULES["revealing-title"]

_ORDINAL = re.compile(
    r"^\W*\d+\W*?[.)、:]\s|(?:\b(?:part|section|step|level|week|day|table|top|q|h)|第) ?\d+|(?<!\d)\d++ ?[月日]"
)


IN_FILE = later("{file} holds {values}, which level {level} expects ({names}).")
IN_PART = later("{file}, in {part}, holds {values}, which level {level} expects ({names}).")
IN_NAME = later("The name of {file} holds {values}, which level {level} expects ({names}).")
IN_OWN_WORK = later("Your own {file} holds {values}, which level {level} expects ({names}).")
_IN_BRIEF = later("The brief holds {values}, which level {level} expects ({names}).")


class Whereabouts(NamedTuple):
    """Where answers were seen: one of the sentences above, and what it names."""

    sentence: str
    file: str = ""
    part: str = ""


def given_away(
    place: FindingPlace, where: Whereabouts, answers: Iterable[ExpectedValue], *, in_brief: bool = False
) -> Iterator[RuleHit]:
    """The findings for a place that holds some answers: one for each level whose answers they are."""
    by_level: dict[int, list[ExpectedValue]] = {}
    for answer in answers:
        by_level.setdefault(answer.entry.level, []).append(answer)
    for level, group in by_level.items():
        values, names = some((each.text for each in group), 3), some((each.entry.name for each in group), 3)
        yield rule_for(place, level, in_brief=in_brief).hit(
            place._replace(criterion=group[0].entry.criterion.id or None) if level == place.level else place,
            t(where.sentence, file=where.file, part=where.part, values=values, level=level, names=names),
        )


def rule_for(place: FindingPlace, level: int, *, in_brief: bool = False) -> Rule:
    """The rule that is broken when a place holds a level's answer."""
    if level == place.level:
        return ANSWER_IN_BRIEF if in_brief else ANSWER_IN_INPUTS
    return ANSWER_TOO_EARLY if level > (place.level or 0) else ANSWER_GIVEN_LATER


def check(scope: LevelScope, answers: list[ExpectedValue]) -> Iterator[RuleHit]:
    """Any level's answers in this level's brief, and its own in its section titles."""
    own = answers_of(scope)
    worded = [answer for answer in own if not answer.spellings]
    yield from _in_brief(scope, answers, worded)
    for entry in scope.checklist.those(has_too_many_values):
        yield NOT_SEARCHED.hit(
            entry.at("expected"),
            t("Only the first {most} numbers of this answer were looked for in what the agent sees.", most=MOST_VALUES),
            t("Split the criterion, or check a table against your answer."),
        )
    for index, section in enumerate(scope.level.rubric.sections):
        numbers = sieve(_ORDINAL.sub(" ", fold(section.title)))
        candidates = own if numbers else worded
        if told := [answer for answer in candidates if _in_title(scope, answer, section.title, numbers)]:
            values = some((answer.text for answer in told), 3)
            yield REVEALING_TITLE.hit(
                scope.rubric("sections", index, "title")._replace(criterion=told[0].entry.criterion.id or None),
                t("An agent that fails this section is told its title, and with it {values}.", values=values),
            )


def _in_title(scope: LevelScope, answer: ExpectedValue, title: str, numbers: list[str]) -> bool:
    if answer.spellings:
        return not answer.spellings.isdisjoint(numbers)
    if not answer.entry.typed:
        return len(title) * 2 > len(answer.text) and answer.worded_in(title) and spaced(title) not in scope.told
    if not (answer.is_date or answer.text.lower() in title.lower()) or not answer.worded_in(title):
        return False
    # A heading that the brief asks for is no secret; one of the brief's choices, picked out, is.
    if spaced(answer.text) not in scope.told:
        return True
    traits = answer.entry.traits
    is_a_choice = traits.expects is Expects.VALUE and traits.demands_words
    return is_a_choice and len(tokens(title)) > len(tokens(answer.text)) + 1


@once_per_surroundings
def _read_brief(scope: LevelScope) -> tuple[str, set[str], bool]:
    """The brief folded, its numbers, and whether it calls anything the answer."""
    brief = fold(scope.level.brief)
    return brief, set(sieve(brief)), CALLS_IT_THE_ANSWER.search(brief) is not None


def _in_brief(scope: LevelScope, answers: list[ExpectedValue], worded: list[ExpectedValue]) -> Iterator[RuleHit]:
    """`worded` are this level's answers that are not numbers."""
    brief, numbers, cued = _read_brief(scope)
    by_spelling: dict[str, list[ExpectedValue]] = {}
    for answer in [each for each in answers if not numbers.isdisjoint(each.spellings)]:
        for spelling in answer.spellings:
            by_spelling.setdefault(spelling, []).append(answer)
    quoted = [each for each in worded if each.is_date or (each.entry.typed and fold(each.text) in brief)]
    if not (by_spelling or quoted or cued):
        return
    reported: set[ExpectedValue] = set()
    for offset, sentence in sentences(scope.level.brief):
        said = fold(sentence)
        called = CALLS_IT_THE_ANSWER.search(said) is not None
        held = dict.fromkeys(answer for number in sieve(said) for answer in by_spelling.get(number, ()))
        held |= dict.fromkeys(answer for answer in (worded if called else quoted) if answer.worded_in(said))
        if told := [answer for answer in held if answer not in reported and _tells(scope, answer, said, called)]:
            reported.update(told)
            yield from given_away(scope.brief(offset), Whereabouts(_IN_BRIEF), told, in_brief=True)


def _tells(scope: LevelScope, answer: ExpectedValue, sentence: str, called: bool) -> bool:
    own = answer.entry.level == scope.level.number
    if not answer.spellings:
        return called or (answer.asserted_in(sentence) and not answer.entry.criterion.source)
    if not answer.spellings.isdisjoint(sieve(answer.entry.criterion.source or "")):
        return False
    if not answer.rare:
        weighty = called or (answer.worked_out and len(answer.text) >= 3 and not answer.looked_up_in())
        return own and (answer.announced_in(sentence) or (weighty and answer.labels(sentence)))
    if called or answer.looked_up_in():
        return called
    return answer.worked_out or (answer.entry.typed and (own or answer.labels(sentence)))
