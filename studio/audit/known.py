"""What code has already found in a ladder, which the auditor is told so that it does not say it again."""

from studio.base.progress import Progress, silent
from studio.check.ladder import check_ladder
from studio.ladder.finding import Finding, Severity
from studio.ladder.ladder import Ladder
from studio.ladder.policy import Policy
from studio.prove.prove import prove_ladder
from studio.sandbox.sandbox import Sandbox


def already_found(
    ladder: Ladder, policy: Policy, sandbox: Sandbox | None, progress: Progress = silent
) -> list[Finding]:
    """The errors and warnings of `check` and `prove`."""
    proof = prove_ladder(ladder, policy, sandbox=sandbox, progress=progress)
    return [each for each in [*check_ladder(ladder, policy), *proof.findings] if each.severity is not Severity.NOTE]
