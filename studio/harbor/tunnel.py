"""Unix sockets carried over a channel that can only run commands, which is all that every Harbor back end offers."""

import base64
import itertools
import json
import operator
import queue
import socket
import threading
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

MAX_CONNECTIONS = 64
_CHUNK_BYTES = 16 << 10
_STALLED_SECONDS = 30.0
_MAX_WORD_BYTES = 4 << 20
"""Of one word's frames as JSON. `take` is asked for at most 256 KB, and a byte takes at most six."""

Frame = tuple[int, str, str]
"""A connection's number, then 'open' with a socket's name, 'data' with bytes as Latin-1, or 'end'."""


class Tunnel:
    """One end. What `take` gives at one end is for `give` at the other, in the same order."""

    def __init__(self, servers: Mapping[str, Path]) -> None:
        """`servers` are the only sockets to which the other end can connect."""
        self._servers = servers
        self._outbox: queue.Queue[Frame] = queue.Queue(maxsize=256)
        self._open: dict[int, socket.socket] = {}
        self._half_ended: set[tuple[int, bool]] = set()
        self._numbers = itertools.count()
        self._lock = threading.RLock()
        self._closed = False

    def listen(self, name: str, path: Path) -> None:
        """Offer the other end's socket of that name at a path here."""
        listener = socket.socket(socket.AF_UNIX)
        path.unlink(missing_ok=True)
        listener.bind(str(path))
        listener.listen(128)

        def accept() -> None:
            while True:
                connection, number = listener.accept()[0], next(self._numbers)
                # Known before it is announced, or a quick answer would find nobody.
                with self._lock:
                    self._open[number] = connection
                self._outbox.put((number, "open", name))
                self._attach(number, connection)

        threading.Thread(target=accept, daemon=True).start()

    def take(self, seconds: float, limit: int) -> str:
        """Wait for traffic, and give about `limit` bytes of it as one word. Empty if there was none."""
        frames: list[Frame] = []
        with suppress(queue.Empty):
            while limit > 0:
                # A request comes in several writes, and each trip is dear.
                frames.append(self._outbox.get(timeout=0.03 if frames else seconds))
                limit -= len(frames[-1][2]) + 20
        return base64.b64encode(zlib.compress(json.dumps(frames).encode())).decode() if frames else ""

    def give(self, word: str) -> None:
        """Deliver the other end's traffic. Raises `ValueError` for a word that `take` would not give."""
        for number, kind, text in _frames(word):
            if kind == "open":
                self._connect(number, text)
            elif (connection := self._open.get(number)) and not (kind == "data" and _sent(connection, text)):
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_WR)
                self._end(number, reading=False)

    def close(self) -> None:
        """Hang up on every connection, and make no more."""
        with self._lock:
            self._closed = True
            for connection in self._open.values():
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)
                connection.close()
            self._open.clear()

    def _connect(self, number: int, name: str) -> None:
        connection = socket.socket(socket.AF_UNIX)
        with self._lock, suppress(OSError, KeyError):
            if not self._closed and number not in self._open and len(self._open) < MAX_CONNECTIONS:
                connection.settimeout(_STALLED_SECONDS)
                connection.connect(str(self._servers[name]))
                return self._attach(number, connection)
        connection.close()
        return self._post((number, "end", ""))

    def _attach(self, number: int, connection: socket.socket) -> None:
        # A peer that stops reading must not hold up the others for ever.
        connection.settimeout(_STALLED_SECONDS)
        with self._lock:
            self._open[number] = connection
        threading.Thread(target=self._read, args=(number, connection), daemon=True).start()

    def _read(self, number: int, connection: socket.socket) -> None:
        with suppress(OSError):
            while True:
                with suppress(TimeoutError):
                    if not (chunk := connection.recv(_CHUNK_BYTES)):
                        break
                    self._post((number, "data", chunk.decode("latin-1")))
        self._post((number, "end", ""))
        self._end(number, reading=True)

    def _post(self, frame: Frame) -> None:
        while not self._closed:
            with suppress(queue.Full):
                return self._outbox.put(frame, timeout=1)
        return None

    def _end(self, number: int, *, reading: bool) -> None:
        with self._lock:
            self._half_ended.add((number, reading))
            if (number, not reading) in self._half_ended and number in self._open:
                self._open.pop(number).close()
                self._half_ended -= {(number, True), (number, False)}


def _frames(word: str) -> list[Frame]:
    try:
        text = zlib.decompressobj().decompress(base64.b64decode(word), _MAX_WORD_BYTES) if word else b"[]"
        return [(operator.index(number), str(kind), str(data)) for number, kind, data in json.loads(text)]
    except (zlib.error, ValueError, TypeError, RecursionError) as error:
        raise ValueError("What came through the tunnel is damaged.") from error


def _sent(connection: socket.socket, text: str) -> bool:
    try:
        connection.sendall(text.encode("latin-1"))
    except OSError:
        return False
    return True
