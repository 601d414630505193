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

PATIENCE = 60


class Terminal:
    """The other end of a running program's terminal."""

    def __init__(self, descriptor: int, process: subprocess.Popen[bytes]) -> None:
        self.descriptor, self.process = descriptor, process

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
    process = subprocess.Popen(argv, cwd=cwd, env={**os.environ, **wanted}, stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)
    try:
        yield Terminal(ours, process)
    finally:
        process.kill()
        process.wait()
        os.close(ours)
