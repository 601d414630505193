"""A team of five with a home and a workspace each, whose commands are timed."""

from collections.abc import Collection, Mapping
from pathlib import Path

from benchmarks.timing import STUDIO, Timing, time_process
from studio.review.session import Session
from studio.review.store.git import run_git
from studio.review.team import members, start

AUTHOR, MAINTAINER, REVIEWERS = "ana", "maria", ("bo", "cy", "di")


class Team:
    """There is no sandbox, so that the figures are Ladder Studio's own and not those of the ladders' scripts."""

    def __init__(self, folder: Path, size: int | str | None = None, env: Mapping[str, str] | None = None) -> None:
        self.folder, self.size, self.env = folder, size, {"STUDIO_SANDBOX": "none", **(env or {})}
        self.remote = str(folder / "team.git")
        folder.mkdir()
        run_git(folder, "init", "--quiet", "--bare", self.remote)
        maintainer = start.init(self.root(MAINTAINER), MAINTAINER, remote_url=self.remote, home=self._own(MAINTAINER))
        for handle in (AUTHOR, *REVIEWERS):
            start.join(self.remote, self.root(handle), handle, home=self._own(handle))
            members.admit(maintainer, handle)

    def root(self, handle: str) -> Path:
        return self.folder / handle / "work"

    def _own(self, handle: str) -> Path:
        return self.folder / handle / ".ladder-studio"

    def session(self, handle: str) -> Session:
        return Session(self.root(handle), self._own(handle))

    def reviewers(self, ladder: str) -> list[str]:
        """Who has been drawn."""
        return list(self.session(MAINTAINER).case(ladder).require_round().reviewers)

    def time(self, handle: str, *words: str | Path, name: str = "", statuses: Collection[int] = (0,)) -> Timing:
        """Run a command once, since each changes what the next one finds."""
        (cwd := self.root(handle)).mkdir(parents=True, exist_ok=True)
        argv = [*STUDIO, *words, "--yes"]
        cost = time_process(argv, home=self.folder / handle, cwd=cwd, runs=1, env=self.env, statuses=statuses)
        return Timing(name or str(words[0]), cost, size=self.size)
