"""Office files made in memory, and a quick way to try one criterion on them."""

import io
import itertools
import zipfile

from studio.evidence.folder import Folder
from studio.grade.level import grade_level
from studio.ladder.read import read_ladder
from tests.support.ladders import write_files

_numbers = itertools.count()


def _saved(thing):
    stream = io.BytesIO()
    thing.save(stream)
    return stream.getvalue()


def xlsx(rows=None, *, edit=None, **sheets):
    """A workbook as openpyxl writes it, with no stored formula results. `edit` is given the first sheet."""
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, content in (sheets if rows is None else {"Summary": rows, **sheets}).items():
        sheet = book.create_sheet(name)
        for row in content:
            sheet.append(row)
    if edit:
        edit(book.worksheets[0])
    return _saved(book)


def docx(*blocks, edit=None):
    """A Word document. A block is a paragraph, '# A heading', '**A bold line' or a table's rows."""
    from docx import Document

    document = Document()
    for block in blocks:
        if isinstance(block, list):
            table = document.add_table(len(block), len(block[0]))
            for row, values in zip(table.rows, block, strict=True):
                for cell, value in zip(row.cells, values, strict=True):
                    cell.text = value
        elif block.startswith("#"):
            marks, _, title = block.partition(" ")
            document.add_heading(title, len(marks))
        elif block.startswith("**"):
            document.add_paragraph().add_run(block[2:]).bold = True
        else:
            document.add_paragraph(block)
    if edit:
        edit(document)
    return _saved(document)


def pdf(*lines, picture=False):
    """A page of lines, each a text or a text and its size. With `picture`, a scan follows it."""
    import matplotlib
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    stream = io.BytesIO()
    with matplotlib.rc_context({"pdf.use14corefonts": True, "font.weight": "medium"}), PdfPages(stream) as pages:
        if lines:
            page = Figure(figsize=(8, 11))
            for at, line in enumerate(lines):
                text, size = (line, 10) if isinstance(line, str) else line
                page.text(0.1, 0.9 - at * 0.04, text, size=size, parse_math=False)
            pages.savefig(page)
        if picture:
            scan = Figure(figsize=(8, 11))
            scan.add_axes((0, 0, 1, 1)).imshow([[0, 1], [1, 0]]).axes.axis("off")
            pages.savefig(scan)
    return stream.getvalue()


def png(size=(40, 20)):
    from PIL import Image

    stream = io.BytesIO()
    Image.new("RGB", size, "red").save(stream, "PNG")
    return stream.getvalue()


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def repacked(data, part, change):
    """An office file with one of its parts passed through `change`."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return zipped(
            {name: change(archive.read(name)) if name == part else archive.read(name) for name in archive.namelist()}
        )


def one_level(folder, *criteria, reference=None, inputs=None, files=None):
    """A ladder of one level. Each criterion is the inside of a YAML flow mapping."""
    items = "".join(f"      - {{id: c{at}, target: t, {text}}}\n" for at, text in enumerate(criteria, 1))
    made = {
        "ladder.yaml": "format: 1\ntitle: t\ndomain: finance\nrole: r\nlanguage: en\nauthors: [ana]\nsummary: s\n",
        "level-1/brief.md": "Do it.\n",
        "level-1/level.yaml": f"title: t\ndeliverables: [{', '.join(map(repr, reference or ()))}]\n",
        "level-1/rubric.yaml": f"sections:\n  - title: Totals\n    criteria:\n{items}",
        **{f"level-1/reference/{name}": content for name, content in (reference or {}).items()},
        **{f"level-1/inputs/{name}": content for name, content in (inputs or {}).items()},
    }
    return read_ladder(write_files(folder, {**made, **(files or {})}))


def try_criterion(tmp_path, criterion, submission, *, reference=None, inputs=None, files=None, **options):
    """The grade of one criterion on some files."""
    here = tmp_path / f"case-{next(_numbers)}"
    ladder = one_level(here / "ladder", criterion, reference=reference, inputs=inputs, files=files)
    return grade_level(ladder, 1, Folder.at(write_files(here / "work", submission)), **options).criteria[0]
