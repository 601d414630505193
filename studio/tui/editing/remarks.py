"""Gathering what the rules, the last proof and the team say about a draft, each with what can be done about it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from textual.content import Content

from studio.check.ladder import check_ladder
from studio.check.settle import settle
from studio.ladder.finding import Finding
from studio.ladder.ladder import Ladder
from studio.ladder.policy import Policy
from studio.tui.editing.notes import Deed, Note, note_of
from studio.tui.editing.places import Place, Tab, place_of
from studio.tui.editing.typed import Typed
from studio.tui.fields.shapes import PAIRS
from studio.tui.shell.dialogs import choose
from studio.tui.shell.rows import Row
from studio.tui.shell.text import MUTED, Mark, line
from studio.tui.shell.words import language, t, tn

if TYPE_CHECKING:
    from studio.tui.editing.desk import Desk


def check_whole(ladder: Ladder, policy: Policy) -> Callable[[], tuple[list[Finding], dict[int, int]]]:
    """A job that gives all the rules' findings, and for each level how many expected values no longer match."""

    def job() -> tuple[list[Finding], dict[int, int]]:
        return check_ladder(ladder, policy, language=language()), {}

    return job


class Remarks:
    """The notes on one desk's draft."""

    def __init__(self, desk: "Desk") -> None:
        self.desk = desk
        self.stale: dict[int, int] = {}
        self._settling = False
        self._put_off: list[Typed] = []

    def notes(self) -> list[Note]:
        """Everything that is said, in the order of the levels."""
        draft = self.desk.draft
        ladder = draft.ladder
        notes = [*self._clashes(), *(self._with_deeds(note_of(ladder, finding)) for finding in draft.findings)]
        for number, count in self.stale.items():
            text = tn(
                count,
                "{n} expected value no longer matches your answer.",
                "{n} expected values no longer match your answer.",
            )
            deeds = {Deed.OPEN: partial(self._open, number, "update_expected")}
            notes.append(
                Note(Mark.WARNING, Place(Tab.CHECKLIST, number), text, t("Open this to update them."), deeds=deeds)
            )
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
