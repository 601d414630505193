"""Importing a rubric through its preview, importing a brief, exporting a rubric, and filling in what is missing."""

from pathlib import Path
from typing import Any

from textual import events
from textual.app import App, ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from studio.author.importing import export, plan, read
from studio.author.importing.plan import Imported, ImportedCriterion, Plan, RowEffect, apply_import, plan_import
from studio.author.importing.source import Roles, RubricSource, tasks_of
from studio.base.errors import Refused
from studio.base.language import later, t, tn
from studio.ladder.edit import Editor
from studio.ladder.finding import FieldPath
from studio.ladder.model import listed
from studio.tui.shell import forms
from studio.tui.shell.actions import action
from studio.tui.shell.dialogs import choose, confirm
from studio.tui.shell.files import dropped_paths, open_outside, pick_file
from studio.tui.shell.forms import Question, fill
from studio.tui.shell.jobs import run_job
from studio.tui.shell.rows import Row, Rows
from studio.tui.shell.screen import Dialog, StudioScreen
from studio.tui.shell.text import MUTED, Mark, line, plain
from studio.tui.shell.workbench import studio_of

_ROLES = {
    "target": later("Target"),
    "expected": later("Expected"),
    "evidence": later("Evidence"),
    "section": later("Section"),
    "id": later("Id"),
    "weight": later("Weight"),
    "required": later("Required"),
    "task": later("Task"),
}
_CHANGES = {
    RowEffect.CHANGED: (Mark.TURN, later("changed"), later("It replaces the criterion with this id.")),
    RowEffect.SAME: (Mark.WAITING, later("already there"), later("The level has it already, so it is passed over.")),
    RowEffect.CLASH: (Mark.WARNING, later("edited twice"), later("It was edited here too, so both versions are kept.")),
}


