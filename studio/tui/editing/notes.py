"""Everything that is said about a draft, by a rule, a proof or a person, and the list that shows it."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING

from textual.content import Content
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from studio.check.registry import RULES
from studio.check.rules.aside import covers
from studio.check.settle import set_aside_for
from studio.ladder.finding import Finding, Severity
from studio.ladder.ladder import Ladder
from studio.tui.editing.places import Place, Tab, place_of
from studio.tui.shell.actions import action
from studio.tui.shell.forms import ask
from studio.tui.shell.text import MUTED, Mark, line, plain
from studio.tui.shell.words import language, t, tn

if TYPE_CHECKING:
    from studio.tui.editing.desk import Desk

MAX_LISTED = 60
MARKS = {Severity.ERROR: Mark.BAD, Severity.WARNING: Mark.WARNING, Severity.NOTE: Mark.NOTE}
GRAVITY = (Mark.TURN, Mark.BAD, Mark.WARNING, Mark.UNKNOWN, Mark.NOTE, Mark.GOOD)


class Deed(Enum):
    """What can be done about a note."""

    OPEN = auto()
    APPLY = auto()
    REPLY = auto()
    RESOLVE = auto()
    DISPUTE = auto()


@dataclass(frozen=True)
class Note:
    """One finding, comment or offer."""

    mark: Mark
    place: Place
    text: str
    hint: str = ""
    source: str = ""
    """Who says so, if not the rules."""
    finding: Finding | None = field(default=None, compare=False)
    deeds: Mapping[Deed, Callable[[], Awaitable[None] | None]] = field(default_factory=dict, compare=False)


def note_of(ladder: Ladder, finding: Finding, source: str = "") -> Note:
    """A finding, at the place where its field is now."""
    place = place_of(ladder, finding.level, finding.criterion, finding.file, finding.field, finding.line)
    hint = t("Set aside: {reason}", reason=finding.set_aside) if finding.set_aside else finding.hint
    return Note(MARKS[finding.severity], place, finding.message, hint, source, finding)


def suggested(old: str, new: str) -> str:
    """An edit that someone proposes, as a line that goes and a line that comes."""
    return "\n".join(f"{sign} {text.strip()}" for sign, text in (("−", old), ("+", new)) if text)


def applied(desk: "Desk") -> None:
    """Show that a proposed edit was made."""
    desk.changed()
    desk.app.notify(t("Applied. ^Z takes it back."))


def tally(notes: Sequence[Note]) -> Content:
    """How many errors, warnings and comments there are."""
    marks = [note.mark for note in notes]
    counts = [
        mark(words)
        for mark, words in (
            (Mark.BAD, tn(marks.count(Mark.BAD), "{n} error", "{n} errors")),
            (Mark.WARNING, tn(marks.count(Mark.WARNING), "{n} warning", "{n} warnings")),
            (Mark.TURN, tn(marks.count(Mark.TURN), "{n} comment", "{n} comments")),
        )
        if mark in marks
    ]
    return Content("  ").join(counts) if counts else Mark.GOOD(t("No problems"))


def _can(deed: Deed) -> Callable[["NoteList"], bool]:
    return lambda notes: notes.current is not None and deed in notes.current.deeds


def _finding(notes: "NoteList") -> Finding | None:
    return notes.current.finding if notes.current else None


class NoteList(OptionList):
    """The notes, with those of the level in hand first. Enter goes to a note's field."""

    DEFAULT_CSS = """
    NoteList, NoteList:focus { height: 1fr; background: transparent; background-tint: transparent; }
    NoteList > .option-list--option-highlighted { background: transparent; text-style: none; }
    NoteList:focus > .option-list--option-highlighted { background: $primary 30%; color: $foreground; }
    """

    def __init__(self, desk: "Desk") -> None:
        super().__init__(classes="pane")
        self.desk = desk
        self.border_title = line(t("Problems"))
        self.notes: Sequence[Note] = ()
        self._drawn: object = None

    @property
    def current(self) -> Note | None:
        """The note under the cursor."""
        return None if self.highlighted is None else self.notes[self.highlighted]

    def show(self) -> None:
        """List the desk's notes as they now are."""
        here, ladder, was, at = self.desk.place.level, self.desk.draft.ladder, self.current, self.highlighted or 0
        ordered = sorted(self.desk.notes, key=lambda note: (note.place.level != here, note.mark in GRAVITY[3:]))
        self.notes, left_out = ordered[:MAX_LISTED], max(len(ordered) - MAX_LISTED, 0)
        if self._drawn == (self.notes, left_out):
            return
        self._drawn = (self.notes, left_out)
        last = t("…and {n} more", n=left_out) if left_out else "" if ordered else t("Nothing to mend.")
        closing = [Option(line(last, MUTED), disabled=True)] if last else []
        entries = [each for note in self.notes for each in (None, _entry(note, ladder))]
        self.set_options([*entries[1:], *closing])
        if self.notes:
            at = self.notes.index(was) if was and was in self.notes else min(at, len(self.notes) - 1)
            self.highlighted = at if self.has_focus else 0

    def help(self) -> Content:
        """Why the rule under the cursor exists."""
        finding = _finding(self)
        if finding is None or finding.rule not in RULES:
            return plain(t("Errors must be mended before sending. A warning may be set aside, with a reason."))
        rule, spoken = RULES[finding.rule], language()
        return Content("\n").join(
            [plain(rule.summary.spoken(spoken), "bold"), plain(rule.reason.spoken(spoken)), plain(rule.name, MUTED)]
        )

    def on_option_list_option_highlighted(self) -> None:
        self.desk.refresh_keys()

    def on_option_list_option_selected(self) -> None:
        self.open()

    def _do(self, deed: Deed) -> None:
        if self.current:
            self.desk.studio.attempt(self.current.deeds[deed])

    @action("Open", "enter", "Go to the field that this is about.", footer=True, when=lambda self: self.current)
    def open(self) -> None:
        if self.current and Deed.OPEN in self.current.deeds:
            self._do(Deed.OPEN)
        elif self.current:
            self.desk.go(self.current.place)

    @action("Apply", "a", "Make the suggested change. ^Z takes it back.", footer=True, when=_can(Deed.APPLY))
    def apply(self) -> None:
        self._do(Deed.APPLY)

    @action("Reply", "r", "Answer this comment.", footer=True, when=_can(Deed.REPLY))
    def reply(self) -> None:
        self._do(Deed.REPLY)

    @action("Resolve", "x", "Mark this comment as dealt with.", footer=True, when=_can(Deed.RESOLVE))
    def resolve(self) -> None:
        self._do(Deed.RESOLVE)

    @action("Dispute", "d", "Say why the audit is wrong. Both reviewers see it.", footer=True, when=_can(Deed.DISPUTE))
    def dispute(self) -> None:
        self._do(Deed.DISPUTE)

    @action(
        "Set aside",
        "s",
        "Leave this warning as it is, with a reason that reviewers see.",
        footer=True,
        when=lambda self: (finding := _finding(self)) and finding.severity is Severity.WARNING,
    )
    async def set_aside(self) -> None:
        finding = _finding(self)
        assert finding is not None
        question = (
            plain(finding.message, MUTED) + "\n\n" + t("Why does this not apply here? Reviewers will see your reason.")
        )
        if reason := await ask(self.app, t("Set aside"), question, yes=t("Set aside")):
            self.desk.draft.editor.insert("ladder.yaml", ("set_aside",), set_aside_for(finding, reason))
            self.desk.changed()

    @action(
        "Bring back",
        "s",
        "Show this warning again.",
        footer=True,
        when=lambda self: (f := _finding(self)) and f.set_aside,
    )
    def bring_back(self) -> None:
        finding, editor = _finding(self), self.desk.draft.editor
        with editor.step():
            for index, entry in reversed(list(enumerate(editor.ladder.meta.set_aside))):
                if finding and covers(entry, finding):
                    editor.delete("ladder.yaml", ("set_aside", index))
        self.desk.changed()


def _entry(note: Note, ladder: Ladder) -> Content:
    place = note.place
    whole_level = place == Place(Tab.BRIEF, place.level)
    where = t("Level {n}", n=place.level) if whole_level else place.words(ladder)
    where = " · ".join(
        filter(None, [where, str(place.path[0]) if place.tab is Tab.FILES and place.path else "", note.source])
    )
    hint = [plain(note.hint[:2000], MUTED)] if note.hint else []
    return Content("\n").join([note.mark(where), plain(note.text[:2000]), *hint])
