import pytest

from studio.check.ladder import check_ladder
from studio.ladder.policy import Policy
from studio.ladder.read import read_ladder
from tests.support.rule_examples import build


@pytest.fixture
def found(tmp_path_factory):
    """The findings of one rule, or of several, in a ladder made of a few files."""

    def run(rules, files, **policy):
        ladder = read_ladder(build(files, tmp_path_factory.mktemp("ladder") / "example"))
        return [each for each in check_ladder(ladder, Policy(**policy)) if each.rule in rules.split()]

    return run
