"""The benchmark reports what misses a target. Nothing is timed here."""

from benchmarks.tables import misses, tables
from benchmarks.timing import HEAVY, Cost, Timing


def test_ratios_times_memory_and_growth_are_each_held_to_their_limit():
    def timings(over):
        return [
            Timing("lint", Cost(1 * over), "peer", Cost(2), most_ratio=0.5),
            Timing("status", Cost(2 * over), most_seconds=2),
            Timing("submit", Cost(1, peak_mb=500 * over), size=HEAVY),
            Timing("audit", Cost(1, peak_mb=900), calls_model=True),
            Timing("check", Cost(1), size=120),
            Timing("check", Cost(12 * over), size=1200),
        ]

    assert list(misses(timings(1))) == []
    assert [line.partition(":")[0] for line in misses(timings(1.01))] == ["lint", "status", "submit, 2 GB", "check"]
    assert "| check | 1.00 s | 12.0 s |  |" in tables(timings(1))
