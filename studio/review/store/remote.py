"""Talking to the team repository, and holding on to whatever it drops."""

import os
import random
import re
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from studio.base.errors import BadInput, Refused, Unfinished
from studio.base.text import shell_word, shorten
from studio.review.store.branches import LOST, MAIN, SEEN, SHARED, SHARED_TAGS, TAGS, UNSENT, evidence_folders, under
from studio.review.store.git import FRUGAL, Repository

ATTEMPTS = 40
MOVED = "was moved by someone else meanwhile"
_RACES = ("cannot lock ref", "failed to update ref", "incorrect old value", MOVED)
_LOCK = re.compile(r"Unable to create '(.+\.lock)'")
_MANY_REFS = 200
_PASSWORD = re.compile(r"(?<=://)[^/@\s]*:[^/\s]*@|(?<=https://)[^/@\s]{20,}@")
_SIGN_IN = "run `git ls-remote {address}` once in a terminal"
_REMEDIES = {
    "No space left|Disk quota exceeded": "Make room on the disk, and try again.",
    "dubious ownership": "Its folder is someone else's. If you trust them: "
    "`git config --global --add safe.directory {address}`.",
    "REMOTE HOST IDENTIFICATION HAS CHANGED": "The host is not the one that this computer knows. Ask your maintainer "
    "whether its key was changed before you go on.",
    "Host key verification failed": f"This computer does not know that host yet: {_SIGN_IN}, and accept its "
    "fingerprint if it is the one that your maintainer gives you.",
    r"Permission denied \(|Too many authentication": "The host accepted no SSH key of yours. Ask your maintainer for "
    "access, and unlock a key that has a passphrase with `ssh-add`.",
    "could not read (Username|Password)": f"You are not signed in: {_SIGN_IN}. If git asks every time, it needs a "
    "credential helper: see git-scm.com/doc/credential-helpers.",
    "Authentication failed|returned error: 401": f"The host did not accept your name and password: {_SIGN_IN} to "
    "sign in again, or ask your maintainer for access.",
    "returned error: 403|Permission to .* denied": "You may not use it. Ask your maintainer for write access.",
    "certificate": "This computer does not trust the host's certificate. Ask your maintainer.",
    "does not appear to be a git repository|[Rr]epository .*not found": "Check the address, and that its drive or "
    "network is connected. A new one is made on your git host, or with `git init --bare FOLDER`.",
}
"""Causes that waiting for a connection would never mend, by the words of git and ssh for them."""


class Unreachable(Unfinished):
    """The team repository did not answer. `remedy` is empty where waiting may help."""

    def __init__(self, cause: str, url: str) -> None:
        lines = [line.removeprefix("fatal: ").strip("@ .") for line in without_password(cause).strip().splitlines()]
        known = ((line, text) for words, text in _REMEDIES.items() for line in lines if re.search(words, line))
        line, remedy = next(known, (lines[0] if lines else "no answer", ""))
        self.remedy = remedy.format(address=shell_word(without_password(url)))
        super().__init__(
            f"Could not reach the team repository ({shorten(line, 200)}).",
            f"Nothing is lost. {self.remedy or 'Try again when you are connected.'}",
        )


class Declined(Refused):
    """The team repository's hook or rules refused a push, and would refuse it again."""


def without_password(text: str) -> str:
    """An address, or a message that quotes one, as it may be shown."""
    return _PASSWORD.sub("", text)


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


def url_of(repository: Repository) -> str:
    """The team repository's address, or ''."""
    return repository.setting("remote.origin.url")


def require_empty(repository: Repository, url: str) -> None:
    """Refuse an address unless it is that of a repository with no branch."""
    ran = repository.run_online("ls-remote", "--heads", "--", url)
    if ran.status:
        raise Unreachable(ran.error, url)
    if ran.out.strip():
        raise Refused(
            f"{without_password(url)} is not empty.", "To work with the team that uses it, run `studio join`."
        )


def _far_end(url: str, program: str) -> list[str]:
    """With a team repository in a folder, the other git runs on this computer too, so it must be as frugal."""
    return [f"--{program}=git -c {' -c '.join(FRUGAL)} {program}"] if is_folder(url) else []


def fetch(repository: Repository, *, tidy: bool = False) -> None:
    """Bring in everything new. With `tidy`, git may also pack the repository."""
    url = url_of(repository)
    options = ["--quiet", "--prune", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"]
    options += [*_far_end(url, "upload-pack"), *([] if tidy else ["--no-auto-gc"])]
    ran = repository.run_online("fetch", *options, "origin", f"+refs/heads/*:{SHARED}*", f"+{TAGS}*:{SHARED_TAGS}*")
    if ran.status:
        raise Unreachable(ran.error, url)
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


def push(repository: Repository, commits: Mapping[str, str], *, together: bool = False) -> set[str]:
    """Move branches (or full `refs/tags/…`) forward, all or none if `together`. Gives those that someone beat us to."""
    names = {name if name.startswith(TAGS) else f"refs/heads/{name}": name for name in commits}
    options = ["--porcelain", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"]
    url = url_of(repository)
    options += [*_far_end(url, "receive-pack"), *(["--atomic"] if together else [])]
    specs = [f"{commits[name]}:{ref}" for ref, name in names.items()]
    # A repository in a folder is served by our own child process, and killing that would leave it locked for everyone.
    ran = repository.run_online("push", *options, "origin", *specs, detach=is_folder(url))
    rows = [line.split("\t") for line in ran.out.decode(errors="replace").splitlines() if line.count("\t") == 2]
    if not rows:
        raise Unreachable(ran.error, url)
    failed = {names[spec.partition(":")[2]]: why for flag, spec, why in rows if flag == "!"}
    changes: dict[str, str | None] = {}
    for name, id in commits.items():
        if name.startswith(TAGS) and name not in failed:
            changes |= {name: id, SHARED_TAGS + name.removeprefix(TAGS): id}
        elif name not in failed:
            changes |= {SHARED + name: id, UNSENT + name: None, **({SEEN + name: id} if evidence_folders(name) else {})}
    repository.set_refs(changes)
    for why in failed.values():
        _require_race(why, ran.error, url)
    return set(failed)


def _require_race(why: str, error: str, url: str) -> None:
    """Raise, unless a branch failed only because someone else moved it first."""
    if (lock := _LOCK.search(error)) and _is_stale(Path(lock[1])):
        raise Unfinished(f"The team repository is locked by {lock[1]}.", "If nobody is using it, delete that file.")
    if why.startswith("[remote failure]"):
        raise Unreachable(error, url)
    if not why.startswith("[remote rejected]") or any(words in why + error for words in _RACES):
        return
    said = " ".join(line.removeprefix("remote:") for line in error.splitlines() if line.startswith("remote:"))
    said = shorten(said, 600).rstrip(".") or why
    if "declined" in why:
        raise Declined(f"The team repository refused this: {said}.", "If you do not see why, tell a maintainer.")
    raise Unfinished(f"The team repository could not store this: {said}.", "Nothing is lost. Tell a maintainer.")


def _is_stale(lock: Path) -> bool:
    try:
        return time.time() - lock.stat().st_mtime > 60
    except OSError:
        return False
