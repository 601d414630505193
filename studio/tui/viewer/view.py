"""The viewer widget: any document, a page at a time, with a cursor and marks on places."""

from collections.abc import Iterator, Sequence
from itertools import chain

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from studio.base.language import t
from studio.base.retell import retell
from studio.evidence.addresses import address, parse_address
from studio.evidence.document import Document, Sheet, Spot, text_document
from studio.evidence.errors import EvidenceError
from studio.evidence.shown import shown_text
from studio.evidence.values.normal import normal
from studio.tui.shell.actions import action
from studio.tui.shell.forms import ask
from studio.tui.shell.jobs import quietly
from studio.tui.shell.text import MUTED, Mark, line
from studio.tui.shell.workbench import studio_of
from studio.tui.viewer.grid import GridView
from studio.tui.viewer.lines import CursorView, LinesView, Marks
from studio.tui.viewer.pages import ViewerPage, pages_of
from studio.tui.viewer.picture import PictureView, load_picture


class PageTabs(Widget):
    """The pages' titles on one line, scrolled so that the current one is in sight."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "PageTabs { height: 1; text-wrap: nowrap; text-overflow: ellipsis; }"

    def __init__(self, viewer: "DocumentView") -> None:
        super().__init__()
        self.viewer = viewer
        self.ends: list[tuple[int, int]] = []

    def render(self) -> Content:
        pages, current = self.viewer.pages, self.viewer.index
        first = max(current - 20, 0)
        titles = [
            line(f" {page.title} ", "bold reverse" if index == current else MUTED).truncate(30, ellipsis=True)
            for index, page in enumerate(pages[first : current + 30], first)
        ]
        while first < current and sum(each.cell_length for each in titles[: current - first + 2]) >= self.size.width:
            first, titles = first + 1, titles[1:]
        text, self.ends = line("…" if first else "", MUTED), []
        for index, title in enumerate(titles, first):
            text += title
            self.ends.append((text.cell_length, index))
        return text

    def on_click(self, event: events.Click) -> None:
        self.viewer.turn_to(next((index for end, index in self.ends if event.x < end), self.viewer.index))


class DocumentView(Vertical):
    """Call `show`. `spot` is the place under the cursor; `CursorView`'s messages say when it moves or is chosen."""

    DEFAULT_CSS = """
    DocumentView { height: 1fr; }
    DocumentView > .status { height: 1; text-wrap: nowrap; text-overflow: ellipsis; }
    """

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.document = Document("", "text")
        self.pages: list[ViewerPage] = pages_of(self.document)
        self.index = 0
        self.wanted = ""
        self.tabs, self.status = PageTabs(self), Static(classes="status")
        self.grid, self.lines, self.picture = GridView(), LinesView(), PictureView()
        self.grid.display = self.picture.display = self.tabs.display = False

    def compose(self) -> ComposeResult:
        yield from (self.tabs, self.grid, self.lines, self.picture, self.status)

    def on_unmount(self) -> None:
        # A closed screen is cyclic garbage, and full collections are rare: a few large files would add up.
        self.document = Document("", "text")
        self.pages, self.index = pages_of(self.document), 0
        self.grid.sheet, self.lines.blocks, self.lines.wrapped, self.lines.tops = Sheet(""), (), {}, []

    def show(self, document: Document, spots: Sequence[Spot] = ()) -> None:
        """Show a document. Those of `spots` that are in it are marked, and the cursor goes to the first."""
        self.document, self.pages = document, pages_of(document)
        self.tabs.display = len(self.pages) > 1
        spots = [spot for spot in spots if spot.file == document.name]
        self.mark(dict.fromkeys(spots, Mark.TURN))
        self.turn_to(0)
        if spots:
            self.go_to(spots[0])

    def show_message(self, text: str) -> None:
        """Show why there is nothing to show."""
        self.show(text_document(text))

    def mark(self, marks: Marks) -> None:
        """Put symbols on places. A cell of a grid made from data is marked in both of its forms."""
        self.grid.marks = {spot._replace(key=None): mark for spot, mark in marks.items()}
        self.lines.marks = {Spot(s.file, key=s.key) if s.key is not None else s: mark for s, mark in marks.items()}
        self.grid.refresh()
        self.lines.refresh()

    @property
    def page(self) -> ViewerPage:
        """The page in view."""
        return self.pages[self.index]

    @property
    def body(self) -> GridView | LinesView | PictureView:
        """The widget that draws it, and takes the focus."""
        return self.grid if self.page.sheet else self.picture if self.page.picture else self.lines

    @property
    def spot(self) -> Spot:
        """The place under the cursor."""
        return self.body.spot if isinstance(self.body, CursorView) else Spot(self.document.name)

    def turn_to(self, index: int) -> None:
        """Show another page."""
        focused, self.index = self.has_focus_within, index % len(self.pages)
        self.body.display = True
        if focused:
            self.screen.set_focus(self.body)
        for view in (self.grid, self.lines, self.picture):
            view.display = view is self.body
        self.tabs.refresh()
        if self.page.sheet:
            self.grid.show(self.document.name, self.page.sheet)
        elif self.page.picture:
            studio_of(self).attempt(self._load_picture)
        else:
            self.lines.show(self.page.blocks)

    async def _load_picture(self) -> None:
        page, picture = self.page, self.page.picture
        self.picture.show(None)
        self.status.update(line(t("A rough view. The file's own program shows the detail."), MUTED))
        try:
            image = await quietly(self, lambda: load_picture(picture)) if picture else None
        except EvidenceError as error:
            self.status.update(Mark.BAD(error.message))
        else:
            if page is self.page:
                self.picture.show(image)

    def go_to(self, spot: Spot) -> None:
        """Turn to a place's page and put the cursor on it, or on the start of whatever holds it."""
        kind = "grid" if spot.sheet is not None else "data" if spot.key is not None else "text"
        for index, page in enumerate(self.pages):
            if page.kind == kind and (not page.sheet or page.sheet.name == spot.sheet):
                if index != self.index:
                    self.turn_to(index)
                if page.sheet:
                    self.grid.go_to(spot.row or 0, spot.column or 0)
                else:
                    wanted = (spot, spot._replace(row=0))
                    self.lines.go_to(next((at for at, block in enumerate(page.blocks) if block.spot in wanted), 0))
                return

    def enter_table(self) -> bool:
        """If the cursor is on a table within a text, turn to that table's own page."""
        if inside := self.page.kind == "text" and self.spot.sheet is not None:
            self.go_to(self.spot)
        return inside

    def on_cursor_view_moved(self) -> None:
        if isinstance(self.body, CursorView):
            self.status.update(self._about_cell() if self.page.sheet else line(self._about_block(), MUTED))

    def _about_cell(self) -> Content:
        grid = self.grid
        cell = grid.sheet.cell(grid.row, grid.column)
        hidden = grid.row in grid.sheet.hidden_rows or grid.column in grid.sheet.hidden_columns
        asides = [cell.formula, retell(cell.problem or ""), cell.comment and t("Comment: {text}", text=cell.comment)]
        parts = [line(address(grid.row, grid.column), "bold"), line(t("(hidden)") * hidden, MUTED), line(cell.text)]
        return Content("  ").join(part for part in [*parts, *(line(each, MUTED) for each in asides)] if part)

    def _about_block(self) -> str:
        position = f"{self.lines.index + 1:,}/{len(self.lines.blocks):,}"
        return f"{position}  {'.'.join(map(str, self.spot.key or ()))}"

    @action(
        "Next sheet",
        "s,ctrl+pagedown",
        "Show the next sheet, table or page.",
        footer=True,
        when=lambda self: self.tabbed,
    )
    def next_page(self) -> None:
        self.turn_to(self.index + 1)

    @action("Previous sheet", "S,ctrl+pageup", "Show the one before.", when=lambda self: self.tabbed)
    def previous_page(self) -> None:
        self.turn_to(self.index - 1)

    @property
    def tabbed(self) -> bool:
        """Whether there is more than one page."""
        return len(self.pages) > 1

    @action("Find", "slash,ctrl+f", "Go to some text, or to a cell such as B14. F3 finds the next.")
    async def find(self) -> None:
        if wanted := await ask(self.app, t("Find"), t("Some text, or a cell such as B14"), value=self.wanted):
            self.wanted = wanted
            cell, sheet = parse_address(wanted), self.page.sheet
            if cell and sheet and cell[0] < len(sheet.rows) and cell[1] < sheet.width:
                self.grid.go_to(*cell)
            else:
                await self.find_next()

    @action("Find next", "f3", "Go to the next place with that text.", when=lambda self: self.wanted)
    async def find_next(self) -> None:
        here = (self.index, *((self.grid.row, self.grid.column) if self.page.sheet else (self.lines.index, 0)))
        later = (place for place in self._matches(self.index) if place > here)
        found = await quietly(self, lambda: next(chain(later, self._matches(0)), None))
        if found is None:
            self.app.notify(t("'{text}' is not in this file.", text=self.wanted))
            return
        if found[0] != self.index:
            self.turn_to(found[0])
        if self.page.sheet:
            self.grid.go_to(*found[1:])
        else:
            self.lines.go_to(found[1])

    def _matches(self, first_page: int) -> Iterator[tuple[int, int, int]]:
        wanted = normal(self.wanted)
        for index, page in enumerate(self.pages[first_page:], first_page):
            if page.sheet:
                cells = page.sheet.cells()
                yield from (
                    (index, r, c) for r, c, cell in cells if wanted in normal(f"{cell.text} {shown_text(cell)}")
                )
            elif not page.picture:
                yield from ((index, at, 0) for at, block in enumerate(page.blocks) if wanted in normal(block.text))
