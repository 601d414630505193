"""Reading what a sentence demands of every row: a kind of figure, an empty cell, or limits that go with a label."""

import re
from collections.abc import Iterator

from studio.author.exact.search import Guess, SentenceSearch, TableInView
from studio.author.matching.sentence import TALK, Sentence, Terms, terms_of
from studio.author.matching.stated_number import StatedNumber
from studio.evidence.values.numbers import parse_number
from studio.ladder.model import Check

_FORMULAS = {
    "numeric": "ISNUMBER({column})",
    "non-negative": "{column} >= 0",
    "positive": "{column} > 0",
    "whole": "MOD({column}, 1) = 0",
    "multiple": "MOD({column}, {step}) = 0",
}
_IS = re.compile(r"\b(?:is|are|contains?|has|with)\b|为|是")
_SATISFY = re.compile(r"\b(?:satisfy|meet|must have|have|has)\b|满足")
_ARE_CALLED = re.compile(r"\b(?:is|are) (?:flagged|classified|marked|labell?ed)\b|标记?为")
_CALLED = terms_of("flagged classified marked satisfy meet strictly less greater than more 标 记 满 足")
_MOST_LABELS = 12


def demand_guesses(search: SentenceSearch) -> Iterator[Guess]:
    """Each reading, for the tables that the sentence points to most."""
    sentence = search.sentence
    if sentence.says("condition") or sentence.further_demands or re.search(r"\bor\b|或", sentence.main):
        return
    for view in [each for each in search.tables if each.columns][:3]:
        for read in (_kind_of_figure, _left_empty, _limits_and_label):
            yield from read(sentence, view)


def _kind_of_figure(sentence: Sentence, view: TableInView) -> Iterator[Guess]:
    """As in 'all weights are numeric and non-negative'. That says nothing of an empty cell."""
    said = {name: found for name in _FORMULAS if (found := sentence.says(name, "demands"))}
    columns = [each for each in view.columns if each.share > 0.6 and view.numbers(each.column)]
    # How a figure is stored or shown is lost on a rule, which reads '12' as 12.
    if not said or not columns or sentence.hints("format") or sentence.says("denies") or sentence.says("calculated"):
        return
    if not _IS.search(sentence.main[: min(each.start() for each in said.values())]):
        return
    step = said["multiple"]["step"] if "multiple" in said else ""
    parts = []
    for named in columns:
        header = view.header(named.column)
        tests = [_FORMULAS[name].format(column=f"[{header}]", step=step) for name in said]
        rule = tests[0] if len(tests) == 1 else f"AND({', '.join(tests)})"
        parts.append(view.checks({"where": {header: {"blank": False}}}, check=Check.RULE, expected=rule))
    words = terms_of(" ".join([*(found[0] for found in said.values()), "populated nonzero non zero"]))
    steps = [each for each in sentence.figures if step and each.text.lstrip("$€£¥") == step]
    covered = view.covered.union(words, *(each.covered for each in columns))
    names = [view.header(each.column) for each in columns]
    yield Guess(parts, covered, view.spot(columns[0].column), steps, sure=True, names=names)


def _left_empty(sentence: Sentence, view: TableInView) -> Iterator[Guess]:
    """As in 'in every row, the Result cell is left blank'."""
    is_said = re.search(r"\b(?:is|are|remains?) (?:left )?(?:blank|empty)\b|留空", sentence.main)
    if is_said and len(view.columns) == 1 and not sentence.says("denies"):
        (named,) = view.columns
        checks = view.checks({"where": {view.header(named.column): {"blank": False}}}, check=Check.ABSENT)
        covered = view.covered | named.covered | terms_of(is_said[0])
        yield Guess([checks], covered, view.spot(named.column), sure=named.share == 1)


def _limits_and_label(sentence: Sentence, view: TableInView) -> Iterator[Guess]:
    """As in 'rows marked Late have Days > 30', and the other way round: 'rows with Days > 30 are marked Late'."""
    bounds = [each for each in sentence.figures if not each.single]
    if not bounds or len(bounds) < len(sentence.figures) or sentence.says("denies"):
        return
    before, after = sentence.main[: bounds[0].start], sentence.main[bounds[-1].end :]
    follows, leads = _ARE_CALLED.search(after), _SATISFY.search(before)
    called = after[follows.end() :] if follows else before[: leads.start() if leads else 0]
    label = _label(view, called)
    limits = [_limit(sentence, view, figure) for figure in bounds]
    if label is None or not all(limits):
        return
    column, text = label
    is_labelled, within = f'[{view.header(column)}] = "{text}"', f"AND({', '.join(limits)})"
    given, demanded = (within, is_labelled) if follows else (is_labelled, within)
    checks = view.checks({}, check=Check.RULE, expected=f"IF({given}, {demanded}, TRUE)")
    covered = view.covered.union(_CALLED, terms_of(text), *(each.covered for each in view.columns))
    yield Guess([checks], covered, view.spot(column), bounds, sure=True)


def _label(view: TableInView, phrase: str) -> tuple[int, str] | None:
    """The one value, in a column of few different ones, that has all of a phrase's words."""
    wanted, table = Terms(terms_of(phrase) - TALK - _CALLED), view.table
    found = []
    for column in table.headers if wanted else []:
        texts = {cell.text.strip() for cell in table.cells(table.rows, column)}
        if len(texts) <= _MOST_LABELS:
            found += [(column, text) for text in texts if wanted <= terms_of(text) and '"' not in text]
    return found[0] if len(found) == 1 else None


def _limit(sentence: Sentence, view: TableInView, figure: StatedNumber) -> str:
    """A figure as a condition on the column that is named last before it."""
    clause = sentence.clause_of(figure)
    named = [each for each in view.columns if each.covered <= clause and view.numbers(each.column)]
    if not named:
        return ""
    header, equal = view.header(named[-1].column), "" if figure.strict else "="
    ends = view.in_own_unit(named[-1].column, figure)
    return ", ".join(f"[{header}] {'>' if end == 'min' else '<'}{equal} {_plain(text)}" for end, text in ends.items())


def _plain(number: str) -> str:
    return f"{parse_number(number):f}"
