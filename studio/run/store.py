"""Content-addressed objects: whatever is the same in two snapshots is kept once."""

import hashlib
import json
import os
import re
import time
from pathlib import Path
from typing import Any

from studio.base.errors import BadInput
from studio.base.files import sha256_of, write_atomic

_DIGEST = re.compile("[0-9a-f]{64}")
SMALL_BYTES = 1 << 18
_SETTLED_NS = 2_000_000_000
"""The coarsest clock of a common file system. A file changed more recently could change again unnoticed."""


class Store:
    """A folder of immutable files, each named by the SHA-256 of its bytes. Threads may share it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._known: dict[tuple[object, ...], str] = {}
        self._sound: set[str] = set()

    def _place(self, digest: str) -> Path:
        return self.folder / digest[:2] / digest[2:]

    def path(self, digest: str) -> Path:
        """The file that holds an object. Damage is refused, since it would be graded as the agent's fault."""
        path = self._place(digest)
        if not self._has(digest):
            raise BadInput(f"{path} is missing or damaged.", "Restore the run's folder from a copy, or run again.")
        return path

    def _has(self, digest: str) -> bool:
        if digest not in self._sound and _DIGEST.fullmatch(digest):
            path = self._place(digest)
            if path.is_file() and sha256_of(path) == digest:
                self._sound.add(digest)
        return digest in self._sound

    def add_file(self, path: Path) -> str:
        """Keep a file's bytes. A large file that has not changed is not even read again."""
        status = path.stat()
        if status.st_size <= SMALL_BYTES:
            return self._add_bytes(path.read_bytes())
        stamp = _stamp(path, status)
        if stamp in self._known:
            return self._known[stamp]
        settled = time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns) > _SETTLED_NS
        digest = self._keep(sha256_of(path), path)
        if settled:
            self._known[stamp] = digest
        return digest

    def vouch(self, path: Path, digest: str) -> None:
        """Note that a file is a copy of an object. The caller sees to it that any later write gets a later time."""
        self._known[_stamp(path, path.lstat())] = digest

    def recognise(self, path: Path) -> str | None:
        """The object that a large file is known to hold still, without reading it."""
        return self._known.get(_stamp(path, path.lstat()))

    def add_json(self, document: Any) -> str:
        """Keep a JSON document."""
        return self._add_bytes(json.dumps(document, separators=(",", ":")).encode())

    def json(self, digest: str) -> Any:
        """A document that `add_json` kept."""
        return json.loads(self.path(digest).read_bytes())

    def _add_bytes(self, data: bytes) -> str:
        return self._keep(hashlib.sha256(data).hexdigest(), data)

    def _keep(self, digest: str, data: bytes | Path) -> str:
        if not self._has(digest):
            write_atomic(self._place(digest), data, durable=False)
            self._sound.add(digest)
        return digest


def _stamp(path: Path, status: os.stat_result) -> tuple[object, ...]:
    return path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
