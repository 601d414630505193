"""What both sides of a Harbor container agree on, and the copy of our own code that goes into it."""

import io
import json
import re
import tarfile
import zipfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from studio.base.files import list_folder

PRIVATE = "/ladder"
"""Only root may enter."""
CONTENT = f"{PRIVATE}/content"
HANDED_IN = f"{PRIVATE}/handed-in"
"""The task's one artifact: a store of snapshots, and each level's first and last state."""
LEVEL_FILE = "/studio/level"
"""The number of the level that is open."""
JOB_FILE = f"{PRIVATE}/job.tar.gz"
"""A command with the changes to its folders, and later its result with the changes that it made."""
INLINE_REPLY_BYTES = 256 << 10
_MAX_NOTE_BYTES = 400 << 20
"""A result holds two streams of 32 MB, and JSON spells a byte in up to six."""
ENDED = "-"
"""In place of traffic, once a job's sockets have closed."""


def state_file(folder: Path, level: int, moment: str) -> Path:
    """The file that names a level's snapshots at its 'start' or 'end'."""
    return folder / f"level-{level}-{moment}.json"


def add_note(archive: tarfile.TarFile, note: dict[str, Any]) -> None:
    """Begin an archive with a JSON document."""
    member, data = tarfile.TarInfo("note.json"), json.dumps(note).encode()
    member.size = len(data)
    archive.addfile(member, io.BytesIO(data))


def read_note(archive: tarfile.TarFile) -> Any:
    """The document that an archive begins with. Raises `ValueError` if there is none."""
    member = archive.next()
    stream = archive.extractfile(member) if member and member.isreg() and member.size <= _MAX_NOTE_BYTES else None
    return json.loads(stream.read() if stream else "")


def reply(word: str) -> str:
    """A word, marked off from whatever a back end prints around it."""
    return f"<studio:{word}>"


def reply_in(output: str) -> str | None:
    """The word that `reply` marked."""
    found = re.search(r"<studio:([\w+/=-]*)>", output)
    return found[1] if found else None


@cache
def our_code(parts: Sequence[str]) -> bytes:
    """A zip of the modules whose paths begin with one of `parts`. The same code gives the same bytes."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, path in list_folder(Path(__file__).parent.parent).files.items():
            if name.startswith(("__init__.py", *parts)):
                entry = zipfile.ZipInfo(f"studio/{name}")
                entry.create_system = 3
                archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)
    return data.getvalue()
