"""Keeping a draft saved and checked while it is typed in, and taking in other programs' edits."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from threading import Event
from typing import TYPE_CHECKING

from textual.content import Content
from textual.worker import Worker

from studio.author.drafting.draft import Draft
from studio.base.errors import Cancelled, StudioError
from studio.base.language import t
from studio.base.stopping import check_stop, stopped_by
from studio.check.ladder import check_ladder
from studio.ladder.finding import Finding
from studio.ladder.ladder import Ladder, Level
from studio.tui.shell.jobs import is_undisturbed, quietly
from studio.tui.shell.screen import Framed
from studio.tui.shell.text import MUTED, Mark, line
from studio.tui.shell.workbench import explain

if TYPE_CHECKING:
    from studio.audit.record import AuditFault
    from studio.author.holding import HeldLevel

PAUSE = 0.6
"""Seconds without a key after which typing is saved. Each pause is one step to undo."""
WATCH = 1.5
"""Seconds between looks for other programs' edits."""


class Autosave:
    """The saving of one draft, for as long as a screen lasts."""

    def __init__(
        self,
        draft: Draft,
        screen: Framed[None],
        *,
        after_save: Callable[[], None],
        after_outside_edit: Callable[[], None],
    ) -> None:
        self.draft, self.screen = draft, screen
        self._after_save, self._after_outside_edit = after_save, after_outside_edit
        self._saved_at = self._trouble = ""
        self._pause: Worker[None] | None = None
        self._due: float | None = None
        """When the pause will have lasted long enough, while a save waits for that."""
        self._after_quiet: tuple[Callable[[], None], int] = (lambda: None, 0)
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
            self.screen.app.notify(t("Recovered what you were typing when Ladder Studio last stopped."))
            self.save()
        self.screen.set_interval(WATCH, self.look_outside)

    def stop(self) -> None:
        """Save for the last time, and keep a version."""
        # What cannot be saved now is still in the recovery note.
        with suppress(Exception):
            self.draft.save()
        self.draft.history.keep(self.draft.ladder, now=True)

    def save_at_pause(self, then: Callable[[], None], pauses_later: int) -> None:
        """Save once no key has been typed for a moment, and call `then` if the quiet lasts so many pauses more."""
        is_waiting = self._due is not None
        self._due, self._after_quiet = time.monotonic() + PAUSE, (then, pauses_later)
        # Most keys only move the time, since starting a worker for each would hold up its frame.
        if not is_waiting:
            if self._pause:
                self._pause.cancel()
            self._pause = self.screen.run_worker(self._wait_and_save, group="autosave")

    async def _wait_and_save(self) -> None:
        while self._due and (left := self._due - time.monotonic()) > 0:
            await asyncio.sleep(left)
            if self.screen.studio.keyboard.waiting:
                self._due = time.monotonic() + PAUSE
        self._due = None
        self.save()
        then, pauses_later = self._after_quiet
        await asyncio.sleep(pauses_later * PAUSE)
        then()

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
                self.screen.app.notify(trouble, title=t("Not saved yet"), severity="error")
        else:
            self.saved()
        self._after_save()

    def saved(self) -> None:
        """The files were written."""
        if not self.draft.unsaved:
            self._saved_at, self._trouble = time.strftime("%H:%M"), ""
        self.draft.history.keep(self.draft.ladder)

    def look_outside(self) -> None:
        """Look for other programs' edits, and try again a save that failed."""
        if self.screen.is_active and not self._watching:
            self._watching = True
            self.screen.studio.attempt(self._look_outside)

    async def _look_outside(self) -> None:
        screen = self.screen
        try:
            # Looking at thousands of files would slow the keys, and a save notices an edit to its own file.
            if screen.studio.keyboard.idle >= PAUSE:
                with suppress(OSError):
                    # One of our own saves may have been half done while the thread looked, so look again here.
                    if await quietly(screen, self.draft.changed_outside) and screen.is_active:
                        self.take_in_outside_edits()
            if self._trouble and screen.is_active:
                self.save()
        finally:
            self._watching = False

    def take_in_outside_edits(self) -> None:
        """Show what other programs changed."""
        if files := self.draft.changed_outside():
            self.draft.reload()
            self.screen.app.notify(t("Changed by another program: {files}", files=", ".join(files[:3])))
            self._after_outside_edit()


