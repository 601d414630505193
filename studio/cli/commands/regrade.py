"""Grade a run's saved submissions again, without running the agent.

With no option, only the verdicts that are still unknown are tried again. With another judge or a
revised checklist, every submission is graded, and the new verdicts are kept beside the old under
their own name. Where a changed verdict would have changed the gating, it says that a rerun is needed.

Example:
  studio regrade runs/20270102-093000-solve --judge openai/gpt-5
"""

import argparse
from dataclasses import replace
from pathlib import Path

from studio.base.text import count, table
from studio.cli.reply import Reply, notice, progress_line
from studio.cli.runs import add_judge_options, run_reply
from studio.ladder.workspace import locate_ladders
from studio.report.kept import keep_summary
from studio.run.folder import read_run
from studio.run.plan import family_warnings
from studio.run.queue import items
from studio.run.record import OWN
from studio.run.regrade import draft_folders, regrade


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN", help="a run's folder")
    add_judge_options(parser)
    parser.add_argument("--revised", action="store_true", help="use the checklists as they now are in the drafts")
    parser.add_argument("--ladder", action="append", help="use the checklists in this ladder; may be repeated")


def run(args: argparse.Namespace) -> Reply:
    reply = _regrade(args)
    keep_summary(args.run)
    return reply


def _regrade(args: argparse.Namespace) -> Reply:
    before = read_run(args.run)
    revised = draft_folders(before) if args.revised else {}
    revised |= {folder.name: folder for folder in locate_ladders(args.ladder)} if args.ladder else {}
    old = {item.key: item.grade.verdict for item in items(before)}
    # A large run does not fit in memory twice.
    del before
    with progress_line() as progress:
        after, grader = regrade(
            args.run,
            judge=args.judge,
            second_judge=args.second_judge,
            revised=revised,
            cap_usd=args.cap,
            progress=progress,
        )
    for warning in family_warnings(after, grader):
        notice(f"Warning: {warning}")
    changed = [
        {"item": item.key, "was": old.get(item.key), "now": item.grade.verdict, "reason": item.grade.reason}
        for item in items(after, grader)
        if old.get(item.key) != item.grade.verdict
    ]
    lines = [f"{count(len(changed), 'verdict')} changed."]
    lines += [table([(each["item"], f"{each['was'] or 'new'} → {each['now']}") for each in changed])] if changed else []
    lines += [f"These verdicts are kept as '{grader}', beside the run's own."] if grader != OWN else []
    reply = run_reply(args.run.absolute(), after, grader)
    return replace(reply, data={**reply.data, "changed": changed}, text="\n".join([*lines, "", reply.text]))
