"""Which places of an answer the checklist reads, and which it leaves unguarded."""

from dataclasses import dataclass, field

from textual.content import Content

from studio.author.picking.answer import ReferenceAnswer
from studio.base.language import t
from studio.base.progress import Progress
from studio.evidence.document import Spot
from studio.ladder.ladder import Ladder
from studio.ladder.model import Criterion
from studio.prove.proof import Guard, Part
from studio.tui.shell.text import MUTED, Mark, line


def _plain(spot: Spot) -> Spot:
    """A value in data by its key alone, and a cell by its address alone."""
    return Spot(spot.file, key=spot.key) if spot.key is not None and spot.sheet is None else spot._replace(key=None)


@dataclass
class Guards:
    """The criteria that read each place, and the parts of the coverage map that no criterion guards."""

    read: dict[Spot, list[str]] = field(default_factory=dict)
    gaps: dict[Spot, Part] = field(default_factory=dict)
    visited: set[Spot] = field(default_factory=set)

    def survey(self, ladder: Ladder, number: int, progress: Progress) -> None:
        """Damage the answer, part by part, to find what no criterion notices."""
        from studio.prove.prove import coverage_of

        parts = coverage_of(ladder, number, progress)
        self.gaps = {_plain(part.spot): part for part in parts if part.guard in (Guard.UNGUARDED, Guard.PARTLY)}

    def next_gap(self) -> Spot | None:
        """The first unguarded place that has not been visited, starting over after the last."""
        if self.visited >= self.gaps.keys():
            self.visited.clear()
        spot = next((spot for spot in self.gaps if spot not in self.visited), None)
        self.visited |= {spot} if spot else set()
        return spot

    def note(self, answer: ReferenceAnswer, criteria: list[Criterion]) -> None:
        """Take in more criteria."""
        for spot, criterion in answer.read_by(criteria):
            for form in {_plain(spot), _plain(spot._replace(sheet=None)) if spot.key else _plain(spot)}:
                self.read.setdefault(form, []).append(criterion.name)
                self.gaps.pop(form, None)

    def marks(self, file: str) -> dict[Spot, Mark]:
        """The symbols for one file."""
        marks = {spot: Mark.GOOD for spot in self.read if spot.file == file}
        return marks | {spot: Mark.WARNING for spot in self.gaps if spot.file == file}

    def about(self, spot: Spot) -> Content:
        """What is known of a place."""
        spot = _plain(spot)
        if part := self.gaps.get(spot) or self.gaps.get(spot._replace(column=None)):
            if part.guard is Guard.PARTLY:
                return Mark.WARNING(
                    t("Only partly guarded. Unnoticed: {missed}", missed=", ".join(map(t, part.missed)))
                )
            return Mark.WARNING(t("Unguarded: it can be wrong, and no criterion notices."))
        if ids := self.read.get(spot):
            return Mark.GOOD(t("Read by {ids}", ids=", ".join(dict.fromkeys(ids[:20]))))
        return line(t("Enter picks a value. b makes a template, and u finds what is unguarded."), MUTED)
