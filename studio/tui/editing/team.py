"""The editor's dealings with the team: sending and backing up, and what the two gates said."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from studio.base.errors import Refused
from studio.base.progress import Progress
from studio.check.rules.setting import NEAR_COPY
from studio.ladder.finding import Finding, errors_in
from studio.ladder.ladder import Ladder
from studio.ladder.workspace import is_name
from studio.tui.editing.auditing import audit_note
from studio.tui.editing.notes import Deed, Note, applied, note_of, suggested
from studio.tui.editing.places import Place, Tab, place_of
from studio.tui.home.stages import stage_name
from studio.tui.home.welcome import show_fingerprint
from studio.tui.shell.dialogs import tell
from studio.tui.shell.forms import ask
from studio.tui.shell.jobs import quietly, run_job
from studio.tui.shell.text import Mark
from studio.tui.shell.words import t, tn

if TYPE_CHECKING:
    from studio.review.comments import Thread
    from studio.review.exchange import Receipt
    from studio.review.feedback import Feedback
    from studio.tui.editing.desk import Desk

_OVER = ("promoted", "released", "retired")


class Team:
    """One desk's view of the review. Everything that reads git runs in a job, and is imported there."""

    def __init__(self, desk: "Desk") -> None:
        self.desk, self.draft = desk, desk.draft
        self.id = desk.draft.ladder.id
        self.stage, self.me = "draft", ""
        self.feedback: Feedback | None = None
        self._alone = False
        self.refused: list[Finding] = []
        """What stopped the last attempt to send."""

    @property
    def present(self) -> bool:
        """Whether the ladder is in a team's workspace."""
        return self.desk.studio.root is not None and not self._alone

    @property
    def why_not(self) -> str:
        """Why nothing can go to a team."""
        return "" if self.present else t("This ladder is not in a team's workspace.")

    @property
    def stage_name(self) -> str:
        """What the header calls the stage."""
        return stage_name(self.stage)

    async def read(self) -> None:
        """Read the stage and the feedback."""
        app = self.desk.studio

        def job() -> tuple[str, str, "Feedback"] | None:
            from studio.review.feedback import feedback

            session = app.session
            if (
                not session.has_team
                or not is_name(self.id)
                or self.draft.folder.resolve() != session.folder(self.id).resolve()
            ):
                return None
            return session.case(self.id).stage, session.me, feedback(session, self.id)

        found = await quietly(app, job) if app.root else None
        self._alone = found is None
        if found:
            self.stage, self.me, self.feedback = found
        self.desk.redraw()

    async def send(self) -> None:
        """Send the ladder for review, or lead to what is in the way."""
        from studio.review.submit import NotReady, submit

        desk, app = self.desk, self.desk.studio
        self.draft.save()
        desk.recheck()
        if self.why_not:
            app.notify(self.why_not, severity="warning")
        elif errors_in(self.draft.findings):
            desk.go(Place(Tab.READY))
            self._say_not_sent(self.draft.findings)
        elif (note := await self._ask_for_note()) is not None:
            self.refused = []
            try:
                await self._share(
                    t("Sending for review"),
                    lambda step: submit(app.session, self.id, note=note, progress=step),
                    t("Sent for review."),
                )
            except NotReady as refusal:
                live = {(each.rule, each.level, each.criterion) for each in self.draft.findings}
                self.refused = [
                    each for each in refusal.findings if (each.rule, each.level, each.criterion) not in live
                ]
                desk.redraw()
                desk.show_problems()
                self._say_not_sent(refusal.findings)

    def _say_not_sent(self, findings: list[Finding]) -> None:
        words = tn(len(errors_in(findings)), "{n} error must be mended.", "{n} errors must be mended.")
        self.desk.app.notify(words, title=t("Not sent"), severity="warning")

    async def _ask_for_note(self) -> str | None:
        text = t(
            "It is checked and proved first. Then a maintainer runs the first gate, and two colleagues read it. "
            "You can keep editing, and send it again."
        )
        note = t("A note for the reviewers (optional)")
        return await ask(self.desk.app, t("Send for review"), text, placeholder=note, required=False, yes=t("Send"))

    async def back_up(self) -> None:
        """Keep a copy of the draft with the team, unreviewed."""
        from studio.review.submit import backup

        self.draft.save()
        await self._share(t("Backing up"), lambda _: backup(self.desk.studio.session, self.id), t("Backed up."))

    async def _share(self, title: str, work: Callable[[Progress], "Receipt[Any]"], done: str) -> None:
        """Do a step that goes to the team, and say whether it got there."""
        app = self.desk.studio
        try:
            receipt = await run_job(app, title, work)
        except Refused:
            if app.session.is_member or not self.me:
                raise
            await show_fingerprint(app, app.session)
            return
        finally:
            # Sending first takes in a co-author's edits.
            self.desk.take_in_outside_edits()
        await self.read()
        if receipt.sent:
            app.notify(done)
        else:
            later_on = t("It is saved here, and goes to the team the next time that you get updates.")
            await tell(app, t("Not sent yet"), f"{t(receipt.waiting)}\n\n{later_on}")

    def notes(self, ladder: Ladder) -> Iterator[Note]:
        """The verdicts, the first gate's findings and the comments, until the ladder is published."""
        yield from (note_of(ladder, finding, t("when sending")) for finding in self.refused)
        if self.feedback is None or self.stage in _OVER:
            return
        for verdict in self.feedback.verdicts:
            mark, words = (Mark.GOOD, t("Approved")) if verdict.approve else (Mark.TURN, t("Returned"))
            yield Note(mark, Place(Tab.READY), f"{words}: {verdict.message}".rstrip(": "), source=verdict.by)
        for point in self.feedback.points:
            rule = point.finding.rule
            if point.fault and point.dispute:
                hint = t("Disputed: {reason}", reason=point.dispute.reason)
                yield replace(note_of(ladder, point.finding, t("audit")), mark=Mark.NOTE, hint=hint)
            elif point.fault:
                note = audit_note(self.desk, point.fault, t("audit"))
                more = {Deed.DISPUTE: partial(self._dispute, point.fault.id)} if point.can_dispute else {}
                yield replace(note, deeds={**note.deeds, **more})
            # The rules run live, and a proof made here is newer than the gate's.
            elif rule == NEAR_COPY.name or (point.finding not in self.feedback.report.checked and not self.draft.proof):
                yield note_of(ladder, point.finding, t("first gate"))
        for thread in self.feedback.threads:
            yield self._commented(ladder, thread)

    def _commented(self, ladder: Ladder, thread: "Thread") -> Note:
        where, opening = thread.place, thread.opening
        field = ("sections", 0, "criteria", 0) if where.criterion else ()
        place = place_of(ladder, None, where.criterion, where.file, (*field, *filter(None, [where.field])))
        if opening.suggestion and place.line and place.level:
            before = ladder.level(place.level).brief.partition(opening.suggestion.old or "\0")
            place = replace(place, line=before[0].count("\n") + 1 if before[1] else 1)
        said = [suggested(opening.suggestion.old, opening.suggestion.new)] if opening.suggestion else []
        said += [f"{each.by}: {each.text}" for each in thread.replies if each.text]
        deeds: dict[Deed, Callable[[], Any]] = {Deed.REPLY: partial(self._reply, thread)}
        taken = self._is_taken(thread, place)
        if not thread.resolved:
            deeds[Deed.RESOLVE] = partial(self._resolve, thread)
            deeds |= {Deed.APPLY: partial(self._apply_suggestion, thread)} if opening.suggestion and not taken else {}
        mark = Mark.GOOD if thread.resolved else Mark.NOTE if taken or thread.last.by == self.me else Mark.TURN
        source = " · ".join(
            filter(None, [opening.by, t("resolved") if thread.resolved else t("applied") if taken else ""])
        )
        return Note(mark, place, opening.text, "\n".join(said), source, deeds=deeds)

    def _is_taken(self, thread: "Thread", place: Place) -> bool:
        """Whether the draft now says what a comment suggested."""
        from studio.review.diff import shown

        suggestion, now = thread.opening.suggestion, self.draft.get(thread.place.file or "", place.path)
        if suggestion is None or thread.place.field:
            return suggestion is not None and (shown(now) or "") == suggestion.new
        return (
            isinstance(now, str)
            and suggestion.new in now
            and (suggestion.old in suggestion.new or suggestion.old not in now)
        )

    def _apply_suggestion(self, thread: "Thread") -> None:
        from studio.review.comments import apply_suggestion

        apply_suggestion(self.draft.editor, thread)
        applied(self.desk)

    async def _reply(self, thread: "Thread") -> None:
        from studio.review.comments import reply

        app = self.desk.studio
        if text := await ask(app, t("Reply to {name}", name=thread.last.by), thread.last.text, yes=t("Reply")):
            await self._share(
                t("Reply"), lambda _: reply(app.session, self.id, thread.id, text), t("Your reply was sent.")
            )

    async def _resolve(self, thread: "Thread") -> None:
        from studio.review.comments import resolve

        await self._share(t("Resolve"), lambda _: resolve(self.desk.studio.session, self.id, thread.id), t("Resolved."))

    async def _dispute(self, fault: str) -> None:
        from studio.review.feedback import dispute

        app = self.desk.studio
        if reason := await ask(
            app, t("Dispute"), t("Say why the audit is wrong. Both reviewers see it."), yes=t("Dispute")
        ):
            await self._share(t("Dispute"), lambda _: dispute(app.session, self.id, fault, reason), t("Disputed."))
