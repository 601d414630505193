"""Asking "mine or theirs" when another program changed a field while it was being typed in."""

from collections.abc import Iterator
from functools import partial
from itertools import zip_longest
from typing import TYPE_CHECKING

from textual.content import Content

from studio.author.drafting.typed import Typed
from studio.tui.editing.notes.note import Note, Response
from studio.tui.editing.places import Place, place_of
from studio.tui.fields.shapes import PAIRS
from studio.tui.shell.dialogs import choose
from studio.tui.shell.rows import Row
from studio.tui.shell.text import MUTED, Mark, line
from studio.tui.shell.words import later, t

if TYPE_CHECKING:
    from studio.tui.editing.desk import Desk

_WHAT_HAPPENED = later("Another program changed this while you were typing in it.")


class Clashes:
    """Each clash is asked about once. One that is put off stays in the list of problems."""

    def __init__(self, desk: "Desk") -> None:
        self.desk, self.draft = desk, desk.draft
        self._asking = False
        self._asked: list[Typed] = []

    def notes(self) -> Iterator[Note]:
        """A note for each clash."""
        for clash in self.draft.clashes:
            responses = {Response.OPEN: partial(self._ask, clash)}
            yield Note(Mark.TURN, self._place(clash), t(_WHAT_HAPPENED), t("Open this to choose."), responses=responses)

    async def ask_about_new(self) -> None:
        """Ask about those that have not been asked about."""
        if self._asking:
            return
        self._asking = True
        try:
            while clash := next((each for each in self.draft.clashes if each not in self._asked), None):
                self._asked.append(clash)
                await self._ask(clash)
        finally:
            self._asking = False

    def _place(self, clash: Typed) -> Place:
        id = clash.record.get("id") if clash.record and clash.file.endswith("rubric.yaml") else None
        return place_of(self.draft.ladder, criterion=id, file=clash.file, field=clash.path)

    async def _ask(self, clash: Typed) -> None:
        mine, theirs = _from_difference(PAIRS.write(clash.value), PAIRS.write(self.draft.theirs(clash)))
        rows = [
            Row(True, Content.assemble(t("Keep mine"), "  ", line(mine, MUTED)), detail=mine),
            Row(False, Content.assemble(t("Take theirs"), "  ", line(theirs or t("(deleted)"), MUTED)), detail=theirs),
        ]
        text = f"{self._place(clash).words(self.draft.ladder)}\n{t(_WHAT_HAPPENED)}"
        if (choice := await choose(self.desk.app, t("Mine or theirs?"), rows, text=text)) is not None:
            self.draft.settle(clash, mine=choice)
            self.desk.changed()


def _from_difference(mine: str, theirs: str) -> tuple[str, str]:
    """Two texts from a little before where they part."""
    same = next((at for at, (a, b) in enumerate(zip_longest(mine, theirs)) if a != b), len(mine))
    start = max(same - 20, 0)
    return ("…" + mine[start:], "…" + theirs[start:]) if start else (mine, theirs)
