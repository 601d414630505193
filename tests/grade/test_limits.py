"""A hostile or oversized submission ends in a verdict with a reason. benchmarks/grade.py measures time and memory."""

import os
import sqlite3
import sys
import zipfile
from contextlib import closing

import pytest

from studio.evidence import limits
from studio.evidence.folder import Folder
from studio.grade.level import grade_level
from tests.support.documents import one_level, repacked, xlsx
from tests.support.ladders import write_files
from tests.support.needs import need


def grade(tmp_path, name, prepare):
    criterion = f"check: number, expected: 5, evidence: {{file: {name}, label: Total}}"
    work = write_files(tmp_path / "work", {"real.csv": "Total,5"})
    prepare(work / name)
    return grade_level(one_level(tmp_path / "ladder", criterion), 1, Folder.at(work)).criteria[0]


def huge(path):
    with path.open("wb") as stream:
        stream.truncate(2 * 2**30)


def bomb(path):
    """Only the stated size matters: no more than that is ever unpacked."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", b"0" * 10**6)
        archive.infolist()[0].file_size = 4 * 10**9


def far_corner(sheet):
    sheet["XFD1048576"] = 1


def writing(content):
    return lambda path: write_files(path.parent, {path.name: content() if callable(content) else content})


@pytest.mark.parametrize(
    ("name", "prepare", "reason"),
    [
        ("a.csv", huge, "it is 2,048 MB, and the limit is 32 MB"),
        ("a.xlsx", huge, "the limit is 256 MB"),
        ("a.xlsx", bomb, "unpacked"),
        ("a.docx", bomb, "unpacked"),
        ("a.zip", bomb, "unpacked"),
        ("a.xlsx", writing(lambda: xlsx([["Total", 5]], edit=far_corner)), "cells"),
        ("a.csv", writing("," * 3_000_000), "cells"),
        ("a.json", writing("[" * 100_000), "nested"),
        ("a.json", writing("9" * 100_000), "digits"),
        ("a.yaml", writing("[" * 500), "nesting"),
        ("a.xml", writing("<a>" * 5000 + "</a>" * 5000), "nested"),
    ],
)
def test_past_a_limit_is_unmet(tmp_path, name, prepare, reason):
    graded = grade(tmp_path, name, prepare)
    assert (graded.verdict, "past the limits" in graded.reason, reason in graded.reason) == ("unmet", True, True)


def test_aliases_cannot_multiply(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "CELLS", 30_000)
    text = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 12))
    assert "aliases" in grade(tmp_path, "a.yaml", writing(text)).reason


def test_a_formula_cannot_exhaust_memory(tmp_path):
    need(sys.platform == "linux", "only Linux caps a process's memory")
    rows = [["Total", 5], ["x" * 30_000], *([f"=A{n}&A{n}"] for n in range(2, 40))]
    assert grade(tmp_path, "a.xlsx", writing(xlsx(rows))).verdict in ("unmet", "met")


def test_a_sheet_cannot_declare_entities(tmp_path):
    book = repacked(xlsx([["Total", 5]]), "xl/worksheets/sheet1.xml", lambda xml: b"<!DOCTYPE w []>" + xml)
    assert "entities" in grade(tmp_path, "a.xlsx", writing(book)).reason


@pytest.mark.parametrize(
    ("prepare", "verdict", "reason"),
    [
        (lambda path: os.mkfifo(path), "unmet", "a special file"),
        (
            lambda path: path.symlink_to(write_files(path.parent.parent, {"key.csv": "Total,5"}) / "key.csv"),
            "unmet",
            "leads out",
        ),
        (lambda path: path.symlink_to("a.csv"), "unmet", "a link"),
        (lambda path: write_files(path, {"inner.csv": "Total,5"}), "unmet", "a folder"),
        (lambda path: path.symlink_to("real.csv"), "met", "Found '5'"),
    ],
)
def test_pipes_and_links(tmp_path, prepare, verdict, reason):
    need(os.name == "posix", "needs links and pipes")
    graded = grade(tmp_path, "a.csv", prepare)
    assert (graded.verdict, reason in graded.reason) == (verdict, True)


def test_a_linked_folder_cannot_lead_out(tmp_path):
    need(os.name == "posix", "needs links")
    outside = write_files(tmp_path / "outside", {"a.csv": "Total,5"})
    assert "leads out" in grade(tmp_path, "out/a.csv", lambda path: path.parent.symlink_to(outside)).reason


def test_a_runaway_pattern_is_the_checks_fault(expect, monkeypatch):
    monkeypatch.setattr(limits, "PATTERN_SECONDS", 0.1)
    grade = expect("author", "check: pattern, expected: '^(a|aa)+$', evidence: a.txt", {"a.txt": "a" * 80 + "!"})
    assert "ran for more than" in grade.reason


def test_a_runaway_query_is_the_fault_of_whoever_wrote_the_loop(expect, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "QUERY_SECONDS", 0.1)
    endless = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT max(n) AS n FROM r"
    files = {}
    for kind, script in (("table", "CREATE TABLE t AS SELECT 5 AS n"), ("view", f"CREATE VIEW t AS {endless}")):
        with closing(sqlite3.connect(tmp_path / kind)) as connection:
            connection.executescript(script)
        files[kind] = {"a.db": (tmp_path / kind).read_bytes()}
    criterion = "check: number, expected: 5, evidence: {file: a.db, query: 'SQL'}"
    grade = expect("unmet", criterion.replace("SQL", "SELECT n FROM t"), files["view"], reference=files["table"])
    assert "ran for more than" in grade.reason
    expect("author", criterion.replace("SQL", endless), files["table"], reference=files["table"])