class PreviewScreen(StudioScreen[Imported]):
    """Nothing is written until Enter."""

    def __init__(self, editor: Editor, number: int, file: str, sources: list[RubricSource], task: RubricSource) -> None:
        super().__init__()
        self.editor, self.number, self.file, self.sources, self.source = editor, number, file, sources, task
        self.roles: Roles = task.guessed_roles
        self.plan = Plan()
        self.split: set[int] = set()
        self.advisory: set[int] = set()
        self.remove_absent = False
        self.summary, self.detail = Static(classes="summary"), Static()
        self.rows: Rows[int] = Rows().add_class("pane")

    def body(self) -> ComposeResult:
        yield self.summary
        yield self.rows
        yield VerticalScroll(self.detail, classes="pane")

    def on_mount(self) -> None:
        self.studio.attempt(lambda: self.replan(self.source, self.roles))

    async def replan(self, source: RubricSource, roles: Roles) -> None:
        """Work the plan out again, for other rows or other columns."""
        ladder = self.editor.ladder
        self.draw()
        self.plan = await run_job(
            self.app, t("Reading the rows"), lambda _: plan_import(source, roles, ladder, self.number, self.file)
        )
        self.source, self.roles, self.split, self.advisory = source, roles, set(), set()
        self.draw()
        self.rows.focus()

    def draw(self) -> None:
        """Show the plan as it now stands."""
        entries = self.plan.entries
        coming = sum(
            len(e.parts) if at in self.split else e.change is not RowEffect.SAME for at, e in enumerate(entries)
        )
        state = tn(coming, "{n} criterion to import", "{n} criteria to import")
        self.set_header(self.file, t("Into level {n}", n=self.number), state=state)
        roles = {role: self.source.headers[index] for index, role in self.roles.items()}
        mapping = "  ".join(f"{roles[role]} → {t(label)}" for role, label in _ROLES.items() if role in roles)
        notes = [line(t("This level's own export: ids are kept.") if self.plan.returning else mapping)]
        if absent := len(self.plan.absent):
            kept = tn(
                absent, "{n} criterion is not in the file and stays.", "{n} criteria are not in the file and stay."
            )
            gone = tn(absent, "{n} criterion is not in the file and goes.", "{n} criteria are not in the file and go.")
            notes.append(Mark.WARNING(f"{gone if self.remove_absent else kept} {t('Press d to change that.')}"))
        self.summary.update(Content("\n").join([*notes, *(plain(note, MUTED) for note in self.plan.left_out)]))
        rows: list[Row[int]] = []
        for at, entry in enumerate(entries):
            if not at or entry.section != entries[at - 1].section:
                rows.append(Row(None, entry.section))
            rows.append(Row(at, entry.criterion.target, self._state(at, entry)[0]))
        self.rows.show(rows)
        self.on_option_list_option_highlighted()

    def _state(self, at: int, entry: ImportedCriterion) -> tuple[Content, str]:
        """A row's state in a word, and in a sentence."""
        if entry.change in _CHANGES:
            mark, word, why = _CHANGES[entry.change]
            return mark(t(word)), t(why)
        if entry.criterion.reword:
            return Mark.WARNING(t("penalty")), t("It says what a bad answer does. It comes in marked for rewording.")
        if at in self.split:
            return Mark.GOOD(t("split in {n}", n=len(entry.parts))), t("It comes in as these criteria:")
        if at in self.advisory:
            return Mark.GOOD(t("advisory")), t("It is reported, and does not decide the level.")
        if entry.optional:
            return Mark.NOTE(t("optional")), t("As it stands it decides the level. Space makes it advisory.")
        if entry.parts:
            return Mark.NOTE(t("bundled")), t("It holds several demands. Space splits it into these:")
        return Content(), ""

    def on_option_list_option_highlighted(self) -> None:
        if (at := self.rows.current) is None:
            return
        entry = self.plan.entries[at]
        criterion, (_, why) = entry.criterion, self._state(at, entry)
        fields = {"expected": ", ".join(listed(criterion.expected)), "evidence": criterion.evidence}
        lines = [plain(criterion.target, "bold"), plain(why, "$text-accent")]
        lines += [plain(f"• {part}") for part in entry.parts]
        lines += [
            plain(f"{t(_ROLES[name])}: {text}") for name, text in fields.items() if text and isinstance(text, str)
        ]
        self.query_one(VerticalScroll).border_title = line(entry.place)
        self.detail.update(Content("\n").join(each for each in lines if each))

    def help_text(self) -> str:
        return t("Nothing is changed until you press Enter, and one undo takes the whole import back.")

    @action("Import", "enter", "Add these criteria to the level.", footer=True, when=lambda self: self.plan.entries)
    async def bring_in(self) -> None:
        def work(_: object) -> Imported:
            choices = {"split": self.split, "advisory": self.advisory}
            return apply_import(self.editor, self.number, self.plan, remove_absent=self.remove_absent, **choices)

        self.dismiss(await run_job(self.app, t("Importing"), work))

    def _offers(self, at: int | None) -> list[set[int]]:
        flags = [] if at is None else self.plan.entries[at].flags
        return [chosen for flag, chosen in (("optional", self.advisory), ("bundled", self.split)) if flag in flags]

    @action(
        "Accept or decline",
        "space",
        "Split this row, or make it advisory; press again to take that back.",
        footer=True,
        when=lambda self: self._offers(self.rows.current),
    )
    def toggle_offer(self) -> None:
        at = self.rows.current or 0
        # A row with two offers goes through all four combinations, like a counter.
        for chosen in self._offers(at):
            chosen ^= {at}
            if at in chosen:
                break
        self.draw()

    @action("Accept all offers", "a", "Split every bundled row, and make every optional one advisory.")
    def accept_all(self) -> None:
        for at in range(len(self.plan.entries)):
            for chosen in self._offers(at):
                chosen.add(at)
        self.draw()

    @action("Keep or remove", "d", "What the file no longer holds stays, or goes.", when=lambda self: self.plan.absent)
    def toggle_absent(self) -> None:
        self.remove_absent = not self.remove_absent
        self.draw()

    @action("Map columns", "c", "Say which column holds what.", footer=True)
    async def map_columns(self) -> None:
        source, now = self.source, {role: str(index) for index, role in self.roles.items()}
        choices: list[Row[str]] = [Row("none", t("(no column)"))]
        for index, header in enumerate(source.headers):
            samples = [text for row in source.rows[:50] if (text := row.cell(index))]
            choices.append(Row(str(index), header, detail=line(" | ".join(samples[:3]))))

        def check(answers: dict[str, str]) -> None:
            used = [answer for answer in answers.values() if answer != "none"]
            if answers["target"] == "none" or len(set(used)) < len(used):
                raise Refused(t("Target needs a column, and a column can hold only one thing."))

        questions = [Question(role, t(label), now.get(role, "none"), choices=choices) for role, label in _ROLES.items()]
        if answers := await fill(self.app, t("Which column holds what?"), questions, check=check):
            roles = {index: role for index, role in self.roles.items() if role not in _ROLES}
            roles |= {int(index): role for role, index in answers.items() if index != "none"}
            await self.choose_among(roles, again=answers["task"] != now.get("task", "none"))

    @action("Another task", "t", "Import another of the file's tasks or sheets.")
    async def other_task(self) -> None:
        await self.choose_among(self.roles, again=True)

    async def choose_among(self, roles: Roles, *, again: bool) -> None:
        """Plan with these roles, for this task or for one that is chosen `again`."""

        def roles_for(source: RubricSource) -> Roles:
            return roles if source.headers == self.source.headers else source.guessed_roles

        if task := await choose_task(self.app, tasks_of(self.sources, roles_for)) if again else self.source:
            await self.replan(task, roles_for(task))


