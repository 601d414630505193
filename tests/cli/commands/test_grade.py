"""`studio grade`."""

import subprocess
import sys

import pytest

from tests.support.documents import one_level
from tests.support.ladders import small_ladder, write_files


@pytest.fixture
def ladder(tmp_path):
    return small_ladder(tmp_path / "stall", levels=2)


def test_pass_and_fail(studio, ladder, tmp_path):
    passed = studio("grade", ladder, "--level", 1, ladder / "level-1/reference")
    assert (passed.status, passed.out.splitlines()[-1]) == (0, "Level 1: pass. 2 of 2 criteria met.")
    work = write_files(tmp_path / "work", {"week-1.csv": "Item,Amount\nWeek total,\x1b[2J3\nRunning total,3600\n"})
    failed = studio("grade", ladder, "--level", 1, work, "--json")
    assert (failed.status, failed.json["outcome"], failed.json["failed_sections"]) == (1, "fail", ["Totals"])
    assert [(each["id"], each["verdict"]) for each in failed.json["criteria"]] == [
        ("week-total", "unmet"),
        ("running-total", "met"),
    ]
    assert "\x1b" not in studio("grade", ladder, "--level", 1, work).out


def test_ungraded_says_what_it_waits_for(studio, tmp_path):
    one_level(tmp_path / "memo", "expected: Names the cause, evidence: m.md", reference={"m.md": "Paid twice."})
    ran = studio("grade", tmp_path / "memo", "--level", 1, tmp_path / "memo/level-1/reference")
    assert (ran.status, ran.out.splitlines()[-1]) == (3, "1 waits for a judge: grade again with --judge MODEL.")


def test_a_runs_snapshot(studio, ladder, tmp_path):
    for agent in ("reference", "idle"):
        assert studio("run", ladder, "--agent", agent, "--out", tmp_path / agent).status == 0
    assert studio("grade", ladder, "--level", 2, tmp_path / "reference").status == 0
    assert studio("grade", ladder, "--level", 1, tmp_path / "idle").status == 1
    unreached = studio("grade", ladder, "--level", 2, tmp_path / "idle")
    assert (unreached.status, "no attempt at level 2" in unreached.err) == (2, True)


def test_apps_are_graded_from_recorded_calls(studio, tmp_path):
    files = {
        "apps/desk/app.yaml": "format: 1\n",
        "apps/desk/tickets.csv": "id,status\n1,open\n",
        "none.yaml": "calls: []",
        "done.yaml": "calls: [{app: desk, operation: update_tickets, arguments: {id: 1, status: done}}]",
    }
    criterion = "check: text, expected: done, evidence: {app: desk, query: SELECT status FROM tickets}"
    folder = one_level(tmp_path / "desk", criterion, files=files).path
    grade = ("grade", folder, "--level", 1, folder / "level-1")
    assert [studio(*grade, "--calls", folder / name).status for name in ("done.yaml", "none.yaml")] == [0, 1]
    without = studio(*grade)
    assert (without.status, "--calls" in without.err) == (3, True)


def test_wrong_usage(studio, ladder, tmp_path):
    assert "has no level 9" in studio("grade", ladder, "--level", 9, tmp_path).err
    assert "is not a folder" in studio("grade", ladder, "--level", 1, tmp_path / "none").err
    rubric = ladder / "level-1/rubric.yaml"
    rubric.write_text(rubric.read_text("utf-8").replace("check:", "chek:"), "utf-8")
    broken = studio("grade", ladder, "--level", 1, ladder / "level-1/reference")
    assert (broken.status, "rubric.yaml" in broken.err) == (2, True)


def test_typed_grading_of_csv_loads_no_heavy_library(ladder):
    script = "import sys; from studio.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    argv = [sys.executable, "-c", script, "grade", ladder, "--level", "1", ladder / "level-1/reference"]
    loaded = set(subprocess.run(argv, capture_output=True, encoding="utf-8", check=True).stdout.split())
    assert "studio.grade.level" in loaded
    assert not loaded & {
        "litellm",
        "openpyxl",
        "regex",
        "chardet",
        "sqlite3",
        "studio.sandbox.find",
        "studio.run.storage.folder",
    }
