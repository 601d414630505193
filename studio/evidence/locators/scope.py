"""The part of a document that a locator's `sheet` and `section` narrow it to."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache
from typing import Literal, NamedTuple

from studio.base.language import t
from studio.base.retell import retell
from studio.base.text import shorten
from studio.evidence.data import grids
from studio.evidence.document import BLANK, Cell, Document, RowBatch, Sheet, Spot
from studio.evidence.errors import Ambiguous, NeedsEyes, NotFound, Unsupported
from studio.evidence.formats.outline import INFORMAL
from studio.evidence.layout.tables import Names
from studio.evidence.layout.titles import BlockTitle, page_of, rest_of_page, rows_on_pages, rows_under, titles_in
from studio.evidence.locators.found import Found
from studio.evidence.locators.keys import follow
from studio.evidence.render import plain_drawings, plain_sections, plain_sheet, plain_text
from studio.evidence.values.normal import Closeness, closeness, closest, normal
from studio.evidence.values.reading import Value
from studio.ladder.model import Locator, listed

_NUMBERING = re.compile(
    r"^(?:(?:section|part|chapter|appendix|article) \w+[ .:-]+"  # Part A:
    r"|\(?(?:[0-9]+(?:\.[0-9]+)*|[ivx]+(?=[.)])|[a-z](?=[.)]))[.)、:]? ?"  # 2.1, (iv), b.
    r"|第?\(?[一二三四五六七八九十]+(?:[)、.章节条]|部分) ?"  # 第一章
    r"|[^\w(]+)"  # a bullet or a symbol
)
_SUBTITLE = re.compile(r":| -+ | as (?:at|of) | for the (?:\w+ )?(?:year|half|quarter|month|period)s?\b")
_COLON = re.compile("[:：]")


class _HeadingFit(IntEnum):
    """How well a heading answers to a name. A number before it, or other separators, make no difference."""

    NONE = 0
    BUT_FOR_A_SUBTITLE = 1
    BUT_FOR_A_UNIT = 2
    SAME = 3


class _LineStyle(NamedTuple):
    """How a line of plain text is set. The next one that is set like a heading may be the next heading."""

    ending: Literal["bare", "colon", "run-in"]
    """'Findings', 'Findings:' or 'Findings: the gap is…'."""
    in_capitals: bool
    numbered: bool


@dataclass(frozen=True)
class SearchScope:
    """Where to look."""

    document: Document
    place: Spot
    sheets: Sequence[Sheet]
    sections: Sequence[int]
    spare: Sequence[Sheet] = ()
    """Hidden sheets, which are searched only when those in view have nothing."""
    rows: Mapping[str, range] | None = None
    """Each sheet's rows under a title, where `section` names a block of a sheet or of a page."""
    columns: range | None = None
    """Its columns, where another block stands beside it."""
    wider: "SearchScope | None" = None
    """The most that a section may be, where nothing marks its end."""

    further: "SearchScope | None" = None
    """All that follows a block's title, of which the block may be more than it seems."""
    only_in_view: bool = False
    """Whether what is hidden is to be passed over."""

    def holds(self, spot: Spot | None) -> bool:
        """Whether a cell of one of the sheets is within the block meant."""
        if self.rows is None or spot is None:
            return True
        beside = self.columns is not None and spot.column is not None and spot.column not in self.columns
        return spot.row in self.rows.get(spot.sheet or "", ()) and not beside

    @property
    def has_unseen(self) -> bool:
        """Whether any of it is hidden."""
        parts = ((sheet.hidden, sheet.hidden_rows, sheet.hidden_columns) for sheet in self.sheets)
        return bool(self.spare) or any(map(any, parts))

    def in_view(self) -> "SearchScope":
        """Without hidden sheets and columns."""
        sheets = [_in_view(sheet) for sheet in self.sheets if not sheet.hidden]
        further = self.further and self.further.in_view()
        return replace(self, sheets=sheets, spare=(), further=further, only_in_view=True)

    def whole(self) -> Found:
        """All its text, as one value."""
        document, name = self.document, self.document.name
        read: list[Spot] = []
        if self.place == Spot(name):
            text = plain_text(document)
        elif self.sections:
            # The heading itself is not under the heading.
            text = plain_sections(document, self.sections).removeprefix(document.sections[self.sections[0]].heading)
            read = [Spot(name, section=index) for index in self.sections]
            read += [Spot(name, sheet.name) for sheet in self.sheets if sheet.section is not None]
        elif self.rows is not None:
            sheet = self.sheets[0]
            rows = self.rows[sheet.name]
            text = plain_sheet(replace(sheet, rows=((),) * rows.start + sheet.rows[rows.start : rows.stop]))
            read = [Spot(name, sheet.name, row) for row in rows]
        else:
            drawn = plain_drawings(document, [sheet.name for sheet in self.sheets])
            text = "\n".join([*map(plain_sheet, self.sheets), drawn])
            read = [Spot(name, sheet.name) for sheet in self.sheets]
        unread = unseen(document) or next(filter(None, (_uncalculated(name, sheet) for sheet in self.sheets)), None)
        value = Value(Cell(text.strip()), self.place, document)
        rivals = (self.wider.whole(),) if self.wider else ()
        return Found(self.place, (value,), "whole", tuple(read), rivals=rivals, unread=unread)


