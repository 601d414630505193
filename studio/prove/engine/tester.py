"""Grading answers to one level, other than its reference, at the least cost that settles them."""

import filecmp
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from studio.base.language import t
from studio.base.stopping import check_stop
from studio.check.rule import FindingPlace
from studio.check.scope import LevelScope, PlacedCriterion
from studio.evidence.document import Document, Spot
from studio.evidence.errors import EvidenceError
from studio.evidence.folder import APP, Folder
from studio.grade.level import Grader
from studio.grade.verdict import CriterionGrade, Outcome, Verdict, Waits
from studio.ladder.ladder import Level
from studio.ladder.state import matching
from studio.prove.damage.pieces import is_code
from studio.prove.engine.context import ClimbedLevel, ProofContext
from studio.prove.engine.costly import AnswersLeft, CommandProofs, Judging
from studio.prove.engine.tracker import GatingResult, Grades, ProofNotes, Tracker, any_fails, tally

_UNDECIDED = CriterionGrade(id="", verdict=Verdict.UNKNOWN, reason="")
Trial = Callable[[str, Sequence[Tracker]], None]
"""Shows some criteria an unaltered copy of the file of that name, and records which accept it."""


@dataclass
class UnalteredCopies:
    """The control of every proof that damages a file: an unaltered copy, made in the same way, must pass first.

    A copy keeps a file's content and form, but not everything: not a workbook's charts, for one. A criterion that
    fails for that reason has noticed no damage. Each method gives the criteria whose verdict can be believed.
    """

    context: ProofContext
    grader: Grader
    notes: ProofNotes
    commands: CommandProofs
    judging: Judging

    def pass_in_memory(self, trackers: Sequence[Tracker], folder: Folder) -> list[Tracker]:
        """Criteria that are not decided in memory are all kept."""
        return self._passing(trackers, [each for each in trackers if each.in_memory], folder, self._try_in_memory)

    def pass_commands(self, trackers: Sequence[Tracker], folder: Folder) -> list[Tracker]:
        """For criteria that run a command on real files."""
        return self._passing(trackers, trackers, folder, self._try_commands)

    def pass_judge(self, trackers: Sequence[Tracker], folder: Folder) -> list[Tracker]:
        """For criteria that wait for the judge. A copy that it is shown counts as one of its answers."""
        return self._passing(trackers, [each for each in trackers if each.met], folder, self._try_judge)

    def _passing(
        self, trackers: Sequence[Tracker], tried: Sequence[Tracker], folder: Folder, trial: Trial
    ) -> list[Tracker]:
        refusing: set[Tracker] = set()
        copies = [name for name, document in folder.replaced.items() if document.path is None]
        # A file that is added is no copy of anything.
        for name in filter(self._is_in_reference, copies):
            readers = [tracker for tracker in tried if tracker.reads(name)]
            if untried := [tracker for tracker in readers if name not in tracker.accepts_copy]:
                trial(name, untried)
            refusing.update(tracker for tracker in readers if not tracker.accepts_copy.get(name))
        return [tracker for tracker in trackers if tracker not in refusing]

    def _is_in_reference(self, name: str) -> bool:
        return self.grader.reference.path(name) is not None

    def _try_in_memory(self, name: str, trackers: Sequence[Tracker]) -> None:
        copy = self._with_copy(name)
        self._record(name, {tracker: self.grader.criterion(tracker.criterion, copy) for tracker in trackers})

    def _try_commands(self, name: str, trackers: Sequence[Tracker]) -> None:
        copy = self.context.on_disk(self._with_copy(name))
        if copy.replaced:
            self._refuse(name, trackers, t("Its format cannot be written, and a command needs a real file."))
        elif self._is_exact(name, copy):
            self._record(name, {tracker: tracker.grade for tracker in trackers})
        else:
            self._record(name, self.commands.run(trackers, copy))

    def _try_judge(self, name: str, trackers: Sequence[Tracker]) -> None:
        copy = self.context.on_disk(self._with_copy(name))
        if self._is_exact(name, copy):
            self._record(name, {tracker: tracker.grade for tracker in trackers})
        elif self.judging.allowance.admit():
            self._record(name, self.judging.ask(trackers, copy, None))

    def _with_copy(self, name: str) -> Folder:
        return self.grader.reference.replacing(name, replace(self.grader.reference.document(name)))

    def _is_exact(self, name: str, folder: Folder) -> bool:
        copy, original = folder.path(name), self.grader.reference.path(name)
        return bool(copy and original and filecmp.cmp(copy, original, shallow=False))

    def _record(self, name: str, grades: Grades) -> None:
        for tracker, grade in grades.items():
            if grade.verdict is Verdict.MET:
                tracker.accepts_copy[name] = True
            else:
                why = t("Even an unaltered copy made by Ladder Studio does not pass. {reason}", reason=grade.reason)
                self._refuse(name, [tracker], why)

    def _refuse(self, name: str, trackers: Sequence[Tracker], why: str) -> None:
        for tracker in trackers:
            tracker.accepts_copy[name] = False
        self.notes.cannot_prove(t("Damage inside {file} is noticed", file=name), why, "format", trackers)


