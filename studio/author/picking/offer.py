"""An offer: one way to check a place, as finished criteria that the reference passes."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cached_property, partial
from typing import Any

from studio.author.picking.answer import expectation
from studio.author.picking.places import PickedPlace, Places
from studio.base.language import later, t
from studio.evidence.document import Spot
from studio.ladder.edit import fresh_id
from studio.ladder.kinds import PickPlace
from studio.ladder.model import Check, Criterion, Locator

MOST_CRITERIA = 200
"""A longer column is offered as one criterion only."""

COMPLETE_LIST = later("The list under {name} is complete, with nothing extra")


class OfferKind(Enum):
    """How much of the answer an offer checks, by its name on the screen."""

    AS_STATED = later("This value is as the sentence says: {about}")
    EACH_AS_STATED = later("Each value in this column is as the sentence says: {about}")
    VALUE = later("This value")
    FILLED = later("This is filled in, whatever it says")
    LISTED = later("This row is listed")
    ROW = later("Each value in this row")
    CELLS = later("Each value in this column or group")
    COLUMN = later("The whole column or list, as one criterion")
    TABLE = later("The whole table, as one criterion")
    HEADED = later("This column is there")
    FULL = later("This column is filled in on every row")
    UNIQUE = later("No value in this column is repeated")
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
        """Whether it shows that the answer departs from its input or its criterion, which the author should know."""
        return self.kind in (OfferKind.AGREES, OfferKind.AS_STATED) and bool(self.made) and not self.criteria


def draft(name: str, target: str, evidence: Locator | str, **fields: Any) -> Criterion:
    """A criterion with an id made from a name. A sentence starts with a capital; a file's name is left alone."""
    opening = target.partition(" ")[0]
    target = target[0].upper() + target[1:] if opening.isalpha() else target
    id = fresh_id(name, ()) if re.search("[A-Za-z]", name) else ""
    return Criterion(id=id, target=target, evidence=evidence, **fields)


class OfferMaker:
    """What the offers for every kind of place are made with."""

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
