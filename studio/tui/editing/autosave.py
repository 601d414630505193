"""Keeping the draft and its files alike: saving at each pause, and taking in other programs' edits."""

import asyncio
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from textual.content import Content
from textual.worker import Worker

from studio.tui.shell.crash import explain
from studio.tui.shell.jobs import quietly
from studio.tui.shell.text import MUTED, Mark, line
from studio.tui.shell.words import t

if TYPE_CHECKING:
    from studio.tui.editing.desk import Desk

PAUSE = 0.6
"""Seconds without a key after which typing is saved. Each pause is one step to undo."""
WATCH = 1.5
"""Seconds between looks for other programs' edits."""


class Autosave:
    """The saving of one desk's draft."""

    def __init__(self, desk: "Desk") -> None:
        self.desk, self.draft = desk, desk.draft
        self._saved_at = self._trouble = ""
        self._pause: Worker[None] | None = None
        self._watching = False

    @property
    def state(self) -> Content:
        """What the header says of it."""
        if self._trouble:
            return Mark.BAD(t("not saved"))
        if self.draft.unsaved:
            return line(t("saving…"), MUTED)
        return line(t("saved {time}", time=self._saved_at) if self._saved_at else t("saved"), MUTED)

    def start(self) -> None:
        """Keep a version, save what was recovered, and begin to watch the files."""
        self.draft.history.keep(self.draft.ladder, now=True)
        if self.draft.unsaved:
            self.desk.app.notify(t("Recovered what you were typing when Ladder Studio last stopped."))
            self.save()
        self.desk.set_interval(WATCH, self.look_outside)

    def stop(self) -> None:
        """Save for the last time, and keep a version."""
        # What cannot be saved now is still in the recovery note.
        with suppress(Exception):
            self.draft.save()
        self.draft.history.keep(self.draft.ladder, now=True)

    def save_at_pause(self) -> None:
        """Save once no key has been typed for a moment, and then check the whole ladder."""
        if self._pause:
            self._pause.cancel()
        self._pause = self.desk.run_worker(self._wait_and_save, group="autosave")

    async def _wait_and_save(self) -> None:
        await asyncio.sleep(PAUSE)
        while self.desk.studio.keyboard.waiting:
            await asyncio.sleep(PAUSE)
        self.save()
        # A level's own rules have run already. Those that open files can wait for a longer pause.
        await asyncio.sleep(3 * PAUSE if self.desk.place.level else 0)
        self.desk.checks.check_all()

    def save(self) -> None:
        """Save what was typed. A failure is said once, and shows in the header until a save works."""
        if not self.draft.unsaved:
            return
        try:
            self.draft.save()
        # Even a fault of ours must not close the program, or the recovered typing would close it at every start.
        except Exception as error:
            if self._trouble != (trouble := str(explain(error))):
                self._trouble = trouble
                self.desk.app.notify(trouble, title=t("Not saved yet"), severity="error")
        else:
            self.saved()
        self.desk.redraw()

    def saved(self) -> None:
        """The files were written."""
        if not self.draft.unsaved:
            self._saved_at, self._trouble = time.strftime("%H:%M"), ""
        self.draft.history.keep(self.draft.ladder)
        if self.draft.clashes and self.desk.is_active:
            self.desk.studio.attempt(self.desk.clashes.ask_about_new)

    def look_outside(self) -> None:
        """Look for other programs' edits, and try again a save that failed."""
        if self.desk.is_active and not self._watching:
            self._watching = True
            self.desk.studio.attempt(self._look_outside)

    async def _look_outside(self) -> None:
        desk = self.desk
        try:
            # Looking at thousands of files would slow the keys, and a save notices an edit to its own file.
            if desk.studio.keyboard.idle >= PAUSE:
                with suppress(OSError):
                    # One of our own saves may have been half done while the thread looked, so look again here.
                    if await quietly(desk, self.draft.changed_outside) and desk.is_active:
                        self.take_in_outside_edits()
            if self._trouble and desk.is_active:
                self.save()
        finally:
            self._watching = False

    def take_in_outside_edits(self) -> None:
        """Show what other programs changed."""
        if files := self.draft.changed_outside():
            self.draft.reload()
            self.desk.app.notify(t("Changed by another program: {files}", files=", ".join(files[:3])))
            self.desk.changed()
