"""Which fields each part of a ladder has, when each is shown, and how its value is typed in a box and read back."""

import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic.fields import FieldInfo

from studio.ladder.kinds import Expects, Traits, traits_named
from studio.ladder.model import (
    Condition,
    Criterion,
    Fact,
    LadderMeta,
    LevelSpec,
    Locator,
    Model,
    Reuse,
    Section,
    Stakeholder,
)

_OR = " | "
_TESTS = "|".join(info.alias or name for name, info in Condition.model_fields.items())
_TESTED = re.compile(rf"(.*) \(({_TESTS})\)")
_AFTER_A_NAME = re.compile(r"(\.[A-Za-z][A-Za-z0-9]{1,4}) *(?:,? and |[,;，；、])(?=.*\.[A-Za-z]| *$)", re.M)
_COLON = re.compile("[:：]")


@dataclass(frozen=True)
class Shape:
    """A value's text, the text's value, and whether Enter starts a new line."""

    write: Callable[[Any], str]
    read: Callable[[str], Any]
    several_lines: bool = False


def _either(value: Any) -> str:
    return _OR.join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)


def _alternatives(text: str) -> str | list[str]:
    parts = [part.strip() for part in text.split(_OR) if part.strip()]
    return parts if len(parts) > 1 else "".join(parts)


def _lines(value: Any) -> str:
    return "\n".join(map(_either, value)) if isinstance(value, list) else _either(value)


def _items(text: str) -> list[str]:
    return [each.strip() for each in text.split("\n") if each.strip()]


def _file_names(text: str) -> list[str]:
    """A comma parts two names only after a whole one, so that 'Smith, John.xlsx' stays as it is."""
    return _items(_AFTER_A_NAME.sub("\\1\n", text))


def _one_or_more(text: str) -> str | list[str]:
    items = _items(text)
    return items if len(items) > 1 else "".join(items)


def _pairs(value: Any) -> str:
    if not isinstance(value, dict):
        return _lines(value)
    pairs = []
    for header, wanted in value.items():
        tests = wanted.items() if isinstance(wanted, dict) else [(None, wanted)]
        pairs += [(f"{header} ({test})" if test else header, _either(inner)) for test, inner in tests]
    return "\n".join(f"{left}{' =' if _COLON.search(left) or ' = ' in right else ':'} {right}" for left, right in pairs)


def _mapping(text: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for item in _items(text):
        left, _, right = item.partition(" = ") if " = " in item else _COLON.sub(":", item, 1).partition(":")
        if tested := _TESTED.fullmatch(left.strip()):
            tests = found.get(tested[1])
            found[tested[1]] = {**(tests if isinstance(tests, dict) else {}), tested[2]: _alternatives(right)}
        else:
            found[left.strip()] = _alternatives(right)
    return found


TEXT = Shape(_lines, str.strip)
DOCUMENT = Shape(_lines, str, several_lines=True)
ALTERNATIVES = Shape(_either, _alternatives)
"""One name, or several with a bar between them."""
ONE_OR_MORE = Shape(_lines, _one_or_more, several_lines=True)
LIST = Shape(_lines, _items, several_lines=True)
FILES = Shape(_lines, _file_names, several_lines=True)
LIST_OF_ALTERNATIVES = Shape(_lines, lambda text: [_alternatives(item) for item in _items(text)], several_lines=True)
PAIRS = Shape(_pairs, _mapping, several_lines=True)
"""A line for each header: `Status: open | late`, or `Amount (min): 100`."""
SHAPES = {"text": TEXT, "alternatives": ALTERNATIVES, "one-or-more": ONE_OR_MORE, "list": LIST, "pairs": PAIRS}
SHAPES |= {"list-of-alternatives": LIST_OF_ALTERNATIVES, "files": FILES}


Record = Mapping[str, Any]
"""A setting, a level, a link, a criterion or the like, as it stands in its file."""

_LOCATORS = ("evidence", "expected_from")


FORMS = tomllib.loads(Path(__file__).with_name("forms.toml").read_text("utf-8"))


@dataclass(frozen=True, eq=False)
class Spec:
    """One field. It is shown when it is `usual` for the record, has a value, or was asked for."""

    model: type[Model]
    key: str
    label: str
    shape: Shape | None
    """None for a choice."""
    shown: str = ""
    within: str = ""
    """The locator that this is a part of: 'evidence' or 'expected_from'."""

    @cached_property
    def path(self) -> tuple[str, ...]:
        """Where it is in the record."""
        return (self.within, self.key) if self.within else (self.key,)

    @cached_property
    def info(self) -> FieldInfo:
        """The model's description of it."""
        return next(info for name, info in self.model.model_fields.items() if (info.alias or name) == self.key)

    def usual(self, record: Record) -> bool:
        """Whether it is shown unasked. A sheet or a label is, until another part of the evidence says where."""
        if self.shown:
            return self.shown == "always" or record.get("kind") == "data"
        evidence = record.get("evidence")
        placed = isinstance(evidence, dict) and not set(evidence) <= {"file", "sheet", "label"}
        asked = self.within != "expected_from" and self.key in _traits(record).form_shows
        return asked and not (placed and self.key in ("sheet", "label"))

    def as_described(self, record: Record) -> "Spec":
        """The field whose help fits. Under an exact check the evidence is a file's name, and not directions."""
        names_file = isinstance(record.get(self.key), dict) or bool(_traits(record).decided_by)
        return replace(self, model=Locator, key="file") if self.key == "evidence" and names_file else self

    def shape_in(self, record: Record) -> Shape:
        """How it is typed. What is expected is a list under some checks, and a sentence under the rest."""
        listing = _traits(record).expects in (Expects.ITEMS, Expects.PHRASES)
        several = listing or isinstance(record.get("expected"), list)
        return ONE_OR_MORE if self.key == "expected" and several else self.shape or TEXT

    def value(self, record: Record) -> Any:
        """Its stored value. A locator's own field stands for its file."""
        held = record.get(self.path[0])
        if self.within or (self.key in _LOCATORS and isinstance(held, dict)):
            return held.get(self.key if self.within else "file") if isinstance(held, dict) else None
        return held

    def changed(self, record: Record, text: str) -> Any:
        """The new value of the record's key `path[0]` once this field holds the text. None leaves the key out."""
        value = self.shape_in(record).read(text)
        held = record.get(self.path[0])
        if self.within or (self.key in _LOCATORS and isinstance(held, dict)):
            parts = {**(held if isinstance(held, dict) else {"file": held}), self.key if self.within else "file": value}
            return {name: part for name, part in parts.items() if part} or None
        # An emptied text that every record has keeps its place in the file. A choice is left to its default.
        return value if value or (self.shown == "always" and self.info.default == "") else None


def _traits(record: Record) -> Traits:
    return traits_named(record.get("check"))


def _form(model: type[Model], within: str = "") -> Iterator[Spec]:
    """A model's fields. A locator's parts follow the field that holds it, and the evidence's follow the check."""
    for each in FORMS[model.__name__]:
        yield Spec(
            model, each["key"], each["label"], SHAPES.get(each.get("shape", "text")), each.get("shown", ""), within
        )
        if each["key"] in ("check", "expected_from"):
            yield from _form(Locator, "evidence" if each["key"] == "check" else each["key"])


SETTING, LEVEL, LINK, SECTION, CRITERION, PERSON, FACT = (
    tuple(_form(model)) for model in (LadderMeta, LevelSpec, Reuse, Section, Criterion, Stakeholder, Fact)
)
ALL = (*SETTING, *LEVEL, *LINK, *SECTION, *CRITERION, *PERSON, *FACT)
