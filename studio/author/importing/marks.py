"""Reading a row's weight and flags: whether it is a penalty, and whether it is optional."""

import re
import unicodedata
from collections.abc import Mapping

from studio.author.importing.columns import folded
from studio.evidence.layout.records import is_total_label
from studio.evidence.values.normal import bare_name

_YES = frozenset(["true", "yes", "y", "1", "x", "是"])
_NO = frozenset(["false", "no", "n", "0", "否"])
_OPTIONAL = re.compile(r"optional|nicetohave|bonus|advisory|could|可选|加分项?|选做")
_PENALTY = re.compile(
    r"(?:common)?(?:negative|penalt(?:y|ies)|pitfalls?|deductions?)(?:criteria|items)?|[扣减]分项?|负向"
)
_NEGATIVE = re.compile(r"^(?:[-−–—]\s*|\((?=[\d.]+\)$)|[扣减]\s*|minus\s+|deduct\s+)[\d.]*[1-9]", re.IGNORECASE)
_ZERO = re.compile(r"0+(?:[.,]0+)?")
_SAYS_OPTIONAL = re.compile(
    r"^\W*(?:optional|bonus|nice[- ]to[- ]have|可选|加分项)\s*[:)\]】]|[(\[](?:optional|bonus|可选|加分项)[)\]]\W*$",
    re.IGNORECASE,
)
_NUMBER = r"[-+−–]?\s?\d{1,3}(?:\.\d+)?"
_POINTS = r"\s?(?:points?|pts?|marks?|分)"
_WEIGHT = rf"[+−–-]\s?\d{{1,3}}(?:\.\d+)?|[扣减]?{_NUMBER}{_POINTS}"
# A bare "(-3)" at the end may be a value, as in "The change is (-3)"; only at the start is it surely a weight.
_WEIGHT_IN_TEXT = re.compile(
    rf"^[\[(（【]({_WEIGHT})[\])）】]\s*|[\[(（【]([扣减]?{_NUMBER}{_POINTS})[\])）】][.。]?$", re.IGNORECASE
)


def counts_against(weight: str) -> bool:
    """Whether a weight is below zero, however its sign is written."""
    return _NEGATIVE.match(unicodedata.normalize("NFKC", weight).strip()) is not None


def without_weight(text: str) -> tuple[str, str]:
    """A sentence, and the weight that is written into it, as in '[+2] Names the cause' or '… (3 points)'."""
    found = _WEIGHT_IN_TEXT.search(text)
    rest = (text[: found.start()] + text[found.end() :]).strip() if found else ""
    return (rest, found[1] or found[2]) if found and rest else (text, "")


def is_total(text: str) -> bool:
    """Whether a cell labels the sum of the weights."""
    return is_total_label(text) or folded(text) in ("totalpoints", "totalscore", "总分")


def is_penalty(values: Mapping[str, str]) -> bool:
    """Whether a row, given as the text under each role, describes what a bad answer does."""
    words = {bare_name(values.get(role, "")) for role in ("kind", "section", "required")}
    return counts_against(values.get("weight", "")) or any(map(_PENALTY.fullmatch, words))


def is_optional(values: Mapping[str, str]) -> bool:
    """Whether a row says that an answer may do without it."""
    return bool(
        folded(values.get("required", "")) in _NO
        or folded(values.get("optional", "")) in _YES
        or any(
            _OPTIONAL.fullmatch(folded(values.get(role, ""))) for role in ("required", "optional", "kind", "section")
        )
        or _ZERO.fullmatch(values.get("weight", ""))
        or _SAYS_OPTIONAL.search(unicodedata.normalize("NFKC", values.get("target", "")))
    )
