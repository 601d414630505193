"""The agent's folder at each point of a ladder, as trees that point into the ladder's own files."""

from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from studio.base.files import Tree
from studio.ladder.ladder import Ladder, Level

_LONGEST_PATTERN = 1000
"""Compiling a pattern takes time that grows with the square of its length."""


def matching(pattern: str, names: Iterable[str]) -> list[str]:
    """The files that a deliverable's name stands for: itself if it is there, else those that fit it as a pattern."""
    names = names if isinstance(names, Collection) else list(names)
    if pattern in names:
        return [pattern]
    wild = len(pattern) <= _LONGEST_PATTERN and not set("*?[").isdisjoint(pattern)
    return [name for name in names if fnmatchcase(name, pattern)] if wild else []


def removed_by(level: Level, names: Iterable[str]) -> list[str]:
    """The files that a level's `removes` names, itself, by pattern or by folder."""
    names = list(names) if level.spec.removes else []
    gone = {name for pattern in level.spec.removes for name in matching(pattern, names)}
    folders = tuple(pattern.rstrip("/") + "/" for pattern in level.spec.removes)
    return [name for name in names if name in gone or name.startswith(folders)]


def answered(start: Tree, level: Level, answer: Tree) -> dict[str, Path]:
    """The folder after an answer is laid over the state in which the level began."""
    gone = set(removed_by(level, start))
    kept = {name: path for name, path in start.items() if name not in gone} if gone else start
    return {**kept, **answer}


def reference_state(ladder: Ladder, number: int) -> dict[str, Path]:
    """The folder after the reference has done levels 1 to `number`. Level 0 is the empty folder."""
    state: dict[str, Path] = {}
    for level in ladder.levels[:number]:
        state = answered({**state, **level.inputs}, level, level.reference)
    return state


def start_state(ladder: Ladder, number: int) -> dict[str, Path]:
    """The folder as a level begins, when the reference did the levels below."""
    return {**reference_state(ladder, number - 1), **ladder.level(number).inputs}


def original_inputs(ladder: Ladder, number: int) -> dict[str, Path]:
    """The author's inputs up to a level, untouched by any answer."""
    return {name: path for level in ladder.levels[:number] for name, path in level.inputs.items()}
