"""Show the team's stages, waiting times, reviewer load and agreement, and coverage.

Example:
  studio board
"""

import argparse
from dataclasses import asdict
from datetime import timedelta

from studio.base.text import count, table
from studio.cli.reply import Reply
from studio.cli.team import get_news
from studio.review.overview.board import board
from studio.review.session import Session


def arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(args: argparse.Namespace) -> Reply:
    session = Session.here()
    get_news(session)
    figures = board(session)
    waiting = [(w.ladder.id, w.ladder.stage, ", ".join(w.on) or "a maintainer", _days(w.time)) for w in figures.waiting]
    people = [
        (r.handle, r.open, r.given, r.approved, r.declined, f"{r.agreed} of {r.paired}", _days(r.median_time))
        for r in figures.reviewers
    ]
    agreement = figures.agreement
    kappa = "" if agreement.kappa is None else f" (kappa {agreement.kappa:.2f})"
    parts = [
        " · ".join(f"{number} {stage}" for stage, number in figures.stages.items() if number)
        or "Nothing was sent yet.",
        *([table([("Ladder", "Stage", "Waits for", "Days"), *waiting])] if waiting else []),
        table([("Reviewer", "Open", "Given", "Approved", "Declined", "Agreed", "Median days"), *people]),
        f"The two reviewers agreed in {agreement.agreed} of {count(agreement.rounds, 'round')}{kappa}.",
        *(
            table(
                [(facet.capitalize(), "Published", "Coming"), *((v, c.published, c.coming) for v, c in values.items())]
            )
            for facet, values in figures.coverage.items()
            if values
        ),
    ]
    return Reply(asdict(figures, dict_factory=_plain), "\n\n".join(parts))


def _days(time: timedelta | None) -> str:
    return "" if time is None else f"{time / timedelta(days=1):.1f}"


def _plain(fields: list[tuple[str, object]]) -> dict[str, object]:
    """In JSON a length of time is its seconds."""
    return {name: value.total_seconds() if isinstance(value, timedelta) else value for name, value in fields}
