"""Whatever way a number or a date is written, it is read back; and no text upsets the parsers."""

from datetime import date
from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from studio.evidence.addresses import address, parse_address
from studio.evidence.values.dates import dates_in, parse_date, parse_dated
from studio.evidence.values.mentions import mentions
from studio.evidence.values.normal import normal
from studio.evidence.values.numbers import numbers_in, parse_amount, parse_number

WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


@given(
    st.integers(-(10**13), 10**13),
    st.sampled_from([(",", "."), (".", ","), (" ", ","), ("\u202f", ","), ("'", "."), ("", ".")]),
    st.sampled_from(["{}", "${}", "{} €", "CNY {}", "{}元"]),
    st.sampled_from(["-{}", "({})", "−{}"]),
    st.booleans(),
)
def test_amounts(cents, marks, money, negative, wide):
    number = Decimal(cents) / 100
    text = money.format(f"{abs(number):,.2f}".translate(str.maketrans({",": marks[0], ".": marks[1]})))
    text = negative.format(text) if cents < 0 else text
    text = text.translate(WIDE) if wide else text
    assert parse_number(text) == number
    assert not mentions(f"The total is {text}.", str(number + Decimal("0.01")))
    assert cents < 0 or mentions(f"The total is {text}.", str(number))


@given(
    st.dates(date(1970, 1, 1), date(2060, 1, 1)),
    st.sampled_from(
        ["%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%b %d, %Y", "%d-%b-%y", "%a, %d %b %Y", "%d.%m.%Y", "%Y年%m月%d日"]
    ),
)
def test_dates(day, form):
    assert parse_date(day.strftime(form)) == day
    assert mentions(f"It is due on {day.strftime(form)}.", day.isoformat())


@given(st.dates(date(1970, 1, 1), date(2060, 1, 1)))
def test_an_order_is_never_guessed(day):
    clear = day.day > 12 or day.day == day.month
    assert parse_date(day.strftime("%d/%m/%Y")) == parse_date(day.strftime("%m/%d/%Y")) == (day if clear else None)


@given(st.lists(st.sampled_from([*"0129.,'-/() %$e万亿年月日十〇²٣:", "2026", "mar", "cr", "1,000"]), max_size=9))
def test_no_text_upsets_the_parsers(pieces):
    text = "".join(pieces)
    amount, dated = parse_amount(text), parse_dated(text)
    assert amount is None or amount.usual.is_finite()
    assert dated is None or any(dated)
    assert all(each.start < each.end for each in numbers_in(normal(text)))
    assert all(start < end for _, start, end in dates_in(normal(text)))


def test_a_run_of_currency_signs_is_no_number():
    """If each sign could be matched in two ways, this would take 2^30 steps."""
    assert parse_amount("$" * 40) is parse_amount("€" * 40 + "5") is None


@given(st.integers(0, 1_048_575), st.integers(0, 16_383))
def test_addresses(row, column):
    assert parse_address(address(row, column)) == (row, column)
