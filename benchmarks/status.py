"""`studio status`, once synced, with 120 and 1,200 ladders in review among fifty people."""

import hashlib
import itertools
import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.timing import STUDIO, Timing, time_process
from studio.review import members, start
from studio.review.session import Session
from studio.review.store.branches import RECORDS
from studio.review.store.content import store_folder
from studio.review.store.git import FOLDER, Entry, run_git
from studio.review.store.records import Comment, Draw, Event, Gate, Result, Submission, Verdict

PEOPLE = 50
TARGETS = {120: 0.5, 1200: 2.0}


def measure(scratch: Path, quick: bool) -> list[Timing]:
    remote = scratch / "team.git"
    run_git(scratch, "init", "--quiet", "--bare", str(remote))
    maria = start.init(scratch / "maria", "maria", remote_url=str(remote), home=scratch / "maria-home")
    names = [f"person-{number}" for number in range(4 if quick else PEOPLE)]
    people = []
    for name in names:
        home = scratch / f"{name}-home" / ".ladder-studio"
        start.join(str(remote), scratch / name, name, home=home)
        members.admit(maria, name)
        # Everyone's records are made in one repository, and pushed together.
        people.append(Session(maria.root, home))
    reader, home = scratch / names[0], people[0].home.parent
    timings, made = [], 0
    for size in [120] if quick else TARGETS:
        branches = dict(pair for number in range(made, size) for pair in in_review(maria, people, number, scratch))
        maria.repository.set_refs({f"refs/made/{branch}": commit for branch, commit in branches.items()})
        maria.repository.run("push", "--quiet", str(remote), "refs/made/*:refs/heads/*")
        made = size
        sync = time_process([*STUDIO, "sync"], home=home, cwd=reader, runs=1)
        rows = json.loads(subprocess.check_output([*STUDIO, "status", "--json"], cwd=reader))["ladders"]
        if [(row["stage"], row["problems"]) for row in rows] != [("in-review", [])] * size:
            raise RuntimeError("The generated ladders are not all in review.")
        status = time_process([*STUDIO, "status"], home=home, cwd=reader)
        timings += [
            Timing(f"status, {size:,} ladders in review", status, most_seconds=TARGETS[size]),
            Timing(f"first sync, {size:,} ladders in review", sync),
            Timing(
                f"sync with no news, {size:,} ladders", time_process([*STUDIO, "sync"], home=home, cwd=reader, runs=3)
            ),
        ]
    return timings


def in_review(maria: Session, people: list[Session], number: int, scratch: Path) -> Iterator[tuple[str, str]]:
    """One ladder's four branches: a submission, a gate with its draw, one verdict, and three comments.

    `status` reads records and never a ladder's files, so these are few. The gate's results are made up.
    """
    id, repository = f"ladder-{number}", maria.repository
    author, first, second = itertools.islice(itertools.cycle(people), number, number + 3)
    folder = scratch / "content"
    folder.mkdir(exist_ok=True)
    (folder / "ladder.yaml").write_text(f"title: Ladder {number}\n", encoding="utf-8")
    manifest = store_folder(repository, folder, 2**20)
    files: dict[str, dict[str, Entry]] = {f"ladder/{id}": {f"ladders/{id}": Entry(FOLDER, manifest.tree)}}

    def sign(session: Session, kind: type[Event], **fields: Any) -> str:
        event, entry = session.sign(kind, ladder=id, digest=manifest.digest, **fields)
        branch = f"ladder/{id}" if kind is Submission else f"review/{id}/{event.by}"
        files.setdefault(branch, {})[f"{RECORDS}/{id}/{event.file_name}"] = entry
        return event.id

    submission = sign(author, Submission, tree=manifest.tree, authors=[author.me], title=f"Ladder {number}")
    results = {"check": Result.PASSED, "proof": Result.PASSED, "audit": Result.WAIVED, "waiver": "A benchmark"}
    gate = sign(maria, Gate, answers=submission, report=hashlib.sha256().hexdigest(), product="0", **results)
    pool = {person.me: 2 for person in people if person is not author}
    draw = sign(maria, Draw, answers=gate, previous=[gate], reviewers=(first.me, second.me), pool=pool)
    sign(first, Verdict, answers=draw, approve=True)
    for place in range(3):
        sign(second, Comment, answers=submission, text=f"Which cell holds total {place}?")
    for branch, changes in files.items():
        yield branch, repository.commit([maria.workspace], changes, "Add records", "maria")
