"""Start a team's workspace, with you as its first maintainer.

The remote is an empty git repository that everyone in the team can read and write.

Example:
  studio init exam --as maria --remote git@example.org:team/exam.git
"""

import argparse
from pathlib import Path

from studio.base.settings import save_setting
from studio.cli.reply import Reply
from studio.review.team.start import init


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="a new folder for the workspace")
    parser.add_argument("--as", dest="handle", required=True, metavar="HANDLE", help="your short name in the team")
    parser.add_argument("--remote", metavar="URL", help="the team repository")


def run(args: argparse.Namespace) -> Reply:
    session = init(args.folder, args.handle, remote_url=args.remote)
    save_setting("workspace", str(session.root))
    data = {"folder": session.root, "handle": session.me, "fingerprint": session.fingerprint, "root": session.workspace}
    others = (
        "Others join with `studio join URL DIR --as HANDLE`."
        if session.remote
        else "To share it, name an empty repository with `studio sync --remote URL`."
    )
    started = f"Started a workspace in {session.root}, with {session.me} as its maintainer."
    return Reply(data, f"{started}\nRun the team's commands in that folder.\n{others}")
