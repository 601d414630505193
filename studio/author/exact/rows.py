"""Reading what a sentence says of one row: that there is a row with some values, or that there is none."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, NamedTuple

from studio.author.exact.cells import repeats_in
from studio.author.exact.search import Guess, SentenceSearch, TableInView
from studio.author.matching.index import TableValue
from studio.author.matching.sentence import TALK, Terms, terms_of, words_of
from studio.author.matching.stated_number import StatedNumber
from studio.author.picking.rows import SAMPLED_ROWS, flag_column
from studio.base.language import t
from studio.evidence.document import Spot
from studio.ladder.model import Check

_NO_ROW = r"^(?:no|none)\b|\b(?:not|never) (?:contain|include|appear|list|listed|present)\b|excluded|不[包得]|没有"
_SOME_ROW = r"at least one|there is an? |an? (?:row|line|entry|record) |至少"
_ONE_ROW = r"\b(?:exactly|only|just) (?:one|once)\b|恰好一|只有一"
_MOST_COMPARED = 5000
_LINES = terms_of("category subtotal rollup")
_MARKS = terms_of("flag mark select sample chosen 标 记 选 抽")
_STATED = re.compile(r"""\w+ (?:is|=) ('[^']+'|"[^"]+"|[A-Z][\w&-]+(?: [A-Z][\w&-]*)*)""")


class RowDemands(NamedTuple):
    """What a sentence says of a row."""

    values: dict[int, list[TableValue]]
    limits: dict[int, StatedNumber]
    covered: Terms

    def where(self, view: TableInView) -> dict[str, Any]:
        """The condition that its values make."""
        texts = {view.header(column): [each.text for each in values] for column, values in self.values.items()}
        return {header: each if len(each) > 1 else each[0] for header, each in texts.items()}


class _Conditions(NamedTuple):
    """A locator's `where`, with what of the sentence it accounts for."""

    where: dict[str, Any]
    covered: Terms
    figures: list[StatedNumber]
    spot: Spot


def demands_on(search: SentenceSearch, view: TableInView) -> RowDemands:
    """The values and limits that a sentence gives for a table's columns."""
    sentence = search.sentence
    by_start: dict[int, list[TableValue]] = {}
    for start, value in view.index.values_in(sentence):
        if value.table is view.table and _is_telling(search, view, value, start):
            by_start.setdefault(start, []).append(value)
    values: dict[int, list[TableValue]] = {}
    for span, choices in sentence.choices.items():
        # Of names that will all do, the answer has only some. They are one demand, on the column that has most.
        if held := [value for start in span for value in by_start.pop(start, ())]:
            value = max(held, key=lambda value: sum(each.column == value.column for each in held))
            values[value.column] = [value._replace(text=each) for each in choices]
    for start, rivals in by_start.items():
        # Of columns that have the same value, the one that the sentence names last before it.
        before = {each.column: each.position for each in view.columns if each.position <= start}
        value = max(rivals, key=lambda each: (before.get(each.column, -1), each.column not in values))
        if value.text not in (each.text for each in values.get(value.column, ())):
            values.setdefault(value.column, []).append(value)
    for each in view.columns:
        # 'The division is Retail Banking' asks for that, even if no row has it.
        stated = _STATED.match(sentence.text, each.position)
        if stated and each.share == 1 and each.column not in values and stated[1].lower() in sentence.main:
            values[each.column] = [TableValue(view.table, each.column, stated[1].strip("'\""), view.table.header_row)]
    limits = {}
    for figure in sentence.figures:
        near = [
            each for each in view.columns if each.position < figure.start and each.covered & sentence.clause_of(figure)
        ]
        if (numeric := [each for each in near if view.numbers(each.column)]) and numeric[-1].column not in values:
            limits[numeric[-1].column] = figure
    texts = [value.text for each in values.values() for value in each]
    named = [each.covered for each in view.columns if each.column in values or each.column in limits]
    return RowDemands(values, limits, view.covered.union(search.covered_by(texts), *named))


def _is_telling(search: SentenceSearch, view: TableInView, value: TableValue, start: int) -> bool:
    """A small number, a common word or a header's own word is a value only where it is quoted or follows its header."""
    sentence, terms = search.sentence, terms_of(value.text)
    if any(figure.start <= start < figure.end for figure in sentence.figures) and len(value.text) < 5:
        return False
    if value.text.lower() in map(str.lower, sentence.demanded):
        return True
    if sentence.main[start] == " " or not terms:
        return False
    if (value.text.isdigit() and len(value.text) < 5) or terms <= TALK:
        return any(each.column == value.column and 0 < start - each.position < 14 for each in view.columns)
    return not terms <= view.covered and not any(
        terms <= each.covered and each.column != value.column for each in view.columns
    )


def marked_rows(search: SentenceSearch, view: TableInView) -> tuple[dict[str, str], Terms]:
    """If the sentence is about the rows that a column marks, as the sampled ones, the condition that picks them."""
    flag, sentence = flag_column(view.table), search.sentence
    if flag and (own := sentence.fit(view.header(flag[0])).covered - terms_of("worksheet")):
        named = (each.covered for each in view.columns if each.column == flag[0])
        return {view.header(flag[0]): flag[1]}, own.union(_MARKS, *named)
    return {}, Terms()


