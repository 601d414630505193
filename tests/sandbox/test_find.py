"""Choosing a sandbox, and refusing plainly where there is none."""

import sys

import pytest

from studio.base.errors import BadInput
from studio.sandbox.find import find_sandbox, require_sandbox
from studio.sandbox.sandbox import SandboxError
from tests.support.needs import need
from tests.support.sandboxes import IMAGE, use_sandbox


def test_the_setting_none_turns_the_sandbox_off(monkeypatch):
    monkeypatch.setenv("STUDIO_SANDBOX", "none")
    assert find_sandbox() is None
    with pytest.raises(SandboxError, match="turned off"):
        require_sandbox()


def test_a_misspelt_setting_is_an_error_and_not_the_lack_of_a_sandbox(monkeypatch):
    monkeypatch.setenv("STUDIO_SANDBOX", "dokcer")
    with pytest.raises(BadInput, match="dokcer"):
        find_sandbox()


@pytest.mark.parametrize(
    ("platform", "image", "command"),
    [
        ("linux", None, "apt-get install bubblewrap"),
        ("linux", "python:3.12", "apt-get install podman"),
        ("darwin", None, "brew install podman"),
        ("win32", None, "winget install"),
    ],
)
def test_with_none_installed_the_install_command_is_given(monkeypatch, platform, image, command):
    monkeypatch.setattr("studio.sandbox.find.shutil.which", lambda name: None)
    monkeypatch.setattr("studio.sandbox.find.sys.platform", platform)
    with pytest.raises(SandboxError, match=command):
        require_sandbox(image)


def test_one_that_is_installed_but_blocked_is_refused_with_its_own_words(tmp_path, monkeypatch):
    need(sys.platform == "linux", "needs Linux")
    blocked = tmp_path / "bwrap"
    blocked.write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2\nexit 1\n")
    blocked.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SandboxError, match=r"uid map: Permission denied.*AppArmor"):
        require_sandbox()


def test_a_named_image_gets_a_container_and_is_never_pulled(monkeypatch):
    use_sandbox("podman", monkeypatch)
    assert require_sandbox(IMAGE).name == f"podman {IMAGE}"
    with pytest.raises(SandboxError, match="podman pull localhost/not-here"):
        require_sandbox("localhost/not-here")


def test_an_image_is_not_run_under_bubblewrap_or_read_as_an_option(bubblewrap):
    assert find_sandbox(IMAGE) is None
    with pytest.raises(SandboxError, match="not the name of a container image"):
        require_sandbox("--privileged")
