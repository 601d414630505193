"""What all proofs of one ladder share: the real runner, the files already read, and a scratch folder."""

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import TypeVar

from studio.base.files import Tree
from studio.base.text import shorten
from studio.evidence.document import Document
from studio.evidence.folder import Folder, Parses
from studio.grade.verdict import CriterionGrade, Judge, Verdict
from studio.ladder.ladder import Ladder, Level
from studio.ladder.state import removed_by
from studio.prove.saving import save
from studio.run.agents.scripted import Reference, Solve
from studio.run.protocol import Agent, Environment, Task, Work
from studio.run.record import Contestant, Rules
from studio.run.rehearse import rehearse
from studio.run.store import Store
from studio.sandbox.sandbox import Sandbox

T = TypeVar("T")
R = TypeVar("R")

SCRIPT_SECONDS = 120.0
_MOST_SCRIPTS = 4
_PROVER = Contestant(name="prove", harness="prove")


@dataclass(frozen=True)
class Run:
    """One level of a climb."""

    number: int
    grades: Sequence[CriterionGrade]
    """By code alone, in the checklist's order."""
    start: Folder
    answer: Folder
    stopped: str | None
    message: str
    seconds: float

    @property
    def undecided(self) -> bool:
        """Whether a criterion that gates was left for a judge, a person or a sandbox."""
        return any(grade.verdict is Verdict.UNKNOWN and not grade.advisory for grade in self.grades)

    @property
    def last_words(self) -> str:
        """The end of what a script that failed printed."""
        return shorten(" ".join(self.message.strip().splitlines()[-2:]), 200)


@dataclass(frozen=True)
class Climbed:
    """A climb's levels, by number, and why it ended early if it did."""

    runs: dict[int, Run]
    halted: str = ""


@dataclass
class Stage:
    """One ladder being proved."""

    ladder: Ladder
    scratch: Path
    sandbox: Sandbox | None
    judge: Judge | None
    tick: Callable[[], None] = lambda: None
    """Called before each piece of work, so that the user can stop the proof at any time."""
    parses: Parses = field(default_factory=Parses)
    _numbers: "count[int]" = field(default_factory=count)

    @cached_property
    def _store(self) -> Store:
        return Store(self.scratch / "objects")

    def each(self, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """Do jobs that mostly wait for scripts, side by side. With a judge they take turns, as its budget does."""
        if self.judge or not self.sandbox or len(items) < 2:
            return list(map(work, items))
        pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_SCRIPTS) + 1)
        try:
            return list(pool.map(work, items))
        finally:
            pool.shutdown(cancel_futures=True)

    def climb(self, first: int, last: int, agents: Mapping[int, Agent] | None = None) -> Climbed:
        """Attempt some levels whatever the verdicts. The reference does those below, and those with no agent."""
        self.tick()
        rules, agent = Rules(direct=True, from_level=first), _ByLevel(agents or {})
        with rehearse(
            self.ladder,
            agent,
            rules,
            sandbox=self.sandbox,
            parses=self.parses,
            store=self._store,
            last=last,
        ) as done:
            runs = {}
            for attempt in done.climb.attempts:
                # A climb that halts is never graded, though the levels below were handed in.
                grade = (attempt if attempt.grade() else done.marker.mark(attempt)).grade()
                folders, turn = (done.folder(attempt.start), done.folder(attempt.state)), attempt.turns[-1]
                grades = grade.criteria if grade else ()
                runs[attempt.level] = Run(attempt.level, grades, *folders, turn.stopped, turn.message, turn.seconds)
            return Climbed(runs, done.climb.halted or "")

    def folder(self, tree: Tree, apps: Mapping[str, Path]) -> Folder:
        """Files as evidence."""
        return Folder(tree, apps, parses=self.parses)

    def written(self, content: bytes) -> Path:
        """A new scratch file."""
        path = self.scratch / str(next(self._numbers))
        path.write_bytes(content)
        return path

    def saved(self, document: Document, original: Path) -> Path:
        """A changed document as a real file. One that cannot be written is an empty file."""
        save(document, original, path := self.written(b""))
        return path


@dataclass(frozen=True)
class Script:
    """Runs the solve script, on a folder in which some files may be replaced or gone for as long as it runs."""

    instead: Tree = field(default_factory=dict)
    without: Sequence[str] = ()
    originals: Tree = field(default_factory=dict)
    """What to put back afterwards, so that only the script's own answer can change a verdict."""
    seconds: float = SCRIPT_SECONDS
    env: Mapping[str, str] = field(default_factory=dict)
    contestant: Contestant = _PROVER

    def work(self, task: Task, environment: Environment) -> Work:
        environment.lay(self.instead, self.without)
        work = Solve(self.env).work(replace(task, seconds=min(task.seconds, self.seconds)), environment)
        own = {*task.level.reference, *removed_by(task.level, self.originals)}
        environment.lay({name: self.originals[name] for name in (*self.instead, *self.without) if name not in own})
        return work


@dataclass(frozen=True)
class Handing:
    """Hands in some files, and makes the calls to the apps that a level records, or none."""

    files: Tree
    calls: Level | None
    contestant: Contestant = _PROVER

    def work(self, task: Task, environment: Environment) -> Work:
        environment.lay(self.files, removed_by(task.level, task.files))
        if environment.apps and self.calls:
            environment.apps.replay_reference(self.calls)
        return Work()


@dataclass(frozen=True)
class _ByLevel:
    agents: Mapping[int, Agent]
    contestant: Contestant = _PROVER

    def work(self, task: Task, environment: Environment) -> Work:
        return self.agents.get(task.level.number, Reference()).work(task, environment)
