"""The places that a label stands for, each with what tells it from the others."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import chain, compress, islice
from typing import Literal

from studio.base.language import later, t
from studio.evidence.data import grids
from studio.evidence.document import Document, Sheet, Spot
from studio.evidence.errors import Ambiguous, Faulty
from studio.evidence.layout.headings import header_cells, header_row_over, headings_at, title_over
from studio.evidence.layout.records import filled_row, is_quantity, is_total_label
from studio.evidence.layout.tables import Names, tables_in
from studio.evidence.locators.found import Found, Setting
from studio.evidence.locators.labels import MOST_HITS, LabelHit, Placement, Want, in_data, in_prose
from studio.evidence.locators.scope import SearchScope
from studio.evidence.locators.sheet_labels import in_sheet
from studio.evidence.values.dates import parse_dated
from studio.evidence.values.names import NameFit, best_fit, heading_fit
from studio.evidence.values.numbers import currency_in, power_in
from studio.evidence.values.reading import Reading, Value

_MOST_TRIED = 40 * MOST_HITS
_MOST_UNHEADED = 3
"""More figures than this, with nothing to tell them apart, are no one answer."""
_NUMBERED_SHEET = re.compile(r"(?:sheet|table|page|工作表) ?\d*(?: \(\d+\))?", re.IGNORECASE)


def by_label(scope: SearchScope, names: Names, want: Want) -> list[Found]:
    """The values of a label, wherever it is most surely theirs."""
    document = scope.document
    hits = _in_grids(scope, scope.sheets, names, want) if document.layouts else []
    # A PDF's text repeats its grids, and adds only the sentences that run from line to line.
    if not any(hit.rank.has_value and hit.rank.surely_named for hit in hits):
        text = chain(in_prose(document, scope.sections, names, want), in_data(document, names))
        hits += [hit for hit in islice(text, _MOST_TRIED) if not document.layouts or "\t" not in hit.value.cell.text]
    # The grids of nested data only repeat what is under its keys.
    found_under_a_key = document.data is not None and bool(hits)
    if not found_under_a_key and not document.layouts:
        hits += _in_grids(scope, scope.sheets, names, want)
    hits = hits or _in_grids(scope, scope.spare, names, want)
    best = max((hit.rank for hit in hits if not hit.lesser), default=None)
    if best and not best.surely_named:
        # A label that was left blank is not made good by another that is somewhat like it.
        hits = [hit for hit in hits if hit.rank.has_value == best.has_value and not hit.lesser]
    else:
        outranked = (hit for hit in hits if (hit.lesser or hit.rank != best) and hit.rank.surely_named)
        lesser = [hit._replace(lesser=True) for hit in outranked if hit.placement >= Placement.LIKELY]
        hits = [hit for hit in hits if hit.rank == best and not hit.lesser]
        if len(hits) > MOST_HITS:
            raise _too_many(scope, names)
        hits += lesser[:MOST_HITS]
    places = _places(scope, hits)
    if want == "any":
        return places
    # A date beside a label is not its amount, nor an amount its date, where it has both.
    fitting = [place.setting is not None and (place.setting.kind == "date") == (want == "date") for place in places]
    lines = set(map(_line, compress(places, fitting)))
    return [place for place, fits in zip(places, fitting, strict=True) if fits or _line(place) not in lines]


def by_label_and_column(scope: SearchScope, names: Names, column: Names, corner: Names | None = None) -> list[Found]:
    """The figures of a label that stand under a header. `corner` is the header that the label itself should have."""
    ranked: list[tuple[tuple[bool, ...], NameFit, Found]] = []
    hits = _in_grids(scope, scope.sheets, names, "any", whole_row=True)
    hits = hits or _in_grids(scope, scope.spare, names, "any", whole_row=True)
    for hit, place in zip(hits, _places(scope, hits), strict=True):
        setting = place.setting
        if setting and hit.label and (under := heading_fit(column, setting.headings)):
            # On a page, which of several lines of headers are over a column is only our reading.
            under = max(under, NameFit.MAYBE) if scope.document.layouts and len(setting.headings) > 1 else under
            fit = min(hit.fit, under, _corner_fit(hit.label[0], hit.value, corner) if corner else NameFit.SAME)
            rank = fit >= NameFit.NEAR, not hit.value.cell.blank, hit.fit is NameFit.SAME
            ranked.append((rank, under, replace(place, setting=replace(setting, fit=fit, by_column=True))))
    best = max((rank for rank, _, _ in ranked), default=())
    ranked = [each for each in ranked if each[0] == best or not best[0]]
    # The closest header is chosen in each line on its own, since two tables may word theirs differently.
    closest: dict[Hashable, NameFit] = {}
    for _, under, place in ranked:
        closest[_line(place)] = max(under, closest.get(_line(place), under))
    return [place for _, under, place in ranked if under == closest[_line(place)]]


def _line(place: Found) -> Hashable:
    return place.setting and place.setting.line


def _corner_fit(label: Value, figure: Value, corner: Names) -> NameFit:
    """A statement's names stand under nothing, or under a caption such as 'In $m' or 'Year ended 30 June'."""
    assert label.spot and figure.spot and label.document
    sheet, column = _sheet_of(label.document, label.spot), label.spot.column or 0
    row = _header_row(sheet, figure.spot.row or 0, figure.spot.column or 0)
    if row is None or figure.spot.row != label.spot.row:
        return NameFit.MAYBE
    header = sheet.cell(row, column).text
    is_a_caption = bool(power_in(header) or currency_in(header) or re.search(r"\d|ended|^\W*$", header))
    return NameFit.SAME if is_a_caption or best_fit(corner, header) >= NameFit.NEAR else NameFit.MAYBE


