"""A criterion as a row of text cells, and back."""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any

from studio.author.importing.columns import FIELDS, LOCATORS
from studio.ladder.model import Criterion
from studio.ladder.render import as_text, render_inline
from studio.ladder.yamltext import parse_yaml

_LISTS = ("also", "columns", "needs")
_PLAIN = ("id", "target", "evidence", "expected_from", "source", "origin", "evidence.query", "evidence.command")
_UNSEEN = re.compile(r"[\s\x00-\x1f\x7f]+")


def cell_text(value: Any) -> str:
    """A value in one cell. A list or an object is written as in a ladder's files: [one, two]."""
    return render_inline(value) if isinstance(value, list | dict) else str(as_text(value)).strip()


def cells_of(criterion: Criterion, section: str) -> dict[str, str]:
    """The text under each column that a criterion needs."""
    cells = {"section": section}
    for name, value in criterion.to_data().items():
        parts = {f"{name}.{key}": inner for key, inner in value.items()} if isinstance(value, dict) else {name: value}
        for field, inner in parts.items():
            # Text that would come back as a list is quoted.
            cells[field] = json.dumps(inner, ensure_ascii=False) if _misread(field, inner) else cell_text(inner)
    return {field: text for field, text in cells.items() if text}


def _misread(field: str, value: Any) -> bool:
    return isinstance(value, str) and _value(field, value, exact=True) != value


def data_of(cells: Mapping[str, str], *, exact: bool) -> dict[str, Any]:
    """A criterion's fields from its cells. `exact` says that the cells use our own brackets and quotes."""
    data: dict[str, Any] = {}
    for field in FIELDS:
        if text := cells.get(field):
            name, _, part = field.partition(".")
            value = _value(field, text, exact)
            if not part:
                data[name] = value
                continue
            if not isinstance(data.get(name), dict):
                data[name] = {"file": data[name]} if name in data and name in LOCATORS else {}
            data[name][part] = value
    return data


def _value(field: str, text: str, exact: bool) -> Any:
    if exact and field not in _PLAIN and text[:1] + text[-1:] in ("[]", "{}", '""'):
        parsed = parse_yaml(text)
        if not parsed.flaws and parsed.data is not None:
            return parsed.data
    return [text] if field in _LISTS else text


def stamp_of(cells: Mapping[str, str]) -> str:
    """A short digest of a row, blind to what a spreadsheet may change unasked: spacing and the case of TRUE."""
    seen = {field: _UNSEEN.sub("", text) for field, text in cells.items() if field in FIELDS or field == "section"}
    seen |= {field: seen[field].lower() for field in ("advisory", "reword") if field in seen}
    text = json.dumps({field: text for field, text in seen.items() if text}, sort_keys=True)
    return "s" + hashlib.sha256(text.encode()).hexdigest()[:10]