async def choose_task(app: App[Any], tasks: list[RubricSource]) -> RubricSource | None:
    """The one task that a file holds, or the one that the user chooses."""
    rows = [
        Row(at, f"{task.name}  {task.about}", tn(len(task.rows), "{n} row", "{n} rows"), task.about)
        for at, task in enumerate(tasks)
    ]
    at = await choose(app, t("Which task?"), rows) if len(tasks) > 1 else 0
    return None if at is None else tasks[at]


class StartDialog(Dialog[Path | str]):
    """The first step of an import. It gives a file's path, or the text that was pasted."""

    def __init__(self) -> None:
        super().__init__(t("Import a checklist"))

    def body(self) -> ComposeResult:
        yield Static(plain(t("Paste cells or a list here, drop a file, or press Enter to choose one.")), classes="lead")
        yield Static(plain(t("Excel, CSV, Word, Markdown and JSON all work. You see a preview first."), MUTED))

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        if event.text.strip():
            self.dismiss(next(iter(dropped_paths(event.text)), event.text))

    @action("Choose a file", "enter", footer=True)
    async def choose_file(self) -> None:
        if path := await pick_file(self.app, t("Import a checklist"), suffixes=read.SUFFIXES):
            self.dismiss(path)


async def import_rubric(app: App[Any], editor: Editor, level: int, dropped: Path | None = None) -> None:
    """Take a rubric from a file or from pasted cells, through a preview."""
    given: Path | str | None = dropped
    if given is None:
        given = await app.push_screen_wait(StartDialog())
    if given is None:
        return
    sources = await run_job(
        app,
        t("Reading"),
        lambda _: read.read_sources(given) if isinstance(given, Path) else read.pasted_sources(given),
    )
    name = given.name if isinstance(given, Path) else t("pasted cells")
    task = await choose_task(app, tasks_of(sources, lambda source: source.guessed_roles))
    if task and (imported := await app.push_screen_wait(PreviewScreen(editor, level, name, sources, task))):
        count = len(imported.added) + len(imported.changed)
        new = [item for item in plan.incomplete(editor.ladder.level(level)) if item.criterion.id in imported.added]
        if new:
            await complete(app, editor, level, at=new[0].path)
        # Said afterwards, since it would cover the first criterion's choices.
        app.notify(tn(count, "Imported {n} criterion.", "Imported {n} criteria."))


