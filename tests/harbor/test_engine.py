"""Runs through Harbor's Podman back end."""

import subprocess

import pytest

from studio.run.storage.folder import RunFolder, read_run
from tests.support.harbor import desk_ladder, verdicts
from tests.support.ladders import EXAMPLES
from tests.support.runs import SOLVE, word_ladder
from tests.support.sandboxes import IMAGE, use_sandbox

AGENT = """
if [ $STUDIO_LEVEL = 1 ]; then
  cp input-1.txt answer-1.txt; ln -s answer-1.txt done-1.txt; ln -s /etc/passwd leak
  echo remembered > ~/note; echo x > /tmp/left; sleep 999 &
elif [ $STUDIO_ATTEMPT = 1 ]; then
  cp input-2.txt answer-2.txt; rm input-1.txt; head -c 400000 /dev/urandom > big.bin
  cat ~/note; ls /tmp; ls /ladder 2>/dev/null
  for each in /proc/[0-9]*; do [ -O $each ] && grep -x sleep $each/comm; done 2>/dev/null
  tail -n +3 /proc/net/dev | cut -d: -f1 | tr -d ' '
else
  app desk create_notes body=filed >/dev/null; wc -c < big.bin > done-2.txt; cat done-2.txt
fi
"""


def both_ways(studio, tmp_path, monkeypatch, *arguments):
    """The same run on this machine and through Harbor."""
    assert studio("run", *arguments, "--out", tmp_path / "here").status == 0
    use_sandbox("podman", monkeypatch)
    monkeypatch.setenv("STUDIO_SANDBOX", "bubblewrap")
    ran = studio("run", *arguments, "--out", tmp_path / "there", "--harbor", "podman")
    assert ran.status == 0, ran.out + ran.err
    return read_run(tmp_path / "here"), read_run(tmp_path / "there")


def test_a_run_through_harbor_gives_the_same_verdicts(studio, harbor, bubblewrap, tmp_path, monkeypatch):
    ladder = desk_ladder(tmp_path / "desk")
    here, there = both_ways(
        studio, tmp_path, monkeypatch, ladder, "--agent", "command", "--command", AGENT, "--trial", 2
    )
    assert verdicts(there) == verdicts(here)
    assert there.environment == f"harbor podman {IMAGE}"
    for run in (here, there):
        told = [(each.outcome().value, each.turns[0].message) for each in run.climbs[0].attempts]
        assert told == [("pass", ""), ("fail", "remembered\nlo"), ("pass", "400000")]
    last = RunFolder(tmp_path / "there").evidence(there.climbs[0].attempts[-1].state)
    assert "input-1.txt" not in last.tree and "leak" not in last.tree
    left = subprocess.run(["podman", "ps", "-a", "--format", "{{.Labels}}"], capture_output=True, text=True)
    assert str(tmp_path) not in left.stdout


@pytest.mark.slow
@pytest.mark.timeout(1200)
def test_the_finance_example_gets_the_same_verdicts(studio, harbor, bubblewrap, tmp_path, monkeypatch):
    here, there = both_ways(studio, tmp_path, monkeypatch, EXAMPLES / "month-end-close", "--agent", "solve")
    assert verdicts(there) == verdicts(here)
    assert [each.outcome().value for each in there.climbs[0].attempts] == ["pass"] * 5


@pytest.mark.slow
def test_time_and_memory_controls_hold_there(studio, harbor, bubblewrap, tmp_path, monkeypatch):
    agent = f"ls ~; touch ~/note; {SOLVE}; sleep 999"
    options = ["--agent", "command", "--command", agent, "--minutes", 0.05, "--memory", "level"]
    for run in both_ways(studio, tmp_path, monkeypatch, word_ladder(tmp_path / "a", levels=2), *options):
        turns = [
            (each.outcome().value, each.turns[0].stopped, each.turns[0].message) for each in run.climbs[0].attempts
        ]
        assert turns == [("pass", "time", "The command was stopped at the limit on time.")] * 2


def test_a_back_end_that_cannot_start_pauses_the_climb(studio, harbor, tmp_path, monkeypatch):
    (tmp_path / "broken.py").write_text(
        "from harbor.environments.base import BaseEnvironment\n"
        "class Broken(BaseEnvironment):\n"
        "    type = staticmethod(lambda: 'broken')\n"
        "    _validate_definition = start = stop = exec = lambda *a, **k: None\n"
        "    upload_file = upload_dir = download_file = download_dir = start\n",
        encoding="utf-8",
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    ladder = word_ladder(tmp_path / "a")
    assert studio("run", ladder, "--agent", "solve", "--harbor", "broken:Broken", "--out", tmp_path / "run").status == 3
    (climb,) = read_run(tmp_path / "run").climbs
    assert "'no-network' is not supported" in climb.halted and not climb.attempts


@pytest.mark.parametrize(
    ("options", "says"),
    [
        (["--agent", "solve", "--harbor", "nowhere"], "There is no back end 'nowhere'"),
        (["--agent", "solve", "--harbor", "podman", "--harbor-option", "x"], "not NAME=VALUE"),
        (["--agent", "solve", "--programs", "."], "--programs goes with a harness"),
        (["--agent", "codex"], "Say which model"),
        (["--agent", "codex", "--model", "anthropic/x"], "speaks only OpenAI's Responses API"),
        (["--agent", "codex", "--model", "openai/x", "--programs", "nothing"], "There is no nothing/bin/codex"),
    ],
)
def test_what_cannot_work_is_refused_before_the_run(studio, harbor, bubblewrap, tmp_path, options, says):
    ran = studio("run", word_ladder(tmp_path / "a"), *options, "--out", tmp_path / "run")
    assert ran.status and says in ran.err
    assert not (tmp_path / "run").exists()


def test_without_harbor_it_says_how_to_install_it(studio, tmp_path, monkeypatch):
    monkeypatch.setattr("studio.harbor.link.find_spec", lambda name: None)
    monkeypatch.setenv("PATH", str(tmp_path))
    ran = studio(
        "run", word_ladder(tmp_path / "a"), "--agent", "solve", "--harbor", "podman", "--out", tmp_path / "run"
    )
    assert ran.status == 3 and "uv tool install" in ran.err
