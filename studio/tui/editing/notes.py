"""What the rules, the last proof and the team say about a draft, each thing as a note."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import TYPE_CHECKING

from studio.author.drafting.draft import Draft
from studio.author.drafting.unsaved import Typed
from studio.base.language import t, tn
from studio.base.settings import setting
from studio.check.rules.criteria import lacking
from studio.check.rules.evidence import BAD_CHECK, UNUSED_OPTION
from studio.check.rules.level import EMPTY_LEVEL
from studio.check.rules.setting import NEAR_COPY
from studio.check.settle import settle
from studio.ladder.finding import Finding
from studio.ladder.ladder import Ladder
from studio.ladder.model import Criterion
from studio.ladder.workspace import is_name
from studio.tui.editing.keeping import Checks
from studio.tui.editing.places import EditorPlace, Tab, WritingStep, next_step, place_of
from studio.tui.fields.help import in_screen_names
from studio.tui.fields.marks import SEVERITY_MARKS
from studio.tui.shell.jobs import quietly
from studio.tui.shell.text import Mark
from studio.tui.shell.workbench import Workbench

if TYPE_CHECKING:
    from studio.audit.record import AuditFault
    from studio.author.holding import HeldLevel
    from studio.review.reviewing.comments import Thread
    from studio.review.reviewing.feedback import Feedback


class ReviewStatus:
    """A draft's stage and feedback. Reading them needs git, so it runs in a job and is imported there."""

    def __init__(self, draft: Draft, app: Workbench) -> None:
        self.draft, self.app = draft, app
        self.id = draft.ladder.id
        self.stage, self.me = "draft", ""
        self.feedback: Feedback | None = None
        self.present = app.root is not None
        """Whether the ladder is in a team's workspace."""
        self.note_to_reviewers = ""
        """Kept for the next try, if sending fails."""
        self.refused: list[Finding] = []
        """What stopped the last attempt to send."""

    @property
    def why_not(self) -> str:
        """Why nothing can go to a team."""
        return "" if self.present else t("This ladder is not in a team's workspace.")

    async def read(self) -> None:
        """Read the stage and the feedback."""
        app = self.app

        def job() -> tuple[str, str, "Feedback"] | None:
            from studio.review.reviewing.feedback import feedback

            session = app.session
            named = session.has_team and is_name(self.id)
            if not named or self.draft.folder.resolve() != session.folder(self.id).resolve():
                return None
            return session.case(self.id).stage, session.me, feedback(session, self.id)

        found = await quietly(app, job) if app.root else None
        self.present = found is not None
        if found:
            self.stage, self.me, self.feedback = found


_NAMING_KEYS = (BAD_CHECK.name, UNUSED_OPTION.name)
_REFERENCE_FAILS = "reference-fails"
GRAVITY = (Mark.TURN, Mark.BAD, Mark.WARNING, Mark.UNKNOWN, Mark.NOTE, Mark.GOOD)


class Response(Enum):
    """What can be done about a note."""

    FILL_IN = auto()
    HOLD = auto()
    APPLY = auto()
    KEEP = auto()
    REPLY = auto()
    RESOLVE = auto()
    DISPUTE = auto()


@dataclass(frozen=True)
class Note:
    """One finding, comment or offer."""

    mark: Mark
    place: EditorPlace
    text: str
    hint: str = ""
    source: str = ""
    """Who says so, if not the rules."""
    responses: Collection[Response] = field(default=(), compare=False)
    # What it was made from, which is what a response acts on.
    finding: Finding | None = field(default=None, compare=False)
    fault: "AuditFault | None" = field(default=None, compare=False)
    thread: "Thread | None" = field(default=None, compare=False)
    clash: Typed | None = field(default=None, compare=False)

    @property
    def is_pressing(self) -> bool:
        """Whether it is an error or waits for an answer. That a level is still to be begun is only a step to take."""
        return self.mark in (Mark.TURN, Mark.BAD) and not (self.finding and self.finding.rule == EMPTY_LEVEL.name)


def note_of(ladder: Ladder, finding: Finding, source: str = "") -> Note:
    """A finding, at the place where its field is now."""
    place = place_of(ladder, finding.level, finding.criterion, finding.file, finding.field, finding.line)
    hint = t("Set aside: {reason}", reason=finding.set_aside) if finding.set_aside else finding.hint
    text = in_screen_names(finding.message) if finding.rule in _NAMING_KEYS else finding.message
    return Note(SEVERITY_MARKS[finding.severity], place, text, hint, source, finding=finding)


