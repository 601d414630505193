"""Reading a sentence's own arithmetic as a rule over a table's columns, or over a statement's lines.

The formula is not taken from the answer, so this reading can show the answer to be wrong.
"""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice, product
from typing import Any, NamedTuple

from studio.author.exact.lines import Line, lines_named
from studio.author.exact.search import Guess, SentenceSearch, TableInView, check_at
from studio.author.matching.arithmetic import Equation, equation_in
from studio.author.matching.index import LONG_TABLE
from studio.author.matching.sentence import TALK, Sentence, Terms, terms_of
from studio.author.picking.answer import sensible_decimals
from studio.author.picking.places import Places, header_in_full
from studio.evidence.document import Spot
from studio.evidence.values.reading import Reading
from studio.ladder.model import Check, Criterion

_NEAREST, _MOST_TRIED = 3, 6
"""So many of the answer's names are considered for each of the sentence's, and so many of their combinations tried."""
_GUARD = re.compile(r"\b(?:when|where|with|if|provided)\b([^,;.()]*?)(?:>|≠|<>|!=|is not) ?0(?![.\d])")


class _Naming(NamedTuple):
    """What the answer calls each name of an equation."""

    names: tuple[str, ...]
    is_plain: bool
    """Whether the words alone settle it, so that the answer is at fault if it breaks the rule."""


class _Likeness(NamedTuple):
    """How like one of the answer's names is to a phrase of the sentence."""

    name: str
    score: float
    """From 0 to 2: how much of the name the phrase gives, and how much of the phrase that is."""
    is_close: bool


def equation_guesses(search: SentenceSearch) -> Iterator[Guess]:
    """Each reading, for the tables and the statements that have the sentence's names."""
    equation = equation_in(search.sentence)
    if equation is None:
        return
    for view in search.tables[:4]:
        yield from _over_columns(search, view, equation)
    for places, index in search.files:
        for lines in lines_named(search, index):
            yield from _over_lines(search, places, lines, equation)


def _namings(equation: Equation, names: Sequence[str], place: Terms) -> list[_Naming]:
    """The likeliest ways to give each of an equation's names one of the answer's. Words of `place` say only where."""
    choices = []
    for phrase in map(Sentence, equation.names):
        ranked = sorted((_likeness(phrase, name, place) for name in dict.fromkeys(names)), key=lambda each: -each.score)
        choices.append([each for each in ranked[:_NEAREST] if each.score > max(0.5, ranked[0].score - 0.6)])
    ways = [way for way in islice(product(*choices), 500) if len({each.name for each in way}) == len(way)]
    totals = {way: sum(each.score for each in way) for way in ways}
    ways.sort(key=lambda way: -totals[way])
    namings = [_Naming(tuple(each.name for each in way), False) for way in ways[:_MOST_TRIED]]
    stands_out = len(ways) == 1 or (len(ways) > 1 and totals[ways[0]] > totals[ways[1]] + 0.2)
    if stands_out and all(each.is_close for each in ways[0]):
        return [namings[0]._replace(is_plain=True)]
    return namings


def _likeness(phrase: Sentence, name: str, place: Terms) -> _Likeness:
    fit = phrase.fit(name)
    telling = (phrase.terms - TALK - (place - fit.covered)) or phrase.terms
    of_phrase = len(fit.covered & telling) / len(telling) if telling else 0
    return _Likeness(name, fit.share + of_phrase if of_phrase else 0, min(fit.share, of_phrase) > 0.6)


def _over_columns(search: SentenceSearch, view: TableInView, equation: Equation) -> Iterator[Guess]:
    table = view.table
    columns = {header_in_full(table, column): column for column in table.headers if view.numbers(column)}
    namings = _namings(equation, list(columns), view.covered)
    for naming in namings[: 1 if len(table.rows) > LONG_TABLE else None]:
        result = columns[naming.names[0]]
        where = {naming.names[at]: {"not": "0"} for at in equation.divisors}
        where |= {name: {"not": "0"} for name in naming.names[1:] if _is_guarded(search.sentence, name)}
        fields = _fields(equation, naming, view.places.decimals(table, [result]))
        checks = view.checks({"where": where or None}, check=Check.RULE, **fields)
        if naming.is_plain or any(map(search.answer.passes, checks)):
            yield _guess(search, equation, naming, checks, view.covered, view.spot(result))
            return


def _is_guarded(sentence: Sentence, name: str) -> bool:
    """As in 'when the rate is not 0'."""
    return any(Sentence(found[1]).fit(name).share > 0.5 for found in _GUARD.finditer(sentence.lower))


def _over_lines(search: SentenceSearch, places: Places, lines: list[Line], equation: Equation) -> Iterator[Guess]:
    sentence = search.sentence
    # 'For each customer' is about a table's rows, which a statement's lines only sum up.
    if re.search(r"\bfor (?:each|every)\b", sentence.main) and not (sentence.says("each-period") or sentence.spanned):
        return
    by_label = {line.label: line for line in reversed(lines)}
    place = search.covered_by(name for line in lines for name in (*line.figures, *line.titles))
    for naming in _namings(equation, list(by_label), place):
        chosen = [by_label[name] for name in naming.names]
        result, headers = chosen[0], _shared_headers(search.sentence, Sentence(equation.names[0]), chosen)
        if headers is None:
            continue
        spot = result.spot(places.document.name, headers[0] if headers else None)
        value = places.value(spot)
        decimals = sensible_decimals(value, Reading().number(value) or Decimal(0), search.answer.briefs)
        fields = _fields(equation, naming, decimals) | {"columns": headers or None}
        checks = [check_at(each, check=Check.RELATION, **fields) for each in result.locators(search, places)]
        if naming.is_plain or any(map(search.answer.passes, checks)):
            yield _guess(search, equation, naming, checks, search.covered_by([*headers, *result.titles]), spot)
            return


def _shared_headers(sentence: Sentence, subject: Sentence, lines: list[Line]) -> list[str] | None:
    """Those that the lines all have and the sentence means. None are needed for lone values, and None is no fit."""
    if all(len(line.figures) == 1 for line in lines):
        return []
    return [
        header for header in lines[0].meant(sentence, subject) if all(header in line.figures for line in lines)
    ] or None


def _fields(equation: Equation, naming: _Naming, decimals: int | None) -> dict[str, Any]:
    precision = {"tolerance": equation.tolerance} if equation.tolerance else {"decimals": decimals}
    return {"expected": equation.rule(naming.names), **precision}


def _guess(
    search: SentenceSearch, equation: Equation, naming: _Naming, checks: list[Criterion], place: Terms, spot: Spot
) -> Guess:
    sentence = search.sentence
    is_guarded = any(_is_guarded(sentence, each) for each in naming.names)
    guards = list(_GUARD.finditer(sentence.lower)) if is_guarded else []
    figures = [each for each in sentence.figures if any(each.start in range(*found.span()) for found in guards)]
    # An operand is borne out by the rule's holding. The result is only what the sentence calls it.
    covered = place | terms_of(" ".join([equation.words, "per point percentage driven", *(each[0] for each in guards)]))
    covered |= search.covered_by(naming.names[:1]) | sentence.cue_terms("calculated")
    if re.search(r"\b(?:each|every|all)\b|monthly", sentence.main):
        covered |= sentence.spanned | terms_of("month monthly week weekly six twelve")
    is_sure = naming.is_plain and not sentence.says("condition")
    figures += equation.figures
    return Guess([checks], covered, spot, figures, sure=is_sure, spelt_out=is_sure, names=naming.names[:1], adds=True)
