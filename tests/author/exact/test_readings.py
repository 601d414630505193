"""Arithmetic, formats, counts and choices in a sentence: the check passes other rows, and fails a wrong answer."""

import random
from datetime import date

import pytest

from studio.author.exhibit import exhibit_for
from studio.author.holding import hold
from studio.author.matching.arithmetic import equation_in
from studio.author.matching.sentence import Sentence
from studio.author.picking.answer import AnswerFile, ReferenceAnswer
from studio.author.picking.offer import OfferKind
from studio.author.picking.offers import offers_at
from studio.author.picking.places import Places
from studio.author.picking.worded import offers_for_sentence
from studio.evidence.document import Spot
from studio.evidence.folder import Folder
from studio.ladder.model import Criterion
from studio.ladder.policy import Policy
from studio.ladder.row_rule import parse_rule
from studio.prove.prove import prove_ladder
from tests.support.answers import editor_with, workbook
from tests.support.ladders import write_files

ORDERS = [
    ["Order", "Part", "Shape", "Units", "Price", "Freight", "Amount"],
    ["A-101", "Bolt", "round", 10, 2.5, 4, 29],
    ["A-102", "Washer", "flat ring", 20, 1.25, 0, 25],
    ["A-103", "Bolt", "round", 30, 2.5, 6, 81],
    ["A-104", "Hinge", "square", 4, 12.5, 2, 52],
]
RESULT = [
    [None, "Shop", "Web"],
    ["Sales", 900, 400],
    ["Staff"],
    ["Wages", 310, 105],
    ["Pensions", 42, 14],
    [None, 352, 119],
    ["Rent", 100, 0],
    ["Profit", "=B2-B6-B7", "=C2-C6-C7"],
]
LIST = "Order no.,Unit cost\nA-101,2.5\nA-102,1.25\nA-103,2.5\nA-104,12.5\nA-105,7\n"


def book(orders=ORDERS, result=RESULT, money="$0.00", filtered=True):
    def style(book):
        for cell in book["Orders"]["G"][1:]:
            cell.number_format = money
        book["Orders"].auto_filter.ref = "A1:G5" if filtered else None

    return workbook({"Orders": orders, "Result": result}, style)


def changed(rows, row, column, value):
    return [[value if (r, c) == (row, column) else each for c, each in enumerate(old)] for r, old in enumerate(rows)]


@pytest.fixture(scope="module")
def answer(tmp_path_factory):
    editor = editor_with(
        tmp_path_factory.mktemp("own") / "shop", {"a.xlsx": book()}, files={"level-1/inputs/list.csv": LIST}
    )
    return ReferenceAnswer(editor.ladder, 1)


def verdicts(answer, checks, folder, content):
    submission = Folder.at(write_files(folder, {"a.xlsx": content}))
    return {answer.grader.criterion(check, submission).verdict.value for check in checks}


