"""What can be checked at a place in an answer, as finished criteria that the reference passes."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import Enum
from functools import cached_property, partial
from itertools import islice
from typing import Any

from studio.author.number_formats import number_format, shown_text
from studio.author.picking.answer import expectation, is_sentence, number_text
from studio.author.picking.places import PickedPlace, Places, key_text
from studio.author.picking.relations import relation_of
from studio.author.picking.rows import InputTable, agreeing, covering, flag_column, inputs_like, keys_into, rule_of
from studio.base.language import later, t
from studio.base.text import shorten
from studio.evidence.data import leaves
from studio.evidence.document import Cell, Spot, cell_of
from studio.evidence.errors import EvidenceError
from studio.evidence.formats.workbooks.features import features_of
from studio.evidence.layout.records import is_quantity
from studio.evidence.layout.tables import Table
from studio.evidence.locators.select import value_at
from studio.evidence.render import plain_text
from studio.evidence.values.dates import dates_in
from studio.evidence.values.normal import narrow
from studio.evidence.values.numbers import currency_in, numbers_in
from studio.evidence.values.reading import Reading
from studio.grade.checks.lengths import page_range, word_range
from studio.ladder.edit import fresh_id
from studio.ladder.kinds import FEATURE_NAMES, PickPlace
from studio.ladder.model import Check, Criterion, Locator

MOST_CRITERIA = 200
"""A longer column is offered as one criterion only."""

_COMPLETE_LIST = later("The list under {name} is complete, with nothing extra")
_CODE = re.compile(r"(?<![A-Za-z0-9])[A-Z][A-Za-z]{0,9}[-_]?\d[\w-]*", re.ASCII)


class OfferKind(Enum):
    """How much of the answer an offer checks, by its name on the screen."""

    VALUE = later("This value")
    LISTED = later("This row is listed")
    ROW = later("Each value in this row")
    CELLS = later("Each value in this column or group")
    COLUMN = later("The whole column or list, as one criterion")
    TABLE = later("The whole table, as one criterion")
    SUM = later("The sum of this column")
    SUM_FOR = later("The sum of this column for {about}")
    COUNT = later("The number of rows")
    MENTIONS = later("It mentions {about}")
    SAYS = later("It makes this point, in any words")
    FOLLOWS = later("In every row it follows from other columns")
    AGREES = later("Every row agrees with {about}")
    COVERS = later("Every value that {about} has is there")
    COVERS_MARKED = later("Every value that {about} has is among the marked rows")
    TIES = later("It follows from other labelled values")
    SHOWN = later("The column is in a format like {about}")
    FEATURE = later("The sheet has {about}")
    LENGTH = later("It has at most {about}")

    @property
    def fixes_rows(self) -> bool:
        """Whether only the author's own rows can pass it."""
        return self in (OfferKind.COLUMN, OfferKind.TABLE, OfferKind.SUM, OfferKind.COUNT)


@dataclass(frozen=True)
class Offer:
    """One way to check a place. Its criteria are made and tried only when they are asked for."""

    kind: OfferKind | Check
    """A check itself, where the table of kinds says how it is offered."""
    section: str
    """A title for the section that they go in."""
    make: Callable[[], Iterable[Criterion | None]]
    passes: Callable[[Criterion], bool]
    about: str = ""
    """What tells it from another of its kind."""

    @property
    def label(self) -> str:
        """What it is called on the screen."""
        if isinstance(self.kind, OfferKind):
            return t(self.kind.value, about=self.about)
        return t((self.kind.traits.pick or self.kind.traits).label, name=self.about)

    @cached_property
    def criteria(self) -> list[Criterion]:
        """Those that the reference passes."""
        return [criterion for criterion in self.made if self.passes(criterion)]

    @cached_property
    def made(self) -> list[Criterion]:
        """All of them, whether or not it does."""
        return [criterion for criterion in self.make() if criterion]

    @property
    def contradicted(self) -> bool:
        """Whether it shows that the answer departs from its input, which the author should know."""
        return self.kind is OfferKind.AGREES and bool(self.made) and not self.criteria


def draft(name: str, target: str, evidence: Locator | str, **fields: Any) -> Criterion:
    """A criterion with an id made from a name. A sentence starts with a capital; a file's name is left alone."""
    opening = target.partition(" ")[0]
    target = target[0].upper() + target[1:] if opening.isalpha() else target
    id = fresh_id(name, ()) if re.search("[A-Za-z]", name) else ""
    return Criterion(id=id, target=target, evidence=evidence, **fields)


def offers_at(places: Places, spot: Spot) -> list[Offer]:
    """The offers for a cell, a value in data, a paragraph or a whole file, the likeliest first."""
    return list(_Offers(places, places.in_grid(spot)).all())


