"""Finding the value that goes with a label in a grid."""

import re
from collections.abc import Iterator
from itertools import takewhile

from studio.base.language import later, t
from studio.evidence.document import BLANK, Cell, Document, Sheet, Spot
from studio.evidence.errors import Ambiguous
from studio.evidence.layout.groups import subtotal_under
from studio.evidence.layout.headings import could_head, header_cells, headings_over, merged_area
from studio.evidence.layout.records import Cells, are_words, filled_row, is_quantity, says_no_value
from studio.evidence.layout.tables import Names, ends_in_colon, is_cut_short, rows_naming
from studio.evidence.locators.labels import MOST_HITS, LabelHit, LabelRun, Placement, Want, fits, in_lines, line_keys
from studio.evidence.values.names import NameFit, best_fit
from studio.evidence.values.normal import name_key, normal, squeezed, without_separators
from studio.evidence.values.numbers import CURRENCY, power_in
from studio.evidence.values.reading import Value

_MOST_IN_A_ROW = 100
_ROWS_UP_TO_A_HEADER = 200
_CUT_SHORT = later("its row has more fields than those beside it, so a comma may have cut it short")
_LABEL_AND_VALUE = re.compile(r"[^:：\d]{1,40}(?:[:：]\s*$|: |：)")
_REFERENCES = frozenset({"note", "notes", "ref", "reference", "lineno", "附注", "注释", "行次"})
"""Headers of the column that financial statements put between a line's name and its amount."""
_UNITS = frozenset({*CURRENCY, ":", "=", "%", "万元", "亿元", "thousand", "thousands", "million", "millions"})


def in_sheet(
    document: Document, sheet: Sheet, names: Names, want: Want, *, whole_row: bool = False
) -> Iterator[LabelHit]:
    """The values beside or below a label, or after it in the same cell. `whole_row` is for picking by header."""
    run_start, previous, keys = 0, 0, line_keys(names)
    for r in rows_naming(sheet, names, nearly=True):
        # A blank row or a title begins another run.
        if any(len(filled_row(sheet, between)) < min(2, sheet.width) for between in range(previous + 1, r)):
            run_start = r
        previous = r
        cells = filled_row(sheet, r)
        labels = {c: fit for c, cell in cells.items() if (fit := best_fit(names, cell.text))}
        if len(labels) > _MOST_IN_A_ROW:
            message = later("{place} has '{label}' more than {n} times.")
            raise Ambiguous(t(message, place=Spot(document.name, sheet.name, r), label=names[0], n=_MOST_IN_A_ROW))
        for c, cell in cells.items():
            if c in labels:
                label = _Label(document, sheet, r, c, labels[c], (sheet.name, run_start, c))
                yield from label.across_and_down() if whole_row else label.hits(want)
            may_hold_its_value = labels.get(c, NameFit.NONE) < NameFit.NEAR and cell.value is None and not whole_row
            if may_hold_its_value and any(key in without_separators(cell.text) for key in keys):
                whole = Value(cell, sheet.spot(document.name, r, c), document)
                is_prose = (
                    document.layouts and len(cells) == 1 == len(filled_row(sheet, r + 1)) and cell.text.count(" ") > 5
                )
                runs_on = sheet.cell(r + 1, c).text if is_prose else ""
                yield from in_lines(cell.text.splitlines(), whole, names, want, (run_start, c), runs_on)


