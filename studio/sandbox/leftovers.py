"""What a command leaves in its folder: how much of it is kept, and how to be rid of it."""

import os
import shutil
import subprocess
from pathlib import Path

MAX_ENTRIES = 200_000
MAX_BYTES = 8 << 30
"""Of what an agent adds to the inputs."""
MAX_PATH_BYTES = 700
"""Of one name, with its target if it is a link."""
MAX_NAME_BYTES = 20 << 20
"""Of all names together."""


def wipe(folder: Path) -> None:
    """Delete a folder that an agent may have locked, or nested deeper than Python can follow."""
    try:
        shutil.rmtree(folder)
    except FileNotFoundError:
        pass
    except (OSError, RecursionError):
        if os.name != "posix":
            raise
        subprocess.run(["chmod", "-R", "u+rwX", folder], capture_output=True)
        subprocess.run(["rm", "-rf", folder], capture_output=True)
