"""Keeps an exported ladder in the agent's container: unlocks levels, serves the apps and freezes what is handed in.

It knows the inputs and the apps, and no checklist or answer. Usage: keeper begin | serve | hand-in
"""

import sys
import time
from pathlib import Path

from filelock import FileLock

from studio.apps.serve import serving
from studio.apps.state import AppState
from studio.base.files import copy_tree, write_atomic
from studio.harbor.layout import CONTENT, HANDED_IN, LEVEL_FILE, PRIVATE, state_file
from studio.ladder.ladder import Ladder
from studio.ladder.read import read_ladder
from studio.ladder.state import original_inputs
from studio.run.storage.record import State
from studio.run.storage.snapshot import capture, capture_apps
from studio.run.storage.store import Store
from studio.sandbox.other_user import end_processes, hand_over
from studio.sandbox.sandbox import PROGRAMS, WORK

_SERVING = Path(PRIVATE, "serving.lock")
_PAUSE = Path(PRIVATE, "pause")
_POLL_SECONDS = 0.1


def _open_level() -> int:
    return int(Path(LEVEL_FILE).read_bytes())


def _freeze(ladder: Ladder, apps: AppState, number: int, moment: str) -> None:
    store = Store(Path(HANDED_IN, "objects"))
    given = sum(path.stat().st_size for path in original_inputs(ladder, number).values())
    state = State(
        files=capture(Path(WORK), store, allowance=given),
        apps=capture_apps(apps.databases, store) if apps.apps else None,
    )
    write_atomic(state_file(Path(HANDED_IN), number, moment), state.model_dump_json())


def _begin(ladder: Ladder, apps: AppState, number: int) -> None:
    copy_tree(ladder.level(number).inputs, Path(WORK))
    apps.begin_level(number)
    _freeze(ladder, apps, number, "start")
    Path(WORK).chmod(0o755)
    hand_over(Path(WORK))
    write_atomic(Path(LEVEL_FILE), f"{number}\n")


def _hand_in(ladder: Ladder, apps: AppState) -> None:
    """The next level opens at once, as Harbor runs nothing as root before a step. If the gate shuts, nobody sees it."""
    end_processes()
    number = _open_level()
    _PAUSE.touch()
    with FileLock(_SERVING):
        _freeze(ladder, apps, number, "end")
        if number < len(ladder.levels):
            _begin(ladder, apps, number + 1)
    _PAUSE.unlink()


def _serve(apps: AppState) -> None:
    while True:
        with FileLock(_SERVING), serving(apps) as folder:
            apps.level = _open_level()
            folder.parent.chmod(0o711)
            Path(PROGRAMS).unlink(missing_ok=True)
            Path(PROGRAMS).symlink_to(folder)
            while not _PAUSE.exists():
                time.sleep(_POLL_SECONDS)
        while _PAUSE.exists():
            time.sleep(_POLL_SECONDS)


def main(job: str) -> None:
    ladder = read_ladder(Path(CONTENT))
    apps = AppState(ladder, Path(PRIVATE, "apps"))
    if job == "begin":
        _begin(ladder, apps, 1)
    elif job == "serve":
        _serve(apps)
    else:
        _hand_in(ladder, apps)


if __name__ == "__main__":
    main(sys.argv[1])
