"""One level on the test bench: grading answers other than the reference, and keeping what that showed."""

import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from studio.check.rule import Hit, Place
from studio.check.scope import Entry, Scope
from studio.evidence.document import Document, Spot
from studio.evidence.errors import EvidenceError
from studio.evidence.folder import APP, Folder
from studio.grade.level import Grader
from studio.grade.verdict import CriterionGrade, Verdict, Waits
from studio.ladder.ladder import Level
from studio.ladder.model import Criterion
from studio.ladder.state import matching
from studio.prove.proof import Needs, Unproved
from studio.prove.saving import can_save
from studio.prove.stage import Run, Stage

JUDGED_ANSWERS = 12
"""How many answers to one level the judge is shown, unless the caller says otherwise."""
COMMAND_ANSWERS, COMMAND_SECONDS = 40, 120.0
"""How many answers to one level its commands are run on, and for how long in all."""


@dataclass(eq=False)
class Watch:
    """A criterion, what it reads, and what it has caught."""

    entry: Entry
    grade: CriterionGrade
    """Its verdict on the reference."""
    files: set[str] | None
    """What it reads, or nothing if that may be anything."""
    spots: Sequence[Spot]
    command: bool
    caught: int = 0
    example: str = ""
    asked: int = 0
    """How many wrong answers got a verdict from it."""

    @property
    def criterion(self) -> Criterion:
        return self.entry.criterion

    @property
    def sound(self) -> bool:
        """Whether the reference meets it. Otherwise its verdict on a wrong answer shows nothing."""
        return self.grade.verdict is Verdict.MET

    @cached_property
    def quick(self) -> bool:
        """Whether code decides it in memory."""
        return self.sound and self.grade.by.kind == "check" and not self.command

    @cached_property
    def _sheets(self) -> dict[str, set[str | None]]:
        sheets: dict[str, set[str | None]] = {}
        for spot in self.spots:
            sheets.setdefault(spot.file, set()).add(spot.sheet)
        return sheets

    @cached_property
    def _places(self) -> set[object]:
        rows = ((spot.file, spot.sheet, spot.row, None) for spot in self.spots if spot.row is not None)
        return {*rows, *((spot.file, spot.key) if spot.key else spot[:4] for spot in self.spots)}

    def aims_at(self, spot: Spot) -> bool:
        """Whether it read this very value, or a value of this row, in the reference."""
        return spot.section is None and ((spot.file, spot.key) if spot.key else spot[:4]) in self._places

    def reads(self, name: str, sheet: str | None = None) -> bool:
        """Whether a change to a file, or to one of its sheets, could change the verdict."""
        if self.files is None:
            return True
        if name not in self.files:
            return any(matching(pattern, [name]) for pattern in self.files)
        return sheet is None or not self._sheets.get(name, {None}).isdisjoint((sheet, None))


Grades = dict[Watch, CriterionGrade]


@dataclass(frozen=True)
class Result:
    """What the criteria that gate made of one answer."""

    failed: Grades = field(default_factory=dict)
    undecided: Sequence[Watch] = ()

    @property
    def passes(self) -> bool:
        """Whether it certainly passes."""
        return not self.failed and not self.undecided


