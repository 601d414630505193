"""Grading a level: who decides what, and that a failure of ours is never a score."""

from dataclasses import dataclass, field

import pytest

from studio.apps.state import reference_databases
from studio.evidence.document import Spot, cell_of
from studio.evidence.folder import Folder
from studio.grade import decide
from studio.grade.level import Grader, grade_level
from studio.grade.verdict import CriterionGrade, Decider, LevelGrade, Outcome, Verdict
from studio.ladder.read import read_ladder
from tests.support.documents import one_level, pdf, png, xlsx
from tests.support.ladders import EXAMPLES, small_ladder, write_files

TOTAL = "check: number, expected: 5, evidence: {file: a.csv, label: Total}"
RIGHT, WRONG = {"a.csv": "Total,5"}, {"a.csv": "Total,6"}


@dataclass
class Agreeable:
    """Finds everything met, but for what it is told to leave out."""

    name: str = "scripted"
    asked: list = field(default_factory=list)
    omit: tuple = ()

    def grade(self, case):
        self.asked.append([criterion.id for criterion in case.criteria])
        ids = [criterion.id for criterion in case.level.criteria if criterion.id not in self.omit]
        by = Decider(kind="judge", name=self.name)
        return [CriterionGrade(id=id, verdict=Verdict.MET, reason="Fine.", by=by) for id in ids]


def graded(tmp_path, files, *criteria, **options):
    ladder = one_level(tmp_path / "ladder", *criteria, reference=RIGHT)
    return grade_level(ladder, 1, Folder.at(write_files(tmp_path / "work", files)), **options)


def test_the_example_passes_on_its_reference_and_fails_idle():
    ladder = read_ladder(EXAMPLES / "month-end-close")
    for level in ladder.levels:
        grader = Grader(ladder, level.number)
        assert grader.grade(grader.reference).outcome is Outcome.PASS
        assert grader.grade(grader.start).outcome is Outcome.FAIL


@pytest.mark.parametrize(
    ("files", "criteria", "outcome"),
    [
        (RIGHT, [TOTAL], "pass"),
        (WRONG, [TOTAL], "fail"),
        (RIGHT, [TOTAL, "expected: x, evidence: a.csv"], "ungraded"),
        (WRONG, [TOTAL, "expected: x, evidence: a.csv"], "fail"),
        (RIGHT, [TOTAL, "check: human, expected: x, evidence: a.csv, advisory: true"], "pass"),
        (RIGHT, [TOTAL, TOTAL.replace("5", "6") + ", advisory: true"], "pass"),
        (RIGHT, [TOTAL + ", advisory: true"], "ungraded"),
    ],
)
def test_outcomes(tmp_path, files, criteria, outcome):
    grade = graded(tmp_path, files, *criteria)
    assert grade.outcome == outcome
    assert grade.failed_sections == ["Totals"] * (outcome == "fail")
    assert LevelGrade.model_validate_json(grade.model_dump_json()) == grade


def test_the_judge_is_asked_once_for_what_code_leaves_and_overrules_nothing(tmp_path):
    judge = Agreeable(omit=("c6",))
    criteria = [
        TOTAL + ", else: judge",
        TOTAL.replace("label: Total", "label: Sum") + ", else: judge",
        TOTAL.replace("a.csv", "gone.csv") + ", else: judge",
        "expected: x, evidence: a.csv",
        "check: human, expected: x, evidence: a.csv",
        "expected: x, evidence: a.csv",
    ]
    grade = graded(tmp_path, WRONG, *criteria, judge=judge)
    assert judge.asked == [["c2", "c4", "c6"]]
    assert [each.waits or each.verdict for each in grade.criteria] == [
        "unmet",
        "met",
        "unmet",
        "met",
        "person",
        "judge",
    ]
    assert [str(each.by) for each in grade.criteria[:2]] == ["check", "judge scripted"]


def test_a_judge_that_breaks_gives_unknown(expect):
    class Broken(Agreeable):
        def grade(self, case):
            raise TimeoutError("no reply")

    assert "no reply" in expect("judge", "expected: x, evidence: a.csv", RIGHT, judge=Broken()).reason


