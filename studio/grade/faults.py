"""Whether a typed criterion makes sense as written. It reads no files, so the rules can ask on every keystroke."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from studio.base.files import stays_inside
from studio.base.language import later, t
from studio.base.text import one_of
from studio.evidence.addresses import column_letters, parse_cells
from studio.evidence.values.dates import parse_dated
from studio.evidence.values.numbers import parse_amount
from studio.ladder.choices import CHART_NAMES, chart_kinds, named_among
from studio.ladder.kinds import Expects
from studio.ladder.model import Check, Condition, Criterion, Locator, listed
from studio.ladder.row_rule import BadRule, RowRule, Term, parse_rule


class CriterionFault(NamedTuple):
    """What is wrong, and with which of the criterion's fields."""

    field: str
    message: str


def faults(criterion: Criterion) -> list[CriterionFault]:
    """Why code could not decide this criterion on any submission."""
    if not criterion.check.typed:
        return []
    locator = criterion.locator
    found = [CriterionFault("evidence", message) for message in _locator_faults(locator, criterion.check)]
    if source := source_of(criterion):
        found += [CriterionFault("expected_from", message) for message in _locator_faults(source, Check.TEXT)]
        if "expected_from" not in criterion.check.traits.options:
            message = t("A '{check}' check compares with no other value.", check=criterion.check)
            found.append(CriterionFault("expected_from", message))
    return [*found, *_option_faults(criterion), *_limit_faults(criterion), *_expected_faults(criterion)]


def source_of(criterion: Criterion) -> Locator | None:
    """`expected_from` as a locator."""
    source = criterion.expected_from
    return Locator(file=source) if source and isinstance(source, str) else source or None


def rubric_number(text: str) -> Decimal | None:
    """A number as a rubric must give it: with a decimal point."""
    amount = parse_amount(text)
    return amount.point if amount and not amount.side else None


def _locator_faults(locator: Locator | None, check: Check) -> Iterator[str]:
    if locator is None or sum(map(bool, (locator.file, locator.app, locator.command))) != 1:
        yield t("The evidence must name one file, one app or one command.")
        return
    if check.traits.needs_command and not locator.command:
        yield t("A '{check}' check needs a command as its evidence.", check=check)
    if locator.command and "command" in check.traits.cannot_follow:
        yield t("A '{check}' check cannot read a command's output.", check=check)
    if locator.file and not stays_inside(locator.file):
        yield t("'{file}' is not inside the agent's folder.", file=locator.file)
    forms = [name for name in ("command", "query", "label", "cell") if getattr(locator, name)]
    inner = [name for name in ("key", "row", "where", "column") if getattr(locator, name)]
    inner += [name for name in ("sheet", "section") if getattr(locator, name) and locator.command]
    if locator.label and "column" in inner:
        inner.remove("column")
    if len(forms) > 1 or (forms and inner):
        one, other, *_ = *forms, *inner
        yield t("The evidence gives both '{one}' and '{other}', and only one can be followed.", one=one, other=other)
    yield from _selection_faults(locator, check)


def _selection_faults(locator: Locator, check: Check) -> Iterator[str]:
    if locator.cell and not parse_cells(locator.cell.rpartition("!")[2]):
        yield t("'{cell}' is not the address of a cell, such as B14.", cell=locator.cell)
    if locator.take not in (None, "count") and not (locator.column or locator.key or locator.query or locator.cell):
        yield t("'take: {take}' needs a column.", take=locator.take)
    if locator.take and locator.command:
        yield t("'take' cannot be used with a command.")
    elif locator.take and "take" in check.traits.cannot_follow:
        yield t("'take' cannot be used with a {check} check.", check=check)
    refused = [part for part in check.traits.cannot_follow if getattr(locator, part)]
    if refused and "row" in check.traits.cannot_follow and "column" in check.traits.cannot_follow:
        yield t("A '{check}' check cannot follow '{part}'.", check=check, part=refused[0])
        return
    if "label" in refused or "cell" in refused:
        yield t("A '{check}' check needs a file, a sheet, a section or a query, not one value.", check=check)
    for part in refused:
        if part not in ("command", "take", "label", "cell"):
            yield t("A '{check}' check cannot follow '{part}'.", check=check, part=part)
    conditions = (demand for demand in (locator.where or {}).values() if isinstance(demand, Condition))
    for bound in (bound for each in conditions for bound in (each.min, each.max) if bound is not None):
        if rubric_number(bound) is None and not parse_dated(bound):
            yield t("'{bound}' is neither a number nor a date, so it cannot be a min or a max.", bound=bound)


