"""A defect is found, and sound work is left alone, however the thing is written or saved."""

import pytest

BRIEF, RUBRIC = "level-1/brief.md", "level-1/rubric.yaml"
DUE = "target: The due date is right, expected: 2026-05-04, evidence: {file: a.md, label: Answer due}, check: date"
RISKS = {
    "level-1/level.yaml": "deliverables: [risk.csv]",
    "level-1/reference/risk.csv": "finding,exposure (pts)\nF-11,14.6\nF-12,9.1\nF-14,8.4\n",
    RUBRIC: "expected: The rows\nevidence: risk.csv\ncheck: table\nby: [finding]",
}


@pytest.mark.parametrize(
    ("name", "text", "broken"),
    [
        ("tsconfig.json", '{\n // strict\n "url": "http://a", /* b */\n}', False),
        ("events.json", '{"a": 1}\n{"a": "http://b"}\n', False),
        ("export.xls", "<html><table><tr><td>a</td></tr></table></html>", False),
        ("export.xls", "Day\tAmount\nMon\t120\n", False),
        ("tsconfig.json", '{\n // strict\n "a": ', True),
        ("events.json", '{"a": 1}\n{"a":', True),
        ("sales.json", '{"a": 1,}', True),
        ("export.xls", "no workbook", True),
    ],
)
def test_an_input_as_a_real_system_exports_it_is_not_corrupt(found, name, text, broken):
    assert len(found("corrupt-file", {f"level-1/inputs/{name}": text})) == broken


@pytest.mark.parametrize(
    ("brief", "told"),
    [
        ("It is due on May 4, 2026.", True),
        ("The answer is 4 May 2026.", True),
        ("答案是2026年5月4日。", True),
        ("It is due on May 5, 2026.", False),
        ("The office is shut on May 4, 2026.", False),
        ("Say whether it is due on 4 May 2026 or later.", False),
    ],
)
def test_a_date_is_given_away_in_any_spelling(found, brief, told):
    assert len(found("answer-in-brief", {BRIEF: brief, RUBRIC: f"- {{{DUE}}}"})) == told


@pytest.mark.parametrize(("title", "told"), [("Due on 4 May 2026", True), ("Deadlines in May 2026", False)])
def test_a_title_gives_a_date_away_in_any_spelling(found, title, told):
    rubric = f"sections:\n  - title: {title}\n    criteria:\n      - {{id: due, {DUE}}}"
    assert len(found("revealing-title", {RUBRIC: rubric})) == told


@pytest.mark.parametrize(("last", "copied"), [("14.60", True), ("7.3", False)])
def test_an_input_with_the_deliverables_rows_in_another_order_is_a_leak(found, last, copied):
    rows = f"finding\texposure (pts)\nF-14\t8.4\nF-12\t9.1\nF-11\t{last}\n"
    assert len(found("answer-in-inputs", {**RISKS, "level-1/inputs/old.tsv": rows})) == copied


def test_a_table_check_demands_the_references_headers(found):
    [finding] = found("unstated-name", {**RISKS, BRIEF: "Score each finding."})
    assert "'exposure'" in finding.message
    assert not found("unstated-name", {**RISKS, BRIEF: "Give each finding its exposure."})
    assert not found("unstated-name", {**RISKS, "level-1/inputs/form.csv": "finding,exposure\n"})


@pytest.mark.parametrize(
    ("again", "repeated"), [("结存低于400盒的药品要补到600盒。", True), ("请按老规矩补货。", False)]
)
def test_the_heart_of_an_earlier_sentence_is_a_repeated_rule(found, again, repeated):
    files = {
        BRIEF: "王主任规定：结存低于400盒的药品要补到600盒，以后都照此办理。",
        "level-2/brief.md": f"请写四月的采购单。{again}",
        "level-2/level.yaml": "reuses: [{from: 1, kind: user-context, what: 王主任的补货规矩}]",
    }
    assert len(found("repeated-rule", files)) == repeated
