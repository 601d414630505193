"""An agent's folder and its apps as evidence: names resolved safely, and each file parsed once."""

import gc
import os
import posixpath
import threading
import unicodedata
from collections.abc import Iterable, Mapping
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from studio.base.files import Tree, list_folder
from studio.base.language import language, later, t
from studio.base.text import shorten
from studio.evidence import limits
from studio.evidence.document import Document
from studio.evidence.errors import Corrupt, EvidenceError, Missing, Unsupported
from studio.evidence.formats.known import format_of
from studio.evidence.read import read_document, read_member, weight
from studio.ladder.state import matching

if TYPE_CHECKING:
    from tempfile import TemporaryDirectory

APP = "app://"
"""An app's state is read like a database file of this name and the app's. No real path can be spelled so."""


class Parses:
    """Documents already read. Folders may share one, also between threads; a file that changes is read again."""

    def __init__(self) -> None:
        self._read: dict[tuple[object, ...], Document] = {}
        self._alive: WeakValueDictionary[tuple[object, ...], Document] = WeakValueDictionary()
        """Forgetting a document that someone still holds frees nothing, and reading it again would make two."""
        self._failed: dict[tuple[object, ...], EvidenceError] = {}
        """By language too. A document holds no message, and serves both."""
        self._weight = 0
        self._lock = threading.RLock()
        self._scratch: TemporaryDirectory[str] | None = None

    def read(self, path: Path, name: str, member: str = "", log: Path | None = None) -> Document:
        """The document in a file, or in one member of an archive. `log` is a database's write-ahead log."""
        key = (path, name, log, *_stamp(path), *(_stamp(log) if log else ()))
        with self._lock:
            if key in self._read:
                self._read[key] = self._read.pop(key)
                return self._read[key]
            if (key, language()) not in self._failed:
                still_held = self._alive.get(key)
                self._make_room()
                try:
                    self._read[key] = self._alive[key] = still_held or self._parse(path, name, member, log)
                except EvidenceError as error:
                    # A new one, because the first holds on to everything that the reader had loaded.
                    self._failed[key, language()] = type(error)(error.message, error.hint)
                else:
                    self._weight += weight(self._read[key])
                    return self._read[key]
            raise self._failed[key, language()].with_traceback(None)

    def forget(self, path: Path) -> None:
        """Let go of a file that is not likely to be read again."""
        with self._lock:
            for key in [key for key in self._read if key[0] == path]:
                document = self._read.pop(key)
                self._weight -= weight(document)
                for sheet in document.sheets:
                    sheet.forget()

    def _make_room(self) -> None:
        """Forget the least lately used, to leave room for a file at the limits and for the work of checking it.

        The last one stays whatever its size, or two large files that are compared would each be read at every turn.
        """
        held = self._weight
        while len(self._read) > 1 and self._weight > limits.CELLS * 3 // 4:
            self._weight -= weight(self._read.pop(next(iter(self._read))))
        if held - self._weight > limits.CELLS // 20:
            # A sheet and the tables found in it refer to each other, so only the collector frees them.
            gc.collect()

    def _parse(self, path: Path, name: str, member: str, log: Path | None) -> Document:
        if not member:
            return read_document(path, name, log=log)
        from tempfile import TemporaryDirectory

        self._scratch = self._scratch or TemporaryDirectory(prefix="studio-members-")
        return read_member(path, member, name, Path(self._scratch.name))


def _stamp(path: Path) -> tuple[int, ...]:
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


