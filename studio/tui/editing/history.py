"""Earlier versions of a ladder's words, kept on this computer so that they outlast undo."""

import base64
import json
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from studio.base.errors import BadInput
from studio.base.files import write_atomic
from studio.ladder.ladder import Ladder
from studio.ladder.yamltext import MAX_BYTES

FORMAT = 1
EVERY = 300
"""Seconds between versions while a ladder is being edited."""
MOST = 200


def written_files(ladder: Ladder) -> dict[str, bytes]:
    """The files that hold what the author typed. Inputs and answers are made in other programs, and may be huge."""
    names = [f"{level.name}/{name}" for level in ladder.levels for name in ("brief.md", "level.yaml", "rubric.yaml")]
    paths = {name: ladder.path / name for name in ("ladder.yaml", *names)}
    return {
        name: path.read_bytes()
        for name, path in paths.items()
        if path.is_file()
        and not path.is_symlink()
        and not path.parent.is_symlink()
        and path.stat().st_size <= MAX_BYTES
    }


def _document(files: dict[str, bytes]) -> bytes:
    encoded = {name: base64.b64encode(data).decode() for name, data in files.items()}
    return json.dumps({"format": FORMAT, "files": encoded}).encode()


@dataclass(frozen=True)
class Kept:
    """One version."""

    path: Path

    @property
    def at(self) -> float:
        """When it was kept."""
        return int(self.path.stem) / 1e9

    def holds(self, files: dict[str, bytes]) -> bool:
        """Whether this version is just these files."""
        return self.path.read_bytes() == _document(files)

    def files(self) -> dict[str, bytes]:
        """What the files held."""
        try:
            document = json.loads(self.path.read_bytes())
            if document["format"] > FORMAT:
                raise BadInput("That version was kept by a newer Ladder Studio.", "Update Ladder Studio.")
            return {name: base64.b64decode(data) for name, data in document["files"].items()}
        except (ValueError, LookupError, TypeError) as error:
            raise BadInput(f"{self.path} is damaged.", "Choose another version.") from error


class History:
    """A version is kept when the editor opens and closes, and every few minutes between, if anything changed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder / "versions"
        self._last = float("-inf")

    def versions(self) -> list[Kept]:
        """The versions, newest first."""
        return [Kept(path) for path in sorted(self.folder.glob("*.json"), reverse=True) if path.stem.isdecimal()]

    def keep(self, ladder: Ladder, *, now: bool = False) -> None:
        """Keep the ladder's files as they are on disk, if it is time to."""
        if not now and time.monotonic() - self._last < EVERY:
            return
        self._last = time.monotonic()
        # A full disk is reported by the save itself; it must not stop the editor from opening or closing.
        with suppress(OSError):
            files, kept = written_files(ladder), self.versions()
            if not kept or not kept[0].holds(files):
                write_atomic(self.folder / f"{time.time_ns()}.json", _document(files), mode=0o600, durable=False)
                for old in kept[MOST - 1 :]:
                    old.path.unlink()
