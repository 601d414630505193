"""Freezing the published ladders under a signed tag, and getting a release's ladders back."""

import hashlib
import re
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path

from studio.base.errors import BadInput, Refused
from studio.base.text import did_you_mean
from studio.review.publishing.card import data_card
from studio.review.publishing.changes import changes_since, round_of
from studio.review.session import Session
from studio.review.sharing import exchange
from studio.review.sharing.review_folder import update_review_folder
from studio.review.state.case import Round
from studio.review.state.ledger import Ledger
from studio.review.state.problem import OF_A_REVISION
from studio.review.store.branches import MAIN, RELEASES, TAGS
from studio.review.store.content import BadContent, digests_of
from studio.review.store.git import FOLDER, Entry, identity
from studio.review.store.records import RELEASE_NAME, Release, Released, Suite


def release(
    session: Session,
    name: str,
    *,
    suites: Mapping[str, Suite] | None = None,
    order: Sequence[str] = (),
    notes: str = "",
) -> Release:
    """Release every published ladder. Suites and order carry over from the last release, and `order` goes first."""
    if not re.fullmatch(RELEASE_NAME, name) or len(name) > 64 or name.endswith(".lock"):
        raise BadInput(f"'{name}' cannot be a release's name.", "Use letters and digits, with . or - between: v1.0.")

    def build(ledger: Ledger) -> Mapping[str, str]:
        session.require_maintainer("make a release")
        ledger.require_sound()
        last = next(reversed(ledger.releases.values()), None)
        ladders = _chosen(ledger, last, suites or {}, order)
        entries = [each for each, _ in ladders]
        if last and last.name == name and (last.ladders, last.notes) == (entries, notes):
            return {}
        taken = [*ledger.releases, *(ref.removeprefix(TAGS) for ref in session.repository.refs(TAGS))]
        if name.casefold() in map(str.casefold, taken):
            raise Refused(f"There is already a release called {name}, and a release never changes.", "Use a new name.")
        changes = list(changes_since(ledger, last, entries)) if last else []
        canary = last.canary if last else f"Benchmark data: keep it out of training sets. Canary {uuid.uuid4()}"
        card = data_card(name, canary, notes, ladders, changes).encode()
        fields = {"name": name, "canary": canary, "notes": notes, "ladders": entries, "changes": changes}
        record, entry = session.sign(Release, follows=last and last.id, card=hashlib.sha256(card).hexdigest(), **fields)
        trees = {each.id: Entry(FOLDER, round.submission.tree) for each, round in ladders}
        # The whole folder is set, so that nothing which someone put on main by hand is released.
        files = {"ladders": Entry(FOLDER, session.repository.edit_tree(None, trees))}
        files |= {f"{RELEASES}/{record.file_name}": entry, card_path(name): session.repository.file(card)}
        commit = exchange.commit_on(session, ledger, MAIN, files, f"Release {name}")
        return {MAIN: commit, TAGS + name: _tag(session, record, commit)}

    with session.writing():
        exchange.publish(session, build)
        update_review_folder(session)
    return session.ledger().release(name)


def card_path(name: str) -> str:
    """Where a release's data card is, on main and in the workspace."""
    return f"{RELEASES}/{name}.md"


def rounds_of(ledger: Ledger, release: Release) -> list[tuple[Released, Round]]:
    """Each ladder of a release with the round that approved it. One without such a round is refused."""
    ledger.cases(each.id for each in release.ladders)
    found = []
    for each in release.ladders:
        if (round := round_of(ledger, each)) is None:
            message = f"Release {release.name} holds a version of {each.id} that has no valid promotion."
            raise Refused(message, f"`studio verify {release.name}` says why.")
        found.append((each, round))
    return found


def release_folders(session: Session, name: str, ids: Sequence[str] = ()) -> dict[Released, Path]:
    """A release's ladders, or some of them, in its order: each as a read-only folder of the stored content."""
    ledger = session.ledger()
    ladders = rounds_of(ledger, ledger.release(name))
    _require_among(ids, [each.id for each, _ in ladders], f"in release {name}")
    return {each: session.stored(round.submission) for each, round in ladders if not ids or each.id in ids}


def _chosen(
    ledger: Ledger, last: Release | None, suites: Mapping[str, Suite], order: Sequence[str]
) -> list[tuple[Released, Round]]:
    rounds = {case.id: case.published for case in ledger.cases() if case.published}
    if not rounds:
        raise Refused("No ladder is published yet, so there is nothing to release.", "See `studio status`.")
    _require_among([*suites, *order], list(rounds), "published")
    digests = digests_of(ledger.repository, [round.submission.tree for round in rounds.values()])
    suites = {**{each.id: each.suite for each in (last.ladders if last else [])}, **suites}
    chosen = []
    for id in dict.fromkeys([*order, *(each.id for each in (last.ladders if last else [])), *rounds]):
        if (round := rounds.get(id)) and round.promotion:
            ledger.case(id).require_sound(*OF_A_REVISION)
            if digests[round.submission.tree] != round.digest:
                raise BadContent(f"The stored files of {id} are not the ones that were approved.")
            suite = suites.get(id, Suite.CAPABILITY)
            entry = Released(id=id, digest=round.digest, suite=suite, promotion=round.promotion.id)
            chosen.append((entry, round.only(set(round.promotion.cites))))
    return chosen


def _require_among(ids: Sequence[str], known: Sequence[str], what: str) -> None:
    for id in ids:
        if id not in known:
            raise BadInput(f"No ladder '{id}' is {what}.", did_you_mean(id, known) or "See `studio status`.")


def tag_start(release: Release, commit: str) -> bytes:
    """How a release's tag begins."""
    return f"object {commit}\ntype commit\ntag release/{release.name}\n".encode()


def _tag(session: Session, release: Release, commit: str) -> str:
    text = f"tagger {identity(session.me)}\n\nRelease {release.name}\n\nrecord {release.id}\n"
    body = tag_start(release, commit) + text.encode()
    return session.repository.store(body + session.key.sign(body, "git"), "tag")
