"""Fields in an author's words: each one's name, meaning, examples and choices, and a criterion in three lines."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any, get_args

from textual.content import Content

from studio.base.language import language, later, t
from studio.ladder.model import Check, Criterion, Locator, ReuseKind, listed
from studio.tui.fields import specs
from studio.tui.fields.specs import CRITERION, FORMS, Spec
from studio.tui.shell.rows import Row
from studio.tui.shell.text import MUTED, Mark, plain

_QUOTED_KEY = re.compile(r"['`“]([a-z_-]+)['`”]")
_HOW_TO_TYPE = {
    specs.FILES: later("One on each line, or with commas between them. ^K chooses from the files that are there."),
    specs.ALTERNATIVES: later("Put a bar between alternatives: Summary | Overview"),
    specs.ONE_OR_MORE: later("One on each line."),
    specs.LIST: later("One on each line."),
    specs.LIST_OF_ALTERNATIVES: later("One on each line."),
    specs.PAIRS: later(
        "One header on each line, such as 'Status: open | late'. Rows where also takes (min), (max), (not), "
        "(contains) and (blank) after a header, such as 'Amount (min): 100'."
    ),
}


def label_of(spec: Spec) -> str:
    """A field's name. The parts of 'Must equal' are marked, since the evidence has parts of the same names."""
    return ("= " if spec.within == "expected_from" else "") + t(spec.label)


def in_screen_names(text: str) -> str:
    """A message that quotes a file's keys or kinds of check, with the names that the forms give them."""
    names = {spec.key: spec.label for spec in (*specs.LEVEL, *CRITERION)}
    names |= {check.value: check.traits.label for check in Check}
    return _QUOTED_KEY.sub(lambda key: f"“{t(names[key[1]])}”" if key[1] in names else key[0], text)


def meaning_of(spec: Spec) -> str:
    """What the field is for."""
    return t(spec.info.description or "")


def example_of(spec: Spec, kind: str) -> str:
    """Its 'good' or 'bad' example."""
    extra = spec.info.json_schema_extra
    return t(str(extra.get(f"x-{kind}", ""))) if isinstance(extra, dict) else ""


def explained(title: str, meaning: str, good: str, bad: str) -> Content:
    """Help in the form that every field has."""
    examples = [(Mark.GOOD(t("Good:")), good), (Mark.BAD(t("Bad: ")), bad)]
    lines = [mark + "  " + plain(text) for mark, text in examples if text]
    return Content("\n").join([plain(title, "bold"), plain(meaning), *lines])


def help_for(spec: Spec) -> Content:
    """What F1 says on a field."""
    text = explained(label_of(spec), meaning_of(spec), example_of(spec, "good"), example_of(spec, "bad"))
    how = _HOW_TO_TYPE.get(spec.shape) if spec.shape else None
    return text + plain(f"\n{t(how)}", MUTED) if how else text


def _where(criterion: Criterion, field: str) -> str:
    where = getattr(criterion, field)
    if not isinstance(where, Locator):
        return where or ""
    record = criterion.to_data()
    parts = [(spec, spec.value(record)) for spec in CRITERION if spec.within == field and spec.key != "at"]
    named = [f"{t(spec.label)} {spec.shape_in(record).write(value)}" for spec, value in parts if value]
    return ", ".join(filter(None, [where.file, *named])).replace("\n", "; ")


def criterion_summary(criterion: Criterion) -> Content:
    """Its target, its check with what is expected, and where the grader looks."""
    how = f"{t(criterion.check.traits.label)}: {'; '.join(listed(criterion.expected))}"
    where = plain(f"  {_where(criterion, 'evidence')}", MUTED)
    return Content("\n").join([plain(f"• {criterion.target}"), plain(f"  {how}", "$text-success"), where])


def check_summary(criterion: Criterion) -> Content:
    """What code will do, in one line: what it expects, where it looks, and with which options."""
    record = criterion.to_data()
    shown = (
        spec for spec in CRITERION if not spec.within and spec.key in ("tolerance", "by", "columns", "also", "absolute")
    )
    options = [
        f"{t(spec.label)} {spec.shape_in(record).write(record[spec.key])}" for spec in shown if spec.key in record
    ]
    other = [f"= {_where(criterion, 'expected_from')}"] if criterion.expected_from else []
    where = " · ".join([_where(criterion, "evidence"), *other, *options]).replace("\n", ", ")
    expected = "; ".join(listed(criterion.expected))
    return (plain(f"{expected}  ", "$text-success") if expected else Content()) + plain(where)


KINDS = {
    ReuseKind.TOOL_SKILL: (later("Tool or skill"), later("A script, template or way of working made earlier.")),
    ReuseKind.DATA: (later("Data"), later("A file that the agent handed in earlier.")),
    ReuseKind.STRATEGY: (later("Strategy"), later("An approach that worked, or failed, earlier.")),
    ReuseKind.USER_CONTEXT: (later("User context"), later("A preference that the user stated earlier, and only then.")),
    ReuseKind.DOMAIN_KNOWLEDGE: (later("Knowledge"), later("A rule of the field that an earlier level taught.")),
}
_NAMES = {"en": "English", "zh": "中文", **FORMS["values"]}


def named(values: Sequence[str]) -> list[Row[str]]:
    """Values with their names. One that we have no name for, such as a team's own domain, stands for itself."""
    return [Row(value, t(_NAMES.get(value, value))) for value in values]


def choices_for(spec: Spec, domains: Sequence[str], earlier_titles: Sequence[str]) -> list[Row[str]]:
    """What a field may be. `earlier_titles` are those of the levels below this one."""
    if spec.key == "domain":
        return named(domains)
    if spec.key == "from":
        return [Row(str(n), f"{t('Level {n}', n=n)}  {title}") for n, title in enumerate(earlier_titles, 1)]
    if spec.key == "kind":
        return [Row(kind.value, t(name), "", t(meaning)) for kind, (name, meaning) in KINDS.items()]
    if spec.key == "check":
        return _checks(language())
    annotation: Any = spec.info.annotation
    if annotation is bool:
        return named(["false", "true"])
    if spec.info.default is None:
        return [Row("", t("(not set)")), *named(get_args(get_args(annotation)[0]))]
    return named(get_args(annotation))


@cache
def _checks(spoken: str) -> list[Row[str]]:
    """A criterion's form asks for these at every key. The language is an argument only so that it is the key."""
    return [
        Row(check.value, t(check.traits.label), t("exact") if check.typed else "", t(check.traits.help))
        for check in Check
    ]
