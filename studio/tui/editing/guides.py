"""What surrounds a page and leads through the ladder: the outline, a level's tabs, and the hint underneath."""

from collections.abc import Sequence
from dataclasses import replace

from textual import events
from textual.content import Content
from textual.widget import Widget

from studio.base.language import t
from studio.ladder.ladder import Level
from studio.tui.editing.desk import Desk
from studio.tui.editing.notes import counted, next_up
from studio.tui.editing.pages.page import EditorPage
from studio.tui.editing.places import LEVEL_TABS, EditorPlace, Tab, steps_of
from studio.tui.shell.actions import action
from studio.tui.shell.lines import KeepsLines
from studio.tui.shell.rows import Row, Rows
from studio.tui.shell.screen import spread
from studio.tui.shell.text import MUTED, Mark, line, plain

_FIRST_TO_SAY = (Mark.TURN, Mark.WAITING, Mark.BAD, Mark.WARNING, Mark.GOOD)


class OutlinePane(Rows[Tab | int]):
    """The setting, each level with how it stands, the reuse grid and the readiness list."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk = desk
        self.add_class("pane")
        self.border_title = line(t("Outline"))

    def show_ladder(self) -> None:
        """List the ladder as it now is, with the cursor at the editor's place."""
        ladder, place = self.desk.draft.ladder, self.desk.place
        left = [step.place.level for step in steps_of(ladder) if not step.done and not step.optional]

        def row(value: Tab | int, words: str) -> Row[Tab | int]:
            number = value if isinstance(value, int) else None
            counts = counted(note for note in self.desk.open_notes if note.place.level == number)
            states = {**counts, **({Mark.WAITING: t("to do")} if number in left else {}), Mark.GOOD: t("done")}
            mark = next(mark for mark in _FIRST_TO_SAY if mark in states)
            return Row(value, mark.before(line(words)), states[mark])

        rows = [
            row(Tab.SETTING, t(Tab.SETTING.value)),
            *(row(n, f"{n} {level.spec.title or t('(empty)')}") for n, level in enumerate(ladder.levels, 1)),
            Row(None, ""),
            *(Row[Tab | int](tab, f"  {t(tab.value)}") for tab in (Tab.GRID, Tab.READY)),
        ]
        with self.prevent(Rows.OptionHighlighted):
            self.show(rows)
            self.go_to(lambda value: value == (place.level or place.tab))

    def _place(self) -> EditorPlace:
        value, tab = self.current, self.desk.place.tab
        if isinstance(value, int):
            return EditorPlace(tab if tab in LEVEL_TABS else Tab.BRIEF, value)
        return EditorPlace(value or tab)

    def on_option_list_option_highlighted(self) -> None:
        self.desk.go(self._place(), enter=False)

    def on_option_list_option_selected(self) -> None:
        self.open()

    @action("Open", "enter,right", "Go into this part of the ladder.", footer=True)
    def open(self) -> None:
        self.desk.go(self._place())


class TabLine(KeepsLines, Widget):
    """A level's tabs, each of which can be clicked."""

    ALLOW_SELECT = False

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk = desk
        self._ends: Sequence[int] = ()
        self._place, self._names = EditorPlace(Tab.SETTING), [""]

    def show(self) -> None:
        """Draw the tabs of the editor's place, if they have changed."""
        place, ladder = self.desk.place, self.desk.draft.ladder
        names = [_tab_name(tab, ladder.level(place.level)) for tab in LEVEL_TABS] if place.level else []
        if (place, names) != (self._place, self._names):
            self._place, self._names = place, names
            self.refresh()

    def render(self) -> Content:
        place, names = self._place, self._names
        if place.level is None:
            return line(f" {t(place.tab.value)}", "bold")
        text, ends = Content(), []
        if line("  ".join(names)).cell_length + 3 > self.size.width:
            names = [t(tab.value) for tab in LEVEL_TABS]
        for tab, name in zip(LEVEL_TABS, names, strict=True):
            text += line(f"[{name}]", "bold $text-accent") if tab is place.tab else line(f" {name} ", MUTED)
            ends.append(text.cell_length)
        self._ends = ends
        hints = (f"^T {t('Next tab')} ", "^T ")
        key = next((words for words in hints if line(words).cell_length + 2 + ends[-1] <= self.size.width), "")
        return spread(text, line(key, MUTED), self.size.width)

    def on_click(self, event: events.Click) -> None:
        tab = next((tab for tab, end in zip(LEVEL_TABS, self._ends, strict=False) if event.x < end), None)
        if tab and self.desk.place.level:
            self.desk.go(EditorPlace(tab, self.desk.place.level))


def _tab_name(tab: Tab, level: Level) -> str:
    count = {
        Tab.FILES: len(level.inputs) + len(level.reference),
        Tab.REUSE: len(level.spec.reuses),
        Tab.CHECKLIST: len(level.criteria),
    }.get(tab)
    return f"{t(tab.value)} ({count})" if count else t(tab.value)


class Hint(KeepsLines, Widget):
    """Its top edge counts the problems."""

    ALLOW_SELECT = False

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk, self.auto_links = desk, False
        self._text = self._tally = Content()

    def show(self, page: EditorPage | None) -> None:
        """Say what holds now: on the page that the cursor is in, if it is in one."""
        desk = self.desk
        text = self._at_cursor(page) if page else self._next()
        if not text.is_same(self._text):
            self._text = text
            self.refresh()
        counts = [mark(words) for mark, words in counted(desk.notes).items()] or [Mark.GOOD(t("No problems"))]
        if (tally := Content("  ").join(counts) + line(" · F8", MUTED)) != self._tally:
            self.border_title = self._tally = tally

    def render(self) -> Content:
        if self._text.cell_length <= self.size.width and "\n" not in self._text.plain:
            return self._text
        first, *rest = self._text.wrap(self.size.width) or [self._text]
        if len(rest) < 2:
            return self._text
        return Content.assemble(first, "\n", (rest[0] + " " + rest[1]).truncate(self.size.width, ellipsis=True))

    def _at_cursor(self, page: EditorPage) -> Content:
        cursor, notes = page.cursor(), self.desk.open_notes
        here = [note for note in notes if cursor.holds(note.place)]
        # While the cursor is in a field, what is wrong with the rest of its record matters too.
        record = replace(cursor, path=page.record)
        here += [note for note in notes if record.path and note.place == record]
        return here[0].mark.before(line(f"{here[0].text} {here[0].hint}")) if here else plain(page.hint(), MUTED)

    def _next(self) -> Content:
        desk, marks = self.desk, {note.mark for note in self.desk.open_notes}
        if Mark.TURN in marks and desk.team.stage == "returned":
            words = t("Work through what was said (F8), then send the ladder again (F2).")
        elif Mark.TURN in marks:
            words = t("Something waits for your answer (F8).")
        elif step := next_up(desk.draft.ladder, desk.open_notes)[0]:
            where = f"{t('Level {n}', n=step.place.level)} › " if step.place.level else ""
            words = t("Next (F3): {step}", step=where + step.words)
        elif Mark.BAD in marks:
            words = t("Next (F3): {step}", step=t("Mend the errors"))
        else:
            return line(t("Every step is done. F5 proves the ladder, and F2 sends it for review."), MUTED)
        return line(words, "$text-accent")
