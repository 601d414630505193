"""Telling a table's records from its totals, its notes and whatever comes after it."""

import re
from collections import Counter
from collections.abc import Callable
from decimal import Decimal
from importlib import import_module
from typing import NamedTuple

from studio.evidence.addresses import column_letters
from studio.evidence.document import Cell, Row, RowBatch, Sheet
from studio.evidence.values.dates import MONTH, parse_dated
from studio.evidence.values.names import are_workings
from studio.evidence.values.normal import bare_name, name_key, normal, without_separators
from studio.evidence.values.numbers import parse_amount, parse_number

_TOTALS = frozenset(
    "total totals grandtotal subtotal sum overall 合计 总计 小计 共计 总和 总额 汇总 合計 總計".split()  # noqa: SIM905
)
_TOTAL_WORD = re.compile(r"\b(?:sub-?)?totals?\b|[合总小]计", re.IGNORECASE)
_SUBTOTAL = re.compile(r"sub-? ?total|小计")
_STATISTICS: dict[str, Callable[[list[Decimal]], Decimal | int]] = {
    r"average|avg\.?|mean|平均[值数]?|均值": lambda numbers: sum(numbers) / Decimal(len(numbers)),
    "median|中位数": lambda numbers: import_module("statistics").median(numbers),
    r"max(?:imum|\.)?|highest|最[大高]值?": max,
    r"min(?:imum|\.)?|lowest|最[小低]值?": min,
    r"std\.?(?: ?dev\.?)?|st\.? ?dev\.?|standard deviation|sd|标准差": lambda it: import_module("statistics").stdev(it),
    "count|n|个数": len,
}
_STATISTIC = re.compile(rf"(?:{'|'.join(_STATISTICS)})(?: [^\W\d]+){{0,2}}(?: ?\(.*\))?:?")
_SUMS_A_COLUMN = re.compile(
    r"=\+?(?:ROUND\()?(?:SUM|SUBTOTAL|AVERAGE|MEDIAN|MAX|MIN|COUNTA?|STDEV[.SP]*)\((?:\d+, ?)?"
    r"\$?(?P<column>[A-Z]+)\$?(?P<first>\d+):\$?(?P=column)\$?(?P<last>\d+)\)[\d, ]*\)?",
    re.IGNORECASE,
)
_ALL_TOGETHER = re.compile(r"(?:all(?: [a-z]+){0,2}|combined|全部.{0,4}|所有.{1,4})[:：]?", re.IGNORECASE)
_SUMMING_WORD = re.compile(
    "total|sum|overall|average|avg|^me[ad]|^all|combined|^m[ai][xn]|est$|^s[td]|^count|^n$|[计計总均数值差]|全部|所有"
)
"""Within `without_separators`, part of every label that the patterns above know."""
_ENDS_LIKE_A_TOTAL = re.compile(r"(?:totals?|[合总小]计|average|avg|mean|平均[值数]?|均值|:|：)\W*$", re.IGNORECASE)
_NO_PART_OF_A_NAME = re.compile(r"[合总小]计|^全部|^所有|[(（].*")
_MAY_BE_A_NAME = re.compile(r"\b[A-Z][^\W_]*|[\u3400-\u9fff]+")
"""A word with a capital, or some Chinese."""
_GENERAL_WORD = re.compile(
    r"(?:sub|grand|net|gross|overall|total|combined|all|of|for|the|to|in|and"
    r"|due|paid|payable|receivable|outstanding|other|open|current|non|operating|fixed"  # kinds of amount
    rf"|annual|monthly|weekly|year|month|week|quarter|period|date|ytd|fy|[qh]\d|\d+|{MONTH}"  # periods
    r"|amount|balance|value|cost|expense|expenditure|spend|revenue|income|sale|profit|asset|liabilitie|equity|cash"
    r"|debit|credit|payment|receipt|deposit|hour|unit|item|count|adjustment|budget|actual|tax|fee|usd|eur|gbp|cny"
    r")s?|金额|数量?|全部|所有"
)
_CONTROL = re.compile(r"(?:check(?:sum)?|control|count|difference|核对|校验|差额):?")
_NOTE = re.compile(
    r"[#*]"  # the mark of a comment or a footnote
    r"|(?:notes?|sources?|prepared|reviewed|approved|generated|exported|printed|end of|page \d)\b"
    r"|备?注|说明|数据来源|来源|制表"
    r"|.*\S \S+ \S+ .*[.!]$|.*[。:]$"  # a sentence, or a lead-in
    r"|\(?\d+ (?:rows|records)"  # a program's count
)
_NO_VALUE = re.compile(r"n/?[am]|n\.[am]\.?|nan|none|null|nil|tb[dc]|unknown|pending|[-?]+|#.+|\W -|无")
_RULE = re.compile(r"[-=_ :]+|```\w*")
_UNIT = re.compile(
    r"[^\d\s]{1,4}"  # $, kg
    r"|[(\[]\D{1,20}[)\]]"  # (in thousands)
    r"|\W?'?000s?"  # $'000
)
_HALF_A_CENT = Decimal("0.0051")
_PROFILE_ROWS = 40
"""How many of the first records show what a record looks like."""
_GROUP_ROWS = 2000

