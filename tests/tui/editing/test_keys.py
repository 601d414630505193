"""The short way that a key takes into a field, and the little that is drawn for it, show nowhere but in speed."""

import asyncio

import pytest
from textual import events

from studio.ladder.read import read_ladder
from studio.tui.fields.form import TextBox
from studio.tui.shell.lines import KeepsLines


def target(folder):
    return read_ladder(folder).level(2).criteria[0].target


def painted(user):
    """Every line of the screen, with its colours."""
    lines = user.app.screen._compositor.render_strips()
    return [[(part.text, part.style and part.style.clear_meta_and_links()) for part in line] for line in lines]


async def test_keys_type_the_same_one_at_a_time_and_all_at_once(folder, editing):
    keys = ["ctrl+a", *"abcd", "backspace", "left", "left", "delete", "月", "shift+right", "X", "space", "y"]
    async with editing(2, "week-total") as user:
        await user.press("enter", *keys)
        assert target(folder) == "a月X y"
        await user.press("ctrl+a", "z")
        await user.burst(*keys)
        assert target(folder) == "a月X y"


async def test_a_key_does_not_overtake_a_click_in_its_field(folder, editing):
    before = target(folder)
    async with editing(2, "week-total") as user:
        await user.press("enter")
        x, y = user.app.focused.region.offset
        for click in (events.MouseDown, events.MouseUp):
            user.app.post_message(click(None, x, y, 0, 0, 1, False, False, False))
        await user.burst("X")
    assert target(folder) == f"X{before}"


async def test_no_widget_keeps_lines_that_it_would_now_draw_otherwise(editing, monkeypatch):
    async with editing(2, "week-total", size=(140, 40)) as user:
        for key in ["enter", "ctrl+a", "backspace", "T", "tab", "9", "tab", "tab", "right", "escape", "down", "ctrl+t"]:
            await user.press(key)
            drawn = painted(user)
            with monkeypatch.context() as patch:
                patch.delattr(KeepsLines, "render_lines")
                patch.delattr(TextBox, "get_component_rich_style")
                for field in user.editor.query(TextBox):
                    field.notify_style_update()
                    field.refresh()
                assert drawn == painted(user), key


@pytest.mark.parametrize("typed_before", ["", "Ω"])
async def test_a_key_and_its_findings_come_in_one_frame(editing, monkeypatch, typed_before):
    monkeypatch.setattr("studio.tui.editing.keeping.PAUSE", 3600)
    async with editing(2, "week-total") as user:
        await user.press("enter", "ctrl+a", *typed_before, jobs=False)
        # Right after a frame, the next is put off anyway.
        await asyncio.sleep(0.1)
        frames = []
        monkeypatch.setattr(user.app, "post_display_hook", lambda: frames.append(user.text))
        user.app.post_message(events.Key("backspace", None))
        # Settling would draw at moments of its own.
        while not frames:
            await asyncio.sleep(0.01)
        await user.settle(jobs=False)
        assert ["has no target" in frame for frame in frames] == [True]
