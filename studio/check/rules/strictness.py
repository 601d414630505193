"""Rules about criteria so strict that a right answer fails: for its decimals, its layout or its wording."""

import re
from collections.abc import Iterator

from studio.base.language import t
from studio.base.text import shorten
from studio.check.doubts import DoubtedHit, untold
from studio.check.rule import RULES, RuleHit
from studio.check.scope import LevelScope, PlacedCriterion
from studio.check.words import SMALL_WORDS, tokens, vocabulary
from studio.ladder.kinds import Expects
from studio.ladder.model import Locator
from studio.ladder.state import matching

TOO_PRECISE = RULES["too-precise"]
FIXED_CELL = RULES["fixed-cell"]
EXACT_WORDING = RULES["exact-wording"]

TEMPLATE_NAME = re.compile(r"template|\bform\b|blank|layout|模板|样表|空表")
_DECIMALS = re.compile(r"(?<![\d,])(\d[\d,]*+)?\.(\d+)\s*(%?)")
_COUNTS = ("zero", "one", "two", "three", "four", "five", "six")
_PRECISION = vocabulary("precision").split("|")


def check(scope: LevelScope) -> Iterator[RuleHit]:
    """Strictness that no input could excuse."""
    for entry in scope.checklist.those(_demands_many_digits):
        if hit := _too_precise(scope, entry):
            yield hit
    for entry in scope.checklist.those(_names_a_cell):
        if entry.locator and (hit := _fixed_cell(scope, entry, entry.locator)):
            yield hit


def doubts(scope: LevelScope) -> Iterator[DoubtedHit]:
    """Sentences that criteria demand word for word, and that no brief gives. An input still may."""
    for entry in scope.checklist.those(_demands_wording):
        yield from _sentences(scope, entry)


def _demands_wording(entry: PlacedCriterion) -> bool:
    worded = entry.traits.demands_words and entry.traits.expects is not Expects.ITEMS
    return worded and not (entry.criterion.expected_from or entry.criterion.advisory)


def _names_a_cell(entry: PlacedCriterion) -> bool:
    return bool(entry.typed and entry.locator and entry.locator.cell)


def _fraction(entry: PlacedCriterion, found: re.Match[str]) -> str:
    """The decimals of the expected number that an answer has to match."""
    fraction, decimals = found[2].rstrip("0"), entry.criterion.decimals
    return fraction if decimals is None else fraction[: max(0, decimals - (2 if found[3] else 0))]


def _demands_many_digits(entry: PlacedCriterion) -> bool:
    criterion = entry.criterion
    found = _DECIMALS.search(entry.expected[0]) if entry.traits.reads_as == "number" and entry.expected else None
    if not found or criterion.tolerance or criterion.min or criterion.max or criterion.expected_from:
        return False
    fraction = _fraction(entry, found)
    digits = ((found[1] or "").replace(",", "") + fraction).lstrip("0")
    return len(fraction) > 2 and len(digits) >= 5


def _too_precise(scope: LevelScope, entry: PlacedCriterion) -> RuleHit | None:
    written = entry.expected[0]
    found = _DECIMALS.search(written)
    if not found or (entry.criterion.decimals is not None and not untold(scope, _PRECISION)):
        return None
    fraction = _fraction(entry, found)
    counts = (str(len(fraction)), _COUNTS[min(len(fraction), 6)])
    if not untold(scope, [f"{count} {unit}" for count in counts for unit in ("decimal", "位小数")]):
        return None
    value = float(f"{(found[1] or '0').replace(',', '')}.{found[2]}")
    rounded = f"{value:.2f}" if value >= 1 else f"{value:.3g}"
    return TOO_PRECISE.hit(
        entry.at("expected"),
        t(
            "Only {written} passes, so a right answer rounded to {rounded}{percent} would fail.",
            written=written,
            rounded=rounded,
            percent=found[3],
        ),
    )


def layout_is_fixed(scope: LevelScope, locator: Locator) -> bool:
    """Whether the agent can know where things go in a file: it has the file or a template, or is told the cell."""
    cell, file = (locator.cell or "").replace("$", ""), locator.file or ""
    if matching(file, scope.start) or (cell and not untold(scope, [cell])):
        return True
    suffix = file.rpartition(".")[2]
    alike = [name for level in scope.so_far for name in level.inputs if name.endswith(f".{suffix}")]
    spoken_of = not untold(scope, ["template", "copy of", "fill in", "layout", "模板", "填写", "填入"])
    return any(spoken_of or TEMPLATE_NAME.search(name.lower()) for name in alike)


def _fixed_cell(scope: LevelScope, entry: PlacedCriterion, locator: Locator) -> RuleHit | None:
    if entry.criterion.else_ or entry.criterion.advisory or layout_is_fixed(scope, locator):
        return None
    cell = locator.cell
    return FIXED_CELL.hit(
        entry.at("evidence", "cell"), t("Nothing tells the agent to put this value in {cell}.", cell=cell)
    )


def _sentences(scope: LevelScope, entry: PlacedCriterion) -> Iterator[DoubtedHit]:
    for text in entry.expected:
        words = tokens(text)
        sentence = len(words) >= 5 and not SMALL_WORDS.isdisjoint(words) if text.isascii() else len(words) >= 12
        if sentence and untold(scope, [text]):
            quoted = shorten(text, 60)
            hit = EXACT_WORDING.hit(entry.at("expected"), t("Only the very words '{quoted}' pass.", quoted=quoted))
            yield DoubtedHit(hit, (text,))
