"""Reading a sentence about a summary: its total row adds up the others, and it has one row for each of some things."""

from collections.abc import Iterator

from studio.author.exact.search import Guess, SentenceSearch, TableInView
from studio.author.matching.index import FileIndex, number_in
from studio.author.matching.sentence import terms_of
from studio.author.picking.places import Places
from studio.author.picking.rows import distinct_values
from studio.evidence.layout.tables import Table
from studio.ladder.model import Check, Locator

_MOST_COLUMNS = 12
_CENT = 0.005


def summary_guesses(search: SentenceSearch) -> Iterator[Guess]:
    """Each reading, for the table that the sentence points to most."""
    sentence = search.sentence
    if not (sentence.says("condition") or sentence.says("denies") or sentence.further_demands):
        for view in search.tables[:2]:
            yield from _total_row(search, view)
            yield from _one_row_each(search, view)


def _total_row(search: SentenceSearch, view: TableInView) -> Iterator[Guess]:
    """As in 'the Grand Total row equals the sum of the brand rows, in each numeric column'."""
    sentence, table = search.sentence, view.table
    if not (sentence.says("total-row") and sentence.says("sum-of") and table.totals) or sentence.figures:
        return
    row, first = table.totals[-1], min(table.headers)
    amounts = [
        column
        for column, header in table.headers.items()
        if column != first and number_in(cell := table.cell(row, column)) is not None
        if "%" not in header + cell.format + cell.text
    ]
    named = [each for each in view.columns if each.column in amounts and each.share == 1]
    columns = [each.column for each in named] or amounts
    adding_up = [
        each for each in columns if abs((number_in(table.cell(row, each)) or 0) - float(view.sum_of(each))) < _CENT
    ]
    # If none adds up, the table has subtotals or workings that were taken for records.
    if not adding_up or len(columns) > _MOST_COLUMNS:
        return
    parts = []
    for header in map(view.header, columns):
        sums = view.checks({"column": header, "take": "sum"})
        place = {"label": table.cell(row, first).text.strip(), "column": header}
        totals = view.checks(place, check=Check.NUMBER, tolerance=str(_CENT))
        parts.append(
            [
                total.model_copy(update={"expected_from": each.evidence})
                for total, each in zip(totals, sums, strict=True)
            ]
        )
    covered = view.covered.union(search.covered_by([view.header(first)]), *(each.covered for each in named))
    covered |= sentence.cue_terms("total-row", "sum-of", "calculated")
    # An average in the total row is no fault, unless the sentence names its column.
    yield Guess(parts, covered, view.spot(columns[0], row), sure=bool(named), names=list(map(view.header, columns)))


def _one_row_each(search: SentenceSearch, view: TableInView) -> Iterator[Guess]:
    """As in 'there is exactly one row for each brand in the Data sheet'."""
    sentence = search.sentence
    if not sentence.says("one-row-each") or sentence.figures:
        return
    keys = view.places.keys(view.table).columns
    column = keys[0] if len(keys) == 1 else min(view.table.headers)
    header = view.header(column)
    if sentence.fit(header).share < 1:
        return
    for source, words in _sources(search, view, column):
        listed = view.checks({"column": header}, check=Check.SET, expected_from=source)
        covered = view.covered | search.covered_by([header, *words]) | sentence.cue_terms("one-row-each", "input")
        yield Guess([listed], covered | terms_of("once per"), view.spot(column), sure=True)


def _sources(search: SentenceSearch, view: TableInView, column: int) -> Iterator[tuple[Locator, list[str]]]:
    """The columns of the answer's other sheets that the sentence names, and that share values with a column."""
    own = distinct_values(view.table, column)
    for places, index in search.files:
        for table in _other_tables(search, view, index):
            like = [each for each in table.headers if 2 * len(own & distinct_values(table, each)) > len(own)]
            for each in sorted(like, key=lambda each: -search.sentence.fit(table.headers[each]).share)[:1]:
                yield _distinct(places, table, each), [table.sheet.name, table.headers[each]]


def _other_tables(search: SentenceSearch, view: TableInView, index: FileIndex) -> list[Table]:
    others = (table for table in index.tables if table.sheet is not view.table.sheet)
    return [table for table in others if search.sentence.fit(table.sheet.name).share == 1]


def _distinct(places: Places, table: Table, column: int) -> Locator:
    return places.locator(**places.scopes(table.sheet)[0], column=table.headers[column], take="distinct")
