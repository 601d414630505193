"""The editor's layout, and how it keeps screen, findings and files in step with what is typed."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Static
from textual.worker import Worker

from studio.base.errors import StudioError
from studio.check.ladder import check_ladder
from studio.ladder.finding import FieldPath
from studio.tui.editing.draft import Draft
from studio.tui.editing.history import History
from studio.tui.editing.notes import GRAVITY, Note, NoteList, tally
from studio.tui.editing.outline import Outline, TabLine
from studio.tui.editing.pages.checklist import ChecklistPage
from studio.tui.editing.pages.files import FilesPage
from studio.tui.editing.pages.page import BriefPage, Page, SettingPage
from studio.tui.editing.pages.preview import PreviewPage
from studio.tui.editing.pages.ready import ReadyPage
from studio.tui.editing.pages.reuse import GridPage, ReusePage
from studio.tui.editing.pages.stakeholder import StakeholderPage
from studio.tui.editing.places import Place, Tab
from studio.tui.editing.remarks import Remarks
from studio.tui.editing.steps import next_step
from studio.tui.editing.team import Team
from studio.tui.shell.crash import explain
from studio.tui.shell.jobs import JobDialog, quietly
from studio.tui.shell.screen import StudioScreen
from studio.tui.shell.text import MUTED, Mark, line, plain
from studio.tui.shell.words import language, t

PAUSE = 0.6
"""Seconds without a key after which typing is saved. Each pause is one step to undo."""
WATCH = 1.5
"""Seconds between looks for other programs' edits."""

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
    Desk #hint { height: 3; padding: 0 1; border-top: solid $foreground 25%; border-title-align: right; }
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
        self.remarks = Remarks(self)
        self.history = History(draft.own_folder)
        self.notes: list[Note] = []
        self.open_notes: list[Note] = []
        """The notes that ask for something, gravest first."""
        self.team = Team(self)
        self._saved_at = ""
        self._trouble = ""
        self._pause: Worker[None] | None = None
        self._checking = self._check_again = self._watching = False
        self._pages: dict[Tab, Page] = {}
        self.outline, self.tabs, self.note_list = Outline(self), TabLine(self), NoteList(self)
        self._work, self._hint = Vertical(self.tabs, id="work"), Static(id="hint")

    def body(self) -> ComposeResult:
        yield Horizontal(self.outline, self._work, self.note_list, id="panes")
        yield self._hint

    def on_mount(self) -> None:
        self.history.keep(self.draft.ladder, now=True)
        if self.draft.unsaved:
            self.app.notify(t("Recovered what you were typing when Ladder Studio last stopped."))
            self.save()
        if self._first_place is None:
            self.show_outline()
        self.go(self.place, enter=self._first_place is not None)
        self.check_in_background()
        self.studio.attempt(self._read_team)
        self.set_interval(WATCH, self.look_outside)

    async def _read_team(self) -> None:
        await self.team.read()
        if self.focused is self.outline and any(note.mark is Mark.TURN for note in self.notes):
            self.show_problems()

    def on_unmount(self) -> None:
        # What cannot be saved now is still in the recovery note.
        with suppress(StudioError, OSError):
            self.draft.save()
        self.history.keep(self.draft.ladder, now=True)

    def on_resize(self) -> None:
        self.redraw()

    def on_screen_resume(self) -> None:
        self.recheck()
        if self._check_again:
            self.check_in_background()

    @property
    def _may_read(self) -> bool:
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
            self.show_hint()

    def _use_pane(self, name: str) -> None:
        if not self.has_class(f"-in-{name}"):
            self.remove_class("-in-outline", "-in-work", "-in-notes", update=False).add_class(f"-in-{name}")

    def show_outline(self) -> None:
        """Go to the outline."""
        self._use_pane("outline")
        self.outline.redraw()
        self.set_focus(self.outline)

    def show_problems(self) -> None:
        """Go to the list of problems and comments."""
        self._use_pane("notes")
        self.note_list.show()
        self.set_focus(self.note_list)

    def on_descendant_focus(self) -> None:
        if self.focused:
            self._use_pane({self.outline: "outline", self.note_list: "notes"}.get(self.focused, "work"))  # type: ignore[call-overload]
        self.show_hint()
        self.studio.attempt(self.remarks.look_for_stale)

    def type(self, file: str, path: FieldPath, value: Any) -> None:
        """A key changed a field: show what follows from it now, and save at the next pause."""
        self.draft.type(file, path, value)
        if self._pause:
            self._pause.cancel()
        self._pause = self.run_worker(self._save_at_pause, group="autosave")
        self.recheck()

    async def _save_at_pause(self) -> None:
        await asyncio.sleep(PAUSE)
        while self.studio.keyboard.waiting:
            await asyncio.sleep(PAUSE)
        self.save()
        # A level's own rules have run already. Those that open files can wait for a longer pause.
        await asyncio.sleep(3 * PAUSE if self.place.level else 0)
        self.check_in_background()

    def save(self) -> None:
        """Save what was typed. A failure is said once, and shows in the header until a save works."""
        if not self.draft.unsaved:
            return
        try:
            self.draft.save()
        except (StudioError, OSError) as error:
            if self._trouble != (trouble := str(explain(error))):
                self._trouble = trouble
                self.app.notify(trouble, title=t("Not saved yet"), severity="error")
        else:
            self._saved()
        self.redraw()

    def would_lose_work(self) -> bool:
        self.save()
        return not self.draft.recoverable

    def changed(self) -> None:
        """The ladder's files were changed, by something other than typing."""
        self._saved()
        self.recheck()
        self.check_in_background()
        self.studio.attempt(self.remarks.look_for_stale)

    def _saved(self) -> None:
        self._saved_at, self._trouble = time.strftime("%H:%M"), ""
        if (self.place.level or 0) > len(self.draft.ladder.levels):
            self.place = Place(Tab.SETTING)
            self.go(self.place)
        self.history.keep(self.draft.ladder)
        if self.draft.clashes and self.is_active:
            self.studio.attempt(self.remarks.settle_clashes)

    def hand_over(self, screen: Callable[..., object], **options: object) -> None:
        """Open one of the screens that change a level through the editor, and redraw when it closes."""
        editor, before = self.draft.editor, self.draft.ladder

        def done() -> None:
            if self.draft.ladder is not before:
                self.changed()

        screen(self.app, editor, self.place.level, done, **options)

    def recheck(self) -> None:
        """Bring the findings of the level in hand up to date, and redraw."""
        if self._may_read and self.place.level:
            self.draft.recheck(self.place.level)
        self.redraw()

    def check_in_background(self) -> None:
        """Run the rules that open files. Only one run goes on at a time."""
        self._check_again = True
        if not self._checking:
            self._checking = True
            self.studio.attempt(self._check)

    async def _check(self) -> None:
        try:
            while self._check_again and self._may_read:
                self._check_again, ladder = False, self.draft.ladder
                self.draft.checked(
                    await quietly(self, partial(check_ladder, ladder, self.draft.policy, language=language()))
                )
                if self._may_read and ladder is self.draft.ladder:
                    self.redraw()
                else:
                    self.recheck()
        finally:
            self._checking = False

    def look_outside(self) -> None:
        """Look for other programs' edits, and try again a save that failed."""
        if self.is_active and not self._watching:
            self._watching = True
            self.studio.attempt(self._look_outside)

    async def _look_outside(self) -> None:
        try:
            with suppress(OSError):
                # One of our own saves may have been half done while the thread looked, so look again here.
                if await quietly(self, self.draft.changed_outside) and self.is_active:
                    self.take_in_outside_edits()
            if self._trouble and self.is_active:
                self.save()
        finally:
            self._watching = False

    def take_in_outside_edits(self) -> None:
        """Show what other programs changed."""
        if files := self.draft.changed_outside():
            self.draft.reload()
            self.app.notify(t("Changed by another program: {files}", files=", ".join(files[:3])))
            self.changed()

    def redraw(self) -> None:
        """Draw everything that is in view from the draft."""
        if not self._may_read:
            return
        self.notes = self.remarks.notes()
        asking = (note for note in self.notes if note.mark is not Mark.GOOD)
        self.open_notes = sorted(asking, key=lambda note: GRAVITY.index(note.mark))
        ladder, level = self.draft.ladder, self.place.level
        where = t("Level {n}", n=level) if level else t(self.place.tab.value)
        self.set_header(
            ladder.meta.title or ladder.id, where, state=line(f"{self.team.stage_name} · ") + self._save_state()
        )
        self.tabs.refresh()
        if self.wide or self.has_class("-in-outline"):
            self.outline.redraw()
        if self.wide or self.has_class("-in-notes"):
            self.note_list.show()
        if self.page:
            self.page.show()
        self._hint.border_title = tally(self.notes) + line(" · F8", MUTED)
        self.show_hint()

    def _save_state(self) -> Content:
        if self._trouble:
            return Mark.BAD(t("not saved"))
        if self.draft.unsaved:
            return line(t("saving…"), MUTED)
        return line(t("saved {time}", time=self._saved_at) if self._saved_at else t("saved"), MUTED)

    def show_hint(self) -> None:
        """Say what is wrong where the cursor is, or else what belongs there."""
        page = self.page
        if page and self.has_class("-in-work"):
            cursor = page.cursor()
            here = [note for note in self.open_notes if cursor.holds(note.place)]
            # While the cursor is in a field, what is wrong with the rest of its record matters too.
            record = replace(cursor, path=getattr(page, "record", ()))
            here += [note for note in self.open_notes if record.path and note.place == record]
            text = here[0].mark.before(line(f"{here[0].text} {here[0].hint}")) if here else plain(page.hint(), MUTED)
        elif any(note.mark is Mark.TURN for note in self.open_notes):
            again = t("Work through what was said (F8), then send the ladder again (F2).")
            text = line(
                again if self.team.stage == "returned" else t("Something waits for your answer (F8)."), "$text-accent"
            )
        elif step := next_step(self.draft.ladder):
            where = f"{t('Level {n}', n=step.place.level)} › " if step.place.level else ""
            text = line(t("Next (F3): {step}", step=where + step.words), "$text-accent")
        elif any(note.mark is Mark.BAD for note in self.open_notes):
            text = line(t("Next (F3): {step}", step=t("Mend the errors")), "$text-accent")
        else:
            text = line(t("Every step is done. F5 proves the ladder, and F2 sends it for review."), MUTED)
        first, *rest = text.wrap(self.app.size.width - 2) or [text]
        if len(rest) > 1:
            text = Content.assemble(
                first, "\n", (rest[0] + " " + rest[1]).truncate(self.app.size.width - 2, ellipsis=True)
            )
        self._hint.update(text, layout=False)
        self.refresh_keys()
