"""Damaging the reference, whole and piece by piece, to map what the checklist guards, and reporting the gaps."""

import io
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from studio.base.language import later, t
from studio.base.text import shorten
from studio.check.rule import some
from studio.evidence.document import BLANK, Cell, Document, Spot
from studio.evidence.folder import APP, Folder
from studio.grade.verdict import Outcome
from studio.ladder.kinds import Expects
from studio.prove import rules
from studio.prove.damage.documents import emptied, with_wrong_figures
from studio.prove.damage.pieces import AnswerPiece, Splitter, app_pieces, is_code
from studio.prove.damage.values import Mistake, number_in
from studio.prove.engine.tester import Tester, document_in
from studio.prove.engine.tracker import GatingResult, Tracker
from studio.prove.proof import Guard, Part
from studio.prove.sample_folder import working_files

_BEYOND_A_NEAR_MISS = (Mistake.SLIGHT, Mistake.POINTS, Mistake.OFF)
"""What need not be tried on a number once a near miss was noticed."""
_FINE = (Mistake.NEAR, Mistake.SLIGHT, Mistake.POINTS)
"""These measure how closely a criterion holds its own value. In a large sheet, only such values are given them."""


@dataclass
class Probe:
    """One piece, and what came of damaging it."""

    piece: AnswerPiece
    noticed_by: dict[Tracker, None] = field(default_factory=dict)
    missed: dict[Mistake, Cell] = field(default_factory=dict)
    """Each damage that passed, with the wrong value."""
    doubtful: bool = False
    """Whether a criterion that did not run might notice what the others missed."""

    @property
    def plain_misses(self) -> list[Mistake]:
        """What passed although no tolerance could excuse it. A blank does for a zero, and words may trade places."""
        excused = {Mistake.NEAR, Mistake.SLIGHT}
        if number_in(self.piece.cell) == 0:
            excused.add(Mistake.BLANK)
        if not self.piece.figure:
            excused.add(Mistake.SWAP)
        return [mistake for mistake in self.missed if mistake not in excused]

    @property
    def guard(self) -> Guard:
        if self.noticed_by and not self.plain_misses:
            return Guard.GUARDED
        if self.doubtful:
            return Guard.UNKNOWN
        return Guard.PARTLY if self.noticed_by else Guard.UNGUARDED

    @property
    def exposed(self) -> bool:
        """Whether it can certainly be wrong in an answer that passes."""
        return self.guard in (Guard.PARTLY, Guard.UNGUARDED)


@dataclass
class FileMap:
    """What the checklist notices of one file or app."""

    name: str
    document: Document | None
    dropped: GatingResult
    """The verdicts without it."""
    emptied: GatingResult
    probes: list[Probe] = field(default_factory=list)

    @property
    def may_be_empty(self) -> bool:
        """Whether the level passes with nothing in it."""
        return self.dropped.passes or self.emptied.passes

    @property
    def guard(self) -> Guard:
        """Whether it is noticed when the whole of it is gone, and when it is empty."""
        if not all(result.passes or result.failed for result in (self.dropped, self.emptied)):
            return Guard.UNKNOWN
        if self.dropped.passes:
            return Guard.UNGUARDED
        return Guard.PARTLY if self.emptied.passes else Guard.GUARDED

    def parts(self) -> Iterator[Part]:
        """Its entries on the coverage map."""
        file, app = self.name.removeprefix(APP), self.name.startswith(APP)
        results = {Mistake.DROPPED: self.dropped, Mistake.EMPTIED: self.emptied}
        yield Part(
            file=file,
            kind="app" if app else "file",
            label=file,
            guard=self.guard,
            criteria=[tracker.criterion.id for tracker in self.dropped.failed],
            missed=[mistake for mistake, result in results.items() if result.passes],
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
                criteria=[tracker.criterion.id for tracker in probe.noticed_by],
                missed=list(probe.missed),
            )


LadderMap = Mapping[int, Mapping[str, FileMap]]
"""By level, and then by file or app."""


