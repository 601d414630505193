"""The pages that are only read: what the agent and the grader each see, and what is left before sending."""

from collections.abc import Callable, Iterable, Sequence

from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from studio.base.language import later, t, tn
from studio.ladder.finding import errors_in
from studio.ladder.ladder import Ladder, Level
from studio.ladder.state import start_state
from studio.tui.editing.desk import Desk
from studio.tui.editing.notes import proof_findings
from studio.tui.editing.pages.page import EditorPage
from studio.tui.editing.places import EditorPlace, Tab, steps_of
from studio.tui.editing.sending import prove, send
from studio.tui.fields.help import criterion_summary
from studio.tui.fields.marks import stage_name
from studio.tui.piloting.entry import open_pilot, pilot_step
from studio.tui.shell.jobs import quietly
from studio.tui.shell.rows import Row, Rows
from studio.tui.shell.text import MUTED, Mark, and_more, line, plain

MAX_LISTED = 300


def _part(title: str, entries: Sequence[Content | str]) -> list[Content]:
    shown = [plain(entry) for entry in entries[:MAX_LISTED]] or [line(t("(nothing)"), MUTED)]
    return [line(title, "bold $text-primary"), *shown, *and_more(len(entries) - MAX_LISTED), Content()]


def _agent_sees(ladder: Ladder, level: Level) -> Iterable[Content]:
    yield from _part(t("It is told"), [level.prompt.strip()] if level.prompt.strip() else [])
    yield from _part(t("New files"), list(level.inputs))
    if level.number > 1:
        carried = [name for name in start_state(ladder, level.number) if name not in level.inputs]
        yield from _part(t("Earlier inputs, and its own earlier work"), carried)
    if person := level.spec.stakeholder:
        facts = [f"{t('turn {n}', n=fact.turn)}: {fact.text}" for fact in person.facts]
        yield from _part(t("It can ask {name}", name=person.name), [person.about, *facts])
    yield from _part(t("After a failed try, the titles of failed sections"), [s.title for s in level.rubric.sections])


def _grader_sees(level: Level) -> Iterable[Content]:
    yield from _part(t("The work handed in"), level.spec.deliverables)
    yield from _part(t("Your answer"), list(level.reference))
    for section in level.rubric.sections:
        yield from _part(section.title, [criterion_summary(criterion) for criterion in section.criteria])


class PreviewPage(EditorPage):
    """Two panes, to read."""

    TAB = Tab.PREVIEW
    ABOUT = later("Could a colleague who has only the left side meet everything on the right?")

    def compose(self) -> ComposeResult:
        self.agent, self.grader = Static(), Static()
        with Horizontal():
            for title, text in ((t("What the agent sees"), self.agent), (t("What the grader sees"), self.grader)):
                with VerticalScroll(classes="pane") as pane:
                    pane.border_title = line(title)
                    yield text

    def show(self) -> None:
        self.agent.update(Content("\n").join(_agent_sees(self.draft.ladder, self.level)))
        self.grader.update(Content("\n").join(_grader_sees(self.level)))


Target = EditorPlace | Callable[[Desk], object]


class ReadyPage(EditorPage):
    """What is done and what is left. A level whose steps are all done takes one row."""

    TAB = Tab.READY
    ABOUT = later("Enter goes to a step. From anywhere, F3 goes to the next thing to do.")
    _piloted = (Mark.WAITING, "")
    _pilot_read_for: object = None

    def compose(self) -> ComposeResult:
        self.rows: Rows[Target] = Rows()
        yield self.rows

    def show(self) -> None:
        ladder = self.draft.ladder
        setting, *steps = steps_of(ladder)
        rows = [_row(setting.place, setting.words, Mark.GOOD if setting.done else Mark.WAITING)]
        opened = False
        for level in ladder.levels:
            own = [step for step in steps if step.place.level == level.number]
            left = [step for step in own if not step.done and not step.optional]
            title = f"{t('Level {n}', n=level.number)}  {level.spec.title}"
            if not left:
                rows.append(_row(EditorPlace(Tab.BRIEF, level.number), title, Mark.GOOD))
                continue
            to_do = tn(len(left), "{n} step to do", "{n} steps to do")
            rows.append(_row(left[0].place, title, Mark.WAITING, to_do))
            # Only the level that is being worked on is spelled out, so that the whole path fits on a small screen.
            if opened:
                continue
            for step in own:
                mark, word = (Mark.GOOD, "") if step.done else (Mark.WAITING, t("optional") if step.optional else "")
                rows.append(_row(step.place, step.words, mark, word, indent="    "))
            opened = True
        self.rows.show([*rows, *self._gates()])
        if self._pilot_read_for is not ladder:
            self._pilot_read_for = ladder
            self.desk.app.attempt(self._read_pilot)

    async def _read_pilot(self) -> None:
        app, folder = self.desk.app, self.draft.folder
        self._piloted = await quietly(self, lambda: pilot_step(app, folder))
        self.desk.redraw()

    async def _pilot(self, desk: Desk) -> None:
        await open_pilot(desk.app, desk.draft.editor)
        self._pilot_read_for = None
        desk.changed()

    def _gates(self) -> list[Row[Target]]:
        desk, proof = self.desk, self.draft.fresh_proof
        errors = len(errors_in(self.draft.findings))
        checks = (Mark.BAD, tn(errors, "{n} error", "{n} errors")) if errors else (Mark.GOOD, "")
        if proof is None:
            proved = (Mark.WAITING, t("changed since the proof") if self.draft.proof else "")
        elif failed := errors_in(proof_findings(self.draft)):
            proved = (Mark.BAD, tn(len(failed), "{n} error", "{n} errors"))
        elif proof.blocked:
            proved = (Mark.WAITING, "")
        elif proof.unproved:
            proved = (Mark.UNKNOWN, t("partly: {n} not tested", n=len(proof.unproved)))
        else:
            proved = (Mark.GOOD, "")
        return [
            _row(Desk.show_problems, t("Mend the errors"), *checks),
            _row(prove, t("Prove that right answers pass and wrong ones fail"), *proved),
            _row(self._pilot, t("Have others sit it, and sort their attempts"), *self._piloted),
            _row(send, t("Send for review"), Mark.WAITING, stage_name(desk.team.stage)),
        ]

    def on_option_list_option_selected(self) -> None:
        target = self.rows.current
        if isinstance(target, EditorPlace):
            self.desk.go(target)
        elif target:
            self.desk.app.attempt(lambda: target(self.desk))


def _row(target: Target, words: str, mark: Mark, note: str = "", indent: str = "") -> Row[Target]:
    return Row(
        target, Content(indent) + mark.before(line(words)), note or (t("done") if mark is Mark.GOOD else t("to do"))
    )
