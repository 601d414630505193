"""Doing a proof's work side by side, since much of it waits for the sandbox, and stopping all of it at once."""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache, partial
from typing import Self, TypeVar

from studio.base.errors import Cancelled

T = TypeVar("T")
R = TypeVar("R")

_MOST_CORES = 4
_SWITCH_SECONDS = 0.0002
"""How long a thread that computes keeps one that copies files waiting, at each of its many system calls."""


class Jobs:
    """The threads of one proof. Leaving its `with` block stops whatever still runs."""

    def __init__(self, *, parallel: bool = False, on_tick: Callable[[], None] = lambda: None) -> None:
        self.stop = threading.Event()
        self._on_tick = on_tick
        self._owner = threading.current_thread()
        self._pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_CORES) + 2) if parallel else None
        self._switch_seconds = sys.getswitchinterval()

    def __enter__(self) -> Self:
        if self._pool:
            sys.setswitchinterval(_SWITCH_SECONDS)
        return self

    def __exit__(self, *error: object) -> None:
        self.stop.set()
        if self._pool:
            sys.setswitchinterval(self._switch_seconds)
            self._pool.shutdown(cancel_futures=True)

    def tick(self) -> None:
        """Call before each piece of work. It raises `Cancelled` once the user has stopped the proof."""
        if self.stop.is_set():
            raise Cancelled
        if threading.current_thread() is self._owner:
            self._on_tick()

    def start(self, work: Callable[[], R]) -> Callable[[], R]:
        """Begin a job, and give the function that waits for its result. With no threads, that function does the job."""
        return cache(partial(self._finish, self._pool.submit(work), work) if self._pool else work)

    def each(self, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """The result for each item, in order."""
        if not self._pool:
            return list(map(work, items))
        # The pool takes jobs from the front, so one that waits helps from the back.
        started = [self.start(partial(work, item)) for item in items]
        return [result() for result in reversed(started)][::-1]

    def _finish(self, future: Future[R], work: Callable[[], R]) -> R:
        # Jobs start jobs. If they only waited for them, all the threads could end up waiting.
        if threading.current_thread() is not self._owner and future.cancel():
            self.tick()
            return work()
        while not wait([future], 0.1).done:
            self.tick()
        return future.result()
