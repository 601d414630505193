"""Git's objects and refs, read in batches and written without the index, the working folder or any filter."""

import io
import os
import re
import shlex
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import IO, Any, NamedTuple

from studio.base.errors import Unfinished
from studio.base.files import scratch_folder
from studio.base.language import t
from studio.base.places import studio_home
from studio.review.store.causes import reason_in, remedy_here
from studio.review.store.tokens import kept_token, token_options

MAX_OBJECT_BYTES = 32 * 2**20
"""The largest record, tree or commit that is read into memory."""

FILE, FOLDER = "100644", "40000"
_TREE_ENTRY = re.compile(rb"0*([0-7]{1,6}) ([^\0]+)\0(.{20})", re.DOTALL)

FRUGAL = ("core.bigFileThreshold=1m", "core.packedGitWindowSize=4m", "core.packedGitLimit=48m")
"""Otherwise git maps whole packs into memory, and holds and compares large files in search of deltas."""
_SETTINGS = (
    *FRUGAL,
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=60",
    "log.showSignature=false",
    "log.follow=false",
    "color.ui=never",
)
_KEEP_PACKS = "fastimport.unpackLimit=0"
_OPTIONS = ("--no-replace-objects", *(word for setting in _SETTINGS for word in ("-c", setting)))
_ENVIRONMENT = {
    # A password prompt would hang a script and tear the TUI's screen.
    "GIT_TERMINAL_PROMPT": "0",
    # Records name SHA-1 ids, and a folder may be shared with an older git, whatever this user's defaults are.
    "GIT_DEFAULT_HASH": "sha1",
    "GIT_DEFAULT_REF_FORMAT": "files",
}
_SSH_OPTIONS = "-o BatchMode=yes -o ConnectTimeout=20 -o ServerAliveInterval=20"


class TreeEntry(NamedTuple):
    """A name's mode and object in a tree."""

    mode: str
    id: str


@dataclass(frozen=True)
class Ran:
    """What a git command gave."""

    status: int
    out: bytes
    error: str


@contextmanager
def _started(
    folder: Path,
    arguments: Sequence[str],
    stdin: bytes | None = b"",
    detach: bool = False,
    env: Mapping[str, str] | None = None,
) -> Iterator[Any]:
    """With no `stdin`, the caller writes to the process."""
    try:
        # From the package, not its module: only that waits while another thread's import is still finding git.
        from git import Git
    except ImportError as error:
        raise Unfinished(t("Git is not installed."), t("Install it from git-scm.com, then try again.")) from error
    # A file, unlike a pipe, cannot fill up while git waits for us to read.
    with tempfile.TemporaryFile() as source:
        source.write(stdin or b"")
        source.seek(0)
        git: Any = Git(folder)
        command = [git.GIT_PYTHON_GIT_EXECUTABLE, *_OPTIONS, *arguments]
        # Dropping the wrapper stops the process, so it is held until the caller is done.
        istream = subprocess.PIPE if stdin is None else source
        env = {**_ENVIRONMENT, **(env or {})}
        wrapper = git.execute(command, istream=istream, as_process=True, env=env, start_new_session=detach)
        with wrapper.proc as process:
            yield process


def run_git(
    folder: Path,
    *arguments: str,
    stdin: bytes = b"",
    check: bool = True,
    detach: bool = False,
    env: Mapping[str, str] | None = None,
) -> Ran:
    """Run git in a folder. A failure is an error unless `check` is off. With `detach`, git outlives a kill of ours."""
    with _started(folder, arguments, stdin, detach, env) as process:
        out, error = process.communicate()
    ran = Ran(process.returncode, out, error.decode(errors="replace").strip())
    if check and ran.status:
        raise _failed(folder, ran.error)
    return ran


def _failed(folder: Path, cause: str) -> Unfinished:
    message = t("Git could not finish in {folder}: {reason}.", folder=folder, reason=reason_in(cause))
    return Unfinished(message, remedy_here(cause, folder))


