from studio.apps.authoring import add_starter
from studio.apps.define import reference_calls
from studio.ladder.edit import Editor
from studio.tui.apps.screen import AppsScreen
from tests.support.ladders import small_ladder, write_files
from tests.support.tui import AWKWARD, drive


async def go_to(user, text):
    for _ in range(40):
        if f"▸ {text}" in user.text:
            return
        await user.press("down")
    raise AssertionError(user.text)


async def test_an_author_takes_a_starter_and_records_a_call(tmp_path):
    editor = Editor(small_ladder(tmp_path / "stall"))
    async with drive(show=AppsScreen(editor, 2)) as user:
        await user.snapshot("empty")
        await user.press("ctrl+n")
        await user.snapshot("add")
        await user.type("tickets\n")
        await go_to(user, "list_tickets")
        await user.press("enter", "ctrl+s")
        assert "0 calls recorded" in user.text and "Example ticket" in user.text
        await go_to(user, "close_ticket")
        await user.press("enter")
        await user.type(f"7\n{AWKWARD}\n")
        assert "There is no such ticket" in user.text
        await user.snapshot("refused")
        await user.press("shift+tab", "backspace", "1", "ctrl+s")
        await user.snapshot("recorded")
        [call] = reference_calls(editor.ladder.level(2))
        assert (call.operation, call.arguments) == ("close_ticket", {"id": "1", "resolution": AWKWARD})
        await go_to(user, "1 close_ticket")
        await user.press("delete")
        assert reference_calls(editor.ladder.level(2)) == []


async def test_an_app_from_a_spreadsheet_and_rows_for_a_level(tmp_path):
    editor = Editor(small_ladder(tmp_path / "stall"))
    write_files(
        tmp_path,
        {"Parts.csv": f"SKU;Name\nA1;{AWKWARD}\n", "more.csv": "SKU,Name\nB2,Bell\n", "bad.csv": "SKU,Nam\nC3,x\n"},
    )
    async with drive(show=AppsScreen(editor, 2), language="zh") as user:
        await user.press("ctrl+n", "up", "enter")
        await user.type("nothing\n")
        await user.press("escape")
        assert isinstance(user.app.screen, AppsScreen) and not editor.can_undo
        await user.press("ctrl+n", "up", "enter")
        await user.type("stock\n")
        await user.paste(str(tmp_path / "Parts.csv"))
        await user.press("enter")
        await user.press("ctrl+o", "down")
        await user.snapshot("rows-from-file")
        await user.press("enter")
        await user.paste(str(tmp_path / "bad.csv"))
        await user.press("enter")
        assert "你是不是想写“name”？" in user.text, user.text
        assert not editor.ladder.level(2).folder("apps")
        await user.press("escape", "ctrl+o", "down", "enter")
        await user.paste(str(tmp_path / "more.csv"))
        await user.press("enter")
        assert "Bell" in user.text
        await user.snapshot("table-zh")
    assert list(editor.ladder.level(2).folder("apps")) == ["stock/parts.csv"]


async def test_a_spreadsheet_of_calls_is_recorded_whole_or_not_at_all(tmp_path):
    editor = Editor(small_ladder(tmp_path / "stall"))
    add_starter(editor, "tickets")
    files = {"good.csv": "Closings\n\nID;Resolution\n1;Mended\n", "bad.csv": "id,resolution\n1,Mended\n77,Lost\n"}
    write_files(tmp_path, files)
    async with drive(show=AppsScreen(editor, 2)) as user:
        await go_to(user, "close_ticket")
        await user.press("ctrl+o")
        await user.paste(str(tmp_path / "bad.csv"))
        await user.press("enter")
        assert "bad.csv" in user.text and "3" in user.text and "no such ticket" in user.text
        assert reference_calls(editor.ladder.level(2)) == []
        await user.press("escape", "ctrl+o")
        await user.paste(str(tmp_path / "good.csv"))
        await user.press("enter")
        assert "1 call recorded" in user.text
    assert [call.arguments for call in reference_calls(editor.ladder.level(2))] == [{"id": "1", "resolution": "Mended"}]
