"""Drawing a document's pages, sheets and pictures, for a person or a model that sees.

Office files are laid out by LibreOffice, for which `trusted` says that no agent made the file.
"""

import hashlib
import io
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from studio.base.cache import in_cached_folder
from studio.base.files import write_atomic
from studio.base.language import later, t
from studio.evidence import limits
from studio.evidence.document import Document, Picture
from studio.evidence.errors import EvidenceError, NotFound, Unsupported
from studio.evidence.formats.archive import open_member, open_zip
from studio.evidence.formats.known import format_of
from studio.evidence.formats.pdf import draw_page
from studio.evidence.worker import in_worker

_SHEET_POINTS = (1500, 1100)
"""The most of a sheet that is drawn, across and down. More could not be read."""
_LARGEST_PDF_PAGE = 14_000
_MARGIN_POINTS = 72
_TRUE_TO_SIZE = re.compile("Liberation|Carlito|Caladea|Arial|Calibri|Cambria|Times|Aptos")
"""Word's usual fonts, and the free ones that take exactly the same room."""


class PageCount(NamedTuple):
    """How many pages a reader may find. The two differ where other fonts or another program could tip it."""

    least: int
    most: int


def has_pages(document: Document) -> bool:
    """Whether it is a PDF or an office file."""
    return format_of(document.name).laid_out or any(picture.page is not None for picture in document.pictures)


def placed_pictures(document: Document) -> list[Picture]:
    """The pictures within a file, or the picture that it is."""
    return [picture for picture in document.pictures if picture.page is None]


def page_pictures(document: Document, *, trusted: bool = False) -> list[Picture]:
    """Each page as it would be printed, or each slide that is shown. Raises one of `evidence.errors`."""
    if not format_of(document.name).laid_out:
        return [picture for picture in document.pictures if picture.page is not None]
    with _drawing(document.name):
        pdf = _laid_out(document, by_sheet=False, trusted=trusted)
        return [Picture(document.name, pdf, page=index) for index in range(in_worker(_length, pdf))]


def sheets_in_view(document: Document) -> list[str]:
    """A workbook's sheets that are not hidden, those that are only a chart last."""
    names = [sheet.name for sheet in document.sheets if not sheet.hidden]
    return list(dict.fromkeys([*names, *(each.sheet for each in document.charts if each.sheet and not each.hidden)]))


def views_of(document: Document, most: int, *, trusted: bool = False) -> list[Picture]:
    """The first pages, slides or sheets of an office file, as a person is shown them."""
    if document.kind != "workbook":
        return page_pictures(document, trusted=trusted)[:most]
    drawn = {name: sheet_png(document, name, trusted=trusted)[0] for name in sheets_in_view(document)[:most]}
    return [Picture(name, png_file(png)) for name, png in drawn.items()]


def png_file(png: bytes) -> Path:
    """A picture as a file in the cache, which another program can open."""

    def keep(folder: Path) -> Path:
        write_atomic(folder / "page.png", png, durable=False)
        return folder / "page.png"

    return in_cached_folder(["picture", hashlib.sha256(png).hexdigest()], keep)


def sheet_png(document: Document, sheet: str, longest: int = 1568, *, trusted: bool = False) -> tuple[bytes, bool]:
    """A workbook's sheet with its charts, unbroken by pages, and whether that is all of it or only its top left."""
    with _drawing(document.name):
        pdf = _laid_out(document, by_sheet=True, trusted=trusted)
        assert document.path
        return in_worker(_draw_sheet, document.path, sheet, pdf, longest)


def picture_png(picture: Picture, longest: int = 1568) -> bytes:
    """A picture as PNG, its longer side at most `longest` pixels. Raises one of `evidence.errors`."""
    with _drawing(picture.name):
        if picture.page is None:
            return in_worker(_draw, picture, longest)
        return in_worker(draw_page, picture.path, picture.page, longest)


def page_count(document: Document, *, trusted: bool = False) -> PageCount:
    """The pages of a PDF or a document, the shown slides, or a workbook's printed pages. May raise `Unsupported`."""
    if document.pages is not None:
        return PageCount(document.pages, document.pages)
    if not has_pages(document):
        raise Unsupported(t("{name} has no pages of its own.", name=document.name))
    pages = page_pictures(document, trusted=trusted)
    if not (pages and format_of(document.name).laid_out):
        return PageCount(len(pages), len(pages))
    with _drawing(document.name):
        fills, font = in_worker(_measure, pages[0].path)
    if document.kind == "workbook":
        # Where a sheet breaks depends on the printer, and one more break across doubles its pages.
        sheets = sum(not sheet.hidden and bool(sheet.rows) for sheet in document.sheets)
        return PageCount(min(sheets, len(pages)), len(pages) * (1 if len(pages) <= sheets else 2))
    return _within(fills, 0.08 if _TRUE_TO_SIZE.search(font) else 0.3)


