"""List the times at which a load was outside its storage range."""

import sys
from collections import defaultdict
from itertools import groupby

from calibrate import read_csv
from decode import print_csv, read_file, readings, stamp

LOW, HIGH = 2, 8


def corrected(capture, calibration):
    """The (time, celsius) measurements of each logger that has passed calibration."""
    passed = {row["device"]: row for row in calibration if row["status"] == "pass"}
    found = defaultdict(list)
    for label, time, celsius in readings(capture):
        if label in passed and celsius is not None:
            found[label].append((time, float(passed[label]["gain"]) * celsius + float(passed[label]["offset"])))
    return found


def side(measurement):
    return "warm" if measurement[1] > HIGH else "cold" if measurement[1] < LOW else ""


def excursions(measured):
    """Each excursion as (kind, start, minutes, peak)."""
    runs = [(kind, list(run)) for kind, run in groupby(measured, side)]
    for n, (kind, run) in enumerate(runs):
        if kind:
            start, end = run[0][0], runs[n + 1][1][0][0] if n + 1 < len(runs) else run[-1][0]
            peak = (max if kind == "warm" else min)(celsius for _, celsius in run)
            yield kind, start, (end - start).total_seconds() / 60, peak


if __name__ == "__main__":
    loggers = corrected(read_file(sys.argv[1]), read_csv(sys.argv[2]))
    rows = [
        (label, kind, stamp(start), f"{minutes:g}", f"{peak:.2f}")
        for label, measured in loggers.items()
        for kind, start, minutes, peak in excursions(measured)
    ]
    print_csv(["device", "kind", "start", "minutes", "peak"], rows)
