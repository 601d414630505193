import pytest

from studio.ladder.read import read_ladder
from tests.support.answers import editor_with
from tests.support.ladders import write_files


@pytest.fixture
def ladder(tmp_path):
    return editor_with(tmp_path / "close").folder


@pytest.fixture
def bring(studio, ladder, tmp_path):
    """Runs `studio import` on a file with this content. The result also has the level's criteria and their rows."""

    def run(name, content, *options, level=1):
        if content is not None:
            write_files(tmp_path, {name: content})
        ran = studio("import", tmp_path / name, "--into", ladder, "--level", level, "--json", *options)
        items = list(read_ladder(ladder).level(level).items())
        ran.criteria = [item.criterion for item in items]
        ran.targets = [criterion.target for criterion in ran.criteria]
        ran.rows = [(item.section.title, item.criterion.target) for item in items]
        return ran

    return run
