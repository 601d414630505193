"""One level as the rules see it. What several rules need is worked out once."""

import re
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, wraps
from itertools import chain, compress
from typing import Any, TypeVar

from studio.base.files import Tree
from studio.base.language import language
from studio.check.rule import FindingPlace
from studio.check.words import fold, spaced
from studio.ladder.finding import FieldPath
from studio.ladder.kinds import Traits
from studio.ladder.ladder import Ladder, Level
from studio.ladder.model import Criterion, Locator, listed
from studio.ladder.state import answered, start_state

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


class PlacedCriterion:
    """A criterion with its place and the forms of it that the rules read.

    While one criterion is typed in, the others keep theirs, and with it whatever was worked out from them.
    """

    __slots__ = ("criterion", "expected", "known", "level", "locator", "path", "traits", "typed")

    def __init__(self, criterion: Criterion, path: FieldPath, level: int) -> None:
        self.criterion, self.path, self.level = criterion, path, level
        self.locator: Locator | None = criterion.locator
        self.traits: Traits = criterion.check.traits
        self.typed = criterion.check.typed
        self.expected = listed(criterion.expected)
        self.known: dict[object, Any] = {}

    def at(self, *field: str | int) -> FindingPlace:
        """The place of the criterion, or of one of its fields."""
        return FindingPlace(
            f"level-{self.level}/rubric.yaml", (*self.path, *field), self.level, self.criterion.id or None
        )

    @property
    def name(self) -> str:
        """What to call it in a message."""
        return self.criterion.name


def once_each(work_out: Callable[[PlacedCriterion], T]) -> Callable[[PlacedCriterion], T]:
    """For a function that reads nothing but the criterion that it is given."""

    @wraps(work_out)
    def remembered(entry: PlacedCriterion) -> T:
        if work_out not in entry.known:
            entry.known[work_out] = work_out(entry)
        result: T = entry.known[work_out]
        return result

    return remembered


class Checklist:
    """A level's criteria, of which the rules ask questions. After a key, only the edited criterion is asked again.

    So a question must read nothing but the criterion that it is given, and must be the same function each time.
    """

    def __init__(self, level: Level, before: "Checklist | None") -> None:
        self.rubric = level.rubric
        self._sizes = [len(section.criteria) for section in level.rubric.sections]
        self._replies: dict[object, list[Any]] = {}
        """By question, what each criterion replied. A list is never changed, since other threads may be reading it."""
        self._replies_before: dict[object, list[Any]] = {}
        self._groups: dict[object, dict[Any, list[int]]] = {}
        self._groups_before: dict[object, dict[Any, list[int]]] = {}
        self._edited: list[int] = []
        self.entries: list[PlacedCriterion]
        if before is None or before._sizes != self._sizes:
            self.entries = [PlacedCriterion(criterion, path, level.number) for criterion, _, path in level.items()]
            return
        self.entries, self._replies_before, self._groups_before = list(before.entries), before._replies, before._groups
        for at, criterion in enumerate(level.criteria):
            if criterion is not self.entries[at].criterion:
                self.entries[at] = PlacedCriterion(criterion, self.entries[at].path, level.number)
                self._edited.append(at)

    def each(self, question: Callable[[PlacedCriterion], T]) -> list[T]:
        """What each criterion replies, in order."""
        if question in self._replies:
            return self._replies[question]
        if question in self._replies_before:
            replies = list(self._replies_before[question])
            for at in self._edited:
                replies[at] = question(self.entries[at])
        else:
            replies = [question(entry) for entry in self.entries]
        self._replies[question] = replies
        return replies

    def those(self, holds: Callable[[PlacedCriterion], object]) -> list[PlacedCriterion]:
        """The criteria of which something holds."""
        return list(compress(self.entries, self.each(holds)))

    def gather(self, find: Callable[[PlacedCriterion], list[T]]) -> Iterable[T]:
        """All that is found in the criteria, in order."""
        return chain.from_iterable(filter(None, self.each(find)))

    def grouped(self, keys_of: Callable[[PlacedCriterion], Iterable[K]]) -> Mapping[K, list[int]]:
        """For each key that criteria give, their positions in `entries`. Most edits change no key, and so no group."""
        if keys_of in self._groups:
            return self._groups[keys_of]
        keys = self.each(keys_of)
        groups = self._groups_before.get(keys_of)
        if groups is None or keys != self._replies_before[keys_of]:
            groups = {}
            for at, its_keys in enumerate(keys):
                for key in dict.fromkeys(its_keys):
                    groups.setdefault(key, []).append(at)
        self._groups[keys_of] = groups
        return groups


_last_checklists: dict[tuple[int, str], Checklist] = {}
"""By level number and language, that of the last such level that was checked."""

_last_surroundings: dict[tuple[int, str], tuple[object, dict[object, Any]]] = {}
"""By the same key, all of that level and those below it but their checklists, and what was worked out from it."""


