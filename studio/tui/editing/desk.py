"""The editor's layout: where the user is in it, and drawing it from the draft."""

from collections.abc import Awaitable, Callable
from typing import Any

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from studio.author.drafting.draft import Draft
from studio.ladder.finding import FieldPath
from studio.tui.editing.autosave import Autosave
from studio.tui.editing.checks import Checks
from studio.tui.editing.hint import Hint
from studio.tui.editing.notes.clashes import Clashes
from studio.tui.editing.notes.gather import notes_on
from studio.tui.editing.notes.listing import NoteList
from studio.tui.editing.notes.note import GRAVITY, Note
from studio.tui.editing.outline import Outline, TabLine
from studio.tui.editing.pages.checklist import ChecklistPage
from studio.tui.editing.pages.files import FilesPage
from studio.tui.editing.pages.page import BriefPage, Page, SettingPage
from studio.tui.editing.pages.preview import PreviewPage
from studio.tui.editing.pages.ready import ReadyPage
from studio.tui.editing.pages.reuse import GridPage, ReusePage
from studio.tui.editing.pages.stakeholder import StakeholderPage
from studio.tui.editing.places import Place, Tab
from studio.tui.editing.team import Team
from studio.tui.shell.jobs import JobDialog
from studio.tui.shell.screen import StudioScreen
from studio.tui.shell.text import Mark, line
from studio.tui.shell.words import t

_PAGES: dict[Tab, type[Page]] = {
    page.TAB: page
    for page in (
        *(SettingPage, BriefPage, FilesPage, ReusePage, ChecklistPage),
        *(StakeholderPage, PreviewPage, GridPage, ReadyPage),
    )
}