QUIET = 0.3
"""Seconds after a key during which the check of the whole ladder stands still."""


class Checks:
    """The checking of one draft, for as long as a screen lasts."""

    def __init__(
        self,
        draft: Draft,
        screen: Framed[None],
        *,
        level_in_hand: Callable[[], int | None],
        after_check: Callable[[], None],
    ) -> None:
        self.draft, self.screen = draft, screen
        self._level_in_hand, self._after_check = level_in_hand, after_check
        self.held: dict[int, HeldLevel | None] = {}
        """By level, how the criteria stood against the author's own answer when that was last tried."""
        self.rehearsed: list[AuditFault] = []
        """What the author's own run of the audit found."""
        self._keyboard = screen.studio.keyboard
        self._graded: dict[int, Level] = {}
        self._running = self._wanted = False
        self._closed = Event()

    def stop(self) -> None:
        """End the run that is under way, since the screen has closed."""
        self._closed.set()
        if self._graded:
            from studio.author.picking.answer import forget_answer

            forget_answer()

    def recheck(self) -> None:
        """Bring the findings of the level in hand up to date."""
        if is_undisturbed(self.screen) and (level := self._level_in_hand()):
            self.draft.recheck(level)
        self._after_check()

    def check_all(self) -> None:
        """Run the rules that open files. Only one run goes on at a time."""
        self._wanted = True
        self.resume()

    def resume(self) -> None:
        """Start the run that is wanted, if there is one."""
        if self._wanted and not self._running:
            self._running = True
            self.screen.studio.attempt(self._check_while_wanted)

    async def _check_while_wanted(self) -> None:
        try:
            while self._wanted and is_undisturbed(self.screen):
                self._wanted = False
                await self._check(self.draft.ladder)
        except Cancelled:
            pass
        finally:
            self._running = False

    def give_way(self, step: str, done: int, total: int) -> None:
        """The progress of work in the background. Python runs one thread at a time, so it waits while keys come."""
        while self._keyboard.idle < QUIET and not self._closed.is_set():
            self._closed.wait(QUIET / 10)
        check_stop()

    async def _check(self, ladder: Ladder) -> None:
        screen, draft = self.screen, self.draft

        def job() -> list[Finding]:
            with stopped_by(self._closed):
                return check_ladder(ladder, draft.policy, progress=self.give_way)

        draft.checked(await quietly(screen, job))
        if is_undisturbed(screen) and ladder is draft.ladder:
            self._after_check()
        else:
            self.recheck()

    async def hold_against_answer(self) -> None:
        """Try the level in hand on the author's own answer, and any other that failed and has since changed.

        It opens the answer's files, so typing does not ask.
        """
        failing = [number for number, held in self.held.items() if held and (held.failed or held.disagreements)]
        for number in filter(None, [self._level_in_hand(), *failing]):
            await self._hold(number)

    async def hold_every_level(self) -> None:
        """The same for each level in turn, for as long as the author is in none. 'No problems' then means it."""
        for number in range(1, len(self.draft.ladder.levels) + 1):
            if self._level_in_hand() or self._closed.is_set():
                return
            await self._hold(number)

    async def _hold(self, number: int) -> None:
        ladder = self.draft.ladder
        if number > len(ladder.levels) or (level := ladder.level(number)) is self._graded.get(number):
            return
        self._graded[number] = level

        def while_wanted(step: str, done: int, total: int) -> None:
            self.give_way(step, done, total)
            if self._graded[number] is not level:
                raise Cancelled

        def job() -> "HeldLevel | None":
            from studio.author.holding import hold_level
            from studio.author.picking.answer import current_answer

            # What cannot be read is the rules' to report.
            with stopped_by(self._closed), suppress(StudioError, OSError):
                return hold_level(current_answer(ladder, number), level, while_wanted)
            return None

        held = await quietly(self.screen, job) if level.criteria and level.reference else None
        if self._graded[number] is level and held != self.held.get(number):
            self.held[number] = held
            self._after_check()
