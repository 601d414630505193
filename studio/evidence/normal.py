"""Text with the differences taken out that no reader would care about."""

import re
import unicodedata
from functools import lru_cache

CJK = "\u3001-\u30ff\u3400-\u9fff"
"""For a character class: the scripts that put no spaces between words."""
NOTHING = frozenset({"-", "--", "n/a", "na", "none", "null", "无"})
"""How people say, once it is `squeezed`, that there is nothing to put in a cell."""

_LOOKALIKES = {
    **dict.fromkeys("‘’‚‛′", "'"),
    **dict.fromkeys("“”„‟", '"'),
    **dict.fromkeys("‐‑‒–—―−", "-"),
    **dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff", ""),
}
_LOOKALIKE = re.compile(f"[{''.join(_LOOKALIKES)}]")
_SPACE_BESIDE_NO_DIGIT = re.compile(r"(?<!\d) | (?!\d)")
_ANSWERS = {"yes": "true", "是": "true", "no": "false", "否": "false"}
_CLOCK = re.compile(r"0?(\d{1,2}:\d\d)(:\d\d)?")
_SEPARATORS = str.maketrans("", "", " \t\n\r_-:.*`'\"")
_QUALIFIER = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|[$€£¥%#]|[ _,](?:in )?(?:usd|eur|gbp|cny|rmb|pct)\W*$")


def narrow(text: str) -> str:
    """Text with one width of character and one kind of quote and dash. Case and spacing stay."""
    if text.isascii():
        return text
    # A raised digit would otherwise lose its height and join the number before it.
    text = re.sub("(?<=[0-9])(?=[⁻⁰¹²³⁴-⁹])", "^", text)
    return _LOOKALIKE.sub(lambda found: _LOOKALIKES[found[0]], unicodedata.normalize("NFKC", text))


def normal(text: str) -> str:
    """`narrow`, in lower case, with single spaces."""
    return " ".join(narrow(text).casefold().split())


@lru_cache(maxsize=2**14)
def squeezed(text: str) -> str:
    """What `check: text` compares: `normal` with no spaces, but for those that keep two numbers apart."""
    return _SPACE_BESIDE_NO_DIGIT.sub("", normal(text))


@lru_cache(maxsize=2**14)
def word_key(text: str) -> str:
    """`squeezed`, with one way to say yes, no and a time of day."""
    key = squeezed(text)
    clock = _CLOCK.fullmatch(key)
    return f"{clock[1]}{clock[2] or ':00'}" if clock else _ANSWERS.get(key, key)


def without_separators(text: str) -> str:
    """`name_key` for a long text, which is not worth remembering."""
    return narrow(text).casefold().translate(_SEPARATORS)


@lru_cache(maxsize=2**14)
def name_key(text: str) -> str:
    """A header, label, heading or sheet's name, so that 'Bank total:' and 'bank_total' are the same."""
    return without_separators(text)


@lru_cache(maxsize=2**14)
def bare_name(text: str) -> str:
    """`name_key` without a unit or a remark in brackets: 'Amount (USD)' is 'amount'."""
    return name_key(_QUALIFIER.sub("", normal(text)))


@lru_cache(maxsize=2**14)
def closeness(wanted: str, found: str) -> int:
    """How well a name in a file answers to the one asked for: 3 the same, 2 but for separators, 1 but for a unit."""
    key, other = name_key(wanted), name_key(found)
    if key == other:
        return 3 if squeezed(wanted) == squeezed(found) else 2 if key else 0
    # 'Amount (net)' and 'Amount (gross)' differ, though either may stand for 'Amount'.
    return 1 if key and other and (bare_name(found) == key or bare_name(wanted) == other) else 0


def best_closeness(wanted: list[str], found: str) -> int:
    """`closeness` to the nearest of several alternatives."""
    return closeness(wanted[0], found) if len(wanted) == 1 else max([0, *(closeness(name, found) for name in wanted)])
