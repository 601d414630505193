"""What the two gates said, as notes: verdicts, the first gate's findings and comments."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from studio.check.rules.setting import NEAR_COPY
from studio.ladder.ladder import Ladder
from studio.tui.editing.auditing import audit_note
from studio.tui.editing.notes.note import Note, Response, applied, note_of, suggested
from studio.tui.editing.places import Place, Tab, place_of
from studio.tui.shell.text import Mark
from studio.tui.shell.words import t

if TYPE_CHECKING:
    from studio.review.reviewing.comments import Thread
    from studio.tui.editing.desk import Desk

_OVER = ("promoted", "released", "retired")


def feedback_notes(desk: "Desk") -> Iterator[Note]:
    """What stopped the last sending, and until the ladder is published, what was said of it."""
    team, ladder = desk.team, desk.draft.ladder
    yield from (note_of(ladder, finding, t("when sending")) for finding in team.refused)
    if (feedback := team.feedback) is None or team.stage in _OVER:
        return
    for verdict in feedback.verdicts:
        mark, words = (Mark.GOOD, t("Approved")) if verdict.approve else (Mark.TURN, t("Returned"))
        yield Note(mark, Place(Tab.READY), f"{words}: {verdict.message}".rstrip(": "), source=verdict.by)
    for point in feedback.points:
        finding = point.finding
        if point.fault and point.dispute:
            hint = t("Disputed: {reason}", reason=point.dispute.reason)
            yield replace(note_of(ladder, finding, t("audit")), mark=Mark.NOTE, hint=hint)
        elif point.fault:
            note = audit_note(desk, point.fault, t("audit"))
            more = {Response.DISPUTE: partial(team.dispute, point.fault.id)} if point.can_dispute else {}
            yield replace(note, responses={**note.responses, **more})
        # The rules run live, and a proof made here is newer than the gate's.
        elif finding.rule == NEAR_COPY.name or (finding not in feedback.report.checked and not desk.draft.proof):
            yield note_of(ladder, finding, t("first gate"))
    yield from (_comment_note(desk, thread) for thread in feedback.threads)


def _comment_note(desk: "Desk", thread: "Thread") -> Note:
    team, opening, suggestion = desk.team, thread.opening, thread.opening.suggestion
    place = _place(desk.draft.ladder, thread)
    taken = _is_taken(thread, desk.draft.get(thread.place.file or "", place.path))
    said = [suggested(suggestion.old, suggestion.new)] if suggestion else []
    said += [f"{each.by}: {each.text}" for each in thread.replies if each.text]
    responses: dict[Response, Callable[[], Any]] = {Response.REPLY: partial(team.reply, thread)}
    if not thread.resolved:
        responses[Response.RESOLVE] = partial(team.resolve, thread)
        if suggestion and not taken:
            responses[Response.APPLY] = partial(_apply, desk, thread)
    mark = Mark.GOOD if thread.resolved else Mark.NOTE if taken or thread.last.by == team.me else Mark.TURN
    state = t("resolved") if thread.resolved else t("applied") if taken else ""
    return Note(
        mark, place, opening.text, "\n".join(said), " · ".join(filter(None, [opening.by, state])), responses=responses
    )


def _place(ladder: Ladder, thread: "Thread") -> Place:
    where, suggestion = thread.place, thread.opening.suggestion
    # Any criterion's path will do, since it is looked for by its id.
    record = ("sections", 0, "criteria", 0) if where.criterion else ()
    place = place_of(ladder, None, where.criterion, where.file, (*record, *filter(None, [where.field])))
    if suggestion and place.line and place.level:
        before, found, _ = ladder.level(place.level).brief.partition(suggestion.old or "\0")
        return replace(place, line=before.count("\n") + 1 if found else 1)
    return place


def _is_taken(thread: "Thread", now: object) -> bool:
    """Whether the draft's value says what a comment suggested."""
    from studio.review.diff import shown

    if (suggestion := thread.opening.suggestion) is None:
        return False
    old, new = suggestion.old, suggestion.new
    if thread.place.field:
        return (shown(now) or "") == new
    return isinstance(now, str) and new in now and (old in new or old not in now)


def _apply(desk: "Desk", thread: "Thread") -> None:
    from studio.review.reviewing.comments import apply_suggestion

    apply_suggestion(desk.draft.editor, thread)
    applied(desk)
