"""Results in the one shape that reports work from, whether they came from a run or from a CSV."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

HELD_OUT = "held-out"
BASELINES = ("reference", "solve", "idle")
"""Agents that know the answer or do nothing. They test a ladder, and say nothing of how hard it is."""


class Setup(NamedTuple):
    """All that a score depends on besides the ladders. Results are pooled only when it is the same."""

    name: str
    trial: int = 1
    harness: str = ""
    model: str = ""
    variant: str = ""
    """A short hash of whatever else tells two agents of one name apart: the command, the step limit, the personas."""
    suite: str = ""
    judge: str = ""
    direct: bool = False
    from_level: int = 1
    memory: str = "ladder"
    feedback: str = "sections"
    turns: int | None = None
    stakeholder: str = ""
    minutes: float | None = None

    @property
    def conditions(self) -> tuple[str, str, bool, int]:
        """What two scores must share for one to be set against the other."""
        return self.suite, self.judge, self.direct, self.from_level

    @property
    def terms(self) -> str:
        """Its trial, suite and judge, in words."""
        parts = [f"Trial {self.trial}", self.suite and f"{self.suite} suite", self.judge and f"judge {self.judge}"]
        return " · ".join(filter(None, parts))


class Facts(NamedTuple):
    """What is known of one ladder."""

    levels: int
    """How many there were to clear."""
    group: str
    """Its cluster: ladders of one group are not independent."""
    version: str = ""
    domain: str = ""
    language: str = ""
    reuses: tuple[tuple[str, ...], ...] = ()
    """For each level that there was to clear, its kinds of reuse."""


class Result(NamedTuple):
    """One climb of one ladder."""

    repeat: int
    cleared: int
    most: int
    """What `cleared` could still become, once every level is graded and attempted."""
    cost_usd: float | None = None
    hours: float | None = None
    run: str = ""
    """The folder of its run, if it is ours."""
    repeat_in_run: int = 0
    """Its number there, which `repeat` no longer is once runs are pooled."""


@dataclass
class Config:
    """One agent under one set of rules, with each ladder's repeats."""

    setup: Setup
    facts: dict[str, Facts] = field(default_factory=dict)
    results: dict[str, list[Result]] = field(default_factory=dict)
    label: str = ""
    """The name, and whatever tells it from the report's other configurations of that name and trial."""
    edition: int = 1
    """Numbers the sets of ladders whose versions conflict."""

    @cached_property
    def repeats(self) -> tuple[int, int]:
        """The fewest and the most repeats that a ladder has."""
        counts = list(map(len, self.results.values()))
        return min(counts), max(counts)

    @property
    def levels(self) -> range:
        """The numbers of the levels that there were to clear."""
        first = self.setup.from_level
        return range(first, first + max(facts.levels for facts in self.facts.values()))
