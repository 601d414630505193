"""Pick from my answer: browse the reference, see what is checked there, and point at a place to get criteria."""

from collections.abc import Sequence
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Static

from studio.author.picking.adding import add_picked, put_checks
from studio.author.picking.answer import AnswerFile, current_answer
from studio.author.picking.fairness import cautions, made_fair
from studio.author.picking.forms import Tie, must_equal, ties_for
from studio.author.picking.offer import Offer, OfferKind
from studio.author.picking.offers import offers_at
from studio.author.picking.places import PickedPlace, Places
from studio.author.picking.worded import offers_for_sentence
from studio.author.templates import can_blank
from studio.base.errors import Refused
from studio.base.language import t, tn
from studio.base.progress import Progress
from studio.evidence.document import Spot
from studio.evidence.errors import EvidenceError
from studio.evidence.folder import APP
from studio.evidence.layout.tables import Table
from studio.ladder.edit import Editor
from studio.ladder.finding import FieldPath
from studio.ladder.ladder import Ladder
from studio.ladder.model import Criterion
from studio.tui.picking.guards import Guards
from studio.tui.picking.offers import FormName, OffersDialog, Taken, ask_formula, ask_rule, rows_are_own_choice
from studio.tui.picking.template import offer_template
from studio.tui.shell.actions import action
from studio.tui.shell.dialogs import choose
from studio.tui.shell.files import open_outside
from studio.tui.shell.jobs import quietly, run_job
from studio.tui.shell.rows import Row, Rows
from studio.tui.shell.screen import StudioScreen
from studio.tui.shell.text import Mark, line
from studio.tui.viewer.view import DocumentView

_AT_ONCE = (OfferKind.AS_STATED, OfferKind.VALUE, OfferKind.LISTED, OfferKind.MENTIONS, OfferKind.SAYS)


