"""Reading a sentence about a file as a whole: its kind, its sheets, its charts, its length and what it mentions."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import PurePosixPath

from studio.author.exact.search import Guess, SentenceSearch, check_at
from studio.author.matching.index import FileIndex
from studio.author.matching.repeats import proper_names
from studio.author.matching.sentence import CUES, Sentence, in_digits, terms_of
from studio.author.picking.places import Places
from studio.evidence.document import Spot
from studio.ladder.choices import CHART_NAMES
from studio.ladder.model import Check, Locator

_KINDS = {
    r"\.xls[xm]?$": "excel|workbook|spreadsheet|xls|工作簿|表格",
    r"\.csv$": "csv",
    r"\.docx?$": r"\bword\b|docx?",
    r"\.pdf$": "pdf",
    r"\.pptx?$": "powerpoint|pptx?|deck|slides|幻灯片",
}
_LENGTHS = [check for check in Check if check.traits.unit]
_WHAT_IT_IS = re.compile(r"\b(?:\w+ ){1,2}(?:name|number|code|id) (?=['\"])")
"""As in: the client name 'Alder'."""
_SHEET_CALLED = re.compile(r"(?:sheet|tab)s?,? (?:[\w-]+ ){0,3}(?:named|titled|called|labell?ed)\b|名为|命名")
_OF_LENGTH = "single long longer length no not exceed most less fewer within maximum"
_HAS_A_SHEET = re.compile(
    r"\b(?:contains?|includes?|ha(?:s|ve)|there (?:is|are)) (?:[\w-]+ ){0,6}(?:work)?(?:sheet|tab)s?\b|工作表"
)


def file_guesses(search: SentenceSearch) -> Iterator[Guess]:
    """Each reading, for each of the answer's files."""
    for places, index in search.files:
        for read in (_handed_in, _has_sheet, _has_chart, _length, _shows_no_errors, _mentions):
            yield from read(search, places, index)


def sheet_guesses(search: SentenceSearch) -> Iterator[Guess]:
    """For a sentence about which sheets there are. A contents page that lists them shows nothing of that."""
    for places, index in search.files:
        yield from _has_sheet(search, places, index)
        yield from _lacks_sheets(search, places)


def _lacks_sheets(search: SentenceSearch, places: Places) -> Iterator[Guess]:
    sentence, names = search.sentence, search.sentence.demanded
    if names and sentence.says("denies") and places.document.kind == "workbook" and not search.sheets_quoted_in_part:
        parts = [[check_at(places.locator(sheet=name), check=Check.ABSENT)] for name in names]
        covered = terms_of(" ".join(names)) | sentence.cue_terms("denies") | search.covered_by([places.file.title])
        yield Guess(parts, covered, Spot(places.document.name), sure=True, names=names, about_a_name=True)


def _handed_in(search: SentenceSearch, places: Places, index: FileIndex) -> Iterator[Guess]:
    sentence, name = search.sentence, places.file.title
    kind = next((words for suffix, words in _KINDS.items() if re.search(suffix, name.lower())), None)
    # That a file is there says nothing of how long it is.
    if any(_count_of(sentence, check) for check in _LENGTHS):
        return
    if kind and re.search(kind, sentence.lower) and sentence.says("hands-in") and not sentence.says("column"):
        # What follows the kind of file only says which file is meant.
        about = re.split(r"\b(?:containing|that contains|for the|with all)\b", sentence.main, maxsplit=1)[1:]
        covered = sentence.cue_terms("file", "hands-in") | search.covered_by([name]) | terms_of(" ".join(about))
        spellings = {name.lower(), PurePosixPath(name).stem.lower()}
        asked = [each for each in sentence.demanded if not each.startswith(".")]
        other = asked and spellings.isdisjoint(map(str.lower, asked)) and re.search("name|名", sentence.main)
        evidence = Locator(file=asked[0] + ("" if "." in asked[0] else ".*")) if other else places.locator()
        covered |= terms_of(" ".join(["downloadable filename", *(asked if other else ())]))
        is_sure = len(search.files) == 1 and not (other and sentence.says("leeway"))
        mend = (asked[0], name if "." in asked[0] else PurePosixPath(name).stem) if other else None
        yield Guess(
            [[check_at(evidence, check=Check.EXISTS)]],
            covered,
            Spot(name),
            sure=is_sure,
            spelt_out=is_sure and bool(other),
            mend=mend,
        )


def _has_sheet(search: SentenceSearch, places: Places, index: FileIndex) -> Iterator[Guess]:
    sentence, name = search.sentence, places.document.name
    if not sentence.says("sheet") or sentence.says("denies") or places.document.kind != "workbook":
        return
    is_of_a_part = sentence.says("column") or re.search(r"\b(?:cell|row)s?\b|单元格", sentence.main)
    if _SHEET_CALLED.search(sentence.main) and (names := sentence.demanded) and not is_of_a_part:
        nearest = get_close_matches(names[0], [sheet.name for sheet in index.sheets], 1)
        any_will_do = len(names) > 1 and sentence.says("leeway")
        yield Guess(
            [
                [check_at(places.locator(sheet=each), check=Check.EXISTS)]
                for each in ([names] if any_will_do else names)
            ],
            terms_of(" ".join(sentence.demanded)),
            Spot(name),
            sure=True,
            names=() if any_will_do else names,
            about_a_name=True,
            mend=(names[0], nearest[0]) if nearest else None,
        )
    is_asked_for = _HAS_A_SHEET.search(sentence.main) or re.search(r"\bexists\b", sentence.main)
    if is_of_a_part or not is_asked_for or (sentence.demanded and sentence.says("named")):
        return
    given = [sheet.name for sheet in index.sheets if sentence.fit(sheet.name).share == 1]
    # Of 'Costs' and 'Fixed costs', words that are there once mean the fuller.
    sheets = [each for each in given if not any(terms_of(each) < terms_of(other) for other in given)]
    if not sheets and re.search(r"\b(?:a|an|one) (?:[\w-]+ ){0,4}(?:work)?(?:sheet|tab)\b", sentence.main):
        sheets = [each for each in search.sheets_meant if each in (sheet.name for sheet in index.sheets)]
    if sheets:
        parts = [[check_at(places.locator(sheet=sheet), check=Check.EXISTS)] for sheet in sheets]
        yield Guess(parts, search.covered_by(sheets), Spot(name, sheets[0], 0, 0), names=sheets)


