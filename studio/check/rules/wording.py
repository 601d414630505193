"""Rules about how a criterion is worded."""

import re
from collections.abc import Iterator
from functools import lru_cache

from studio.base.text import shorten
from studio.check.phrasing import demands, taste_word, withholds_value
from studio.check.rule import Hit, Place, Rule, Words, some
from studio.check.scope import Entry, Scope
from studio.check.words import unquoted
from studio.ladder.finding import Severity
from studio.ladder.ladder import Ladder
from studio.ladder.model import Check

PLACEHOLDER = Rule(
    "placeholder",
    Severity.ERROR,
    Words("A placeholder was left in.", "留有未填写的占位内容。"),
    Words(
        "A field that only says TODO is as good as empty. Inside a longer text the word may be meant, so there it "
        "is a warning.",
        "只写着“待补充”的字段和空着没有区别。出现在较长的文字里时可能是有意的，所以只作警告。",
    ),
    Words("Write the real text.", "请填入真正的内容。"),
    bad={"level-1/rubric.yaml": "target: The bank total is right\nexpected: TBD"},
    good={"level-1/rubric.yaml": "target: The bank total is right\nexpected: 482,310.55"},
)
BUNDLED_CRITERION = Rule(
    "bundled-criterion",
    Severity.WARNING,
    Words("One criterion holds several demands.", "一个评分项里包含多项要求。"),
    Words(
        "A judge passes such a criterion when most of it is there, and a failure does not show which part was missed.",
        "只要大部分做到了，裁判就容易判它通过；不通过时也看不出缺的是哪一部分。",
    ),
    Words("Split it: one criterion for each demand.", "请拆开，每项要求单独成为一个评分项。"),
    bad={"level-1/rubric.yaml": "target: The memo names the duplicate invoice and recommends a refund"},
    good={"level-1/rubric.yaml": "- target: The memo names the duplicate invoice\n- target: It recommends a refund"},
)
TASTE_WORD = Rule(
    "taste-word",
    Severity.WARNING,
    Words("A criterion rests on a word of taste.", "评分项依赖主观的评价用语。"),
    Words(
        "Two careful graders disagree about 'clear' or 'professional', and one wrong verdict fails the whole level.",
        "对“清晰”“专业”这类词，再认真的评分者也会有分歧，而一次误判就会让整级不通过。",
    ),
    Words("Say what a grader would see that makes it so.", "请写出评分者能直接看到的具体特征。"),
    bad={"level-1/rubric.yaml": "target: The memo suits the owner\nexpected: It is clear and well written"},
    good={"level-1/rubric.yaml": "target: The memo suits the owner\nexpected: The first sentence gives the gap"},
)
NO_VALUE = Rule(
    "no-value",
    Severity.WARNING,
    Words("A criterion says 'correct' without the value.", "评分项只说“正确”，却没有给出正确的值。"),
    Words(
        "The judge would have to work the answer out, and tends to accept whatever looks confident.",
        "裁判只能自己去算答案，往往会接受看起来很肯定的结果。",
    ),
    Words("Write the value itself, or pick it from your answer.", "请写出具体的值，或从你的答案中选取。"),
    bad={"level-1/rubric.yaml": "target: The bank total is right\nexpected: The correct total"},
    good={"level-1/rubric.yaml": "target: The bank total is right\nexpected: 482,310.55"},
)

_MARKS = r"TODO|TBD|TBC|FIXME|待补充|待填写|待定|待完善"
_ONLY_PLACEHOLDER = re.compile(
    rf"[\s#<\[(（【{{]*(?:(?:{_MARKS}|待填|占位符?|placeholder|fill (?:me|this) in|fill in(?: later)?|to ?do"
    r"|to be (?:decided|determined|written|done|added|confirmed))(?:\s*[:：].*)?|x{3,}|\?{2,}|？{2,}|\.{3}|…+"
    r"|lorem ipsum.*)[\s>\])）】}.。!]*",
    re.I,
)
_BLANK_TO_FILL = (
    r"(?i:[<\[](?:insert|fill in|your|add|enter|placeholder|describe|expected"
    r"|value here)\b[^<>\[\]\n]{0,60}[>\]](?!\())"
)
_HOLDS_PLACEHOLDER = (
    r"\b(?:TODO|FIXME)(?=\s*[:：(\]）)>.]|\s*$| [a-z]+\b(?<!comments)(?<!comment)(?<!markers)(?<!list)(?<!items))"
    rf"|\bTB[DC]\b|\?\?\?|[Ll]orem ipsum|[（(【\[]待(?:补充|填写?|定|完善)|待补充(?=[:：。\n]|$)|{_BLANK_TO_FILL}"
)
_MAY_HOLD_PLACEHOLDER = re.compile(r"TODO|FIXME|TB[DC]|\?\?\?|orem ipsum|[待<\[]")
_TEXT_CHECKS = (Check.TEXT, Check.SET, Check.CONTAINS)
_LITERAL_CHECKS = (Check.LACKS, Check.PATTERN)


