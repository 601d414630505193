"""Right answers in any usual form are met, wrong ones are unmet, and only real doubt goes to a person."""

import json
from datetime import date, datetime

import pytest

from tests.support.documents import docx, xlsx

TOTAL = "evidence: {file: a.csv, label: Total}"


def cases(**by_verdict):
    return [(value, verdict) for verdict, values in by_verdict.items() for value in values]


def sheet(value, more=""):
    return {"a.csv": f'Item,Value\nTotal,"{value}"\n{more}'}


@pytest.mark.parametrize(
    ("written", "verdict"),
    cases(
        met=[
            *["1200", "1,200", "1,200.00", "$1,200", "US$ 1,200.00", "1200 USD", "1.200,00", "1 200,00 €", "1'200.00"],
            *[
                "1\u00a0200",
                "１，２００",
                "+1200",
                "1.2E+03",
                "1.2e3",
                "1.2 × 10³",
                "¥1,200元",
                "0.12万",
                "1.2k",
                "$1.2K",
            ],
            *["1.2 thousand", " 1200 ", "1200.", "'1200", "1199.9999999999998", "1200 units", "≈1,200", "1,200 DR"],
            *["1,200 (after fees)", "人民币1,200元整", "CHF 1'200.00", "1200,0"],
        ],
        unmet=[
            *["11200", "-1200", "(1,200)", "1200-", "−1200", "-$1,200", "$(1,200)", "12000", "120", "1200.01", "1200%"],
            *["1200万", "1200k", "$1,200m", "", "NaN", "n/a", "inf", "#DIV/0!", "TRUE", "1200 or 1300", "1100-1200"],
            *["1200/1300", "12,00", "1,2,0,0", "1200, 1300, 1400, 1500", "=600*2", "1200 million", "-"],
        ],
        person=[
            "1.200",
            "1,200 CR",
            "not 1,200",
            "about 1,200 in all",
            ">1200",
            "人民币壹仟贰佰元整",
            "twelve hundred",
        ],
    ),
)
def test_number_forms(expect, written, verdict):
    expect(verdict, f"check: number, expected: 1200, {TOTAL}", sheet(written))


@pytest.mark.parametrize(
    ("expected", "options", "written", "verdict"),
    [
        ("-1200.5", "", "(1,200.50)", "met"),
        ("-1200.5", "", "($1,200.50)", "met"),
        ("-1200.5", "", "1.200,50-", "met"),
        ("-1200.5", "", "1,200.50 CR", "met"),
        ("-1200.5", "", "1,200.50", "unmet"),
        ("12%", "", "0.12", "met"),
        ("12%", "", "12 %", "met"),
        ("0.12", "", "12％", "met"),
        ("12%", "", "12", "unmet"),
        ("12", "", "12%", "unmet"),
        ("12.3%", "decimals: 1,", "0.1249", "unmet"),
        ("12.3%", "decimals: 1,", "0.1234", "met"),
        ("12.3%", "decimals: 3,", "0.1234", "met"),
        ("102", "", "10²", "unmet"),
        ("-5%", "", "(5.0)%", "met"),
        ("120000000", "", "1.2亿", "met"),
        ("123450000", "", "1亿2345万", "met"),
        ("1.2万", "", "12,000", "met"),
        ("1234567", "", "12,34,567", "met"),
        ("2.68", "decimals: 2,", "2.675", "met"),
        ("2.68", "decimals: 2,", "2.6749999999999998", "met"),
        ("2.68", "decimals: 2,", "2.6749", "unmet"),
        ("-2.68", "decimals: 2,", "-2.675", "met"),
        ("96.124991", "", "96.12", "unmet"),
        ("96.124991", "decimals: 2,", "96.12", "met"),
        ("1000", "decimals: -2,", "1049", "met"),
        ("100", "tolerance: 0.01,", "100.01", "met"),
        ("100", "tolerance: 0.01,", "100.011", "unmet"),
        ("-200", "tolerance: 1%,", "-198", "met"),
        ("-200", "tolerance: 1%,", "-197.9", "unmet"),
        ("0", "", "5.8e-11", "met"),
        ("0", "", "0.0001", "unmet"),
        ("0", "", "$ -", "met"),
        ("0", "", "-", "person"),
        ("0", "", "", "unmet"),
        ("1e-10", "", "0", "unmet"),
        ("1234567890123.45", "", "1234567890123.46", "unmet"),
        ("12345678901234567", "", "12345678901234568", "unmet"),
        ("$100", "", "€100", "unmet"),
        ("$100", "", "100 USD", "met"),
        ("5 mg", "", "5 g", "person"),
        ("3", "", "3 March", "person"),
        ("5000000", "", "5m", "person"),
        ("5000000", "", "5M", "met"),
        ("In range", "min: 1, max: 5,", "5", "met"),
        ("In range", "min: 1, max: 5,", "5.01", "unmet"),
        ("In range", "max: 5%,", "4.9%", "met"),
        ("In range", "min: 0,", "", "unmet"),
        ("In range", "min: 1, max: 5, also: [0],", "0", "met"),
        ("10", "also: [12],", "12", "met"),
    ],
)
def test_precision_sign_scale_and_unit(expect, expected, options, written, verdict):
    expect(verdict, f"check: number, expected: '{expected}', {options} {TOTAL}", sheet(written))


