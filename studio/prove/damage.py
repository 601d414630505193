"""Damaging the reference, whole and piece by piece, to map what the checklist guards."""

import io
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from studio.evidence.document import BLANK, Cell, Document
from studio.evidence.folder import APP, Folder
from studio.prove.alter import emptied, miscounted
from studio.prove.bench import Bench, Result, Watch, document_in, working_files
from studio.prove.harm import Harm, number_in
from studio.prove.parts import Anatomy, Piece, is_code
from studio.prove.proof import Guard, Part


@dataclass
class Probe:
    """One piece, and what came of damaging it."""

    piece: Piece
    noticed_by: dict[Watch, None] = field(default_factory=dict)
    missed: dict[Harm, Cell] = field(default_factory=dict)
    """Each damage that passed, with the wrong value."""
    doubtful: bool = False
    """Whether a criterion that did not run might notice what the others missed."""

    @property
    def plain_misses(self) -> list[Harm]:
        """What passed although no tolerance could excuse it. A blank does for a zero, and words may trade places."""
        excused = [Harm.BLANK] * (number_in(self.piece.cell) == 0) + [Harm.SWAP] * (not self.piece.figure)
        return [harm for harm in self.missed if harm.plain and harm not in excused]

    @property
    def guard(self) -> Guard:
        if self.noticed_by and not self.plain_misses:
            return Guard.GUARDED
        return Guard.UNKNOWN if self.doubtful else Guard.PARTLY if self.noticed_by else Guard.UNGUARDED

    @property
    def exposed(self) -> bool:
        """Whether it can certainly be wrong in an answer that passes."""
        return self.guard in (Guard.PARTLY, Guard.UNGUARDED)


@dataclass
class Survey:
    """What the checklist notices of one file or app."""

    name: str
    document: Document | None
    dropped: Result
    emptied: Result
    probes: list[Probe] = field(default_factory=list)

    @property
    def hollow(self) -> bool:
        """Whether it may hold nothing at all."""
        return self.dropped.passes or self.emptied.passes

    def parts(self) -> Iterator[Part]:
        """Its entries on the coverage map."""
        file, app = self.name.removeprefix(APP), self.name.startswith(APP)
        results = {Harm.DROPPED: self.dropped, Harm.EMPTIED: self.emptied}
        guard = Guard.UNGUARDED if self.dropped.passes else Guard.PARTLY if self.emptied.passes else Guard.GUARDED
        yield Part(
            file=file,
            kind="app" if app else "file",
            label=file,
            guard=guard if all(result.passes or result.failed for result in results.values()) else Guard.UNKNOWN,
            criteria=[watch.criterion.id for watch in self.dropped.failed],
            missed=[harm for harm, result in results.items() if result.passes],
        )
        for probe in self.probes:
            spot = probe.piece.spot
            heading = self.document.sections[spot.section].heading if self.document and spot.section is not None else ""
            yield Part(
                file=file,
                kind="app" if app else probe.piece.kind,
                sheet=(heading or None) if spot.sheet is None else spot.sheet,
                section=spot.section,
                row=None if spot.row is None else spot.row + 1,
                column=None if spot.column is None else spot.column + 1,
                key=list(spot.key) if spot.key else None,
                label=str(probe.piece),
                guard=probe.guard,
                criteria=[watch.criterion.id for watch in probe.noticed_by],
                missed=list(probe.missed),
            )


def damage_whole(bench: Bench) -> dict[str, Survey]:
    """Drop and empty each deliverable, and undo all that was done in each app."""
    working = set(working_files(bench.grader))
    graded = [name for name in bench.level.reference if name not in working]
    surveys = {}
    for name in dict.fromkeys([*bench.deliverables, *graded, *bench.changed_apps]):
        document = document_in(bench.reference, name)
        undone = document_in(bench.start, name) if name.startswith(APP) else None
        # Anything fails without its file, so that is not counted as a catch.
        dropped = bench.examine(
            bench.reference.replacing(name, undone), [name], damage=f"{name}: nothing done" if undone else ""
        )
        bench.damaged += not undone
        wrong = miscounted(document) if document and not is_code(document) else None
        if wrong and wrong != document:
            folder = bench.reference.replacing(name, wrong)
            bench.examine(folder, [name], damage=f"{name}: every figure wrong", costly=True)
        hollow = _hollow(bench, name, document)
        result = bench.examine(hollow, [name], damage=f"{name}: emptied", costly=True)
        surveys[name] = Survey(name, document, dropped, result)
    return surveys