class Bench:
    """A level whose reference has been graded, and the proof's notes on it."""

    def __init__(self, stage: Stage, level: Level, judged_answers: int) -> None:
        self.stage, self.level, self.scope = stage, level, Scope(stage.ladder, level)
        self.grader = Grader(stage.ladder, level.number, judge=stage.judge, sandbox=stage.sandbox, parses=stage.parses)
        self.reference, self.start = self.grader.reference, self.grader.start
        self.hits: list[Hit] = []
        self.unproved: list[Unproved] = []
        self.shown: list[str] = []
        self.damaged = 0
        self.refused = 0
        """How many answers the judge or the commands were not shown, because their budget was spent."""
        self.judged_answers = judged_answers
        self._judged = self._commanded = 0
        self._command_seconds = 0.0
        entries = self.scope.entries
        runs_code = any(entry.locator and entry.locator.command for entry in entries)
        self.watches = stage.each(self._watch, entries) if runs_code else list(map(self._watch, entries))
        for watch, grade in self._ask([w for w in self.watches if self._for_judge(w.grade)], self.reference).items():
            watch.grade = grade

    def _watch(self, entry: Entry) -> Watch:
        spots: list[Spot] = []
        grade = self.grader.criterion(entry.criterion, self.reference, spots)
        files = self.grader.files(entry.criterion, self.reference)
        command = files is None and entry.typed
        if files is None and not command:
            words = f"{entry.criterion.evidence} {entry.criterion.expected_from}"
            names = (name for name in (*self.reference.tree, *self.level.spec.deliverables) if name in words)
            files = {*names, *(APP + app for app in self.reference.apps if app in words)} or None
        return Watch(entry, grade, files, list(dict.fromkeys(spots)), command)

    @cached_property
    def deliverables(self) -> list[str]:
        """The files that the reference hands in."""
        return list(
            dict.fromkeys(name for each in self.level.spec.deliverables for name in self.reference.fitting(each))
        )

    @cached_property
    def changed_apps(self) -> list[str]:
        """The apps in which the reference does something, under their names as evidence."""
        names = (APP + app for app in self.reference.apps)
        return [name for name in names if document_in(self.reference, name) != document_in(self.start, name)]

    def place(self, name: str) -> Place:
        """Where a finding about a part of the answer points."""
        if name.startswith(APP):
            return self.scope.file("calls.yaml") if name in self.changed_apps else self.scope.rubric()
        if name in self.level.reference:
            return self.scope.file(f"reference/{name}")
        wanted = (at for at, each in enumerate(self.level.spec.deliverables) if name in self.reference.fitting(each))
        return next((self.scope.spec("deliverables", at) for at in wanted), self.scope.rubric())

    def cannot_prove(self, what: str, why: str, needs: Needs, watches: Iterable[Watch] = ()) -> None:
        """Note a proof that could not run."""
        ids = [watch.criterion.id for watch in watches]
        self.unproved.append(Unproved(what=what, why=why, needs=needs, level=self.level.number, criteria=ids))

    def left_open(self, what: str, undecided: Sequence[Watch]) -> None:
        """Note a proof that ran, and that some criteria could not settle."""
        needs: Needs = "budget" if undecided[0].sound and not undecided[0].quick else needs_of(undecided[0].grade)
        self.cannot_prove(what, "Some criteria could not be decided.", needs, undecided)

    def unmet_in(self, run: Run) -> Grades:
        """The criteria that a climb's answer fails, of those that gate and that the reference does not fail."""
        return {
            watch: grade
            for watch, grade in zip(self.watches, run.grades, strict=False)
            if grade.verdict is Verdict.UNMET and not grade.advisory and watch.grade.verdict is not Verdict.UNMET
        }

    def glance(self, document: Document, rounds: Iterable[Sequence[Watch]], damage: str) -> Result:
        """What quick criteria make of the reference with one document damaged. It ends at the round that fails it."""
        folder = self.reference.replacing(document.name, document)
        grades: Grades = {}
        self.stage.tick()
        self.damaged += 1
        for watches in rounds:
            grades |= {watch: self.grader.criterion(watch.criterion, folder) for watch in watches}
            if _fails(grades):
                break
        return _tally(grades, damage)

    def examine(
        self, folder: Folder, changed: Collection[str] | None = None, *, damage: str = "", costly: bool | None = None
    ) -> Result:
        """Grade an answer that differs from the reference in the files `changed`, by default in any.

        Commands and the judge are asked when `costly`; by default, only if nothing else has failed. A criterion that
        fails has caught the `damage`, if one is named.
        """
        self.stage.tick()
        watches = [w for w in self.watches if changed is None or any(w.reads(name) for name in changed)]
        grades = {
            watch: _UNDECIDED
            if watch.command or watch.grade.verdict is Verdict.UNMET
            else self.grader.criterion(watch.criterion, folder)
            for watch in watches
        }
        self.damaged += bool(damage and watches)
        if costly or (costly is None and not _fails(grades)):
            commands = [watch for watch in watches if watch.sound and watch.command]
            grades |= self._run(commands, folder, settled=_fails(grades), untried=bool(costly))
            grades |= self._ask([w for w in watches if w.sound and self._for_judge(grades[w])], folder)
        return _tally(grades, damage)

    def _for_judge(self, grade: CriterionGrade) -> bool:
        return grade.waits is Waits.JUDGE and self.stage.judge is not None

    def _ask(self, watches: Sequence[Watch], folder: Folder) -> Grades:
        """The judge's verdicts, while its budget lasts."""
        if not watches:
            return {}
        if self._judged == self.judged_answers:
            self.refused += 1
            return {}
        self._judged += 1
        grades = self.grader.criteria([watch.criterion for watch in watches], self.on_disk(folder))
        return dict(zip(watches, grades, strict=True))

    def _run(self, watches: Sequence[Watch], folder: Folder, *, settled: bool, untried: bool) -> Grades:
        """Commands' verdicts, until one fails. With `untried`, all that have caught nothing yet run whatever fails."""
        first = [watch for watch in watches if untried and not watch.caught]
        if not (first or (watches and not settled)) or not all(map(can_save, folder.replaced.values())):
            return {}
        if self._commanded == COMMAND_ANSWERS or self._command_seconds > COMMAND_SECONDS:
            self.refused += 1
            return {}
        self._commanded += 1
        began, real = time.monotonic(), self.on_disk(folder)
        rest = [watch for watch in watches if watch not in first]
        # Most wrong answers fail the first command. One that does not is likely to pass them all.
        grades = self.commands(first, real)
        for batch in (rest[:1], rest[1:]):
            grades |= {} if settled or _fails(grades) else self.commands(batch, real)
        self._command_seconds += time.monotonic() - began
        return grades

    def commands(self, watches: Sequence[Watch], folder: Folder) -> Grades:
        """Run some criteria's commands on real files."""
        grades = self.stage.each(lambda watch: self.grader.criterion(watch.criterion, folder), watches)
        return dict(zip(watches, grades, strict=True))

    def on_disk(self, folder: Folder) -> Folder:
        """A folder whose damaged documents are real files, where their format can be written."""
        tree, apps, unsaved = dict(folder.tree), dict(folder.apps), {}
        for name, document in folder.replaced.items():
            original = self.reference.path(name) or self.start.path(name)
            if original and can_save(document):
                files = apps if name.startswith(APP) else tree
                files[name.removeprefix(APP)] = self.stage.saved(document, original)
            else:
                unsaved[name] = document
        real = self.stage.folder(tree, apps)
        for name, document in unsaved.items():
            real = real.replacing(name, document)
        return real

    def with_files(self, files: dict[str, Path], base: Folder | None = None) -> Folder:
        """The reference, or another folder, with some real files laid over it."""
        base = base or self.reference
        return self.stage.folder({**base.tree, **files}, base.apps)


