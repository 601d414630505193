"""Typing survives a crash and other people's edits."""

import json
import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.author.drafting.draft import Draft
from studio.author.drafting.unsaved import value_in
from studio.base.errors import BadInput
from studio.check.ladder import check_level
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


def window(folder, home):
    return Draft(folder, Policy(), home / ".ladder-studio")


def test_a_save_in_one_window_keeps_the_others_unsettled_typing(folder, home):
    one, other = window(folder, home), window(folder, home)
    one.type(RUBRIC, (*SECOND, "target"), "Mine")
    rewrite(folder, RUBRIC, targets(folder)["running-total"], "Theirs")
    one.save()
    one.type("level-1/brief.md", (), "Half a sen")
    other.type("ladder.yaml", ("title",), "Saved")
    other.save()
    after_crash = window(folder, home)
    assert [clash.value for clash in after_crash.clashes] == ["Mine"]
    assert after_crash.get("level-1/brief.md") == "Half a sen"


def test_two_crashed_windows_typing_in_one_field_is_asked_about(folder, home):
    for each, text in zip([window(folder, home), window(folder, home)], ["One", "Other"], strict=True):
        each.type("level-1/brief.md", (), text)
    window(folder, home).save()
    draft = window(folder, home)
    assert {draft.get("level-1/brief.md"), *(clash.value for clash in draft.clashes)} == {"One", "Other"}
    draft.settle(draft.clashes[0], mine=False)
    assert not list(draft.own_folder.glob("unsaved*"))


def test_a_note_under_the_name_that_all_windows_once_shared_is_recovered(folder, draft, home):
    typed = {"file": "ladder.yaml", "path": ["title"], "value": "Typed", "before": draft.ladder.meta.title}
    write_files(draft.own_folder, {"unsaved.json": json.dumps({"format": 1, "typed": [{**typed, "record": None}]})})
    window(folder, home).save()
    assert read_ladder(folder).meta.title == "Typed"
    assert not list(draft.own_folder.glob("unsaved*"))


def test_a_note_outlasts_a_window_that_cannot_write_its_own(folder, draft, home, monkeypatch):
    def full_disk(*_, **__):
        raise OSError("No space left on device")

    draft.type("ladder.yaml", ("title",), "Typed")
    with monkeypatch.context() as patch:
        patch.setattr("studio.author.drafting.unsaved.write_atomic", full_disk)
        window(folder, home)
    assert window(folder, home).ladder.meta.title == "Typed"


def test_a_key_whose_noting_was_cut_short_costs_neither_the_keys_before_it_nor_those_after(folder, draft, home):
    def type_and_cut_short(*texts):
        for text in texts:
            draft.type("ladder.yaml", ("title",), text)
        (note,) = draft.own_folder.glob("unsaved*")
        note.write_bytes(note.read_bytes()[:-5])

    type_and_cut_short("T", "Ty")
    type_and_cut_short("Typ", "Type")
    assert window(folder, home).ladder.meta.title == "Typ"


def test_a_key_is_noted_although_another_window_takes_the_note_while_it_is_open(folder, draft, home, monkeypatch):
    def open_and_be_taken_over(path, *args, **options):
        monkeypatch.setattr(Path, "open", plain_open)
        stream = path.open(*args, **options)
        window(folder, home)
        return stream

    plain_open = Path.open
    draft.type("ladder.yaml", ("title",), "Typ")
    monkeypatch.setattr(Path, "open", open_and_be_taken_over)
    draft.type("ladder.yaml", ("title",), "Typed")
    assert Path.open is plain_open
    final = window(folder, home)
    assert "Typed" in {final.ladder.meta.title, *(clash.value for clash in final.clashes)}


def test_the_note_of_a_long_text_does_not_grow_with_every_key(folder, draft, home):
    for keys in range(30):
        draft.type("level-1/brief.md", (), "x" * (100_000 + keys))
    assert sum(note.stat().st_size for note in draft.own_folder.glob("unsaved*")) < 1_100_000
    assert len(window(folder, home).ladder.level(1).brief) == 100_029


@pytest.mark.parametrize("seed", range(25))
def test_no_windows_last_typing_is_lost_whichever_opens_saves_or_crashes(tmp_path, home, seed):
    """A text that nobody typed over must reach the file at some time, or still be on offer at the end."""
    chance, folder = random.Random(seed), small_ladder(tmp_path / "stall", levels=1)
    windows, typed, written = [], set(), set()
    for step in range(16):
        deed = chance.choice(["open", "type", "type", "type", "save", "crash"]) if windows else "open"
        if deed == "open":
            windows.append(window(folder, home))
            continue
        draft, field = chance.choice(windows), chance.choice(FIELDS[:2])
        if deed == "type":
            # Typing over a text that the window shows replaces it knowingly.
            typed = typed - {draft.get(*field)} | {f"Text {step}"}
            draft.type(*field, f"Text {step}")
        elif deed == "save":
            draft.save()
            written |= {value_in(read_ladder(folder), *each) for each in FIELDS[:2]}
        else:
            windows.remove(draft)
    final = window(folder, home)
    offered = {final.get(*each) for each in FIELDS[:2]} | {clash.value for clash in final.clashes}
    assert typed <= written | offered


@pytest.mark.parametrize("seed", range(4))
def test_findings_while_typing_are_those_of_the_saved_files_read_afresh(folder, draft, seed):
    chance = random.Random(seed)
    values = {
        "target": ["", "TODO", "It looks nice", "The total is right"],
        "expected": ["", "12.345678", "twelve", "7"],
        "check": ["number", "Judge", "exists", "guess"],
        "decimals": [None, "2", "two"],
        "evidence": ["", "nowhere.csv", {"file": "week-2.csv", "label": "Never named"}],
    }

    def said(findings):
        return sorted((each.rule, each.field, each.message) for each in findings)

    for _ in range(25):
        field, refused = chance.choice(list(values)), draft.ladder.problems
        draft.type(RUBRIC, (*SECOND[:3], chance.randrange(2), field), chance.choice(values[field]))
        draft.recheck(2)
        typed, shown = draft.ladder.level(2).rubric, said(draft.findings)
        draft.save()
        afresh = read_ladder(folder)
        assert typed == afresh.level(2).rubric
        # What the reader refuses is known only from the saved file.
        if not refused and not afresh.problems:
            assert shown == said(check_level(afresh, 2, Policy()))
