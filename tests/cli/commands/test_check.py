import pytest

from tests.support.ladders import small_ladder, write_files

NO_ID = (
    "sections:\n  - title: Totals\n    criteria:\n      - {target: It is there, expected: Yes, evidence: week-1.csv}\n"
)


@pytest.fixture
def root(tmp_path, monkeypatch):
    write_files(tmp_path, {"review/policy.yaml": "levels: 5\n"})
    small_ladder(tmp_path / "ladders" / "stall")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)
    return tmp_path


def test_a_warning_passes_and_an_error_fails(root, studio):
    assert (studio("check").out, studio("check").status) == ("Checked 1 ladder: no findings.\n", 0)
    write_files(root, {"ladders/stall/level-1/inputs/empty.csv": ""})
    assert studio("check", "stall").status == 0
    write_files(root, {"ladders/stall/level-1/rubric.yaml": NO_ID})
    ran = studio("check", "--json")
    assert ran.status == 1
    first = ran.json["findings"][0]
    assert [first[key] for key in ("rule", "severity", "ladder", "level", "criterion", "file", "line")] == [
        *("missing-id", "error", "stall", 1, None, "level-1/rubric.yaml", 4)
    ]


def test_fix_mends_and_then_checks(root, studio):
    write_files(root, {"ladders/stall/level-1/rubric.yaml": NO_ID})
    ran = studio("check", "--fix", "--json")
    assert (ran.status, ran.json["findings"]) == (0, [])
    assert ran.json["fixed"] == ["stall/level-1/rubric.yaml:4: added the id 'there'."]


def test_annotations_name_the_file_from_the_root_and_cannot_be_forged(root, studio):
    write_files(root, {"ladders/stall/level-1/inputs/50%,\n::error::x.csv": ""})
    lines = studio("check", "--format", "github").out.splitlines()
    assert len(lines) == 3
    start = "::warning file=ladders/stall/level-1/inputs/50%25%2C%0A%3A%3Aerror%3A%3Ax.csv,title=empty-file::50%25,%0A"
    assert lines[0].startswith(start)


def test_a_misspelt_rule_in_the_policy_is_pointed_out(root, studio):
    write_files(root, {"review/policy.yaml": "rules: {taste-words: note}\n"})
    (finding,) = studio("check", "--json").json["findings"]
    assert (finding["rule"], finding["hint"]) == ("unknown-rule", "Did you mean 'taste-word'?")


def test_a_broken_policy_and_a_missing_ladder_are_wrong_usage(root, studio):
    assert studio("check", "stal").status == 2
    write_files(root, {"review/policy.yaml": "levels: many\n"})
    ran = studio("check")
    assert ran.status == 2
    assert "policy.yaml, line 1" in ran.err


def test_no_cache_writes_nothing(root, studio, home):
    assert studio("check", "--no-cache").status == 0
    assert list(home.iterdir()) == []
