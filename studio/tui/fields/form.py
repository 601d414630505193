"""A form over one record. It reports each keystroke at once and stores nothing itself."""

from collections.abc import Callable, Sequence
from typing import Any

from rich.style import Style
from textual import events
from textual.containers import VerticalScroll
from textual.widget import Widget
from textual.widgets import Static, TextArea
from textual.widgets.text_area import Edit, EditResult

from studio.base.language import t
from studio.base.text import printable
from studio.ladder.finding import FieldPath
from studio.ladder.render import as_text
from studio.tui.fields import specs
from studio.tui.fields.help import example_of, label_of, meaning_of
from studio.tui.fields.specs import Record, Spec
from studio.tui.shell.dialogs import choose
from studio.tui.shell.forms import Chooser
from studio.tui.shell.keyboard import DirectField
from studio.tui.shell.lines import KeepsLines
from studio.tui.shell.rows import Row
from studio.tui.shell.text import Mark, line


def _step(field: Widget, by: int) -> None:
    """Go to the next field or the one before. Textual goes by position, which a field that just appeared lacks."""
    order = list(field.parent.children) if isinstance(field.parent, RecordForm) else [field]
    beyond = [each for each in order[order.index(field) :: by][1:] if each.focusable and each.display]
    if beyond:
        field.screen.set_focus(beyond[0])
    else:
        (field.screen.focus_next if by > 0 else field.screen.focus_previous)()


class _FieldLabel(KeepsLines, Static):
    """A field's name, with the mark of what is said about it."""

    def __init__(self) -> None:
        super().__init__(classes="label")
        self.auto_links = False


class TextBox(KeepsLines, DirectField, TextArea):
    """Text that wraps and grows. Enter, ↑ and ↓ leave it where a spreadsheet's cell would be left."""

    def __init__(self, typed: Callable[[str], None], placeholder: str = "") -> None:
        self._part_styles: dict[object, Style] = {}
        super().__init__(compact=True, highlight_cursor_line=False, placeholder=line(placeholder))
        self.typed = typed
        self.shape = specs.TEXT
        self.cursor_blink = self.auto_links = False
        # `typed` tells of every change, and these would each climb through every widget that holds the field.
        self.disable_messages(TextArea.Changed, TextArea.SelectionChanged)

    def hold(self, value: Any, shape: specs.Shape) -> None:
        """Show a stored value, unless what is typed already means it: the cursor and a half-typed line stay."""
        self.shape = shape
        text = printable(shape.write(value))
        if text != self.text and (shape.read(self.text) or None) != (value or None):
            self.load_text(text)
            # Text that scrolls shows from its start. In the rest, typing carries on at the end.
            long = shape is specs.DOCUMENT or len(text) > 300 or text.count("\n") >= 8
            self.selection = self.selection.cursor((0, 0) if long else self.document.end)

    def get_component_rich_style(self, *names: str, partial: bool = False, default: Style | None = None) -> Style:
        # Textual forgets these at every key, and works out all six again to draw one line.
        key = (names, partial, default)
        if key not in self._part_styles:
            self._part_styles[key] = super().get_component_rich_style(*names, partial=partial, default=default)
        return self._part_styles[key]

    def notify_style_update(self) -> None:
        self._part_styles.clear()
        super().notify_style_update()

    def type_key(self, key: events.Key) -> None:
        if key.key == "backspace":
            self.action_delete_left()
        elif key.key == "delete":
            self.action_delete_right()
        elif key.character:
            self.replace(key.character, *self.selection, maintain_selection_offset=False)

    def edit(self, edit: Edit) -> EditResult:
        result = super().edit(edit)
        self.typed(self.text)
        return result

    def on_key(self, event: events.Key) -> None:
        row = self.cursor_location[0]
        list_is_ended = self.cursor_at_last_line and not self.document[row].strip()
        if (
            event.key == "enter"
            and self.shape is not specs.DOCUMENT
            and (not self.shape.several_lines or list_is_ended)
        ):
            event.prevent_default().stop()
            _step(self, 1)

    def on_blur(self) -> None:
        if self.shape is not specs.DOCUMENT and self.text.endswith("\n"):
            self.load_text(self.text.rstrip("\n"))
            self.selection = self.selection.cursor(self.document.end)

    def action_cursor_up(self, select: bool = False) -> None:
        if not select and self.navigator.is_first_wrapped_line(self.cursor_location):
            _step(self, -1)
        else:
            super().action_cursor_up(select)

    def action_cursor_down(self, select: bool = False) -> None:
        at_foot = self.navigator.is_last_wrapped_line(self.cursor_location) and self.shape is not specs.DOCUMENT
        if not select and at_foot:
            _step(self, 1)
        else:
            super().action_cursor_down(select)


