"""Reading a sentence about records: a word or a date in one of them, and that each is there once, and is real."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Any

from studio.author.exact.search import Guess, NamedColumn, SentenceSearch, TableInView
from studio.author.matching.index import TableValue, number_in
from studio.author.matching.sentence import CUES, Sentence, terms_of
from studio.author.picking.answer import day_text
from studio.evidence.values.dates import parse_dated
from studio.ladder.model import Check

_IS = r"(?:\b(?:is|are|as|equals?|reads?|says?|be)\b|[=:：为是])\s*['\"]?$"


def record_guesses(search: SentenceSearch) -> Iterator[Guess]:
    """Each reading, for each table of which the sentence names a column."""
    for view in search.tables:
        if view.columns and not search.sentence.says("condition"):
            for read in (_one_value, _each_once, _all_in_the_input):
                yield from read(search, view)


def _one_value(search: SentenceSearch, view: TableInView) -> Iterator[Guess]:
    """As in 'the status of invoice 2291 is Paid'."""
    sentence, table = search.sentence, view.table
    if sentence.says("every"):
        return
    given = [(start, value) for start, value in view.index.values_in(sentence) if value.table is table]
    # Finding a large table's keys takes long, and a sentence about a figure has no need of them.
    if not sentence.dates and all(number_in(table.cell(value.row, value.column)) is not None for _, value in given):
        return
    key = next((value for _, value in given if _names_one_row(view, value)), None)
    if key is None:
        return
    for named in view.columns:
        if named.column == key.column or named.share < 1:
            continue
        # The value must be said of the column, and the last that is said is the demand.
        stated = [
            value
            for start, value in given
            if value.column == named.column and start > named.position and re.search(_IS, sentence.lower[:start])
        ]
        ways = _stated_date(sentence, view, named, key.row)
        if stated and not ways and number_in(table.cell(stated[-1].row, named.column)) is None:
            ways = [{"check": Check.TEXT, "expected": stated[-1].text}]
        if not ways:
            continue
        key_header = view.header(key.column)
        place = {"row": {key_header: key.text}, "column": view.header(named.column)}
        said = [key_header, key.text, ways[0]["expected"], *sentence.dates]
        covered = view.covered | named.covered | search.covered_by(said) | terms_of("equal")
        checks = [check for way in ways for check in view.checks(place, **way)]
        yield Guess([checks], covered, view.spot(named.column, key.row), sure=True, spelt_out=True)


def _stated_date(sentence: Sentence, view: TableInView, named: NamedColumn, row: int) -> list[dict[str, Any]]:
    """The date that is said of a column of dates, in each order that it can be read in."""
    said = [each for each in sentence.dates if re.search(_IS, sentence.lower[: sentence.text.index(each)])]
    if len(said) != 1 or sentence.text.index(said[0]) < named.position:
        return []
    cell, dated = view.table.cell(row, named.column), parse_dated(said[0])
    if not dated or not (isinstance(cell.value, date) or parse_dated(cell.text)):
        return []
    # If the answer has neither, the last is the one that it is said to fail. Most rubrics put the month first.
    return [{"check": Check.DATE, "expected": day_text(day)} for day in (dated.day_first, dated.month_first) if day]


def _names_one_row(view: TableInView, value: TableValue) -> bool:
    is_too_plain = value.text.isdigit() and all(each.column != value.column for each in view.columns)
    if is_too_plain or view.places.keys(view.table).columns[:1] != (value.column,):
        return False
    return sum(cell.text.strip() == value.text for cell in view.table.cells(view.table.rows, value.column)) == 1


def _subject(view: TableInView) -> NamedColumn:
    """The column that a sentence names first, and most fully."""
    return max(view.columns, key=lambda each: (each.share, -each.position))


def _each_once(search: SentenceSearch, view: TableInView) -> Iterator[Guess]:
    """As in 'no ticket number is duplicated': the column has as many different values as values."""
    sentence, named = search.sentence, _subject(view)
    if not sentence.says("once") or sentence.figures or sentence.says("input"):
        return
    if re.search(r"\b(?:pair|combination|per|from|present)\b|组合", sentence.main):
        return
    column = {"column": view.header(named.column)}
    counted = view.checks({**column, "take": "count"})
    checks = [
        check.model_copy(update={"expected_from": count.evidence})
        for check, count in zip(view.checks({**column, "take": "distinct"}, check=Check.NUMBER), counted, strict=True)
    ]
    said = terms_of("once most only unique duplicate duplicated no 不 重 复 唯 只 出 现 次")
    yield Guess([checks], view.covered | named.covered | said, view.spot(named.column), sure=named.share == 1)


def _all_in_the_input(search: SentenceSearch, view: TableInView) -> Iterator[Guess]:
    """As in 'every order number exists in the order log'."""
    sentence, named = search.sentence, _subject(view)
    if not (sentence.says("every") and sentence.says("within")) or sentence.says("denies"):
        return
    # In 'every name that is present in the register is listed', it is the answer that must hold them.
    if re.search(rf"(?:that|which) (?:is |are )?(?:{CUES['cues']['within']})|^includes?\b", sentence.main):
        return
    for given in search.inputs_for(view):
        source = search.covered_by([given.places.file.title]) | sentence.cue_terms("input")
        if source and named.column in given.shared:
            theirs = given.locator(column=given.table.headers[given.shared[named.column]], take="distinct")
            place = {"column": view.header(named.column), "take": "distinct"}
            checks = view.checks(place, check=Check.SET, match="within", expected_from=theirs)
            covered = view.covered | named.covered | source | terms_of("drawn come")
            yield Guess([checks], covered, view.spot(named.column))
