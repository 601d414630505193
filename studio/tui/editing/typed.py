"""What has been typed and not yet saved: laid over the ladder in memory, and kept on disk in case of a crash."""

import copy
import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from studio.base.errors import BadInput
from studio.base.files import write_atomic
from studio.ladder.finding import FieldPath
from studio.ladder.ladder import Ladder, Level
from studio.ladder.model import LadderMeta, LevelSpec, Rubric
from studio.ladder.typed import salvage
from studio.ladder.yamltext import Parsed

FORMAT = 1


@dataclass(frozen=True)
class Typed:
    """A field's new value. A brief is one field, with an empty path."""

    file: str
    path: FieldPath
    value: Any
    before: Any
    """What the file held when the typing began. If it holds something else now, someone else has been there."""
    record: Any = None
    """The list's item that the field is in, by which it is found again if the item moves."""


def _level_of(ladder: Ladder, file: str) -> Level | None:
    return next((level for level in ladder.levels if file.startswith(f"{level.name}/")), None)


def source_of(ladder: Ladder, file: str) -> Parsed | None:
    """One of a ladder's YAML files, as it was read."""
    level = _level_of(ladder, file)
    return ladder.source if file == "ladder.yaml" else level.sources.get(file.partition("/")[2]) if level else None


def value_in(ladder: Ladder, file: str, path: FieldPath = ()) -> Any:
    """A value as it was typed, whether or not it is valid. None if it is not there."""
    if file.endswith("/brief.md"):
        level = _level_of(ladder, file)
        return level.brief if level else None
    source = source_of(ladder, file)
    try:
        value: Any = source.data if source else None
        for step in path:
            value = None if isinstance(value, str) else value[step]
    except (LookupError, TypeError):
        return None
    return value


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
    level, source = _level_of(ladder, typed.file), source_of(ladder, typed.file)
    if source is None:
        return ladder.with_level(_changed(level, brief=typed.value)) if level else ladder
    source = replace(source, data=_with(source.data, typed.path, typed.value), flaws=[])
    if level is None:
        return replace(ladder, meta=salvage(source, LadderMeta), source=source)
    name = typed.file.partition("/")[2]
    model = {"spec": salvage(source, LevelSpec)} if name == "level.yaml" else {"rubric": salvage(source, Rubric)}
    return ladder.with_level(_changed(level, sources={**level.sources, name: source}, **model))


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
    others = {**typed.record, key: None}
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


def own_folder(home: Path, ladder_folder: Path) -> Path:
    """Where a person's unsaved typing and earlier versions of one ladder are kept."""
    key = hashlib.sha256(bytes(ladder_folder.resolve())).hexdigest()[:16]
    return home / "drafts" / key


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
        document = json.loads(path.read_bytes())
        if document["format"] > FORMAT:
            raise BadInput(f"{path} holds unsaved work from a newer Ladder Studio.", "Update Ladder Studio.")
        return [Typed(**{**entry, "path": tuple(entry["path"])}) for entry in document["typed"]]
    except (OSError, ValueError, LookupError, TypeError):
        return []
