"""The editor's layout: which pane and page are in view, and drawing them from the desk."""

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from studio.author.drafting.draft import Draft
from studio.base.language import t
from studio.tui.editing.desk import Desk, GoTo
from studio.tui.editing.guides import Hint, OutlinePane, TabLine
from studio.tui.editing.pages.checklist import ChecklistPage
from studio.tui.editing.pages.files import FilesPage
from studio.tui.editing.pages.overview import PreviewPage, ReadyPage
from studio.tui.editing.pages.page import BriefPage, EditorPage, SettingPage
from studio.tui.editing.pages.reuse import GridPage, ReusePage
from studio.tui.editing.pages.stakeholder import StakeholderPage
from studio.tui.editing.places import EditorPlace, Tab
from studio.tui.editing.problems import NoteList
from studio.tui.fields.form import TextBox
from studio.tui.fields.marks import stage_name
from studio.tui.shell.lines import KeepsLines
from studio.tui.shell.screen import StudioScreen
from studio.tui.shell.text import Mark, line

_LEVEL_PAGES = (BriefPage, FilesPage, ReusePage, ChecklistPage, StakeholderPage, PreviewPage)
_PAGES: dict[Tab, type[EditorPage]] = {page.TAB: page for page in (SettingPage, *_LEVEL_PAGES, GridPage, ReadyPage)}


class _Across(KeepsLines, Horizontal):
    """Holds the panes."""


class _Work(KeepsLines, Vertical):
    """Holds the tabs and the pages."""


class EditorPanes(StudioScreen[None]):
    """Outline, page and problems: as many side by side as leave the page room, and one at a time on a narrow screen."""

    AUTO_FOCUS = None

    def __init__(self, draft: Draft, place: EditorPlace | None = None) -> None:
        super().__init__()
        self._first_place = place
        self.desk = desk = Desk(draft, place or EditorPlace(Tab.SETTING), self, self._draw)
        self._pages: dict[Tab, EditorPage] = {}
        self.outline, self.tabs = OutlinePane(desk), TabLine(desk)
        self.note_list, self.hint = NoteList(desk), Hint(desk)
        self._work = _Work(self.tabs, id="work")

    def body(self) -> ComposeResult:
        yield _Across(self.outline, self._work, self.note_list, id="panes")
        yield self.hint

    def on_mount(self) -> None:
        self.desk.autosave.start()
        if self._first_place is None:
            self.show_outline()
        self.desk.go(self.desk.place, enter=self._first_place is not None)
        self.desk.checks.check_all()
        self.studio.attempt(self._read_team)

    async def _read_team(self) -> None:
        await self.desk.read_team()
        at_outline = self._first_place is None and self.focused is self.outline
        if at_outline and any(note.mark is Mark.TURN for note in self.desk.notes):
            self.desk.show_problems()
        await self.desk.checks.hold_every_level()

    def on_unmount(self) -> None:
        self.desk.checks.stop()
        self.desk.proving.stop()
        self.desk.autosave.stop()

    def on_resize(self) -> None:
        self.set_class(self.vast, "-vast")
        self.desk.redraw()

    def on_screen_resume(self) -> None:
        self.desk.checks.recheck()
        self.desk.checks.resume()

    @property
    def page(self) -> EditorPage | None:
        """The page in hand, once it is on the screen."""
        page = self._pages.get(self.desk.place.tab)
        return page if page and page.is_mounted else None

    async def on_go_to(self, message: GoTo) -> None:
        place, enter = message.place, message.enter
        if (place.level or 0) > len(self.desk.draft.ladder.levels):
            place = EditorPlace(Tab.SETTING)
        if enter:
            self.set_focus(None)
            self._use_pane("work")
        self.desk.place = EditorPlace(place.tab, place.level)
        self.set_class(place.tab in (Tab.CHECKLIST, Tab.PREVIEW), "-roomy")
        if place.tab not in self._pages:
            self._pages[place.tab] = _PAGES[place.tab](self.desk)
            await self._work.mount(self._pages[place.tab])
        for tab, page in self._pages.items():
            page.display = tab is place.tab
        self.desk.redraw()
        if enter:
            self._pages[place.tab].enter(place)
            self._show_hint()

    def _use_pane(self, name: str) -> None:
        if not self.has_class(f"-in-{name}"):
            self.remove_class("-in-outline", "-in-work", "-in-notes", update=False).add_class(f"-in-{name}")

    def show_outline(self) -> None:
        """Go to the outline."""
        self._use_pane("outline")
        self.outline.show_ladder()
        self.set_focus(self.outline)

    def on_show_problems(self) -> None:
        self._use_pane("notes")
        self.note_list.show()
        self.note_list.lead_to_error()
        self.set_focus(self.note_list)

    def on_descendant_focus(self) -> None:
        if self.focused:
            self._use_pane(
                "outline" if self.focused is self.outline else "notes" if self.focused is self.note_list else "work"
            )
        self._show_hint()
        self.studio.attempt(self.desk.checks.hold_against_answer)

    def on_option_list_option_highlighted(self) -> None:
        self._show_hint()

    def _show_hint(self) -> None:
        self.hint.show(self.page if self.has_class("-in-work") else None)
        # Text that is typed changes no action in the footer, and the save that follows it draws everything again.
        if not (self.desk.draft.unsaved and isinstance(self.focused, TextBox)):
            self.refresh_keys()

    def unsaved_work(self) -> str:
        self.desk.autosave.save()
        lost = t("What you typed last could not be saved. Cancel, make room on the disk, and it will be.")
        return "" if self.desk.draft.keep_for_recovery() else lost

    def _draw(self) -> None:
        """Draw everything that is in view."""
        ladder, level = self.desk.draft.ladder, self.desk.place.level
        where = t("Level {n}", n=level) if level else t(self.desk.place.tab.value)
        state = line(f"{stage_name(self.desk.team.stage)} · ") + self.desk.autosave.state
        self.set_header(ladder.meta.title or ladder.id, where, state=state)
        self.tabs.show()
        if self.outline.display or self.has_class("-in-outline"):
            self.outline.show_ladder()
        if self.has_class("-in-notes") or self.vast:
            self.note_list.show()
        if self.page:
            self.page.show()
        self._show_hint()
