"""What the answer has that bears on a criterion in words, put briefly for its author to compare."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from studio.author.exact.propose import sentence_of, worded
from studio.author.exact.search import SentenceSearch, TableInView
from studio.author.matching.index import number_in
from studio.author.matching.passages import Match, Passage, Passages
from studio.author.matching.sentence import CUES, TALK, Sentence, Terms
from studio.author.picking.answer import ReferenceAnswer
from studio.base.language import t, tn
from studio.base.text import first_few, shorten, with_commas
from studio.evidence.addresses import address, column_letters
from studio.evidence.charts import Chart
from studio.evidence.document import Cell, Document, Spot
from studio.evidence.errors import EvidenceError
from studio.evidence.formats.looks.describe import looks_of
from studio.evidence.formats.workbooks.features import FeatureKind, SheetFeature, features_of
from studio.evidence.layout.tables import tables_in
from studio.evidence.layout.titles import title_of
from studio.evidence.shown import shown_text
from studio.ladder.model import Criterion

_PASSAGES, _COLUMNS, _CHARTS, _VALUES, _CELLS = 3, 4, 4, 4, 8
"""The most of each that are told."""
_NEARLY_AS_GOOD = 0.6
_SAMPLED_ROWS = 5000


@dataclass(frozen=True)
class Exhibit:
    """The places to mark, the best first, and a line about each thing that the sentence names."""

    spots: Sequence[Spot] = ()
    lines: Sequence[str] = ()
    has_evidence: bool = False
    """Whether any line tells of something that the answer has."""


class _Told(NamedTuple):
    spot: Spot
    part: str
    """Its row or its column, if it is on a sheet."""
    text: str


def exhibit_for(answer: ReferenceAnswer, criterion: Criterion) -> Exhibit:
    """The answer's charts, features, rows, paragraphs and columns that a criterion's words point to."""
    search = SentenceSearch(answer, sentence_of(criterion), _file_named(criterion))
    return answer.once(_key(criterion), lambda: _exhibit(search))


def has_exhibit(answer: ReferenceAnswer, criterion: Criterion) -> bool:
    """Whether `exhibit_for` would answer at once."""
    return answer.knows(_key(criterion))


def _key(criterion: Criterion) -> tuple[str, ...]:
    return "exhibit", worded(criterion), _file_named(criterion)


def _file_named(criterion: Criterion) -> str:
    return (criterion.locator.file or "") if criterion.locator else str(criterion.evidence or "")


def _exhibit(search: SentenceSearch) -> Exhibit:
    sentence, matches = search.sentence, _best_matches(search)
    view = _table_meant(search, matches)
    records = [each for each in matches if not each.passage.is_header]
    is_of_a_row = bool(records) and (matches[0].is_named or _is_a_line_of_a_statement(sentence, records[0].passage))
    is_of_every_row = view and sentence.says("every") and any(each.share == 1 for each in view.columns)
    is_of_columns = not is_of_a_row and (is_of_every_row or (bool(matches) and matches[0].passage.is_header))
    rows = [_quoted(sentence, each.passage) for each in records[:_PASSAGES]]
    headers = [_quoted(sentence, each.passage) for each in matches if each.passage.is_header][:1]
    columns = []
    if view and not is_of_a_row and (is_of_columns or sentence.says("every") or sentence.says("column")):
        columns = [_profile(sentence, view, each.column) for each in view.columns[:_COLUMNS]]
    if columns and not sentence.says("column"):
        headers = []
    told = [*columns, *headers, *rows] if is_of_columns else [*rows, *columns, *headers]
    beside_the_words = [
        *_sheets(search),
        *_quoted_words(search),
        *_charts(search),
        *_features(search),
        *_looks(search, matches),
    ]
    unsaid = [] if beside_the_words else _unsaid(search, matches, is_of_a_row)
    placed = list(_placed(told))
    lines = [*beside_the_words, *placed[:_PASSAGES], *unsaid, *placed[_PASSAGES:]]
    return Exhibit([each.spot for each in told] or _beginning(search), lines, bool(told or beside_the_words))


def _is_a_line_of_a_statement(sentence: Sentence, passage: Passage) -> bool:
    """There a sentence names a row, and its 'every' is about the columns, of which it names none."""
    if not passage.headers:
        return False
    name, *figures = passage.cells
    names_a_column = any(sentence.fit(passage.headers.get(column, "")).share == 1 for column in figures)
    return sentence.fit(passage.cells[name].text).share > 0.6 and not names_a_column


def _placed(told: list[_Told]) -> Iterator[str]:
    """A file or a sheet is named when it is not that of the line before, or of the first, which the viewer shows."""
    for before, each in zip([*told[:1], *told], told, strict=False):
        file = each.spot.file * (each.spot.file != before.spot.file)
        sheet = (each.spot.sheet or "") * (each.spot.sheet != before.spot.sheet)
        yield "  ".join(filter(None, [" › ".join(filter(None, [_place(file, sheet), each.part])), each.text]))


def _best_matches(search: SentenceSearch) -> list[Match]:
    found = (Passages.of(index).matches(search.sentence, search.sheets_meant) for _, index in search.files)
    ranked = sorted((match for each in found for match in each[:50]), key=lambda match: -match.score)
    return [match for match in ranked if match.score >= _NEARLY_AS_GOOD * ranked[0].score]


def _table_meant(search: SentenceSearch, matches: list[Match]) -> TableInView | None:
    views = {id(view.table): view for view in search.tables if view.columns}
    return next((views[id(each.passage.table)] for each in matches if id(each.passage.table) in views), None)


def _beginning(search: SentenceSearch) -> list[Spot]:
    sheet = next(iter(search.sheets_meant), None)
    having = (index for _, index in search.files if sheet is None or sheet in (each.name for each in index.sheets))
    return [Spot(index.document.name, sheet) for index in having][:1]


def _named_columns(sentence: Sentence, cells: Mapping[int, Cell], headers: Mapping[int, str]) -> list[int]:
    """Those of a row whose cell or header has the sentence's words, the fullest named first."""

    def rank(column: int) -> tuple[float, int]:
        over, own = sentence.fit(headers.get(column, "")), sentence.fit(cells[column].text)
        # The cell that names the row is not what is asked about.
        is_a_name = own.share == 1 and column == min(cells)
        return 0 if is_a_name else over.share * len(over.covered), len(own.covered - TALK)

    return [column for column in sorted(cells, key=rank, reverse=True) if any(rank(column))]


