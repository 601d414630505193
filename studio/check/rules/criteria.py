"""Rules about a checklist as a whole: that it is complete, and neither repeats nor contradicts itself."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from functools import lru_cache

from studio.base.language import later, t
from studio.check.phrasing import without_negation
from studio.check.rule import RULES, RuleHit, some
from studio.check.scope import LevelScope, PlacedCriterion, once_each
from studio.check.words import fold, has_digit, tokens, word_set
from studio.evidence.values.normal import squeezed
from studio.evidence.values.numbers import parse_number
from studio.ladder.kinds import Expects
from studio.ladder.model import Check, Criterion, Locator, listed

NO_CRITERIA = RULES["no-criteria"]
MISSING_ID = RULES["missing-id"]
MISSING_TARGET = RULES["missing-target"]
MISSING_EXPECTED = RULES["missing-expected"]
MISSING_EVIDENCE = RULES["missing-evidence"]
INCOMPLETE_CRITERIA = RULES["incomplete-criteria"]
DUPLICATE_ID = RULES["duplicate-id"]
NEEDS_REWORDING = RULES["needs-rewording"]

_PARTS = {
    "id": (MISSING_ID, later("This criterion has no id."), later("{n} with no id")),
    "target": (MISSING_TARGET, later("This criterion has no target."), later("{n} with no target")),
    "expected": (
        MISSING_EXPECTED,
        later("This criterion has no expected answer."),
        later("{n} with no expected answer"),
    ),
    "evidence": (MISSING_EVIDENCE, later("This criterion has no evidence."), later("{n} with no evidence")),
}
"""Each part's rule, and what is said when one criterion lacks it and when several do."""

REPEATED_CRITERION = RULES["repeated-criterion"]
CONTRADICTING_CRITERIA = RULES["contradicting-criteria"]

_MOST_REPEATS_APART = 3
_FILLERS = word_set("a an the is are does do it 的 了")
_UNIT = re.compile("[%‰$€£¥#]")
_SIGN = re.compile("[-+−<>=≤≥%％‰$€£¥#Δ]")


def lacking(criterion: Criterion) -> list[str]:
    """Which of id, target, expected and evidence a criterion still lacks."""
    evidence = criterion.evidence
    if isinstance(evidence, Locator):
        has_evidence = any(getattr(evidence, key) for key in evidence.model_fields_set - {"at"})
    else:
        has_evidence = bool(evidence.strip())
    present = {
        "id": criterion.id.strip(),
        "target": criterion.target.strip(),
        "expected": criterion.expects_empty_list or "".join(listed(criterion.expected)).strip(),
        "evidence": has_evidence,
    }
    return [part for part, value in present.items() if not value]


def check(scope: LevelScope) -> Iterator[RuleHit]:
    """What the checklist and its criteria lack, and where they overlap."""
    if not scope.entries:
        yield NO_CRITERIA.hit(scope.rubric("sections"), t("The checklist is empty."))
    elif all(entry.criterion.advisory for entry in scope.entries):
        yield NO_CRITERIA.hit(scope.rubric("sections"), t("Every criterion is advisory."))
    yield from _incomplete(scope)
    yield from _overlaps(scope)
    yield from _duplicate_ids(scope)
    yield from scope.checklist.gather(_penalty)


def _id(entry: PlacedCriterion) -> str:
    return entry.criterion.id.strip()


def _duplicate_ids(scope: LevelScope) -> Iterator[RuleHit]:
    ids = scope.checklist.each(_id)
    if len(set(ids)) == len(ids):
        return
    seen: dict[str, PlacedCriterion] = {}
    for id, entry in zip(ids, scope.entries, strict=True):
        if id and (first := seen.setdefault(id, entry)) is not entry:
            line = scope.ladder.line(f"{scope.level.name}/rubric.yaml", first.path)
            yield DUPLICATE_ID.hit(entry.at("id"), t("The id '{id}' is already used on line {line}.", id=id, line=line))


def _penalty(entry: PlacedCriterion) -> list[RuleHit]:
    if not entry.criterion.reword:
        return []
    return [NEEDS_REWORDING.hit(entry.at("target"), t("This came in as a penalty: it says what a bad answer does."))]


