"""Going through a rubric beside the author's answer: each criterion is made exact, ticked or mended."""

from collections.abc import Callable, Sequence
from functools import partial

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from studio.author import holding
from studio.author.exact.propose import ExactOffer, worded
from studio.author.exhibit import Exhibit, exhibit_for, has_exhibit
from studio.author.holding import HeldCriterion, hold
from studio.author.picking.answer import AnswerFile, ReferenceAnswer, current_answer
from studio.author.picking.fairness import cautions
from studio.author.ticks import own_name
from studio.base.errors import Refused
from studio.base.language import t, tn
from studio.base.progress import Progress
from studio.base.settings import setting
from studio.base.text import with_commas
from studio.evidence.document import Spot
from studio.ladder.edit import Editor
from studio.ladder.ladder import RubricItem
from studio.ladder.model import Criterion
from studio.tui.fields.help import check_summary
from studio.tui.picking.screen import PickScreen
from studio.tui.picking.template import offer_template
from studio.tui.picking.ticking import Proposed, TickDialog
from studio.tui.shell.actions import action
from studio.tui.shell.dialogs import tell
from studio.tui.shell.files import open_outside
from studio.tui.shell.forms import ask
from studio.tui.shell.jobs import quietly, run_job
from studio.tui.shell.rows import Row, Rows
from studio.tui.shell.screen import StudioScreen
from studio.tui.shell.text import MUTED, Mark, and_more, line, plain
from studio.tui.viewer.view import DocumentView

_SHOWN_CHECKS = 3
_Choice = Row[Callable[[], object]]


def _in_hand(screen: "HoldScreen") -> bool:
    return screen.item is not None


def _place_of(offer: ExactOffer) -> str:
    return str(offer.spot._replace(file="")).removeprefix(" › ")


