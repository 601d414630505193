"""Seeded workspaces of sound ladders that differ from one another, at any size.

python -m benchmarks.generate DIR --ladders 120     120 ladders hold 16,125 criteria and 24,000 small inputs
python -m benchmarks.generate DIR --heavy           one ladder with 3,000 inputs and 2 GB of data
"""

import argparse
import json
import random
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.bulk import add_bulk, workbook_bytes
from benchmarks.vocabulary import CHINESE, ENGLISH, Language
from studio.base.places import shipped
from studio.ladder.policy import DOMAINS

LEVELS = 5
_SOLVE = """\
import csv, glob
from decimal import Decimal

def rows(path):
    with open(path, encoding="utf-8", newline="") as stream:
        return list(csv.reader(stream))[1:]

totals = {{}}
for path in sorted(glob.glob("records-{number}/*.csv")):
    for _, _, item, amount in rows(path):
        totals[item] = totals.get(item, 0) + Decimal(amount)
before = Decimal(rows("{last}")[-1][1]) if {number} > 1 else 0
with open("{file}", "w", encoding="utf-8", newline="") as stream:
    csv.writer(stream).writerows([{header}, *sorted(totals.items()), ["{running}", before + sum(totals.values())]])
"""


@dataclass(frozen=True)
class Shape:
    """What each level holds."""

    inputs: int = 40
    """Files of about half a kilobyte: CSV, with some notes and JSON."""
    judged: float = 0.0
    """The share of criteria that need a model. With none, a ladder can be proved and run without one."""
    workbooks: int = 0
    """How many of the inputs are small workbooks."""


def generate_workspace(
    root: Path, ladders: int, *, seed: int = 0, shape: Shape | None = None, author: str = "ana"
) -> list[Path]:
    """Write ladders, and a policy unless there is one, into a folder. Two in thirteen are Chinese. No git is used."""
    if not (policy := root / "review" / "policy.yaml").exists():
        policy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(shipped("review") / "policy.yaml", policy)
    folders = [root / "ladders" / f"ladder-{index + 1:04}" for index in range(ladders)]
    return [generate_ladder(each, index, seed=seed, shape=shape, author=author) for index, each in enumerate(folders)]


