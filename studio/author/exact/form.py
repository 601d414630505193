"""Reading what a sentence asks of how a workbook is made: number formats, formulas, filters and the like."""

import re
from collections.abc import Iterator
from typing import Any

from studio.author.exact.lines import lines_named
from studio.author.exact.search import Guess, SentenceSearch, check_at
from studio.author.matching.sentence import TALK, Sentence, Terms, terms_of
from studio.evidence.document import Spot
from studio.ladder.choices import FEATURE_NAMES, FORMAT_NAMES
from studio.ladder.model import Check

_COUNTS = {"no": 0, "zero": 0, "one": 1, "two": 2, "three": 3, "four": 4, "一": 1, "两": 2, "二": 2, "三": 3, "四": 4}
_DECIMALS = re.compile(rf"(\d|{'|'.join(_COUNTS)})[ -]?(?:decimals?(?: places?)?|位小数)|whole numbers")
_EARLIER_CLAUSE = re.compile(r".*\b(?:is|are|uses?|ha(?:s|ve))\b.*(?:;|, and) |(?:in|on|for)\b[^,]*, ")
_NEXT_CLAUSE = re.compile(r";|, and ")
_OR_BEFORE = re.compile(r"(?:\bor|such as|e\.g\.|one of|either|或)(?:[ ,:]+[\w-]+){0,8}[ ,:]*$")
_OR_AFTER = re.compile(r"(?:[ ,]+[\w-]+){0,2}[ ,]*(?:\bor\b|或)|(?:, [\w -]+)+,? or\b")
_MOST_NAMED = 8


def form_guesses(search: SentenceSearch) -> Iterator[Guess]:
    """Each reading. All of them can stand beside another, for a sentence that asks for a value too."""
    sentence = search.sentence
    if sentence.says("condition"):
        return
    if shown := format_asked(sentence):
        yield from _of_named_figures(search, *shown)
    if sentence.hints("not-typed"):
        words = sentence.cue_terms("not-typed", "calculated") | terms_of("no not only reference direct rather")
        yield from _of_named_figures(search, {"check": Check.FORMULA}, words, _subject(sentence, "calculated"))
    if not sentence.says("denies"):
        yield from _features(search)


def _subject(sentence: Sentence, cue: str) -> Sentence:
    """What a sentence says before it makes its demand."""
    said = sentence.says(cue)
    if not said or said.start() < 12:
        return sentence
    earlier = _EARLIER_CLAUSE.match(sentence.main, 0, said.start())
    return Sentence(sentence.text[earlier.end() if earlier else 0 : said.start()])


def format_asked(sentence: Sentence) -> tuple[dict[str, Any], Terms, Sentence] | None:
    """The check's fields, the words that ask for it, and those that say of what."""
    said = sentence.says("shown-as")
    if not said or sentence.says("hands-in"):
        return None
    demand = Sentence(_NEXT_CLAUSE.split(sentence.main[said.start() :])[0])
    kinds = {
        name: found for name in ("currency", "percent", "date", "number") if (found := demand.says(name, "formats"))
    }
    places = _DECIMALS.search(demand.lower)
    if not (kinds or places) or len(kinds.keys() - {"number"}) > 1 or demand.says("leeway"):
        return None
    decimals = places and (int(places[1]) if (places[1] or "").isdigit() else _COUNTS.get(places[1], 0))
    fields = {"check": Check.FORMAT, "expected": next(iter(kinds), "number"), "decimals": decimals}
    words = [said[0], places[0] if places else "", *(found[0] for found in kinds.values()), *FORMAT_NAMES]
    return (
        fields,
        terms_of(" ".join([*words, "style symbol sign type rather not plain"])),
        _subject(sentence, "shown-as"),
    )


def _of_named_figures(
    search: SentenceSearch, fields: dict[str, Any], words: Terms, subject: Sentence
) -> Iterator[Guess]:
    """The same check on each column, or else on each line, that the subject names."""
    for view in search.tables[:3]:
        named = [each for each in view.columns if subject.fit(view.header(each.column)).share > 0.5]
        taken = view.covered.union(*(each.covered for each in named if each.share == 1))
        named = [each for each in named if view.has_values(each.column) and (each.share == 1 or each.covered - taken)]
        if 0 < len(named) <= _MOST_NAMED:
            headers = [view.header(each.column) for each in named]
            covered = view.covered.union(words, *(each.covered for each in named))
            parts = [view.checks({"column": header}, **fields) for header in headers]
            is_sure = all(each.share == 1 for each in named) and fields["check"].traits.reads_form
            yield Guess(parts, covered, view.spot(named[0].column), sure=is_sure, names=headers, adds=True)
    for places, index in search.files:
        for lines in lines_named(search, index):
            given = {line.label: line for line in reversed(lines) if subject.fit(line.label).share > 0.6}
            if 0 < len(given) <= _MOST_NAMED:
                parts = [
                    [check_at(each, **fields) for each in line.locators(search, places, label=label)]
                    for label, line in given.items()
                ]
                first = next(iter(given.values()))
                covered = words | search.covered_by([*given, *first.titles]) | search.sentence.spanned
                yield Guess(parts, covered, first.spot(places.document.name), names=list(given), adds=True)


def is_demanded(sentence: Sentence, feature: str) -> bool:
    """As against a feature that is given as one way among others."""
    said = sentence.says(feature, "features")
    if not said:
        return False
    before, after = sentence.main[: said.start()], sentence.main[said.end() :]
    return not (
        _OR_BEFORE.search(before) or _OR_AFTER.match(after) or re.search(r"\boptional|\bmay be|可以", sentence.main)
    )


def _features(search: SentenceSearch) -> Iterator[Guess]:
    """As in 'the Summary sheet has a PivotTable', and 'the Amount column has conditional formatting'."""
    for name in FEATURE_NAMES:
        said = search.sentence.says(name, "features")
        if not said or not is_demanded(search.sentence, name):
            continue
        fields, words = (
            {"check": Check.FEATURE, "expected": name},
            terms_of(f"{said[0]} applied enabled object entire set defined page print"),
        )
        for view in search.tables[:2] if name in ("conditional", "validation", "filter") else []:
            for named in [each for each in view.columns if each.share == 1 and each.covered - TALK][:2]:
                checks, covered = view.checks({"column": view.header(named.column)}, **fields), words | named.covered
                yield Guess([checks], covered | view.covered, view.spot(named.column), adds=True)
        for places, _ in search.files:
            sheet = next(iter(search.sheets_meant), None)
            covered = words | search.covered_by([places.file.title, sheet or ""])
            checks = [check_at(places.locator(sheet=sheet), **fields)]
            yield Guess([checks], covered, Spot(places.document.name, sheet), adds=True)
