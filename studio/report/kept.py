"""The summary that a run keeps in its own folder, so that it is quick to report on any computer."""

import hashlib
import json
import os
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from studio import __version__
from studio.base.files import write_atomic

RECORD = ("run.json", "climbs", "forks", "verdicts")
"""The files and folders that a summary is made from."""
_FILE = "summary.json"
_MAKERS = (
    *("report.boiling", "report.results", "report.runs", "report.screening", "grade.verdict", "llm.family"),
    *("run.folder", "run.links", "run.plan", "run.record", "run.score"),
)


def keep_summary(path: Path) -> None:
    """Summarise a run under its own grader. Without the file a report is only slower, so this never fails a run."""
    from studio.report.boiling import boil
    from studio.run.record import OWN

    with suppress(OSError):
        before = _fingerprint(path)
        data = boil(path, OWN)
        if before == _fingerprint(path):
            text = json.dumps({"format": 1, "seal": _seal(before, data), "summary": data})
            write_atomic(path / _FILE, text, durable=False)


def kept_summary(path: Path) -> dict[str, Any] | None:
    """A run's summary, unless a byte of it, of the record or of the code that made it has changed since."""
    try:
        stored = json.loads((path / _FILE).read_bytes())
        return dict(stored["summary"]) if stored["seal"] == _seal(_fingerprint(path), stored["summary"]) else None
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return None


@cache
def makers() -> list[str]:
    """The source files that decide what a summary says."""
    return [spec.origin for name in _MAKERS if (spec := find_spec(f"studio.{name}")) and spec.origin]


def _fingerprint(path: Path) -> str:
    record, *folders = RECORD
    names = [f"{each}/{name}" for each in folders if (path / each).is_dir() for name in os.listdir(path / each)]
    digest = hashlib.sha256()
    for name in (record, *sorted(name for name in names if name.endswith(".json"))):
        with open(os.path.join(path, name), "rb", buffering=0) as stream:
            data = stream.read()
        digest.update(b"%s\0%d\0" % (os.fsencode(name), len(data)))
        digest.update(data)
    return digest.hexdigest()


def _seal(fingerprint: str, summary: object) -> str:
    return hashlib.sha256(json.dumps([_code(), fingerprint, summary]).encode()).hexdigest()


@cache
def _code() -> list[str]:
    return [__version__, *(hashlib.sha256(Path(file).read_bytes()).hexdigest() for file in makers())]
