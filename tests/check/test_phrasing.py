import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.check.phrasing import demands, taste_word, withholds_value


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("The memo names the invoice and explains the gap", ["The memo names the invoice", "explains the gap"]),
        ("Lists the risks, ranks them, and proposes a fix", ["Lists the risks, ranks them", "proposes a fix"]),
        ("It has (a) a title, (b) a date, (c) a signature", ["a title", "a date", "a signature"]),
        ("Rates:\n- North 4%\n- South 5%\n- West 6%", ["North 4%", "South 5%", "West 6%"]),
        ("The total is 40 and the memo is signed", ["The total is 40", "the memo is signed"]),
        ("报告附有三张图表，且不超过两页", ["报告附有三张图表", "不超过两页"]),
        ("Names the vendor. Gives the amount.", ["Names the vendor", "Gives the amount"]),
        ("报告指出了延误的原因，并提出补救的办法", ["报告指出了延误的原因", "提出补救的办法"]),
    ],
)
def test_a_bundle_is_split_into_its_demands(text, parts):
    assert demands(text) == parts


@pytest.mark.parametrize(
    "text",
    [
        "Gives the profit and loss for March",
        "The gap is booked when the bank and the ledger are apart",
        "Names the vendor and reports of damage",
        "Names one of:\n- North office\n- South office\n- West office",
        "Compares equation (4) with equation (3) and equation (2)",
        'Quotes the clause "names the buyer and states the price"',
        "The total is carried\nover from the sheet\nof the month before",
        "Names the late invoice. Other wording is fine.",
        "报告在解释复杂的概念时，是否举了例子",
        "合并报表的净利润与底稿的数字保持一致",
    ],
)
def test_one_demand_stays_whole(text):
    assert demands(text) == [text]


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("The memo is well-written", "well-written"),
        ("Uses an appropriate chart", "appropriate"),
        ("The summary is clear", "clear"),
        ("建议合理", "合理"),
        ("Books the professional fees", None),
        ("Gives reasonable assurance", None),
        ("The checks that clear in April are listed", None),
        ("Uses an appropriate chart, i.e. a line chart", None),
        ("States that the valve is suitable", None),
        ('The rating is "is good"', None),
        ("采用深度学习模型", None),
    ],
)
def test_taste(text, word):
    assert taste_word(text) == word


@pytest.mark.parametrize(
    ("target", "expected", "withheld"),
    [
        ("The total is given", "The correct total", True),
        ("The total is correct", "Yes", True),
        ("Depreciation is booked", "Calculated correctly", True),
        ("金额填写", "金额正确", True),
        ("The total is correct", "482,310.55", False),
        ("The vendor is right", "The right vendor: Alder Cycles", False),
        ("The memo is signed", "Yes", False),
        ("The lesion is located", "In the upper lobe of the right lung", False),
    ],
)
def test_correct_without_the_value(target, expected, withheld):
    assert withholds_value(target, expected) is withheld


@given(
    st.lists(st.sampled_from(["names x", " and ", ", ", "\n", "(1)", "(2)", "(3)", "，并说明原因", "- ", '"'])).map(
        "".join
    )
)
def test_splitting_invents_no_text(text):
    assert all(part in text for part in demands(text))
