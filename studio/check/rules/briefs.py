"""Rules about what a brief says: the files that it names, and what it repeats from the levels below."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import islice

from studio.base.language import t
from studio.base.text import shorten
from studio.check.doubts import DoubtedHit, untold
from studio.check.rule import RULES, FindingPlace, RuleHit
from studio.check.rules.files import NOT_SEARCHED
from studio.check.rules.links import delivers
from studio.check.scope import LevelScope, PlacedCriterion, once_per_surroundings
from studio.check.words import (
    fold,
    has_digit,
    is_chinese,
    sentences,
    share,
    shingles,
    spaced,
    terms,
    tokens,
    vocabulary,
    word_set,
)
from studio.evidence.formats.known import suffixes_where
from studio.ladder.model import Reuse, ReuseKind

REPEATED_RULE = RULES["repeated-rule"]
REPEATED_LEVEL = RULES["repeated-level"]
CHANGED_RULE = RULES["changed-rule"]
UNDECLARED_LINK = RULES["undeclared-link"]

_MOST_SENTENCES = 1000
"""How many sentences of one brief are compared with those of another, each with each."""
_SUFFIXES = {suffix[1:] for suffix in suffixes_where(lambda each: not each.code)} | word_set(
    "doc ppt db parquet py sh sql toml ini"
)
_SUFFIXES -= word_set("log tab text")
"""Words such as 'Node.js' or 'console.log' name no file."""
_FILE_SUFFIX = re.compile(r"\.([A-Za-z][A-Za-z0-9]{0,7})(?![A-Za-z0-9_(]|\.[A-Za-z])")
_FILE_STEM = re.compile(r"[\w./\\*<>{}\[\]~:%-]{1,120}$")
_NOT_A_NAME = re.compile(r"[*<>{}\[\]%]|://|^www\.|^[/~]|YY|MM|NN|[Xx]{2}|(?:^|[-_])[NXn](?:[-_.]|$)")
_ONLY_AN_EXAMPLE = re.compile(vocabulary("only-an-example"), re.I)
_CHANGE = re.compile(r"\b(?:no longer|instead|from this|changed?|now(?! on)|except)\b|改为|改成|不再|调整为")
_STANDING = re.compile(r"\b(?:always|never|whenever|remember)\b|一律|始终|永远|每次|记住")
_ANY_LESSON = terms("how rule rules way preference convention policy method earlier level learned 如何 规则 方法 偏好")
_LIMIT = re.compile(vocabulary("limit"))


def _files_named(scope: LevelScope, text: str) -> Iterator[tuple[int, str]]:
    """Each thing in a text that looks like the name of one file, with its offset."""
    for suffix in _FILE_SUFFIX.finditer(text):
        known = suffix[1].lower() in _SUFFIXES or suffix[1].lower() in scope.suffixes
        if known and (stem := _FILE_STEM.search(text, max(0, suffix.start() - 120), suffix.start())):
            name = stem.group() + suffix.group()
            name = name.strip("*_[") if text.startswith(("*", "_", "]"), suffix.end()) else name
            if not _NOT_A_NAME.search(name):
                yield stem.start(), name


def unknown_names(scope: LevelScope, text: str) -> Iterator[tuple[int, str]]:
    """The files that a text names, and that the agent neither has nor hands in."""
    folded, loose = "", list[str]()
    for offset, name in _files_named(scope, text):
        path = fold(name).replace("\\", "/")
        written = path.rpartition("/")[2]
        if _ONLY_AN_EXAMPLE.search(text, max(0, offset - 40), offset):
            continue
        if written in scope.base_names:
            # Another month's folder may hold a file of the same name.
            if path != written and not any(each.endswith(path) or path.endswith(each) for each in scope.names):
                yield offset, name
            continue
        # A name may hold spaces, and Chinese runs into it with none, so only its end can be told.
        if not folded:
            folded = fold(text)
            loose = [known for known in scope.base_names if " " in known or "*" in known or not known.isascii()]
        candidates = loose if written.isascii() else scope.base_names
        if not any(_may_mean(written, known, folded) for known in candidates):
            yield offset, name


def _may_mean(written: str, known: str, text: str) -> bool:
    """Whether what looked like a name in a text is the end of a known name, runs into one, or fits a pattern."""
    if known.endswith(" " + written) or (known.endswith(written) and not known.isascii()):
        return known in text
    if written.endswith(known):
        return is_chinese(written.removesuffix(known)[-1:])
    return "*" in known and fnmatchcase(written, known)


def check(scope: LevelScope) -> Iterator[RuleHit]:
    """What a level takes from those below it without saying so, or says again."""
    yield from _too_long(scope)
    if scope.level.number == 1:
        return
    yield from _undeclared_links(scope)
    if repeated := _repeated_level(scope):
        yield repeated
        return
    lines = set()
    for link in scope.level.spec.reuses:
        if (hit := _repeated_rule(scope, link)) and hit.place not in lines:
            lines.add(hit.place)
            yield hit


@once_per_surroundings
def _too_long(scope: LevelScope) -> list[RuleHit]:
    return [
        NOT_SEARCHED.hit(
            scope.brief(offset),
            t(
                "Only the first {most} sentences of this brief were compared with other briefs for a repeated rule.",
                most=_MOST_SENTENCES,
            ),
            t("Move what is only reference matter into an input."),
        )
        for offset, _ in islice(sentences(scope.level.brief), _MOST_SENTENCES, _MOST_SENTENCES + 1)
    ]


def _source_file(entry: PlacedCriterion) -> list[tuple[str | None, FindingPlace]]:
    """The file from which a criterion takes its expected answer, if any, and the field that says so."""
    source = entry.criterion.expected_from
    return [(source if isinstance(source, str) else source.file, entry.at("expected_from"))] if source else []


def _undeclared_links(scope: LevelScope) -> Iterator[RuleHit]:
    level = scope.level
    if scope.unread(scope.spec("reuses")):
        return
    declared = [name for link in level.spec.reuses for name in link.files]
    sources = dict(scope.checklist.gather(_source_file))
    makers = {name: below.number for below in scope.so_far[:-1] for name in below.spec.deliverables}
    for name, number in makers.items():
        if name in declared or name in level.inputs or name in level.spec.removes:
            continue
        named = name in level.brief and re.search(rf"(?<![A-Za-z0-9_/-]){re.escape(name)}", level.brief)
        place = scope.brief(named.start()) if named else sources.get(name)
        # A file that is handed in again may just be made anew; one named beside 'like' is only a model.
        modelled = named and re.search(r"(?:like|as|same|格式|样式)[^.。\n]{0,30}$", level.brief[: named.start()][-60:])
        linked = any(link.from_ == number for link in level.spec.reuses)
        if place and not delivers(level, name) and not (modelled and linked):
            yield UNDECLARED_LINK.hit(
                place, t("This uses {name} from level {number}, and no link names it.", name=name, number=number)
            )


def _repeated_level(scope: LevelScope) -> RuleHit | None:
    mine = shingles(scope.level.brief)
    if len(mine) < 12:
        return None
    for below in scope.so_far[:-1]:
        theirs = shingles(below.brief)
        if len(mine & theirs) >= 0.9 * len(mine) and len(mine & theirs) >= 0.6 * len(theirs):
            asked = shingles(" ".join(criterion.target for criterion in scope.level.criteria))
            before = shingles(" ".join(criterion.target for criterion in below.criteria))
            # A short brief may leave the new complication to the inputs, and the checklist then shows it.
            if len(mine) >= 60 or len(asked & before) >= 0.8 * len(asked):
                return REPEATED_LEVEL.hit(
                    scope.brief(), t("But for numbers and dates, this brief is level {level}'s.", level=below.number)
                )
    return None


def _repeated_rule(scope: LevelScope, link: Reuse) -> RuleHit | None:
    if link.kind in (None, ReuseKind.DATA) or not link.from_ or not 0 < link.from_ < scope.level.number:
        return None
    lesson = terms(link.what) - _ANY_LESSON
    below = _statements(scope.ladder.level(link.from_).brief)
    taught = [(sentence, said) for _, sentence, said in below if len(said) >= 4]
    lessons = [spaced(sentence) for sentence, said in taught if _on_subject(said, lesson)]
    for offset, sentence, said in _statements(scope.level.brief):
        shared, lowered = len(said & lesson), sentence.lower()
        standing = link.kind is not ReuseKind.TOOL_SKILL and _STANDING.search(lowered)
        # The heart of a longer sentence, known by its figures, need not have the words of the link.
        quoted = has_digit(sentence) and len(said) >= 4 and any(spaced(sentence) in each for each in lessons)
        if not (quoted or standing or _on_subject(said, lesson)) or _CHANGE.search(lowered):
            continue
        restated = quoted or (len(lesson) >= 5 and shared >= 0.85 * len(lesson))
        if restated or any(share(each, said) >= 0.8 and share(said, each) >= 0.5 for _, each in taught):
            return REPEATED_RULE.hit(
                scope.brief(offset),
                t(
                    "'{sentence}' says again what the agent should remember from level {source}.",
                    sentence=shorten(sentence, 70),
                    source=link.from_,
                ),
            )
    return None


def _on_subject(said: frozenset[str], lesson: frozenset[str]) -> bool:
    return len(said & lesson) >= max(min(2, len(lesson) or 1), 0.3 * len(lesson))


@lru_cache(maxsize=16)
def _statements(brief: str) -> list[tuple[int, str, frozenset[str]]]:
    return [(offset, sentence, terms(sentence)) for offset, sentence in islice(sentences(brief), _MOST_SENTENCES)]


def changed_limits(scopes: list[LevelScope]) -> Iterator[DoubtedHit]:
    """Each limit or rate that differs from the same criterion's in a level below, and that no brief announces."""
    before: dict[tuple[str, ...], tuple[int, set[str]]] = {}
    for scope in scopes:
        now: dict[tuple[str, ...], tuple[int, set[str]]] = {}
        for entry, shape, limit in scope.checklist.gather(_limit_in):
            now.setdefault(shape, (entry.level, set()))[1].add(limit)
            number, old = before.get(shape, (0, {limit}))
            spellings = (limit, limit.replace(",", ""))
            if limit not in old and untold(scope, spellings):
                hit = CHANGED_RULE.hit(
                    entry.at("target"),
                    t(
                        "This uses {limit} where level {number} used {old}, and no brief or input gives {limit}.",
                        limit=limit,
                        number=number,
                        old=min(old),
                    ),
                )
                yield DoubtedHit(hit, spellings)
        before |= now


def _limit_in(entry: PlacedCriterion) -> list[tuple[PlacedCriterion, tuple[str, ...], str]]:
    """If a criterion's target gives a limit or a rate: its words without its numbers, and that figure."""
    target = entry.criterion.target
    if has_digit(target) and (found := _LIMIT.search(target.lower())):
        return [(entry, tuple(token for token in tokens(target) if not has_digit(token)), found[1] or found[2])]
    return []
