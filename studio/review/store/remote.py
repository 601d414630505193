"""Talking to the team repository, and holding on to whatever it drops."""

import os
import random
import re
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from studio.base.errors import BadInput, Refused, Unfinished
from studio.base.text import shorten
from studio.review.store.branches import LOST, MAIN, SEEN, SHARED, SHARED_TAGS, TAGS, UNSENT, evidence_folders, under
from studio.review.store.git import FRUGAL, Repository

ATTEMPTS = 40
MOVED = "was moved by someone else meanwhile"
_LOCK = re.compile(r"Unable to create '(.+\.lock)'")
_MANY_REFS = 200
_CONNECT = "Try again when you are connected."
_REMEDIES = {
    "No space left|Disk quota exceeded": "Make room on the disk, and try again.",
    "dubious ownership": "Its folder is someone else's. If you trust them: "
    "`git config --global --add safe.directory FOLDER`.",
    r"Permission denied \(|Authentication failed|could not read (Username|Password)": "The host does not know you. "
    "Ask your maintainer for access, and sign in once with `git ls-remote ADDRESS`.",
    "does not appear to be a git repository|[Rr]epository .*not found": "Check the address, and that its drive or "
    "network is connected.",
}
"""Causes that waiting for a connection would never mend, by git's words for them."""


class Unreachable(Unfinished):
    """The team repository did not answer."""

    def __init__(self, cause: str) -> None:
        lines = [line.removeprefix("fatal: ") for line in cause.splitlines() if line.strip()]
        remedy = next((text for words, text in _REMEDIES.items() if re.search(words, cause)), _CONNECT)
        super().__init__(
            f"Could not reach the team repository ({shorten(lines[0] if lines else 'no answer', 200)}).",
            f"Nothing is lost. {remedy}",
        )


def address(url: str) -> str:
    """A remote's address as git should store it: a folder is made absolute, so that it works from anywhere."""
    if not url.strip() or url.startswith("-"):
        raise BadInput(f"'{url}' is not the address of a repository.", "Give a URL or a folder.")
    is_path = ":" not in url or Path(url).is_absolute() or Path(url).exists()
    return os.path.abspath(os.path.expanduser(url)) if is_path else url


def is_folder(url: str) -> bool:
    """Whether a team repository is served by a git that runs on this computer."""
    return url.startswith("file:") or os.path.isdir(url)


def attempts() -> Iterator[int]:
    """The tries of a step that others may beat us to, with growing, random pauses between them."""
    for attempt in range(ATTEMPTS):
        yield attempt
        time.sleep(random.uniform(0, min(0.05 * 2**attempt, 2)))
    raise Unfinished("The team repository kept changing while this was being sent.", "Try again.")


def _far_end(repository: Repository, program: str) -> list[str]:
    """With a team repository in a folder, the other git runs on this computer too, so it must be as frugal."""
    in_folder = is_folder(repository.setting("remote.origin.url"))
    return [f"--{program}=git -c {' -c '.join(FRUGAL)} {program}"] if in_folder else []


