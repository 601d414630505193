"""A run in a few words and as plain data, for the commands that leave one behind."""

from pathlib import Path
from typing import Any

from studio.base.text import shell_word
from studio.grade.verdict import Outcome, Verdict, Waits
from studio.run.links import link_tests, open_forks
from studio.run.record import OWN, Climb, Run
from studio.run.score import Standing, can_go_on, completion, level_outcome, score

MARKS = {Outcome.PASS: "✓", Outcome.FAIL: "✗", Outcome.UNGRADED: "?", None: "·"}


def marks(climb: Climb, grader: str = OWN) -> str:
    """One sign for each level: passed, failed, ungraded or not reached."""
    return " ".join(MARKS[level_outcome(climb, number, grader)] for number in range(1, climb.levels + 1))


def remark(run: Run, climb: Climb, grader: str = OWN) -> str:
    """Where and why a climb stopped."""
    result = score(climb, run.rules, grader)
    level = run.rules.from_level + result.cleared
    if result.standing is Standing.CLEARED:
        return "cleared"
    if result.standing is Standing.UNFINISHED:
        return climb.halted or f"level {level} awaits an attempt"
    if result.standing is Standing.UNGRADED:
        waiting = next(
            each for each in climb.attempts if each.level >= level and each.outcome(grader) is Outcome.UNGRADED
        )
        grade = waiting.grade(grader)
        reasons = [each.reason for each in grade.criteria if each.verdict is Verdict.UNKNOWN] if grade else []
        return f"level {waiting.level} is ungraded: {next(iter(reasons), climb.halted or 'grading was cut off')}"
    attempt = climb.at(level)[-1]
    grade, stopped = attempt.grade(grader), attempt.turns[-1].stopped
    cause = {None: "", "error": " (its command failed)"}.get(stopped, f" (stopped at the limit on {stopped})")
    return f"level {level} failed{cause}: {', '.join(grade.failed_sections if grade else [])}"


def is_open(run: Run, grader: str = OWN) -> bool:
    """Whether some climb waits for a verdict or an attempt."""
    waits = any(score(climb, run.rules, grader).standing.open for climb in run.climbs)
    return waits or (grader == OWN and can_resume(run))


def can_resume(run: Run) -> bool:
    """Whether resuming could take a run, or its test of links, any further."""
    return any(can_go_on(run, climb) or any(open_forks(run, climb)) for climb in run.climbs)


def next_steps(path: Path, run: Run, grader: str = OWN) -> list[str]:
    """What a maintainer can do about whatever is still open."""
    folder = shell_word(path)
    scores = [(climb, score(climb, run.rules, grader)) for climb in run.climbs]
    steps = [
        f"{climb.ladder}, repeat {climb.repeat}: {result.rerun} A rerun is needed."
        for climb, result in scores
        if result.rerun
    ]
    steps += [f"The test of links stopped short: {cause}" for cause in {fork.halted for fork in run.forks} if cause]
    grades = (attempt.grade(grader) for climb in (*run.climbs, *run.forks) for attempt in climb.attempts)
    ungraded = [grade for grade in grades if grade and grade.outcome is Outcome.UNGRADED]
    waits = {each.waits for grade in ungraded for each in grade.criteria if each.verdict is Verdict.UNKNOWN}
    if waits:
        steps.append(f"Decide the open criteria yourself with `studio queue {folder}`.")
    if Waits.AUTHOR in waits:
        steps.append(f"Mend the broken criteria, then `studio regrade {folder} --revised`.")
    if grader == OWN and can_resume(run):
        judge = " --judge MODEL" if Waits.JUDGE in waits and run.judge is None else ""
        steps.append(f"Grade again and climb on with `studio run --resume {folder}{judge}`.")
    return steps


def as_data(path: Path, run: Run, grader: str = OWN) -> dict[str, Any]:
    """What --json prints."""
    least, most = completion(run, grader)
    climbs = []
    for climb in run.climbs:
        result = score(climb, run.rules, grader)
        climbs.append(
            {
                "ladder": climb.ladder,
                "repeat": climb.repeat,
                **vars(result),
                "outcomes": [level_outcome(climb, number, grader) for number in range(1, climb.levels + 1)],
                "attempts": [len(climb.at(number)) for number in range(1, climb.levels + 1)],
                "remark": remark(run, climb, grader),
            }
        )
    return {
        "run": str(path),
        "completion": least,
        "completion_at_most": most,
        "agent": run.agent.name,
        "grader": grader,
        "judge": run.graders[grader].judge,
        "rules": run.rules.model_dump(),
        "spent": vars(run.spent),
        "climbs": climbs,
        "links": [{**vars(test), "finding": test.finding} for test in link_tests(run)],
    }
