"""The reference passes: graded as it stands, by climbing and from the middle, with formulas that are up to date."""

from collections.abc import Sequence

from studio.base.language import later, t
from studio.base.retell import retell
from studio.evidence.errors import EvidenceError
from studio.evidence.formats.known import format_of
from studio.prove import rules
from studio.prove.engine.context import ProofContext
from studio.prove.engine.tester import Tester, document_in
from studio.prove.engine.tracker import Tracker, needs_of
from studio.prove.proof import Needs


def prove_reference(tester: Tester) -> None:
    """The reference meets every criterion that can be decided here."""
    notes = tester.notes
    for at, name in enumerate(tester.level.spec.deliverables):
        if not tester.reference.fitting(name):
            message = t("Your answer has no {name}.", name=name)
            notes.report(rules.REFERENCE_FAILS, tester.scope.spec("deliverables", at), message)
    waiting: dict[Needs, list[Tracker]] = {}
    for tracker in tester.trackers:
        reason = tracker.grade.reason
        if tracker.fails_reference:
            message = t("Your own answer does not meet this. {reason}", reason=reason)
            notes.report(rules.REFERENCE_FAILS, tracker.entry.at(), message, sure=not tracker.criterion.advisory)
        elif not tracker.met:
            waiting.setdefault(needs_of(tracker.grade), []).append(tracker)
    for needs, trackers in waiting.items():
        if needs == "judge" and not tester.context.judge:
            why = t("No judge is set. Name a model with --judge.")
        elif needs == "sandbox":
            why = t("Their commands need a sandbox. `studio doctor` says how to get one.")
        else:
            why = retell(trackers[0].grade.reason)
        what = t("The reference meets the criteria that code did not decide, and wrong answers do not")
        notes.cannot_prove(what, why, needs, trackers)
    decided = all(tracker.met or tracker.criterion.advisory for tracker in tester.trackers)
    if decided and not notes.reported(rules.REFERENCE_FAILS, rules.UNSTEADY_JUDGE):
        notes.shown.append(t("The reference passes."))


def prove_climb(context: ProofContext, testers: Sequence[Tester]) -> None:
    """Through the runner, the reference gets the same verdicts by climbing as by starting at each level."""
    whole = context.climb(1, len(testers))
    for tester in testers:
        number = tester.level.number
        middle = context.climb(number, number) if number > 1 else whole
        climbed, started = whole.runs.get(number), middle.runs.get(number)
        if climbed is None or started is None:
            why = whole.halted or middle.halted
            tester.notes.cannot_prove(t("The reference passes through the runner"), why, "repair")
            continue
        failures = {
            later("Run by climbing, the reference fails. {reason}"): tester.unmet_in(climbed),
            later("Run from the middle, the reference fails. {reason}"): tester.unmet_in(started),
        }
        rule = rules.REFERENCE_FAILS if all(failures.values()) else rules.MIDDLE_DIFFERS
        for message, unmet in failures.items():
            for tracker, grade in unmet.items():
                tester.notes.report(rule, tracker.entry.at(), t(message, reason=retell(grade.reason)))
        if not any(failures.values()) and number > 1:
            tester.notes.shown.append(t("The reference gets the same verdicts by climbing as from the middle."))


def prove_formulas(tester: Tester) -> None:
    """A reference workbook shows what its formulas give."""
    for name, path in tester.level.reference.items():
        if format_of(name).formulas != "calculable":
            continue
        from studio.evidence.formats.workbooks.formulas import stale_results
        from studio.evidence.formats.workbooks.xlsx import has_unchecked_results

        # A deliverable is read anyway, and tells whether there is a reason to read it again.
        document = document_in(tester.reference, name) if name in tester.deliverables else None
        if document and not has_unchecked_results(document):
            continue
        try:
            stale = stale_results(path, name)
        except EvidenceError as error:
            what = t("The stored results in {name} are up to date", name=name)
            tester.notes.cannot_prove(what, error.message, "format")
            continue
        if stale:
            spot, formula, stored, fresh, _ = next((each for each in stale if each.sure), stale[0])
            words = later("{spot} shows {stored}, but its formula {formula} gives {fresh}.")
            message = t(words, spot=spot, stored=stored, formula=formula, fresh=fresh)
            if len(stale) > 1:
                message += " " + t("In all, {n} cells are out of date.", n=f"{len(stale):,}")
            tester.notes.report(rules.STALE_FORMULA, tester.place(name), message, sure=any(each.sure for each in stale))
