"""Starting a level from an earlier one, and from what its own files say."""

from typing import Any

from textual.app import App
from textual.content import Content

from studio.author.carrying.carry import CarriedCriterion, Fit, add_carried, carry_over, change_of
from studio.author.carrying.proposals import BlankFilling, proposals_for
from studio.base.language import t, tn
from studio.ladder.edit import Editor
from studio.tui.fields.help import criterion_summary
from studio.tui.picking.ticking import Proposed, TickDialog
from studio.tui.shell.dialogs import choose
from studio.tui.shell.jobs import run_job
from studio.tui.shell.rows import Row
from studio.tui.shell.text import Mark, plain


async def carry_checklist(app: App[Any], editor: Editor, number: int) -> None:
    """Show an earlier checklist as it would be for this answer, with what no longer fits first."""
    ladder, title = editor.ladder, t("Carry over a checklist")
    rows = [
        Row(each.number, t("Level {n}", n=each.number), each.spec.title)
        for each in reversed(ladder.levels[: number - 1])
        if each.criteria
    ]
    if not (source := rows[0].value if len(rows) == 1 else await choose(app, title, rows)):
        return
    carried = await run_job(app, title, lambda progress: carry_over(ladder, source, number, progress))
    if not carried:
        app.notify(t("This level already has every criterion of level {n}.", n=source))
        return
    order = sorted(range(len(carried)), key=lambda at: list(Fit).index(carried[at].fit))
    text = t("New values are read from your answer, so check them. What no longer fits is left out unless you tick it.")
    dialog = TickDialog(title, text, [_change(carried[at]) for at in order], ticked=True)
    if accepted := await app.push_screen_wait(dialog):
        added = add_carried(editor, number, [carried[at] for at in sorted(order[each] for each in accepted)])
        app.notify(tn(len(added), "Carried over {n} criterion.", "Carried over {n} criteria."))
        await _offer(app, editor, await _proposals(app, editor, number))


def _change(carried: CarriedCriterion) -> Proposed:
    unfit, said = carried.fit is Fit.UNFIT, list(change_of(carried))
    lines = [Mark.BAD.before(each) if unfit else plain(each, "bold") for each in said]
    short = said and not unfit and len(said[0]) < 32
    detail = Content("\n").join([*lines, criterion_summary(carried.now)])
    return Proposed(carried.now.target, said[0] if short else t(carried.fit.value), detail, doubtful=unfit)


async def propose_from_files(app: App[Any], editor: Editor, number: int) -> None:
    """Offer the files to hand in, the evidence and the data links that the level's files suggest."""
    if not (proposals := await _proposals(app, editor, number)):
        app.notify(t("The files suggest nothing that the level lacks."))
    await _offer(app, editor, proposals)


async def _proposals(app: App[Any], editor: Editor, number: int) -> list[BlankFilling]:
    ladder = editor.ladder
    return await run_job(app, t("Reading your answer"), lambda _: proposals_for(ladder, number))


async def _offer(app: App[Any], editor: Editor, proposals: list[BlankFilling]) -> None:
    if not proposals:
        return
    changes = [Proposed(each.text, "", plain(each.reason)) for each in proposals]
    text = t("The level's files suggest these.")
    accepted = await app.push_screen_wait(TickDialog(t("Propose from the files"), text, changes, ticked=True))
    with editor.step():
        for at in accepted or ():
            proposals[at].apply(editor)