def _gaps(entry: PlacedCriterion) -> list[tuple[PlacedCriterion, str]]:
    return [(entry, part) for part in lacking(entry.criterion)]


def _incomplete(scope: LevelScope) -> Iterator[RuleHit]:
    gaps = [(entry, part) for entry, part in scope.checklist.gather(_gaps) if not scope.unread(entry.at(part))]
    counts = Counter(part for _, part in gaps)
    if max(counts.values(), default=0) < 2:
        for entry, part in gaps:
            rule, message, _ = _PARTS[part]
            yield rule.hit(entry.at(part), t(message))
        return
    names = {entry.path: entry.name for entry, _ in gaps}
    tally = ", ".join(t(several, n=counts[part]) for part, (_, _, several) in _PARTS.items() if counts[part])
    first, part = gaps[0]
    yield INCOMPLETE_CRITERIA.hit(
        first.at(part),
        t("{n} criteria are unfinished ({tally}): {names}", n=len(names), tally=tally, names=some(names.values(), 8)),
    )


def _overlaps(scope: LevelScope) -> list[RuleHit]:
    """Each criterion that repeats or contradicts an earlier one. Many repeats, as after an import, are one finding."""
    hits = _clashes(scope)
    repeats = [hit for hit in hits if hit.rule is REPEATED_CRITERION]
    if len(repeats) <= _MOST_REPEATS_APART:
        return hits
    names = some((hit.place.criterion for hit in repeats), 8)
    message = t("{count} criteria repeat earlier ones: {names}", count=len(repeats), names=names)
    return [REPEATED_CRITERION.hit(repeats[0].place, message), *(h for h in hits if h.rule is not REPEATED_CRITERION)]


def _clashes(scope: LevelScope) -> list[RuleHit]:
    hits: list[RuleHit] = []
    entries = scope.entries
    for group in scope.checklist.grouped(_typed_place).values():
        if len(group) > 1:
            hits += _at_one_place(tuple([entries[at] for at in group]))
    first_of: dict[Hashable, PlacedCriterion] = {}
    for entry in scope.checklist.those(_is_judged):
        if hit := _judged(entry, first_of):
            hits.append(hit)
    return hits


def _is_judged(entry: PlacedCriterion) -> bool:
    return not entry.typed


def _typed_place(entry: PlacedCriterion) -> list[str]:
    """Where a typed criterion looks, if it says so and says what it expects there."""
    if not (entry.typed and entry.locator and entry.expected):
        return []
    return [fold(repr(list(vars(entry.locator).values())))]


@lru_cache(maxsize=1024)
def _repeats(entry: PlacedCriterion, first: PlacedCriterion) -> RuleHit:
    return REPEATED_CRITERION.hit(entry.at(), t("This repeats '{name}'.", name=first.name))


def _contradicts(entry: PlacedCriterion, first: PlacedCriterion, *, sure: bool) -> RuleHit:
    return CONTRADICTING_CRITERIA.hit(
        entry.at("expected"),
        t("No answer can meet both this and '{name}'.", name=first.name),
        sure=sure and not entry.criterion.advisory and not first.criterion.advisory,
    )


@lru_cache(maxsize=256)
def _at_one_place(group: tuple[PlacedCriterion, ...]) -> list[RuleHit]:
    """Typed criteria with one locator. Each makes claims; a claim met before, or its opposite, is a finding."""
    tests: dict[Hashable, PlacedCriterion] = {}
    claims: dict[Hashable, tuple[Hashable, PlacedCriterion]] = {}
    hits = []
    for entry in group:
        if (first := tests.setdefault(_test(entry), entry)) is not entry:
            hits.append(_repeats(entry, first))
            continue
        for subject, claim in _claims(entry):
            earlier, first = claims.setdefault(subject, (claim, entry))
            if earlier != claim and not _may_agree(entry, first):
                hits.append(_contradicts(entry, first, sure=True))
                break
    return hits


@once_each
def _test(entry: PlacedCriterion) -> Hashable:
    """All that decides a typed criterion, beside its place."""
    c = entry.criterion
    has_other_source = c.expected_from and entry.traits.is_literal
    prose = not entry.traits.reads_expected or has_other_source or c.min or c.max
    values = None if prose else frozenset(_value(c.check, text) for text in entry.expected)
    return (
        c.check,
        values,
        repr({name: value for name, value in c.options.items() if name not in ("decimals", "tolerance")}),
    )


