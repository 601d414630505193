"""PDF: text, grids and pages to look at. PDFium runs in a worker, being neither bounded nor thread-safe."""

import io
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import groupby, zip_longest
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from studio.base.language import later, t
from studio.evidence import limits
from studio.evidence.document import Aside, Document, Picture, Sheet
from studio.evidence.errors import Corrupt
from studio.evidence.formats.outline import INFORMAL, Outline
from studio.evidence.worker import in_worker

if TYPE_CHECKING:
    from studio.evidence.formats.pdf_words import PageWords
    from studio.evidence.layout.lines import Word

_FEW_CHARACTERS = 100
"""A page with fewer, and a picture or a drawing, is taken for a scan: a stamp or a page number is not its text."""


class _Line(NamedTuple):
    text: str
    size: int
    bold: bool
    in_cells: bool


def read_pdf(path: Path, name: str, lay_out: bool) -> Document:
    """Lines in a larger or a bold type are headings. A tab stands between cells, and filled fields are text."""
    return in_worker(_extract, path, name, lay_out)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(path) as pdf:
            pdf.init_forms()
            yield pdf
    except (pypdfium2.PdfiumError, UnicodeError) as error:
        raise Corrupt(t("it is damaged or locked ({error})", error=error)) from None


def _extract(path: Path, name: str, lay_out: bool) -> Document:
    from studio.evidence.formats.pdf_words import words_of
    from studio.evidence.layout.page import page_grids

    outline, pictures, characters = Outline(), [], limits.text_allowance()
    lines: list[_Line] = []
    grids: list[Sheet] = []
    cells = limits.cell_allowance()
    with _opened(path) as pdf:
        limits.require_within(len(pdf), limits.PAGES, later("{n} pages"))
        for index, page in enumerate(pdf):
            own, place = words_of(page), f"page {index + 1}"
            length = sum(len(word.text) + 1 for word in own.seen)
            unseen = (*own.unseen, *_annotations(pdf, page, own), *_alt_texts(page))
            outline.asides += [Aside(kind, text, place) for kind, text in unseen if text]
            characters.spend(length + sum(len(text) for _, text in unseen))
            lines += _lines(own.seen)
            if lay_out:
                for grid in page_grids(own.seen, own.rules, place.title()):
                    cells.spend(sum(map(len, grid.rows)))
                    grids.append(grid)
            pictures.append(Picture(place, path, page=index, scanned=_is_scan(page, length)))
            page.close()
        metadata = pdf.get_metadata_dict(skip_empty=True)
    _add(outline, lines)
    return outline.document(
        name, metadata=metadata, pictures=tuple(pictures), pages=len(pictures), layouts=tuple(grids)
    )


def _is_scan(page: Any, characters: int) -> bool:
    from pypdfium2 import raw

    if characters >= _FEW_CHARACTERS:
        return False
    if not characters:
        return any(page.get_objects((raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH)))
    # A logo beside a few words hides nothing.
    bounds = (image.get_bounds() for image in page.get_objects((raw.FPDF_PAGEOBJ_IMAGE,)))
    large = page.get_width() * page.get_height() / 5
    return any((right - left) * (top - bottom) > large for left, bottom, right, top in bounds)


def _lines(words: "list[Word]") -> Iterator[_Line]:
    """In the file's own order, which is mostly that of reading, where a page has columns of prose."""
    from studio.evidence.layout.lines import are_apart

    start, text = 0, ""
    for at, (word, following) in enumerate(zip_longest(words, words[1:])):
        text += word.text
        if following and text.endswith("\u00ad"):
            text = text[:-1]
        elif following and _on_one_line(word, following):
            text += "\t" if word.upright and are_apart(word, following) else " "
        else:
            first, in_cells = words[start], "\t" in text.lstrip("0123456789.").lstrip()
            yield _Line(text, round(first.size), first.bold and word.bold and not in_cells, in_cells)
            start, text = at + 1, ""


def _on_one_line(word: "Word", following: "Word") -> bool:
    if not (word.upright and following.upright):
        return word.upright == following.upright
    level = abs(word.middle - following.middle) < 0.55 * max(word.size, following.size)
    return level and following.left > word.left - word.size


