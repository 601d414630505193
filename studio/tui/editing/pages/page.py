"""What every page of the editor can do, and the pages that are plain forms."""

from collections.abc import Sequence
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Static

from studio.base.language import later, t
from studio.ladder.finding import FieldPath
from studio.ladder.ladder import Level
from studio.ladder.model import listed
from studio.ladder.state import start_state
from studio.tui.editing.desk import Desk
from studio.tui.editing.places import EditorPlace, Tab
from studio.tui.fields import specs
from studio.tui.fields.form import RecordForm, TextBox
from studio.tui.fields.help import choices_for, explained, help_for, label_of, meaning_of
from studio.tui.fields.specs import Spec
from studio.tui.shell.actions import action
from studio.tui.shell.dialogs import choose
from studio.tui.shell.lines import KeepsLines
from studio.tui.shell.rows import Row
from studio.tui.shell.text import plain


class EditorPage(KeepsLines, Vertical):
    """A view of the draft. It keeps no data of its own, and `show` draws it anew."""

    TAB: ClassVar[Tab]
    ABOUT: ClassVar[str]
    """What the page is for, for F1 and the hint under it."""
    record: FieldPath = ()
    """The record under the cursor, on a page that lists some."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk, self.draft = desk, desk.draft

    @property
    def level(self) -> Level:
        """The level that the editor is at."""
        return self.draft.ladder.level(self.desk.place.level or 1)

    @property
    def file(self) -> str | None:
        """The text file that holds what the page shows."""
        return None

    def at(self, path: FieldPath = (), line: int | None = None) -> EditorPlace:
        """A place on this page."""
        return EditorPlace(self.TAB, self.desk.place.level, path, line)

    def show(self) -> None:
        """Draw the draft as it now is."""

    def enter(self, place: EditorPlace) -> None:
        """Put the cursor at a place on this page."""
        self.screen.set_focus(next(widget for widget in self.query("*") if widget.focusable))

    def leave(self) -> bool:
        """Step out of a field, and say whether there was one to step out of."""
        return False

    def cursor(self) -> EditorPlace:
        """Where the cursor is."""
        return self.at()

    def hint(self) -> Content | str:
        """A line about what the cursor is on, for when nothing is wrong there."""
        return t(self.ABOUT)

    def help(self) -> Content:
        """What F1 says."""
        return plain(t(self.ABOUT))


class FormPage(EditorPage):
    """A page that edits the records of one YAML file."""

    FILE: ClassVar[str]
    form: RecordForm

    @property
    def file(self) -> str:
        return self.yaml

    @property
    def yaml(self) -> str:
        """The page's YAML file."""
        return self.FILE if self.desk.place.level is None else f"{self.level.name}/{self.FILE}"

    @property
    def broken(self) -> bool:
        """Whether the file could not be read at all, so that no field of it can be changed."""
        source = self.draft.ladder.source_of(self.yaml)
        unusable = source and (source.broken or not isinstance(source.data or {}, dict))
        return bool(unusable) and (self.draft.folder / self.yaml).exists()

    def make_form(self, fields: Sequence[Spec]) -> RecordForm:
        """A form whose typing goes to the current record."""
        return RecordForm(fields, self.typed, self._choices)

    def _choices(self, spec: Spec) -> list[Row[str]]:
        below = self.draft.ladder.levels[: (self.desk.place.level or 1) - 1]
        return choices_for(spec, self.draft.policy.domains, [level.spec.title for level in below])

    def typed(self, key: str, value: Any) -> None:
        """A key of the current record was given a new value."""
        self.desk.type(self.yaml, (*self.record, key), value)

    def show(self) -> None:
        here, size = self.at(self.record), len(self.record)
        marks = [(note.place.path[size:], note.mark) for note in self.desk.open_notes if here.holds(note.place)]
        record = self.draft.get(self.yaml, self.record)
        self.form.disabled = self.broken
        self.form.show(here, record if isinstance(record, dict) else {}, marks)

    def enter(self, place: EditorPlace) -> None:
        self.form.enter(place.path[len(self.record) :])

    def cursor(self) -> EditorPlace:
        spec = self.form.focused_spec
        return self.at((*self.record, *(spec.path if spec else ())))

    def hint(self) -> Content | str:
        spec = self.form.focused_spec
        return meaning_of(spec.as_described(self.form.record)) if spec else super().hint()

    def help(self) -> Content:
        spec = self.form.focused_spec
        return help_for(spec.as_described(self.form.record)) if spec else super().help()

    @property
    def is_on_file_names(self) -> bool:
        """Whether the cursor is in a field that names files."""
        return (spec := self.form.focused_spec) is not None and spec.shape is specs.FILES

    def files_for(self, key: str) -> list[str]:
        """The files that a field of names can be filled from."""
        level, ladder = self.level, self.draft.ladder
        if key == "deliverables":
            return list(level.reference)
        if key == "removes":
            return list(start_state(ladder, level.number))
        source = self.draft.get(self.yaml, (*self.record, "from"))
        below = ladder.levels[: level.number - 1]
        sources = [each for each in below if str(each.number) == str(source)] or below
        return list(dict.fromkeys(name for each in sources for name in (*each.reference, *each.inputs)))

    @action(
        "Choose a file",
        "ctrl+k",
        "Add a file's name to this field, or take it out, without typing it.",
        footer=True,
        when=lambda self: self.is_on_file_names,
    )
    async def choose_file(self) -> None:
        spec = self.form.focused_spec
        assert spec is not None
        named = listed(spec.value(self.form.record))
        rows = [Row(name, name, t("chosen") if name in named else "") for name in self.files_for(spec.key)]
        if not rows:
            self.app.notify(t("There is no file to choose yet. Add it under Files."))
        elif name := await choose(self.app, label_of(spec), rows):
            self.typed(
                spec.key, ([each for each in named if each != name] if name in named else [*named, name]) or None
            )

    @action(
        "More fields",
        "ctrl+l",
        "Show a field that is hidden because it is seldom needed.",
        when=lambda self: self.form.display and not self.form.disabled and self.form.hidden,
    )
    async def more_fields(self) -> None:
        await self.form.offer_more()


