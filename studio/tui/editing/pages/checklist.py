"""A level's checklist: its sections and criteria."""

from collections.abc import Collection
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from textual.content import Content

from studio.author.restating import restated
from studio.author.ticks import tick_on
from studio.base.language import later, speaking, t, tn
from studio.check.rules.criteria import lacking
from studio.ladder.edit import fresh_id
from studio.ladder.finding import FieldPath
from studio.ladder.model import Check, Criterion
from studio.prove.proof import CriterionState
from studio.tui.editing.desk import Desk
from studio.tui.editing.pages.lists import ListPage
from studio.tui.editing.places import Tab
from studio.tui.fields import specs
from studio.tui.shell.actions import action, needs
from studio.tui.shell.dialogs import choose
from studio.tui.shell.rows import Row
from studio.tui.shell.text import MUTED, Mark, line

if TYPE_CHECKING:
    from studio.author.holding import HeldLevel

_PROOF_WORDS = {
    CriterionState.PROVED: later("proved"),
    CriterionState.NEVER_FAILS: later("never fails"),
    CriterionState.FAILS_REFERENCE: later("fails your answer"),
    CriterionState.UNPROVED: later("not proved"),
}
_MARK_WORDS = {Mark.BAD: later("error"), Mark.WARNING: later("warning"), Mark.TURN: later("comment")}


def _needs_answer(page: "ChecklistPage") -> str:
    lacks = t("Level {n} has no answer of yours yet. Add it under Files.", n=page.level.number)
    return "" if page.level.reference else lacks


def _can_carry(page: "ChecklistPage") -> bool:
    return any(level.criteria for level in page.draft.ladder.levels[: page.level.number - 1])


_needs_criterion = needs(lambda page: page.criterion, later("Put the cursor on a criterion first."))


class _Typing(NamedTuple):
    field: object
    now: object
    before: dict[str, Any]


class _Listed(NamedTuple):
    """A criterion's row, and what it was made from."""

    criterion: Criterion
    mark: Mark | None
    row: Row[FieldPath]


