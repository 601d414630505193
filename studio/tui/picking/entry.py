"""Changes that the author accepts one by one: new expected values, and a model's suggestions."""

from typing import Any

from textual.app import App

from studio.author import trying
from studio.author.picking.answer import ReferenceAnswer, current_answer
from studio.base.language import t, tn
from studio.base.progress import Progress
from studio.ladder.edit import Editor
from studio.ladder.model import listed
from studio.tui.fields.help import criterion_summary
from studio.tui.picking.ticking import Proposed, TickDialog
from studio.tui.shell.dialogs import choose, tell
from studio.tui.shell.jobs import run_job
from studio.tui.shell.rows import Row
from studio.tui.shell.text import Mark


async def update_expected(app: App[Any], editor: Editor, level: int) -> None:
    """Show the expected values that the reference no longer gives, and update those that the author accepts."""
    ladder = editor.ladder

    def work(progress: Progress) -> list[trying.StaleCriterion]:
        return trying.stale_criteria(current_answer(ladder, level), ladder.level(level), progress)[1]

    found = await run_job(app, t("Trying it on your answer"), work)
    if not found:
        app.notify(t("No expected value differs from your answer."))
        return
    changes = []
    for each in found:
        criterion = each.item.criterion
        change = f"{', '.join(listed(criterion.expected))} → {', '.join(listed(each.now))}"
        detail = Mark.BAD.before(each.reason) + "\n" + criterion_summary(criterion)
        changes.append(Proposed(criterion.target, change if each.now else t("pick it again"), detail, bool(each.now)))
    text = t("Your answer no longer passes these. Update a value only if the answer is what is right.")
    if accepted := await app.push_screen_wait(TickDialog(t("Update expected values"), text, changes, ticked=True)):
        trying.update_expected(editor, level, [found[at] for at in accepted])
        app.notify(tn(len(accepted), "Updated {n} value.", "Updated {n} values."))


async def suggest(app: App[Any], editor: Editor, number: int, *, criterion: str | None = None) -> None:
    """Ask the person's model for new criteria or, given one's id, for its parts or its typed form."""
    from studio.author import suggest as model
    from studio.llm.usage import dollars

    client, answer = model.assistant(), ReferenceAnswer(editor.ladder, number)
    about = next((item for item in answer.level.items() if item.criterion.id == criterion), None) if criterion else None
    jobs = [
        Row(model.SuggestionJob.SPLIT, t("Split it into single demands")),
        Row(model.SuggestionJob.TYPE, t("Make it an exact check")),
    ]
    job: model.SuggestionJob | None = model.SuggestionJob.ADD
    if about:
        job = await choose(app, about.criterion.target, jobs[:1] if about.criterion.check.typed else jobs)
    if job is None:
        return

    def work(progress: Progress) -> model.Suggestions:
        return model.suggest(answer, client, job, about, progress)

    found = await run_job(app, t("Asking {model}", model=client.model), work)
    cost = client.budget.usage.cost_usd
    notes = [t("Cost: {cost}.", cost=dollars(cost))] if cost else []
    if dropped := len(found.dropped):
        notes.append(
            tn(dropped, "{n} more did not hold up, and is left out.", "{n} more did not hold up, and are left out.")
        )
    if not found.offered:
        await tell(app, t("Suggestions"), "\n".join([t("The model has nothing to offer."), *notes, *found.dropped]))
        return
    changes = [
        Proposed(each.criterion.target, each.section, criterion_summary(each.criterion)) for each in found.offered
    ]
    text = " ".join([t("A model wrote these. Read each one, and tick those that you stand behind."), *notes])
    if accepted := await app.push_screen_wait(TickDialog(t("Suggestions"), text, changes, ticked=False)):
        whole = len(accepted) == len(changes) and not found.dropped
        model.accept(editor, number, job, [found.offered[at] for at in accepted], about, whole=whole)
