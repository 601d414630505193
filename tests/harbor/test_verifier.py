"""The verifier's rewards, from what a keeper would hand it."""

import json

import pytest

from studio.base.errors import Unfinished
from studio.harbor.inside.verifier import verify
from studio.harbor.layout import state_file
from studio.ladder.read import read_ladder
from studio.run.storage.record import State
from studio.run.storage.snapshot import capture
from studio.run.storage.store import Store
from tests.support.ladders import write_files
from tests.support.runs import HUMAN, rubric, word_ladder

RIGHT = {"answer-3.txt": "word-3", "done-3.txt": "x"}


def grade(tmp_path, work, more=""):
    ladder = read_ladder(word_ladder(tmp_path / "a", levels=5, files={"level-3/rubric.yaml": rubric(3, more)}))
    logs = write_files(tmp_path / "logs", {"reward.txt": "1", "reward.json": '{"reward": 1}'})
    for moment, files in (("start", {"input-3.txt": "word-3"}), ("end", work)):
        if files:
            state = State(files=capture(write_files(tmp_path / "work", files), Store(tmp_path / "in/objects")))
            state_file(tmp_path / "in", 3, moment).write_text(state.model_dump_json(), encoding="utf-8")
    verify(ladder, 3, tmp_path / "in", logs, None)
    return json.loads((logs / "reward.json").read_bytes())


def test_completion_counts_the_levels_that_were_not_reached(tmp_path):
    assert grade(tmp_path, {"answer-3.txt": "no"}) == {"reward": 0, "completion": 0.4}
    assert grade(tmp_path, RIGHT) == {"reward": 1, "completion": 0.6}


@pytest.mark.parametrize(("work", "more", "error"), [(RIGHT, HUMAN, Unfinished), (None, "", FileNotFoundError)])
def test_an_unknown_verdict_or_a_lost_snapshot_leaves_no_reward(tmp_path, work, more, error):
    with pytest.raises(error):
        grade(tmp_path, work, more)
    assert not list((tmp_path / "logs").glob("reward.*"))
