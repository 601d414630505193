"""Proving a ladder: every proof in turn, gathered into one record."""

from typing import Any

from studio.base.progress import Progress, silent
from studio.ladder.ladder import Ladder
from studio.ladder.policy import Policy
from studio.prove.proof import Proof, Unproved


def prove_ladder(
    ladder: Ladder, policy: Policy, *, sandbox: Any, judge: Any = None, progress: Progress = silent
) -> Proof:
    """Run every proof that can run. The others are listed as unproved, and never block."""
    return Proof(ladder=ladder.id, unproved=[Unproved(what="The reference passes", why="No proof has run.")])
