"""Trying a criterion, or the whole level, on the reference, on no work at all and on each sample answer."""

from textual.app import ComposeResult
from textual.containers import Container, VerticalScroll
from textual.content import Content
from textual.widgets import OptionList, Static

from studio.author.trying import Sample, Trials, Tried
from studio.base.errors import Refused
from studio.base.language import later, t
from studio.base.progress import Progress
from studio.base.retell import retell
from studio.grade.verdict import Judge, Outcome, Verdict, Waits
from studio.ladder.edit import Editor
from studio.tui.fields.help import criterion_summary
from studio.tui.fields.marks import VERDICT_MARKS, verdict_word
from studio.tui.shell.actions import action
from studio.tui.shell.files import pick_file
from studio.tui.shell.jobs import run_job
from studio.tui.shell.rows import Row, Rows
from studio.tui.shell.screen import StudioScreen
from studio.tui.shell.text import Mark, line, plain
from studio.tui.viewer.screen import view_evidence

_OUTCOMES = {Outcome.PASS: later("passes"), Outcome.FAIL: later("fails"), Outcome.UNGRADED: later("undecided")}


class SamplesScreen(StudioScreen[None]):
    """Code's verdicts come at once. The judge costs money, so it is asked only on request."""

    def __init__(self, editor: Editor, number: int, criterion: str | None = None) -> None:
        super().__init__()
        self.ladder, self.number, self.criterion = editor.ladder, number, criterion
        self.trials: Trials | None = None
        self.tried: list[Tried] = []
        self.answers: Rows[int] = Rows(id="answers").add_class("pane")
        self.grades: Rows[int] = Rows(id="grades").add_class("pane")
        self.detail = Static()

    def body(self) -> ComposeResult:
        yield Container(self.answers, self.grades)
        yield VerticalScroll(self.detail, classes="pane", can_focus=False)

    def on_mount(self) -> None:
        self.answers.border_title, self.grades.border_title = line(t("Answers")), line(t("Criteria"))
        self.studio.attempt(self.try_all)

    async def try_all(self, more: Sample | None = None, judge: Judge | None = None) -> None:
        """Grade every answer."""
        names = {each.id: each.name for each in self.ladder.level(self.number).criteria if each.id}
        self.set_header(
            t("Try on samples"),
            t("Level {n}", n=self.number),
            state=names.get(self.criterion or "", t("every criterion")),
        )
        private = self.studio.private_folders

        def work(progress: Progress) -> tuple[Trials, list[Tried]]:
            trials = self.trials or Trials(self.ladder, self.number, hide=private)
            trials.samples += [more] if more else []
            return trials, trials.run(self.criterion, judge, progress)

        self.trials, self.tried = await run_job(self.app, t("Grading"), work)
        self.answers.show([self._answer_row(at, tried) for at, tried in enumerate(self.tried)])
        self.answers.go_to(lambda at: more and self.tried[at].sample is more)
        self._show_grades()

    def _answer_row(self, at: int, tried: Tried) -> Row[int]:
        word = t(_OUTCOMES[tried.outcome])
        if tried.surprising:
            note = Mark.BAD(t("{outcome}, and should not", outcome=word))
        else:
            note = Mark.UNKNOWN(word) if tried.outcome is Outcome.UNGRADED else plain(word)
        return Row(at, t(tried.sample.role.value, name=tried.sample.name), note)

    @property
    def current(self) -> Tried | None:
        """The answer under the cursor."""
        return None if self.answers.current is None else self.tried[self.answers.current]

    def _show_grades(self) -> None:
        pairs = list(enumerate(self.current.grades)) if self.current else []
        order = [Verdict.UNMET, Verdict.UNKNOWN, Verdict.MET]
        pairs.sort(key=lambda pair: order.index(pair[1][1].verdict))
        rows = [Row(at, criterion.target, verdict_word(grade.verdict)) for at, (criterion, grade) in pairs]
        self.grades.highlighted = None
        self.grades.show(rows)
        self._show_reason()

    def _show_reason(self) -> None:
        if self.current and self.grades.current is not None:
            criterion, grade = self.current.grades[self.grades.current]
            reason = VERDICT_MARKS[grade.verdict].before(retell(grade.reason))
            self.detail.update(Content("\n").join([reason, criterion_summary(criterion)]))

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if event.option_list is self.answers:
            self._show_grades()
        else:
            self._show_reason()

    @action("Show place", "enter", "Open the file at what this criterion reads.", footer=True)
    def show_place(self) -> None:
        if self.trials and self.current and self.grades.current is not None:
            sample, criterion = self.current.sample, self.current.grades[self.grades.current][0]
            name, spots = self.trials.place_of(criterion, sample)
            view_evidence(self.app, sample.folder, name, spots)

    @action("Try a folder", "a", "Grade any folder, or one file, as an answer.", footer=True)
    async def try_folder(self) -> None:
        if self.trials and (path := await pick_file(self.app, t("Try a folder"), folders=True)):
            await self.try_all(self.trials.sample_at(path))

    @action(
        "Ask the judge",
        "j",
        "Have your judge model decide what code cannot. This costs money.",
        footer=True,
        when=lambda self: any(grade.waits is Waits.JUDGE for tried in self.tried for _, grade in tried.grades),
    )
    async def ask_judge(self) -> None:
        from studio.grade.judge.make import make_judge
        from studio.llm.budget import Budget

        if not (judge := make_judge(budget=Budget())):
            raise Refused(t("No judge is set."), t("Set one with `studio config judge MODEL`."))
        await self.try_all(judge=judge)

    @action("Whole level", "l", "Try every criterion.", footer=True, when=lambda self: self.criterion)
    async def whole_level(self) -> None:
        self.criterion = None
        await self.try_all()