Cells = dict[int, Cell]


class SortedRows(NamedTuple):
    """The rows under a header."""

    records: tuple[int, ...]
    totals: tuple[int, ...]
    doubtful: tuple[int, ...]
    workings: tuple[int, ...]
    end: int


def filled(sheet: Sheet, row: int, span: range) -> Cells:
    """The cells of a row that are not blank, by column."""
    return _filled(sheet.rows[row], span) if 0 <= row < len(sheet.rows) else {}


def _filled(row: Row, span: range) -> Cells:
    cells = row[span.start : span.stop]
    return {c: cell for c, cell in enumerate(cells, span.start) if cell.text.strip() or cell.problem}


def filled_row(sheet: Sheet, row: int) -> Cells:
    """`filled`, across the whole sheet."""
    return filled(sheet, row, range(sheet.width))


def first_of(cells: Cells) -> Cell:
    """The leftmost of some cells."""
    return next(iter(cells.values()))


def is_quantity(cell: Cell) -> bool:
    """Whether a cell is a number or a date, rather than words."""
    if cell.value is not None or cell.problem:
        return True
    amount = parse_amount(cell.text)
    return not amount.remark if amount else parse_dated(cell.text) is not None


def says_no_value(cell: Cell) -> bool:
    """Whether a cell stands where a figure would, as 'n/a' and a dash do."""
    return len(cell.text) < 12 and _NO_VALUE.fullmatch(normal(cell.text)) is not None


def are_words(cells: Cells) -> bool:
    """Whether none of some cells is a number or a date."""
    return not any(map(is_quantity, cells.values()))


def is_total_label(text: str) -> bool:
    """Whether text says 'Total' and no more."""
    return len(text) < 30 and bare_name(text) in _TOTALS


def is_note(text: str) -> bool:
    """Whether text reads like a remark under a table: 'Source: …', 'Prepared by …' or a sentence."""
    return _NOTE.match(normal(text[:300])) is not None


class _PlainRecord(NamedTuple):
    """A quick test that most rows pass: as full as the records above, and named like no total, header or rule."""

    span: range
    fewest_cells: int
    header_keys: frozenset[str]

    def fits(self, cells: Cells) -> bool:
        if len(cells) < self.fewest_cells:
            return False
        key = without_separators(first_of(cells).text)
        may_be_a_rule = not key or key[0] == "="
        if may_be_a_rule or key in self.header_keys or _SUMMING_WORD.search(key):
            return False
        return ":" not in "".join([cell.formula for cell in cells.values()])

    def first_exception(self, sheet: Sheet, start: int) -> int:
        """The first row from `start` on that does not fit, or else the end of the sheet."""
        for first, batch in sheet.batches.items():
            if first + len(batch.rows) > start:
                for r in self._exceptions(batch):
                    if first + r >= start:
                        return first + r
        return len(sheet.rows)

    def _exceptions(self, batch: RowBatch) -> list[int]:
        def find() -> list[int]:
            return [r for r, row in enumerate(batch.rows) if not self.fits(_filled(row, self.span))]

        return batch.once(("no plain records", self), find)


