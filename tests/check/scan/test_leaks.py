"""What counts as an answer given away, and what is only there to be looked up."""

import pytest

from tests.support import hiding
from tests.support.documents import pdf

LEAKS = "answer-in-brief answer-in-inputs answer-too-early answer-given-later copied-answer revealing-title"


def number(target, expected, label="Result", more=""):
    evidence = f"{{file: out.csv, label: {label}}}"
    return f'id: a\ntarget: {target}\nexpected: "{expected}"\nevidence: {evidence}\ncheck: number{more}'


TOTAL = {"level-1/rubric.yaml": number("The bank total is right", "482,310.55", "Bank total")}
RENT = {"level-1/rubric.yaml": number("The monthly rent is right", "4,275.50", "Rent")}
VENDOR = "target: It names the vendor paid twice\nexpected: Alder Cycles\nevidence: a.txt\ncheck: text"
CAUSE = {
    "level-1/rubric.yaml": "target: It gives the cause\nexpected: The courier invoice was paid twice\nevidence: memo.md"
}


@pytest.mark.parametrize(
    "files",
    [
        {**TOTAL, "level-1/inputs/bank.csv": "Date,Payee,Amount\n2026-03-02,Alder,482310.55\n"},
        {**TOTAL, "level-1/inputs/note.txt": "Bank total: 1,482,310.55, or 482,310.559, or 82,310.55\n"},
        {**RENT, "level-1/brief.md": "Read the lease.", "level-1/inputs/lease.txt": "The rent is $4,275.50 a month.\n"},
        {
            **RENT,
            "level-1/brief.md": "The rates are on a hidden sheet.",
            "level-1/inputs/rates.xlsx": hiding.workbook(hidden_sheet=[["Rent", 4275.5]]),
        },
        {
            **RENT,
            "level-1/inputs/bills.csv": "Month,What,Amount\nMay,Rent,4275.50\n",
            "level-1/inputs/pivot.xlsx": hiding.workbook(hidden_sheet=[["May", "Rent", 4275.5]]),
        },
        {
            "level-1/rubric.yaml": number("The bank total is right", "482,310.55", "Bank total", "\nsource: note.txt"),
            "level-1/inputs/note.txt": "Bank total: 482,310.55\n",
        },
        {
            "level-1/rubric.yaml": number("The rate is applied", "8.125%", more="\nsource: tax is 8.125%"),
            "level-1/brief.md": "Sales tax is 8.125%.",
        },
        {"level-1/rubric.yaml": number("The duplicates are counted", "3"), "level-1/brief.md": "You have 3 hours."},
        {
            "level-1/level.yaml": "deliverables: [march.csv]",
            "level-1/reference/march.csv": "Closing total,482310.55\n",
            "level-2/rubric.yaml": number("The opening total is March's", "482,310.55", "Opening total"),
        },
        {**CAUSE, "level-1/inputs/mail.txt": "I think that the courier invoice was paid twice.\n"},
        {"level-1/rubric.yaml": "sections:\n  - title: Part 2\n    criteria:\n      - {expected: 2, check: number}"},
    ],
)
def test_a_value_that_is_there_to_be_used_is_no_leak(found, files):
    assert found(LEAKS, files) == []


