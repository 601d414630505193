"""Criteria from a filled-in form: a rule about a table's rows, and one value that must equal another."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from studio.author.picking.answer import expectation
from studio.author.picking.offer import draft
from studio.author.picking.places import PickedPlace, Places
from studio.base.errors import Refused
from studio.base.language import later, t
from studio.evidence.layout.tables import Table
from studio.grade.verdict import Verdict
from studio.ladder.model import Check, Criterion, Locator

Amount = Literal["at-least", "exactly", "at-most", "none"]
Tie = Literal["equal", "at-least", "at-most", "size"]
Comparison = Literal["is", "not", "contains", "min", "max", "blank", "filled"]

# Each with its name in the form, and its words in a criterion.
AMOUNTS: dict[Amount, tuple[str, str]] = {
    "at-least": (later("at least"), later("at least {rows}")),
    "exactly": (later("precisely"), later("exactly {rows}")),
    "at-most": (later("at most"), later("at most {rows}")),
    "none": (later("no row at all"), later("no row")),
}
COMPARISONS: dict[Comparison, tuple[str, str]] = {
    "is": (later("is"), later("{column} is {value}")),
    "not": (later("is not"), later("{column} is not {value}")),
    "contains": (later("mentions"), later("{column} mentions {value}")),
    "min": (later("is at least"), later("{column} is at least {value}")),
    "max": (later("is at most"), later("{column} is at most {value}")),
    "blank": (later("is empty"), later("{column} is empty")),
    "filled": (later("is filled in"), later("{column} is filled in")),
}


TIES: dict[Tie, tuple[str, str]] = {
    "equal": (later("It must equal another value…"), later("{name} agrees with {other}")),
    "at-least": (later("It must be at least another value…"), later("{name} is at least {other}")),
    "at-most": (later("It must be at most another value…"), later("{name} is at most {other}")),
    "size": (
        later("It must equal another value, whatever the sign…"),
        later("{name} agrees with {other}, whatever the sign"),
    ),
}


@dataclass(frozen=True)
class RowTest:
    """One thing that must hold of a row."""

    column: str
    comparison: Comparison
    value: str = ""


def row_rule(places: Places, table: Table, tests: Sequence[RowTest], amount: Amount, rows: int = 1) -> Criterion:
    """'At least one row where…' and its kin. Refused, with the reason, unless the reference keeps the rule."""
    if not tests:
        raise Refused(t("A rule needs at least one condition."), t("Choose a column."))
    say, title = places.say, places.title(table.sheet)
    quantity = say(AMOUNTS[amount][1], rows=say(later("one row" if rows == 1 else "{count} rows"), count=rows))
    conjunction = say(later("{conditions} and {condition}"), conditions="", condition="")
    conditions = conjunction.join(
        say(COMPARISONS[test.comparison][1], column=test.column, value=test.value) for test in tests
    )
    bounds: dict[Amount, dict[str, str]] = {
        "at-least": {"expected": quantity[0].upper() + quantity[1:], "min": str(rows)},
        "at-most": {"expected": quantity[0].upper() + quantity[1:], "max": str(rows)},
        "exactly": {"expected": str(rows)},
        "none": {"expected": "0"},
    }
    target = say(later("{name} has {amount} where {tests}"), name=title, amount=quantity, tests=conditions)
    ways = _locators(places, table, where=_where(tests), take="count")
    return _kept(
        places, *(draft(f"rule {conditions}", target, way, check=Check.NUMBER, **bounds[amount]) for way in ways)
    )


def formula_rule(places: Places, table: Table, formula: str, decimals: int | None) -> Criterion:
    """A formula over headers that every row must meet. Refused, with the reason, unless the reference's do."""
    target = places.say(Check.RULE.traits.target, name=places.title(table.sheet), formula=formula)
    fields = {"check": Check.RULE, "expected": formula, "decimals": decimals}
    return _kept(places, *(draft(f"rule {formula}", target, way, **fields) for way in _locators(places, table)))


def _locators(places: Places, table: Table, **parts: Any) -> list[Locator]:
    """The table without its sheet's name if the agent is never given that, and then with it."""
    scope = (places.table_scopes(table) or places.scopes(table.sheet))[0]
    return places.portable_forms(places.locator(**scope, **parts))


def _where(tests: Sequence[RowTest]) -> dict[str, Any]:
    where: dict[str, Any] = {}
    for test in tests:
        if not test.value and test.comparison not in ("blank", "filled"):
            raise Refused(t("The condition on {column} needs a value.", column=test.column))
        name, held = test.comparison, where.get(test.column)
        part: Any = {"blank": name == "blank"} if name in ("blank", "filled") else {name: test.value}
        if held is not None and (name == "is" or isinstance(held, str) or held.keys() & part.keys()):
            hint = t("Make a rule of each.")
            raise Refused(t("Those two conditions on {column} cannot go in one rule.", column=test.column), hint)
        where[test.column] = test.value if name == "is" else (held or {}) | part
    return where


def ties_for(place: PickedPlace) -> list[Tie]:
    """The ways in which a value of this kind can stand to another."""
    options = expectation(place.value)["check"].traits.options
    return [tie for tie in TIES if tie == "equal" or ("absolute" if tie == "size" else "bound") in options]


def must_equal(
    places: Places, place: PickedPlace, other_places: Places, other: PickedPlace, tie: Tie = "equal"
) -> Criterion:
    """Tie a value to another in the same answer, an input or the agent's own earlier work, whatever that says."""
    if place.locator == other.locator:
        raise Refused(t("That is the same value."), t("Move to the value that it must equal."))
    say = places.say
    there = say(later("{name} in {file}"), name=other.name, file=other_places.file.title)
    fields = expectation(place.value, places.answer.briefs)
    fields |= {"expected": say(later("The same as {other}"), other=there), "expected_from": other.locator}
    if fields["check"] is Check.JUDGE:
        fields["check"] = Check.TEXT
    if tie == "size":
        fields["absolute"] = True
    elif tie != "equal":
        fields |= {"bound": tie, "expected": say(TIES[tie][1], name=place.name, other=there)}
    target = say(TIES[tie][1], name=place.name, other=there)
    return _kept(places, draft(f"{place.name} agrees", target, place.locator, **fields))


def _kept(places: Places, *ways: Criterion) -> Criterion:
    """The first that the answer meets, provided that it meets the last, which names the place most narrowly."""
    grade = places.answer.grade(ways[-1])
    if grade.verdict is not Verdict.MET:
        raise Refused(t("Your own answer would not pass this."), grade.reason)
    return next(filter(places.answer.passes, ways))
