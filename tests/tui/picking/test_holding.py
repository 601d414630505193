"""Going through an imported rubric beside the answer, by keyboard."""

from studio.author.ticks import answer_digest, tick_on
from studio.base.settings import save_setting
from studio.check.ladder import check_ladder
from studio.ladder.model import Criterion
from studio.ladder.policy import Policy
from studio.ladder.read import read_ladder
from studio.tui.app import StudioApp
from studio.tui.picking.holding import HoldScreen
from studio.tui.picking.screen import PickScreen
from studio.tui.shell.text import Mark
from tests.support.desk import short_pauses  # noqa: F401
from tests.support.model_server import MODEL, model_server, say  # noqa: F401
from tests.support.rubrics import audit_editor
from tests.support.tui import AWKWARD, drive

SENTENCES = (
    "The sample size is 3.",
    "Actual travel cost equals $295.",
    f"It reads well {AWKWARD}",
    "The error rate is 10%.",
)


def checks(editor):
    editor.reload()
    return [each.check.value for each in editor.ladder.level(1).criteria]


async def test_one_key_a_criterion_and_two_where_the_rubric_is_wrong(tmp_path):
    editor = audit_editor(tmp_path, *SENTENCES)
    async with drive(show=HoldScreen(editor, 1)) as user:
        await user.snapshot("exact")
        await user.press("enter")
        await user.snapshot("disagrees")
        await user.press("enter", "enter", "space", "ctrl+z")
        assert "Criterion 3 of 4" in user.text
        await user.press("space", "enter")
        assert not isinstance(user.app.screen, HoldScreen)
    level = editor.ladder.level(1)
    assert checks(editor) == ["number", "number", "judge", "number"]
    assert level.criteria[1].target == "Actual travel cost equals $275."
    assert tick_on(level.criteria[2], answer_digest(level)).holds


async def test_enter_ticks_only_what_has_evidence_beside_it(tmp_path):
    editor = audit_editor(tmp_path, "The zebras are well fed.", "Travel is explained.")
    async with drive(show=HoldScreen(editor, 1)) as user:
        await user.press("enter")
        assert "Criterion 1 of 2" in user.text and user.app.screen.viewer.has_focus_within
        assert "2 to go" in user.text
        await user.press("space", "enter")
        assert not isinstance(user.app.screen, HoldScreen)
    level = editor.ladder.level(1)
    assert all(tick_on(each, answer_digest(level)).holds for each in level.criteria)


async def test_the_checklist_shows_a_tick_only_where_someone_or_code_has_looked(tmp_path):
    editor = audit_editor(tmp_path, *SENTENCES)
    async with drive(StudioApp(None), show=lambda app: app.open_editor(editor.folder, 1, "c1")) as user:
        assert "✓" not in user.text
        await user.press("ctrl+k", "enter")
        assert checks(editor) == ["number", "judge", "judge", "judge"]
        assert "1 ✓ The sample size is 3." in user.text
        await user.press("f4", "a", "enter", "n", "space", "escape")
        assert checks(editor) == ["number", "judge", "judge", "number"]
        assert "3 ✓ It reads well" in user.text and "ticked by" in user.text
        await user.press("down", "down", "enter")
        await user.type(" now")
        assert "3 ○ It reads well" in user.text and "tick lapsed" in user.text


async def test_pointing_by_hand_keeps_the_wording(tmp_path):
    editor = audit_editor(tmp_path, "Enough items are drawn for the size of the sample.")
    async with drive(show=HoldScreen(editor, 1)) as user:
        await user.press("ctrl+k", "right", "space")
    [criterion] = editor.ladder.level(1).criteria
    assert (criterion.id, criterion.expected, criterion.target[:12]) == ("c1", "3", "Enough items")


