"""The editor's dealings with the team: sending, backing up, and answering what the two gates said."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from studio.base.errors import Refused
from studio.base.progress import Progress
from studio.ladder.finding import Finding, errors_in
from studio.ladder.workspace import is_name
from studio.tui.editing.places import Place, Tab
from studio.tui.home.stages import stage_name
from studio.tui.home.welcome import show_fingerprint
from studio.tui.shell.dialogs import tell
from studio.tui.shell.forms import Question, ask, fill_and_do
from studio.tui.shell.jobs import quietly, run_job
from studio.tui.shell.words import t, tn

if TYPE_CHECKING:
    from studio.review.reviewing.comments import Thread
    from studio.review.sharing.exchange import Receipt
    from studio.review.submitting.feedback import Feedback
    from studio.tui.editing.desk import Desk


class Team:
    """One desk's view of the review. Everything that reads git runs in a job, and is imported there."""

    def __init__(self, desk: "Desk") -> None:
        self.desk, self.draft = desk, desk.draft
        self.id = desk.draft.ladder.id
        self.stage, self.me = "draft", ""
        self.feedback: Feedback | None = None
        self._alone = False
        self._note = ""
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
            from studio.review.submitting.feedback import feedback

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
        from studio.review.submitting.submit import NotReady, submit

        desk, app = self.desk, self.desk.studio
        self.draft.save()
        desk.checks.recheck()
        if self.why_not:
            app.notify(self.why_not, severity="warning")
        elif errors_in(self.draft.findings):
            desk.go(Place(Tab.READY))
            self._say_not_sent(self.draft.findings)
        elif (note := await self._ask_for_note()) is not None:
            # Kept for the next try, in case this one fails.
            self.refused, self._note = [], note
            try:
                await self._share(
                    t("Sending for review"),
                    lambda step: submit(app.session, self.id, note=note, progress=step),
                    t("Sent for review."),
                )
                self._note = ""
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
        return await ask(
            self.desk.app, t("Send for review"), text, value=self._note, placeholder=note, required=False, yes=t("Send")
        )

    async def back_up(self) -> None:
        """Keep a copy of the draft with the team, unreviewed."""
        from studio.review.submitting.submit import backup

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
            self.desk.autosave.take_in_outside_edits()
        await self._acknowledge(receipt, done)

    async def _acknowledge(self, receipt: "Receipt[Any]", done: str) -> None:
        app = self.desk.app
        await self.read()
        if receipt.sent:
            app.notify(done)
        else:
            later_on = t("It is saved here, and goes to the team the next time that you get updates.")
            await tell(app, t("Not sent yet"), f"{t(receipt.waiting)}\n\n{later_on}")

    async def reply(self, thread: "Thread") -> None:
        """Answer a comment."""
        from studio.review.reviewing.comments import reply

        title, send = (
            t("Reply to {name}", name=thread.last.by),
            partial(reply, self.desk.studio.session, self.id, thread.id),
        )
        await self._ask_and_share(title, thread.last.text, t("Reply"), send, t("Your reply was sent."))

    async def resolve(self, thread: "Thread") -> None:
        """Mark a comment as dealt with."""
        from studio.review.reviewing.comments import resolve

        await self._share(t("Resolve"), lambda _: resolve(self.desk.studio.session, self.id, thread.id), t("Resolved."))

    async def dispute(self, fault: str) -> None:
        """Say why a finding of the audit is wrong."""
        from studio.review.submitting.feedback import dispute

        text = t("Say why the audit is wrong. Both reviewers see it.")
        send = partial(dispute, self.desk.studio.session, self.id, fault)
        await self._ask_and_share(t("Dispute"), text, t("Dispute"), send, t("Disputed."))

    async def _ask_and_share(
        self, title: str, text: str, yes: str, send: Callable[[str], "Receipt[Any]"], done: str
    ) -> None:
        questions = [Question("words", "", required=True)]
        app = self.desk.app
        if receipt := await fill_and_do(app, title, questions, lambda said: send(said["words"]), text=text, yes=yes):
            await self._acknowledge(receipt, done)
