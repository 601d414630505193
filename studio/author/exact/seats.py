"""Finding the cell that a stated figure is about, whether or not it holds that figure, and the names that find it."""

import re
from collections.abc import Iterator
from itertools import chain
from math import isfinite
from typing import Any, NamedTuple

from studio.author.exact.search import MOST_OFFERS, SentenceSearch, check_at
from studio.author.matching.index import LONG_TABLE, FileIndex, Surroundings, number_in
from studio.author.matching.sentence import TALK, Sentence, Terms, terms_of
from studio.author.matching.stated_number import StatedNumber
from studio.author.picking.places import Places, header_in_full, split_label
from studio.evidence.addresses import address
from studio.evidence.document import Cell, Sheet, Spot
from studio.evidence.errors import EvidenceError
from studio.evidence.layout.headings import headings_over
from studio.evidence.layout.records import filled_row, is_quantity
from studio.evidence.locators.locate import locate
from studio.ladder.model import Check, Criterion, Locator, listed

_MOST_CELLS = 3000
AS_WELL_NAMED = 0.3
"""Seats whose scores differ by less are not told apart by the sentence."""
_LEADING, _NAMED_BEFORE_IT, _ON_THE_NAMED_SHEET = 0.4, 1.5, 2
_TOTAL = terms_of("total")
_IN_THOUSANDS = re.compile(r"(?i)\b000s?\b|thousands|\$k\b")


class Seat(NamedTuple):
    """A place that a figure may be about."""

    score: float
    agrees: bool
    share: float
    """How fully the sentence gives the place's own name."""
    covered: Terms
    places: Places
    spot: Spot
    names: Surroundings
    number: float
    figure: StatedNumber
    """In the place's own unit."""


class SeatReading(NamedTuple):
    """A seat, with the check that reads it."""

    seat: Seat
    check: Criterion
    is_unsure: bool
    """Whether the sentence, or the check, may as well mean another place that has another figure."""


def readings_of(search: SentenceSearch, figure: StatedNumber) -> list[SeatReading]:
    """The reading of a figure or, where the sentence's words fit several places alike, one for each."""
    seats = sorted(seats_for(search, figure), key=lambda seat: seat[:3], reverse=True)
    if _is_a_limit(figure):
        return _seated_by_name(search, seats)
    agreeing = [seat for seat in seats if seat.agrees and _is_borne_out(search, seat) and not _is_astray(search, seat)]
    chosen = [seat for seat in agreeing[:3] if seat.score > agreeing[0].score - 1.5]
    # A cell that the sentence names far better than any which holds the figure is the one that is meant.
    if seats and not seats[0].agrees and _is_plainly_meant(search, figure, seats, agreeing):
        chosen = seats[:1]
    reading = reading_of(search, chosen)
    return [reading] if reading else []


def _seated_by_name(search: SentenceSearch, seats: list[Seat]) -> list[SeatReading]:
    """Many a cell is within a limit, so only the sentence's words can say which is meant."""
    if not seats or not _is_borne_out(search, seats[0]):
        return []
    alike = list({seat.number: seat for seat in seats[::-1] if seat.score > seats[0].score - AS_WELL_NAMED}.values())
    alike.sort(key=lambda seat: (-seat.score, not seat.agrees))
    if len(alike) == 1 and not alike[0].agrees and not _is_plainly_meant(search, alike[0].figure, seats, []):
        return []
    readings = filter(None, (reading_of(search, [seat]) for seat in alike[:MOST_OFFERS]))
    return [reading._replace(is_unsure=reading.is_unsure or len(alike) > 1) for reading in readings]


