"""Runs as one short table, for the demo's tour."""

from collections.abc import Sequence
from pathlib import Path

from studio.report.output.report_tables import tables_of
from studio.report.output.table import as_text
from studio.report.report import Report


def short_table(runs: Sequence[Path]) -> str:
    """Each configuration's completion, with its interval and any caveats."""
    report = Report(runs)
    return "\n".join([*map(as_text, tables_of(report, ["completion"])), *report.caveats])
