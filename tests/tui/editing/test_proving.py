"""The proof that follows each edit, and what sending and the gate make of it."""

import subprocess
from threading import Event

import pytest

from studio.base.errors import Cancelled
from studio.base.stopping import stopped_by
from studio.ladder.policy import Policy
from studio.prove import prove
from studio.prove.apart import prove_apart
from studio.review.sharing.sync import sync
from studio.tui.editing import proving
from studio.tui.shell.text import Mark
from tests.support.desk import workbench
from tests.support.ladders import small_ladder, write_files

WRONG = {"level-5/reference/week-5.csv": "Item,Amount\nWeek total,1\nRunning total,2\n"}


@pytest.fixture
def proofs_here(monkeypatch):
    """Turns the background proof on, and lists the proofs that this process works out for itself."""
    monkeypatch.delenv("STUDIO_PROVE_WHILE_EDITING")
    monkeypatch.setenv("STUDIO_SANDBOX", "none")
    monkeypatch.setattr(proving, "REST", 0.2)
    made, work_out = [], prove._proof
    monkeypatch.setattr(prove, "_proof", lambda context, *rest: made.append(context) or work_out(context, *rest))
    return made


async def edit_and_wait(user):
    desk = user.app.screen.desk
    desk.type("level-1/level.yaml", ("title",), desk.draft.ladder.level(1).spec.title + " again")
    await user.until(lambda: desk.draft.fresh_proof)
    await user.settle()
    return desk


async def test_an_edit_is_proved_unasked_and_only_the_gate_proves_it_again(crew, proofs_here):
    crew.write()
    async with workbench(crew.ana) as user:
        await user.press("enter")
        assert user.app.screen.desk.draft.proof is None
        desk = await edit_and_wait(user)
        assert [len(level.criteria) for level in desk.draft.proof.levels] == [2] * 5
        await user.press("f2", "enter")
        assert user.notices == ["Sent for review."]
    assert proofs_here == []
    sync(crew.maria)
    crew.assign()
    assert [context.memory for context in proofs_here] == [None]


async def test_an_error_that_only_a_proof_finds_comes_and_goes_by_itself(crew, proofs_here):
    right = (crew.write() / "level-5/reference/week-5.csv").read_text()
    write_files(folder := crew.ana.folder("stall"), WRONG)
    async with workbench(crew.ana) as user:
        await user.press("enter")
        desk = await edit_and_wait(user)
        assert any(each.rule == "reference-fails" for each in desk.draft.proof.findings)
        assert any(note.mark is Mark.BAD and note.place.level == 5 for note in desk.notes)
        write_files(folder, {"level-5/reference/week-5.csv": right})
        desk.autosave.take_in_outside_edits()
        await user.until(lambda: desk.draft.fresh_proof)
        await user.settle()
        assert not any(note.mark is Mark.BAD for note in desk.notes)


def test_a_stopped_proof_leaves_no_process(tmp_path, monkeypatch):
    started, start = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *args, **rest: started.append(start(*args, **rest)) or started[-1])
    (stop := Event()).set()
    with pytest.raises(Cancelled), stopped_by(stop):
        prove_apart(small_ladder(tmp_path / "stall"), Policy(), [])
    assert started[0].returncode not in (None, 0)
