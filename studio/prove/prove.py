"""Proving a ladder, every proof in its turn and gathered into one record; and many ladders, on every core."""

import gc
from collections import Counter
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from studio.apps.errors import BadApp
from studio.base.files import scratch_folder
from studio.base.language import later, t, tn
from studio.base.pool import PROCESSES, Pool, in_processes, usable_processes
from studio.base.progress import Progress, silent
from studio.base.settings import setting
from studio.check.ladder import findings_from
from studio.check.rule import FindingPlace, RuleHit
from studio.check.rules.level import EMPTY_LEVEL
from studio.check.scope import LevelScope
from studio.grade.judge.make import make_judge
from studio.grade.verdict import Judge
from studio.ladder.finding import errors_in
from studio.ladder.ladder import Ladder
from studio.ladder.model import Check
from studio.ladder.policy import Policy, read_policy
from studio.ladder.read import read_ladder
from studio.ladder.workspace import find_workspace
from studio.llm.budget import Budget
from studio.prove import rules
from studio.prove.claims.additions import prove_additions
from studio.prove.claims.can_fail import prove_can_fail
from studio.prove.claims.cheats import prove_cheats, prove_copies, prove_idle
from studio.prove.claims.coverage import FileMap, damage_pieces, damage_whole, report_gaps
from studio.prove.claims.links import Linked, prove_gates, prove_links
from studio.prove.claims.other_files import prove_other_files
from studio.prove.claims.reference import prove_climb, prove_formulas, prove_reference
from studio.prove.claims.rewrites import prove_rewrites
from studio.prove.claims.samples import prove_right_samples, prove_wrong_samples
from studio.prove.claims.scripts import prove_scripts
from studio.prove.claims.shortcuts import prove_shortcuts
from studio.prove.engine.context import ClimbedLevel, ProofContext, runs_code
from studio.prove.engine.costly import JUDGED_ANSWERS
from studio.prove.engine.memory import ProofMemory
from studio.prove.engine.parses import LadderParses
from studio.prove.engine.tester import Tester
from studio.prove.proof import LevelProof, Part, Proof, Unproved
from studio.sandbox.find import require_sandbox
from studio.sandbox.sandbox import Sandbox, SandboxError

_THREADS = PROCESSES + 2
"""More than the cores, since much of a proof waits for the sandbox."""


@dataclass
class _Steps:
    """Counts the steps, and reports each."""

    progress: Progress
    total: int
    done: int = 0

    def __call__(self, what: str) -> None:
        self.progress(what, self.done, self.total)
        self.done += 1


def prove_ladder(
    ladder: Ladder,
    policy: Policy,
    *,
    sandbox: Sandbox | None,
    judge: Judge | None = None,
    progress: Progress = silent,
    judged_answers: int = JUDGED_ANSWERS,
    whole_map: bool = False,
    remembering: bool = False,
) -> Proof:
    """Run every proof that can run. The others are listed as unproved, and never block.

    The judge is shown at most `judged_answers` answers to each level. The coverage map has thousands of parts, so
    unless the `whole_map` is wanted, the record counts them and lists only those that can be wrong unnoticed.
    An author's own proofs are `remembering`: they repeat nothing that the last one on this computer worked out, even
    if it was stopped. A gate's never is.
    """
    options = policy, whole_map
    with _context(ladder, sandbox, judge, remembering=remembering) as context:
        # A judge's answers have a cache of their own, which knows what they depend on.
        memory = None if judge else context.memory
        if memory and (known := memory.whole_proof(options)):
            return Proof.model_validate_json(known)
        proof = _proof(context, policy, judged_answers, whole_map, _Steps(progress, 2 * len(ladder.levels) + 3))
        if memory:
            memory.keep_whole_proof(options, proof.model_dump_json())
    return proof


def _proof(context: ProofContext, policy: Policy, judged_answers: int, whole_map: bool, step: _Steps) -> Proof:
    ladder, judge, sandbox = context.ladder, context.judge, context.sandbox
    testers, obstacle = _grade_references(context, judged_answers, step)
    levels = _prove_levels(context, testers, step) if testers else []
    hits = [hit for tester in testers for hit in tester.notes.hits]
    if obstacle:
        hits.append(obstacle)
    unproved = [each for tester in testers for each in tester.notes.unproved]
    why = t("It, or a level below it, cannot be run yet.")
    unproved += [Unproved(what=t("Everything"), why=why, level=each.number) for each in ladder.levels[len(testers) :]]
    return Proof(
        ladder=ladder.id,
        judge=judge.name if judge else None,
        sandbox=sandbox.name if sandbox else None,
        findings=findings_from(ladder, sorted(hits, key=lambda hit: hit.message), policy, problems=ladder.problems),
        unproved=sorted(unproved, key=lambda each: (each.level, each.what, each.why)),
        levels=[level if whole_map else level.model_copy(update={"coverage": level.unguarded}) for level in levels],
    )


