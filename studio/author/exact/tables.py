"""Reading a sentence about a table: its columns, what all of its rows hold, and how it follows an input."""

import re
from collections.abc import Iterator

from studio.author.exact.rows import RowDemands, demands_on, marked_rows, row_guesses
from studio.author.exact.search import Guess, NamedColumn, SentenceSearch, TableInView
from studio.author.matching.arithmetic import equation_in
from studio.author.matching.sentence import CUES, TALK, terms_of
from studio.author.picking.rows import agreeing, covering, keys_into, rule_of
from studio.ladder.model import Check


def table_guesses(search: SentenceSearch) -> Iterator[Guess]:
    """Each reading, for each table that the sentence has anything to do with."""
    for view in search.tables:
        demands = demands_on(search, view)
        yield from row_guesses(search, view, demands)
        if view.columns or demands.values:
            for read in (_listed, _every_row, _covers, _agrees, _follows, _no_errors, _has_columns):
                yield from read(search, view, demands)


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
    marked, marks = marked_rows(search, view)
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
        # The words of the input's name are not those of a column.
        said = terms_of(sentence.main.replace(given.places.file.title.lower(), " "))
        theirs = [given.table.headers[each] for each in given.shared.values()]
        source = search.covered_by([given.places.file.title]) | sentence.cue_terms("input")
        named = [each for each in view.columns if each.column in given.shared and each.covered & said]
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
    # That a column is not typed in does not say how it is worked out.
    is_of_form = sentence.hints("not-typed") and not any(sentence.says(each, "operators") for each in CUES["operators"])
    subjects = [each.column for each in view.columns if said and each.position < said.start()] or list(named)
    for column in [] if is_of_form or equation_in(sentence) else subjects[:4]:
        rule = view.numbers(column) and rule_of(view.places, view.table, column, list(named) if len(named) > 2 else ())
        if rule and 2 * len(rule.columns & named.keys()) >= min(len(rule.columns), 4):
            fields = rule.fields(view.table, column, view.places.decimals(view.table, [column]))
            covered = view.covered.union(talk, *(named.get(each, ()) for each in (column, *rule.columns)))
            yield Guess([view.checks({"where": rule.where(view.table) or None}, **fields)], covered, view.spot(column))
    if sentence.says("formula") and len(named) == 1:
        checks = view.checks({"column": view.header(min(named))}, check=Check.FORMULA)
        yield Guess([checks], view.covered.union(talk, *named.values()), view.spot(min(named)))


def _no_errors(search: SentenceSearch, view: TableInView, demands: RowDemands) -> Iterator[Guess]:
    # The words of '#DIV/0!' and '#NAME?' name no column.
    said = terms_of(re.sub(r"#\S+", " ", search.sentence.lower))
    columns = [each for each in view.columns if each.covered & said - TALK or each.column in dict(search.letters)]
    if search.sentence.hints("errors") and columns:
        named = max(columns, key=lambda each: (each.share, each.position))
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
