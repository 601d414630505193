"""Which of several places is meant, as far as the author's own answer shows it.

The locator is followed in the reference too. The places there that hold the expected value say what to look for:
under which headings, in which block, and by which name. Whatever they leave open stays open.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from studio.base.language import later, t
from studio.evidence.errors import Ambiguous, Faulty, NotFound
from studio.evidence.folder import Folder
from studio.evidence.locators.found import Found, Setting
from studio.evidence.values.names import NameFit, are_workings, heading_fit, name_fit, sets_apart, terms_of, years_in
from studio.evidence.values.normal import closest
from studio.evidence.values.reading import Value

Places = Sequence[Found]


class Guide(NamedTuple):
    """What a criterion knows besides its locator."""

    reference: Folder
    is_right: Callable[[Value], bool] | None
    """Whether a value is the expected one, for a check that expects one."""


class NotAsNamed(NotFound):
    """What there is has a name only somewhat like the locator's, and is not the right value either."""


class _Example(NamedTuple):
    """The places that fit the locator in the reference."""

    places: list[Setting]
    right: list[Setting]
    wrong: list[Setting]


def surest(places: Places, own: Callable[[], Places], guide: Guide | None) -> tuple[Places, Callable[[], Places]]:
    """Where a label is surest, here and in the author's `own` answer, unless theirs is right only elsewhere."""

    def among(some: Places, *, lesser: bool) -> list[Found]:
        return [place for place in some if bool(place.setting and place.setting.lesser) == lesser]

    def right_only_in_a_lesser(some: Places) -> list[Found]:
        is_right = guide.is_right if guide and among(some, lesser=True) else None
        right = [place for place in some if is_right(place.values[0])] if is_right else []
        return [] if among(right, lesser=False) else right

    right = right_only_in_a_lesser(places)
    lesser = bool(right and right_only_in_a_lesser(own()))
    for place in [] if lesser else right:
        # On a page, how surely a value goes with its label is only our reading.
        value = place.values[0]
        if _setting(place).fit is NameFit.SAME and value.document and value.document.layouts:
            message = later("The label may go with {one} or with {other}.")
            raise Ambiguous(t(message, one=places[0].values[0], other=value))
    return among(places, lesser=lesser), lambda: among(own(), lesser=lesser)


def needs_guidance(places: Places) -> bool:
    """Whether the reference is worth reading. Mostly one place fits, and nothing over it says 'last year'."""
    first = places[0].setting
    return first is not None and (len(places) > 1 or first.fit < NameFit.NEAR or sets_apart(first.headings))


def meant(places: Places, own: Places, guide: Guide | None, lacking: NotFound) -> Places:
    """Those of some places that the author means, given the same locator's places in their `own` answer."""
    is_right = guide.is_right if guide else None
    example = _Example([_setting(place) for place in own], [], [])
    for place in own:
        holds_it = is_right(place.values[0]) if is_right else _setting(place).fit >= NameFit.MAYBE
        (example.right if holds_it else example.wrong).append(_setting(place))
    places = _named_as_the_authors(places, example, is_right, lacking)
    if not example.right:
        return places
    if [_setting(place).outline for place in places] == [each.outline for each in example.places]:
        chosen = [place for place, each in zip(places, example.places, strict=True) if each in example.right]
        _require_more_than_their_order(chosen, places, is_right)
        return chosen
    lines: dict[object, list[Found]] = {}
    for place in places:
        lines.setdefault(_setting(place).line, []).append(place)
    kept = [place for line in lines.values() for place in _within_a_line(line, example)]
    if not kept:
        heading, due = " ".join(_setting(places[0]).headings), " ".join(example.right[0].headings)
        message = later("{value} stands under '{heading}', and the reference has its figure under '{due}'.")
        raise Faulty(t(message, value=places[0].values[0], heading=heading, due=due))
    return _in_the_authors_block(kept, example)


def _require_more_than_their_order(chosen: Places, places: Places, is_right: Callable[[Value], bool] | None) -> None:
    """Of several lines with one label and one title, another answer may have the right one in another position."""
    if is_right is None or any(is_right(place.values[0]) for place in chosen):
        return
    outlines = [_setting(place).outline for place in chosen]
    for place in places:
        if _setting(place).outline in outlines and is_right(place.values[0]):
            message = later("The label may go with {one} or with {other}.")
            raise Ambiguous(t(message, one=chosen[0].values[0], other=place.values[0]))


def _setting(place: Found) -> Setting:
    assert place.setting
    return place.setting


