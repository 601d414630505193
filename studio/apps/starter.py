"""Giving a ladder an app: a copy of a shipped starter, or the author's own tables."""

from collections.abc import Iterable
from pathlib import Path

from studio.apps.define import load_apps
from studio.base.errors import BadInput, Refused
from studio.base.files import list_folder
from studio.base.text import did_you_mean
from studio.ladder.edit import Editor

_STARTERS = Path(__file__).with_name("starters")


def starter_names() -> list[str]:
    """The apps that ship with Ladder Studio."""
    return sorted(folder.name for folder in _STARTERS.iterdir() if (folder / "app.yaml").exists())


def add_starter(editor: Editor, name: str) -> None:
    """Copy a starter into a ladder, where the author makes it their own."""
    if name not in starter_names():
        hint = did_you_mean(name, starter_names()) or f"The starters are {', '.join(starter_names())}."
        raise BadInput(f"There is no starter app '{name}'.", hint)
    if list_folder(editor.folder / "apps" / name).files:
        raise Refused(f"This ladder already has an app '{name}'.")
    add_tables(editor, name, list_folder(_STARTERS / name).files.values())


def add_tables(editor: Editor, app: str, files: Iterable[Path], level: int | None = None) -> None:
    """Add seed files to an app, which is made if need be, or rows for one level. Nothing is kept if they are wrong."""
    folder = f"{editor.ladder.level(level).name}/apps/{app}" if level else f"apps/{app}"
    with editor.step():
        for file in files:
            # A new seed takes the place of the table's old one, whichever format that had.
            for name in list_folder(editor.path(folder)).files:
                if name != "app.yaml" and Path(name).stem.casefold() == file.stem.casefold():
                    editor.remove_file(f"{folder}/{name}")
            editor.add_file(file, folder)
        load_apps(editor.ladder)