def test_a_scale_in_the_label_is_held_against_the_references(expect):
    plain, scaled = {"a.csv": "Total,1200"}, {"a.csv": "Total (万元),1200"}
    criterion = f"check: number, expected: 1200, {TOTAL}"
    expect("met", criterion, scaled, reference=scaled)
    expect("unmet", criterion, scaled, reference=plain)
    expect("met", criterion, {"a.csv": "Total (万元),0.12"}, reference=plain)


def test_other_numbers_settle_the_decimal_mark(expect):
    criterion = f"check: number, expected: 1200, {TOTAL}"
    expect("met", criterion, sheet("1.200", 'Fee,"12,50"'))
    expect("unmet", criterion, sheet("1.200", "Fee,12.50"))
    expect("unmet", criterion, sheet("1,200", 'Fee,"12,50"'))
    expect("met", criterion, sheet("1,200", 'Rooms,see below,"1,2"'))
    assert "decimal comma" in expect("person", criterion, sheet("1.200")).reason


@pytest.mark.parametrize(
    ("label", "value", "expected", "verdict"),
    [
        ("Total (%)", 12.5, "12.5%", "met"),
        ("Total (%)", 12.5, "12.5", "met"),
        ("Total", 12.5, "12.5%", "unmet"),
        ("Total（万元）", 120, "1200000", "met"),
        ("Total (USD thousands)", 1.2, "1200", "met"),
        ("Total (USD)", 1.2, "1200", "unmet"),
    ],
)
def test_a_unit_in_the_label(expect, label, value, expected, verdict):
    criterion = f"check: number, expected: {expected}, evidence: {{file: a.xlsx, label: Total}}"
    expect(verdict, criterion, {"a.xlsx": xlsx([[label, value]])})


@pytest.mark.parametrize(
    ("written", "verdict"),
    cases(
        met=[
            *["2026-03-04", "2026/3/4", "2026.03.04", "20260304", "4 March 2026", "March 4th, 2026", "04-Mar-26"],
            *[
                "Wed, 4 Mar 2026",
                "the 4th of March, 2026",
                "2026年3月4日",
                "二〇二六年三月四日",
                "２０２６年０３月０４日",
            ],
            *[
                "2026-03-04T23:59:00Z",
                "2026-03-04 9:30 PM",
                "46085",
                "46085.5",
                "04.03.2026",
                "04MAR2026",
                "Mar. 4, 2026",
            ],
        ],
        unmet=["2026-04-03", "2025-03-04", "March 2026", "05/06/2026", "46086", "2026-02-30", "", "soon", "13/13/2026"],
        person=["03/04/2026", "4/3/26", "4 March", "after 2026-03-04"],
    ),
)
def test_date_forms(expect, written, verdict):
    expect(verdict, f"check: date, expected: 2026-03-04, {TOTAL}", sheet(written))


def test_other_dates_settle_the_order(expect):
    criterion = f"check: date, expected: 2026-03-04, {TOTAL}"
    expect("met", criterion, sheet("03/04/2026", "Due,03/25/2026"))
    expect("unmet", criterion, sheet("03/04/2026", "Due,25/03/2026"))
    expect("person", criterion, sheet("03/04/2026", "Due,25/03/2026\nPaid,03/25/2026"))
    reason = expect("person", criterion, sheet("03/04/2026")).reason
    assert "'03/04/2026' (a.csv › B2) may have the day or the month first" in reason


