"""Only documents are handed to the desktop."""

import pytest

from studio.author.outside import open_outside, require_document
from studio.base.errors import Refused, Unfinished
from tests.support.ladders import write_files


@pytest.mark.parametrize(
    "name", ["solve.py", "run.sh", "a.bat", "a.xlsx.exe", "a.desktop", "a.xlsm", "a.html", "README"]
)
def test_a_file_that_could_run_is_refused(tmp_path, name):
    with pytest.raises(Refused, match="could run"):
        open_outside(write_files(tmp_path, {name: "text"}) / name)


def test_a_script_under_a_documents_name_is_refused(tmp_path):
    write_files(tmp_path, {"notes.txt": "#!/bin/sh\n", "Notes.CSV": "a,b\n"})
    require_document(tmp_path / "Notes.CSV")
    with pytest.raises(Refused):
        require_document(tmp_path / "notes.txt")


def test_a_document_goes_to_the_desktop_by_its_full_path(tmp_path, monkeypatch):
    started = []
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.setattr("shutil.which", lambda name: name)
    monkeypatch.setattr("subprocess.Popen", lambda argv, **options: started.append(argv))
    monkeypatch.chdir(write_files(tmp_path, {"-a.csv": "a,b\n"}))
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(Unfinished, match="no desktop"):
        open_outside(tmp_path / "-a.csv")
    monkeypatch.setenv("DISPLAY", "unused")
    open_outside((tmp_path / "-a.csv").relative_to(tmp_path))
    assert started == [["xdg-open", str(tmp_path / "-a.csv")]]
