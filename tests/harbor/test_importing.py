import pytest

from studio.base.places import shipped
from studio.ladder.digest import digest_of_folder
from studio.ladder.read import read_ladder
from tests.support.harbor import desk_ladder
from tests.support.ladders import write_files

TASK = {
    "task.toml": """
artifacts = ["/srv/out.txt", "/var/log/x"]
[task]
name = "acme/sorter"
description = "Sorts things."
[agent]
timeout_sec = 600
[environment]
gpus = 1
[[steps]]
name = "sort"
min_reward = 0.5
[[steps]]
name = "count"
artifacts = ["/srv/count.txt"]
agent = { timeout_sec = 90 }
""",
    "environment/Dockerfile": "FROM x\nWORKDIR /srv\nCOPY data/ data/\nCOPY one.txt .\nCOPY tool /usr/bin/tool\n",
    "environment/data/a.csv": "1\n",
    "environment/one.txt": "1\n",
    "environment/tool": "x",
    "tests/helpers.sh": "true\n",
    "steps/sort/instruction.md": "Sort /srv/data/a.csv.\r\n",
    "steps/sort/solution/solve.sh": "sort data/a.csv > out.txt\n",
    "steps/count/instruction.md": "数一数。\n".encode("utf-16"),
    "steps/count/workdir/more.csv": "2\n",
    "steps/count/workdir/setup.sh": "true\n",
    "steps/count/tests/test.sh": "true\n",
}


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    write_files(tmp_path, {"review/policy.yaml": (shipped("review") / "policy.yaml").read_bytes()})
    monkeypatch.chdir(tmp_path)


def test_steps_become_levels_and_all_else_is_listed(studio, tmp_path):
    task = write_files(tmp_path / "task", TASK)
    (task / "steps/count/workdir/link").symlink_to(tmp_path / "review/policy.yaml")
    said = studio("import", task, "--into", "sorter", "--json").json
    ladder = read_ladder(tmp_path / "ladders/sorter")
    one, two = ladder.levels[:2]
    assert not ladder.problems and (ladder.meta.title, ladder.meta.summary) == ("sorter", "Sorts things.")
    assert (one.brief, two.brief) == ("Sort /srv/data/a.csv.\n", "数一数。\n")
    assert (list(one.inputs), list(two.inputs)) == (["data/a.csv", "one.txt"], ["more.csv"])
    assert (one.spec.minutes, two.spec.minutes, two.spec.deliverables) == (10, 1.5, ["out.txt", "count.txt"])
    assert one.solve_script and list(two.folder("checks")) == ["helpers.sh", "test.sh"]
    assert {line.partition(":")[0] for line in said["left_out"]} == {
        *("artifacts", "environment.gpus", "steps.sort.min_reward", "environment/Dockerfile", "environment/tool"),
        *("steps/count/workdir/setup.sh", "steps/count/workdir/link"),
    }
    assert "level-1/brief.md names /srv" in said["notes"][0]


def test_a_task_of_ours_comes_back_as_the_same_ladder(studio, tmp_path):
    ladder = desk_ladder(tmp_path / "desk")
    studio("export", "harbor", ladder, "--out", "out")
    assert studio("import", "out/desk", "--into", "again", "--json").json["left_out"] == []
    assert digest_of_folder(tmp_path / "ladders/again") == digest_of_folder(ladder)


def test_a_preview_and_a_taken_id_change_nothing(studio, tmp_path):
    task = write_files(tmp_path / "task", TASK)
    assert "environment.gpus" in studio("import", task, "--into", "desk", "--preview").out
    assert not (tmp_path / "ladders").exists()
    before = digest_of_folder(desk_ladder(tmp_path / "ladders/desk"))
    assert "already a ladder" in studio("import", task, "--into", "desk").err
    assert digest_of_folder(tmp_path / "ladders/desk") == before


@pytest.mark.parametrize(
    ("files", "says"),
    [
        ({"instruction.md": "x"}, "has no task.toml"),
        ({"task.toml": "a = ["}, "not valid TOML"),
        ({"task.toml": "steps = 3"}, "not laid out as a Harbor task"),
        ({"task.toml": "[agent]\ntimeout_sec = 'soon'", "instruction.md": "x"}, "not laid out as a Harbor task"),
        ({"task.toml": "[[steps]]\nname = '../..'"}, "instruction.md is missing"),
        ({"task.toml": "[[steps]]\nname = 'a'\n" * 51}, "up to 50"),
        ({"task.toml": "[agent]\ntimeout_sec = -5", "instruction.md": "x"}, "not a length of time"),
        ({"task.toml": "\n" + "a." * 50_000 + "a = 1"}, "line 2: it has more than 300 dots"),
        ({"task.toml": "", "environment/Dockerfile": "\n" * 300_000}, "larger than 256 KB"),
    ],
)
def test_a_faulty_task_is_refused(studio, tmp_path, files, says):
    ran = studio("import", write_files(tmp_path / "task", files), "--into", "new")
    assert ran.status == 2 and says in ran.err
    assert not (tmp_path / "ladders/new").exists()
