"""Writing a damaged document as a real file, for a script, a command or a judge to read."""

import csv
import io
import json
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing
from datetime import date, time
from functools import cache
from pathlib import Path, PurePosixPath

from studio.evidence.document import Document, Sheet
from studio.prove.damage.documents import plain

Writer = Callable[[Document, Path, Path], None]


def can_save(document: Document) -> bool:
    """Whether `save` can write this kind of document."""
    return _writer(document) is not None


def save(document: Document, original: Path, target: Path) -> None:
    """Write a changed copy of the file `original`. Its content is kept, and its looks are not."""
    if writer := _writer(document):
        writer(document, original, target)
    else:
        target.write_bytes(b"")


def _writer(document: Document) -> Writer | None:
    by_kind: dict[str, Writer] = {"table": _delimited, "text": _text, "database": _database}
    return by_kind.get(document.kind) or _BY_SUFFIX.get(PurePosixPath(document.name).suffix.lower())


def _delimited(document: Document, original: Path, target: Path) -> None:
    with original.open("rb") as stream:
        head = stream.read(4096)
    text = io.StringIO()
    separator = max(",;\t|", key=lambda mark: sum(mark.encode() in line for line in head.splitlines()))
    writer = csv.writer(text, delimiter=separator, lineterminator="\r\n" if b"\r\n" in head else "\n")
    writer.writerows([cell.text for cell in row] for row in document.sheets[0].rows)
    target.write_bytes(text.getvalue().encode("utf-8-sig" if head.startswith(b"\xef\xbb\xbf") else "utf-8"))


def _text(document: Document, original: Path, target: Path) -> None:
    marked = document.kind != "text"
    parts = []
    for index, section in enumerate(document.sections):
        parts += [f"{'#' * section.level} {section.heading}" if marked and section.heading else section.heading]
        parts += [section.text, *(_piped(sheet) for sheet in document.sheets if sheet.section == index)]
    target.write_bytes(("\n\n".join(filter(None, parts)).rstrip("\n") + "\n").encode())


def _piped(sheet: Sheet) -> str:
    rows = [[sheet.cell(r, c).text.replace("|", r"\|") for c in range(sheet.width)] for r in range(len(sheet.rows))]
    return "\n".join(f"| {' | '.join(row)} |" for row in [*rows[:1], ["---"] * sheet.width, *rows[1:]])


def _json(document: Document, original: Path, target: Path) -> None:
    target.write_bytes(json.dumps(document.data, ensure_ascii=False, indent=2).encode())


def _yaml(document: Document, original: Path, target: Path) -> None:
    from studio.ladder.render import render

    target.write_bytes(render(document.data).encode())


def _json_lines(document: Document, original: Path, target: Path) -> None:
    target.write_bytes("".join(json.dumps(each, ensure_ascii=False) + "\n" for each in document.data).encode())


def _workbook(document: Document, original: Path, target: Path) -> None:
    # Unlike openpyxl, it stores a formula's result too, which is what most scripts read.
    import xlsxwriter

    with xlsxwriter.Workbook(target, {"in_memory": True, "nan_inf_to_errors": True, "remove_timezone": True}) as book:
        book.calc_on_load = False
        styled = cache(lambda pattern: book.add_format({"num_format": pattern}))
        for sheet in document.sheets:
            page = book.add_worksheet(sheet.name)
            for r, c, cell in sheet.cells():
                pattern = cell.format or ("yyyy-mm-dd" if isinstance(cell.value, date) else "")
                style = styled(pattern) if pattern else None
                if cell.formula and not isinstance(cell.value, date | time):
                    page.write_formula(r, c, cell.formula, style, plain(cell))
                elif cell.value is None:
                    page.write_string(r, c, cell.text, style)
                else:
                    page.write(r, c, cell.value, style)


def _word(document: Document, original: Path, target: Path) -> None:
    import docx

    made = docx.Document()
    for index, section in enumerate(document.sections):
        if section.heading:
            made.add_heading(section.heading, min(section.level, 9))
        for line in filter(None, section.text.split("\n")):
            made.add_paragraph(line)
        for sheet in (sheet for sheet in document.sheets if sheet.section == index):
            table = made.add_table(0, sheet.width)
            for row in sheet.rows:
                for cell, place in zip(row, table.add_row().cells, strict=False):
                    place.text = cell.text
    made.save(str(target))


def _database(document: Document, original: Path, target: Path) -> None:
    from studio.evidence.formats.database import quoted

    shutil.copyfile(original, target)
    with closing(sqlite3.connect(target)) as connection, connection:
        connection.execute("PRAGMA ignore_check_constraints = ON")
        for (trigger,) in connection.execute("SELECT name FROM sqlite_schema WHERE type = 'trigger'").fetchall():
            connection.execute(f"DROP TRIGGER {quoted(trigger)}")
        tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")}
        for sheet in (sheet for sheet in document.sheets if sheet.name in tables):
            columns = [quoted(cell.text) for cell in sheet.rows[0]]
            connection.execute(f"DELETE FROM {quoted(sheet.name)}")
            connection.executemany(
                f"INSERT OR IGNORE INTO {quoted(sheet.name)} ({', '.join(columns)}) "
                f"VALUES ({', '.join('?' * len(columns))})",
                ([plain(sheet.cell(r, c)) for c in range(len(columns))] for r in range(1, len(sheet.rows))),
            )


_BY_SUFFIX: dict[str, Writer] = {
    ".md": _text,
    ".markdown": _text,
    ".json": _json,
    ".yaml": _yaml,
    ".yml": _yaml,
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".xlsx": _workbook,
    ".docx": _word,
}
