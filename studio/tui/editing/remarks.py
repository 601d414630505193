"""Gathering what the rules, the last proof and the team say about a draft, each with what can be done about it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from textual.content import Content

from studio.base.errors import StudioError
from studio.check.rules.criteria import lacking
from studio.check.settle import settle
from studio.ladder.ladder import Ladder, Level
from studio.tui.editing.auditing import audit_note
from studio.tui.editing.notes import Deed, Note, note_of
from studio.tui.editing.places import Place, Tab, place_of
from studio.tui.editing.typed import Typed
from studio.tui.fields.shapes import PAIRS
from studio.tui.shell.dialogs import choose
from studio.tui.shell.jobs import quietly
from studio.tui.shell.rows import Row
from studio.tui.shell.text import MUTED, Mark, line
from studio.tui.shell.words import t

if TYPE_CHECKING:
    from studio.audit.record import Fault
    from studio.author.stale import Stale
    from studio.tui.editing.desk import Desk


class Remarks:
    """The notes on one desk's draft."""

    def __init__(self, desk: "Desk") -> None:
        self.desk = desk
        self._stale: dict[int, list[Stale]] = {}
        self.rehearsed: list[Fault] = []
        """What the author's own run of the audit found."""
        self._graded: Level | None = None
        self._settling = False
        self._put_off: list[Typed] = []

    def notes(self) -> list[Note]:
        """Everything that is said, in the order of the levels."""
        draft = self.desk.draft
        ladder = draft.ladder
        notes = [
            *self._clashes(),
            *self.desk.team.notes(ladder),
            *(self._with_deeds(note_of(ladder, finding)) for finding in draft.findings),
        ]
        notes += self._stale_notes(ladder)
        notes += [audit_note(self.desk, fault, t("your own audit")) for fault in self.rehearsed]
        if draft.proof:
            source = t("proof") if draft.fresh_proof else t("earlier proof")
            notes += [note_of(ladder, each, source) for each in settle(draft.proof.findings, ladder, draft.policy)]
            notes += [
                Note(
                    Mark.UNKNOWN,
                    place_of(ladder, each.level, next(iter(each.criteria), None)),
                    t("Not tested: {what}", what=each.what),
                    each.why,
                    source,
                )
                for each in draft.proof.unproved
            ]
        return sorted(notes, key=lambda note: note.place.level or 0)

    async def look_for_stale(self) -> None:
        """Grade the author's own answer by the level in hand. It opens the answer's files, so typing does not ask."""
        ladder, number = self.desk.draft.ladder, self.desk.place.level
        if not number or (level := ladder.level(number)) is self._graded:
            return
        self._graded = level

        def job() -> list["Stale"]:
            from studio.author.stale import stale_criteria

            try:
                return stale_criteria(ladder, number) if level.reference and level.criteria else []
            except (StudioError, OSError):
                return []  # What cannot be read is the rules' to report.

        stale = await quietly(self.desk, job)
        if self._graded is level and stale != self._stale.get(number, []):
            self._stale[number] = stale
            self.desk.redraw()

    def _stale_notes(self, ladder: Ladder) -> Iterator[Note]:
        for level in ladder.levels:
            failed = {each.item.criterion.id: each for each in self._stale.get(level.number, ())}
            for item in level.items() if failed else ():
                stale = failed.get(item.criterion.id)
                if stale and stale.item.criterion == item.criterion and not lacking(item.criterion):
                    deeds = {Deed.APPLY: partial(self._open, level.number, "update_expected")} if stale.now else {}
                    hint = t("Apply, in the list of problems, updates the expected value.") if stale.now else ""
                    place = Place(Tab.CHECKLIST, level.number, (*item.path, "expected"))
                    text = t("Your own answer does not meet this. {reason}", reason=stale.reason)
                    yield Note(Mark.WARNING, place, text, hint, deeds=deeds)

    def _with_deeds(self, note: Note) -> Note:
        if note.finding and note.finding.rule == "incomplete-criteria" and note.place.level:
            return replace(
                note,
                hint=t("On the checklist, ^G goes through them one by one."),
                deeds={Deed.OPEN: partial(self._open, note.place.level, "fill_missing")},
            )
        return note

    def _open(self, number: int, deed: str) -> None:
        """Go to a level's checklist and do one of its actions."""
        desk = self.desk
        desk.go(Place(Tab.CHECKLIST, number))
        desk.call_later(desk.studio.attempt, lambda: getattr(desk.page, deed)())

    def _clashes(self) -> Iterator[Note]:
        for clash in self.desk.draft.clashes:
            text = t("Another program changed this while you were typing in it.")
            yield Note(
                Mark.TURN,
                self._place(clash),
                text,
                t("Open this to choose."),
                deeds={Deed.OPEN: partial(self._settle, clash)},
            )

    def _place(self, clash: Typed) -> Place:
        id = clash.record.get("id") if clash.record and clash.file.endswith("rubric.yaml") else None
        return place_of(self.desk.draft.ladder, criterion=id, file=clash.file, field=clash.path)

    async def settle_clashes(self) -> None:
        """Ask about each new clash. One that is put off stays in the list of problems."""
        if self._settling:
            return
        self._settling = True
        try:
            while clash := next((each for each in self.desk.draft.clashes if each not in self._put_off), None):
                self._put_off.append(clash)
                await self._settle(clash)
        finally:
            self._settling = False

    async def _settle(self, clash: Typed) -> None:
        draft = self.desk.draft
        mine, theirs = _differing(PAIRS.write(clash.value), PAIRS.write(draft.theirs(clash)))
        rows = [
            Row(True, Content.assemble(t("Keep mine"), "  ", line(mine, MUTED)), detail=mine),
            Row(False, Content.assemble(t("Take theirs"), "  ", line(theirs or t("(deleted)"), MUTED)), detail=theirs),
        ]
        text = (
            self._place(clash).words(draft.ladder)
            + "\n"
            + t("Another program changed this while you were typing in it.")
        )
        if (choice := await choose(self.desk.app, t("Mine or theirs?"), rows, text=text)) is not None:
            draft.settle(clash, mine=choice)
            self.desk.changed()


def _differing(mine: str, theirs: str) -> tuple[str, str]:
    """Two texts from a little before where they part."""
    same = next(
        (at for at, pair in enumerate(zip(mine, theirs, strict=False)) if len(set(pair)) > 1),
        min(len(mine), len(theirs)),
    )
    start = max(same - 20, 0)
    return ("…" + mine[start:], "…" + theirs[start:]) if start else (mine, theirs)
