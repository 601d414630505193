"""Places in the editor: where the next step is taken, and what a finding, a comment or a search is about."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from itertools import chain, islice
from typing import Any

from studio.author.drafting.unsaved import value_in
from studio.base.language import later, t
from studio.check.rules.criteria import lacking
from studio.evidence.data import leaves
from studio.ladder.finding import FieldPath
from studio.ladder.ladder import Ladder, Level
from studio.ladder.state import matching, reference_state
from studio.tui.shell.rows import Row
from studio.tui.shell.text import line

_IN_LEVEL = re.compile(r"level-([0-9]{1,2})(?:/(.*))?", re.DOTALL)


class Tab(Enum):
    """The editor's pages, by name."""

    SETTING = later("Setting")
    BRIEF = later("Brief")
    FILES = later("Files")
    REUSE = later("Reuse")
    CHECKLIST = later("Checklist")
    STAKEHOLDER = later("Stakeholder")
    PREVIEW = later("Preview")
    GRID = later("Reuse grid")
    READY = later("Ready to send?")


LEVEL_TABS = (Tab.BRIEF, Tab.FILES, Tab.REUSE, Tab.CHECKLIST, Tab.STAKEHOLDER, Tab.PREVIEW)


@dataclass(frozen=True)
class EditorPlace:
    """A page, and on it a field, a line of the brief or a file."""

    tab: Tab
    level: int | None = None
    path: FieldPath = ()
    """A place in the page's YAML file. On the Files page, a name from the level's folder."""
    line: int | None = None

    def holds(self, other: "EditorPlace") -> bool:
        """Whether another place is this one or lies within it."""
        same_page = (self.tab, self.level) == (other.tab, other.level)
        return same_page and other.path[: len(self.path)] == self.path and (self.line is None or other.line is not None)

    def words(self, ladder: Ladder) -> str:
        """Where it is, such as 'Level 2 › Checklist 7'."""
        if self.level is None:
            return t(self.tab.value)
        page = f"{t('Level {n}', n=self.level)} › {t(self.tab.value)}"
        match self.path:
            case ("sections", int(section), "criteria", int(index), *_) if self.tab is Tab.CHECKLIST:
                sizes = [len(each.criteria) for each in ladder.level(self.level).rubric.sections]
                if section < len(sizes) and index < sizes[section]:
                    return f"{page} {sum(sizes[:section]) + index + 1}"
        return page


def place_of(
    ladder: Ladder,
    level: int | None = None,
    criterion: str | None = None,
    file: str | None = None,
    field: FieldPath = (),
    line: int | None = None,
) -> EditorPlace:
    """Where something is now. A criterion is found by its id, since it may have moved since it was named."""
    named = _IN_LEVEL.fullmatch(file or "")
    level, name = (int(named[1]), named[2] or "") if named else (level, "")
    if level is None or not 1 <= level <= len(ladder.levels):
        return EditorPlace(Tab.SETTING, None, field if file == "ladder.yaml" else ())
    if name == "rubric.yaml" or (criterion and not name):
        here = value_in(ladder, f"level-{level}/rubric.yaml", (*field[:4], "id"))
        if criterion and here != criterion:
            paths = (item.path for item in ladder.level(level).items() if item.criterion.id == criterion)
            field = next(((*path, *field[4:]) for path in paths), ())
        return EditorPlace(Tab.CHECKLIST, level, field)
    if name == "level.yaml":
        tab = {"reuses": Tab.REUSE, "stakeholder": Tab.STAKEHOLDER}.get(str(field[0]) if field else "", Tab.BRIEF)
        return EditorPlace(tab, level, field)
    if name in ("brief.md", ""):
        return EditorPlace(Tab.BRIEF, level, (), (line or 1) if name else None)
    return EditorPlace(Tab.FILES, level, (name,))


def first_difference(old: Any, new: Any) -> FieldPath:
    """The first place at which two versions of a file's data differ."""
    steps: list[tuple[str | int, Any, Any]] = []
    if isinstance(old, dict) and isinstance(new, dict):
        # A new criterion's id follows its target, which is the change that the user made.
        steps = [(key, old.get(key), new.get(key)) for key in sorted({**new, **old}, key=lambda key: key == "id")]
    elif isinstance(old, list) and isinstance(new, list):
        steps = [(index, old[index] if index < len(old) else None, item) for index, item in enumerate(new)]
        steps += [(len(new) - 1, None, "gone")] if len(old) > len(new) > 0 else []
    return next(((step, *first_difference(was, now)) for step, was, now in steps if was != now), ())


MAX_FOUND = 200
_BEFORE = 20


