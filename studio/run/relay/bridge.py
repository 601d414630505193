"""Runs inside the sandbox: offers the relay's socket as a port on loopback, then becomes the agent's command.

It is copied there alone, so it uses nothing but the standard library. Usage: bridge.py PORT COMMAND...
"""

import os
import signal
import socket
import sys
import threading
from contextlib import suppress


def pour(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        while chunk := source.recv(1 << 16):
            sink.sendall(chunk)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


def connect(client: socket.socket) -> None:
    with client, socket.socket(socket.AF_UNIX) as relay, suppress(OSError):
        relay.connect(os.path.join(os.path.dirname(__file__), "relay.sock"))
        threading.Thread(target=pour, args=(client, relay), daemon=True).start()
        pour(relay, client)


def main() -> None:
    listener = socket.create_server(("127.0.0.1", int(sys.argv[1])))
    if os.fork():
        # Python ignores these, and the command would inherit that.
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        os.execvp(sys.argv[2], sys.argv[2:])
    while True:
        threading.Thread(target=connect, args=(listener.accept()[0],), daemon=True).start()


if __name__ == "__main__":
    main()