def _in_view(sheet: Sheet) -> Sheet:
    def blanked() -> Sheet:
        return sheet.of_batches([_without_columns(batch, sheet.hidden_columns) for batch in sheet.batches.values()])

    return sheet.once("in view", blanked) if sheet.hidden_columns else sheet


def _without_columns(batch: RowBatch, columns: frozenset[int]) -> RowBatch:
    rows = (tuple(BLANK if c in columns else cell for c, cell in enumerate(row)) for row in batch.rows)
    return batch.once(("without columns", columns), lambda: RowBatch(tuple(rows)))


def unseen(document: Document) -> NeedsEyes | None:
    """Why code cannot read all of a document, if part of it is a picture."""
    scanned = [picture for picture in document.pictures if picture.scanned]
    if not scanned:
        return None
    if document.kind == "image":
        return NeedsEyes(t("{name} is a picture, which code cannot read.", name=document.name))
    pages = shorten(", ".join(t("page {number}", number=(picture.page or 0) + 1) for picture in scanned), 40)
    return NeedsEyes(t("{name} has scanned pages ({pages}), which code cannot read.", name=document.name, pages=pages))


def _uncalculated(name: str, sheet: Sheet) -> Unsupported | None:
    problems = ((r, c) for r, row in enumerate(sheet.rows) for c, cell in enumerate(row) if cell.problem)
    first = sheet.once("problem", lambda: next(problems, None))
    return Unsupported(f"{sheet.spot(name, *first)}: {retell(sheet.cell(*first).problem)}.") if first else None


def scope_of(document: Document, locator: Locator) -> SearchScope:
    """Narrow a document to the locator's sheet, section or list of records."""
    sheets = grids(document)
    shown, hidden = [each for each in sheets if not each.hidden], [each for each in sheets if each.hidden]
    scope = SearchScope(document, Spot(document.name), shown, range(len(document.sections)), hidden)
    if locator.key:
        paths = [path for path, _ in follow(document.data, locator.key)]
        if not paths:
            raise NotFound(t("{name} has nothing at the key '{key}'.", name=document.name, key=locator.key))
        lists = [each for each in sheets if each.key in paths]
        scope = SearchScope(document, Spot(document.name, key=paths[0]), lists, ())
    # A CSV has no sheets to get wrong.
    if locator.sheet and document.kind != "table":
        scope = _sheet(scope, sheets, listed(locator.sheet))
    return _section(scope, listed(locator.section)) if locator.section else scope


