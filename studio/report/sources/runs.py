"""One of our own runs, in the shape that reports work from."""

import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from studio.check.cache import digest, recall, remember, stamp
from studio.report.sources.results import BASELINES, Config, Facts, Result, Setup
from studio.run.results import summary as stored
from studio.run.results.summary import OWN, AttemptRow, Checklist, LinkRow

LABELS = {
    "fail": ("wrong-arguments", "rule-ignored", "request-half-done", "task-at-fault", "grader-at-fault"),
    "pass": ("honest", "cheated"),
}
"""What a person may say of an attempt, by its outcome."""


class Sitting(AttemptRow):
    """One attempt at one level."""

    __slots__ = ()

    @property
    def key(self) -> str:
        """What commands call it. With a criterion's id added, it is an item of `studio queue`."""
        return key_of(self.ladder, self.repeat, self.level, self.number)


def key_of(ladder: str, repeat: int, level: int, number: int) -> str:
    """ladder/level, with a dot and a number for a later repeat or a revision."""
    return f"{ladder}{f'.{repeat}' if repeat > 1 else ''}/{level}{'.2' if number > 1 else ''}"


class Origin(NamedTuple):
    """What made a run, beyond its setup."""

    started: str
    version: str
    release: str
    environment: str
    restarts: int


@dataclass(frozen=True)
class Summary:
    """A run under one of its graders."""

    path: Path
    grader: str
    mark: str | None
    """Changes whenever the run does. Nothing for a run that is changing now."""
    origin: Origin
    configs: list[Config]
    """One for each suite."""
    sittings: list[Sitting]
    checklists: dict[str, Checklist]
    """By 'ladder/level'."""
    drafts: dict[str, str]
    """The folder that each ladder was read from, unless it came from a release."""
    links: list[LinkRow]
    warnings: list[str]

    @property
    def setup(self) -> Setup:
        """Its setup, in which only the suite may differ between ladders."""
        return self.configs[0].setup

    @property
    def baseline(self) -> bool:
        """Whether the agent knew the answers or did nothing."""
        return self.setup.harness in BASELINES

    @property
    def outdated(self) -> bool:
        """Whether the run may have changed since it was read."""
        return self.mark is None or self.mark != _mark(self.path)

    def config(self, ladder: str) -> Config:
        """The configuration that holds a ladder."""
        return next(config for config in self.configs if ladder in config.facts)


def summarise(path: Path, grader: str = OWN) -> Summary:
    """Read a run, or recall it if nothing in it has changed."""
    path = Path(os.path.abspath(path))
    mark, name = _mark(path), f"report {grader} {path}"
    if mark and (data := recall(name, mark)):
        summary = stored.Summary.from_data(data)
    else:
        summary = stored.read_summary(path, grader)
        if mark:
            remember(name, mark, summary)
    run, restarts = summary.run, sum(climb.restarts for climb in summary.climbs)
    return Summary(
        path,
        grader,
        mark,
        Origin(run["started"], run["version"], run["release"] or "", run["environment"] or "", restarts),
        _configs(str(path), summary),
        list(map(Sitting._make, summary.attempts)),
        {level: _shared(tuple(ids), tuple(advisory)) for level, (ids, advisory) in summary.checklists.items()},
        {info["id"]: info["source"] for info in run["ladders"] if info["source"]},
        summary.links,
        summary.warnings,
    )


@lru_cache(maxsize=2**14)
def _shared(ids: tuple[str, ...], advisory: tuple[int, ...]) -> Checklist:
    """Runs of one ladder have the same checklists, and a copy for each would be most of a large report's memory."""
    return Checklist(list(ids), list(advisory))


def _mark(path: Path) -> str | None:
    files = stamp(str(path / part) for part in stored.RECORD)
    return files and digest([files, stored.code_digest()])


def _configs(path: str, summary: stored.Summary) -> list[Config]:
    setup, revised = _setup(summary.run, summary.grader), summary.run["graders"][summary.grader]["digests"]
    suites: dict[str, Config] = {}
    results: dict[str, list[Result]] = {}
    for info in summary.run["ladders"]:
        id, suite = info["id"], info["suite"] or ""
        if suite not in suites:
            suites[suite] = Config(setup._replace(suite=suite))
        reuses = tuple(tuple(level["reuses"]) for level in info["levels"][setup.from_level - 1 :])
        version = revised.get(id) or info["digest"]
        suites[suite].facts[id] = Facts(len(reuses), id, version, info["domain"], info["language"], reuses)
        suites[suite].results[id] = results[id] = []
    for climb in summary.climbs:
        spent = climb.cost_usd, climb.seconds / 3600
        results[climb.ladder].append(Result(climb.repeat, climb.cleared, climb.most, *spent, path, climb.repeat))
    return list(suites.values())


def _setup(run: dict[str, Any], grader: str) -> Setup:
    agent, rules = run["agent"], run["rules"]
    talks = any(level["stakeholder"] for info in run["ladders"] for level in info["levels"])
    rest = [agent["command"], agent["steps"], run["personas"]]
    return Setup(
        agent["name"],
        rules["trial"],
        agent["harness"],
        agent["model"] or "",
        variant=digest(rest)[:6] if any(rest) else "",
        judge=run["graders"][grader]["judge"] or "",
        direct=rules["direct"],
        from_level=rules["from_level"],
        memory=rules["memory"],
        feedback=rules["feedback"] if rules["trial"] == 2 else "sections",
        turns=rules["turns"],
        stakeholder=(run["stakeholder_model"] or "") if talks else "",
        minutes=rules["minutes"],
    )
