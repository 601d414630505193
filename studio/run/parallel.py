"""Two ways to work on many things at once: threads for what waits, and processes for what computes."""

import os
import signal
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from typing import Any, TypeVar

from studio.base.errors import Cancelled, StudioError, Unfinished

T = TypeVar("T")
R = TypeVar("R")

_STOP_SECONDS = 10.0
_WORTH_A_PROCESS = 4
"""How many ladders it takes to repay starting one."""


def in_threads(work: Callable[[T], object], items: Sequence[T], jobs: int, stop: threading.Event) -> None:
    """Work on each item. The first error, or Ctrl-C, sets `stop`; that error or `Cancelled` is then raised."""
    waiting = deque(items)
    errors: list[BaseException] = []

    def serve() -> None:
        while not stop.is_set():
            try:
                item = waiting.popleft()
            except IndexError:
                return
            try:
                work(item)
            except BaseException as error:
                errors.append(error)
                stop.set()

    # Daemons, so that stopping need not wait for a model that is slow to reply.
    workers = [threading.Thread(target=serve, daemon=True) for _ in range(min(jobs, len(items)))]
    try:
        for worker in workers:
            worker.start()
        for worker in workers:
            while worker.is_alive() and not stop.is_set():
                worker.join(0.1)
    except KeyboardInterrupt:
        stop.set()
    for worker in filter(threading.Thread.is_alive, workers):
        worker.join(_STOP_SECONDS / len(workers))
    if stop.is_set():
        raise next((error for error in errors if not isinstance(error, Cancelled)), Cancelled())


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
        raise Unfinished("One of the processes was killed.", "Try again with fewer --jobs.") from error
    finally:
        end.send(None)
        pool.shutdown(cancel_futures=True)
        scratch.cleanup()


_work: Callable[[int], Any]


def _start_process(
    work: Callable[[int], Any], has_ended: Callable[[float], bool], stop: threading.Event, scratch: str
) -> None:
    """Leave Ctrl-C to the parent, stop when it says so, and die with it."""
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
