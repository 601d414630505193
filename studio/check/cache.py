"""Remembering results between runs, in a way that never hides a change. It imports no model, so it is quick to load."""

import hashlib
import json
import marshal
import os
import stat
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import studio
from studio.base.files import sha256_of, walk, write_atomic
from studio.base.places import cache_folder

_SECOND = 10**9
_DAY_SECONDS = 86_400
KEPT_DAYS = 30


def stamp(paths: Iterable[str]) -> str | None:
    """A mark that changes whenever one of some files, or anything below one of some folders, does.

    There is none for a file changed so lately that a second change could get the same time, or for one out of reach.
    """
    now = time.time_ns()
    try:
        statuses = _statuses(paths)
        # No program can set the change time, so an edit that keeps the size and the modification time shows.
        marks: list[object] = [(path, each.st_size, each.st_mtime_ns, each.st_ctime_ns) for path, each in statuses]
        if sys.platform == "win32":
            # There the change time is the creation time, so only the bytes can tell.
            marks += [sha256_of(Path(path)) for path, each in statuses if stat.S_ISREG(each.st_mode)]
    except OSError:
        return None
    lately = [each.st_ctime_ns for _, each in statuses if now - each.st_ctime_ns < 2 * _SECOND]
    # A round time betrays a file system whose clock ticks as slowly as once in two seconds.
    if any(now - changed < _SECOND // 40 or not changed % (_SECOND // 100) for changed in lately):
        return None
    return hashlib.sha256(marshal.dumps(marks, 2)).hexdigest()[:32]


def _statuses(paths: Iterable[str]) -> list[tuple[str, os.stat_result]]:
    statuses = []
    for path in paths:
        try:
            status = os.stat(path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        if stat.S_ISDIR(status.st_mode):
            statuses += [(entry.path, entry.stat(follow_symlinks=False)) for _, entry in walk(path)]
        else:
            statuses.append((path, status))
    return statuses


def digest(value: object) -> str:
    """A short name for plain data."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


@cache
def _code() -> str:
    """What stands for the rules and the readers: new code must not be answered with old results."""
    root = os.path.dirname(studio.__file__)
    parts = [os.path.join(root, part) for part in ("apps", "base", "check", "evidence", "grade", "ladder")]
    files = [(path, each.st_size, each.st_mtime_ns) for path, each in _statuses(parts) if stat.S_ISREG(each.st_mode)]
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
