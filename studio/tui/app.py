"""The application: it puts the screens together, reads the keys, and has the actions that hold everywhere."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import textual.screen
from rich.text import Text
from textual import events
from textual.driver import Driver
from textual.screen import Screen
from textual.worker import WorkerFailed

from studio.base.errors import StudioError
from studio.base.language import language, t
from studio.base.text import printable
from studio.tui.shell.actions import COMMANDS_KEY, action, is_text_field, needs_commands, offer_for
from studio.tui.shell.keyboard import with_plain_keys
from studio.tui.shell.screen import StudioScreen, unsaved_work
from studio.tui.shell.workbench import Workbench, explain

if TYPE_CHECKING:
    from studio.ladder.finding import Finding

MAX_PASTE = 100_000
"""Characters in one paste into a field. A field lays out all of its text, and a ladder's own files have a limit too."""


def _at_home(app: "StudioApp") -> bool:
    """Whether the first screen is on top."""
    return len(app.screen_stack) <= 2


def _on_screen(app: "StudioApp") -> bool:
    """Whether no dialog is open."""
    return not app.screen.is_modal


class StudioApp(Workbench):
    """The workbench with all its screens, each imported when it is first opened."""

    TITLE = "Ladder Studio"
    CSS_PATH = [Path(__file__).parent / "shell" / name for name in ("look.tcss", "layout.tcss")]  # noqa: RUF012
    ENABLE_COMMAND_PALETTE = False
    NOTIFICATION_TIMEOUT = 4

    def run(self, **options: Any) -> None:
        """Run in the terminal, drawing soon after each key."""
        # At the default a key waits up to 17 ms for its frame.
        textual.screen.UPDATE_PERIOD = 1 / 250  # type: ignore[misc]
        # A key hands the interpreter to a busy thread several times, and at the default waits 5 ms for it each time.
        sys.setswitchinterval(0.0005)
        super().run(**options)

    def get_driver_class(self) -> type[Driver]:
        return with_plain_keys(super().get_driver_class())

    def first_screen(self) -> Screen[Any]:
        from studio.tui.home.inbox import InboxScreen
        from studio.tui.home.welcome import WelcomeScreen

        return InboxScreen(self.root) if self.root else WelcomeScreen()

    def on_mount(self) -> None:
        self.push_screen(self.first_screen())
        if folder := self.first_ladder:
            self.attempt(lambda: self.open_editor(folder))

    def open_editor(
        self, folder: Path, level: int | None = None, criterion: str | None = None, *, finding: "Finding | None" = None
    ) -> None:
        from studio.tui.editing.screen import editor_for

        self.push_screen(editor_for(self, folder, level, criterion, finding))

    def show_error(self, error: StudioError) -> None:
        from studio.tui.shell.dialogs import error_message

        self.push_screen(error_message(error))

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            await self.keyboard.take(event, self._handle_typed)
        else:
            await super().on_event(event)

    async def _handle_typed(self, event: events.Event) -> None:
        # Textual's own boxes go to the start of the line.
        if isinstance(event, events.Key) and event.key == "ctrl+a" and (box := self.focused) and is_text_field(box):
            await box.run_action("select_all")
            return
        if isinstance(event, events.Key) and (offer := offer_for(self, event)):
            self.perform(offer)
            return
        if isinstance(event, events.Paste):
            event.text = printable(event.text.replace("\r\n", "\n").replace("\r", "\n"))
            if isinstance(self.screen, StudioScreen) and self.screen.take_paste(event.text):
                return
            if len(event.text) > MAX_PASTE and is_text_field(self.focused):
                refusal = t("More than {n} characters cannot be pasted here. Add them as a file.", n=f"{MAX_PASTE:,}")
                self.notify(refusal, severity="warning")
                return
        await super().on_event(event)

    def action_help_quit(self) -> None:
        """Ctrl+C, with nothing selected to copy."""
        self.notify(
            t("Not saved yet")
            if unsaved_work(self)
            else t("To quit, press ^Q or choose Quit under Commands. Your work is saved.")
        )

    def _handle_exception(self, error: Exception) -> None:
        # Textual has no public hook here. Its crash page prints every local variable, keys included.
        # One that is given a message prints only that.
        said = explain(error.error if isinstance(error, WorkerFailed) else error)
        error.__rich__ = lambda: Text(printable(str(said)))  # type: ignore[attr-defined]
        super()._handle_exception(error)

    @action(
        "Switch role",
        "f9",
        "Be another person of the practice team.",
        footer=True,
        when=lambda self: self.practising and _on_screen(self),
    )
    async def switch_role(self) -> None:
        from studio.tui.home.practice import switch_role

        await switch_role(self)

    @action("Help", "f1", "Explain this screen, the field under the cursor and the keys.", footer=True, when=_on_screen)
    async def explain_screen(self) -> None:
        from studio.tui.shell.dialogs import show_help

        await show_help(self, getattr(self.screen, "help_text", str)())

    @action(
        "Commands",
        f"{COMMANDS_KEY},ctrl+p,question_mark,fullwidth_question_mark",
        "Search everything that can be done here. ^P does so too.",
        footer=True,
        when=needs_commands,
    )
    async def list_commands(self) -> None:
        from studio.tui.shell.dialogs import choose_action

        if offer := await choose_action(self):
            self.perform(offer)

    @action("Runs", help="Open an agent's run, and decide the criteria that wait for a person.", when=_at_home)
    async def runs(self) -> None:
        from studio.tui.runs.live import open_queue

        await open_queue(self)

    @action("Results", help="Scores of the runs, and the criteria and ladders that need mending.", when=_at_home)
    async def results(self) -> None:
        from studio.tui.results.screen import open_results

        await open_results(self)

    @action(
        lambda self: "English" if language() == "zh" else "中文 (Chinese)",
        help="Change the interface's language.",
        when=_at_home,
    )
    def switch_language(self) -> None:
        self.change_language()

    @action("Quit", "ctrl+q", "Close Ladder Studio. Your work is saved.")
    def leave(self) -> None:
        from studio.tui.shell.dialogs import close_safely

        close_safely(self, self.exit)


class ResultsApp(StudioApp):
    """The workbench, opened on some results."""

    def __init__(self, root: Path | None, sources: Sequence[Path], grader: str) -> None:
        super().__init__(root)
        self._sources, self._grader = sources, grader

    def on_mount(self) -> None:
        from studio.tui.results.screen import open_results

        self.call_later(self.attempt, lambda: open_results(self, self._sources, self._grader))
