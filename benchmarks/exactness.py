"""How much of an expert's rubric code makes exact, and where it says that the expert's own answer disagrees.

    python -m benchmarks.exactness FOLDER… [--list] [--keep FOLDER] [--others FOLDER]

Each folder is one task: `prompt.md`, `rubric.json`, `inputs/` and the expert's `answer/`. The rubric is imported, and
each criterion is held against the answer, as F4 does. `--others` holds, in a folder named as a task is, somebody else's
right answer to it: the checks that are ready are then tried on that.
"""

import argparse
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from studio.author.exact.propose import ExactOffer
from studio.author.holding import HeldCriterion, hold
from studio.author.importing.plan import apply_import, plan_import
from studio.author.importing.read import read_sources
from studio.author.picking.answer import ReferenceAnswer, current_answer
from studio.base.text import table
from studio.evidence.folder import Folder
from studio.ladder.edit import Editor, new_ladder
from studio.ladder.policy import Policy

OUTCOMES = ("ready", "offered", "disagrees", "judged")
"""Accepted by one key for all; a check to read first; flagged; left in words."""
VERDICTS = ("met", "unknown", "unmet")


def _imported(task: Path, folder: Path) -> Editor:
    new_ladder(folder, author="ana", policy=Policy(), title=task.name)
    for theirs, ours in (("inputs", "inputs"), ("answer", "reference")):
        if (task / theirs).is_dir():
            shutil.copytree(task / theirs, folder / "level-1" / ours, dirs_exist_ok=True)
    shutil.copy(task / "prompt.md", folder / "level-1" / "brief.md")
    editor = Editor(folder)
    editor.set("level-1/level.yaml", ("deliverables",), list(editor.ladder.level(1).reference))
    source = read_sources(task / "rubric.json")[0]
    apply_import(editor, 1, plan_import(source, source.guessed_roles, editor.ladder, 1, "rubric.json"))
    return editor


def _outcome(held: HeldCriterion) -> str:
    if held.disagreements:
        return "disagrees"
    if held.ready:
        return "ready"
    return "offered" if held.offers else "judged"


def _other_answer(answer: ReferenceAnswer, folder: Path) -> Folder:
    """Each of its files is given the name of the expert's file of that kind."""
    theirs = {path.suffix: path for path in folder.iterdir()}
    own = {name: theirs[suffix] for name in answer.level.reference if (suffix := Path(name).suffix) in theirs}
    return Folder({**answer.grader.start.tree, **own})


def _verdict_on(answer: ReferenceAnswer, other: Folder, offer: ExactOffer) -> str:
    verdicts = {answer.grader.criterion(check, other).verdict.value for check in offer.checks}
    return next(each for each in reversed(VERDICTS) if each in verdicts)


def _count(task: Path, folder: Path, listing: bool, others: Path | None) -> Counter[str]:
    answer = current_answer(_imported(task, folder).ladder, 1)
    other = _other_answer(answer, others / task.name) if others and (others / task.name).is_dir() else None
    counts: Counter[str] = Counter()
    for criterion in answer.level.criteria:
        held = hold(answer, criterion)
        counts[_outcome(held)] += 1
        if other and held.ready:
            counts[_verdict_on(answer, other, held.ready)] += 1
        if listing:
            checks = [check.to_data() for offer in held.offers[:1] for check in offer.checks]
            print(task.name, _outcome(held), criterion.target, *held.disagreements, *checks, sep="\t")
    return counts


def main() -> None:
    """Print the counts for each task, and for all."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--list", action="store_true", help="print each criterion, with what is proposed")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the ladders here")
    parser.add_argument("--others", type=Path, metavar="FOLDER", help="other right answers, a folder for each task")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = args.keep or Path(scratch)
        counts = {task.name: _count(task, root / f"task-{task.name}", args.list, args.others) for task in args.tasks}
    counts["all"] = sum(counts.values(), Counter())
    columns = (*OUTCOMES, *(VERDICTS if args.others else ()))
    rows = [
        [name, sum(map(each.__getitem__, OUTCOMES)), *map(each.__getitem__, columns)] for name, each in counts.items()
    ]
    print(table([["Task", "Criteria", *columns], *rows]))


if __name__ == "__main__":
    main()
