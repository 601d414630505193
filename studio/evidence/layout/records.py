"""Telling a table's records from its totals, its notes and whatever comes after it."""

import re
from collections import Counter
from decimal import Decimal
from typing import NamedTuple

from studio.evidence.document import Cell, Sheet
from studio.evidence.values.dates import parse_dated
from studio.evidence.values.normal import bare_name, name_key, normal, without_separators
from studio.evidence.values.numbers import parse_amount, parse_number

_TOTALS = frozenset(
    "total totals grandtotal subtotal sum overall 合计 总计 小计 共计 总和 总额 汇总 合計 總計".split()  # noqa: SIM905
)
_TOTAL_WORD = re.compile(r"\b(?:sub-?)?totals?\b|[合总小]计", re.IGNORECASE)
_SUBTOTAL = re.compile(r"sub-? ?total|小计")
_SUMMING_UP = re.compile(
    r"(?:(?P<mean>average|avg\.?|mean|平均[值数]?|均值)|all(?: [a-z]+){0,2}|combined|全部.{0,4}|所有.{1,4})[:：]?", re.I
)
_SUMMING_WORD = re.compile("total|sum|overall|average|avg|mean|^all|combined|[计計总均]|全部|所有")
"""Within `without_separators`, part of every label that the patterns above know."""
_GENERAL_WORDS = re.compile(
    r"(?:(?:sub|grand|net|gross|overall|all|of|for|the|to|in|and|due|paid|payable|receivable|outstanding|other|open"
    r"|current|non|operating|fixed|annual|monthly|weekly|year|month|week|quarter|period|date|ytd|fy|[qh]\d|\d+"
    r"|amount|balance|value|cost|expense|expenditure|spend|revenue|income|sale|profit|asset|liabilitie|equity|cash"
    r"|debit|credit|payment|receipt|deposit|hour|unit|item|count|adjustment|budget|actual|tax|fee|usd|eur|gbp|cny"
    r"|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?|total|combined)s?|金额|数量?|全部|所有)"
)
_CONTROL = re.compile(r"(?:check(?:sum)?|control|count|difference|核对|校验|差额):?")
_NOTE = re.compile(
    r"[#*]|(?:notes?|sources?|prepared|reviewed|approved|generated|exported|printed|end of|page \d)\b"
    r"|备?注|说明|数据来源|来源|制表|.*\S \S+ \S+ .*[.!]$|.*[。:]$|\(?\d+ (?:rows|records)"
)
_NO_VALUE = re.compile(r"n/?a|nan|none|null|nil|tb[dc]|unknown|pending|[-?]+|#.+|\W -|无")
_RULE = re.compile(r"[-=_ :]+|```\w*")
_UNIT = re.compile(r"[^\d\s]{1,4}|[(\[]\D{1,20}[)\]]|\W?'?000s?")
_PROFILE_ROWS = 40
_GROUP_ROWS = 2000

Cells = dict[int, Cell]


class SortedRows(NamedTuple):
    """The rows under a header."""

    records: tuple[int, ...]
    totals: tuple[int, ...]
    doubtful: tuple[int, ...]
    end: int


def filled(sheet: Sheet, row: int, span: range) -> Cells:
    """The cells of a row that are not blank, by column."""
    cells = sheet.rows[row][span.start : span.stop] if 0 <= row < len(sheet.rows) else ()
    return {c: cell for c, cell in enumerate(cells, span.start) if cell.text.strip() or cell.problem}


def is_quantity(cell: Cell) -> bool:
    """Whether a cell is a number or a date, rather than words."""
    if cell.value is not None or cell.problem:
        return True
    amount = parse_amount(cell.text)
    return not amount.remark if amount else parse_dated(cell.text) is not None


def is_total_label(text: str) -> bool:
    """Whether text says 'Total' and no more."""
    return len(text) < 30 and bare_name(text) in _TOTALS


def is_note(text: str) -> bool:
    """Whether text reads like a remark under a table: 'Source: …', 'Prepared by …' or a sentence."""
    return _NOTE.match(normal(text[:300])) is not None


def sort_rows(sheet: Sheet, headers: dict[int, str], first: int, span: range) -> SortedRows:
    """Go down from the first row under a header until something else begins."""
    return _Walk(sheet, headers, span).sort(first)


