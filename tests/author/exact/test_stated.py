"""A sentence's own arithmetic and headers are held against the answer, and a weak check never stands for a demand."""

import pytest

from studio.author.holding import hold
from studio.author.picking.answer import ReferenceAnswer
from studio.ladder.model import Criterion
from tests.support.answers import editor_with, workbook

SUMMARY = [
    ["Brand", "Units sold", "Stock", "Sell-through", "Left"],
    ["Alder", 10, 40, 0.25, 30],
    ["Birch", 20, 30, "=ROUND(B3/C3,2)", 20],
    ["Grand Total", 30, 70, 0.43, 50],
]


@pytest.fixture(scope="module")
def answer(tmp_path_factory):
    book = workbook({"By brand": SUMMARY, "Data": [["Brand", "Store", "Units"], ["Alder", 1, 10], ["Birch", 2, 20]]})
    return ReferenceAnswer(editor_with(tmp_path_factory.mktemp("sales") / "sales", {"sales.xlsx": book}).ladder, 1)


@pytest.mark.parametrize(
    ("sentence", "why"),
    [
        ("Left equals Stock minus Units sold for each brand; if Stock is 0, it is blank.", "row 3 breaks the rule"),
        ("Sell-through equals Units sold ÷ Stock within ±0.1 percentage points.", "row 3 breaks the rule"),
        ('On "Data", the columns are these: Brand; Store; Units; Region.', "Region"),
    ],
)
def test_what_the_sentence_spells_out_is_tried_and_not_the_answers_own_way(answer, sentence, why):
    held = hold(answer, Criterion(target=sentence))
    assert why in held.disagreements[0] and not held.ready


def test_and_becomes_the_check_where_the_answer_meets_it(answer):
    (check,) = hold(answer, Criterion(target="Sell-through is computed as Units sold divided by Stock.")).ready.checks
    assert check.expected == "[Sell-through] = [Units sold] / [Stock]"
    headers = hold(answer, Criterion(target='On "Data", the columns are these: Brand; Store; Units.')).ready.checks
    assert [(each.locator.column, each.target) for each in headers[1:]] == [
        ("Store", "Store is there"),
        ("Units", "Units is there"),
    ]


@pytest.mark.parametrize(
    "sentence",
    [
        '"By brand" includes a Grand Total row whose values equal the sum of all brand rows.',
        'No merged cells are used in the header rows of "By brand" and "Data".',
        'On both tabs, the first cell of the final total row is labeled "Grand Total".',
    ],
)
def test_that_something_is_there_does_not_stand_for_a_demand_on_it(answer, sentence):
    held = hold(answer, Criterion(target=sentence))
    assert not held.ready and not held.disagreements
