"""Keeping the workspace's review/ folder a copy of what is signed, around any edit that waits to be signed."""

import os
from collections.abc import Iterator

from studio.base.files import write_atomic
from studio.ladder.typed import read_text
from studio.review.session import Session
from studio.review.sharing.merge import is_free
from studio.review.store.branches import CHARTERS, MAIN, RECORDS, RELEASES
from studio.review.store.content import is_safe

SETTINGS = ("policy.yaml", "audit-questions.yaml")
SIGNERS = "review/allowed_signers"


def edited_settings(session: Session) -> Iterator[tuple[str, str, str | None]]:
    """Each settings file that someone here edited: its name, its text, and the signed text that it began as."""
    teams = session.ledger().history.teams
    for name in SETTINGS:
        text, copied = read_text(session.root / "review" / name), read_text(session.local / name)
        signed = teams[-1].files.get(name)
        if isinstance(text, str) and text != signed:
            # With no copy of ours, plain git put it there, as some signed text or other.
            bases = [copied] if isinstance(copied, str) else [team.files.get(name) for team in teams]
            if text not in bases:
                yield name, text, bases[-1]


def update_review_folder(session: Session) -> None:
    """Copy the signed settings, and the records that are new on main."""
    ledger, repository = session.ledger(), session.repository
    edited = {name for name, _, _ in edited_settings(session)}
    for name in ledger.team.files.keys() - edited:
        for path in (session.root / "review" / name, session.local / name):
            if read_text(path) != ledger.team.files[name]:
                write_atomic(path, ledger.team.files[name], durable=False)
    mark, tip = session.local / "copied", ledger.tips.latest(MAIN)
    last = mark.read_text(encoding="ascii") if mark.exists() else session.workspace
    if tip is None or tip == last:
        return
    diff = ("diff-tree", "-r", "-z", "--name-only", "--no-renames", "--diff-filter=AM", last, tip, "--")
    names = os.fsdecode(repository.run(*diff, CHARTERS, RECORDS, RELEASES, SIGNERS, check=False).out).split("\0")
    safe = (name for name in names if is_safe(name) and name.isprintable())
    new = [name for name in safe if name == SIGNERS or is_free(session.root, name)]
    for source, data in repository.read_each(f"{tip}:{name}" for name in new):
        write_atomic(session.root / source.partition(":")[2], data, durable=False)
    write_atomic(mark, tip, durable=False)
