"""A real, very small model behind llama.cpp, from .ci/install-local-model. It tests the wire, and never quality."""

import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from tests.support.needs import need

LOCAL_MODEL = "openai/SmolLM2-135M-Instruct"
_INSTALLED = Path(__file__).parents[2] / ".tools" / "local-model"


@contextmanager
def local_model_server():
    """Serve the model on loopback with one thread, and give the value for STUDIO_API_BASE."""
    program, weights = _INSTALLED / "env" / "bin" / "llama-server", _INSTALLED / "model.gguf"
    need(program.exists() and weights.exists(), "needs the local model: run .ci/install-local-model")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --jinja --offline --threads 1 --parallel 1 --ctx-size 8192".split()
    server = subprocess.Popen([program, "-m", weights, *options], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        while not _ready(port):
            assert server.poll() is None, "llama-server stopped"
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()


def _ready(port):
    try:
        with urllib.request.urlopen(f"http://127.0.0.1:{port}/health", timeout=5):
            return True
    except OSError:
        return False