class Tester:
    """One level being proved. Making one grades the reference."""

    def __init__(self, context: ProofContext, level: Level, judged_answers: int = 0) -> None:
        self.context, self.level, self.scope = context, level, LevelScope(context.ladder, level)
        self.grader = context.grader(level.number)
        self.reference, self.start = self.grader.reference, self.grader.start
        self.notes = ProofNotes(level.number)
        self.judging = Judging(self.grader, self.notes, AnswersLeft(judged_answers))
        self.commands = CommandProofs(self.grader, context.jobs)
        self.copies = UnalteredCopies(context, self.grader, self.notes, self.commands, self.judging)
        self.damaged = 0
        """How many wrong answers it has graded."""
        self.accepted: set[tuple[str, str]] = set()
        """The harmless additions that pass, each with its sheet's name."""
        each = context.jobs.each if any(criterion.runs_command for criterion in level.criteria) else map
        self.trackers = list(each(self._track, self.scope.entries))
        on_reference = {tracker: tracker.grade for tracker in self.trackers}
        for tracker, grade in self._ask_judge(on_reference, self.reference, Outcome.PASS).items():
            tracker.grade = grade

    def _track(self, entry: PlacedCriterion) -> Tracker:
        spots: list[Spot] = []
        grade = self.grader.criterion(entry.criterion, self.reference, spots)
        files = self.grader.files(entry.criterion, self.reference)
        if not entry.typed:
            words = f"{entry.criterion.evidence} {entry.criterion.expected_from}"
            names = (name for name in (*self.reference.tree, *self.level.spec.deliverables) if name in words)
            files = {*names, *(APP + app for app in self.reference.apps if app in words)} or None
        return Tracker(entry, grade, files, list(dict.fromkeys(spots)))

    @cached_property
    def deliverables(self) -> list[str]:
        """The files that the reference hands in."""
        names = (name for each in self.level.spec.deliverables for name in self.reference.fitting(each))
        return list(dict.fromkeys(names))

    @cached_property
    def own_documents(self) -> list[Document]:
        """The deliverables that this level's reference writes and that can be read, programs apart."""
        documents = (document_in(self.reference, name) for name in self.deliverables if name in self.level.reference)
        return [each for each in documents if each and not is_code(each)]

    @cached_property
    def briefs(self) -> str:
        """All that the agent has been asked so far."""
        return "\n\n".join(level.brief for level in self.scope.so_far)

    @cached_property
    def changed_apps(self) -> list[str]:
        """The apps in which the reference does something, under their names as evidence."""
        names = (APP + app for app in self.reference.apps)
        return [name for name in names if document_in(self.reference, name) != document_in(self.start, name)]

    def at_start(self, patterns: Iterable[str]) -> list[str]:
        """The files that some names or patterns stand for as the level begins."""
        return list(dict.fromkeys(name for pattern in patterns for name in matching(pattern, self.start.tree)))

    @property
    def linked_files(self) -> list[str]:
        """The files that the level's links name."""
        return self.at_start(pattern for link in self.level.spec.reuses for pattern in link.files)

    @property
    def refused(self) -> int:
        """How many answers the judge or the commands were not shown, because their budget was spent."""
        return self.judging.allowance.refused + self.commands.allowance.refused

    def place(self, name: str) -> FindingPlace:
        """Where a finding about a part of the answer points."""
        if name.startswith(APP):
            return self.scope.file("calls.yaml") if name in self.changed_apps else self.scope.rubric()
        if name in self.level.reference:
            return self.scope.file(f"reference/{name}")
        wanted = (at for at, each in enumerate(self.level.spec.deliverables) if name in self.reference.fitting(each))
        return next((self.scope.spec("deliverables", at) for at in wanted), self.scope.rubric())

    def unmet_in(self, run: ClimbedLevel) -> Grades:
        """The criteria that a climb's answer fails, of those that gate and that the reference does not fail."""
        return {
            tracker: grade
            for tracker, grade in zip(self.trackers, run.grades, strict=False)
            if grade.verdict is Verdict.UNMET and not grade.advisory and tracker.grade.verdict is not Verdict.UNMET
        }

    def grade_in_memory(self, document: Document, rounds: Iterable[Sequence[Tracker]], damage: str) -> GatingResult:
        """What some criteria make of the reference with one document damaged. It ends at the round that fails it."""
        check_stop()
        self.damaged += 1
        folder = self.reference.replacing(document.name, document)
        grades: Grades = {}
        for trackers in rounds:
            grades |= dict.fromkeys(trackers, _UNDECIDED)
            for tracker in self.copies.pass_in_memory(trackers, folder):
                grades[tracker] = self.grader.criterion(tracker.criterion, folder)
            if any_fails(grades):
                break
        self._forget_copy(folder, document.name)
        return tally(grades, damage)

    def _forget_copy(self, answer: Folder, name: str) -> None:
        """What was worked out from a changed copy of a file is as large as the file, and of no further use."""
        if name in answer.replaced and answer.replaced[name].path is None:
            original = document_in(self.reference, name)
            shared = set(map(id, original.sheets if original else ()))
            for sheet in answer.replaced[name].sheets:
                if id(sheet) not in shared:
                    sheet.forget()
        elif (path := answer.path(name)) and path.parent == self.context.scratch:
            self.context.parses.forget(path)

    def grade(
        self,
        folder: Folder,
        changed: Collection[str] | None = None,
        *,
        damage: str = "",
        costly: bool | None = None,
        should: Outcome | None = None,
        outcome_only: bool = False,
    ) -> GatingResult:
        """Grade an answer that differs from the reference in the files `changed`, by default in any.

        Commands and the judge are asked when `costly`; by default, only if nothing else has failed. A criterion that
        fails has caught the `damage`, if one is named. Say what the answer `should` get if the opposite is an error.
        With `outcome_only`, the result may not name every criterion that fails.
        """
        check_stop()
        trackers = [each for each in self.trackers if changed is None or any(map(each.reads, changed))]
        believable = set(self.copies.pass_in_memory(trackers, folder))
        grades: Grades = {}
        settled = False
        for tracker in trackers:
            may_catch_its_first = damage and not tracker.caught
            if tracker.command or tracker.grade.verdict is Verdict.UNMET or tracker not in believable:
                grades[tracker] = _UNDECIDED
            elif not settled or may_catch_its_first:
                grades[tracker] = self.grader.criterion(tracker.criterion, folder)
                if outcome_only and any_fails({tracker: grades[tracker]}):
                    settled = True
        if damage and trackers:
            self.damaged += 1
        if costly or (costly is None and not any_fails(grades)):
            grades |= self._run_commands(grades, folder, untried=bool(costly))
            fails_as_it_should = should is Outcome.FAIL and any_fails(grades)
            provable = {tracker: grade for tracker, grade in grades.items() if tracker.met}
            grades |= self._ask_judge(provable, folder, None if fails_as_it_should else should)
        for name in changed or ():
            self._forget_copy(folder, name)
        return tally(grades, damage)

    def _run_commands(self, grades: Grades, folder: Folder, *, untried: bool) -> Grades:
        """Commands' verdicts, until one fails. With `untried`, all that have caught nothing yet run whatever fails."""
        commands = [tracker for tracker in grades if tracker.met and tracker.command]
        always = [tracker for tracker in commands if untried and not tracker.caught]
        rest = [] if any_fails(grades) else [tracker for tracker in commands if tracker not in always]
        always, rest = self.copies.pass_commands(always, folder), self.copies.pass_commands(rest, folder)
        if not (always or rest) or not self.commands.allowance.admit():
            return {}
        real = self.context.on_disk(folder)
        # What is still only replaced in memory could not be written, so a command would see the undamaged file.
        return {} if real.replaced else self.commands.run_until_one_fails(always, rest, real)

    def _ask_judge(self, grades: Grades, folder: Folder, should: Outcome | None) -> Grades:
        """The judge's verdicts on what code left to it."""
        if not self.context.judge:
            return {}
        waiting = [tracker for tracker, grade in grades.items() if grade.waits is Waits.JUDGE]
        waiting = self.copies.pass_judge(waiting, folder)
        if waiting and self.judging.allowance.admit():
            return self.judging.ask(waiting, self.context.on_disk(folder), should)
        return {}

    def with_files(self, files: dict[str, Path], base: Folder | None = None) -> Folder:
        """The reference, or another folder, with some real files laid over it."""
        base = base or self.reference
        return self.context.folder({**base.tree, **files}, base.apps)


def document_in(folder: Folder, name: str) -> Document | None:
    """What a file holds, if it is there and can be read."""
    try:
        return folder.document(name)
    except EvidenceError:
        return None
