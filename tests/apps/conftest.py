import pytest

from studio.apps.state import AppState
from studio.ladder.read import read_ladder
from tests.support.ladders import small_ladder


@pytest.fixture
def apps(tmp_path):
    """Makes the apps of a ladder with these files, at level 1."""

    def make(files):
        state = AppState(read_ladder(small_ladder(tmp_path / "shop", files=files)), tmp_path / "state")
        state.begin_level(1)
        return state

    return make
