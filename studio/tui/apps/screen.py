"""A level's apps: their tables as the reference leaves them, their operations, and the calls recorded so far."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from textual.app import App, ComposeResult
from textual.containers import Horizontal

from studio.apps.authoring import AppRehearsal, add_starter, add_tables, starter_names
from studio.apps.define import calls_file, reference_calls
from studio.apps.errors import BadApp
from studio.apps.model import Call
from studio.apps.operations import Operation
from studio.base.language import later, t, tn
from studio.base.retell import retell
from studio.evidence.document import Document, Spot, sheet_of
from studio.evidence.folder import APP, Folder
from studio.evidence.formats.known import suffixes_where
from studio.ladder.edit import Editor
from studio.tui.shell.actions import action
from studio.tui.shell.dialogs import choose
from studio.tui.shell.files import pick_file, pick_files
from studio.tui.shell.forms import Question, ask, fill
from studio.tui.shell.jobs import quietly, run_job
from studio.tui.shell.rows import Row, Rows
from studio.tui.shell.screen import StudioScreen
from studio.tui.shell.text import line
from studio.tui.viewer.view import DocumentView

_HINTS = {"date": "2026-03-31", "number": "1200.50", "integer": later("a whole number")}


@dataclass(frozen=True)
class AppPart:
    """One row of the list. A recorded call's name is its position."""

    kind: Literal["table", "operation", "call"]
    app: str
    name: str


class AppsScreen(StudioScreen[None]):
    """Whatever the author does here by hand becomes what the reference does in this level."""

    AUTO_FOCUS = "#parts"

    def __init__(self, editor: Editor, level: int) -> None:
        super().__init__()
        self.editor, self.level = editor, level
        self.rehearsal: AppRehearsal | None = None
        self.calls: list[Call] = []
        self.trouble = ""
        self.parts: Rows[AppPart] = Rows(id="parts")
        self.viewer = DocumentView()

    def help_text(self) -> str:
        return t(
            "An app is a system that the agent works in, such as a ledger. Do this level's work here as the agent "
            "should: each change is recorded as part of your answer. Then pick criteria from the tables."
        )

    def body(self) -> ComposeResult:
        yield Horizontal(self.parts.add_class("pane"), self.viewer.add_class("pane"))

    def on_mount(self) -> None:
        self.studio.attempt(self.load)

    def on_unmount(self) -> None:
        if self.rehearsal:
            self.rehearsal.close()

    async def load(self) -> None:
        """Replay the recorded calls on a fresh copy, and list what there is."""
        self.on_unmount()
        self.rehearsal, self.trouble = None, ""
        try:
            self.calls = reference_calls(self.editor.ladder.level(self.level))
            self.rehearsal = await quietly(self, lambda: AppRehearsal(self.editor, self.level))
        except BadApp as error:
            self.trouble = str(error)
        rows: list[Row[AppPart]] = []
        if self.rehearsal:
            state = self.rehearsal.state
            for app in state.unlocked:
                rows.append(Row(None, app))
                rows += [Row(AppPart("table", app, name), name, t("table")) for name in state.apps[app].tables]
                rows += [
                    Row(AppPart("operation", app, each.name), each.name)
                    for each in state.operations()
                    if each.app == app
                ]
        rows += [Row(None, t("Your answer"))] * bool(self.calls)
        rows += [
            Row(AppPart("call", call.app, str(at)), f"{at + 1} {call.operation}", call.app)
            for at, call in enumerate(self.calls)
        ]
        self.parts.show(rows or [Row(None, t("No apps yet"))])
        recorded = tn(len(self.calls), "{n} call recorded", "{n} calls recorded")
        self.set_header(self.editor.ladder.meta.title, t("Level {n}", n=self.level), t("Apps"), state=recorded)
        self.on_option_list_option_highlighted()

    def _operation(self, part: AppPart) -> Operation:
        assert self.rehearsal is not None
        return self.rehearsal.state.operation(part.app, part.name)

    def on_option_list_option_highlighted(self) -> None:
        part = self.parts.current
        self.viewer.border_title = line(part.app if part else "")
        if self.trouble or part is None or self.rehearsal is None:
            self.viewer.show_message(self.trouble or f"{self.help_text()}\n\n{t('Press Ctrl+N to add one.')}")
        elif part.kind == "table":
            self.viewer.show(Folder({}, self.rehearsal.state.databases).document(APP + part.app))
            self.viewer.go_to(Spot(APP + part.app, part.name))
        elif part.kind == "call":
            self._show_rows([self.calls[int(part.name)].arguments])
        else:
            operation = self._operation(part)
            self.viewer.show_message(
                "\n".join(
                    [retell(operation.about), *(f"• {each.label}  {each.help}" for each in _questions(operation))]
                )
            )

    def _show_rows(self, rows: list[dict[str, object]] | list[dict[str, str]]) -> None:
        if rows and rows[0]:
            sheet = sheet_of("", [rows[0].keys(), *(row.values() for row in rows)], headed=True)
            self.viewer.show(Document("", "table", sheets=(sheet,)))
        else:
            self.viewer.show_message(t("No rows."))

    def on_option_list_option_selected(self) -> None:
        if self.parts.current and self.parts.current.kind == "operation":
            self.studio.attempt(self.perform)
        else:
            self.viewer.body.focus()

    @action(
        "Do it",
        "enter",
        "Make this call. If it changes anything, it is recorded as part of your answer.",
        footer=True,
        when=lambda self: self.parts.has_focus and _is(self, "operation"),
    )
    async def perform(self) -> None:
        part, rehearsal = self.parts.current, self.rehearsal
        if part is None or rehearsal is None:
            return
        operation, replies = self._operation(part), []

        def call(answers: dict[str, str]) -> None:
            given = {name: value for name, value in answers.items() if value}
            replies.append(rehearsal.call(part.app, part.name, given, record=True))

        if questions := _questions(operation):
            await fill(self.app, part.name, questions, text=retell(operation.about), check=call)
        else:
            call({})
        if replies:
            await self.load()
            reply = replies[0]
            self._show_rows(reply.get("rows", [reply.get("row") or reply.get("deleted")]))

    @action(
        "Pick criteria",
        "ctrl+k",
        "Make criteria from this app's rows.",
        footer=True,
        when=lambda self: self.parts.current and self.rehearsal,
    )
    async def pick(self) -> None:
        from studio.tui.picking.screen import PickScreen

        if part := self.parts.current:
            await self.app.push_screen_wait(PickScreen(self.editor, self.level, file=APP + part.app))

    @action("Forget", "delete", "Take this call out of your answer.", footer=True, when=lambda self: _is(self, "call"))
    async def forget(self) -> None:
        if part := self.parts.current:
            self.editor.delete(calls_file(self.editor.ladder.level(self.level)), ("calls", int(part.name)))
            await self.load()

    @action("Add an app", "ctrl+n", "Take a ready-made app, or make one from your own spreadsheets.", footer=True)
    async def add(self) -> None:
        await add_app(self.app, self.editor)
        await self.load()

    @action(
        "Rows from a file",
        "ctrl+o",
        "Replace this table's rows, or add rows when this level begins.",
        when=lambda self: _is(self, "table"),
    )
    async def rows_from_file(self) -> None:
        if part := self.parts.current:
            await add_rows(self.app, self.editor, self.level, part.app, part.name)
            await self.load()

    @action(
        "Calls from a file",
        "ctrl+o",
        "Make this call once for each row of a spreadsheet, whose headers name what it takes.",
        footer=True,
        when=lambda self: _is(self, "operation"),
    )
    async def calls_from_file(self) -> None:
        part, rehearsal, title = self.parts.current, self.rehearsal, t("Calls from a file")
        if part and rehearsal and (file := await pick_file(self.app, title, suffixes=_TABLES)):
            try:
                await run_job(self.app, title, lambda _: rehearsal.call_for_each_row(part.app, part.name, file))
            finally:
                await self.load()

    @action("Undo", "ctrl+z", "Take back the last change.", when=lambda self: self.editor.can_undo)
    async def undo(self) -> None:
        self.editor.undo()
        await self.load()


