"""`studio grade` beside harbor-rewardkit, on large tables, and on submissions that try to exhaust it."""

import json
import os
import shutil
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

import openpyxl

from benchmarks.timing import STUDIO, Cost, Timing, peer_program, time_process
from studio.base.files import copy_tree, write_atomic
from studio.base.places import shipped
from studio.ladder.read import read_ladder
from studio.ladder.render import render
from studio.ladder.state import reference_state

_TOTAL = {"check": "number", "expected": "5"}
_ENDLESS = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT max(n) FROM r"


def measure(scratch: Path, quick: bool) -> list[Timing]:
    def grade(folder: Path, runs: int, *statuses: int) -> Cost:
        argv = [*STUDIO, "grade", folder / "ladder", "--level", "1", folder / "work"]
        return time_process(argv, home=scratch, runs=1 if quick else runs, statuses=statuses)

    criteria, peer_checks = _everyday(scratch / "everyday" / "work")
    ours = grade(_ladder(scratch / "everyday", criteria), 11, 0)
    peer = _rewardkit(scratch / "everyday", peer_checks, 1 if quick else 5)
    timings = [Timing("grade, 27 typed criteria on CSV and JSON", ours, "harbor-rewardkit", peer, 1 / 10)]

    example = shutil.copytree(shipped("ladders") / "month-end-close", scratch / "example" / "ladder")
    copy_tree(reference_state(read_ladder(example), 1), scratch / "example" / "work")
    timings.append(Timing("grade, the example's level 1 (xlsx, docx, CSV)", grade(example.parent, 5, 0)))

    for suffix in ("csv", "xlsx"):
        for rows in (1_000,) if quick else (10_000, 100_000):
            folder = _large(scratch / f"{suffix}-{rows}", f"a.{suffix}", rows)
            timings.append(Timing(f"grade, 5 criteria on {rows:,} rows of {suffix}", grade(folder, 1, 0)))

    for number, (job, criterion, prepare, status) in enumerate(_hostile()):
        folder = _ladder(scratch / f"hostile-{number}", [criterion])
        (folder / "work").mkdir()
        prepare(folder / "work" / criterion["evidence"]["file"])
        timings.append(Timing(f"grade, {job}", grade(folder, 1, status), most_seconds=5))
    return timings


def _ladder(folder: Path, criteria: list[dict]) -> Path:
    items = [{"id": f"c{number}", "target": "It is right", **each} for number, each in enumerate(criteria)]
    meta = {"format": 1, "title": "Sales", "domain": "finance", "role": "Clerk", "language": "en", "summary": "Sales."}
    files = {
        "ladder.yaml": render({**meta, "authors": ["ana"]}),
        "level-1/brief.md": "Total the sales.\n",
        "level-1/level.yaml": render({"title": "Totals"}),
        "level-1/rubric.yaml": render({"sections": [{"title": "Totals", "criteria": items}]}),
    }
    for name, text in files.items():
        write_atomic(folder / "ladder" / name, text, durable=False)
    return folder


def _everyday(work: Path) -> tuple[list[dict], list[str]]:
    """The same 27 values, asked for in each tool's own way."""
    amounts = [f"{1000 + 37.25 * row:.2f}" for row in range(200)]
    totals = {f"region{number}": 5000.5 + number for number in range(13)}
    write_atomic(work / "a.csv", "Account,Balance\n" + "".join(f"{4000 + r},{a}\n" for r, a in enumerate(amounts)))
    write_atomic(work / "a.json", json.dumps({"totals": totals}))
    ours, theirs = [], []
    for row in range(0, 196, 14):
        evidence = {"file": "a.csv", "row": {"Account": str(4000 + row)}, "column": "Balance"}
        ours.append({"check": "number", "expected": amounts[row], "evidence": evidence})
        theirs.append(f"rk.csv_cell_equals('a.csv', {row}, 'Balance', '{amounts[row]}')")
    for key, total in totals.items():
        ours.append({"check": "number", "expected": str(total), "evidence": {"file": "a.json", "key": f"totals.{key}"}})
        theirs.append(f"rk.json_path_equals('a.json', 'totals.{key}', {total})")
    return ours, theirs


