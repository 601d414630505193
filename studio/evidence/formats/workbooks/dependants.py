"""Which formulas depend on which cells, so that a doubt about one result spreads no further than it must."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from studio.evidence.addresses import CellArea
from studio.evidence.formats.workbooks.bare import BareWorkbook
from studio.evidence.formats.workbooks.references import areas_read
from studio.evidence.formats.workbooks.values import Address

_Area = tuple[str, CellArea]
_Band = tuple[str, int, int]
"""A sheet, a power of two, and which run of that many rows is meant."""


class Dependants:
    """A workbook's formulas by what they read. Nothing is worked out until a cell is asked about."""

    def __init__(self, book: BareWorkbook) -> None:
        self._book = book

    def spread(self, cells: Iterable[Address]) -> set[Address]:
        """Some cells, and every formula that reads one of them, however indirectly."""
        reached = set(cells)
        pending, used = list(reached), set[_Area]()
        while pending:
            for area in self._holding(pending.pop()):
                if area not in used:
                    used.add(area)
                    pending += [reader for reader in self._readers[area] if reader not in reached]
                    reached.update(self._readers[area])
        return reached

    def _holding(self, cell: Address) -> Iterator[_Area]:
        sheet, row, column = cell[0].casefold(), cell[1], cell[2]
        if (alone := (sheet, CellArea(row, column, row, column))) in self._readers:
            yield alone
        for power in self._powers:
            for area in self._bands.get((sheet, power, row >> power), ()):
                if area[1].left <= column <= area[1].right:
                    yield area

    @cached_property
    def _readers(self) -> dict[_Area, list[Address]]:
        readers: dict[_Area, list[Address]] = {}
        sheets = list(self._book.hidden_rows)
        for at, (text, array) in self._book.formulas.items():
            # The cells of an array stand or fall together, so each reads the whole and the first reads for all.
            if array:
                readers.setdefault((at[0].casefold(), array), []).append(at)
            if not array or at[1:] == array[:2]:
                for area in areas_read(text, at[0], sheets):
                    readers.setdefault(area, []).append(at)
        return readers

    @cached_property
    def _bands(self) -> dict[_Band, list[_Area]]:
        """Each range under the few bands that make up its rows, so that finding a cell's ranges scans no others."""
        bands: dict[_Band, list[_Area]] = {}
        for area in self._readers:
            sheet, (top, left, bottom, right) = area
            if (top, left) == (bottom, right):
                continue
            while top <= bottom:
                power = (bottom - top + 1).bit_length() - 1
                if top:
                    power = min(power, (top & -top).bit_length() - 1)
                bands.setdefault((sheet, power, top >> power), []).append(area)
                top += 1 << power
        return bands

    @cached_property
    def _powers(self) -> set[int]:
        return {power for _, power, _ in self._bands}