def _has_chart(search: SentenceSearch, places: Places, index: FileIndex) -> Iterator[Guess]:
    sentence = search.sentence
    if sentence.says("chart") and sentence.says("has") and not sentence.says("denies") and not sentence.figures:
        kinds = [
            kind
            for kind in CHART_NAMES
            if kind != "any" and re.search(rf"\b{kind}\b[ /\w]{{0,12}}(?:chart|graph)", sentence.main)
        ]
        # People call upright bars a bar chart too.
        kinds += ["column"] * (kinds == ["bar"])
        checks = [check_at(places.locator(), check=Check.CHART, expected=kinds or "any")]
        covered = (
            sentence.cue_terms("chart")
            | terms_of(" ".join(kinds))
            | search.covered_by(each.name for each in index.sheets)
        )
        yield Guess([checks], covered, Spot(places.document.name), sure=True)


def _count_of(sentence: Sentence, check: Check) -> re.Match[str] | None:
    """Where a sentence gives a number, or a range, of what a kind of check counts."""
    text = in_digits(sentence.main)
    number = r"(?:(\d+) ?(?:-|to|and|至|到) ?)?(\d[\d,]*)"
    return re.search(rf"{number}[ -]?(?:{check.traits.unit})(?![a-z])(?P<after> or \w+|以[内上])?", text)


def _length(search: SentenceSearch, places: Places, index: FileIndex) -> Iterator[Guess]:
    """As in 'no more than two pages', 'a 5-8 slide deck' and 'exactly one worksheet'."""
    sentence = search.sentence
    for check in _LENGTHS:
        found = _count_of(sentence, check)
        if not found or (places.document.kind == "workbook") != check.traits.counts_in_workbooks:
            continue
        text = found.string
        before, after, low, high = text[: found.start()], found["after"] or "", found[1] or found[2], found[2]
        at_most = re.search(
            r"(?:most|(?:no|not) (?:more|longer) than|exceed|within|max\w*(?: of)?|up to|不超过) ?$", before
        )
        at_least = re.search(r"(?:least|(?:no|not) (?:fewer|less) than|min\w*(?: of)?|不少于|至少) ?$", before)
        limits = {"min": None if at_most or re.search("less|fewer|内", after) else low}
        limits["max"] = None if at_least or re.search("more|上", after) else high
        checks = [check_at(places.locator(), check=check, expected=found[0], **limits)]
        covered = terms_of(f"{found[0]} {CUES['words']['counts']} {_OF_LENGTH}")
        covered |= sentence.cue_terms("file") | search.covered_by([places.file.title])
        yield Guess([checks], covered, Spot(places.document.name), sentence.figures[:1], sure=len(search.files) == 1)


def _shows_no_errors(search: SentenceSearch, places: Places, index: FileIndex) -> Iterator[Guess]:
    sentence = search.sentence
    if sentence.hints("errors") and places.document.kind == "workbook":
        covered = sentence.cue_terms("errors", "denies") | terms_of("error free visible anywhere formula avoid range")
        # The check sees what is hidden too, which a sentence about what is visible does not ask of the answer.
        hides = any(sheet.hidden or sheet.hidden_rows or sheet.hidden_columns for sheet in places.document.sheets)
        is_sure = not (hides and "visible" in sentence.words)
        checks = [check_at(places.locator(), check=Check.NO_ERRORS)]
        yield Guess([checks], covered, Spot(places.document.name), sure=is_sure)


def _mentions(search: SentenceSearch, places: Places, index: FileIndex) -> Iterator[Guess]:
    """Words in quotation marks, dates and figures in prose, and names: what any right answer repeats."""
    sentence = search.sentence
    if (
        not sentence.says("says")
        or any(map(sentence.says, ("denies", "column", "every")))
        or sentence.hints("equivalent")
    ):
        return
    in_prose = [each for each in sentence.figures if each.single and not each.margin and index.says_figure(each)]
    phrases = [*sentence.demanded, *sentence.dates, *(each.text for each in in_prose)]
    if not phrases:
        names = proper_names(sentence.text)
        phrases = [name for name in names[-1:] if name.lower() in sentence.main and index.has_words(name)]
        # That a name is somewhere says nothing of a sentence that has more to it.
        if sentence.content - terms_of(" ".join([*phrases, "company client customer"])) - sentence.cue_terms("says"):
            return
    phrases = [each for each in phrases if PurePosixPath(each).suffix not in (".xlsx", ".docx", ".pdf", ".csv")]
    if phrases and not re.search(r"""['"],? or ['"]""", sentence.main):
        checks = [
            check_at(places.locator(), check=Check.CONTAINS, expected=phrases if len(phrases) > 1 else phrases[0])
        ]
        covered = terms_of(" ".join([*phrases, "phrase string content somewhere anywhere"])) | sentence.cue_terms(
            "says"
        )
        covered |= search.covered_by([places.file.title, *(sheet.name for sheet in index.sheets)])
        covered |= terms_of(" ".join(_WHAT_IT_IS.findall(sentence.main)))
        yield Guess([checks], covered, index.spot_of(terms_of(" ".join(phrases))), in_prose)