class HoldScreen(StudioScreen[None]):
    """Every criterion that is neither exact nor ticked, from the id `start` on; or, with `alone`, just that one."""

    AUTO_FOCUS = "Rows"

    def __init__(self, editor: Editor, number: int, start: str = "", alone: bool = False) -> None:
        super().__init__()
        self.editor, self.number, self.start, self.alone = editor, number, start, alone
        self.item: RubricItem | None = None
        self.held = HeldCriterion((), ())
        self.exhibit = Exhibit()
        self.spots: dict[object, Sequence[Spot]] = {}
        """What the viewer shows for each choice that is a check."""
        self.suggested: dict[str, ExactOffer] = {}
        """What a model proposed, by the sentence that it was asked about."""
        self.declined: set[str] = set()
        """The sentences whose checks were left out of 'accept all'."""
        self.done: list[str] = []
        """The criterion that each step of this visit changed, for undo."""
        self.sentence, self.detail = Static(classes="sentence"), Static(classes="detail")
        self.rows: Rows[Callable[[], object]] = Rows()
        self.viewer = DocumentView().add_class("pane")

    def body(self) -> ComposeResult:
        yield from (self.sentence, self.rows, self.detail, self.viewer)

    def on_mount(self) -> None:
        self.studio.attempt(self._begin)

    def help_text(self) -> str:
        return t(
            "Each criterion is shown beside the rows, columns and charts of your answer that its words point to. "
            "Enter takes the marked choice. "
            "An exact check is decided by code, and has been tried on your answer. A tick says that you have seen "
            "your answer meet the criterion: reviewers see your name, and it lapses if either changes. "
            "Tab goes into the file."
        )

    async def _begin(self) -> None:
        ladder, studio = self.editor.ladder, self.studio

        def read(progress: Progress) -> tuple[ReferenceAnswer, str]:
            answer = current_answer(ladder, self.number)
            holding.prepare(answer, progress)
            return answer, own_name(studio.session.me if studio.root else "", ladder)

        try:
            self.answer, self.me = await run_job(self.app, t("Reading your answer"), read)
        except BaseException:
            self.dismiss(None)
            raise
        await self._go("" if self.item else self.start)

    def _waiting(self) -> list[RubricItem]:
        level = self.editor.ladder.level(self.number)
        return (
            [item for item in level.items() if item.criterion.id == self.start]
            if self.alone
            else holding.unsettled(level)
        )

    async def _go(self, id: str = "", by: int = 0) -> None:
        """Show the criterion of an id, or one so many further on. If it is settled, the next that is not."""
        level, waiting = self.editor.ladder.level(self.number), self._waiting()
        if by < 0:
            waiting = [item for item in level.items() if item.criterion.target and not item.criterion.check.typed]
        elif by > 0 and self.item and self.item.path not in [item.path for item in waiting]:
            by -= 1
        if not waiting:
            self.app.notify(t("Every criterion is exact or ticked."))
            self.dismiss(None)
            return
        here = next(
            (item.path for item in level.items() if item.criterion.id == id), self.item.path if self.item else ()
        )
        at = next((at for at, item in enumerate(waiting) if item.path >= here), 0)
        item, self.item = waiting[(at + by) % len(waiting)], None
        work = partial(self._look_into, item.criterion)
        known = holding.is_held(self.answer, item.criterion) and has_exhibit(self.answer, item.criterion)
        found = work() if known else await run_job(self.app, t("Trying it on your answer"), lambda _: work())
        self.held, self.exhibit = found
        self.item, criteria = item, level.criteria
        exact = sum(each.check.typed for each in criteria)
        state = t("{exact} exact · {left} to go", exact=exact, left=len(holding.unsettled(level)))
        position = t(
            "Criterion {n} of {total}",
            n=[each.path for each in level.items()].index(item.path) + 1,
            total=len(criteria),
        )
        self.set_header(t("Hold against my answer"), position, state=state)
        self._draw(item)
        for following in waiting[at + by + 1 : at + by + 2]:
            self.run_worker(quietly(self, partial(self._look_into, following.criterion)), exit_on_error=False)

    def _look_into(self, criterion: Criterion) -> tuple[HeldCriterion, Exhibit]:
        return hold(self.answer, criterion), exhibit_for(self.answer, criterion)

    def _draw(self, item: RubricItem) -> None:
        held, criterion = self.held, item.criterion
        said = [Mark.BAD.before(each) for each in held.disagreements]
        if criterion.reword:
            said.append(Mark.WARNING.before(t("It says what a bad answer does. Reword it as what a good one does.")))
        self.sentence.update(Content("\n").join([plain(worded(criterion), "bold"), *said]))
        offers = [*filter(None, [self.suggested.get(criterion.target)]), *held.offers]
        exact = [self._offer_row(offer) for offer in offers]
        self.spots = {row.value: [offer.spot] for row, offer in zip(exact, offers, strict=True)}
        seen = Content("\n").join(line(each, "not dim $foreground") for each in self.exhibit.lines)
        tick: _Choice = Row(self.tick, t("My answer meets it: tick it, and leave it to the judge"), t("Space"), seen)
        mend: list[_Choice] = [Row(self.reword, t("Reword it… (or o, to mend your answer)"), "e", seen)]
        if held.offers and (mended := holding.with_answers_value(self.answer, criterion, held.offers[0])):
            mend.insert(0, Row(partial(self._reworded, mended), t("Take the value from my answer"), "", mended))
        if criterion.reword:
            turned = holding.turned_round(self.answer, criterion)
            mend.insert(0, Row(partial(self._reworded, turned), t("Turn it round"), "", turned))
        pick: _Choice = Row(
            self.pick, t("Point at the place myself…"), "^K", t("The criterion keeps its wording and its id.")
        )
        if said:
            rows = [*mend, *exact, tick, pick]
        else:
            fits = offers and offers[0].fits and criterion.target not in self.declined
            by_eye = [tick] if self.exhibit.has_evidence else [self._look_row(seen), tick]
            rows = [*exact, tick, *mend, pick] if fits else [*by_eye, *exact, *mend, pick]
        self.rows.highlighted = None
        self.rows.show(rows)
        self.rows.highlighted = 0
        self.rows.focus()
        self.on_option_list_option_highlighted()

    def _look_row(self, seen: Content) -> _Choice:
        """What stands before the tick where nothing was found, so that Enter alone vouches for nothing unseen."""
        nothing = line(t("Nothing in your answer has this sentence's words."), "not dim $foreground")
        return Row(self.focus_next, t("Look through my answer"), "Tab", seen or nothing)

    def _offer_row(self, offer: ExactOffer) -> _Choice:
        first, count = offer.checks[0], len(offer.checks)
        words = t("Exact: {check}", check=t(first.check.traits.label)) + (f" × {count}" if count > 1 else "")
        if offer.spot.sheet is not None:
            words += f"  {_place_of(offer)}"
        if not offer.met:
            note = Mark.BAD(t("your answer fails it"))
        elif offer.one_of_several:
            note = Mark.WARNING(t("is this the place?"))
        elif not offer.whole:
            note = Mark.WARNING(t("checks only a part"))
        elif offer.wording:
            note = Mark.WARNING(t("needs these very words"))
        else:
            note = Mark.WARNING(t("needs a template")) if offer.by_address else Mark.GOOD(t("your answer meets it"))
        return Row(partial(self._accept, offer), words, note, self._detail(offer))

    def _detail(self, offer: ExactOffer) -> Content:
        first, count = offer.checks[0], len(offer.checks)
        lines = [line(offer.reason)] * (offer.met and count == 1)
        lines += [*map(check_summary, offer.checks[:_SHOWN_CHECKS]), *and_more(count - _SHOWN_CHECKS)]
        if offer.left_out:
            lines.append(Mark.WARNING.before(t("It says nothing of: {words}", words=with_commas(offer.left_out[:12]))))
        lines += [Mark.WARNING.before(each) for each in dict.fromkeys(cautions(self.answer, first))]
        return Content("\n").join(lines)

    def on_option_list_option_highlighted(self) -> None:
        self.detail.update(plain(self.rows.current_detail, MUTED))
        if spots := self.spots.get(self.rows.current, self.exhibit.spots):
            self.viewer.border_title = line(spots[0].file)
            self.viewer.show(self.answer.document(AnswerFile(spots[0].file)), spots)

    def on_descendant_focus(self) -> None:
        self.detail.display = not self.viewer.has_focus_within

    def on_option_list_option_selected(self) -> None:
        self.choose()

    async def _change(self, change: Callable[[RubricItem], object], *, stay: bool = False) -> None:
        """Make one step, and go on to the next criterion unless told to `stay`."""
        if (item := self.item) is None:
            return
        before = self.editor.ladder
        change(item)
        if self.editor.ladder is not before:
            self.done.append(item.criterion.id)
        if self.alone and not stay:
            self.dismiss(None)
        else:
            await self._go(item.criterion.id)

    async def _accept(self, offer: ExactOffer) -> None:
        await self._change(lambda item: holding.make_exact(self.editor, self.number, [(item, offer)]))

    async def _reworded(self, target: str) -> None:
        await self._change(lambda item: holding.reword(self.editor, self.number, item, target), stay=True)

    @action("Choose", "enter", "Take the marked choice.", footer=True, when=_in_hand)
    def choose(self) -> None:
        if self.rows.current:
            self.studio.attempt(self.rows.current)

    @action("Tick", "space", "Say that your answer meets this, and leave it to the judge.", footer=True, when=_in_hand)
    async def tick(self) -> None:
        if self.item and self.item.criterion.reword:
            raise Refused(t("It says what a bad answer does. Reword it as what a good one does."))
        await self._change(lambda item: holding.tick(self.editor, self.number, item, self.me))

    @action("Skip", "n", "Leave this one for later.", footer=True, when=lambda self: self.item and not self.alone)
    async def skip(self) -> None:
        await self._go(by=1)

    @action(
        "Previous", "p", "Go back to the one before, ticked or not.", when=lambda self: self.item and not self.alone
    )
    async def previous(self) -> None:
        await self._go(by=-1)

    @action(
        "Accept all that fit",
        "a",
        "Accept every exact check that leaves nothing out and that your answer meets.",
        footer=True,
        when=lambda self: self.item and not self.alone,
    )
    async def accept_all(self) -> None:
        id = self.item.criterion.id if self.item else ""
        work = partial(holding.ready_ones, self.editor, self.answer)
        ready = await run_job(self.app, t("Trying it on your answer"), work)
        changes = [Proposed(item.criterion.target, _place_of(offer), self._detail(offer)) for item, offer in ready]
        text = t("Each is met by your answer at the place shown. Clear the tick of any that reads the wrong one.")
        dialog = TickDialog(t("Accept all that fit"), text, changes, ticked=True)
        if (ticked := await self.app.push_screen_wait(dialog) if ready else []) is None:
            return
        self.declined |= {item.criterion.target for at, (item, _) in enumerate(ready) if at not in ticked}
        holding.make_exact(self.editor, self.number, [ready[at] for at in ticked])
        count = len(ticked)
        self.done += [id] * bool(count)
        self.app.notify(tn(count, "Made {n} criterion exact.", "Made {n} criteria exact."))
        await self._go(id)

    @action("Reword", "e", "Change the criterion's sentence.", when=_in_hand)
    async def reword(self) -> None:
        now = self.item.criterion.target if self.item else ""
        if target := await ask(
            self.app, t("Reword"), "\n".join(self.held.disagreements), value=now, lines=5, yes=t("Save")
        ):
            await self._reworded(" ".join(target.split()))

    @action("Delete", "delete", "Delete this criterion. ^Z brings it back.", when=_in_hand)
    async def delete_criterion(self) -> None:
        await self._change(lambda item: self.editor.delete(f"level-{self.number}/rubric.yaml", item.path))

    @action(
        "Pick from answer", "ctrl+k", "Point at the place yourself. The criterion keeps its wording.", when=_in_hand
    )
    async def pick(self) -> None:
        if item := self.item:
            before = self.editor.ladder
            await self.app.push_screen_wait(PickScreen(self.editor, self.number, item.path, at=self.viewer.spot))
            if self.editor.ladder is not before:
                self.done.append(item.criterion.id)
                await self._change(lambda _: None)

    @action("Open in its program", "o", "Open the file in Excel, Word or whatever you use for it.", when=_in_hand)
    async def open_in_program(self) -> None:
        if path := self.answer.grader.reference.tree.get(self.viewer.document.name):
            open_outside(self.app, path)
            await tell(self.app, path.name, t("Save your changes there, then close this box to have them tried."))
            await self._begin()

    @action(
        "Make a template",
        "b",
        "Add a blank copy of your answer to the inputs, which makes exact checks fair.",
        when=_in_hand,
    )
    async def template(self) -> None:
        await offer_template(self.app, self.editor, self.number)
        self.done = []
        await self._begin()

    @action(
        "Ask the model",
        "m",
        "Have your model propose checks where code found none. This costs money.",
        when=lambda self: self.item and setting("assistant"),
    )
    async def ask_model(self) -> None:
        from studio.author.suggest import assistant, exact_by_model

        client, waiting = assistant(), self._waiting()
        work = partial(exact_by_model, self.answer, client, waiting, self.suggested)
        try:
            await run_job(self.app, t("Asking {model}", model=client.model), work)
        finally:
            await self._go()
        self.app.notify(tn(len(self.suggested), "The model proposed {n} check.", "The model proposed {n} checks."))

    @action("Undo", "ctrl+z", "Take back the last change.", when=lambda self: self.done and self.item)
    async def undo(self) -> None:
        self.editor.undo()
        await self._go(self.done.pop())
