"""Rules about a level's parts: its brief, title, deliverables, reference and stakeholder."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import PurePosixPath

from studio.base.files import stays_inside
from studio.base.language import t
from studio.base.text import did_you_mean
from studio.check.rule import RULES, FindingPlace, RuleHit, some
from studio.check.scope import LevelScope, PlacedCriterion
from studio.check.words import spaced
from studio.ladder.model import Stakeholder
from studio.ladder.state import matching, removed_by

EMPTY_LEVEL = RULES["empty-level"]
MISSING_BRIEF = RULES["missing-brief"]
MISSING_TITLE = RULES["missing-title"]
NO_DELIVERABLES = RULES["no-deliverables"]
MISSING_REFERENCE = RULES["missing-reference"]
TWO_NAMES = RULES["two-names"]
UNSAFE_PATH = RULES["unsafe-path"]
UNKNOWN_FILE = RULES["unknown-file"]

_LATEST_TURN = 20

UNRELEASED_FACT = RULES["unreleased-fact"]
BAD_STAKEHOLDER = RULES["bad-stakeholder"]
FACT_ALREADY_TOLD = RULES["fact-already-told"]


def blank(scope: LevelScope) -> RuleHit | None:
    """The one finding of a level on which work has not begun."""
    level = scope.level
    if level.brief.strip() or level.spec.deliverables or scope.entries or level.problems:
        return None
    return EMPTY_LEVEL.hit(scope.brief(), t("Level {level} is empty.", level=level.number))


def check(scope: LevelScope) -> Iterator[RuleHit]:
    """What a level lacks."""
    level = scope.level
    if not level.brief.strip():
        yield MISSING_BRIEF.hit(scope.brief(), t("The brief is empty."))
    if not level.spec.title.strip():
        yield MISSING_TITLE.hit(scope.spec("title"), t("The level has no title."))
    for index, section in enumerate(level.rubric.sections):
        if section.criteria and not section.title.strip():
            place = scope.rubric("sections", index, "title")
            yield MISSING_TITLE.hit(place, t("Section {number} has no title.", number=index + 1))
    if not level.spec.deliverables and not _works_elsewhere(scope):
        yield NO_DELIVERABLES.hit(scope.spec("deliverables"), t("No file is asked for."))
    for index, name in enumerate(level.spec.deliverables):
        yield from _deliverable(scope, scope.spec("deliverables", index), name)
    yield from _removes(scope)
    yield from _stakeholder(scope)


def escaping(place: FindingPlace, name: str) -> RuleHit | None:
    """The finding for a path that leads out of the agent's folder, if it does."""
    if stays_inside(name):
        return None
    return UNSAFE_PATH.hit(place, t("'{name}' is not a file in the agent's folder.", name=name))


def _works_elsewhere(scope: LevelScope) -> bool:
    return (
        bool(scope.level.spec.removes)
        or any(entry.locator and (entry.locator.app or entry.locator.command) for entry in scope.entries)
        or (scope.level.path / "calls.yaml").is_file()
    )


def _deliverable(scope: LevelScope, place: FindingPlace, name: str) -> Iterator[RuleHit]:
    found = matching(name, scope.end)
    if outside := escaping(place, name):
        yield outside
    elif not found:
        yield MISSING_REFERENCE.hit(
            place, t("Your own answer has no {name}.", name=name), did_you_mean(name, scope.level.reference)
        )
    elif len(found) > 1:
        yield MISSING_REFERENCE.hit(
            place,
            t("{name} must match one file, but matches {files}.", name=name, files=some(found)),
            t("Narrow the pattern."),
        )
    elif other := _other_spelling(scope.level.brief, name):
        yield TWO_NAMES.hit(place, t("The brief asks for {other}, and {name} is graded.", other=other, name=name))


@lru_cache(maxsize=256)
def _other_spelling(brief: str, name: str) -> str:
    """A file's name with other spaces or marks between its words, in a brief that never has it as it is."""
    stem, dot, suffix = PurePosixPath(name).name.rpartition(".")
    if not dot or re.search(r"[*?\[]", name) or f"{stem}.{suffix}".casefold() in brief.replace("\\", "").casefold():
        return ""
    words = r"[-_ ()\[\].,&]{0,4}".join(map(re.escape, re.findall(r"[^\W_]+", stem)))
    found = re.search(rf"(?i)(?<!\w){words}[)\]]?\.{re.escape(suffix)}\b", brief) if words else None
    return found[0] if found else ""


def _removes(scope: LevelScope) -> Iterator[RuleHit]:
    gone = removed_by(scope.level, scope.start) if scope.level.spec.removes else []
    for index, name in enumerate(scope.level.spec.removes):
        place = scope.spec("removes", index)
        if outside := escaping(place, name):
            yield outside
        elif not matching(name, gone) and not any(each.startswith(name.rstrip("/") + "/") for each in gone):
            yield UNKNOWN_FILE.hit(
                place,
                t("The level removes {name}, which is not there when it begins.", name=name),
                did_you_mean(name, scope.start),
            )


def _stakeholder(scope: LevelScope) -> Iterator[RuleHit]:
    """What is wrong with the level's stakeholder, and with what criteria need from them."""
    if person := scope.level.spec.stakeholder:
        yield from _pool(scope, person)
    # What an earlier level's stakeholder could tell, the agent may remember.
    facts = [fact for level in scope.so_far if level.spec.stakeholder for fact in level.spec.stakeholder.facts]
    turns = {fact.id: fact.turn for fact in sorted(facts, key=lambda fact: -fact.turn)}
    if scope.unread(scope.spec("stakeholder", "facts")):
        return
    for entry in scope.checklist.those(_needs_facts):
        for index, id in enumerate(entry.criterion.needs):
            if id not in turns:
                yield UNRELEASED_FACT.hit(
                    entry.at("needs", index),
                    t("This needs the fact '{id}', which no stakeholder knows.", id=id),
                    did_you_mean(id, turns),
                )
            elif turns[id] > _LATEST_TURN:
                yield UNRELEASED_FACT.hit(
                    entry.at("needs", index),
                    t(
                        "This needs '{id}', which is not told before turn {turn}: later than most runs go on.",
                        id=id,
                        turn=turns[id],
                    ),
                    t("Release the fact in an earlier turn."),
                    sure=False,
                )


def _needs_facts(entry: PlacedCriterion) -> bool:
    return bool(entry.criterion.needs)


def _pool(scope: LevelScope, person: Stakeholder) -> Iterator[RuleHit]:
    if not person.name.strip():
        yield BAD_STAKEHOLDER.hit(scope.spec("stakeholder", "name"), t("The stakeholder has no name."))
    open_text, ids = scope.told + spaced(person.about), set()
    for index, fact in enumerate(person.facts):
        field = ("stakeholder", "facts", index)
        if not fact.id.strip() or fact.id in ids:
            yield BAD_STAKEHOLDER.hit(scope.spec(*field, "id"), t("This fact needs an id of its own."))
        elif not fact.text.strip():
            yield BAD_STAKEHOLDER.hit(scope.spec(*field, "text"), t("This fact says nothing."))
        elif (said := spaced(fact.text)).count(" ") > 4 and said in open_text:
            yield FACT_ALREADY_TOLD.hit(
                scope.spec(*field, "text"), t("The agent is told the fact '{id}' without asking.", id=fact.id)
            )
        ids.add(fact.id)
