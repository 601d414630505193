"""Hidden cases for decode.py."""

from rig import PROBE_OPEN, expect, expect_refusal, frame, main, reading, run, table


def decoded(capture, column="celsius"):
    values = [row[column] for row in table(run("decode.py", capture))]
    return [float(value) if value and column == "celsius" else value for value in values]


def sixteenths():
    expect(decoded(reading(1, 0, 0, 4.0625) + reading(1, 1, 5, 21.9375)), [4.0625, 21.9375])


def below_zero():
    expect(decoded(reading(1, 0, 0, -0.0625) + reading(1, 1, 5, -78.5)), [-0.0625, -78.5])


def probe_open():
    expect(decoded(reading(1, 0, 0, 5) + reading(1, 1, 5, PROBE_OPEN)), [5, ""])


def utc_time():
    expect(decoded(reading(1, 0, 1445, 5), "time"), ["2026-03-02T00:05:00Z"])


def label():
    expect(decoded(reading(0x0AB7, 0, 0, 5), "device"), ["TL4-0AB7"])


def order():
    expect(decoded(reading(2, 0, 0, 3) + reading(1, 1, 5, 2) + reading(1, 0, 0, 1)), [1, 2, 3])


def bad_crc():
    damaged = bytearray(reading(1, 0, 0, 4))
    damaged[12] ^= 0x10
    expect(decoded(bytes(damaged) + reading(1, 1, 5, 6)), [6])


def bad_length():
    damaged = bytearray(reading(1, 0, 0, 4))
    damaged[2] = 30
    expect(decoded(bytes(damaged) + reading(1, 1, 5, 5) + reading(1, 2, 10, 6) + reading(1, 3, 15, 7)), [5, 6, 7])


def cut_short():
    expect(decoded(reading(1, 0, 0, 4)[:9] + reading(1, 1, 5, 5) + reading(1, 2, 10, 6)[:-1]), [5])


def sync_inside():
    expect(decoded(b"\x00\xa5" + reading(1, 0x5AA5, 0, 4) + reading(1, 0x5AA6, 5, 5)), [4, 5])


def resent():
    expect(decoded(reading(1, 7, 0, 4) + reading(1, 8, 5, 5) + reading(1, 7, 0, 4)), [4, 5])


def shared_sequence():
    expect(decoded(reading(1, 7, 0, 4) + reading(2, 7, 0, 5)), [4, 5])


def other_types():
    expect(decoded(frame(0x02, 1, 0, b"\xb8\x0b") + reading(1, 1, 0, 9, kind=0x44) + reading(1, 2, 5, 5)), [5])


def no_readings():
    done = run("decode.py", b"")
    expect((done.returncode, done.stdout.strip()), (0, "device,time,celsius"))


def missing_file():
    expect_refusal(run("decode.py", None))


main(globals())