def _hollow(bench: Bench, name: str, document: Document | None) -> Folder:
    """The reference with a file that opens and says nothing, as far as we can make one."""
    if document and document.kind != "image":
        return bench.reference.replacing(name, emptied(document))
    content = io.BytesIO(b"n/a")
    if document:
        from PIL import Image

        Image.new("RGB", (64, 64), "white").save(
            content, Image.registered_extensions()[PurePosixPath(name).suffix.lower()]
        )
    return bench.with_files({name: bench.stage.written(content.getvalue())})


def damage_pieces(bench: Bench, survey: Survey) -> None:
    """Damage each row, value and passage of a file in turn."""
    name, document = survey.name, survey.document
    if document is None:
        if not survey.hollow:
            bench.cannot_prove(f"Damage inside {name} is noticed", "Its format cannot be read.", "format")
        return
    watches = [watch for watch in bench.watches if watch.reads(name)]
    before = document_in(bench.start, name) if name in bench.start.tree or name.startswith(APP) else None
    anatomy = Anatomy(
        document, [watch.spots[0] for watch in watches if watch.spots and watch.spots[0].file == name], before
    )
    prober = _Prober(bench, document, watches)
    survey.probes = [prober.probe(piece) for piece in _pieces(bench, anatomy)]
    for where, taken, total in anatomy.sampled:
        bench.cannot_prove(
            f"Damage to every part of {where} is noticed", f"{taken:,} of {total:,} were tried.", "budget"
        )


def _pieces(bench: Bench, anatomy: Anatomy) -> Iterable[Piece]:
    if not anatomy.document.name.startswith(APP) or anatomy.before is None:
        return anatomy.pieces()
    from studio.apps.define import load_apps
    from studio.prove.changes import app_pieces

    return app_pieces(load_apps(bench.stage.ladder)[anatomy.document.name.removeprefix(APP)], anatomy, anatomy.before)


@dataclass
class _Prober:
    bench: Bench
    document: Document
    watches: list[Watch]
    settled: set[Hashable] = field(default_factory=set)
    """Columns in which every damage to one value had the same fate. In the others, the least damage is then enough."""

    def probe(self, piece: Piece) -> Probe:
        probe = Probe(piece)
        quick = [watch for watch in self.watches if watch.quick and watch.reads(piece.spot.file, piece.spot.sheet)]
        aimed = [watch for watch in quick if watch.aims_at(piece.spot)]
        rounds = [aimed, [watch for watch in quick if watch not in aimed]]
        key = None
        for harm, wrong in piece.harms():
            if not quick:
                probe.missed[harm] = wrong
            elif harm not in (Harm.SLIGHT, Harm.POINTS, Harm.OFF) or Harm.NEAR in probe.missed or probe.doubtful:
                self._try(probe, harm, wrong, piece.put(self.document, wrong), rounds)
            key = key or (piece.like, *aimed, None, *probe.noticed_by)
            if (piece.like and not piece.choices and key in self.settled) or (piece.heavy and probe.noticed_by):
                break
        else:
            if probe.guard is Guard.GUARDED and (swapped := piece.swap()):
                self._try(probe, Harm.SWAP, BLANK, swapped, rounds)
            if (probe.noticed_by and not probe.missed) or not (probe.noticed_by or piece.figure):
                self.settled.add(key)
        if probe.guard is not Guard.GUARDED:
            self._ask_the_rest(probe, matters=piece.figure or bool(aimed))
        return probe

    def _try(self, probe: Probe, harm: Harm, wrong: Cell, damaged: Document, rounds: list[list[Watch]]) -> None:
        result = self.bench.glance(damaged, rounds, f"{probe.piece}: {harm}")
        probe.noticed_by.update(dict.fromkeys(result.failed))
        probe.doubtful |= bool(result.undecided and not result.failed)
        if result.passes:
            probe.missed[harm] = wrong

    def _ask_the_rest(self, probe: Probe, *, matters: bool) -> None:
        """Commands and the judge are shown one plain damage that the quick criteria let through, if it `matters`."""
        others = [watch for watch in self.watches if not watch.quick and not watch.criterion.advisory]
        harm = next((harm for harm in probe.plain_misses if harm is not Harm.SWAP), None)
        probe.doubtful |= bool(others)
        if matters and harm and any(watch.sound for watch in others):
            damaged = probe.piece.put(self.document, probe.missed[harm])
            folder = self.bench.reference.replacing(damaged.name, damaged)
            result = self.bench.examine(folder, [damaged.name], damage=f"{probe.piece}: {harm}")
            probe.doubtful = not result.passes
            if result.failed:
                probe.noticed_by.update(dict.fromkeys(result.failed))
                probe.missed = {}