@pytest.mark.parametrize(
    ("sentence", "wrong"),
    [
        ("In every row, Amount equals (Units × Price) plus Freight, within $0.01.", book(changed(ORDERS, 2, 6, 26))),
        ("Units × Price + Freight = Amount for each order.", book(changed(ORDERS, 2, 5, 1))),
        ("Web profit equals Sales minus Staff minus Rent.", book(result=changed(RESULT, 7, 2, 280))),
        ("Profit is calculated by formula, not hard-coded.", book(result=[*RESULT[:-1], ["Profit", 448, 281]])),
        ("Staff for the Shop is 352.", book(result=changed(RESULT, 5, 1, 310))),
        ("The Amount column is formatted as currency with two decimals.", book(money="0.00")),
        ("The Orders sheet has an AutoFilter.", book(filtered=False)),
        ("The Units for Bolt add up to 40.", book(changed(ORDERS, 3, 3, 31))),
        ("There are exactly three different parts.", book(changed(ORDERS, 4, 1, "Bolt"))),
        ("Bolt appears exactly twice.", book(changed(ORDERS, 4, 1, "Bolt"))),
        ("There is a row for Washer that is 'flat ring' or 'annular'.", book(changed(ORDERS, 2, 2, "square"))),
        ("For each order, Price matches the unit cost in list.csv.", book(changed(ORDERS, 1, 4, 2.4))),
        ("The workbook contains the tabs Orders and Result.", workbook({"Orders": ORDERS, "Result": []})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_sentence_becomes_checks_that_tell_a_right_answer_from_a_wrong_one(answer, tmp_path, sentence, wrong):
    held = hold(answer, Criterion(target=sentence))
    assert held.ready, held
    reordered = book([ORDERS[0], *ORDERS[:0:-1]])
    assert verdicts(answer, held.ready.checks, tmp_path, reordered) == {"met"}
    assert "unmet" in verdicts(answer, held.ready.checks, tmp_path, wrong)


@pytest.mark.parametrize(("shape", "verdict"), [("annular", "met"), ("flattened ring", "unknown"), ("oval", "unmet")])
def test_any_of_a_sentences_choices_will_do_and_like_words_go_to_the_judge(answer, tmp_path, shape, verdict):
    offer = hold(answer, Criterion(target="There is a row for Washer that is 'flat ring' or 'annular'.")).ready
    assert verdicts(answer, offer.checks, tmp_path, book(changed(ORDERS, 2, 2, shape))) == {verdict}


@pytest.mark.parametrize(
    "sentence",
    ["Amount equals Units × Price.", "Shop profit equals Sales minus Rent.", "Amount is formatted as a percentage."],
)
def test_an_answer_that_breaks_what_a_sentence_spells_out_is_flagged(answer, sentence):
    assert hold(answer, Criterion(target=sentence)).disagreements[0].startswith("Your answer does not meet this.")


def test_a_formula_is_not_offered_for_a_column_that_the_sentence_only_draws_on(answer):
    assert not hold(answer, Criterion(target="Markup is calculated as Amount divided by Price.")).offers


def test_a_sentence_about_a_figure_does_not_fail_an_answer_for_a_header_that_the_brief_lists(tmp_path):
    editor = editor_with(tmp_path / "shop", {"a.xlsx": book()}, brief="Give the columns Order and Amount.\n")
    answer = ReferenceAnswer(editor.ladder, 1)
    offer = hold(answer, Criterion(target="For order A-103, the amount is $81.00.")).ready
    assert verdicts(answer, offer.checks, tmp_path / "other", book(changed(ORDERS, 0, 6, "Cost"))) == {"unknown"}


@pytest.mark.parametrize(
    ("spot", "kind", "expected", "wrong"),
    [
        (("Orders", 1, 3), OfferKind.SUM_FOR, "40", book(changed(ORDERS, 3, 3, 31))),
        (("Orders", 1, 0), OfferKind.UNIQUE, "No Order is repeated", book(changed(ORDERS, 2, 0, "A-101"))),
        (("Orders", 0, 2), OfferKind.FULL, "Shape is filled in on every row", book(changed(ORDERS, 2, 2, None))),
        (("Orders", 1, 2), OfferKind.FILLED, "It is there, and is not empty", book(changed(ORDERS, 1, 2, None))),
        (("Orders", 1, 6), OfferKind.SHOWN, "currency", book(money="0.00")),
        (("Orders", 0, 0), OfferKind.FEATURE, "filter", book(filtered=False)),
        (("Result", 7, 1), OfferKind.TIES, "[Profit] = [Sales]-[Staff]-[Rent]", book(result=changed(RESULT, 7, 1, 9))),
        (("Result", 5, 2), OfferKind.VALUE, "119", book(result=changed(RESULT, 5, 2, 105))),
    ],
    ids=range(8),
)
def test_the_same_checks_can_be_had_by_pointing(answer, tmp_path, spot, kind, expected, wrong):
    offers = offers_at(Places(answer, AnswerFile("a.xlsx")), Spot("a.xlsx", *spot))
    [criterion] = next(offer for offer in offers if offer.kind is kind).criteria
    assert (criterion.expected, criterion.locator.cell) == (expected, None)
    assert verdicts(answer, [criterion], tmp_path, wrong) == {"unmet"}


def test_whatever_is_read_as_arithmetic_is_a_rule_over_its_own_names():
    words = [
        "net",
        "cost (USD)",
        "12",
        "plus",
        "minus",
        "×",
        "divided by",
        "(",
        ")",
        ",",
        "max(",
        "equals",
        "=",
        "sum of",
    ]
    chance, read = random.Random(7), 0
    for _ in range(5000):
        text = "profit equals " + " ".join(chance.choices([*words, *words[:7]], k=chance.randint(1, 7)))
        if equation := equation_in(Sentence(text)):
            names = [f"n{at}" for at in range(len(equation.names))]
            assert [column.header for column in parse_rule(equation.rule(names)).columns] == names, text
            read += 1
    assert read > 50


def rota(friday="Ben Ode", note="Call Mill Lane Couriers before 3 pm"):
    rows = [[None, "Morning cover", "Evening cover", "Remarks"], ["Monday", "Ada Roe", "Ben Ode", "None so far"]]
    return workbook(
        {"Rota": [*rows, ["Tuesday", "Cy Pell", "Ada Roe", note], ["Friday", "Cy Pell", friday, "Short day"]]}
    )


@pytest.mark.parametrize(
    ("sentence", "wrong"),
    [
        ("On Friday, evening cover is Ben Ode.", rota(friday="Ada Roe")),
        ("For Friday, it gives the evening cover.", rota(friday=None)),
        ("Tuesday's remarks mention Mill Lane Couriers.", rota(note="Call the courier")),
    ],
    ids=range(3),
)
def test_a_cell_in_a_grid_of_words_is_found_by_its_row_and_its_header(tmp_path, sentence, wrong):
    answer = ReferenceAnswer(editor_with(tmp_path / "rota", {"a.xlsx": rota()}).ladder, 1)
    [check] = hold(answer, Criterion(target=sentence)).ready.checks
    assert check.locator.label in sentence
    assert verdicts(answer, [check], tmp_path / "other", wrong) == {"unmet"}


@pytest.mark.parametrize(("row", "is_met"), [(3, True), (2, False)])
def test_pointing_keeps_the_sentences_own_margin_and_says_if_the_answer_has_another_figure(answer, row, is_met):
    places, spot = Places(answer, AnswerFile("a.xlsx")), Spot("a.xlsx", "Orders", row, 6)
    [offer] = offers_for_sentence(places, spot, "The largest invoice comes to $80 (±$2).")
    assert (offer.made[0].expected, offer.made[0].tolerance) == ("$80", "2")
    assert (bool(offer.criteria), offer.contradicted) == (is_met, not is_met)


@pytest.mark.parametrize(
    ("sentence", "flag"),
    [
        ("Freeze Panes is used on Orders to keep headers or labels in view.", "Your answer has no frozen panes."),
        ("The orders print in landscape.", "Your answer has no landscape orientation."),
        ("The report identifies the carrier as Mill Lane Couriers.", "Your answer does not name 'Mill Lane Couriers'."),
        ("The workbook includes the quotation number 'Q-1043'.", "Your answer does not name 'Q-1043'."),
        (
            "The workbook file name equals 'Orders (March).xlsx'.",
            "Your answer does not meet this. Orders (March).xlsx is missing.",
        ),
        ("Late orders are marked by conditional formatting or by a note.", None),
        ("The header row is optionally frozen to remain visible.", None),
    ],
)
def test_what_is_demanded_outright_and_is_not_there_is_flagged(tmp_path, sentence, flag):
    files = {"level-1/inputs/note.txt": "Ship Q-1043 with Mill Lane Couriers.\n"}
    answer = ReferenceAnswer(editor_with(tmp_path / "shop", {"a.xlsx": book()}, files=files).ladder, 1)
    assert list(hold(answer, Criterion(target=sentence)).disagreements) == ([flag] if flag else [])


def quotation(price="Price ex", terms="100% prepayment"):
    letterhead = [["Alder Supplies", None, None, "Client: Birch"], [], ["Ref: B-7"], []]
    lines = [["Article", "Units", price, "Total"], [4001, 12, 24.5, 294], [4002, 3, 16, 48], [4003, 5, 11.5, 57.5]]
    return workbook({"Quote": [*letterhead, *lines, [], [None, None, "Grand total", 399.5], [], ["Payment", terms]]})


@pytest.fixture(scope="module")
def quoted(tmp_path_factory):
    return ReferenceAnswer(editor_with(tmp_path_factory.mktemp("own") / "quote", {"a.xlsx": quotation()}).ladder, 1)


def test_another_answer_may_use_the_sentences_own_name_for_a_column(quoted, tmp_path):
    offer = hold(quoted, Criterion(target="Article 4001 has a unit price of $24.50.")).ready
    assert verdicts(quoted, offer.checks, tmp_path, quotation(price="Unit price (USD)")) == {"met"}


def test_a_phrase_that_has_other_wordings_is_not_demanded_unread(quoted):
    held = hold(quoted, Criterion(target="Payment is stated as 100% prepayment."))
    assert (held.offers[0].wording, held.ready) == ("100% prepayment", None)


def test_a_table_under_a_letterhead_is_picked_by_its_own_headers_and_survives_a_proof(tmp_path):
    editor = editor_with(tmp_path / "quote", {"a.xlsx": quotation()})
    offers = offers_at(Places(ReferenceAnswer(editor.ladder, 1), AnswerFile("a.xlsx")), Spot("a.xlsx", "Quote", 5, 1))
    editor.add_criteria(1, "Lines", next(offer for offer in offers if offer.kind is OfferKind.HEADED).criteria)
    assert editor.ladder.level(1).criteria[0].locator.column == "Units"
    assert "too-strict" not in [each.rule for each in prove_ladder(editor.ladder, Policy(), sandbox=None).findings]


def test_a_date_in_a_sentence_points_to_its_own_column_of_a_calendar(tmp_path):
    def month(number, second):
        days = [date(2026, number, day) for day in (3, 4, 5)]
        return [["Date", None, *days], [], [None, "Ada Roe", "x", second, "x"], [None, "Ben Ode", "off", "x", "x"]]

    content = workbook({"March": month(3, "x"), "April": month(4, "Leave")})
    answer = ReferenceAnswer(editor_with(tmp_path / "rota", {"a.xlsx": content}).ladder, 1)
    [spot, *_] = exhibit_for(answer, Criterion(target="On 4/4/2026, Ada Roe's cell is red and says 'Leave'.")).spots
    assert str(spot) == "a.xlsx › April › D3"
    place = Places(answer, AnswerFile("a.xlsx")).place(spot).locator
    assert (place.label, place.column) == ("Ada Roe", "2026-04-04")


def close(without=""):
    months = [["Vendor", date(2025, 12, 31), date(2026, 4, 30)], ["Alder", 5493.27, 5493.27], ["Birch", 10, 20]]
    sheets = {
        "Contents": [
            ["Tab", "Title", "Div #"],
            ["3a", "Trial balance", 1],
            ["4", "Rebates", 2],
            ["2", "March board", 3],
        ],
        "3a Trial balance": [["Account", "Amount"], ["Vendor rebates", 15970.51], ["Cash", 12]],
        "4 Rebates 2005": [["Vendor", "Due"], ["Alder", 15000], ["Birch", 970.51], ["Total", 15970.51]],
        "5 Prepaid": months,
    }
    return workbook({name: rows for name, rows in sheets.items() if name != without})


@pytest.fixture(scope="module")
def closed(tmp_path_factory):
    return ReferenceAnswer(editor_with(tmp_path_factory.mktemp("own") / "close", {"a.xlsx": close()}).ladder, 1)


@pytest.mark.parametrize(
    ("sentence", "place"),
    [
        ("The vendor rebates schedule (name contains 'Rebates' and '2005') totals 15,970.51.", "4 Rebates 2005 › B4"),
        ("Alder's prepaid balance is 5,493.27 as of April 2026.", "5 Prepaid › C2"),
        ("A sheet with a name that includes '3a' exists.", "3a Trial balance › A1"),
        ("No cell shows an error ('#DIV/0!', '#NAME?').", ""),
        ("The Contents appears as the first worksheet.", None),
    ],
)
def test_the_sheet_and_the_month_that_a_sentence_names_bind_its_check(closed, sentence, place):
    offers = hold(closed, Criterion(target=sentence)).offers
    assert next((str(each.spot).removeprefix("a.xlsx").removeprefix(" › ") for each in offers), None) == place


def test_sheets_that_are_named_together_are_each_demanded(closed, tmp_path):
    offer = hold(closed, Criterion(target='The workbook has sheets named "Contents" and "5 Prepaid".')).ready
    assert verdicts(closed, offer.checks, tmp_path, close(without="5 Prepaid")) == {"met", "unmet"}


@pytest.mark.parametrize(
    ("sentence", "line"),
    [
        ("No 'March' appears on any sheet.", "'March' is in: Contents › B4"),
        ("The tab order is that of last month.", "The sheets, in order: Contents, 3a Trial balance, 4 Rebates 2005"),
        ("The workbook has no external links.", "Your answer has no link to another workbook."),
    ],
)
def test_what_no_one_row_shows_is_told(closed, sentence, line):
    assert any(each.startswith(line) for each in exhibit_for(closed, Criterion(target=sentence)).lines)


def test_a_table_whose_first_header_was_typed_over_is_still_a_table(tmp_path):
    content = workbook({"Orders": changed(ORDERS, 0, 0, 1)})
    answer = ReferenceAnswer(editor_with(tmp_path / "shop", {"a.xlsx": content}).ladder, 1)
    offer = hold(answer, Criterion(target="Amount equals Units × Price plus Freight.")).ready
    assert offer.checks[0].expected == "[Amount] = [Units] * [Price] + [Freight]"
