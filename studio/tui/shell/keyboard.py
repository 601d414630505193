"""Keys, read as the terminal plainly sends them and handed on strictly in turn.

Textual lets a key that is an action overtake letters that a field has not yet taken in. With an input method, a
slow link or a quick typist, text would then land in the wrong field.
"""

import asyncio
import re
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import nullcontext, suppress
from typing import Any

from textual import events
from textual.app import App
from textual.driver import Driver

from studio.tui.shell.actions import is_text_field, offer_for

PATIENCE = 1.0
"""Seconds to wait for a widget that is busy, or that was removed with our marker still in its queue."""

_Handler = Callable[[events.Event], Awaitable[None]]
_KITTY_MODE = re.compile(r"\x1b\[[<>][0-9]*u")


def with_plain_keys(driver: type[Driver]) -> type[Driver]:
    """A driver that never turns on the kitty keyboard mode.

    In that mode iTerm2 sends none of an input method's text, and other terminals send a phrase as one sequence that
    is too long for Textual to read. TEXTUAL_DISABLE_KITTY_KEY will not do: with it Alt+← is read as Escape, and on
    Windows the mode is still turned on but no longer understood.
    """

    def write(self: Driver, data: str) -> None:
        if not _KITTY_MODE.fullmatch(data):
            driver.write(self, data)

    return type(driver.__name__, (driver,), {"write": write})


class DirectField:
    """A text field whose typing has its whole effect at once, so that it need not be passed along and waited for."""

    def type_key(self, key: events.Key) -> None:
        """Take a character, Backspace or Delete."""
        raise NotImplementedError


class Keyboard:
    """A queue of keys and pastes, each handled once the one before it has had its effect."""

    def __init__(self, app: App[Any]) -> None:
        self.app = app
        self.waiting: deque[events.Event] = deque()
        self._last = float("-inf")

    @property
    def idle(self) -> float:
        """For how many seconds no key has been in hand. Any thread may ask."""
        return 0 if self.waiting else time.monotonic() - self._last

    async def take(self, event: events.Event, handle: _Handler) -> None:
        """Queue a key or a paste, unless it can be typed at once."""
        if isinstance(event, events.Key) and (field := self._ready_for(event)):
            await self._type_at_once(field, event)
            return
        self.waiting.append(event)
        if len(self.waiting) == 1:
            self.app.run_worker(self._hand_on(handle), group="keyboard")

    async def _type_at_once(self, field: DirectField, key: events.Key) -> None:
        self._last = time.monotonic()
        with self.app.batch_update():
            field.type_key(key)
            # In this turn of the loop each widget that changed tells the screen, so that one frame holds them all.
            await asyncio.sleep(0)
        # A screen that was told while frames were held back does not look again by itself.
        self.app.screen.check_idle()

    def _ready_for(self, key: events.Key) -> DirectField | None:
        """The field that a key only types in, if it would overtake nothing there, such as a click."""
        field = self.app.focused
        if self.waiting or not isinstance(field, DirectField) or field.message_queue_size or not field.is_mounted:
            return None
        return field if self._only_types(key) and not offer_for(self.app, key) else None

    async def _hand_on(self, handle: _Handler) -> None:
        while self.waiting:
            # Else the field would be drawn at once, and what follows from it only with the next frame.
            with self.app.batch_update() if self._only_types(self.waiting[0]) else nullcontext():
                await handle(self.waiting[0])
                # The first pass carries the key to the app, and the second whatever it set off.
                await self._catch_up()
            await self._catch_up()
            self._last = time.monotonic()
            self.waiting.popleft()

    def _only_types(self, event: events.Event) -> bool:
        edits = isinstance(event, events.Key) and (event.is_printable or event.key in ("backspace", "delete"))
        return edits and is_text_field(self.app.focused)

    async def _catch_up(self) -> None:
        """Wait until the focused widget, and all that hold it, have read their messages so far."""
        await asyncio.sleep(0)
        for node in (self.app.focused or self.app.screen).ancestors_with_self if self.app.screen_stack else ():
            reached = asyncio.Event()
            if node.is_running and node.call_later(reached.set):
                with suppress(TimeoutError):
                    async with asyncio.timeout(PATIENCE):
                        await reached.wait()
