"""A criterion in words is shown with the rows, columns, charts and features of the answer that it is about."""

import io
import zipfile

import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.worksheet.datavalidation import DataValidation

from studio.author.exhibit import exhibit_for
from studio.author.holding import hold
from studio.author.picking.answer import AnswerFile, ReferenceAnswer
from studio.evidence.formats.looks.describe import looks_of
from studio.ladder.model import Criterion
from tests.support.answers import editor_with, word, workbook

AWARDS = [
    ["Award", "Budget", "Spent", "Share spent", "Pace"],
    *([f"A-{n}", 100, n % 90, f"=ROUND(C{n + 2}/B{n + 2},2)", "Slow" if n % 3 else "No concern"] for n in range(1500)),
]
SHIFTS = [["Role", "People", "Duty"], ["Supervisor", 1, "Signs the log"], ["Tray preparer", 6, "Loads the dryers"]]
RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
RELATIONS = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{}</Relationships>'
NEWER_RULE = (
    '<extLst><ext uri="{78C0D931-6437-407d-A8EE-F0AAD7539E65}" xmlns:x14="urn:x14"><x14:conditionalFormattings>'
    "<x14:conditionalFormatting/></x14:conditionalFormattings></ext></extLst></worksheet>"
)
PIVOT = (
    '<pivotTableDefinition name="Roles" cacheId="1" dataCaption="Values">'
    '<location ref="A1:C3" firstHeaderRow="1" firstDataRow="1" firstDataCol="1"/></pivotTableDefinition>'
)
CACHE = (
    '<pivotCacheDefinition><cacheSource type="worksheet"><worksheetSource sheet="Log" ref="A1:C9"/></cacheSource>'
    "</pivotCacheDefinition>"
)


def dressed(book):
    chart, listed = BarChart(), DataValidation("list", '"Slow,No concern"', sqref="E2:E9")
    chart.title = "People by role"
    chart.add_data(Reference(book["Night shift"], 2, 1, 2, 3), titles_from_data=True)
    book["Night shift"].add_chart(chart, "F2")
    book["Awards"].add_data_validation(listed)


def changed(content, change):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    change(parts)
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return stream.getvalue()


def answer_of(folder, files):
    return ReferenceAnswer(editor_with(folder / "awards", files).ladder, 1)


@pytest.fixture(scope="module")
def answer(tmp_path_factory):
    memo = word("# Findings", "Two awards spend fast.", "We advise a call to each recipient that spends slowly.")
    sheets = {"Awards": AWARDS, "Day shift": SHIFTS, "Night shift": [*SHIFTS[:2], ["Tray preparer", 4, "Cleans"]]}
    return answer_of(tmp_path_factory.mktemp("own"), {"plan.xlsx": workbook(sheets, dressed), "memo.docx": memo})


@pytest.mark.parametrize(
    ("sentence", "place", "told"),
    [
        ("The Night shift sheet has enough tray preparers.", "Night shift › A3", "People: 4"),
        ('On "Day shift", the duty of a tray preparer is sensible.', "Day shift › C3", "Duty: Loads the dryers"),
        ("Share spent is worked out from unrounded figures.", "Awards › D1", "=ROUND(C2/B2,2)"),
        ("Every award has one of two kinds of pace.", "Awards ›", "Slow ×1000, No concern ×500"),
        ("The pace of award A-1401 is sensible.", "Awards › E1403", "Pace: No concern"),
        ("It advises what to do about slow recipients.", "memo.docx", "“We advise a call"),
        ("Budget is formatted as currency.", "Awards › B1", "format: no number format"),
        ("The chart's axes have titles.", "", "“People by role” · no axis titles"),
        ("A drop-down limits what can be typed.", "", "data validation: Awards › E2:E9"),
        ("An email to the manager ends with a signature.", "", "nowhere in your answer: email, manager"),
        ("Late awards are highlighted in yellow.", "", "Nothing in your answer's formatting answers to 'highlighted'"),
    ],
)
def test_what_bears_on_a_sentence_is_told_and_marked(answer, sentence, place, told):
    exhibit = exhibit_for(answer, Criterion(target=sentence))
    assert place in str(exhibit.spots[0]) and told in "\n".join(exhibit.lines)


def test_the_file_that_the_evidence_names_is_the_one_shown(answer):
    exhibit = exhibit_for(answer, Criterion(target="Slow awards are dealt with.", evidence="memo.docx, as it reads"))
    assert {spot.file for spot in exhibit.spots} == {"memo.docx"}


@pytest.mark.parametrize(
    ("sentence", "flagged"),
    [
        ("The summary is a PivotTable.", True),
        ("Conditional formatting shows slow awards.", True),
        ("The header row is frozen.", True),
        ("Pace has a drop-down list.", False),
        ("The summary is a PivotTable or a table of formulas.", False),
        ("No cells are merged.", False),
    ],
)
def test_a_feature_that_is_demanded_and_missing_is_flagged(answer, sentence, flagged):
    assert any("has no" in each for each in hold(answer, Criterion(target=sentence)).disagreements) is flagged


def test_author_and_judge_both_learn_of_a_pivot_table_and_of_a_rule_in_the_newer_form(tmp_path):
    def add(parts):
        link = f'<Relationship Id="r1" Type="{RELATION}/{{}}" Target="/xl/{{}}.xml"/>'
        sheet = "xl/worksheets/sheet1.xml"
        parts[sheet] = parts[sheet].replace("</worksheet>", NEWER_RULE)
        parts["xl/worksheets/_rels/sheet1.xml.rels"] = RELATIONS.format(link.format("pivotTable", "pivot"))
        parts["xl/pivot.xml"], parts["xl/cache.xml"] = PIVOT, CACHE
        to_cache = link.format("pivotCacheDefinition", "cache")
        parts["xl/_rels/pivot.xml.rels"] = RELATIONS.format(to_cache)
        book, links = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
        parts[links] = parts[links].replace("</Relationships>", f"{to_cache}</Relationships>")
        caches = f'<pivotCaches><pivotCache xmlns:r="{RELATION}" cacheId="1" r:id="r1"/></pivotCaches>'
        parts[book] = parts[book].replace("</workbook>", f"{caches}</workbook>")

    answer = answer_of(tmp_path, {"plan.xlsx": changed(workbook({"Shift": SHIFTS}), add)})
    criterion = Criterion(target="There is a PivotTable with conditional formatting.")
    assert "Shift › A1:C3 ← Log!A1:C9" in exhibit_for(answer, criterion).lines[0]
    assert not hold(answer, criterion).disagreements
    looks = looks_of(answer.document(AnswerFile("plan.xlsx")))
    assert "A1:C3 is a PivotTable of Log!A1:C9" in looks and "No conditional formatting" not in looks
