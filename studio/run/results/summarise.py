"""Making a run's summary, with one climb in memory at a time."""

from collections.abc import Iterable, Iterator

from studio.base.text import count
from studio.grade.verdict import Outcome, Verdict
from studio.run.results.links import LinkTally, has_work_left
from studio.run.results.score import Score, Standing, level_outcome, score
from studio.run.results.summary import MET, UNKNOWN, UNMET, AttemptRow, Checklist, ClimbRow, LinkRow, Pending, Summary
from studio.run.storage.record import OWN, Attempt, Climb, Rules, Run

_SIGNS = {Verdict.MET: MET, Verdict.UNMET: UNMET, Verdict.UNKNOWN: UNKNOWN}


def summarise(run: Run, climbs: Iterable[Climb], grader: str = OWN) -> Summary:
    """The summary of a run's header and its climbs."""
    run.require_grader(grader)
    rows, attempts, tally, resumable = [], [], LinkTally(run), False
    checklists: dict[str, Checklist] = {}
    waits: set[str] = set()
    halted: set[str] = set()
    for climb in climbs:
        rows.append(_climb_row(climb, run.rules, grader))
        for attempt in climb.attempts:
            attempts.append(_attempt_row(climb, attempt, grader))
            if (level := f"{climb.ladder}/{attempt.level}") not in checklists and (grade := attempt.grade(grader)):
                advisory = [at for at, each in enumerate(grade.criteria) if each.advisory]
                checklists[level] = Checklist([each.id for each in grade.criteria], advisory)
        tally.add(climb)
        resumable = resumable or (grader == OWN and has_work_left(run, climb))
        waits.update(_waits(climb, grader))
        halted.update(fork.halted for fork in climb.forks if fork.halted)
    links = [LinkRow(**vars(test), finding=test.finding) for test in tally.tests()]
    pending = Pending(resumable, sorted(waits), sorted(halted))
    warnings = list(_warnings(run, grader, rows))
    return Summary(run.model_dump(mode="json"), grader, rows, attempts, checklists, links, pending, warnings)


def _climb_row(climb: Climb, rules: Rules, grader: str) -> ClimbRow:
    result, numbers = score(climb, rules, grader), range(1, climb.levels + 1)
    return ClimbRow(
        climb.ladder,
        climb.repeat,
        **vars(result),
        outcomes=[level_outcome(climb, number, grader) for number in numbers],
        attempts=[len(climb.at(number)) for number in numbers],
        remark=_remark(climb, result, rules.from_level + result.cleared, grader),
        cost_usd=climb.usage.cost_usd,
        seconds=climb.seconds,
        restarts=climb.restarts,
    )


def _remark(climb: Climb, result: Score, level: int, grader: str) -> str:
    """Where and why a climb stopped. `level` is the first that it has not cleared."""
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


def _attempt_row(climb: Climb, attempt: Attempt, grader: str) -> AttemptRow:
    grade = attempt.grade(grader)
    criteria = grade.criteria if grade else ()
    turns = [
        (
            all(each.advisory or turn.checks.get(each.id, Verdict.MET) is Verdict.MET for each in criteria),
            turn.usage.cost_usd,
        )
        for turn in attempt.turns
        # Turns are checked only as the run goes, so another grader has no say on them.
        if turn.checks and criteria and grader == OWN
    ]
    outcome = grade.outcome if grade else Outcome.UNGRADED
    signs = "".join([_SIGNS[each.verdict] for each in criteria])
    return AttemptRow(climb.ladder, climb.repeat, attempt.level, attempt.number, outcome.value, signs, turns)


def _waits(climb: Climb, grader: str) -> Iterator[str]:
    for attempt in (attempt for each in (climb, *climb.forks) for attempt in each.attempts):
        if (grade := attempt.grade(grader)) and grade.outcome is Outcome.UNGRADED:
            yield from (each.waits for each in grade.criteria if each.waits)


def _warnings(run: Run, grader: str, rows: list[ClimbRow]) -> Iterator[str]:
    yield from run.family_warnings(grader)
    if reruns := sum(bool(row.rerun) for row in rows):
        yield f"A changed verdict would have changed what came next in {count(reruns, 'climb')}; rerun those."
    if grader == OWN and (others := [name for name in run.graders if name != OWN]):
        yield f"These are the run's own verdicts. It was also regraded as: {', '.join(others)}."
