"""Checking many ladders at once. An unchanged ladder is answered from the cache, without loading any model or rule."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from studio.base.progress import Progress, silent
from studio.base.settings import setting
from studio.check.cache import forget_old, recall, remember, stamp
from studio.check.copies import Twin, find_twins
from studio.ladder.finding import Finding
from studio.ladder.workspace import find_workspace, ladder_folders

_WORTH_A_PROCESS = 8
"""How many ladders it takes to repay starting another process."""


class _Job(NamedTuple):
    folder: Path
    root: Path | None
    twin: Twin | None
    language: str
    cached: bool
    key: list[object] | None


def check_folders(
    folders: Sequence[Path], *, cached: bool = True, processes: int = 1, progress: Progress = silent
) -> list[Finding]:
    """The findings of the ladders in some folders, each under its own workspace's policy and beside its neighbours.

    Ask for more than one process only from a program that has no other threads.
    """
    jobs = _jobs([Path(os.path.abspath(folder)) for folder in folders], cached)
    found: dict[Path, Any] = {job.folder: recall(str(job.folder), job.key) if job.key else None for job in jobs}
    stale = [job for job in jobs if found[job.folder] is None]
    for done, (job, findings) in enumerate(zip(stale, _results(stale, processes), strict=True), 1):
        found[job.folder] = findings
        progress(f"Checked {job.folder.name}", done, len(stale))
    if stale and cached:
        forget_old()
    return [Finding.from_json(finding) for job in jobs for finding in found[job.folder]]


def _jobs(folders: list[Path], cached: bool) -> list[_Job]:
    language = setting("language") or "en"
    roots = {parent: find_workspace(parent) for parent in {folder.parent for folder in folders}}
    workspaces = sorted({root for root in roots.values() if root})
    policies = {root: _policy_text(root) for root in roots.values()}
    everyone = list(dict.fromkeys([*(each for root in workspaces for each in ladder_folders(root)), *folders]))
    twins = find_twins(folders, everyone, f"sketches of {workspaces}" if cached else None)
    jobs = []
    for folder in folders:
        # The stamp comes before the reading, so a change in between makes the next run look again.
        root, twin, mark = roots[folder.parent], twins.get(folder), stamp([str(folder)]) if cached else None
        jobs.append(
            _Job(folder, root, twin, language, cached, [mark, policies[root], twin, language] if mark else None)
        )
    return jobs


def _policy_text(root: Path | None) -> str | None:
    return (root / "review" / "policy.yaml").read_bytes().decode("latin-1") if root else None


def _results(jobs: list[_Job], processes: int) -> Iterator[list[dict[str, Any]]]:
    processes = min(processes, len(jobs) // _WORTH_A_PROCESS)
    if processes < 2:
        yield from map(_check, jobs)
        return
    import multiprocessing
    import tempfile
    from concurrent.futures import ProcessPoolExecutor

    # The first is done here, so that forked processes start with the models built and the rules loaded.
    yield _check(jobs[0])
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    with tempfile.TemporaryDirectory(prefix="studio-check-") as scratch:
        pool = ProcessPoolExecutor(processes, context, _start_worker, (scratch,))
        try:
            yield from pool.map(_check, jobs[1:], chunksize=2)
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


def _check(job: _Job) -> list[dict[str, Any]]:
    from studio.check.ladder import check_ladder
    from studio.ladder.policy import read_policy
    from studio.ladder.read import read_ladder

    ladder, policy = read_ladder(job.folder), read_policy(job.root)
    findings = check_ladder(ladder, policy, twin=job.twin, language=job.language, cached=job.cached)
    plain = [finding.to_json() for finding in findings]
    if job.key:
        remember(str(job.folder), job.key, plain)
    return plain
