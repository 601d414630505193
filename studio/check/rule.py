"""What a rule is, and how it says that it found something."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import ModuleType
from typing import NamedTuple

from studio.base.text import did_you_mean, shorten
from studio.ladder.finding import FieldPath, Severity


class Words(NamedTuple):
    """One thing said in English and in Chinese."""

    en: str
    zh: str = ""

    def spoken(self, language: str) -> str:
        """The words in a language, or in English where there are no others."""
        return self.zh if language == "zh" and self.zh else self.en


Example = Mapping[str, str]
"""The files that matter, by their path in a ladder. A rubric.yaml may be just the keys of one criterion, or a list."""


class Place(NamedTuple):
    """Where a finding points. In a YAML file the line follows from the field."""

    file: str | None
    field: FieldPath = ()
    level: int | None = None
    criterion: str | None = None
    line: int | None = None


class Hit(NamedTuple):
    """What a rule found, before language, policy and set-asides make it a finding."""

    rule: "Rule"
    place: Place
    message: Words
    hint: Words
    severity: Severity


@dataclass(frozen=True, eq=False)
class Rule:
    """A named defect, with why it matters and an example that has it beside one that does not."""

    name: str
    severity: Severity
    summary: Words
    reason: Words
    hint: Words
    """What to do, unless a finding has something more exact to say."""
    bad: Example
    good: Example
    tunable: bool = True
    """Whether policy may change its severity. It may not where the ladder could not be run safely."""

    def hit(self, place: Place, en: str, zh: str, hint: Words | None = None, *, sure: bool = True) -> Hit:
        """Report the defect at a place. An error of which the rule is not `sure` is only a warning."""
        severity = Severity.WARNING if self.severity is Severity.ERROR and not sure else self.severity
        return Hit(self, place, Words(en, zh), hint or self.hint, severity)


def rules_in(*modules: ModuleType) -> dict[str, Rule]:
    """The rules that some modules declare, by name and in their order."""
    return {each.name: each for module in modules for each in vars(module).values() if isinstance(each, Rule)}


def some(names: Iterable[object], most: int = 4) -> str:
    """A few names in a row, with an ellipsis for the rest."""
    shown = [shorten(str(name), 50) for name in dict.fromkeys(names)]
    return ", ".join(shown[:most]) + (" …" if len(shown) > most else "")


def closest(word: str, choices: Iterable[str]) -> Words | None:
    """A hint that offers the nearest choice, if one is near."""
    offer = did_you_mean(word, choices)
    return Words(offer, f"是不是指{offer.removeprefix('Did you mean')[:-1]}？") if offer else None