class SettingPage(FormPage):
    """The setting that all levels share."""

    TAB = Tab.SETTING
    FILE = "ladder.yaml"
    ABOUT = later("A ladder is five assignments in one workplace. Say which job it is, and who does it.")

    def compose(self) -> ComposeResult:
        self.form = self.make_form(specs.SETTING)
        yield self.form


class BriefPage(FormPage):
    """A level's title, what it asks for, and the words that the agent is given."""

    TAB = Tab.BRIEF
    FILE = "level.yaml"
    ABOUT = later(
        "Write as to a new colleague: what to hand in, with units and rounding. "
        "Leave out the method, and whatever an earlier level taught."
    )

    def compose(self) -> ComposeResult:
        self.form = self.make_form(specs.LEVEL)
        self.brief = TextBox(
            lambda text: self.desk.type(self._brief_file, (), text),
            t("Write the assignment here, or press ^O to take it from a Word file."),
        )
        yield self.form
        yield Static(plain(t("What the agent is told")))
        yield self.brief

    @property
    def _brief_file(self) -> str:
        return f"{self.level.name}/brief.md"

    @property
    def file(self) -> str:
        return self.yaml if self.broken or self.form.focused_spec else self._brief_file

    def show(self) -> None:
        super().show()
        # A brief that could not be read looks empty, and must not be typed over.
        unread = any(each.file == self._brief_file and each.rule != "missing-file" for each in self.level.problems)
        self.brief.disabled = unread
        self.brief.hold(self.level.brief, specs.DOCUMENT)

    def enter(self, place: EditorPlace) -> None:
        if place.line is None and not self.broken:
            super().enter(place)
        else:
            self.screen.set_focus(self.brief)
            self.brief.move_cursor((min(place.line or 1, self.brief.document.line_count) - 1, 0))

    def cursor(self) -> EditorPlace:
        return self.at((), self.brief.cursor_location[0] + 1) if self.screen.focused is self.brief else super().cursor()

    def help(self) -> Content:
        if self.form.focused_spec:
            return super().help()
        good = t("Reconcile the March bank statement with the ledger. In recon.xlsx, give the bank total to the cent.")
        return explained(t("Brief"), t(self.ABOUT), good, t("Look at the files and do a good analysis."))
