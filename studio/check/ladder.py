"""Running the rules on a ladder, or on one level of it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from studio.base.settings import setting as user_setting
from studio.check.registry import READER_RULES
from studio.check.rule import Hit
from studio.check.rules import criteria, level, links, setting
from studio.check.scope import Scope
from studio.check.settle import settle
from studio.ladder.finding import Finding, Severity
from studio.ladder.ladder import Ladder
from studio.ladder.policy import Policy

_QUICK: tuple[Callable[[Scope], Iterable[Hit]], ...] = (level.check, criteria.check, links.check)
"""The rules that open no input and no reference."""

_ORDER = {severity: rank for rank, severity in enumerate(Severity)}


def check_ladder(ladder: Ladder, policy: Policy, *, language: str | None = None) -> list[Finding]:
    """Everything that the reader and the rules find in a ladder, with policy and set-asides applied."""
    hits = list(setting.check(ladder, policy))
    for each in ladder.levels:
        hits += _quick_hits(Scope(ladder, each))
    return _in_order(settle(_findings(ladder, ladder.problems, hits, language), ladder, policy))


def check_level(
    ladder: Ladder, number: int, policy: Policy, *, earlier: Sequence[Finding] = (), language: str | None = None
) -> list[Finding]:
    """One level's findings, quickly enough for every keystroke, since no input or reference is opened.

    What only those files can show is carried over from `earlier`, the last result of `check_ladder`.
    """
    scope = Scope(ladder, ladder.level(number))
    return _in_order(settle(_findings(ladder, scope.level.problems, _quick_hits(scope), language), ladder, policy))


def _quick_hits(scope: Scope) -> Iterator[Hit]:
    if blank := level.blank(scope):
        yield blank
        return
    for rules in _QUICK:
        yield from (hit for hit in rules(scope) if not scope.unread(hit.place))


def _findings(ladder: Ladder, problems: Iterable[Finding], hits: Iterable[Hit], language: str | None) -> list[Finding]:
    language = language or user_setting("language") or "en"
    findings = [_introduced(problem, language) for problem in problems]
    for rule, place, message, hint, severity in hits:
        line = place.line or ladder.line(place.file or "", place.field)
        said = message.spoken(language), hint.spoken(language)
        findings.append(
            Finding(rule.name, severity, ladder.id, *said, place.level, place.criterion, place.file, line, place.field)
        )
    return findings


def _introduced(problem: Finding, language: str) -> Finding:
    """The reader speaks English. For a Chinese author its detail follows a Chinese summary."""
    if language != "zh" or problem.rule not in READER_RULES:
        return problem
    rule = READER_RULES[problem.rule]
    return replace(problem, message=f"{rule.summary.zh}（{problem.message}）", hint=f"{rule.hint.zh}（{problem.hint}）")


def _in_order(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda f: (f.level or 0, _ORDER[f.severity], f.file or "", f.line or 0))
