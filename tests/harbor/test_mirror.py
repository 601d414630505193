import io
import os
import tarfile
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.base.files import remove
from studio.harbor import mirror
from tests.support.ladders import write_files


def send(source, target, before, **options):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        now = mirror.pack(archive, "k", source, before, **options)
    with tarfile.open(fileobj=io.BytesIO(data.getvalue())) as archive:
        mirror.unpack(archive, {"k": target})
        return now, archive.getnames()


def content(root):
    def of(path):
        return (
            os.readlink(path) if path.is_symlink() else path.is_dir() or (path.read_bytes(), path.stat().st_mode & 64)
        )

    return {name: of(root / name) for name in mirror.stamps(root)}


names = st.lists(st.sampled_from(["a", "b", "月 c"]), min_size=1, max_size=3).map("/".join)
changes = st.lists(st.tuples(names, st.sampled_from(["file", "program", "folder", "link", "gone"])), max_size=4)


@given(st.lists(changes, max_size=5))
def test_two_copies_stay_alike_whichever_one_changes(rounds):
    with tempfile.TemporaryDirectory() as scratch:
        here, there = Path(scratch, "here"), Path(scratch, "there")
        here.mkdir(), there.mkdir()
        for number, round in enumerate(rounds):
            before = mirror.stamps(here)
            for name, kind in round:
                path = here / name
                if any(each.is_symlink() or each.is_file() for each in path.parents if here in each.parents):
                    continue
                path.parent.mkdir(parents=True, exist_ok=True)
                remove(path)
                if kind == "folder":
                    path.mkdir()
                elif kind == "link":
                    path.symlink_to("..")
                elif kind != "gone":
                    path.write_bytes(b"%d" % number)
                    path.chmod(0o755 if kind == "program" else 0o644)
            send(here, there, before)
            assert content(here) == content(there)
            here, there = there, here


def test_only_what_changed_is_sent(tmp_path):
    here = write_files(tmp_path / "here", {"big.bin": "x" * 1000, "a.txt": "1"})
    before, _ = send(here, tmp_path / "there", {})
    (here / "a.txt").write_bytes(b"22")
    assert send(here, tmp_path / "there", before)[1] == ["k/a.txt"]


def test_the_largest_files_are_left_behind_past_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(mirror, "MAX_BYTES", 100)
    here = write_files(tmp_path / "here", {"a.bin": "x" * 99, "b.txt": "answer"})
    send(here, tmp_path / "there", {}, limited=True)
    assert os.listdir(tmp_path / "there") == ["b.txt"]


def test_an_archive_cannot_reach_outside_its_root(tmp_path):
    root, outside = write_files(tmp_path / "root", {"a": ""}), write_files(tmp_path / "outside", {"kept": "mine"})
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        for name, kind in [
            *(("k/", tarfile.SYMTYPE), ("k/link", tarfile.SYMTYPE), ("k/link/kept", tarfile.FIFOTYPE)),
            *(("k/link/new", tarfile.REGTYPE), ("k/../outside/new", tarfile.REGTYPE), ("other/new", tarfile.REGTYPE)),
            *((f"k/{outside}/new", tarfile.REGTYPE), ("k/hard", tarfile.LNKTYPE)),
        ]:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = kind, str(outside)
            archive.addfile(member)
    with tarfile.open(fileobj=io.BytesIO(data.getvalue())) as archive:
        mirror.unpack(archive, {"k": root})
    assert os.listdir(outside) == ["kept"] and sorted(os.listdir(root)) == ["a", "link"]


def test_more_than_the_limit_is_not_taken_from_the_other_end(tmp_path, monkeypatch):
    monkeypatch.setattr(mirror, "MAX_BYTES", 100)
    with tarfile.open(tmp_path / "sent", "w") as archive:
        mirror.pack(archive, "k", write_files(tmp_path / "here", {"big": "x" * 101}), {})
    with tarfile.open(tmp_path / "sent") as archive, pytest.raises(ValueError, match="past the limits"):
        mirror.unpack(archive, {"k": tmp_path / "there"}, limited=True)
    assert not (tmp_path / "there/big").exists()
