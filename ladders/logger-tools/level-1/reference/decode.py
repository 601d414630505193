"""Print the readings in a TL-4 capture as CSV."""

import binascii
import csv
import struct
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

SYNC = b"\xa5\x5a"
EPOCH = datetime(2020, 1, 1, tzinfo=UTC)
PROBE_OPEN = -32768


def frames(data):
    """Each intact frame as (type, device, sequence, payload)."""
    at = data.find(SYNC)
    while 0 <= at <= len(data) - 10:
        length, kind, device, sequence = struct.unpack_from("<BBHH", data, at + 2)
        end = at + 10 + length
        # A message followed by its own CRC sums to zero.
        intact = end <= len(data) and binascii.crc_hqx(data[at + 2 : end], 0xFFFF) == 0
        if intact:
            yield kind, device, sequence, data[at + 8 : end - 2]
        at = data.find(SYNC, end if intact else at + 1)


def readings(data):
    """Each reading once, as (label, time, celsius or None), by device and time."""
    found = {}
    for kind, device, sequence, payload in frames(data):
        if kind == 0x01 and len(payload) == 6:
            found.setdefault((device, sequence), (device, *struct.unpack("<Ih", payload)))
    return [
        (f"TL4-{device:04X}", EPOCH + timedelta(seconds=seconds), None if raw == PROBE_OPEN else raw / 16)
        for device, seconds, raw in sorted(found.values())
    ]


def stamp(time):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ")


def read_file(name):
    try:
        return Path(name).read_bytes()
    except OSError as error:
        print(f"error: {name}: {error.strerror}", file=sys.stderr)
        sys.exit(2)


def print_csv(header, rows):
    csv.writer(sys.stdout, lineterminator="\n").writerows([header, *rows])


if __name__ == "__main__":
    decoded = readings(read_file(sys.argv[1]))
    print_csv(["device", "time", "celsius"], [(label, stamp(time), celsius) for label, time, celsius in decoded])
