"""The check `no-errors`: graded, checked, proved and offered."""

import io
import zipfile

import pytest

from studio.author.picking.answer import AnswerFile, ReferenceAnswer
from studio.author.picking.offers import offers_at
from studio.author.picking.places import Places
from studio.check.ladder import check_ladder
from studio.evidence.document import Spot
from studio.evidence.values.reading import Reading
from studio.grade.checks.context import CheckContext
from studio.grade.checks.errors import with_an_error
from studio.grade.level import Grader
from studio.ladder.policy import Policy
from studio.ladder.read import read_ladder
from studio.prove.prove import prove_ladder
from studio.tui.fields.help import choices_for
from studio.tui.fields.specs import CRITERION
from tests.prove.test_prove import with_criteria
from tests.support.documents import docx, png, xlsx
from tests.support.ladders import small_ladder


def book(share="=B3/B2", total="=SUM(C2:C3)", **options):
    return xlsx([["Item", "Amount", "Share"], ["Tea", 4, 1], ["Buns", 0, share], ["Total", 4, total]], **options)


def hide_row(sheet):
    sheet.row_dimensions[3].hidden = True


def hide_notes(sheet):
    sheet.parent["Notes"].sheet_state = "hidden"


FILE, SHEET, SHARE, AMOUNT = "", "sheet: Summary", "column: Share", "column: Amount"


@pytest.mark.parametrize(
    ("verdict", "place", "content"),
    [
        *(("met", place, book()) for place in (FILE, SHEET, SHARE, "cell: 'C2:C4'", "label: Total")),
        *(("unmet", place, book("=B2/B3")) for place in (FILE, SHEET, SHARE, "cell: 'C2:C4'")),
        *(("unmet", FILE, book(error, 1)) for error in ("#N/A", "#REF!", "#NAME?", "#VALUE!", "#SPILL!", "Err:502")),
        ("met", AMOUNT, book("=B2/B3")),
        ("unmet", SHARE, book(total="#REF!")),
        ("met", FILE, book("=IFERROR(B2/B3,0)")),
        ("met", FILE, book(Notes=[["The #REF! was mended", "#1", "N/A"]])),
        ("met", SHEET, book(Notes=[["#REF!"]])),
        ("unmet", FILE, book(Notes=[["#REF!"]], edit=hide_notes)),
        ("unmet", SHARE, book("#REF!", 1, edit=hide_row)),
        *(("person", place, book("=NOSUCH(B2)")) for place in (FILE, SHEET, SHARE)),
        ("met", AMOUNT, book("=NOSUCH(B2)")),
        ("unmet", FILE, book("=NOSUCH(B2)", Notes=[["#REF!"]])),
        ("unmet", FILE, None),
        ("unmet", FILE, b"No workbook"),
        ("unmet", FILE, xlsx([])),
        ("unmet", SHARE, xlsx([["Item", "Share"], ["Tea", None]])),
        ("unmet", "sheet: Costs", book()),
        ("unmet", "column: Costs", book()),
        ("author", "where: {Item: Tea}", book()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_workbook(expect, verdict, place, content):
    criterion = f"check: no-errors, expected: x, evidence: {{file: a.xlsx, {place}}}"
    expect(verdict, criterion, {"a.xlsx": content} if content else {})


@pytest.mark.parametrize(
    ("verdict", "name", "content"),
    [
        ("met", "a.csv", "Item,Share\nTea,1\n"),
        ("unmet", "a.csv", "Item,Share\nTea, #DIV/0!\n"),
        ("unmet", "a.csv", ""),
        ("met", "a.docx", docx("The #REF! is gone.", [["Item", "Share"], ["Tea", "1"]])),
        ("unmet", "a.docx", docx([["Item", "Share"], ["Tea", "#REF!"]])),
        ("judge", "a.png", png()),
    ],
    ids=range(6),
)
def test_other_formats(expect, verdict, name, content):
    expect(verdict, f"check: no-errors, expected: x, evidence: {name}", {name: content})


def test_the_reason_names_the_cell(expect):
    grade = expect("unmet", "check: no-errors, expected: x, evidence: a.xlsx", {"a.xlsx": book("=B2/B3")})
    assert grade.reason == "Found the error value '#DIV/0!' (a.xlsx › Summary › C3)."


def ladder_with(tmp_path, part, **fields):
    folder = small_ladder(tmp_path / "stall", levels=1, files={f"level-1/{part}/a.xlsx": book(Notes=[["Fine"]])})
    criterion = {"id": "sound", "target": "It has no errors", "expected": "None", "check": "no-errors", **fields}
    return read_ladder(with_criteria(folder, criterion, deliverables=["a.xlsx"] if part == "reference" else []))


@pytest.mark.parametrize(
    ("fields", "rules"),
    [({}, []), ({"decimals": 2}, ["unused-option"]), ({"expected_from": "a.xlsx"}, ["bad-check"])],
)
def test_the_rules_know_what_it_takes(tmp_path, fields, rules):
    findings = check_ladder(ladder_with(tmp_path, "inputs", evidence="a.xlsx", **fields), Policy())
    assert [finding.rule for finding in findings if finding.criterion == "sound"] == rules


@pytest.mark.parametrize("place", [{}, {"sheet": "Notes"}, {"column": "Share"}])
def test_a_proof_shows_that_it_can_fail_even_on_a_file_that_the_answer_leaves_alone(tmp_path, place):
    ladder = ladder_with(tmp_path, "inputs", evidence={"file": "a.xlsx", **place})
    [proved] = [each for each in prove_ladder(ladder, Policy(), sandbox=None).level(1).criteria if each.id == "sound"]
    assert proved.state == "proved"
    if "column" not in place:
        assert proved.detail == "a.xlsx: an error value put in"
    grader, criterion = Grader(ladder, 1), ladder.level(1).criteria[-1]
    context = CheckContext(criterion, grader.reference, grader, Reading())
    [(_, _, damaged)] = with_an_error(context, grader.spots(criterion, grader.reference))
    assert "#REF!" in grader.criterion(criterion, grader.reference.replacing("a.xlsx", damaged)).reason


def test_the_picker_offers_it_for_the_column_the_sheet_and_the_workbook(tmp_path):
    places = Places(ReferenceAnswer(ladder_with(tmp_path, "reference", evidence="a.xlsx"), 1), AnswerFile("a.xlsx"))
    offers = [offer for offer in offers_at(places, Spot("a.xlsx", "Summary", 2, 2)) if offer.kind == "no-errors"]
    assert [(each.target, each.evidence.to_data()) for offer in offers for each in offer.criteria] == [
        ("Share shows no error value", {"file": "a.xlsx", "sheet": "Summary", "column": "Share"}),
        ("Summary shows no error value", {"file": "a.xlsx", "sheet": "Summary"}),
        ("a.xlsx shows no error value", {"file": "a.xlsx"}),
    ]


def test_the_form_offers_it_and_asks_for_a_sheet_and_a_column():
    record = {"check": "no-errors", "evidence": "a.xlsx"}
    shown = {spec.key: spec for spec in CRITERION if spec.usual(record)}
    assert list(shown) == ["target", "expected", "evidence", "check", "sheet", "column"]
    assert "no-errors" in [row.value for row in choices_for(shown["check"], [], [])]


def test_a_picture_in_a_cell_is_no_error(expect):
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(book("#VALUE!", 1))) as old, zipfile.ZipFile(stream, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b't="e"', b't="e" vm="1"'))
    expect("met", "check: no-errors, expected: x, evidence: a.xlsx", {"a.xlsx": stream.getvalue()})
