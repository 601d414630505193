"""Spreading work over processes."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
"""The built-in `map`, or one that gives the same results from other processes."""


@contextmanager
def workers(processes: int) -> Iterator[Map]:
    """A `map` that uses so many processes, or else this one if there are fewer than two."""
    if processes < 2:
        yield map
        return
    import multiprocessing
    import tempfile
    from concurrent.futures import ProcessPoolExecutor

    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    with tempfile.TemporaryDirectory(prefix="studio-check-") as scratch:
        pool = ProcessPoolExecutor(processes, context, _start_worker, (scratch,))
        try:
            yield partial(pool.map, chunksize=3)
        finally:
            pool.shutdown(cancel_futures=True)


def _start_worker(scratch: str) -> None:
    """Leave Ctrl-C to the parent, and tidying too: a worker ends without running its finalizers."""
    import gc
    import signal
    import tempfile

    # The rules make many short-lived objects and hardly any cycles.
    gc.freeze()
    gc.set_threshold(50_000)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tempfile.tempdir = scratch