def coverage_of(ladder: Ladder, number: int, progress: Progress = silent) -> list[Part]:
    """One level's coverage map alone. Nothing is executed and no judge is asked, so it is quick."""
    step = _Steps(progress, 1)
    step(t("Level {number}: wrong answers", number=number))
    with _context(ladder, None, None) as context:
        tester = Tester(context, ladder.level(number))
        maps = damage_whole(tester).values()
        for file_map in maps:
            damage_pieces(tester, file_map)
        return [part for file_map in maps for part in file_map.parts()]


@contextmanager
def _context(
    ladder: Ladder, sandbox: Sandbox | None, judge: Judge | None, *, remembering: bool = False
) -> Iterator[ProofContext]:
    # With a judge the proofs take turns, so that its budget always goes to the same answers.
    side_by_side = sandbox and runs_code(ladder) and not judge
    parses, finished = LadderParses(ladder.path), False
    memory = ProofMemory(ladder, sandbox, parses) if remembering else None
    try:
        with scratch_folder() as scratch, Pool(_THREADS if side_by_side else 0) as jobs:
            yield ProofContext(ladder, scratch, sandbox, judge, jobs, parses, memory)
        finished = True
    finally:
        if memory:
            memory.save(finished=finished)


def _grade_references(context: ProofContext, judged_answers: int, step: _Steps) -> tuple[list[Tester], RuleHit | None]:
    """A tester for each level, as far up as the ladder can be run, and what stands in the way that is not yet said."""
    ladder, rule = context.ladder, rules.REFERENCE_FAILS
    if not ladder.levels:
        return [], rule.hit(FindingPlace("ladder.yaml"), t("The ladder has no levels."))
    testers: list[Tester] = []
    for level in ladder.levels:
        step(t("Level {level}: the reference", level=level.number))
        if errors_in([*ladder.own_problems, *level.problems]):
            break
        if all(criterion.advisory for criterion in level.criteria):
            message = t("The level has no criterion that gates, so nothing can pass it.")
            hint = t("Write this level's checklist, with at least one criterion that is not advisory.")
            if not (level.brief.strip() or level.criteria):
                hint = t(EMPTY_LEVEL.hint)
            return testers, rule.hit(LevelScope(ladder, level).rubric(), message, hint)
        try:
            testers.append(Tester(context, level, judged_answers))
        except BadApp as error:
            return testers, rule.hit(FindingPlace(error.file, level=level.number, line=error.line), error.cause)
    return testers, None


def _prove_levels(context: ProofContext, testers: Sequence[Tester], step: _Steps) -> list[LevelProof]:
    """Solve scripts run in the background while answers are damaged.

    Where a judge or commands decide, both would draw on one budget. Then right answers come first, and links last.
    """
    jobs = context.jobs
    budgeted = context.judge or any(tracker.command for tester in testers for tracker in tester.trackers)
    step(t("Climbing with the reference"))
    solved = jobs.start(lambda: _right_answers(context, testers))
    for tester in testers:
        prove_reference(tester)
        prove_formulas(tester)
    prove_climb(context, testers)
    if budgeted:
        solved()
    step(t("Damaging whole answers"))
    maps = {tester.level.number: _whole_answers(tester, testers[:at]) for at, tester in enumerate(testers)}

    def link_all() -> list[Linked]:
        runs = solved()
        return jobs.each(lambda tester: prove_links(tester, testers, maps, runs.get(tester.level.number)), testers)

    linked = link_all if budgeted else jobs.start(link_all)
    levels = []
    for number, tester in enumerate(testers, 1):
        step(t("Level {number}: wrong answers", number=number))
        levels.append(_parts_of_answers(tester, testers[number:], maps[number].values()))
    step(t("Testing the links"))
    links = linked()
    prove_gates(testers, maps, links)
    return [
        level.model_copy(update={"links": each.states, "shown": sorted(tester.notes.shown)})
        for level, each, tester in zip(levels, links, testers, strict=True)
    ]