def _everything(ladder: Ladder) -> Iterator[tuple[EditorPlace, object]]:
    for path, text in leaves(value_in(ladder, "ladder.yaml")):
        yield EditorPlace(Tab.SETTING, None, path), text
    for level in ladder.levels:
        for number, text in enumerate(level.brief.split("\n"), 1):
            yield EditorPlace(Tab.BRIEF, level.number, line=number), text
        for file in (f"{level.name}/level.yaml", f"{level.name}/rubric.yaml"):
            for path, text in leaves(value_in(ladder, file)):
                # Here the key is a header of the author's, and is shown with its value.
                is_under_a_header = len(path) > 1 and path[-2] in ("row", "where")
                yield place_of(ladder, file=file, field=path), f"{path[-1]}: {text}" if is_under_a_header else text
        for group, files in (("inputs", level.inputs), ("reference", level.reference)):
            for name in files:
                yield EditorPlace(Tab.FILES, level.number, (f"{group}/{name}",)), name


class Search:
    """The rows for what has been typed into the search box. With nothing typed, every page."""

    def __init__(self, ladder: Ladder) -> None:
        self.ladder = ladder
        self.texts = [(place, str(text), str(text).lower()) for place, text in _everything(ladder) if text]

    def __call__(self, typed: str) -> list[Row[EditorPlace]]:
        words = typed.lower().split()
        pages = [EditorPlace(tab, level.number) for level in self.ladder.levels for tab in LEVEL_TABS]
        rows = [
            Row(place, name, t("page"))
            for place in (EditorPlace(Tab.SETTING), *pages, EditorPlace(Tab.GRID), EditorPlace(Tab.READY))
            if all(word in (name := place.words(self.ladder)).lower() for word in words or [""])
        ]
        found = (each for each in self.texts if words and all(word in each[2] for word in words))
        as_typed = (each for each in self.texts if words and " ".join(words) in each[2])
        for place, text, lowered in islice(dict.fromkeys(chain(as_typed, found)), MAX_FOUND):
            start = max(lowered.index(words[0]) - _BEFORE, 0)
            shown = line("…" * bool(start) + text[start:])
            at = max(shown.plain.lower().find(words[0]), 0)
            rows.append(
                Row(place, shown.stylize("bold $text-accent", at, at + len(words[0])), place.words(self.ladder))
            )
        return rows


@dataclass(frozen=True)
class WritingStep:
    """One thing to do, and where it is done."""

    words: str
    done: bool
    place: EditorPlace
    optional: bool = False


def steps_of(ladder: Ladder) -> list[WritingStep]:
    """Every step of writing the ladder, in order."""
    meta = ladder.meta
    blank = [key for key in ("title", "domain", "role", "summary", "authors") if not getattr(meta, key)]
    setting = WritingStep(
        t("Describe the setting and the role"), not blank, EditorPlace(Tab.SETTING, None, tuple(blank[:1]))
    )
    return [setting, *(step for level in ladder.levels for step in _level_steps(ladder, level))]


def _level_steps(ladder: Ladder, level: Level) -> Iterator[WritingStep]:
    number, spec, criteria = level.number, level.spec, level.criteria
    titled = bool(spec.title.strip())
    brief = EditorPlace(Tab.BRIEF, number, line=1) if titled else EditorPlace(Tab.BRIEF, number, ("title",))
    yield WritingStep(t("Write the title and the brief"), titled and bool(level.brief.strip()), brief)
    # An answer shows that the author has moved on, and a level may need no new input.
    inputs = EditorPlace(Tab.FILES, number, ("inputs",))
    yield WritingStep(t("Add the input files"), bool(level.inputs), inputs, optional=bool(level.reference or criteria))
    if spec.deliverables:
        missing = [name for name in spec.deliverables if not matching(name, level.reference)]
        answered = all(matching(name, reference_state(ladder, number)) for name in missing)
    else:
        # Work that is done in an app, or is tested by a command, has no file to hand in.
        answered = any(each.locator and (each.locator.app or each.locator.command) for each in criteria)
    if level.reference and not spec.deliverables and not answered:
        yield WritingStep(t("Name the files to hand in"), False, EditorPlace(Tab.BRIEF, number, ("deliverables",)))
    else:
        yield WritingStep(t("Add your own answer"), answered, EditorPlace(Tab.FILES, number, ("reference",)))
    if number > 1:
        linked = bool(spec.reuses) and all(link.what and link.kind and link.from_ for link in spec.reuses)
        yield WritingStep(t("Say what it reuses from earlier levels"), linked, EditorPlace(Tab.REUSE, number))
    gap = next(((*item.path, lacks[0]) for item in level.items() if (lacks := lacking(item.criterion))), ())
    yield WritingStep(t("Make the checklist"), bool(criteria) and not gap, EditorPlace(Tab.CHECKLIST, number, gap))


def next_step(ladder: Ladder) -> WritingStep | None:
    """The first step that still has to be done."""
    return next((step for step in steps_of(ladder) if not step.done and not step.optional), None)
