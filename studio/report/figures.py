"""A configuration's figures, and the differences between two: what counts as independent is decided here."""

import math
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from studio.report.intervals import Estimate, estimate, student_t
from studio.report.results import Config, Facts, Result

Metric = Callable[[Facts, Result], tuple[float, float, float]]
"""One climb's weight, which is 0 if it does not count, its value, and the most that the value can become."""


class Figure(NamedTuple):
    """A share from 0 to 1, or a difference of two, with all that is needed to judge it."""

    value: float
    least: float
    most: float
    """With `least`, the bounds that ungraded levels put on the value."""
    stderr: float | None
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
    counted = {ladder for ladder, *_ in climbs}
    # One ladder can say nothing of others, so its interval is for that ladder, over its repeats.
    alone = len(config.results) == 1
    found = estimate(
        [
            (repeat if alone else config.facts[ladder].group, weight, value, value, most)
            for ladder, repeat, weight, value, most in climbs
        ]
    )
    assert found
    figure = figure_of(found, counted, [config])
    if alone or config.setup.memory != "stream":
        return figure
    return _widened(figure, [_streams(climbs)], floor=0.0)


def difference(pairs: Sequence[tuple[Config, Config]], metric: Metric = completion) -> Figure | None:
    """By how much the first of each pair beats the second, ladder by ladder, on the ladders that both were given."""
    shared = [shared_ladders(first, second) for first, second in pairs]
    observations = []
    for (first, second), ladders in zip(pairs, shared, strict=True):
        ours, theirs = _means(first, metric, ladders), _means(second, metric, ladders)
        for ladder, (weight, value, most) in ours.items():
            _, other, other_most = theirs[ladder]
            observations.append((first.facts[ladder].group, weight, value - other, value - other_most, most - other))
    if not (found := estimate(observations, differences=True)):
        return None
    configs = [config for pair in pairs for config in pair]
    figure = figure_of(found, set().union(*shared), configs)
    if len(pairs) == 1 and all(len(config.results) == 1 for config in configs):
        return _unpaired(figure, measure(configs[0], metric), measure(configs[1], metric))
    streams = [
        _streams(_climbs(config, metric, ladders))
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


def figure_of(found: Estimate, ladders: Collection[str], configs: Sequence[Config]) -> Figure:
    """An estimate with the counts that it rests on. It is approximate if they include a stream."""
    repeats = min(config.repeats[0] for config in configs), max(config.repeats[1] for config in configs)
    streamed = any(config.setup.memory == "stream" and len(config.results) > 1 for config in configs)
    return Figure(*found[:6], len(ladders), repeats, streamed)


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


def _streams(climbs: _Climbs) -> Estimate | None:
    return estimate([(repeat, weight, value, value, most) for _, repeat, weight, value, most in climbs])


def _widened(figure: Figure, streams: list[Estimate | None], floor: float, share: float = 1.0) -> Figure:
    """Add what whole streams differ by to what ladders differ by. With a single stream, that cannot be known."""
    known = [(each.stderr, each.clusters) for each in streams if each and each.stderr is not None]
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
