#!/usr/bin/env python3
"""The `app` command inside the sandbox. It is copied there alone, so it uses nothing but the standard library.

    app                            list the apps
    app APP                        list an app's operations and their arguments
    app APP OPERATION name=value…  call one; the arguments may also be one JSON object
    app --mcp                      serve all operations over MCP on stdin and stdout

Replies are JSON. A refused call changes nothing, says why on stderr and exits 1.
"""

from __future__ import annotations

import json
import os
import socket
import sys
import threading


def connect(request: dict[str, object]) -> socket.socket:
    """Open the socket that lies beside this file and send the opening line."""
    connection = socket.socket(socket.AF_UNIX)
    # A socket's path may be only about 100 bytes long.
    os.chdir(os.path.dirname(os.path.realpath(__file__)))
    connection.connect("apps.sock")
    connection.sendall(json.dumps(request).encode() + b"\n")
    return connection


def relay_mcp() -> int:
    """Pass stdin to the server outside, and its answers to stdout."""
    connection = connect({"mcp": True})

    def send() -> None:
        while chunk := os.read(0, 65536):
            connection.sendall(chunk)
        connection.shutdown(socket.SHUT_WR)

    threading.Thread(target=send, daemon=True).start()
    while chunk := connection.recv(65536):
        sys.stdout.buffer.write(chunk)
        sys.stdout.buffer.flush()
    return 0


def main(words: list[str]) -> int:
    if words == ["--mcp"]:
        return relay_mcp()
    if words[:1] in (["-h"], ["--help"]):
        print(__doc__.partition("\n\n")[2])
        return 0
    reply = json.loads(connect({"words": words}).makefile("rb").read())
    stream = sys.stderr if reply["refused"] else sys.stdout
    stream.buffer.write(reply["text"].encode(errors="replace") + b"\n")
    return 1 if reply["refused"] else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
