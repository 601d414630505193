"""A configuration's figures, and the differences between two: what counts as independent is decided here."""

import math
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from typing import NamedTuple

from studio.report.sources.results import Config, Facts, Result
from studio.report.stats.intervals import bound, student_t

Metric = Callable[[Facts, Result], tuple[float, float, float]]
"""One climb's weight, which is 0 if it does not count, its value, and the most that the value can become."""
Observation = tuple[Hashable, float, float, float, float]
"""A cluster, a weight, a value, and the least and the most that the value can become once all is graded."""


class Figure(NamedTuple):
    """A share from 0 to 1, or a difference of two, with all that is needed to judge it."""

    value: float
    least: float
    most: float
    """With `least`, the bounds that ungraded levels put on the value."""
    stderr: float | None
    """Clustered. None with a single cluster."""
    low: float
    high: float
    """With `low`, the 95% interval."""
    ladders: int
    repeats: tuple[int, int]
    """The fewest and the most that a ladder has."""
    approximate: bool = False
    """Whether it treats the ladders of a stream as independent, for want of a second stream."""

    @property
    def within_noise(self) -> bool:
        """For a difference: whether its interval includes zero."""
        return self.low <= 0 <= self.high


def estimate(
    observations: Iterable[Observation], ladders: int, configs: Sequence[Config], *, differences: bool = False
) -> Figure:
    """The mean of scores from 0 to 1, or of their differences. The interval covers any outcome of the open verdicts."""
    sums: dict[Hashable, tuple[float, float, float, float]] = {}
    for cluster, weight, value, least, most in observations:
        row = sums.get(cluster, (0, 0, 0, 0))
        sums[cluster] = row[0] + weight, row[1] + weight * value, row[2] + weight * least, row[3] + weight * most
    weights, values, lows, highs = zip(*sums.values(), strict=True)
    total, size = sum(weights), len(weights)
    mean, lowest, highest = (math.fsum(column) / total for column in (values, lows, highs))
    squares = sum([(value - weight * mean) ** 2 for weight, value in zip(weights, values, strict=True)])
    stderr = math.sqrt(squares * size / (size - 1)) / total if size > 1 else None
    worst, best = 0.0, 1.0
    if differences:
        # Supposing a complete reversal would call a dozen ladders, each won by two levels, a matter of luck.
        largest = max([max(-low, high) / weight for weight, _, low, high in sums.values()])
        best = min(1.0, max(largest, 0.5, 5 / size)) if largest else 1.0
        worst = -best
    low = max(-1.0 if differences else 0.0, min(lowest, bound(weights, lows, worst)))
    high = min(1.0, max(highest, bound(weights, highs, best)))
    repeats = min(config.repeats[0] for config in configs), max(config.repeats[1] for config in configs)
    streamed = any(config.setup.memory == "stream" and len(config.results) > 1 for config in configs)
    return Figure(mean, lowest, highest, stderr, low, high, ladders, repeats, streamed)


def completion(facts: Facts, result: Result) -> tuple[float, float, float]:
    """Levels cleared over all levels."""
    return facts.levels, result.cleared / facts.levels, result.most / facts.levels


def clearing(nth: int) -> Metric:
    """Whether the first `nth` levels were all passed, on ladders that have so many."""
    return lambda facts, result: (facts.levels >= nth, result.cleared >= nth, result.most >= nth)


def advancing(nth: int) -> Metric:
    """Whether the `nth` level was passed, by climbs that reached it."""
    return lambda facts, result: (
        nth <= min(facts.levels, result.cleared + 1),
        result.cleared >= nth,
        result.most >= nth,
    )


def reusing(kind: str) -> Metric:
    """The share passed of the levels that were reached and that declare a kind of reuse."""

    def metric(facts: Facts, result: Result) -> tuple[float, float, float]:
        reached = [nth for nth, kinds in enumerate(facts.reuses[: result.cleared + 1], 1) if kind in kinds]
        if not reached:
            return 0, 0, 0
        passed, open_ = (sum(nth <= upto for nth in reached) for upto in (result.cleared, result.most))
        return len(reached), passed / len(reached), open_ / len(reached)

    return metric


def measure(config: Config, metric: Metric, ladders: Collection[str] | None = None) -> Figure | None:
    """A metric's mean over some ladders or all, each counting the same however many repeats it has."""
    climbs = _climbs(config, metric, config.results if ladders is None else ladders)
    if not climbs:
        return None
    # One ladder can say nothing of others, so its interval is for that ladder, over its repeats.
    alone = len(config.results) == 1
    observations = [
        (repeat if alone else config.facts[ladder].group, weight, value, value, most)
        for ladder, repeat, weight, value, most in climbs
    ]
    figure = estimate(observations, len({climb[0] for climb in climbs}), [config])
    if alone or config.setup.memory != "stream":
        return figure
    return _widened(figure, [_between_streams(config, climbs)], floor=0.0)


