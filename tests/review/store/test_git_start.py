"""The workbench's first git commands start in several threads at once."""

import subprocess
import sys

TWO_THREADS = """
import sys, threading
from pathlib import Path
from studio.review.store.git import run_git

said = []
second = threading.Thread(target=lambda: said.append(run_git(Path(), "--version").out))

class HalfWay:
    def find_spec(self, name, path, target=None):
        if name == "git.index":
            assert "git.cmd" in sys.modules
            second.start()
            second.join(0.5)

sys.meta_path.insert(0, HalfWay())
first = run_git(Path(), "--version").out
second.join()
assert said == [first]
"""


def test_a_command_waits_for_the_library_that_another_thread_is_still_loading():
    ran = subprocess.run([sys.executable, "-c", TWO_THREADS], capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stderr
