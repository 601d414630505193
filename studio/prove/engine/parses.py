"""Reading each of a ladder's files once in a proof, although every climb hands in copies of them."""

import filecmp
from contextlib import suppress
from pathlib import Path

from studio.evidence.document import Document
from studio.evidence.folder import Parses


class LadderParses(Parses):
    """A file with the name and the very bytes of one that was read from the ladder's folder is the same document.

    A document goes back to its file for pictures and formulas, so only the ladder's own, which outlast the proof, stand
    for others. Those others are snapshots and scratch files, which are written once.
    """

    def __init__(self, ladder: Path) -> None:
        super().__init__()
        self._ladder = ladder
        self._own: dict[str, list[Path]] = {}
        """The ladder's files that were read, by the name that they were read under."""
        self._sources: dict[tuple[Path, str], Path] = {}

    def read(self, path: Path, name: str, member: str = "", log: Path | None = None) -> Document:
        """The document in a file, or in its like."""
        if (path, name) not in self._sources:
            self._sources[path, name] = self._source_of(path, name)
        return super().read(self._sources[path, name], name, member, log)

    def _source_of(self, path: Path, name: str) -> Path:
        own = self._own.setdefault(name, [])
        if path.is_relative_to(self._ladder):
            own.append(path)
            return path
        with suppress(OSError):
            return next((each for each in own if filecmp.cmp(each, path, shallow=False)), path)
        return path
