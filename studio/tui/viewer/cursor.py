"""What the grid and the text share: a cursor that keys and the mouse move, and marks on places."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import ClassVar

from rich.style import Style
from textual import events
from textual.message import Message
from textual.scroll_view import ScrollView

from studio.evidence.document import Spot
from studio.tui.shell.text import Mark

Marks = Mapping[Spot, Mark]
"""A symbol for a cell, a whole row, a value in data, a section, or a line of one (whose index is `row`)."""

_FAR = 10**9
_STEPS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1), "home": (0, -_FAR), "end": (0, _FAR)}
_STEPS |= {"ctrl+home": (-_FAR, -_FAR), "ctrl+end": (_FAR, _FAR), "ctrl+up": (-_FAR, 0), "ctrl+down": (_FAR, 0)}


class CursorView(ScrollView, can_focus=True, inherit_bindings=False):
    """Draws only the lines in sight, so its speed does not depend on the file's size."""

    ALLOW_SELECT = False
    COMPONENT_CLASSES: ClassVar[set[str]] = {"cursor", "frame", "heading", "good", "bad", "warning", "note"}
    DEFAULT_CSS = """
    CursorView { height: 1fr; scrollbar-size-horizontal: 1; background: transparent; }
    CursorView > .cursor { background: $foreground 15%; }
    CursorView:focus > .cursor { background: $primary 55%; text-style: bold; }
    CursorView > .frame { color: $text-muted; }
    CursorView > .heading { color: $text-primary; text-style: bold; }
    CursorView > .good { color: $text-success; }
    CursorView > .bad { color: $text-error; }
    CursorView > .warning { color: $text-warning; }
    CursorView > .note { color: $text-accent; text-style: bold; }
    """

    class Moved(Message):
        """The cursor is somewhere else."""

    class Chosen(Message):
        """The place under the cursor was clicked a second time."""

    marks: Marks = MappingProxyType({})

    @property
    def spot(self) -> Spot:
        """The place under the cursor."""
        raise NotImplementedError

    def step(self, down: int, across: int) -> None:
        """Move the cursor, no further than the edge."""
        raise NotImplementedError

    def point(self, x: int, y: int) -> None:
        """Put the cursor on what is drawn there."""
        raise NotImplementedError

    def look(self, name: str) -> Style:
        """A component's style on this widget's background."""
        return self.get_component_rich_style(name)

    def mark_look(self, mark: Mark) -> Style:
        """The colour of a mark, with no background of its own."""
        names = {Mark.GOOD: "good", Mark.BAD: "bad", Mark.WARNING: "warning", Mark.UNKNOWN: "warning"}
        return Style(color=self.look(names.get(mark, "note")).color)

    def on_key(self, event: events.Key) -> None:
        page = max(self.size.height - 2, 1)
        if step := {**_STEPS, "pageup": (-page, 0), "pagedown": (page, 0)}.get(event.key):
            event.stop()
            event.prevent_default()
            self.step(*step)

    def on_click(self, event: events.Click) -> None:
        before = self.spot
        if offset := event.get_content_offset(self):
            self.point(*offset)
            if self.spot == before:
                self.post_message(self.Chosen())