class _Label:
    """A cell that answers to the label."""

    def __init__(self, document: Document, sheet: Sheet, row: int, column: int, fit: NameFit, run: LabelRun) -> None:
        self.document, self.sheet, self.row, self.column, self.fit, self.run = document, sheet, row, column, fit, run
        self.cells = filled_row(sheet, row)
        # A group's heading names the subtotal that has no name of its own.
        if (subtotal := subtotal_under(sheet, row, column)) is not None:
            figures = {c: cell for c, cell in filled_row(sheet, subtotal).items() if is_quantity(cell)}
            self.row, self.cells = subtotal, self.cells | figures
        self.under = _row_under(sheet, self.row, column, self.cells)
        # On a page, a line of the block beside it may come between a label and its value.
        if document.layouts and min(filled_row(sheet, self.under), default=0) > max(self.cells):
            self.under += 1

    def hits(self, want: Want) -> list[LabelHit]:
        """In turn: the figures to its right, what is below it, what is to its left, whatever is right, or nothing."""
        sheet, row, column, cells, under = self.sheet, self.row, self.column, self.cells, self.under
        right = _column_to_the_right(sheet, row, column, cells, want)
        below, row_below = sheet.cell(under, column), filled_row(sheet, under)
        in_a_header = _is_header(sheet, row, column, cells, row_below)
        # In a list of labels, the next label is not the value of one that was left blank.
        below_has_own_value = not is_quantity(below) and any(c > column and c not in cells for c in row_below)
        below_fits = fits(below, want) and not below_has_own_value and not ends_in_colon(below)
        # Where any words will do, the next header or the next label must not be taken for the value.
        right_is_a_label = right is not None and below_fits and _LABEL_AND_VALUE.match(cells[right].text) is not None
        right_may_be_a_header = (in_a_header or right_is_a_label) and want == "any"

        if right is not None and ends_in_colon(cells[right]) and not below_fits:
            return [self._blank()]
        if right is not None and self._heads_figures(right):
            return [self._blank()]
        if right is not None and _stands_for_a_value(cells, right, want) and not right_may_be_a_header:
            may_run_down = below_fits and are_words(row_below) and under == len(sheet.rows) - 1
            # A word in the middle of a record is less likely to be a label than one that opens its row.
            placement = Placement.LIKELY if column - 1 in cells else Placement.SURE
            first, *others = (self._hit(row, c, placement, want, at) for at, c in enumerate(_figures(cells, right)))
            if may_run_down:
                first = first._replace(otherwise=self._value(under, column, want))
            elif below_fits and want == "any" and are_words(cells):
                others.append(self._hit(under, column, Placement.LIKELY, want)._replace(lesser=True))
            return [first, *others]
        if below_fits and (right is None or right in row_below or right_is_a_label or self._is_far(right, want)):
            rows = list(takewhile(lambda r: is_quantity(sheet.cell(r, column)), range(under, under + MOST_HITS + 1)))
            if len(rows) >= (2 if in_a_header else 3):
                # It heads a column, and any of its values may be the one that is meant.
                return [self._hit(r, column, Placement.DOUBTFUL, want, at) for at, r in enumerate(rows)]
            opens_its_row = column == min(cells) and not sheet.headed
            beside = self._value(row, right, want) if right is not None and opens_its_row else None
            return [self._hit(under, column, Placement.LIKELY, want)._replace(otherwise=beside)]
        if list(cells) == [column - 1, column] and is_quantity(cells[column - 1]) and want != "any":
            # Two columns that were swapped.
            return [self._hit(row, column - 1, Placement.DOUBTFUL, want)]
        if right is not None and not in_a_header:
            return [self._hit(row, right, Placement.DOUBTFUL, want)]
        return [self._blank()]

    def across_and_down(self) -> list[LabelHit]:
        """Each cell to its right, blank or not; and each below it, for a table whose periods run down the side."""
        sheet, row, column = self.sheet, self.row, self.column
        across = [(row, c) for c in range(column + 1, min(sheet.width, column + 1 + MOST_HITS))]
        across = [(r, c) for r, c in across if c not in self.cells or not _is_sign_before(self.cells, c)]
        placement = Placement.SURE if any(c in self.cells for _, c in across) else Placement.BLANK
        hits = [self._hit(r, c, placement, "number", at) for at, (r, c) in enumerate(across)]
        if column in header_cells(sheet, row):
            rows = takewhile(lambda r: filled_row(sheet, r), range(self.under, self.under + MOST_HITS))
            hits += [self._hit(r, column, Placement.LIKELY, "number", at) for at, r in enumerate(rows)]
        return hits

    def _is_far(self, right: int, want: Want) -> bool:
        """On a page, the words beside a label may be another block's."""
        beside = self.cells[right]
        return bool(self.document.layouts) and not fits(beside, want) and not says_no_value(beside)

    def _heads_figures(self, right: int) -> bool:
        """'Revenue | 2024 | 2025' is a row of headers, if its years stand over figures that are none."""
        headers, below = header_cells(self.sheet, self.row), filled_row(self.sheet, self.under)
        years = [c for c in headers if c >= right and is_quantity(self.cells[c])]
        return len(years) > 1 and all(c in below and not could_head(below[c]) for c in years)

    def _blank(self) -> LabelHit:
        hit = self._hit(self.row, self.column + 1, Placement.BLANK, "any")
        return hit._replace(value=hit.value._replace(cell=BLANK))

    def _hit(self, row: int, column: int, placement: Placement, want: Want, position: int = 0) -> LabelHit:
        own = Value(self.cells[self.column], self.sheet.spot(self.document.name, self.row, self.column), self.document)
        run = (*self.run, row) if placement is Placement.DOUBTFUL and row > self.row else (*self.run, position)
        return LabelHit(self._value(row, column, want), self.fit, placement, run, label=(own, position))

    def _value(self, row: int, column: int, want: Want) -> Value:
        sheet, beside = self.sheet, row == self.row
        spot = sheet.spot(self.document.name, row, min(column, sheet.width - 1))
        heading = _heading(self.cells, self.column, column if beside else None)
        value = Value(sheet.cell(row, column), spot, self.document, heading)
        return _with_its_row(value, sheet, row, column) if beside and want != "any" else value


