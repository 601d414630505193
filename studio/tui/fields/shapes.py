"""How a stored value is written in a box of text, and read back from it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from studio.ladder.model import Condition

_OR = " | "
_TESTS = "|".join(info.alias or name for name, info in Condition.model_fields.items())
_TESTED = re.compile(rf"(.*) \(({_TESTS})\)")
_COLON = re.compile("[:：]")


@dataclass(frozen=True)
class Shape:
    """A value's text, the text's value, and whether Enter starts a new line."""

    write: Callable[[Any], str]
    read: Callable[[str], Any]
    several_lines: bool = False


def _either(value: Any) -> str:
    return _OR.join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)


def _alternatives(text: str) -> str | list[str]:
    parts = [part.strip() for part in text.split(_OR) if part.strip()]
    return parts if len(parts) > 1 else "".join(parts)


def _lines(value: Any) -> str:
    return "\n".join(map(_either, value)) if isinstance(value, list) else _either(value)


def _items(text: str) -> list[str]:
    return [each.strip() for each in text.split("\n") if each.strip()]


def _one_or_more(text: str) -> str | list[str]:
    items = _items(text)
    return items if len(items) > 1 else "".join(items)


def _pairs(value: Any) -> str:
    if not isinstance(value, dict):
        return _lines(value)
    pairs = []
    for header, wanted in value.items():
        tests = wanted.items() if isinstance(wanted, dict) else [(None, wanted)]
        pairs += [(f"{header} ({test})" if test else header, _either(inner)) for test, inner in tests]
    return "\n".join(f"{left}{' =' if _COLON.search(left) or ' = ' in right else ':'} {right}" for left, right in pairs)


def _mapping(text: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for item in _items(text):
        left, _, right = item.partition(" = ") if " = " in item else _COLON.sub(":", item, 1).partition(":")
        if tested := _TESTED.fullmatch(left.strip()):
            tests = found.get(tested[1])
            found[tested[1]] = {**(tests if isinstance(tests, dict) else {}), tested[2]: _alternatives(right)}
        else:
            found[left.strip()] = _alternatives(right)
    return found


TEXT = Shape(_lines, str.strip)
DOCUMENT = Shape(_lines, str, several_lines=True)
ALTERNATIVES = Shape(_either, _alternatives)
"""One name, or several with a bar between them."""
ONE_OR_MORE = Shape(_lines, _one_or_more, several_lines=True)
LIST = Shape(_lines, _items, several_lines=True)
LIST_OF_ALTERNATIVES = Shape(_lines, lambda text: [_alternatives(item) for item in _items(text)], several_lines=True)
PAIRS = Shape(_pairs, _mapping, several_lines=True)
"""A line for each header: `Status: open | late`, or `Amount (min): 100`."""
