"""Paragraphs, source lines or the values in data, wrapped, with a cursor on one of them."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from rich.cells import cell_len, chop_cells
from rich.segment import Segment
from textual.content import Content
from textual.geometry import Region, Size
from textual.strip import Strip

from studio.base.text import printable
from studio.evidence.document import Spot
from studio.tui.shell.text import plain
from studio.tui.viewer.cursor import CursorView

_LONGEST = 20_000
_MOST_WRAPPED_BY_WORDS = 2_000
"""Past this many long lines, as in a log, they are cut at the edge instead, which is far quicker."""


class Block(NamedTuple):
    """One stop of the cursor."""

    text: str
    spot: Spot
    heading: bool = False


def _needs_wrapping(text: str, room: int) -> bool:
    return "\n" in text or "\t" in text or cell_len(text[: room + 1]) > room


def _wrap(text: str, room: int, by_words: bool) -> list[str]:
    parts = printable(text if len(text) <= _LONGEST else text[:_LONGEST] + " …").expandtabs(4).split("\n")
    if by_words:
        return [each.plain for part in parts for each in Content(part or " ").wrap(room)]
    return [each for part in parts for each in chop_cells(part or " ", room)]


class LinesView(CursorView):
    """A list of blocks, each wrapped to the width."""

    DEFAULT_CSS = "LinesView { overflow-x: hidden; scrollbar-gutter: stable; }"

    def __init__(self) -> None:
        super().__init__()
        self.blocks: Sequence[Block] = [Block("", Spot(""))]
        self.index = self.room = 0
        self.tops = [0, 1]
        self.wrapped: dict[int, list[str]] = {}

    def show(self, blocks: Sequence[Block]) -> None:
        """Draw other blocks, of which there is at least one, with the cursor on the first."""
        self.blocks, self.index, self.room = blocks, 0, 0
        self.on_resize()
        self.post_message(self.Moved())

    @property
    def spot(self) -> Spot:
        return self.blocks[self.index].spot

    def step(self, down: int, across: int) -> None:
        top, bottom = self.tops[self.index : self.index + 2]
        window = self.scroll_offset.y, self.scroll_offset.y + self.size.height
        if (down == 1 and bottom > window[1]) or (down == -1 and top < window[0]):
            self.scroll_to(y=window[0] + down, animate=False, immediate=True)
        elif abs(down) > 1:
            self.go_to(self._block_at(top + down if down < 0 else max(top + down, bottom)))
        else:
            self.go_to(self.index + down + (across if abs(across) > 1 else 0))

    def point(self, x: int, y: int) -> None:
        self.go_to(self._block_at(y + self.scroll_offset.y))

    def go_to(self, index: int) -> None:
        """Put the cursor on a block, and bring it into sight."""
        self.index = max(min(index, len(self.blocks) - 1), 0)
        self.on_resize()
        self.post_message(self.Moved())

    def on_resize(self) -> None:
        room = max((self.size.width or 80) - 3, 8)
        if room != self.room:
            self.room = room
            long = {index: block.text for index, block in enumerate(self.blocks) if _needs_wrapping(block.text, room)}
            by_words = len(long) <= _MOST_WRAPPED_BY_WORDS
            self.wrapped = {index: _wrap(text, room, by_words) for index, text in long.items()}
            self.tops = [0, *accumulate(len(self.wrapped.get(index, " ")) for index in range(len(self.blocks)))]
            self.virtual_size = Size(room, self.tops[-1])
        top, bottom = self.tops[self.index : self.index + 2]
        if self.size.area:
            block = Region(0, top, 1, min(bottom - top, self.size.height))
            self.scroll_to_region(block, animate=False, force=True, immediate=True)
        self.refresh()

    def _block_at(self, y: int) -> int:
        return bisect_right(self.tops, y) - 1

    def render_line(self, y: int) -> Strip:
        y += self.scroll_offset.y
        index = self._block_at(y)
        if index >= len(self.blocks):
            return Strip.blank(self.size.width, self.rich_style)
        block, inner = self.blocks[index], y - self.tops[index]
        text = self.wrapped[index][inner] if index in self.wrapped else plain(block.text).plain
        style = self.look("cursor") if index == self.index else self.rich_style
        mark = None if inner else self.marks.get(block.spot)
        segments = [
            Segment(f"{mark.value[0]} ", style + self.mark_look(mark)) if mark else Segment("  ", style),
            Segment(text, self.look("heading") + style.background_style if block.heading else style),
        ]
        return Strip(segments).adjust_cell_length(self.size.width, style)