def working_files(grader: Grader) -> list[str]:
    """What the reference leaves in the folder that nobody asked for and no typed criterion reads."""
    level, reference = grader.level, grader.reference
    named = {name for each in level.spec.deliverables for name in reference.fitting(each)}
    named.update(name for criterion in level.criteria for name in grader.files(criterion, reference) or ())
    return [name for name in level.reference if name not in named]


def document_in(folder: Folder, name: str) -> Document | None:
    """What a file holds, if it is there and can be read."""
    try:
        return folder.document(name)
    except EvidenceError:
        return None


def needs_of(grade: CriterionGrade) -> Needs:
    """What an unknown verdict waits for."""
    needs: dict[Waits | None, Needs] = {Waits.JUDGE: "judge", Waits.PERSON: "person", Waits.SANDBOX: "sandbox"}
    return needs.get(grade.waits, "repair")


_UNDECIDED = CriterionGrade(id="", verdict=Verdict.UNKNOWN, reason="")


def _fails(grades: Grades) -> bool:
    return any(grade.verdict is Verdict.UNMET and not watch.criterion.advisory for watch, grade in grades.items())


def _tally(grades: Grades, damage: str) -> Result:
    failed, undecided = {}, []
    for watch, grade in grades.items():
        watch.asked += bool(damage) and grade.verdict is not Verdict.UNKNOWN
        if grade.verdict is Verdict.UNMET and damage and watch.sound:
            watch.caught += 1
            watch.example = watch.example or damage
        if watch.criterion.advisory:
            continue
        if grade.verdict is Verdict.UNMET:
            failed[watch] = grade
        elif grade.verdict is Verdict.UNKNOWN:
            undecided.append(watch)
    return Result(failed, undecided)
