"""Reading a sentence about a table: its columns, what some or all of its rows hold, and how it follows an input."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, NamedTuple

from studio.author.exact.cells import repeats_in
from studio.author.exact.search import Guess, NamedColumn, SentenceSearch, TableInView
from studio.author.matching.arithmetic import equation_in
from studio.author.matching.index import TableValue
from studio.author.matching.sentence import CUES, TALK, StatedNumber, Terms, terms_of, words_of
from studio.author.picking.rows import SAMPLED_ROWS, agreeing, covering, flag_column, keys_into, rule_of
from studio.base.language import t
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


def table_guesses(search: SentenceSearch) -> Iterator[Guess]:
    """Each reading, for each table that the sentence has anything to do with."""
    for view in search.tables:
        demands = demands_on(search, view)
        yield from _rows(search, view, demands)
        if view.columns or demands.values:
            for read in (_listed, _every_row, _covers, _agrees, _follows, _no_errors, _has_columns):
                yield from read(search, view, demands)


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


def _marked(search: SentenceSearch, view: TableInView) -> tuple[dict[str, str], Terms]:
    """If the sentence is about the rows that a column marks, as the sampled ones, the condition that picks them."""
    flag, sentence = flag_column(view.table), search.sentence
    if flag and (own := sentence.fit(view.header(flag[0])).covered - terms_of("worksheet")):
        named = (each.covered for each in view.columns if each.column == flag[0])
        return {view.header(flag[0]): flag[1]}, own.union(_MARKS, *named)
    return {}, Terms()


def _rows(search: SentenceSearch, view: TableInView, demands: RowDemands) -> Iterator[Guess]:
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
    where, covered = dict[str, Any](), demands.covered
    for column, figure in demands.limits.items():
        where[view.header(column)] = figure.low if figure.single else view.in_own_unit(column, figure)
    several = [column for column, values in demands.values.items() if len(values) > 1]
    either = re.search(r"\bor\b|或", sentence.main) is not None
    for column, values in demands.values.items():
        texts = [value.text for value in values]
        where[view.header(column)] = texts if len(texts) > 1 else texts[0]
    whole = [value.text.lower() for values in demands.values.values() for value in values]
    whole += map(str.lower, search.quoted_sheets)
    phrases = sentence.demanded if view.columns or demands.values else []
    for phrase in (each for each in phrases if each.lower() not in whole and not terms_of(each) <= covered):
        cell = view.index.holding(view.table, phrase)
        named = view.columns[-1].column if denied and view.columns else None
        if (within := cell[1] if cell else named) is not None and view.header(within) not in where:
            where[view.header(within)] = {"contains": phrase}
            covered |= terms_of(f"{phrase} string") | search.covered_by([view.header(within)])
    row, repeats = (0, {}) if denied or several else repeats_in(search, view)
    repeats = {c: each for c, each in repeats.items() if view.header(c) not in where and terms_of(each.text) - covered}
    for column, repeat in repeats.items():
        where[view.header(column)] = {"contains": repeat.text}
        covered |= terms_of(repeat.text)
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
    marked, marks = _marked(search, view)
    apart = [{view.header(column): value.text} for column in several for value in demands.values[column]]
    picks = [marked | where | one for one in apart] if apart and not either and not denied else [marked | where]
    fields: dict[str, Any] = {"check": Check.ABSENT if denied else Check.EXISTS}
    take = None
    if (just_one := re.search(_ONE_ROW, sentence.main)) and not denied:
        fields, take = {"check": Check.NUMBER, "expected": "1"}, "count"
        covered |= terms_of(just_one[0])
    cells = [(values[0].column, values[0].row) for values in demands.values.values()]
    cells += [
        *((column, row) for column in repeats),
        *((each.column, view.table.header_row) for each in view.columns[-1:]),
    ]
    in_repeats = (each for each in sentence.figures if any(repeat.holds(each) for repeat in repeats.values()))
    yield Guess(
        [view.checks({"where": pick, "take": take}, **fields) for pick in picks],
        covered | marks | sentence.cue_terms("denies", "matches", "calculated") | search.covered_by(where),
        view.spot(*cells[0]) if cells else view.spot(),
        [*demands.limits.values(), *in_repeats, *(each for each in sentence.figures if _is_within(each, whole))],
        sure=bool(sentence.says("has") or marked)
        and not denied
        and not (demands.limits or sentence.figures or repeats),
        names=[next(iter(one.values())) for one in apart] if len(picks) > 1 else (),
        **_unknown_value(view, demands),
    )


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


def _listed(search: SentenceSearch, view: TableInView, demands: RowDemands) -> Iterator[Guess]:
    """A column holds just these values, or none but these."""
    sentence = search.sentence
    if not (sentence.says("exactly") or sentence.says("only")) or sentence.figures or sentence.hints("not-typed"):
        return
    for column, values in demands.values.items():
        if len(values) > 1:
            texts, match = [value.text for value in values], "within" if sentence.says("only") else "exactly"
            checks = view.checks(
                {"column": view.header(column), "take": "distinct"}, check=Check.SET, expected=texts, match=match
            )
            counts = terms_of(CUES["words"]["counts"])
            yield Guess([checks], demands.covered | sentence.cue_terms("only") | counts, view.spot(column), sure=True)


def _every_row(search: SentenceSearch, view: TableInView, demands: RowDemands) -> Iterator[Guess]:
    """In every row a column is within some limits, or is filled in, or is blank."""
    sentence = search.sentence
    if not sentence.says("every") or demands.values or sentence.says("matches"):
        return
    if limits := {column: figure for column, figure in demands.limits.items() if not figure.strict}:
        parts = [
            view.checks(
                {"column": view.header(column)},
                check=Check.NUMBER,
                expected=figure.text,
                **view.in_own_unit(column, figure),
            )
            for column, figure in limits.items()
        ]
        yield Guess(
            parts, demands.covered, view.spot(min(limits)), list(limits.values()), names=list(map(view.header, limits))
        )
    elif view.columns and (sentence.says("filled") or re.search(r"(?:includes|contains|has) an? |都有", sentence.main)):
        parts = [
            view.checks({"where": {view.header(each.column): {"blank": True}}}, check=Check.ABSENT)
            for each in view.columns
        ]
        covered = view.covered.union(sentence.cue_terms("filled"), *(each.covered for each in view.columns))
        sure = bool(sentence.says("filled")) and all(each.share == 1 for each in view.columns)
        yield Guess(parts, covered, view.spot(view.columns[0].column), sure=sure, names=_headers(view, view.columns))


def _headers(view: TableInView, columns: list[NamedColumn]) -> list[str]:
    return [view.header(each.column) for each in columns]


def _covers(search: SentenceSearch, view: TableInView, demands: RowDemands) -> Iterator[Guess]:
    """Every value of an input's column is there."""
    sentence = search.sentence
    about_input = sentence.hints("input") or re.search(r"\.(?:xlsx?|csv)", sentence.lower)
    if not (sentence.says("every") and about_input) or sentence.says("matches") or sentence.figures:
        return
    if re.search(r"members? of|\bonly\b|exists? in|found in", sentence.main):
        return
    marked, marks = _marked(search, view)
    for given in search.inputs_for(view):
        shared = [
            each
            for each in view.columns
            if each.column in given.shared
            and view.header(each.column) not in marked
            and each.share > 0.5
            and each.covered - TALK - terms_of("total")
        ]
        for named in sorted(shared, key=lambda each: -len(each.covered))[:1]:
            checks = view.checks(
                {"column": view.header(named.column), "where": marked or None}, **covering(given, named.column)
            )
            covered = view.covered | named.covered | marks | sentence.cue_terms("distinct", "input")
            yield Guess(
                [checks], covered | search.covered_by([given.places.file.title]), view.spot(named.column), sure=True
            )


