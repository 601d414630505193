"""Keeping the findings up to date: a level's at every key, and those that need files in the background."""

import time
from typing import TYPE_CHECKING

from studio.base.errors import Cancelled, StudioError
from studio.check.ladder import check_ladder
from studio.ladder.finding import Finding
from studio.ladder.ladder import Ladder, Level
from studio.tui.shell.jobs import quietly

if TYPE_CHECKING:
    from studio.audit.record import Fault
    from studio.author.stale import Stale
    from studio.tui.editing.desk import Desk

QUIET = 0.3
"""Seconds after a key during which the check of the whole ladder stands still."""


class Checks:
    """The checking of one desk's draft."""

    def __init__(self, desk: "Desk") -> None:
        self.desk, self.draft = desk, desk.draft
        self.stale: dict[int, list[Stale]] = {}
        """By level, the criteria that the author's own answer fails."""
        self.rehearsed: list[Fault] = []
        """What the author's own run of the audit found."""
        self._graded: Level | None = None
        self._running = self._wanted = False

    def recheck(self) -> None:
        """Bring the findings of the level in hand up to date, and redraw."""
        if self.desk.may_read and (level := self.desk.place.level):
            self.draft.recheck(level)
        self.desk.redraw()

    def check_all(self) -> None:
        """Run the rules that open files. Only one run goes on at a time."""
        self._wanted = True
        self.resume()

    def resume(self) -> None:
        """Start the run that is wanted, if there is one."""
        if self._wanted and not self._running:
            self._running = True
            self.desk.studio.attempt(self._check_while_wanted)

    async def _check_while_wanted(self) -> None:
        try:
            while self._wanted and self.desk.may_read:
                self._wanted = False
                await self._check(self.draft.ladder)
        except Cancelled:
            pass
        finally:
            self._running = False

    async def _check(self, ladder: Ladder) -> None:
        desk, draft, keyboard = self.desk, self.draft, self.desk.studio.keyboard

        def give_way(step: str, done: int, total: int) -> None:
            # Python runs one thread at a time, so a key would otherwise take twice as long.
            while desk.is_running and keyboard.idle < QUIET:
                time.sleep(QUIET / 10)
            if not desk.is_running:
                raise Cancelled

        def job() -> list[Finding]:
            return check_ladder(ladder, draft.policy, language=draft.language, progress=give_way)

        draft.checked(await quietly(desk, job))
        if desk.may_read and ladder is draft.ladder:
            desk.redraw()
        else:
            self.recheck()

    async def look_for_stale(self) -> None:
        """Grade the author's own answer by the level in hand. It opens the answer's files, so typing does not ask."""
        ladder, number = self.draft.ladder, self.desk.place.level
        if not number or (level := ladder.level(number)) is self._graded:
            return
        self._graded = level

        def job() -> list["Stale"]:
            from studio.author.stale import stale_criteria

            try:
                return stale_criteria(ladder, number) if level.reference and level.criteria else []
            except (StudioError, OSError):
                return []  # What cannot be read is the rules' to report.

        stale = await quietly(self.desk, job)
        if self._graded is level and stale != self.stale.get(number, []):
            self.stale[number] = stale
            self.desk.redraw()
