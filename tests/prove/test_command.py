"""`studio prove`."""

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