def generate_ladder(
    folder: Path, index: int = 0, *, seed: int = 0, shape: Shape | None = None, author: str = "ana"
) -> Path:
    """Write the ladder at a position in a seed's sequence: five levels of 26 or 27 criteria, with solve scripts."""
    chance = random.Random(f"{seed} {index}")
    words = CHINESE if index % 13 in (5, 11) else ENGLISH
    meta = {
        "format": 1,
        "title": words.prose(1, chance),
        "domain": DOMAINS[index % len(DOMAINS)],
        "role": words.fill("{p}", chance),
        "language": words.code,
        "authors": f"[{author}]",
        "summary": words.prose(2, chance),
        "written_by": "model",
    }
    files: dict[str, str | bytes] = {"ladder.yaml": "".join(f"{key}: {value}\n" for key, value in meta.items())}
    running = 0
    for number in range(1, LEVELS + 1):
        criteria = 26 if (index * LEVELS + number) % 8 == 0 else 27
        level = _Level(number, words, chance, shape or Shape(), criteria, running)
        files |= {f"level-{number}/{name}": content for name, content in level.files()}
        running = level.running
    for parent in {name.rpartition("/")[0] for name in files}:
        (folder / parent).mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def generate_heavy(root: Path, *, seed: int = 0, inputs: int = 3000, gigabytes: float = 2.0) -> Path:
    """A workspace with one ladder whose inputs include real-sized workbooks, PDFs, logs and raw data."""
    (folder,) = generate_workspace(root, 1, seed=seed, shape=Shape(inputs=inputs * 9 // 10 // LEVELS))
    for number in range(1, LEVELS + 1):
        archive = folder / f"level-{number}" / "inputs" / f"archive-{number}"
        add_bulk(archive, inputs // 10 // LEVELS, int(gigabytes * 2**30 / LEVELS), random.Random(f"{seed} {number}"))
    return folder


def _money(cents: int, grouped: str = "") -> str:
    return f"{cents // 100:{grouped}}.{cents % 100:02}"


class _Level:
    """One assignment: total a folder of records by item, and carry a running total on."""

    def __init__(
        self, number: int, words: Language, chance: random.Random, shape: Shape, criteria: int, running: int
    ) -> None:
        self.number, self.words, self.chance, self.shape, self.running = number, words, chance, shape, running
        self.file, self.last, self.memo = f"totals-{number}.csv", f"totals-{number - 1}.csv", f"memo-{number}.md"
        judged = min(round(criteria * shape.judged), criteria - 2)
        names = words.names(criteria - 1, chance)
        self.totals = dict.fromkeys(names[judged:], 0)
        self.points = [
            [words.fill(part, chance, name=name) for part in chance.choice(words.judged)] for name in names[:judged]
        ]

    def files(self) -> Iterator[tuple[str, str | bytes]]:
        yield from self._inputs()
        self.running += sum(self.totals.values())
        words, header = self.words, list(self.words.headers[2:])
        rows = [*sorted(self.totals.items()), (words.running, self.running)]
        yield f"reference/{self.file}", ",".join(header) + "\n" + "".join(f"{n},{_money(v)}\n" for n, v in rows)
        if self.points:
            yield f"reference/{self.memo}", "".join(f"- {expected}\n" for _, expected in self.points)
        ask = words.ask.format(folder=f"records-{self.number}", file=self.file, running=words.running)
        carry = words.carry.format(file=self.last) if self.number > 1 else ""
        yield "brief.md", "\n\n".join([*(words.prose(8, self.chance) for _ in range(3)), f"{ask} {carry}"]) + "\n"
        yield "level.yaml", self._spec()
        yield "rubric.yaml", self._rubric(rows)
        names = {"number": self.number, "file": self.file, "last": self.last, "running": words.running}
        yield "solve.py", _SOLVE.format(header=header, **names)

    def _inputs(self) -> Iterator[tuple[str, str | bytes]]:
        words, chance, items = self.words, self.chance, list(self.totals)
        people = words.people.split()
        for index in range(self.shape.inputs):
            stem = f"inputs/records-{self.number}/{index + 1:03}"
            if 0 < index <= self.shape.workbooks:
                yield f"{stem}.xlsx", workbook_bytes(30, chance)
            elif index % 10 == 8:
                yield f"{stem}.txt", words.prose(8, chance) + "\n"
            elif index % 10 == 9:
                stock = {name: chance.randrange(900) for name in chance.sample(items, min(len(items), 12))}
                yield f"{stem}.json", json.dumps(stock, ensure_ascii=False, indent=2)
            else:
                lines = [",".join(words.headers)]
                # The first list has every item twice, so that no total is just one of the lines.
                for item in items * 2 if index == 0 else chance.choices(items, k=12):
                    cents = chance.randrange(500, 400_000)
                    self.totals[item] += cents
                    lines.append(f"R{chance.randrange(10**6):06},{chance.choice(people)},{item},{_money(cents)}")
                yield f"{stem}.csv", "\n".join(lines) + "\n"

    def _spec(self) -> str:
        names = ", ".join([self.file, self.memo] if self.points else [self.file])
        link = f"reuses:\n  - from: {self.number - 1}\n    kind: data\n    what: {self.words.running}\n"
        link += f"    files: [{self.last}]\n"
        return f"title: {self.words.prose(1, self.chance)}\ndeliverables: [{names}]\n" + link * (self.number > 1)

    def _rubric(self, rows: list[tuple[str, int]]) -> str:
        words, (item, amount) = self.words, self.words.headers[2:]
        text = f"sections:\n  - title: {amount}\n    criteria:\n"
        for index, (name, cents) in enumerate(rows, 1):
            text += (
                f"      - id: total-{index}\n"
                f"        target: {words.fill(self.chance.choice(words.targets), self.chance, name=name)}\n"
                f"        expected: {_money(cents, ',')}\n"
                f"        evidence: {{file: {self.file}, row: {{{item}: {name}}}, column: {amount}}}\n"
                "        check: number\n        decimals: 2\n"
            )
        text += f"  - title: {self.memo}\n    criteria:\n" * bool(self.points)
        for index, (target, expected) in enumerate(self.points, 1):
            text += f"      - id: memo-{index}\n        target: {target}\n        expected: {expected}\n"
            text += f"        evidence: {self.memo}\n"
        return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--ladders", type=int, default=1)
    parser.add_argument("--judged", type=float, default=0.0, help="the share of criteria that need a model")
    parser.add_argument("--heavy", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if args.heavy:
        generate_heavy(args.folder, seed=args.seed)
    else:
        generate_workspace(args.folder, args.ladders, seed=args.seed, shape=Shape(judged=args.judged))


if __name__ == "__main__":
    main()
