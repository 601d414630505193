"""The `set` and `table` checks."""

from datetime import date

import pytest

from tests.support.documents import xlsx


@pytest.mark.parametrize(
    ("values", "exactly", "includes", "within"),
    [
        ("b a", "met", "met", "met"),
        ("A B c", "unmet", "met", "unmet"),
        ("a", "unmet", "unmet", "met"),
        ("a b a", "unmet", "unmet", "unmet"),
        ("", "unmet", "unmet", "unmet"),
    ],
)
def test_set_and_table_match(expect, values, exactly, includes, within):
    def listing(ids):
        return {"a.csv": "Id,N\n" + "".join(f"{id},1\n" for id in ids.split())}

    for match, verdict in (("exactly", exactly), ("includes", includes), ("within", within)):
        expect(
            verdict,
            f"check: set, expected: [a, b], match: {match}, evidence: {{file: a.csv, column: Id}}",
            listing(values),
        )
        criterion = f"check: table, by: Id, expected: x, match: {match}, evidence: a.csv"
        expect(verdict, criterion, listing(values), reference=listing("a b"))


@pytest.mark.parametrize(
    ("expected", "evidence", "content", "verdict"),
    [
        ("[A-1, B-2]", "{file: a.json, key: ids}", '{"ids": ["b-2", "A-1"]}', "met"),
        ("[A-1, B-2]", "{file: a.json, key: 'rows.*.id'}", '{"rows": [{"id": "B-2"}, {"id": "A-1"}]}', "met"),
        ("[A-1, B-2]", "a.json", '["B-2", "A-1"]', "met"),
        ("[]", "{file: a.json, key: ids}", '{"ids": []}', "met"),
        ("[]", "{file: a.json, key: ids}", '{"ids": null}', "unmet"),
        ("[]", "{file: a.json, key: ids}", '{"ids": ["A-1"]}', "unmet"),
        ("[A-1, B-2]", "a.txt", "B-2\nA-1\n", "met"),
        (
            "[A-1, B-2]",
            "{file: a.md, section: Late}",
            "# Late\nThese are late:\n\n1. B-2\n2. A-1\n# Paid\n- C-3",
            "met",
        ),
        ("[A-1, B-2]", "{file: a.md, label: Late}", "Late: A-1, and B-2.", "met"),
        ("[A-1, B-2]", "{file: a.md, label: Late}", "Late: A-1, B-2, C-3", "unmet"),
        ("[A-1, B-2]", "{file: a.csv, column: Id}", "Late invoices\n\nId\nA-1\n\nB-2\n", "met"),
        ("[A-1, B-2]", "{file: a.csv, column: Id}", "Id,N\nA-1,1\nB-2,2\n\nC-3,\n", "unmet"),
        ("[A-1, B-2]", "{file: a.csv, column: Id, take: distinct}", "Id\nA-1\nB-2\na-1\n", "met"),
        ("[A-1, B-2]", "a.csv", "Id\nA-1\nB-2\n", "met"),
        ("[A-1, B-2]", "a.csv", "C-3\nA-1\nB-2\n", "unmet"),
        ("[1200, 5]", "{file: a.csv, column: N}", 'N\n"$1,200.00"\n5.0\n', "met"),
        ("[1234567890123.45]", "{file: a.csv, column: N}", "N\n1234567890123.46\n", "unmet"),
        ("[00123]", "{file: a.csv, column: N}", "N\n123\n", "unmet"),
        ("[00123]", "{file: a.csv, column: N}", 'N\n="00123"\n', "met"),
        ("[12A, 12B]", "{file: a.csv, column: N}", "N\n12A\n12C\n", "unmet"),
        ("[1.1, 1.10]", "{file: a.csv, column: N}", "N\n1.1\n", "unmet"),
        ("[2026-03-04]", "{file: a.csv, column: N}", "N\n46085\n", "met"),
        ("[2026-03-04]", "{file: a.csv, column: N}", "N\n03/04/2026\n", "person"),
    ],
)
def test_set(expect, expected, evidence, content, verdict):
    name = evidence.removeprefix("{file: ").partition(",")[0]
    expect(verdict, f"check: set, expected: {expected}, evidence: {evidence}", {name: content})