def damage_whole(tester: Tester) -> dict[str, FileMap]:
    """Drop and empty each deliverable, and undo all that was done in each app."""
    working = set(working_files(tester.grader))
    graded = [name for name in tester.level.reference if name not in working]
    maps = {}
    for name in dict.fromkeys([*tester.deliverables, *graded, *tester.changed_apps]):
        document = document_in(tester.reference, name)
        if name.startswith(APP) and (undone := document_in(tester.start, name)):
            damage = t("{name}: nothing done", name=name)
            dropped = tester.grade(tester.reference.replacing(name, undone), [name], damage=damage)
        else:
            # Anything fails without its file, so no damage is named that would count as a catch.
            dropped = tester.grade(tester.reference.replacing(name, None), [name])
            tester.damaged += 1
        wrong = with_wrong_figures(document) if document and not is_code(document) else None
        if wrong and wrong != document:
            folder = tester.reference.replacing(name, wrong)
            tester.grade(folder, [name], damage=t("{name}: every figure wrong", name=name), costly=True)
        empty = _empty_answer(tester, name, document)
        result = tester.grade(empty, [name], damage=t("{name}: emptied", name=name), costly=True, should=Outcome.FAIL)
        maps[name] = FileMap(name, document, dropped, result)
    return maps


def _empty_answer(tester: Tester, name: str, document: Document | None) -> Folder:
    """The reference with a file that opens and says nothing, as far as we can make one."""
    if document and document.kind != "image":
        return tester.reference.replacing(name, emptied(document))
    content = io.BytesIO(b"n/a")
    if document and document.path:
        from PIL import Image

        with Image.open(document.path) as picture:
            Image.new(picture.mode, picture.size, "white").save(content, picture.format)
    return tester.with_files({name: tester.context.new_file(content.getvalue())})


def damage_pieces(tester: Tester, file_map: FileMap) -> None:
    """Damage each row, value and passage of a file in turn."""
    name, document = file_map.name, file_map.document
    if document is None:
        if not file_map.may_be_empty:
            what = t("Damage inside {file} is noticed", file=name)
            tester.notes.cannot_prove(what, t("Its format cannot be read."), "format")
        return
    trackers = [tracker for tracker in tester.trackers if tracker.reads(name)]
    before = document_in(tester.start, name) if name in tester.start.tree or name.startswith(APP) else None
    pinned = [tracker.spots[0] for tracker in trackers if tracker.spots and tracker.spots[0].file == name]
    splitter = Splitter(document, pinned, before)
    prober = _Prober(tester, document, trackers)
    file_map.probes = [prober.probe(piece) for piece in _pieces(tester, splitter)]
    for where, share in splitter.sampled:
        what = t("Damage to every part of {where} is noticed", where=where)
        tester.notes.cannot_prove(what, t("{share} were tried.", share=share), "budget")


def _pieces(tester: Tester, splitter: Splitter) -> Iterable[AnswerPiece]:
    if not splitter.document.name.startswith(APP) or splitter.before is None:
        return splitter.pieces()
    from studio.apps.define import load_apps

    app = load_apps(tester.context.ladder)[splitter.document.name.removeprefix(APP)]
    return app_pieces(app, splitter, splitter.before)


