"""Starting 19 apps with 1,024 operations, as a whole process that then makes one call."""

from pathlib import Path

from benchmarks.generate import generate_ladder
from benchmarks.timing import STUDIO, Timing, time_process
from studio.base.files import write_atomic
from studio.ladder.render import render

APPS, TABLES, ROWS, OPERATIONS = 19, 6, 200, 1024


def write_apps(ladder: Path) -> None:
    """Five ready-made operations a table, and named ones to make up the number."""
    named = OPERATIONS - APPS * TABLES * 5
    for app in range(APPS):
        folder = ladder / "apps" / f"app-{app}"
        for table in range(TABLES):
            rows = (
                f"{row},Item {app}-{row},{row * 37 % 1000 + table}.25,2026-03-{row % 28 + 1:02}\n"
                for row in range(1, ROWS + 1)
            )
            write_atomic(folder / f"table_{table}.csv", "id,name,amount,due\n" + "".join(rows), durable=False)
        operations = {
            f"raise_{number}": {
                "about": "Raise an amount.",
                "arguments": {"id": {"type": "integer"}, "by": {"type": "number", "min": 0}},
                "sql": f"UPDATE table_{number % TABLES} SET amount = amount + :by WHERE id = :id",
            }
            for number in range(app, named, APPS)
        }
        write_atomic(folder / "app.yaml", render({"operations": operations}), durable=False)


def measure(scratch: Path, quick: bool) -> list[Timing]:
    ladder = scratch / "ladder"
    generate_ladder(ladder, 0)
    write_apps(ladder)
    call = [*STUDIO, "app", "call", ladder, "app-0", "raise_0", "id=1", "by=2"]
    cost = time_process(call, home=scratch, runs=2 if quick else 5)
    return [
        Timing(
            f"start {APPS} apps ({OPERATIONS:,} operations, {APPS * TABLES * ROWS:,} rows) and call one",
            cost,
            most_seconds=1,
        )
    ]
