"""Hidden cases for calibrate.py. Each plateau lasts 30 minutes, which is six readings."""

from rig import PROBE_OPEN, expect, expect_refusal, main, run, series, table

LOG = """start,end,celsius
2026-03-01T00:00:00Z,2026-03-01T00:30:00Z,0
2026-03-01T00:30:00Z,2026-03-01T01:00:00Z,10
2026-03-01T01:00:00Z,2026-03-01T01:30:00Z,20
"""


def fitted(values):
    (row,) = table(run("calibrate.py", series(1, values), LOG))
    return (row["gain"] and float(row["gain"]), row["offset"] and float(row["offset"]), row["status"])


def plateaus(*temperatures):
    return [temperature for temperature in temperatures for _ in range(6)]


def gain_and_offset():
    expect(fitted(plateaus(1, 9, 17)), (1.25, -1.25, "pass"))


def settling():
    expect(fitted([15, 7, 0, 0, 0, 0, 3, 8, 10, 10, 10, 10, 12, 18, 20, 20, 20, 20]), (1, 0, "pass"))


def settled_at_ten_minutes():
    expect(fitted([value + (2 if n % 6 == 2 else 0) for n, value in enumerate(plateaus(0, 10, 20))])[1], -0.5)


def end_of_plateau():
    expect(fitted([*plateaus(0, 10, 20), 40]), (1, 0, "pass"))


def one_point_a_plateau():
    expect(fitted([*plateaus(0), *[PROBE_OPEN] * 5, 10.125, *plateaus(20)])[1], -0.0411)


def probe_open():
    expect(fitted([*plateaus(0, 10), 20, 20, 20, PROBE_OPEN, 20, 20]), (1, 0, "pass"))


def bent_probe():
    expect(fitted(plateaus(0, 10.25, 20)), (0.9998, -0.0812, "fail"))


def just_within():
    expect(fitted(plateaus(0, 10.1875, 20))[2], "pass")


def two_points():
    expect(fitted(plateaus(0, 10)), ("", "", "fail"))


def every_logger():
    capture = series(0x20, plateaus(0, 10, 20)) + series(0x1F, [4], start=500)
    expect([row["device"] for row in table(run("calibrate.py", capture, LOG))], ["TL4-001F", "TL4-0020"])


def missing_file():
    expect_refusal(run("calibrate.py", series(1, [4]), None))


main(globals())
