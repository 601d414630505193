"""Hidden cases for excursions.py. Readings are five minutes apart."""

import struct

from rig import MARCH_FIRST, PROBE_OPEN, expect, expect_refusal, frame, main, run, series, table

CALIBRATION = """device,gain,offset,status
TL4-0001,1.0000,0.0000,pass
TL4-0002,1.1000,0.5000,pass
TL4-0003,1.0000,0.0000,fail
TL4-0004,,,fail
"""


def rows(capture):
    return table(run("excursions.py", capture, CALIBRATION))


def found(capture):
    return [(row["kind"], float(row["minutes"]), float(row["peak"])) for row in rows(capture)]


def warm():
    expect(found(series(1, [5, 9, 11.5, 10, 5])), [("warm", 15, 11.5)])


def cold():
    expect(found(series(1, [5, 1, -1.25, 5])), [("cold", 10, -1.25)])


def limits():
    expect(found(series(1, [2, 8, 8.25, 8, 2])), [("warm", 5, 8.25)])


def straight_across():
    expect(found(series(1, [9, 1, 0, 5])), [("warm", 5, 9), ("cold", 10, 0)])


def data_ends():
    expect(found(series(1, [5, 9, 9, 9])), [("warm", 10, 9)])


def corrected_first():
    expect(found(series(2, [1.5, 7, 5])), [("warm", 5, 8.2)])


def probe_open():
    expect(found(series(1, [5, PROBE_OPEN, 9, PROBE_OPEN, 10, 5])), [("warm", 15, 10)])


def not_passed():
    capture = b"".join(series(device, [5, 12, 5]) for device in (1, 3, 4, 9))
    expect([row["device"] for row in rows(capture)], ["TL4-0001"])


def batches():
    payload = struct.pack("<IHh3b", MARCH_FIRST, 300, 7 * 16, 32, 16, -80)
    expect(found(frame(0x83, 1, 0, payload)), [("warm", 10, 10)])


def order():
    capture = series(2, [12, 5]) + series(1, [5, 9, 5, 1, 5])
    expect(
        [(row["device"], row["start"]) for row in rows(capture)],
        [
            ("TL4-0001", "2026-03-01T00:05:00Z"),
            ("TL4-0001", "2026-03-01T00:15:00Z"),
            ("TL4-0002", "2026-03-01T00:00:00Z"),
        ],
    )


def missing_file():
    expect_refusal(run("excursions.py", None, CALIBRATION))


main(globals())
