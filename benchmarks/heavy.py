"""The pipeline on one ladder with 3,000 inputs, real-sized workbooks and PDFs, and 2 GB of data."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.generate import generate_heavy
from benchmarks.pipeline import carry
from benchmarks.team import AUTHOR, Team
from benchmarks.timing import HEAVY, Timing


def measure(scratch: Path, quick: bool) -> Iterator[Timing]:
    inputs, gigabytes = (300, 0.1) if quick else (3000, 2.0)
    team = Team(scratch / "team", "0.1 GB" if quick else HEAVY)
    yield from carry(team, generate_heavy(team.root(AUTHOR), inputs=inputs, gigabytes=gigabytes))
