"""Deciding a typed criterion, and settling whose fault it is when a check cannot be made."""

from collections.abc import Callable
from itertools import combinations

from studio.evidence.document import Spot
from studio.evidence.errors import Ambiguous, BadCriterion, Faulty, NotFound, QueryFailed
from studio.evidence.folder import Folder
from studio.evidence.reading import Doubt, Reading
from studio.grade import presence, sets, table, values
from studio.grade.sense import source_of
from studio.grade.setting import Setting
from studio.grade.trial import Ruling, Trial
from studio.ladder.model import Check, Criterion

_CHECKS: dict[Check, Callable[[Trial], Ruling]] = {
    Check.NUMBER: values.number,
    Check.DATE: values.date,
    Check.TEXT: values.text,
    Check.CONTAINS: values.contains,
    Check.LACKS: values.lacks,
    Check.PATTERN: values.pattern,
    Check.SET: sets.set_,
    Check.TABLE: table.table,
    Check.EXISTS: presence.exists,
    Check.ABSENT: presence.absent,
    Check.UNCHANGED: presence.unchanged,
    Check.FORMULA: presence.formula,
    Check.SUCCEEDS: lambda trial: Ruling(True, "The command exited with status 0."),
}
_CUSTOMARY = frozenset({Doubt.DECIMAL, Doubt.SIGN, Doubt.DASH, Doubt.ZERO})
"""Doubts with a usual reading (a decimal point; credits negative). An answer that is right in it is simply right."""


def decide(criterion: Criterion, submission: Folder, setting: Setting, spots: list[Spot] | None) -> Ruling:
    """The ruling on a criterion that makes sense, adding the places read to `spots`.

    Raises `NotFound` where the evidence is not in a file that was read, and `Undecided` where code cannot tell.
    """
    usual = Reading()
    first = _attempt(Trial(criterion, submission, setting, usual, spots))
    met = isinstance(first, Ruling) and first.met
    # For `lacks` and `absent`, it is finding the value that the usual reading settles.
    found = met != (criterion.check in (Check.LACKS, Check.ABSENT))
    doubts = [doubt for doubt in usual.doubts if not (doubt in _CUSTOMARY and (met or found))]
    for flipped in (each for size in range(1, len(doubts) + 1) for each in combinations(doubts, size)):
        other = _attempt(Trial(criterion, submission, setting, Reading(frozenset(flipped))))
        if met != (isinstance(other, Ruling) and other.met):
            raise Ambiguous(" ".join(usual.doubts[doubt] for doubt in flipped))
    if isinstance(first, NotFound):
        raise first
    return first


def _attempt(trial: Trial) -> Ruling | NotFound:
    try:
        return _with_command(trial) if trial.locator.command else _CHECKS[trial.criterion.check](trial)
    except NotFound as error:
        return error
    except QueryFailed as error:
        _require_queries_run_on_reference(trial)
        return Ruling(False, error.message)
    except Faulty as error:
        return Ruling(False, error.message)


def _require_queries_run_on_reference(trial: Trial) -> None:
    setting = trial.setting
    for locator in (trial.locator, source_of(trial.criterion)):
        if locator and locator.query and locator.at != "inputs":
            try:
                trial.find(locator, folder=setting.reference if locator.at == "end" else setting.reference_start)
            except QueryFailed as error:
                raise BadCriterion(f"{error.message} It fails on the reference too.") from None
            except Faulty:
                continue


def _with_command(trial: Trial) -> Ruling:
    """A command must exit 0, unless it does not on the reference either while printing the right thing (`grep -c`)."""
    from studio.grade.commands import last_words

    setting, command, check = trial.setting, trial.locator.command or "", _CHECKS[trial.criterion.check]
    result = setting.commands.run(command, trial.folder(trial.locator))
    if result.ok:
        return check(trial)
    on_reference = Trial(trial.criterion, setting.reference, setting, Reading())
    model = setting.commands.run(command, on_reference.folder(trial.locator))
    if not model.ok:
        meant = trial.criterion.check is not Check.SUCCEEDS and not model.exceeded and not model.stderr.strip()
        if not (meant and check(on_reference).met):
            raise BadCriterion(f"The command fails on the reference too: it {last_words(model)}")
        if result.status == model.status and not result.exceeded and not result.stderr.strip():
            return check(trial)
    return Ruling(False, f"The command {last_words(result)}")
