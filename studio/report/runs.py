"""Our own runs as results."""

from pathlib import Path

from studio.check.cache import digest
from studio.report.results import Config, Facts, Result, Setup
from studio.run.record import Run
from studio.run.score import score


def configs_of(path: Path, run: Run, grader: str) -> list[Config]:
    """A run's results, with one configuration for each of its suites."""
    configs: dict[str, Config] = {}
    by_ladder = {}
    for info in run.ladders:
        suite = info.suite or ""
        by_ladder[info.id] = config = configs.setdefault(suite, Config(_setup(run, grader, suite)))
        levels = info.levels[run.rules.from_level - 1 :]
        reuses = tuple(tuple(map(str, level.reuses)) for level in levels)
        version = run.digest(info.id, grader)
        config.facts[info.id] = Facts(len(levels), info.id, version, info.domain, info.language, reuses)
    for climb in run.climbs:
        result = score(climb, run.rules, grader)
        by_ladder[climb.ladder].results.setdefault(climb.ladder, []).append(
            Result(
                climb.repeat,
                result.cleared,
                result.most,
                climb.usage.cost_usd,
                climb.seconds / 3600,
                str(path),
                climb.name,
            )
        )
    return list(configs.values())


def _setup(run: Run, grader: str, suite: str) -> Setup:
    agent, rules = run.agent, run.rules
    talks = any(level.stakeholder for info in run.ladders for level in info.levels)
    rest = [agent.command, agent.steps, run.personas]
    return Setup(
        agent.name,
        rules.trial,
        agent.harness,
        agent.model or "",
        digest(rest)[:6] if any(rest) else "",
        suite,
        run.graders[grader].judge or "",
        rules.direct,
        rules.from_level,
        rules.memory,
        rules.feedback if rules.trial == 2 else "sections",
        rules.turns,
        (run.stakeholder_model or "") if talks else "",
        rules.minutes,
    )
