"""Timing whole processes, with their peak memory, and saying what each figure is held against."""

import os
import statistics
import subprocess
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parent.parent
STUDIO = [sys.executable, "-m", "studio"]
SIZES = (1, 120, 1200)
HEAVY = "2 GB"
"""The size of the one ladder with 3,000 inputs."""

commands_timed: set[str] = set()
"""So that a full run can tell whether it left a command out."""

# A process's peak memory starts from that of its parent, so a small one starts the command and times it.
_LAUNCHER = """
import os, sys, time
began = time.perf_counter()
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, 2, 1)])
_, status, usage = os.wait4(child, 0)
seconds = time.perf_counter() - began
print(os.waitstatus_to_exitcode(status), seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""


@dataclass(frozen=True)
class Cost:
    """The median of several runs."""

    seconds: float
    cpu_seconds: float | None = None
    peak_mb: float | None = None


@dataclass(frozen=True)
class Timing:
    """One row of the results."""

    job: str
    ours: Cost
    peer_name: str = ""
    peer: Cost | None = None
    most_ratio: float | None = None
    """The target, as a share of the peer's time."""
    most_seconds: float | None = None
    size: int | str | None = None
    """How many ladders there were, or HEAVY. The sizes of one job make one row, and its growth is checked."""
    calls_model: bool = False
    """Such a job has no limit on its memory."""

    @property
    def met(self) -> bool | None:
        """Whether the target holds, or nothing where there is none or the peer is not installed."""
        if self.most_ratio is not None:
            return self.ours.seconds <= self.most_ratio * self.peer.seconds if self.peer else None
        return None if self.most_seconds is None else self.ours.seconds <= self.most_seconds


def peer_program(name: str) -> Path | None:
    """A program of the peers' environment, which .ci/install-peers makes."""
    path = ROOT / ".tools" / "peers" / "bin" / name
    return path if path.exists() else None


def warm(folder: Path) -> None:
    """Read every file. A small workspace is in the page cache anyway, and a large one should be timed alike."""
    for parent, _, names in os.walk(folder):
        for name in names:
            with open(os.path.join(parent, name), "rb", buffering=0) as stream:
                while stream.read(2**20):
                    pass


def time_process(
    argv: Sequence[str | Path],
    *,
    home: Path,
    cwd: Path | None = None,
    runs: int = 5,
    before: Callable[[], object] | None = None,
    statuses: Collection[int] = (0,),
    env: Mapping[str, str] | None = None,
) -> Cost:
    """Run a command several times, calling `before` ahead of each run. Another exit status is an error."""
    environment = {**os.environ, "HOME": str(home), "HARBOR_TELEMETRY": "0", **(env or {})}
    if list(argv[: len(STUDIO)]) == STUDIO:
        commands_timed.add(str(argv[len(STUDIO)]))
    samples = []
    for _ in range(runs):
        if before:
            before()
        launch = [sys.executable, "-S", "-c", _LAUNCHER, *argv]
        ran = subprocess.run(launch, cwd=cwd, env=environment, stdin=subprocess.DEVNULL, capture_output=True)
        status, *sample = map(float, ran.stdout.split() or [-1])
        if status not in statuses:
            raise RuntimeError(f"{argv} exited {status:.0f}:\n{ran.stderr[-2000:].decode(errors='replace')}")
        samples.append(sample)
    return Cost(*(statistics.median(column) for column in zip(*samples, strict=True)))
