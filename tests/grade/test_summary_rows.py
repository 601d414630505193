"""Rows that head or sum up a table's records do not fail a right answer, and do not hide a wrong one."""

import pytest

from tests.support.documents import xlsx

HEADER, NORTH, SOUTH, EAST = ["Region", "Net", "Owner"], ["North", 10, "Ana"], ["South", 30, "Bo"], ["East", 80, "Cy"]
ALL = [NORTH, SOUTH, EAST]


@pytest.mark.parametrize(
    ("rows", "verdict"),
    [
        ([["Home"], NORTH, SOUTH, ["Subtotal", 40], ["Export"], EAST, ["Subtotal", 80], ["Total", 120]], "met"),
        ([["Home"], NORTH, SOUTH, ["Total home", 40], ["Export"], EAST, ["Total export", 80]], "met"),
        ([*ALL, ["Average", 40]], "met"),
        ([*ALL, ["Total", 120], ["平均", 40]], "met"),
        ([*ALL, ["All regions", 120]], "met"),
        ([*ALL, [], ["Check", 0]], "met"),
        ([["West"], *ALL, ["Total", 120]], "unmet"),
        ([NORTH, ["West"], SOUTH, EAST, ["Subtotal", 120]], "unmet"),
        ([*ALL, ["Average", 41]], "unmet"),
        ([*ALL, ["All Saints", 7]], "unmet"),
        ([*ALL, [], ["West", 7]], "unmet"),
        ([NORTH, SOUTH, ["Average", 20, "Di"], EAST], "unmet"),
    ],
)
def test_only_records_are_a_columns_values(expect, rows, verdict):
    criterion = "check: set, expected: [North, South, East], evidence: {file: a.xlsx, column: Region}"
    expect(verdict, criterion, {"a.xlsx": xlsx([HEADER, *rows])})