@pytest.mark.parametrize("stored", [date(2026, 3, 4), datetime(2026, 3, 4, 17), 46085, "=DATE(2026,3,4)"])
def test_stored_dates(expect, stored):
    expect(
        "met",
        "check: date, expected: 4 March 2026, evidence: {file: a.xlsx, label: Due}",
        {"a.xlsx": xlsx([["Due", stored]])},
    )


@pytest.mark.parametrize(
    ("expected", "written", "verdict"),
    [
        ("New York", " new  york ", "met"),
        ("New York", "ＮＥＷ　ＹＯＲＫ", "met"),
        ("O’Brien – Ltd", "o'brien - ltd", "met"),
        ("北京 分公司", "北京分公司", "met"),
        ("New York", "New York City", "unmet"),
        ("00123", "123", "unmet"),
        ("1.10", "1.1", "unmet"),
        ("1 2", "12", "unmet"),
        ("no", "", "unmet"),
    ],
)
def test_text(expect, expected, written, verdict):
    expect(verdict, f"check: text, expected: '{expected}', {TOTAL}", sheet(written))


def test_text_of_stored_values(expect):
    def padded(sheet):
        sheet["B1"].number_format = "00000"

    place = "evidence: {file: a.xlsx, label: Code}"
    expect("met", f"check: text, expected: 4010, {place}", {"a.xlsx": xlsx([["Code", 4010.0]])})
    expect("met", f"check: text, expected: 00123, {place}", {"a.xlsx": xlsx([["Code", 123]], edit=padded)})
    expect("unmet", f"check: text, expected: 00123, {place}", {"a.xlsx": xlsx([["Code", 123]])})
    expect("met", "check: text, expected: true, evidence: {file: a.json, key: ok}", {"a.json": '{"ok": true}'})
    expect("unmet", "check: number, expected: 1, evidence: {file: a.json, key: ok}", {"a.json": '{"ok": true}'})
    expect("unmet", "check: number, expected: 1, evidence: {file: a.json, key: ok}", {"a.json": '{"ok": NaN}'})


@pytest.mark.parametrize(
    ("phrase", "text", "there"),
    [
        *[("1200", text, True) for text in ["It is $1,200.00.", "合计1200元", "(1,200)", "1.2k", "INV-1200", "- 1200"]],
        *[
            ("1200", text, False)
            for text in ["11200", "-1200", "-$1,200", "1200.5", "0.1200", "1,200,000", "A1200", "1\n200"]
        ],
        ("-1200", "a loss of (1,200)", True),
        ("-1200", "Balance 1,200.00- at the end", True),
        ("-1200", "a gain of 1,200", False),
        ("200", "It is 1,200.", False),
        ("31", "due on 31 March 2026", False),
        ("2026", "due on 2026-03-31", True),
        ("12.5%", "a margin of 12.5", False),
        ("12.5%", "a margin of 12.50 percent", True),
        ("4", "steps 3,4,5", True),
        ("00123", "code 123", False),
        ("2026-03-31", "by March 31st, 2026.", True),
        ("2026-03-31", "于2026年3月31日前", True),
        ("2026-03-31", "by March 30, 2026", False),
        ("March 2026", "on 31 March 2026", True),
        ("paid twice", "was **Paid**\n_twice_.", True),
        ("paid", "unpaid", False),
        ("paid", "It was not paid", True),
        ("INV-22", "INV-2291", False),
        ("INV-2291", "see inv‑2291.", True),
        ("1200 units", "We sold 1,200 units", True),
        ("1200 units", "We sold 11,200 units", False),
        ("1200", "金额为1200万元", False),
        ("INV-204", "INV-204-B", False),
        ("INV-204", "the INV-204-related fee", True),
        ("1200", "x,5,1200,y", True),
        ("not able", "notable", False),
        ("100", "分别为100，200和300", True),
        ("1.2.3", "use v1.2.3 now", True),
        ("10.0.0.1", "host 10.0.0.12", False),
        ("## Summary", "## Summary\nText", True),
        ("1200", "| Item | Amount |\n|-|-|\n| Loss | (1,200) |", False),
        ("net 30", "net 30.5", False),
        ("重复付款", "发票被重复 付款了", True),
        ("API", "调用API接口", True),
        ("C++", "in C++, mostly", True),
        ("__init__.py", "Edit __init__.py now", True),
        ("a.b", "axb", False),
        ("$100", "€100", False),
    ],
)
def test_mentions_are_whole_words_and_numbers(expect, phrase, text, there):
    place = f"expected: {json.dumps(phrase)}, evidence: m.md"
    expect("met" if there else "unmet", f"check: contains, {place}", {"m.md": text})
    expect("unmet" if there else "met", f"check: lacks, {place}", {"m.md": text})


