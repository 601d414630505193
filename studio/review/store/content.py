"""A ladder's exact bytes, into git and out again. No .gitignore, .gitattributes or line-ending rule has a say."""

import hashlib
import os
import shutil
import stat
import tempfile
import unicodedata
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from studio.base.errors import Refused, Unfinished
from studio.base.files import is_litter, list_folder, sha256_of, stays_inside
from studio.ladder.digest import digest_of_folder, digest_of_hashes
from studio.review.store import large
from studio.review.store.git import FILE, Entry, Repository
from studio.review.store.records import Version

MAX_FILES = 200_000
_DENSE_FROM, _SAMPLE_BYTES = 2**20, 2**14


class BadContent(Refused):
    """A stored tree that is not the ladder it claims to be, or that is unsafe to unpack."""


@dataclass(frozen=True)
class StoredFile:
    """One file in git. The hash and size are those of its real bytes, also where the blob is only a pointer."""

    blob: str
    sha256: str
    size: int
    large: bool = False


@dataclass(frozen=True)
class Manifest:
    """A stored ladder."""

    tree: str
    files: dict[str, StoredFile]

    @cached_property
    def digest(self) -> str:
        """The name of its content."""
        return digest_of_hashes({name: file.sha256 for name, file in self.files.items()})

    @property
    def large(self) -> dict[str, StoredFile]:
        """The files that are in git-lfs."""
        return {name: file for name, file in self.files.items() if file.large}


def store_folder(repository: Repository, folder: Path, large_from: float) -> Manifest:
    """Put a folder's files into git, and those of `large_from` bytes or more into git-lfs."""
    listing = list_folder(folder)
    for name, what in listing.refused.items():
        raise Refused(f"{folder.name}/{name} is {what}, which cannot be sent.", "Put plain files in its place.")
    if len(listing.files) > MAX_FILES:
        raise Refused(f"{folder.name} has more than {MAX_FILES:,} files.", "Pack some of them into an archive.")
    for name in listing.files:
        if not is_safe(name):
            raise Refused(f"{folder.name}/{name} has a name that not every computer can use.", "Rename it.")
    big = [name for name, path in listing.files.items() if path.stat().st_size >= large_from]
    if big:
        large.require_lfs(repository, f"{folder.name}/{big[0]}")
    kept = {name: large.pointer(*large.keep(repository, listing.files[name])) for name in big}
    dense = _store_dense(
        repository, {n: path for n, path in listing.files.items() if n not in kept and _is_dense(path)}
    )
    files = {
        name: dense.get(name) or _store(repository, kept.get(name) or path.read_bytes())
        for name, path in listing.files.items()
    }
    return Manifest(repository.edit_tree(None, {name: Entry(FILE, file.blob) for name, file in files.items()}), files)