def _named_as_the_authors(
    places: Places, example: _Example, is_right: Callable[[Value], bool] | None, lacking: NotFound
) -> Places:
    """A name that is only somewhat like the locator's counts if the reference has it too."""
    if sure := [place for place in places if _setting(place).fit >= NameFit.NEAR]:
        return sure
    # 'Non-federal' is not the author's word for 'Federal' where their own answer has a nearer one.
    nearest = max((each.fit for each in example.places), default=NameFit.NONE)
    own = [each for each in example.right if each.fit > NameFit.OTHER or each.fit == nearest]
    if shared := [place for place in places if any(_named_alike(_setting(place), each) for each in own)]:
        return shared
    for place in places:
        setting = _setting(place)
        if setting.fit is NameFit.MAYBE and is_right and is_right(place.values[0]):
            message = later("{value} is right, but stands by '{name}', which may not be what was asked for.")
            raise Ambiguous(t(message, value=place.values[0], name=" / ".join([setting.name, *setting.headings])))
    if other := next((place for place in places if is_right and is_right(place.values[0])), None):
        name = " / ".join([_setting(other).name, *_setting(other).headings])
        raise Faulty(t("{value} stands by '{name}', which is another thing.", value=other.values[0], name=name))
    raise NotAsNamed(lacking.message) if any(_setting(place).fit is NameFit.MAYBE for place in places) else lacking


def _named_alike(one: Setting, other: Setting) -> bool:
    same_headings = terms_of(one.headings) == terms_of(other.headings)
    return (
        one.fit == other.fit and name_fit(other.name, one.name) is NameFit.SAME and (same_headings or not one.by_column)
    )


def _within_a_line(line: list[Found], example: _Example) -> list[Found]:
    """Of the figures beside one label, those that stand as the reference's right one does."""
    if same := closest(
        line, lambda place: max(_heading_like(_setting(place), each, example) for each in example.right)
    ):
        line = same
    else:
        line = [place for place in line if not _is_another_figure(_setting(place), example)]
    kinds = {each.kind for each in example.right}
    line = [place for place in line if _setting(place).kind in kinds] or line
    if _is_one_spill(line) and all(each.position == (0, 1) for each in example.right):
        return line[:1]
    # With no headings to go by, the figures come in the same order if there are as many.
    positions = {each.position for each in example.right if not each.headings}
    return [place for place in line if not _setting(place).headings and _setting(place).position in positions] or line


def _is_one_spill(line: list[Found]) -> bool:
    """Whether it is one formula that has run on into the next cells, under no heading. Its own cell is the label's."""
    formulas = {place.values[0].cell.formula for place in line}
    return len(formulas) == 1 and "" not in formulas and not any(_setting(place).headings for place in line)


def _heading_like(setting: Setting, right: Setting, example: _Example) -> int:
    """How well a figure's headings answer to those that tell the reference's right figure from its others."""
    others = [each.headings for each in example.wrong if each.line == right.line]
    telling = [text for text in right.headings if not others or not all(text in each for each in others)]
    fit = heading_fit([" ".join(telling)], setting.headings) if telling else NameFit.NONE
    if fit < NameFit.NEAR and (years := years_in(telling)) and not any(years & years_in(each) for each in others):
        # 'Year ended 31 December 2025' is asked for, and there is '2025'.
        fit = heading_fit(years, setting.headings)
    return fit if fit >= NameFit.NEAR else NameFit.NONE


def _is_another_figure(setting: Setting, example: _Example) -> bool:
    """Whether its headings are those of a wrong figure of the reference's, or give another year than the right one."""
    for each in example.wrong:
        beside_a_right_one = any(each.line == right.line for right in example.right)
        if beside_a_right_one and heading_fit([" ".join(each.headings)], setting.headings) is NameFit.SAME:
            return True
    years, due = years_in(setting.headings), years_in(text for each in example.right for text in each.headings)
    _, figures = setting.position
    return figures > 1 and bool(years and due) and years.isdisjoint(due)


def _in_the_authors_block(places: list[Found], example: _Example) -> list[Found]:
    """Where a label recurs, the sheet and the title above it tell an answer from its workings."""
    if len({_setting(place).line for place in places}) == 1:
        return places
    due = [each.titles() for each in example.right]
    if not any(map(are_workings, due)):
        places = [place for place in places if not are_workings(_setting(place).titles())] or places

    def titles_shared(place: Found) -> int:
        own = _setting(place).titles()
        return max(sum(name_fit(a, b) >= NameFit.NEAR for a, b in zip(each, own, strict=True) if a) for each in due)

    return closest(places, titles_shared) or places
