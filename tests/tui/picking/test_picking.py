"""Picking from the answer by keyboard, and the screens around it."""

import pytest

from studio.base.settings import save_setting
from studio.ladder.model import Criterion
from studio.tui.editing.places import Search
from studio.tui.picking import entry
from studio.tui.picking.samples import SamplesScreen
from studio.tui.picking.screen import PickScreen
from tests.support.answers import INVOICES, editor_with, recon
from tests.support.model_server import MODEL, model_server, say  # noqa: F401
from tests.support.tui import AWKWARD, drive

ROWS = [INVOICES[0], [1, "INV-2291", AWKWARD, *INVOICES[1][3:]], *INVOICES[2:]]
BANK = {"target": f"The bank total {AWKWARD}", "expected": "482,310.55", "check": "number"}
BANK |= {"evidence": {"file": "recon.xlsx", "label": "Bank total"}}


@pytest.fixture
def editor(tmp_path):
    files = {"level-1/inputs/银行.csv": "Bank total,482310.55\n"}
    return editor_with(tmp_path / "close", {"recon.xlsx": recon(invoices=ROWS)}, files=files)


def picking(editor, **options):
    return drive(show=lambda app: app.push_screen_wait(PickScreen(editor, 1, **options)))


def criteria(editor):
    return editor.ladder.level(1).criteria


async def test_a_value_costs_two_keys_or_one_and_a_column_two(editor):
    async with picking(editor) as user:
        await user.press("down", "down", "right")
        await user.press("enter", "enter")
        await user.press("down", "space")
        assert [each.expected for each in criteria(editor)] == ["482,310.55", "31.3%"]
        await user.press("s", "down", "end", "left")
        await user.press("c")
        await user.snapshot("offers")
        await user.press("enter")
        assert [each.expected for each in criteria(editor)[2:]] == ["1,200.50", "310.25", "88"]
        await user.snapshot("picked")
        await user.press("space")
        assert user.notices == ["The checklist has that already."]
        await user.press("ctrl+z")
    assert [(each.title, len(each.criteria)) for each in editor.ladder.level(1).rubric.sections] == [("Summary", 2)]


async def test_a_pick_fills_in_the_criterion_being_edited_and_can_be_reworded(editor):
    editor.add_criteria(1, "Mine", [Criterion(id="mine")])
    async with picking(editor, replace=("sections", 0, "criteria", 0)) as user:
        await user.press("down", "down", "right", "enter", "e")
        await user.type(AWKWARD)
        await user.snapshot("reword")
        await user.press("ctrl+s")
    assert [(each.id, each.target, each.expected) for each in criteria(editor)] == [("mine", AWKWARD, "482,310.55")]


async def test_a_file_that_was_saved_meanwhile_is_shown_again_before_a_pick(editor):
    async with picking(editor) as user:
        (editor.folder / "level-1/reference/recon.xlsx").write_bytes(recon(77.25))
        await user.press("down", "down", "right", "space")
        assert (criteria(editor), "changed by another program" in user.text) == ([], True)
        await user.press("enter", "space")
    assert [each.expected for each in criteria(editor)] == ["77.25"]


async def test_a_row_rule_is_a_form_that_says_when_the_answer_breaks_it(editor):
    async with picking(editor) as user:
        await user.press("s", "down", "right", "right", "w", "tab", "2", "ctrl+s")
        await user.snapshot("rule")
        await user.press("backspace", "1", "ctrl+s")
    (rule,) = criteria(editor)
    assert (rule.evidence.where, rule.evidence.take, rule.min) == ({"Vendor": AWKWARD}, "count", "1")


async def test_must_equal_points_at_a_file_as_the_level_began(editor):
    async with picking(editor) as user:
        await user.press("down", "down", "right", "=", "f")
        await user.snapshot("files")
        await user.press("down", "enter", "right")
        await user.snapshot("must-equal")
        await user.press("enter")
    assert criteria(editor)[0].expected_from.to_data() == {"file": "银行.csv", "label": "Bank total", "at": "start"}


