"""Reading a sentence that asserts figures: of one cell, of each month of a row, or of a total and its column."""

import re
from collections.abc import Iterator
from dataclasses import replace

from studio.author.exact.lines import is_a_period
from studio.author.exact.search import MOST_OFFERS, Guess, SentenceSearch, check_at
from studio.author.exact.seats import (
    AS_WELL_NAMED,
    Seat,
    SeatReading,
    is_of_another_month,
    leads_to,
    locators_by_name,
    reading_of,
    readings_of,
    seat_name,
    seats_for,
)
from studio.author.matching.arithmetic import margin_in
from studio.author.matching.index import FileIndex
from studio.author.matching.sentence import Sentence, Terms, terms_of
from studio.author.matching.stated_number import StatedNumber
from studio.evidence.document import Spot
from studio.ladder.model import Check

_TOTAL = terms_of("total")
_EQUALS = re.compile(r"\b(?:equals?|matches|ties to|agrees with)\b|等于")
_ALL_ROWS = re.compile(r"\b(?:all|every|each) (?:data )?rows?\b|每一?行")
_FOR_EACH = re.compile(r"\b(?:each|every)\b|每个?|各")
_EVERY_PERIOD = re.compile(r"\b(?:each|every|any|all(?: \w+)?) (?:month|quarter|week|year|period)s?\b|每个?[月季周年]")
_MOST_PERIODS = 12
_SUM_OF = re.compile(r"\bsum of\b|之和|的合计")


def figure_guesses(search: SentenceSearch) -> Iterator[Guess]:
    """A number check for each figure that has a place. A rule about every row is not read here."""
    sentence = search.sentence
    figures = [each for each in sentence.figures if each.low and each.high]
    figures = figures or [each for each in sentence.figures if not each.strict and not sentence.says("every")]
    figures = [each for each in figures if not _is_a_proviso(sentence, each)]
    seated = [(figure, found) for figure in figures[:12] if (found := readings_of(search, figure))]
    if seated:
        yield _guess(search, [(figure, found[0]) for figure, found in seated])
    if len(seated) == 1:
        yield from (_guess(search, [(figure, rival)]) for figure, found in seated for rival in found[1:])
    if len(sentence.figures) == 1 and _EVERY_PERIOD.search(sentence.main[: sentence.figures[0].start]):
        yield from _along_a_row(search, sentence.figures[0])
    yield from _total_of_a_column(search)


def _guess(search: SentenceSearch, seated: list[tuple[StatedNumber, SeatReading]]) -> Guess:
    sentence, seats = search.sentence, [reading.seat for _, reading in seated]
    is_one_of_many = _FOR_EACH.search(sentence.main[: seated[0][0].start]) is not None
    is_unsure = is_one_of_many or any(reading.is_unsure for _, reading in seated)
    is_unsure |= any(is_of_another_month(sentence, seat.places, seat.spot) for seat in seats)
    return Guess(
        [[reading.check] for _, reading in seated],
        Terms().union(*(seat.covered for seat in seats)),
        next((seat for seat in seats if not seat.agrees), seats[0]).spot,
        [figure for figure, _ in seated],
        sure=not sentence.says("denies") and not is_unsure,
        names=[seat_name(search, seat) for seat in seats],
        one_of_several=is_unsure,
    )


def _is_a_proviso(sentence: Sentence, figure: StatedNumber) -> bool:
    """Whether a figure belongs to a rule for all rows, a special case of one or a question, and so to no one cell."""
    is_an_afterthought = ";" in sentence.main[: figure.start] and sentence.says("every") is not None
    is_a_question = re.search(r"\bwhether\b|是否", sentence.main[: figure.start]) is not None
    return is_an_afterthought or is_a_question or _ALL_ROWS.search(sentence.main) is not None


def _along_a_row(search: SentenceSearch, figure: StatedNumber) -> Iterator[Guess]:
    """As in 'in every month, receipts are at least $10,000', where each month is a column of a statement."""
    sentence, lines = search.sentence, dict[tuple[Spot, int], list[Seat]]()
    if figure.strict or sentence.says("denies") or sentence.further_demands:
        return
    for seat in seats_for(search, figure):
        sheet, row = seat.spot.sheet, seat.spot.row or 0
        table = sheet and FileIndex.of(seat.places.document).table_at(
            seat.places.sheet(sheet), row, seat.spot.column or 0
        )
        is_named = any(sentence.fit(name).share >= 0.5 for name in seat.names.beside[:1])
        if table and is_named and any(map(is_a_period, seat.names.above)):
            lines.setdefault((seat.spot._replace(column=None), min(table.headers)), []).append(seat)
    ranked = [seats for seats in lines.values() if 1 < len(seats) <= _MOST_PERIODS]
    ranked.sort(key=lambda seats: (-seats[0].score, not all(seat.agrees for seat in seats)))
    alike = [seats for seats in ranked if seats[0].score > ranked[0][0].score - AS_WELL_NAMED]
    for seats in alike[:MOST_OFFERS]:
        readings = [reading_of(search, [seat]) for seat in seats]
        if all(readings):
            guess = _guess(search, [(figure, reading) for reading in readings if reading])
            periods = terms_of(" ".join(_EVERY_PERIOD.findall(sentence.main))) | sentence.spanned
            is_unsure = len(alike) > 1 or any(reading and reading.is_unsure for reading in readings)
            yield replace(guess, covered=guess.covered | periods, sure=not is_unsure, one_of_several=is_unsure)


def _total_of_a_column(search: SentenceSearch) -> Iterator[Guess]:
    """As in 'total savings equals the sum of the Savings column': one of the answer's figures adds up its rows."""
    sentence = search.sentence
    sides = _EQUALS.split(sentence.main, maxsplit=1)
    summed = [side for side in sides if _SUM_OF.search(side)]
    if len(sides) != 2 or len(summed) != 1 or sentence.says("denies") or sentence.further_demands:
        return
    of_rows, of_total = Sentence(summed[0]), terms_of(sides[1 - sides.index(summed[0])]) & sentence.content
    of_lines = terms_of(" ".join(_SUM_OF.split(summed[0])[1:]))
    margin = margin_in(sentence)
    of_total -= terms_of(margin.words)
    fields = {"check": Check.NUMBER, "tolerance": margin.tolerance or "0.005"}
    for view in search.tables[:6]:
        first = view.header(min(view.table.headers))
        for column in (
            each
            for each, header in view.table.headers.items()
            if of_rows.fit(header).covered - _TOTAL or of_rows.fit(header).covered & of_lines >= _TOTAL
        ):
            total = f"{view.sum_of(column):.2f}"
            seats = seats_for(search, StatedNumber("", 0, 0, total, total))
            if seat := next((each for each in seats if each.agrees and of_total and of_total <= each.covered), None):
                sums = view.checks({"column": view.header(column), "take": "sum"})
                places = [each for each in locators_by_name(search, seat) if leads_to(search, each, seat)][:2]
                checks = [check_at(place, expected_from=each.evidence, **fields) for place in places for each in sums]
                covered = view.covered | of_rows.fit(view.header(column)).covered | of_rows.fit(first).covered
                covered |= (
                    of_total
                    | _TOTAL
                    | terms_of(f"across per {margin.words}")
                    | sentence.cue_terms("calculated", "matches")
                )
                if checks:
                    yield Guess([checks], covered, seat.spot, margin.figures)