REFERENCE = "Invoice,Due,Amount,Note\n007,2026-03-04,1200.50,\n008,2026-03-25,-40,disputed\n"


@pytest.mark.parametrize(
    ("text", "options", "verdict"),
    [
        ('Note,Amount,Due,Invoice,Extra\nDisputed,(40.00),25/03/2026,008,x\n-,"$1,200.50",04/03/2026,007,y', "", "met"),
        (REFERENCE.replace("1200.50", "1200.51"), "", "unmet"),
        (REFERENCE.replace("1200.50", "1200.51"), "tolerance: 0.01,", "met"),
        (REFERENCE.replace("1200.50", "1200.504"), "decimals: 2,", "met"),
        (REFERENCE.replace("-40", "40"), "tolerance: 1%,", "unmet"),
        (REFERENCE.replace("-40", ""), "", "unmet"),
        (REFERENCE.replace("disputed", "paid"), "", "unmet"),
        (REFERENCE.replace("disputed", "paid"), "columns: [Due, [Sum, Amount]],", "met"),
        (REFERENCE.replace("Note", "Remark"), "", "unmet"),
        (REFERENCE.replace("007", "7"), "", "unmet"),
        (REFERENCE.replace("007", "009").replace("008", "007").replace("009", "008"), "", "unmet"),
        (REFERENCE.replace("2026-03-04", "2026-04-03"), "", "unmet"),
        (REFERENCE.replace("2026-03-04", "03/04/2026"), "", "person"),
        (REFERENCE.replace("50,", "50,0"), "", "person"),
        (REFERENCE + "\n009,2026-03-25,1,\n", "", "unmet"),
        (REFERENCE + "\n009,,,\n", "", "unmet"),
        (REFERENCE + "015,,,\n", "", "unmet"),
        (REFERENCE + "\n009,unknown,unknown,\n", "", "unmet"),
        (REFERENCE + "007,2026-03-04,7,\n", "match: includes,", "unmet"),
        (REFERENCE + "Total,,1160.5,\n", "", "met"),
        (REFERENCE.partition("\n")[0], "", "unmet"),
    ],
)
def test_table(expect, text, options, verdict):
    criterion = f"check: table, by: Invoice, {options} expected: x, evidence: a.csv"
    expect(verdict, criterion, {"a.csv": text}, reference={"a.csv": REFERENCE})


@pytest.mark.parametrize(
    ("expected", "found", "verdict"),
    [
        ("Paid\n1,TRUE", "Paid\n1,Yes", "met"),
        ("At\n1,9:00", "At\n1,09:00:00", "met"),
        ("At\n1,2026-03-04 09:00", "At\n1,2026-03-04 10:00", "unmet"),
        ("Mass\n1,5 kg", "Mass\n1,5", "met"),
        ("Fee\n1,5", "Fee\n1,$5¹", "person"),
        ("Fee\n1,5", "Fee\n1,not 5", "person"),
        ("Fee\n1,5", "Fee\n1,5 or 6", "unmet"),
        ("Mass\n1,5 kg", "Mass\n1,5 g", "person"),
        ("Rate (%)\n1,12.5", "Rate (%)\n1,12.5%", "met"),
        ("Rate (%)\n1,12.5", "Rate (%)\n1,0.125%", "unmet"),
        ("Rate (%)\n1,12.5", "Rate (%)\n1,1250", "unmet"),
        ("Sum\n1,1200000", "Sum (万元)\n1,120", "met"),
        ("Sum\n1,120", "Sum (万元)\n1,120", "unmet"),
        ("Day\n1,03/04/2026\n2,03/25/2026", "Day\n1,03/04/2026\n2,25/03/2026", "unmet"),
    ],
)
def test_cells_are_compared_by_what_they_mean(expect, expected, found, verdict):
    criterion = "check: table, by: Id, expected: x, evidence: a.csv"
    expect(verdict, criterion, {"a.csv": f"Id,{found}"}, reference={"a.csv": f"Id,{expected}"})


