"""What authors need does without what Windows and macOS lack. These run on one system, so they are stand-ins."""

import os
import stat
import subprocess
import sys
from types import SimpleNamespace

import pytest

from studio.base import files, text
from studio.base.errors import Refused
from studio.ladder.edit import Editor
from tests.support.ladders import small_ladder, write_files

WINDOWS = SimpleNamespace(platform="win32")

# Libraries that choose by `sys.platform` are loaded first, since they would still choose POSIX.
WITHOUT_POSIX = """
import asyncio, filelock, git, multiprocessing.connection, os, signal, socket, socketserver, sys, textual.app
lacking = {
    os: "fork getuid getgid geteuid killpg sysconf lchown symlink link",
    signal: "SIGKILL SIGHUP SIGPIPE SIGXFSZ SIGXCPU",
    socket: "AF_UNIX",
    socketserver: "UnixStreamServer",
}
for module, names in lacking.items():
    for name in names.split():
        vars(module).pop(name, None)
sys.modules.update(dict.fromkeys("fcntl pwd grp resource termios pty tty".split()))

import importlib, pkgutil, shlex, warnings, studio.tui
from studio.cli.main import main
from studio.cli.parser import command_modules
warnings.filterwarnings("error", category=EncodingWarning, module="studio")
screens = [each.name for each in pkgutil.walk_packages(studio.tui.__path__, "studio.tui.")]
for name in (*command_modules().values(), *screens):
    importlib.import_module(name)
for line in sys.argv[1:]:
    assert main(shlex.split(line)) == 0, line
"""


def test_an_author_needs_no_posix_call_no_link_and_no_default_encoding(tmp_path, studio, monkeypatch):
    monkeypatch.setenv("STUDIO_SANDBOX", "none")
    root = tmp_path / "我的 exam"
    assert studio("init", root, "--as", "ana").status == 0
    small_ladder(root / "ladders" / "stall")
    lines = ["new other", "app add other tickets", "app call other tickets list_tickets", "check stall", "prove stall"]
    lines += ["export rubric stall --level 1 --out 清单.xlsx", "import 清单.xlsx --into other --level 1 --yes"]
    lines += ["submit stall", "page stall", "inbox", "doctor"]
    command = [sys.executable, "-X", "warn_default_encoding", "-c", WITHOUT_POSIX, *lines]
    ran = subprocess.run(
        command, cwd=root, capture_output=True, encoding="utf-8", env={**os.environ, "PYTHONUTF8": "1"}
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr


def test_a_name_that_differs_only_in_case_is_refused_on_every_system(tmp_path):
    editor = Editor(small_ladder(tmp_path / "stall"))
    write_files(tmp_path, {"SALES-1.csv": "new", "again/sales-1.csv": "newer"})
    with pytest.raises(Refused, match=r"level-1/inputs/sales-1\.csv already"):
        editor.add_file(tmp_path / "SALES-1.csv", "level-1/inputs")
    assert editor.add_file(tmp_path / "again/sales-1.csv", "level-1/inputs") == ["level-1/inputs/sales-1.csv"]


def test_read_only_files_are_made_writable_before_windows_is_asked_to_delete_them(tmp_path, monkeypatch):
    file = write_files(tmp_path, {"repository/objects/ab": "x"}) / "repository/objects/ab"
    file.chmod(stat.S_IREAD)
    modes = []
    monkeypatch.setattr(files, "sys", WINDOWS)
    monkeypatch.setattr(files, "shutil", SimpleNamespace(rmtree=lambda path: modes.append(file.stat().st_mode)))
    files.remove(tmp_path / "repository")
    assert [bool(mode & stat.S_IWRITE) for mode in modes] == [True]


def test_paths_are_quoted_as_windows_shells_want_them(monkeypatch):
    monkeypatch.setattr(text, "sys", WINDOWS)
    assert text.shell_word(r"C:\runs\first") == r"C:\runs\first"
    assert text.shell_word(r"C:\Ana Li\runs") == r'"C:\Ana Li\runs"'
