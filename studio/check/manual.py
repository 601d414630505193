"""Rules as reading matter: one rule for the terminal, and all of them as the reference page."""

import textwrap
from collections.abc import Mapping

from studio.check.rule import Example, Rule, Words

_HEADINGS = Words("Why|What to do|Bad|Good", "原因|怎么改|反例|正例")
_INTRODUCTION = """\
# Rules

<!-- Made by `python -m tools.generate`. Change the rules, not this page. -->

Every finding names one of these rules. `studio explain RULE` prints the same in the terminal.
[Checking a ladder](check.md) says how to set a warning aside and how a team changes a rule's severity.

An example shows only the files and keys that matter. Its `rubric.yaml` may be a single criterion, and words in
brackets describe a file that is not text.
"""


def explanation(rule: Rule, language: str) -> str:
    """A rule's reason and examples, for the terminal."""
    why, advice, bad, good = _HEADINGS.spoken(language).split("|")
    parts = [
        f"{rule.name} ({rule.severity}): {rule.summary.spoken(language)}",
        _paragraph(why, rule.reason.spoken(language)),
        _paragraph(advice, rule.hint.spoken(language)),
        f"{bad}:\n{textwrap.indent(_files(rule.bad), '  ')}",
        f"{good}:\n{textwrap.indent(_files(rule.good), '  ')}",
    ]
    return "\n\n".join(parts)


def reference_page(groups: Mapping[str, Mapping[str, Rule]]) -> str:
    """The Markdown page of all rules, under a heading for whatever reports each group."""
    parts = [_INTRODUCTION.rstrip()]
    for title, rules in groups.items():
        rows = (f"| [`{name}`](#{name}) | {rule.severity} | {rule.summary.en} |" for name, rule in rules.items())
        parts += [f"## {title}", "\n".join(["| Rule | Severity | Finds |", "|---|---|---|", *rows])]
        parts += map(_section, rules.values())
    return "\n\n".join(parts)


def _section(rule: Rule) -> str:
    fixed = "" if rule.tunable else " Policy cannot change its severity."
    parts = [f"### {rule.name}", f"{rule.summary.en} {rule.reason.en}{fixed}", rule.hint.en]
    parts += [f"{title}:\n\n```text\n{_files(files)}\n```" for title, files in (("Bad", rule.bad), ("Good", rule.good))]
    return "\n\n".join(parts)


def _paragraph(heading: str, text: str) -> str:
    return textwrap.fill(f"{heading}: {text}", 78) if text.isascii() else f"{heading}: {text}"


def _files(example: Example) -> str:
    return "\n".join(f"{name}\n{textwrap.indent(text.rstrip() or '(empty)', '    ')}" for name, text in example.items())
