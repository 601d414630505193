"""Timing whole processes, with their peak memory, and saying what each figure is held against."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parent.parent
STUDIO = [sys.executable, "-m", "studio"]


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
    samples = []
    for _ in range(runs):
        if before:
            before()
        with tempfile.TemporaryFile() as output:
            began = time.perf_counter()
            process = subprocess.Popen(
                argv, cwd=cwd, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - began
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode not in statuses:
                output.seek(0)
                raise RuntimeError(
                    f"{argv} exited {process.returncode}:\n{output.read()[-2000:].decode(errors='replace')}"
                )
        samples.append((seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return Cost(*(statistics.median(column) for column in zip(*samples, strict=True)))
