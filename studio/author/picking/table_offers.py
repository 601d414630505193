"""What can be checked at a cell of a table: its row, its column, and what holds of any rows."""

from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from functools import partial
from itertools import islice
from typing import Any

from studio.author.number_formats import number_format
from studio.author.picking.answer import number_text
from studio.author.picking.offer import COMPLETE_LIST, MOST_CRITERIA, Offer, OfferKind, OfferMaker, draft
from studio.author.picking.rows import InputTable, agreeing, covering, flag_column, inputs_like, keys_into, rule_of
from studio.base.language import later
from studio.evidence.document import Cell
from studio.evidence.layout.records import is_quantity
from studio.evidence.layout.tables import Table
from studio.evidence.locators.select import value_at
from studio.evidence.shown import shown_text
from studio.evidence.values.numbers import currency_in
from studio.evidence.values.reading import Reading
from studio.ladder.model import Check, Criterion, Locator


class TableOffers(OfferMaker):
    """Those for one cell."""

    def in_table(self, table: Table, row: int, column: int) -> Iterator[Offer]:
        keys, spot = self.places.keys(table), self.spot._replace(key=None)
        if row != table.header_row and (named := keys.of_row(row)):
            if column in named:
                yield self.offer(OfferKind.LISTED, lambda: [self.listed(table, named)])
            columns = [c for c in table.headers if not keys.is_serial(c)]
            yield self.offer(OfferKind.ROW, lambda: self.values(spot._replace(column=c) for c in columns))
        if len(table.rows) <= MOST_CRITERIA and column not in keys.columns:
            yield self.offer(OfferKind.CELLS, lambda: self.values(spot._replace(row=r) for r in table.rows))
        yield self.offer(OfferKind.COLUMN, lambda: [self.column(table, column)])
        compared = [c for c in table.headers if not (c in keys.columns or keys.is_prose(c) or keys.is_serial(c))]
        if keys.columns and compared and table.rows:
            target = self.say(later("Every row of {name} is right"), name=self.title)
            yield self.offer(OfferKind.TABLE, lambda: [self.rows(table, compared, target)])
        if column not in keys.columns and table.rows and isinstance(keys.meaning(table.rows[0], column), Decimal):
            for other in self.groups_of(table, row, column)[:2]:
                text = keys.text(row, other)
                yield self.offer(OfferKind.SUM_FOR, partial(self.total_for, table, row, column, other), text)
            yield self.offer(OfferKind.SUM, lambda: [self.total(table, column, table.rows, {}, self.title)])
        yield self.offer(OfferKind.COUNT, lambda: [self.count(table, keys.columns[0] if keys.columns else column)])
        yield from self.in_any_rows(table, column)
        yield from self.of_any_values(table, table.headers[column])
        if scopes := self.places.table_scopes(table):
            header = table.headers[column]
            evidence = self.places.locator(**scopes[0], column=header)
            yield from self.plain("column", header, evidence)
            if table.rows:
                yield from self.shown(table.cell(table.rows[0], column), header, evidence)

    def in_any_rows(self, table: Table, column: int) -> Iterator[Offer]:
        """What holds whichever rows an answer has."""
        header, marks = table.headers[column], flag_column(table)
        yield self.offer(OfferKind.FOLLOWS, lambda: [self.follows(table, column)])
        for given in inputs_like(self.places, table)[:2]:
            source = given.places.title(given.table.sheet)
            yield self.offer(OfferKind.AGREES, partial(self.agrees, table, given), source)
            if column in given.shared:
                yield self.offer(OfferKind.COVERS, partial(self.covers, table, given, column, {}), source)
                if marks and table.headers[marks[0]] != header:
                    where = {table.headers[marks[0]]: marks[1]}
                    yield self.offer(OfferKind.COVERS_MARKED, partial(self.covers, table, given, column, where), source)

    def of_any_values(self, table: Table, header: str) -> Iterator[Offer]:
        """What holds whichever values an answer has in a column."""

        def made(words: str, parts: dict[str, Any], **fields: Any) -> list[Criterion | None]:
            target = self.say(words, name=header)
            return [self.scoped(table, target, target, parts, expected=target, **fields)]

        def unique() -> list[Criterion | None]:
            [counted] = made(later("{name} is there"), {"column": header, "take": "count"}, check=Check.EXISTS)
            source = counted and counted.evidence
            words, parts = later("No {name} is repeated"), {"column": header, "take": "distinct"}
            return made(words, parts, check=Check.NUMBER, expected_from=source) if source else []

        there = partial(made, later("{name} is there"), {"column": header}, check=Check.EXISTS)
        blanks = {"where": {header: {"blank": True}}}
        yield self.offer(OfferKind.HEADED, there)
        yield self.offer(
            OfferKind.FULL, partial(made, later("{name} is filled in on every row"), blanks, check=Check.ABSENT)
        )
        if self.places.keys(table).columns == (table.column([header]),):
            yield self.offer(OfferKind.UNIQUE, unique)

    def shown(self, cell: Cell, name: str, evidence: Locator) -> Iterator[Offer]:
        """That figures have the format which a cell of the author's has."""
        form = number_format(cell.format)
        kind = "date" if isinstance(cell.value, date) else ""
        if form and isinstance(cell.value, int | float):
            kind = "percent" if form.percent else "currency" if currency_in(cell.format) else "number"
        if kind:
            target = self.say(Check.FORMAT.traits.target, name=name)
            fields = {"check": Check.FORMAT, "expected": kind, "decimals": form.decimals if form else None}
            yield self.one(OfferKind.SHOWN, f"{name} format", target, evidence, shown_text(cell), **fields)

    def follows(self, table: Table, column: int) -> Criterion | None:
        if not (rule := rule_of(self.places, table, column)):
            return None
        target = self.say(
            later("In every row, {column} is {formula}"), column=table.headers[column], formula=rule.formula
        )
        fields = rule.fields(table, column, self.places.decimals(table, [column]))
        return self.scoped(
            table, f"{table.headers[column]} rule", target, {"where": rule.where(table) or None}, **fields
        )

    def agrees(self, table: Table, given: InputTable) -> Iterator[Criterion | None]:
        """On all the columns that the two share. If the answer fails that, the author should hear of it."""
        name = given.places.file.title
        target = self.say(later("Every row of {name} agrees with {other}"), name=self.title, other=name)
        expected = self.say(later("The values that {other} gives for that row"), other=name)
        for by in islice(keys_into(self.places, table, given), 1):
            fields = agreeing(table, given, by, list(given.shared))
            yield self.scoped(table, "rows agree", target, {}, expected=expected, **fields)

    def covers(self, table: Table, given: InputTable, column: int, where: dict[str, str]) -> Iterator[Criterion | None]:
        header, name = table.headers[column], given.places.file.title
        target = self.say(later("Every {column} of {other} is covered"), column=header, other=name)
        expected = self.say(later("At least one row for each {column} in {other}"), column=header, other=name)
        parts = {"column": header, "where": where or None}
        yield self.scoped(table, f"{header} covered", target, parts, expected=expected, **covering(given, column))

    def scoped(self, table: Table, name: str, target: str, parts: dict[str, Any], **fields: Any) -> Criterion | None:
        """A criterion on a table, under the first way of naming the table with which the reference passes, if any."""
        locators = (self.places.locator(**scope, **parts) for scope in self.places.table_scopes(table))
        drafts = [draft(name, target, each, **fields) for each in locators]
        return next(filter(self.answer.passes, drafts), drafts[-1] if drafts else None)

    def listed(self, table: Table, named: dict[int, str]) -> Criterion | None:
        row = self.places.row_name(table, named)
        parts = {"row": {table.headers[c]: text for c, text in named.items()}}
        target = self.say(later("{row} is listed"), row=row)
        expected = self.say(later("Exactly one row for {row}"), row=row)
        return self.scoped(table, f"lists {row}", target, parts, check=Check.EXISTS, expected=expected)

    def count(self, table: Table, column: int) -> Criterion | None:
        parts = {"column": table.headers[column], "take": "count"}
        count = sum(not table.cell(r, column).blank for r in table.rows)
        target = self.say(later("{name} has the right number of rows"), name=self.title)
        return self.scoped(table, f"{self.title} count", target, parts, check=Check.NUMBER, expected=str(count))

    def column(self, table: Table, column: int) -> Criterion | None:
        keys, header = self.places.keys(table), table.headers[column]
        if keys.is_prose(column):
            return None
        if keys.columns and column not in keys.columns:
            target = self.say(later("{column} is right in every row of {name}"), column=header, name=self.title)
            return self.rows(table, [column], target)
        texts = {keys.meaning(r, column): keys.text(r, column) for r in table.rows if not table.cell(r, column).blank}
        if not texts:
            return None
        parts = {"column": header, "take": "distinct" if len(texts) < len(table.rows) else None}
        target = self.say(COMPLETE_LIST, name=header)
        return self.scoped(table, f"{header} list", target, parts, check=Check.SET, expected=list(texts.values()))

    def rows(self, table: Table, columns: list[int], target: str) -> Criterion | None:
        by, compared = ([table.headers[c] for c in each] for each in (self.places.keys(table).columns, columns))
        sentence, listing = later("The reference's {rows} rows, by {keys}, with their {columns}"), self.answer.listing
        expected = self.say(sentence, rows=len(table.rows), keys=listing(by), columns=listing(compared))
        decimals = self.places.decimals(table, columns)
        tolerance = None if decimals is None else f"{Decimal(5).scaleb(-decimals - 1):f}"
        name = f"{self.title.rpartition('.')[0] or self.title} {compared[0] if len(columns) == 1 else 'rows'}"
        fields = {"by": by[0] if len(by) == 1 else by, "columns": compared, "tolerance": tolerance}
        return self.scoped(table, name, target, {}, check=Check.TABLE, expected=expected, **fields)

    def groups_of(self, table: Table, row: int, column: int) -> list[int]:
        """The columns of words in which a record has the same as some of the others."""
        if row not in table.rows:
            return []
        own = {c: cell.text for c in table.headers if c != column and not is_quantity(cell := table.cell(row, c))}
        like = {c: [cell.text for cell in table.cells(table.rows, c)].count(text) for c, text in own.items() if text}
        return [c for c, count in like.items() if 1 < count < len(table.rows)]

    def total_for(self, table: Table, row: int, column: int, other: int) -> Iterator[Criterion | None]:
        keys = self.places.keys(table)
        rows = [r for r in table.rows if keys.meaning(r, other) == keys.meaning(row, other)]
        yield self.total(table, column, rows, {table.headers[other]: keys.text(row, other)}, keys.text(row, other))

    def total(
        self, table: Table, column: int, rows: Sequence[int], where: dict[str, str], name: str
    ) -> Criterion | None:
        header, decimals = table.headers[column], self.places.decimals(table, [column])
        values = [value_at(self.places.document, table, row, column) for row in rows]
        total = sum((Reading().number(value) or Decimal(0) for value in values if not value.cell.problem), Decimal(0))
        words = later("The {column} column of {name} adds up to the right total")
        target = self.say(words, column=header, name=name)
        fields = {"check": Check.NUMBER, "expected": number_text(values[0], total, decimals), "decimals": decimals}
        return self.scoped(
            table,
            " ".join([header, "sum", *where.values()]),
            target,
            {"column": header, "where": where or None, "take": "sum"},
            **fields,
        )
