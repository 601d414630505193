"""Large files in an agent's folder. A copy that nobody touches is never read, and may serve the next climb too."""

import os
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from studio.base.files import Tree, copy_tree
from studio.run.storage.store import SMALL_BYTES, Stamp, Store, stamp_of

_TICK_SECONDS = 0.025
"""Longer than a tick of the clock that dates files, on a file system that keeps finer times than `_COARSE_NS`."""
_COARSE_NS = 10_000_000


class Copies:
    """Lays files down for one environment. Untouched ones pass to others through the folder `spares`."""

    def __init__(self, store: Store, spares: Path | None = None) -> None:
        self._store, self._spares = store, spares
        self._laid: dict[Path, tuple[Stamp, str]] = {}

    def lay(self, files: Tree, folder: Path) -> None:
        """Copy files into a folder, and tell the store what the large ones hold."""
        made: dict[Path, str] = {}

        def copy(source: Path, target: Path) -> None:
            if source.stat().st_size <= SMALL_BYTES:
                shutil.copyfile(source, target)
                return
            made[target] = digest = self._store.add_file(source)
            if not self._take_spare(digest, target):
                shutil.copyfile(self._store.path(digest), target)

        copy_tree(files, folder, copy)
        for path, digest in made.items():
            if (status := path.stat()).st_ctime_ns % _COARSE_NS:
                self._laid[path] = stamp_of(path, status), digest
                self._store.vouch(*self._laid[path])
        if made:
            # From then on, no write can have the same change time as the copy.
            time.sleep(_TICK_SECONDS)

    def spare(self, paths: Iterable[Path] | None = None) -> None:
        """Give up some copies, by default all, that are about to be deleted. No agent may be at work."""
        if self._spares is None:
            return
        for path in self._laid if paths is None else self._laid.keys() & paths:
            stamp, digest = self._laid[path]
            with suppress(OSError):
                if stamp_of(path, path.lstat()) == stamp:
                    (self._spares / digest).mkdir(parents=True, exist_ok=True)
                    path.rename(self._spares / digest / os.urandom(8).hex())

    def _take_spare(self, digest: str, target: Path) -> bool:
        for spare in (self._spares / digest).glob("*") if self._spares else ():
            # Another climb may be quicker.
            with suppress(OSError):
                spare.rename(target)
                return True
        return False
