"""CSV and its kin, with whichever separator they were saved."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath

from studio.evidence import limits
from studio.evidence.document import BLANK, Cell, Document, Row, Sheet
from studio.evidence.errors import Corrupt

_SEPARATORS = ("\t", ";", ",", "|", "，", "；")
_SAMPLE = 64_000
_DECLARED = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')

csv.field_size_limit(limits.TEXT_BYTES)


def read_delimited(text: str, name: str) -> Document:
    """One sheet, named after the file, in which every cell is text."""
    if declared := _DECLARED.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _separator(text[:_SAMPLE], "," if name.casefold().endswith(".csv") else "\t")
    known = {"": BLANK}

    def cell(written: str) -> Cell:
        # Excel is told to keep leading zeros by ="00123".
        kept = _KEPT_AS_TEXT.fullmatch(written) if written[0] == "=" else None
        made = Cell(kept[1] if kept else written)
        if len(known) < 50_000:
            known[written] = made
        return made

    rows: list[Row] = []
    cells = 0
    if text.count(separator) > limits.CELLS and '"' not in text:
        limits.require_within(text.count(separator), limits.CELLS, "cells")
    try:
        for row in _rows(text.removesuffix("\x1a"), separator):
            cells += len(row) or 1
            limits.require_within(cells, limits.CELLS, "cells")
            limits.require_within(len(rows), limits.ROWS, "rows")
            rows.append(tuple([known.get(written) or cell(written) for written in row]))
    except csv.Error as error:
        raise Corrupt(str(error)) from None
    return Document(name, "table", (Sheet(PurePosixPath(name).stem, tuple(rows)),))


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    lines = io.StringIO(text) if len(text) <= _SAMPLE else (line[0] for line in re.finditer(r".*\n|.+", text))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _separator(sample: str, usual: str) -> str:
    """The one that gives the most rows of one width. `csv.Sniffer` is misled by titles and by decimal commas."""

    def evenness(separator: str) -> tuple[float, bool, int]:
        rows = [row for row in _rows(sample, separator) if any(row)]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            return 0, False, 0
        width, agreeing = widths.most_common(1)[0]
        # A quote or a surer separator left inside a field shows that the row was cut in the wrong places.
        surer = [mark for mark in _SEPARATORS[: _SEPARATORS.index(separator)] if mark in "\t;"]
        spoiled = sum(
            any(field.count('"') % 2 or any(mark in field for mark in surer) for field in row) for row in rows
        )
        return agreeing + (widths.total() - agreeing) * 0.9 - spoiled * 0.5, separator == usual, width

    present = [separator for separator in _SEPARATORS if separator in sample]
    best = max(present, key=evenness, default=usual) if len(present) > 1 else next(iter(present), usual)
    if best == "," and _is_one_column_of_amounts(sample):
        return "\t"
    if best != usual and best not in "\t,":
        # In a single column of remarks, a semicolon here and there separates nothing.
        lines = [line for line in sample.splitlines() if line.strip()]
        split = sum(best in line for line in lines)
        return best if split * 2 > len(lines) or split > 2 or best in lines[0] else usual
    return best


def _is_one_column_of_amounts(sample: str) -> bool:
    header, *lines = sample.strip().splitlines()[:200] or [""]
    return "," not in header and all(re.fullmatch(r"-?[\d. ]*(,\d+)?", line) for line in lines)
