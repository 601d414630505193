"""One ladder's whole way among 1, 120 and 1,200 drafts, command by command; then all of them run and exported."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.generate import generate_workspace
from benchmarks.team import AUTHOR, MAINTAINER, Team
from benchmarks.timing import SIZES, Timing, warm
from studio.base.files import remove


def measure(scratch: Path, quick: bool) -> Iterator[Timing]:
    for size in SIZES[:1] if quick else SIZES:
        team = Team(scratch / str(size), size)
        yield from carry(team, generate_workspace(team.root(AUTHOR), size, author=AUTHOR)[0])
        remove(team.folder)


def carry(team: Team, ladder: Path) -> Iterator[Timing]:
    """From a draft to a report."""
    for steps in (_write, _review, _publish, _examine):
        warm(ladder.parent)
        yield from steps(team, ladder)


def _write(team: Team, ladder: Path) -> Iterator[Timing]:
    id, checklist = ladder.name, team.folder / "checklist.xlsx"
    yield team.time(AUTHOR, "new", "another")
    yield team.time(AUTHOR, "export", "rubric", id, "--level", "1", "--out", checklist, name="export rubric")
    yield team.time(AUTHOR, "import", checklist, "--into", "another", "--level", "1")
    remove(ladder.with_name("another"))
    yield team.time(AUTHOR, "grade", id, "--level", "1", ladder / "level-1" / "reference")
    yield team.time(AUTHOR, "prove", id, name="prove one")
    yield team.time(AUTHOR, "submit", id)
    yield team.time(AUTHOR, "backup", id)
    yield team.time(AUTHOR, "inbox", name="inbox, among drafts")


def _review(team: Team, ladder: Path) -> Iterator[Timing]:
    id = ladder.name
    yield team.time(MAINTAINER, "assign", id, "--waive-audit", "A benchmark")
    yield team.time(team.reviewers(id)[0], "decline", id, "-m", "Away")
    yield team.time(MAINTAINER, "redraw", id, "-m", "One is away")
    first, second = team.reviewers(id)
    yield team.time(first, "review", id, name="review, to read")
    yield team.time(first, "page", id, "--out", team.folder / "page.html")
    yield team.time(first, "comment", id, "--level", "1", "-m", "Which records count?")
    yield team.time(first, "review", id, "--approve", name="review --approve")
    team.time(second, "review", id, "--approve")


def _publish(team: Team, ladder: Path) -> Iterator[Timing]:
    yield team.time(MAINTAINER, "promote", ladder.name, name="promote, among drafts")
    yield team.time(MAINTAINER, "release", "v1", name="release one")
    yield team.time(AUTHOR, "verify", name="verify one")
    yield team.time(MAINTAINER, "bundle", "v1", "--out", team.folder / "bundle", name="bundle one")
    yield team.time(MAINTAINER, "retire", ladder.name, "-m", "A benchmark")


def _examine(team: Team, ladder: Path) -> Iterator[Timing]:
    run = team.folder / "run"
    yield team.time(AUTHOR, "run", "--agent", "reference", "--out", run, name="run all, with `reference`")
    warm(run)
    yield team.time(AUTHOR, "report", run, name="report on that run")
    yield team.time(AUTHOR, "queue", run)
    warm(ladder.parent)
    yield team.time(AUTHOR, "regrade", run, "--revised", name="regrade --revised")
    warm(ladder.parent)
    yield team.time(AUTHOR, "export", "harbor", "--out", team.folder / "tasks", name="export harbor, all")
