"""The `table` check: the rows equal the reference's, in any order."""

from collections.abc import Callable, Hashable, Sequence
from decimal import Decimal
from typing import NamedTuple

from studio.base.text import count, shorten
from studio.evidence.document import Document, Spot
from studio.evidence.errors import BadCriterion, Faulty
from studio.evidence.folder import Folder
from studio.evidence.locate import file_of
from studio.evidence.normal import squeezed
from studio.evidence.reading import Doubt, Reading, Value
from studio.evidence.records import is_total_label
from studio.evidence.scope import Scope, scope_of
from studio.evidence.select import picking_headers, selected, tables_under, value_at
from studio.evidence.tables import Names, Table
from studio.grade.amounts import Precision, same_amount
from studio.grade.sense import source_of
from studio.grade.sets import keying
from studio.grade.trial import Ruling, Trial, agreed
from studio.ladder.model import Locator, listed

Record = list[Value]
_NOTHING = frozenset({"-", "--", "n/a", "na", "none", "null", "无"})


class _Rows(NamedTuple):
    place: Spot
    records: list[Record]
    totals: list[Record]


def table(trial: Trial) -> Ruling:
    """Rows are matched on `by` and compared on `columns`. Columns that the reference lacks are ignored."""
    criterion, locator, source = trial.criterion, trial.locator, source_of(trial.criterion)
    by = [[name] for name in listed(criterion.by)]
    named = [*by, *(listed(names) for names in criterion.columns or listed(locator.column)[:1])]
    scope = _scope(trial, locator, trial.folder(locator))
    try:
        model = _scope(trial, source or locator, trial.folder(source) if source else trial.setting.reference)
        models = tables_under(model, [*named, *picking_headers(source or locator)])
    except Faulty as error:
        if source is None or source.at == "inputs":
            raise BadCriterion(f"In the author's own files, {error.message}") from None
        trial.require_in_reference(source)
        raise
    rulings = []
    for expected in models:
        taken = {expected.column(names) for names in named}
        rest = [[text] for c, text in expected.headers.items() if c not in taken]
        headers = named if len(named) > len(by) else [*by, *rest]
        wanted = _rows(trial, model, expected, source or locator, headers)
        tables = tables_under(scope, [*headers, *picking_headers(locator)])
        each = [_compare(trial, _rows(trial, scope, found, locator, headers), wanted, len(by)) for found in tables]
        # Where the reference has several such tables, each need only have its like.
        rulings.append(agreed(each) if len(models) == 1 else max(each, key=lambda ruling: ruling.met))
    return min(rulings, key=lambda ruling: ruling.met)


def _scope(trial: Trial, locator: Locator, folder: Folder) -> Scope:
    if not locator.query:
        return scope_of(folder.document(file_of(locator)), locator)
    from studio.evidence.query import run_query

    trial.find(locator, folder=folder)
    result = run_query(folder, file_of(locator), locator.query, trial.reading)
    name = f"the query on {file_of(locator)}"
    return Scope(Document(name, "database", (result,)), Spot(name), [result], ())


def _rows(trial: Trial, scope: Scope, found: Table, locator: Locator, headers: Sequence[Names]) -> _Rows:
    document = scope.document
    columns = [_column(found, headers, at) for at in range(len(headers))]
    rows, totals, _ = selected(document, found, locator, trial.reading)
    records, sums = ([[value_at(document, found, r, c) for c in columns] for r in each] for each in (rows, totals))
    return _Rows(Spot(document.name, found.sheet.name), records, sums)


def _column(found: Table, headers: Sequence[Names], at: int) -> int:
    """A header that the reference has twice, such as 'Actual' under each quarter, is taken in order."""
    same = [c for c, text in found.headers.items() if squeezed(text) == squeezed(headers[at][0])]
    if len(same) > 1 and len(same) == headers.count(headers[at]):
        return same[headers[:at].count(headers[at])]
    return found.column(headers[at]) or 0


def _compare(trial: Trial, found: _Rows, wanted: _Rows, keyed: int) -> Ruling:
    reading, match, precision = trial.reading, trial.criterion.match, Precision.of(trial.criterion)
    if not trial.locator.query and trial.locator.at == "end":
        trial.spots += [value.spot for record in (*found.records, *found.totals) for value in record if value.spot]
    width = max((len(record) for record in (*wanted.records, *wanted.totals)), default=0)
    keys = [keying([record[c] for record in wanted.records], reading, Precision()) for c in range(width)]

    def identity(record: Record) -> Hashable:
        return tuple(
            "total" if is_total_label(v.text) else key(v) for key, v in zip(keys[:keyed], record, strict=False)
        )

    def differences(record: Record, other: Record) -> list[str]:
        pairs = zip(record[keyed:], other[keyed:], keys[keyed:], strict=True)
        unequal = ((a, b) for a, b, key in pairs if not _same(a, b, key, precision, reading))
        return [f"has {a} where '{shorten(b.cell.text, 40)}' is expected" for a, b in unequal]

    waiting: dict[Hashable, list[Record]] = {}
    for record in (*wanted.records, *wanted.totals):
        waiting.setdefault(identity(record), []).append(record)
    known, faults, strays = set(waiting), [], []
    for at, record in enumerate((*found.records, *found.totals)):
        others = waiting.get(identity(record), [])
        like = next((index for index, other in enumerate(others) if not differences(record, other)), None)
        if like is not None:
            del others[like]
        else:
            strays.append((record, at >= len(found.records)))
    for record, is_total in strays:
        if keyed and (others := waiting.get(identity(record), [])):
            other = others.pop()
            # The total of more or fewer rows is another number.
            faults += differences(record, other)[:1] if match == "exactly" or not is_total else []
        elif not is_total and (match != "includes" or (keyed and identity(record) in known)):
            verb = "repeats" if keyed and identity(record) in known else "should not have"
            faults.append(f"{verb} the row {_named(record, keyed)}")
    lacking = [record for records in waiting.values() for record in records]
    if match != "within" or not found.records:
        faults += [f"lacks the row {_named(r, keyed)}" for r in lacking if match == "exactly" or r not in wanted.totals]
    if not faults:
        return Ruling(True, f"{found.place} has {count(len(found.records), 'row')}, as expected.")
    more = f"; and {count(len(faults) - 3, 'more difference')}" if len(faults) > 3 else ""
    return Ruling(False, f"{found.place} {'; '.join(faults[:3])}{more}.")


def _named(record: Record, keyed: int) -> str:
    texts = [value.cell.text for value in record[: keyed or None] if value.cell.text] or [v.cell.text for v in record]
    return f"'{shorten(', '.join(filter(None, texts)), 60)}'"


def _same(
    found: Value, expected: Value, key: Callable[[Value], Hashable], precision: Precision, reading: Reading
) -> bool:
    if not expected.text.strip():
        if not found.text.strip() or squeezed(found.text) in _NOTHING:
            return True
        return reading.number(found) == 0 and reading.guess(Doubt.ZERO, found)
    if is_total_label(found.text) and is_total_label(expected.text):
        return True
    meaning = key(expected)
    if not isinstance(meaning, Decimal):
        return key(found) == meaning
    return same_amount(found, expected, precision, reading)
