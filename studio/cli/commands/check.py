"""Find what is wrong with ladders, without running anything.

Errors are certainly broken and give exit status 1. Warnings are heuristics: mend them, or set them aside with
a reason. `studio explain RULE` says why a rule exists.

Example:
  studio check month-end-close
"""

import argparse

from studio.base.text import count
from studio.check.workspace import check_folders
from studio.cli.findings import findings_reply
from studio.cli.reply import Reply
from studio.ladder.workspace import locate_ladders


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ladders", nargs="*", metavar="LADDER", help="an id or a folder; all, if none is named")


def run(args: argparse.Namespace) -> Reply:
    folders = locate_ladders(args.ladders)
    return findings_reply(check_folders(folders), f"Checked {count(len(folders), 'ladder')}")
