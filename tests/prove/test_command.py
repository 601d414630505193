"""`studio prove`."""

import json
import subprocess
import sys

from studio.llm.usage import Price
from tests.support.judging import always, memo_ladder
from tests.support.ladders import small_ladder, write_files


def test_a_sound_ladder_exits_0_with_its_summary(studio, tmp_path):
    ran = studio("prove", small_ladder(tmp_path / "stall"), "--details")
    assert ran.status == 0 and "2 of 2" in ran.out and "✓ Doing nothing fails." in ran.out
    assert "data from level 1: untested" in ran.out


def test_an_error_exits_1_and_is_placed(studio, tmp_path):
    folder = small_ladder(tmp_path / "stall", levels=2)
    write_files(folder, {"level-2/reference/week-2.csv": "Item,Amount\nWeek total,1\nRunning total,8253\n"})
    ran = studio("prove", folder, "--json")
    first = ran.json["findings"][0]
    assert ran.status == 1
    assert [first[key] for key in ("rule", "level", "criterion", "file", "line")] == [
        "reference-fails",
        2,
        "week-total",
        "level-2/rubric.yaml",
        4,
    ]


def test_with_no_sandbox_it_says_how_to_get_one_and_lists_the_script(studio, tmp_path, monkeypatch):
    folder = small_ladder(tmp_path / "stall", levels=1, files={"level-1/solve.py": "raise SystemExit(1)"})
    monkeypatch.setenv("PATH", str(tmp_path))
    ran = studio("prove", folder)
    assert ran.status == 0 and "Install" in ran.err
    assert "? unproved (level 1): The solve script passes" in ran.out and "1 claim unproved" in ran.out


def test_a_budget_of_nothing_is_wrong_usage(studio, tmp_path):
    assert studio("prove", small_ladder(tmp_path / "stall"), "--judged-answers", 0).status == 2


def test_a_named_judge_is_asked_through_the_real_client_within_its_budget(studio, model_server, tmp_path):
    model_server.script = always(quote="invoice 2291")
    ran = studio("prove", memo_ladder(tmp_path / "gap"), "--judge", "openai/scripted", "--judged-answers", 1, "--json")
    proof = ran.json["proofs"][0]
    assert (ran.status, proof["judge"], len(model_server.requests)) == (0, "openai/scripted", 1)
    assert "The reference passes." in proof["levels"][0]["shown"] and "at most 1 answer" in ran.err


def test_one_spending_cap_holds_for_all_the_ladders(studio, model_server, tmp_path, monkeypatch):
    model_server.script = always(quote="invoice 2291")
    folders = [memo_ladder(tmp_path / id, {"target": f"The memo explains gap {id}"}) for id in ("one", "two")]
    # The first call is charged at 95 cents, which leaves no room for another.
    monkeypatch.setenv("STUDIO_SPENDING_CAP", "1")
    monkeypatch.setattr("studio.llm.budget.ASSUMED_PRICE", Price(0.0095, 0))
    ran = studio("prove", *folders, "--judge", "openai/scripted", "--judged-answers", 1, "--json")
    assert len(model_server.requests) == 1 and "spending cap" in ran.json["unproved"][-1]["why"]


def test_the_judge_is_asked_afresh_before_it_fails_the_reference(studio, model_server, tmp_path):
    met, unmet = always(quote="invoice 2291"), always("unmet", quote="invoice 2291")
    model_server.script = lambda request: (unmet if len(model_server.requests) == 1 else met)(request)
    words = "prove", memo_ladder(tmp_path / "gap"), "--judge", "openai/scripted", "--judged-answers", 1, "--json"
    for _ in range(2):
        ran = studio(*words)
        assert (ran.status, len(model_server.requests)) == (0, 2), "a second run must not be a second chance"
        assert "unsteady-judge" in [each["rule"] for each in ran.json["findings"]]


def test_many_ladders_get_the_same_proofs_in_several_processes_as_in_one(studio, tmp_path):
    folders = [small_ladder(tmp_path / f"stall-{n}", levels=1) for n in range(8)]
    write_files(folders[5], {"level-1/reference/week-1.csv": "Item,Amount\nWeek total,1\n"})
    apart = subprocess.run([sys.executable, "-m", "studio", "prove", *folders, "--json"], capture_output=True)
    alone = [studio("prove", folder, "--json").json for folder in folders]
    assert apart.returncode == 1
    for key in ("proofs", "findings"):
        assert json.loads(apart.stdout)[key] == [item for each in alone for item in each[key]]
