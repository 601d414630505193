"""The author's sample answers: wrong ones fail, and right ones pass, also when the ladder is climbed from them."""

import tempfile
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from studio.apps.errors import BadApp
from studio.apps.state import AppState
from studio.base.files import Tree
from studio.check.rule import Hit, some
from studio.evidence.document import Cell
from studio.evidence.folder import Folder
from studio.evidence.render import texts
from studio.grade.level import Grader
from studio.ladder.ladder import Level
from studio.ladder.state import answered, matching
from studio.prove import rules
from studio.prove.bench import Bench, Result, document_in, working_files
from studio.prove.harm import number_in
from studio.prove.scripts import why_failed
from studio.prove.stage import Handing, Run, Script
from studio.run.protocol import Agent

_CALLS = "calls.yaml"


def sample_folder(grader: Grader, files: Tree, scratch: Path) -> Folder:
    """The agent's folder and apps once a sample is handed in. Apps that it calls are kept under `scratch`.

    Raises `BadApp` if an app refuses one of the sample's calls.
    """
    apps = grader.reference.apps
    if apps and _CALLS in files:
        state = AppState(grader.ladder, Path(tempfile.mkdtemp(dir=scratch)))
        state.restore(grader.start.apps, grader.level.number)
        state.replay_reference(_calling(grader, files))
        apps = state.databases
    return Folder(
        answered(grader.start.tree, grader.level, _with_working_files(grader, files)), apps, parses=grader.parses
    )


def _examined(bench: Bench, name: str, files: Tree, *, wrong: bool) -> Result | None:
    try:
        folder = sample_folder(bench.grader, files, bench.stage.scratch)
    except BadApp as error:
        bench.cannot_prove(
            f"The sample '{name}' is graded", f"Its calls.yaml, line {error.line}: {error.cause}", "repair"
        )
        return None
    return bench.examine(folder, damage=f"the wrong sample '{name}'" if wrong else "", costly=wrong or None)


def prove_wrong_samples(bench: Bench) -> None:
    """Each wrong sample fails."""
    for name, files in bench.level.samples("wrong").items():
        if (result := _examined(bench, name, files, wrong=True)) is None:
            continue
        if result.passes:
            bench.hits.append(
                rules.WRONG_SAMPLE_PASSES.hit(
                    bench.scope.file(f"samples/wrong/{name}"),
                    f"The wrong sample '{name}' meets every criterion.",
                    f"错误样例“{name}”满足了所有评分项。",
                )
            )
        elif result.failed:
            bench.shown.append(f"The wrong sample '{name}' fails.")
        else:
            bench.left_open(f"The wrong sample '{name}' fails", result.undecided)


def prove_right_samples(benches: Sequence[Bench], solved: Collection[int]) -> None:
    """Each right sample passes. One that shares its name with a sample of a lower level carries on from that."""
    seen = set()
    for at, bench in enumerate(benches):
        for name, files in bench.level.samples("right").items():
            if name not in seen and _passes(bench, name, files) and benches[at + 1 :]:
                _climb_from(benches[at:], name, solved)
            seen.add(name)


def _passes(bench: Bench, name: str, files: Tree) -> bool:
    if (result := _examined(bench, name, files, wrong=False)) is None:
        return False
    for watch, grade in result.failed.items():
        bench.hits.append(
            rules.RIGHT_SAMPLE_FAILS.hit(
                watch.entry.at(),
                f"The right sample '{name}' does not meet this. {grade.reason}",
                f"正确样例“{name}”不满足这一项。{grade.reason}",
            )
        )
    if result.passes:
        bench.shown.append(f"The right sample '{name}' passes.")
    elif not result.failed:
        bench.left_open(f"The right sample '{name}' passes", result.undecided)
    return not result.failed


