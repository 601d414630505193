"""Show what waits for you, and what you are waiting for.

Example:
  studio inbox
"""

import argparse

from studio.base.text import table
from studio.cli.reply import Reply
from studio.cli.team import get_news
from studio.review.overview.inbox import inbox
from studio.review.session import Session


def arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(args: argparse.Namespace) -> Reply:
    session = Session.here()
    get_news(session)
    tasks = inbox(session)
    data = [
        {**vars(task), "step": task.step.name.lower(), "my_turn": task.my_turn, "next": str(task)} for task in tasks
    ]
    rows = [("▸ You" if task.my_turn else "", task.ladder or "", task.stage or "", task) for task in tasks]
    return Reply({"tasks": data}, table([("Turn", "Ladder", "Stage", "Next"), *rows]) if rows else "Nothing waits.")
