"""Telling whether a working folder is a version of a ladder, or another ladder that merely has its id."""

import re
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from studio.ladder.digest import digest_of_hashes
from studio.ladder.model import LadderMeta
from studio.ladder.validation import read_model
from studio.review.sharing.merge import Conflict
from studio.review.sharing.versions import VersionGraph, is_disputed, listed_authors
from studio.review.store.content import working_hashes
from studio.review.store.records import Submission, Version

_WRITTEN_BY_GIT = re.compile(rb"\d+ ([0-9a-f]{40}) 0\t([^\0]+)\0  ctime: .*\n  mtime: ([1-9]\d*):(\d+)")
"""An entry of `git ls-files --debug` with a time, which git notes only on seeing those bytes in the folder."""


class FolderOrigin:
    """Where the files in a working folder came from.

    Git's HEAD says nothing of that, since `git reset` moves it and leaves the files. Nor does this computer's memory
    settle it, since `git checkout` or a file manager can put any ladder in the folder.
    """

    def __init__(self, graph: VersionGraph, folder: Path, me: str) -> None:
        self.graph = graph
        self.folder = folder
        self.me = me

    def holds(self, remembered: set[str], wanted: Collection[str]) -> set[str]:
        """The versions whose edits are in the folder, given those that were when it was last looked at."""
        graph = self.graph
        held = graph.lineage(remembered)
        heads = [graph.versions[id] for id in graph.newest(held)]
        was_sent = any(isinstance(graph.versions.get(id), Submission) for id in held)
        if heads and not any(self._continues(version, was_sent) for version in heads):
            held, heads = set(), []
        if held and all(graph.related([id], held) for id in wanted):
            return held
        strangers = [version for id, version in graph.versions.items() if held.isdisjoint(graph.lineage([id]))]
        if not any(map(self.resembles, heads)) and (copied := self._copied_from(strangers)):
            return graph.lineage(copied)
        # Two people who were handed the same files may each have backed them up.
        digests = {self._digest, *(graph.versions[id].digest for id in held & graph.versions.keys())}
        return graph.lineage([*held, *(version.id for version in strangers if version.digest in digests)])

    def resembles(self, version: Version) -> bool:
        """Whether the folder is plainly the same ladder as a version, although no history links the two."""
        return self._shares_an_author(version) and self._keeps_most(version) and self._keeps_material(version)

    def rolled_back(self, holds: set[str], since_ns: int) -> list[Conflict]:
        """The files that git has lately put back to an old version, and that so lack someone else's edits.

        The local branch falls behind, so `git stash` and `git reset --hard` do that to someone who only meant to set
        their own edits aside. Git's index looks the same after an edit was taken back by hand, so they are asked.
        """
        graph, conflicts = self.graph, []
        heads = graph.newest(holds)
        for name, (blob, at_ns) in self._written_by_git.items():
            # A file system's clock is coarse, and at a tie git may have come second.
            if at_ns < since_ns:
                continue
            expected = graph.file_in(heads, name)
            if (expected and expected.blob == blob) or self._hashes.get(name) == (expected and expected.sha256):
                continue
            files = {id: graph.file_in((id,), name) for id in graph.versions if id in holds}
            same = [id for id, file in files.items() if file and file.blob == blob]
            before = graph.lineage(same)
            others = [graph.versions[id].by for id in files if id not in before and graph.versions[id].by != self.me]
            if same and others:
                theirs = files[heads[-1]] if is_disputed(graph.repository, expected) else expected
                conflicts.append(Conflict(self.folder.name, name, others[-1], None, theirs))
        return conflicts

    def _continues(self, version: Version, was_sent: bool) -> bool:
        """Whether a folder that once held a version was edited since, however much, and not swapped for another."""
        if self._shares_an_author(version):
            by_the_same_people = self.me in _authors(version) or self._authors == _authors(version)
            # An early draft may change in every way.
            if by_the_same_people and (self._meta.title == version.title or not was_sent):
                return True
            if self._keeps_material(version):
                return True
        return self._keeps_most(version) and self._keeps_material(version)

    def _copied_from(self, versions: list[Version]) -> list[str]:
        """Of some versions, those that the folder is an exact copy of, or else that git put there before some edits."""
        if exact := [version.id for version in versions if version.digest == self._digest]:
            return exact
        written = {name: blob for name, (blob, _) in self._written_by_git.items()}
        found = []
        for version in versions:
            if written and (manifest := self.graph.manifest(version.id)):
                checked_out = written == {name: file.blob for name, file in manifest.files.items()}
                if checked_out and self._continues(version, was_sent=True):
                    found.append(version.id)
        return found

    def _shares_an_author(self, version: Version) -> bool:
        # A ladder.yaml that is in the middle of an edit may list nobody.
        return bool((self._authors or {self.me}) & _authors(version))

    def _keeps_most(self, version: Version) -> bool:
        manifest = self.graph.manifest(version.id)
        theirs = {file.sha256 for file in manifest.files.values()} if manifest else set()
        return 2 * len(theirs.intersection(self._hashes.values())) > len(theirs)

    def _keeps_material(self, version: Version) -> bool:
        """Whether any input or reference file is still there. Ladders made from one pattern share much else."""
        manifest = self.graph.manifest(version.id)
        files = manifest.files if manifest else {}
        theirs = {file.sha256 for name, file in files.items() if name.count("/") > 1 and file.size}
        return not theirs or not theirs.isdisjoint(self._hashes.values())

    @cached_property
    def _written_by_git(self) -> dict[str, tuple[str, int]]:
        """The files that git wrote or read here, each with the blob that it then was and its time in nanoseconds."""
        prefix = f"ladders/{self.folder.name}/"
        index = self.graph.repository.run("ls-files", "-z", "--stage", "--debug", "--", prefix, check=False).out
        return {
            name.decode(errors="replace").removeprefix(prefix): (blob.decode(), int(seconds) * 10**9 + int(nanoseconds))
            for blob, name, seconds, nanoseconds in _WRITTEN_BY_GIT.findall(index)
        }

    @cached_property
    def _meta(self) -> LadderMeta:
        return read_model(self.folder / "ladder.yaml", LadderMeta)[0]

    @cached_property
    def _authors(self) -> set[str]:
        return listed_authors(self._meta)

    @cached_property
    def _hashes(self) -> dict[str, str]:
        return working_hashes(self.folder)

    @cached_property
    def _digest(self) -> str:
        return digest_of_hashes(self._hashes)


def _authors(version: Version) -> set[str]:
    return set(version.authors) or {version.by}