def once_per_surroundings(work_out: Callable[["LevelScope"], T]) -> Callable[["LevelScope"], T]:
    """For a function that reads only the briefs, level.yaml and files' names of a level and of those below it."""

    @wraps(work_out)
    def remembered(scope: "LevelScope") -> T:
        if work_out not in scope.known:
            scope.known[work_out] = work_out(scope)
        result: T = scope.known[work_out]
        return result

    return remembered


@dataclass(frozen=True)
class LevelScope:
    """A level in its ladder."""

    ladder: Ladder
    level: Level

    @cached_property
    def checklist(self) -> Checklist:
        """The criteria, with what the last check learnt of those that have not changed since."""
        key = (self.level.number, language())
        checklist = _last_checklists.get(key)
        if checklist is None or checklist.rubric is not self.level.rubric:
            checklist = _last_checklists[key] = Checklist(self.level, checklist)
        return checklist

    @property
    def entries(self) -> list[PlacedCriterion]:
        """Every criterion in order."""
        return self.checklist.entries

    @cached_property
    def known(self) -> dict[object, Any]:
        """What was worked out `once_per_surroundings`. It lasts for as long as only checklists change."""
        key = (self.level.number, language())
        surroundings = [(level.brief, level.spec, level.inputs, level.reference) for level in self.so_far]
        last, last_known = _last_surroundings.get(key, (None, {}))
        known = last_known if surroundings == last else {}
        _last_surroundings[key] = (surroundings, known)
        return known

    @cached_property
    @once_per_surroundings
    def start(self) -> Tree:
        """The agent's folder as the level begins."""
        return start_state(self.ladder, self.level.number)

    @cached_property
    @once_per_surroundings
    def end(self) -> Tree:
        """The agent's folder once the reference has done the level."""
        return answered(self.start, self.level, self.level.reference)

    @property
    def so_far(self) -> tuple[Level, ...]:
        """This level and those below it."""
        return self.ladder.levels[: self.level.number]

    @cached_property
    @once_per_surroundings
    def told(self) -> str:
        """The briefs up to here, as `words.spaced` gives them."""
        return "".join(spaced(level.prompt) for level in self.so_far)

    @cached_property
    @once_per_surroundings
    def knowable(self) -> str:
        """`told`, and what the agent can learn by asking."""
        people = [level.spec.stakeholder for level in self.so_far if level.spec.stakeholder]
        return self.told + "".join(spaced(text) for p in people for text in (p.about, *(f.text for f in p.facts)))

    @cached_property
    @once_per_surroundings
    def names(self) -> set[str]:
        """Every path that the agent has, has had, or is asked for, folded."""
        groups = (names for each in self.so_far for names in (each.inputs, each.reference, each.spec.deliverables))
        return {fold(name) for names in groups for name in names}

    @cached_property
    @once_per_surroundings
    def base_names(self) -> set[str]:
        """The last part of each of those paths."""
        return {name.rpartition("/")[2] for name in self.names}

    @cached_property
    @once_per_surroundings
    def suffixes(self) -> set[str]:
        """The endings of those names, which show what a file's name looks like in this field."""
        return {name.rpartition(".")[2] for name in self.base_names if "." in name[1:-2]}

    @cached_property
    def _refused(self) -> set[tuple[str | None, FieldPath]]:
        return {(problem.file, problem.field) for problem in self.level.problems}

    @cached_property
    def _holding_refused(self) -> set[FieldPath]:
        return {field[:size] for _, field in self._refused for size in range(len(field) + 1)}

    @cached_property
    def _line_ends(self) -> list[int]:
        return [found.start() for found in re.finditer("\n", self.level.brief)]

    def unread(self, place: FindingPlace) -> bool:
        """Whether the reader already refused this value or what holds it, so that it only looks missing."""
        return any((place.file, place.field[:size]) in self._refused for size in range(len(place.field) + 1))

    def partly_read(self, entry: PlacedCriterion) -> bool:
        """Whether the reader had to leave some of a criterion out."""
        return entry.path in self._holding_refused

    def spec(self, *field: str | int) -> FindingPlace:
        """A place in level.yaml."""
        return FindingPlace(f"{self.level.name}/level.yaml", field, self.level.number)

    def rubric(self, *field: str | int) -> FindingPlace:
        """A place in rubric.yaml."""
        return FindingPlace(f"{self.level.name}/rubric.yaml", field, self.level.number)

    def brief(self, offset: int = 0) -> FindingPlace:
        """The line of the brief that holds the character at an offset."""
        line = bisect_left(self._line_ends, offset) + 1
        return FindingPlace(f"{self.level.name}/brief.md", (), self.level.number, line=line)

    def file(self, name: str, line: int | None = None) -> FindingPlace:
        """A file in the level's folder, such as 'inputs/sales.csv'."""
        return FindingPlace(f"{self.level.name}/{name}", (), self.level.number, line=line)