def row_guesses(search: SentenceSearch, view: TableInView, demands: RowDemands) -> Iterator[Guess]:
    """There is a row with these values, or there is none."""
    sentence = search.sentence
    if (sentence.says("every") and not demands.values) or any(each.strict for each in demands.limits.values()):
        return
    denied = re.search(_NO_ROW, sentence.main) is not None
    some = re.search(_SOME_ROW, sentence.main) is not None
    # 'For account 4010, the balance is 12' is about a cell, and 'Freight is booked when paid' is about no row.
    described = len(demands.values) > 1 or sentence.says("has")
    if not (some or denied or (described and not demands.limits)) or (sentence.says("denies") and not denied):
        return
    where, covered, figures, spot = _conditions(search, view, demands, denied=denied)
    several = [column for column, values in demands.values.items() if len(values) > 1]
    either = re.search(r"\bor\b|或", sentence.main) is not None
    asks_for_a_header = sentence.says("column") and not view.columns and not some and not denied
    if not where or (len(several) > 1 and not sentence.choices) or asks_for_a_header:
        return
    if _are_labels(search, view, demands) and len(where) == 1 and not denied:
        labels = [value.text for values in demands.values.values() for value in values]
        yield Guess([view.checks({}, check=Check.CONTAINS, expected=labels)], covered | _LINES, view.spot())
        return
    if either and demands.values:
        covered |= terms_of(" ".join(sentence.demanded))
    if sentence.says("filled") and not denied:
        filled = [each for each in view.columns if each.share == 1 and view.header(each.column) not in where]
        where |= {view.header(each.column): {"blank": False} for each in filled}
        covered = covered.union(sentence.cue_terms("filled"), *(each.covered for each in filled)) if filled else covered
    marked, marks = marked_rows(search, view)
    apart = [{view.header(column): value.text} for column in several for value in demands.values[column]]
    picks = [marked | where | one for one in apart] if apart and not either and not denied else [marked | where]
    fields: dict[str, Any] = {"check": Check.ABSENT if denied else Check.EXISTS}
    take = None
    if (just_one := re.search(_ONE_ROW, sentence.main)) and not denied:
        fields, take = {"check": Check.NUMBER, "expected": "1"}, "count"
        covered |= terms_of(just_one[0])
    mentions = any(isinstance(each, dict) and "contains" in each for each in where.values())
    is_plain = not (denied or demands.limits or sentence.figures or (mentions and not sentence.demanded))
    yield Guess(
        [view.checks({"where": pick, "take": take}, **fields) for pick in picks],
        covered | marks | sentence.cue_terms("denies", "matches", "calculated") | search.covered_by(where),
        spot,
        figures,
        sure=is_plain and bool(sentence.says("has") or marked),
        names=[next(iter(one.values())) for one in apart] if len(picks) > 1 else (),
        **_unknown_value(view, demands),
    )


def _conditions(search: SentenceSearch, view: TableInView, demands: RowDemands, *, denied: bool) -> _Conditions:
    """A row's whole values and limits, then the phrases that it is to mention."""
    sentence, where, covered = search.sentence, dict[str, Any](), demands.covered
    for column, figure in demands.limits.items():
        where[view.header(column)] = figure.low if figure.single else view.in_own_unit(column, figure)
    where |= demands.where(view)
    whole = [value.text.lower() for values in demands.values.values() for value in values]
    figures = [*demands.limits.values(), *(each for each in sentence.figures if _is_within(each, whole))]
    spots = [view.spot(values[0].column, values[0].row) for values in demands.values.values()]
    whole += map(str.lower, search.quoted_sheets)
    phrases = sentence.demanded if view.columns or demands.values else []
    for phrase in (each for each in phrases if each.lower() not in whole and not terms_of(each) <= covered):
        cell = view.index.holding(view.table, phrase)
        named = view.columns[-1].column if denied and view.columns else None
        if (within := cell[1] if cell else named) is not None and view.header(within) not in where:
            where[view.header(within)] = {"contains": phrase}
            covered |= terms_of(f"{phrase} string")
    is_of_one_row = not denied and all(len(values) == 1 for values in demands.values.values())
    row, repeats = repeats_in(search, view) if is_of_one_row else (0, {})
    for column, repeat in repeats.items():
        if view.header(column) not in where and terms_of(repeat.text) - covered:
            where[view.header(column)] = {"contains": repeat.text}
            covered |= terms_of(repeat.text)
            figures += filter(repeat.holds, sentence.figures)
            spots.append(view.spot(column, row))
    spots += [view.spot(each.column) for each in view.columns[-1:]]
    return _Conditions(where, covered, figures, next(iter(spots), view.spot()))


def _is_within(figure: StatedNumber, values: list[str]) -> bool:
    """As the 10 is in '10 mg'."""
    return any(figure.text in words_of(value) for value in values)


def _are_labels(search: SentenceSearch, view: TableInView, demands: RowDemands) -> bool:
    """Whether the values are the names of a statement's lines, over which stands no header that anyone would repeat."""
    first = min(view.table.headers)
    is_a_header = search.sentence.fit(view.header(first)).share > 0.5 or view.table.sheet.headed
    return list(demands.values) == [first] and not is_a_header and search.sentence.says("labels") is not None


def _unknown_value(view: TableInView, demands: RowDemands) -> dict[str, Any]:
    """What to say of a value that no row has."""
    table = view.table
    for value in (each[0] for each in demands.values.values() if each[0].row == table.header_row):
        there = {cell.text.strip() for cell in table.cells(table.rows[:_MOST_COMPARED], value.column)}
        doubt = t("No row has '{value}' under {column}.", value=value.text, column=view.header(value.column))
        nearest = get_close_matches(value.text, sorted(there)[:SAMPLED_ROWS], 1, 0.75)
        if nearest:
            doubt += " " + t("Did you mean '{name}'?", name=nearest[0])
        return {"doubt": doubt, "mend": (value.text, nearest[0]) if nearest else None}
    return {}
