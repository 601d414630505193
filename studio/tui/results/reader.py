"""Long text to scroll through: a transcript, or a report's tables."""

from textual.app import ComposeResult
from textual.widgets import TextArea

from studio.base.text import printable
from studio.tui.shell.screen import Dialog


class Reader(Dialog[None]):
    """It lays out only the lines in view, so length does not slow it."""

    DEFAULT_CSS = "Reader TextArea { height: 1fr; }"

    def __init__(self, title: str, text: str, *, wrap: bool = True) -> None:
        super().__init__(title)
        self.area = TextArea(printable(text), read_only=True, show_cursor=False, soft_wrap=wrap, compact=True)
        self.add_class("-large")

    def body(self) -> ComposeResult:
        yield self.area
