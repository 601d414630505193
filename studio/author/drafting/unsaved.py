"""What has been typed and not yet saved: laid over the ladder in memory, and noted on disk in case of a crash.

Each window writes only its own note. One that opens takes over every note that is there, without asking whether its
writer still runs: if it does, it holds the typing too, and writes its note again at its next key.

Each line of a note holds all that was unsaved at one moment, and the last whole line counts.
"""

import copy
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from studio.base.errors import BadInput
from studio.base.files import remove, write_atomic
from studio.base.files import replace as rename
from studio.base.language import t
from studio.ladder.finding import FieldPath
from studio.ladder.ladder import Ladder, Level
from studio.ladder.model import Criterion, LadderMeta, LevelSpec, Rubric
from studio.ladder.validation import salvage
from studio.ladder.yamltext import value_at


@dataclass(frozen=True)
class Typed:
    """A field's new value. A brief is one field, with an empty path."""

    file: str
    path: FieldPath
    value: Any
    before: Any
    """What the file held when the typing began. If it holds something else now, someone else has been there."""
    record: dict[str, Any] | None = None
    """The list's item that the field is in, by which it is found again if the item moves."""


def value_in(ladder: Ladder, file: str, path: FieldPath = ()) -> Any:
    """A value as it was typed, whether or not it is valid. None if it is not there."""
    if file.endswith("/brief.md"):
        level = ladder.level_holding(file)
        return level.brief if level else None
    source = ladder.source_of(file)
    return value_at(source.data, path) if source else None


def _with(data: Any, path: FieldPath, value: Any) -> Any:
    """Data with one value changed. Only what holds that value is copied."""
    if not path:
        return value
    step, rest = path[0], path[1:]
    if isinstance(step, int):
        return [_with(item, rest, value) if index == step else item for index, item in enumerate(data or [])]
    data = data if isinstance(data, dict) else {}
    return {
        key: inner for key, inner in {**data, step: _with(data.get(step), rest, value)}.items() if inner is not None
    }


def overlaid(ladder: Ladder, typed: Typed) -> Ladder:
    """The ladder as it will be once this is saved."""
    level, source = ladder.level_holding(typed.file), ladder.source_of(typed.file)
    if source is None:
        return ladder.with_level(_changed(level, brief=typed.value)) if level else ladder
    was_sound = not source.flaws
    source = replace(source, data=_with(source.data, typed.path, typed.value), flaws=[])
    if level is None:
        return replace(ladder, meta=salvage(source, LadderMeta), source=source)
    name = typed.file.partition("/")[2]
    sources = {**level.sources, name: source}
    if name == "level.yaml":
        return ladder.with_level(_changed(level, sources=sources, spec=salvage(source, LevelSpec)))
    rubric = _with_one_criterion(level.rubric, source.data, typed.path) if was_sound else None
    return ladder.with_level(_changed(level, sources=sources, rubric=rubric or salvage(source, Rubric)))


def _with_one_criterion(rubric: Rubric, data: Any, path: FieldPath) -> Rubric | None:
    """The others stay the very same, so that the rules know them again. None unless a criterion is soundly changed."""
    match path:
        case ("sections", int(s), "criteria", int(c), _, *_) if value_at(data, path[:4]) is not None:
            sections, criteria = list(rubric.sections), list(rubric.sections[s].criteria)
            with suppress(ValidationError):
                criteria[c] = Criterion.model_validate(value_at(data, path[:4]))
                sections[s] = sections[s].model_copy(update={"criteria": criteria})
                return rubric.model_copy(update={"sections": sections})
    return None


def _changed(level: Level, **fields: Any) -> Level:
    # `replace` would forget the folders' listings, and list them again on every keystroke.
    changed = copy.copy(level)
    vars(changed).update(fields, inputs=level.inputs, reference=level.reference)
    return changed


