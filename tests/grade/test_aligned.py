"""A table in a text file may be lined up with spaces. A line that fits no columns is never guessed at."""

import pytest

CRITERIA = [
    "check: number, expected: 1200.5, evidence: {file: a.txt, row: {Account: '1010'}, column: Balance}",
    "check: number, expected: 900.5, evidence: {file: a.txt, column: Balance, take: sum}",
    "check: number, expected: 2, evidence: {file: a.txt, take: count}",
    "check: table, by: Account, expected: x, evidence: a.txt",
]
REFERENCE = {"a.txt": "Account\tName\tBalance\n1010\tPetty cash\t1200.5\n4010\t\t-300\n"}
SAVED = {
    "left": "Account  Name        Balance\n1010     Petty cash  1,200.50\n4010                 -300\n",
    "right": "Account        Name   Balance\n   1010  Petty cash  1,200.50\n   4010                  -300\n",
    "ruled": "Ledger\n\nAccount  Name         Balance\n-------  ----------  --------\n1010     Petty cash  1,200.50\n"
    "4010                     -300\n=============================\nTotal                  900.50\n\nSource: books\n",
    "indexed": "   Account        Name  Balance\n0     1010  Petty cash   1200.5\n1     4010                 -300\n",
    "spaced": "Account  Name        Balance\n\n1010     Petty cash  1,200.50\n\n4010                 -300\n",
}


@pytest.mark.parametrize("way", SAVED)
def test_columns_lined_up_with_spaces(expect, way):
    for criterion in CRITERIA:
        expect("met", criterion, {"a.txt": SAVED[way]}, reference=REFERENCE)
    for criterion in (CRITERIA[1], CRITERIA[3]):
        expect("unmet", criterion, {"a.txt": SAVED[way].replace("-300", " 300")}, reference=REFERENCE)


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("Bo           7", "met"),
        ("Bo    7", "unmet"),
        ("张三         7", "met"),
        ("Bobby 9      7", "met"),
        ("Bo                     7", "person"),
    ],
)
def test_a_value_belongs_to_the_column_that_it_stands_in(expect, line, verdict):
    criterion = "check: number, expected: 8, evidence: {file: a.txt, column: Credit, take: sum}"
    expect(verdict, criterion, {"a.txt": f"Name  Debit  Credit\nAna   5      1\n{line}\n"})


def test_a_table_is_taken_only_from_the_section_that_is_named(expect):
    files = {"a.txt": "# Plan\nId  N\nA   5\n\n# Actual\nId  N\nA   7\n"}
    for expected, verdict in ((7, "met"), (5, "unmet")):
        place = "file: a.txt, section: Actual, row: {Id: A}, column: N"
        expect(verdict, f"check: number, expected: {expected}, evidence: {{{place}}}", files)
