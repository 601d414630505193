"""Reading a run's record in full, and keeping what `runs.Summary` is made from, as plain data."""

import gc
from pathlib import Path
from typing import Any

from studio.base.text import count
from studio.check.cache import digest
from studio.grade.verdict import Outcome, Verdict
from studio.report.results import Facts, Setup
from studio.report.runs import MET, UNKNOWN, UNMET, Checklist, Link, Origin, Sitting
from studio.run.folder import read_run
from studio.run.links import link_tests
from studio.run.plan import family_warnings
from studio.run.queue import require_grader
from studio.run.record import OWN, Run
from studio.run.score import score

_SIGNS = {Verdict.MET: MET, Verdict.UNMET: UNMET, Verdict.UNKNOWN: UNKNOWN}


def boil(path: Path, grader: str) -> dict[str, Any]:
    """A run under one of its graders."""
    # A record is thousands of small objects and no cycles. Looking for cycles among them would double the time.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return _boiled(read_run(path), grader)
    finally:
        if collecting:
            gc.enable()


def _boiled(run: Run, grader: str) -> dict[str, Any]:
    require_grader(run, grader)
    results: dict[str, list[Any]] = {info.id: [] for info in run.ladders}
    reruns = 0
    for climb in run.climbs:
        result = score(climb, run.rules, grader)
        reruns += bool(result.rerun)
        row = climb.repeat, result.cleared, result.most, climb.usage.cost_usd, climb.seconds / 3600
        results[climb.ladder].append(row)
    suites: dict[str, dict[str, Facts]] = {}
    for info in run.ladders:
        levels = info.levels[run.rules.from_level - 1 :]
        reuses = tuple(tuple(map(str, level.reuses)) for level in levels)
        facts = Facts(len(levels), info.id, run.digest(info.id, grader), info.domain, info.language, reuses)
        suites.setdefault(info.suite or "", {})[info.id] = facts
    setup, restarts = _setup(run, grader), sum(climb.restarts for climb in run.climbs)
    checklists: dict[str, Checklist] = {}
    return {
        "origin": Origin(run.started, run.version, run.release or "", run.environment or "", restarts),
        "configs": [
            (setup._replace(suite=suite), facts, {ladder: results[ladder] for ladder in facts})
            for suite, facts in suites.items()
        ],
        "sittings": _sittings(run, grader, checklists),
        "checklists": checklists,
        "drafts": {info.id: info.source for info in run.ladders if info.source},
        "links": [
            Link(test.ladder, test.level, test.pairs, test.with_memory, test.without, test.finding.value)
            for test in link_tests(run)
        ],
        "warnings": _warnings(run, grader, reruns),
    }


def _setup(run: Run, grader: str) -> Setup:
    agent, rules = run.agent, run.rules
    talks = any(level.stakeholder for info in run.ladders for level in info.levels)
    rest = [agent.command, agent.steps, run.personas]
    return Setup(
        agent.name,
        rules.trial,
        agent.harness,
        agent.model or "",
        variant=digest(rest)[:6] if any(rest) else "",
        judge=run.graders[grader].judge or "",
        direct=rules.direct,
        from_level=rules.from_level,
        memory=rules.memory,
        feedback=rules.feedback if rules.trial == 2 else "sections",
        turns=rules.turns,
        stakeholder=(run.stakeholder_model or "") if talks else "",
        minutes=rules.minutes,
    )


def _sittings(run: Run, grader: str, checklists: dict[str, Checklist]) -> list[Sitting]:
    sittings = []
    for climb in run.climbs:
        for attempt in climb.attempts:
            grade = attempt.grade(grader)
            criteria = grade.criteria if grade else ()
            if grade and (level := f"{climb.ladder}/{attempt.level}") not in checklists:
                advisory = [at for at, each in enumerate(criteria) if each.advisory]
                checklists[level] = Checklist([each.id for each in criteria], advisory)
            turns = [
                (
                    all(turn.checks.get(c.id, Verdict.MET) is Verdict.MET or c.advisory for c in criteria),
                    turn.usage.cost_usd,
                )
                for turn in attempt.turns
                # Turns are checked only as the run goes, so another grader has no say on them.
                if turn.checks and criteria and grader == OWN
            ]
            outcome = grade.outcome if grade else Outcome.UNGRADED
            signs = "".join([_SIGNS[each.verdict] for each in criteria])
            sittings.append(
                Sitting(climb.ladder, climb.repeat, attempt.level, attempt.number, outcome.value, signs, turns)
            )
    return sittings


def _warnings(run: Run, grader: str, reruns: int) -> list[str]:
    warnings = list(family_warnings(run, grader))
    if reruns:
        warnings.append(
            f"A changed verdict would have changed what came next in {count(reruns, 'climb')}; rerun those."
        )
    if grader == OWN and (others := [name for name in run.graders if name != OWN]):
        warnings.append(f"These are the run's own verdicts. It was also regraded as: {', '.join(others)}.")
    return warnings