def _option_faults(criterion: Criterion) -> Iterator[CriterionFault]:
    check, traits = criterion.check, criterion.check.traits
    needs = {
        "expected_from": later("A '{check}' check needs the place to compare with, such as a column of an input."),
        "by": later("A '{check}' check needs the column by which a row is found in the other table."),
    }
    for name in traits.requires:
        if not getattr(criterion, name):
            yield CriterionFault(name, t(needs[name], check=check))
    if criterion.bound and "bound" not in traits.options:
        yield CriterionFault("bound", t("A limit goes only with a 'number' or a 'date' check."))
    elif criterion.bound and not criterion.expected_from:
        yield CriterionFault("bound", t("A limit needs the place to take it from. A fixed one is a min or a max."))
    source = source_of(criterion)
    if source and source == criterion.locator and traits.requires:
        yield CriterionFault("expected_from", t("This compares the evidence with itself."))


def _rule_faults(criterion: Criterion) -> Iterator[CriterionFault]:
    if not isinstance(criterion.expected, str):
        yield CriterionFault("expected", t("A rule is one formula, and this is a list. Put it in single quotes."))
        return
    try:
        rule = parse_rule(criterion.expected)
    except BadRule as error:
        yield CriterionFault("expected", str(error))
        return
    from studio.evidence.formats.workbooks.rows import formula_fault

    for term in (each for each in rule.terms if len(each) > 1):
        if cause := formula_fault(formula_for(term, rule)):
            yield CriterionFault("expected", t("The rule cannot be calculated: {cause}.", cause=cause.rstrip(".。")))
            break
    looks_up = any(column.in_input for column in rule.columns)
    if looks_up and not (criterion.expected_from and criterion.by):
        message = t("A rule with input[…] needs the other table, and the column by which a row is found in it.")
        yield CriterionFault("by" if criterion.expected_from else "expected_from", message)
    elif criterion.expected_from and not looks_up:
        yield CriterionFault("expected_from", t("The rule names no column of the other table, as in input[Price]."))
    if not rule.comparison and (criterion.decimals is not None or criterion.tolerance):
        message = t("Decimals and a tolerance need a rule of the form one side = the other. Elsewhere, use ROUND.")
        yield CriterionFault("tolerance" if criterion.tolerance else "decimals", message)


def formula_for(term: Term, rule: RowRule) -> str:
    """Part of a rule as a spreadsheet's formula, with the rule's columns in A1, B1 and so on."""
    columns = rule.columns
    return "=" + "".join(part if isinstance(part, str) else f"{column_letters(columns.index(part))}1" for part in term)


def allowed_counts(criterion: Criterion) -> tuple[int, int | None]:
    """The fewest and the most pages, slides or words that pass. None at all is never an answer."""
    exact = "" if criterion.min or criterion.max else "".join(criterion.expected)
    least, most = (_whole(text or exact) for text in (criterion.min, criterion.max))
    return max(least or 1, 1), most


def _whole(text: str) -> int | None:
    number = rubric_number(text)
    return int(number) if number is not None and 0 <= number < 10**9 and number == int(number) else None