def _quoted(sentence: Sentence, passage: Passage) -> _Told:
    """A paragraph, or a row's first cell and those that the sentence names."""
    sheet, row, headers = passage.sheet, passage.spot.row or 0, passage.headers
    if sheet is None:
        return _Told(passage.spot, "", f"“{shorten(passage.text, 400)}”")
    cells = passage.cells
    named = _named_columns(sentence, cells, headers)
    shown = list(dict.fromkeys([min(cells), *named]))[:_CELLS]
    if passage.is_header:
        shown = list(cells)
    elif not any(sentence.fit(headers.get(column, "")).share for column in named if column != min(cells)):
        # No header says which figure is meant, so any after the row's name may be.
        shown = [column for column in cells if column >= min(named, default=0)][:_CELLS]
    parts = []
    for column in shown:
        is_explained = sentence.says("calculated") or isinstance(cells[column].value, bool)
        formula = cells[column].formula if is_explained and not passage.is_header else ""
        value = " ".join(filter(None, [_value(cells[column]), _brief(formula, 60)]))
        parts.append(": ".join(filter(None, [_brief(headers.get(column, ""), 40), value])))
    spot = sheet.spot(passage.spot.file, row, next(iter(named), min(cells)))
    return _Told(spot, _place(_block(passage), t("row {number}", number=row + 1)), " · ".join(parts))


def _block(passage: Passage) -> str:
    """The title of a row's table, where its sheet has another with the same headers."""
    if (table := passage.table) is None:
        return ""
    own = list(table.headers.values())[-2:]
    twins = sum(list(each.headers.values())[-2:] == own for each in tables_in(table.sheet))
    return title_of(table) if twins > 1 else ""


def _place(*parts: str) -> str:
    return " › ".join(_brief(part, 32) for part in parts if part)


