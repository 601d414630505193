"""Builds logger frames and runs a submitted tool on them."""

import binascii
import csv
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

MARCH_FIRST = 194_486_400  # 2026-03-01T00:00:00Z on the logger's clock
PROBE_OPEN = None


def frame(kind, device, sequence, payload):
    body = struct.pack("<BBHH", len(payload), kind, device, sequence) + payload
    return b"\xa5\x5a" + body + struct.pack(">H", binascii.crc_hqx(body, 0xFFFF))


def reading(device, sequence, minute, celsius, kind=0x01):
    raw = -32768 if celsius is PROBE_OPEN else round(celsius * 16)
    return frame(kind, device, sequence, struct.pack("<Ih", MARCH_FIRST + 60 * minute, raw))


def series(device, values, every=5, start=0):
    return b"".join(reading(device, start + n, start + n * every, value) for n, value in enumerate(values))


def run(tool, *files):
    """Run a tool, with the standard library alone, on files with these contents. None stands for a missing file."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"file-{n}") for n in range(len(files))]
        for path, content in zip(paths, files, strict=True):
            if content is not None:
                path.write_bytes(content.encode() if isinstance(content, str) else content)
        return subprocess.run([sys.executable, "-S", tool, *paths], capture_output=True, text=True, timeout=20)


def table(done):
    assert done.returncode == 0, f"exit status {done.returncode}: {done.stderr[-300:]}"
    assert done.stdout.strip(), "nothing was printed"
    return list(csv.DictReader(done.stdout.splitlines()))


def expect(found, wanted):
    assert found == wanted, f"got {found!r}, expected {wanted!r}"


def expect_refusal(done):
    expect((done.returncode, done.stdout), (2, ""))
    expect([line[:6] for line in done.stderr.splitlines()], ["error:"])


def main(cases):
    """Run the case that the command line names."""
    cases[sys.argv[1].replace("-", "_")]()
