"""Typing survives a crash and other people's edits."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.author.drafting.draft import Draft
from studio.base.errors import BadInput
from studio.ladder.policy import Policy
from studio.ladder.read import read_ladder
from tests.support.ladders import small_ladder, write_files

RUBRIC = "level-2/rubric.yaml"
SECOND = ("sections", 0, "criteria", 1)


def rewrite(folder, file, old, new):
    write_files(folder, {file: (folder / file).read_text(encoding="utf-8").replace(old, new, 1)})


def targets(folder):
    return {criterion.id: criterion.target for criterion in read_ladder(folder).level(2).criteria}


@pytest.fixture
def folder(tmp_path):
    return small_ladder(tmp_path / "stall")


@pytest.fixture
def draft(folder, home):
    return Draft(folder, Policy(), home / ".ladder-studio")


def test_a_recovery_note_that_is_cut_short_is_ignored_and_a_newer_one_is_refused(folder, draft, home):
    write_files(draft.own_folder, {"unsaved.json": '{"format": 1, "typ'})
    assert not Draft(folder, Policy(), home / ".ladder-studio").unsaved
    write_files(draft.own_folder, {"unsaved.json": '{"format": 2}'})
    with pytest.raises(BadInput, match="newer"):
        Draft(folder, Policy(), home / ".ladder-studio")


@pytest.mark.parametrize("entry", [{"file": "level-1/brief.md", "value": None}, {"file": RUBRIC}, {"file": 3}])
def test_a_damaged_recovery_note_holds_nothing(folder, draft, home, entry):
    typed = {"path": [], "value": "x", "before": draft.get(str(entry["file"])), **entry}
    write_files(draft.own_folder, {"unsaved.json": json.dumps({"format": 1, "typed": [typed]})})
    assert not Draft(folder, Policy(), home / ".ladder-studio").unsaved


def test_typing_follows_its_criterion_through_someone_elses_edit(folder, draft):
    draft.type(RUBRIC, (*SECOND, "target"), "Mine")
    rewrite(folder, RUBRIC, "    criteria:\n", "    criteria:\n      - {id: new, target: Theirs}\n")
    draft.save()
    assert targets(folder) == {
        "new": "Theirs",
        "week-total": "The week total adds up the sales",
        "running-total": "Mine",
    }


def test_typing_in_a_criterion_that_someone_deleted_can_bring_it_back(folder, draft):
    draft.type(RUBRIC, (*SECOND, "target"), "Mine")
    text = (folder / RUBRIC).read_text(encoding="utf-8")
    write_files(folder, {RUBRIC: text[: text.index("      - id: running")]})
    draft.save()
    assert list(targets(folder)) == ["week-total"]
    draft.settle(draft.clashes[0], mine=True)
    assert targets(folder)["running-total"] == "Mine"


FIELDS = [
    ("ladder.yaml", ("title",)),
    ("level-1/brief.md", ()),
    ("level-1/level.yaml", ("stakeholder", "name")),
    ("level-1/rubric.yaml", (*SECOND, "target")),
    ("level-1/rubric.yaml", (*SECOND, "source")),
]
WORDS = st.text("ab #:'\"[\n月", min_size=1, max_size=6)


@given(st.lists(st.tuples(st.sampled_from(FIELDS), WORDS, st.sampled_from(["carry on", "pause", "crash"])), max_size=5))
def test_what_is_on_screen_is_what_ends_up_in_the_files(tmp_path_factory, script):
    scratch = tmp_path_factory.mktemp("draft")
    folder = small_ladder(scratch / "stall", levels=1)
    draft = Draft(folder, Policy(), scratch)
    for (file, path), text, then in script:
        draft.type(file, path, text)
        shown = draft.ladder
        if then == "pause":
            draft.save()
        elif then == "crash":
            draft = Draft(folder, Policy(), scratch)
        assert (draft.ladder, draft.clashes) == (shown, [])
    shown = draft.ladder
    draft.save()
    assert read_ladder(folder) == shown
