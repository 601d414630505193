"""The `feature` check: a workbook has a PivotTable, conditional formatting, a drop-down list or the like."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from studio.base.language import t
from studio.evidence.addresses import parse_cells
from studio.evidence.document import SavedForm, Spot
from studio.evidence.errors import Ambiguous, Unsupported
from studio.evidence.formats.known import format_of
from studio.evidence.formats.workbooks.features import FeatureKind, SheetFeature, features_of
from studio.evidence.locators.scope import scope_of
from studio.grade.checks.context import CheckContext, CheckResult, Damage
from studio.ladder.choices import FEATURE_NAMES, named_among


def feature(context: CheckContext) -> CheckResult:
    """One of that kind is on a sheet in view or, if the evidence is a column or a value, lies over some of it."""
    document, locator = context.document, context.locator
    kind = FeatureKind[named_among(FEATURE_NAMES, "".join(context.criterion.expected)).upper()]
    scope, features = scope_of(document, locator), features_of(document)
    if document.kind == "workbook" and format_of(document.name).formulas != "calculable":
        raise Unsupported(t("Code cannot tell whether {name} has {feature}.", name=document.name, feature=t(kind)))
    sheets = [sheet.name for sheet in scope.sheets if not sheet.hidden]
    there, place = [each for each in features or () if each.kind is kind and each.sheet in sheets], scope.place
    if locator.column or locator.label or locator.cell:
        found = context.find(locator)
        spots = [value.spot for each in (found, *found.rivals) for value in each.values if value.spot]
        on_its_sheets = [each for each in there if each.sheet in {spot.sheet for spot in spots}]
        there, place = [each for each in on_its_sheets if _lies_over(each, spots)], found.place
        if not there and any(not each.cells for each in on_its_sheets):
            raise Ambiguous(t("Code cannot tell whether {name} has {feature}.", name=place, feature=t(kind)))
    else:
        context.note([place])
    if not there:
        return CheckResult(False, t("{place} has no {feature}.", place=place, feature=t(kind)))
    where = " ".join(filter(None, [str(Spot(document.name, there[0].sheet)), there[0].cells]))
    return CheckResult(True, t("Found {feature}: {place}.", feature=t(kind), place=where))


def _lies_over(feature: SheetFeature, spots: list[Spot]) -> bool:
    for area in filter(None, map(parse_cells, feature.cells.split())):
        within = [
            spot for spot in spots if spot.sheet == feature.sheet and area.left <= (spot.column or 0) <= area.right
        ]
        # A filter that is set on the header alone takes in the rows under it.
        bottom = float("inf") if feature.kind is FeatureKind.FILTER else area.bottom
        if any(area.top <= (spot.row or 0) <= bottom for spot in within):
            return True
    return False


def with_cells_only(context: CheckContext, read: Sequence[Spot]) -> Iterator[Damage]:
    """The damage that fails `feature`."""
    document = context.document
    yield Damage(t("its cells copied to a new workbook"), document.name, replace(document, form=SavedForm()))
