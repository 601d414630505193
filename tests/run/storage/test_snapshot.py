"""Freezing whatever an agent leaves, and putting it back."""

import os
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studio.base.errors import BadInput
from studio.run.storage.folder import RunFolder
from studio.run.storage.record import Attempt, State, Turn
from studio.run.storage.snapshot import capture, evidence, restore
from studio.run.storage.store import Store
from tests.support.ladders import write_files
from tests.support.needs import need


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "objects")


def seen(folder, store):
    found = evidence(store, State(files=capture(folder, store)))
    return {name: path.read_text() for name, path in found.tree.items()}, found.refused


names = st.lists(st.sampled_from(["a", "b", "账", "x y"]), max_size=2).map(lambda parts: "/".join([*parts, "file"]))


@settings(max_examples=25)
@given(st.dictionaries(names, st.binary(max_size=8), max_size=6))
def test_what_is_restored_freezes_to_the_same_digest(tmp_path_factory, files):
    root = tmp_path_factory.mktemp("case")
    store = Store(root / "objects")
    (root / "work" / "empty").mkdir(parents=True)
    digest = capture(write_files(root / "work", files), store)
    restore(store, digest, root / "again")
    assert {name: (root / "again" / name).read_bytes() for name in files} == files
    assert capture(root / "again", store) == digest


def test_links_count_only_inside_the_folder_and_are_never_followed_out(tmp_path, store):
    need(sys.platform == "linux", "needs links and pipes")
    work = write_files(tmp_path / "work", {"real/a.txt": "A", ".git/config": "kept, not graded"})
    write_files(tmp_path, {"secret.txt": "outside"})
    links = {"near": "real/a.txt", "whole": "/work/real/a.txt", "dir": "real", "via": "dir/a.txt", "loop": "loop"}
    links |= {"up": "../secret.txt", "away": tmp_path / "secret.txt", "gone": "nothing"}
    for name, target in links.items():
        (work / name).symlink_to(target)
    os.mkfifo(work / "pipe")
    (work / "real/a.txt").chmod(0o755)
    files, refused = seen(work, store)
    assert files == dict.fromkeys(["real/a.txt", "near", "whole", "dir/a.txt", "via"], "A")
    assert set(refused) == {"loop", "up", "away", "gone", "pipe"} and "leads out" in refused["away"]
    assert not any(path.read_bytes() == b"outside" for path in store.folder.glob("*/*"))
    restore(store, capture(work, store), again := tmp_path / "again")
    assert os.readlink(again / "dir") == "real" and os.access(again / "real/a.txt", os.X_OK)
    assert (again / ".git/config").exists()


def test_odd_names_and_locked_files_do_not_stop_the_grading(tmp_path, store):
    need(sys.platform == "linux", "needs POSIX names")
    deep = "/".join(["d" * 200] * 4)
    work = write_files(tmp_path / "work", {"cafe\u0301": "1", "bad\udcff": "2", "shut/in": "3", f"{deep}/x": "4"})
    (work / "shut/in").chmod(0)
    (work / "shut").chmod(0)
    files, refused = seen(work, store)
    assert files == {"café": "1", "bad?": "2", "shut/in": "3"} and list(refused) == [deep]
    assert (work / "shut").stat().st_mode & 0o700 == 0o700


def test_past_a_limit_the_largest_and_deepest_files_are_left_out(tmp_path, store, monkeypatch):
    work = write_files(tmp_path / "work", {"big": "x" * 99, "small": "y", **{f"junk/{n}": "" for n in range(9)}})
    monkeypatch.setattr("studio.run.storage.snapshot.MAX_BYTES", 50)
    monkeypatch.setattr("studio.run.storage.snapshot.MAX_ENTRIES", 5)
    files, refused = seen(work, store)
    assert set(files) == {"small", "junk/0", "junk/1"} and set(refused) == {"big", "junk"}


def test_a_big_file_is_kept_once_and_not_read_again_until_it_changes(tmp_path, store, monkeypatch):
    work = write_files(tmp_path / "work", {"big": b"a" * (1 << 20)})
    monkeypatch.setattr("studio.run.storage.store._SETTLED_NS", -(10**10))
    first = capture(work, store)
    with monkeypatch.context() as patch:
        patch.setattr("studio.run.storage.store.sha256_of", None)
        assert capture(work, store) == first
    write_files(work, {"big": b"b" * ((1 << 20) + 1), "twin": b"a" * (1 << 20)})
    assert capture(work, store) != first
    assert sum(path.stat().st_size >= 1 << 20 for path in store.folder.glob("*/*")) == 2


def test_a_damaged_object_is_refused_and_not_graded(tmp_path, store):
    state = State(files=capture(write_files(tmp_path / "work", {"a": "right"}), store))
    evidence(store, state).tree["a"].write_text("")
    with pytest.raises(BadInput, match="missing or damaged"):
        evidence(Store(store.folder), state)


def test_a_snapshot_from_elsewhere_cannot_write_outside_its_folder(tmp_path, store):
    content = store.add_json("x")
    with pytest.raises(BadInput, match="outside its folder"):
        restore(store, store.add_json({"files": {"../out": content}}), tmp_path / "work")
    with pytest.raises(BadInput, match="format"):
        restore(store, store.add_json({"format": 2}), tmp_path / "work")


@pytest.mark.parametrize(
    "document",
    [[], {"files": ["a"]}, {"files": {"a": 1}}, {"folders": {}}, {"folders": ["\ud800"]}, {"links": {"a": "\0"}}],
)
def test_a_snapshot_of_another_shape_is_refused(tmp_path, store, document):
    with pytest.raises(BadInput, match="The snapshot"):
        restore(store, store.add_json(document), tmp_path / "work")


@pytest.mark.parametrize("document", [[], {}, {"steps": [{"source": "agent", "message": "", "tool_calls": [{}]}]}])
def test_a_transcript_of_another_shape_is_refused(tmp_path, document):
    folder = RunFolder(tmp_path)
    attempt = Attempt(level=1, number=1, turns=[Turn(number=1)], transcript=folder.store.add_json(document))
    with pytest.raises(BadInput, match="transcript of level 1"):
        folder.transcript(attempt)


def test_names_have_a_limit_together(tmp_path, store, monkeypatch):
    work = write_files(tmp_path / "work", {"answer": "y", **{f"junk/{n}{'x' * 40}": "" for n in range(9)}})
    monkeypatch.setattr("studio.run.storage.snapshot.MAX_NAME_BYTES", 100)
    files, refused = seen(work, store)
    assert "answer" in files and len(files) == 3 and list(refused) == ["junk"]
