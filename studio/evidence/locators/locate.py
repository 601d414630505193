"""Following a locator to the values that it points at."""

from dataclasses import replace
from difflib import get_close_matches
from functools import cache, partial

from studio.base.language import later, t
from studio.evidence.addresses import parse_cells
from studio.evidence.data import grids
from studio.evidence.document import Cell, Document, Spot
from studio.evidence.errors import Ambiguous, BadCriterion, EvidenceError, NeedsEyes, NotFound
from studio.evidence.folder import APP, Folder
from studio.evidence.layout.records import filled
from studio.evidence.layout.titles import page_of
from studio.evidence.locators.by_label import by_label, by_label_and_column, require_one_answer, titles_of
from studio.evidence.locators.found import Found, Setting, taken
from studio.evidence.locators.guide import Guide, NotAsNamed, meant, needs_guidance, surest
from studio.evidence.locators.keys import by_key
from studio.evidence.locators.labels import Want
from studio.evidence.locators.scope import SearchScope, scope_of, unseen
from studio.evidence.locators.select import by_headers, picking_headers, with_header_like_its_column
from studio.evidence.values.names import NameFit, terms_of
from studio.evidence.values.normal import Closeness, closeness
from studio.evidence.values.reading import Doubt, Reading, Value
from studio.ladder.model import Locator, listed


def file_of(locator: Locator) -> str:
    """The name under which a `Folder` holds what a locator reads."""
    if bool(locator.file) == bool(locator.app):
        raise BadCriterion(t("The evidence must name one file, one app or a command."))
    return locator.file or f"{APP}{locator.app}"


def locate(
    locator: Locator, folder: Folder, *, want: Want = "any", reading: Reading | None = None, guide: Guide | None = None
) -> Found:
    """What a locator points at in this folder; the caller chooses the folder that `at` means, and runs commands.

    Raises one of `evidence.errors`. `want` tells a label's value from a neighbouring label. A `guide` is for grading:
    it chooses among several places, and with it what is out of view is no evidence.
    """
    reading = reading or Reading()
    if locator.take == "distinct" and want == "number":
        # Where one number is wanted, it is how many distinct values there are.
        return taken(locate(locator, folder, reading=reading, guide=guide), "count", reading)
    if locator.query:
        from studio.evidence.locators.query import found_by_query

        found = found_by_query(folder, file_of(locator), locator.query, reading, by_row=locator.take == "count")
        return taken(found, locator.take, reading)
    document = folder.document(file_of(locator))
    try:
        return taken(_within(document, locator, want, reading, guide), locator.take, reading)
    except NotFound as error:
        raise unseen(document) or _unclear_page(document, locator, guide, error) or error from None


def _unclear_page(document: Document, locator: Locator, guide: Guide | None, error: NotFound) -> NeedsEyes | None:
    """A PDF's grids are only our reading of it. Where a page has every name and the right value, someone must look."""
    if not document.layouts or not guide or isinstance(error, NotAsNamed):
        return None
    rows = [listed(names) for names in (locator.row or {}).values()]
    wanted = [names for names in (listed(locator.label), listed(locator.column), *rows) if names]
    pages: dict[str, list[str]] = {}
    for sheet in document.layouts:
        pages.setdefault(page_of(sheet), []).extend(cell.text for _, _, cell in sheet.cells())
    for page, texts in pages.items():
        holds_the_value = guide.is_right is None or any(guide.is_right(Value(Cell(text))) for text in texts)
        words = set(terms_of(texts)) if holds_the_value else set()
        # A font may not say which letters its ligatures stand for.
        if wanted and all(any(_has_nearly(words, name) for name in names) for names in wanted):
            message = later("Code cannot tell how page {number} of {name} is laid out. {reason}")
            return NeedsEyes(t(message, number=page.split()[-1], name=document.name, reason=error.message))
    return None


def _has_nearly(words: set[str], name: str) -> bool:
    return all(
        word in words or (word.isalpha() and get_close_matches(word, words, 1, 0.8)) for word in terms_of([name])
    )


def _within(document: Document, locator: Locator, want: Want, reading: Reading, guide: Guide | None) -> Found:
    if locator.key and not _is_tabular(locator):
        return by_key(document, locator.key, counted=bool(locator.take))
    scope = scope_of(document, locator)
    if not scope.has_unseen or Doubt.UNSEEN in reading.flipped:
        return _chosen(scope, locator, want, reading, guide)
    try:
        return _chosen(scope.in_view(), locator, want, reading, guide)
    except NotFound:
        found = _chosen(scope, locator, want, reading, guide)
    value = found.values[0] if found.shape == "one" else Value.typed(str(found.place))
    if guide and not reading.guess(Doubt.UNSEEN, value):
        raise NotFound(Doubt.UNSEEN.about(value))
    return found


def _is_tabular(locator: Locator) -> bool:
    return bool(locator.row or locator.column or locator.where)


