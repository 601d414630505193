"""Spreading work that computes over several processes."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator, Sequence
from typing import Any, TypeVar

from studio.base.errors import StudioError, Unfinished

T = TypeVar("T")
R = TypeVar("R")

_WORTH_A_PROCESS = 4
"""How many ladders it takes to repay starting one."""
PROCESSES = min(os.cpu_count() or 1, 4)
"""How many a command asks for. Each takes up to about 100 MB."""


def usable_processes(wanted: int, items: int) -> int:
    """How many processes `in_processes` would use. It forks, which is safe only on Linux and with no other thread."""
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    return max(min(wanted, items // _WORTH_A_PROCESS), 1) if can_fork else 1


def in_processes(
    work: Callable[[T], R], items: Sequence[T], processes: int, stop: threading.Event | None = None
) -> Generator[R, None, None]:
    """The result for each item, in order. When no more are wanted, each process's copy of `stop` is set."""
    if (processes := usable_processes(processes, len(items))) == 1:
        yield from map(work, items)
        return
    import multiprocessing
    import tempfile
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    ended, end = multiprocessing.Pipe(duplex=False)
    # A process ends without running its finalizers, so its temporary files go where we can tidy them.
    scratch = tempfile.TemporaryDirectory(prefix="studio-", ignore_cleanup_errors=True)
    start = (lambda index: work(items[index]), ended.poll, stop or threading.Event(), scratch.name)
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), _start_process, start)
    try:
        # Ctrl-C waits until the processes are ready to ignore it.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            results = pool.map(_work_on, range(len(items)))
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        yield from results
    except BrokenProcessPool as error:
        raise Unfinished(
            "One of the processes was killed.", "It may have run out of memory. Name fewer ladders, or lower --jobs."
        ) from error
    finally:
        end.send(None)
        pool.shutdown(cancel_futures=True)
        scratch.cleanup()


_work: Callable[[int], Any]


def _start_process(
    work: Callable[[int], Any], has_ended: Callable[[float], bool], stop: threading.Event, scratch: str
) -> None:
    """Leave Ctrl-C to the parent, stop when it says so, and die with it."""
    import tempfile

    global _work
    _work, tempfile.tempdir, parent = work, scratch, os.getppid()
    # A handler, since the commands that it starts would inherit SIG_IGN.
    signal.signal(signal.SIGINT, lambda number, frame: None)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])

    def watch() -> None:
        while os.getppid() == parent:
            if has_ended(0.1):
                stop.set()
                time.sleep(0.1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _work_on(index: int) -> Any:
    try:
        return _work(index)
    except StudioError as error:
        # A subclass may have arguments of its own, and could not then be unpickled.
        kind = next(each for each in type(error).__mro__ if each.__module__ == StudioError.__module__)
        raise kind(error.message, error.hint) from None
