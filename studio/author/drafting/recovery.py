"""The note on disk from which unsaved typing is recovered after a crash."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from pydantic import BaseModel

from studio.author.drafting.typed import Typed
from studio.base.errors import BadInput
from studio.base.files import write_atomic

FORMAT = 1


class _Note(BaseModel, defer_build=True):
    format: int
    typed: list[Typed] = []


def keep_unsaved(path: Path, typing: Iterable[Typed]) -> bool:
    """Note what is not saved yet, and say if it is safe. This runs on every key, so it does not wait for the disk."""
    entries = [asdict(each) for each in typing]
    # The real save follows within a second, and it is the one that reports a disk that cannot be written.
    with suppress(OSError):
        if entries:
            write_atomic(path, json.dumps({"format": FORMAT, "typed": entries}), mode=0o600, durable=False)
        else:
            path.unlink(missing_ok=True)
        return True
    return not entries


def read_unsaved(path: Path) -> list[Typed]:
    """What was being typed when the program last stopped. A note that a power cut left unreadable holds nothing."""
    try:
        note = _Note.model_validate(json.loads(path.read_bytes()))
    except (OSError, ValueError, RecursionError):
        return []
    if note.format > FORMAT:
        raise BadInput(f"{path} holds unsaved work from a newer Ladder Studio.", "Update Ladder Studio.")
    return list(filter(_could_be_typed, note.typed))


def _could_be_typed(typed: Typed) -> bool:
    if typed.file.endswith("/brief.md"):
        return isinstance(typed.value, str) and not typed.path and typed.record is None
    return typed.file.endswith(".yaml") and bool(typed.path) and isinstance(typed.path[0], str)
