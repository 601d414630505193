"""The checks `exists`, `absent`, `unchanged` and `formula`."""

import pytest

from tests.support.documents import docx, png, xlsx, zipped

TICKETS = {"a.csv": "Id,Status,Owner\n1,open,\n2,closed,Ana\n"}


@pytest.mark.parametrize(
    ("evidence", "files", "exists", "absent"),
    [
        ("a.csv", TICKETS, "met", "unmet"),
        ("a.csv", {}, "unmet", "met"),
        ("a.csv", {"a.csv": ""}, "unmet", "unmet"),
        ("'*.csv'", TICKETS, "met", "unmet"),
        ("'*.csv'", {**TICKETS, "b.csv": "x"}, "unmet", "unmet"),
        ("out", {"out/a.txt": "x"}, "met", "unmet"),
        ("a.xlsx", {"a.xlsx": "not a workbook"}, "unmet", "unmet"),
        ("a.png", {"a.png": png()}, "met", "unmet"),
        ("a.png", {"a.png": png()[:50]}, "unmet", "unmet"),
        ("a.dwg", {"a.dwg": b"AC1032\0\0"}, "met", "unmet"),
        ("a.zip/b.txt", {"a.zip": zipped({"b.txt": "x"})}, "met", "unmet"),
        ("a.zip/b.txt", {"a.zip": zipped({"c.txt": "x"})}, "unmet", "met"),
        ("{file: a.csv, row: {Id: 1}}", TICKETS, "met", "unmet"),
        ("{file: a.csv, row: {Id: 3}}", TICKETS, "unmet", "met"),
        ("{file: a.csv, row: {Id: 3}}", {}, "unmet", "unmet"),
        ("{file: a.csv, row: {Number: 1}}", TICKETS, "unmet", "unmet"),
        ("{file: a.csv, row: {Id: 1}}", {"a.csv": "Id,N\n1,1\n1,2"}, "unmet", "unmet"),
        ("{file: a.csv, row: {Id: 1}, column: Owner}", TICKETS, "unmet", "met"),
        ("{file: a.csv, where: {Status: held}, take: count}", TICKETS, "unmet", "met"),
        ("{file: a.csv, column: Password}", TICKETS, "unmet", "met"),
        ("{file: a.csv, column: Password}", {}, "unmet", "unmet"),
        ("{file: a.csv, query: 'SELECT Id FROM a WHERE Owner IS NULL'}", TICKETS, "met", "unmet"),
        ("{file: a.csv, query: 'SELECT Id FROM a WHERE Id > 2'}", TICKETS, "unmet", "met"),
        ("{file: a.csv, label: Net}", {"a.csv": "Net,\nGross,5"}, "unmet", "met"),
        ("{file: a.csv, label: Net}", {"a.csv": "Net,NaN"}, "unmet", "met"),
        ("{file: a.xlsx, sheet: Draft}", {"a.xlsx": xlsx([["x"]])}, "unmet", "met"),
        ("{file: a.xlsx, sheet: Draft, label: Net}", {"a.xlsx": xlsx([["x"]])}, "unmet", "unmet"),
        ("{file: m.md, section: Risks}", {"m.md": "# Risks\n# Plan\nGo."}, "unmet", "met"),
        ("{file: a.json, key: n}", {"a.json": '{"n": 0}'}, "met", "unmet"),
        ("{file: a.json, where: {Id: 1}}", {"a.json": "[]"}, "unmet", "met"),
    ],
)
def test_exists_and_absent(expect, evidence, files, exists, absent):
    expect(exists, f"check: exists, expected: x, evidence: {evidence}", files)
    expect(absent, f"check: absent, expected: x, evidence: {evidence}", files)


def test_a_file_that_is_meant_to_be_empty_exists(expect):
    files = {"pkg/__init__.py": ""}
    expect("met", "check: exists, expected: x, evidence: pkg/__init__.py", files, reference=files)


BOOK = [["Name", "Amount"], ["Ana", 1200.5], ["Bo", "=B2*2"]]


