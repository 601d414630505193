"""Getting records to the team: through an outbox where that may wait, or at once and atomically where it may not."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic

from studio.base.errors import Refused, Unfinished
from studio.review.session import Session
from studio.review.state.case import Case, E, Round
from studio.review.state.ledger import Ledger
from studio.review.state.problem import Fault
from studio.review.store import large, remote
from studio.review.store.branches import JOINS, MAIN, RECORDS, UNSENT, ladder_of
from studio.review.store.content import manifest_of
from studio.review.store.git import FOLDER, Entry
from studio.review.store.records import Event, R, Submission, Version

Changes = Mapping[str, Entry | None]


@dataclass(frozen=True)
class Receipt(Generic[R]):
    """A record that is safely stored here."""

    record: R
    waiting: str = ""
    """Why it has not reached the team yet. Getting updates sends it."""

    @property
    def sent(self) -> bool:
        """Whether the team has it."""
        return not self.waiting


def fetch(session: Session, *, tidy: bool = False) -> None:
    """Bring in the team's news. A repository that holds another workspace is refused, so nothing is sent there."""
    remote.fetch(session.repository, tidy=tidy)
    main = session.ledger().tips.shared.get(MAIN)
    if main and not session.repository.is_ancestor(session.workspace, main):
        hint = "If the address is wrong, change it with `studio sync --remote ADDRESS`. Otherwise tell a maintainer."
        raise Refused("The team repository holds another workspace, or its history was replaced.", hint)


def try_fetch(session: Session) -> str:
    """Bring in the team's news if that is possible, or say why not."""
    if not session.remote:
        return "This workspace has no team repository yet. Name one with `studio sync --remote ADDRESS`."
    try:
        fetch(session)
    except remote.Unreachable as error:
        return error.message
    return ""


def go_online(session: Session) -> Ledger:
    """Exchange everything with the team repository, if there is one, for a step that must know the latest."""
    if session.remote:
        fetch(session)
        send(session)
    return session.ledger()


def commit_on(session: Session, ledger: Ledger, branch: str, changes: Changes, message: str) -> str:
    """A commit on top of a branch. A new branch starts from the workspace's first commit."""
    return session.repository.commit([ledger.tips.latest(branch) or session.workspace], changes, message, session.me)


def hold(session: Session, ledger: Ledger, id: str, message: str) -> dict[str, str]:
    """An empty commit on a ladder's branch. Published with a step, it makes the later of two rival steps start over."""
    branch = f"ladder/{id}"
    return {branch: commit_on(session, ledger, branch, {}, message)} if branch in ledger.tips.shared else {}


def queue(session: Session, ledger: Ledger, branch: str, changes: Changes, message: str) -> None:
    """Put a change in the outbox."""
    session.repository.set_refs({UNSENT + branch: commit_on(session, ledger, branch, changes, message)})


def deliver(session: Session, record: R, offline: str) -> Receipt[R]:
    """Send the outbox unless the team repository was out of reach a moment ago."""
    try:
        overtaken = {} if offline else send(session)
    except Unfinished as error:
        return Receipt(record, error.message)
    if isinstance(record, Submission) and record.ladder in overtaken:
        withdraw(session, record.ladder)
        raise Refused(overtaken[record.ladder])
    return Receipt(record, offline)


def withdraw(session: Session, id: str) -> None:
    """Take an overtaken submission out of the outbox, for a caller that tells its author. Its files are untouched."""
    session.repository.set_refs({f"{UNSENT}ladder/{id}": None})


def sign_event(session: Session, case: Case, round: Round, kind: type[E], **fields: Any) -> tuple[E, Changes]:
    """Sign an event about a round, tied to this person's previous one, and say where it is filed."""
    me = session.me
    mine = [event for event in case.events if event.by == me and not isinstance(event, Submission)]
    fields.setdefault("previous", last_of(mine))
    event, entry = session.sign(kind, ladder=case.id, digest=round.digest, **fields)
    return event, {f"{RECORDS}/{case.id}/{event.file_name}": entry}


def last_of(events: list[Event]) -> list[str]:
    """Where one person's chain of events ends. Two computers may have given it two ends."""
    followed = {id for event in events for id in event.previous}
    return [event.id for event in events if event.id not in followed]