def reading_of(search: SentenceSearch, seats: list[Seat]) -> SeatReading | None:
    """By names that lead to a seat alone; else by names that fit other figures too; else by its address."""
    by_name = ((seat, locator) for seat in seats for locator in locators_by_name(search, seat))
    by_address = [(seat, locator) for seat in seats[:1] for locator in _by_address(seat)]
    fallback = None
    for seat, locator in chain(by_name, by_address):
        if fallback and locator.cell:
            break
        other_sign = seat.agrees and not seat.figure.allows(seat.number)
        check = check_at(locator, check=Check.NUMBER, absolute=other_sign or None, **seat.figure.fields())
        if leads_to(search, locator, seat):
            if not seat.agrees or search.answer.passes(check):
                return SeatReading(seat, check, False)
        elif not fallback and seat.agrees and not _is_a_limit(seat.figure) and search.answer.passes(check):
            fallback = SeatReading(seat, check, True)
    return fallback


def _is_borne_out(search: SentenceSearch, seat: Seat) -> bool:
    """A figure of many digits is found by itself. A round one, or a range, could be in any cell."""
    if _is_telling(seat.figure):
        return seat.score >= 0.6
    is_all_that_it_says = seat.share == 1 and len(seat.covered) > 1 and search.sentence.content <= seat.covered
    own = search.covered_by([*seat.names.beside, *seat.names.above]) - TALK
    is_rare = seat.agrees and seat.figure.single and len(re.sub(r"\D", "", f"{seat.number:.0f}")) > 2
    return (
        is_all_that_it_says
        or (is_rare and bool(own & search.sentence.clause_of(seat.figure)))
        or (seat.score >= 2.5 and seat.share > 0.3)
    )


def _is_astray(search: SentenceSearch, seat: Seat) -> bool:
    """Whether a round figure only happens to be in a row, under another header than the one that the sentence gives."""
    if _is_telling(seat.figure) or search.covered_by(seat.names.above) - TALK:
        return False
    asked = (search.sentence.clause_of(seat.figure) & search.sentence.content) - seat.covered
    views = (view for view in search.tables if view.holds(seat.spot))
    return any(column.share == 1 and column.covered & asked for view in views for column in view.columns)


def _is_a_limit(figure: StatedNumber) -> bool:
    """As against a figure, or a range that only allows for its rounding."""
    low, high = figure.reach
    return not figure.single and (not isfinite(high - low) or high - low > max(abs(low), abs(high)) / 2)


def _is_telling(figure: StatedNumber) -> bool:
    low, high = figure.reach
    return len(re.sub(r"\D", "", figure.low or "").strip("0")) > 3 and high - low < abs(low) / 100


def _is_plainly_meant(search: SentenceSearch, figure: StatedNumber, seats: list[Seat], agreeing: list[Seat]) -> bool:
    best, sentence = seats[0], search.sentence
    # Among several figures, another's words may name a cell better than this one's own do.
    if agreeing and len(sentence.figures) > 1:
        return False
    is_named_in_part = bool(agreeing) and _is_under_a_lesser_header(search, agreeing[0], best)
    if agreeing and not is_named_in_part and agreeing[0].score > best.score - (4 if _is_telling(figure) else 2):
        return False
    asked = sentence.content & sentence.clause_of(figure)
    rivalled = any(seat.score > best.score - AS_WELL_NAMED and seat.number != best.number for seat in seats[1:])
    # What only a title accounts for may belong to any line under it.
    own = search.covered_by([*best.names.beside, *best.names.above])
    named = len(asked - best.covered) * 4 <= len(asked) <= 2 * len(asked & own)
    return best.share > 0.6 and bool(asked) and named and not rivalled and not (agreeing and asked - own)


def _is_under_a_lesser_header(search: SentenceSearch, seat: Seat, other: Seat) -> bool:
    """Whether two are in one row, and the sentence gives the other's header whole, and this one's only within that."""
    if seat.spot._replace(column=None) != other.spot._replace(column=None) or not (
        seat.names.above and other.names.above
    ):
        return False
    own, theirs = (search.sentence.fit(each.names.above[0]) for each in (seat, other))
    return theirs.share == 1 and own.share < 1 and own.covered < theirs.covered


def leads_to(search: SentenceSearch, locator: Locator, seat: Seat) -> bool:
    """Whether a locator finds a seat, and nothing else but the same figure again."""
    try:
        found = locate(locator, search.answer.grader.reference, want="number")
    except EvidenceError:
        return False
    values = [value for each in (found, *found.rivals) for value in each.values]
    is_among_them = seat.spot.sheet is None or seat.spot in [value.spot for value in values]
    return is_among_them and len({number_in(value.cell) for value in values}) == 1


