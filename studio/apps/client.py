#!/usr/bin/env python3
"""The `app` command inside the sandbox. It is copied there alone, so it uses nothing but the standard library.

    app                            list the apps
    app APP                        list an app's operations and their arguments
    app APP OPERATION name=value…  call one; the arguments may also be one JSON object
    app --mcp                      serve all operations over MCP on stdin and stdout

Replies are JSON. A refused call changes nothing, says why on stderr and exits 1.
"""

from __future__ import annotations

# Importing `socket` and `json` would nearly double the time of a call.
import _socket
import os
import sys


def connect(request: bytes) -> _socket.socket:
    """Open the socket that lies beside this file and send a request, in the form that `serve` describes."""
    connection = _socket.socket(_socket.AF_UNIX)
    # A socket's path may be only about 100 bytes long.
    os.chdir(os.path.dirname(os.path.realpath(__file__)))
    connection.connect("apps.sock")
    connection.sendall(request)
    return connection


def relay_mcp() -> int:
    """Pass stdin to the server outside, and its answers to stdout."""
    import threading

    connection = connect(b"mcp\n")

    def send() -> None:
        while chunk := os.read(0, 65536):
            connection.sendall(chunk)
        connection.shutdown(_socket.SHUT_WR)

    threading.Thread(target=send, daemon=True).start()
    while chunk := connection.recv(65536):
        sys.stdout.buffer.write(chunk)
        sys.stdout.buffer.flush()
    return 0


def main(words: list[str]) -> int:
    if words == ["--mcp"]:
        return relay_mcp()
    if words[:1] in (["-h"], ["--help"]):
        sys.stdout.buffer.write(__doc__.partition("\n\n")[2].encode())
        return 0
    request = b"".join(os.fsencode(word) + b"\0" for word in words)
    connection = connect(b"%d\n%s" % (len(request), request))
    reply = b"".join(iter(lambda: connection.recv(65536), b"")) or b"1The apps did not answer."
    status = int(reply[:1])
    (sys.stderr if status else sys.stdout).buffer.write(reply[1:] + b"\n")
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
