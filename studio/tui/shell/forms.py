"""Asking for text: one answer, or a small form."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from textual.app import App, ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input, Static, TextArea

from studio.base.errors import StudioError
from studio.base.language import t
from studio.base.text import printable
from studio.tui.shell.actions import action
from studio.tui.shell.dialogs import choose
from studio.tui.shell.jobs import run_job
from studio.tui.shell.lines import KeepsLines
from studio.tui.shell.rows import Row
from studio.tui.shell.screen import Dialog, spread
from studio.tui.shell.text import MUTED, Mark, line, plain
from studio.tui.shell.workbench import error_text, studio_of

T = TypeVar("T")
Answers = dict[str, str]


class Chooser(KeepsLines, Widget, can_focus=True):
    """One value out of several, on one line. Space lists them with what each means; ← and → step through them."""

    ALLOW_SELECT = False

    class Changed(Message):
        """The user chose another value."""

        def __init__(self, chooser: "Chooser") -> None:
            super().__init__()
            self.chooser = chooser

    def __init__(self, title: str, choices: Sequence[Row[str]], value: str = "", *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.title, self.choices, self.value = title, choices, value

    def show(self, choices: Sequence[Row[str]], value: str) -> None:
        """Offer other choices, or stand at another value, as a record does."""
        if (choices, value) != (self.choices, self.value):
            self.choices, self.value = choices, value
            self.refresh()

    def render(self) -> Content:
        shown = next((row.text for row in self.choices if row.value == self.value), self.value)
        return spread(line(shown) if shown else line(t("Press Space to choose"), MUTED), Content("▾"), self.size.width)

    @action("Choose", "space", "List the choices, with what each means.", footer=True)
    async def open(self) -> None:
        self._take(await choose(self.app, self.title, self.choices, current=self.value))

    def on_click(self) -> None:
        studio_of(self).attempt(self.open)

    def key_left(self) -> None:
        self._step(-1)

    def key_right(self) -> None:
        self._step(1)

    def _step(self, by: int) -> None:
        values = [row.value for row in self.choices if row.value is not None]
        if values:
            self._take(values[(values.index(self.value) + by) % len(values) if self.value in values else 0])

    def _take(self, value: str | None) -> None:
        if value is not None and value != self.value:
            self.value = value
            self.refresh()
            self.post_message(self.Changed(self))


@dataclass(frozen=True)
class Question:
    """One line of a form, already in the user's language."""

    name: str
    label: str
    value: str = ""
    placeholder: str = ""
    help: Content | str = ""
    """Shown under the form while the cursor is in this field."""
    choices: Sequence[Row[str]] = ()
    lines: int = 1
    required: bool = False
    secret: bool = False
    """Whether what is typed shows as dots."""
    begun: bool = False
    """Whether typing carries on after `value`, in place of replacing it."""


class _QuestionList(VerticalScroll, can_focus=False, inherit_bindings=False):
    """Scrolls to follow the cursor, and leaves ↑ and ↓ to move it."""


