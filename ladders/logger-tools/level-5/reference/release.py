"""Decide whether each shipment is released, quarantined or rejected."""

import sys
from datetime import datetime, timedelta
from itertools import pairwise
from math import exp, log
from statistics import fmean

from calibrate import read_csv
from decode import print_csv, read_file
from excursions import HIGH, corrected, excursions

KELVIN = 273.15
ACTIVATION = 10_000
WARM_BUDGET = 60
LONGEST_GAP = timedelta(minutes=30)


def mean_kinetic(temperatures):
    return ACTIVATION / -log(fmean(exp(-ACTIVATION / (celsius + KELVIN)) for celsius in temperatures)) - KELVIN


def decide(shipment, loggers):
    packed, received = (datetime.fromisoformat(shipment[name]) for name in ("packed", "received"))
    measured = [each for each in loggers.get(shipment["device"], []) if packed <= each[0] <= received]
    if not measured:
        return "quarantine", "", ""
    times, temperatures = zip(*measured, strict=True)
    warm = sum(minutes for kind, _, minutes, _ in excursions(measured) if kind == "warm")
    mkt = mean_kinetic(temperatures)
    if min(temperatures) < 0 or warm > WARM_BUDGET or mkt > HIGH:
        verdict = "reject"
    elif any(later - earlier > LONGEST_GAP for earlier, later in pairwise([packed, *times, received])):
        verdict = "quarantine"
    else:
        verdict = "release"
    return verdict, f"{warm:g}", f"{mkt:.2f}"


if __name__ == "__main__":
    loggers = corrected(read_file(sys.argv[1]), read_csv(sys.argv[2]))
    rows = [(shipment["shipment"], *decide(shipment, loggers)) for shipment in read_csv(sys.argv[3])]
    print_csv(["shipment", "verdict", "warm_minutes", "mkt"], rows)