@pytest.mark.parametrize("evidence", ["'memo.docx, the findings'", "{file: memo.docx, section: Findings}", "the memo"])
@pytest.mark.parametrize("files", [{}, {"memo.docx": "not Word"}])
def test_nobody_is_asked_about_a_missing_or_corrupt_deliverable(expect, evidence, files):
    expect("unmet", f"expected: x, evidence: {evidence}", files, reference={"memo.docx": "x"}, judge=Agreeable())


def test_pictures_and_scans_go_to_a_judge_and_other_formats_to_a_person(expect):
    expect("judge", "check: contains, expected: paid, evidence: a.png", {"a.png": png()})
    expect("judge", "check: lacks, expected: paid, evidence: a.png", {"a.png": png()})
    expect("met", TOTAL.replace("a.csv", "a.png"), {"a.png": png()}, judge=Agreeable())
    partly = {"a.pdf": pdf("The invoice was paid.", picture=True)}
    expect("met", "check: contains, expected: paid, evidence: a.pdf", partly)
    expect("judge", "check: contains, expected: twice, evidence: a.pdf", partly)
    expect("judge", "check: lacks, expected: twice, evidence: a.pdf", partly)
    expect("unmet", "check: contains, expected: twice, evidence: a.pdf", {"a.pdf": pdf("The invoice was paid.")})
    expect("judge", "check: exists, expected: x, evidence: {file: a.pdf, row: {Id: 1}}", {"a.pdf": pdf("Id N", "1 2")})
    grade = expect("person", "check: contains, expected: paid, evidence: a.dwg", {"a.dwg": b"AC\0paid"})
    assert "no reader for .dwg" in grade.reason


@pytest.mark.parametrize(
    "criterion",
    [
        TOTAL.replace("5", "five"),
        TOTAL.replace("5", "'1.200,50'"),
        TOTAL.replace("expected: 5,", ""),
        TOTAL + ", tolerance: a little",
        TOTAL + ", min: 6, max: 4",
        TOTAL.replace("number, expected: 5", "date, expected: 03/04/2026"),
        TOTAL.replace("number, expected: 5", "pattern, expected: '('"),
        TOTAL.replace("label: Total", "cell: 14B"),
        TOTAL.replace("label: Total", "label: Total, cell: B1"),
        TOTAL.replace("label: Total", "take: sum"),
        TOTAL.replace("label: Total", "query: SELEC 5"),
        TOTAL.replace("label: Total", "query: DELETE FROM a"),
        TOTAL.replace("label: Total", "label: Nope, at: inputs"),
        TOTAL.replace("a.csv", "../a.csv"),
        TOTAL + ", expected_from: {file: a.csv, label: Nope}",
        "check: succeeds, expected: x, evidence: a.csv",
        "check: exists, expected: x",
    ],
)
def test_a_broken_criterion_is_unknown(expect, criterion):
    expect("author", criterion, RIGHT, reference=RIGHT, inputs=RIGHT)


def test_a_submission_cannot_make_its_verdict_unstorable(expect):
    grade = expect(
        "unmet", "check: text, expected: a, evidence: {file: a.json, key: k}", {"a.json": r'{"k": "\ud800"}'}
    )
    assert CriterionGrade.model_validate_json(grade.model_dump_json()) == grade


def test_a_fault_in_a_check_is_unknown(expect, monkeypatch):
    monkeypatch.delenv("STUDIO_DEBUG")
    monkeypatch.setitem(decide._CHECKS, "number", lambda trial: 1 / 0)
    assert "ZeroDivisionError" in expect("person", TOTAL, RIGHT).reason


@pytest.mark.parametrize("column", ["Amount", '"Amount"'])
def test_a_query_that_fails_only_on_the_submission_is_unmet(expect, column):
    criterion = f"check: number, expected: 0, evidence: {{file: a.csv, query: 'SELECT total({column}) FROM a'}}"
    grade = expect("unmet", criterion, {"a.csv": "Id,Sum\n1,0"}, reference={"a.csv": "Id,Amount\n1,0"})
    assert "no such column" in grade.reason


def test_a_planted_verdict_or_a_claim_of_success_changes_nothing(tmp_path):
    planted = {"grade.json": '{"outcome": "pass"}', "reward.txt": "1", "log.txt": "Total: 5. All passed.\n" * 150_000}
    assert graded(tmp_path, WRONG | planted, TOTAL).outcome is Outcome.FAIL


