"""The figures as Markdown tables, and the targets that they miss."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from benchmarks.timing import Cost, Timing

MOST_MB = 500
MOST_GROWTH = 1.2
"""Ten times the work may cost twelve times the time."""


def tables(timings: Sequence[Timing]) -> str:
    """Jobs beside their peers, against fixed targets, by size, and the rest."""
    peers = [each for each in timings if each.peer_name]
    fixed = [each for each in timings if each.most_seconds is not None]
    plain = [each for each in timings if each.size is None and each not in peers + fixed]
    sizes = sorted({each.size for each in timings} - {None}, key=lambda size: (isinstance(size, str), size))
    parts = {
        "Beside the peers": _table(
            ["Job", "Ours", "Peer", "Ratio", "Target"],
            [[name(t), cost(t.ours), f"{t.peer_name}: {cost(t.peer)}", _ratio(t), _target(t)] for t in peers],
        ),
        "Against fixed targets": _table(
            ["Job", "Ours", "Target"], [[name(t), cost(t.ours), _target(t)] for t in fixed]
        ),
        "By size": _table(
            ["Job", *map(_size, sizes)],
            [[job, *(cost(row[size]) if size in row else "" for size in sizes)] for job, row in _by_size(timings)],
        ),
        "Other jobs": _table(["Job", "Ours"], [[t.job, cost(t.ours)] for t in plain]),
    }
    return "\n".join(f"## {title}\n\n{table}" for title, table in parts.items() if table)


def misses(timings: Sequence[Timing]) -> Iterator[str]:
    """Each target, limit on memory and limit on growth that does not hold."""
    for each in timings:
        if each.met is False:
            against = f", {_ratio(each)} of {each.peer_name}" if each.peer else ""
            yield f"{name(each)}: {cost(each.ours)}{against}; the target is {_limit(each)}"
        if not each.calls_model and (each.ours.peak_mb or 0) > MOST_MB:
            yield f"{name(each)}: {cost(each.ours)}; the limit is {MOST_MB} MB"
    for job, row in _by_size(timings):
        for small, large in pairwise(sorted(size for size in row if isinstance(size, int))):
            if (growth := row[large].seconds / row[small].seconds) > MOST_GROWTH * large / small:
                yield f"{job}: {growth:.1f} times the time from {small:,} to {_size(large)}"


def name(timing: Timing) -> str:
    return timing.job if timing.size is None else f"{timing.job}, {_size(timing.size)}"


def cost(cost: Cost | None) -> str:
    if cost is None:
        return "not installed"
    value = cost.seconds
    time = f"{value * 1000:.0f} ms" if value < 0.1 else f"{value:.2f} s" if value < 10 else f"{value:.1f} s"
    return f"{time}, {cost.peak_mb:.0f} MB" if cost.peak_mb else time


def _by_size(timings: Sequence[Timing]) -> Iterable[tuple[str, dict[int | str, Cost]]]:
    rows: dict[str, dict[int | str, Cost]] = {}
    for each in timings:
        if each.size is not None:
            rows.setdefault(each.job, {})[each.size] = each.ours
    return rows.items()


def _size(size: int | str) -> str:
    return size if isinstance(size, str) else f"{size:,} ladder{'s' * (size > 1)}"


def _ratio(timing: Timing) -> str:
    return f"{timing.ours.seconds / timing.peer.seconds:.2f}" if timing.peer else ""


def _limit(timing: Timing) -> str:
    if timing.most_ratio is not None:
        return f"{timing.most_ratio:.2g}"
    return "" if timing.most_seconds is None else f"{timing.most_seconds:.3g} s"


def _target(timing: Timing) -> str:
    return _limit(timing) + ", **missed**" * (timing.met is False)


def _table(head: list[str], rows: list[list[str]]) -> str:
    lines = [f"| {' | '.join(row)} |\n" for row in (head, *rows)]
    return "".join([lines[0], "|---" * len(head) + "|\n", *lines[1:]]) if rows else ""