async def test_a_model_proposes_where_code_found_nothing(tmp_path, model_server):  # noqa: F811
    editor = audit_editor(tmp_path, "Enough is drawn.", SENTENCES[0])
    proposal = {
        "target": "x",
        "expected": "3",
        "evidence": {"file": "sample.xlsx", "label": "Sample size"},
        "check": "number",
    }
    save_setting("assistant", MODEL)
    model_server.script = [say({"criteria": [proposal]})]
    async with drive(show=HoldScreen(editor, 1)) as user:
        await user.press("m", "enter")
    first = editor.ladder.level(1).criteria[0]
    assert (first.target, first.check, len(model_server.requests)) == ("Enough is drawn.", "number", 1)
    assert first.origin.startswith("suggested by")


async def test_picking_a_whole_table_asks_whose_rows_they_are(tmp_path):
    editor = audit_editor(tmp_path)
    async with drive(show=PickScreen(editor, 1)) as user:
        await user.press("down", "right", "t", "enter")
        await user.snapshot("whose-rows")
        await user.press("down", "enter")
        assert "The whole table" not in user.text and "▸ Every row agrees with population.xlsx" in user.text
        await user.press("enter")
    assert checks(editor) == ["agrees"]


async def test_a_criterion_for_the_judge_is_shown_with_what_the_answer_has_until_the_file_is_entered(tmp_path):
    editor = audit_editor(tmp_path, "Every division is a sensible one.")
    async with drive(show=HoldScreen(editor, 1)) as user:
        assert "Division: 5 rows · Markets ×2, Retail Bank ×2, Corporate Bank" in user.text
        await user.press("tab")
        assert "Markets ×2" not in user.text


async def test_a_failing_answer_shows_on_opening_and_once_however_many_have_found_it(tmp_path):
    editor = audit_editor(tmp_path)
    place = {"file": "sample.xlsx", "label": "Sample size"}
    editor.add_criteria(
        1, "Size", [Criterion(target="The sample size is 4", expected="4", evidence=place, check="number")]
    )
    assert editor.ladder.level(1).criteria[0].id == "sample-size"
    async with drive(StudioApp(None), show=lambda app: app.open_editor(editor.folder)) as user:
        desk = user.app.screen.desk

        def failures():
            return [note for note in desk.notes if note.mark is Mark.BAD and "Found '3'" in note.text + note.hint]

        assert len(failures()) == 1
        await user.press("f5", "escape")
        assert desk.draft.proof.blocked and len(failures()) == 1
        editor.set("level-1/rubric.yaml", ("sections", -1, "criteria", 0, "expected"), "3")
        desk.autosave.take_in_outside_edits()
        assert not failures()


async def test_going_back_reaches_a_criterion_that_was_just_ticked(tmp_path):
    editor = audit_editor(tmp_path, "It reads well.", "It is tidy.", "It is short.")
    async with drive(show=HoldScreen(editor, 1)) as user:
        await user.press("space", "p")
        assert "Criterion 1 of 3" in user.text
        await user.press("n")
        assert "Criterion 2 of 3" in user.text


async def test_accepting_all_shows_each_first_and_leaves_out_what_is_unticked(tmp_path):
    editor = audit_editor(tmp_path, *SENTENCES)
    async with drive(StudioApp(None), show=lambda app: app.open_editor(editor.folder, 1, "c1")) as user:
        await user.press("f4", "a")
        await user.snapshot("accept-all")
        await user.press("space", "enter")
        assert checks(editor) == ["judge", "judge", "judge", "number"]
        assert "▸ My answer meets it" in user.text


async def test_an_exact_criterion_can_be_given_back_to_the_judge(tmp_path):
    editor = audit_editor(tmp_path, *SENTENCES)
    async with drive(StudioApp(None), show=lambda app: app.open_editor(editor.folder, 1, "c1")) as user:
        await user.press("ctrl+k", "enter", "enter")
        user.app.screen.query_one("ChecklistPage").form.enter(("check",))
        await user.press("space", "home", "up", "enter", "ctrl+s")
    ladder = read_ladder(editor.folder)
    assert (ladder.level(1).criteria[0].check, ladder.level(1).problems) == ("judge", ())
    assert [each.message for each in check_ladder(ladder, Policy()) if each.criterion == "c1"] == []
