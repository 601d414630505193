"""Report the results of runs, or of a CSV, with how far each score can be trusted.

Example:
  studio report runs/*
"""

import argparse
from pathlib import Path

from studio.cli.reply import Reply, notice
from studio.report.brief import scores_table
from studio.report.pooling import pooled
from studio.report.runs import configs_of
from studio.report.scores import Scores
from studio.report.sheet import read_results
from studio.run.folder import read_run


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+", type=Path, metavar="RUN|FILE.csv")


def run(args: argparse.Namespace) -> Reply:
    read = (configs_of(p, read_run(p), "run") if p.is_dir() else read_results(p, notice) for p in args.sources)
    scores = [Scores(config) for config in pooled(config for configs in read for config in configs)]
    configs = [
        {
            "config": each.config.label,
            "trial": each.config.setup.trial,
            "completion": each.completion.value,
            "stderr": each.completion.stderr,
            "by_level": [figure.value for figure in each.by_level],
            "pass_at_k": {k: figure.value for k, figure in each.pass_at_k.items()},
            "pass_hat_k": {k: figure.value for k, figure in each.pass_hat_k.items()},
        }
        for each in scores
    ]
    return Reply({"configs": configs}, scores_table(scores))
