"""An author's work on apps: adding a starter or their own tables, and recording the reference's calls by hand."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from studio.apps.define import calls_file, load_apps, table_name
from studio.apps.errors import BadApp, CallRefused
from studio.apps.model import Call
from studio.apps.operations import Reply
from studio.apps.seeds import rows_as_arguments
from studio.apps.state import AppState, reference_databases
from studio.base.errors import BadInput, Refused
from studio.base.files import list_folder
from studio.base.language import t
from studio.base.retell import retell
from studio.base.stopping import check_stop
from studio.base.text import did_you_mean
from studio.ladder.edit import Editor
from studio.ladder.render import as_text

_STARTERS = Path(__file__).with_name("starters")


def starter_names() -> list[str]:
    """The apps that ship with Ladder Studio."""
    return sorted(folder.name for folder in _STARTERS.iterdir() if (folder / "app.yaml").exists())


def add_starter(editor: Editor, name: str) -> None:
    """Copy a starter into a ladder, where the author makes it their own."""
    if name not in starter_names():
        hint = did_you_mean(name, starter_names()) or t("The starters are {names}.", names=", ".join(starter_names()))
        raise BadInput(t("There is no starter app '{name}'.", name=name), hint)
    if list_folder(editor.folder / "apps" / name).files:
        raise Refused(t("This ladder already has an app '{name}'.", name=name))
    editor.add_file(_STARTERS / name, "apps")


def add_tables(editor: Editor, app: str, tables: Mapping[str, Path], level: int | None = None) -> None:
    """Give an app, which is made if need be, files by table: its seeds, or a level's rows. Wrong ones are not kept."""
    folder = f"{editor.ladder.level(level).name}/apps/{app}" if level else f"apps/{app}"
    with editor.step():
        for table, file in tables.items():
            # A new file takes the place of the table's old one, whichever format that had.
            for name in list_folder(editor.path(folder)).files:
                if name != "app.yaml" and table_name(name) == table_name(table + file.suffix):
                    editor.remove_file(f"{folder}/{name}")
            editor.put(f"{folder}/{table}{file.suffix}", file)
        load_apps(editor.ladder)


class AppRehearsal:
    """A scratch copy of the apps in a level: after the calls recorded so far, or else (not `done`) as it begins."""

    def __init__(self, editor: Editor, number: int, *, done: bool = True) -> None:
        self.editor = editor
        self.level = editor.ladder.level(number)
        databases = reference_databases(editor.ladder, number, done=done)
        self._scratch = tempfile.TemporaryDirectory(prefix="studio-rehearsal-")
        self.state = AppState(editor.ladder, Path(self._scratch.name))
        self.state.restore(databases, number)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Delete the scratch copy."""
        self._scratch.cleanup()

    def call(self, app: str, operation: str, arguments: object, *, record: bool) -> Reply:
        """Make a call and, if it changes the app and `record` is set, add it to the level's calls.yaml."""
        reply, changes = self._perform(app, operation, arguments)
        if record:
            self._record(changes)
        return reply

    def call_for_each_row(self, app: str, operation: str, path: Path) -> None:
        """Make and record a call for each row of a spreadsheet.

        If one is turned down none is recorded, and this rehearsal is of no further use.
        """
        changes = []
        for line, arguments in rows_as_arguments(path, self.state.operation(app, operation).schema["properties"]):
            check_stop()
            try:
                changes += self._perform(app, operation, arguments)[1]
            except CallRefused as error:
                cause = t("The app refuses this call: {reason}", reason=retell(error.message))
                raise BadApp(path.name, line, cause, t("Nothing was recorded.")) from None
        self._record(changes)

    def _perform(self, app: str, operation: str, arguments: object) -> tuple[Reply, list[Call]]:
        """The reply, and the call itself if it changed the app."""
        before = self.state.changes
        reply = self.state.perform(app, operation, arguments)
        if self.state.changes == before or not isinstance(arguments, Mapping):
            return reply, []
        given = {name: as_text(value) for name, value in arguments.items()}
        return reply, [Call(app=app, operation=operation, arguments=given)]

    def _record(self, calls: list[Call]) -> None:
        def add(data: dict[str, Any]) -> None:
            data["format"] = 1
            data["calls"] = [*(data.get("calls") or ()), *(call.to_data() for call in calls)]

        if calls:
            self.editor.update(calls_file(self.level), add)
