"""A frame as a new file, in the format of the answer that it came from."""

import csv
import io
import json
from collections.abc import Callable

from studio.author.importing.brief import markdown_of
from studio.author.importing.export import put_text
from studio.author.templates.frame import HEADER
from studio.evidence.document import Document


def _xlsx(frame: Document) -> bytes:
    from openpyxl import Workbook
    from openpyxl.styles import Font

    book = Workbook()
    book.remove(book.worksheets[0])
    for sheet in frame.sheets:
        page = book.create_sheet(sheet.name)
        for r, row in enumerate(sheet.rows, 1):
            for c, cell in enumerate(row, 1):
                target = page.cell(r, c)
                if cell.text:
                    put_text(target, cell.text)
                    target.font = Font(bold=cell.format == HEADER)
                    column = page.column_dimensions[target.column_letter]
                    column.width = min(max(column.width, len(cell.text) * (1 if cell.text.isascii() else 2) + 2), 50)
                elif cell.format:
                    target.number_format = cell.format
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def _delimited(frame: Document) -> bytes:
    sheet, stream = frame.sheets[0], io.StringIO()
    writer = csv.writer(stream, delimiter="\t" if frame.name.casefold().endswith(".tsv") else ",", lineterminator="\n")
    texts = ([sheet.cell(r, c).text for c in range(sheet.width)] for r, row in enumerate(sheet.rows) if row)
    # A spreadsheet would run a field that starts like a formula.
    writer.writerows([f"'{text}" if text[:1] in ("=", "+", "-", "@") else text for text in row] for row in texts)
    return stream.getvalue().encode("utf-8" if stream.getvalue().isascii() else "utf-8-sig")


def _docx(frame: Document) -> bytes:
    import docx

    document = docx.Document()
    for index, section in enumerate(frame.sections):
        if section.heading and not section.heading.startswith("("):
            document.add_heading(section.heading, min(section.level, 4))
        for line in section.text.split("\n"):
            document.add_paragraph(line)
        for sheet in (sheet for sheet in frame.sheets if sheet.section == index and sheet.width):
            table = document.add_table(len(sheet.rows), sheet.width, "Table Grid")
            for r, c, cell in sheet.cells():
                table.cell(r, c).paragraphs[0].add_run(cell.text).bold = cell.format == HEADER
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def _yaml(frame: Document) -> bytes:
    import yaml

    return yaml.safe_dump(frame.data, allow_unicode=True, sort_keys=False).encode()


WRITERS: dict[str, Callable[[Document], bytes]] = {
    ".xlsx": _xlsx,
    ".csv": _delimited,
    ".tsv": _delimited,
    ".docx": _docx,
    ".md": lambda frame: f"{markdown_of(frame)}\n".encode(),
    ".txt": lambda frame: f"{markdown_of(frame)}\n".encode(),
    ".json": lambda frame: f"{json.dumps(frame.data, ensure_ascii=False, indent=2)}\n".encode(),
    ".yaml": _yaml,
    ".yml": _yaml,
}
"""By the suffix of the template's name."""
