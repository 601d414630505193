"""Numbers as professionals write them."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from studio.evidence.normal import CJK, narrow

_CURRENCIES = {
    "$": "$ us$ usd cad aud nzd sgd hkd mxn c$ ca$ a$ au$ hk$ nz$ s$ dollar dollars 美元 港元 港币",
    "€": "€ eur euro euros 欧元",
    "£": "£ gbp 英镑",
    "¥": "¥ cn¥ cny rmb jpy yuan yen 元 圆 人民币 元整 元人民币 日元 円",
    "₹": "₹ inr rs",
    "₩": "₩ krw",
    "kr": "kr sek nok dkk",
    "r$": "r$ brl",
    "chf": "chf",
    "zł": "zł pln",
}
CURRENCY = {word: sign for sign, words in _CURRENCIES.items() for word in words.split()}
"""Each way to name a currency, and the sign that it shares with its like."""
_POWERS = {
    -3: "‰",
    -2: "% percent pct",
    -4: "bp bps",
    3: "thousand 千",
    4: "万 萬",
    6: "million mn mln 百万",
    7: "千万",
    8: "亿 億",
    9: "billion bn",
    12: "trillion 万亿",
}
POWER = {word: power for power, words in _POWERS.items() for word in words.split()}
_LETTER_POWERS = {"k": 3, "m": 6, "mm": 6, "b": 9}
_SIDES = {
    **dict.fromkeys(["cr", "credit", "贷", "overdrawn", "short", "unfavourable", "unfavorable", "adverse"], -1),
    **dict.fromkeys(["loss", "deficit", "decrease", "lower", "less", "below", "under", "down"], -1),
    **dict.fromkeys(["dr", "debit", "借"], 1),
}
_NO_UNIT = re.compile(r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*|not|wrong|maybe|or|.*[多余以].*|月|日")


def _any_of(words: dict[str, str] | dict[str, int]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


_MONEY, _SCALE = _any_of(CURRENCY), _any_of(POWER)
_PLAIN = re.compile(r"-?[0-9]{1,40}(?:\.(?:[0-9]{1,2}|[0-9]{4,40}))?")
_NUMBER_LIKE = re.compile(rf"(?:[^a-z\d]|{_MONEY}|about|approx(?:imately)?){{0,30}}\d(?!\d*[-/]\d)", re.IGNORECASE)
"""A quick way to tell most codes, dates and words from numbers."""
_WHOLE = (
    rf"(?:[~≈=']|about|approx\.?|approximately|约)? ?(?P<before>(?:(?:[-+(负]|{_MONEY}) ?){{0,4}})"
    r"(?P<digits>[0-9][0-9.,' ]{0,60}(?<![ ',])|[.,][0-9]{1,40})"
    r"(?:(?:e| ?[x×*] ?10\^)(?P<exponent>[-+]?[0-9]{1,3}))?"
    rf"(?P<close>\))?(?: ?(?P<scale>{_SCALE}|per cent)(?![a-z])|(?P<letter>mm|[kmb])(?![a-z/0-9]))?"
    rf"(?P<after>(?: ?(?:[-)]|(?:{_MONEY})(?![a-z]))){{0,3}})"
    r" ?(?P<unit>(?:[^\W\d_]|[°/])(?:[^\W\d_]|[°/·]|(?<=m)[23]){0,19})?\.?(?P<remark> ?\([^()0-9]*\))?"
)
_GROUPED = r"[1-9][0-9]{{0,2}}(?:(?P<by>[{0}' ])[0-9]{{3}})(?:(?P=by)[0-9]{{3}})*"
_INDIAN = r"[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"
_WITH_POINT = rf"(?:{_GROUPED.format(',')}|{_INDIAN}|[0-9]*)(?:\.[0-9]*)?"
_WITH_COMMA = rf"(?:{_GROUPED.format('.')}|[0-9]*)(?:,[0-9]+)?"
_COMPOUND = r"(-?)([0-9]{1,9})[亿億]([0-9][0-9,.]{0,9})[万萬]元?"


class Amount(NamedTuple):
    """A number as written. '1,200' is 1200 with a decimal point and 1.2 with a decimal comma."""

    point: Decimal | None
    comma: Decimal | None
    unit: str = ""
    """A currency's sign or a word such as 'kg'."""
    power: int = 0
    """The power of ten that '%' or '万' stood for. It is already applied."""
    side: int = 0
    """-1 after 'CR' or the like and 1 after 'DR', whose sign depends on the account. It is not applied."""
    remark: bool = False
    """Whether words other than a currency go with it."""

    @property
    def usual(self) -> Decimal:
        """With a decimal point, where it can be read so."""
        return self.point if self.point is not None else self.comma or Decimal(0)

    @property
    def two_ways(self) -> bool:
        """Whether the decimal mark changes it."""
        return self.point is not None and self.comma is not None and self.point != self.comma


def parse_number(text: str) -> Decimal | None:
    """The number that a text is, taking a decimal point where either mark would fit. `Reading` uses the context."""
    amount = parse_amount(text)
    return amount.usual if amount and not amount.remark else None