def difference(pairs: Sequence[tuple[Config, Config]], metric: Metric = completion) -> Figure | None:
    """By how much the first of each pair beats the second, ladder by ladder, on the ladders that both were given."""
    shared = [shared_ladders(first, second) for first, second in pairs]
    observations = []
    for (first, second), ladders in zip(pairs, shared, strict=True):
        ours, theirs = _means(first, metric, ladders), _means(second, metric, ladders)
        for ladder, (weight, value, most) in ours.items():
            _, other, other_most = theirs[ladder]
            observations.append((first.facts[ladder].group, weight, value - other, value - other_most, most - other))
    if not observations:
        return None
    configs = [config for pair in pairs for config in pair]
    figure = estimate(observations, len(set().union(*shared)), configs, differences=True)
    if len(pairs) == 1 and all(len(config.results) == 1 for config in configs):
        return _unpaired(figure, measure(configs[0], metric), measure(configs[1], metric))
    streams = [
        _between_streams(config, _climbs(config, metric, ladders))
        for pair, ladders in zip(pairs, shared, strict=True)
        for config in pair
        if config.setup.memory == "stream" and ladders
    ]
    return _widened(figure, streams, floor=-1.0, share=1 / len(pairs)) if streams else figure


def shared_ladders(first: Config, second: Config) -> list[str]:
    """The ladders that both were given in the same version."""
    return [
        ladder
        for ladder, facts in first.facts.items()
        if (other := second.facts.get(ladder)) and (other.version, other.levels) == (facts.version, facts.levels)
    ]


_Climbs = list[tuple[str, int, float, float, float]]


def _climbs(config: Config, metric: Metric, ladders: Collection[str]) -> _Climbs:
    climbs = []
    for ladder in ladders:
        facts, results = config.facts[ladder], config.results[ladder]
        for result in results:
            weight, value, most = metric(facts, result)
            if weight:
                climbs.append((ladder, result.repeat, weight / len(results), value, most))
    return climbs


def _means(config: Config, metric: Metric, ladders: Collection[str]) -> dict[str, tuple[float, float, float]]:
    sums: dict[str, tuple[float, float, float]] = {}
    for ladder, _, weight, value, most in _climbs(config, metric, ladders):
        before = sums.get(ladder, (0, 0, 0))
        sums[ladder] = before[0] + weight, before[1] + weight * value, before[2] + weight * most
    return {ladder: (weight, value / weight, most / weight) for ladder, (weight, value, most) in sums.items()}


def _between_streams(config: Config, climbs: _Climbs) -> tuple[float | None, int]:
    """The standard error with whole streams as clusters, and how many there are."""
    observations = [(repeat, weight, value, value, most) for _, repeat, weight, value, most in climbs]
    streams = len({repeat for repeat, *_ in observations})
    return estimate(observations, 0, [config]).stderr if streams else None, streams


def _widened(figure: Figure, streams: list[tuple[float | None, int]], floor: float, share: float = 1.0) -> Figure:
    """Add what whole streams differ by to what ladders differ by. With a single stream, that cannot be known."""
    known = [(stderr, clusters) for stderr, clusters in streams if stderr is not None]
    if not known:
        return figure
    drift = share * math.hypot(*(stderr * student_t(clusters - 1) for stderr, clusters in known))
    stderr = share * math.hypot(*(stderr for stderr, _ in known))
    return figure._replace(
        stderr=math.hypot(stderr, figure.stderr or 0) if floor else stderr,
        low=max(floor, figure.least - math.hypot(figure.least - figure.low, drift)),
        high=min(1.0, figure.most + math.hypot(figure.high - figure.most, drift)),
        approximate=len(known) < len(streams),
    )


def _unpaired(figure: Figure, first: Figure | None, second: Figure | None) -> Figure:
    """On one ladder the repeats are the clusters, and they are not paired: Newcombe's way of joining two intervals."""
    assert first and second
    known = first.stderr is not None and second.stderr is not None
    return figure._replace(
        stderr=math.hypot(first.stderr or 0, second.stderr or 0) if known else None,
        low=max(-1.0, figure.least - math.hypot(first.value - first.low, second.high - second.most)),
        high=min(1.0, figure.most + math.hypot(first.high - first.most, second.value - second.low)),
    )
