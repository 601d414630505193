"""The editor, with the actions that hold on every page."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from textual.content import Content

from studio.author.drafting.changes import add_level
from studio.author.drafting.draft import Draft
from studio.author.drafting.unsaved import value_in
from studio.base.language import later, t, tn
from studio.base.places import studio_home
from studio.base.settings import setting
from studio.base.text import first_few
from studio.ladder.edit import Editor
from studio.ladder.finding import Finding
from studio.ladder.ladder import SOLVE_SCRIPTS
from studio.ladder.state import matching
from studio.tui.editing import sending
from studio.tui.editing.notes import next_up
from studio.tui.editing.pages.files import GROUPS, SOLVE, FilesPage
from studio.tui.editing.panes import EditorPanes
from studio.tui.editing.places import (
    LEVEL_TABS,
    EditorPlace,
    Search,
    Tab,
    first_difference,
    next_step,
    place_of,
    steps_of,
)
from studio.tui.editing.versions import edit_as_text, restore_version
from studio.tui.fields.form import TextBox
from studio.tui.piloting.entry import open_pilot
from studio.tui.shell.actions import action, needs
from studio.tui.shell.dialogs import choose, close_safely
from studio.tui.shell.files import dropped_paths
from studio.tui.shell.rows import Row, Rows
from studio.tui.shell.text import plain
from studio.tui.shell.workbench import Workbench

_RUBRIC = "rubric"
"""The choice, beside the groups of files, to import what was dropped."""


def editor_for(
    app: Workbench, folder: Path, level: int | None, criterion: str | None, finding: Finding | None
) -> "EditorScreen":
    """The editor at a finding, a criterion or a level. With none of them, at the first step of an empty ladder."""
    draft = Draft(folder, app.policy, app.home or studio_home())
    ladder, place = draft.ladder, None
    if finding:
        place = place_of(ladder, finding.level, finding.criterion, finding.file, finding.field, finding.line)
    elif level:
        place = place_of(ladder, level, criterion)
    elif not any(step.done for step in steps_of(ladder)[1:]) and (step := next_step(ladder)):
        place = step.place
    return EditorScreen(draft, place)


def _in_level(screen: EditorPanes) -> bool:
    return screen.desk.place.level is not None


_needs_level = needs(_in_level, later("Open a level first."))
_needs_change = needs(lambda screen: screen.desk.draft.can_undo, later("There is nothing to undo."))
_needs_undone = needs(lambda screen: screen.desk.draft.can_redo, later("There is nothing to redo."))


class EditorScreen(EditorPanes):
    """One ladder, open for writing."""

    def help_text(self) -> Content:
        if self.focused is self.note_list:
            return self.note_list.help()
        if self.page and self.focused is not self.outline:
            return self.page.help()
        return plain(
            t(
                "Write each level in turn: its brief, its input files, your own answer, what it reuses and its "
                "checklist. F3 always goes to the next thing to do, and everything is saved as you type."
            )
        )

    def take_paste(self, text: str) -> bool:
        """Offer to add dropped files to the level."""
        if paths := dropped_paths(text) if _in_level(self) else []:
            self.studio.attempt(partial(self._take_drop, paths, text))
        return bool(paths)

    async def _take_drop(self, paths: Sequence[Path], text: str) -> None:
        field, page = self.focused, self.page
        # A rubric holds the answers, so on its own page it must not be one Enter away from the inputs.
        may_be_rubric = self.desk.place.tab is Tab.CHECKLIST and len(paths) == 1 and paths[0].is_file()
        rows = [Row(_RUBRIC, t("Import a checklist"), detail=t("You see a preview first."))] if may_be_rubric else []
        rows += [Row(group, t(title), detail=t(meaning)) for group, (title, meaning) in GROUPS.items()]
        rows += [Row("", t("Paste the path as text"))] if isinstance(field, TextBox) else []
        current = page.entry.group if isinstance(page, FilesPage) else None
        level = self.desk.draft.ladder.level(self.desk.place.level or 1)
        dropped = {path.name: path for path in paths}
        at_hand_in = page is not None and page.cursor().path == ("deliverables",)
        if at_hand_in or any(matching(name.rpartition("/")[2], dropped) for name in level.spec.deliverables):
            current = "reference"
        elif len(paths) == 1 and paths[0].name in SOLVE_SCRIPTS:
            current = SOLVE
        title = t("Add to level {n} as", n=self.desk.place.level)
        group = await choose(self.app, title, rows, text=first_few([path.name for path in paths], 5), current=current)
        if group == "" and isinstance(field, TextBox):
            field.insert(text)
        elif group == _RUBRIC:
            from studio.tui.importing.entry import import_rubric

            self.desk.hand_over(import_rubric, dropped=paths[0])
        elif group:
            self.desk.go(EditorPlace(Tab.FILES, self.desk.place.level))
            self.call_later(
                self.studio.attempt, lambda: isinstance(self.page, FilesPage) and self.page.take(paths, group)
            )

    @action("Next step", "f3", "Go to the next thing that has to be done.", footer=True)
    def next_step(self) -> None:
        step, pressing = next_up(self.desk.draft.ladder, self.desk.open_notes)
        if step:
            # Someone who asks for the next step at the inputs, having added none, has none to add.
            stays = self.page is not None and self.has_class("-in-work") and self.page.cursor() == step.place
            skips = stays and step.place.path == ("inputs",)
            self.desk.go(EditorPlace(Tab.FILES, step.place.level, ("reference",)) if skips else step.place)
        elif pressing and self.focused is not self.note_list:
            self.desk.show_problems()
        elif pressing:
            self.note_list.lead_to_error()
            self.note_list.open()
        else:
            self.desk.go(EditorPlace(Tab.READY))

    @action("Send", "f2", "Send the ladder for review.", footer=True, why_not=lambda self: self.desk.team.why_not)
    async def send(self) -> None:
        await sending.send(self.desk)

    @action("Prove", "f5", "Test that your answers pass, and that idle, damaged and cheating ones fail.")
    async def prove(self) -> None:
        await sending.prove(self.desk)

    @action(
        "Rehearse the audit",
        help="Have a model read the ladder as the first gate will. It needs a key of your own.",
        why_not=lambda self: (
            "" if setting("auditor") else t("No auditor model is set. The maintainer's audit needs none from you.")
        ),
    )
    async def rehearse(self) -> None:
        await sending.rehearse(self.desk)

    @action("Problems", "f8", "List what the checks, the proof and the reviewers say.")
    def problems(self) -> None:
        if self.focused is self.note_list:
            self.desk.go(self.desk.place)
        else:
            self.desk.show_problems()

    @action(
        "Next tab",
        "ctrl+t,ctrl+pagedown,f6",
        "Go to the level's next tab. In a list, ← and → do so too.",
        when=_in_level,
    )
    def next_tab(self, by: int = 1) -> None:
        at = LEVEL_TABS.index(self.desk.place.tab) + by
        self.desk.go(EditorPlace(LEVEL_TABS[at % len(LEVEL_TABS)], self.desk.place.level))

    @action("Previous tab", "ctrl+pageup,shift+f6", "Go to the level's previous tab.", when=_in_level)
    def previous_tab(self) -> None:
        self.next_tab(-1)

    def key_right(self) -> None:
        if _in_level(self) and isinstance(self.focused, Rows):
            self.next_tab()

    def key_left(self) -> None:
        if _in_level(self) and isinstance(self.focused, Rows) and self.focused is not self.outline:
            self.previous_tab()

    @action("Find", "ctrl+f", "Search the whole ladder, or go to any page.")
    async def find(self) -> None:
        if place := await choose(self.app, t("Find"), Search(self.desk.draft.ladder)):
            self.desk.go(place)

    @action("Undo", "ctrl+z,super+z", "Take back the last change.", why_not=_needs_change)
    def undo(self) -> None:
        self._travel(Editor.undo)

    @action("Redo", "ctrl+y,super+y", "Make an undone change again.", why_not=_needs_undone)
    def redo(self) -> None:
        self._travel(Editor.redo)

    def _travel(self, step: Callable[[Editor], list[str]]) -> None:
        """Undo or redo, and show the place that changed."""
        editor = self.desk.draft.editor
        before, files = editor.ladder, step(editor)
        self.desk.changed()
        if not files:
            return
        file, ladder = files[-1], editor.ladder
        old, new = value_in(before, file), value_in(ladder, file)
        if isinstance(old, str) and isinstance(new, str):
            row = first_difference(old.split("\n"), new.split("\n"))
            self.desk.go(place_of(ladder, file=file, line=int(row[0]) + 1 if row else 1))
        else:
            self.desk.go(place_of(ladder, file=file, field=first_difference(old, new)))

    @action("Save", "ctrl+s", "Everything is saved as you type. This saves at once.")
    def save_now(self) -> None:
        self.desk.draft.save()
        self.desk.changed()

    @action(
        "Edit as text",
        "ctrl+e",
        "Open this page's file as plain text, in $EDITOR if it is set.",
        when=lambda self: self.page and self.page.file,
    )
    async def edit_text(self) -> None:
        if self.page and self.page.file:
            await edit_as_text(self.desk, self.page.file)

    @action("Tidy up", help="Make the corrections that cannot change any meaning, such as giving criteria their ids.")
    def tidy(self) -> None:
        from studio.check.fix import fix_ladder

        made = fix_ladder(self.desk.draft.editor)
        self.desk.changed()
        self.app.notify(tn(len(made), "Made {n} correction.", "Made {n} corrections."))

    @action(
        "Add a level",
        help="This ladder has fewer levels than the team asks for.",
        when=lambda self: len(self.desk.draft.ladder.levels) < self.desk.draft.policy.levels,
    )
    def add_level(self) -> None:
        number = add_level(self.desk.draft.editor)
        self.desk.changed()
        self.desk.go(EditorPlace(Tab.BRIEF, number))

    @action("Earlier versions", help="See what has changed since an earlier version, and go back to it.")
    async def versions(self) -> None:
        await restore_version(self.desk)

    @action(
        "Back up",
        help="Keep a copy of the draft with the team, for your other computer and your co-authors.",
        why_not=lambda self: self.desk.team.why_not,
    )
    async def back_up(self) -> None:
        await sending.back_up(self.desk)

    @action(
        "Import a brief",
        "ctrl+o",
        "Take this level's brief from a Word or text file.",
        footer=True,
        when=lambda self: self.desk.place.tab is Tab.BRIEF,
    )
    def import_brief(self) -> None:
        from studio.tui.importing.entry import import_brief

        self.desk.hand_over(import_brief)

    @action(
        "Apps",
        "f7",
        "Set up and try the apps, such as a ledger or a mailbox, that the agent works in.",
        why_not=_needs_level,
    )
    def apps(self) -> None:
        from studio.tui.apps.screen import AppsScreen

        self.desk.open(AppsScreen)

    @action("Pilot", help="Have others sit this draft, and sort their attempts.")
    def pilot(self) -> None:
        self.desk.hand_over(open_pilot)

    @action("Trial run", help="Watch an agent take this draft as an exam.")
    async def trial_run(self) -> None:
        from studio.tui.runs.live import pilot_draft

        await pilot_draft(self.studio, self.desk.draft.editor.folder)

    @action("Back", "escape", "Step out: from a field to its list, to the outline, then out of the ladder.")
    def back(self) -> None:
        if self.focused is self.outline:
            close_safely(self.studio, lambda: self.dismiss(None))
        elif self.focused is self.note_list:
            self.desk.go(self.desk.place)
        elif not (self.page and self.page.leave()):
            self.show_outline()
