import os
import sys

import pytest

from studio.base.files import list_folder, scratch_folder, write_atomic
from tests.support.ladders import write_files


def test_a_listing_skips_litter_and_enters_no_link_or_repository(tmp_path):
    write_files(tmp_path, {"b/cafe\u0301.txt": "x", "a.txt": "", "b/.DS_Store": "", "b/.git/HEAD": ""})
    (tmp_path / "link").symlink_to("b")
    listing = list_folder(tmp_path)
    assert list(listing.files) == ["a.txt", "b/caf\u00e9.txt"]
    assert listing.files["b/caf\u00e9.txt"].read_text() == "x"
    assert listing.refused == {"link": "a link", "b/.git": "a .git folder"}


def test_neither_of_two_files_with_one_name_is_silently_dropped(tmp_path):
    write_files(tmp_path, {"caf\u00e9.txt": "one", "cafe\u0301.txt": "other"})
    if len(os.listdir(tmp_path)) == 1:
        pytest.skip("this file system keeps one file for both spellings")
    listing = list_folder(tmp_path)
    assert listing.files == {}
    assert "two files" in listing.refused["caf\u00e9.txt"]


def test_on_windows_a_save_waits_for_a_file_that_is_open_for_a_moment(tmp_path, monkeypatch):
    refusals, rename = [PermissionError(), PermissionError()], os.replace

    def busy(source, target):
        if refusals:
            raise refusals.pop()
        rename(source, target)

    monkeypatch.setattr(os, "replace", busy)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        write_atomic(tmp_path / "a.txt", "new")
    assert (tmp_path / "a.txt").read_text() == "new"


def test_a_scratch_folder_is_in_no_listing_and_is_removed(tmp_path):
    with scratch_folder(tmp_path) as scratch:
        write_files(scratch, {"a/b.txt": "x"})
        assert list_folder(tmp_path).files == {}
    assert os.listdir(tmp_path) == []
