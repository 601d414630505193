"""Rules about where a criterion looks and how it is decided."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from studio.base.files import Tree, stays_inside
from studio.base.language import language, t
from studio.base.text import did_you_mean
from studio.check.doubts import DoubtedHit, untold
from studio.check.rule import RULES, FindingPlace, RuleHit, some
from studio.check.rules.briefs import unknown_names
from studio.check.rules.criteria import lacking
from studio.check.rules.level import UNKNOWN_FILE, escaping
from studio.check.rules.links import delivers
from studio.check.rules.wording import is_placeholder
from studio.check.scope import LevelScope, PlacedCriterion, once_each, once_per_surroundings
from studio.check.words import spaced, vocabulary
from studio.evidence.folder import Folder
from studio.evidence.formats.known import listed_format
from studio.evidence.values.normal import best_closeness
from studio.grade.faults import faults, source_of
from studio.ladder.model import Locator, listed
from studio.ladder.state import matching, original_inputs

BAD_CHECK = RULES["bad-check"]
UNUSED_OPTION = RULES["unused-option"]
UNDECLARED_DELIVERABLE = RULES["undeclared-deliverable"]
UNKNOWN_SHEET = RULES["unknown-sheet"]

_MOST_CANDIDATES = 500
"""Among more files than this, looking for the nearest name would be felt while typing."""
_SHEET_NAMED = vocabulary("sheet-named")
_TO_BE_MADE = re.compile(r"\b(?:add|create|make|new|write|put)\b|新增|新建|添加|增加", re.I)


def check(scope: LevelScope) -> Iterator[RuleHit]:
    """Criteria that look where nothing is, or that code cannot decide."""
    for entry in scope.checklist.those(_undecidable):
        if not scope.partly_read(entry):
            yield from _undecidable(entry)
    yield from scope.checklist.gather(_unused_options)
    misread = [
        hit for read, group in scope.checklist.grouped(_files_read).items() for hit in _readers(scope, read, group)
    ]
    yield from sorted(misread, key=lambda hit: hit.place.field)
    if scope.level.spec.deliverables:
        yield from _files_in_directions(scope)


@once_per_surroundings
def doubts(scope: LevelScope) -> list[DoubtedHit]:
    """The files that the brief names and nobody supplies. One may yet be in an archive."""
    named = {name: offset for offset, name in reversed(list(unknown_names(scope, scope.level.brief)))}
    return [
        DoubtedHit(_not_there(scope.brief(offset), name, scope.end, sure=False), (), name)
        for name, offset in named.items()
    ]


@once_each
def _locators(entry: PlacedCriterion) -> list[tuple[str, Locator]]:
    source = source_of(entry.criterion) if entry.typed else None
    return [(field, locator) for field, locator in (("evidence", entry.locator), ("expected_from", source)) if locator]


def _files_read(entry: PlacedCriterion) -> list[tuple[str, str]]:
    """Each file that a criterion reads, and as of when."""
    return [(locator.file, locator.at) for _, locator in _locators(entry) if locator.file]


def _readers(scope: LevelScope, read: tuple[str, str], group: list[int]) -> Iterator[RuleHit]:
    """What is wrong with the criteria that read one file. Once one that needs it has found it, all will."""
    for at in group:
        entry = scope.entries[at]
        for field, locator in _locators(entry):
            if (locator.file, locator.at) != read:
                continue
            if hit := _file(scope, entry, field, locator):
                yield hit
            elif not entry.traits.may_be_missing:
                return


def _directions(entry: PlacedCriterion) -> list[tuple[PlacedCriterion, str]]:
    """Where a judge is told in words to look."""
    evidence = entry.criterion.evidence
    return [(entry, evidence)] if isinstance(evidence, str) and not entry.typed else []


def _files_in_directions(scope: LevelScope) -> Iterator[RuleHit]:
    unknown: dict[str, list[str]] = {}
    for entry, directions in scope.checklist.gather(_directions):
        if directions not in unknown:
            unknown[directions] = [name for _, name in unknown_names(scope, directions)]
        for name in unknown[directions]:
            yield _not_there(entry.at("evidence"), name, scope.end, sure=False)


@once_each
def _undecidable(entry: PlacedCriterion) -> list[RuleHit]:
    if not entry.typed:
        return []
    criterion, hits = entry.criterion, []
    for field, why in faults(criterion):
        # Other rules say it better where the field is empty, a placeholder or a path that leads out.
        value = getattr(criterion, field)
        file = entry.locator and entry.locator.file
        said = field in lacking(criterion) or (isinstance(value, str) and is_placeholder(value))
        if not said and (not file or stays_inside(file)):
            hits.append(BAD_CHECK.hit(entry.at(field), why))
    return hits


def _unused_options(entry: PlacedCriterion) -> list[RuleHit]:
    if not entry.typed:
        return []
    criterion, hits = entry.criterion, []
    # The others would change what the criterion means, and are among its faults.
    for option in sorted(criterion.options.keys() - {"expected_from", "min", "max", "bound"}):
        if option not in criterion.check.traits.options:
            message = t("The check '{check}' does not use '{option}'.", check=criterion.check, option=option)
            hits.append(UNUSED_OPTION.hit(entry.at(option), message))
    return hits


def _not_there(place: FindingPlace, name: str, tree: Tree, *, sure: bool) -> RuleHit:
    hint = _nearest(name, tuple(tree), language()) if len(tree) <= _MOST_CANDIDATES else ""
    return UNKNOWN_FILE.hit(place, t("There is no file {name}.", name=name), hint, sure=sure)


@lru_cache(maxsize=256)
def _nearest(name: str, names: tuple[str, ...], spoken: str) -> str:
    """The language is an argument only so that it is part of the key."""
    return did_you_mean(name, names)


def _tree_at(scope: LevelScope, locator: Locator) -> Tree:
    if locator.at == "inputs":
        return original_inputs(scope.ladder, scope.level.number)
    return scope.start if locator.at == "start" else scope.end


def _file(scope: LevelScope, entry: PlacedCriterion, field: str, locator: Locator) -> RuleHit | None:
    name, tree = locator.file or "", _tree_at(scope, locator)
    place = entry.at(field) if isinstance(getattr(entry.criterion, field), str) else entry.at(field, "file")
    if outside := escaping(place, name):
        return outside
    if (field == "evidence" and entry.traits.may_be_missing) or is_placeholder(name):
        return None
    if locator.at == "end" and delivers(scope.level, name):
        return None
    holder = re.sub(r"(?i)(\.(?:zip|eml))/.*", r"\1", name)
    found = Folder(tree).fitting(holder)
    if not found:
        return _not_there(place, name, tree, sure=True)
    if any(each in level.inputs or delivers(level, each) for each in found for level in scope.so_far):
        return None
    if not untold(scope, [holder]) or any(level.problems for level in scope.so_far):
        return None
    return UNDECLARED_DELIVERABLE.hit(place, t("This reads {name}, which no brief asks for.", name=name))


def check_sheets(scope: LevelScope, sheets: Mapping[Path, tuple[str, ...]]) -> Iterator[RuleHit]:
    """Sheets that are named and not there. `sheets` gives those of each workbook, by its path."""
    known = {
        spaced(name)
        for level in scope.so_far
        for tree in (level.inputs, level.reference)
        for path in tree.values()
        for name in sheets.get(path, ())
    }
    if not known:
        return
    yield from _sheets_in_criteria(scope, sheets)
    yield from _sheets_in_brief(scope, known)


def _sheets_in_criteria(scope: LevelScope, sheets: Mapping[Path, tuple[str, ...]]) -> Iterator[RuleHit]:
    for entry in scope.entries:
        locator = entry.locator
        if locator and locator.sheet and locator.file and not entry.traits.may_be_missing:
            tree = _tree_at(scope, locator)
            held = [name for file in matching(locator.file, tree)[:1] for name in sheets.get(tree[file], ())]
            if held and not any(best_closeness(listed(locator.sheet), name) for name in held):
                wanted = listed(locator.sheet)[0]
                yield UNKNOWN_SHEET.hit(
                    entry.at("evidence", "sheet"),
                    t(
                        "{file} has no sheet '{wanted}'; it has {sheets}.",
                        file=locator.file,
                        wanted=wanted,
                        sheets=some(held, 8),
                    ),
                    did_you_mean(wanted, held),
                    sure=not entry.criterion.else_,
                )


def _sheets_in_brief(scope: LevelScope, known: set[str]) -> Iterator[RuleHit]:
    brief = scope.level.brief
    if not re.search("heet|[Tt]ab|工作表", brief):
        return
    for found in re.finditer(_SHEET_NAMED, brief):
        name = found[found.lastindex or 1]
        clause = re.split(r"[.。\n]\s|。", brief[max(0, found.start() - 60) : found.start()])[-1]
        # People call a whole file a sheet too.
        is_known = listed_format(name) or any(spaced(name) in each for each in known)
        if not is_known and not _TO_BE_MADE.search(clause):
            said = t("No workbook so far has a sheet '{name}'.", name=name)
            yield UNKNOWN_SHEET.hit(scope.brief(found.start()), said, sure=False)
