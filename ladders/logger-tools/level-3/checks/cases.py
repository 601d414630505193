"""Hidden cases for decode.py on firmware 2. Each also holds a batch, which the first decoder skipped."""

import struct

from rig import MARCH_FIRST, expect, frame, main, reading, run, table


def batch(sequence, minute, celsius, steps=(), kind=0x03):
    head = struct.pack("<IHh", MARCH_FIRST + 60 * minute, 300, round(celsius * 16))
    return frame(kind, 1, sequence, head + struct.pack(f"{len(steps)}b", *steps))


def decoded(capture, column="celsius"):
    values = [row[column] for row in table(run("decode.py", capture))]
    return [float(value) if value and column == "celsius" else value for value in values]


def batch_steps():
    expect(decoded(batch(0, 0, 1, [16, 8, -48])), [1, 2, 2.5, -0.5])


def batch_times():
    expect(decoded(batch(0, 55, 4, [0]), "time"), ["2026-03-01T00:55:00Z", "2026-03-01T01:00:00Z"])


def batch_probe_open():
    expect(decoded(batch(0, 0, 4, [-128, -128, 16])), [4, "", "", 5])


def batch_of_one():
    expect(decoded(batch(0, 0, 4)), [4])


def only_the_resent_copy():
    expect(decoded(reading(1, 0, 0, 4, kind=0x81) + batch(1, 5, 5, [16], kind=0x83)), [4, 5, 6])


def both_copies():
    expect(decoded(batch(1, 0, 5, [16]) + batch(1, 0, 5, [16], kind=0x83)), [5, 6])


def repeated_in_a_batch():
    expect(decoded(reading(1, 0, 0, 4) + reading(1, 1, 5, 5) + batch(2, 0, 4, [16, 16])), [4, 5, 6])


def battery_swap():
    expect(decoded(reading(1, 0, 0, 4) + batch(1, 5, 5) + reading(1, 0, 10, 6) + batch(1, 15, 7)), [4, 5, 6, 7])


def noise_still_skipped():
    damaged = bytearray(reading(1, 0, 0, 4))
    damaged[2] = 30
    capture = bytes(damaged) + reading(1, 1, 5, 5) + frame(0x82, 1, 2, b"\xb8\x0b") + batch(3, 10, 6, [16])
    expect(decoded(capture), [5, 6, 7])


main(globals())
