"""The pipeline on one ladder with 3,000 inputs, real-sized workbooks and PDFs, and 2 GB of data."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.generate import generate_heavy
from benchmarks.pipeline import AUTHOR, Team
from benchmarks.timing import Timing


def measure(scratch: Path, quick: bool) -> Iterator[Timing]:
    inputs, gigabytes = (300, 0.1) if quick else (3000, 2.0)
    team = Team(scratch / "team", f"{inputs:,} inputs and {gigabytes:g} GB")
    yield from team.carry(generate_heavy(team.root(AUTHOR), inputs=inputs, gigabytes=gigabytes))
