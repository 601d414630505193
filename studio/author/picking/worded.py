"""What a criterion's own sentence asks of the place that its author points at."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from studio.author.matching.index import number_in
from studio.author.matching.repeats import repeat_of
from studio.author.matching.sentence import Sentence
from studio.author.matching.stated_number import StatedNumber
from studio.author.picking.offer import Offer, OfferKind
from studio.author.picking.places import PickedPlace, Places
from studio.evidence.document import Spot
from studio.evidence.layout.tables import Table
from studio.ladder.model import Check, Criterion, Locator


def offers_for_sentence(places: Places, spot: Spot, text: str) -> list[Offer]:
    """Those that keep the sentence's own figures, margins and words, which the answer's value alone would not."""
    sentence, spot = Sentence(text), places.in_grid(spot)
    if places.file.at_start:
        return []
    table, found = places.table_at(spot), list[tuple[OfferKind, str, Locator, dict[str, Any]]]()
    is_a_header = table is not None and spot.row == table.header_row
    if not is_a_header and (place := places.place(spot)):
        found += _of_a_value(sentence, place)
    if table:
        found += _of_a_column(places, sentence, table, spot.column or 0)
    section, passes = places.section_title(spot), places.answer.passes
    return [
        Offer(kind, section, partial(_portable, places, text, evidence, fields), passes, about)
        for kind, about, evidence, fields in found
    ]


def _portable(places: Places, text: str, evidence: Locator, fields: dict[str, Any]) -> list[Criterion]:
    ways = [Criterion(target=text, evidence=each, **fields) for each in places.portable_forms(evidence)]
    return [next(filter(places.answer.passes, ways), ways[-1])]


def _of_a_value(sentence: Sentence, place: PickedPlace) -> Iterator[tuple[OfferKind, str, Locator, dict[str, Any]]]:
    cell, figures = place.value.cell, [each for each in sentence.figures if not each.strict]
    if (number := number_in(cell)) is not None:
        # Of one figure, the author should hear that the answer has another. Of several, the others are elsewhere.
        for figure in figures if len(figures) == 1 else [each for each in figures if each.allows(number)]:
            yield OfferKind.AS_STATED, figure.text, place.locator, _number(figure)
    elif (repeat := repeat_of(sentence, cell.text, any_words=True)) and not repeat.is_all_of_it:
        yield OfferKind.MENTIONS, repeat.text, place.locator, {"check": Check.CONTAINS, "expected": repeat.text}


def _of_a_column(
    places: Places, sentence: Sentence, table: Table, column: int
) -> Iterator[tuple[OfferKind, str, Locator, dict[str, Any]]]:
    for scope in places.table_scopes(table)[:1]:
        evidence = places.locator(**scope, column=table.headers[column])
        for figure in sentence.figures if sentence.says("every") else []:
            if not figure.strict:
                yield OfferKind.EACH_AS_STATED, figure.text, evidence, _number(figure)


def _number(figure: StatedNumber) -> dict[str, Any]:
    return {"check": Check.NUMBER, **figure.fields()}
