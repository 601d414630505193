"""Fit each logger's gain and offset from a bath run."""

import csv
import sys
from collections import defaultdict
from datetime import datetime, timedelta
from statistics import StatisticsError, fmean, linear_regression

from decode import print_csv, read_file, readings

SETTLING = timedelta(minutes=10)
WORST_RESIDUAL = 0.15


def read_csv(name):
    return list(csv.DictReader(read_file(name).decode("utf-8-sig").splitlines()))


def points(measured, plateaus):
    for plateau in plateaus:
        start, end = datetime.fromisoformat(plateau["start"]), datetime.fromisoformat(plateau["end"])
        settled = [celsius for time, celsius in measured if start + SETTLING <= time < end and celsius is not None]
        if settled:
            yield fmean(settled), float(plateau["celsius"])


def fit(pairs):
    if len(pairs) < 3:
        return "", "", "fail"
    try:
        gain, offset = linear_regression(*zip(*pairs, strict=True))
    except StatisticsError:  # A stuck probe reads the same at every plateau.
        return "", "", "fail"
    worst = max(abs(gain * logger + offset - reference) for logger, reference in pairs)
    return f"{gain:.4f}", f"{offset:.4f}", "pass" if worst <= WORST_RESIDUAL else "fail"


if __name__ == "__main__":
    by_device = defaultdict(list)
    for label, time, celsius in readings(read_file(sys.argv[1])):
        by_device[label].append((time, celsius))
    log = read_csv(sys.argv[2])
    rows = [(label, *fit(list(points(measured, log)))) for label, measured in by_device.items()]
    print_csv(["device", "gain", "offset", "status"], rows)
