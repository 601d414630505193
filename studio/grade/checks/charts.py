"""The `chart` check: a reader finds a chart of some kind there, with something plotted in it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from studio.base.language import t
from studio.base.text import one_of, with_commas
from studio.evidence.charts import Chart
from studio.evidence.document import Spot
from studio.evidence.errors import NeedsEyes
from studio.evidence.formats.known import format_of
from studio.evidence.locators.scope import SearchScope, scope_of
from studio.evidence.values.normal import best_closeness
from studio.grade.checks.context import CheckContext, CheckResult, Damage
from studio.ladder.choices import chart_kinds
from studio.ladder.model import listed


def chart(context: CheckContext) -> CheckResult:
    """One chart is of a kind that is expected, and plots every series that `columns` names."""
    criterion, document = context.criterion, context.document
    scope = scope_of(document, context.locator)
    names = [*listed(criterion.expected), *(name for other in criterion.also for name in listed(other))]
    kinds = {kind for name in names for kind in chart_kinds(name)}
    there = [each for each in document.charts if not each.hidden and _is_within(each, scope)]
    drawn = [each for each in there if any(any(series.values) or series.source for series in each.series)]
    of_kind = [each for each in drawn if "any" in kinds or kinds.intersection(each.kinds)]
    wanted = [listed(each) for each in criterion.columns or ()]
    for each in of_kind:
        if not _unplotted(each, wanted):
            return CheckResult(
                True, t("{place} has a chart ({kind}).", place=scope.place, kind=with_commas(each.kinds))
            )
    if any(not series.name for each in of_kind for series in each.series):
        raise NeedsEyes(t("{place} has such a chart, but its series have no names.", place=scope.place))
    if document.pictures or format_of(document.name).formulas == "unreadable":
        raise NeedsEyes(t("{name} may show the chart as a picture, which code cannot read.", name=document.name))
    if of_kind:
        lacking = with_commas(f"'{name}'" for name in _unplotted(of_kind[0], wanted))
        return CheckResult(False, t("The chart in {place} does not plot {names}.", place=scope.place, names=lacking))
    if drawn:
        found = with_commas(dict.fromkeys(kind for each in drawn for kind in each.kinds))
        reason = t(
            "{place} has a chart ({kind}); expected {wanted}.", place=scope.place, kind=found, wanted=one_of(names)
        )
        return CheckResult(False, reason)
    return CheckResult(
        False, t("The chart in {place} is empty." if there else "{place} has no chart.", place=scope.place)
    )


def _is_within(chart: Chart, scope: SearchScope) -> bool:
    if scope.place == Spot(scope.document.name):
        return True
    return chart.section in scope.sections or chart.sheet in [sheet.name for sheet in scope.sheets]


def _unplotted(chart: Chart, wanted: list[list[str]]) -> list[str]:
    # A chart of one series often has the series' name as its title, or on its axis, and no legend.
    shown = [series.name for series in chart.series]
    if len(chart.series) == 1 and not shown[0]:
        shown += [chart.title, *(title for _, title in chart.axes)]
    return [names[0] for names in wanted if not any(best_closeness(names, each) for each in shown)]


def without_charts(context: CheckContext, read: Sequence[Spot]) -> Iterator[Damage]:
    """The damage that fails `chart`."""
    document = context.document
    yield Damage(t("its charts taken out"), document.name, replace(document, charts=(), pictures=()))
