"""The frame of every screen and dialog: one header line, a body, and a footer of at most five actions."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Generic, TypeVar, cast

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen, Screen
from textual.widget import Widget

from studio.tui.shell.actions import Offer, action, offers
from studio.tui.shell.text import DISABLED, line

if TYPE_CHECKING:
    from studio.tui.app import StudioApp

T = TypeVar("T")

WIDE = 110
"""From this many columns a screen has the class `-wide`, and below it `-narrow`."""


def studio_of(widget: Widget) -> "StudioApp":
    """The app that a widget is in."""
    return cast("StudioApp", widget.app)


def spread(left: Content, right: Content, width: int) -> Content:
    """One line with something at each end. The left is cut first."""
    right = right.truncate(max(width * 2 // 3, 1), ellipsis=True)
    room = max(width - right.cell_length - (2 if right else 0), 1)
    left = left.truncate(room, ellipsis=True)
    return Content.assemble(left, " " * (width - left.cell_length - right.cell_length), right)


class HeaderLine(Widget):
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


class KeyLine(Widget):
    """The main actions with their keys. Each can be clicked."""

    ALLOW_SELECT = False
    _spans: Sequence[tuple[int, Offer]] = ()

    def render(self) -> Content:
        if not self.screen.is_active:
            return Content()
        by_key: dict[str, Offer] = {}
        for offer in offers(self.app):
            by_key.setdefault(offer.key, offer)
        shown = [offer for offer in by_key.values() if offer.action.footer and offer.key]
        always = [offer for offer in shown if offer.key in ("F1", "^P")]
        shown = [*[offer for offer in shown if offer not in always][: 4 if always else 5], *always][:5]
        text, spans = Content(), []
        for offer in shown:
            styles = (DISABLED, DISABLED) if offer.reason else ("bold $text-accent", "")
            text = Content.assemble(text, "   " if text else "", (offer.key, styles[0]), " ")
            text += line(offer.label, styles[1])
            spans.append((text.cell_length, offer))
        self._spans = spans
        return text

    def on_click(self, event: events.Click) -> None:
        x = event.x - self.gutter.left
        if offer := next((offer for end, offer in self._spans if x <= end), None):
            studio_of(self).perform(offer)


class _Framed(Screen[T | None], Generic[T]):
    """What screens and dialogs share."""

    @property
    def studio(self) -> "StudioApp":
        """The app, with its workspace and session."""
        return studio_of(self)

    def body(self) -> ComposeResult:
        """The widgets between header and footer."""
        yield from ()

    def refresh_keys(self) -> None:
        """Draw the footer again, after something changed what can be done. Actions and focus do so themselves."""
        for keys in self.query(KeyLine):
            keys.refresh()

    def help_text(self) -> Content | str:
        """What F1 says above the keys."""
        return ""

    def on_descendant_focus(self) -> None:
        self.refresh_keys()

    def on_screen_resume(self) -> None:
        self.refresh_keys()

    def on_screen_suspend(self) -> None:
        self.refresh_keys()


class StudioScreen(_Framed[T]):
    """A full screen. Override `body`, call `set_header`, and declare what can be done with `action`."""

    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]  # noqa: RUF012

    def __init__(self) -> None:
        super().__init__()
        self._header = HeaderLine()

    def compose(self) -> ComposeResult:
        yield self._header
        yield from self.body()
        yield KeyLine()

    @property
    def wide(self) -> bool:
        """Whether there is room for panes side by side."""
        return self.app.size.width >= WIDE

    def set_header(self, *where: str, state: Content | str = "") -> None:
        """Say where the user is, from the outside in, and how things stand."""
        self._header.where, self._header.state = where, line(state)
        self._header.refresh()

    def would_lose_work(self) -> bool:
        """Save what can be saved, and say whether closing now would lose the rest."""
        return False

    def take_paste(self, text: str) -> bool:
        """Deal with pasted text, such as a dropped file's path, in place of the focused widget."""
        return False

    @action("Back", "escape", "Leave this screen.")
    def back(self) -> None:
        self.dismiss(None)


class Dialog(_Framed[T], ModalScreen[T | None]):
    """A box over the screen. Escape closes it with None. Add the class `-large` for one that fills the screen."""

    VERTICAL_BREAKPOINTS = [(0, "-short"), (36, "-tall")]  # noqa: RUF012

    def __init__(self, title: str) -> None:
        super().__init__()
        self._title = title

    def compose(self) -> ComposeResult:
        with Vertical(id="dialog") as box:
            box.border_title = line(self._title)
            yield from self.body()
            yield KeyLine()

    @action("Cancel", "escape", "Close this box and change nothing.", footer=True)
    def back(self) -> None:
        self.dismiss(None)
