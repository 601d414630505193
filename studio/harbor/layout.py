"""Where things lie in an exported task's two containers, and the copy of our own code that goes into them."""

import io
import zipfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from studio.base.files import list_folder

PRIVATE = "/ladder"
"""Only root may enter."""
CONTENT = f"{PRIVATE}/content"
HANDED_IN = f"{PRIVATE}/handed-in"
"""The task's one artifact: a store of snapshots, and each level's first and last state."""
LEVEL_FILE = "/studio/level"
"""The number of the level that is open."""


def state_file(folder: Path, level: int, moment: str) -> Path:
    """The file that names a level's snapshots at its 'start' or 'end'."""
    return folder / f"level-{level}-{moment}.json"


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
