"""The reference's calls: level-N/calls.yaml."""

from pathlib import Path

from studio.apps.define import read_spec
from studio.apps.model import Call, Calls
from studio.ladder.ladder import Level


def calls_file(level: Level) -> str:
    """The file's name in its ladder."""
    return f"{level.name}/calls.yaml"


def calls_path(level: Level) -> Path | None:
    """The file, if the level has one."""
    path = level.path / "calls.yaml"
    return path if not level.path.is_symlink() and path.exists() else None


def numbered_calls(level: Level) -> list[tuple[int, Call]]:
    """The reference's calls in a level, each with its line."""
    if not (path := calls_path(level)):
        return []
    calls, source = read_spec(path, calls_file(level), Calls)
    return [(source.line(("calls", index)), call) for index, call in enumerate(calls.calls)]


def reference_calls(level: Level) -> list[Call]:
    """What the reference does in the apps during a level."""
    return [call for _, call in numbered_calls(level)]
