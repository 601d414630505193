"""A run without its reasons and snapshots: all that commands print and reports count.

A run keeps its own in summary.json, sealed with the record and the code that it was made from. Reading that file
imports no model, which is most of what makes a report quick.
"""

import hashlib
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from studio import __version__
from studio.base.files import write_atomic

OWN = "run"
"""The name of the grader that gated the run, beside those that `regrade` adds."""
RECORD = ("run.json", "climbs", "forks", "verdicts")
"""The file and the folders that a summary is made from."""
MET, UNMET, UNKNOWN = "+", "-", "?"
_FILE = "summary.json"


class ClimbRow(NamedTuple):
    """One repeat of one ladder. The fields from `standing` to `resumable` are those of `score.Score`."""

    ladder: str
    repeat: int
    standing: str
    cleared: int
    most: int
    levels: int
    rerun: str
    resumable: bool
    outcomes: list[str | None]
    """For each level of the ladder. None where it was not reached."""
    attempts: list[int]
    """How many were made at each level."""
    remark: str
    """Where and why it stopped."""
    cost_usd: float | None
    seconds: float
    restarts: int


class AttemptRow(NamedTuple):
    """One attempt at one level."""

    ladder: str
    repeat: int
    level: int
    number: int
    outcome: str
    verdicts: str
    """`MET`, `UNMET` or `UNKNOWN` for each line of the level's checklist. Empty until it is graded."""
    turns: list[tuple[bool, float | None]]
    """With a stakeholder: whether every typed check was met after each turn, and what the turn cost."""


class Checklist(NamedTuple):
    """A level's criteria, in the rubric's order."""

    ids: list[str]
    advisory: list[int]
    """The indexes of those that do not gate."""


class LinkRow(NamedTuple):
    """What a test of links found at one level. See `links.LinkTest`."""

    ladder: str
    level: int
    kinds: list[str]
    pairs: int
    with_memory: int
    without: int
    chance: float
    finding: str


class Pending(NamedTuple):
    """What is still open."""

    resumable: bool
    """Whether resuming could take the run, or its test of links, any further."""
    waits: list[str]
    """What the unknown verdicts of ungraded levels wait for, as values of `verdict.Waits`."""
    halted_forks: list[str]
    """Why tries without memory stopped short."""


class Summary(NamedTuple):
    """A run under one of its graders."""

    run: dict[str, Any]
    """What run.json holds."""
    grader: str
    climbs: list[ClimbRow]
    attempts: list[AttemptRow]
    checklists: dict[str, Checklist]
    """By 'ladder/level'."""
    links: list[LinkRow]
    pending: Pending
    warnings: list[str]

    @classmethod
    def from_data(cls, data: list[Any]) -> "Summary":
        """A summary that has been through JSON."""
        run, grader, climbs, attempts, checklists, links, pending, warnings = data
        return cls(
            run,
            grader,
            list(map(ClimbRow._make, climbs)),
            list(map(AttemptRow._make, attempts)),
            {level: Checklist(*each) for level, each in checklists.items()},
            list(map(LinkRow._make, links)),
            Pending(*pending),
            warnings,
        )


def read_summary(path: Path, grader: str = OWN) -> Summary:
    """The summary of the run in a folder: the stored one if its seal holds, or else one made from the record."""
    if grader == OWN:
        with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
            head, _, body = (path / _FILE).read_bytes().partition(b"\n")
            if head == _head(fingerprint(path), body):
                return Summary.from_data(json.loads(body.removesuffix(b"}")))
    from studio.run.storage.folder import RunFolder

    return RunFolder(path).summarise(grader)


def store_summary(path: Path, summary: Summary, made_from: str) -> None:
    """Keep a summary, unless the record's `fingerprint` has changed while it was being made."""
    if fingerprint(path) == made_from:
        body = json.dumps(summary, separators=(",", ":")).encode() + b"}"
        write_atomic(path / _FILE, _head(made_from, body) + b"\n" + body, durable=False)


def fingerprint(path: Path) -> str:
    """A digest of every byte of a run's record."""
    header, *folders = RECORD
    names = [f"{each}/{name}" for each in folders if (path / each).is_dir() for name in os.listdir(path / each)]
    return _digest(path, [header, *sorted(name for name in names if name.endswith(".json"))])


@cache
def code_digest() -> str:
    """A digest of the code that decides what a summary says. New code must not be answered with old results."""
    package = Path(__file__).parent.parent
    specs = map(find_spec, ("studio.grade.verdict", "studio.llm.family"))
    files = [*sorted(package.rglob("*.py")), *(Path(spec.origin) for spec in specs if spec and spec.origin)]
    return __version__ + _digest(package.parent, (file.relative_to(package.parent).as_posix() for file in files))


def _digest(folder: Path, names: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for name in names:
        with open(os.path.join(folder, name), "rb", buffering=0) as stream:
            data = stream.read()
        digest.update(b"%s\0%d\0" % (os.fsencode(name), len(data)))
        digest.update(data)
    return digest.hexdigest()


def _head(made_from: str, body: bytes) -> bytes:
    """The file's first line. The seal is over the rest as it is written, so checking it parses nothing."""
    seal = hashlib.sha256(f"{code_digest()} {made_from} ".encode() + body).hexdigest()
    return f'{{"format": 1, "seal": "{seal}", "summary":'.encode()