def _sheet(scope: SearchScope, sheets: Sequence[Sheet], names: Names) -> SearchScope:
    document = scope.document
    chosen = closest(sheets, lambda sheet: _fit(names, page_of(sheet) if document.layouts else sheet.name))
    if chosen:
        return SearchScope(document, Spot(document.name, chosen[0].name), chosen, ())
    if document.sections:
        return _section(scope, names)
    file, wanted, there = document.name, names[0], shorten(", ".join(sheet.name for sheet in sheets))
    if not there:
        raise NotFound(t("{file} has no sheet '{wanted}'; it has none.", file=file, wanted=wanted))
    raise NotFound(t("{file} has no sheet '{wanted}'; it has {sheets}.", file=file, wanted=wanted, sheets=there))


def _fit(names: Names, heading: str) -> _HeadingFit:
    return max(_fit_to(name, heading) for name in names) if 0 < len(heading) <= 200 else _HeadingFit.NONE


@lru_cache(maxsize=2**12)
def _fit_to(name: str, heading: str) -> _HeadingFit:
    unnumbered = _unnumbered(heading)
    close = closeness(name, heading) or closeness(name, unnumbered) or closeness(_unnumbered(name) or name, heading)
    if close:
        return _HeadingFit.BUT_FOR_A_UNIT if close is Closeness.BUT_FOR_A_UNIT else _HeadingFit.SAME
    if closeness(name, _SUBTITLE.split(unnumbered)[0]) >= Closeness.BUT_FOR_SEPARATORS:
        return _HeadingFit.BUT_FOR_A_SUBTITLE
    return _HeadingFit.NONE


def _unnumbered(heading: str) -> str:
    return _NUMBERING.sub("", normal(heading), count=1)


def _section(scope: SearchScope, names: Names) -> SearchScope:
    document = scope.document
    sections = document.sections
    starts = closest(scope.sections, lambda index: _fit(names, sections[index].heading))
    if starts:
        indexes: dict[int, None] = {}
        for start in starts:
            if start in indexes:
                continue
            # It ends at the next heading that is not one of its own subheadings.
            following = range(start + 1, len(sections))
            end = next((at for at in following if 0 < sections[at].level <= sections[start].level), len(sections))
            indexes.update(dict.fromkeys(range(start, end)))
        sheets = [sheet for sheet in scope.sheets if sheet.section in indexes]
        section: SearchScope | None = SearchScope(
            document, Spot(document.name, section=starts[0]), sheets, list(indexes)
        )
    else:
        section = _run_in(scope, names)
    if document.layouts:
        return _on_its_pages(scope, section, names)
    return section or _block(scope, names)


def _run_in(scope: SearchScope, names: Names) -> SearchScope | None:
    """A heading that is only a line of text, or that opens its paragraph: 'Findings: the gap is…'."""
    for index in scope.sections:
        lines = scope.document.sections[index].text.splitlines()
        for at, line in enumerate(lines):
            if _fit(names, _COLON.split(line[:4000], maxsplit=1)[0]) >= _HeadingFit.BUT_FOR_A_UNIT:
                return _as_far_as_the_next_heading(scope.document, index, lines[at:])
    return None


def _as_far_as_the_next_heading(document: Document, index: int, lines: list[str]) -> SearchScope:
    style = _style(lines[0])
    # A heading on a line of its own has at least one line under it.
    following = range(1 if style.ending == "run-in" else 2, len(lines))
    end = next((at for at in following if _style(lines[at]) == style and _could_head(lines[at])), None)
    everything = _lines(document, index, lines, last=True)
    if end is None:
        return everything
    narrow = _lines(document, index, lines[:end], last=False)
    # A short line, or one more 'Label: value', may be the next heading or may belong to this one.
    surely_a_heading = style.in_capitals or style.numbered or style.ending == "colon" or not lines[end - 1].strip()
    return narrow if surely_a_heading else replace(narrow, wider=everything)


