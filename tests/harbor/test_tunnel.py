import base64
import hashlib
import random
import socket
import socketserver
import tempfile
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from studio.harbor.tunnel import Tunnel


class Reverse(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(self.rfile.read()[::-1])


@pytest.fixture
def ask():
    with (
        tempfile.TemporaryDirectory() as folder,
        socketserver.ThreadingUnixStreamServer(f"{folder}/real", Reverse) as server,
    ):
        outer, inner, over = Tunnel({"known": Path(folder, "real")}), Tunnel({}), threading.Event()
        for name in ("known", "real"):
            inner.listen(name, Path(folder, f"{name}.sock"))

        def carry(source, sink):
            while not over.is_set():
                sink.give(source.take(0.1, 48 << 10))

        def ask(name, data):
            with socket.socket(socket.AF_UNIX) as connection:
                connection.connect(f"{folder}/{name}.sock")
                connection.sendall(data)
                connection.shutdown(socket.SHUT_WR)
                return connection.makefile("rb").read()

        for job, arguments in ((server.serve_forever, [0.05]), (carry, [inner, outer]), (carry, [outer, inner])):
            threading.Thread(target=job, args=arguments, daemon=True).start()
        yield ask
        over.set()
        server.shutdown()


def test_connections_at_once_each_get_their_own_bytes(ask):
    sent = [random.Random(size).randbytes(size) for size in (0, 1, 70_000, 300_000)]
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda data: ask("known", data), sent))
    assert [hashlib.md5(each[::-1]).digest() for each in replies] == [hashlib.md5(each).digest() for each in sent]


def test_a_socket_that_was_not_offered_is_not_reached(ask):
    assert ask("real", b"abc") == b""


@pytest.mark.parametrize("frames", [b"[[0]]", b'[[[], "open", "a"]]', b"7", b"[" + b" " * (5 << 20) + b"]"], ids=len)
def test_a_damaged_or_swollen_word_is_refused(frames):
    with pytest.raises(ValueError, match="damaged"):
        Tunnel({}).give(base64.b64encode(zlib.compress(frames)).decode())
