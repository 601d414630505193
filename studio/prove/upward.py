"""Carrying unnoticed damage up the ladder, to find a gate that lets through what dooms a later level."""

from collections.abc import Collection, Sequence

from studio.evidence.document import Document
from studio.evidence.folder import APP
from studio.ladder.model import Check
from studio.prove import rules
from studio.prove.bench import Bench
from studio.prove.damage import Probe, Survey
from studio.prove.harm import Harm
from studio.prove.saving import can_save
from studio.prove.scripts import fails, patience, why_failed
from studio.prove.stage import Run, Script
from studio.run.agents.scripted import Reference
from studio.run.protocol import Agent

_MOST_CLIMBS = 24
_PREFERRED = (
    Harm.OFF,
    Harm.OTHER,
    Harm.SIGN,
    Harm.SCALE,
    Harm.POINTS,
    Harm.SLIGHT,
    Harm.NEAR,
    Harm.DROPPED,
    Harm.BLANK,
)


def carry_upward(bench: Bench, survey: Survey, later: Bench, solved: Run | None, uses: Collection[str]) -> None:
    """Hand in a file with all its unnoticed damage, and climb to a later level. If that fails, find one cause."""
    name = survey.name
    if name.startswith(APP) or survey.hollow or later.start.tree.get(name) != bench.level.reference.get(name):
        return
    # Without a script, only a criterion that holds this very file to a fixed value can be shown to fail.
    checked = any(
        name in (w.files or ()) and not w.criterion.expected_from and w.criterion.check is not Check.UNCHANGED
        for w in later.watches
    )
    if not (checked or (solved and name in uses)) or not survey.document or not can_save(survey.document):
        return
    unnoticed = [
        probe for probe in survey.probes if not probe.doubtful and any(harm in probe.missed for harm in _PREFERRED)
    ]
    carrier = _Carrier(bench, later, survey.document, solved)
    for kind in ("value", "row"):
        # Rows are dropped from the last, so that the others keep their places.
        probes = [probe for probe in reversed(unnoticed) if probe.piece.kind == kind]
        if probes and (found := carrier.culprit(probes)):
            _report(bench, later, *found)
            return


class _Carrier:
    def __init__(self, bench: Bench, later: Bench, document: Document, solved: Run | None) -> None:
        self.bench, self.later, self.document, self.solved = bench, later, document, solved
        self.climbs = 0

    def culprit(self, probes: Sequence[Probe]) -> tuple[Probe, Run] | None:
        """One damage that passes its own level and fails the later one, found by halving."""
        gate, run = self._climb(probes)
        if run is None or not fails(self.later, run):
            return None
        if len(probes) == 1:
            _, control = self._climb([])
            passed = gate and not self.bench.unmet_in(gate)
            return (probes[0], run) if passed and control and not fails(self.later, control) else None
        half = len(probes) // 2
        return self.culprit(probes[half:]) or self.culprit(probes[:half])

    def _climb(self, probes: Sequence[Probe]) -> tuple[Run | None, Run | None]:
        self.climbs += 1
        if self.climbs > _MOST_CLIMBS:
            return None, None
        document, level, last = self.document, self.bench.level, self.later.level.number
        for probe in probes:
            document = probe.piece.put(document, probe.missed[_harm(probe)])
        damaged = self.bench.stage.saved(document, level.reference[document.name])
        agents: dict[int, Agent] = {
            level.number: Reference({level.number: {**level.reference, document.name: damaged}})
        }
        if self.solved:
            agents[last] = Script(seconds=patience(self.solved))
        runs = self.bench.stage.climb(level.number, last, agents).runs
        return runs.get(level.number), runs.get(last)


def _harm(probe: Probe) -> Harm:
    return next(harm for harm in _PREFERRED if harm in probe.missed)


def _report(bench: Bench, later: Bench, probe: Probe, run: Run) -> None:
    harm, number = _harm(probe), later.level.number
    wrong = probe.missed[harm].text
    why = why_failed(later, run)
    en, zh = (f"is '{wrong}'", f"写成“{wrong}”") if wrong else ("is missing", "缺失")
    bench.hits.append(
        rules.LEAKY_GATE.hit(
            bench.place(probe.piece.spot.file),
            f"This level passes when {probe.piece} {en}, and level {number} then fails. {why}",
            f"{probe.piece} {zh}时这一级仍能通过，而第 {number} 级会因此失败。{why}",
        )
    )
