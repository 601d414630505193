"""Running a native library in a process of its own, where a hostile file can exhaust only that process.

This module is also the program that the process runs, so it imports little.
"""

import os
import pickle
import sys
from importlib import import_module
from typing import Any

from studio.evidence import limits
from studio.evidence.errors import Corrupt, EvidenceError, TooLarge, Unsupported

_START = "import sys; sys.path[:] = sys.argv[1:]; from studio.evidence.worker import serve; serve()"


def apart(function: str, *arguments: object) -> Any:
    """The result of 'module.function', a name within this package, called under the limits on memory and time."""
    import signal
    import subprocess

    root = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
    paths = [*(path for path in sys.path if os.path.isabs(path) and path != os.getcwd()), root]
    try:
        done = subprocess.run(
            [sys.executable, "-I", "-S", "-c", _START, *paths],
            input=pickle.dumps((function, arguments)),
            capture_output=True,
            # A busy machine is no fault of the file's, so the clock is only a last resort.
            timeout=limits.WORKER_SECONDS * 10,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise Unsupported("reading it did not finish in time") from None
    if done.returncode == 0:
        result = pickle.loads(done.stdout)
        if isinstance(result, EvidenceError):
            raise result
        return result
    if -done.returncode == getattr(signal, "SIGXCPU", None):
        raise TooLarge(f"it takes more than {limits.WORKER_SECONDS} seconds to work out")
    if b"memory allocation" in done.stderr or b"MemoryError" in done.stderr or b"capacity overflow" in done.stderr:
        raise TooLarge(f"it takes more than {limits.WORKER_BYTES >> 20} MB to work out")
    last = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    raise Unsupported(f"its reader stopped ({last or f'status {done.returncode}'})")


def serve() -> None:
    """Answer one call."""
    function, arguments = pickle.load(sys.stdin.buffer)
    module, _, name = function.rpartition(".")
    call = getattr(import_module(f"studio.evidence.{module}"), name)
    if sys.platform != "win32":
        import resource

        caps = {resource.RLIMIT_CPU: limits.WORKER_SECONDS, resource.RLIMIT_CORE: 0}
        if sys.platform == "linux":
            caps[resource.RLIMIT_DATA] = limits.WORKER_BYTES
        for kind, cap in caps.items():
            hard = resource.getrlimit(kind)[1]
            resource.setrlimit(kind, (cap if hard == resource.RLIM_INFINITY else min(cap, hard), hard))
    try:
        result = call(*arguments)
    except EvidenceError as error:
        result = error
    except RecursionError:
        result = Corrupt("it is nested too deeply")
    pickle.dump(result, sys.stdout.buffer)
    sys.stdout.buffer.flush()
