"""Freezing the published ladders under a signed tag, and getting a release's ladders back."""

import hashlib
import re
import uuid
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from studio.base.errors import BadInput, Refused
from studio.base.language import later, t, verbatim
from studio.base.text import did_you_mean, with_commas
from studio.review.publishing.card import Cards, Frozen
from studio.review.publishing.changes import changes_since, round_of
from studio.review.publishing.disclosure import Disclosure
from studio.review.publishing.held_out import HeldOut, next_holds
from studio.review.session import Session
from studio.review.sharing import exchange
from studio.review.sharing.release_tags import sign_tag, with_every_release
from studio.review.sharing.review_folder import update_review_folder
from studio.review.state.case import Round
from studio.review.state.holds import Holds, holds_of, newest
from studio.review.state.ledger import Ledger
from studio.review.state.problem import OF_A_REVISION
from studio.review.store.branches import MAIN, RELEASES, TAGS, under
from studio.review.store.content import BadContent, digests_of
from studio.review.store.git import FOLDER, TreeEntry
from studio.review.store.records import RELEASE_NAME, Release, Released, Suite, UnprovedLadder


def release(
    session: Session,
    name: str,
    *,
    suites: Mapping[str, Suite] | None = None,
    order: Sequence[str] = (),
    notes: str = "",
) -> Release:
    """Release every published ladder. Suites and order carry over from earlier releases, and `order` goes first."""
    if not re.fullmatch(RELEASE_NAME, name) or len(name) > 64 or name.endswith(".lock"):
        raise BadInput(
            t("'{name}' cannot be a release's name.", name=name),
            t("Use letters and digits, with . or - between: v1.0."),
        )
    named = dict(suites or {})

    def build(_: Ledger) -> Mapping[str, str]:
        session.require_maintainer(t("Only a maintainer can make a release."))
        ledger = with_every_release(session)
        ledger.require_sound()
        last = next(reversed(ledger.releases.values()), None)
        rounds = _published(ledger, last, list(named), order)
        holds = next_holds(ledger, {id: round.submission for id, round in rounds.items()}, named)
        ladders = _frozen(rounds, suites_after(ledger, holds) | named)
        entries = [each.entry for each in ladders]
        if last and last.name == name and (last.ladders, last.notes) == (entries, notes):
            return {}
        taken = [*ledger.releases, *under(session.repository.refs(TAGS), TAGS)]
        if name.casefold() in map(str.casefold, taken):
            raise Refused(
                t("There is already a release called {name}, and a release never changes.", name=name),
                t("Use a new name."),
            )
        changes = list(changes_since(ledger, last, entries)) if last else []
        canary, unproved = _canary(ledger), unproved_in(session, ladders)
        cards = Cards(name, canary, ladders, unproved, Disclosure([HeldOut(ledger, holds)]))
        card = cards.data_card(notes, changes, ledger).encode()
        taken_over = [*newest(ledger.signed_releases), *ledger.voided_releases]
        record, entry = session.sign(
            Release,
            name=name,
            follows=last and last.id,
            also_follows=[each.id for each in taken_over if each != last],
            canary=canary,
            notes=notes,
            ladders=entries,
            changes=changes,
            card=hashlib.sha256(card).hexdigest(),
            held_out=sorted(holds.ids),
            let_out=sorted(holds.let_out),
            unproved=unproved,
        )
        trees = {id: TreeEntry(FOLDER, round.submission.tree) for id, round in rounds.items()}
        # The whole folder is set, so that nothing which someone put on main by hand is released.
        files = {"ladders": TreeEntry(FOLDER, session.repository.edit_tree(None, trees))}
        files |= {f"{RELEASES}/{record.file_name}": entry, card_path(name): session.repository.file(card)}
        commit = exchange.commit_on(session, ledger, MAIN, files, f"Release {name}")
        return {MAIN: commit, TAGS + name: sign_tag(session.repository, record, commit, session.key)}

    with session.writing():
        exchange.publish(session, build)
        update_review_folder(session)
    return session.ledger().release(name)


def suites_after(ledger: Ledger, holds: Holds) -> dict[str, Suite]:
    """The suite of each ladder that was ever released: held-out while it is held, and else its last public one."""
    released = (each for release in ledger.signed_releases for each in release.ladders)
    public = {each.id: each.suite for each in released if each.suite is not Suite.HELD_OUT}
    return public | dict.fromkeys(holds.ids, Suite.HELD_OUT)


def unproved_in(session: Session, ladders: Sequence[Frozen]) -> list[UnprovedLadder]:
    """The ladders with a criterion that the first gate did not see both pass the reference and fail a wrong answer."""
    from studio.prove.proof import CriterionState
    from studio.review.gate_report import read_reports

    found = {}
    for gate, report in read_reports(session, [round.gate for _, round in ladders if round.gate]):
        states = [each.state for level in report.proof.levels for each in level.criteria] if report.proof else []
        if unproved := len(states) - states.count(CriterionState.PROVED):
            found[gate.ladder] = UnprovedLadder(ladder=gate.ladder, unproved=unproved, criteria=len(states))
    return [found[entry.id] for entry, _ in ladders if entry.id in found]


