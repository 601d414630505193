"""What a rule is, and how it says that it found something."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from studio.base.language import t
from studio.base.text import shorten
from studio.ladder.finding import FieldPath, Severity


class FindingPlace(NamedTuple):
    """Where a finding points. In a YAML file the line follows from the field."""

    file: str | None
    field: FieldPath = ()
    level: int | None = None
    criterion: str | None = None
    line: int | None = None


class RuleHit(NamedTuple):
    """What a rule found, before policy and set-asides make it a finding."""

    rule: "Rule"
    place: FindingPlace
    message: str
    hint: str
    severity: Severity


class RuleSign(NamedTuple):
    """A pattern by which a rule knows its defect, and what it then says."""

    message: str
    cues: list[str]
    """One of these is there wherever the pattern matches. Looking for them is far quicker."""
    pattern: str
    confirmed_by: str = ""
    """The name of a further test that a match must pass."""


@dataclass(frozen=True, eq=False)
class Rule:
    """A named defect, in English, as a .toml file declares it."""

    name: str
    severity: Severity
    summary: str
    reason: str
    hint: str
    """What to do, unless a finding has something more exact to say."""
    bad: Mapping[str, str]
    """The files that matter, by their path in a ladder. A rubric.yaml may be the keys of one criterion, or a list."""
    good: Mapping[str, str]
    signs: list[RuleSign]
    tunable: bool = True
    """Whether policy may change its severity. It may not where the ladder could not be run safely."""

    def hit(self, place: FindingPlace, message: str, hint: str = "", *, sure: bool = True) -> RuleHit:
        """Report the defect at a place. An error of which the rule is not `sure` is only a warning."""
        severity = Severity.WARNING if self.severity is Severity.ERROR and not sure else self.severity
        return RuleHit(self, place, message, hint or t(self.hint), severity)


def rules_in(*files: Path) -> dict[str, Rule]:
    """The rules that some .toml files declare, by name and in their order."""
    rules = {}
    for file in files:
        for name, table in tomllib.loads(file.read_text(encoding="utf-8")).items():
            signs = [RuleSign(**sign) for sign in table.pop("signs", ())]
            rules[name] = Rule(name, Severity(table.pop("severity")), signs=signs, **table)
    return rules


def rules_on(topics: str) -> dict[str, Rule]:
    """The rules of some of the files in rules/, which are named with spaces between them."""
    return rules_in(*(Path(__file__).parent / "rules" / f"{topic}.toml" for topic in topics.split()))


READER_RULES = rules_on("reader")
CHECK_RULES = rules_on(
    "setting level files privacy chance criteria wording evidence unstated strictness leaks links briefs apps aside"
)
"""Those of `check` itself, in the order of the reference page."""
RULES = READER_RULES | CHECK_RULES


def some(names: Iterable[object], most: int = 4) -> str:
    """A few names in a row, with an ellipsis for the rest."""
    distinct: dict[object, None] = {}
    for name in names:
        distinct[name] = None
        if len(distinct) > most:
            break
    shown = [shorten(str(name), 50) for name in distinct]
    return ", ".join(shown[:most]) + (" …" if len(shown) > most else "")
