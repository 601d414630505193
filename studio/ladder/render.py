"""Writing values as YAML, in the style that a person would type."""

import io
import re
from typing import Any

from pydantic import BaseModel
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, LiteralScalarString

_ONE_LINE_KEYS = frozenset({"evidence", "expected_from", "arguments"})
_ONE_LINE_WIDTH = 90
_NUMBER = re.compile(r"(0|-?[1-9][0-9]{0,14})(\.[0-9]+)?")
# Our reader keeps these as typed, but other YAML readers would take them for booleans or numbers.
_MISREAD_ELSEWHERE = re.compile(r"(?i)y|n|yes|no|on|off|[-+]?[0-9][0-9_:.]*")


def as_text(value: Any) -> Any:
    """A value as the reader would give it back: dicts, lists and strings, with no empty keys."""
    if isinstance(value, BaseModel):
        value = value.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    if isinstance(value, dict):
        return {str(key): as_text(inner) for key, inner in value.items() if inner is not None}
    if isinstance(value, list | tuple):
        return [as_text(inner) for inner in value]
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def render(value: Any) -> str:
    """A whole YAML document."""
    return _dump(_styled(as_text(value), flow=False))


def render_inline(value: Any) -> str:
    """A value on one line, fit to stand inside brackets."""
    return _dump(_styled({"k": as_text(value)}, flow=True)).strip()[len("{k: ") : -1]


def _dump(styled: Any) -> str:
    yaml = YAML()
    yaml.width = 2**30  # Folding would put spaces into Chinese text.
    yaml.indent(mapping=2, sequence=4, offset=2)
    stream = io.StringIO()
    yaml.dump(styled, stream)
    return stream.getvalue()


def _styled(value: Any, flow: bool) -> Any:
    if isinstance(value, str):
        return _scalar(value, flow)
    styled: CommentedMap | CommentedSeq
    if isinstance(value, dict):
        styled = CommentedMap(
            (_quoted(key, flow), _styled(inner, flow or (key in _ONE_LINE_KEYS and isinstance(inner, dict))))
            for key, inner in value.items()
        )
    else:
        short = all(isinstance(item, str) and "\n" not in item for item in value)
        flow = flow or (short and sum(len(item) + 2 for item in value) <= _ONE_LINE_WIDTH)
        styled = CommentedSeq(_styled(item, flow) for item in value)
    if flow:
        styled.fa.set_flow_style()
    return styled


def _scalar(text: str, flow: bool) -> Any:
    if text in ("true", "false"):
        return text == "true"
    if number := _NUMBER.fullmatch(text):
        value = float(text) if number[2] else int(text)
        if repr(value) == text:
            return value
    body = text.removesuffix("\n")
    if "\n" in text and not flow and body == body.strip() != "" and body.replace("\n", "").isprintable():
        return LiteralScalarString(text)
    return _quoted(text, flow)


def _quoted(text: str, flow: bool) -> str:
    unsafe = not text.isprintable() or _MISREAD_ELSEWHERE.fullmatch(text) or text in ("<<", "=")
    return DoubleQuotedScalarString(text) if unsafe or (flow and set(text) & set(":?,")) else text
