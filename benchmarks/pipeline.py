"""One ladder's whole way, command by command, among 1, 120 and 1,200 drafts; and all of them run and reported.

Each command is timed once, since each changes what the next one finds. There is no sandbox, so that the figures are
Ladder Studio's own and not those of the ladders' scripts.
"""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.generate import generate_workspace
from benchmarks.timing import STUDIO, Timing, time_process
from studio.review import members, start
from studio.review.store.git import run_git

AUTHOR, MAINTAINER, REVIEWERS = "ana", "maria", ("bo", "cy")


class Team:
    """Four people with a home and a workspace each, whose commands are timed."""

    def __init__(self, folder: Path, label: str) -> None:
        self.folder, self.label = folder, label
        folder.mkdir()
        remote = str(folder / "team.git")
        run_git(folder, "init", "--quiet", "--bare", remote)
        maintainer = start.init(self.root(MAINTAINER), MAINTAINER, remote_url=remote, home=self._own(MAINTAINER))
        for handle in (AUTHOR, *REVIEWERS):
            start.join(remote, self.root(handle), handle, home=self._own(handle))
            members.admit(maintainer, handle)

    def root(self, handle: str) -> Path:
        return self.folder / handle / "work"

    def _own(self, handle: str) -> Path:
        return self.folder / handle / ".ladder-studio"

    def time(self, handle: str, *words: str | Path, name: str = "") -> Timing:
        home, env = self.folder / handle, {"STUDIO_SANDBOX": "none"}
        cost = time_process([*STUDIO, *words, "--yes"], home=home, cwd=self.root(handle), runs=1, env=env)
        return Timing(f"{name or words[0]}, {self.label}", cost)

    def carry(self, ladder: Path) -> Iterator[Timing]:
        """From a draft to a report."""
        id = ladder.name
        yield self.time(AUTHOR, "prove", id, name="prove one")
        yield self.time(AUTHOR, "submit", id)
        yield self.time(AUTHOR, "inbox")
        yield self.time(MAINTAINER, "assign", id, "--waive-audit", "A benchmark")
        self.time(REVIEWERS[0], "review", id, "--approve")
        yield self.time(REVIEWERS[1], "review", id, "--approve")
        yield self.time(MAINTAINER, "promote", id)
        yield self.time(MAINTAINER, "release", "v1")
        yield self.time(REVIEWERS[0], "verify")
        yield self.time(MAINTAINER, "bundle", "v1", "--out", self.folder / "bundle")
        yield self.time(AUTHOR, "run", "--agent", "reference", "--out", self.folder / "run", name="run all")
        yield self.time(AUTHOR, "report", self.folder / "run", name="report that run")


def measure(scratch: Path, quick: bool) -> Iterator[Timing]:
    for size in (1, 120) if quick else (1, 120, 1200):
        team = Team(scratch / str(size), f"{size:,} in the workspace")
        yield from team.carry(generate_workspace(team.root(AUTHOR), size, author=AUTHOR)[0])
