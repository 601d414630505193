"""Deciding a typed criterion, and settling whose fault it is when a check cannot be made."""

from collections.abc import Callable
from itertools import combinations
from pkgutil import resolve_name
from typing import Any, Literal

from studio.base.language import t
from studio.evidence.document import Spot
from studio.evidence.errors import Ambiguous, BadCriterion, Faulty, NotFound, OnlyDetails, QueryFailed, Undecided
from studio.evidence.folder import Folder
from studio.evidence.values.reading import Doubt, Reading
from studio.grade.checks.context import CheckContext, CheckResult, LevelFolders
from studio.grade.faults import source_of
from studio.grade.stored_results import with_results_checked
from studio.ladder.kinds import Traits
from studio.ladder.model import Check, Criterion


def code_named(name: str) -> Any:
    """A function that the table of kinds names."""
    return resolve_name(f"studio.grade.checks.{name}")


_CHECKS: dict[Check, Callable[[CheckContext], CheckResult]] = {
    check: code_named(check.traits.decided_by) for check in Check if check.traits.decided_by
}
_CUSTOMARY = frozenset({Doubt.COMMA, Doubt.POINT, Doubt.LETTER, Doubt.SIGN, Doubt.DASH, Doubt.ZERO})
"""Doubts with a usual reading (a decimal point; credits negative). An answer that is right in it is simply right."""
_OF_LAYOUT = frozenset(
    {Doubt.TOTAL, Doubt.WORKING, Doubt.FILTERED, Doubt.UNSEEN, Doubt.HEADING, Doubt.ORDER, Doubt.COMMA, Doubt.POINT}
)
"""Doubts about how a file is laid out or written, on which the reference can show what its author meant."""
_MOST_DOUBTS = 5
"""Each doubles the readings that must be tried."""


def decide(criterion: Criterion, submission: Folder, folders: LevelFolders, spots: list[Spot] | None) -> CheckResult:
    """The ruling on a criterion that makes sense, adding the places read to `spots`.

    Raises `NotFound` where the evidence is not in a file that was read, and `Undecided` where code cannot tell.
    """
    traits = criterion.check.traits
    # What must not be said or changed must not be so out of view either.
    sees_all = traits.compares_with_start or (traits.forbids and traits.is_literal)
    usual = Reading(frozenset({Doubt.UNSEEN} if sees_all else ()))
    submission = with_results_checked(criterion, submission)
    first = _attempt(CheckContext(criterion, submission, folders, usual, spots))
    met = _is_met(first)
    doubts = [doubt for doubt in usual.doubts if not _is_settled(doubt, traits, met)]
    if len(doubts) > _MOST_DOUBTS:
        raise Ambiguous(" ".join(usual.doubts[doubt] for doubt in doubts))
    # The verdict is firm only if every other way of reading the doubtful values gives it too.
    for flipped in (frozenset(some) for size in range(len(doubts)) for some in combinations(doubts, size + 1)):
        reading = Reading(usual.flipped | flipped)
        other = _attempt(CheckContext(criterion, submission, folders, reading))
        if _is_met(other) == met:
            continue
        authors = _authors_side(criterion, folders, usual, flipped)
        if authors == "other":
            first = _attempt(CheckContext(criterion, submission, folders, reading, spots))
            break
        if authors is None and Doubt.UNSEEN not in flipped:
            raise Ambiguous(" ".join(message for doubt, message in usual.doubts.items() if doubt in flipped))
    if isinstance(first, NotFound):
        raise first
    return first


def _authors_side(
    criterion: Criterion, folders: LevelFolders, usual: Reading, flipped: frozenset[Doubt]
) -> Literal["usual", "other"] | None:
    """Where the reference raises the very same doubts and is right in only one reading, that is the author's."""
    if not flipped <= _OF_LAYOUT or criterion.check.traits.compares_with_start:
        return None
    own, other = Reading(usual.flipped), Reading(usual.flipped | flipped)
    try:
        met, met_otherwise = (
            _is_met(_attempt(CheckContext(criterion, folders.reference, folders, reading))) for reading in (own, other)
        )
    except Undecided:
        return None
    if met == met_otherwise or any(own.doubts.get(doubt) != usual.doubts[doubt] for doubt in flipped):
        return None
    return "usual" if met else "other"


def _is_met(attempt: CheckResult | NotFound) -> bool:
    return isinstance(attempt, CheckResult) and attempt.met


def _is_settled(doubt: Doubt, traits: Traits, met: bool) -> bool:
    """Whether the usual reading is enough. For a check that forbids something, so is finding that in it."""
    if doubt in (Doubt.FILTERED, Doubt.WORKING):
        return met and not traits.forbids
    if doubt not in _CUSTOMARY:
        return False
    if met and traits.forbids and traits.is_literal:
        # What must not be said would be, if '1.200' is 1200 or '5m' is five million.
        return doubt not in (Doubt.POINT, Doubt.LETTER)
    return met or traits.forbids


def _attempt(context: CheckContext) -> CheckResult | NotFound:
    check = _CHECKS[context.criterion.check]
    try:
        return _with_command(check, context) if context.locator.command else check(context)
    except NotFound as error:
        return error
    except OnlyDetails as error:
        return NotFound(error.message)
    except QueryFailed as error:
        _require_queries_run_on_reference(context)
        return CheckResult(False, error.message)
    except Faulty as error:
        return CheckResult(False, error.message)


def _require_queries_run_on_reference(context: CheckContext) -> None:
    folders = context.folders
    for locator in (context.locator, source_of(context.criterion)):
        if locator and locator.query and locator.at != "inputs":
            try:
                context.find(locator, folder=folders.reference if locator.at == "end" else folders.reference_start)
            except QueryFailed as error:
                raise BadCriterion(t("{reason} It fails on the reference too.", reason=error.message)) from None
            except Faulty:
                continue


def _with_command(check: Callable[[CheckContext], CheckResult], context: CheckContext) -> CheckResult:
    """A command must exit 0, unless it does not on the reference either while printing the right thing (`grep -c`)."""
    from studio.grade.commands import last_words, said_no

    folders, command = context.folders, context.locator.command or ""
    result = folders.commands.run(command, context.folder(context.locator))
    if result.ok:
        return check(context)
    on_reference = context.on_reference()
    own = folders.commands.run(command, on_reference.folder(context.locator))
    if not own.ok:
        must_succeed = context.criterion.check.traits.needs_command
        if must_succeed or not said_no(own) or not check(on_reference).met:
            raise BadCriterion(t("The command fails on the reference too: it {ending}", ending=last_words(own)))
        if result.status == own.status and said_no(result):
            return check(context)
    return CheckResult(False, t("The command {ending}", ending=last_words(result)))
