"""Ctrl-C while a model is slow to reply: the command ends at once and cleanly, and what was paid for is kept."""

import signal
import subprocess
import sys
import threading
import time

import pytest

from tests.support.auditor import auditor, role
from tests.support.judging import MEMO, always, ids_in, memo_ladder
from tests.support.ladders import small_ladder, write_files
from tests.support.model_server import MODEL, hang

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")


@pytest.fixture
def interrupt(model_server, home):
    """Runs a command whose `slow` requests are never answered, and interrupts it once `kept` results are cached."""

    def run(words, script, slow, kept):
        waiting = threading.Event()
        model_server.script = lambda request: waiting.set() or hang() if slow(request) else script(request)
        command = [sys.executable, "-m", "studio", *map(str, words)]
        with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
            while not waiting.is_set() or sum(path.is_file() for path in home.rglob("[0-9a-f]" * 64)) < kept:
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.02)
            process.send_signal(signal.SIGINT)
            said = process.stderr.read()
        assert process.returncode == 3 and "Stopped before the end." in said and "Traceback" not in said
        model_server.script = script
        model_server.requests.clear()

    return run


def test_an_audit_keeps_its_blind_solve(interrupt, studio, model_server, tmp_path):
    words = "audit", small_ladder(tmp_path / "stall", levels=1), "--model", MODEL
    interrupt(words, auditor(), lambda request: role(request) == "auditor", kept=1)
    assert studio(*words).status == 0 and list(map(role, model_server.requests)) == ["auditor"]


def test_a_grade_keeps_the_verdicts_that_came(interrupt, studio, model_server, tmp_path):
    late = {"id": "late", "evidence": "note.md"}
    folder = memo_ladder(tmp_path / "gap", {}, late, deliverables=["memo.md", "note.md"])
    answer = write_files(tmp_path / "answer", {"memo.md": MEMO, "note.md": MEMO})
    words = "grade", folder, "--level", 1, answer, "--judge", MODEL
    interrupt(words, always(), lambda request: ids_in(request) == ["late"], kept=1)
    assert studio(*words).status == 0 and list(map(ids_in, model_server.requests)) == [["late"]]


def test_a_calibration_stops(interrupt, tmp_path):
    write_files(tmp_path / "answer", {"memo.md": MEMO})
    rows = f"ladder,level,criterion,submission,verdict\n{memo_ladder(tmp_path / 'gap')},1,cause,answer,met\n"
    labels = write_files(tmp_path, {"labels.csv": rows}) / "labels.csv"
    interrupt(["calibrate", labels, "--judge", MODEL], always(), lambda request: True, kept=0)