class Form(Dialog[Answers]):
    """Questions to answer. Enter goes to the next, and from the last one sends the form."""

    def __init__(
        self,
        title: str,
        questions: Sequence[Question],
        text: Content | str,
        yes: str,
        check: Callable[[Answers], object] | None,
    ) -> None:
        super().__init__(title)
        self.questions, self.text, self.yes, self.check = questions, plain(text), yes or t("OK"), check
        self.fields = [self._field(question) for question in questions]
        self.lead, self.note = Static(self.text, classes="lead"), Static(classes="note")
        self.lead.display = bool(self.text)
        self.at_first = self.answers()
        self.missed: Widget | None = None

    @staticmethod
    def _field(question: Question) -> Chooser | Input | TextArea:
        if question.choices:
            return Chooser(question.label, question.choices, question.value)
        value, placeholder = printable(question.value), line(question.placeholder)
        if question.lines == 1:
            return Input(
                value,
                placeholder=placeholder.plain,
                password=question.secret,
                compact=True,
                select_on_focus=not question.begun,
            )
        area = TextArea(value, placeholder=placeholder, compact=True, highlight_cursor_line=False)
        area.styles.height = question.lines
        return area

    def body(self) -> ComposeResult:
        width = max(line(question.label).cell_length for question in self.questions)
        with _QuestionList(classes="fitted"):
            yield self.lead
            for question, field in zip(self.questions, self.fields, strict=True):
                label = Static(line(question.label), classes="label")
                label.styles.width = width and width + 2
                yield Horizontal(label, field, classes="field")
        yield self.note

    def answers(self) -> Answers:
        """What the fields now hold. A text of several lines keeps its indent."""
        return {
            question.name: field.text.rstrip() if isinstance(field, TextArea) else field.value.strip()
            for question, field in zip(self.questions, self.fields, strict=True)
        }

    def unsaved_work(self) -> str:
        now = self.answers()
        typed = any(now[each.name] != self.at_first[each.name] for each in self.questions if not each.choices)
        return t("What you typed in this box is not saved.") if typed else ""

    def on_descendant_focus(self) -> None:
        if self.focused in self.fields:
            help = plain(self.questions[self.fields.index(self.focused)].help, MUTED)
            self.note.update(Mark.BAD(t("This needs an answer.")) if self.focused is self.missed else help)

    def on_input_submitted(self) -> None:
        self.studio.attempt(self.advance)

    def key_down(self) -> None:
        if not isinstance(self.focused, TextArea):
            self.focus_next()

    def key_up(self) -> None:
        if not isinstance(self.focused, TextArea):
            self.focus_previous()

    @property
    def enter_sends(self) -> bool:
        """Whether the cursor is in the last field, and that has one line."""
        return self.focused is self.fields[-1] and not isinstance(self.focused, TextArea)

    @action(
        lambda self: self.yes if self.enter_sends else t("Next"),
        "enter",
        footer=True,
        when=lambda self: not isinstance(self.focused, TextArea),
    )
    def advance(self) -> None:
        if self.enter_sends:
            self.send()
        else:
            self.focus_next()

    def key_ctrl_s(self) -> None:
        self.studio.attempt(self.send)

    @action(lambda self: self.yes, "ctrl+s", footer=True, when=lambda self: not self.enter_sends)
    def send(self) -> None:
        answers = self.answers()
        for question, field in zip(self.questions, self.fields, strict=True):
            if question.required and not answers[question.name]:
                self.missed = field
                self.set_focus(field)
                self.on_descendant_focus()
                return
        self.missed = None
        try:
            if self.check:
                self.check(answers)
        except StudioError as error:
            self.note.update(error_text(error))
        else:
            self.accept(answers)

    def accept(self, answers: Answers) -> None:
        """Take answers that have passed the check."""
        self.dismiss(answers)


class _JobForm(Form):
    """A form that stays open behind the job that it starts, so that a failure loses nothing that was typed."""

    work: Callable[[Answers], object]
    working = False

    def accept(self, answers: Answers) -> None:
        if not self.working:
            self.working = True
            self.studio.attempt(partial(self._work_on, answers))

    async def _work_on(self, answers: Answers) -> None:
        try:
            await run_job(self.app, self._title, lambda _: self.work(answers))
        except (StudioError, OSError) as error:
            self.lead.update(error_text(error))
            self.lead.display = True
            self.query_one(_QuestionList).scroll_home(animate=False)
        else:
            await self.finish(answers)
        finally:
            self.working = False


async def fill(
    app: App[Any],
    title: str,
    questions: Sequence[Question],
    *,
    text: Content | str = "",
    yes: str = "",
    check: Callable[[Answers], object] | None = None,
) -> Answers | None:
    """The answers by name, or None. If `check` raises a StudioError, the form shows it and stays open."""
    return await app.push_screen_wait(Form(title, questions, text, yes, check))


async def fill_and_do(
    app: App[Any],
    title: str,
    questions: Sequence[Question],
    work: Callable[[Answers], T],
    *,
    text: Content | str = "",
    yes: str = "",
    check: Callable[[Answers], object] | None = None,
) -> T | None:
    """What `work` makes of the answers, as a job; or None. If it fails, the form says why and stays open."""
    form, results = _JobForm(title, questions, text, yes, check), list[T]()
    form.work = lambda answers: results.append(work(answers))
    return results[-1] if await app.push_screen_wait(form) else None


async def ask(
    app: App[Any],
    title: str,
    text: Content | str = "",
    *,
    value: str = "",
    placeholder: str = "",
    lines: int = 1,
    required: bool = True,
    yes: str = "",
) -> str | None:
    """One piece of text, or None."""
    question = Question("answer", "", value, placeholder, lines=lines, required=required)
    answers = await fill(app, title, [question], text=text, yes=yes)
    return None if answers is None else answers["answer"]
