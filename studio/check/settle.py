"""Applying the team's policy and the author's set-asides to findings, whoever found them."""

from collections.abc import Iterable
from dataclasses import replace

from studio.check.registry import RULES
from studio.check.rules.aside import covers
from studio.ladder.finding import Finding, Severity
from studio.ladder.ladder import Ladder
from studio.ladder.model import SetAside
from studio.ladder.policy import Policy


def settle(findings: Iterable[Finding], ladder: Ladder, policy: Policy) -> list[Finding]:
    """Give each finding the severity that policy asks for, then turn the warnings that are set aside into notes."""
    reasoned = [entry for entry in ladder.meta.set_aside if entry.reason.strip()]
    settled = []
    for finding in findings:
        tuned = policy.rules.get(finding.rule)
        if tuned and (finding.rule not in RULES or RULES[finding.rule].tunable):
            if tuned == "off":
                continue
            finding = replace(finding, severity=Severity(tuned))
        if finding.severity is Severity.WARNING and (entry := next((e for e in reasoned if covers(e, finding)), None)):
            finding = replace(finding, severity=Severity.NOTE, set_aside=entry.reason)
        settled.append(finding)
    return settled


def set_aside_for(finding: Finding, reason: str) -> SetAside:
    """The entry for ladder.yaml that sets this one warning aside, and as few others as can be."""
    file = None if finding.criterion else finding.file
    return SetAside(rule=finding.rule, reason=reason, level=finding.level, criterion=finding.criterion, file=file)
