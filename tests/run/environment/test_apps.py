"""Apps in a run: their state lasts, is frozen with each attempt, and is reached only through calls."""

import json

import pytest

from studio.run.results.score import completion
from studio.run.storage.folder import read_run
from tests.support.ladders import write_files
from tests.support.model_server import call, say
from tests.support.runs import HUMAN, SOLVE, Scripted, rubric, word_ladder

CREATE = "create_notes"


@pytest.fixture
def ladder(tmp_path):
    """Each level adds one note. Level 2 also brings one of its own."""
    files = {"apps/desk/notes.csv": "id,text\n1,seeded\n", "level-2/apps/desk/notes.csv": "id,text\n100,arrived\n"}
    for n, rows in ((1, 2), (2, 4), (3, 5)):
        evidence = "{app: desk, query: 'SELECT count(*) FROM notes'}"
        files[f"level-{n}/rubric.yaml"] = rubric(
            n, f"{{id: n, target: T, expected: {rows}, evidence: {evidence}, check: number}}"
        )
        files[f"level-{n}/calls.yaml"] = f"calls: [{{app: desk, operation: {CREATE}, arguments: {{text: mine}}}}]\n"
    return word_ladder(tmp_path / "a", files=files)


@pytest.mark.parametrize("first", [1, 3])
def test_the_reference_replays_its_calls_in_fresh_apps_from_any_level(studio, ladder, out, first):
    ran = studio("run", ladder, "--agent", "reference", "--from-level", first, "--repeats", 2, "--out", out, "--json")
    assert ran.json["completion"] == 1


def test_apps_are_restored_on_resume(studio, ladder, out):
    path = ladder / "level-2/rubric.yaml"
    path.write_text(f"{path.read_text()}      - {HUMAN}\n")
    agent = Scripted()
    agent.sit([ladder], out)
    assert "Apps:\n- desk" in agent.tasks[0].prompt
    studio("queue", out, "a/2/tone", "--met", "-m", "Fine")
    assert completion(agent.resume(out)) == (1, 1)


def test_a_command_calls_apps_and_cannot_find_their_databases(sandbox, studio, ladder, out):
    text = f"{SOLVE}; app desk {CREATE} text=mine >/dev/null; find /work /home /tmp /studio/bin -name 'desk*'"
    assert (
        studio("run", ladder, "--agent", "command", "--command", text, "--out", out, "--json").json["completion"] == 1
    )
    assert [attempt.turns[0].message for attempt in read_run(out).climbs[0].attempts] == [""] * 3


def test_mcp_is_served_inside_the_sandbox(bubblewrap, studio, ladder, out):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    lines = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
    ]
    write_files(
        ladder, {"level-1/inputs/mcp": "".join(json.dumps({"jsonrpc": "2.0", **line}) + "\n" for line in lines)}
    )
    text = "(cat mcp; until [ -s tools ]; do sleep 0.05; done) | app --mcp | (grep -m1 inputSchema > tools); cat tools"
    studio("run", ladder, "--agent", "command", "--command", text, "--out", out)
    assert CREATE in read_run(out).climbs[0].attempts[0].turns[0].message


def test_the_built_in_agent_has_a_tool_for_apps(bubblewrap, studio, ladder, out, model_server):
    model_server.script = [
        call("app", app="desk"),
        call("app", app="desk", operation="nothing"),
        call("app", app="desk", operation=CREATE, arguments={"text": "mine"}),
        say("Done."),
    ]
    studio("run", ladder, "--agent", "openai/scripted", "--out", out)
    assert CREATE in model_server.requests[1].last and model_server.requests[2].last.startswith("Error: desk has no")
    assert read_run(out).climbs[0].attempts[0].grade().criteria[-1].verdict == "met"


def test_a_broken_app_is_refused_before_anything_runs(studio, ladder, out):
    write_files(ladder, {"apps/desk/app.yaml": "tabels: {}\n"})
    ran = studio("run", ladder, "--agent", "idle", "--out", out)
    assert ran.status == 2 and "apps/desk/app.yaml" in ran.err and not out.exists()