def _in_grids(
    scope: SearchScope, sheets: Sequence[Sheet], names: Names, want: Want, *, whole_row: bool = False
) -> list[LabelHit]:
    def in_scope(sheet: Sheet) -> Iterator[LabelHit]:
        for hit in in_sheet(scope.document, sheet, names, want, whole_row=whole_row):
            spot = hit.value.spot
            hidden = spot is not None and (spot.row in sheet.hidden_rows or spot.column in sheet.hidden_columns)
            if scope.holds(spot) and not (scope.only_in_view and hidden):
                yield hit

    hits = list(islice(chain.from_iterable(map(in_scope, sheets)), _MOST_TRIED))
    if len(hits) == _MOST_TRIED and any(hit.fit >= NameFit.NEAR for hit in hits):
        raise _too_many(scope, names)
    return hits


def _too_many(scope: SearchScope, names: Names) -> Ambiguous:
    message = later("{place} has more than {n} values labelled '{label}'.")
    return Ambiguous(t(message, place=scope.place, n=MOST_HITS, label=names[0]))


def _places(scope: SearchScope, hits: list[LabelHit]) -> list[Found]:
    figures = Counter(hit.label[0].spot for hit in hits if hit.label and not hit.lesser)
    places = []
    for at, hit in enumerate(hits):
        value, spot = hit.value, hit.value.spot or scope.place
        titles = partial(titles_of, scope.document, hit.label[0].spot or spot if hit.label else spot)
        setting = Setting(value.heading, hit.fit, at, kind=_kind(value), run=hit.run, lesser=hit.lesser, titles=titles)
        if hit.label:
            label, position = hit.label
            headings = _headings(scope.document, label.spot or spot, spot)
            setting = replace(setting, name=label.cell.text, line=label.spot, headings=headings)
            setting = replace(setting, position=(position, figures[label.spot]))
        places.append(Found(spot, (value,), "one", otherwise=hit.otherwise, setting=setting))
    return places


def _sheet_of(document: Document, spot: Spot) -> Sheet:
    by_name: dict[str | None, Sheet] = document.once("by name", lambda: {each.name: each for each in grids(document)})
    return by_name[spot.sheet]


def _headings(document: Document, label: Spot, figure: Spot) -> tuple[str, ...]:
    sheet, row, column = _sheet_of(document, figure), figure.row or 0, figure.column or 0
    if label.row == row:
        over = _header_row(sheet, row, column)
        return () if over is None else headings_at(sheet, over, column)
    names = [cell for c, cell in filled_row(sheet, row).items() if c < column]
    return tuple(cell.text for at, cell in enumerate(names[:3]) if not at or not is_quantity(cell))


def _header_row(sheet: Sheet, row: int, column: int) -> int | None:
    """In a table of words each record looks like a row of headers, and only the table says which is."""
    nearest = header_row_over(sheet, row, column)
    if nearest is None or not header_cells(sheet, row):
        return nearest
    around = (
        each for each in tables_in(sheet) if column in each.headers and each.header_row < nearest < row < each.end
    )
    return next((table.header_row for table in around), nearest)


def titles_of(document: Document, spot: Spot) -> tuple[str, str]:
    """`Setting.titles`. A name such as 'Sheet1' says nothing."""
    sheet = None if spot.sheet is None else _sheet_of(document, spot)
    index = sheet.section if sheet else spot.section
    if index is not None:
        part = next((each.heading for each in document.sections[index::-1] if each.heading), "")
    else:
        part = sheet.name if sheet and not _NUMBERED_SHEET.fullmatch(sheet.name) else ""
    return part, title_over(sheet, spot.row or 0, spot.column or 0) if sheet else ""


def _kind(value: Value) -> Literal["share", "date", "other"]:
    cell = value.cell
    if isinstance(cell.value, date) or (cell.value is None and parse_dated(cell.text)):
        return "date"
    return "share" if "%" in cell.format or cell.text.rstrip(") ").endswith(("%", "％")) else "other"


def require_one_answer(places: Sequence[Found], label: str, reading: Reading) -> None:
    """An answer fails if it offers several: by repeating the label in one run of rows, or by a row of figures."""
    runs: dict[Hashable, dict[Hashable, Value]] = {}
    unheaded: dict[Hashable, dict[Hashable, Value]] = {}
    for place in places:
        setting, value = place.setting, place.values[0]
        if setting is None or setting.run is None:
            return
        # Each group of a statement may have its own 'Total'.
        run = setting.titles() if is_total_label(label) else None, setting.run
        runs.setdefault(run, {}).setdefault(reading.key(value), value)
        if not setting.headings:
            unheaded.setdefault(setting.line, {}).setdefault(reading.key(value), value)
    repeated = all(len(values) > 1 for values in runs.values())
    sprayed = len(unheaded) == 1 == len(set(map(_line, places))) and len(*unheaded.values()) > _MOST_UNHEADED
    if repeated or sprayed:
        first, second, *_ = next(iter((runs if repeated else unheaded).values())).values()
        message = later("'{label}' is given more than once, as {first} and as {second}.")
        raise Faulty(t(message, label=label, first=first, second=second))
