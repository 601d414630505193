import sys
from contextlib import closing

import pytest

from studio.harbor.link import HarborError, Link
from tests.support.needs import need


@pytest.mark.timeout(60)
@pytest.mark.parametrize("line", ['[0, "cut off', "[7, null, null]", "[0]", "7"])
def test_a_line_that_is_no_answer_leaves_nobody_waiting(tmp_path, monkeypatch, line):
    need(sys.platform != "win32", "needs a shell")
    (worker := tmp_path / "python").write_text(f"#!/bin/sh\nread request\necho '{line}'\nread more\n")
    worker.chmod(0o755)
    monkeypatch.setattr("studio.harbor.link.harbor_python", lambda: worker)
    with closing(Link({})) as link, pytest.raises(HarborError, match="Harbor stopped"):
        link.call("backend.check")
