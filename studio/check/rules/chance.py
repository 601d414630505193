"""Rules about levels whose right answer changes with the day, the live web or chance."""

import re
from collections.abc import Iterator

from studio.base.language import later, t
from studio.check.rule import RULES, FindingPlace, Rule, RuleHit
from studio.check.scope import LevelScope, PlacedCriterion
from studio.check.words import fold, vocabulary

DEPENDS_ON_TODAY = RULES["depends-on-today"]
DEPENDS_ON_WEB = RULES["depends-on-web"]
DEPENDS_ON_CHANCE = RULES["depends-on-chance"]

_TODAY = vocabulary("today")
_TODAY_IS = vocabulary("today-is")
_WEB = vocabulary("web")
_CHANCE = r"\b(?:at random|randomly|random (?:sample|selection|subset|draw))\b|随机(?:抽|选|挑|取|生成)"
_DENIED = re.compile(r"\b(?:not|never|no|don['’]t|without|cannot|instead of|rather than|was|were)\b|[不无勿]|禁止|已")
# Each rule with its pattern, and words of which any match holds one. Looking for those first is far quicker.
_CUES = (
    (DEPENDS_ON_TODAY, _TODAY, ("today", "now", "current", "latest", "system", "今", "目前", "现在", "当前", "系统")),
    (DEPENDS_ON_WEB, _WEB, ("online", "web", "internet", "http", "google", "live", "real-time", "网", "在线", "实时")),
    (DEPENDS_ON_CHANCE, _CHANCE, ("random", "随机")),
)

_FORMULAS = (
    (DEPENDS_ON_TODAY, re.compile(r"\b(?:today|now)\(\)|\('now'|, ?'now'|\bcurrent_(?:date|timestamp)\b", re.I)),
    (DEPENDS_ON_WEB, re.compile(r"\b(?:webservice|stockhistory|googlefinance|importxml)\(", re.I)),
    (DEPENDS_ON_CHANCE, re.compile(r"\brand(?:om|between|array)?\(", re.I)),
)
_MESSAGES = {
    DEPENDS_ON_TODAY: (
        later("'{words}' changes with the day of the run."),
        later("'{words}' in {cell} changes with the day of the run."),
    ),
    DEPENDS_ON_WEB: (later("'{words}' needs the live web."), later("'{words}' in {cell} needs the live web.")),
    DEPENDS_ON_CHANCE: (
        later("'{words}' gives another result each time."),
        later("'{words}' in {cell} gives another result each time."),
    ),
}


def check(scope: LevelScope) -> Iterator[RuleHit]:
    """What the brief, or a criterion, leaves to the day, the web or chance."""
    brief = scope.level.brief.lower()
    for rule, pattern, cues in _CUES:
        if any(cue in brief for cue in cues):
            found = next((each for each in re.finditer(pattern, brief) if not _denied(brief, each.start())), None)
            if found and not _pinned(rule, scope):
                yield _unsteady(rule, scope.brief(found.start()), found.group())
    yield from scope.checklist.gather(_in_query)
    of_today = list(scope.checklist.gather(_expects_today))
    if of_today and not _pinned(DEPENDS_ON_TODAY, scope):
        yield from of_today


def _in_query(entry: PlacedCriterion) -> list[RuleHit]:
    query = entry.locator and entry.locator.query
    return list(in_formula(query, entry.at("evidence", "query"))) if query else []


def _expects_today(entry: PlacedCriterion) -> list[RuleHit]:
    if entry.typed or (entry.locator and entry.locator.query):
        return []
    said = " ".join(entry.expected).lower()
    found = re.search(_TODAY, said) if "today" in said or "今" in said else None
    return [_unsteady(DEPENDS_ON_TODAY, entry.at("expected"), found.group())] if found else []


def in_script(text: str, place: FindingPlace) -> Iterator[RuleHit]:
    """What a solve script leaves to the day, the web or chance."""
    for rule in (DEPENDS_ON_TODAY, DEPENDS_ON_WEB, DEPENDS_ON_CHANCE):
        signs = [sign for sign in rule.signs if any(cue in text for cue in sign.cues)]
        calls = (call for sign in signs for call in re.finditer(sign.pattern, text))
        found = next((each for each in calls if "#" not in _line_before(text, each.start())), None)
        if found and not (rule is DEPENDS_ON_CHANCE and "seed" in text):
            yield _unsteady(rule, place._replace(line=text.count("\n", 0, found.start()) + 1), found.group())


def in_formula(text: str, place: FindingPlace, cell: str = "") -> Iterator[RuleHit]:
    """What a spreadsheet's formula, or SQL, leaves to the day, the web or chance."""
    for rule, pattern in _FORMULAS:
        if found := pattern.search(text):
            yield _unsteady(rule, place, found.group(), cell)


def _unsteady(rule: Rule, place: FindingPlace, words: str, cell: str = "") -> RuleHit:
    plain, in_cell = _MESSAGES[rule]
    return rule.hit(place, t(in_cell if cell else plain, words=" ".join(words.split()), cell=cell))


def _line_before(text: str, offset: int) -> str:
    return text[max(0, offset - 300) : offset].rpartition("\n")[2]


def _denied(text: str, offset: int) -> bool:
    """Whether the clause forbids it, or tells of something that was already done."""
    clause = re.split("[.,;:。，；：\n]", text[max(0, offset - 40) : offset])[-1]
    return _DENIED.search(clause) is not None


def _pinned(rule: Rule, scope: LevelScope) -> bool:
    """Whether the ladder has seen to it: the story has a date, or the draw is seeded or is not graded by value."""
    if rule is DEPENDS_ON_TODAY:
        return any(re.search(_TODAY_IS, fold(level.brief)) for level in scope.so_far)
    if rule is DEPENDS_ON_CHANCE:
        fixed = (e for e in scope.entries if e.traits.fixes_values)
        by_value = any(not (e.criterion.expected_from or (e.locator and e.locator.take == "count")) for e in fixed)
        own_draw = any(entry.criterion.expected_from for entry in scope.entries)
        return " seed" in scope.told or " 种 子 " in scope.told or own_draw or not by_value
    return False
