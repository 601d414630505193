"""Short keys for everything that a verdict or a climb depends on. Two things with one key have the same content."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from weakref import WeakKeyDictionary

from studio.base.cache import recall, remember, stamp
from studio.base.files import Tree, list_folder, sha256_of
from studio.evidence.document import Document, Sheet
from studio.evidence.errors import EvidenceError
from studio.evidence.folder import Folder, Parses
from studio.ladder.ladder import Ladder, Level
from studio.ladder.model import Criterion
from studio.ladder.read import level_of
from studio.run.storage.store import SMALL_BYTES

_READ_AS_MODELS = ("ladder.yaml", "level.yaml", "rubric.yaml", "brief.md")
"""Only what was read from these counts, and only where it matters."""
_GRADE_NOTHING = ("samples", "solve.py", "solve.sh")
_MAY_DIFFER = ("seconds", "contestant")
"""The time that a script is allowed follows from how long it took before."""


def key_of(*parts: object) -> str:
    """One key for some plain values."""
    return hashlib.blake2b(repr(parts).encode(errors="backslashreplace"), digest_size=12).hexdigest()


class ContentKeys:
    """The keys of one proof. No file that it asks about changes while it runs, or else `stood_still` is false."""

    def __init__(self, ladder: Ladder, parses: Parses) -> None:
        self._ladder, self._parses = ladder, parses
        self._files = dict(list_folder(ladder.path).files)
        self._statuses = _statuses(self._files)
        self._digests: dict[Path, str] = self._own_digests()
        self.own_files = {digest: path for path, digest in self._digests.items()}
        """The ladder's files, by their digests."""
        self._criteria: dict[int, tuple[Criterion, str]] = {}
        self._trees: dict[int, tuple[Tree, str]] = {}
        self._folders: WeakKeyDictionary[Folder, str] = WeakKeyDictionary()

    def stood_still(self) -> bool:
        """Whether the files that proofs open are still as they were. The author may be at work meanwhile."""
        try:
            return self._statuses == _statuses(list_folder(self._ladder.path).files)
        except OSError:
            return False

    def file(self, path: Path) -> str:
        """The SHA-256 of a file."""
        if path not in self._digests:
            self._digests[path] = sha256_of(path)
        return self._digests[path]

    @cached_property
    def whole_ladder(self) -> str:
        """Everything, down to the lines that findings point at."""
        ladder = self._ladder
        levels = [(each.brief, each.spec, each.rubric, each.problems) for each in ladder.levels]
        return key_of(ladder.id, ladder.meta, ladder.own_problems, levels, self.tree(self._files))

    @cached_property
    def levels(self) -> dict[int, str]:
        """For each level, all that grading there can read of the ladder, apart from the criterion itself."""
        ladder, parts = self._ladder, dict[int, list[tuple[str, str]]]()
        for name, path in sorted(self._files.items()):
            number = level_of(name) or 0
            part = name.split("/")[1] if number and "/" in name else name
            if part not in (*_READ_AS_MODELS, *_GRADE_NOTHING):
                parts.setdefault(number, []).append((name, self.file(path)))
        keys, below = {}, key_of(ladder.id, ladder.meta.image, ladder.meta.language, parts.get(0))
        for level in ladder.levels:
            spec = level.spec.model_dump(exclude={"title", "reuses"})
            keys[level.number] = below = key_of(below, spec, parts.get(level.number))
        return keys

    def criterion(self, criterion: Criterion) -> str:
        """One of the ladder's criteria."""
        if id(criterion) not in self._criteria:
            self._criteria[id(criterion)] = criterion, key_of(criterion.model_dump_json(exclude_unset=True))
        return self._criteria[id(criterion)][1]

    def tree(self, tree: Tree) -> str:
        """Files under their names."""
        if id(tree) not in self._trees:
            # Holding the tree keeps its id from being used again.
            self._trees[id(tree)] = tree, key_of(sorted((name, self.file(path)) for name, path in tree.items()))
        return self._trees[id(tree)][1]

    def folder(self, folder: Folder) -> str:
        """An answer, with the documents that stand in for its files."""
        if folder not in self._folders:
            replaced = sorted((name, self.document(each)) for name, each in folder.replaced.items())
            apps = sorted((name, self.file(path)) for name, path in folder.apps.items())
            self._folders[folder] = key_of(self.tree(folder.tree), apps, sorted(folder.refused.items()), replaced)
        return self._folders[folder]

    def document(self, document: Document) -> str:
        """A damaged copy is known by its original and by what it does not share with it, which is quick to find."""
        source = document.form.original
        try:
            original = self._parses.read(source, document.name) if source else None
        except EvidenceError:
            original = None
        parts: list[object] = [source and self.file(source), document.form._replace(original=None), bool(document.path)]
        for name in (each.name for each in fields(document) if each.compare):
            own, shared = getattr(document, name), getattr(original, name, None)
            if name == "sheets" and own is not shared:
                known = {sheet.name: sheet for sheet in shared or ()}
                parts.append([_changes(sheet, known.get(sheet.name)) for sheet in own])
            else:
                parts.append("shared" if own is shared else [own])
        return key_of(document.name, parts)

    def agent(self, value: object) -> object:
        """One of the proof's own agents, or any part of one, as plain values."""
        if isinstance(value, Path):
            return self.file(value)
        if isinstance(value, Level):
            calls = value.path / "calls.yaml"
            return value.number, calls.is_file() and self.file(calls)
        if isinstance(value, Mapping):
            return [(key, self.agent(each)) for key, each in sorted(value.items())]
        if is_dataclass(value):
            names = (each.name for each in fields(value) if each.name not in _MAY_DIFFER)
            return type(value).__name__, [self.agent(getattr(value, name)) for name in names]
        return value

    def _own_digests(self) -> dict[Path, str]:
        """Large files are read again only if their stamp has changed."""
        entry, digests = f"large files of {self._ladder.path.resolve()}", {}
        known, stamped = recall(entry, "digests") or {}, {}
        for path in self._files.values():
            mark = stamp([str(path)]) if path.stat().st_size > SMALL_BYTES else None
            digests[path] = known.get(mark) or sha256_of(path)
            if mark:
                stamped[mark] = digests[path]
        if stamped != known:
            remember(entry, "digests", stamped)
        return digests