async def complete(app: App[Any], editor: Editor, number: int, *, at: FieldPath = ()) -> None:
    """Go through the criteria beside the answer, from a place on. With no answer yet, only fill them in."""
    from studio.tui.picking.holding import HoldScreen

    level = editor.ladder.level(number)
    if level.reference:
        start = next((item.criterion.id for item in level.items() if item.path == at[:4]), "")
        await app.push_screen_wait(HoldScreen(editor, number, start))
    else:
        await fill_missing(app, editor, number)


async def fill_missing(app: App[Any], editor: Editor, number: int) -> None:
    """Give many criteria their evidence and expected answers at once, or go through them one by one."""
    level = editor.ladder.level(number)
    if not (waiting := len(plan.incomplete(level))):
        app.notify(t("Every criterion has its expected answer and its evidence."))
        return
    ways = [Row("ask", t("Ask me, one by one")), Row("same", t("Each sentence already holds its answer"))]
    questions = [
        Question(
            "evidence",
            t("Evidence"),
            ", ".join(level.spec.deliverables),
            t("A file, or a part of one"),
            t("Where the grader looks. It goes to every criterion that has none yet."),
        ),
        Question("expected", t("Expected"), "ask", help=t("Change it with ← and →."), choices=ways),
    ]
    text = tn(waiting, "{n} criterion is not complete yet.", "{n} criteria are not complete yet.")
    if answers := await forms.fill(app, t("Fill in what is missing"), questions, text=text, yes=t("Fill in")):
        plan.fill_missing(
            editor, number, evidence=answers["evidence"], expected_is_target=answers["expected"] == "same"
        )
        await _one_by_one(app, editor, number)


async def _one_by_one(app: App[Any], editor: Editor, number: int) -> None:
    items = plan.incomplete(editor.ladder.level(number))
    for position, item in enumerate(items, 1):
        criterion = item.criterion
        fields = (
            ("expected", t("Expected"), listed(criterion.expected)),
            ("evidence", t("Evidence"), criterion.evidence),
        )
        skip = t("Leave it empty to come back later. Esc stops, and keeps what you have typed so far.")
        questions = [Question(name, label, help=skip) for name, label, value in fields if not value]
        title = t("Criterion {n} of {total}", n=position, total=len(items))
        answers = await forms.fill(app, title, questions, text=criterion.target, yes=t("Next")) if questions else {}
        if answers is None:
            return
        with editor.step():
            for name in filter(answers.get, answers):
                editor.set(f"level-{number}/rubric.yaml", (*item.path, name), answers[name])


async def import_brief(app: App[Any], editor: Editor, level: int) -> None:
    """Take a level's brief from a Word document or a text file, after showing it."""
    if path := await pick_file(app, t("Import a brief"), suffixes=read.BRIEF_SUFFIXES):
        found = await run_job(app, t("Reading"), lambda _: read.read_brief(path))
        notes = "".join(f"{note}\n\n" for note in found.left_out)
        yes = t("Replace the brief") if editor.ladder.level(level).brief.strip() else t("Use as the brief")
        if await confirm(app, path.name, plain(notes, MUTED) + plain(found.text[:20_000].rstrip()), yes):
            editor.write(f"level-{level}/brief.md", found.text)


async def export_rubric(app: App[Any], editor: Editor, level: int) -> None:
    """Write a level's checklist to a workbook, to be edited there and imported again."""
    studio, ladder = studio_of(app.screen), editor.ladder
    usual = f"~/{export.export_name(ladder, level)}"
    text = t("Edit it in your spreadsheet program, then import it again: the ids are kept.")
    if not (typed := await forms.ask(app, t("Export the checklist"), text, value=usual, yes=t("Save"))):
        return
    out = Path.home() / Path(typed).expanduser()
    question = t("{name} is there already. Edits made in it would be lost.", name=out.name)
    if not out.exists() or await confirm(app, t("Export the checklist"), question, t("Overwrite")):
        await run_job(app, t("Saving"), lambda _: export.export_rubric(ladder, level, out))
        studio.last_folder = out.parent
        if await confirm(app, t("Export the checklist"), t("Saved as {name}.", name=typed), t("Open it")):
            open_outside(app, out)