def found_again(ladder: Ladder, typed: Typed) -> Typed | None:
    """The same typing in a ladder that may have changed, or None if the item that it was in is gone."""
    if typed.record is None:
        return typed
    key, id = typed.path[-1], typed.record.get("id")
    others = {**typed.record, str(key): None}
    alike = [
        path
        for path, item in _items(value_in(ladder, typed.file), typed.path[:-1])
        if isinstance(item, dict) and (item.get("id") == id if id else {**item, key: None} == others)
    ]
    if typed.path[:-1] in alike:
        return typed
    return replace(typed, path=(*alike[0], key)) if len(alike) == 1 else None


def _items(data: Any, like: FieldPath, above: FieldPath = ()) -> Iterator[tuple[FieldPath, Any]]:
    """Everything at a path of the same form, whatever its positions."""
    if not like:
        yield above, data
    elif isinstance(like[0], int) and isinstance(data, list):
        for index, item in enumerate(data):
            yield from _items(item, like[1:], (*above, index))
    elif isinstance(data, dict):
        yield from _items(data.get(like[0]), like[1:], (*above, like[0]))


FORMAT = 1
_MOST_BYTES = 2**20
"""A note that would grow past this is begun again."""


class _StoredNote(BaseModel, defer_build=True):
    format: int
    typed: list[Typed] = []


class RecoveryNote:
    """One window's note, in the folder that all windows on its ladder share."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._path = self._fresh_name()
        self._taken_over: list[Path] = []

    def _fresh_name(self) -> Path:
        return self._folder / f"unsaved-{os.urandom(8).hex()}.jsonl"

    def take_over(self) -> list[Typed]:
        """What other windows left unsaved, the latest first. Their notes stay until `keep` has written ours."""
        typing: list[Typed] = []
        for path in sorted(self._folder.glob("unsaved*.json*"), key=_written_at, reverse=True):
            # A note that another window took first is safe with it, and one that cannot be opened is left alone.
            with suppress(OSError):
                found = _read(path)
                with suppress(PermissionError):
                    # Under a new name, so that we never delete what its writer notes after we have read it.
                    rename(path, taken := self._fresh_name())
                    found = _read(taken)
                    self._taken_over.append(taken)
                typing += found
        return typing

    def keep(self, typing: Iterable[Typed]) -> bool:
        """Note what is not saved yet, and say if it is safe. It runs on every key, so it seldom waits for the disk."""
        entries = [vars(each) for each in typing]
        # The real save follows within a second, and it is the one that reports a disk that cannot be written.
        with suppress(OSError):
            if entries:
                line = json.dumps({"format": FORMAT, "typed": entries}).encode()
                if self._taken_over or not self._append(line):
                    write_atomic(self._path, line, mode=0o600, durable=bool(self._taken_over))
            else:
                self._path.unlink(missing_ok=True)
            while self._taken_over:
                remove(self._taken_over.pop())
            return True
        return not entries

    def _append(self, line: bytes) -> bool:
        """Add a line to the note if there is one, which takes a fraction of the time of replacing the file."""
        try:
            with self._path.open("r+b") as note:
                if note.seek(0, os.SEEK_END) + len(line) > _MOST_BYTES:
                    return False
                # The line before may have been cut short by a full disk.
                note.write(b"\n" + line)
        except OSError:
            return False
        # Another window may have taken the note over, and read it, while we had it open.
        return self._path.exists()


def _written_at(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0


def _read(path: Path) -> list[Typed]:
    """A note's typing. One that a power cut left unreadable holds nothing."""
    for line in reversed(path.read_bytes().splitlines()):
        try:
            note = _StoredNote.model_validate(json.loads(line))
        except (ValueError, RecursionError):
            continue
        if note.format > FORMAT:
            hint = t("Update Ladder Studio.")
            raise BadInput(t("{path} holds unsaved work from a newer Ladder Studio.", path=path), hint)
        return list(filter(_could_be_typed, note.typed))
    return []


def _could_be_typed(typed: Typed) -> bool:
    if typed.file.endswith("/brief.md"):
        return isinstance(typed.value, str) and not typed.path and typed.record is None
    return typed.file.endswith(".yaml") and bool(typed.path) and isinstance(typed.path[0], str)