def _value(check: Check, text: str) -> Hashable:
    number = parse_number(text) if check.traits.reads_as == "number" else None
    return (squeezed(text), *_UNIT.findall(text)) if number is None else number


def _claims(entry: PlacedCriterion) -> Iterator[tuple[Hashable, Hashable]]:
    criterion, kind, traits = entry.criterion, entry.criterion.check, entry.traits
    yield "is there", not traits.may_be_missing
    if criterion.expected_from or criterion.also:
        return
    if traits.expects is Expects.PHRASES:
        yield from ((("mentions", _value(kind, text)), traits.forbids) for text in entry.expected)
    elif traits.expects is Expects.ITEMS and criterion.match == "exactly":
        yield kind, frozenset(_value(kind, text) for text in entry.expected)
    elif traits.reads_as == "date":
        if entry.expected[0][:4].isdigit():
            yield kind, tuple(token.lstrip("0") for token in tokens(entry.expected[0]) if token.isdigit())
    elif traits.expects is Expects.VALUE and not (criterion.min or criterion.max):
        yield kind, _value(kind, entry.expected[0])


def _may_agree(one: PlacedCriterion, other: PlacedCriterion) -> bool:
    """Whether one answer could pass two different numbers, through their tolerances, their rounding or their label."""
    if not (one.traits.reads_as == other.traits.reads_as == "number"):
        return False
    # A label may stand in several blocks, and the reference shows which each means.
    if one.locator and one.locator.label and one.criterion.else_ and other.criterion.else_:
        return True
    reach, values = 0.0, []
    for entry in (one, other):
        value, allowed = parse_number(entry.expected[0]), parse_number(entry.criterion.tolerance or "0")
        if value is None or allowed is None:
            return True
        values.append(float(value))
        relative = "%" in (entry.criterion.tolerance or "")
        reach += abs(float(allowed) * float(value) if relative else float(allowed))
        if entry.criterion.decimals is not None:
            reach += 10.0**-entry.criterion.decimals
    return abs(values[0] - values[1]) <= reach


@lru_cache(maxsize=2048)
def _said(text: str) -> tuple[tuple[str, ...], str]:
    """A text's words, and its signs: those are no tokens, and are often all that tells two criteria apart."""
    return tuple(token for token in tokens(text) if token not in _FILLERS), "".join(_SIGN.findall(text))


def _judged(entry: PlacedCriterion, first_of: dict[Hashable, PlacedCriterion]) -> RuleHit | None:
    """`first_of` holds the first criterion that had each wording, made each claim, and asked for each number."""
    target, target_signs = _said(entry.criterion.target)
    expected, expected_signs = _said(" ".join(entry.expected))
    if len(target) + len(expected) < 2:
        return None
    signs = target_signs + expected_signs
    first = first_of.setdefault(("wording", signs, target, expected), entry)
    if first is not entry:
        return _repeats(entry, first) if _same_evidence(entry, first) else None
    plain_target, target_denies = without_negation(target)
    plain_expected, expected_denies = without_negation(expected)
    claim = (signs, plain_target, plain_expected)
    denies = expected_denies if expected else target_denies
    first_of.setdefault((claim, denies), entry)
    rival = first_of.get((claim, not denies)) or _with_another_number(entry, target, expected, first_of)
    if rival and rival is not entry and _same_evidence(entry, rival):
        return _contradicts(entry, rival, sure=False)
    return None


def _with_another_number(
    entry: PlacedCriterion,
    target: tuple[str, ...],
    expected: tuple[str, ...],
    first_of: dict[Hashable, PlacedCriterion],
) -> PlacedCriterion | None:
    """The first criterion that differs from this one only in its number, if that number is the whole point."""
    numbers = [token for token in expected if has_digit(token)]
    if not target or not numbers:
        return None
    shape = tuple("#" if has_digit(token) else token for token in expected)
    first = first_of.setdefault(("number", target, shape), entry)
    return first if len(expected) <= 2 or (len(target) > 3 and len(numbers) == 1) else None


def _same_evidence(one: PlacedCriterion, other: PlacedCriterion) -> bool:
    return _said(repr(one.criterion.evidence)) == _said(repr(other.criterion.evidence))
