"""Keeping the working folders up to date, without git's branch or index, and without losing an edit."""

import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from studio.base.errors import BadInput, Refused, StudioError
from studio.base.files import list_folder, write_atomic
from studio.check import cache
from studio.ladder.model import LadderMeta
from studio.ladder.typed import read_model
from studio.review.session import Session
from studio.review.sharing import merge
from studio.review.sharing.merge import Conflict, Side
from studio.review.sharing.review_folder import update_review_folder
from studio.review.state.case import Case
from studio.review.store.content import (
    BadContent,
    Manifest,
    fetch_large,
    manifest_of,
    signed_manifest,
    working_digest,
    write_files,
)
from studio.review.store.records import Version


class FolderState(BaseModel, defer_build=True):
    """What this computer knows of one working folder."""

    format: Literal[1] = 1
    holds: set[str] = set()
    """The submissions and backups whose edits are in it."""
    conflicts: list[Conflict] = []


@dataclass
class Updates:
    """What getting updates did to the working folders."""

    changed: list[str] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_state(session: Session, id: str) -> FolderState:
    """What is known of a ladder's working folder."""
    path = session.local / "folders" / f"{id}.json"
    try:
        return FolderState.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return FolderState()
    except ValidationError as error:
        raise BadInput(f"{path} is damaged or in a newer format.", "Update Ladder Studio, or delete it.") from error


def write_state(session: Session, id: str, state: FolderState) -> None:
    """Store what is known of a ladder's working folder."""
    write_atomic(session.local / "folders" / f"{id}.json", state.model_dump_json(), durable=bool(state.conflicts))


def versions_of(case: Case) -> dict[str, Version]:
    """A ladder's submissions and backups, by id, oldest first."""
    found: list[Version] = [*(each.submission for each in case.rounds), *case.drafts]
    return {version.id: version for version in sorted(found, key=lambda version: version.at)}


def lineage(versions: dict[str, Version], ids: Iterable[str]) -> set[str]:
    """Some versions, and all those whose edits they hold."""
    found: set[str] = set()
    pending = list(ids)
    while pending:
        id = pending.pop()
        if id in versions and id not in found:
            found.add(id)
            pending += _parents(versions[id])
    return found


def newest(versions: dict[str, Version], ids: Iterable[str]) -> list[Version]:
    """Of some versions, those whose edits no other one holds."""
    ids = set(ids) & versions.keys()
    older = lineage(versions, (parent for id in ids for parent in _parents(versions[id])))
    return [version for id, version in versions.items() if id in ids and id not in older]


def _parents(version: Version) -> list[str]:
    return [*version.based_on, *([version.answers] if version.answers else [])]


def update_folders(session: Session, ids: Iterable[str] | None = None) -> Updates:
    """Bring co-authors' edits and newly published ladders into the working folders."""
    update_review_folder(session)
    updates, me = Updates(), session.me
    for case in session.ledger().cases(ids):
        wanted = _wanted(session, case, me)
        there = session.folder(case.id).exists()
        # A folder that someone deleted stays away, and large files wait until the ladder is opened.
        if not wanted or (not there and (read_state(session, case.id).holds or any(v.large_bytes for v in wanted))):
            continue
        try:
            updates.changed += [case.id] if merge_versions(session, case, wanted) else []
        except StudioError as error:
            updates.notes.append(f"{case.id} was not updated. {error}")
    updates.conflicts = conflicts(session)
    return updates


def get(session: Session, id: str) -> Path:
    """Put a ladder's latest version in its working folder, large files included."""
    with session.writing():
        case, folder = session.case(id), session.folder(id)
        wanted = _wanted(session, case, session.me) or [case.require_round().submission]
        if not folder.exists():
            write_state(session, id, FolderState())
        merge_versions(session, case, wanted)
        if case.rounds and not came_from(session, case):
            raise Refused(f"ladders/{id} holds another ladder with the same id.", "Rename that folder first.")
        latest = manifest_of(session.repository, wanted[-1].tree)
        here = list_folder(folder).files
        pointers = {here[name]: file for name, file in latest.large.items() if merge.is_pointer(here.get(name), file)}
        if pointers:
            fetch_large(session.repository, latest)
            merge.put(session.repository, folder, pointers)
    return folder


def _wanted(session: Session, case: Case, me: str) -> list[Version]:
    """An author follows their co-authors' submissions and backups. Everyone else follows what is published."""
    authors = set(case.authors)
    if not case.rounds or me in authors:
        listed = read_model(session.folder(case.id) / "ladder.yaml", LadderMeta)[0].authors
        invited = [] if case.rounds or listed else [draft.by for draft in case.drafts if me in draft.authors]
        authors |= {me, *listed, *invited}
    if me not in authors:
        return [case.published.submission] if case.published else []
    drafts = [draft for draft in case.drafts if draft.by in authors]
    return [*([case.round.submission] if case.round else []), *drafts]