def next_up(ladder: Ladder, notes: Iterable[Note]) -> tuple[WritingStep | None, bool]:
    """The next step to take, and whether something must be mended. A finished level's errors come before the step."""
    step, pressing = next_step(ladder), [note for note in notes if note.is_pressing]
    if step and any(0 < (note.place.level or 0) < (step.place.level or 0) for note in pressing):
        step = None
    return step, bool(pressing)


def counted(notes: Iterable[Note]) -> dict[Mark, str]:
    """How many errors, warnings and comments there are, in words, for each kind that there is."""
    count = Counter(note.mark for note in notes)
    words = {
        Mark.BAD: tn(count[Mark.BAD], "{n} error", "{n} errors"),
        Mark.WARNING: tn(count[Mark.WARNING], "{n} warning", "{n} warnings"),
        Mark.TURN: tn(count[Mark.TURN], "{n} comment", "{n} comments"),
    }
    return {mark: text for mark, text in words.items() if count[mark]}


def notes_on(draft: Draft, checks: Checks, team: ReviewStatus) -> list[Note]:
    """Everything that is said, in the order of the levels."""
    ladder = draft.ladder
    held = list(_held_notes(ladder, checks.held))
    notes = [
        *(clash_note(ladder, clash) for clash in draft.clashes),
        *(note_of(ladder, finding, t("when sending")) for finding in team.refused),
        *_feedback_notes(draft, team),
        *(_rule_note(ladder, finding) for finding in draft.findings),
        *held,
        *(_audit_note(ladder, fault, t("your own audit")) for fault in checks.rehearsed),
        *(note for note in _proof_notes(draft) if not _is_said_again(note, held)),
    ]
    return sorted(notes, key=lambda note: note.place.level or 0)


def _is_said_again(note: Note, held: list[Note]) -> bool:
    """Whether it is the proof's word for a failure that is already told, with a way to mend it."""
    if not note.finding or note.finding.rule != _REFERENCE_FAILS:
        return False
    here = (note.place.level, note.place.path[:4])
    return any(each.mark is Mark.BAD and (each.place.level, each.place.path[:4]) == here for each in held)


def clash_note(ladder: Ladder, clash: Typed) -> Note:
    """A clash, at the place where its field is now."""
    id = clash.record.get("id") if clash.record and clash.file.endswith("rubric.yaml") else None
    place = place_of(ladder, criterion=id, file=clash.file, field=clash.path)
    what_happened = t("Another program changed this while you were typing in it.")
    return Note(Mark.TURN, place, what_happened, t("Open this to choose."), clash=clash)


def _rule_note(ladder: Ladder, finding: Finding) -> Note:
    note = note_of(ladder, finding)
    if finding.rule != "incomplete-criteria" or not note.place.level:
        return note
    return replace(
        note, hint=t("On the checklist, F4 goes through them beside your answer."), responses={Response.FILL_IN}
    )


def _held_notes(ladder: Ladder, by_level: Mapping[int, "HeldLevel | None"]) -> Iterator[Note]:
    """Where the rubric and the answer disagree. A note goes as soon as its criterion is edited."""
    for level in ladder.levels:
        held = by_level.get(level.number)
        if not held or not (held.failed or held.disagreements):
            continue
        failed = {each.item.criterion.id: each for each in held.failed}
        for criterion, _, path in level.items():
            stale = failed.get(criterion.id)
            if stale and stale.item.criterion == criterion and not lacking(criterion):
                hint = t("Apply, in the list of problems, updates the expected value.") if stale.now else ""
                place = EditorPlace(Tab.CHECKLIST, level.number, (*path, "expected"))
                text = t("Your own answer does not meet this. {reason}", reason=stale.reason)
                yield Note(Mark.BAD, place, text, hint, responses={Response.APPLY} if stale.now else ())
            was, disagreements = held.disagreements.get(criterion.id, (None, ()))
            if was == criterion:
                place = EditorPlace(Tab.CHECKLIST, level.number, (*path, "target"))
                hint = t("F4 shows it beside your answer, to mend it or tick it.")
                yield Note(Mark.WARNING, place, " ".join(disagreements), hint, responses={Response.HOLD})


def proof_findings(draft: Draft) -> list[Finding]:
    """What the last proof found, with the ladder's set-asides applied."""
    unwritten = _unwritten(draft.ladder)
    findings = [each for each in draft.proof.findings if each.level not in unwritten] if draft.proof else []
    return list(settle([each for each in findings if not _is_outdated(each, draft)], draft.ladder, draft.policy))


def _is_outdated(finding: Finding, draft: Draft) -> bool:
    """Whether its criterion has been edited since the proof."""
    if not (finding.level and finding.criterion and draft.proved) or draft.proved is draft.ladder:
        return False
    return _criterion_in(draft.proved, finding) != _criterion_in(draft.ladder, finding)