def _count_faults(criterion: Criterion) -> Iterator[CriterionFault]:
    limits = {name: text for name in ("min", "max") if (text := getattr(criterion, name))}
    if not limits and not _whole(" ".join(listed(criterion.expected))):
        yield CriterionFault("expected", t("Give the exact count as a whole number, or fill in a min or a max."))
    for name, text in limits.items():
        if rubric_number(text) is not None and not _whole(text):
            yield CriterionFault(name, t("'{text}' is not a whole number of 1 or more.", text=text))


def _chart_faults(criterion: Criterion) -> Iterator[CriterionFault]:
    for name in [*(listed(criterion.expected) or [""]), *(name for each in criterion.also for name in listed(each))]:
        if not chart_kinds(name):
            message = t("'{text}' is not a kind of chart. Use {choices}.", text=name, choices=one_of(CHART_NAMES))
            yield CriterionFault("expected", message)


def _choice_faults(criterion: Criterion) -> Iterator[CriterionFault]:
    choices, text = criterion.check.traits.choices, ", ".join(listed(criterion.expected))
    if not named_among(choices, text):
        message = t("This check cannot look for '{text}'. Use {choices}.", text=text, choices=one_of(choices))
        yield CriterionFault("expected", message)


def _limit_faults(criterion: Criterion) -> Iterator[CriterionFault]:
    given = {name: text for name in ("tolerance", "min", "max") if (text := getattr(criterion, name)) is not None}
    numbers = {name: rubric_number(text.removeprefix("±")) for name, text in given.items()}
    for name, number in numbers.items():
        if number is None:
            yield CriterionFault(name, t("'{text}' is not a number with a decimal point.", text=given[name]))
    if (numbers.get("tolerance") or 0) < 0:
        yield CriterionFault("tolerance", t("A tolerance cannot be negative."))
    if (low := numbers.get("min")) is not None and (high := numbers.get("max")) is not None and low > high:
        yield CriterionFault("min", t("The lowest number that passes is above the highest."))
    for name in ("min", "max"):
        if name in given and name not in criterion.check.traits.options:
            yield CriterionFault(name, t("'{name}' goes only with a 'number' check or a count.", name=name))


def _expected_faults(criterion: Criterion) -> Iterator[CriterionFault]:
    check = criterion.check
    own = {
        Expects.RULE: _rule_faults,
        Expects.COUNT: _count_faults,
        Expects.CHART: _chart_faults,
        Expects.CHOICE: _choice_faults,
    }
    if check.traits.expects in own:
        yield from own[check.traits.expects](criterion)
    if not check.traits.is_literal:
        return
    answers = [("also", text) for answer in criterion.also for text in listed(answer)]
    # Beside another value or a range, `expected` is only a remark.
    if not criterion.expected_from and criterion.min is None and criterion.max is None:
        expected = listed(criterion.expected)
        if not any(map(str.strip, expected)) and not criterion.expects_empty_list:
            yield CriterionFault("expected", t("The expected answer is missing."))
            return
        if len(expected) > 1 and check.traits.expects is Expects.VALUE:
            message = t("A '{check}' check expects one value. Other right answers go in 'also'.", check=check)
            yield CriterionFault("expected", message)
        answers = [*(("expected", text) for text in expected), *answers]
    for field, text in answers:
        if message := _answer_fault(check, text):
            yield CriterionFault(field, message)


def _answer_fault(check: Check, text: str) -> str:
    if check.traits.reads_as == "number" and rubric_number(text) is None:
        return t("'{text}' is not a number with a decimal point, such as 1,200.50.", text=text)
    if check.traits.reads_as == "date":
        dated = parse_dated(text)
        if dated is None:
            return t("'{text}' is not a date. Write it like 2026-03-31.", text=text)
        if dated.two_ways:
            return t("'{text}' could be two dates. Write it like 2026-03-31.", text=text)
    if check.traits.expects is Expects.PATTERN:
        import regex

        try:
            regex.compile(text)
        except (regex.error, RecursionError, OverflowError, ValueError) as error:
            return t("'{text}' is not a regular expression: {cause}.", text=text, cause=error)
    return ""
