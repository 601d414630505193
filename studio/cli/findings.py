"""Showing findings, the same way for `check`, `prove` and `audit`."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from studio.base.text import count
from studio.cli.reply import Reply
from studio.ladder.finding import Finding, Severity, errors_in

_SYMBOLS = {Severity.ERROR: "✗", Severity.WARNING: "!", Severity.NOTE: "·"}


def finding_text(finding: Finding) -> str:
    """One finding: where, what and what to do."""
    about = [f"level {finding.level}"] if finding.level else []
    about += [f"criterion {finding.criterion}"] if finding.criterion else []
    lines = [
        f"{_SYMBOLS[finding.severity]} {finding.severity} [{finding.rule}] {finding.place}"
        + (f" ({', '.join(about)})" if about else ""),
        finding.message,
        f"Set aside by the author: {finding.set_aside}" if finding.set_aside else finding.hint,
    ]
    return "\n    ".join(line.replace("\n", " ") for line in lines if line)


def tally(findings: Sequence[Finding]) -> str:
    """How many findings there are of each severity."""
    counts = Counter(finding.severity for finding in findings)
    return ", ".join(count(counts[severity], severity) for severity in Severity if counts[severity]) or "no findings"


def findings_reply(findings: Sequence[Finding], done: str, **data: Any) -> Reply:
    """The reply of a command that finds things, ending in '<done>: <tally>.' It fails on any error."""
    text = "\n".join([*map(finding_text, findings), f"{done}: {tally(findings)}."])
    return Reply({"findings": [each.to_json() for each in findings], **data}, text, 1 if errors_in(findings) else 0)