class ChecklistPage(ListPage):
    """Sections, each followed by its criteria."""

    TAB = Tab.CHECKLIST
    FILE = "rubric.yaml"
    NAMED_BY = "target"
    FORMS: ClassVar = {4: specs.CRITERION, 2: specs.SECTION}
    ABOUT = later(
        "The agent never sees the checklist, and passes only if it meets every criterion. Make each test one thing."
    )
    _typing: _Typing | None = None

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._listed: dict[int, _Listed] = {}
        """The criteria's rows by number, so that a key makes only one anew."""
        self._listed_by: object = None
        """What all of those rows depend on."""

    @property
    def criterion(self) -> Criterion | None:
        """The criterion under the cursor."""
        return next((item.criterion for item in self.level.items() if item.path == self.record), None)

    def ids(self) -> Collection[str]:
        return {criterion.id for criterion in self.level.criteria}

    def typed(self, key: str, value: Any) -> None:
        record = self.draft.get(self.yaml, self.record)
        if len(self.record) == 4 and isinstance(record, dict):
            # From the criterion as it was before this field's first key: a half-typed value is quoted nowhere.
            field = (self.at(self.record), self.form.focused_spec)
            before = self._typing.before if self._typing and self._typing[:2] == (field, record) else record
            for name, text in restated(before, {**before, key: value}).items():
                if name != key and text != record.get(name):
                    self.draft.type(self.yaml, (*self.record, name), text)
            super().typed(key, value)
            self._typing = _Typing(field, self.draft.get(self.yaml, self.record), before)
        else:
            super().typed(key, value)

    def when_empty(self) -> str:
        ways = t(
            "No criteria yet.\n\n^K picks an exact one from your answer.\n^N adds one in your own words.\n"
            "^O imports a checklist that you already have."
        )
        return f"{ways}\n{t('F6 carries over an earlier checklist, with new values.')}" if _can_carry(self) else ways

    def list_rows(self) -> list[Row[FieldPath]]:
        level, marks, proof = self.level, self.marks(4), self.draft.fresh_proof
        proved = proof and proof.level(level.number)
        states = {each.id: each.state for each in proved.criteria} if proved else {}
        held = self.desk.checks.held.get(level.number)
        basis = (states, held, [len(section.criteria) for section in level.rubric.sections])
        known = self._listed if basis == self._listed_by else {}
        self._listed, self._listed_by = known, basis
        rows: list[Row[FieldPath]] = []
        number = 0
        for s, section in enumerate(level.rubric.sections):
            title = line(section.title or t("(untitled section)"), "bold $text-primary")
            mark = marks.get(("sections", s, "title"))
            count = tn(len(section.criteria), "{n} criterion", "{n} criteria")
            rows.append(Row(("sections", s), mark.before(title) if mark else title, count))
            for c, criterion in enumerate(section.criteria):
                number += 1
                path = ("sections", s, "criteria", c)
                mark, listed = marks.get(path), known.get(number)
                if listed is None or listed.criterion is not criterion or listed.mark is not mark:
                    row = _row(path, number, criterion, mark, _standing(criterion, states.get(criterion.id), held))
                    listed = known[number] = _Listed(criterion, mark, row)
                rows.append(listed.row)
        return rows

    def copy_of(self, record: dict[str, Any], taken: set[str]) -> dict[str, Any]:
        if not isinstance(record.get("criteria"), list):
            return super().copy_of(record, taken)
        copies = [self.copy_of(each, taken) for each in record["criteria"] if isinstance(each, dict)]
        return record | {"criteria": copies}

    def neighbour(self, by: int) -> FieldPath | None:
        section, sections = int(self.record[1]) + by, self.level.rubric.sections
        if (within := super().neighbour(by)) or len(self.record) == 2 or not 0 <= section < len(sections):
            return within
        return ("sections", section, "criteria", len(sections[section].criteria) if by < 0 else 0)

    @action("Add", "ctrl+n", "Add a criterion under the cursor, in your own words.", footer=True)
    def add_criterion(self) -> None:
        record = {"id": fresh_id("", self.ids()), "target": "", "expected": "", "evidence": ""}
        if len(deliverables := self.level.spec.deliverables) == 1:
            record["evidence"] = deliverables[0]
        with self.draft.editor.step():
            if not self.record:
                with speaking(self.draft.ladder.meta.language):
                    title = t("Results")
                self.draft.editor.insert(self.yaml, ("sections",), {"title": title})
            self.add(self.after_cursor((*(self.record[:2] or ("sections", 0)), "criteria")), record)

    @action(
        "Pick from answer",
        "ctrl+k",
        "Point at a part of your answer, and get exact criteria. On an imported criterion, make that one exact.",
        footer=True,
        why_not=_needs_answer,
    )
    def pick(self) -> None:
        from studio.tui.picking.holding import HoldScreen
        from studio.tui.picking.screen import PickScreen

        criterion, in_form = self.criterion, self.form.focused_spec is not None
        worded = criterion is not None and bool(criterion.target and criterion.id) and not criterion.check.typed
        if criterion and worded and (in_form or criterion.origin or lacking(criterion)):
            self.desk.open(HoldScreen, start=criterion.id, alone=True)
        else:
            # From within a criterion's form, the pick fills that criterion in.
            section = self.level.rubric.sections[int(self.record[1])].title if self.record else None
            self.desk.open(PickScreen, replace=self.record if criterion and in_form else None, section=section)

    @action(
        "Hold against my answer",
        "f4",
        "Go through the criteria in your own words beside your answer: make each exact, tick it or mend it.",
        footer=True,
        when=lambda self: not all(each.check.typed for each in self.level.criteria),
        why_not=_needs_answer,
    )
    def hold(self) -> None:
        from studio.tui.picking.holding import HoldScreen

        self.desk.open(HoldScreen, start=self.criterion.id if self.criterion else "")

    @action(
        "Add a section", "ctrl+b", "Start a new group of criteria. Its title is the only feedback that an agent gets."
    )
    def add_section(self) -> None:
        self.add(("sections", int(self.record[1]) + 1 if self.record else 0), {"title": ""})

    @action("Move to another section", help="Put this criterion at the end of a section.", why_not=_needs_criterion)
    async def move_to_section(self) -> None:
        sections = self.level.rubric.sections
        rows = [Row(s, each.title or t("(untitled section)")) for s, each in enumerate(sections) if s != self.record[1]]
        if (s := await choose(self.app, t("Move to another section"), rows)) is not None:
            self.move_to(("sections", s, "criteria", len(sections[s].criteria)))

    @action(
        "Fill in what is missing",
        "ctrl+g",
        "Go through the criteria that lack an expected answer or evidence, as imported ones do.",
        why_not=lambda self: "" if any(map(lacking, self.level.criteria)) else t("No criterion lacks anything."),
    )
    def fill_missing(self) -> None:
        from studio.tui.importing.entry import fill_missing

        self.desk.hand_over(fill_missing)

    @action(
        "Try on samples",
        "ctrl+r",
        "Grade your answer and each sample answer: by this criterion or, from a section's row, by all.",
        why_not=lambda self: "" if self.level.criteria else t("Level {n} has no checklist yet.", n=self.level.number),
    )
    def try_samples(self) -> None:
        from studio.tui.picking.samples import SamplesScreen

        self.desk.open(SamplesScreen, criterion=self.criterion.id if self.criterion else None)

    @action("Import a checklist", "ctrl+o", "Bring criteria in from a spreadsheet, a document or pasted cells.")
    def import_rubric(self) -> None:
        from studio.tui.importing.entry import import_rubric

        self.desk.hand_over(import_rubric)

    @action(
        "Carry over a checklist",
        "f6",
        "Aim an earlier level's criteria at this level's answer, with new values, and see what no longer fits.",
        when=_can_carry,
        why_not=_needs_answer,
    )
    def carry_checklist(self) -> None:
        from studio.tui.picking.carrying import carry_checklist

        self.desk.hand_over(carry_checklist)

    @action("Export to a spreadsheet", help="Edit the checklist in Excel, then import it again.")
    def export_rubric(self) -> None:
        from studio.tui.importing.entry import export_rubric

        self.desk.hand_over(export_rubric)

    @action(
        "Update expected values",
        help="After your answer changed, bring the checklist into line with it.",
        why_not=_needs_answer,
    )
    def update_expected(self) -> None:
        from studio.tui.picking.entry import update_expected

        self.desk.hand_over(update_expected)

    @action("Suggest criteria", help="Ask a model for criteria. You accept or refuse each one.", why_not=_needs_answer)
    def suggest(self) -> None:
        from studio.tui.picking.entry import suggest

        self.desk.hand_over(suggest)

    @action(
        "Split or make exact",
        help="Ask a model to split this criterion, or to make it an exact one.",
        why_not=_needs_criterion,
    )
    def improve(self) -> None:
        from studio.tui.picking.entry import suggest

        self.desk.hand_over(suggest, criterion=self.criterion and self.criterion.id)


