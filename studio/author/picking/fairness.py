"""What a check needs of another answer that the agent is never given: a name, a word or a layout."""

import re
from collections.abc import Callable, Iterator

from studio.author.matching.index import FileIndex
from studio.author.picking.answer import ReferenceAnswer
from studio.base.language import t
from studio.base.text import shorten, with_commas
from studio.check.rules.strictness import TEMPLATE_NAME
from studio.check.rules.unstated import names_looked_for
from studio.check.words import quotations
from studio.evidence.values.mentions import mentions
from studio.ladder.model import Check, Condition, Criterion, listed
from studio.ladder.state import matching

_SETS_NAMES = re.compile(
    r"(?i)\b(?:columns?|head(?:er|ing)s?|fields?|keys?|label\w*)\b|\b(?:named|called|titled) \w|\|.*\|"
    r"|列|表头|字段|名为|标题"
)
_BOLD = re.compile(r"\*\*([^*\n]+)\*\*")


def ungiven_names(answer: ReferenceAnswer, criterion: Criterion) -> list[str]:
    """The sheets, headers and labels by which it finds its evidence, and that no brief or input gives."""
    return _names_lacking(criterion, answer.given)


def unasked_names(answer: ReferenceAnswer, criterion: Criterion, *, briefs_ask: bool = True) -> list[str]:
    """The names by which it finds its evidence, and for which a right answer may have its own.

    That a brief speaks of revenue, or an input has a column of it, does not ask for a header that says so.
    """
    locator = criterion.locator
    if not locator or matching(locator.file or "", answer.grader.start.tree):
        return ungiven_names(answer, criterion)
    row_names = {name for values in (locator.row or {}).values() for name in listed(values)}

    def binds(name: str) -> bool:
        if name in row_names:
            return answer.given(name)
        return (briefs_ask and _is_in_a_brief(answer, name)) or _is_in_a_template(answer, name)

    return _names_lacking(criterion, binds)


def _names_lacking(criterion: Criterion, known: Callable[[str], bool]) -> list[str]:
    """The first spelling of each name that it looks for, where no spelling is `known`."""
    names = [each for _, each in names_looked_for(criterion)]
    if criterion.expected_from:
        other = Criterion(evidence=criterion.expected_from, check=Check.NUMBER)
        names += [each for _, each in names_looked_for(other)]
    return list(dict.fromkeys(each[0] for each in names if not any(map(known, each))))


def _naming_passages(briefs: str) -> list[str]:
    """What the briefs quote or put in bold, and their sentences that speak of headers."""
    # A list belongs to the sentence that announces it, and the rows of a drawn table to one another.
    sentences = re.split(r"(?<=[.!?])\s+(?![a-z])|。|(?<![:：|\s])[ \t]*\n(?!\s*(?:[-*•|]|\d+[.)]))", briefs)
    return [*quotations(briefs), *_BOLD.findall(briefs), *filter(_SETS_NAMES.search, sentences)]


def _is_in_a_brief(answer: ReferenceAnswer, name: str) -> bool:
    """Whether one quotes a name, or has it where it speaks of headers."""
    passages = answer.once("naming passages", lambda: _naming_passages(answer.briefs))
    return answer.once(("in a brief", name), lambda: any(mentions(text, name) for text in passages))


def _is_in_a_template(answer: ReferenceAnswer, name: str) -> bool:
    templates = (each for file, each in answer.readable(at_start=True) if TEMPLATE_NAME.search(file.name.lower()))
    return answer.once(("in a template", name), lambda: any(FileIndex.of(each).has_words(name) for each in templates))


def ungiven_words(answer: ReferenceAnswer, criterion: Criterion) -> list[str]:
    """The words that another answer must use to the letter, and that no brief or input has."""
    words = listed(criterion.expected) if criterion.check.traits.demands_words else []
    if criterion.locator and not criterion.check.traits.forbids:
        demands = (each for each in (criterion.locator.where or {}).values() if not isinstance(each, Condition))
        words = [*words, *(text for each in demands for text in listed(each)[:1])]
    return [word for word in dict.fromkeys(words[:200]) if not any(map(str.isdigit, word)) and not answer.given(word)]


def made_fair(answer: ReferenceAnswer, criterion: Criterion, *, briefs_ask: bool = True) -> Criterion:
    """The same check, left to the judge where another answer has other names.

    Without `briefs_ask`, only a template fixes a name.
    """
    return left_to_the_judge(criterion) if unasked_names(answer, criterion, briefs_ask=briefs_ask) else criterion


def left_to_the_judge(criterion: Criterion) -> Criterion:
    """The same check, for which any names will do."""
    return criterion.model_copy(update={"else_": "judge"}) if any(names_looked_for(criterion)) else criterion


def cautions(answer: ReferenceAnswer, criterion: Criterion) -> Iterator[str]:
    """Why a different right answer might not pass."""
    if not criterion.check.typed or not criterion.locator or criterion.locator.app:
        return
    if criterion.locator.cell:
        yield t(
            "It reads cell {cell}, and another answer has it elsewhere unless a template fixes it.",
            cell=criterion.locator.cell,
        )
    if names := ungiven_names(answer, criterion):
        if criterion.else_:
            yield t("The agent is never given {names}. Under other names, the judge decides.", names=_quoted(names))
        else:
            yield t(
                "The agent is never given {names}. Put that in the brief, or make a template.", names=_quoted(names)
            )
    if words := ungiven_words(answer, criterion):
        yield t("It needs the very words {words}, which no brief or input has.", words=_quoted(words))


def _quoted(names: list[str]) -> str:
    return with_commas([*(f"'{shorten(name, 30)}'" for name in names[:3]), *["…"] * (len(names) > 3)])
