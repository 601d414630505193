"""Hidden cases for release.py. The shipment travels for four hours, which is 49 readings."""

from rig import PROBE_OPEN, expect, expect_refusal, main, run, series, table

CALIBRATION = (
    "device,gain,offset,status\nTL4-0001,1.0000,0.0000,pass\nTL4-0002,1.0000,-0.7500,pass\nTL4-0003,1,0,fail\n"
)


def manifest(*devices):
    lines = [f"S{9 - n},TL4-{id:04X},2026-03-01T00:00:00Z,2026-03-01T04:00:00Z\n" for n, id in enumerate(devices)]
    return "shipment,device,packed,received\n" + "".join(lines)


def trip(*middle):
    return [5, *middle, *[5] * (48 - len(middle))]


def decided(values, device=1):
    (row,) = table(run("release.py", series(device, values), CALIBRATION, manifest(device)))
    return row


def mean_kinetic():
    expect(round(float(decided(trip(15, 15, 15, 15))["mkt"]), 1), 6.4)


def warm_total():
    expect(float(decided(trip(9, 9, 5, 1, 5, 9))["warm_minutes"]), 15)


def warm_budget():
    expect([decided(trip(*[9] * count))["verdict"] for count in (12, 13)], ["release", "reject"])


def short_and_hot():
    expect(decided(trip(*[25] * 6))["verdict"], "reject")


def frozen():
    expect([decided(trip(lowest))["verdict"] for lowest in (0, -0.25)], ["release", "reject"])


def corrected_first():
    expect(decided(trip(0.5), device=2)["verdict"], "reject")


def unplugged():
    expect([decided(trip(*[PROBE_OPEN] * count))["verdict"] for count in (5, 6)], ["release", "quarantine"])


def stops_early():
    expect(decided([5] * 41)["verdict"], "quarantine")


def reject_comes_first():
    expect(decided([5, -2, 5])["verdict"], "reject")


def on_the_shelf():
    expect(decided([*trip(), *[22] * 20])["verdict"], "release")


def not_passed():
    row = decided(trip(), device=3)
    expect((row["verdict"], row["warm_minutes"], row["mkt"]), ("quarantine", "", ""))


def every_shipment():
    rows = table(run("release.py", series(1, trip()), CALIBRATION, manifest(2, 1)))
    expect([(row["shipment"], row["verdict"]) for row in rows], [("S9", "quarantine"), ("S8", "release")])


def missing_file():
    expect_refusal(run("release.py", b"", CALIBRATION, None))


main(globals())