def _climb_from(benches: Sequence[Bench], name: str, solved: Collection[int]) -> None:
    """Later levels are done by the sample's namesake, or else by their solve script, or else by the reference."""
    first, *later = benches
    agents: dict[int, Agent] = {}
    for bench in benches:
        if files := bench.level.samples("right").get(name):
            agents[bench.level.number] = Handing(
                _with_working_files(bench.grader, files), _calling(bench.grader, files)
            )
        elif bench.level.number in solved:
            agents[bench.level.number] = Script()
    origin = first.level.number
    climbed = first.stage.climb(origin, later[-1].level.number, agents)
    for bench in later:
        what = f"The level can be passed after level {origin}'s right sample '{name}'"
        if (run := climbed.runs.get(bench.level.number)) is None:
            bench.cannot_prove(what, climbed.halted, "repair")
        elif hit := _misfit(bench, run, what, name, origin, worked_out=bench.level.number in agents):
            bench.hits.append(hit)
            return


def _misfit(bench: Bench, run: Run, what: str, name: str, origin: int, *, worked_out: bool) -> Hit | None:
    """What is wrong at one later level of a climb from a sample. Unless it was `worked_out`, the reference stood in."""
    unmet = bench.unmet_in(run)
    # The reference was made from the reference, so it shows nothing about a level that depends on the other answer.
    differing = [] if worked_out else _linked_files_that_differ(bench, run.start)
    adapts = any(each.expected_from or not each.check.typed for each in bench.level.criteria)
    if not worked_out and adapts and (unmet or differing):
        how = f"Run its solve script in a sandbox, or add a right sample called '{name}' that carries on from it."
        bench.cannot_prove(what, how, "sandbox" if bench.level.solve_script else "script")
    elif unmet:
        why = why_failed(bench, run)
        en = f"Carrying on from level {origin}'s right sample '{name}' fails here. {why}"
        zh = f"从第 {origin} 级的正确样例“{name}”继续往下做，在这里不能通过。{why}"
        return rules.FITS_ONE_ANSWER.hit(next(iter(unmet)).entry.at(), en, zh)
    elif differing:
        en = (
            f"Level {origin}'s right sample '{name}' has other figures in {some(differing)}, which this level "
            "builds on, yet every criterion here expects a fixed value."
        )
        zh = (
            f"第 {origin} 级的正确样例“{name}”在 {some(differing)} 中的数字不同，"
            "这一级要用到它，但所有评分项期望的都是固定值。"
        )
        return rules.FITS_ONE_ANSWER.hit(bench.scope.rubric(), en, zh, sure=False)
    elif run.undecided:
        bench.shown.append(f"{what}, as far as code can tell.")
    else:
        bench.shown.append(f"{what}.")
    return None


def _linked_files_that_differ(bench: Bench, start: Folder) -> list[str]:
    """The files that a level reuses in which some figure of the reference's is not to be found."""
    linked = {
        name for link in bench.level.spec.reuses for each in link.files for name in matching(each, bench.start.tree)
    }
    return [name for name in sorted(linked) if _figures(bench.start, name) - _figures(start, name)]


def _figures(folder: Folder, name: str) -> set[object]:
    """The numbers, and the codes with digits in them, that a file holds."""
    document = document_in(folder, name)
    shown = (piece.text.strip() for piece in (texts(document) if document else ()) if not piece.hidden)
    coded = (text for text in shown if " " not in text and any(map(str.isdigit, text)))
    return {text.casefold() if (number := number_in(Cell(text))) is None else round(number, 2) for text in coded}


def _with_working_files(grader: Grader, files: Tree) -> Tree:
    """A sample holds only an answer. The reference's scripts and notes stay, since later solve scripts use them."""
    own = {name: path for name, path in files.items() if name != _CALLS or not grader.reference.apps}
    return {**{name: grader.level.reference[name] for name in working_files(grader)}, **own}


def _calling(grader: Grader, files: Tree) -> Level:
    """The level, with a sample's calls.yaml in the place of the reference's if it has one."""
    return replace(grader.level, path=files[_CALLS].parent) if _CALLS in files else grader.level
