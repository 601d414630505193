"""A list of proposed changes, of which the user ticks those to make."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from studio.base.language import t
from studio.tui.shell.actions import action
from studio.tui.shell.rows import Row, Rows
from studio.tui.shell.screen import Dialog
from studio.tui.shell.text import Mark, line, plain


@dataclass(frozen=True)
class Proposed:
    """One change. Without `possible` it is only reported."""

    text: str
    note: str
    detail: Content
    possible: bool = True
    doubtful: bool = False
    """Such a one is never ticked at first."""


class TickDialog(Dialog[list[int]]):
    """Gives the positions of the changes that were accepted."""

    def __init__(self, title: str, text: str, changes: Sequence[Proposed], *, ticked: bool) -> None:
        super().__init__(title)
        self.add_class("-large")
        self.text, self.changes = text, changes
        self.accepted = {at for at, change in enumerate(changes) if ticked and change.possible and not change.doubtful}
        self.rows: Rows[int] = Rows()
        self.detail = Static()

    def body(self) -> ComposeResult:
        yield Static(plain(self.text), classes="lead")
        yield self.rows
        yield VerticalScroll(self.detail)

    def on_mount(self) -> None:
        self.draw()

    def draw(self) -> None:
        """Show each change with its tick."""
        rows = []
        for at, change in enumerate(self.changes):
            mark = (
                Mark.GOOD
                if at in self.accepted
                else Mark.WAITING
                if change.possible and not change.doubtful
                else Mark.WARNING
            )
            rows.append(Row(at, mark.before(line(change.text)), change.note))
        self.rows.show(rows)
        self.on_option_list_option_highlighted()

    def on_option_list_option_highlighted(self) -> None:
        self.detail.update(self.changes[self.rows.current or 0].detail)

    def on_option_list_option_selected(self) -> None:
        self.tick()

    @action("Accept or decline", "space", "Tick this one, or clear its tick.", footer=True)
    def tick(self) -> None:
        at = self.rows.current or 0
        if self.changes[at].possible:
            self.accepted ^= {at}
        self.rows.highlighted = min(at + 1, len(self.changes) - 1)
        self.draw()

    @action(lambda self: t("Apply {n}", n=len(self.accepted)), "enter", "Make the ticked changes.", footer=True)
    def apply(self) -> None:
        self.dismiss(sorted(self.accepted))
