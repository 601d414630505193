"""A draft's way to the team: proving it, rehearsing the audit, sending it, and answering what the gates said."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from textual.content import Content

from studio.author.ticks import answer_digest, tick_on
from studio.base.errors import Refused
from studio.base.language import t, tn
from studio.base.progress import Progress
from studio.base.retell import retell
from studio.base.text import with_commas
from studio.ladder.finding import errors_in
from studio.prove.proof import CriterionState, Proof
from studio.tui.editing.desk import Desk
from studio.tui.editing.notes import note_of, proof_findings
from studio.tui.editing.places import EditorPlace, Tab, next_step
from studio.tui.home.welcome import show_fingerprint
from studio.tui.shell.dialogs import choose, confirm, tell
from studio.tui.shell.forms import Question, ask, fill_and_do
from studio.tui.shell.jobs import run_job
from studio.tui.shell.rows import Row
from studio.tui.shell.text import MUTED, Mark, and_more, line, plain

if TYPE_CHECKING:
    from studio.audit.rehearsal import AuditRehearsal
    from studio.review.reviewing.comments import Thread
    from studio.review.sharing.exchange import Receipt


async def prove(desk: Desk) -> None:
    """Run every proof that needs no model, then lead to what it found."""
    draft = desk.draft
    ladder = draft.editor.ladder
    private = desk.app.private_folders

    def job(progress: Progress) -> Proof:
        from studio.prove.prove import prove_ladder
        from studio.sandbox.find import find_sandbox

        sandbox = find_sandbox(ladder.meta.image, hide=private)
        return prove_ladder(ladder, draft.policy, sandbox=sandbox, progress=progress, remembering=True)

    await desk.proving.hand_over()
    proof = await run_job(desk.app, t("Proving the ladder"), job)
    draft.proof, draft.proved = proof, ladder
    desk.after_proof()
    await tell(desk.app, t("The proof"), _summary(proof, desk))
    if proof.findings or proof.unproved:
        desk.show_problems()


def _summary(proof: Proof, desk: Desk) -> Content:
    lines, found = [], errors_in(proof_findings(desk.draft))
    for level in proof.levels:
        proved = sum(each.state is CriterionState.PROVED for each in level.criteria)
        errors = [each for each in found if each.level == level.number]
        mark = Mark.BAD if errors else Mark.GOOD if 0 < proved == len(level.criteria) else Mark.UNKNOWN
        words = t(
            "Level {n}: {proved} of {all} criteria proved", n=level.number, proved=proved, all=len(level.criteria)
        )
        written = desk.draft.ladder.level(level.number)
        digest = answer_digest(written)
        if ticks := sum(bool((tick := tick_on(each, digest)) and tick.holds) for each in written.criteria):
            words = with_commas([words, t("{n} ticked", n=ticks)])
        unguarded = tn(len(level.unguarded), "{n} part unguarded", "{n} parts unguarded") if level.unguarded else ""
        lines.append(mark.before(words) + "  " + plain(unguarded, MUTED))
    if found:
        verdict = Mark.BAD(_to_mend(desk))
        lines = [*(plain(each.message) for each in found[:3]), *and_more(len(found) - 3), Content(), *lines]
    elif proof.blocked:
        verdict = Mark.WAITING(t("Nothing failed in the levels that have a checklist."))
    elif proof.unproved:
        verdict = Mark.UNKNOWN(t("Nothing failed, but some of it could not be tested here. You can still send it."))
    else:
        verdict = Mark.GOOD(t("Your answers pass, and wrong ones fail."))
    return Content("\n").join([verdict, Content(), *lines])


async def rehearse(desk: Desk) -> None:
    """Say what an audit would cost and, if the author agrees, run it."""
    app, folder, title = desk.app, desk.draft.editor.folder, t("Rehearse the audit")

    def prepare(progress: Progress) -> "AuditRehearsal":
        from studio.audit.rehearsal import AuditRehearsal
        from studio.llm.budget import Budget

        return AuditRehearsal(folder, progress, budget=Budget())

    rehearsal = await run_job(app, title, prepare)
    if not await confirm(app, title, str(rehearsal.estimate), t("Run it")):
        return
    audit = await run_job(app, title, rehearsal.run)
    desk.checks.rehearsed = audit.faults
    desk.redraw()
    if audit.unfinished:
        await tell(app, t("The audit did not finish"), "\n".join(map(retell, audit.unfinished)))
    else:
        app.notify(tn(len(audit.faults), "The audit found {n} thing.", "The audit found {n} things."))
    if audit.faults:
        desk.show_problems()


async def send(desk: Desk) -> None:
    """Send the ladder for review, or lead to what is in the way."""
    from studio.review.submitting.submit import NotReady, submit

    app, draft, team = desk.app, desk.draft, desk.team
    draft.save()
    desk.checks.recheck()
    if team.why_not:
        app.notify(team.why_not, severity="warning")
    elif errors_in(draft.findings):
        if next_step(draft.ladder):
            desk.go(EditorPlace(Tab.READY))
        else:
            desk.show_problems()
        _say_not_sent(desk)
    elif await _rubric_agrees(desk) and (note := await _ask_for_note(desk)) is not None:
        team.refused, team.note_to_reviewers = [], note
        await desk.proving.hand_over()
        try:
            await _share(
                desk,
                t("Sending for review"),
                lambda step: submit(app.session, team.id, note=note, progress=step),
                t("Sent for review."),
            )
            team.note_to_reviewers, draft.proof = "", draft.fresh_proof
            desk.redraw()
        except NotReady as refusal:
            # An earlier proof's findings would stand beside these, mended or not.
            draft.proof = proof = draft.fresh_proof
            shown = [*draft.findings, *(proof.findings if proof else ())]
            live = {(each.rule, each.level, each.criterion) for each in shown}
            team.refused = [each for each in refusal.findings if (each.rule, each.level, each.criterion) not in live]
            desk.redraw()
            desk.show_problems()
            _say_not_sent(desk)


async def _rubric_agrees(desk: Desk) -> bool:
    """Show every disagreement between a rubric and its answer, and say whether to send all the same."""
    from studio.author.holding import disagreements_in

    ladder, title = desk.draft.ladder, t("Your checklist and your answer disagree")
    found = await run_job(desk.app, t("Trying it on your answer"), partial(disagreements_in, ladder, desk.draft.policy))
    notes = [note_of(ladder, each) for each in found if not each.set_aside]
    rows: list[Row[EditorPlace | bool]] = [
        Row(note.place, Mark.WARNING.before(line(note.text)), note.place.words(ladder), note.text) for note in notes
    ]
    text = t("Go to one, and F4 shows it beside your answer. Reviewers see those that are left.")
    if not rows:
        return True
    rows.append(Row(True, t("Send it as it is")))
    choice = await choose(desk.app, title, rows, text=text)
    if isinstance(choice, EditorPlace):
        desk.go(choice)
    return choice is True


def _to_mend(desk: Desk) -> str:
    """The same count as under the page, whoever found each error."""
    errors = sum(note.mark is Mark.BAD for note in desk.notes)
    return tn(errors, "{n} error must be mended.", "{n} errors must be mended.")


def _say_not_sent(desk: Desk) -> None:
    desk.app.notify(_to_mend(desk), title=t("Not sent"), severity="warning")


async def _ask_for_note(desk: Desk) -> str | None:
    from studio.author.holding import unsettled

    text = t(
        "It is checked and proved first. Then a maintainer runs the first gate, and two colleagues read it. "
        "You can keep editing, and send it again."
    )
    if unseen := sum(len(unsettled(level)) for level in desk.draft.ladder.levels):
        words = t(
            "Criteria that nobody has held against your answer: {n}. On the checklist, F4 goes through them.", n=unseen
        )
        text += f"\n\n{words}"
    kept, about = desk.team.note_to_reviewers, t("A note for the reviewers (optional)")
    return await ask(desk.app, t("Send for review"), text, value=kept, placeholder=about, required=False, yes=t("Send"))


async def back_up(desk: Desk) -> None:
    """Keep a copy of the draft with the team, unreviewed."""
    from studio.review.submitting.backup import backup

    desk.draft.save()
    await _share(desk, t("Backing up"), lambda _: backup(desk.app.session, desk.team.id), t("Backed up."))


async def reply_to(desk: Desk, thread: "Thread") -> None:
    """Answer a comment."""
    from studio.review.reviewing.comments import reply

    title, step = t("Reply to {name}", name=thread.last.by), partial(reply, desk.app.session, desk.team.id, thread.id)
    await _ask_and_share(desk, title, thread.last.text, t("Reply"), step, t("Your reply was sent."))


async def resolve_thread(desk: Desk, thread: "Thread") -> None:
    """Mark a comment as dealt with."""
    from studio.review.reviewing.comments import resolve

    await _share(desk, t("Resolve"), lambda _: resolve(desk.app.session, desk.team.id, thread.id), t("Resolved."))


async def dispute_fault(desk: Desk, fault: str) -> None:
    """Say why a finding of the audit is wrong."""
    from studio.review.reviewing.dispute import dispute

    text = t("Say why the audit is wrong. Both reviewers see it.")
    step = partial(dispute, desk.app.session, desk.team.id, fault)
    await _ask_and_share(desk, t("Dispute"), text, t("Dispute"), step, t("Disputed."))


async def _share(desk: Desk, title: str, work: Callable[[Progress], "Receipt[Any]"], done: str) -> None:
    """Do a step that goes to the team, and say whether it got there."""
    app = desk.app
    try:
        receipt = await run_job(app, title, work)
    except Refused:
        if app.session.is_member or not desk.team.me:
            raise
        await show_fingerprint(app, app.session)
        return
    finally:
        # Sending first takes in a co-author's edits.
        desk.autosave.take_in_outside_edits()
    await _acknowledge(desk, receipt, done)


async def _ask_and_share(
    desk: Desk, title: str, text: str, yes: str, step: Callable[[str], "Receipt[Any]"], done: str
) -> None:
    questions = [Question("words", "", required=True)]
    if receipt := await fill_and_do(desk.app, title, questions, lambda said: step(said["words"]), text=text, yes=yes):
        await _acknowledge(desk, receipt, done)


async def _acknowledge(desk: Desk, receipt: "Receipt[Any]", done: str) -> None:
    await desk.read_team()
    if receipt.sent:
        desk.app.notify(done)
    else:
        later_on = t("It is saved here, and goes to the team the next time that you get updates.")
        await tell(desk.app, t("Not sent yet"), f"{receipt.waiting}\n\n{later_on}")