def _agrees(search: SentenceSearch, view: TableInView, demands: RowDemands) -> Iterator[Guess]:
    """The rows have an input's values."""
    sentence = search.sentence
    if not (sentence.says("matches") or sentence.says("taken-from")) or sentence.figures or demands.values:
        return
    for given in search.inputs_for(view):
        theirs = [given.table.headers[each] for each in given.shared.values()]
        source = search.covered_by([given.places.file.title]) | sentence.cue_terms("input")
        named = [
            each for each in view.columns if each.column in given.shared and each.covered & terms_of(sentence.main)
        ]
        for by in list(keys_into(view.places, view.table, given))[:2] if source and named else []:
            checks = view.checks({}, **agreeing(view.table, given, by, [each.column for each in named]))
            covered = view.covered.union(source, sentence.cue_terms("matches"), *(each.covered for each in named))
            covered |= search.covered_by([given.table.sheet.name, *theirs]) | sentence.cue_terms("taken-from")
            covered |= terms_of("respective")
            yield Guess([checks], covered, view.spot(named[0].column), sure=len(by) == 1)


def _follows(search: SentenceSearch, view: TableInView, demands: RowDemands) -> Iterator[Guess]:
    """A column is worked out from others, or by a formula."""
    sentence = search.sentence
    if not sentence.says("calculated") or demands.values:
        return
    named = {each.column: each.covered for each in view.columns}
    operators = (re.findall(pattern, sentence.lower) for pattern in CUES["operators"].values())
    talk = sentence.cue_terms("calculated") | terms_of(" ".join(word for found in operators for word in found))
    said = sentence.says("calculated")
    subjects = [each.column for each in view.columns if said and each.position < said.start()] or list(named)
    for column in [] if equation_in(sentence) else subjects[:4]:
        rule = view.numbers(column) and rule_of(view.places, view.table, column, list(named) if len(named) > 2 else ())
        if rule and 2 * len(rule.columns & named.keys()) >= min(len(rule.columns), 4):
            fields = rule.fields(view.table, column, view.places.decimals(view.table, [column]))
            covered = view.covered.union(talk, *(named.get(each, ()) for each in (column, *rule.columns)))
            yield Guess([view.checks({"where": rule.where(view.table) or None}, **fields)], covered, view.spot(column))
    if sentence.says("formula") and len(named) == 1:
        checks = view.checks({"column": view.header(min(named))}, check=Check.FORMULA)
        yield Guess([checks], view.covered.union(talk, *named.values()), view.spot(min(named)))


