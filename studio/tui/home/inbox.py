"""The inbox: whose turn it is."""

from textual.app import ComposeResult

from studio.ladder.workspace import ladder_folders
from studio.tui.shell.rows import Row, Rows
from studio.tui.shell.screen import StudioScreen


class InboxScreen(StudioScreen[None]):
    """The workspace's ladders."""

    def body(self) -> ComposeResult:
        root = self.studio.root
        self.set_header("Ladder Studio")
        yield Rows([Row(folder, folder.name) for folder in (ladder_folders(root) if root else [])])
