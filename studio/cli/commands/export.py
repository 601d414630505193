"""Write part of a ladder in another program's format.

Example:
  studio export rubric month-end-close --level 2 --out checklist.xlsx
"""

import argparse
from pathlib import Path

from studio.base.text import count
from studio.cli.reply import Reply, confirm
from studio.ladder.workspace import locate_ladder


def arguments(parser: argparse.ArgumentParser) -> None:
    formats = parser.add_subparsers(title="what to export", metavar="WHAT", required=True)
    about = "a level's checklist as a workbook, to edit and bring back with `studio import`"
    rubric = formats.add_parser("rubric", help=about, description=f"Write {about}.")
    rubric.add_argument("ladder", metavar="LADDER", help="a ladder's id or folder")
    rubric.add_argument("--level", metavar="N", type=int, required=True)
    rubric.add_argument("--out", metavar="FILE", type=Path, help="by default <id>-level-<N>.xlsx, here")
    rubric.set_defaults(export=_rubric)


def run(args: argparse.Namespace) -> Reply:
    reply: Reply = args.export(args)
    return reply


def _rubric(args: argparse.Namespace) -> Reply:
    from studio.author.importing.export import export_name, export_rubric
    from studio.ladder.read import read_ladder

    ladder = read_ladder(locate_ladder(args.ladder))
    out = args.out or Path(export_name(ladder, args.level))
    if out.is_file():
        confirm(args, f"Replace {out}, and any edits made in it?")
    exported = export_rubric(ladder, args.level, out)
    text = (
        f"Wrote {count(exported, 'criterion', 'criteria')} to {out}. Edit it, then bring it back with `studio import`."
    )
    return Reply({"exported": exported, "file": str(out)}, text)
