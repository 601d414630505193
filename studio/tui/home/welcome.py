"""The first run: joining a team, starting one, or practising."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Static

from studio.base.errors import BadInput, Cancelled, StudioError
from studio.base.language import later, t
from studio.base.settings import save_setting
from studio.ladder.workspace import find_workspace, require_name
from studio.tui.shell.actions import action
from studio.tui.shell.dialogs import tell
from studio.tui.shell.files import pick_file
from studio.tui.shell.forms import Question, fill
from studio.tui.shell.rows import Row, Rows
from studio.tui.shell.screen import StudioScreen
from studio.tui.shell.text import MUTED, Mark, plain
from studio.tui.shell.workbench import Workbench, error_text

if TYPE_CHECKING:
    from studio.review.session import Session

ABOUT = later(
    "A ladder is five assignments from your own profession, each building on the one before. "
    "You write them, with your own answers, and they test whether an AI agent learns on the job."
)


async def show_fingerprint(app: Workbench, session: "Session") -> None:
    """Say what a newcomer has to tell a maintainer, and put it on the clipboard."""

    app.copy_to_clipboard(session.fingerprint)
    before = t("Tell a maintainer this fingerprint, by a channel on which they know that it is you:")
    after = t("You can start writing now. Once they have admitted you, get updates, and you can send for review.")
    await tell(
        app, t("Waiting to be admitted"), Content.assemble(before, "\n\n", (session.fingerprint, "bold"), "\n\n", after)
    )


class WelcomeScreen(StudioScreen[None]):
    """What to do when no workspace is open."""

    def body(self) -> ComposeResult:
        self.set_header("Ladder Studio", t("Welcome"))
        app, ladder = self.studio, self.studio.first_ladder
        joining = t("You need the address that your team's maintainer gave you.")
        practising = t("Write, review and publish with fictional colleagues. Nothing leaves this computer.")
        opening = t("A workspace or a single ladder that is already on this computer.")
        starting = t("You become its first maintainer. Others can join later.")
        rows: list[Row[Callable[[], object]]] = [
            Row(self.join, t("Join a team"), detail=joining),
            Row(self.practise, t("Try it with a practice team"), detail=practising),
            Row(self.open_folder, t("Open a folder"), detail=opening),
            Row(self.start, t("Start a team, or work alone"), detail=starting),
            Row(app.change_language, "中文 / English"),
        ]
        if ladder:
            rows.insert(0, Row(lambda: app.open_editor(ladder), t("Open {name}", name=ladder.name)))
        self.rows = Rows(rows)
        self.detail = Static(plain(self.rows.current_detail, MUTED), id="detail")
        yield Vertical(Static(plain(t(ABOUT))), self.rows, self.detail)

    @property
    def own_home(self) -> Path | None:
        """The user's own home. A real team must never be joined with a fictional person's key."""
        return None if self.studio.practising else self.studio.home

    def help_text(self) -> str:
        return t(ABOUT)

    def on_option_list_option_highlighted(self) -> None:
        self.detail.update(plain(self.rows.current_detail, MUTED))

    def on_option_list_option_selected(self) -> None:
        self.choose()

    @action("Choose", "enter", footer=True)
    def choose(self) -> None:
        if self.rows.current:
            self.studio.attempt(self.rows.current)

    @action("Back", "escape", when=lambda self: self.studio.root is not None)
    def back(self) -> None:
        self.dismiss(None)

    async def practise(self) -> None:
        """Open the practice workspace."""
        from studio.tui.home.practice import start_practice

        await start_practice(self.studio)

    async def join(self) -> None:
        """Get a team's workspace and ask to be admitted."""
        from studio.review.team.start import join

        def work(address: str, folder: Path, handle: str) -> "Session":
            return join(address, folder, handle, home=self.own_home)

        await self._set_up(t("Join a team"), t("Your maintainer gives you this."), work, needs_address=True)

    async def start(self) -> None:
        """Make a new workspace."""
        from studio.review.team.start import init

        app, notes = self.studio, list[str]()

        def work(address: str, folder: Path, handle: str) -> "Session":
            return init(folder, handle, remote_url=address or None, home=self.own_home, notify=notes.append)

        help = t("Optional: a new repository that the team will share. You can name one later.")
        await self._set_up(t("Start a team, or work alone"), help, work, needs_address=False)
        if notes:
            await tell(app, t("Start a team, or work alone"), Content("\n").join(map(Mark.NOTE, notes)))

    async def _set_up(
        self, title: str, address_help: str, work: Callable[[str, Path, str], "Session"], *, needs_address: bool
    ) -> None:
        """Ask for the address, the handle and the folder, and open the workspace that `work` makes of them."""
        from studio.tui.team.updates import signed_in

        address, handle = (t("e.g. {example}", example=each) for each in ("git@example.org:team/exam.git", "ana"))
        handle_help = t("Your short name in the team: lower-case letters, digits and hyphens.")
        folder_help = t("A new folder on this computer, for the team's ladders.")
        questions = [
            Question("address", t("Team's address"), "", address, address_help, required=needs_address),
            Question("handle", t("Your handle"), "", handle, handle_help, required=True),
            Question("folder", t("Folder"), "~/Ladders", "", folder_help, required=True),
        ]
        app, problem = self.studio, Content("")

        async def set_up(said: dict[str, str]) -> "Session":
            folder = Path(os.path.expanduser(said["folder"]))
            return await signed_in(
                app, title, lambda _: work(said["address"], folder, said["handle"]), folder, self.own_home
            )

        while said := await fill(
            app, title, questions, text=problem, check=lambda said: require_name(said["handle"], "a handle")
        ):
            questions = [replace(question, value=said[question.name]) for question in questions]
            try:
                session = await set_up(said)
            except Cancelled:
                problem = Content("")
            except (StudioError, OSError) as error:
                problem = error_text(error)
            else:
                self._open(session.root)
                if not session.is_member:
                    await show_fingerprint(app, session)
                return

    async def open_folder(self) -> None:
        """Open a workspace or a bare ladder."""

        app = self.studio
        if picked := await pick_file(app, t("Open a folder"), suffixes=["ladder.yaml"], folders=True):
            folder = picked if picked.is_dir() else picked.parent
            root, is_ladder = find_workspace(folder), (folder / "ladder.yaml").is_file()
            if not root and not is_ladder:
                raise BadInput(
                    t("{name} is neither a workspace nor a ladder.", name=folder.name),
                    t("Pick a team's folder, which holds review/policy.yaml, or a ladder's, which holds ladder.yaml."),
                )
            self._open(root)
            if is_ladder:
                app.open_editor(folder)

    def _open(self, root: Path | None) -> None:
        if root:
            save_setting("workspace", str(root))
        self.studio.open_workspace(root, self.own_home)
