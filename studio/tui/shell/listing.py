"""A screen that is a list, with more about its current row beside or below it."""

from collections.abc import Iterable
from typing import Generic, TypeVar

from textual.app import ComposeResult
from textual.containers import Container, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from studio.tui.shell.rows import Rows
from studio.tui.shell.screen import StudioScreen
from studio.tui.shell.text import line, plain

T = TypeVar("T")


class ListScreen(StudioScreen[None], Generic[T]):
    """Fill `rows`, say in `about` what a row is, and in `enter` where it leads."""

    DEFAULT_CSS = """
    ListScreen #panes { layout: vertical; }
    ListScreen.-wide #panes { layout: horizontal; }
    ListScreen #panes > * { width: 1fr; height: 1fr; }
    """

    def __init__(self, title: str = "") -> None:
        super().__init__()
        self.rows: Rows[T] = Rows().add_class("pane")
        self.rows.border_title = line(title) if title else None
        self.detail = Static()

    def body(self) -> ComposeResult:
        yield Container(self.rows, VerticalScroll(self.detail, classes="pane"), id="panes")

    def about(self, value: T | None) -> Iterable[Content | str]:
        """The lines that describe a row, or an empty list."""
        raise NotImplementedError

    def enter(self) -> object:
        """Go down from the current row."""
        raise NotImplementedError

    def describe(self) -> None:
        """Show what there is to say of the current row."""
        self.detail.update(Content("\n").join(map(plain, self.about(self.rows.current))))
        self.refresh_keys()

    def on_option_list_option_highlighted(self) -> None:
        self.describe()

    def on_option_list_option_selected(self) -> None:
        self.studio.attempt(self.enter)
