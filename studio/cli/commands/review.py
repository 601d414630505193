"""Give your verdict on a ladder that you were drawn to review.

Example:
  studio review month-end-close --reject -m "Level 2 never says which date to use"
"""

import argparse

from studio.cli.commands._team import add_id, receipt_reply
from studio.cli.reply import Reply
from studio.review.session import Session
from studio.review.verdict import give_verdict


def arguments(parser: argparse.ArgumentParser) -> None:
    add_id(parser)
    verdict = parser.add_mutually_exclusive_group(required=True)
    verdict.add_argument("--approve", action="store_true", help="it may be published as it is")
    verdict.add_argument("--reject", action="store_true", help="return it to its author; needs -m")
    parser.add_argument("-m", "--message", default="", metavar="TEXT", help="your reason")


def run(args: argparse.Namespace) -> Reply:
    session = Session.here()
    receipt = give_verdict(session, args.id, approve=args.approve, message=args.message)
    stage = session.case(args.id).stage
    done = f"You {'approved' if args.approve else 'rejected'} {args.id}. Its stage is {stage}."
    return receipt_reply(session, receipt, done, id=args.id, stage=stage, digest=receipt.record.digest)
