"""A wrong value is really wrong, and a rewritten one is really the same."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.evidence.document import Cell, cell_of
from studio.evidence.numbers import parse_number
from studio.prove.alter import amounts_in
from studio.prove.harm import Harm, number_in, regrouped, wrong_values

AMOUNTS = st.decimals(min_value="-1e12", max_value="1e12", places=2)
WRITTEN = st.builds(str.format, st.sampled_from(["{:f}", "{:,f}", "${:,f}", "{:f}%", "{:f} kg", "{:.0f}"]), AMOUNTS)
NUMBERS = st.one_of(WRITTEN.map(Cell), AMOUNTS.map(cell_of), st.integers(-(10**12), 10**12).map(cell_of))


@given(NUMBERS)
def test_each_damage_to_a_number_is_what_its_name_says(cell):
    right, wrong = number_in(cell), {harm: number_in(each) for harm, each in wrong_values(cell)}
    assert wrong.pop(Harm.BLANK) is None
    assert all(value is not None and value != right for value in wrong.values())
    assert abs(wrong[Harm.NEAR] - right) <= 1
    assert abs(wrong[Harm.OFF] - right) >= abs(right) / 4
    if right:
        assert wrong[Harm.SIGN] == -right
        assert wrong[Harm.SCALE] == pytest.approx(right * 1000)


@given(st.one_of(st.text(min_size=1), st.floats(), st.dates(), st.datetimes(), st.times(), st.booleans()))
def test_any_value_can_be_damaged(value):
    cell = cell_of(value)
    assert cell.blank or all(wrong.text != cell.text for _, wrong in wrong_values(cell))


@given(WRITTEN, st.booleans())
def test_regrouping_keeps_the_number(text, pad):
    assert number_in(regrouped(Cell(text), pad=pad)) == number_in(Cell(text))


@pytest.mark.parametrize(
    ("text", "harm", "wrong"),
    [
        ("(1,200.50)", Harm.SIGN, "1,200.50"),
        ("1.200,50 €", Harm.NEAR, "1200,51 €"),
        ("3.5万", Harm.SCALE, "3500.0万"),
        ("INV-2291", Harm.OTHER, "INV-2292"),
        ("00123", Harm.OTHER, "00124"),
        ("31 March 2026", Harm.OTHER, "2026-04-01"),
    ],
)
def test_damage_is_written_as_the_value_was(text, harm, wrong):
    assert dict(wrong_values(Cell(text)))[harm].text == wrong


def test_codes_and_years_are_never_given_separators():
    assert [regrouped(Cell(text), pad=False).text for text in ("4010", "2026", "1200.5")] == ["4010", "2026", "1,200.5"]


def test_only_amounts_count_in_running_text():
    text = "On 31 March 2026, 3 of 12 bills (INV-2291, #4471) came to $1,250 and 48210.55, up 12% on 2025 (300)."
    found = [parse_number(text[start:end]) for start, end in amounts_in(text)]
    assert found == [1250, Decimal("48210.55"), Decimal("0.12"), 300]
