"""Grade one submission against a level's checklist.

FOLDER is the agent's whole folder; the level is then taken to have begun as the reference would have
left it. FOLDER may also be a run's folder, and the snapshot that was handed in at that level is graded
against the ladder as it is now. Exit status: 0 pass, 1 fail, 3 ungraded.

Example:
  studio grade month-end-close --level 1 my-answer
"""

import argparse
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from studio.base.errors import BadInput
from studio.base.files import scratch_folder
from studio.base.language import later, t, tn
from studio.base.retell import retell
from studio.base.text import printable, screen_width, shell_word
from studio.cli.findings import verdict_text
from studio.cli.options import add_judge_options
from studio.cli.reply import Reply, notice, warning
from studio.evidence.folder import Folder
from studio.grade.level import Grader
from studio.grade.verdict import LevelGrade, Outcome, Verdict, Waits
from studio.ladder.ladder import Ladder
from studio.ladder.model import Check, Criterion
from studio.ladder.read import read_ladder
from studio.ladder.workspace import locate_ladder

if TYPE_CHECKING:
    from studio.grade.judge.panel import Panel
    from studio.sandbox.sandbox import Sandbox


_STATUS = {Outcome.PASS: 0, Outcome.FAIL: 1, Outcome.UNGRADED: 3}
_NEXT_STEPS = {
    Waits.JUDGE: later("for a judge: grade again with --judge MODEL"),
    Waits.PERSON: later("for a person"),
    Waits.SANDBOX: later("for a sandbox: see `studio doctor`"),
    Waits.AUTHOR: later("for the checklist to be mended: see `studio check`"),
}


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ladder", metavar="LADDER", help="a ladder's id or folder")
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="the agent's folder, or a run's")
    parser.add_argument("--level", type=int, required=True, metavar="N", help="the level to grade")
    add_judge_options(parser)
    parser.add_argument("--calls", type=Path, metavar="FILE", help="what was done in the apps, written like calls.yaml")
    parser.add_argument("--attempt", type=int, choices=(1, 2), help="in a run: which attempt (default: the last)")
    parser.add_argument("--repeat", type=int, default=1, metavar="N", help="in a run: which repeat (default: 1)")


def run(args: argparse.Namespace) -> Reply:
    ladder = read_ladder(locate_ladder(args.ladder))
    ladder.require_readable(args.level)
    if not args.folder.is_dir():
        message = t("{folder} is not a folder.", folder=args.folder)
        raise BadInput(message, t("Name the folder that holds the files to grade."))
    if not ladder.level(args.level).criteria:
        message = t("Level {level} of {id} has no criteria yet.", level=args.level, id=ladder.id)
        raise BadInput(message, t("Add some with `studio open`."))
    start, submission = _from_run(args, ladder) if _is_run(args.folder) else (None, Folder.at(args.folder))
    judge, sandbox = _judge(args, ladder), _sandbox(args, ladder)
    grader = Grader(ladder, args.level, start=start, judge=judge, sandbox=sandbox, parses=submission.parses)
    with ExitStack() as stack:
        if args.calls:
            submission.apps = _after_calls(grader, args.calls, stack)
        grade = grader.grade(submission)
    data = {**grade.model_dump(mode="json"), "outcome": grade.outcome, "failed_sections": grade.failed_sections}
    data |= {"judge": judge.name if judge else None, "cost_usd": grade.cost_usd}
    spent = "\n" + t("Judging took {usage}.", usage=judge.budget.usage) if judge and judge.budget.usage.calls else ""
    if not submission.apps and any(each.locator and each.locator.app for each in grader.level.criteria):
        notice(t("A plain folder does not show what was done in the apps. Give that with --calls FILE."))
    return Reply(data, _describe(grade, grader.level.criteria) + spent, _STATUS[grade.outcome])


