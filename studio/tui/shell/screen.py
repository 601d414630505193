"""The frame of every screen and dialog: one header line, a body, and a footer of at most five actions."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Generic, TypeVar

from textual import events, on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen, Screen
from textual.widget import Widget
from textual.widgets import OptionList

from studio.tui.shell.actions import ActionOffer, action, by_key, offers
from studio.tui.shell.lines import KeepsLines
from studio.tui.shell.text import DISABLED, line
from studio.tui.shell.workbench import Acted, Workbench, studio_of

T = TypeVar("T")

WIDE = 110
"""From this many columns a screen has the class `-wide`, and below it `-narrow`."""
VAST = 170
"""From this many columns a third pane takes no room from what is being read."""
_GAP = "   "


def spread(left: Content, right: Content, width: int) -> Content:
    """One line with something at each end. The left is cut first."""
    right = right.truncate(max(width * 2 // 3, 1), ellipsis=True)
    room = max(width - right.cell_length - (2 if right else 0), 1)
    left = left.truncate(room, ellipsis=True)
    return Content.assemble(left, " " * (width - left.cell_length - right.cell_length), right)


class HeaderLine(KeepsLines, Widget):
    """Where the user is, and how things stand."""

    ALLOW_SELECT = False
    where: Sequence[str] = ()
    state = Content()

    def render(self) -> Content:
        width = self.size.width
        # The last step says most, so the ones before it give way.
        tail = [line(step, "bold") for step in self.where[1:]]
        room = width - self.state.cell_length - 2 - sum(step.cell_length + 3 for step in tail)
        head = [line(step, "bold").truncate(max(room, 12), ellipsis=True) for step in self.where[:1]]
        return spread(Content(" › ").join([*head, *tail]), self.state, width)


class KeyLine(KeepsLines, Widget):
    """The main actions with their keys. Each can be clicked."""

    ALLOW_SELECT = False
    _offers: Sequence[ActionOffer] = ()
    _parts: Sequence[Content] = ()

    def update(self) -> None:
        """Look at what can be done now, and draw it if that has changed."""
        shown = self._main_offers() if self.is_attached and self.screen.is_active else []
        parts = [_key_and_label(offer) for offer in shown]
        # Where there is no room for all, the one that leads to all the others stays.
        while (
            len(shown) > 1 and shown[-1].lists_commands and 0 < self.size.width < Content(_GAP).join(parts).cell_length
        ):
            del shown[-2], parts[-2]
        self._offers = shown
        if len(parts) != len(self._parts) or not all(map(Content.is_same, parts, self._parts)):
            self._parts = parts
            self.refresh()

    def on_resize(self) -> None:
        self.update()

    def _main_offers(self) -> list[ActionOffer]:
        shown = [offer for offer in by_key(offers(self.app)).values() if offer.action.footer]
        last = [offer for offer in shown if offer.lists_commands]
        return [offer for offer in shown if not offer.lists_commands][: 5 - len(last)] + last

    def render(self) -> Content:
        return Content(_GAP).join(self._parts)

    def on_click(self, event: events.Click) -> None:
        ends = accumulate(part.cell_length + len(_GAP) for part in self._parts)
        x = event.x - self.gutter.left + len(_GAP)
        if offer := next((offer for end, offer in zip(ends, self._offers, strict=True) if x <= end), None):
            studio_of(self).perform(offer)


def _key_and_label(offer: ActionOffer) -> Content:
    key, label = (DISABLED, DISABLED) if offer.reason else ("bold $text-accent", "")
    return Content.assemble((offer.key, key), " ", line(offer.label, label))


class Framed(Screen[T | None], Generic[T]):
    """What screens and dialogs share."""

    def __init__(self) -> None:
        super().__init__()
        self._keys = KeyLine()

    @property
    def studio(self) -> Workbench:
        """The app, with its workspace and session."""
        return studio_of(self)

    def body(self) -> ComposeResult:
        """The widgets between header and footer."""
        yield from ()

    @on(Acted)
    @on(events.DescendantFocus)
    @on(events.ScreenResume)
    @on(events.ScreenSuspend)
    @on(OptionList.OptionHighlighted)
    def refresh_keys(self) -> None:
        """Bring the footer up to date. After an action, or a move of the cursor, that happens by itself."""
        self._keys.call_later(self._keys.update)

    def help_text(self) -> Content | str:
        """What F1 says above the keys."""
        return ""

    def unsaved_work(self) -> str:
        """Save what can be saved, and say what closing now would still lose, if anything."""
        return ""


def unsaved_work(app: Workbench) -> str:
    """Save what can be saved on every screen, and say what closing now would still lose, if anything."""
    losses = [screen.unsaved_work() for screen in app.screen_stack if isinstance(screen, Framed)]
    return "\n".join(filter(None, losses))


class StudioScreen(Framed[T]):
    """A full screen. Override `body`, call `set_header`, and declare what can be done with `action`."""

    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]  # noqa: RUF012

    def __init__(self) -> None:
        super().__init__()
        self._header = HeaderLine()

    def compose(self) -> ComposeResult:
        yield self._header
        yield from self.body()
        yield self._keys

    @property
    def wide(self) -> bool:
        """Whether there is room for panes side by side."""
        return self.app.size.width >= WIDE

    @property
    def vast(self) -> bool:
        """Whether there is room for a third pane."""
        return self.app.size.width >= VAST

    def set_header(self, *where: str, state: Content | str = "") -> None:
        """Say where the user is, from the outside in, and how things stand."""
        header, state = self._header, line(state)
        if where != header.where or not state.is_same(header.state):
            header.where, header.state = where, state
            header.refresh()

    def take_paste(self, text: str) -> bool:
        """Deal with pasted text, such as a dropped file's path, in place of the focused widget."""
        return False

    @action("Back", "escape", "Leave this screen.")
    def back(self) -> None:
        self.dismiss(None)


class Dialog(Framed[T], ModalScreen[T | None]):
    """A box over the screen. Escape closes it with None. Add the class `-large` for one that fills the screen."""

    VERTICAL_BREAKPOINTS = [(0, "-short"), (36, "-tall")]  # noqa: RUF012

    def __init__(self, title: str) -> None:
        super().__init__()
        self._title = title
        self._closing_with: list[T | None] = []

    def compose(self) -> ComposeResult:
        with Vertical(id="dialog") as box:
            box.border_title = line(self._title)
            yield from self.body()
            yield self._keys

    async def finish(self, result: T | None) -> None:
        """Close the box, or if another has opened over it meanwhile, when it is next uncovered."""
        if self.is_active:
            await self.dismiss(result)
        else:
            self._closing_with = [result]

    def on_screen_resume(self) -> None:
        if self._closing_with and self.is_active:
            self.dismiss(self._closing_with.pop())

    @action("Cancel", "escape", "Close this box and change nothing.", footer=True)
    def back(self) -> None:
        self.dismiss(None)
