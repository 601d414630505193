"""Proving a ladder: every proof in turn, gathered into one record."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from studio.apps.errors import BadApp
from studio.base.progress import Progress, silent
from studio.check.ladder import findings_from
from studio.check.rule import Hit, Place
from studio.check.scope import Scope
from studio.grade.verdict import Judge
from studio.ladder.finding import errors_in
from studio.ladder.ladder import Ladder
from studio.ladder.policy import Policy
from studio.ladder.state import matching
from studio.prove import rules
from studio.prove.bench import JUDGED_ANSWERS, Bench
from studio.prove.bystanders import prove_bystanders
from studio.prove.cheats import prove_cheats
from studio.prove.damage import Survey, damage_pieces, damage_whole
from studio.prove.gaps import gaps_in
from studio.prove.idle import prove_copies, prove_idle
from studio.prove.links import Links
from studio.prove.proof import LevelProof, LinkProof, Part, Proof, Unproved
from studio.prove.reference import prove_climb, prove_formulas, prove_reference
from studio.prove.rewrites import prove_rewrites
from studio.prove.samples import prove_right_samples, prove_wrong_samples
from studio.prove.scripts import prove_scripts
from studio.prove.stage import Run, Stage
from studio.prove.teeth import prove_teeth
from studio.prove.upward import carry_upward
from studio.sandbox.sandbox import Sandbox


@dataclass
class _Steps:
    """Reports each step, and again several times a second while it lasts."""

    progress: Progress
    total: int
    what: str = ""
    done: int = -1
    said: float = 0.0

    def __call__(self, what: str) -> None:
        self.what, self.done, self.said = what, self.done + 1, 0.0
        self.tick()

    def tick(self) -> None:
        if time.monotonic() - self.said > 0.1:
            self.said = time.monotonic()
            self.progress(self.what, self.done, self.total)


def prove_ladder(
    ladder: Ladder,
    policy: Policy,
    *,
    sandbox: Sandbox | None,
    judge: Judge | None = None,
    progress: Progress = silent,
    judged_answers: int = JUDGED_ANSWERS,
) -> Proof:
    """Run every proof that can run. The others are listed as unproved, and never block.

    The judge is shown at most `judged_answers` answers to each level.
    """
    step = _Steps(progress, 3 * len(ladder.levels) + 3)
    with tempfile.TemporaryDirectory(prefix="studio-prove-", ignore_cleanup_errors=True) as scratch:
        stage = Stage(ladder, Path(scratch), sandbox, judge, step.tick)
        benches: list[Bench] = []
        obstacles = list(_set_up(stage, benches, judged_answers, step))
        levels = _prove(stage, benches, step) if benches else []
    why = "It, or a level below it, cannot be run yet."
    unready = (Unproved(what="Everything", why=why, level=each.number) for each in ladder.levels[len(benches) :])
    # Scripts run side by side, so the order in which things were found is not to be kept.
    hits = sorted([*obstacles, *(hit for bench in benches for hit in bench.hits)], key=lambda hit: hit.message)
    return Proof(
        ladder=ladder.id,
        judge=judge.name if judge else None,
        sandbox=sandbox.name if sandbox else None,
        findings=findings_from(ladder, hits, policy, problems=ladder.problems),
        unproved=[*(each for bench in benches for each in bench.unproved), *unready],
        levels=levels,
    )


def coverage_of(ladder: Ladder, number: int, progress: Progress = silent) -> list[Part]:
    """One level's coverage map alone. Nothing is executed and no judge is asked, so it is quick."""
    with tempfile.TemporaryDirectory(prefix="studio-prove-", ignore_cleanup_errors=True) as scratch:
        step = _Steps(progress, 1)
        step(f"Level {number}: wrong answers")
        bench = Bench(Stage(ladder, Path(scratch), None, None, step.tick), ladder.level(number), 0)
        surveys = damage_whole(bench).values()
        for survey in surveys:
            damage_pieces(bench, survey)
        return [part for survey in surveys for part in survey.parts()]


