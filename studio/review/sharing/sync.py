"""Getting updates: send what waits, bring in the team's work, and put back what was deleted."""

from dataclasses import dataclass

from studio.base.errors import Refused
from studio.base.progress import Progress, silent
from studio.review.publishing.promote import records_of
from studio.review.session import Session
from studio.review.sharing import exchange
from studio.review.sharing.folders import update_folders
from studio.review.sharing.merge import Conflict
from studio.review.state.ledger import Ledger
from studio.review.state.problem import Problem
from studio.review.store.branches import MAIN, Source
from studio.review.store.git import FOLDER, Entry


@dataclass(frozen=True)
class Synced:
    """What an exchange did."""

    changed: list[str]
    """The ladders whose working folder took in someone's edits."""
    conflicts: list[Conflict]
    notes: list[str]
    problems: list[Problem]
    unsent: bool
    """Whether something still waits to be sent to the team repository."""


def sync(session: Session, *, restore: bool = False, progress: Progress = silent) -> Synced:
    """Exchange everything with the team repository. `restore` also puts back the records that were deleted there."""
    with session.writing():
        notes = [] if session.remote else [exchange.try_fetch(session)]
        if session.remote:
            progress("Getting updates", 0, 0)
            exchange.fetch(session, tidy=True)
            progress("Sending what was waiting", 0, 0)
            for branch, error in exchange.send(session).items():
                notes.append(str(exchange.withdraw(session, branch, error) if isinstance(error, Refused) else error))
        if restore:
            exchange.publish(session, lambda ledger: _restoration(session, ledger))
        progress("Updating your folders", 0, 0)
        updates = update_folders(session)
        ledger = session.ledger()
    unsent = bool(ledger.tips.unsent and session.remote)
    if unsent and not session.is_member:
        notes.append("Some of your work was not sent, because your key is not in the team.")
    problems = [*ledger.workspace_problems, *(problem for case in ledger.cases() for problem in case.problems)]
    return Synced(updates.changed, updates.conflicts, [*notes, *updates.notes], problems, unsent)


def _restoration(session: Session, ledger: Ledger) -> dict[str, str]:
    session.require_member()
    counted = {record.id for record in (*ledger.history.charters, *ledger.releases.values())}
    gone = [filed for filed in ledger.main_files if filed.gone and not filed.unreadable]
    gone = [filed for filed in gone if not filed.record or filed.record.id in counted]
    changes: dict[str, dict[str, Entry | None]] = {}
    for case in ledger.cases():
        evidence = records_of(ledger, case) if any(filed.gone for filed in ledger.files(case.id)) else {}
        lost = [filed for filed in ledger.files(case.id) if filed.gone and evidence.get(filed.path) == filed.entry]
        gone += lost
        for branch, round in ((f"ladder/{case.id}", case.round), (MAIN, case.published)):
            if round and any(branch == held for filed in lost for _, held in filed.found):
                changes.setdefault(branch, {})[f"ladders/{case.id}"] = Entry(FOLDER, round.submission.tree)
    for filed in gone:
        for branch in {branch for source, branch in filed.found if source is Source.HELD}:
            changes.setdefault(branch, {})[filed.path] = filed.entry
    message = "Put back deleted records"
    return {branch: exchange.commit_on(session, ledger, branch, each, message) for branch, each in changes.items()}
