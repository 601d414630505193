"""What the commands of the review pipeline share."""

import argparse
from typing import Any

from studio.cli.reply import Reply
from studio.review.exchange import Receipt
from studio.review.session import Session
from studio.review.store.records import R


def add_id(parser: argparse.ArgumentParser) -> None:
    """The ladder that a step is about. Its folder, as the shell completes it, serves too."""
    parser.add_argument("id", metavar="ID", type=ladder_id, help="the ladder's id")


def ladder_id(text: str) -> str:
    """An id, also from 'ladders/ID/'."""
    return text.replace("\\", "/").removeprefix("./").removeprefix("ladders/").removesuffix("/")


def receipt_reply(session: Session, receipt: Receipt[R], done: str, **data: Any) -> Reply:
    """The reply of a step that may have to wait for the team repository."""
    data = {**data, "record": receipt.record.id, "sent": receipt.sent}
    if receipt.sent:
        return Reply(data, done)
    text = f"{receipt.waiting}\nIt is saved here, and `studio sync` will send it."
    return Reply(data, text, 3 if session.remote else 0)
