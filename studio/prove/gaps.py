"""Saying what the coverage map means: work that is never graded, criteria that are too loose, values left unguarded."""

from collections.abc import Iterator

from studio.base.text import shorten
from studio.check.rule import Hit, some
from studio.evidence.document import Spot
from studio.evidence.folder import APP
from studio.ladder.model import Check
from studio.prove import rules
from studio.prove.bench import Bench, Watch
from studio.prove.damage import Probe, Survey
from studio.prove.harm import Harm
from studio.prove.parts import Piece

_EXACT = (Check.NUMBER, Check.DATE, Check.TABLE)
_OF_A_VALUE = (*_EXACT, Check.TEXT, Check.PATTERN, Check.EXISTS)


def gaps_in(bench: Bench, survey: Survey) -> Iterator[Hit]:
    """What is wrong with how one file or app is graded."""
    return _whole_hits(bench, survey) if survey.hollow else _piece_hits(bench, survey)


def _whole_hits(bench: Bench, survey: Survey) -> Iterator[Hit]:
    name = survey.name.removeprefix(APP)
    if survey.dropped.passes and survey.name.startswith(APP):
        yield rules.UNGRADED_WORK.hit(
            bench.place(survey.name),
            f"The level passes with nothing done in the app {name}.",
            f"不在应用 {name} 里做任何事也能通过这一级。",
        )
    elif survey.dropped.passes and name in bench.deliverables:
        yield rules.UNGRADED_WORK.hit(
            bench.place(name),
            f"The level passes without {name}.",
            f"没有 {name} 也能通过这一级。",
            sure=all(w.entry.typed for w in bench.watches),
        )
    elif survey.emptied.passes and survey.dropped.failed:
        yield rules.TOO_LOOSE.hit(
            next(iter(survey.dropped.failed)).entry.at(),
            f"{name} passes with all its content taken out: only that it is there is checked.",
            f"{name} 的内容全部清空也能通过：只检查了它是否存在。",
        )


def _piece_hits(bench: Bench, survey: Survey) -> Iterator[Hit]:
    loose: dict[Watch, Probe] = {}
    open_: dict[tuple[bool, str | None], list[Piece]] = {}
    app = survey.name.startswith(APP)
    for probe in (probe for probe in survey.probes if probe.plain_misses):
        piece = probe.piece
        if culprit := next((watch for watch in bench.watches if _lets_through(watch, probe)), None):
            loose.setdefault(culprit, probe)
        elif probe.exposed and (piece.figure or (app and piece.kept)) and not _excused(probe):
            open_.setdefault((piece.kept, piece.spot.sheet), []).append(piece)
    for watch, probe in loose.items():
        harm = _unexcused(watch, probe)[0]
        piece, wrong = probe.piece, shorten(probe.missed[harm].text, 30)
        right = shorten(probe.piece.cell.text, 30)
        yield rules.TOO_LOOSE.hit(
            watch.entry.at(),
            f"{piece} passes as '{wrong}' instead of '{right}' ({harm}).",
            f"{piece} 从“{right}”改成“{wrong}”仍能通过。",
        )
    for (kept, sheet), pieces in open_.items():
        where = str(Spot(survey.name, sheet)).removeprefix(APP)
        examples = some((str(piece).removeprefix(f"{where} › ") for piece in pieces), 3)
        if kept:
            yield rules.COLLATERAL_DAMAGE.hit(
                bench.place(survey.name),
                f"In {where}, what was there before the level can be changed or lost unnoticed: {examples}",
                f"{where} 中这一级开始前就有的内容被改动或丢失也不会被发现：{examples}",
            )
        else:
            yield rules.UNGUARDED_VALUE.hit(
                bench.place(survey.name),
                f"No criterion notices when these parts of {where} are wrong or missing ({len(pieces):,} in all): "
                f"{examples}",
                f"{where} 中有 {len(pieces):,} 处即使出错或缺失也没有评分项能发现：{examples}",
            )


def _unexcused(watch: Watch, probe: Probe) -> list[Harm]:
    """A range with two ends, or other right answers, is a choice that the author made in the open."""
    criterion, excused = watch.criterion, {Harm.SWAP, Harm.DROPPED}
    if criterion.min and criterion.max:
        excused |= {Harm.POINTS, Harm.OFF}
    if criterion.also:
        excused |= {Harm.SIGN, Harm.SCALE, Harm.OTHER}
    return [harm for harm in probe.plain_misses if harm not in excused]


def _excused(probe: Probe) -> bool:
    own = [watch for watch in probe.noticed_by if _is_about(watch, probe)]
    return any(not _unexcused(watch, probe) for watch in own)


def _is_about(watch: Watch, probe: Probe) -> bool:
    """Whether a criterion is there to check this very value, rather than a sum or a count that it is part of."""
    locator, check, spot = watch.entry.locator, watch.criterion.check, probe.piece.spot
    if not watch.quick or watch.criterion.advisory or check not in _OF_A_VALUE or probe.piece.kind != "value":
        return False
    if locator is None or locator.take or (locator.query and check is not Check.TABLE):
        return False
    own = watch.spots[0] if watch.spots else None
    if own and (own.key or own.column is not None) and check is not Check.TABLE:
        return (own.file, own.key) == (spot.file, spot.key) if spot.key else own == spot
    return check in _EXACT and watch in probe.noticed_by


def _lets_through(watch: Watch, probe: Probe) -> bool:
    alone = not probe.doubtful or watch.criterion.check in _EXACT
    return alone and _is_about(watch, probe) and bool(_unexcused(watch, probe))