async def test_one_key_makes_a_template(editor):
    async with picking(editor) as user:
        await user.press("b")
        assert "recon-template.xlsx" in editor.ladder.level(1).inputs
        await user.snapshot("template")
        await user.press("r", "ctrl+z")
    assert (list(editor.ladder.level(1).inputs), editor.ladder.level(1).brief) == (["银行.csv"], "Close March.\n")


async def test_unguarded_parts_come_from_damaging_the_answer(editor):
    editor.add_criteria(1, "Totals", [Criterion(**BANK)])
    async with picking(editor) as user:
        await user.press("u")
        assert "B4  0.31256" in user.text
        await user.snapshot("unguarded")
        await user.press("space", "u")
        assert "B5  3" in user.text


async def test_samples_show_what_passes_and_should_not(editor):
    editor.add_criteria(
        1, "Totals", [Criterion(**BANK), Criterion(**BANK | {"target": "Judged", "check": "judge", "advisory": True})]
    )
    editor.write("level-1/samples/wrong/少一行/recon.xlsx", recon(invoices=INVOICES[:3]))
    editor.write("level-1/samples/right/rounded/recon.xlsx", recon(482311))
    async with drive(show=lambda app: app.push_screen_wait(SamplesScreen(editor, 1))) as user:
        await user.press("down", "down")
        await user.snapshot("samples")
        assert user.text.count("and should not") == 2
        await user.press("enter")
        assert "B3  482311" in user.text


async def test_changed_values_are_offered_for_update(editor):
    editor.add_criteria(
        1, "Totals", [Criterion(**BANK), Criterion(**BANK | {"evidence": {"file": "recon.xlsx", "label": "Gone"}})]
    )
    editor.write("level-1/reference/recon.xlsx", recon(99.5))
    async with drive(show=lambda app: entry.update_expected(app, editor, 1)) as user:
        await user.snapshot("update")
        await user.press("enter")
    assert [each.expected for each in criteria(editor)] == ["99.5", "482,310.55"]


async def test_suggestions_are_accepted_one_by_one(editor, model_server):  # noqa: F811
    save_setting("assistant", MODEL)
    judged = {"section": "Memo", "target": "Names the cause", "expected": "Paid twice", "evidence": "recon.xlsx"}
    model_server.script = [say({"criteria": [BANK | {"section": "Totals"}, judged]})]
    async with drive(show=lambda app: entry.suggest(app, editor, 1)) as user:
        await user.press("space")
        await user.snapshot("suggestions")
        await user.press("enter")
    assert [(each.target, each.origin) for each in criteria(editor)] == [(BANK["target"], f"suggested by {MODEL}")]


async def test_a_judged_criterion_is_made_exact_on_request(editor, model_server):  # noqa: F811
    save_setting("assistant", MODEL)
    editor.add_criteria(
        1, "Totals", [Criterion(id="mine", target=AWKWARD, expected="About 482k", evidence="recon.xlsx")]
    )
    model_server.script = [say({"criteria": [BANK]})]
    async with drive(show=lambda app: entry.suggest(app, editor, 1, criterion="mine"), language="zh") as user:
        await user.snapshot("improve")
        await user.press("down", "enter", "space", "enter")
    assert [(each.id, each.check, each.expected) for each in criteria(editor)] == [("mine", "number", "482,310.55")]


async def test_a_typed_rule_carries_on_from_its_left_side_and_does_not_need_the_sheets_name(editor):
    async with picking(editor) as user:
        await user.press("s", "down", "end", "left", "enter", "end")
        while "▸ A formula that every row" not in user.text:
            await user.press("up")
        await user.press("enter")
        await user.type("ABS([Amount])")
        await user.press("enter", "enter")
    (rule,) = criteria(editor)
    assert (rule.expected, rule.locator.sheet) == ("[Amount] = ABS([Amount])", None)


def test_a_criterion_is_found_by_its_rows_header_and_value(editor):
    place = {"file": "recon.xlsx", "row": {"Invoice": "INV-2304"}, "column": "Amount"}
    editor.add_criteria(1, "Invoices", [Criterion.model_validate(BANK | {"evidence": place})])
    assert [row.text.plain for row in Search(editor.ladder)("invoice inv-2304")] == ["Invoice: INV-2304"]
