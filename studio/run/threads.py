"""Climbing many ladders at once, where the time goes on waiting for models and commands."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import TypeVar

from studio.base.errors import Cancelled

T = TypeVar("T")

_STOP_SECONDS = 10.0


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
