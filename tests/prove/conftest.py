import pytest

from studio.ladder.finding import Severity
from studio.ladder.policy import Policy
from studio.ladder.read import read_ladder
from studio.prove.prove import prove_ladder
from tests.support.model_server import model_server  # noqa: F401
from tests.support.sandboxes import bubblewrap  # noqa: F401


@pytest.fixture
def prove():
    """Proves the ladder in a folder, with no sandbox unless one is given, and keeps the whole coverage map."""

    def run(folder, policy=None, sandbox=None, whole_map=True, **options):
        return prove_ladder(read_ladder(folder), policy or Policy(), sandbox=sandbox, whole_map=whole_map, **options)

    return run


@pytest.fixture
def loud():
    """A proof's errors and warnings, as (rule, level, criterion)."""
    return lambda proof: [(f.rule, f.level, f.criterion) for f in proof.findings if f.severity is not Severity.NOTE]