class PickScreen(StudioScreen[None]):
    """Opens at `file`. Picks go to `section` if one is given; with `replace`, one fills in that criterion."""

    def __init__(
        self,
        editor: Editor,
        number: int,
        replace: FieldPath | None = None,
        section: str | None = None,
        file: str = "",
        at: Spot | None = None,
    ) -> None:
        super().__init__()
        self.editor, self.number, self.replace, self.section = editor, number, replace, section
        self.answer = current_answer(editor.ladder, number)
        self.places: Places | None = None
        self.file, self.at = AnswerFile(at.file if at else file), at
        self.guards = Guards()
        self.mapped: Ladder | None = None
        """The ladder as it was when its answer was last damaged."""
        self.steps = 0
        """How many picks of this visit can be undone."""
        self.equal: tuple[Places, PickedPlace, str, Tie] | None = None
        """The value that waits for the one it must equal, and its section."""
        self.own_choice: dict[tuple[str, str, int], bool] = {}
        """For each table that the author was asked about, whether another answer may have other rows."""
        self.files: Rows[AnswerFile] = Rows().add_class("pane")
        self.files.can_focus = False
        self.viewer, self.guard = DocumentView().add_class("pane"), Static(classes="guard")

    def body(self) -> ComposeResult:
        yield Horizontal(self.files, self.viewer)
        yield self.guard

    def on_mount(self) -> None:
        self.viewer.body.focus()
        self.studio.attempt(self.begin)

    def on_unmount(self) -> None:
        # These keep what they have read. See `DocumentView.on_unmount`.
        del self.answer
        self.places = self.equal = None

    async def begin(self) -> None:
        """Read the answer, and open its first file."""
        self.draw()
        await self.read_guards()
        self.files.border_title = line(t("Files"))
        self.files.show(self.file_rows())
        if self.answer.files:
            await self.show(self.file if self.file in self.answer.files else self.answer.files[0])
        if self.at:
            self.viewer.go_to(self.at)

    async def read_guards(self) -> None:
        """Find what the level's criteria read."""
        criteria, self.guards = self.editor.ladder.level(self.number).criteria, Guards(gaps=self.guards.gaps)
        await run_job(self.app, t("Reading your answer"), lambda _: self.guards.note(self.answer, criteria))

    def file_rows(self) -> list[Row[AnswerFile]]:
        """The answer's files, then those that the level began with."""
        rows: list[Row[AnswerFile]] = []
        for at_start, title in ((False, t("Your answer")), (True, t("As the level began"))):
            if files := [file for file in self.answer.files if file.at_start == at_start]:
                rows += [Row(None, title), *(Row(f, f.title, t("app") * f.name.startswith(APP)) for f in files)]
        return rows

    async def show(self, file: AnswerFile) -> None:
        """Open one of the files."""
        try:
            places = await run_job(self.app, t("Reading your answer"), lambda _: Places(self.answer, file))
            self.viewer.show(places.document)
        except EvidenceError as error:
            places = None
            self.viewer.show_message(error.message)
        self.file, self.places = file, places
        self.files.go_to(lambda each: each == file)
        self.draw()

    def draw(self) -> None:
        """Bring the header and the marks up to date."""
        level = self.editor.ladder.level(self.number)
        state = tn(len(level.criteria), "{n} criterion", "{n} criteria")
        self.set_header(t("Pick from my answer"), self._sentence() or t("Level {n}", n=self.number), state=state)
        when = f" ({t('As the level began')})" if self.file.at_start else ""
        self.viewer.border_title = line(self.file.title + when)
        self.viewer.mark({} if self.file.at_start else self.guards.marks(self.file.name))
        self.on_cursor_view_moved()

    def _sentence(self) -> str:
        """That of the criterion which is being filled in."""
        items = self.editor.ladder.level(self.number).items()
        return next((item.criterion.target for item in items if item.path == self.replace), "")

    def on_cursor_view_moved(self) -> None:
        if self.equal:
            self.guard.update(
                Mark.TURN(
                    t("Move to the value that {name} is compared with, and press Enter.", name=self.equal[1].name)
                )
            )
        else:
            self.guard.update(self.guards.about(Spot("") if self.file.at_start else self.viewer.spot))

    def on_cursor_view_chosen(self) -> None:
        self.studio.attempt(self.pick)

    def on_option_list_option_selected(self) -> None:
        if file := self.files.current:
            self.studio.attempt(lambda: self.show(file))

    def help_text(self) -> str:
        return t(
            "Point at a value in your own answer, and it becomes a criterion that code decides. It is found by its "
            "headers or label, so another answer may put it elsewhere; the brief or a template must give those names. "
            "Every criterion offered has been tried on your answer."
        )

    async def _readable(self) -> Places:
        places, spot = self.places, self.viewer.spot
        if places is None:
            raise Refused(t("This file cannot be read, so nothing can be picked from it."), t("Press f for another."))
        if await quietly(self, lambda: self.answer.document(self.file)) is not places.document:
            await self.read_guards()
            await self.show(self.file)
            self.viewer.go_to(spot)
            raise Refused(t("This file was changed by another program."), t("It is shown as it now is. Pick again."))
        return places

    def _table_key(self, places: Places) -> tuple[str, str, int]:
        table = places.table_at(places.in_grid(self.viewer.spot))
        return (self.file.name, table.sheet.name, table.header_row) if table else ("", "", 0)

    async def _offers(self, places: Places, most: int | None = None) -> list[Offer]:
        spot, chosen, sentence = self.viewer.spot, self.own_choice.get(self._table_key(places)), self._sentence()

        def work(progress: Progress) -> list[Offer]:
            stated = offers_for_sentence(places, spot, sentence) if sentence else []
            offers, good = [*stated, *offers_at(places, spot)], list[Offer]()
            for done, offer in enumerate(offers):
                progress("", done, len(offers))
                if len(good) == most or (chosen and isinstance(offer.kind, OfferKind) and offer.kind.fixes_rows):
                    continue
                if offer.contradicted or offer.criteria:
                    good.append(offer)
                    # The inputs are searched here, behind the progress box.
                    list(cautions(self.answer, offer.made[0]))
            return good

        return await run_job(self.app, t("Trying it on your answer"), work)

    @action("Pick", "enter", "See what can be checked here.", footer=True)
    async def pick(self, *first: OfferKind) -> None:
        if self.viewer.enter_table():
            return
        if self.equal:
            await self._finish_equal(*self.equal)
            return
        places, spot = await self._readable(), self.viewer.spot
        offers = await self._offers(places)
        table = None if self.file.at_start else places.table_at(places.in_grid(spot))
        forms: list[FormName] = ["rule", "formula"] if table else []
        if any(offer.kind is OfferKind.VALUE for offer in offers) and (place := places.place(spot)):
            forms += ties_for(place)
        level, title = self.editor.ladder.level(self.number), str(spot._replace(file=self.file.title))
        dialog = OffersDialog(title, offers, forms, self.answer, level, self.section, first)
        match await self.app.push_screen_wait(dialog):
            case Taken(section, criteria, offer):
                if (
                    table
                    and isinstance(offer.kind, OfferKind)
                    and offer.kind.fixes_rows
                    and not await self._only_these_rows(places, table)
                ):
                    return
                await self.take(section, criteria)
            case "rule":
                await self.rule()
            case "formula" if table:
                if criterion := await ask_formula(self.app, places, table, places.in_grid(spot).column or 0):
                    await self.take(self.section or places.section_title(spot), [criterion])
            case "equal" | "at-least" | "at-most" | "size" as tie:
                await self.begin_equal(tie)

    async def _only_these_rows(self, places: Places, table: Table) -> bool:
        """Ask, once for each table. If the rows are the author's own choice, offer what holds for any instead."""
        key = self._table_key(places)
        if key not in self.own_choice:
            if (chosen := await rows_are_own_choice(self.app, places.title(table.sheet))) is None:
                return False
            self.own_choice[key] = chosen
        if self.own_choice[key]:
            await self.pick(OfferKind.FOLLOWS, OfferKind.AGREES, OfferKind.COVERS, OfferKind.COVERS_MARKED)
        return not self.own_choice[key]

    @action("Add this", "space", "Add the likeliest criterion for this place at once.", footer=True)
    async def add_at_once(self) -> None:
        offers = [] if self.equal else await self._offers(await self._readable(), 1)
        if offers and offers[0].kind in _AT_ONCE and not offers[0].contradicted:
            await self.take(self.section or offers[0].section, offers[0].criteria)
        else:
            await self.pick()

    @action("Pick this row", "r", "A criterion for each value in this row.")
    async def pick_row(self) -> None:
        await self.pick(OfferKind.ROW)

    @action("Pick this column", "c", "A criterion for each value in this column, or one for all of them.")
    async def pick_column(self) -> None:
        await self.pick(OfferKind.CELLS, OfferKind.COLUMN)

    @action("Pick this table", "t", "One criterion for the whole table, in any order of rows.")
    async def pick_table(self) -> None:
        await self.pick(OfferKind.TABLE, OfferKind.COLUMN)

    @action("Rule about rows", "w", "Such as: at least one row where Status is open.")
    async def rule(self) -> None:
        places = await self._readable()
        spot = places.in_grid(self.viewer.spot)
        if self.file.at_start or not (table := places.table_at(spot)):
            raise Refused(t("Move to a table in your answer first."))
        if criterion := await ask_rule(self.app, places, table, spot):
            await self.take(self.section or places.section_title(spot), [criterion])

    async def _place(self) -> tuple[Places, PickedPlace]:
        places, spot = await self._readable(), self.viewer.spot
        if not (place := await run_job(self.app, t("Trying it on your answer"), lambda _: places.place(spot))):
            raise Refused(t("There is no single value here that another answer would have too."))
        return places, place

    @action("Must equal", "equals_sign", "Tie this value to another, here or in the agent's own earlier work.")
    async def begin_equal(self, tie: Tie = "equal") -> None:
        if self.file.at_start:
            raise Refused(t("Start from the value in your answer, and then point at this one."))
        places, place = await self._place()
        self.equal = (places, place, self.section or places.section_title(self.viewer.spot), tie)
        self.draw()

    async def _finish_equal(self, places: Places, place: PickedPlace, section: str, tie: Tie) -> None:
        criterion = must_equal(places, place, *await self._place(), tie)
        self.equal = None
        await self.take(section, [criterion])

    async def take(self, section: str, criteria: Sequence[Criterion]) -> None:
        """Write picked criteria to the checklist."""
        picked = criteria
        # The inputs are searched here, behind the progress box.
        criteria = await run_job(self.app, t("Adding"), lambda _: [made_fair(self.answer, each) for each in picked])
        if self.replace:
            put_checks(self.editor, self.number, {self.replace: criteria})
            self.dismiss(None)
            return

        def work(_: object) -> list[str]:
            ids = add_picked(self.editor, self.number, section, criteria)
            self.guards.note(self.answer, [c for c in self.editor.ladder.level(self.number).criteria if c.id in ids])
            return ids

        if ids := await run_job(self.app, t("Adding"), work):
            self.steps += 1
            added = tn(len(ids), "Added: {target}", "Added {n} criteria.", target=criteria[0].target)
            warned = list(cautions(self.answer, criteria[0]))
            self.app.notify(
                "\n".join([added, *warned]),
                severity="warning" if warned else "information",
                timeout=8 if warned else None,
            )
        else:
            self.app.notify(t("The checklist has that already."))
        self.draw()

    @action("Undo", "ctrl+z", "Take back the last pick.", when=lambda self: self.steps)
    async def undo(self) -> None:
        self.editor.undo()
        self.steps -= 1
        await self.read_guards()
        self.draw()

    @action("File", "f", "Look at another file of your answer, an app, or a file as the level began.", footer=True)
    async def other_file(self) -> None:
        if file := await choose(self.app, t("Which file?"), self.file_rows(), current=self.file):
            await self.show(file)

    @action("Next unguarded", "u", "Damage your answer, mark what no criterion notices, and go to the next such place.")
    async def next_unguarded(self) -> None:
        ladder = self.editor.ladder
        if self.mapped is not ladder:
            await run_job(self.app, t("Damaging your answer"), partial(self.guards.survey, ladder, self.number))
            self.mapped = ladder
        if (spot := self.guards.next_gap()) is None:
            self.app.notify(t("No unguarded part was found."))
            self.draw()
            return
        if AnswerFile(spot.file) != self.file:
            await self.show(AnswerFile(spot.file))
        self.viewer.go_to(spot)
        self.draw()

    @action(
        "Make a template",
        "b",
        "Add a blank copy of this file to the inputs. It gives the agent the layout, which makes exact checks fair.",
        when=lambda self: not self.file.at_start and can_blank(self.file.name),
    )
    async def template(self) -> None:
        await offer_template(self.app, self.editor, self.number, self.file.name)
        self.answer, self.steps = current_answer(self.editor.ladder, self.number), 0
        self.places = await run_job(self.app, t("Reading your answer"), lambda _: Places(self.answer, self.file))
        self.files.show(self.file_rows())

    @action("Open in its program", "o", "Open the file in Excel, Word or whatever you use for it.")
    def open_in_program(self) -> None:
        if path := self.answer.folder(self.file).tree.get(self.file.name):
            open_outside(self.app, path)

    @action("Back", "escape", "Leave this screen.")
    def back(self) -> None:
        if self.equal:
            self.equal = None
            self.draw()
        else:
            self.dismiss(None)
