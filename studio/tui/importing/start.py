"""The first step of an import: pasted cells, a dropped file, or a file to choose."""

from pathlib import Path

from textual import events
from textual.app import ComposeResult
from textual.widgets import Static

from studio.author.importing.read import SUFFIXES
from studio.tui.shell.actions import action
from studio.tui.shell.files import dropped_paths, pick_file
from studio.tui.shell.screen import Dialog
from studio.tui.shell.text import MUTED, plain
from studio.tui.shell.words import t


class StartDialog(Dialog[Path | str]):
    """Gives a file's path, or the text that was pasted."""

    def __init__(self) -> None:
        super().__init__(t("Import a checklist"))

    def body(self) -> ComposeResult:
        yield Static(plain(t("Paste cells or a list here, drop a file, or press Enter to choose one.")), classes="lead")
        yield Static(plain(t("Excel, CSV, Word, Markdown and JSON all work. You see a preview first."), MUTED))

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        if event.text.strip():
            self.dismiss(next(iter(dropped_paths(event.text)), event.text))

    @action("Choose a file", "enter", footer=True)
    async def choose_file(self) -> None:
        if path := await pick_file(self.app, t("Import a checklist"), suffixes=SUFFIXES):
            self.dismiss(path)