class RecordForm(KeepsLines, VerticalScroll, can_focus=False, inherit_bindings=False):
    """Labels beside fields. A field's widgets are made when it is first needed, since most records need few."""

    def __init__(
        self,
        fields: Sequence[Spec],
        typed: Callable[[str, Any], None],
        choices: Callable[[Spec], Sequence[Row[str]]],
    ) -> None:
        super().__init__()
        self.specs, self.typed, self.choices = fields, typed, choices
        self.record: Record = {}
        self._made: dict[Spec, tuple[Static, TextBox | Chooser]] = {}
        self._asked_for: set[Spec] = set()
        self._identity: object = None
        self._marks: dict[Spec, Mark | None] = {}

    def show(self, identity: object, record: Record, marks: Sequence[tuple[FieldPath, Mark]] = ()) -> None:
        """Show a record, with a mark on each field that something is said about."""
        if identity != self._identity:
            self._identity, self._asked_for = identity, set()
        self.record = record
        marked = {self.spec_at(path): mark for path, mark in reversed(marks)}
        for spec in self.specs:
            value = spec.value(record)
            # Every criterion has an id, which its author seldom needs to see.
            if (value is not None and spec.key != "id") or spec in marked:
                self._asked_for.add(spec)
            wanted = spec.usual(record) or spec in self._asked_for
            if wanted or spec in self._made:
                self._fill(spec, value, marked.get(spec), wanted)

    def _fill(self, spec: Spec, value: Any, mark: Mark | None, wanted: bool) -> None:
        label, field = self._made.get(spec) or self._make(spec)
        if field.display != wanted:
            label.display = field.display = wanted
        if spec not in self._marks or self._marks[spec] is not mark:
            self._marks[spec] = mark
            label.update((mark() if mark else line(" ")) + " " + line(label_of(spec)), layout=False)
        if isinstance(field, TextBox):
            field.hold(value, spec.shape_in(self.record))
            if not field.text.strip():
                good = example_of(spec.as_described(self.record), "good")
                field.placeholder = line(good and t("e.g. {example}", example=good))
        else:
            field.show(self.choices(spec), as_text(spec.info.default if value is None else value))

    def _make(self, spec: Spec) -> tuple[Static, TextBox | Chooser]:
        field = TextBox(lambda text: self._report(spec, text)) if spec.shape else Chooser(label_of(spec), ())
        following = (self._made[each][0] for each in self.specs[self.specs.index(spec) :] if each in self._made)
        made = (_FieldLabel(), field)
        self.mount(*made, before=next(following, None))
        self._made[spec] = made
        return made

    def _report(self, spec: Spec, text: str) -> None:
        self._asked_for.add(spec)
        self.typed(spec.path[0], spec.changed(self.record, text))

    def on_chooser_changed(self, event: Chooser.Changed) -> None:
        if spec := self._spec_of(event.chooser):
            is_default = event.chooser.value == as_text(spec.info.default) and spec.key != "language"
            self._report(spec, "" if is_default else event.chooser.value)

    def on_key(self, event: events.Key) -> None:
        field = self.screen.focused
        moves = ("tab", "shift+tab", *(("up", "down", "enter") if isinstance(field, Chooser) else ()))
        if field and event.key in moves:
            event.stop()
            _step(field, -1 if event.key in ("up", "shift+tab") else 1)

    def on_descendant_focus(self) -> None:
        for label, field in self._made.values():
            label.set_class(field is self.screen.focused, "-here")

    def on_descendant_blur(self) -> None:
        self.on_descendant_focus()

    def _spec_of(self, widget: Widget | None) -> Spec | None:
        return next((spec for spec, (_, field) in self._made.items() if field is widget), None)

    @property
    def focused_spec(self) -> Spec | None:
        """The field that the cursor is in."""
        return self._spec_of(self.screen.focused)

    def spec_at(self, path: FieldPath) -> Spec | None:
        """The field that holds a place in the record."""
        holders = [spec for spec in self.specs if path[: len(spec.path)] == spec.path]
        return max(holders, key=lambda spec: len(spec.path), default=None)

    def enter(self, path: FieldPath = ()) -> None:
        """Put the cursor in the field at that place, showing it if need be, or else in the first."""
        spec = self.spec_at(path) or self.specs[0]
        self._asked_for.add(spec)
        self._fill(spec, spec.value(self.record), self._marks.get(spec), True)
        field = self._made[spec][1]
        self.screen.set_focus(field)
        self.call_after_refresh(field.scroll_visible)

    @property
    def hidden(self) -> list[Spec]:
        """The fields that are not shown now. The parts of 'Must equal' are offered once it is."""
        shown = {spec for spec, (_, field) in self._made.items() if field.display}
        keys = {"", *(spec.key for spec in shown)}
        return [spec for spec in self.specs if spec not in shown and spec.within in keys]

    async def offer_more(self) -> None:
        """Let the user pick a hidden field, and go to it."""
        own_first = sorted(self.hidden, key=lambda spec: spec.within)
        rows = [
            Row(spec, label_of(spec), t("where to look") if spec.within else "", meaning_of(spec)) for spec in own_first
        ]
        if spec := await choose(self.app, t("More fields"), rows):
            self.enter(spec.path)
