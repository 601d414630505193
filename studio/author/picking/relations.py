"""How a labelled value follows from others, read from the author's own formula."""

from typing import Any

from studio.author.matching.index import FileIndex
from studio.author.picking.answer import expectation
from studio.author.picking.places import PickedPlace, Places
from studio.author.picking.rows import over_names
from studio.evidence.addresses import address
from studio.evidence.layout.records import filled_row, is_quantity
from studio.ladder.model import Check, Criterion, Locator


def relation_of(places: Places, place: PickedPlace) -> tuple[Locator, dict[str, Any]] | None:
    """The evidence and the other fields of a `relation` check, if all that a formula reads has a label of its own."""
    spot = place.value.spot
    if not spot or spot.sheet is None or spot.row is None or spot.column is None:
        return None
    sheet, index, rows = places.sheet(spot.sheet), FileIndex.of(places.document), list[int]()

    def name_of(row: int, column: int, is_fixed: bool) -> str:
        label = next(iter(index.around(sheet, row, column).beside), "")
        if row in rows[:1] or not label or sheet.cell(row, column).blank:
            raise LookupError
        rows.append(row)
        return f"[{' '.join(label.split()).rstrip(':：')}]"

    formula = over_names(f"{address(spot.row, spot.column)} = {place.value.cell.formula.lstrip('=+')}", name_of)
    if not formula or len(rows) < 2:
        return None
    fields: dict[str, Any] = {
        "check": Check.RELATION,
        "expected": formula,
        "decimals": expectation(place.value).get("decimals"),
    }
    if sum(map(is_quantity, filled_row(sheet, spot.row).values())) > 1:
        fields["columns"] = index.around(sheet, spot.row, spot.column).above[:1] or None
    ways = [places.locator(**scope) for scope in places.portable(places.scopes(sheet))]
    return next(((way, fields) for way in ways if places.answer.passes(Criterion(evidence=way, **fields))), None)