def _after_calls(grader: Grader, path: Path, stack: ExitStack) -> dict[str, Path]:
    from studio.apps.model import Calls
    from studio.apps.state import AppState
    from studio.ladder.validation import strict_file

    state = AppState(grader.ladder, stack.enter_context(scratch_folder()))
    state.restore(grader.start.apps, grader.level.number)
    state.replay(strict_file(path, Calls).calls)
    return dict(state.databases)


def _is_run(folder: Path) -> bool:
    """An agent may have made a run.json of its own."""
    return (folder / "run.json").is_file() and all(
        (folder / name).is_dir() for name in ("objects", "climbs", "ladders")
    )


def _from_run(args: argparse.Namespace, ladder: Ladder) -> tuple[Folder, Folder]:
    from studio.run.storage.folder import RunFolder

    folder = RunFolder(args.folder)
    climbs = [climb for climb in folder.read().climbs if (climb.ladder, climb.repeat) == (ladder.id, args.repeat)]
    attempts = [each for climb in climbs for each in climb.at(args.level) if args.attempt in (None, each.number)]
    if not attempts:
        message = t(
            "That run has no {attempt} at level {n} of {id} in repeat {repeat}.",
            attempt=t("attempt {n}", n=args.attempt) if args.attempt else t("attempt"),
            n=args.level,
            id=ladder.id,
            repeat=args.repeat,
        )
        raise BadInput(message, t("See how far it got with `studio report {folder}`.", folder=shell_word(args.folder)))
    return folder.evidence(attempts[-1].start), folder.evidence(attempts[-1].state)


def _judge(args: argparse.Namespace, ladder: Ladder) -> "Panel | None":
    judged = any(each.check is Check.JUDGE or each.else_ for each in ladder.level(args.level).criteria)
    if not (args.judge or args.second_judge or judged):
        return None
    from studio.grade.judge.make import make_judge
    from studio.llm.budget import Budget
    from studio.sandbox.find import find_sandbox

    sandbox = find_sandbox(hide=[ladder.path, args.folder])
    judge = make_judge(args.judge, args.second_judge, budget=Budget(args.cap), sandbox=sandbox)
    if judge is None and args.second_judge:
        raise BadInput(t("A second judge confirms a first."), t("Add {option}.", option="--judge MODEL"))
    if judge:
        for text in judge.warnings():
            notice(warning(text))
    return judge


def _sandbox(args: argparse.Namespace, ladder: Ladder) -> "Sandbox | None":
    if not any(criterion.runs_command for criterion in ladder.level(args.level).criteria):
        return None
    from studio.sandbox.find import find_sandbox

    return find_sandbox(ladder.meta.image, hide=[ladder.path, args.folder])


def _describe(grade: LevelGrade, criteria: list[Criterion]) -> str:
    lines, section = [], None
    names = {each.id: printable(each.name) for each in criteria}
    width = min(30, max(map(len, names.values())))
    for each in grade.criteria:
        lines += [section := each.section] if each.section != section else []
        notes = [str(each.by)] * (each.by.kind != "check") + [t("advisory")] * each.advisory
        reason = " ".join(printable(retell(each.reason)).split()) + (f" ({', '.join(notes)})" if notes else "")
        verdict = verdict_text(each.verdict)
        lines.append(f"  {verdict}{' ' * (9 - screen_width(verdict))}  {names.get(each.id, each.id):{width}}  {reason}")
    gating = [each for each in grade.criteria if not each.advisory]
    met = sum(each.verdict is Verdict.MET for each in gating)
    tally = tn(len(gating), "{met} of {n} criterion met.", "{met} of {n} criteria met.", met=met)
    lines += ["", t("Level {n}: {outcome}.", n=grade.level, outcome=t(grade.outcome)) + f" {tally}"]
    for waits, step in _NEXT_STEPS.items():
        if waiting := sum(each.waits is waits for each in grade.criteria):
            lines.append(tn(waiting, "{n} waits {for_what}.", "{n} wait {for_what}.", for_what=t(step)))
    return "\n".join(lines)