class _Offers:
    def __init__(self, places: Places, spot: Spot) -> None:
        self.places, self.spot, self.say, self.answer = places, spot, places.say, places.answer
        self.title = places.file.title
        if spot.sheet is not None:
            self.title = places.title(places.sheet(spot.sheet))

    def offer(self, kind: OfferKind | Check, make: Callable[[], Iterable[Criterion | None]], about: str = "") -> Offer:
        return Offer(kind, self.places.section_title(self.spot), make, self.answer.passes, about)

    def one(
        self, kind: OfferKind, name: str, target: str, evidence: Locator | str, about: str = "", **fields: Any
    ) -> Offer:
        return self.offer(kind, lambda: [draft(name, target, evidence, **fields)], about)

    def plain(self, place: PickPlace, name: str, evidence: Locator) -> Iterator[Offer]:
        """The kinds of check that need nothing but a place, and are offered at one like this."""
        in_workbook = self.places.document.kind == "workbook"
        for check in Check:
            pick = check.traits.pick
            if pick and place in pick.places and (in_workbook or not pick.only_in_workbooks):
                target, expected = self.say(pick.target, name=name), self.say(pick.expected)
                criterion = draft(pick.id.format(name=name), target, evidence, check=check, expected=expected)
                yield self.offer(check, partial(list, [criterion]), name)

    def all(self) -> Iterator[Offer]:
        places, spot, name = self.places, self.spot, self.places.file.title
        whole = places.locator(at="end")
        if places.file.at_start:
            yield from self.plain("input", name, whole)
            return
        place, table = places.place(spot), places.table_at(spot)
        own = list(self.of_value(place)) if place else []
        # What looks like a header may yet be a label's value, but that is the less likely wish.
        on_header = table is not None and spot.row == table.header_row
        if not on_header:
            yield from own
        if table:
            yield from self.in_table(table, spot.row or 0, spot.column or 0)
            if on_header:
                yield from own
        elif spot.sheet is not None and place:
            yield self.offer(OfferKind.CELLS, self.labelled_values)
        elif spot.key is not None:
            yield from self.in_data()
        elif spot.section is not None:
            yield from self.in_prose(spot.section)
        if spot.sheet is not None and len(places.document.sheets) > 1:
            yield from self.plain("sheet", spot.sheet, places.locator(sheet=spot.sheet))
        yield from self.features(spot.sheet)
        if whole.file:
            yield from self.plain("file", name, whole)
            yield from self.length(whole)

    def of_value(self, place: PickedPlace) -> Iterator[Offer]:
        yield self.offer(OfferKind.VALUE, lambda: [self.value(place)])
        if place.value.cell.formula:
            yield from self.plain("formula", place.name, place.locator)
            yield self.offer(OfferKind.TIES, lambda: [self.ties(place)])

    def ties(self, place: PickedPlace) -> Criterion | None:
        """The author's formula, over the labels of the values that it reads."""
        if not (found := relation_of(self.places, place)):
            return None
        evidence, fields = found
        target = self.say(later("{name} meets {formula}"), name=self.title, formula=fields["expected"])
        return draft(f"{place.name} rule", target, evidence, **fields)

    def shown(self, cell: Cell, name: str, evidence: Locator) -> Iterator[Offer]:
        """That figures have the format which a cell of the author's has."""
        form = number_format(cell.format)
        kind = "date" if isinstance(cell.value, date) else ""
        if form and isinstance(cell.value, int | float):
            kind = "percent" if form.percent else "currency" if currency_in(cell.format) else "number"
        if kind:
            target = self.say(later("{name} is in the format asked for"), name=name)
            fields = {"check": Check.FORMAT, "expected": kind, "decimals": form.decimals if form else None}
            yield self.one(OfferKind.SHOWN, f"{name} format", target, evidence, shown_text(cell), **fields)

    def features(self, sheet: str | None) -> Iterator[Offer]:
        features = features_of(self.places.document) or ()
        kinds = [each.kind for each in features if each.sheet == sheet and each.kind.name.lower() in FEATURE_NAMES]
        for kind in dict.fromkeys(kinds):
            target = self.say(later("{name} has {feature}"), name=self.title, feature=self.say(kind))
            evidence = self.places.locator(**self.places.scopes(self.places.sheet(sheet or ""))[0])
            yield self.one(OfferKind.FEATURE, kind, target, evidence, t(kind), check=Check.FEATURE, expected=kind.value)

    def value(self, place: PickedPlace | None, *, typed: bool = False) -> Criterion | None:
        if place is None:
            return None
        fields = expectation(place.value, self.answer.briefs)
        judged = fields["check"] is Check.JUDGE
        target = self.say(later("{name} says the same in substance" if judged else "{name} is right"), name=place.name)
        return None if judged and typed else draft(place.name, target, place.locator, **fields)

    def values(self, spots: Iterable[Spot]) -> Iterator[Criterion | None]:
        """Typed criteria for many places. An address is offered only for a cell that was asked for by itself."""
        places = (self.places.place(spot) for spot in spots)
        return (self.value(place, typed=True) for place in places if place and not place.locator.cell)

    def labelled_values(self) -> Iterator[Criterion | None]:
        """The values above and below, as far as a blank row."""
        sheet, row = self.places.sheet(self.spot.sheet or ""), self.spot.row or 0
        rows = [row]
        for step in (-1, 1):
            at = row + step
            while 0 <= at < len(sheet.rows) and len(rows) < MOST_CRITERIA and any(c.text for c in sheet.rows[at]):
                rows.append(at)
                at += step
        return self.values(self.spot._replace(row=each) for each in sorted(rows))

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
        if scopes := self.places.table_scopes(table):
            header = table.headers[column]
            yield from self.plain("column", header, self.places.locator(**scopes[0], column=header))
            if table.rows:
                yield from self.shown(
                    table.cell(table.rows[0], column), header, self.places.locator(**scopes[0], column=header)
                )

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

    def length(self, whole: Locator) -> Iterator[Offer]:
        document = self.places.document
        if document.kind not in ("document", "slides", "text"):
            return
        words = word_range(plain_text(document)).most
        # Room to say the same in other words, to a round number.
        limits = {Check.WORDS: (later("{n} words"), -(-words * 5 // 200) * 50)}
        if document.kind != "text":
            with suppress(EvidenceError):
                pages = page_range(document).most
                limits = {
                    **(
                        {Check.SLIDES: (later("{n} slides"), pages)}
                        if document.kind == "slides"
                        else {Check.PAGES: (later("{n} pages"), pages)}
                    ),
                    **limits,
                }
        for check, (unit, most) in limits.items():
            limit = self.say(later("At most {amount}"), amount=self.say(unit, n=most))
            target = self.say(later("{name} has at most {amount}"), name=self.title, amount=self.say(unit, n=most))
            yield self.one(
                OfferKind.LENGTH,
                f"{check} limit",
                target,
                whole,
                t(unit, n=most),
                check=check,
                expected=limit,
                max=str(most),
            )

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
        target = self.say(_COMPLETE_LIST, name=header)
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

    def in_data(self) -> Iterator[Offer]:
        key = self.spot.key or ()
        held = self.places.held(key)
        if not isinstance(held, list | dict):
            key = key[:-1]
            held = self.places.held(key)
        found = list(leaves(held, key))
        if isinstance(held, list) and len(found) == len(held) > 0 and key:
            name, items = key_text(key), [cell_of(item).text for item in held]
            target = self.say(_COMPLETE_LIST, name=name)
            yield self.one(
                OfferKind.COLUMN, name, target, self.places.locator(key=name), check=Check.SET, expected=items
            )
        elif len(found) <= MOST_CRITERIA:
            yield self.offer(OfferKind.CELLS, lambda: self.values(self.spot._replace(key=path) for path, _ in found))

    def in_prose(self, section: int) -> Iterator[Offer]:
        places, name = self.places, self.places.file.title
        heading = places.heading(section)
        # A heading that the agent was never given would fail a right answer that has others.
        told = bool(heading) and self.answer.told(heading)
        within = places.locator(section=heading) if told else places.locator()
        passage = places.line(self.spot) if self.spot.row is not None else places.document.sections[section].text
        passage = passage.strip().removeprefix("• ")
        if self.spot.row is None and heading:
            yield from self.plain("heading", heading, places.locator(section=heading))
        for fact in facts_in(passage)[:8]:
            target = self.say(later("{name} mentions {fact}"), name=name, fact=fact)
            yield self.one(
                OfferKind.MENTIONS, f"mentions {fact}", target, within, fact, check=Check.CONTAINS, expected=fact
            )
        if passage:
            where = str(within.file)
            if told:
                where = self.say(later("{file}, under {section}"), file=where, section=heading)
            target = self.say(later("{name} makes this point: {gist}"), name=name, gist=shorten(passage, 60))
            yield self.one(OfferKind.SAYS, passage, target, where, expected=passage)


def facts_in(passage: str) -> list[str]:
    """The dates, codes and amounts in a passage, or the whole of a short one: what any right answer would repeat."""
    text = " ".join(narrow(passage[:2000]).split())
    lowered = "".join(char.lower()[0] for char in text)
    spans = [(start, end) for _, start, end in dates_in(lowered)] + [found.span() for found in _CODE.finditer(text)]
    for mention in numbers_in(lowered):
        if mention.end - mention.start > 1 and not any(a < mention.end and mention.start < b for a, b in spans):
            spans.append((mention.start, mention.end))
    facts = [text[start:end].strip(" ()") for start, end in sorted(spans)]
    return list(dict.fromkeys(facts)) or ([] if is_sentence(text) or not text else [text])
