"""CSV and its kin, with whichever separator they were saved."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import PurePosixPath

from studio.evidence import limits
from studio.evidence.document import BLANK, Cell, Document, Row, Sheet
from studio.evidence.errors import Corrupt

_SEPARATORS = ("\t", ";", ",", "|", "，", "；")
_SAMPLE = 64_000
_DECLARED = re.compile(r'"?sep=([^"\n])"?\n', re.IGNORECASE)
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')

csv.field_size_limit(limits.TEXT_BYTES)


def read_delimited(text: str, name: str) -> Document:
    """One sheet, named after the file, in which every cell is text."""
    if declared := _DECLARED.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _separator(text[:_SAMPLE], "," if name.casefold().endswith(".csv") else "\t")
    # A row is built whole before it can be counted. Twice the limit leaves room for separators in quotes.
    limits.require_within(text.count(separator) // 2, limits.CELLS, "cells")
    rows: list[Row] = []
    cells, allowed = _Cells({"": BLANK}), limits.Allowance(limits.CELLS, "cells")
    try:
        for row in islice(_rows(text.removesuffix("\x1a"), separator), limits.ROWS + 1):
            allowed.spend(len(row) or 1)
            rows.append(tuple(map(cells.__getitem__, row)))
    except csv.Error as error:
        raise Corrupt(str(error)) from None
    sheet = Sheet(PurePosixPath(name).stem, tuple(rows))
    limits.require_within(len(rows), limits.ROWS, "rows")
    limits.require_within(sheet.width, limits.COLUMNS, "columns")
    return Document(name, "table", (sheet,))


class _Cells(dict[str, Cell]):
    """The cell for each field. Most fields are repeats, which can share one."""

    def __missing__(self, written: str) -> Cell:
        # Excel is told to keep leading zeros by ="00123".
        kept = _KEPT_AS_TEXT.fullmatch(written) if written[0] == "=" else None
        cell = Cell(kept[1] if kept else written)
        if len(self) < 50_000:
            self[written] = cell
        return cell


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    lines = io.StringIO(text) if len(text) <= _SAMPLE else (line[0] for line in re.finditer(r".*\n|.+", text))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _separator(sample: str, usual: str) -> str:
    """The one that cuts the most rows. `csv.Sniffer` is misled by titles and by decimal commas."""
    present = [separator for separator in _SEPARATORS if separator in sample]
    if len(present) > 1:
        whole = sample if len(sample) < _SAMPLE else sample[: sample.rfind("\n") + 1]
        best = max(present, key=lambda separator: (*_evenness(whole, separator), separator == usual))
    else:
        best = next(iter(present), usual)
    if best == "," and _is_one_column_of_amounts(sample):
        return "\t"
    if best != usual and best not in "\t,":
        # In a single column of remarks, a semicolon here and there separates nothing.
        lines = [line for line in sample.splitlines() if line.strip()]
        split = sum(best in line for line in lines)
        return best if split * 2 > len(lines) or split > 2 or best in lines[0] else usual
    return best


def _evenness(sample: str, separator: str) -> tuple[bool, float]:
    """Whether every row comes out as wide as the first, and how many rows are well cut."""
    rows = [row for row in _rows(sample, separator) if any(row)]
    widths = Counter(map(len, rows))
    cut = [row for row in rows if len(row) > 1]
    agreeing = max((rows for width, rows in widths.items() if width > 1), default=0)
    spoiled = sum(_is_spoiled(row, separator) for row in cut)
    return len(widths) == 1 and len(cut) > 1, (len(cut) * 9 + agreeing - spoiled * 5) / 10


def _is_spoiled(row: list[str], separator: str) -> bool:
    """Whether what is left in a row's fields shows that it was cut in the wrong places."""
    if any(field.count('"') % 2 for field in row):
        return True
    # Beside a tab or a semicolon, commas that stand within numbers or between words are only text.
    textual = all(left[-1:].isdigit() == right[:1].isdigit() for left, right in pairwise(row))
    return separator == "," and textual and any("\t" in field or ";" in field for field in row)


def _is_one_column_of_amounts(sample: str) -> bool:
    header, *lines = sample.strip().splitlines()[:200] or [""]
    return "," not in header and all(re.fullmatch(r"-?[\d. ]*(,\d+)?", line) for line in lines)