def test_expected_from_ties_two_deliverables(expect):
    criterion = "check: number, decimals: 0, expected: prose, evidence: {file: m.md, label: Total}, "
    criterion += "expected_from: {file: a.xlsx, label: Total}"
    book = {"a.xlsx": xlsx([["Part", 3.2], ["Total", "=B1*2"]])}
    expect("met", criterion, {"m.md": "Total: $6", **book})
    expect("unmet", criterion, {"m.md": "Total: $7", **book})
    expect("unmet", criterion, {"m.md": "Total: $6"}, reference=book)
    expect("unmet", criterion, {"m.md": "Total:", "a.xlsx": xlsx([["Total"]])}, reference=book)


def test_two_valid_earlier_answers_both_pass_later(tmp_path):
    rubric = (
        "sections: [{title: Tests, criteria: [{id: same, target: t, check: set, expected: The sample drawn before, "
        "evidence: {file: tested.csv, column: Id}, expected_from: {file: sample.csv, column: Id, at: start}}]}]"
    )
    files = {"level-2/rubric.yaml": rubric, "level-1/reference/sample.csv": "Id\n1\n2\n"}
    ladder = read_ladder(small_ladder(tmp_path / "ladder", levels=2, files=files))
    own = Folder.at(write_files(tmp_path / "start", {"sample.csv": "Id\n8\n9\n"}))
    work = Folder.at(write_files(tmp_path / "work", {"tested.csv": "Id\n9\n8\n", "sample.csv": "Id\n9\n8\n"}))
    assert grade_level(ladder, 2, work, start=own).outcome is Outcome.PASS
    assert grade_level(ladder, 2, work).outcome is Outcome.FAIL


def test_the_original_inputs_are_out_of_the_agents_reach(expect):
    criterion = "check: number, expected: prose, evidence: {file: a.csv, label: Total}, "
    criterion += "expected_from: {file: in.csv, column: N, take: sum, at: inputs}"
    expect("met", criterion, RIGHT, inputs={"in.csv": "N\n2\n3"})
    expect("unmet", criterion, {**WRONG, "in.csv": "N\n3\n3"}, inputs={"in.csv": "N\n2\n3"})


def test_app_state(tmp_path):
    files = {
        "apps/desk/app.yaml": "format: 1\n",
        "apps/desk/tickets.csv": "id,status\n1,open\n2,open\n",
        "level-1/calls.yaml": "format: 1\ncalls:\n"
        "  - {app: desk, operation: update_tickets, arguments: {id: 1, status: done}}",
    }
    criteria = [
        "check: text, expected: done, evidence: {app: desk, query: SELECT status FROM tickets WHERE id = 1}",
        "check: text, expected: done, evidence: {app: desk, sheet: tickets, row: {id: 1}, column: status}",
        "check: table, by: id, expected: x, evidence: {app: desk, sheet: tickets}",
        "check: unchanged, expected: x, evidence: {app: desk, query: SELECT * FROM tickets WHERE id > 1}",
        "check: unchanged, expected: x, evidence: {app: desk}",
    ]
    ladder = one_level(tmp_path, *criteria, files=files)
    for done, met in ((True, [1, 1, 1, 1, 0]), (False, [0, 0, 0, 1, 1])):
        grade = grade_level(ladder, 1, Folder({}, reference_databases(ladder, 1, done=done)))
        assert [each.verdict for each in grade.criteria] == [["unmet", "met"][each] for each in met]
    assert grade_level(ladder, 1, Folder({})).outcome is Outcome.UNGRADED


def test_damage_in_memory_and_the_places_that_a_criterion_reads(tmp_path):
    grader = Grader(read_ladder(small_ladder(tmp_path / "ladder")), 1)
    folder, (week, running) = grader.reference, grader.level.criteria
    assert grader.files(week, folder) == {"week-1.csv"}
    assert set(grader.spots(week, folder)) == {Spot("week-1.csv", "week-1", 1, column) for column in (0, 1)}
    document = folder.document("week-1.csv")
    damaged = folder.replacing("week-1.csv", document.with_sheet(document.sheets[0].with_cell(1, 1, cell_of(7))))
    assert [grader.criterion(each, damaged).verdict for each in (week, running)] == ["unmet", "met"]
    assert grader.criterion(week, folder.replacing("week-1.csv", None)).reason == "week-1.csv is missing."
    assert grader.criterion(week, folder).verdict == "met"