def _best(search: SentenceSearch, names: list[str]) -> list[str]:
    """Names that the sentence gives, the fullest first; or else the nearest."""
    given = [name for name in names if search.sentence.fit(name).covered]
    ranked = sorted(
        given, key=lambda name: (search.sentence.fit(name).share, len(search.sentence.fit(name).covered)), reverse=True
    )
    return [
        " ".join(name.split()).rstrip(":：")
        for name in ranked or [name for name in names if not is_quantity(Cell(name))][:1]
    ]


def seat_name(search: SentenceSearch, seat: Seat) -> str:
    """What a seat is called in a sentence."""
    return search.answer.listing([*_best(search, seat.names.beside)[:1], *_best(search, seat.names.above)[:1]])


def locators_by_name(search: SentenceSearch, seat: Seat) -> Iterator[Locator]:
    """Ways to find a cell in another answer, by the names that the sentence itself uses where it uses any."""
    places, spot, names = seat.places, seat.spot, seat.names
    labels, headers = _best(search, names.beside), _best(search, names.above)
    if spot.sheet is None:
        yield places.locator(label=labels[0])
        yield places.locator(label=labels[0], section=names.titles[0] or None)
        return
    sheet = places.sheet(spot.sheet)
    forms: list[dict[str, Any]] = []
    table = FileIndex.of(places.document).table_at(sheet, spot.row or 0, spot.column or 0)
    if table:
        cells = {header: " ".join(table.cell(spot.row or 0, c).text.split()) for c, header in table.headers.items()}
        row = {
            header: text
            for header, text in cells.items()
            if text in labels and search.sentence.fit(text).share > 0.5 and text != seat.figure.text
        }
        forms += [{"row": row, "column": header_in_full(table, spot.column or 0)}] if row else []
    both = [{"label": label, "column": header} for label in labels[:2] for header in headers[:1]]
    alone = [{"label": label} for label in labels[:2]]
    names_header = any(search.sentence.fit(header).covered for header in headers)
    forms += [*both, *alone] if names_header else [*alone, *both]
    forms += [{"label": header} for header in headers[:1] if not labels or names_header]
    titles = [title for title in names.titles[:-1] if search.sentence.fit(title).covered]
    titles.sort(key=lambda title: -search.sentence.fit(title).share)
    for form in forms:
        for scope in places.portable(places.scopes(sheet)):
            yield places.locator(**scope, **form)
        yield from (places.locator(**{**places.scopes(sheet)[0], "section": title}, **form) for title in titles[:2])
    # Last, as if the author had pointed at it, under whatever names tell it from its like.
    if (picked := places.place(spot)) and not picked.locator.cell:
        keys = [name for names in (picked.locator.row or {}).values() for name in listed(names)]
        is_circular = seat.figure.text in keys
        if not is_circular and all(search.sentence.fit(name).share > 0.5 or search.answer.given(name) for name in keys):
            yield picked.locator


def _by_address(seat: Seat) -> Iterator[Locator]:
    sheet, row, column = seat.spot.sheet, seat.spot.row or 0, seat.spot.column or 0
    if sheet is not None and seat.places.sheet(sheet).section is None:
        yield seat.places.locator(**seat.places.scopes(seat.places.sheet(sheet))[0], cell=address(row, column))


def is_of_another_month(sentence: Sentence, places: Places, spot: Spot) -> bool:
    """Whether a sentence speaks of a month, as of April 2026, and a figure stands under a date in another."""
    if not sentence.months or spot.sheet is None:
        return False
    over = Sentence(" ".join(headings_over(places.sheet(spot.sheet), spot.row or 0, spot.column or 0))).months
    return bool(over) and sentence.months.isdisjoint(over)