def merge_versions(session: Session, case: Case, wanted: Sequence[Version]) -> bool:
    """Merge the versions that a working folder lacks, up to the first conflict. Says whether there were any."""
    versions, folder, state = versions_of(case), session.folder(case.id), read_state(session, case.id)
    if wanted and all(version.id in state.holds for version in wanted):
        return False
    if list_folder(folder).names:
        if not state.holds & versions.keys():
            state.holds |= _recognise(session, case, versions)
            write_state(session, case.id, state)
        if case.rounds and session.me not in case.authors and not came_from(session, case):
            return False
    merged = False
    for version in newest(versions, {version.id for version in wanted} - lineage(versions, state.holds)):
        if state.conflicts:
            break
        common = newest(versions, lineage(versions, state.holds) & lineage(versions, [version.id]))
        if theirs := _files_of(session, version):
            base = _files_of(session, common[-1]) if common else None
            state.conflicts = merge.merge_into(session.repository, folder, base, theirs, version.by)
            state.holds.add(version.id)
            write_state(session, case.id, state)
            merged = True
    return merged


def _files_of(session: Session, version: Version) -> Manifest | None:
    """A version whose files are missing, or are not the signed ones, has no edits to take."""
    try:
        return signed_manifest(session.repository, version)
    except BadContent:
        return None


def came_from(session: Session, case: Case) -> bool:
    """Whether the working folder descends from one of a ladder's submissions, and does not merely share its id."""
    held = lineage(versions_of(case), read_state(session, case.id).holds)
    return any(round.submission.id in held for round in case.rounds)


def edited_since_sent(session: Session, case: Case) -> bool:
    """Whether the working folder has changed since the last submission whose edits it holds."""
    folder = session.folder(case.id)
    if case.round is None or not folder.is_dir():
        return False
    # Sizes and times are enough for a reminder. What is sent is always hashed.
    statuses = {name: path.stat() for name, path in list_folder(folder).files.items()}
    mark = [(name, each.st_size, each.st_mtime_ns, each.st_ctime_ns) for name, each in statuses.items()]
    if not (digest := cache.recall(f"digest {folder}", mark)):
        cache.remember(f"digest {folder}", mark, digest := working_digest(folder))
    if digest == case.round.digest:
        return False
    held = lineage(versions_of(case), read_state(session, case.id).holds)
    sources = [round for round in case.rounds if round.submission.id in held][-1:] or case.rounds
    return all(round.digest != digest for round in sources)


def _recognise(session: Session, case: Case, versions: dict[str, Version]) -> set[str]:
    """Which version a folder came from, if plain git or a copy put it there."""
    checked_out = session.repository.tree("HEAD:ladders").get(case.id)
    if found := {id for id, version in versions.items() if checked_out and version.tree == checked_out.id}:
        return found
    digest = working_digest(session.folder(case.id))
    return {id for id, version in versions.items() if version.digest == digest}


def conflicts(session: Session, id: str | None = None) -> list[Conflict]:
    """The files that wait for "mine or theirs", in one ladder or in all."""
    ids = [id] if id else sorted(path.stem for path in (session.local / "folders").glob("*.json"))
    return [conflict for each in ids for conflict in read_state(session, each).conflicts]


def settle(session: Session, conflict: Conflict, side: Side) -> Path:
    """Let one side win where both changed a file. Gives the folder in which both whole versions are kept."""
    repository, folder = session.repository, session.folder(conflict.ladder)
    with session.writing():
        state = read_state(session, conflict.ladder)
        if conflict not in state.conflicts:
            raise Refused(f"{conflict.file} was settled already.")
        kept = session.kept_folder(conflict.ladder)
        mine = list_folder(folder).files.get(conflict.file)
        if mine:
            (kept / "mine" / conflict.file).parent.mkdir(parents=True)
            shutil.copyfile(mine, kept / "mine" / conflict.file)
        if conflict.theirs:
            write_files(repository, {kept / "theirs" / conflict.file: conflict.theirs})
        if mine and (text := merge.merged_text(repository, mine, conflict.base, conflict.theirs, side)) is not None:
            write_atomic(mine, text)
        elif side == "theirs" and conflict.theirs:
            if not mine and not merge.is_free(folder, conflict.file):
                raise Refused(f"Something else is in the way of {conflict.file}.", "Move it, and choose again.")
            merge.put(repository, folder, {mine or folder / conflict.file: conflict.theirs})
        elif side == "theirs" and mine:
            merge.delete(folder, mine)
        state.conflicts.remove(conflict)
        write_state(session, conflict.ladder, state)
    return kept
