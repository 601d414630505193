"""Gathering what the rules, the last proof and the team say about a draft."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from studio.author.drafting.draft import Draft
from studio.check.rules.criteria import lacking
from studio.check.settle import settle
from studio.ladder.finding import Finding
from studio.tui.editing.auditing import audit_note
from studio.tui.editing.notes.feedback import feedback_notes
from studio.tui.editing.notes.note import Note, Response, note_of
from studio.tui.editing.places import Place, Tab, place_of
from studio.tui.shell.text import Mark
from studio.tui.shell.words import t

if TYPE_CHECKING:
    from studio.tui.editing.desk import Desk


def notes_on(desk: "Desk") -> list[Note]:
    """Everything that is said, in the order of the levels."""
    notes = [
        *desk.clashes.notes(),
        *feedback_notes(desk),
        *(_rule_note(desk, finding) for finding in desk.draft.findings),
        *_stale_notes(desk),
        *(audit_note(desk, fault, t("your own audit")) for fault in desk.checks.rehearsed),
        *_proof_notes(desk.draft),
    ]
    return sorted(notes, key=lambda note: note.place.level or 0)


def _rule_note(desk: "Desk", finding: Finding) -> Note:
    note = note_of(desk.draft.ladder, finding)
    if finding.rule != "incomplete-criteria" or not note.place.level:
        return note
    fill_in = partial(_on_checklist, desk, note.place.level, "fill_missing")
    return replace(
        note, hint=t("On the checklist, ^G goes through them one by one."), responses={Response.OPEN: fill_in}
    )


def _stale_notes(desk: "Desk") -> Iterator[Note]:
    for level in desk.draft.ladder.levels:
        failed = {each.item.criterion.id: each for each in desk.checks.stale.get(level.number, ())}
        update = {Response.APPLY: partial(_on_checklist, desk, level.number, "update_expected")}
        for item in level.items() if failed else ():
            stale = failed.get(item.criterion.id)
            if stale and stale.item.criterion == item.criterion and not lacking(item.criterion):
                hint = t("Apply, in the list of problems, updates the expected value.") if stale.now else ""
                place = Place(Tab.CHECKLIST, level.number, (*item.path, "expected"))
                text = t("Your own answer does not meet this. {reason}", reason=stale.reason)
                yield Note(Mark.WARNING, place, text, hint, responses=update if stale.now else {})


def _proof_notes(draft: Draft) -> Iterator[Note]:
    if not (proof := draft.proof):
        return
    ladder, source = draft.ladder, t("proof") if draft.fresh_proof else t("earlier proof")
    yield from (note_of(ladder, each, source) for each in settle(proof.findings, ladder, draft.policy))
    for each in proof.unproved:
        place = place_of(ladder, each.level, next(iter(each.criteria), None))
        yield Note(Mark.UNKNOWN, place, t("Not tested: {what}", what=each.what), each.why, source)


def _on_checklist(desk: "Desk", level: int, action: str) -> None:
    """Go to a level's checklist and do one of its actions."""
    desk.go(Place(Tab.CHECKLIST, level))
    desk.call_later(desk.studio.attempt, lambda: getattr(desk.page, action)())