def _within(fills: list[float], tolerance: float) -> PageCount:
    """The pages if all that is on them took so much less or more room. After a page that ends early, it starts anew."""
    least, most, length = 0, 0, 0.0
    for number, fill in enumerate(fills, 1):
        if fill >= 0.75 and number < len(fills):
            length += 1
            continue
        length += max(fill, 0.01)
        least += math.ceil(length * (1 - tolerance))
        most += math.ceil(length * (1 + tolerance))
        length = 0
    return PageCount(least, most)


@contextmanager
def _drawing(name: str) -> Iterator[None]:
    try:
        yield
    except EvidenceError as error:
        message = t("{name} cannot be drawn: {message}.", name=name, message=error.message.rstrip(".。"))
        # The file was read, so a failure to draw it is not shown to be its maker's fault.
        kind = type(error) if isinstance(error, Unsupported | NotFound) else Unsupported
        raise kind(message, error.hint) from None


def _laid_out(document: Document, *, by_sheet: bool, trusted: bool) -> Path:
    from studio.evidence.formats.libreoffice import converted
    from studio.evidence.formats.workbooks.extent import far_corners

    if document.path is None:
        raise Unsupported(t("it is not on disk"))
    recalculate = document.kind == "workbook" and _asks_to_be_calculated(document.path)
    if not by_sheet:
        return converted(document.path, document.name, "pdf", recalculate=recalculate, trusted=trusted)
    corners = far_corners(document)
    return converted(document.path, document.name, "sheets", recalculate=recalculate, trusted=trusted, corners=corners)


def _asks_to_be_calculated(workbook: Path) -> bool:
    """As Excel would on opening. Other stored results stay, since LibreOffice lacks some of Excel's functions."""
    try:
        with open_zip(workbook) as archive:
            book = open_member(archive, "xl/workbook.xml", limits.TREE_BYTES).read(limits.TREE_BYTES)
    except EvidenceError:
        return False
    return re.search(rb'fullCalcOnLoad="(1|true)"', book) is not None


def _length(path: Path) -> int:
    import pypdfium2

    with pypdfium2.PdfDocument(path) as pdf:
        limits.require_within(len(pdf), limits.PAGES, later("{n} pages"))
        return len(pdf)


def _measure(path: Path) -> tuple[list[float], str]:
    """The share of each page that is filled from the top, and the font that covers the most."""
    import pypdfium2

    fills, fonts = [], Counter[str]()
    with pypdfium2.PdfDocument(path) as pdf:
        for page in pdf:
            start = lowest = page.get_height() - _MARGIN_POINTS
            things: Iterator[Any] = page.get_objects(max_depth=1)
            for thing in things:
                left, bottom, right, top = thing.get_bounds()
                is_footer, is_background = top < _MARGIN_POINTS + 6, top - bottom > start
                if not (is_footer or is_background):
                    lowest = min(lowest, bottom)
                if isinstance(thing, pypdfium2.PdfTextObj):
                    fonts[thing.get_font().get_base_name()] += int(right - left)
            fills.append(min((start - lowest) / max(start - _MARGIN_POINTS, 1), 1))
            page.close()
    return fills, max(fonts, key=fonts.__getitem__, default="")


def _draw_sheet(workbook: Path, sheet: str, path: Path, longest: int) -> tuple[bytes, bool]:
    import pypdfium2
    from python_calamine import CalamineWorkbook

    with workbook.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
        tabs = book.sheet_names
    with pypdfium2.PdfDocument(path) as pdf:
        if sheet not in tabs or len(tabs) != len(pdf):
            raise Unsupported(t("LibreOffice did not lay its sheets out one to a page"))
        page = pdf[tabs.index(sheet)]
        width, height = page.get_size()
        across, down = _SHEET_POINTS
        if max(width, height) > _LARGEST_PDF_PAGE:
            # It has been shrunk to fit, by a factor that PDFium does not tell.
            across = down = 2 * min(width, height)
        across, down = min(width, across), min(height, down)
        scale = min(longest / max(across, down), 1.6 if max(width, height) <= _LARGEST_PDF_PAGE else longest)
        drawn = page.render(scale=scale, crop=(0, height - down, width - across, 0))
        drawn.to_pil().save(png := io.BytesIO(), "PNG")
    return png.getvalue(), (across, down) == (width, height)


def _draw(picture: Picture, longest: int) -> bytes:
    from PIL import ImageOps

    from studio.evidence.formats import image

    if picture.member:
        with open_zip(picture.path) as archive:
            data = open_member(archive, picture.member, limits.PART_BYTES).read(limits.PART_BYTES)
    else:
        data = picture.path.read_bytes()
    with image.opened(io.BytesIO(data)) as opened:
        opened.thumbnail((longest, longest))
        upright = ImageOps.exif_transpose(opened)
        upright.convert("RGBA" if upright.has_transparency_data else "RGB").save(png := io.BytesIO(), "PNG")
    return png.getvalue()
