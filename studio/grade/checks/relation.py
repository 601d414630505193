"""The `relation` check: labelled values, or the lines of a statement, follow from one another by a formula."""

from itertools import product
from math import prod

from studio.base.language import t
from studio.base.text import with_commas
from studio.evidence.document import cell_of
from studio.evidence.errors import Ambiguous
from studio.evidence.locators.locate import locate
from studio.evidence.values.reading import Value
from studio.grade.checks.context import CheckContext, CheckResult, agreed
from studio.grade.checks.rule_trial import RuleCase, RuleTrial
from studio.ladder.model import alternatives, listed
from studio.ladder.row_rule import RowRule, RuleColumn, parse_rule

_MOST_PAIRINGS = 64


def relation(context: CheckContext) -> CheckResult:
    """The formula holds under each header of `columns` or, with none, of the values beside its labels."""
    parsed = parse_rule("".join(context.criterion.expected))
    rulings, unknown = [], None
    for header in context.criterion.columns or [""]:
        try:
            rulings.append(_under(context, parsed, listed(header)))
        except Ambiguous as error:
            unknown = unknown or error
    if broken := next((ruling for ruling in rulings if not ruling.met), None):
        return broken
    if unknown:
        raise unknown
    return rulings[0]


def _under(context: CheckContext, parsed: RowRule, header: list[str]) -> CheckResult:
    places = {name: _values_of(context, name, header) for name in parsed.columns}
    counts = [len(values) for values in places.values()]
    if max(counts) > 1 and len(set(counts)) == 1 and _is_stacked_alike(context, parsed, header, counts[0]):
        cases = [dict(zip(places, block, strict=True)) for block in zip(*places.values(), strict=True)]
        return min(_rulings(context, parsed, cases), key=lambda ruling: ruling.met)
    different = [{context.reading.key(value): value for value in values}.values() for values in places.values()]
    if prod(map(len, different)) > _MOST_PAIRINGS:
        raise Ambiguous(t("More than one place fits the evidence, and they disagree."))
    return agreed(_rulings(context, parsed, [dict(zip(places, each, strict=True)) for each in product(*different)]))


def _values_of(context: CheckContext, name: RuleColumn, header: list[str]) -> list[Value]:
    locator = context.locator.model_copy(update={"label": list(alternatives(name.header)), "column": header or None})
    found = locate(locator, context.folder(locator), want="number", reading=context.reading, guide=context.guide)
    context.note(found.spots)
    return [each.values[0] for each in (found, *found.rivals)]


def _is_stacked_alike(context: CheckContext, parsed: RowRule, header: list[str], blocks: int) -> bool:
    """Where the author's own answer repeats each line as often, these are so many statements, one under another."""
    return all(len(_values_of(context.on_reference(), name, header)) == blocks for name in parsed.columns)


def _rulings(context: CheckContext, parsed: RowRule, cases: list[RuleCase]) -> list[CheckResult]:
    unsigned = [_without_signs(context, case) for case in cases]
    trial, rulings = RuleTrial(parsed, context, [*cases, *unsigned]), []
    for case, other in zip(cases, unsigned, strict=True):
        place, values = next(iter(case.values())).spot, trial.shown(case)
        if trial.holds(case):
            rulings.append(CheckResult(True, t("{place} keeps the rule: {values}.", place=place, values=values)))
        elif trial.holds(other) and context.submission is not context.folders.reference:
            negative = with_commas(value for name, value in case.items() if value != other[name])
            raise Ambiguous(t("The rule holds only if the minus of {values} marks a deduction.", values=negative))
        else:
            rulings.append(CheckResult(False, t("{place} breaks the rule: {values}.", place=place, values=values)))
    return rulings


def _without_signs(context: CheckContext, case: RuleCase) -> RuleCase:
    """A statement may show what it deducts as a negative. The result, which is named first, keeps its sign."""
    unsigned = dict(case)
    for name, value in list(case.items())[1:]:
        number = None if value.cell.problem else context.reading.number(value, with_unit=True)
        if number is not None and number < 0:
            unsigned[name] = value._replace(cell=cell_of(-number))
    return unsigned
