"""Runs as one short table. It is quick to import, for the demo's tour."""

from collections.abc import Iterable
from pathlib import Path

from studio.base.text import table
from studio.report.pooling import pooled
from studio.report.runs import configs_of
from studio.report.scores import Scores
from studio.run.folder import read_run
from studio.run.record import OWN


def short_table(runs: Iterable[Path]) -> str:
    """Each configuration's completion, with its interval, and its pass rate at each level."""
    return scores_table([Scores(each) for each in pooled(c for p in runs for c in configs_of(p, read_run(p), OWN))])


def scores_table(scores: list[Scores]) -> str:
    rows = [("Configuration", "Trial", "Completion", "95% interval", "Ladders", "Repeats", "By level")]
    for each in scores:
        figure, config = each.completion, each.config
        levels = " ".join(f"{level.value:.0%}" for level in each.by_level)
        interval = f"{figure.low:.1%} to {figure.high:.1%}"
        rows.append(
            (
                config.label,
                str(config.setup.trial),
                f"{figure.value:.1%}",
                interval,
                str(figure.ladders),
                str(config.repeats[0]),
                levels,
            )
        )
    return table(rows)