def _is(screen: AppsScreen, kind: str) -> bool:
    return screen.parts.current is not None and screen.parts.current.kind == kind


def _questions(operation: Operation) -> list[Question]:
    questions = []
    for name, schema in operation.schema["properties"].items():
        required = name in operation.schema["required"]
        values = schema.get("enum") or ([True, False] if schema["type"] == "boolean" else [])
        texts = [value if isinstance(value, str) else json.dumps(value) for value in values]
        choices = [Row("", t("(not set)"))] * bool(texts and not required) + [Row(text, text) for text in texts]
        hint = t(_HINTS.get(schema.get("format") or schema["type"], ""))
        about = retell(schema.get("description", ""))
        questions.append(Question(name, name, "", hint, about, choices, required=required))
    return questions


_TABLES = suffixes_where(lambda each: each.kind in ("table", "workbook"))
_STARTERS = {
    "ledger": later("Accounts, periods and journal entries that cannot be changed."),
    "mail": later("An inbox, contacts, and messages to send."),
    "tickets": later("Tickets with priorities, owners and comments."),
}


async def add_app(app: App[Any], editor: Editor) -> None:
    """A starter, or an app of one's own in which each file is a table."""
    title = t("Add an app")
    own = Row(
        "", t("From my own spreadsheets"), detail=t("Each file becomes a table that the agent can read and change.")
    )
    choice = await choose(app, title, [*(Row(name, name, detail=t(_STARTERS[name])) for name in starter_names()), own])
    if choice:
        add_starter(editor, choice)
    elif choice is not None and (name := await ask(app, title, t("A short name in Latin letters, such as stock"))):
        files = {file.stem: file for file in await pick_files(app, title, suffixes=_TABLES)}
        if files:
            await run_job(app, title, lambda _: add_tables(editor, name.casefold(), files))


async def add_rows(app: App[Any], editor: Editor, level: int, name: str, table: str) -> None:
    """A table's first rows, or those that arrive with a level."""
    title = t("Rows from a file")
    rows = [
        Row(0, t("Replace the rows that the table starts with")),
        Row(level, t("Add rows when level {n} begins", n=level)),
    ]
    when = await choose(app, title, rows)
    if when is not None and (file := await pick_file(app, title, suffixes=_TABLES)):
        await run_job(app, title, lambda progress: add_tables(editor, name, {table: file}, when or None))