class RowSorter:
    """One pass down the rows under a header, which learns from the first records what a record looks like."""

    def __init__(self, sheet: Sheet, headers: dict[int, str], span: range) -> None:
        self.sheet, self.span, self.headers = sheet, span, headers
        self.first_column = min(headers, default=0)
        self.plain = _PlainRecord(span, 2, frozenset(map(name_key, headers.values())))
        self.records: list[int] = []
        self.totals: list[int] = []
        self.doubtful: list[int] = []
        self.workings: list[int] = []
        self.closed = False
        """Whether the last row was a total of all the records, or came after one."""
        self.records_totalled = 0
        """How many records there were at the last total."""
        self.profiled = 0
        """How many records `uses` and `quantities` have counted."""
        self.uses: Counter[int] = Counter()
        """For a column, how many of those fill it."""
        self.quantities: Counter[int] = Counter()
        """For a column, how many of those have a number or a date in it."""
        self.running: dict[int, list[Decimal]] = {}
        """For a column, the sum of the first 0, 1, 2… records."""
        self.words_above, self.rows_known = _words(sheet.name), 0

    def sort(self, first: int) -> SortedRows:
        """Go down from the first row under the header until something else begins."""
        gap = False  # Whether there has been a blank row since the last record.
        title = None  # The first row since then that could be the next table's title.
        sorted_up_to = first
        while sorted_up_to < len(self.sheet.rows):
            r, sorted_up_to = sorted_up_to, sorted_up_to + 1
            cells = filled(self.sheet, r, self.span)
            if not cells:
                gap = True
                continue
            set_off = gap or title is not None
            if self.totals[-1:] == [r - 1] and self._heads_a_like_table(r, cells):
                return self._ending_at(r)
            if not set_off and not self.closed and self.records and self.plain.fits(cells):
                self._record(r, cells)
                sorted_up_to = self._record_plain_rows(r + 1)
            elif self._repeats_header(cells):
                # With no title of its own, it is the top of the next page.
                if title is not None and self.records:
                    return self._ending_at(title)
                gap, title = False, None
            elif self._is_aside(cells, gap) or self._heads_group(r, cells):
                title = r if title is None else title
            elif title is not None and self.records and self._under_workings(title):
                return self._ending_at(title)
            elif self._is_total(r, cells, gap):
                self.closed = self.closed or self._is_grand_total(r, cells)
                self.totals.append(r)
                if not gap and self._may_be_record(r, cells):
                    self.doubtful.append(r)
                self.records_totalled, title = len(self.records), None
            elif set_off and self._starts_another(r, cells, titled=title is not None):
                return self._ending_at(r if title is None else title)
            elif self.closed and title is None and self._is_working(cells):
                self.workings.append(r)
            else:
                self._record(r, cells)
                gap, title, self.closed = False, None, False
        return self._ending_at(len(self.sheet.rows))

    def _ending_at(self, end: int) -> SortedRows:
        return SortedRows(tuple(self.records), tuple(self.totals), tuple(self.doubtful), tuple(self.workings), end)

    def _under_workings(self, title: int) -> bool:
        return are_workings([first_of(filled(self.sheet, title, self.span)).text.partition(":")[0]])

    def _is_grand_total(self, row: int, cells: Cells) -> bool:
        """Whether a total is the first, and no other follows it that would make it a group's."""
        if self.totals or _SUBTOTAL.search(normal(first_of(cells).text[:100])) or not self._adds_up(cells):
            return False
        for r in range(row + 1, row + _GROUP_ROWS):
            below = filled(self.sheet, r, self.span)
            if not below and not filled(self.sheet, r + 1, self.span):
                break
            if below and _TOTAL_WORD.search(first_of(below).text) and len(below) >= len(cells):
                return False
        return True

    def _is_working(self, cells: Cells) -> bool:
        """After the total of all the records, a row is none unless it is as full as they are, and as they are named."""
        coded = _is_code(self.sheet.cell(self.records[0], self.first_column).text)
        return self._is_sparse(cells) or not (coded and _is_code(first_of(cells).text))

    def _record_plain_rows(self, start: int) -> int:
        """Take the plain records that follow one all at once, if they can teach nothing more. Gives the next row."""
        if self.profiled < _PROFILE_ROWS:
            return start
        end = self.plain.first_exception(self.sheet, start)
        self.records += range(start, end)
        return end

    def _record(self, row: int, cells: Cells) -> None:
        self.records.append(row)
        if self.profiled < _PROFILE_ROWS:
            self.profiled += 1
            self.uses.update(cells.keys())
            self.quantities.update(c for c, cell in cells.items() if is_quantity(cell))
            if len(self.uses) > self.plain.fewest_cells:
                self.plain = self.plain._replace(fewest_cells=len(self.uses))

    def _holds_quantities(self, column: int) -> bool:
        """Whether more than two thirds of a column's values are numbers or dates."""
        return self.quantities[column] * 3 > self.uses[column] * 2

    def _is_sparse(self, cells: Cells) -> bool:
        """Whether a row leaves blank a column that every record fills."""
        return any(c not in cells for c, uses in self.uses.items() if uses == self.profiled)

    def _repeats_header(self, cells: Cells) -> bool:
        return cells.keys() == self.headers.keys() and all(
            name_key(cells[c].text) == name_key(text) for c, text in self.headers.items()
        )

    def _heads_a_like_table(self, row: int, cells: Cells) -> bool:
        """Whether a row is the header, or the title, of another table that has a header of figures in common."""
        header = filled(self.sheet, row + 1, self.span) if len(cells) == 1 else cells
        shared = (c for c, cell in header.items() if name_key(cell.text) == name_key(self.headers.get(c, "")))
        return are_words(header) and not self._repeats_header(header) and any(map(self._holds_quantities, shared))

    def _is_aside(self, cells: Cells, gap: bool) -> bool:
        """A note, a group's heading, the next table's title, a row of units or a ruled line."""
        column, cell = min(cells), first_of(cells)
        if cell.text.startswith(("---", "===", "___", "```")):
            return all(_RULE.fullmatch(each.text) for each in cells.values())
        if not self.records and self._gives_units(cells):
            return True
        alone_at_the_left = len(cells) == 1 and bool(self.headers) and column <= self.first_column
        if not alone_at_the_left or is_quantity(cell):
            return False
        noted = is_note(cell.text)
        if len(self.headers) == 1:
            # In a list, every record stands alone, and may read like a note too.
            return noted and gap and bool(self.records) and not is_note(self.sheet.cell(self.records[0], column).text)
        if not self.records:
            return noted or (not _is_code(cell.text) and self._quantities_follow(column))
        unlike_a_record = self._holds_quantities(column) or (gap and not _is_code(cell.text))
        return (noted or unlike_a_record) and self._is_sparse(cells)

    def _heads_group(self, row: int, cells: Cells) -> bool:
        """Whether a name that stands alone opens a run of records which a subtotal closes."""
        a_group_is_open = self.records_totalled < len(self.records)
        if len(cells) > 1 or len(self.headers) < 2 or a_group_is_open:
            return False
        name = normal(first_of(cells).text[:100])
        for r in range(row + 1, row + _GROUP_ROWS):
            below = filled(self.sheet, r, self.span)
            if len(below) < 2:
                break
            label = normal(first_of(below).text[:100])
            is_subtotal = _SUBTOTAL.search(label) is not None
            if is_subtotal or _TOTAL_WORD.search(label):
                closes_this_group = name in label or (is_subtotal and not _is_code(name))
                return closes_this_group and r > row + 1
        return False

    def _gives_units(self, cells: Cells) -> bool:
        """Whether a row holds only the likes of '$', '(kg)' or '-', over the figures."""
        short = all(_UNIT.fullmatch(normal(cell.text[:40])) for cell in cells.values())
        return short and all(self._quantities_follow(c) or cell.text.strip() == "-" for c, cell in cells.items())

    def _quantities_follow(self, column: int) -> bool:
        """Whether the column goes on with numbers or dates, among which a word can only be a heading."""
        rows = (filled(self.sheet, r, self.span) for r in range(min(len(self.sheet.rows), _PROFILE_ROWS)))
        quantities = [cells for cells in rows if len(cells) > 1 and column in cells and is_quantity(cells[column])]
        return len(quantities) > 1

    def _is_total(self, row: int, cells: Cells, gap: bool) -> bool:
        label = first_of(cells).text
        if self._is_statistic(row, cells, gap) or self._sums_by_formula(row, cells):
            return True
        if len(label) < 30 and _ALL_TOGETHER.fullmatch(label.strip()) and self._adds_up(cells):
            return True
        called_total = is_total_label(label)
        stands_out = gap or len(cells) < len(self.uses) or _TOTAL_WORD.search(label)
        if not (called_total or stands_out):
            return False
        words = [cell for cell in cells.values() if not is_quantity(cell)]
        sparse = self._is_sparse(cells)
        if called_total:
            # A supplier may be called Total, but then its row is as full as the others.
            return sparse or len(words) == 1 or self._adds_up(cells)
        if len(words) == len(cells):
            return False
        if not words:
            nameless = self.first_column not in cells
            set_apart = gap or len(filled(self.sheet, row + 1, self.span)) < len(self.uses)
            every_figure_adds_up = len(cells) > 1 and all(self._adds_up({c: cell}) for c, cell in cells.items())
            return nameless and sparse and (set_apart or every_figure_adds_up) and self._adds_up(cells)
        if _TOTAL_WORD.search(words[0].text):
            return (sparse and len(words) == 1) or self._adds_up(cells)
        return gap and sparse and self._is_summary(cells)

    def _is_statistic(self, row: int, cells: Cells, gap: bool) -> bool:
        """Whether a row is the records' mean, median or the like. 'Max' may also name the greatest record."""
        label = normal(first_of(cells).text[:40])
        if len(self.records) < 2 or not _STATISTIC.fullmatch(label):
            return False
        below = filled(self.sheet, row + 1, self.span)
        another_follows = bool(below) and _STATISTIC.fullmatch(normal(first_of(below).text[:40])) is not None
        work_out = next(function for words, function in _STATISTICS.items() if re.match(f"(?:{words})(?!\\w)", label))
        stands_out = gap or another_follows or row - 1 in self.totals[-1:] or self._is_sparse(cells)
        if not stands_out and (below or work_out in (min, max, len)):
            return False
        for column, cell in cells.items():
            stated = parse_number(cell.text)
            texts = (self.sheet.cell(r, column).text for r in self.records) if stated is not None else ()
            numbers = [number for number in map(parse_number, texts) if number is not None]
            if stated is not None and len(numbers) > 1:
                half_its_last_digit = Decimal("0.51").scaleb(int(stated.as_tuple().exponent))
                if abs(work_out(numbers) - stated) <= max(half_its_last_digit, abs(stated) / 10**9):
                    return True
        return False

    def _sums_by_formula(self, row: int, cells: Cells) -> bool:
        """Whether a row's first figure is a formula over the records just above it."""
        column, cell = next(((c, cell) for c, cell in cells.items() if is_quantity(cell)), (0, first_of(cells)))
        found = _SUMS_A_COLUMN.fullmatch(cell.formula)
        if not found or not self.records or found["column"].upper() != column_letters(column):
            return False
        return int(found["first"]) <= self.records[-1] + 1 <= int(found["last"]) <= row

    def _is_summary(self, cells: Cells) -> bool:
        """'Count | 5' under a wider table sums it up, whatever it is called."""
        if len(cells) != 2 or len(self.headers) <= 2:
            return False
        (left, label), (right, _) = cells.items()
        misplaced = self._holds_quantities(left) or not self._holds_quantities(right)
        named = _CONTROL.fullmatch(normal(label.text[:30])) is not None
        return not _is_code(label.text) and (misplaced or named or bool(self.totals))

    def _may_be_record(self, row: int, cells: Cells) -> bool:
        """Whether a total's label could as well be a name, as 'Total Logistics' could and 'Total Expenses' cannot."""
        label = next((cell.text[:100] for cell in cells.values() if not is_quantity(cell)), "")
        summed_by_formula = any(re.search("SUM|SUBTOTAL", cell.formula, re.IGNORECASE) for cell in cells.values())
        if (
            summed_by_formula
            or is_total_label(label)
            or _STATISTIC.fullmatch(normal(label))
            or _ENDS_LIKE_A_TOTAL.search(label)
        ):
            return False
        if self._is_sparse(cells) and self._adds_up(cells):
            return False
        words = _MAY_BE_A_NAME.findall(_NO_PART_OF_A_NAME.sub(" ", label))
        names = _words(" ".join(word for word in words if not _GENERAL_WORD.fullmatch(normal(word))))
        # A total is named after a header, a title or a group's heading, or after the records that it sums up.
        return bool(names) and not names <= self._words_before(row)

    def _words_before(self, row: int) -> set[str]:
        above = self.sheet.rows[self.rows_known : row]
        self.words_above |= _words(" ".join(cell.text for each in above for cell in each if cell.value is None))
        self.rows_known = row
        return self.words_above

    def _adds_up(self, cells: Cells) -> bool:
        """Whether a figure is the sum of all the records, or of those since the last total."""
        starts = [start for start in (0, self.records_totalled) if len(self.records) - start > 1]
        for column, cell in cells.items():
            stated = parse_number(cell.text)
            if not stated:  # A zero shows nothing, being the sum of any column of words.
                continue
            sums = self._running_sums(column)
            if any(abs(sums[-1] - sums[start] - stated) < _HALF_A_CENT for start in starts):
                return True
        return False

    def _running_sums(self, column: int) -> list[Decimal]:
        sums = self.running.setdefault(column, [Decimal(0)])
        for r in self.records[len(sums) - 1 :]:
            sums.append(sums[-1] + (parse_number(self.sheet.cell(r, column).text) or 0))
        return sums

    def _starts_another(self, row: int, cells: Cells, *, titled: bool) -> bool:
        """Whether the row after a gap is another table's header, or the start of some other block."""
        if not self.records:
            return False
        coded = all(_is_code(self.sheet.cell(r, self.first_column).text) for r in self.records[:_PROFILE_ROWS])
        if coded and _is_code(self.sheet.cell(row, self.first_column).text):
            return False
        under_figures = [cell for c, cell in cells.items() if self._holds_quantities(c) and not says_no_value(cell)]
        if under_figures:
            return not any(is_quantity(cell) or parse_amount(cell.text) for cell in under_figures)
        if not are_words(cells):
            return False
        columns_of_words = {c for c in self.uses if not self.quantities[c]}
        below = filled(self.sheet, row + 1, self.span)
        words_give_way_to_figures = any(c in columns_of_words and is_quantity(cell) for c, cell in below.items())
        return words_give_way_to_figures or (titled and coded)


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"[^\W_]+", normal(text))}


def _is_code(text: str) -> bool:
    """One word with a digit in it: an invoice's number, an account or a date."""
    return len(text.split()) == 1 and any(map(str.isdigit, text))