@pytest.mark.parametrize(
    "line",
    [
        "Bank total: 482310.55",
        "Bank total is $482,310.55.",
        "Bank total;482.310,55",
        'Bank total,,,"482,310.55"',
        "Bank total (482,310.550)",
        "Bank total;482 310,55",
        "7,Bank total,482310.55,checked",
        "对了，上周算过，银行合计是482,310.55元，请知悉",
        "银行合计：４８２，３１０．５５元",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_number_is_known_however_it_is_written(found, line, encoding):
    (finding,) = found(LEAKS, {**TOTAL, "level-1/inputs/note.txt": f"Friday\r\n\r\n{line}\r\nBye".encode(encoding)})
    assert (finding.rule, finding.criterion, finding.file, finding.line) == (
        "answer-in-inputs",
        "a",
        "level-1/inputs/note.txt",
        3,
    )


def test_an_unrounded_result_on_a_hidden_sheet_is_known_and_the_sheet_is_named(found):
    (finding,) = found(LEAKS, {**TOTAL, "level-1/inputs/a.xlsx": hiding.workbook(hidden_sheet=[[482310.5481]])})
    assert "a.xlsx, in its hidden sheet (Sheet2), holds 482,310.55" in finding.message


def test_a_leak_at_the_end_of_a_long_file_is_found_on_its_line(found):
    log = "".join(f"{n},S{n % 7},{n % 977}.5\n" for n in range(60_000))
    rubric = f"- {{expected: 3, check: number}}\n- {{{TOTAL['level-1/rubric.yaml'].replace(chr(10), ', ')}}}"
    (finding,) = found(
        LEAKS, {"level-1/rubric.yaml": rubric, "level-1/inputs/log.csv": f"{log}Bank total,,482310.55\n"}
    )
    assert finding.line == 60_001


@pytest.mark.parametrize(
    "files",
    [
        {**CAUSE, "level-1/inputs/a.xlsx": hiding.workbook(comment="Courier invoice paid twice!")},
        {"level-1/rubric.yaml": VENDOR, "level-1/inputs/a.xlsx": hiding.workbook(comment="Alder Cycles, twice")},
        {
            "level-1/rubric.yaml": number("It is right", "1200"),
            "level-1/inputs/a.xlsx": hiding.workbook(hidden_sheet=[[1200]]),
        },
        {**CAUSE, "level-1/inputs/a.md": "# Notes\n<!-- the courier invoice was paid twice -->\n"},
        {
            "level-1/rubric.yaml": "target: It names the vendor\nexpected: Alder Cycles\nevidence: a.txt\ncheck: text",
            "level-1/inputs/notes.txt": "The answer is Alder Cycles.\n",
        },
        {
            "level-1/level.yaml": "deliverables: [out.csv]",
            "level-1/reference/out.csv": "Code,Due\nA1,10.50\nB2,20.00\nC3,7\n",
            "level-1/inputs/a.xlsx": hiding.workbook(hidden_sheet=[["A1", 10.5], ["B2", 20], ["C3", 7]]),
        },
        {
            "level-1/rubric.yaml": number("The total is right", "1200", "Total"),
            "level-1/inputs/answers.csv": "Total,1200",
        },
    ],
)
def test_words_tables_and_round_numbers_are_given_away_too(found, files):
    assert [each.rule for each in found(LEAKS, files)] == ["answer-in-inputs"]


@pytest.mark.parametrize(
    ("rubric", "brief", "told"),
    [
        (number("The crates are counted", "42"), "The answer is 42.", True),
        (number("The crates are counted", "42"), "Write the answer: it is due in 42 days.", False),
        (VENDOR, "The vendor who was paid twice is Alder Cycles.", True),
        (VENDOR, "The vendor who was paid twice is Alder Cycles or Birch Parts.", False),
    ],
)
def test_a_short_answer_in_the_brief_counts_only_when_it_is_announced(found, rubric, brief, told):
    assert bool(found(LEAKS, {"level-1/rubric.yaml": rubric, "level-1/brief.md": brief})) is told


def test_an_earlier_deliverable_holds_a_later_result(found):
    files = {
        "level-1/level.yaml": "deliverables: [march.csv]",
        "level-1/reference/march.csv": "Item,Amount\nBank total,482310.55\n",
        "level-2/rubric.yaml": TOTAL["level-1/rubric.yaml"],
    }
    (finding,) = found(LEAKS, files)
    assert (finding.rule, finding.file, finding.line) == ("answer-too-early", "level-1/reference/march.csv", 2)


def test_a_copy_is_known_in_a_format_that_nothing_reads(found):
    files = {"level-1/level.yaml": "deliverables: [part.stl]", "level-1/reference/part.stl": b"\0\1\2" * 50}
    assert not found(LEAKS, {**files, "level-1/inputs/old.stl": b"\0\1\3" * 50})
    assert found("copied-answer", {**files, "level-1/inputs/old.stl": b"\0\1\2" * 50})


def test_a_leak_far_into_one_very_long_line_is_found(found):
    line = "so it went on, " * 20_000 + "and the bank total came to 482,310.55 in the end"
    (finding,) = found(LEAKS, {**TOTAL, "level-1/inputs/log.txt": f"Friday\n{line}"})
    assert finding.line == 2


@pytest.mark.parametrize(("remark", "leaks"), [("Every invoice is paid in the end", 0), ("INV-7 is paid", 1)])
def test_a_common_value_is_given_away_only_beside_its_rows_name(found, remark, leaks):
    place = "{file: week-1.csv, row: {Invoice: INV-7}, column: Status}"
    criterion = f"{{id: a, target: The invoice, expected: Paid, check: text, evidence: {place}}}"
    rubric = f"sections: [{{title: A, criteria: [{criterion}]}}]"
    files = {"level-1/rubric.yaml": rubric, "level-1/inputs/a.xlsx": hiding.workbook(comment=remark)}
    assert len(found(LEAKS, files)) == leaks


def test_among_many_pdfs_the_one_that_gives_the_answer_is_named(found):
    files = {f"level-1/inputs/letter-{n:02}.pdf": pdf("Nothing to report this week") for n in range(12)}
    files["level-1/inputs/letter-09.pdf"] = pdf("Bank total: 482,310.55")
    assert [each.file for each in found(LEAKS, TOTAL | files)] == ["level-1/inputs/letter-09.pdf"]