class Repository:
    """A workspace's repository, or a bare one. `home` holds the tokens of the person who uses it."""

    def __init__(self, folder: Path, *, bare: bool = False, home: Path | None = None) -> None:
        self.folder, self._home = folder, home
        self.git_folder = folder if bare else folder / ".git"
        # Named outright, so that git never climbs to another repository or follows a caller's GIT_DIR.
        self._location = [f"--git-dir={self.git_folder}", *([] if bare else [f"--work-tree={folder}"])]
        if self.git_folder.is_file():
            self.git_folder = folder / os.fsdecode(self.run("rev-parse", "--git-common-dir").out.strip())
        self._trees: dict[str, dict[str, TreeEntry]] = {}
        self.digests: dict[str, str] = {}
        """The digest of each ladder's tree that `content.digests_of` has hashed."""

    def run(self, *arguments: str, stdin: bytes = b"", check: bool = True, env: Mapping[str, str] | None = None) -> Ran:
        """Run a git command on this repository."""
        return run_git(self.folder, *self._location, *arguments, stdin=stdin, check=check, env=env)

    def run_online(
        self, *arguments: str, url: str = "", detach: bool = False, ssh: str = "", env: Mapping[str, str] | None = None
    ) -> Ran:
        """Run a command that reaches `url`, or else the team repository. It fails rather than ask or wait for ever.

        `ssh` holds options for ssh that outrank ours.
        """
        url, home = url or self.setting("remote.origin.url"), self._home or studio_home()
        token = kept_token(home, url)
        # Options do not reach a jump host or a wrapper script, but these do.
        env = {"SSH_ASKPASS": os.environ.get("SSH_ASKPASS") or "false", "SSH_ASKPASS_REQUIRE": "force", **(env or {})}
        if self._ssh_command:
            env["GIT_SSH_COMMAND"] = " ".join(filter(None, [self._ssh_command, ssh, _SSH_OPTIONS]))
        with token_options(home, url) as options:
            ran = run_git(self.folder, *self._location, *options, *arguments, check=False, detach=detach, env=env)
        # A host may quote what it was sent. A short password could be part of any word.
        return replace(ran, error=ran.error.replace(token.secret, "…")) if token and len(token.secret) > 7 else ran

    @cached_property
    def _ssh_command(self) -> str:
        """The user's own ssh command, or '' if it runs a program that would not take OpenSSH's options."""
        command = os.environ.get("GIT_SSH_COMMAND") or self.setting("core.sshCommand")
        command = command or shlex.quote(os.environ.get("GIT_SSH") or "ssh")
        with suppress(ValueError, IndexError):
            if PureWindowsPath(shlex.split(command)[0]).stem.lower() == "ssh":
                return command
        return ""

    def setting(self, name: str) -> str:
        """A value of git's configuration, or ''."""
        return self.run("config", "--get", name, check=False).out.decode(errors="replace").strip()

    def refs(self, *prefixes: str) -> dict[str, str]:
        """The refs under some prefixes, and what each names."""
        out = self.run("for-each-ref", "--format=%(refname) %(objectname)", *prefixes).out.decode(errors="replace")
        return dict(line.split(" ") for line in out.split("\n") if line)

    def set_refs(self, changes: Mapping[str, str | None]) -> None:
        """Move, make or (with None) delete refs, in one transaction."""
        lines = [f"update {name} {id}\n" if id else f"delete {name}\n" for name, id in changes.items()]
        if lines:
            self.run("update-ref", "--stdin", stdin="".join(lines).encode())

    def stream(self, names: Iterable[str]) -> Iterator[tuple[str, str, int, Iterator[bytes]]]:
        """The name, type, size and pieces of each object that exists, all from one process."""
        names = list(dict.fromkeys(names))
        if not names:
            return
        request = "".join(f"{name}\n" for name in names).encode(errors="surrogateescape")
        with _started(self.folder, [*self._location, "cat-file", "--batch", "--buffer"], request) as process:
            for name in names:
                header = process.stdout.readline().split()
                if not header:
                    cause = process.stderr.read().decode(errors="replace").strip()
                    raise Unfinished(
                        t("Git could not read {folder}: {cause}", folder=self.folder, cause=cause),
                        t("Join again in a new folder."),
                    )
                if header[-1].isdigit():
                    pieces = _pieces(process.stdout, int(header[2]))
                    yield name, header[1].decode(), int(header[2]), pieces
                    for _ in pieces:
                        pass
                    process.stdout.read(1)

    def read_each(self, names: Iterable[str], kind: str = "blob") -> Iterator[tuple[str, bytes]]:
        """Whole objects of one type, one at a time. One that is missing, of another type or too big is left out."""
        for name, found, size, pieces in self.stream(names):
            if found == kind and size <= MAX_OBJECT_BYTES:
                yield name, b"".join(pieces)

    def read(self, names: Iterable[str], kind: str = "blob") -> dict[str, bytes]:
        """`read_each`, all at once."""
        return dict(self.read_each(names, kind))

    def trees(self, names: Iterable[str]) -> dict[str, dict[str, TreeEntry]]:
        """The entries of trees, each named by an id or as 'commit:path'. A missing tree is empty."""
        names = list(names)
        self._trees |= self.read_trees(name for name in names if name not in self._trees)
        # A path that a commit lacks stays missing, but a bare id may arrive with the next fetch.
        return {name: self._trees.setdefault(name, {}) if ":" in name else self._trees.get(name, {}) for name in names}

    def read_trees(self, names: Iterable[str]) -> dict[str, dict[str, TreeEntry]]:
        """Like `trees`, but nothing stays in memory and a missing tree is left out."""
        return {name: _parse_tree(data) for name, data in self.read_each(names, "tree")}

    def tree(self, name: str) -> dict[str, TreeEntry]:
        """The entries of one tree."""
        return self.trees([name])[name]

    def store(self, data: bytes, kind: str = "blob") -> str:
        """Write an object and give its id."""
        from gitdb import IStream, LooseObjectDB  # type: ignore[import-untyped]

        stored = LooseObjectDB(str(self.git_folder / "objects")).store(
            IStream(kind.encode(), len(data), io.BytesIO(data))
        )
        return str(stored.binsha.hex())

    def store_blobs(self, sources: Sequence[Path | bytes], *, compress: bool = True) -> list[str]:
        """Write many files or byte strings in constant memory, and give their ids. Git sends them on as they are."""
        if not sources:
            return []
        # Git would take a small pack apart, and compress each object as it does.
        settings = ["-c", "pack.compression=1"] if compress else ["-c", "pack.compression=0", "-c", _KEEP_PACKS]
        with scratch_folder() as scratch:
            marks = scratch / "marks"
            command = [*self._location, *settings, "fast-import", "--quiet", "--depth=0", f"--export-marks={marks}"]
            with _started(self.folder, command, None) as process:
                # If git has stopped, its own words say why.
                with suppress(BrokenPipeError):
                    for number, source in enumerate(sources, 1):
                        process.stdin.writelines(_import_blob(number, source))
                error = process.communicate()[1]
            if process.returncode:
                raise _failed(self.folder, error.decode(errors="replace").strip())
            ids = dict(line.split() for line in marks.read_text(encoding="ascii").splitlines())
        return [ids[f":{number}"] for number in range(1, len(sources) + 1)]

    def file(self, data: bytes | str) -> TreeEntry:
        """Store bytes as a tree's file."""
        return TreeEntry(FILE, self.store(data.encode() if isinstance(data, str) else data))

    def edit_tree(self, commit: str | None, changes: Mapping[str, TreeEntry | None]) -> str:
        """The tree of a commit (or the empty one) with some paths replaced or, with None, deleted."""
        folders = {path[:at] for path in changes for at, char in enumerate(path) if char == "/"} | {""}
        old = self.trees(f"{commit}:{folder}" for folder in folders) if commit else {}
        entries = {folder: dict(old.get(f"{commit}:{folder}", {})) for folder in folders}

        def put(path: str, entry: TreeEntry | None) -> None:
            folder, _, name = path.rpartition("/")
            entries[folder].pop(name, None)
            if entry:
                entries[folder][name] = entry

        for path, entry in changes.items():
            put(path, entry)
        for folder in sorted(folders - {""}, key=len, reverse=True):
            put(
                folder, TreeEntry(FOLDER, self.store(_tree_bytes(entries[folder]), "tree")) if entries[folder] else None
            )
        return self.store(_tree_bytes(entries[""]), "tree")

    def commit(self, parents: Sequence[str], changes: Mapping[str, TreeEntry | None], message: str, by: str) -> str:
        """A commit that changes its first parent's tree. No ref moves, and git needs no identity."""
        tree = self.edit_tree(parents[0] if parents else None, changes)
        lines = [f"tree {tree}", *(f"parent {parent}" for parent in parents)]
        lines += [f"author {identity(by)}", f"committer {identity(by)}", "", message, ""]
        return self.store("\n".join(lines).encode(), "commit")

    def is_ancestor(self, old: str, new: str) -> bool:
        """Whether one commit is in the history of another."""
        return self.run("merge-base", "--is-ancestor", old, new, check=False).status == 0

    def arrival_order(self, tips: Iterable[str], folder: str) -> list[str]:
        """The blobs ever put in a folder, earliest first, through each tip's history in turn."""
        log = ["log", "--reverse", "--first-parent", "-m", "--root"]
        log += ["--raw", "--no-abbrev", "--no-renames", "--format="]
        lines = (line for tip in tips for line in self.run(*log, tip, "--", folder).out.splitlines())
        return list(dict.fromkeys(line.split()[3].decode() for line in lines if line.startswith(b":")))


