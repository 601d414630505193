"""Rules about criteria that grade what the agent was never told."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from studio.base.language import t
from studio.base.text import shorten
from studio.check.batch import ScannedFile
from studio.check.doubts import DoubtedHit, untold
from studio.check.rule import RULES
from studio.check.scope import LevelScope, PlacedCriterion, once_each
from studio.check.words import fold, has_digit, quoted_parts, share, stem, terms, tokens, vocabulary, word_set
from studio.ladder.kinds import Expects
from studio.ladder.model import Criterion, alternatives, listed
from studio.ladder.row_rule import BadRule, parse_rule

UNSTATED_NAME = RULES["unstated-name"]
UNSTATED_FORMAT = RULES["unstated-format"]
UNASKED_DEMAND = RULES["unasked-demand"]
SOURCE_NOT_FOUND = RULES["source-not-found"]

_FORMATS = [(vocabulary(f"demands-{name}"), vocabulary(f"asks-for-{name}")) for name in vocabulary("formats").split()]
"""Each form that a criterion may demand, and the words by which a brief would ask for it."""
_FORMAT = "|".join(f"({pattern})" for pattern, _ in _FORMATS)
_COMMON_IN_DATA = ("order", "first", "top ", "%", "率", "序", "字")
_FORMAT_CUES = word_set(vocabulary("format-cues"))
_EXCLUSION = vocabulary("exclusion")
_EXCLUSION_CUES = word_set(vocabulary("exclusion-cues"))
_CUES = _FORMAT_CUES | _EXCLUSION_CUES
_OF_SPELLING = terms(vocabulary("of-spelling"))
_SELF_EVIDENT = terms(vocabulary("self-evident"))


def doubts(scope: LevelScope) -> Iterator[DoubtedHit]:
    """What criteria demand and no brief gives. An input still may."""
    for entry, source in scope.checklist.gather(_cited):
        yield from _source(scope, entry, source)
    yield from _names(scope)
    for entry, said, cues in scope.checklist.gather(_cued):
        if not cues.isdisjoint(_FORMAT_CUES):
            yield from _format(scope, entry, said)
        if not cues.isdisjoint(_EXCLUSION_CUES):
            yield from _exclusion(scope, entry, said)


def _cited(entry: PlacedCriterion) -> list[tuple[PlacedCriterion, str]]:
    return [(entry, entry.criterion.source)] if entry.criterion.source else []


def _cued(entry: PlacedCriterion) -> list[tuple[PlacedCriterion, str, frozenset[str]]]:
    """A criterion that counts and has a cue among its words: with those words, and the cues."""
    target = entry.criterion.target
    said = fold(target if entry.typed else "\n".join([target, *entry.expected]))
    cues = _CUES.intersection(tokens(said))
    return [(entry, said, cues)] if cues and not entry.criterion.advisory else []


@once_each
def _looked_for(entry: PlacedCriterion) -> dict[tuple[str, ...], str]:
    """The names that an answer must have, each with the first field that needs it."""
    keys: dict[tuple[str, ...], str] = {}
    criterion = entry.criterion
    if entry.typed and not (criterion.advisory or criterion.else_):
        for key, names in names_looked_for(criterion):
            keys.setdefault(names, key)
    return keys


def _source(scope: LevelScope, entry: PlacedCriterion, source: str) -> Iterator[DoubtedHit]:
    if fold(source).strip().rpartition("/")[2] in scope.base_names:
        return
    for part in quoted_parts(source):
        if untold(scope, [part]):
            quoted = shorten(part, 60)
            hit = SOURCE_NOT_FOUND.hit(entry.at("source"), t("No brief so far says '{quoted}'.", quoted=quoted))
            yield DoubtedHit(hit, (part.strip(),))
            return


def _names(scope: LevelScope) -> Iterator[DoubtedHit]:
    """Each name once a level, since one sentence in the brief mends every criterion that uses it."""
    for names, group in scope.checklist.grouped(_looked_for).items():
        if untold(scope, names):
            first = scope.entries[group[0]]
            yield _unstated_name(first, _looked_for(first)[names], names)


def names_looked_for(criterion: Criterion) -> list[tuple[str, tuple[str, ...]]]:
    """Each sheet, header and label that a typed check needs of an answer: its field, and its spellings."""
    locator, traits = criterion.locator, criterion.check.traits
    # A missing table is no proof that a row is absent, so even that check needs its headers.
    if not locator or locator.app or locator.at != "end" or (traits.may_be_missing and not locator.where):
        return []
    places = {"sheet": locator.sheet, "section": locator.section, "label": locator.label, "column": locator.column}
    uses = [(key, listed(value)) for key, value in places.items() if value]
    for header, values in (locator.row or {}).items():
        uses += [("row", [header]), ("row", [value for value in listed(values) if not has_digit(value)])]
    if locator.where:
        uses += [("where", [header]) for header in locator.where]
    if locator.key:
        uses += [("key", [part]) for part in re.split(r"[.\[\]]", locator.key) if not part.isdigit()]
    if criterion.by or criterion.columns:
        uses += [("by", alternatives(name)) for name in listed(criterion.by)]
        uses += [("columns", listed(names)) for names in criterion.columns or ()]
    if traits.expects is Expects.RULE:
        with suppress(BadRule):
            columns = parse_rule("".join(criterion.expected)).columns
            uses += [("expected", alternatives(each.header)) for each in columns if not each.in_input]
    return [(key, tuple(spellings)) for key, spellings in uses if any(spellings)]


@lru_cache(maxsize=1024)
def _unstated_name(entry: PlacedCriterion, key: str, names: tuple[str, ...]) -> DoubtedHit:
    place = entry.at(key) if key in ("by", "columns", "expected", "check") else entry.at("evidence", key)
    hit = UNSTATED_NAME.hit(place, t("This looks for '{name}', a name that no brief or input gives.", name=names[0]))
    return DoubtedHit(hit, names)


def header_doubts(scope: LevelScope, references: list[ScannedFile]) -> Iterator[DoubtedHit]:
    """A `table` check that lists no columns demands every header of the reference's file."""
    texts = {file.name: file.content.text for file in references if not file.content.member}
    for entry in scope.entries:
        criterion, locator = entry.criterion, entry.locator
        if criterion.check.traits.expects is not Expects.ROWS or not locator or locator.file not in texts:
            continue
        narrowed = criterion.columns or criterion.expected_from or locator.column or locator.query
        keys = {fold(name) for name in listed(criterion.by)}
        if narrowed or criterion.advisory or criterion.else_ or not keys:
            continue
        for line in texts[locator.file].split("\n"):
            if min(keys) not in fold(line):
                continue
            cells = re.split("\t" if "\t" in line else "[,;|]", line)
            headers = {fold(name): name for cell in cells if (name := cell.strip('" '))}
            if keys <= headers.keys():
                for header in (name for folded, name in headers.items() if folded not in keys):
                    # The grader finds a column whatever unit follows its name.
                    names = (re.split(r"(?<=.)[(（]", header)[0].strip(),)
                    if untold(scope, names):
                        yield _unstated_name(entry, "check", names)
                break


