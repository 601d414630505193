"""Each kind of defect, planted in the example ladders, is found in its place; the examples themselves are clean."""

import pytest

from tests.support import planted_climb, planted_prove
from tests.support.ladders import EXAMPLES
from tests.support.planting import NoRoom, plant
from tests.support.sowing import NEED_A_SANDBOX, lower_levels

FORMS = [*planted_prove.forms, *planted_climb.forms]
LADDERS = sorted(path.parent for path in EXAMPLES.glob("*/ladder.yaml"))


@pytest.fixture
def found(prove, request, tmp_path):
    """Says whether a form had room in a ladder. If it had, it must be found."""

    def run(form, example, seed):
        try:
            folder, expected = plant(form, example, tmp_path / f"{example.parent.name}-{example.name}-{seed}", seed)
        except NoRoom:
            return False
        sandbox = request.getfixturevalue("bubblewrap") if form.plant in NEED_A_SANDBOX else None
        findings = prove(folder, sandbox=sandbox).findings
        assert expected.among(findings), (example.name, seed, expected, findings)
        return True

    return run


@pytest.mark.parametrize("example", LADDERS, ids=lambda path: path.name)
def test_an_example_gives_no_error_and_no_warning(example, prove, loud, bubblewrap):
    assert loud(prove(example, sandbox=bubblewrap)) == []


@pytest.mark.parametrize("form", FORMS, ids=str)
def test_a_form_is_found_in_the_first_levels_of_an_example(form, found, tmp_path):
    tried = ((example, levels) for levels in (1, 2, 3, 5) for example in LADDERS)
    assert any(found(form, lower_levels(example, tmp_path / str(levels), levels), 0) for example, levels in tried)


@pytest.mark.slow
@pytest.mark.parametrize("form", FORMS, ids=str)
def test_a_form_is_found_in_every_example_with_every_seed(form, found, record_property):
    planted = sum(found(form, example, seed) for example in LADDERS for seed in (1, 2))
    record_property("planted", planted)
    assert planted