def seats_for(search: SentenceSearch, figure: StatedNumber) -> Iterator[Seat]:
    """Every place that holds the figure, or that the sentence names."""
    clause = search.sentence.clause_of(figure)
    for places, index in search.files:
        for sheet, row, column in _cells(search, index, figure):
            if search.sheets_quoted_in_part and sheet.name not in search.sheets_quoted_in_part:
                continue
            if (number := number_in(sheet.cell(row, column))) is not None:
                spot = sheet.spot(places.document.name, row, column)
                yield _seat(search, figure, clause, number, index.around(sheet, row, column), places, spot)
        for at, section in enumerate(places.document.sections):
            for row, line in enumerate(section.text.split("\n")):
                if (halves := split_label(line)) and search.sentence.fit(halves[0]).share:
                    spot = Spot(places.document.name, row=row, section=at)
                    if (number := number_in(places.value(spot).cell)) is not None:
                        yield _seat(
                            search,
                            figure,
                            clause,
                            number,
                            Surroundings([halves[0]], [], [section.heading]),
                            places,
                            spot,
                        )


def _cells(search: SentenceSearch, index: FileIndex, figure: StatedNumber) -> list[tuple[Sheet, int, int]]:
    """Those that hold the figure, and those in a row or under a label that the sentence names."""
    sentence = search.sentence
    cells = [(sheet, r, c) for sheet, r, c, number in index.figures if figure.allows(number) or figure.allows(-number)]
    cells = cells[: _MOST_CELLS // 2]
    rows = [
        (value.table.sheet, value.row) for _, value in index.values_in(sentence) if len(value.table.rows) > LONG_TABLE
    ]
    for sheet, row, column in index.cells_with(frozenset(sentence.aliases) - (TALK - _TOTAL)):
        if sentence.fit(sheet.cell(row, column).text).share > 0.6:
            rows.append((sheet, row))
            cells.append((sheet, row + 1, column))
    cells += [(sheet, row, column) for sheet, row in rows for column in filled_row(sheet, row)]
    return list({(id(cell[0]), *cell[1:]): cell for cell in cells}.values())[:_MOST_CELLS]


def _seat(
    search: SentenceSearch,
    figure: StatedNumber,
    clause: Terms,
    number: float,
    names: Surroundings,
    places: Places,
    spot: Spot,
) -> Seat:
    """Each word that the place accounts for counts, those before the figure most, and so does a name given whole."""
    sentence = search.sentence
    beside, above, titles = ([sentence.fit(name) for name in group] for group in names[:3])
    own = Terms().union(*(fit.covered for fit in (*beside, *above)))
    covered = own.union(*(fit.covered for fit in titles), search.covered_by(names.row_headers))
    shares = [max((fit.share for fit in group), default=0) for group in (beside, above)]
    score = sum(1 if each in own else 0.6 for each in covered - TALK) + 0.3 * len(own & TALK) + sum(shares)
    # What leads up to a figure says what it is. What follows it is more often a remark.
    score += len((own & clause) - TALK) * (1 if len(sentence.figures) > 1 else _LEADING)
    if any(terms_of(name) and terms_of(name) <= clause for name in names.beside):
        score += _NAMED_BEFORE_IT
    if spot.sheet in search.sheets_meant:
        score += _ON_THE_NAMED_SHEET
    if is_of_another_month(sentence, places, spot):
        score -= _ON_THE_NAMED_SHEET
    if not figure.allows(number) and any(map(_IN_THOUSANDS.search, [*names.beside, *names.above])):
        figure = figure.in_thousands() if abs(figure.reach[0]) > 100 * abs(number) else figure
    agrees = figure.allows(number) or (figure.single and figure.allows(-number))
    # Where a cell has both a row's name and a header, each must be given for the cell to be plainly meant.
    cells = filled_row(places.sheet(spot.sheet), spot.row or 0).values() if spot.sheet is not None else ()
    in_a_grid = bool(beside and above) and sum(number_in(cell) is not None for cell in cells) > 1
    share = min(shares) if in_a_grid and not agrees else max(shares)
    return Seat(round(score, 2), agrees, share, covered, places, spot, names, number, figure)