def test_a_difference_names_its_cell(expect):
    criterion = "check: table, by: Invoice, expected: x, evidence: a.csv"
    grade = expect("unmet", criterion, {"a.csv": REFERENCE.replace("-40", "40")}, reference={"a.csv": REFERENCE})
    assert grade.reason == "a.csv has '40' (a.csv › C3) where '-40' is expected."


def test_stored_and_written_values_are_the_same(expect):
    header = ["Day", "Rate", "Account"]
    reference = {"a.xlsx": xlsx([header, [date(2026, 3, 4), 0.125, 4010], ["Total", 0.125]])}
    criterion = "check: table, by: Day, expected: x, evidence: {file: a.xlsx, sheet: Summary}"
    row = ["4 Mar 2026", "12.5%", "4010"]
    expect("met", criterion, {"a.xlsx": xlsx([header, row, ["Grand total", "=0.125"]])}, reference=reference)
    expect("unmet", criterion, {"a.xlsx": xlsx([header, row, ["Total", 0.2]])}, reference=reference)
    expect("unmet", criterion, {"a.xlsx": xlsx([header, row])}, reference=reference)


def test_rows_that_share_a_key_are_paired_in_any_order(expect):
    reference = {"a.csv": "Entry,Account,Amount\n1,Cash,5\n1,Sales,-5\n"}
    for by in ("by: Entry,", "by: [Entry, Account],", ""):
        criterion = f"check: table, {by} expected: x, evidence: a.csv"
        expect("met", criterion, {"a.csv": "Entry,Account,Amount\n1,Sales,-5\n1,Cash,5\n"}, reference=reference)
        expect("unmet", criterion, {"a.csv": "Entry,Account,Amount\n1,Sales,5\n1,Cash,-5\n"}, reference=reference)


@pytest.mark.parametrize(
    ("match", "last", "verdict"), [("exactly", 0, "met"), ("exactly", 7, "unmet"), ("includes", 0, "met")]
)
def test_many_rows_that_nothing_tells_apart(expect, match, last, verdict):
    """Comparing each with each would pass the limit on comparisons, and give unknown."""
    reference = {"a.csv": "N,M\n" + "".join(f"{n},1\n" for n in range(1500))}
    files = {"a.csv": "N,M\n" + "".join(f"{n or last}.0,1\n" for n in reversed(range(1500)))}
    expect(verdict, f"check: table, match: {match}, expected: x, evidence: a.csv", files, reference=reference)


def test_a_table_under_where_or_a_query(expect):
    reference, files = {"a.csv": "Id,Kind,N\n1,x,5\n2,y,6\n"}, {"a.csv": "Id,Kind,N\n1,x,5\n2,y,7\n"}
    for evidence in (
        "{file: a.csv, where: {Kind: KIND}}",
        "{file: a.csv, query: \"SELECT Id, N FROM a WHERE Kind = 'KIND'\"}",
    ):
        for kind, verdict in (("x", "met"), ("y", "unmet")):
            criterion = f"check: table, by: Id, expected: x, evidence: {evidence.replace('KIND', kind)}"
            expect(verdict, criterion, files, reference=reference)


def test_a_table_that_the_reference_lacks_is_the_authors_fault(expect):
    expect(
        "author",
        "check: table, by: Nope, expected: x, evidence: a.csv",
        {"a.csv": REFERENCE},
        reference={"a.csv": REFERENCE},
    )
    expect("unmet", "check: table, by: Invoice, expected: x, evidence: a.csv", {}, reference={"a.csv": REFERENCE})
