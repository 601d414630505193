"""Test ladders by running them: right answers must pass, wrong ones must fail, and links must be real.

Errors give exit status 1. What cannot be tested here, for want of a sandbox or a judge, is listed as
unproved and does not change the exit status. `studio explain RULE` says why a rule exists.

Example:
  studio prove month-end-close --details
"""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from studio.base.errors import BadInput
from studio.base.progress import Progress
from studio.base.text import count, table
from studio.cli.findings import findings_reply
from studio.cli.reply import Reply, notice, progress_line
from studio.ladder.workspace import find_workspace, locate_ladders

if TYPE_CHECKING:
    from studio.prove.proof import Proof


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ladders", nargs="*", metavar="LADDER", help="an id or a folder; all, if none is named")
    parser.add_argument("--details", action="store_true", help="list what held, each link, and what is not guarded")
    parser.add_argument("--judge", metavar="M", help="the model that decides judged criteria")
    parser.add_argument(
        "--judged-answers",
        type=int,
        metavar="N",
        help="how many answers to each level the judge is shown (default: 12)",
    )


def run(args: argparse.Namespace) -> Reply:
    from studio.prove.show import detail_lines, summary_rows, unproved_lines

    if args.judged_answers is not None and args.judged_answers < 1:
        raise BadInput("--judged-answers must be at least 1.", "The reference itself takes one.")
    folders = locate_ladders(args.ladders)
    lines, findings, unproved, records = [], [], [], []
    with progress_line() as progress:
        # A proof takes megabytes, so only what will be printed of it is kept.
        for proof in (_prove(folder, args, progress) for folder in folders):
            lines += [proof.ladder, table(summary_rows(proof))] if proof.levels else [proof.ladder]
            lines += [line for level in proof.levels if args.details for line in detail_lines(level)]
            lines += [*unproved_lines(proof), ""]
            findings += proof.findings
            unproved += [{"ladder": proof.ladder, **each.model_dump()} for each in proof.unproved]
            records += [proof.model_dump(mode="json", exclude={"findings"})] if args.json else []
    done = f"Tested {count(len(folders), 'ladder')}" + (
        f", with {count(len(unproved), 'claim')} unproved" if unproved else ""
    )
    reply = findings_reply(findings, done, unproved=unproved, proofs=records)
    return Reply(reply.data, "\n".join([*lines, reply.text]), reply.status)


def _prove(folder: Path, args: argparse.Namespace, progress: Progress) -> "Proof":
    from studio.grade.judge.make import make_judge
    from studio.ladder.model import Check
    from studio.ladder.policy import read_policy
    from studio.ladder.read import read_ladder
    from studio.prove.bench import JUDGED_ANSWERS
    from studio.prove.prove import prove_ladder
    from studio.run.marker import runs_commands
    from studio.sandbox.find import require_sandbox
    from studio.sandbox.sandbox import SandboxError

    ladder, sandbox = read_ladder(folder), None
    if runs_commands(ladder) or any(level.solve_script for level in ladder.levels):
        try:
            sandbox = require_sandbox(ladder.meta.image, hide=[folder])
        except SandboxError as error:
            notice(f"The code in {ladder.id} is not run. {error}")
    judged = any(each.check is Check.JUDGE or each.else_ for level in ladder.levels for each in level.criteria)
    judge = make_judge(args.judge, sandbox=sandbox) if judged or args.judge else None
    answers = args.judged_answers or JUDGED_ANSWERS
    if judge:
        notice(f"{judge.name} is shown at most {count(answers, 'answer')} to each level of {ladder.id}.")
    proof = prove_ladder(
        ladder,
        read_policy(find_workspace(folder)),
        sandbox=sandbox,
        judge=judge,
        judged_answers=answers,
        progress=lambda step, done, total: progress(f"{ladder.id}: {step}", done, total),
    )
    if judge and judge.budget.usage.calls:
        notice(f"Judging took {judge.budget.usage}.")
    return proof