def say(
    session: Session, id: str, kind: type[E], compose: Callable[[Case], tuple[Round, dict[str, Any]]]
) -> Receipt[E]:
    """Add an event to this person's branch for a ladder, online or not. Saying the last thing again adds nothing."""
    with session.writing():
        offline = try_fetch(session)
        ledger = session.ledger()
        session.require_member()
        case = session.case(id)
        round, fields = compose(case)
        last = next((event for event in reversed(case.events) if event.by == session.me), None)
        same = {name: value for name, value in fields.items() if name != "cites"}
        if isinstance(last, kind) and all(getattr(last, name) == value for name, value in same.items()):
            return deliver(session, last, offline)
        event, changes = sign_event(session, case, round, kind, **fields)
        queue(session, ledger, f"review/{id}/{session.me}", changes, f"Add a {event.kind} on {id}")
        return deliver(session, event, offline)


def publish(session: Session, build: Callable[[Ledger], Mapping[str, str]]) -> None:
    """Move some branches together, or not at all. If someone else was first, `build` is asked again on their state."""
    with session.writing():
        for _ in remote.attempts():
            commits = build(go_online(session))
            if not session.remote:
                session.repository.set_refs({UNSENT + name: id for name, id in commits.items()})
                return
            if not commits or not _push(session, commits, together=True):
                return


def send(session: Session) -> dict[str, str]:
    """Send the outbox, just after a fetch. An overtaken submission stays there: gives its ladder, with why."""
    overtaken: dict[str, str] = {}
    for attempt in remote.attempts():
        if attempt:
            fetch(session)
        ledger = session.ledger()
        commits = {}
        for branch in ledger.tips.unsent:
            if not branch.startswith("join/") and not session.is_member:
                continue
            if why := _overtaken(ledger, branch):
                overtaken[branch.removeprefix("ladder/")] = why
            elif commit := _caught_up(session, ledger, branch):
                commits[branch] = commit
            else:
                session.repository.set_refs({UNSENT + branch: None})
        _upload(session, ledger, {id for branch in commits if (id := ladder_of(branch))})
        if not commits or not _push(session, commits):
            break
    return overtaken


def _push(session: Session, commits: Mapping[str, str], *, together: bool = False) -> set[str]:
    # A repository in a folder is served by our own child process, and killing that would leave it locked for everyone.
    return remote.push(session.repository, commits, together=together, detach=remote.is_folder(session.remote))


def _overtaken(ledger: Ledger, branch: str) -> str | None:
    """Why a waiting submission may no longer go."""
    if not branch.startswith("ladder/") or not (id := ladder_of(branch)):
        return None
    case = ledger.case(id)
    waiting = case.unsent & {filed.record.id for filed in ledger.files(id) if isinstance(filed.record, Submission)}
    if waiting - {event.id for event in case.events}:
        return f"Someone else sent a ladder called {id} first. Rename your ladder's folder and send it again."
    if waiting and any(problem.fault is Fault.FORK for problem in case.problems):
        return f"A co-author sent {id} in the meantime. Get updates to join their edits to yours, and send it again."
    return None


def _caught_up(session: Session, ledger: Ledger, branch: str) -> str | None:
    """The outbox's commit for a branch, laid on the shared tip if that moved. None if it is all there already."""
    repository, mine, theirs = session.repository, ledger.tips.unsent[branch], ledger.tips.shared.get(branch)
    if theirs is None or repository.is_ancestor(theirs, mine):
        return mine
    if branch == MAIN:
        return None
    id = ladder_of(branch)
    folder = f"{RECORDS}/{id}" if id else JOINS
    trees = repository.trees([f"{mine}:{folder}", f"{theirs}:{folder}", f"{mine}:ladders"])
    added = trees[f"{mine}:{folder}"].items() - trees[f"{theirs}:{folder}"].items()
    if not added:
        return None
    changes = {f"{folder}/{name}": entry for name, entry in added}
    if id and branch.startswith("ladder/"):
        changes[f"ladders/{id}"] = Entry(FOLDER, ledger.case(id).require_round().submission.tree)
    elif id in trees[f"{mine}:ladders"]:
        changes[f"ladders/{id}"] = trees[f"{mine}:ladders"][id]
    return repository.commit([theirs, mine], changes, "Join work from two computers", session.me)


def _upload(session: Session, ledger: Ledger, ids: set[str]) -> None:
    """Large files go first, so that no shared pointer ever lacks its file."""
    versions = [
        event for case in ledger.cases(ids) for event in (*case.events, *case.drafts) if event.id in case.unsent
    ]
    for tree in {version.tree for version in versions if isinstance(version, Version) and version.large_bytes}:
        files = manifest_of(session.repository, tree).large
        large.require_lfs(session.repository, next(iter(files)))
        large.upload(session.repository, (file.sha256 for file in files.values()))
