"""An open ladder: its draft, where the user is in it, and what is said about it.

The pages and panes draw from a desk and make their changes through it. It knows none of them.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from textual.content import Content
from textual.message import Message
from textual.screen import Screen

from studio.author.drafting.draft import Draft
from studio.author.drafting.unsaved import Typed
from studio.base.language import t
from studio.ladder.finding import FieldPath
from studio.tui.editing.keeping import Autosave, Checks
from studio.tui.editing.notes import GRAVITY, Note, ReviewStatus, clash_note, notes_on
from studio.tui.editing.places import EditorPlace, Tab
from studio.tui.editing.proving import BackgroundProof
from studio.tui.fields.specs import PAIRS
from studio.tui.shell.dialogs import choose
from studio.tui.shell.jobs import is_undisturbed
from studio.tui.shell.rows import Row
from studio.tui.shell.screen import Framed
from studio.tui.shell.text import MUTED, Mark, line
from studio.tui.shell.workbench import Workbench


@dataclass
class GoTo(Message, bubble=False):
    """Asks the screen to show a place and, with `enter`, to put the cursor there."""

    place: EditorPlace
    enter: bool


class ShowProblems(Message, bubble=False):
    """Asks the screen to go to the list of problems and comments."""


class Desk:
    """Keeps one draft saved and checked, with `screen`'s workers and timers, and calls `draw` after every change."""

    def __init__(self, draft: Draft, place: EditorPlace, screen: Framed[None], draw: Callable[[], None]) -> None:
        self.draft, self.place, self._screen, self._draw = draft, place, screen, draw
        self.autosave = Autosave(draft, screen, after_save=self._after_save, after_outside_edit=self.changed)
        self.checks = Checks(draft, screen, level_in_hand=lambda: self.place.level, after_check=self.redraw)
        self.proving = BackgroundProof(draft, screen, after_proof=self.after_proof)
        self._asking, self._asked = False, list[Typed]()
        self.team = ReviewStatus(draft, screen.studio)
        self.notes: list[Note] = []
        self.open_notes: list[Note] = []
        """The notes that ask for something, gravest first."""

    @property
    def app(self) -> Workbench:
        """The app, for dialogs, jobs and notices."""
        return self._screen.studio

    def go(self, place: EditorPlace, *, enter: bool = True) -> None:
        """Show a place and, unless told not to, put the cursor there."""
        # In the screen's own queue, so that the keys that follow wait until the page is ready for them.
        self._screen.post_message(GoTo(place, enter))

    def show_problems(self) -> None:
        """Go to the list of problems and comments."""
        self._screen.post_message(ShowProblems())

    def type(self, file: str, path: FieldPath, value: Any) -> None:
        """A key changed a field: show what follows from it now, and save at the next pause."""
        self.draft.type(file, path, value)
        self._outdate_proof()
        # A level's own rules run at every key. Those that open files can then wait for a longer pause.
        self.autosave.save_at_pause(then=self._check_files, pauses_later=3 if self.place.level else 0)
        self.checks.recheck()

    def changed(self) -> None:
        """The ladder's files were changed, by something other than typing."""
        self._leave_lost_level()
        self._outdate_proof()
        self.autosave.saved()
        self._ask_about_clashes()
        self.checks.recheck()
        self._check_files()

    def _outdate_proof(self) -> None:
        """What stopped the last attempt to send may now be mended. The next proof says."""
        self.team.refused = []
        self.proving.edited()

    def after_proof(self) -> None:
        """Show a proof's findings, in place of the same ones from an attempt to send."""
        if is_undisturbed(self._screen) and self.draft.fresh_proof:
            self.team.refused = []
        self.redraw()

    def _check_files(self) -> None:
        self.checks.check_all()
        self.app.attempt(self.checks.hold_against_answer)

    def hand_over(self, flow: Callable[..., Awaitable[object]], **options: object) -> None:
        """Start a flow that changes the level in hand through the editor, and redraw when it ends."""
        editor, before = self.draft.editor, self.draft.ladder

        async def run() -> None:
            try:
                await flow(self.app, editor, self.place.level, **options)
            finally:
                if self._screen.is_attached and self.draft.ladder is not before:
                    self.changed()

        self.app.attempt(run)

    def open(self, screen: Callable[..., Screen[Any]], **options: object) -> None:
        """`hand_over` to a screen that is made from the editor and the level's number."""
        self.hand_over(lambda app, editor, level: app.push_screen_wait(screen(editor, level, **options)))

    async def read_team(self) -> None:
        """Show the ladder's stage, and what the gates said, as they now are."""
        await self.team.read()
        self.redraw()

    def redraw(self) -> None:
        """Gather what is said about the draft, and have it drawn."""
        if is_undisturbed(self._screen):
            self._leave_lost_level()
            self.notes = notes_on(self.draft, self.checks, self.team)
            asking = (note for note in self.notes if note.mark is not Mark.GOOD)
            self.open_notes = sorted(asking, key=lambda note: GRAVITY.index(note.mark))
            self._draw()

    def _after_save(self) -> None:
        self._ask_about_clashes()
        # The saved level is read afresh, and the rules know none of its criteria. Else the next key would pay for that.
        self.checks.recheck()

    def _ask_about_clashes(self) -> None:
        if self.draft.clashes and self._screen.is_active:
            self.app.attempt(self._ask_about_new_clashes)

    def _leave_lost_level(self) -> None:
        if (self.place.level or 0) > len(self.draft.ladder.levels):
            self.place = EditorPlace(Tab.SETTING)
            self.go(self.place)

    async def _ask_about_new_clashes(self) -> None:
        """Each is asked about once. One that is put off stays in the list of problems."""
        if self._asking:
            return
        self._asking = True
        try:
            while clash := next((each for each in self.draft.clashes if each not in self._asked), None):
                self._asked.append(clash)
                await self.settle(clash)
        finally:
            self._asking = False

    async def settle(self, clash: Typed) -> None:
        """Ask "mine or theirs" about a field that another program changed while it was being typed in."""
        note = clash_note(self.draft.ladder, clash)
        mine, theirs = _from_difference(PAIRS.write(clash.value), PAIRS.write(self.draft.theirs(clash)))
        rows = [
            Row(True, Content.assemble(t("Keep mine"), "  ", line(mine, MUTED)), detail=mine),
            Row(False, Content.assemble(t("Take theirs"), "  ", line(theirs or t("(deleted)"), MUTED)), detail=theirs),
        ]
        text = f"{note.place.words(self.draft.ladder)}\n{note.text}"
        if (choice := await choose(self.app, t("Mine or theirs?"), rows, text=text)) is not None:
            self.draft.settle(clash, mine=choice)
            self.changed()


def _from_difference(mine: str, theirs: str) -> tuple[str, str]:
    """Two texts from a little before where they part."""
    same = next((at for at, (a, b) in enumerate(zip_longest(mine, theirs)) if a != b), len(mine))
    start = max(same - 20, 0)
    return ("…" + mine[start:], "…" + theirs[start:]) if start else (mine, theirs)
