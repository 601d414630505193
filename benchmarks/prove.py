"""`studio prove` on a five-level ladder of 135 typed criteria: the month-end close, with and without its scripts."""

import json
import os
import subprocess
from pathlib import Path

from benchmarks.timing import ROOT, STUDIO, Timing, time_process

LADDER = ROOT / "ladders" / "month-end-close"
LEAST_DAMAGED = 1000
MOST_SECONDS = 5.0


def measure(scratch: Path, quick: bool) -> list[Timing]:
    """No peer proves a task, so the target is a time."""
    timings = []
    for sandbox in ("none", "auto"):
        argv, env = [*STUDIO, "prove", LADDER, "--json"], {"STUDIO_SANDBOX": sandbox}
        done = subprocess.run(argv, env={**os.environ, "HOME": str(scratch), **env}, capture_output=True, check=True)
        proof = json.loads(done.stdout)["proofs"][0]
        damaged = sum(level["damaged"] for level in proof["levels"])
        criteria = sum(len(level["criteria"]) for level in proof["levels"])
        if damaged < LEAST_DAMAGED:
            raise RuntimeError(f"Only {damaged} damaged answers were graded.")
        if sandbox == "none" or proof["sandbox"]:
            scripts = f"solve scripts in {proof['sandbox']}" if proof["sandbox"] else "no sandbox"
            cost = time_process(argv, home=scratch, runs=1 if quick else 5, env=env)
            job = f"prove: {criteria} typed criteria, {damaged:,} damaged answers, {scripts}"
            timings.append(Timing(job, cost, most_seconds=MOST_SECONDS))
    return timings