def check_setting(ladder: Ladder) -> Iterator[Hit]:
    """Placeholders in ladder.yaml."""
    for key in ("title", "role", "summary"):
        if hit := _placeholder(getattr(ladder.meta, key), Place("ladder.yaml", (key,))):
            yield hit


def check(scope: Scope) -> Iterator[Hit]:
    """Placeholders anywhere in a level, and badly worded criteria."""
    level = scope.level
    texts = [(level.spec.title, scope.spec("title")), (level.brief, scope.brief())]
    texts += [(link.what, scope.spec("reuses", at, "what")) for at, link in enumerate(level.spec.reuses)]
    texts += [(each.title, scope.rubric("sections", at, "title")) for at, each in enumerate(level.rubric.sections)]
    yield from filter(None, (_placeholder(text, place) for text, place in texts))
    for entry in scope.entries:
        if hit := _unfilled(entry) or _worded(entry):
            yield hit


def is_placeholder(text: str) -> bool:
    """Whether a text is nothing but a reminder to write it."""
    return _ONLY_PLACEHOLDER.fullmatch(text) is not None


def _reminder_in(text: str) -> tuple[str, int | None] | None:
    """A reminder to write something, and its offset unless it is the whole text."""
    if is_placeholder(text):
        return shorten(text, 40), None
    found = _MAY_HOLD_PLACEHOLDER.search(text) and re.search(_HOLDS_PLACEHOLDER, unquoted(text), re.M)
    return (found.group(), found.start()) if found else None


_reminder_in_criterion = lru_cache(maxsize=2048)(_reminder_in)


def _placeholder(text: str, place: Place, *, sure: bool = True) -> Hit | None:
    if not (reminder := _reminder_in(text)):
        return None
    mark, offset = reminder
    if offset is not None:
        place, sure = place._replace(line=place.line and place.line + text.count("\n", 0, offset)), False
    return PLACEHOLDER.hit(place, f"'{mark}' is still to be filled in.", f"“{mark}”还没有填写。", sure=sure)


def _unfilled(entry: Entry) -> Hit | None:
    criterion = entry.criterion
    literal = criterion.check in _LITERAL_CHECKS
    fields = [("target", criterion.target), *[("expected", text) for text in entry.expected if not literal]]
    if isinstance(criterion.evidence, str):
        fields.append(("evidence", criterion.evidence))
    for field, text in fields:
        if _reminder_in_criterion(text) and (not literal or is_placeholder(text)):
            # A status column may really have to read 'TBD'.
            return _placeholder(text, entry.at(field), sure=field != "expected" or criterion.check not in _TEXT_CHECKS)
    return None


def _worded(entry: Entry) -> Hit | None:
    """The one thing most worth saying about a criterion's wording. Where code decides, the wording does not."""
    criterion, expected = entry.criterion, "; ".join(entry.expected)
    if criterion.advisory or (entry.typed and not (criterion.check in _TEXT_CHECKS and " " in expected)):
        return None
    for field, text, only_plain in (
        ("expected", expected, False),
        ("target", criterion.target, len(expected.encode()) > 6),
    ):
        if not entry.typed and (word := taste_word(text, only_plain=only_plain)):
            return TASTE_WORD.hit(entry.at(field), f"'{word}' is a matter of taste.", f"“{word}”是主观判断。")
    if expected and not criterion.expected_from and withholds_value(criterion.target, expected):
        said = shorten(expected, 60)
        return NO_VALUE.hit(
            entry.at("expected"),
            f"'{said}' does not say what the right answer is.",
            f"“{said}”没有说明正确答案是什么。",
        )
    if entry.typed:
        return None
    for field, text in (("target", criterion.target), ("expected", expected)):
        if len(parts := demands(text)) > 1:
            quoted = some((f"'{shorten(part, 40)}'" for part in parts), 3)
            return BUNDLED_CRITERION.hit(
                entry.at(field), f"This asks for {len(parts)} things: {quoted}", f"这里有 {len(parts)} 项要求：{quoted}"
            )
    return None