def _criterion_in(ladder: Ladder, finding: Finding) -> Criterion | None:
    criteria = (each for level in ladder.levels if level.number == finding.level for each in level.criteria)
    return next((each for each in criteria if each.id == finding.criterion), None)


def _unwritten(ladder: Ladder) -> set[int]:
    """That a level is still to be written is said by the rules."""
    return {level.number for level in ladder.levels if not level.criteria}


def _proof_notes(draft: Draft) -> Iterator[Note]:
    if not (proof := draft.proof):
        return
    ladder, source = draft.ladder, t("proof") if draft.fresh_proof else t("earlier proof")
    yield from (note_of(ladder, each, source) for each in proof_findings(draft))
    unwritten = _unwritten(ladder)
    for each in (each for each in proof.unproved if each.level not in unwritten):
        place = place_of(ladder, each.level, next(iter(each.criteria), None))
        why = each.why
        if each.needs == "judge" and not setting("judge"):
            why = t("No judge is set here, and you need none. On the checklist, F4 lets you tick these yourself.")
            if each.level and all(
                item.criterion.ticked for item in ladder.level(each.level).items() if item.criterion.id in each.criteria
            ):
                why = t(
                    "You have ticked these, and nothing more is needed. The team's judge tries them after you send."
                )
        yield Note(Mark.UNKNOWN, place, t("Not tested: {what}", what=each.what), why, source)


def _audit_note(ladder: Ladder, fault: "AuditFault", source: str) -> Note:
    """No rule can tell when a fault is mended, so a blocking one is shown as a comment to answer, not as an error."""
    note = note_of(ladder, fault.finding(ladder.id), source)
    offered = {Response.APPLY: fault.fix, Response.KEEP: fault.counterexample}
    return replace(
        note,
        mark=Mark.TURN if note.mark is Mark.BAD else note.mark,
        hint="\n".join([note.hint, *(_suggested(edit.old, edit.new) for edit in fault.fix)]),
        responses={response for response, what in offered.items() if what},
        fault=fault,
    )


def _feedback_notes(draft: Draft, team: ReviewStatus) -> Iterator[Note]:
    """What the two gates said, until the ladder is published."""
    ladder, feedback = draft.ladder, team.feedback
    if feedback is None or team.stage in ("promoted", "released", "retired"):
        return
    for verdict in feedback.verdicts:
        mark, words = (Mark.GOOD, t("Approved")) if verdict.approve else (Mark.TURN, t("Returned"))
        yield Note(mark, EditorPlace(Tab.READY), f"{words}: {verdict.message}".rstrip(": "), source=verdict.by)
    for point in feedback.points:
        finding = point.finding
        if point.fault and point.dispute:
            hint = t("Disputed: {reason}", reason=point.dispute.reason)
            yield replace(note_of(ladder, finding, t("audit")), mark=Mark.NOTE, hint=hint)
        elif point.fault:
            note = _audit_note(ladder, point.fault, t("audit"))
            yield replace(note, responses={*note.responses, Response.DISPUTE}) if point.can_dispute else note
        # The rules run live, and a proof made here is newer than the gate's.
        elif finding.rule == NEAR_COPY.name or (finding not in feedback.report.checked and not draft.proof):
            yield note_of(ladder, finding, t("first gate"))
    yield from (_comment_note(draft, thread, team.me) for thread in feedback.threads)


def _comment_note(draft: Draft, thread: "Thread", me: str) -> Note:
    opening, suggestion = thread.opening, thread.opening.suggestion
    place = _place_of_comment(draft.ladder, thread)
    taken = _is_taken(thread, draft.get(thread.place.file or "", place.path))
    said = [_suggested(suggestion.old, suggestion.new)] if suggestion else []
    said += [f"{each.by}: {each.text}" for each in thread.replies if each.text]
    responses = {Response.REPLY}
    if not thread.resolved:
        responses.add(Response.RESOLVE)
        if suggestion and not taken:
            responses.add(Response.APPLY)
    mark = Mark.GOOD if thread.resolved else Mark.NOTE if taken or thread.last.by == me else Mark.TURN
    state = t("resolved") if thread.resolved else t("applied") if taken else ""
    source = " · ".join(filter(None, [opening.by, state]))
    return Note(mark, place, opening.text, "\n".join(said), source, responses, thread=thread)


def _place_of_comment(ladder: Ladder, thread: "Thread") -> EditorPlace:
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


def _suggested(old: str, new: str) -> str:
    """An edit that someone proposes, as a line that goes and a line that comes."""
    return "\n".join(f"{sign} {text.strip()}" for sign, text in (("−", old), ("+", new)) if text)
