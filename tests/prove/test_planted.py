"""Each kind of defect, planted in the example ladders, is found in its place; the examples themselves are clean."""

import pytest

from studio.ladder.read import read_ladder
from studio.run.grading.marker import runs_commands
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
        runs_code = form.plant in NEED_A_SANDBOX or runs_commands(read_ladder(folder))
        findings = prove(folder, sandbox=request.getfixturevalue("bubblewrap") if runs_code else None).findings
        assert expected.among(findings), (example.name, seed, expected, findings)
        return True

    return run


@pytest.mark.parametrize(
    "example",
    [pytest.param(path, marks=[pytest.mark.slow] * runs_commands(read_ladder(path))) for path in LADDERS],
    ids=lambda path: path.name,
)
def test_an_example_gives_no_error_and_no_warning(example, prove, loud, bubblewrap):
    assert loud(prove(example, sandbox=bubblewrap)) == []


@pytest.mark.parametrize(
    "example", [path for path in LADDERS if runs_commands(read_ladder(path))], ids=lambda path: path.name
)
def test_nor_does_one_whose_commands_cannot_run(example, prove, loud):
    assert loud(proof := prove(example)) == [] and not proof.complete


@pytest.mark.parametrize("form", FORMS, ids=str)
def test_a_form_is_found_in_the_first_levels_of_the_finance_example(form, found, tmp_path):
    shortened = (lower_levels(EXAMPLES / "month-end-close", tmp_path / str(levels), levels) for levels in range(1, 5))
    assert any(found(form, example, 0) for example in shortened)


@pytest.mark.slow
@pytest.mark.parametrize("form", FORMS, ids=str)
def test_a_form_is_found_in_every_example_that_has_room(form, found, record_property, tmp_path):
    """A ladder graded by commands takes hundreds of processes to prove, so only its first two levels are used."""
    examples = (lower_levels(path, tmp_path, 2) if runs_commands(read_ladder(path)) else path for path in LADDERS)
    planted = [example.name for example in examples if found(form, example, 1)]
    record_property("planted", " ".join(planted))
    assert planted
