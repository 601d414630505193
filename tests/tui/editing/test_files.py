"""Adding, renaming and removing a level's files."""

from studio.ladder.read import read_ladder
from tests.support.ladders import write_files
from tests.support.tui import AWKWARD


async def test_dropped_files_go_where_the_author_says(folder, editing, home):
    write_files(home, {"My files/三月 a.csv": "1", "My files/b.csv": "2"})
    async with editing(2) as user:
        await user.paste(f"'{home}/My files/三月 a.csv' '{home}/My files/b.csv'")
        await user.press("enter")
        await user.paste(f"{home}/My files/b.csv")
        await user.type("wrong\nsign flipped\n")
        await user.paste(f"{home}/My\\ files")
        await user.type("other right\n")
    level = read_ladder(folder).level(2)
    assert list(level.inputs) == ["b.csv", "sales-2.csv", "三月 a.csv"]
    assert {name: list(tree) for name, tree in level.samples("wrong").items()} == {"sign flipped": ["b.csv"]}
    assert list(level.samples("right")["My files"]) == ["b.csv", "三月 a.csv"]


async def test_a_rubric_dropped_on_the_checklist_is_imported_and_not_given_to_the_agent(folder, editing, home):
    write_files(home, {"rubric.csv": "Criterion,Expected\nThe stall is named,Corner stall\n"})
    async with editing(2, "week-total") as user:
        await user.paste(str(home / "rubric.csv"))
        await user.press("enter", "enter")
    level = read_ladder(folder).level(2)
    assert "The stall is named" in [each.target for each in level.criteria]
    assert "rubric.csv" not in level.inputs


async def test_a_pasted_path_can_still_be_text_and_control_characters_are_dropped(folder, editing, home):
    async with editing(2) as user:
        await user.press("ctrl+a")
        await user.paste("Tidy\x1b ")
        await user.paste(str(home))
        await user.type("paste\n")
    assert read_ladder(folder).level(2).spec.title == f"Tidy {home}"


async def test_replacing_renaming_and_deleting_can_all_be_undone(folder, editing, home):
    before = (folder / "level-2/inputs/sales-2.csv").read_bytes()
    write_files(home, {"sales-2.csv": "new"})
    async with editing(2) as user:
        await user.press("ctrl+t", "ctrl+n")
        await user.type("sales\n")
        assert user.notices == ["Replaced 1 file. ^Z brings it back."]
        await user.press("ctrl+r")
        await user.type("in/takings.csv\n")
        assert {name: path.read_bytes() for name, path in read_ladder(folder).level(2).inputs.items()} == {
            "in/takings.csv": b"new"
        }
        await user.press("delete")
        assert not read_ladder(folder).level(2).inputs
        await user.press("ctrl+z", "ctrl+z", "ctrl+z")
    assert [path.read_bytes() for path in read_ladder(folder).level(2).inputs.values()] == [before]


async def test_a_changed_answer_shows_the_expected_values_that_no_longer_match(folder, editing, home):
    write_files(home, {"week-2.csv": "Item,Amount\nWeek total,4700\nRunning total,8253\n"})
    async with editing(2) as user:
        await user.paste(str(home / "week-2.csv"))
        await user.press("enter", "f8")
        assert user.text.count("Your own answer does not meet this.") == 1
        await user.press("a", "enter", "f8")
        assert "Your own answer" not in user.text
    assert read_ladder(folder).level(2).criteria[0].expected == "4700"


async def test_a_name_that_leaves_the_folder_and_a_folder_that_holds_the_ladder_are_refused(folder, editing):
    async with editing(2) as user:
        await user.press("ctrl+t", "ctrl+r")
        await user.type(AWKWARD)
        await user.snapshot("rename")
        await user.press("ctrl+u")
        await user.type("../brief.md\n")
        assert "is not inside" in user.text
        await user.press("enter")
        await user.paste(str(folder.parent))
        await user.press("enter")
        assert "holds this ladder itself" in user.text
    assert list(read_ladder(folder).level(2).inputs) == ["sales-2.csv"]


async def test_every_one_of_many_files_can_be_reached(folder, editing):
    write_files(folder, {f"level-2/inputs/many/{number:03}.txt": "" for number in range(600)})
    async with editing(2) as user:
        await user.burst("ctrl+f", *"599", "enter")
        await user.press("delete")
    assert "many/599.txt" not in read_ladder(folder).level(2).inputs


async def test_a_dropped_solve_script_takes_the_place_of_the_old_one(folder, editing, home):
    write_files(folder, {"level-1/solve.sh": "true"})
    write_files(home, {"solve.py": "print(1)"})
    async with editing(1) as user:
        await user.paste(str(home / "solve.py"))
        await user.press("enter")
        assert [path.name for path in folder.glob("level-1/solve.*")] == ["solve.py"]
        await user.press("ctrl+z")
    assert [path.name for path in folder.glob("level-1/solve.*")] == ["solve.sh"]