@dataclass
class _Prober:
    """Damages the pieces of one document."""

    tester: Tester
    document: Document
    trackers: list[Tracker]
    """The criteria that read it."""
    settled: set[Hashable] = field(default_factory=set)
    """Columns in which every damage to one value had the same fate. In the others, the least damage is then enough."""

    def probe(self, piece: AnswerPiece) -> Probe:
        probe, spot = Probe(piece), piece.spot
        readers = [each for each in self.trackers if each.in_memory and each.reads(spot.file, spot.sheet)]
        aimed = [each for each in readers if each.aims_at(spot)]
        self._try_mistakes(probe, aimed, [each for each in readers if each not in aimed])
        if probe.guard is not Guard.GUARDED:
            self._ask_the_rest(probe, matters=piece.figure or bool(aimed))
        return probe

    def _try_mistakes(self, probe: Probe, aimed: list[Tracker], others: list[Tracker]) -> None:
        """Show each mistake to the criteria that are aimed at the piece and, if they miss it, to the others."""
        piece, rounds, column = probe.piece, [aimed, others], None
        for mistake, wrong in piece.mistakes():
            near_miss_noticed = Mistake.NEAR not in probe.missed and not probe.doubtful
            if not aimed and not others:
                probe.missed[mistake] = wrong
            elif piece.heavy and not aimed and mistake in _FINE:
                continue
            elif not (near_miss_noticed and mistake in _BEYOND_A_NEAR_MISS):
                self._try(probe, mistake, wrong, piece.put(self.document, wrong), rounds)
            # Values count as one column only if the same criteria read them, and notice their first damage.
            column = column or (piece.column, tuple(aimed), tuple(probe.noticed_by))
            like_the_rest = piece.column and not piece.choices and column in self.settled
            if like_the_rest or (piece.heavy and probe.noticed_by):
                return
        if probe.guard is Guard.GUARDED and (swapped := piece.swap()):
            self._try(probe, Mistake.SWAP, BLANK, swapped, rounds)
        always_noticed = probe.noticed_by and not probe.missed
        unread = not probe.noticed_by and (piece.heavy or not piece.figure)
        if always_noticed or unread:
            self.settled.add(column)

    def _try(self, probe: Probe, mistake: Mistake, wrong: Cell, damaged: Document, rounds: list[list[Tracker]]) -> None:
        result = self.tester.grade_in_memory(damaged, rounds, f"{probe.piece}: {t(mistake)}")
        probe.noticed_by.update(dict.fromkeys(result.failed))
        if result.passes:
            probe.missed[mistake] = wrong
        elif not result.failed:
            probe.doubtful = True

    def _ask_the_rest(self, probe: Probe, *, matters: bool) -> None:
        """Commands and the judge are shown one plain damage that the other criteria let through, if it `matters`."""
        others = [tracker for tracker in self.trackers if not tracker.in_memory and not tracker.criterion.advisory]
        mistake = next((mistake for mistake in probe.plain_misses if mistake is not Mistake.SWAP), None)
        if others:
            probe.doubtful = True
        if matters and mistake and any(tracker.met for tracker in others):
            damaged = probe.piece.put(self.document, probe.missed[mistake])
            folder = self.tester.reference.replacing(damaged.name, damaged)
            result = self.tester.grade(folder, [damaged.name], damage=f"{probe.piece}: {t(mistake)}")
            probe.doubtful = not result.passes
            if result.failed:
                probe.noticed_by.update(dict.fromkeys(result.failed))
                probe.missed = {}


def report_gaps(tester: Tester, file_map: FileMap) -> None:
    """Note what is wrong with how one file or app is graded."""
    if file_map.may_be_empty:
        _report_whole(tester, file_map)
        return
    loose: dict[Tracker, Probe] = {}
    unguarded: dict[tuple[bool, str | None], list[AnswerPiece]] = {}
    for probe in file_map.probes:
        if not probe.plain_misses:
            continue
        piece = probe.piece
        has_one_right_value = piece.figure or (piece.kept and file_map.name.startswith(APP))
        if lax := next((tracker for tracker in tester.trackers if _lets_through(tracker, probe)), None):
            loose.setdefault(lax, probe)
        elif probe.exposed and has_one_right_value and not _excused(probe):
            unguarded.setdefault((piece.kept, piece.spot.sheet), []).append(piece)
    for tracker, probe in loose.items():
        _report_loose(tester, tracker, probe)
    for pieces in unguarded.values():
        _report_unguarded(tester, file_map.name, pieces)


