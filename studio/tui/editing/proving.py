"""Keeping a draft proved while it is edited."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from threading import Event

from studio.author.drafting.draft import Draft
from studio.base.errors import Cancelled
from studio.base.settings import setting
from studio.base.stopping import stopped_by
from studio.prove.proof import Proof
from studio.tui.shell.jobs import is_undisturbed, quietly
from studio.tui.shell.screen import Framed

REST = 2.0
"""Seconds without an edit after which the proof begins."""


class BackgroundProof:
    """Proves after edits only, so that opening a ladder runs none of its code. It never asks a judge."""

    def __init__(self, draft: Draft, screen: Framed[None], *, after_proof: Callable[[], None]) -> None:
        self.draft, self.screen, self._after_proof = draft, screen, after_proof
        self._timer: asyncio.TimerHandle | None = None
        self._stopping = Event()
        self._turn = asyncio.Lock()

    def edited(self) -> None:
        """Give up the proof of the ladder as it was, and begin again after a rest."""
        self.stop()
        # One of Textual's timers is a task of its own, which every key would start and cancel.
        begin = partial(self.screen.call_later, self.screen.studio.attempt, self._prove)
        self._timer = asyncio.get_running_loop().call_later(REST, begin)

    def stop(self) -> None:
        """Ask the proof to stop. What it has worked out is kept for the next."""
        self._stopping.set()
        if self._timer:
            self._timer.cancel()

    async def hand_over(self) -> None:
        """Stop, and wait until another proof can carry on from this one."""
        self.stop()
        async with self._turn:
            return

    async def _prove(self) -> None:
        draft = self.draft
        async with self._turn:
            if not self.screen.is_attached or setting("prove_while_editing") == "no":
                return
            if not is_undisturbed(self.screen):
                self.edited()
                return
            ladder, hide = draft.ladder, self.screen.studio.private_folders
            if draft.unsaved or draft.fresh_proof or not any(level.criteria for level in ladder.levels[:1]):
                return
            stopping = self._stopping = Event()

            def job() -> Proof | None:
                from studio.prove.apart import prove_apart

                with stopped_by(stopping), suppress(Cancelled, OSError):
                    return prove_apart(draft.folder, draft.policy, hide)
                return None

            proof = await quietly(self.screen, job)
        if proof and not stopping.is_set():
            draft.proof, draft.proved = proof, ladder
        self._after_proof()