def card_path(name: str) -> str:
    """Where a release's data card is, on main and in the workspace."""
    return f"{RELEASES}/{name}.md"


def rounds_of(ledger: Ledger, release: Release) -> list[Frozen]:
    """Each ladder of a release with the round that approved it. One without such a round is refused."""
    ledger.cases(each.id for each in release.ladders)
    found = []
    for each in release.ladders:
        if (round := round_of(ledger, each)) is None:
            message = t(
                "Release {name} holds a version of {id} that has no valid promotion.", name=release.name, id=each.id
            )
            raise Refused(message, t("`studio verify {name}` says why.", name=release.name))
        found.append(Frozen(each, round))
    return found


def release_folders(session: Session, name: str, ids: Sequence[str] = ()) -> dict[Released, Path]:
    """A release's ladders, or some of them, in its order: each as a read-only folder of the stored content."""
    ledger = session.ledger()
    ladders = rounds_of(ledger, ledger.release(name))
    _require_among(ids, [each.id for each, _ in ladders], later("No ladder '{id}' is in release {name}."), name=name)
    return {each: session.stored(round.submission) for each, round in ladders if not ids or each.id in ids}


def _published(ledger: Ledger, last: Release | None, named: Sequence[str], order: Sequence[str]) -> dict[str, Round]:
    """Each published ladder's round, in the release's order. One that is in doubt is refused."""
    rounds = {case.id: case.published for case in ledger.cases() if case.published}
    if not rounds:
        raise Refused(t("No ladder is published yet, so there is nothing to release."), t("See `studio status`."))
    _require_among([*named, *order], list(rounds), later("No ladder '{id}' is published."))
    digests = digests_of(ledger.repository, [round.submission.tree for round in rounds.values()])
    for id, round in rounds.items():
        case = ledger.case(id)
        case.require_sound(*OF_A_REVISION)
        if rejections := case.late_rejections:
            raise Refused(f"{id}: {rejections[0].message}", rejections[0].hint)
        if digests[round.submission.tree] != round.digest:
            raise BadContent(t("The stored files of {id} are not the ones that were approved.", id=id))
    earlier = [each.id for each in last.ladders] if last else []
    return {id: rounds[id] for id in (*order, *earlier, *rounds) if id in rounds}


def _frozen(rounds: Mapping[str, Round], suites: Mapping[str, Suite]) -> list[Frozen]:
    ladders = []
    for id, round in rounds.items():
        assert round.promotion is not None
        suite = suites.get(id, Suite.CAPABILITY)
        entry = Released(id=id, digest=round.digest, suite=suite, promotion=round.promotion.id)
        ladders.append(Frozen(entry, round.only(set(round.promotion.cites))))
    return ladders


def _canary(ledger: Ledger) -> str:
    """The first release's. It comes from the first commit, so two releases that miss each other still agree."""
    if firsts := [each for each in (*ledger.signed_releases, *ledger.voided_releases) if each.follows is None]:
        return min(firsts, key=lambda each: each.at).canary
    return verbatim("Benchmark data: keep it out of training sets. Canary ") + str(
        uuid.uuid5(uuid.NAMESPACE_OID, ledger.workspace)
    )


def _require_among(ids: Sequence[str], known: Sequence[str], refusal: str, **values: str) -> None:
    for id in ids:
        if id not in known:
            raise BadInput(t(refusal, id=id, **values), did_you_mean(id, known) or t("See `studio status`."))


def remarks_on(ledger: Ledger, made: Release, named: Mapping[str, Suite]) -> Iterator[str]:
    """What its maintainer must be told: what is held out, and what is unproved. They `named` some suites."""
    before = holds_of([each for each in ledger.signed_releases if each != made], ledger.voided_releases)
    held = HeldOut(ledger)
    ladders = rounds_of(ledger, made)
    if ids := [entry.id for entry, _ in ladders if entry.suite is Suite.HELD_OUT]:
        yield t("Held out: {ids}.", ids=with_commas(ids))
    for entry, round in ladders:
        id = entry.id
        if entry.suite is not Suite.HELD_OUT and id in before.ids:
            yield t("{id} is no longer held out.", id=id)
        elif entry.suite is Suite.HELD_OUT and id not in before.ids and id not in named:
            others = with_commas(sorted(held.shared_with(id, round.submission)))
            yield t("{id} is held out because it shares a level or most inputs with {others}.", id=id, others=others)
    for id, other in sorted((id, other) for id, other in set(made.let_out) - before.let_out if id in named):
        yield t("{id} is public as you asked, and shares a level or most inputs with {other}.", id=id, other=other)
    for each in made.unproved:
        yield t(
            "{id}: nobody proved {unproved} of its {criteria} criteria. `studio review {id}` says why.",
            id=each.ladder,
            unproved=each.unproved,
            criteria=each.criteria,
        )
