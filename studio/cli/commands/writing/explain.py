"""Say why a rule exists, with a bad and a good example.

With no RULE, lists the rules of the reader, of `check` and of `prove`. For audit-ID, prints the auditor's question.

Example:
  studio explain taste-word
"""

import argparse
from typing import Any

from studio.base.errors import BadInput
from studio.base.settings import interface_language
from studio.base.text import did_you_mean, table
from studio.check.manual import explanation, reference_page
from studio.check.registry import READER_RULES, RULES
from studio.check.rule import Rule, rules_in
from studio.cli.reply import Reply
from studio.prove import rules as proofs

_AUDIT = "audit-"


def arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    what.add_argument("rule", nargs="?", metavar="RULE", help="the name in a finding's square brackets")
    what.add_argument("--markdown", action="store_true", help="print the reference page of all rules")


def run(args: argparse.Namespace) -> Reply:
    language = interface_language()
    groups = rule_groups()
    rules = {name: rule for group in groups.values() for name, rule in group.items()}
    if args.rule is None:
        rows = [(name, rule.severity, rule.summary.spoken(language)) for name, rule in rules.items()]
        text = reference_page(groups) if args.markdown else table(rows)
        return Reply({"rules": [_plain(rule, language) for rule in rules.values()]}, text)
    if args.rule.startswith(_AUDIT):
        return _audit_question(args.rule)
    if not (rule := rules.get(args.rule.strip("[]").lower())):
        raise BadInput(
            f"There is no rule '{args.rule}'.", did_you_mean(args.rule, rules) or "`studio explain` lists them."
        )
    return Reply(_plain(rule, language), explanation(rule, language))


def _audit_question(name: str) -> Reply:
    from studio.audit.questions import read_questions
    from studio.ladder.workspace import find_workspace

    questions = {_AUDIT + question.id: question for question in read_questions(find_workspace())}
    if not (question := questions.get(name)):
        raise BadInput(f"The auditor has no question '{name}'.", did_you_mean(name, questions))
    severity = "error" if question.blocks else "warning"
    text = f"{name} ({severity}): a model is asked this.\n\n{question}"
    return Reply({"rule": name, "severity": severity, "summary": question.ask, "unless": question.unless}, text)


def rule_groups() -> dict[str, dict[str, Rule]]:
    """Every rule that can be explained, under the name of what reports it."""
    return {
        "Reading a ladder": READER_RULES,
        "studio check": {name: rule for name, rule in RULES.items() if name not in READER_RULES},
        "studio prove": {name: rule for name, rule in rules_in(proofs).items() if name not in RULES},
    }


def _plain(rule: Rule, language: str) -> dict[str, Any]:
    words = {key: getattr(rule, key).spoken(language) for key in ("summary", "reason", "hint")}
    return {"rule": rule.name, "severity": rule.severity.value, **words, "bad": dict(rule.bad), "good": dict(rule.good)}
