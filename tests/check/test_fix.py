from studio.check.fix import fix_ladder
from studio.check.ladder import check_ladder
from studio.ladder.edit import Editor
from studio.ladder.policy import Policy
from tests.support.ladders import small_ladder

RUBRIC = "level-1/rubric.yaml"
UNTIDY = """\
# Checked with the owner
sections:
  - title: Totals
    Criteria:
      - target: The week total adds up the sales  # the main one
        Expected: 03600.0
        evidence: {file: week-1.csv, Row: {Item: Week total}, column: Amount}
        check: Number
"""


def test_spelling_and_ids_are_mended_and_all_else_stays(tmp_path):
    editor = Editor(small_ladder(tmp_path / "stall", files={RUBRIC: UNTIDY}))
    assert len(fix_ladder(editor)) == 4
    assert check_ladder(editor.ladder, Policy()) == []
    tidy = UNTIDY.replace("Criteria", "criteria").replace("Expected", "expected").replace("Row", "row")
    lines = editor.path(RUBRIC).read_text(encoding="utf-8").splitlines(keepends=True)
    assert "".join(line for line in lines if " id: " not in line) == tidy
    assert fix_ladder(editor) == []

    editor.undo()
    assert editor.path(RUBRIC).read_text(encoding="utf-8") == UNTIDY


def test_nothing_is_guessed(tmp_path):
    guesses = {
        RUBRIC: UNTIDY.replace("03600.0", "Invoice #42"),
        "level-2/level.yaml": "titel: Two\n",
        "level-3/level.yaml": "title: One\nTitle: Another\n",
        "level-4/rubric.yaml": "sections: [\n",
    }
    editor = Editor(small_ladder(tmp_path / "stall", files=guesses))
    assert fix_ladder(editor) == []
    assert {name: editor.path(name).read_text(encoding="utf-8") for name in guesses} == guesses


def test_the_format_number_is_added(tmp_path):
    editor = Editor(small_ladder(tmp_path / "stall"))
    editor.delete("ladder.yaml", ("format",))
    assert fix_ladder(editor) == ["ladder.yaml: added 'format: 1'."]
    assert check_ladder(editor.ladder, Policy()) == []
