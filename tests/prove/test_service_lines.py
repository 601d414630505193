"""The service lines example keeps its promises, and its answers agree with one another."""

import csv
from collections import Counter

import openpyxl
import pytest

from studio.ladder.model import ReuseKind
from studio.ladder.read import read_ladder
from tests.support.ladders import EXAMPLES

LADDER = read_ladder(EXAMPLES / "service-lines")


def statuses(number):
    with LADDER.level(number).reference[f"inventory-2026-{3 * number:02}.csv"].open(encoding="utf-8") as stream:
        return {row["Premise"]: row["Status"] for row in csv.DictReader(stream)}


def test_it_is_small_labelled_mostly_exact_and_uses_every_kind_of_reuse():
    assert LADDER.meta.written_by == "model" and "model-written" in LADDER.meta.summary
    assert sum(path.stat().st_size for path in LADDER.path.rglob("*") if path.is_file()) < 10_000_000
    assert all(level.solve_script and sum(each.check.typed for each in level.criteria) > 25 for level in LADDER.levels)
    assert {link.kind for level in LADDER.levels for link in level.spec.reuses} == set(ReuseKind)


@pytest.mark.parametrize(("number", "month"), [(1, "March"), (2, "June"), (3, "September"), (4, "December")])
def test_the_councils_counts_are_the_inventorys(number, month):
    book = openpyxl.load_workbook(LADDER.level(number).reference[f"council-2026-{3 * number:02}.xlsx"])
    header, *rows = book["Summary"].iter_rows(max_row=5, values_only=True)
    assert {row[0]: row[header.index(month)] for row in rows} == Counter(statuses(number).values())


def test_each_correction_starts_from_what_was_filed_and_lasts():
    with LADDER.level(4).reference["corrections.csv"].open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream))
    filed, december = statuses(3), statuses(4)
    assert len(rows) == 11
    for row in rows:
        assert (filed[row["Premise"]], december[row["Premise"]]) == (row["Filed"], row["Should have been"])
