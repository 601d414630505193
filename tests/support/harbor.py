"""Harbor from .ci/install-peers, and a small ladder with an app and a command check."""

import os
import subprocess

import pytest

from tests.support.needs import need
from tests.support.runs import rubric, word_ladder
from tests.support.sandboxes import ROOT

PEERS = ROOT / ".tools" / "peers" / "bin"


@pytest.fixture
def harbor(monkeypatch):
    """Puts Harbor on the PATH, and runs `harbor ARGS…`."""
    need((PEERS / "harbor").exists(), "needs Harbor: run .ci/install-peers")
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{PEERS}")
    monkeypatch.setenv("HARBOR_TELEMETRY", "0")
    return lambda *args: subprocess.run([PEERS / "harbor", *map(str, args)], capture_output=True, text=True)


def desk_ladder(folder, files=None):
    """`word_ladder` with two levels. The second also wants a note added to an app."""
    noted = (
        "{id: noted, target: A note is added, expected: 1, check: number, "
        "evidence: {app: desk, query: \"SELECT count(*) FROM notes WHERE body = 'filed'\"}}"
    )
    more = {
        "apps/desk/notes.csv": "id,body\n1,first\n",
        "level-2/apps/desk/notes.csv": "id,body\n2,arrived-later\n",
        "level-2/calls.yaml": "calls: [{app: desk, operation: create_notes, arguments: {body: filed}}]\n",
        "level-2/solve.sh": "cp input-2.txt answer-2.txt; echo done > done-2.txt; app desk create_notes body=filed\n",
        "level-2/rubric.yaml": rubric(2, noted),
    }
    return word_ladder(folder, levels=2, files=more | (files or {}))


def verdicts(run):
    return [
        (climb.name, attempt.level, attempt.number, each.id, each.verdict.value)
        for climb in run.climbs
        for attempt in climb.attempts
        for each in attempt.grade().criteria
    ]
