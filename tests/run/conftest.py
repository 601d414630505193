import pytest

from tests.support.model_server import model_server
from tests.support.runs import word_ladder
from tests.support.sandboxes import bubblewrap, sandbox

__all__ = ["bubblewrap", "model_server", "sandbox"]


@pytest.fixture
def ladder(tmp_path):
    return word_ladder(tmp_path / "a")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "run"