def _chosen(scope: SearchScope, locator: Locator, want: Want, reading: Reading, guide: Guide | None) -> Found:
    if locator.cell:
        return _by_cell(scope, locator.cell)
    if not (locator.label or locator.take or _is_tabular(locator)):
        if scope.only_in_view and scope.place.sheet is not None and not scope.sheets:
            raise NotFound(t("{place} has no cells.", place=scope.place))
        return scope.whole()
    every, lacking = _places(scope, locator, want, reading)
    if not every:
        raise lacking
    places, authors = surest(every, cache(partial(_authors_places, locator, want, guide)), guide)
    own = authors() if needs_guidance(places) else None
    if own is not None:
        places = meant(places, own, guide, lacking)
    # A reference that repeats the label shows that this is how such a file is laid out.
    if len(places) > 1 and locator.label and len({place.setting and place.setting.line for place in own or ()}) < 2:
        require_one_answer(places, listed(locator.label)[0], reading)
    return replace(places[0], rivals=tuple(places[1:]))


def _authors_places(locator: Locator, want: Want, guide: Guide | None) -> list[Found]:
    if guide is None:
        return []
    try:
        scope = scope_of(guide.reference.document(file_of(locator)), locator)
        in_view = _places(scope.in_view(), locator, want, Reading())[0] if scope.has_unseen else []
        return in_view if any(map(_is_sure, in_view)) else _places(scope, locator, want, Reading())[0]
    except EvidenceError:
        return []


def _places(scope: SearchScope, locator: Locator, want: Want, reading: Reading) -> tuple[list[Found], NotFound]:
    """Every place that may fit, and what to say if none does."""
    places, lacking = _places_in(scope.wider or scope, locator, want, reading)
    if scope.further and not any(
        _is_sure(place) and not place.values[0].cell.blank for place in places if place.values
    ):
        further = _row_as_a_label(scope.further, locator) if locator.row else []
        for place in _places_in(scope.further, locator, want, reading)[0] if locator.label else further:
            if place.setting and not any(place.place == each.place for each in places):
                places.append(replace(place, setting=replace(place.setting, fit=min(place.setting.fit, NameFit.MAYBE))))
    return places, lacking


def _is_sure(place: Found) -> bool:
    return place.setting is None or place.setting.fit >= NameFit.NEAR


def _places_in(scope: SearchScope, locator: Locator, want: Want, reading: Reading) -> tuple[list[Found], NotFound]:
    names, column = listed(locator.label), listed(locator.column)
    if names and column:
        message = t("{place} has no '{label}' under '{column}'.", place=scope.place, label=names[0], column=column[0])
        return by_label_and_column(scope, names, column), NotFound(message)
    if names:
        message = t("{place} has no label '{label}'.", place=scope.place, label=names[0])
        return by_label(scope, names, want), NotFound(message)
    try:
        places = by_headers(scope, locator, reading)
    except (NotFound, Ambiguous) as error:
        places = _row_as_a_label(scope, locator)
        if isinstance(error, Ambiguous) and not places:
            raise
        if not locator.row and (renamed := with_header_like_its_column(scope, locator, reading)):
            return _places_in(scope, renamed, want, reading)
        return places, NotFound(error.message)
    if locator.row:
        places = [replace(place, setting=_setting_of_a_row(scope.document, place.place)) for place in places]
    return places, NotFound(t("{place} has nothing that fits the evidence.", place=scope.place))


def _row_as_a_label(scope: SearchScope, locator: Locator) -> list[Found]:
    """A statement is not always a table: its lines may have no header, or run on under other headers."""
    if not locator.row or len(locator.row) > 1 or locator.where or not locator.column:
        return []
    [names], [corner] = locator.row.values(), picking_headers(locator)
    # A table's hidden rows have been dealt with as such.
    places = by_label_and_column(replace(scope, only_in_view=True), listed(names), listed(locator.column), corner)
    return [place for place in places if not place.values[0].cell.blank]


def _setting_of_a_row(document: Document, spot: Spot) -> Setting:
    return Setting("", NameFit.SAME, spot, titles=partial(titles_of, document, spot._replace(column=0)))


def _by_cell(scope: SearchScope, reference: str) -> Found:
    name, _, cells = reference.rpartition("!")
    area = parse_cells(cells)
    if area is None:
        raise BadCriterion(t("'{cells}' is not the address of a cell, such as B14.", cells=cells))
    document, sheets = scope.document, scope.sheets
    if name:
        same = Closeness.BUT_FOR_SEPARATORS
        sheets = [sheet for sheet in grids(document) if closeness(name.strip("'"), sheet.name) >= same]
        sheets = list(replace(scope, sheets=sheets).in_view().sheets) if scope.only_in_view else sheets
        if not sheets:
            raise NotFound(t("{place} has no sheet {name}.", place=scope.place, name=name))
    if not sheets:
        raise NotFound(t("{place} has no cells.", place=scope.place))
    sheet, place = sheets[0], Spot(document.name, sheets[0].name, area.top, area.left)

    def at(row: int, column: int) -> Value:
        return Value(sheet.cell(row, column), sheet.spot(document.name, row, column), document)

    if area.top == area.bottom and area.left == area.right:
        out_of_view = area.top in sheet.hidden_rows or area.left in sheet.hidden_columns
        if out_of_view and scope.only_in_view:
            raise NotFound(t("{place} is blank.", place=place))
        return Found(place, (at(area.top, area.left),), "one")
    rows, columns = range(area.top, min(area.bottom + 1, len(sheet.rows))), range(area.left, area.right + 1)
    return Found(place, tuple(at(r, c) for r in rows for c in filled(sheet, r, columns)), "list")
