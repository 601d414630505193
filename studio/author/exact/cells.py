"""Reading a sentence about one cell of words: the row that it names, and what it repeats or asks of that row."""

import re
from collections.abc import Iterator
from typing import Any

from studio.author.exact.search import Guess, SentenceSearch, TableInView, check_at
from studio.author.matching.index import FileIndex, number_in
from studio.author.matching.passages import Passage, Passages
from studio.author.matching.repeats import Repeat, repeat_of
from studio.author.matching.sentence import Sentence, Terms, terms_of
from studio.author.picking.places import Places
from studio.ladder.model import Check, Locator, listed

_ROWS_TRIED = 3
_IS_SAID = re.compile(r"\b(?:is|are|as|reads?|states?|says?|shows?|equals?)\b|[=:：为是]")


def cell_guesses(search: SentenceSearch) -> Iterator[Guess]:
    """Each reading, for the rows that the sentence fits best."""
    if any(map(search.sentence.says, ("denies", "condition", "every", "judgement", "calculated", "matches"))):
        return
    for places, index in search.files:
        rows = ((passage, _name_in(search.sentence, passage)) for passage in _rows_meant(search, index))
        for passage, name in [(passage, name) for passage, name in rows if name is not None][:_ROWS_TRIED]:
            yield from _in_row(search, places, index, passage, name)


def repeats_in(search: SentenceSearch, view: TableInView) -> tuple[int, dict[int, Repeat]]:
    """The row of a table that a sentence fits best, and by column what it repeats of that row's longer cells."""
    passage = next((each for each in _rows_meant(search, view.index)[:_ROWS_TRIED] if each.table is view.table), None)
    if (
        passage is None
        or len(view.table.headers) < 3
        or search.sentence.hints("equivalent")
        or search.sentence.says("condition")
    ):
        return 0, {}
    repeats = _repeats(search.sentence, passage, view.covered.union(*(each.covered for each in view.columns)))
    headed = (
        column for column in repeats if column in view.table.headers and not re.search(r"\d", view.header(column))
    )
    return passage.spot.row or 0, {column: repeats[column] for column in headed if not repeats[column].is_all_of_it}


def _rows_meant(search: SentenceSearch, index: FileIndex) -> list[Passage]:
    matches = Passages.of(index).matches(search.sentence, search.sheets_meant)
    return [each.passage for each in matches[:30] if each.passage.sheet and not each.passage.is_header]


def _repeats(sentence: Sentence, passage: Passage, place: Terms) -> dict[int, Repeat]:
    """Words that only name the file or the sheet are no demand, and nor is a second cell with the same words."""
    worded = {
        column: cell.text for column, cell in passage.cells.items() if cell.value is None and number_in(cell) is None
    }
    found = {column: each for column, text in worded.items() if (each := repeat_of(sentence, text))}
    firsts = {each.span.start: column for column, each in reversed(found.items()) if not terms_of(each.text) <= place}
    return {column: found[column] for column in sorted(firsts.values())}


def _in_row(search: SentenceSearch, places: Places, index: FileIndex, passage: Passage, name: int) -> Iterator[Guess]:
    sentence, cells = search.sentence, passage.cells
    if passage.sheet is None:
        return
    covered = search.covered_by([places.file.title, passage.sheet.name, cells[name].text])
    headers = {c: " ".join(index.around(passage.sheet, passage.spot.row or 0, c).above[:1]) for c in cells if c > name}
    repeats = {column: each for column, each in _repeats(sentence, passage, covered).items() if column in headers}
    if len(repeats) == 1 and not sentence.hints("equivalent"):
        [(column, repeat)] = repeats.items()
        fields: dict[str, Any] = {"check": Check.CONTAINS, "expected": repeat.text}
        if repeat.is_all_of_it and _IS_SAID.search(sentence.lower[: repeat.span.start]):
            fields = {"check": Check.TEXT, "expected": cells[column].text.strip()}
        covered, figures = covered | terms_of(repeat.text), list(filter(repeat.holds, sentence.figures))
    elif (
        not repeats
        and not sentence.figures
        and (asked := _column_asked_for(sentence, headers, cells[name].text)) is not None
    ):
        column, fields, figures = asked, {"check": Check.EXISTS}, []
    else:
        return
    spot = passage.spot._replace(column=column)
    if (place := places.place(spot)) and _is_found_by_its_name(sentence, place.locator):
        checks = [check_at(each, **fields) for each in places.portable_forms(place.locator)]
        covered |= sentence.fit(headers[column]).covered | sentence.cue_terms("gives", "says")
        yield Guess([checks], covered, spot, figures)


def _name_in(sentence: Sentence, passage: Passage) -> int | None:
    """The column of the first cell of a row that the sentence gives."""
    return next((column for column, cell in passage.cells.items() if _gives(sentence, cell.text)), None)


def _gives(sentence: Sentence, name: str) -> bool:
    fit = sentence.fit(name)
    return fit.share > 0.7 and bool(fit.covered & sentence.content) and not name.strip().isdigit()


def _is_found_by_its_name(sentence: Sentence, locator: Locator) -> bool:
    names = [*listed(locator.label), *(name for names in (locator.row or {}).values() for name in listed(names))]
    return bool(names) and all(_gives(sentence, name) for name in names)


def _column_asked_for(sentence: Sentence, headers: dict[int, str], name: str) -> int | None:
    """As in 'for Lyon, it gives the opening hours': the one header that has the most of the remaining words."""
    asked = sentence.content - sentence.fit(name).covered
    words = {column: len(sentence.fit(header).covered & asked) for column, header in headers.items()}
    best = [column for column in words if words[column] == max(words.values()) > 0]
    return (
        best[0]
        if len(best) == 1
        and sentence.says("gives")
        and (sentence.fit(headers[best[0]]).share >= 0.5 or words[best[0]] > 1)
        else None
    )
