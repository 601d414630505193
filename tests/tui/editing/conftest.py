"""A ladder to edit, and an editor open on it."""

from contextlib import asynccontextmanager

import pytest

from studio.tui.editing import desk
from tests.support.ladders import small_ladder
from tests.support.tui import Blank, drive


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    """Saves follow each key at once, and outside edits are looked for only when a test says so."""
    monkeypatch.setattr(desk, "PAUSE", 0.02)
    monkeypatch.setattr(desk, "WATCH", 3600)


@pytest.fixture
def folder(tmp_path):
    return small_ladder(tmp_path / "stall")


@pytest.fixture
def editing(folder):
    """Opens the editor at a level and, if one is named, a criterion."""

    @asynccontextmanager
    async def opened(level=None, criterion=None, *, finding=None, **options):
        show = lambda app: app.open_editor(folder, level, criterion, finding=finding)  # noqa: E731
        async with drive(Blank(None), show=show, **options) as user:
            user.desk = user.app.screen
            yield user

    return opened