def _is_dense(path: Path) -> bool:
    """Whether a file is big and compressed already, as scans and recordings are. Trying again takes 40 s a gigabyte."""
    if (size := path.stat().st_size) < _DENSE_FROM:
        return False
    with path.open("rb") as stream:
        stream.seek(size // 2)
        return len(zlib.compress(stream.read(_SAMPLE_BYTES), 1)) > 0.95 * _SAMPLE_BYTES


def _store_dense(repository: Repository, paths: Mapping[str, Path]) -> dict[str, StoredFile]:
    files: list[StoredFile] = []

    def contents() -> Iterator[bytes]:
        for path in paths.values():
            yield (data := path.read_bytes())
            files.append(_described("", data))

    blobs = repository.store_uncompressed(contents()) if paths else []
    return {name: replace(file, blob=blob) for name, file, blob in zip(paths, files, blobs, strict=True)}


def _store(repository: Repository, data: bytes) -> StoredFile:
    return _described(repository.store(data), data)


def _described(blob: str, data: bytes) -> StoredFile:
    target = large.pointed_at(data)
    return StoredFile(blob, *target, True) if target else StoredFile(blob, hashlib.sha256(data).hexdigest(), len(data))


def is_safe(name: str) -> bool:
    """Whether a stored path stays in its folder, and out of .git, on every system."""
    # Windows ignores a trailing dot or space, and knows .git as git~1 too.
    parts = [part.rstrip(". ").casefold() for part in name.split("/")]
    return stays_inside(name) and "\\" not in name and not {"", ".git", "git~1"} & set(parts)


def manifest_of(repository: Repository, tree: str) -> Manifest:
    """Hash a stored ladder. No large file is downloaded: its pointer gives its hash."""
    return manifests_of(repository, [tree])[tree]


def signed_manifest(repository: Repository, version: Version) -> Manifest | None:
    """A submission's or a backup's files, if they are there and are the ones that it signed."""
    try:
        manifest = manifest_of(repository, version.tree)
    except BadContent:
        return None
    return manifest if manifest.digest == version.digest else None


def manifests_of(repository: Repository, trees: list[str]) -> dict[str, Manifest]:
    """`manifest_of` for many ladders, in as few processes as for one."""
    listings = _list_trees(repository, trees)
    known = {}
    for blob, _, size, pieces in repository.stream(blob for files in listings.values() for blob in files.values()):
        if size <= large.MAX_POINTER_BYTES:
            known[blob] = _described(blob, b"".join(pieces))
        else:
            digest = hashlib.sha256()
            for piece in pieces:
                digest.update(piece)
            known[blob] = StoredFile(blob, digest.hexdigest(), size)
    return {
        tree: Manifest(tree, {name: known[blob] for name, blob in sorted(files.items())})
        for tree, files in listings.items()
    }


def _list_trees(repository: Repository, trees: list[str]) -> dict[str, dict[str, str]]:
    listings: dict[str, dict[str, str]] = {tree: {} for tree in trees}
    entries_left = dict.fromkeys(trees, 2 * MAX_FILES)
    pending = [(tree, "", tree) for tree in listings]
    while pending:
        read, folders, pending = repository.trees(id for _, _, id in pending), pending, []
        for top, prefix, id in folders:
            entries_left[top] -= len(read[id])
            if entries_left[top] < 0 or len(prefix) > 4096:
                raise BadContent(f"The stored ladder has more than {MAX_FILES:,} files, or folders too deep.")
            if not read[id] and not prefix:
                raise BadContent("The stored files of this version are missing.", "Get updates with `studio sync`.")
            for name, entry in read[id].items():
                path = prefix + unicodedata.normalize("NFC", name)
                if not is_safe(path) or "/" in name or is_litter(name) or path in listings[top]:
                    raise BadContent(f"The stored ladder holds '{path}', a name that is not allowed.")
                if stat.S_ISDIR(int(entry.mode, 8)):
                    pending.append((top, path + "/", entry.id))
                elif stat.S_ISREG(int(entry.mode, 8)):
                    listings[top][path] = entry.id
                else:
                    raise BadContent(f"The stored ladder holds '{path}', which is a link.")
    return listings


def fetch_large(repository: Repository, manifest: Manifest) -> None:
    """Have every large file of a ladder on this computer, with the bytes that its pointer names."""

    def lacking() -> list[str]:
        copies = {name: large.local_copy(repository, file.sha256) for name, file in manifest.large.items()}
        for name, copy in copies.items():
            if copy.exists() and sha256_of(copy) != manifest.files[name].sha256:
                copy.unlink()
        return [name for name, copy in copies.items() if not copy.exists()]

    if names := lacking():
        large.require_lfs(repository, names[0])
        large.download(repository, manifest.tree)
        if names := lacking():
            raise Unfinished(f"The team repository lacks the large file {names[0]}.", "Its author should get updates.")


def write_files(repository: Repository, files: Mapping[Path, StoredFile]) -> None:
    """Write stored files to new paths. Large ones must have been fetched."""
    targets: dict[str, list[Path]] = {}
    for path, file in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        if file.large:
            shutil.copyfile(large.local_copy(repository, file.sha256), path)
        else:
            targets.setdefault(file.blob, []).append(path)
    for blob, _, _, pieces in repository.stream(targets):
        first, *others = targets[blob]
        with first.open("wb") as stream:
            stream.writelines(pieces)
        for other in others:
            shutil.copyfile(first, other)


def unpack(repository: Repository, tree: str, digest: str, folder: Path) -> Path:
    """Have a stored ladder in a folder of read-only files, checked against its digest. A sound copy is reused."""
    if folder.is_dir() and digest_of_folder(folder) == digest:
        return folder
    manifest = manifest_of(repository, tree)
    if manifest.digest != digest:
        raise BadContent(f"The stored files of {folder.name} are not the ones that were signed.")
    fetch_large(repository, manifest)
    folder.parent.mkdir(parents=True, exist_ok=True)
    # Unlike rmtree, this also clears read-only files on Windows.
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".saving-") as scratch:
        made = Path(scratch, "new")
        write_files(repository, {made / name: file for name, file in manifest.files.items()})
        written = list_folder(made).files
        if written.keys() != manifest.files.keys():
            raise BadContent(f"{folder.name} holds names that differ only in case, which this computer cannot keep.")
        for path in written.values():
            path.chmod(stat.S_IRUSR | stat.S_IRGRP | stat.S_IROTH)
        if folder.is_dir() and digest_of_folder(folder) != digest:
            os.replace(folder, Path(scratch, "old"))
        try:
            os.replace(made, folder)
        except OSError:
            # Another process may have unpacked the same content meanwhile.
            if digest_of_folder(folder) != digest:
                raise
    return folder