def _rewardkit(folder: Path, checks: list[str], runs: int) -> Cost | None:
    if not (program := peer_program("rewardkit")):
        return None
    write_atomic(folder / "tests" / "checks.py", "\n".join(["import rewardkit as rk", *checks]))
    argv = [program, folder / "tests", "--workspace", folder / "work", "--output", folder / "reward.json"]
    # Otherwise it waits for a price list from the internet, which is no part of the job.
    cost = time_process(argv, home=folder, runs=runs, env={"LITELLM_LOCAL_MODEL_COST_MAP": "True"})
    rewards = json.loads((folder / "reward.json").read_text(encoding="utf-8"))
    if set(rewards.values()) != {1}:
        raise RuntimeError(f"rewardkit did not pass the same files: {rewards}")
    return cost


def _large(folder: Path, name: str, size: int) -> Path:
    rows = [["Invoice", "Customer", "Due", "Status", "Amount"]]
    rows += [[f"INV-{n}", f"Shop {n % 900}", f"2026-03-{n % 28 + 1:02}", "open", n + 0.25] for n in range(size)]
    for place, order in ((folder / "ladder/level-1/reference", rows[1:]), (folder / "work", rows[:0:-1])):
        place.mkdir(parents=True)
        if name.endswith("csv"):
            write_atomic(place / name, "".join(",".join(map(str, row)) + "\n" for row in [rows[0], *order]))
        else:
            _workbook(place / name, [rows[0], *order])
    total = {"check": "number", "expected": str(size * (size - 1) / 2 + size / 4)}
    criteria = [
        {
            "check": "number",
            "expected": "7.25",
            "evidence": {"file": name, "row": {"Invoice": "INV-7"}, "column": "Amount"},
        },
        {**total, "evidence": {"file": name, "column": "Amount", "where": {"Status": "open"}, "take": "sum"}},
        {**total, "evidence": {"file": name, "query": "SELECT sum(Amount) FROM data"}},
        {"check": "table", "by": "Invoice", "expected": "The rows", "evidence": name},
        {"check": "lacks", "expected": "Shop 901", "evidence": name},
    ]
    return _ladder(folder, criteria)


def _workbook(path: Path, rows: list[list]) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Sales")
    for row in rows:
        sheet.append(row)
    book.save(path)


def _hostile() -> Iterator[tuple[str, dict, Callable[[Path], object], int]]:
    """Each with the exit status that it must end in: 1 is fail, and 3 is ungraded."""

    def total_in(name: str) -> dict:
        return {**_TOTAL, "evidence": {"file": name, "label": "Total"}}

    def bomb(path: Path) -> None:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("xl/workbook.xml", "w") as part:
            for _ in range(1024):
                part.write(bytes(2**20))

    def huge(path: Path) -> None:
        path.touch()
        os.truncate(path, 2**31)

    doubling = [["Total", "=LEN(A40)"], ["x" * 30_000], *([f"=A{n}&A{n}"] for n in range(2, 40))]
    pattern = {"check": "pattern", "expected": "^(a|aa)+$", "evidence": {"file": "a.txt"}}
    query = {**_TOTAL, "evidence": {"file": "a.csv", "query": _ENDLESS}}
    yield "a zip bomb of 1 GB", total_in("a.xlsx"), bomb, 1
    yield "a deliverable of 2 GB", total_in("a.csv"), huge, 1
    yield "a named pipe", total_in("a.csv"), os.mkfifo, 1
    yield "a link out of the folder", total_in("a.csv"), lambda path: path.symlink_to("../ladder/ladder.yaml"), 1
    yield "formulas that double a text 38 times", total_in("a.xlsx"), lambda path: _workbook(path, doubling), 1
    yield "a runaway pattern", pattern, lambda path: write_atomic(path, "a" * 80 + "!"), 3
    yield "a runaway query", query, lambda path: write_atomic(path, "N\n1\n"), 1