def _stands_for_a_value(cells: Cells, column: int, want: Want) -> bool:
    """Whether a cell is of the kind that is wanted, or is a dash in a row of such."""
    return any(fits(cells[c], want) for c in _figures(cells, column)[:1]) or len(_figures(cells, column)) > 1


def _figures(cells: Cells, first: int) -> list[int]:
    """The columns of a figure and of those after it, as far as the next words. Words are a value on their own."""
    after = [c for c in cells if c > first and not _is_unit(cells[c])]
    if not is_quantity(cells[first]) and not says_no_value(cells[first]):
        return [first]
    columns = [first, *takewhile(lambda c: is_quantity(cells[c]) or says_no_value(cells[c]), after)]
    return columns if any(is_quantity(cells[c]) for c in columns) else [first]


def _is_sign_before(cells: Cells, column: int) -> bool:
    return _is_unit(cells[column]) and column + 1 in cells and is_quantity(cells[column + 1])


def _column_to_the_right(sheet: Sheet, row: int, column: int, cells: Cells, want: Want) -> int | None:
    """Where a value beside the label would be. A figure is not looked for in a column of references to notes."""
    right = _next_filled(cells, column, want)
    if right is None or right == max(cells) or want == "any":
        return right
    above = (sheet.cell(r, right) for r in range(max(0, row - _ROWS_UP_TO_A_HEADER), row))
    holds_references = any(name_key(cell.text[:20]) in _REFERENCES for cell in above)
    return _next_filled(cells, right, want) if holds_references else right


def _next_filled(cells: Cells, column: int, want: Want) -> int | None:
    """The next cell that is not blank, passing over a currency sign that has a cell of its own."""
    after = [c for c in cells if c > column]
    past_units = next((c for c in after if not _is_unit(cells[c])), None)
    # Where any words will do, 'USD' may itself be the value, unless a figure follows it.
    if past_units is not None and (want != "any" or is_quantity(cells[past_units])):
        return past_units
    return min(after, default=None)


def _row_under(sheet: Sheet, row: int, column: int, cells: Cells) -> int:
    """Where a value below the label would be. A lone label and a lone figure may have a blank row between them."""
    area = merged_area(sheet, row, column)
    under = (area.bottom if area else row) + 1
    if len(cells) == 1 and not filled_row(sheet, under):
        further = filled_row(sheet, under + 1)
        if list(further) == [column] and is_quantity(further[column]):
            return under + 1
    return under


def _is_unit(cell: Cell) -> bool:
    return squeezed(cell.text).strip("()") in _UNITS


def _heading(cells: Cells, label: int, value: int | None) -> str:
    """The label, with the units that have cells of their own before the value or just after it."""
    if value is None:
        return cells[label].text
    before = takewhile(lambda c: c not in cells or _is_unit(cells[c]), range(value - 1, label, -1))
    units = [f"({cells[c].text})" for c in sorted({*before, label + 1, value + 1} & cells.keys()) if _is_unit(cells[c])]
    return " ".join([cells[label].text, *units])


def _is_header(sheet: Sheet, row: int, column: int, cells: Cells, below: Cells) -> bool:
    """Whether a row is all labels, with their values in the row below."""
    if sheet.headed:
        return row == 0
    if len(cells) < 2 or not are_words(cells) or any(map(ends_in_colon, cells.values())):
        return False
    opens_a_block = len(filled_row(sheet, row - 1)) <= 1
    if not (opens_a_block and below):
        return False
    if len(cells) > 2:
        # Headers stand side by side, with no blank between them.
        return max(cells) - min(cells) == len(cells) - 1
    # Two words are a label and its value, unless the label is the second, or the first has a figure under it.
    return column == max(cells) or (min(cells) in below and is_quantity(below[min(cells)]))


def _with_its_row(value: Value, sheet: Sheet, row: int, column: int) -> Value:
    """A figure beside its label, with what its column's header and the next cell say about it."""
    cell, heading = value.cell, value.heading
    marked_as_credit = squeezed(sheet.cell(row, column + 1).text[:10]) in ("cr", "贷")
    is_on_a_page = bool(value.document and value.document.layouts)
    if not is_on_a_page and _is_wider_than_neighbours(sheet, row) and is_cut_short(sheet.rows[row], column):
        cell = cell._replace(problem=_CUT_SHORT)
    elif marked_as_credit and not cell.problem:
        cell = cell._replace(text=f"{cell.text} CR", value=None)
    remark = "({})".format(re.sub(r"[()\[\]]", " ", normal(" ".join(headings_over(sheet, row, column)[-1:])[:60])))
    if not re.search("[1-9]", remark) and power_in(remark):
        heading += f" {remark}"
    return value._replace(cell=cell, heading=heading)


def _is_wider_than_neighbours(sheet: Sheet, row: int) -> bool:
    widest = max((len(sheet.rows[r]) for r in (row - 1, row + 1) if 0 <= r < len(sheet.rows)), default=0)
    return 1 < widest < len(sheet.rows[row])
