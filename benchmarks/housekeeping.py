"""The commands whose work does not grow with the workspace."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.generate import generate_workspace
from benchmarks.team import AUTHOR, MAINTAINER, REVIEWERS, Team
from benchmarks.timing import Timing


def measure(scratch: Path, quick: bool) -> Iterator[Timing]:
    team = Team(scratch / "team")
    for words in ("--version", "--help", "config", "doctor", "completion bash", "explain taste-word"):
        yield team.time(AUTHOR, *words.split(), name=words)
    yield team.time("eve", "init", ".", "--as", "eve")
    yield team.time("fay", "join", team.remote, ".", "--as", "fay", name="join an empty workspace")
    yield team.time(MAINTAINER, "team", "add", "fay", name="team add")
    yield from _co_authors(team)
    yield team.time(AUTHOR, "app", "add", "ladder-0001", "tickets", name="app add")
    yield team.time(MAINTAINER, "hook", team.remote)
    yield team.time(AUTHOR, "submit", "ladder-0001", "--anyway", name="submit --anyway, through that hook")
    yield replace(team.time("gil", "demo", "practice", "--tour", name="demo --tour"), most_seconds=15)


def _co_authors(team: Team) -> Iterator[Timing]:
    """Two people change the same line."""
    other = REVIEWERS[0]
    id = generate_workspace(team.root(AUTHOR), 1, author=f"{AUTHOR}, {other}")[0].name
    team.time(AUTHOR, "backup", id)
    team.time(other, "sync")
    for handle in (AUTHOR, other):
        (team.root(handle) / "ladders" / id / "level-1" / "brief.md").write_text(f"By {handle}\n", encoding="utf-8")
    team.time(AUTHOR, "backup", id)
    yield team.time(other, "sync", name="sync, into a conflict")
    yield team.time(other, "settle", id, "level-1/brief.md", "--theirs")