@pytest.mark.parametrize(
    ("name", "before", "after", "verdict"),
    [
        ("a.csv", "Name,Amount\nZoë,1200.50\n", '"Name";"Amount"\r\n"Zoë";"1.200,50"\r\n\r\n'.encode("utf-16"), "met"),
        ("a.csv", "Name,Amount\nAna,1\n", "Name,Amount\nANA,1\n", "unmet"),
        ("a.csv", "Name,Amount\nAna,1\n", "Name,Amount\nAna,1\nBo,2\n", "unmet"),
        ("a.csv", "Name,Amount\nAna,1\nBo,2\n", "Name,Amount\nAna,1\n", "unmet"),
        ("a.csv", "Name,Code\nAna,007\n", "Name,Code\nAna,7\n", "unmet"),
        ("a.csv", "A,B\n1,\n", "A,B\n,1\n", "unmet"),
        ("a.csv", "A\n0.12345678901234\n", "A\n0.12345678901299\n", "unmet"),
        ("a.csv", "A\n$5\n", "A\n€5\n", "unmet"),
        ("a.json", '{"a": 1, "b": [2]}', '{\n "b": [2],\n "a": 1\n}', "met"),
        ("a.json", '{"a": 1, "b": []}', '{"a": 1}', "unmet"),
        ("a.json", '{"a": 1}', '{"a": "1"}', "unmet"),
        ("a.py", "if x:\n  y\nz\n", "if x:\r\n  y\r\nz", "met"),
        ("a.py", "if x:\n  y\nz\n", "if x:\n  y\n  z\n", "unmet"),
        ("a.bin", b"\0\1", b"\0\2", "unmet"),
        ("a.png", png(), png((41, 20)), "unmet"),
        ("a.zip", zipped({"a.txt": "1", "b.txt": "2"}), zipped({"b.txt": "2", "a.txt": "1"}), "met"),
        ("a.zip", zipped({"a.txt": "1"}), zipped({"a.txt": "2"}), "unmet"),
        (
            "a.xlsx",
            lambda: xlsx(BOOK),
            lambda: xlsx(BOOK, edit=lambda sheet: setattr(sheet, "freeze_panes", "A2")),
            "met",
        ),
        ("a.xlsx", lambda: xlsx(BOOK), lambda: xlsx([*BOOK[:2], ["Bo", 2401]]), "unmet"),
        ("a.docx", lambda: docx("Terms"), lambda: docx("Terms", "More"), "unmet"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 8 else "",
)
def test_unchanged_is_about_content(expect, name, before, after, verdict):
    before, after = (each() if callable(each) else each for each in (before, after))
    expect(verdict, f"check: unchanged, expected: x, evidence: {name}", {name: after}, inputs={name: before})


def test_unchanged_parts_and_folders(expect):
    inputs = {"a.xlsx": xlsx(BOOK), "raw/a.csv": "A\n1", "raw/b.csv": "Id,N\n1,5\n2,6\n"}

    def check(verdict, evidence, changes):
        files = {name: content for name, content in (inputs | changes).items() if content}
        expect(verdict, f"check: unchanged, expected: x, evidence: {evidence}", files, inputs=inputs)

    check("met", "{file: a.xlsx, sheet: Summary}", {"a.xlsx": xlsx(BOOK, New=[[1]])})
    check("unmet", "{file: a.xlsx, sheet: Summary}", {"a.xlsx": xlsx(BOOK[:2])})
    check("met", "{file: raw/b.csv, where: {Id: {not: 2}}}", {"raw/b.csv": "Id,N\n2,7\n1,5.00\n"})
    check("unmet", "{file: raw/b.csv, where: {Id: {not: 2}}}", {"raw/b.csv": "Id,N\n1,4\n2,6\n"})
    check("met", "raw", {})
    check("unmet", "'raw/*.csv'", {"raw/a.csv": None})
    check("author", "never.csv", {"never.csv": "x"})


@pytest.mark.parametrize(
    ("content", "verdict"),
    [
        *[(each, "met") for each in ("=SUM(B1:B2)", "=Summary!$B$1+2", "=SUM(1:2)", "=MYSTERY(B1)")],
        *[
            (each, "unmet")
            for each in (3, "=3", "=1+2", "=SUM(1,2)", '=VALUE("3")', '=LEN("B1 ")', "=3E0", "=B1/0", None)
        ],
    ],
)
def test_formula_means_calculated_from_other_cells(expect, content, verdict):
    files = {"a.xlsx": xlsx([["A", 1], ["B", 2], ["Total", content]])}
    expect(verdict, "check: formula, expected: x, evidence: {file: a.xlsx, label: Total}", files)


def test_formula_on_a_column_and_on_a_sheet(expect):
    files = {"a.xlsx": xlsx([["N", "Twice"], [1, "=A2*2"], [2, 4]])}
    expect("unmet", "check: formula, expected: x, evidence: {file: a.xlsx, column: Twice}", files)
    expect("met", "check: formula, expected: x, evidence: a.xlsx", files)
    expect("unmet", "check: formula, expected: x, evidence: a.xlsx", {"a.xlsx": xlsx([[1]])})