def _format(scope: LevelScope, entry: PlacedCriterion, said: str) -> Iterator[DoubtedHit]:
    # After a number, a unit only says what that number is.
    if (found := re.search(_FORMAT, said)) and not said[: found.start()].rstrip(" (")[-1:].isdigit():
        phrases = tuple(_FORMATS[(found.lastindex or 1) - 1][1].split("|"))
        briefs = fold("\n".join(level.brief for level in scope.so_far))
        if not any(phrase in briefs for phrase in phrases) and not _taught(scope, terms(found.group())):
            hit = UNSTATED_FORMAT.hit(
                entry.at("target" if found.start() < len(entry.criterion.target) else "expected"),
                t("This grades '{words}', which no brief or input asks for.", words=found.group()),
            )
            # In data, a word such as 'order' or 'first' means something else.
            yield DoubtedHit(hit, tuple(phrase for phrase in phrases if phrase not in _COMMON_IN_DATA))


def _exclusion(scope: LevelScope, entry: PlacedCriterion, said: str) -> Iterator[DoubtedHit]:
    found = re.search(_EXCLUSION, said)
    if not found:
        return
    what = re.split(r" (?:from|and|in|when|because|so) ", found[found.lastindex or 1].strip())[0]
    subject = terms(what) - _SELF_EVIDENT
    about_spelling = found.group().startswith("ignor") and not subject.isdisjoint(_OF_SPELLING)
    if about_spelling or _taught(scope, subject):
        return
    if what.isascii():
        unknown = [word for word in tokens(what) if stem(word) in subject and untold(scope, [stem(word)])]
        phrases = tuple(map(stem, unknown[:1]))
    else:
        phrases = tuple(sorted(pair for pair in subject if untold(scope, [pair])))
        phrases = phrases if 2 * len(phrases) > len(subject) else ()
    if phrases:
        hit = UNASKED_DEMAND.hit(
            entry.at("target" if found.start() < len(entry.criterion.target) else "expected"),
            t("This leaves out '{what}', and no brief, input or link says to.", what=what),
        )
        yield DoubtedHit(hit, phrases)


def _taught(scope: LevelScope, subject: frozenset[str]) -> bool:
    """Whether one of the level's links says that this was learnt below."""
    return any(share(subject, terms(link.what)) > 0.6 for link in scope.level.spec.reuses)
