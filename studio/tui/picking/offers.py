"""The dialog that shows what can be checked at a place, and the forms that it leads to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, cast

from textual.app import App, ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from studio.author.picking.adding import unheld
from studio.author.picking.answer import ReferenceAnswer
from studio.author.picking.fairness import cautions, made_fair
from studio.author.picking.forms import (
    AMOUNTS,
    COMPARISONS,
    TIES,
    Amount,
    Comparison,
    RowTest,
    Tie,
    formula_rule,
    row_rule,
)
from studio.author.picking.offer import Offer, OfferKind
from studio.author.picking.places import Places
from studio.author.picking.rows import rule_of
from studio.base.errors import BadInput
from studio.base.language import later, t, tn
from studio.base.text import with_commas
from studio.evidence.document import Spot
from studio.evidence.layout.tables import Table
from studio.ladder.ladder import Level
from studio.ladder.model import Criterion
from studio.tui.fields.help import criterion_summary
from studio.tui.shell.actions import action
from studio.tui.shell.dialogs import choose
from studio.tui.shell.forms import Form, Question, fill, fill_and_do
from studio.tui.shell.rows import Row, Rows
from studio.tui.shell.screen import Dialog
from studio.tui.shell.text import MUTED, Mark, and_more, plain

FormName = Literal["rule", "formula"] | Tie

_SHOWN = 30
_FORMS: dict[FormName, tuple[str, str]] = {
    "rule": (later("A rule about rows…"), later("Such as: at least one row where Status is open. You fill in a form.")),
    "formula": (
        later("A formula that every row must meet…"),
        later("Such as: [Total] = [Price] * [Units], or ABS([Variance]) <= 5%. You write it as in Excel."),
    ),
    **{
        tie: (
            label,
            later("Ties two places together, or this level to the agent's own earlier work. You point at the other."),
        )
        for tie, (label, _) in TIES.items()
    },
}


@dataclass(frozen=True)
class Taken:
    """Criteria to add, and the title of their section."""

    section: str
    criteria: Sequence[Criterion]
    offer: Offer


class OffersDialog(Dialog[Taken | FormName]):
    """Gives criteria to add, or the name of a form to open."""

    def __init__(
        self,
        title: str,
        offers: Sequence[Offer],
        forms: Sequence[FormName],
        answer: ReferenceAnswer,
        level: Level,
        section: str | None,
        first: Sequence[OfferKind],
    ) -> None:
        super().__init__(title)
        self.add_class("-large")
        self.offers, self.section, self.answer = offers, section, answer
        rows: list[Row[int | FormName]] = []
        for at, offer in enumerate(offers):
            new = len(unheld(level, offer.criteria))
            note = tn(new, "{n} criterion", "{n} criteria") if new else t("already checked")
            if offer.contradicted:
                rows.append(Row(at, offer.label, Mark.BAD(t("your answer fails it"))))
            else:
                rows.append(Row(at, offer.label, Mark.WARNING(note) if self._cautions(offer) else note))
        self.rows = Rows([*rows, *(Row[int | FormName](form, t(_FORMS[form][0])) for form in forms)])
        self.rows.go_to(lambda at: isinstance(at, int) and offers[at].kind in first)
        self.detail = Static()

    def body(self) -> ComposeResult:
        yield self.rows
        yield VerticalScroll(self.detail)

    def on_mount(self) -> None:
        self.on_option_list_option_highlighted()

    @property
    def offer(self) -> Offer | None:
        """The offer under the cursor, unless that is on a form."""
        return self.offers[at] if isinstance(at := self.rows.current, int) else None

    def on_option_list_option_highlighted(self) -> None:
        if isinstance(form := self.rows.current, str):
            self.detail.update(plain(t(_FORMS[form][1]), MUTED))
        elif offer := self.offer:
            more = and_more(len(offer.criteria) - _SHOWN)
            said = [Mark.WARNING.before(each) for each in self._cautions(offer)]
            said += [Mark.BAD.before(self.answer.grade(offer.made[0]).reason)] if offer.contradicted else []
            self.detail.update(Content("\n").join([*said, *map(criterion_summary, offer.criteria[:_SHOWN]), *more]))

    def _cautions(self, offer: Offer) -> list[str]:
        as_added = (made_fair(self.answer, criterion) for criterion in offer.criteria[:3])
        return list(dict.fromkeys(each for criterion in as_added for each in cautions(self.answer, criterion)))[:2]

    def on_option_list_option_selected(self) -> None:
        self.take()

    @action(lambda self: t("Add") if self.offer else t("Open"), "enter", footer=True)
    def take(self) -> None:
        if offer := self.offer:
            self.dismiss(Taken(self.section or offer.section, offer.criteria or offer.made, offer))
        elif isinstance(form := self.rows.current, str):
            self.dismiss(form)

    @action("Reword first", "e", "Change the target or the section.", footer=True, when=lambda self: self.offer)
    async def reword(self) -> None:
        if not (offer := self.offer):
            return
        criteria = offer.criteria or offer.made
        questions = [Question("target", t("Target"), criteria[0].target, required=True)] * (len(criteria) == 1)
        questions.append(Question("section", t("Section"), self.section or offer.section, required=True))
        if answers := await fill(self.app, t("Reword first"), questions, yes=t("Add")):
            section = answers.pop("section")
            self.dismiss(Taken(section, [criterion.model_copy(update=answers) for criterion in criteria], offer))


class RuleForm(Form):
    """Its many lines stand close, so that they fit a small screen."""


async def ask_rule(app: App[Any], places: Places, table: Table, spot: Spot) -> Criterion | None:
    """A rule that the reference keeps. The form starts from the cell under the cursor."""
    row, column = spot.row or 0, spot.column or 0
    value = "" if row == table.header_row else places.keys(table).text(row, column)
    columns = [Row(header, header) for header in dict.fromkeys(table.headers.values())]
    comparisons = [Row[str](name, t(label)) for name, (label, _) in COMPARISONS.items()]
    amounts = [Row[str](name, t(label)) for name, (label, _) in AMOUNTS.items()]
    questions = [Question("amount", t("There must be"), "at-least", choices=amounts), Question("rows", t("Rows"), "1")]
    for n in range(3):
        choices = [Row("-", t("(nothing more)")), *columns] if n else columns
        questions += [
            Question(f"column{n}", t("and") if n else t("where"), "-" if n else table.headers[column], choices=choices),
            Question(f"comparison{n}", "", "is", choices=comparisons),
            Question(f"value{n}", "", "" if n else value, t("a value")),
        ]

    def rule(answers: dict[str, str]) -> Criterion:
        if not answers["rows"].isdecimal():
            raise BadInput(t("The number of rows must be a whole number."))
        tests = [
            RowTest(answers[f"column{n}"], cast("Comparison", answers[f"comparison{n}"]), answers[f"value{n}"])
            for n in range(3)
            if answers[f"column{n}"] != "-"
        ]
        return row_rule(places, table, tests, cast("Amount", answers["amount"]), int(answers["rows"]))

    answers = await app.push_screen_wait(RuleForm(t("A rule about rows"), questions, "", t("Add"), rule))
    return rule(answers) if answers else None


async def ask_formula(app: App[Any], places: Places, table: Table, column: int) -> Criterion | None:
    """A formula that the reference's rows meet. The form starts from the author's own, if there is one."""
    own, decimals = rule_of(places, table, column), places.decimals(table, [column])
    headers = t("The columns are {headers}.", headers=with_commas(f"[{each}]" for each in table.headers.values()))
    formula = f"[{table.headers[column]}] = {own.formula if own else ''}"
    questions = [
        Question("formula", t("Formula"), formula, required=True, begun=not own),
        Question(
            "decimals",
            t("Decimals"),
            "" if decimals is None else str(decimals),
            help=t("Leave it empty to compare exactly."),
        ),
    ]

    def rule(answers: dict[str, str]) -> Criterion:
        if answers["decimals"] and not re.fullmatch(r"-?\d", answers["decimals"]):
            raise BadInput(t("Decimals must be a whole number, such as 2."))
        return formula_rule(
            places, table, answers["formula"], int(answers["decimals"]) if answers["decimals"] else None
        )

    return await fill_and_do(app, t("A formula that every row must meet"), questions, rule, text=headers, yes=t("Add"))


async def rows_are_own_choice(app: App[Any], name: str) -> bool | None:
    """Ask whether another right answer could have other rows."""
    rows = [
        Row(False, t("They are the only right ones"), detail=t("Any right answer has just these rows, in any order.")),
        Row(
            True,
            t("They are my own choice"),
            detail=t("As in a sample or a plan. You get the checks that hold for any rows."),
        ),
    ]
    return await choose(
        app, t("The rows of {name}", name=name), rows, text=t("This check passes only an answer that has your rows.")
    )
