"""From a rubric in words to an exact checklist, on a small level and on one of 200 criteria and 100,000 rows."""

import json
import random
import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bulk import workbook_bytes
from benchmarks.terminal import in_terminal
from benchmarks.timing import STUDIO, Timing, time_process
from studio.evidence.read import read_document
from studio.ladder.edit import Editor, new_ladder
from studio.ladder.policy import Policy

FIND, ENTER, F4, F6 = "\x06", "\r", "\x1bOS", "\x1b[17~"
BRIEF = "Write stock.xlsx, with a sheet Stock and the columns Line, Item, Keeper, Bin, Count, Weight, Price and Age."


def measure(scratch: Path, quick: bool) -> Iterator[Timing]:
    for criteria, rows in ((20, 50), (200, 10_000 if quick else 100_000)):
        home, size = scratch / str(rows), f"{criteria} criteria, {rows:,} rows"
        ladder, rubric = _draft(home, criteria, rows)
        twin = shutil.copytree(ladder, home / "twin" / ladder.name)
        yield from _commands(ladder, rubric, home, size)
        time_process([*STUDIO, "import", rubric, "--into", twin, "--level", "1"], home=home, runs=1)
        yield from _screens(twin, home / "twin", size)


def _draft(home: Path, criteria: int, rows: int) -> tuple[Path, Path]:
    """Two levels with their answers and no checklist, and a rubric for the first. One criterion in ten has no value."""
    editor = Editor(new_ladder(home / "stock", author="ana", policy=Policy(), title="Stock"))
    for number in (1, 2):
        editor.write(f"level-{number}/brief.md", BRIEF.encode())
        editor.write(f"level-{number}/reference/stock.xlsx", workbook_bytes(rows, random.Random(number)))
        editor.set(f"level-{number}/level.yaml", ("deliverables",), ["stock.xlsx"])
    sheet = read_document(home / "stock" / "level-1" / "reference" / "stock.xlsx", "stock.xlsx").sheets[0]
    sentences = []
    for at, line in enumerate(random.Random(0).sample(range(1, rows + 1), criteria)):
        exact = f"The price of line {line} is {sheet.cell(line, 6).text}."
        sentences.append(exact if at % 10 else f"The keeper's remarks on topic {at} would persuade an auditor.")
    rubric = home / "rubric.json"
    rubric.write_text(json.dumps([{"criterion": each} for each in sentences]), encoding="utf-8")
    return home / "stock", rubric


def _commands(ladder: Path, rubric: Path, home: Path, size: str) -> Iterator[Timing]:
    def timed(job: str, *words: str | Path) -> Timing:
        return Timing(f"{job}, {size}", time_process([*STUDIO, *words], home=home, runs=1, statuses=(0, 1)))

    yield timed("import --exact", "import", rubric, "--into", ladder, "--level", "1", "--exact")
    yield timed("check --answer", "check", ladder, "--answer")
    yield timed("prove", "prove", ladder)
    editor = Editor(ladder)
    exact = next(item for item in editor.ladder.level(1).items() if item.criterion.check.typed)
    editor.set("level-1/rubric.yaml", (*exact.path, "tolerance"), "0.001")
    yield timed("prove after an edit", "prove", ladder)
    yield timed("import --from-level", "import", "--from-level", "1", "--into", ladder, "--level", "2")


def _screens(ladder: Path, home: Path, size: str) -> Iterator[Timing]:
    steps = [
        ("", "", "F8"),
        ("", f"{FIND}level 1 checklist{ENTER}", "persuade"),
        ("hold the rubric against the answer", F4, "to go"),
        ("tick one and see the next", " ", "Criterion 2 of"),
        ("list all that fit", "a", "Clear the tick"),
        ("accept them", ENTER, "criteria exact"),
        ("", "\x1b", "Checklist"),
        ("", f"{FIND}level 2 checklist{ENTER}", "No criteria yet"),
        ("carry a checklist over", F6, "New values are read"),
    ]
    with in_terminal([*STUDIO, "open", ladder], home=home, cwd=home) as terminal:
        for job, keys, text in steps:
            terminal.rest(0.3 if keys else 0)
            cost = terminal.time(keys, text)
            if job:
                yield Timing(f"TUI: {job}, {size}", cost)
