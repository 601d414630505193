"""A program in a terminal of its own: keys go in, and we wait for text to come out."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from benchmarks.timing import Cost

PATIENCE = 60


class Terminal:
    """The other end of a running program's terminal."""

    def __init__(self, descriptor: int, process: subprocess.Popen[bytes], began: float) -> None:
        self.descriptor, self.process, self.began = descriptor, process, began

    def send(self, keys: str) -> None:
        """Type."""
        os.write(self.descriptor, keys.encode())

    def wait_for(self, text: str) -> None:
        """Read what is drawn until it holds this text."""
        drawn, deadline = b"", time.monotonic() + PATIENCE
        while text.encode() not in drawn:
            if not select.select([self.descriptor], [], [], max(deadline - time.monotonic(), 0))[0]:
                raise TimeoutError(f"'{text}' was never drawn. The last output was {drawn[-2000:]!r}")
            drawn += os.read(self.descriptor, 2**16)

    def time(self, keys: str, text: str) -> Cost:
        """From sending keys, or with none from the program's start, until a text is drawn. It needs Linux."""
        began, used = (time.perf_counter(), self._cpu_seconds()) if keys else (self.began, 0.0)
        self.send(keys)
        self.wait_for(text)
        seconds, used = time.perf_counter() - began, self._cpu_seconds() - used
        status = Path(f"/proc/{self.process.pid}/status").read_text(encoding="utf-8")
        return Cost(seconds, used, int(status.partition("VmHWM:")[2].split()[0]) / 1024)

    def _cpu_seconds(self) -> float:
        # The clock that clock_getcpuclockid(3) gives, which Python lacks. /proc counts only in steps of 10 ms.
        return time.clock_gettime(~self.process.pid << 3 | 2)

    def rest(self, seconds: float) -> None:
        """Let some time pass, dropping what is drawn."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            if select.select([self.descriptor], [], [], left)[0]:
                os.read(self.descriptor, 2**16)


@contextmanager
def in_terminal(argv: Sequence[str | Path], *, home: Path, cwd: Path) -> Iterator[Terminal]:
    """Start a program at 140x40. It is killed at the end, with no chance to tidy up."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 140, 0, 0))
    wanted = {"HOME": str(home), "TERM": "xterm-256color", "COLUMNS": "140", "LINES": "40", "STUDIO_LANGUAGE": "en"}
    began = time.perf_counter()
    process = subprocess.Popen(argv, cwd=cwd, env={**os.environ, **wanted}, stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)
    try:
        yield Terminal(ours, process, began)
    finally:
        process.kill()
        process.wait()
        os.close(ours)