class _Walk:
    """One pass down the rows, which learns from the first records what a record looks like."""

    def __init__(self, sheet: Sheet, headers: dict[int, str], span: range) -> None:
        self.sheet, self.span, self.headers = sheet, span, headers
        self.records: list[int] = []
        self.totals: list[int] = []
        self.doubtful: list[int] = []
        self.profiled = 0
        """How many records `uses` and `quantities` have counted."""
        self.since = 0
        """How many records there were at the last total."""
        self.words_above, self.rows_known = _words(sheet.name), 0
        self.header_keys = set(map(name_key, headers.values()))
        self.running: dict[int, list[Decimal]] = {}
        """For a column, the sum of the first 0, 1, 2… records."""
        self.uses: Counter[int] = Counter()
        self.quantities: Counter[int] = Counter()

    def sort(self, first: int) -> SortedRows:
        gap, heading = False, None
        end = len(self.sheet.rows)
        for r in range(first, end):
            cells = filled(self.sheet, r, self.span)
            if not cells:
                gap = True
                continue
            if not gap and heading is None and self._is_plain_record(cells):
                self._record(r, cells)
            elif self._repeats_header(cells):
                if heading is not None and self.records:
                    end = heading
                    break
            elif self._is_aside(cells, gap) or self._heads_group(r, cells):
                heading = r if heading is None else heading
                continue
            elif self._is_total(r, cells, gap):
                self.totals.append(r)
                self.doubtful += [r] if not gap and self._may_be_record(r, cells) else []
                self.since, heading = len(self.records), None
                continue
            elif (gap or heading is not None) and self._starts_another(r, cells, heading is not None):
                end = r if heading is None else heading
                break
            else:
                self._record(r, cells)
            gap, heading = False, None
        return SortedRows(tuple(self.records), tuple(self.totals), tuple(self.doubtful), end)

    def _is_plain_record(self, cells: Cells) -> bool:
        """A quick test that most rows pass: as full as the records above, and named like no total, header or rule."""
        if not self.records or len(cells) < max(2, len(self.uses)):
            return False
        key = without_separators(next(iter(cells.values())).text)
        return key[:1] not in "=" and key not in self.header_keys and not _SUMMING_WORD.search(key)

    def _record(self, row: int, cells: Cells) -> None:
        self.records.append(row)
        if self.profiled < _PROFILE_ROWS:
            self.profiled += 1
            self.uses.update(cells.keys())
            self.quantities.update(c for c, cell in cells.items() if is_quantity(cell))

    def _holds_quantities(self, column: int) -> bool:
        return self.quantities[column] * 3 > self.uses[column] * 2

    def _lacking(self, cells: Cells) -> int:
        """How many of the columns that every record fills are blank here."""
        return sum(c not in cells for c, uses in self.uses.items() if uses == self.profiled)

    def _repeats_header(self, cells: Cells) -> bool:
        return len(cells) == len(self.headers) and all(
            c in cells and name_key(cells[c].text) == name_key(text) for c, text in self.headers.items()
        )

    def _is_aside(self, cells: Cells, gap: bool) -> bool:
        """A note, a group's heading, the next table's title, a row of units or a ruled line."""
        column, cell = next(iter(cells.items()))
        if cell.text.startswith(("---", "===", "___", "```")):
            return all(_RULE.fullmatch(each.text) for each in cells.values())
        if not self.records and self._gives_units(cells):
            return True
        if len(cells) > 1 or is_quantity(cell) or not self.headers or column > min(self.headers):
            return False
        noted = is_note(cell.text)
        if len(self.headers) == 1:
            return noted and gap and bool(self.records) and not self._like_records(column)
        if not self.records:
            return noted or (not _is_code(cell.text) and self._quantities_follow(column))
        unlike = self._holds_quantities(column) or (gap and not _is_code(cell.text))
        return (noted or unlike) and self._lacking(cells) > 0

    def _heads_group(self, row: int, cells: Cells) -> bool:
        """Whether a name that stands alone opens a run of records which a subtotal closes."""
        if len(cells) > 1 or len(self.headers) < 2 or self.since < len(self.records):
            return False
        name = normal(next(iter(cells.values())).text[:100])
        for r in range(row + 1, row + _GROUP_ROWS):
            below = filled(self.sheet, r, self.span)
            if len(below) < 2:
                break
            label = normal(next(iter(below.values())).text[:100])
            if _SUBTOTAL.search(label) or _TOTAL_WORD.search(label):
                return r > row + 1 and (name in label or (not _is_code(name) and _SUBTOTAL.search(label) is not None))
        return False

    def _gives_units(self, cells: Cells) -> bool:
        """Whether a row holds only the likes of '$', '(kg)' or '-', over the figures."""
        short = all(_UNIT.fullmatch(normal(cell.text[:40])) for cell in cells.values())
        return short and all(self._quantities_follow(c) or cell.text.strip() == "-" for c, cell in cells.items())

    def _like_records(self, column: int) -> bool:
        return is_note(self.sheet.cell(self.records[0], column).text)

    def _quantities_follow(self, column: int) -> bool:
        """Whether the column goes on with numbers or dates, among which a word can only be a heading."""
        below = (filled(self.sheet, r, self.span) for r in range(min(len(self.sheet.rows), _PROFILE_ROWS)))
        return sum(is_quantity(cells[column]) for cells in below if column in cells and len(cells) > 1) > 1

    def _is_total(self, row: int, cells: Cells, gap: bool) -> bool:
        label = next(iter(cells.values())).text
        plain = is_total_label(label)
        # A word such as 'Average' may also name a record, so the figure has to bear it out.
        if len(label) < 30 and (word := _SUMMING_UP.fullmatch(label.strip())):
            if word["mean"] and self._adds_up(cells, mean=True):
                return self._lacking(cells) > 0 or not filled(self.sheet, row + 1, self.span)
            if not word["mean"] and self._adds_up(cells):
                return True
        if not (plain or gap or len(cells) < len(self.uses) or _TOTAL_WORD.search(label)):
            return False
        words = [cell for cell in cells.values() if not is_quantity(cell)]
        sparse = self._lacking(cells) > 0
        if plain:
            # A supplier may be called Total, but then its row is as full as the others.
            return sparse or len(words) == 1 or self._adds_up(cells)
        if len(words) == len(cells):
            return False
        if words and _TOTAL_WORD.search(words[0].text):
            return (sparse and len(words) == 1) or self._adds_up(cells)
        if not words:
            nameless = min(self.headers, default=0) not in cells
            return nameless and sparse and (gap or row == len(self.sheet.rows) - 1) and self._adds_up(cells)
        # 'Count | 5' under a wider table sums it up, whatever it is called.
        return gap and len(cells) == 2 < len(self.headers) and sparse and self._is_summary(cells)

    def _may_be_record(self, row: int, cells: Cells) -> bool:
        """Whether a total's label could as well be a name, as 'Total Logistics' could and 'Total Expenses' cannot."""
        label = next((cell.text[:100] for cell in cells.values() if not is_quantity(cell)), "")
        summed = any(re.search("SUM|SUBTOTAL", cell.formula, re.IGNORECASE) for cell in cells.values())
        if summed or is_total_label(label) or (self._lacking(cells) and self._adds_up(cells)):
            return False
        if re.search(r"(?:totals?|[合总小]计|average|avg|mean|平均[值数]?|均值|:|：)\W*$", label, re.IGNORECASE):
            return False
        words = re.findall(r"\b[A-Z][^\W_]*|[\u3400-\u9fff]+", re.sub(r"[合总小]计|^全部|^所有|[(（].*", " ", label))
        names = _words(" ".join(word for word in words if not _GENERAL_WORDS.fullmatch(normal(word))))
        # A total is named after a header, a title or a group's heading, or after the records that it sums up.
        if names:
            above = self.sheet.rows[self.rows_known : row]
            self.words_above |= _words(" ".join(cell.text for each in above for cell in each if cell.value is None))
            self.rows_known = row
        return not names <= self.words_above

    def _is_summary(self, cells: Cells) -> bool:
        (left, label), (right, _) = cells.items()
        misplaced = self._holds_quantities(left) or not self._holds_quantities(right)
        named = _CONTROL.fullmatch(normal(label.text[:30])) is not None
        return not _is_code(label.text) and (misplaced or named or bool(self.totals))

    def _adds_up(self, cells: Cells, *, mean: bool = False) -> bool:
        """Whether a figure is the sum, or the mean, of all the records, or of those since the last total."""
        starts = [start for start in (0, self.since) if len(self.records) - start > 1]
        for c, cell in cells.items():
            if total := parse_number(cell.text):
                sums = self.running.setdefault(c, [Decimal(0)])
                for r in self.records[len(sums) - 1 :]:
                    sums.append(sums[-1] + (parse_number(self.sheet.cell(r, c).text) or 0))
                figures = ((sums[-1] - sums[at]) / (len(self.records) - at if mean else 1) for at in starts)
                if any(abs(figure - total) < Decimal("0.0051") for figure in figures):
                    return True
        return False

    def _starts_another(self, row: int, cells: Cells, titled: bool) -> bool:
        """Whether the row after a gap is another table's header, or the start of some other block."""
        first = min(self.headers, default=0)
        coded = all(_is_code(self.sheet.cell(r, first).text) for r in self.records[:_PROFILE_ROWS])
        if not self.records or (coded and _is_code(self.sheet.cell(row, first).text)):
            return False
        typed = [cell for c, cell in cells.items() if self._holds_quantities(c)]
        if typed := [cell for cell in typed if not _NO_VALUE.fullmatch(normal(cell.text))]:
            return not any(is_quantity(cell) or parse_amount(cell.text) for cell in typed)
        if any(map(is_quantity, cells.values())):
            return False
        below = filled(self.sheet, row + 1, self.span)
        changes = any(is_quantity(cell) and self.uses[c] and not self.quantities[c] for c, cell in below.items())
        return changes or (titled and coded)


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"[^\W_]+", normal(text))}


def _is_code(text: str) -> bool:
    """One word with a digit in it: an invoice's number, an account or a date."""
    return len(text.split()) == 1 and any(map(str.isdigit, text))
