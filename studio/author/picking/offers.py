"""What can be checked at a place in an answer, as finished criteria that the reference passes."""

import re
from collections.abc import Iterator
from contextlib import suppress

from studio.author.picking.answer import is_sentence
from studio.author.picking.offer import COMPLETE_LIST, MOST_CRITERIA, Offer, OfferKind, OfferMaker, draft
from studio.author.picking.places import PickedPlace, Places, key_text
from studio.author.picking.relations import relation_of
from studio.author.picking.table_offers import TableOffers
from studio.base.language import later, t
from studio.base.text import shorten
from studio.evidence.data import leaves
from studio.evidence.document import Spot, cell_of
from studio.evidence.errors import EvidenceError
from studio.evidence.formats.workbooks.features import features_of
from studio.evidence.render import plain_text
from studio.evidence.values.dates import dates_in
from studio.evidence.values.normal import narrow
from studio.evidence.values.numbers import numbers_in
from studio.grade.checks.lengths import page_range, word_range
from studio.ladder.choices import FEATURE_NAMES
from studio.ladder.model import Check, Criterion, Locator

_NOT_EMPTY = later("It is there, and is not empty")
_CODE = re.compile(r"(?<![A-Za-z0-9])[A-Z][A-Za-z]{0,9}[-_]?\d[\w-]*", re.ASCII)


def offers_at(places: Places, spot: Spot) -> list[Offer]:
    """The offers for a cell, a value in data, a paragraph or a whole file, the likeliest first."""
    return list(_Offers(places, places.in_grid(spot)).all())


class _Offers(OfferMaker):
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
            yield from TableOffers(places, spot).in_table(table, spot.row or 0, spot.column or 0)
            if on_header:
                yield from own
        elif spot.sheet is not None and place:
            yield self.offer(OfferKind.CELLS, self.labelled_values)
        elif spot.key is not None:
            yield from self.in_data()
        elif spot.section is not None:
            yield from self.in_prose(spot.section)
        if place and not on_header and not place.locator.cell:
            yield self.filled(place)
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

    def filled(self, place: PickedPlace) -> Offer:
        target, expected = self.say(later("{name} is there"), name=place.name), self.say(_NOT_EMPTY)
        return self.one(OfferKind.FILLED, place.name, target, place.locator, check=Check.EXISTS, expected=expected)

    def ties(self, place: PickedPlace) -> Criterion | None:
        """The author's formula, over the labels of the values that it reads."""
        if not (found := relation_of(self.places, place)):
            return None
        evidence, fields = found
        target = self.say(Check.RELATION.traits.target, name=self.title, formula=fields["expected"])
        return draft(f"{place.name} rule", target, evidence, **fields)

    def features(self, sheet: str | None) -> Iterator[Offer]:
        features = features_of(self.places.document) or ()
        kinds = [each.kind for each in features if each.sheet == sheet and each.kind.name.lower() in FEATURE_NAMES]
        for kind in dict.fromkeys(kinds):
            target = self.say(later("{name} has {feature}"), name=self.title, feature=self.say(kind))
            evidence = self.places.locator(**self.places.scopes(self.places.sheet(sheet or ""))[0])
            yield self.one(OfferKind.FEATURE, kind, target, evidence, t(kind), check=Check.FEATURE, expected=kind.value)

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

    def in_data(self) -> Iterator[Offer]:
        key = self.spot.key or ()
        held = self.places.held(key)
        if not isinstance(held, list | dict):
            key = key[:-1]
            held = self.places.held(key)
        found = list(leaves(held, key))
        if isinstance(held, list) and len(found) == len(held) > 0 and key:
            name, items = key_text(key), [cell_of(item).text for item in held]
            target = self.say(COMPLETE_LIST, name=name)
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