def _brief(text: str, limit: int) -> str:
    return shorten(" ".join(text.split()), limit)


def _value(cell: Cell) -> str:
    return _brief(shown_text(cell), 200)


def _profile(sentence: Sentence, view: TableInView, column: int) -> _Told:
    """What all the rows hold in a column."""
    table = view.table
    cells = table.cells(table.rows[:_SAMPLED_ROWS], column)
    filled = [cell for cell in cells if not cell.blank]
    figures = sorted((cell for cell in filled if number_in(cell) is not None), key=lambda cell: number_in(cell) or 0)
    words = Counter(_brief(cell.text, 40) for cell in filled if number_in(cell) is None)
    parts = [tn(len(table.rows), "{n} row", "{n} rows")]
    if len(table.rows) > len(cells):
        parts = [t("the first {some} of {all} rows", some=f"{len(cells):,}", all=f"{len(table.rows):,}")]
    if figures:
        parts.append(t("from {least} to {most}", least=_value(figures[0]), most=_value(figures[-1])))
    if words:
        counted = [f"{text} ×{times}" if times > 1 else text for text, times in words.most_common()]
        parts.append(first_few(counted, _VALUES))
    if len(filled) < len(cells):
        parts.append(t("{n} empty", n=len(cells) - len(filled)))
    if view.index.document.kind == "workbook":
        parts += _making(sentence, filled)
    return _Told(view.spot(column), column_letters(column), f"{_brief(view.header(column), 40)}: {' · '.join(parts)}")


def _making(sentence: Sentence, cells: list[Cell]) -> Iterator[str]:
    """How a workbook's cells are worked out and, if the sentence asks, how they are formatted."""
    formulas = [cell.formula for cell in cells if cell.formula]
    yield from (_brief(formula, 90) for formula in formulas[:1])
    if len(formulas) < len(cells) and (formulas or sentence.says("calculated")):
        yield t("{n} without a formula", n=len(cells) - len(formulas))
    if sentence.hints("format"):
        codes = dict.fromkeys(
            t("stored as text") if cell.value is None else cell.format or t("no number format") for cell in cells
        )
        yield t("format: {codes}", codes=first_few(list(codes), _VALUES))


def _charts(search: SentenceSearch) -> Iterator[str]:
    sentence = search.sentence
    if not sentence.hints("chart"):
        return
    charts = [chart for _, index in search.files for chart in index.document.charts if not chart.hidden]
    if not charts:
        yield t("Your answer has no chart, unless one is pasted in as a picture.")
    charts.sort(key=lambda chart: -len(sentence.fit(" ".join([*chart.kinds, *chart.words()[:30]])).covered))
    yield from map(_chart_line, charts[:_CHARTS])


def _chart_line(chart: Chart) -> str:
    parts = [f"“{_brief(chart.title, 80)}”" if chart.title else t("no title")]
    axes = [_brief(title, 30) for _, title in chart.axes if title]
    if chart.axes:
        parts.append(t("axes: {names}", names=with_commas(axes)) if axes else t("no axis titles"))
    if names := [_brief(each.name, 30) for each in chart.series if each.name]:
        parts.append(t("series: {names}", names=first_few(names, _VALUES)))
    if chart.series and chart.series[0].categories:
        parts.append(first_few(chart.series[0].categories, _VALUES))
    parts.append(t("data labels") if any(each.labelled for each in chart.series) else t("no data labels"))
    kind = t("chart ({kinds})", kinds=with_commas(chart.kinds))
    return f"{_place(chart.sheet or '', kind)}  {' · '.join(parts)}"


def features_named(search: SentenceSearch) -> dict[FeatureKind, list[SheetFeature]]:
    """For each kind that a sentence speaks of, those that the answer has. Empty if it has no workbook to ask."""
    kinds = [kind for kind in FeatureKind if search.sentence.says(kind.name.lower(), "features")]
    books = []
    for _, index in search.files if kinds else []:
        with suppress(EvidenceError):
            books.append(features_of(index.document))
    if all(book is None for book in books):
        return {}
    return {kind: [each for book in books for each in book or () if each.kind is kind] for kind in kinds}