def identity(handle: str) -> str:
    """A handle as git's author line, dated now."""
    return f"{handle} <{handle}@ladder-studio.invalid> {int(time.time())} +0000"


def _import_blob(mark: int, source: Path | bytes) -> Iterator[bytes]:
    with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as stream:
        size = stream.seek(0, os.SEEK_END)
        stream.seek(0)
        yield b"blob\nmark :%d\ndata %d\n" % (mark, size)
        yield from _pieces(stream, size)


def _pieces(stream: IO[bytes], size: int) -> Iterator[bytes]:
    while size:
        piece = stream.read(min(size, 2**20))
        if not piece:
            raise Unfinished(t("A file ended while it was being copied into or out of git."), t("Try again."))
        size -= len(piece)
        yield piece


def _parse_tree(data: bytes) -> dict[str, TreeEntry]:
    """GitPython's parser refuses a whole tree for one bad name, with which anyone could hide the records beside it."""
    entries, at = {}, 0
    while found := _TREE_ENTRY.match(data, at):
        mode, name, id = found.groups()
        entries[name.decode(errors="surrogateescape")] = TreeEntry(mode.decode(), id.hex())
        at = found.end()
    return entries


def _tree_bytes(entries: Mapping[str, TreeEntry]) -> bytes:
    named = [(name.encode(errors="surrogateescape"), entry) for name, entry in entries.items()]
    named.sort(key=lambda pair: pair[0] + (b"/" if pair[1].mode == FOLDER else b""))
    return b"".join(entry.mode.encode() + b" " + name + b"\0" + bytes.fromhex(entry.id) for name, entry in named)