def fetch(repository: Repository, *, tidy: bool = False) -> None:
    """Bring in everything new. With `tidy`, git may also pack the repository."""
    options = ["--quiet", "--prune", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"]
    options += _far_end(repository, "upload-pack")
    specs = [f"+refs/heads/*:{SHARED}*", f"+{TAGS}*:{SHARED_TAGS}*"]
    ran = repository.run("fetch", *options, *([] if tidy else ["--no-auto-gc"]), "origin", *specs, check=False)
    if ran.status:
        raise Unreachable(ran.error)
    accept(repository)


def accept(repository: Repository) -> None:
    """Move on to the fetched tips, first pinning every earlier one that held evidence which is now gone."""
    refs = repository.refs(SHARED, SEEN, LOST, SHARED_TAGS, TAGS)
    shared = {branch: id for branch, id in under(refs, SHARED).items() if evidence_folders(branch)}
    seen = under(refs, SEEN)
    moved = {branch: shared.get(branch) for branch in {*shared, *seen} if shared.get(branch) != seen.get(branch)}
    changes: dict[str, str | None] = {SEEN + branch: id for branch, id in moved.items()}
    pinned = under(refs, LOST)
    known = {(name.partition("/")[2], id) for name, id in pinned.items()}
    lost = [tip for tip in dict.fromkeys(earlier_holders(repository, seen, moved)) if tip not in known]
    changes |= {f"{LOST}{len(pinned) + n:06}/{branch}": id for n, (branch, id) in enumerate(lost)}
    # A release's tag is taken once and never moved, so `verify` can tell if the shared one was.
    changes |= {TAGS + name: id for name, id in under(refs, SHARED_TAGS).items() if TAGS + name not in refs}
    repository.set_refs(changes)
    if len(changes) > _MANY_REFS:
        repository.run("pack-refs", "--all")


def earlier_holders(
    repository: Repository, old: Mapping[str, str], new: Mapping[str, str | None]
) -> Iterator[tuple[str, str]]:
    """The branches and commits that hold a record which a branch's new tip, or a commit on the way there, drops."""
    pairs = [(branch, old[branch], id) for branch, id in new.items() if branch in old]
    wanted = [f"{id}:{folder}" for branch, *ids in pairs for id in ids if id for folder in evidence_folders(branch)]
    trees = repository.trees(wanted)
    for branch, before, after in pairs:
        if after is None:
            yield branch, before
        elif branch == MAIN:
            if not repository.is_ancestor(before, after):
                yield branch, before
        elif any(
            not trees[f"{before}:{folder}"].items() <= trees[f"{after}:{folder}"].items()
            for folder in evidence_folders(branch)
        ):
            yield branch, before
    others = {id: branch for branch, id in new.items() if id and branch != MAIN}
    yield from _dropped_on_the_way(repository, others, [before for _, before, _ in pairs])
    # Main is walked alone, or a commit that another branch shares with it would be put down to that branch.
    if tip := new.get(MAIN):
        yield from _dropped_on_the_way(repository, {tip: MAIN}, [old[MAIN]] if MAIN in old else [])


def _dropped_on_the_way(repository: Repository, tips: Mapping[str, str], known: list[str]) -> Iterator[tuple[str, str]]:
    if not tips:
        return
    log = ("log", "--reverse", "--topo-order", "-m", "--full-history", "--no-renames", "--diff-filter=DMT", "-s")
    revisions = "".join(f"{name}\n" for name in (*tips, *(f"^{id}" for id in known))).encode()
    out = repository.run(
        *log, "--source", "--format=%S %P", "--stdin", "--", *evidence_folders(MAIN), stdin=revisions
    ).out
    for source, *parents in map(str.split, filter(None, out.decode().splitlines())):
        yield from ((tips[source], parent) for parent in parents)


def push(
    repository: Repository, commits: Mapping[str, str], *, together: bool = False, detach: bool = False
) -> set[str]:
    """Move branches (or full `refs/tags/…`) forward, all or none if `together`. Gives those that someone beat us to."""
    names = {name if name.startswith(TAGS) else f"refs/heads/{name}": name for name in commits}
    options = ["--porcelain", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"]
    options += _far_end(repository, "receive-pack")
    specs = [f"{commits[name]}:{ref}" for ref, name in names.items()]
    ran = repository.run(
        "push", *options, *(["--atomic"] if together else []), "origin", *specs, check=False, detach=detach
    )
    rows = [line.split("\t") for line in ran.out.decode(errors="replace").splitlines() if line.count("\t") == 2]
    if not rows:
        raise Unreachable(ran.error)
    failed = {names[spec.partition(":")[2]]: why for flag, spec, why in rows if flag == "!"}
    changes: dict[str, str | None] = {}
    for name, id in commits.items():
        if name.startswith(TAGS) and name not in failed:
            changes |= {name: id, SHARED_TAGS + name.removeprefix(TAGS): id}
        elif name not in failed:
            changes |= {SHARED + name: id, UNSENT + name: None, **({SEEN + name: id} if evidence_folders(name) else {})}
    repository.set_refs(changes)
    said = [line.removeprefix("remote:").strip() for line in ran.error.splitlines() if line.startswith("remote:")]
    for why in failed.values():
        if (lock := _LOCK.search(ran.error)) and _is_stale(Path(lock[1])):
            raise Unfinished(f"The team repository is locked by {lock[1]}.", "If nobody is using it, delete that file.")
        if why.startswith("[remote failure]"):
            raise Unreachable(ran.error)
        if why.startswith("[remote rejected]") and not _is_race(why, ran.error):
            raise Refused(f"The team repository refused this: {' '.join(said) or why}", "Tell a maintainer.")
    return set(failed)


def _is_stale(lock: Path) -> bool:
    try:
        return time.time() - lock.stat().st_mtime > 60
    except OSError:
        return False


def _is_race(why: str, error: str) -> bool:
    return any(
        words in why + error for words in ("cannot lock ref", "failed to update ref", "incorrect old value", MOVED)
    )