def _set_up(stage: Stage, benches: list[Bench], judged_answers: int, step: _Steps) -> Iterator[Hit]:
    """Grade each level's reference, as far up as the ladder can be run. Gives what stands in the way."""
    ladder = stage.ladder
    if not ladder.levels:
        yield rules.REFERENCE_FAILS.hit(Place("ladder.yaml"), "The ladder has no levels.", "这个阶梯还没有任何级别。")
    for level in () if errors_in(ladder.own_problems) else ladder.levels:
        step(f"Level {level.number}: the reference")
        if errors_in(level.problems):
            return
        if all(criterion.advisory for criterion in level.criteria):
            en, zh = (
                "The level has no criterion that gates, so nothing can pass it.",
                "这一级没有任何起决定作用的评分项，任何答案都无法通过。",
            )
            yield rules.REFERENCE_FAILS.hit(Scope(ladder, level).rubric(), en, zh)
            return
        try:
            benches.append(Bench(stage, level, judged_answers))
        except BadApp as error:
            place = Place(error.file, level=level.number, line=error.line)
            yield rules.REFERENCE_FAILS.hit(place, error.cause, error.cause)
            return


def _prove(stage: Stage, benches: Sequence[Bench], step: _Steps) -> list[LevelProof]:
    """Right answers come first, and piecemeal damage last, since that is the order in which a budget is best spent."""
    step("Climbing with the reference")
    for bench in benches:
        prove_reference(bench)
        prove_formulas(bench)
    prove_climb(stage, benches)
    step("Running the solve scripts")
    solved = prove_scripts(stage, benches)
    step("Climbing from the samples")
    prove_right_samples(benches, solved)
    surveys: dict[int, dict[str, Survey]] = {}
    levels = []
    for bench in benches:
        number = bench.level.number
        step(f"Level {number}: wrong answers")
        proof, surveys[number] = _wrong_answers(bench, benches[number:])
        step(f"Level {number}: links")
        links = _links(bench, benches[: number - 1], surveys, solved.get(number))
        levels.append(proof.model_copy(update={"links": links}))
    return [proof.model_copy(update={"shown": bench.shown}) for proof, bench in zip(levels, benches, strict=True)]


def _wrong_answers(bench: Bench, above: Sequence[Bench]) -> tuple[LevelProof, dict[str, Survey]]:
    takes_work = prove_idle(bench)
    prove_wrong_samples(bench)
    surveys = damage_whole(bench)
    if takes_work:
        prove_copies(bench, {name for name, survey in surveys.items() if survey.dropped.passes})
        prove_cheats(bench, surveys)
    prove_rewrites(bench)
    bystanders = prove_bystanders(bench, above)
    for survey in surveys.values():
        damage_pieces(bench, survey)
        bench.hits += gaps_in(bench, survey)
    criteria = prove_teeth(bench)
    if bench.refused:
        why = f"The judge is shown {bench.judged_answers} answers a level, and commands a limited number too."
        bench.cannot_prove(f"{bench.refused:,} more damaged answers fail", why, "budget")
    coverage = [*(part for survey in surveys.values() for part in survey.parts()), *bystanders]
    return LevelProof(number=bench.level.number, damaged=bench.damaged, criteria=criteria, coverage=coverage), surveys


def _links(
    bench: Bench, below: Sequence[Bench], surveys: dict[int, dict[str, Survey]], solved: Run | None
) -> list[LinkProof]:
    links = Links(bench, below, surveys, solved)
    states = links.prove()
    declared = (each for link in bench.level.spec.reuses for each in link.files)
    uses = {*links.undeclared(), *(name for each in declared for name in matching(each, bench.start.tree))}
    carried = [(earlier, survey) for earlier in below for survey in surveys[earlier.level.number].values()]
    bench.stage.each(lambda pair: carry_upward(*pair, bench, solved, uses), carried)
    return states
