"""Testing links that no file carries: a level is tried from one snapshot twice, with the memory kept and wiped.

The two tries differ in nothing else, so a mistake lower down the ladder cannot pass for a need of memory.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from math import comb

from studio.grade.verdict import Outcome
from studio.ladder.model import ReuseKind
from studio.run.record import Climb, Run
from studio.run.score import level_outcome, score

_CHANCE = 0.05


class LinkFinding(StrEnum):
    """What a test of a level's links showed."""

    HELPS = "memory helps"
    MAY_HELP = "memory may help; too few repeats to tell from luck"
    NO_HELP = "done as well without memory"
    UNTESTED = "untested: no try passed"


@dataclass(frozen=True)
class LinkTest:
    """What memory did for one level, over the repeats in which both tries were graded."""

    ladder: str
    level: int
    kinds: list[ReuseKind]
    pairs: int
    with_memory: int
    without: int
    chance: float
    """How often luck alone would favour memory this much: a one-sided exact sign test."""

    @property
    def finding(self) -> LinkFinding:
        """What the counts allow one to say, and no more."""
        if not self.with_memory and not self.without:
            return LinkFinding.UNTESTED
        if self.with_memory <= self.without:
            return LinkFinding.NO_HELP
        return LinkFinding.HELPS if self.chance < _CHANCE else LinkFinding.MAY_HELP


def _linked(run: Run, ladder: str) -> dict[int, list[ReuseKind]]:
    levels = list(enumerate(run.ladder(ladder).levels, 1))[run.rules.from_level :]
    kinds = {number: [kind for kind in level.reuses if kind != "data"] for number, level in levels}
    return {number: found for number, found in kinds.items() if found}


def _stored(run: Run, climb: Climb, level: int) -> Climb:
    fresh = Climb(ladder=climb.ladder, repeat=climb.repeat, levels=level, fork=level)
    return next((fork for fork in run.forks if fork.name == fresh.name), fresh)


def open_forks(run: Run, climb: Climb) -> Iterator[Climb]:
    """The tries without memory that a climb still needs. Each shares its attempts below, and ends at its level."""
    for level in filter(climb.at, _linked(run, climb.ladder)) if run.test_links else ():
        fork = _stored(run, climb, level)
        below = [attempt for attempt in climb.attempts if attempt.level < level]
        whole = fork.model_copy(update={"attempts": [*below, *fork.attempts]})
        result = score(whole, run.rules)
        if result.standing.open and result.resumable and not fork.stuck:
            yield whole


def own_part(fork: Climb) -> Climb:
    """A fork as it is stored, without the attempts that it shares."""
    return fork.model_copy(update={"attempts": fork.at(fork.levels)})


def link_tests(run: Run) -> list[LinkTest]:
    """The result for each level that declares a link other than data, in a run that tested them."""
    tests = []
    for info in run.ladders if run.test_links else ():
        climbs = [climb for climb in run.climbs if climb.ladder == info.id]
        for level, kinds in _linked(run, info.id).items():
            tries = [(level_outcome(each, level), level_outcome(_stored(run, each, level), level)) for each in climbs]
            pairs = [pair for pair in tries if set(pair) <= {Outcome.PASS, Outcome.FAIL}]
            both = pairs.count((Outcome.PASS, Outcome.PASS))
            won, lost = pairs.count((Outcome.PASS, Outcome.FAIL)), pairs.count((Outcome.FAIL, Outcome.PASS))
            chance = sum(comb(won + lost, n) for n in range(won, won + lost + 1)) / 2 ** (won + lost)
            tests.append(LinkTest(info.id, level, kinds, len(pairs), both + won, both + lost, chance))
    return tests
