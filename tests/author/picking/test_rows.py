"""The checks that hold whichever rows an answer has, and the warnings while picking."""

import pytest

from studio.author.picking.fairness import cautions
from studio.author.picking.forms import formula_rule, must_equal
from studio.author.picking.offer import OfferKind
from studio.author.picking.offers import offers_at
from studio.base.errors import Refused
from studio.evidence.document import Spot
from tests.support.answers import workbook
from tests.support.rubrics import POPULATION, audit

INPUTS = {"level-1/inputs/population.xlsx": workbook({"Data": POPULATION})}


def test_another_sample_passes_and_a_wrong_or_thin_one_fails(picker):
    here = picker("sample.xlsx", audit(), files=INPUTS)
    picks = [("Sample!F2", OfferKind.FOLLOWS), ("Sample!B2", OfferKind.AGREES), ("Sample!B2", OfferKind.COVERS_MARKED)]
    criteria = [here.pick(*pick)[0] for pick in picks]
    assert here.verdicts(criteria, audit(chosen=(2, 4, 5), rows=POPULATION[:1:-1])) == ["met"] * 3
    assert here.verdicts(criteria, audit(chosen=(1,), rows=[[1, "Markets", "Italy", 200, 999]])) == [
        "met",
        "unmet",
        "unmet",
    ]


@pytest.mark.parametrize(
    ("cells", "rule"),
    [
        (lambda n, a, b: f"=SUM(B{n}:C{n})*$B$1", "[Total] = SUM([Units], [Price])*1.2"),
        (lambda n, a, b: a * b, "[Total] = [Units] * [Price]"),
        (lambda n, a, b: f"=B{n}+D{n - 1}" if n > 4 else 1, None),
    ],
    ids=["formula", "typed in", "running total"],
)
def test_a_rule_comes_from_the_formula_or_from_the_figures(picker, cells, rule):
    rows = [[name, a, b, cells(n, a, b)] for n, (name, a, b) in enumerate([("A", 2, 5), ("B", 3, 7), ("C", 4, 11)], 4)]
    here = picker("order.xlsx", workbook({"Order": [["Markup", 1.2], [], ["Item", "Units", "Price", "Total"], *rows]}))
    offered = [offer.criteria[0].expected for offer in here.offers("D5") if offer.kind is OfferKind.FOLLOWS]
    assert offered == ([rule] if rule else [])


def test_an_answer_that_departs_from_its_input_is_pointed_out(picker):
    here = picker("sample.xlsx", audit(rows=[[1, "Markets", "Spain", 200, 250], *POPULATION[2:]]), files=INPUTS)
    assert [offer.kind for offer in offers_at(here.places, here.spot("Sample!B2")) if offer.contradicted] == [
        OfferKind.AGREES
    ]


def test_a_typed_formula_and_a_bound_from_another_cell(picker):
    here = picker("sample.xlsx", audit())
    table = here.places.table_at(here.spot("Sample!F2"))
    with pytest.raises(Refused, match="would not pass"):
        formula_rule(here.places, table, "ABS([Variance]) <= 50%", None)
    rule = formula_rule(here.places, table, "ABS([Variance]) <= 250%", None)
    actual, planned = (here.places.place(here.spot(cell)) for cell in ("Summary!C5", "Summary!B5"))
    bound = must_equal(here.places, actual, here.places, planned, "at-least")
    assert here.verdicts([rule, bound], audit(cost=1500)) == ["met", "met"]
    assert here.verdicts([rule, bound], audit(cost=1499, rows=[[1, "M", "Italy", 1, 9]])) == ["unmet", "unmet"]


def test_a_memo_offers_a_limit_with_room(picker):
    here = picker("memo.md", "The totals agree.\n" * 40)
    [limit] = here.pick(Spot("memo.md"), OfferKind.LENGTH)
    assert (limit.check, limit.max) == ("words", "150")


def test_a_pick_warns_of_names_and_words_that_the_agent_is_never_given(picker):
    here = picker("sample.xlsx", audit(), files=INPUTS)
    assert "never given" in " ".join(cautions(here.answer, here.pick("Sample!F2", OfferKind.FOLLOWS)[0]))


def test_a_pick_warns_of_words_that_are_the_authors_own(picker):
    told = picker("plan.csv", "Country,Verdict\nItalia,Go\n", files=INPUTS | {"level-1/brief.md": "Give a Verdict."})
    assert list(cautions(told.answer, told.pick("A2", OfferKind.COLUMN)[0])) == [
        "It needs the very words 'Italia', which no brief or input has."
    ]
