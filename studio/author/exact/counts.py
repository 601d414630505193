"""Reading a total or a count that no cell gives: over a whole column, or over the rows that have some values."""

import re
from collections.abc import Iterator
from typing import Any

from studio.author.exact.rows import RowDemands, demands_on
from studio.author.exact.search import Guess, SentenceSearch, TableInView
from studio.author.matching.sentence import Sentence, Terms, in_digits, terms_of
from studio.author.matching.stated_number import StatedNumber
from studio.ladder.model import Check

_HOW_MANY = re.compile(
    r"\b(?P<how>exactly|at least|at most|no more than|no fewer than|only|contains|includes|lists|has) (?:these )?"
    r"(?P<count>\d+) (?P<distinct>unique |distinct |different )?(?P<what>(?:[a-z-]+ ?){1,3})"
)
_TIMES = re.compile(r"\b(?P<how>exactly|at least|at most|no more than|only) (?P<count>\d+) (?P<what>times)\b")
_ROWS = terms_of("row line entry record item time")


def count_guesses(search: SentenceSearch) -> Iterator[Guess]:
    """Each reading, for the tables that the sentence points to most."""
    sentence = search.sentence
    if sentence.says("condition") or sentence.says("denies"):
        return
    for view in search.tables[:6]:
        demands = demands_on(search, view)
        if len(sentence.figures) == 1:
            yield from _stated_figure(search, view, demands, sentence.figures[0])
        yield from _how_many(sentence, view, demands)


def _rows_picked(view: TableInView, demands: RowDemands) -> list[int]:
    """Those that have a sentence's values."""
    wanted = {column: [each.text for each in values] for column, values in demands.values.items()}
    return [
        r for r in view.table.rows if all(view.table.cell(r, c).text.strip() in texts for c, texts in wanted.items())
    ]


def _stated_figure(
    search: SentenceSearch, view: TableInView, demands: RowDemands, figure: StatedNumber
) -> Iterator[Guess]:
    """As in 'the total of the Cost column is 1,200', 'the quantities of part P7 add up to 40' and 'it has 25 rows'."""
    sentence, table = search.sentence, view.table
    if figure.strict or not (sentence.says("count") or sentence.says("sum")):
        return
    readings: list[tuple[dict[str, Any], list[int], Terms]] = [({}, list(table.rows), view.covered)]
    if demands.values and figure.low and figure.high:
        readings.insert(0, (demands.where(view), _rows_picked(view, demands), demands.covered))
    for where, rows, covered in readings:
        fields = {"check": Check.NUMBER, **figure.fields()}
        if sentence.says("count") and figure.allows(len(rows)) and "%" not in figure.text:
            column = view.columns[0].column if view.columns else min(table.headers)
            checks = view.checks({"column": view.header(column), "where": where or None, "take": "count"}, **fields)
            words = sentence.cue_terms("count") | search.covered_by([view.header(column)])
            yield Guess([checks], covered | words, view.spot(column), [figure])
        for named in view.columns if sentence.says("sum") and len(rows) > 1 else []:
            total = view.sum_of(named.column, rows)
            if total and figure.allows(float(total)):
                place = {"column": view.header(named.column), "where": where or None, "take": "sum"}
                words = named.covered | terms_of("total add up across")
                yield Guess([view.checks(place, **fields)], covered | words, view.spot(named.column), [figure])


def _how_many(sentence: Sentence, view: TableInView, demands: RowDemands) -> Iterator[Guess]:
    """As in 'exactly nine different staff', 'at least three rows have status Open' and 'P7 is there only twice'."""
    text = in_digits(sentence.main)
    said = _TIMES.search(text) or _HOW_MANY.search(text)
    # That there is at least one is for another reading.
    if not said or (said["count"] == "1" and said["how"] not in ("exactly", "only")):
        return
    if any(each.text.split()[-1] != said["count"] for each in sentence.figures):
        return
    what, bound = terms_of(said["what"]), "min" if re.search("least|fewer", said["how"]) else "max"
    fields = {"check": Check.NUMBER, "expected": said["count"]}
    if re.search("least|most|than", said["how"]):
        fields |= {"expected": f"{said['how']} {said['count']}", bound: said["count"]}
    counted = next((each for each in view.columns if each.covered & what and each.share >= 0.5), None)
    is_distinct = bool(said.groupdict().get("distinct"))
    if not counted and (is_distinct or not what & _ROWS):
        return
    where = {} if is_distinct else demands.where(view)
    column = counted.column if counted else min(demands.values or view.table.headers)
    place = {"column": view.header(column), "where": where or None, "take": "distinct" if is_distinct else "count"}
    covered = (demands.covered if where else view.covered) | (counted.covered if counted else what & _ROWS)
    covered |= terms_of(f"{said['how']} {said['count']} unique different once twice {_in_words(sentence, text)}")
    yield Guess([view.checks(place, **fields)], covered, view.spot(column), sentence.figures)


def _in_words(sentence: Sentence, in_figures: str) -> str:
    """The numbers that a sentence spells out."""
    return " ".join(set(sentence.main.split()) - set(in_figures.split()))