@lru_cache(maxsize=2**14)
def parse_amount(text: str) -> Amount | None:
    """Every reading of a text that is one number and at most its unit."""
    if _PLAIN.fullmatch(text):
        number = Decimal(text)
        return Amount(number, None if "." in text else number)
    if len(text) > 120 or not _NUMBER_LIKE.match(text):
        return None
    written = " ".join(narrow(text).split())
    if compound := re.fullmatch(_COMPOUND, written):
        rest = parse_number(compound[3])
        return None if rest is None else parse_amount(f"{compound[1]}{int(compound[2]) * 10**4 + rest}万")
    found = re.fullmatch(_WHOLE, written.casefold())
    return _amount(found, written) if found else None


def _amount(found: re.Match[str], written: str) -> Amount | None:
    around = found["before"] + (found["close"] or "") + found["after"]
    signs = around.count("-") + around.count("负") + around.count("(")
    word = found["unit"] or ""
    if around.count("(") != around.count(")") or signs > 1 or _NO_UNIT.fullmatch(word):
        return None
    # '1E3A' is a code, and no thousand amperes.
    if found["exponent"] and re.fullmatch(r"\d+e\d+[a-z]+", found[0]):
        return None
    money = re.search(_MONEY, around)
    power = POWER.get(found["scale"], -2) if found["scale"] else 0
    letter = found["letter"] or (word if money else "")
    # '5m' may be metres and '12B' a flat, but '$5m', '5M' and '5k' are amounts.
    if letter in _LETTER_POWERS and (money or letter == "k" or "M" in written):
        power, word = _LETTER_POWERS[letter], word if found["letter"] else ""
    elif found["letter"]:
        word = found["letter"] + word
    shift = power + int(found["exponent"] or 0)
    point = _read(found["digits"], _WITH_POINT, ".", "-" * signs, shift)
    comma = _read(found["digits"], _WITH_COMMA, ",", "-" * signs, shift)
    if point is None and comma is None:
        return None
    side = _SIDES.get(word or (found["remark"] or "").strip("( )"), 0)
    unit = CURRENCY[money[0]] if money else "" if side else word
    return Amount(point, comma, unit, power, side, bool(word or found["remark"]) and not side)


def _read(digits: str, shape: str, mark: str, sign: str, shift: int) -> Decimal | None:
    if not re.fullmatch(shape, digits):
        return None
    plain = re.sub(f"[^0-9{mark}]", "", digits).replace(mark, ".")
    return Decimal(f"{sign}{plain}e{shift}")


_IN_PROSE = (
    rf"(?P<open>\()?(?P<sign>(?<![^\W_{CJK}])(?<![-%)])-|负)?(?:(?<![a-z])(?P<money>{_MONEY}) ?(?P<late>-)?)?"
    rf"(?(money)|(?<![^\W_{CJK}]))(?<![0-9][.,])"
    r"(?P<digits>[0-9]{1,3}(?: [0-9]{3}(?![0-9])){1,6}(?:[.,][0-9]+)?|[0-9]+(?:[.,'][0-9]+){0,12}|(?<![\w.])\.[0-9]+)"
    r"(?P<exponent>e[-+]?[0-9]{1,3}(?![0-9a-z]))?(?![0-9]|[a-z]+[0-9])"
    rf"(?P<scale>[亿億][0-9][0-9,.]*[万萬]| ?(?:{_SCALE}|per cent)(?![a-z])|(?:mm|[kmb])(?![a-z]))?"
    r"(?P<close>\))?(?P<trailing>-(?!\S))?"
)


class Mention(NamedTuple):
    """A number in running text."""

    amount: Amount
    start: int
    end: int
    signs: tuple[int, ...] = (1,)
    """Brackets around it, or a dash after it, may make it negative; in a cell of its own, they do."""


def numbers_in(text: str) -> Iterator[Mention]:
    """The whole numbers in text that has been through `normal`: '11,200' holds neither 1,200 nor 200."""
    for found in re.finditer(_IN_PROSE, text):
        digits, sign = found["digits"], "-" if found["sign"] or found["late"] else ""
        tail = (found["exponent"] or "") + (found["scale"] or "")
        marked = not sign and ((found["open"] and found["close"]) or found["trailing"])
        signs = (1,) if not marked else (-1,) if text.endswith("| ", 0, found.start()) else (1, -1)
        amount = parse_amount(f"{sign}{found['money'] or ''}{digits}{tail}")
        if amount:
            yield Mention(amount, found.start(), found.end(), signs)
        # 'Q1 200' and '3,4,5' are lists, though they look like groups of digits.
        listing = not amount or (amount.point is None and re.fullmatch(r"\d+,\d{4,}", digits))
        pieces = digits.split("," if listing else " ")
        for piece in pieces if len(pieces) > 1 else ():
            if not piece.startswith("0") and (part := parse_amount(piece)):
                yield Mention(part, found.start(), found.end())
