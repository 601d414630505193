"""Remembering results between runs, in a way that never hides a change. It imports no model, so it is quick to load."""

import hashlib
import json
import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import studio
from studio.base.files import is_litter, sha256_of, write_atomic
from studio.base.places import cache_folder

_SECOND = 10**9
_DAY_SECONDS = 86_400
KEPT_DAYS = 30


def stamp(paths: Iterable[str]) -> str | None:
    """A mark that changes whenever one of some files, or anything below one of some folders, does.

    There is none for a file changed so lately that a second change could get the same time, or for one out of reach.
    """
    now = time.time_ns()
    marks: list[object] = []
    try:
        for path, status, regular in _statuses(paths):
            # No program can set the change time, so an edit that keeps the size and the modification time shows.
            changed = status.st_ctime_ns
            if now - changed < (_SECOND // 40 if changed % (_SECOND // 100) else 2 * _SECOND):
                return None
            marks.append((path, status.st_size, status.st_mtime_ns, changed))
            if regular and sys.platform == "win32":
                # There the change time is the creation time, so only the bytes can tell.
                marks.append(sha256_of(Path(path)))
    except OSError:
        return None
    return digest(marks)


def _statuses(paths: Iterable[str]) -> Iterator[tuple[str, os.stat_result, bool]]:
    folders = []
    for path in paths:
        if os.path.isdir(path):
            folders.append(path)
        elif os.path.lexists(path):
            yield path, os.lstat(path), os.path.isfile(path)
    while folders:
        with os.scandir(folders.pop()) as entries:
            for entry in entries:
                if is_litter(entry.name):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                yield entry.path, entry.stat(follow_symlinks=False), entry.is_file(follow_symlinks=False)


def digest(value: object) -> str:
    """A short name for plain data."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


@cache
def _code() -> str:
    """What stands for the rules and the readers: new code must not be answered with old results."""
    root = os.path.dirname(studio.__file__)
    parts = [os.path.join(root, part) for part in ("apps", "base", "check", "evidence", "grade", "ladder")]
    files = [(path, status.st_size, status.st_mtime_ns) for path, status, regular in _statuses(parts) if regular]
    return digest([studio.__version__, sys.version, files])


def recall(name: str, key: object) -> Any:
    """What was remembered under a name, if its key is still the same; else None."""
    try:
        entry = json.loads(_path(name).read_bytes())
        return entry["value"] if entry["key"] == digest([_code(), key]) else None
    except (OSError, ValueError, LookupError, TypeError):
        return None


def remember(name: str, key: object, value: object) -> None:
    """Keep plain data for a later run. A cache that cannot be written is no failure."""
    with suppress(OSError):
        entry = json.dumps({"key": digest([_code(), key]), "value": value})
        write_atomic(_path(name), entry, mode=0o600, durable=False)


def forget_old() -> None:
    """Delete what was remembered over `KEPT_DAYS` ago. It looks at most once a day."""
    now, marker = time.time(), _path("swept")
    with suppress(OSError):
        if marker.exists() and now - marker.stat().st_mtime < _DAY_SECONDS:
            return
        write_atomic(marker, "", durable=False)
        for path in marker.parent.iterdir():
            if now - path.stat().st_mtime > KEPT_DAYS * _DAY_SECONDS:
                path.unlink()


def _path(name: str) -> Path:
    return cache_folder("check") / f"{digest(name)}.json"
