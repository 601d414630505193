"""A document as the pages that the viewer shows: its text, each grid, its data, its pictures and its notes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, zip_longest
from pathlib import PurePosixPath
from typing import Literal

from studio.base.language import t, tn
from studio.evidence.data import grids, walk
from studio.evidence.document import Document, Picture, Sheet, Spot, cell_of
from studio.evidence.render import plain_sheet
from studio.tui.viewer.lines import Block

MOST_BLOCKS = 200_000
_TABLE_ROWS = 12
_POINTS = 200


@dataclass(frozen=True)
class ViewerPage:
    """One tab of the viewer."""

    title: str
    kind: Literal["text", "grid", "data", "files", "drawings", "picture", "notes"]
    document: Document
    sheet: Sheet | None = None
    picture: Picture | None = None

    @cached_property
    def blocks(self) -> list[Block]:
        """What a page that is neither a grid nor a picture shows: at least one block."""
        whole = Spot(self.document.name)
        make = {"text": _text, "data": _data, "files": _files, "drawings": _drawings}.get(self.kind, _notes)
        blocks = list(islice(make(self.document), MOST_BLOCKS + 1))
        if len(blocks) > MOST_BLOCKS:
            blocks[-1] = Block(t("The rest is too long to show here."), whole, heading=True)
        return blocks or [Block(t("This file is empty."), whole)]


def pages_of(document: Document) -> list[ViewerPage]:
    """Every page: at least one."""
    pages = [ViewerPage(t("Text"), "text", document)] if document.sections else []
    pages += [ViewerPage(t("Data"), "data", document)] if document.data is not None else []
    for sheet in grids(document):
        title = sheet.name or t("Table")
        if sheet.rows or sheet.key is None:
            pages.append(
                ViewerPage(t("{name} (hidden)", name=title) if sheet.hidden else title, "grid", document, sheet)
            )
    pages += [ViewerPage(t("Files"), "files", document)] if document.members else []
    if document.text_boxes or any(not chart.hidden for chart in document.charts):
        pages.append(ViewerPage(t("Charts and text boxes"), "drawings", document))
    pages += [picture_page(document, picture) for picture in document.pictures]
    if document.asides or document.metadata:
        # Among a workbook's tabs, a plain name would pass for a sheet's.
        title = t("Notes") if document.asides else t("Properties")
        pages.append(
            ViewerPage(
                t("{name} (not a sheet)", name=title) if document.kind == "workbook" else title, "notes", document
            )
        )
    return pages or [ViewerPage(t("Text"), "text", document)]


def picture_page(document: Document, picture: Picture, *, drawn: bool = False) -> ViewerPage:
    """The tab of a picture in a file, of a page, or of a sheet that was `drawn`."""
    title = t("{name} (picture)", name=picture.name) if drawn else PurePosixPath(picture.name).name
    return ViewerPage(
        title if picture.page is None else t("Page {n}", n=picture.page + 1), "picture", document, picture=picture
    )


def _drawings(document: Document) -> Iterator[Block]:
    whole = Spot(document.name)
    for chart in (chart for chart in document.charts if not chart.hidden):
        yield Block(" · ".join(filter(None, [t("Chart"), chart.sheet, chart.title])), whole, heading=True)
        yield from (Block(text, whole) for text in (*(title for _, title in chart.axes), *chart.notes) if text)
        for series in chart.series:
            points = (" ".join(point).strip() for point in zip_longest(series.categories, series.values, fillvalue=""))
            yield Block(f"{series.name or series.source}: {' | '.join(islice(points, _POINTS))}", whole)
    for box in document.text_boxes:
        yield Block(f"{t('Text box')} · {box.sheet}", whole, heading=True)
        yield Block(box.text, whole)


def _text(document: Document) -> Iterator[Block]:
    for index, section in enumerate(document.sections):
        if section.heading:
            yield Block(section.heading, Spot(document.name, section=index), heading=True)
        for row, text in enumerate(section.text.split("\n") if section.text else ()):
            if text or document.kind == "text":
                yield Block(text, Spot(document.name, None, row, None, index))
        for sheet in document.tables_after(index):
            opening = plain_sheet(Sheet("", sheet.rows[:_TABLE_ROWS])) + "\n…" * (len(sheet.rows) > _TABLE_ROWS)
            yield Block(f"▦ {sheet.name}\n{opening}", Spot(document.name, sheet.name))


def _data(document: Document) -> Iterator[Block]:
    for path, value in walk(document.data):
        spot, holds = Spot(document.name, key=path), isinstance(value, list | dict)
        name = "" if not path else f"{path[-1]}: " if isinstance(path[-1], str) else f"{path[-1] + 1}. "
        size = tn(len(value), "({n} item)", "({n} items)") if isinstance(value, list) else ""
        if path or not isinstance(value, dict):
            text = size if holds else "null" if value is None else cell_of(value).text
            yield Block(f"{'  ' * (len(path) - 1)}{name}{text}", spot, heading=holds)


def _files(document: Document) -> Iterator[Block]:
    return (Block(member, Spot(f"{document.name}/{member}")) for member in document.members)


def _notes(document: Document) -> Iterator[Block]:
    whole = Spot(document.name)
    for aside in document.asides:
        yield Block(" · ".join(filter(None, [t(aside.kind), aside.place])), whole, heading=True)
        yield Block(aside.text, whole)
    yield from (Block(f"{name}: {text}", whole) for name, text in document.metadata.items())
