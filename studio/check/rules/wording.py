"""Rules about how a criterion is worded."""

import re
from collections.abc import Iterator

from studio.base.language import t
from studio.base.text import shorten
from studio.check.phrasing import demands, says_little, taste_word, withholds_value
from studio.check.rule import RULES, FindingPlace, RuleHit, some
from studio.check.scope import LevelScope, PlacedCriterion
from studio.check.words import unquoted, vocabulary
from studio.ladder.finding import Severity
from studio.ladder.ladder import Ladder

PLACEHOLDER = RULES["placeholder"]
BUNDLED_CRITERION = RULES["bundled-criterion"]
TASTE_WORD = RULES["taste-word"]
NO_VALUE = RULES["no-value"]

_ONLY_PLACEHOLDER = re.compile(vocabulary("only-placeholder"), re.I)
_HOLDS_PLACEHOLDER = vocabulary("holds-placeholder")
_MAY_HOLD_PLACEHOLDER = re.compile(r"TODO|FIXME|TB[DC]|\?\?\?|orem ipsum|[待<\[]")


def check_setting(ladder: Ladder) -> Iterator[RuleHit]:
    """Placeholders in ladder.yaml."""
    for key in ("title", "role", "summary"):
        if hit := _placeholder(getattr(ladder.meta, key), FindingPlace("ladder.yaml", (key,))):
            yield hit


def check(scope: LevelScope) -> Iterator[RuleHit]:
    """Placeholders anywhere in a level, and badly worded criteria."""
    level = scope.level
    texts = [(level.spec.title, scope.spec("title")), (level.brief, scope.brief())]
    texts += [(link.what, scope.spec("reuses", at, "what")) for at, link in enumerate(level.spec.reuses)]
    texts += [(each.title, scope.rubric("sections", at, "title")) for at, each in enumerate(level.rubric.sections)]
    yield from filter(None, (_placeholder(text, place) for text, place in texts))
    yield from filter(None, scope.checklist.each(_worst_wording))


def _worst_wording(entry: PlacedCriterion) -> RuleHit | None:
    return _unfilled(entry) or _worded(entry)


def is_placeholder(text: str) -> bool:
    """Whether a text is nothing but a reminder to write it."""
    return _ONLY_PLACEHOLDER.fullmatch(text) is not None


def _reminder_in(text: str) -> tuple[str, int | None] | None:
    """A reminder to write something, and its offset unless it is the whole text."""
    if is_placeholder(text):
        return shorten(text, 40), None
    found = _MAY_HOLD_PLACEHOLDER.search(text) and re.search(_HOLDS_PLACEHOLDER, unquoted(text), re.M)
    return (found.group(), found.start()) if found else None


def _placeholder(text: str, place: FindingPlace, *, sure: bool = True) -> RuleHit | None:
    if not (reminder := _reminder_in(text)):
        return None
    mark, offset = reminder
    if offset is not None:
        place, sure = place._replace(line=place.line and place.line + text.count("\n", 0, offset)), False
    return PLACEHOLDER.hit(place, t("'{mark}' is still to be filled in.", mark=mark), sure=sure)


def _unfilled(entry: PlacedCriterion) -> RuleHit | None:
    criterion = entry.criterion
    literal = entry.traits.is_literal and not entry.traits.states_answer
    fields = [("target", criterion.target), *[("expected", text) for text in entry.expected if not literal]]
    if isinstance(criterion.evidence, str):
        fields.append(("evidence", criterion.evidence))
    for field, text in fields:
        if _reminder_in(text) and (not literal or is_placeholder(text)):
            # A status column may really have to read 'TBD'.
            return _placeholder(text, entry.at(field), sure=field != "expected" or not entry.traits.demands_words)
    return None


def _worded(entry: PlacedCriterion) -> RuleHit | None:
    """The one thing most worth saying about a criterion's wording. Where code decides, the wording does not."""
    criterion, expected = entry.criterion, "; ".join(entry.expected)
    if criterion.advisory or (entry.typed and not (entry.traits.demands_words and " " in expected)):
        return None
    for field, text, only_plain in (
        ("expected", expected, False),
        ("target", criterion.target, len(expected.encode()) > 6),
    ):
        if not entry.typed and (word := taste_word(text, only_plain=only_plain)):
            hit = TASTE_WORD.hit(entry.at(field), t("'{word}' is a matter of taste.", word=word))
            return hit if says_little(text) else hit._replace(severity=Severity.NOTE)
    if expected and not criterion.expected_from and withholds_value(criterion.target, expected):
        said = shorten(expected, 60)
        return NO_VALUE.hit(entry.at("expected"), t("'{said}' does not say what the right answer is.", said=said))
    if entry.typed:
        return None
    for field, text in (("target", criterion.target), ("expected", expected)):
        if len(parts := demands(text)) > 1:
            quoted = some((f"'{shorten(part, 40)}'" for part in parts), 3)
            return BUNDLED_CRITERION.hit(
                entry.at(field), t("This asks for {count} things: {quoted}", count=len(parts), quoted=quoted)
            )
    return None