def _no_errors(search: SentenceSearch, view: TableInView, demands: RowDemands) -> Iterator[Guess]:
    if search.sentence.hints("errors") and view.columns:
        named = max(view.columns, key=lambda each: (each.share, each.position))
        covered = view.covered | named.covered | search.sentence.cue_terms("errors", "denies") | terms_of("error avoid")
        yield Guess(
            [view.checks({"column": view.header(named.column)}, check=Check.NO_ERRORS)],
            covered,
            view.spot(named.column),
        )


def _has_columns(search: SentenceSearch, view: TableInView, demands: RowDemands) -> Iterator[Guess]:
    """The table has these columns. Names in quotation marks are taken for the same column's other names."""
    sentence = search.sentence
    if sentence.says("denies") or sentence.figures or not view.columns:
        return
    # With no word for a column, 'gives the unit price' asks for one only if it asks for nothing else.
    named = view.covered.union(*(each.covered for each in view.columns if each.share > 0.6))
    is_of_more = demands.values or sentence.content - named or sentence.says("named") or sentence.says("sum")
    if not sentence.says("column") and (is_of_more or not sentence.says("has") or named <= view.covered | TALK):
        return
    if sentence.says("matches") and sentence.hints("input"):
        return
    listing = re.search(r"[,:、] ?\S+.*[,、]|\band\b", sentence.main) is not None
    columns = (
        view.columns
        if listing
        else [max(view.columns, key=lambda each: (len(each.covered - view.covered), each.share))]
    )
    parts = []
    for each in columns:
        others = [name for name in sentence.quoted if len(columns) == 1 and not terms_of(name) <= view.covered]
        others = [
            name for name in others if name not in sentence.demanded or sentence.fit(name).covered <= each.covered
        ]
        names = list({name.lower(): name for name in (*others[::-1], view.header(each.column))}.values())[::-1]
        parts.append(view.checks({"column": names if len(names) > 1 else names[0]}, check=Check.EXISTS))
    covered = view.covered.union(sentence.cue_terms("equivalent"), *(each.covered for each in columns))
    yield Guess(parts, covered, view.spot(columns[0].column), names=_headers(view, columns))
