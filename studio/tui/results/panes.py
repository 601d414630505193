"""What the results screens share: a list, with more about its current row beside or below it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Generic, TypeVar

from textual.app import ComposeResult
from textual.containers import Container, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from studio.base.errors import Refused
from studio.report.runs import Summary
from studio.tui.shell.rows import Rows
from studio.tui.shell.screen import StudioScreen
from studio.tui.shell.text import plain
from studio.tui.shell.words import t

T = TypeVar("T")


class ListScreen(StudioScreen[None], Generic[T]):
    """Fill `rows`, say in `about` what a row is, and in `enter` where it leads."""

    DEFAULT_CSS = """
    ListScreen #panes { layout: vertical; }
    ListScreen.-wide #panes { layout: horizontal; }
    ListScreen #panes > * { width: 1fr; height: 1fr; }
    """

    def __init__(self) -> None:
        super().__init__()
        self.rows: Rows[T] = Rows()
        self.detail = Static()

    def body(self) -> ComposeResult:
        with Container(id="panes"):
            yield self.rows.add_class("pane")
            yield VerticalScroll(self.detail, classes="pane")

    def about(self, value: T | None) -> Iterable[Content | str]:
        """The lines that describe a row, or an empty list."""
        raise NotImplementedError

    def enter(self) -> object:
        """Go down from the current row."""
        raise NotImplementedError

    def on_option_list_option_highlighted(self) -> None:
        self.detail.update(Content("\n").join(map(plain, self.about(self.rows.current))))
        self.refresh_keys()

    def on_option_list_option_selected(self) -> None:
        self.studio.attempt(self.enter)

    def open_draft(self, runs: Iterable[Summary], ladder: str, level: int | None = None, id: str | None = None) -> None:
        """Open the folder that a run read a ladder from, or else the workspace's ladder of that id."""
        folders = [Path(run.drafts[ladder]) for run in runs if ladder in run.drafts]
        folders += [root / "ladders" / ladder for root in [self.studio.root] if root]
        if not (folder := next((each for each in folders if (each / "ladder.yaml").is_file()), None)):
            hint = t("Open the results from the workspace that holds it.")
            raise Refused(t("There is no draft of {ladder} here.", ladder=ladder), hint)
        self.studio.open_editor(folder, level, id)
