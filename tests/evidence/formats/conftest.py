import pytest

from studio.evidence.read import read_document
from tests.support.ladders import write_files


@pytest.fixture
def read(tmp_path):
    return lambda name, content: read_document(write_files(tmp_path, {name: content}) / name)