def _standing(criterion: Criterion, proof: CriterionState | None, held: "HeldLevel | None") -> tuple[Mark, str]:
    """✓ only where code, a judge or a named person found the author's answer meeting it."""
    if proof in (CriterionState.PROVED, CriterionState.NEVER_FAILS):
        return Mark.GOOD, t(_PROOF_WORDS[proof])
    if held and held.met.get(criterion.id) == criterion:
        return Mark.GOOD, ""
    if held and (tick := tick_on(criterion, held.digest)):
        return (Mark.GOOD, t("ticked by {name}", name=tick.by)) if tick.holds else (Mark.WAITING, t("tick lapsed"))
    return Mark.WAITING, t(_PROOF_WORDS[proof]) if proof else t("not tried") if criterion.check.typed else t(
        "not ticked"
    )


def _row(
    path: FieldPath, number: int, criterion: Criterion, mark: Mark | None, standing: tuple[Mark, str]
) -> Row[FieldPath]:
    kind = t("exact") if criterion.check.typed else t("person") if criterion.check is Check.HUMAN else t("judged")
    # That no judge has tried it takes nothing from a tick.
    if mark is Mark.UNKNOWN and standing[0] is Mark.GOOD:
        mark = None
    if lacking(criterion):
        mark, state = Mark.BAD, t("unfinished")
    else:
        state = t(_MARK_WORDS[mark]) if mark in _MARK_WORDS else standing[1]
    words = " · ".join(filter(None, [state, t("advisory") if criterion.advisory else "", kind]))
    return _drawn(path, number, mark or standing[0], criterion.target or t("(no target yet)"), words)


@lru_cache(maxsize=4096)
def _drawn(path: FieldPath, number: int, mark: Mark, target: str, words: str) -> Row[FieldPath]:
    """The same row for as long as it looks the same, so that a keystroke redraws only one."""
    return Row(path, Content.assemble((f"{number:>3} ", MUTED), mark.value, " ", line(target)), words)
