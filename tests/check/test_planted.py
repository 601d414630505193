"""Each kind of defect, planted in the example ladders, is found in its place; the examples themselves are clean."""

import pytest

from studio.check.workspace import check_folders
from studio.ladder.finding import Severity
from tests.support import planted_check, planted_criteria, planted_leaks
from tests.support.ladders import EXAMPLES
from tests.support.planting import NoRoom, plant

FORMS = [*planted_check.forms, *planted_criteria.forms, *planted_leaks.forms]
LADDERS = sorted(path.parent for path in EXAMPLES.glob("*/ladder.yaml"))


def planted_and_found(form, example, scratch, seed):
    """Whether the form had room in the ladder. If it had, it must be found."""
    try:
        folder, expected = plant(form, example, scratch / f"{example.name}-{seed}", seed)
    except NoRoom:
        return False
    findings = check_folders(sorted(folder.parent.iterdir()), cached=False)
    assert expected.among(each for each in findings if each.ladder == folder.name), (example.name, expected, findings)
    return True


def test_the_examples_give_no_error_and_no_warning():
    assert LADDERS
    assert [each for each in check_folders(LADDERS) if each.severity is not Severity.NOTE] == []


@pytest.mark.parametrize("form", FORMS, ids=str)
def test_a_form_is_found_in_one_example(form, tmp_path):
    first = FORMS.index(form) % len(LADDERS)
    assert any(planted_and_found(form, example, tmp_path, 0) for example in LADDERS[first:] + LADDERS[:first])


@pytest.mark.slow
@pytest.mark.parametrize("form", FORMS, ids=str)
def test_a_form_is_found_in_every_example_with_every_seed(form, tmp_path, record_property):
    planted = sum(planted_and_found(form, example, tmp_path, seed) for example in LADDERS for seed in range(5))
    record_property("planted", planted)
    assert planted