class Desk(StudioScreen[None]):
    """Outline, page and problems: side by side on a wide screen, and one at a time on a narrow one."""

    AUTO_FOCUS = None
    DEFAULT_CSS = """
    Desk #panes { height: 1fr; }
    Desk #work { width: 1fr; }
    Desk.-wide #work { padding: 0 1; }
    Desk Page { height: 1fr; }
    Desk Outline { height: 1fr; }
    Desk.-wide Outline { width: 22%; max-width: 44; }
    Desk.-wide NoteList { width: 24%; max-width: 60; }
    Desk.-wide.-roomy.-in-work NoteList, Desk.-wide.-roomy.-in-outline NoteList { display: none; }
    Desk.-narrow Outline, Desk.-narrow #work, Desk.-narrow NoteList { display: none; }
    Desk.-narrow.-in-outline Outline, Desk.-narrow.-in-work #work, Desk.-narrow.-in-notes NoteList { display: block; }
    """

    def __init__(self, draft: Draft, place: Place | None = None) -> None:
        super().__init__()
        self.draft = draft
        self._first_place = place
        self.place = place or Place(Tab.SETTING)
        self.autosave, self.checks = Autosave(self), Checks(self)
        self.clashes, self.team = Clashes(self), Team(self)
        self.notes: list[Note] = []
        self.open_notes: list[Note] = []
        """The notes that ask for something, gravest first."""
        self._pages: dict[Tab, Page] = {}
        self.outline, self.tabs, self.note_list, self.hint = Outline(self), TabLine(self), NoteList(self), Hint(self)
        self._work = Vertical(self.tabs, id="work")

    def body(self) -> ComposeResult:
        yield Horizontal(self.outline, self._work, self.note_list, id="panes")
        yield self.hint

    def on_mount(self) -> None:
        self.autosave.start()
        if self._first_place is None:
            self.show_outline()
        self.go(self.place, enter=self._first_place is not None)
        self.checks.check_all()
        self.studio.attempt(self._read_team)

    async def _read_team(self) -> None:
        await self.team.read()
        if self.focused is self.outline and any(note.mark is Mark.TURN for note in self.notes):
            self.show_problems()

    def on_unmount(self) -> None:
        self.autosave.stop()

    def on_resize(self) -> None:
        self.redraw()

    def on_screen_resume(self) -> None:
        self.checks.recheck()
        self.checks.resume()

    @property
    def may_read(self) -> bool:
        """Whether the draft may be read now. A job behind a progress box may be writing it from another thread."""
        return self.is_attached and not any(isinstance(each, JobDialog) for each in self.app.screen_stack)

    @property
    def page(self) -> Page | None:
        """The page in hand, once it is on the screen."""
        page = self._pages.get(self.place.tab)
        return page if page and page.is_mounted else None

    def go(self, place: Place, *, enter: bool = True) -> None:
        """Show a place and, unless told not to, put the cursor there."""
        # In the screen's own queue, so that the keys that follow wait until the page is ready for them.
        self.call_later(self._arrive, place, enter)

    async def _arrive(self, place: Place, enter: bool) -> None:
        if (place.level or 0) > len(self.draft.ladder.levels):
            place = Place(Tab.SETTING)
        if enter:
            self.set_focus(None)
            self._use_pane("work")
        self.place = Place(place.tab, place.level)
        self.set_class(place.tab in (Tab.PREVIEW, Tab.GRID), "-roomy")
        if place.tab not in self._pages:
            self._pages[place.tab] = _PAGES[place.tab](self)
            await self._work.mount(self._pages[place.tab])
        for tab, page in self._pages.items():
            page.display = tab is place.tab
        self.redraw()
        if enter:
            self._pages[place.tab].enter(place)
            self.hint.show()

    def _use_pane(self, name: str) -> None:
        if not self.has_class(f"-in-{name}"):
            self.remove_class("-in-outline", "-in-work", "-in-notes", update=False).add_class(f"-in-{name}")

    def show_outline(self) -> None:
        """Go to the outline."""
        self._use_pane("outline")
        self.outline.show_ladder()
        self.set_focus(self.outline)

    def show_problems(self) -> None:
        """Go to the list of problems and comments."""
        self._use_pane("notes")
        self.note_list.show()
        self.set_focus(self.note_list)

    def on_descendant_focus(self) -> None:
        if self.focused:
            self._use_pane(
                "outline" if self.focused is self.outline else "notes" if self.focused is self.note_list else "work"
            )
        self.hint.show()
        self.studio.attempt(self.checks.look_for_stale)

    def type(self, file: str, path: FieldPath, value: Any) -> None:
        """A key changed a field: show what follows from it now, and save at the next pause."""
        self.draft.type(file, path, value)
        self.autosave.save_at_pause()
        self.checks.recheck()

    def changed(self) -> None:
        """The ladder's files were changed, by something other than typing."""
        self._leave_lost_level()
        self.autosave.saved()
        self.checks.recheck()
        self.checks.check_all()
        self.studio.attempt(self.checks.look_for_stale)

    def _leave_lost_level(self) -> None:
        if (self.place.level or 0) > len(self.draft.ladder.levels):
            self.place = Place(Tab.SETTING)
            self.go(self.place)

    def unsaved_work(self) -> str:
        self.autosave.save()
        lost = t("What you typed last could not be saved. Cancel, make room on the disk, and it will be.")
        return "" if self.draft.keep_for_recovery() else lost

    def hand_over(self, flow: Callable[..., Awaitable[object]], **options: object) -> None:
        """Start a flow that changes the level in hand through the editor, and redraw when it ends."""
        editor, before = self.draft.editor, self.draft.ladder

        async def run() -> None:
            try:
                await flow(self.app, editor, self.place.level, **options)
            finally:
                if self.is_attached and self.draft.ladder is not before:
                    self.changed()

        self.studio.attempt(run)

    def redraw(self) -> None:
        """Draw everything that is in view from the draft."""
        if not self.may_read:
            return
        self._leave_lost_level()
        self.notes = notes_on(self)
        asking = (note for note in self.notes if note.mark is not Mark.GOOD)
        self.open_notes = sorted(asking, key=lambda note: GRAVITY.index(note.mark))
        ladder, level = self.draft.ladder, self.place.level
        where = t("Level {n}", n=level) if level else t(self.place.tab.value)
        state = line(f"{self.team.stage_name} · ") + self.autosave.state
        self.set_header(ladder.meta.title or ladder.id, where, state=state)
        self.tabs.show()
        if self.wide or self.has_class("-in-outline"):
            self.outline.show_ladder()
        if self.wide or self.has_class("-in-notes"):
            self.note_list.show()
        if self.page:
            self.page.show()
        self.hint.show()
