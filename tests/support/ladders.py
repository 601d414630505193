"""Small ladders made on disk."""

from studio.base.places import shipped

EXAMPLES = shipped("ladders")
NEWS = [
    "Amounts are in whole dollars and already include sales tax.",
    "The stall moved to the north gate, which changes nothing in the books.",
    "Card payments now come in the same list as cash, so count both.",
    "Rain kept customers away on Monday; leave that day in all the same.",
    "This is the last week of the season and the owner wants it tonight.",
]


def write_files(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def small_ladder(folder, *, levels=5, authors=("ana",), files=None):
    """A sound ladder of CSV files: each week's takings, and a running total. `files` adds or replaces files."""
    made = {
        "ladder.yaml": (
            "format: 1\ntitle: Weekly takings at a market stall\ndomain: finance\nrole: Bookkeeper\nlanguage: en\n"
            f"authors: [{', '.join(authors)}]\nsummary: Each week adds to the running total.\n"
        )
    }
    running = 0
    for week in range(1, levels + 1):
        sales = [1013 * week + 7, 2029 + 31 * week, 517 + 3 * week * week]
        running += sum(sales)
        level, name, last = f"level-{week}", f"week-{week}.csv", f"week-{week - 1}.csv"
        carry = f"Carry on from {last}." if week > 1 else "The stall opened this week."
        made[f"{level}/brief.md"] = (
            f"Add up the amounts in sales-{week}.csv. Write {name} with the columns Item and Amount, "
            f"and the rows Week total and Running total. {carry} {NEWS[(week - 1) % 5]}\n"
        )
        made[f"{level}/inputs/sales-{week}.csv"] = "Day,Amount\n" + "".join(
            f"{day},{amount}\n" for day, amount in zip(["Mon", "Wed", "Sat"], sales, strict=True)
        )
        made[f"{level}/reference/{name}"] = f"Item,Amount\nWeek total,{sum(sales)}\nRunning total,{running}\n"
        link = f"reuses:\n  - from: {week - 1}\n    kind: data\n    what: The running total\n    files: [{last}]\n"
        made[f"{level}/level.yaml"] = f"title: Total week {week}\ndeliverables: [{name}]\n" + (link if week > 1 else "")
        made[f"{level}/rubric.yaml"] = "sections:\n  - title: Totals\n    criteria:\n" + "".join(
            f"      - id: {label.lower().replace(' ', '-')}\n        target: The {label.lower()} adds up the sales\n"
            f"        expected: {value}\n        evidence: {{file: {name}, row: {{Item: {label}}}, column: Amount}}\n"
            "        check: number\n"
            for label, value in [("Week total", sum(sales)), ("Running total", running)]
        )
    return write_files(folder, {**made, **(files or {})})
