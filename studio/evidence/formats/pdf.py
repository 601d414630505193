"""PDF: text by headings, and pages to look at. PDFium runs in a worker, being neither bounded nor thread-safe."""

import io
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from studio.evidence import limits
from studio.evidence.document import Aside, Document, Picture
from studio.evidence.errors import Corrupt
from studio.evidence.formats.outline import INFORMAL, Outline, could_be_heading
from studio.evidence.worker import apart

_FEW_CHARACTERS = 100
"""A page with fewer, and a picture or a drawing, is taken for a scan: a stamp or a page number is not its text."""


class _Line(NamedTuple):
    text: str
    size: int
    bold: bool


def read_pdf(path: Path, name: str) -> Document:
    """Lines in a larger or a bold type are headings. Tables are only lines of text."""
    document: Document = apart("formats.pdf.extract", path, name)
    return document


def extract(path: Path, name: str) -> Document:
    """`read_pdf`, in the worker."""
    import pypdfium2

    outline, lines, pictures = Outline(), [], []
    characters = 0
    try:
        pdf = pypdfium2.PdfDocument(path)
        limits.require_within(len(pdf), limits.PAGES, "pages")
        for index, page in enumerate(pdf):
            own = _lines(page.get_textpage())
            length = sum(len(line.text) for line in own)
            kinds = (pypdfium2.raw.FPDF_PAGEOBJ_IMAGE, *[pypdfium2.raw.FPDF_PAGEOBJ_PATH] * (not length))
            scanned = length < _FEW_CHARACTERS and any(
                _is_large(each, page, length) for each in page.get_objects(kinds)
            )
            pictures.append(Picture(f"page {index + 1}", path, page=index, scanned=scanned))
            outline.asides += [Aside("comment", text, f"page {index + 1}") for text in _notes(page)]
            lines += own
            characters += length
            limits.require_size(characters, limits.TEXT_BYTES, "its text")
            page.close()
        metadata = pdf.get_metadata_dict(skip_empty=True)
    except pypdfium2.PdfiumError as error:
        raise Corrupt(f"it is damaged or locked ({error})") from None
    _add(outline, lines)
    return outline.document(name, metadata=metadata, pictures=tuple(pictures))


def _is_large(drawing: Any, page: Any, characters: int) -> bool:
    """A logo beside a few words hides nothing."""
    left, bottom, right, top = drawing.get_bounds()
    return not characters or bool((right - left) * (top - bottom) > page.get_width() * page.get_height() / 5)


def _lines(text: Any) -> list[_Line]:
    from pypdfium2 import raw

    lines, at = [], 0
    matrix = raw.FS_MATRIX()
    for line in text.get_text_range().split("\r\n"):
        if line.strip():
            ends = (at + len(line) - len(line.lstrip()), at + len(line.rstrip()) - 1)
            first, last = (raw.FPDFText_GetCharIndexFromTextIndex(text, end) for end in ends)
            raw.FPDFText_GetMatrix(text, first, matrix)
            size = round(raw.FPDFText_GetFontSize(text, first) * (abs(matrix.d) or 1))
            # PDFium marks a word that was broken across lines.
            lines.append(
                _Line(line.replace("\ufffe", "").replace("\x02", ""), size, _bold(text, first) and _bold(text, last))
            )
        at += len(line) + 2
    return lines


def _bold(text: Any, index: int) -> bool:
    import ctypes

    from pypdfium2 import raw

    font = ctypes.create_string_buffer(200)
    raw.FPDFText_GetFontInfo(text, index, font, len(font), None)
    return b"bold" in font.value.lower()


def _notes(page: Any) -> list[str]:
    """The text of comments and of filled-in form fields."""
    import ctypes

    from pypdfium2 import raw

    notes = []
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        for key in (b"Contents", b"V"):
            buffer = ctypes.create_string_buffer(raw.FPDFAnnot_GetStringValue(note, key, None, 0))
            raw.FPDFAnnot_GetStringValue(note, key, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), len(buffer))
            notes.append(buffer.raw.decode("utf-16-le", "replace").strip("\0 "))
        raw.FPDFPage_CloseAnnot(note)
    return list(filter(None, notes))


def _add(outline: Outline, lines: list[_Line]) -> None:
    weights: Counter[int] = Counter()
    for line in lines:
        weights[line.size] += len(line.text)
    body = max(weights, key=weights.__getitem__, default=0)
    larger = sorted((size for size in weights if size > body * 1.12), reverse=True)
    joined: list[_Line] = []
    for line in lines:
        # A large heading may run over two lines.
        if joined and line.size in larger and joined[-1].size == line.size:
            line = line._replace(text=f"{joined.pop().text} {line.text}")
        joined.append(line)
    for line in joined:
        if (line.size in larger or line.bold) and could_be_heading(line.text):
            outline.heading(line.text, min(larger.index(line.size) + 1, 6) if line.size in larger else INFORMAL)
        else:
            outline.paragraph(line.text)


def draw_page(path: Path, index: int, longest: int) -> bytes:
    """A page as PNG, in the worker."""
    import pypdfium2

    try:
        page = pypdfium2.PdfDocument(path)[index]
        picture = page.render(scale=longest / max(*page.get_size(), 1)).to_pil()
    except pypdfium2.PdfiumError as error:
        raise Corrupt(f"page {index + 1} is damaged ({error})") from None
    picture.save(png := io.BytesIO(), "PNG")
    return png.getvalue()