def _report_whole(tester: Tester, file_map: FileMap) -> None:
    name = file_map.name.removeprefix(APP)
    if file_map.dropped.passes and file_map.name.startswith(APP):
        message = t("The level passes with nothing done in the app {name}.", name=name)
        tester.notes.report(rules.UNGRADED_WORK, tester.place(file_map.name), message)
    elif file_map.dropped.passes and name in tester.deliverables:
        message = t("The level passes without {name}.", name=name)
        all_typed = all(tracker.entry.typed for tracker in tester.trackers)
        tester.notes.report(rules.UNGRADED_WORK, tester.place(name), message, sure=all_typed)
    elif file_map.emptied.passes and file_map.dropped.failed:
        message = t("{name} passes with all its content taken out: only that it is there is checked.", name=name)
        tester.notes.report(rules.TOO_LOOSE, next(iter(file_map.dropped.failed)).entry.at(), message)


def _report_loose(tester: Tester, tracker: Tracker, probe: Probe) -> None:
    mistake = _unexcused(tracker, probe)[0]
    wrong, right = shorten(probe.missed[mistake].text, 30), shorten(probe.piece.cell.text, 30)
    words = later("{piece} passes as '{wrong}' instead of '{right}' ({mistake}).")
    message = t(words, piece=probe.piece, wrong=wrong, right=right, mistake=t(mistake))
    tester.notes.report(rules.TOO_LOOSE, tracker.entry.at(), message)


def _report_unguarded(tester: Tester, name: str, pieces: list[AnswerPiece]) -> None:
    """The pieces are of one sheet, and either all or none were there before the level."""
    where = str(Spot(name, pieces[0].spot.sheet)).removeprefix(APP)
    examples = some((str(piece).removeprefix(f"{where} › ") for piece in pieces), 3)
    if pieces[0].kept:
        rule = rules.COLLATERAL_DAMAGE
        words = later("In {where}, what was there before the level can be changed or lost unnoticed: {examples}")
    else:
        rule = rules.UNGUARDED_VALUE
        words = later("No criterion notices when these parts of {where} are wrong or missing ({n} in all): {examples}")
    tester.notes.report(rule, tester.place(name), t(words, where=where, n=f"{len(pieces):,}", examples=examples))


def _unexcused(tracker: Tracker, probe: Probe) -> list[Mistake]:
    """A range with two ends, or other right answers, is a choice that the author made in the open."""
    criterion, excused = tracker.criterion, {Mistake.SWAP, Mistake.DROPPED}
    if criterion.min and criterion.max:
        excused |= {Mistake.POINTS, Mistake.OFF}
    if criterion.absolute:
        excused.add(Mistake.SIGN)
    if criterion.also:
        excused |= {Mistake.SIGN, Mistake.SCALE, Mistake.OTHER}
    return [mistake for mistake in probe.plain_misses if mistake not in excused]


def _excused(probe: Probe) -> bool:
    own = [tracker for tracker in probe.noticed_by if _is_about(tracker, probe)]
    return any(not _unexcused(tracker, probe) for tracker in own)


def _is_about(tracker: Tracker, probe: Probe) -> bool:
    """Whether a criterion is there to check this very value, rather than a sum or a count that it is part of."""
    locator, traits, spot = tracker.entry.locator, tracker.entry.traits, probe.piece.spot
    if not tracker.in_memory or tracker.criterion.advisory or not traits.guards_value or probe.piece.kind != "value":
        return False
    if locator is None or locator.take or (locator.query and traits.expects is not Expects.ROWS):
        return False
    own = tracker.spots[0] if tracker.spots else None
    if own and (own.key or own.column is not None) and traits.expects is not Expects.ROWS:
        return (own.file, own.key) == (spot.file, spot.key) if spot.key else own == spot
    return traits.compares_figures and tracker in probe.noticed_by


def _lets_through(tracker: Tracker, probe: Probe) -> bool:
    alone = not probe.doubtful or tracker.entry.traits.compares_figures
    return alone and _is_about(tracker, probe) and bool(_unexcused(tracker, probe))