def _features(search: SentenceSearch) -> Iterator[str]:
    for kind, found in features_named(search).items():
        found.sort(key=lambda each: each.sheet not in search.sheets_meant)
        places = [" ← ".join(filter(None, [_place(each.sheet, each.cells), each.source])) for each in found]
        if places:
            yield t("In your answer, {feature}: {places}", feature=t(kind), places=first_few(places, _VALUES))
        else:
            yield t("Your answer has no {feature}.", feature=t(kind))


def _sheets(search: SentenceSearch) -> Iterator[str]:
    if search.is_about_sheets or re.search(r"\b(?:(?:work)?sheets|tabs)\b", search.sentence.main):
        for _, index in search.files:
            if index.document.kind == "workbook":
                names = shorten(with_commas(sheet.name.strip() for sheet in index.sheets), 500)
                yield t("The sheets, in order: {names}", names=names)


def _quoted_words(search: SentenceSearch) -> Iterator[str]:
    """Where words stand that a sentence forbids, or wants on every sheet. No one row would show that."""
    sentence = search.sentence
    if not re.search(r"\b(?:each|every|any|all) (?:work)?(?:sheet|tab)s?\b|\bappears?\b", sentence.main):
        return
    for phrase in sentence.quoted[:_VALUES] if sentence.says("denies") or sentence.says("every") else []:
        spots = [spot for _, index in search.files for spot in index.places_of(phrase)]
        firsts = {
            spot.sheet: _place(spot.sheet or "", address(spot.row or 0, spot.column or 0)) for spot in spots[::-1]
        }
        if firsts:
            yield t(
                "'{words}' is in: {places}", words=phrase, places=first_few(list(firsts.values())[::-1], 2 * _VALUES)
            )


def _looks(search: SentenceSearch, matches: list[Match]) -> Iterator[str]:
    """What the judge would be told of the colours, borders or page set-up that a sentence speaks of."""
    sentence = search.sentence
    said = {lines: found for lines in CUES["looks"] if (found := sentence.says(lines, "looks"))}
    # In the middle of a sentence, 'Red' begins a name.
    asked = {lines: found for lines, found in said.items() if not sentence.text[max(found.start(), 1)].isupper()}
    sheets = search.sheets_meant or [each.passage.spot.sheet or "" for each in matches[:1]]
    meant = [each.passage.spot.file for each in matches[:1]]
    documents = [index.document for _, index in search.files if not meant or index.document.name in meant]
    for lines, found in asked.items():
        told = [each for document in documents for each in _look_lines(document) if re.search(lines, each[1].lower())]
        told.sort(key=lambda each: (each[0] not in sheets, found[0] not in each[1].lower()))
        for sheet, line in told[:_PASSAGES]:
            yield "  ".join(filter(None, [_place(sheet), shorten(line, 300)]))
        if not told and any(map(looks_of, documents)):
            yield t("Nothing in your answer's formatting answers to '{words}'.", words=found[0])


def _look_lines(document: Document) -> Iterator[tuple[str, str]]:
    """Each line about a file's formatting, with the sheet that it is about."""
    sheet = ""
    for line in looks_of(document).splitlines():
        if line.startswith("###"):
            sheet = next((each.name for each in document.sheets if line.endswith(f" {each.name.strip()}")), "")
        elif sheet or document.kind != "workbook":
            yield sheet, line.strip()


def _unsaid(search: SentenceSearch, matches: list[Match], is_of_a_row: bool) -> Iterator[str]:
    """The sentence's words that the answer lacks, where they are many or stand together, as a term's words do."""
    sentence = search.sentence
    had = matches[0].passage.own | matches[0].passage.context if matches else Terms()
    unmatched = sentence.content - had - sentence.cue_terms("judgement", "says", "denies")
    lacking = sentence.as_written(
        Terms(term for term in unmatched if not any(index.has_words(term) for _, index in search.files))
    )
    are_many = not is_of_a_row and 2 * len(lacking) > len(sentence.content)
    if are_many or any(f"{one} {other}" in sentence.text for one, other in pairwise(lacking)):
        yield t("Words that are nowhere in your answer: {words}", words=first_few(lacking, 2 * _VALUES))