def _right_answers(context: ProofContext, testers: Sequence[Tester]) -> dict[int, ClimbedLevel]:
    """Gives, by level, the run of each solve script that can be relied on."""
    solved = prove_scripts(context, testers)
    prove_right_samples(testers, solved)
    return solved


def _whole_answers(tester: Tester, below: Sequence[Tester]) -> dict[str, FileMap]:
    """Gives the start of each file's coverage map."""
    takes_work = prove_idle(tester)
    prove_wrong_samples(tester)
    maps = damage_whole(tester)
    if takes_work:
        prove_copies(tester, {name for name, file_map in maps.items() if file_map.dropped.passes})
        prove_cheats(tester, maps)
        prove_shortcuts(tester, {name for name, file_map in maps.items() if file_map.may_be_empty})
    prove_rewrites(tester)
    prove_additions(tester, below)
    return maps


def _parts_of_answers(tester: Tester, above: Sequence[Tester], maps: Collection[FileMap]) -> LevelProof:
    others = prove_other_files(tester, above)
    for file_map in maps:
        damage_pieces(tester, file_map)
        report_gaps(tester, file_map)
    criteria = prove_can_fail(tester)
    if tester.refused:
        most = tester.judging.allowance.most
        why = t("The judge is shown {most} answers a level, and commands a limited number too.", most=most)
        tester.notes.cannot_prove(t("{n} more damaged answers fail", n=f"{tester.refused:,}"), why, "budget")
    coverage = [*(part for file_map in maps for part in file_map.parts()), *others]
    return LevelProof(
        number=tester.level.number,
        damaged=tester.damaged,
        criteria=criteria,
        parts=Counter(part.guard for part in coverage),
        coverage=coverage,
    )


@dataclass(frozen=True)
class Prover:
    """How to prove ladders. One spending cap holds for all of them."""

    notice: Callable[[str], None]
    budget: Budget
    judge: str | None = None
    """A model's name; by default, the one in the settings."""
    judged_answers: int = JUDGED_ANSWERS
    whole_map: bool = False
    remembering: bool = True
    _said: set[str] = field(default_factory=set, init=False)

    def proofs(
        self, folders: Sequence[Path], processes: int = 1, progress: Progress = silent
    ) -> Generator[Proof, None, None]:
        """Each ladder's proof, in order. With a judge they take turns, since processes could not share the cap."""

        def prove(folder: Path, progress: Progress) -> Proof:
            if folder != folders[0]:
                # The last ladder's documents lie in cycles, which Python would leave for many ladders more.
                gc.collect()
            return self._prove(folder, progress)

        if self.judge or setting("judge") or usable_processes(processes, len(folders)) == 1:
            yield from (prove(folder, progress) for folder in folders)
            return
        proofs = in_processes(lambda folder: prove(folder, silent), folders, processes)
        with closing(proofs):
            for done, proof in enumerate(proofs, 1):
                yield proof
                progress(t("Proved {ladder}", ladder=proof.ladder), done, len(folders))

    def _prove(self, folder: Path, progress: Progress) -> Proof:
        ladder = read_ladder(folder)
        sandbox = self._sandbox(ladder)
        judged = any(each.check is Check.JUDGE or each.else_ for level in ladder.levels for each in level.criteria)
        judge = make_judge(self.judge, budget=self.budget, sandbox=sandbox) if judged or self.judge else None
        if judge:
            answers = tn(self.judged_answers, "{n} answer", "{n} answers")
            shown = later("{judge} is shown at most {answers} to each level of {ladder}.")
            self.notice(t(shown, judge=judge.name, answers=answers, ladder=ladder.id))
        return prove_ladder(
            ladder,
            read_policy(find_workspace(folder)),
            sandbox=sandbox,
            judge=judge,
            judged_answers=self.judged_answers,
            whole_map=self.whole_map,
            remembering=self.remembering,
            progress=lambda step, done, total: progress(f"{ladder.id}: {step}", done, total),
        )

    def _sandbox(self, ladder: Ladder) -> Sandbox | None:
        try:
            return require_sandbox(ladder.meta.image, hide=[ladder.path]) if runs_code(ladder) else None
        except SandboxError as error:
            if str(error) not in self._said:
                self._said.add(str(error))
                self.notice(t("Solve scripts and commands are not run. {error}", error=error))
            return None
