"""Sentences about every row and about summaries become checks that a wrong answer fails, or are flagged."""

import pytest

from studio.author.holding import hold
from studio.author.picking.answer import ReferenceAnswer
from studio.evidence.folder import Folder
from studio.ladder.model import Criterion
from tests.support.answers import editor_with, workbook
from tests.support.ladders import write_files

BY_ROUTE = [["Route", "Parcels", "Fees", "Share %"], ["North", 30, 150, 0.6], ["South", 20, 100, 0.4]]
TOTAL = ["Grand Total", 50, 250, 1]
LOG = [
    ["Parcel", "Route", "Weight", "Days", "Status", "Sent", "Remark"],
    ["P-1", "North", 2.5, 31, "Late", "2026-07-04"],
    ["P-2", "South", 4, 30, "On time", "2026-07-06"],
    ["P-3", "North", 0, 45, "Late", "2026-07-09"],
]


def book(routes=(*BY_ROUTE, TOTAL), **first_parcel):
    row = [first_parcel.get(header, value) for header, value in zip(LOG[0], [*LOG[1], None], strict=True)]
    return workbook({"By route": routes, "Log": [LOG[0], row, *LOG[2:]]})


def answer_in(folder, content):
    return ReferenceAnswer(editor_with(folder / "parcels", {"parcels.xlsx": content}).ladder, 1)


@pytest.fixture(scope="module")
def answer(tmp_path_factory):
    return answer_in(tmp_path_factory.mktemp("own"), book())


CASES = [
    ("All Weight entries are numeric and non-negative.", book(Weight=-1)),
    ("Days values are whole numbers.", book(Days=31.5)),
    ("All Fees values are multiples of $50.", book([*BY_ROUTE, ["East", 1, 20, 0]])),
    ("For every row, the Status cell is non-empty.", book(Status=None)),
    ("For parcel P-1, includes a non-empty value in the Status column.", book(Status=None)),
    ("Exactly one row has parcel P-2.", book(Parcel="P-2")),
    ("For every row, the Remark cell is left blank.", book(Remark="Torn")),
    ("Rows with Days greater than 30 are flagged as late.", book(Status="On time")),
    ("Rows classified as late have Days > 30.", book(Days=30)),
    ("For parcel P-1, the Sent date is 7/4/2026.", book(Sent="2026-07-05")),
    (
        "In the Grand Total row, Parcels and Fees equal the sum of the route rows.",
        book([*BY_ROUTE, [*TOTAL[:2], 9, 1]]),
    ),
    ('On "By route", there is exactly one row per route in the "Log" sheet.', book([*BY_ROUTE, BY_ROUTE[1]])),
]


@pytest.mark.parametrize(("sentence", "wrong"), CASES, ids=[sentence for sentence, _ in CASES])
def test_the_check_fails_a_wrong_answer_and_an_author_who_gave_that_one_is_told(answer, tmp_path, sentence, wrong):
    checks = hold(answer, Criterion(target=sentence)).ready.checks
    other = Folder.at(write_files(tmp_path / "other", {"parcels.xlsx": wrong}))
    assert "unmet" in [answer.grader.criterion(check, other).verdict.value for check in checks]
    held = hold(answer_in(tmp_path, wrong), Criterion(target=sentence))
    assert held.disagreements and not held.ready


@pytest.mark.parametrize(
    "sentence",
    [
        "Each scenario includes a table with columns for Route and Fees.",
        "The email reports parcel P-1 on route North.",
        "The Days column contains the integers 1 through 48.",
        "Share % is between 0% and 100%, and the counts of crates are non-negative integers.",
        "The Grand Total row equals the sum of the route rows, and its percentages are computed from the totals.",
        "For route North, Fees equals $150 and equals tariff minus rebate.",
    ],
)
def test_a_check_that_leaves_a_demand_out_is_never_accepted_unread(answer, sentence):
    held = hold(answer, Criterion(target=sentence))
    assert not held.ready and not held.disagreements


MOVES = [["Item", "Qty received", "Qty moved"], ["Rail", 500, 250], ["Grommet", 25, 25]]
QUOTE = [["Part price", 7286], ["Tooling costs", 40000000], ["Part price after tooling cost", 7486]]


@pytest.fixture(scope="module")
def quoted(tmp_path_factory):
    sheets = {"Moves": MOVES, "Summary": [["Vendor", "NPV"], ["Alder", 5], ["Birch", 6]], "NPV Alder": QUOTE}
    return answer_in(tmp_path_factory.mktemp("quoted"), workbook(sheets))


def test_a_figure_in_the_next_column_does_not_hide_that_the_named_one_has_another(quoted):
    held = hold(quoted, Criterion(target="For item Rail, includes 500 in the Qty moved column."))
    assert "250" in held.disagreements[0]


def test_a_row_on_one_sheet_does_not_stand_for_another_sheet(quoted):
    held = hold(quoted, Criterion(target="There is a dedicated NPV calculation sheet for Alder."))
    assert not (held.ready and held.ready.checks[0].locator.where)


def test_one_figures_words_do_not_move_another_to_the_wrong_cell(quoted):
    sentence = "On the Alder sheet, the part price is 7,286 and tooling costs are 40,000,000."
    assert not hold(quoted, Criterion(target=sentence)).disagreements
