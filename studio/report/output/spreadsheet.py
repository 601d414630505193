"""Writing CSV in which no cell becomes a formula, and reading such cells back."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

from studio.base.files import write_atomic
from studio.base.text import printable

_STARTS_A_FORMULA = "'*[=+\\-@＝＋－＠]"


def write_csv(path: Path, rows: Iterable[Iterable[object]]) -> None:
    """Save rows so that Excel shows Chinese, keeps numbers as numbers, and takes all text as text."""
    text = io.StringIO()
    # Quotes keep 'a;=1' whole where the list separator is a semicolon.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows([map(_guarded, row) for row in rows])
    write_atomic(path, text.getvalue().encode("utf-8-sig"))


def _guarded(value: object) -> object:
    if isinstance(value, bool):
        return int(value)
    if not isinstance(value, str):
        return value
    text = _one_line(value)
    return f"'{text}" if re.match(_STARTS_A_FORMULA, text) else text


def unguarded(text: str) -> str:
    """A cell's text as it is shown, and without the apostrophe that kept it from being a formula."""
    text = _one_line(text)
    return text[1:] if text[:1] == "'" and re.match(_STARTS_A_FORMULA, text[1:]) else text


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())
