"""One of our runs, boiled down to what reports need. That is cached, since reading every verdict is the slow part."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from studio.check.cache import digest, recall, remember, stamp
from studio.report.kept import RECORD, kept_summary, makers
from studio.report.results import BASELINES, Config, Facts, Result, Setup

OWN = "run"
MET, UNMET, UNKNOWN = "+", "-", "?"
LABELS = {
    "fail": ("wrong-arguments", "rule-ignored", "request-half-done", "task-at-fault", "grader-at-fault"),
    "pass": ("honest", "cheated"),
}
"""What a person may say of an attempt, by its outcome."""


class Sitting(NamedTuple):
    """One attempt at one level."""

    ladder: str
    repeat: int
    level: int
    number: int
    outcome: str
    verdicts: str
    """A sign for each line of the level's checklist. Empty until it is graded."""
    turns: list[tuple[bool, float | None]]
    """With a stakeholder: whether every typed check was met after each turn, and what the turn cost."""

    @property
    def key(self) -> str:
        """What commands call it. With a criterion's id added, it is an item of `studio queue`."""
        return key_of(self.ladder, self.repeat, self.level, self.number)


def key_of(ladder: str, repeat: int, level: int, number: int) -> str:
    """ladder/level, with a dot and a number for a later repeat or a revision."""
    return f"{ladder}{f'.{repeat}' if repeat > 1 else ''}/{level}{'.2' if number > 1 else ''}"


class Checklist(NamedTuple):
    """A level's criteria, in the rubric's order."""

    ids: list[str]
    advisory: list[int]
    """The indexes of those that do not gate."""


class Origin(NamedTuple):
    """What made a run, beyond its setup."""

    started: str
    version: str
    release: str
    environment: str
    restarts: int


class Link(NamedTuple):
    """What a test of links found at one level."""

    ladder: str
    level: int
    pairs: int
    with_memory: int
    without: int
    finding: str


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
    links: list[Link]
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
    mark = _mark(path)
    name = f"report {grader} {path}"
    if (data := recall(name, mark) if mark else None) is None:
        if (data := kept_summary(path) if grader == OWN else None) is None:
            from studio.report.boiling import boil

            data = boil(path, grader)
        if mark:
            remember(name, mark, data)
    return Summary(
        path,
        grader,
        mark,
        Origin(*data["origin"]),
        [_config(str(path), *each) for each in data["configs"]],
        list(map(Sitting._make, data["sittings"])),
        {level: Checklist(*each) for level, each in data["checklists"].items()},
        data["drafts"],
        list(map(Link._make, data["links"])),
        data["warnings"],
    )


def _mark(path: Path) -> str | None:
    files = stamp(str(path / part) for part in RECORD)
    return files and _code() and digest([files, _code()])


def _config(path: str, setup: list[Any], facts: dict[str, Any], results: dict[str, Any]) -> Config:
    return Config(
        Setup(*setup),
        {ladder: Facts._make((*each[:-1], tuple(map(tuple, each[-1])))) for ladder, each in facts.items()},
        {ladder: [Result._make((*each, path, each[0])) for each in climbs] for ladder, climbs in results.items()},
    )


@cache
def _code() -> str | None:
    """New code must not be answered with old results."""
    return stamp(makers())