class Folder:
    """Files by relative path, and each app's database by the app's name."""

    def __init__(
        self,
        tree: Tree,
        apps: Mapping[str, Path] | None = None,
        *,
        refused: Mapping[str, str] | None = None,
        parses: Parses | None = None,
    ) -> None:
        """`refused` names what is there but is never opened, as `Listing.refused` does."""
        self.tree = tree
        self.apps = apps or {}
        self.refused = refused or {}
        self.parses = parses or Parses()
        self.replaced: Mapping[str, Document] = {}
        """Documents that stand in for files, in memory only."""

    @classmethod
    def at(cls, folder: Path, apps: Mapping[str, Path] | None = None, *, parses: Parses | None = None) -> "Folder":
        """A folder on disk. A link counts only if it leads to a file or folder inside it."""
        root = Path(os.path.realpath(folder))
        listing = list_folder(root)
        files, refused = dict(listing.files), dict(listing.refused)
        for link in (name for name, what in listing.refused.items() if what == "a link"):
            target = Path(os.path.realpath(root / link))
            if not target.is_relative_to(root):
                refused[link] = later("a link that leads out of the folder")
            elif len(files) < len(listing.files) + limits.MEMBERS:
                inner = unicodedata.normalize("NFC", target.relative_to(root).as_posix())
                reached = [inner] if inner in listing.files else _below(inner, listing.files) if target.is_dir() else []
                files.update({link + name[len(inner) :]: listing.files[name] for name in reached})
                if reached:
                    del refused[link]
        return cls(files, apps, refused=refused, parses=parses)

    @property
    def names(self) -> list[str]:
        """Every file's path."""
        return [*self.tree, *(name for name in self.replaced if name not in self.tree and not name.startswith(APP))]

    def replacing(self, name: str, document: Document | None) -> "Folder":
        """A copy in which a document stands for a file, or the file is gone. For an app, the name is APP + its own."""
        changed = copy(self)
        changed.replaced = {key: each for key, each in {**self.replaced, name: document}.items() if each is not None}
        if document is None:
            changed.tree = {key: path for key, path in self.tree.items() if key != name}
            changed.apps = {key: path for key, path in self.apps.items() if APP + key != name}
        return changed

    def fitting(self, pattern: str) -> list[str]:
        """Whatever is there under a name, a pattern or a folder's name, whether or not it can be opened."""
        name = _tidy(pattern)
        if name in self.tree or name in self.replaced:
            return [name]
        names = [*self.names, *self.refused]
        # Authors and agents on Windows or macOS cannot tell Recon.xlsx from recon.xlsx.
        return (
            matching(name, names)
            or [each for each in names if each.casefold() == name.casefold()]
            or _below(name, names)
        )

    def resolve(self, pattern: str) -> str:
        """The one file that a name or a pattern stands for."""
        if pattern.startswith(APP):
            if pattern not in self.replaced and pattern.removeprefix(APP) not in self.apps:
                raise Unsupported(
                    t("The state of the app '{app}' did not come with the files.", app=pattern.removeprefix(APP))
                )
            return pattern
        name = _tidy(pattern)
        names = self.fitting(name)
        if not names and (holder := self._holder(name)):
            self._require_openable(holder)
            members = matching(name[len(holder) + 1 :], self.document(holder).members)
            names = [f"{holder}/{member}" for member in members]
        if not names:
            raise Missing(t("{name} is missing.", name=pattern))
        if names[0].startswith(name + "/"):
            raise Corrupt(t("{name} is a folder, not a file.", name=name))
        if len(names) > 1:
            some = shorten(", ".join(names))
            raise Corrupt(
                t("{name} must match one file, and matches {n}: {names}.", name=pattern, n=len(names), names=some)
            )
        self._require_openable(names[0])
        return names[0]

    def path(self, name: str) -> Path | None:
        """The real file behind a resolved name, unless it was replaced in memory or is inside an archive."""
        if name in self.replaced:
            return None
        return self.apps.get(name.removeprefix(APP)) if name.startswith(APP) else self.tree.get(name)

    def log(self, name: str) -> Path | None:
        """A database's write-ahead log, which holds its latest changes if it was not closed."""
        if name.startswith(APP) and (path := self.path(name)):
            beside = path.with_name(path.name + "-wal")
            return beside if beside.exists() else None
        return self.tree.get(name + "-wal")

    def document(self, pattern: str) -> Document:
        """What a file holds. Raises one of `evidence.errors`."""
        name = self.resolve(pattern)
        if name in self.replaced:
            return self.replaced[name]
        if path := self.path(name):
            return self.parses.read(path, name, log=self.log(name))
        holder = self._holder(name) or name
        if not (path := self.path(holder)):
            raise Unsupported(t("{holder} is not on disk, so the files in it cannot be read.", holder=holder))
        return self.parses.read(path, name, name[len(holder) + 1 :])

    def _holder(self, name: str) -> str | None:
        """The archive, mail or link that a longer path goes through."""
        while name := name.rpartition("/")[0]:
            if name in self.refused or (name in self.tree and format_of(name).unpacker):
                return name
        return None

    def _require_openable(self, name: str) -> None:
        if name in self.refused and name not in self.replaced:
            raise Corrupt(t("{name} is {what}, which is never opened.", name=name, what=t(self.refused[name])))


def _tidy(name: str) -> str:
    return posixpath.normpath(unicodedata.normalize("NFC", name.strip()).replace("\\", "/"))


def _below(folder: str, names: Iterable[str]) -> list[str]:
    return [name for name in names if name.startswith(folder + "/")]