def _statuses(files: Tree) -> dict[str, tuple[int, ...]]:
    opened = (name for name in files if name.count("/") > 1 or not name.endswith(_READ_AS_MODELS))
    statuses = {name: os.stat(files[name]) for name in opened}
    return {name: (each.st_size, each.st_mtime_ns, each.st_ctime_ns) for name, each in statuses.items()}


def _changes(sheet: Sheet, original: Sheet | None) -> object:
    if sheet is original:
        return sheet.name
    rest = [getattr(sheet, each.name) for each in fields(sheet) if each.compare and each.name != "rows"]
    digest = hashlib.blake2b(digest_size=12)
    # Piece by piece, since the text of all the rows would be several times as large as the sheet.
    for piece in _rows_beside(sheet, original or Sheet("")):
        digest.update(repr(piece).encode(errors="backslashreplace"))
    return rest, len(sheet.rows), digest.hexdigest()


def _rows_beside(sheet: Sheet, original: Sheet) -> Iterator[tuple[object, ...]]:
    """Each row that does not stand where it does in the original, with where it comes from or else what it holds."""
    batch_places = {id(batch): first for first, batch in original.batches.items()}
    row_places = original.once("places of rows", lambda: {id(row): r for r, row in enumerate(original.rows)})
    for first, batch in sheet.batches.items():
        if id(batch) in batch_places:
            yield "batch", first, batch_places[id(batch)]
            continue
        for r, row in enumerate(batch.rows, first):
            if id(row) not in row_places:
                yield "new", r, *chain.from_iterable(row)
            elif r >= len(original.rows) or row is not original.rows[r]:
                yield "moved", r, row_places[id(row)]