def test_a_number_is_mentioned_as_its_format_shows_it(expect):
    files = {
        "a.xlsx": xlsx([["Total", 482310.5512]], edit=lambda sheet: setattr(sheet["B1"], "number_format", "#,##0.00"))
    }
    expect("met", "check: contains, expected: 482310.55, evidence: a.xlsx", files)
    expect("unmet", "check: contains, expected: 482310.6, evidence: a.xlsx", files)


def test_a_full_stop_in_prose_is_no_part_of_a_value(expect):
    expect(
        "met", "check: text, expected: Approve, evidence: {file: m.md, label: Decision}", {"m.md": "Decision: Approve."}
    )


def test_mentions_in_a_long_text(expect):
    filler = "Row 17 had 3,456.78 in it. " * 3000
    expect("met", "check: contains, expected: 1200, evidence: m.txt", {"m.txt": f"{filler}$1,200.00 {filler}"})
    expect("unmet", "check: contains, expected: 1200, evidence: m.txt", {"m.txt": f"{filler}-1,200 11200 {filler}"})


def test_contains_needs_all_of_one_answer(expect):
    criterion = "check: contains, expected: [rent, March], also: [[lease, March]], evidence: m.txt"
    expect("met", criterion, {"m.txt": "The March lease"})
    assert "'March'" in expect("unmet", criterion, {"m.txt": "rent and lease"}).reason


def test_hidden_text_does_not_count_for_an_answer_but_counts_against_it(expect):
    def hide(document):
        document.paragraphs[0].add_run(" secret").font.hidden = True

    def conceal(sheet):
        sheet.parent["Notes"].sheet_state = "hidden"

    for files in (
        {"a.docx": docx("Public", edit=hide)},
        {"a.xlsx": xlsx([["Public"]], Notes=[["secret"]], edit=conceal)},
    ):
        expect("unmet", f"check: contains, expected: secret, evidence: {next(iter(files))}", files)
        assert (
            "out of view"
            in expect("unmet", f"check: lacks, expected: secret, evidence: {next(iter(files))}", files).reason
        )


@pytest.mark.parametrize("files", [{}, {"m.md": ""}, {"m.md": " \n"}])
def test_lacks_needs_something_to_read(expect, files):
    expect("unmet", "check: lacks, expected: x, evidence: m.md", files)


def test_pattern(expect):
    expect("met", "check: pattern, expected: '^## Findings$', evidence: m.md", {"m.md": "Hi\r\n## Findings\r\nText"})
    expect("met", "check: pattern, expected: '^Findings$', evidence: m.docx", {"m.docx": docx("Hi", "# Findings")})
    expect("unmet", "check: pattern, expected: '.*', evidence: m.md", {"m.md": ""})
    column = r"check: pattern, expected: '^INV-\d+$', evidence: {file: a.csv, column: Id}"
    expect("met", column, {"a.csv": "Id,N\nINV-1,1\nINV-2,2"})
    expect("unmet", column, {"a.csv": "Id,N\nINV-1,1\nX-2,2"})


def test_a_file_that_is_one_number(expect):
    criterion = "check: number, expected: 42, evidence: answer.txt"
    expect("met", criterion, {"answer.txt": "42\n"})
    expect("unmet", criterion, {"answer.txt": "\n".join(map(str, range(100)))})
    expect("unmet", criterion, {"answer.txt": "41\n42\n"})
    expect("person", criterion, {"answer.txt": "The answer is not 42."})
