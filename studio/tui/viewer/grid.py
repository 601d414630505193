"""A sheet as a grid with a cursor."""

from bisect import bisect_right
from itertools import accumulate

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region, Size, Spacing
from textual.strip import Strip

from studio.evidence.addresses import column_letters
from studio.evidence.document import Sheet, Spot
from studio.evidence.shown import shown_text
from studio.tui.shell.text import line
from studio.tui.viewer.lines import CursorView

_MEASURED_CELLS = 4_000
_WIDEST = 30


class GridView(CursorView):
    """Column letters above, row numbers at the left. Hidden rows and columns are shown, in italics."""

    def __init__(self) -> None:
        super().__init__()
        self.file, self.sheet = "", Sheet("")
        self.row = self.column = self.gutter_width = 0
        self.edges = [0]

    def show(self, file: str, sheet: Sheet) -> None:
        """Draw another sheet, with the cursor on its first cell."""
        self.file, self.sheet = file, sheet
        widths = [3] * max(sheet.width, 1)
        for cells in sheet.rows[: max(_MEASURED_CELLS // len(widths), 5)]:
            # A title stands alone in its row, and runs on over the empty cells beside it.
            if len(widths) == 1 or sum(not cell.blank for cell in cells) > 1:
                for column, cell in enumerate(cells):
                    widths[column] = max(widths[column], min(cell_len(shown_text(cell)[:_WIDEST]), _WIDEST))
        self.edges = [0, *accumulate(width + 3 for width in widths)]
        self.gutter_width = len(str(len(sheet.rows))) + 2
        self.virtual_size = Size(self.gutter_width + self.edges[-1], len(sheet.rows) + 1)
        self.go_to(0, 0)

    @property
    def spot(self) -> Spot:
        return Spot(self.file, self.sheet.name, self.row, self.column)

    def step(self, down: int, across: int) -> None:
        self.go_to(self.row + down, self.column + across)

    def point(self, x: int, y: int) -> None:
        column = bisect_right(self.edges, x - self.gutter_width + self.scroll_offset.x) - 1
        self.go_to(y - 1 + self.scroll_offset.y if y else self.row, column)

    def go_to(self, row: int, column: int) -> None:
        """Put the cursor on a cell, and bring it into sight."""
        self.row = max(min(row, len(self.sheet.rows) - 1), 0)
        self.column = max(min(column, len(self.edges) - 2), 0)
        self.on_resize()
        self.refresh()
        self.post_message(self.Moved())

    def on_resize(self) -> None:
        left, right = self.edges[self.column : self.column + 2] if len(self.edges) > 1 else (0, 0)
        cell = Region(self.gutter_width + left, self.row + 1, right - left, 1)
        if self.size.area:
            frame = Spacing(top=1, left=self.gutter_width)
            self.scroll_to_region(cell, spacing=frame, animate=False, force=True, immediate=True)

    def render_line(self, y: int) -> Strip:
        row, left = y - 1 + self.scroll_offset.y, self.scroll_offset.x
        room = self.size.width - self.gutter_width
        first = max(bisect_right(self.edges, left) - 1, 0)
        columns = range(first, min(bisect_right(self.edges, left + room), len(self.edges) - 1))
        if y and row >= len(self.sheet.rows):
            return Strip.blank(self.size.width, self.rich_style)
        mark = self.marks.get(Spot(self.file, self.sheet.name, row)) if y else None
        label = f"{row + 1 if y else '':>{self.gutter_width - 2}} "
        gutter = [
            Segment(label, self.look("heading" if row == self.row else "frame")),
            Segment(mark.value[0], self.rich_style + self.mark_look(mark)) if mark else Segment(" ", self.rich_style),
        ]
        cells = Strip(self._cells(row, columns) if y else self._letters(columns))
        shift = left - self.edges[first]
        return Strip.join([Strip(gutter), cells.crop_extend(shift, shift + room, self.rich_style)])

    def _width(self, column: int) -> int:
        return self.edges[column + 1] - self.edges[column]

    def _letters(self, columns: range) -> list[Segment]:
        looks = (self.look("heading" if column == self.column else "frame") for column in columns)
        return [
            Segment(column_letters(column).center(self._width(column)), look)
            for column, look in zip(columns, looks, strict=True)
        ]

    def _cells(self, row: int, columns: range) -> list[Segment]:
        segments, spilling = [], ""
        for column in columns:
            cell, room = self.sheet.cell(row, column), self._width(column) - 2
            style = self.look("cursor") if (row, column) == (self.row, self.column) else self.rich_style
            if row in self.sheet.hidden_rows or column in self.sheet.hidden_columns:
                style += Style(italic=True, dim=True)
            mark = self.marks.get(Spot(self.file, self.sheet.name, row, column))
            if spilling and cell.blank and not mark:
                text, room = spilling, room + 1
            else:
                segments.append(Segment(mark.value[0], style + self.mark_look(mark)) if mark else Segment(" ", style))
                text = line(shown_text(cell)).plain
            if cell.value is None and cell_len(text) > room and self.sheet.cell(row, column + 1).blank:
                head = text if column + 1 not in columns else set_cell_size(text, room + 1)
                spilling = text[len(head) :] if text.startswith(head) else text[len(head) - 1 :]
                segments.append(Segment(head, style))
                continue
            spilling = ""
            if cell_len(text) > room:
                text = set_cell_size(text, room - 1) + "…"
            gap = " " * (room - cell_len(text))
            segments.append(Segment(f"{text}{gap} " if cell.value is None else f"{gap}{text} ", style))
        return segments
