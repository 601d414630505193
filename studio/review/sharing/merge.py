"""Joining someone else's edits into a working folder. What both changed is left as it is, for a person to settle."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from studio.base.files import list_folder, replace, scratch_folder, write_atomic
from studio.review.store import large
from studio.review.store.content import Manifest, StoredFile, fetch_large, write_files, write_folder
from studio.review.store.git import Repository

Side = Literal["mine", "theirs"]


@dataclass(frozen=True)
class Conflict:
    """A file that was changed here and, differently, by `by`. A side that deleted it is None."""

    ladder: str
    file: str
    by: str
    base: StoredFile | None
    theirs: StoredFile | None


def merge_into(
    repository: Repository, folder: Path, base: Manifest | None, theirs: Manifest, by: str
) -> list[Conflict]:
    """Make in a folder the changes from `base` to `theirs`. Cut short, it can be run again."""
    if base is None and not os.path.lexists(folder):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(folder.parent) as scratch:
            write_folder(repository, theirs, scratch / folder.name)
            replace(scratch / folder.name, folder)
        return []
    before = base.files if base else {}
    # Deletions go first, since they may make room for a folder of the same name.
    names = sorted(before.keys() | theirs.files.keys(), key=lambda name: (name in theirs.files, name))
    changed = [name for name in names if _hash(before.get(name)) != _hash(theirs.files.get(name))]
    if any(name in theirs.large for name in changed):
        fetch_large(repository, theirs)
    here = list_folder(folder).files
    conflicts, taken = [], {}
    for name in changed:
        old, new, path = before.get(name), theirs.files.get(name), here.get(name, folder / name)
        mine = large.real_sha256(path) if name in here else None
        if mine == _hash(new):
            continue
        if mine == _hash(old) and new is None:
            delete(folder, path)
        elif mine == _hash(old) and new and (name in here or is_free(folder, name)):
            taken[path] = new
        elif name in here and (text := merged_text(repository, path, old, new)) is not None:
            write_atomic(path, text)
        else:
            conflicts.append(Conflict(folder.name, name, by, old, new))
    put(repository, folder, taken)
    return conflicts


def merged_text(
    repository: Repository, mine: Path, base: StoredFile | None, theirs: StoredFile | None, side: Side | None = None
) -> bytes | None:
    """Git's merge of a text file, with `side` winning the lines that both changed. None if it cannot be had."""
    if base is None or theirs is None or base.large or theirs.large:
        return None
    with scratch_folder() as scratch:
        others = {scratch / "base": base, scratch / "theirs": theirs}
        write_files(repository, others)
        favour = {None: [], "mine": ["--ours"], "theirs": ["--theirs"]}[side]
        ran = repository.run("merge-file", "--stdout", *favour, str(mine), *map(str, others), check=False)
    return None if ran.status else ran.out


def put(repository: Repository, near: Path, files: dict[Path, StoredFile]) -> None:
    """Replace files, each whole or not at all. They are staged beside `near`, which is on their disk."""
    if not files:
        return
    near.parent.mkdir(parents=True, exist_ok=True)
    with scratch_folder(near.parent) as scratch:
        staged = {path: scratch / str(number) for number, path in enumerate(files)}
        write_files(repository, {staged[path]: file for path, file in files.items()})
        for path, source in staged.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            replace(source, path)


def delete(folder: Path, path: Path) -> None:
    """Delete a file, and the folders that this leaves empty."""
    path.unlink()
    for parent in path.relative_to(folder).parents[:-1]:
        if os.listdir(folder / parent):
            break
        (folder / parent).rmdir()


def is_free(folder: Path, name: str) -> bool:
    """Whether a new file can go here without replacing anything or passing through a link."""
    above = [folder / parent for parent in Path(name).parents]
    return not os.path.lexists(folder / name) and not any(path.is_symlink() or path.is_file() for path in above)


def is_pointer(path: Path | None, file: StoredFile) -> bool:
    """Whether a path holds only the pointer to a large file."""
    return path is not None and path.stat().st_size != file.size and large.real_sha256(path) == file.sha256


def _hash(file: StoredFile | None) -> str | None:
    return file.sha256 if file else None