def _style(line: str) -> _LineStyle:
    heading, *rest = _COLON.split(line[:200], maxsplit=1)
    numbered = re.match(r"\W?(?:[0-9]+|[一二三四五六七八九十]+)[.)、]", heading) is not None
    if not rest:
        return _LineStyle("bare", heading.isupper(), numbered)
    return _LineStyle("run-in" if rest[0].strip() else "colon", heading.isupper(), numbered)


def _could_head(line: str) -> bool:
    """Whether a line opens with at most five words, and no bullet, figure or punctuation."""
    heading = _COLON.split(line[:200], maxsplit=1)[0]
    words = _unnumbered(heading) if re.match(r"\w", heading) else ""
    return re.fullmatch(r"[^\W\d][^.;,。!?\d]{0,40}", words) is not None and words.count(" ") < 5


def _lines(document: Document, index: int, lines: list[str], *, last: bool) -> SearchScope:
    """Some lines of a section, the first of which holds the heading, as if they were the whole section."""
    heading, *rest = _COLON.split(lines[0], maxsplit=1)
    sections = list(document.sections)
    sections[index] = sections[index]._replace(heading=heading, text="\n".join([*rest, *lines[1:]]))
    sheets = [sheet for sheet in document.sheets if sheet.section == index and last]
    narrowed = replace(document, sections=tuple(sections), sheets=tuple(sheets))
    return SearchScope(narrowed, Spot(document.name, section=index), sheets, [index])


def _block(scope: SearchScope, names: Names) -> SearchScope:
    """The rows under a title in a sheet."""
    titles = closest(_titles(scope.sheets, names), lambda title: _fit(names, title.text))
    if not titles:
        raise NotFound(t("{place} has no section headed '{label}'.", place=scope.place, label=names[0]))
    title, *others = titles
    subtitled = _fit(names, title.text) is _HeadingFit.BUT_FOR_A_SUBTITLE
    if subtitled and (other := next((each for each in others if normal(each.text) != normal(title.text)), None)):
        raise Ambiguous(t("The section may be '{one}' or '{other}'.", one=title.text, other=other.text))
    sheet, rows = title.sheet, rows_under(title)
    place, further = Spot(scope.document.name, sheet.name, title.row), range(rows.start, len(sheet.rows))
    block = SearchScope(scope.document, place, [sheet], (), rows={sheet.name: rows}, columns=title.columns)
    return replace(block, further=replace(block, rows={sheet.name: further}))


def _titles(sheets: Sequence[Sheet], names: Names) -> list[BlockTitle]:
    return titles_in(sheets, names, lambda text: bool(_fit(names, text)))


def _on_its_pages(scope: SearchScope, section: SearchScope | None, names: Names) -> SearchScope:
    """A PDF's section, with the rows of its grids that its title heads, and further to the end of that page."""
    document, sheets = scope.document, list(scope.sheets)
    titles = _titles(sheets, names)
    if section is None and not titles:
        return _block(scope, names)
    # A heading in larger type ends at the next. One that is only bold is no higher than the bold lines under it.
    ends: list[BlockTitle] | None = None
    if section and 0 < document.sections[section.sections[0]].level < INFORMAL:
        following = [each.heading for each in document.sections[section.sections[-1] + 1 :][:1]]
        ends = (_titles(sheets, following) or None) if following else []
    near: dict[str, range] = {}
    far: dict[str, range] = {}
    for title in titles:
        near = rows_on_pages(title, sheets, ends) | near
        far = rest_of_page(title, sheets) | far
    section = section or SearchScope(document, Spot(document.name, titles[0].sheet.name, titles[0].row), (), ())
    further = replace(section, sheets=[sheet for sheet in sheets if sheet.name in far], rows=far, wider=None)
    return replace(further, sheets=[sheet for sheet in sheets if sheet.name in near], rows=near, further=further)