def _annotations(pdf: Any, page: Any, words: "PageWords") -> Iterator[tuple[str, str]]:
    """Comments and where links lead, each with its kind of aside. What is typed on the page goes among its words."""
    from pypdfium2 import raw

    from studio.evidence.formats.pdf_words import box_of
    from studio.evidence.layout.lines import Box

    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        comment, kind = (
            _string(partial(raw.FPDFAnnot_GetStringValue, note, b"Contents")),
            raw.FPDFAnnot_GetSubtype(note),
        )
        typed = _field_value(pdf, note) if kind == raw.FPDF_ANNOT_WIDGET else ""
        if kind == raw.FPDF_ANNOT_FREETEXT:
            typed, comment = comment, ""
        box, flags = box_of(note), raw.FPDFAnnot_GetFlags(note)
        switched_off = flags & (raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW)
        has_room = min(box.right - box.left, box.top - box.bottom) > 2 and box.overlaps(Box(*page.get_bbox()))
        if typed and has_room and not switched_off:
            words.write(typed, box)
        else:
            yield "hidden text", typed
        yield "comment", comment
        if action := raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(note)):
            yield "link", _string(partial(raw.FPDFAction_GetURIPath, pdf, action), "utf-8")
        raw.FPDFPage_CloseAnnot(note)


def _field_value(pdf: Any, note: Any) -> str:
    """What a form's field shows: its text, the name of its choice, or a box that is ticked or not."""
    from pypdfium2 import raw

    if not (form := pdf.formenv):
        return _string(partial(raw.FPDFAnnot_GetStringValue, note, b"V"))
    kind = raw.FPDFAnnot_GetFormFieldType(form, note)
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return "☑" if raw.FPDFAnnot_IsChecked(form, note) else "☐"
    if kind in (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX):
        chosen = (
            at
            for at in range(raw.FPDFAnnot_GetOptionCount(form, note))
            if raw.FPDFAnnot_IsOptionSelected(form, note, at)
        )
        if names := [_string(partial(raw.FPDFAnnot_GetOptionLabel, form, note, at)) for at in chosen]:
            return ", ".join(names)
    return _string(partial(raw.FPDFAnnot_GetFormFieldValue, form, note))


def _alt_texts(page: Any) -> Iterator[tuple[str, str]]:
    from pypdfium2 import raw

    if not (tree := raw.FPDF_StructTree_GetForPage(page)):
        return
    pending = [raw.FPDF_StructTree_GetChildAtIndex(tree, at) for at in range(raw.FPDF_StructTree_CountChildren(tree))]
    while pending:
        if element := pending.pop():
            yield "alt text", _string(partial(raw.FPDF_StructElement_GetAltText, element))
            children = range(raw.FPDF_StructElement_CountChildren(element))
            pending += [raw.FPDF_StructElement_GetChildAtIndex(element, at) for at in children]
    raw.FPDF_StructTree_Close(tree)


def _string(fill: Callable[[Any, int], int], encoding: str = "utf-16-le") -> str:
    """The text from one of PDFium's functions that tell a size in bytes, and fill a buffer that is large enough."""
    import ctypes

    buffer = (ctypes.c_ushort * (fill(None, 0) // 2 + 1))()
    fill(buffer, ctypes.sizeof(buffer))
    return bytes(buffer).decode(encoding, "replace").strip("\0 ")


def _add(outline: Outline, lines: list[_Line]) -> None:
    weights: Counter[int] = Counter()
    for line in lines:
        weights[line.size] += len(line.text)
    body = max(weights, key=weights.__getitem__, default=0)
    larger = sorted((size for size in weights if size > body * 1.12), reverse=True)
    for (size, in_cells), same in groupby(lines, attrgetter("size", "in_cells")):
        if size in larger and not in_cells:
            # A large heading may run over two lines.
            text = " ".join(line.text for line in same)
            outline.line(text, min(larger.index(size) + 1, 6))
        else:
            for line in same:
                outline.line(line.text, INFORMAL if line.bold else 0)


def draw_page(path: Path, index: int, longest: int) -> bytes:
    """A page as PNG, in the worker."""
    with _opened(path) as pdf:
        page = pdf[index]
        page.render(scale=longest / max(*page.get_size(), 1)).to_pil().save(png := io.BytesIO(), "PNG")
    return png.getvalue()
