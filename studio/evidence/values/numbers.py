"""Numbers as professionals write them."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from studio.evidence.values.normal import CJK, narrow, normal

_CURRENCIES = {
    "$": "$ dollar dollars",
    "$ USD": "usd us$ 美元",
    "$ CAD": "cad c$ ca$",
    "$ AUD": "aud a$ au$",
    "$ NZD": "nzd nz$",
    "$ SGD": "sgd s$",
    "$ HKD": "hkd hk$ 港元 港币",
    "$ MXN": "mxn",
    "€": "€ eur euro euros 欧元",
    "£": "£ gbp 英镑",
    "¥": "¥",
    "¥ CNY": "cny cn¥ rmb yuan 元 圆 人民币 元整 元人民币",
    "¥ JPY": "jpy yen 日元 円",
    "₹": "₹ inr rs",
    "₩": "₩ krw",
    "kr": "kr",
    "kr SEK": "sek",
    "kr NOK": "nok",
    "kr DKK": "dkk",
    "r$": "r$ brl",
    "chf": "chf",
    "zł": "zł pln",
}
CURRENCY = {word: currency for currency, words in _CURRENCIES.items() for word in words.split()}
"""Each way to name a currency. A sign that several share is followed by the code, if the word tells which."""
_POWERS = {
    -3: "‰",
    -2: "% percent pct",
    -4: "bp bps",
    2: "hundred",
    3: "thousand thousands 千",
    4: "万 萬",
    5: "lakh lakhs 十万",
    6: "million millions mn mln mio 百万",
    7: "crore crores 千万",
    8: "亿 億",
    9: "billion billions bn bln mrd 十亿",
    10: "百亿",
    11: "千亿",
    12: "trillion trillions 万亿",
}
_POWER = {word: power for power, words in _POWERS.items() for word in words.split()}
_HEADING_POWERS = (
    (-2, r"%|\bpercent|\bpct\b|_pct\b|百分比"),
    (8, "亿"),
    (6, r"百万|\bmillions?\b|[$€£¥] ?mm?\b"),
    (4, r"\(万|万元"),
    (3, r"\bthousands?\b|(?<![\d,])'?000s?\b|千元|[$€£¥] ?k\b"),
)
_LETTER_POWERS = {"k": 3, "m": 6, "mm": 6, "b": 9}
_SIDES = {
    **dict.fromkeys(["cr", "credit", "贷", "overdrawn", "short", "unfavourable", "unfavorable", "adverse"], -1),
    **dict.fromkeys(["loss", "negative", "deficit", "decrease", "lower", "less", "below", "under", "down"], -1),
    **dict.fromkeys(["dr", "debit", "借"], 1),
}
_NO_UNIT = re.compile(r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*|not|wrong|maybe|or|.*[多余以].*|月|日")
_HEDGE = re.compile(r"\b(?:wrong|incorrect|maybe|or|minus)\b|错|或")
_MEGA = re.compile(r"\d ?M(?:Wh?|V|J|Pa|Hz|Ω)\b")
_CAPITAL_M = re.compile(r"(?:(?<=\d)|(?<=\d[ )]))MM?(?![A-Za-z0-9])")
_KEPT_M = "\ufdd0"
"""A code point that is no character, and that `normal` leaves alone."""


def _any_of(words: dict[str, str] | dict[str, int]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


_MONEY = _any_of(CURRENCY)
# 千克 and 千米 are units, and no thousands of anything.
_SCALE = rf"(?!千[克米瓦卡焦帕伏])(?:{_any_of(_POWER)}|per cent)(?![a-z])"
_PLAIN = re.compile(r"-?[0-9]{1,40}(?:\.(?:[0-9]{1,2}|[0-9]{4,40}))?")
_PLAIN_IN_GROUPS = re.compile(r"-?[1-9][0-9]{0,2}(?:,[0-9]{3}){1,12}\.[0-9]{1,20}")
_NUMBER_LIKE = rf"(?>{_MONEY}|about|approx(?:imately)?|[^a-z\d]){{0,30}}\d(?!\d*[-/]\d)"
"""A quick way to tell most codes, dates and words from numbers."""
_WHOLE = (
    rf"(?:[~≈=']|about|approx\.?|approximately|约)? ?(?P<before>(?:(?:[-+(负]|{_MONEY}) ?){{0,4}})"
    r"(?P<digits>[0-9][0-9.,' ]{0,60}(?<![ ',])|[.,][0-9]{1,40})"
    r"(?:(?:e| ?[x×*] ?10\^)(?P<exponent>[-+]?[0-9]{1,3}))?"
    rf"(?P<close>\))?(?: ?(?P<scale>{_SCALE})|(?P<letter> ?(?:mm|[kmb]))(?![a-z/0-9·]))?"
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
    """One of `CURRENCY`'s values, or a word such as 'kg'."""
    power: int = 0
    """The power of ten that '%' or '万' stood for. It is already applied."""
    side: int = 0
    """-1 after 'CR' or the like and 1 after 'DR', whose sign depends on the account. It is not applied."""
    remark: bool = False
    """Whether words other than a currency go with it."""
    rescale: int = 0
    """The power of ten to apply if a letter means the other thing: 6 for '5 m' and -6 for '5 M'."""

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
    if _PLAIN_IN_GROUPS.fullmatch(text):
        return Amount(Decimal(text.replace(",", "")), None)
    if len(text) > 120 or not re.match(_NUMBER_LIKE, text.casefold()):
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
    word, remark = found["unit"] or "", (found["remark"] or "").strip("( )")
    if around.count("(") != around.count(")") or signs > 1 or _NO_UNIT.fullmatch(word) or _HEDGE.search(remark):
        return None
    # '1E3A' is a code, and no thousand amperes.
    if found["exponent"] and re.fullmatch(r"\d+e\d+[a-z]+", found[0]):
        return None
    currency = max((CURRENCY[money] for money in re.findall(_MONEY, around)), key=len, default="")
    power, rescale = _POWER.get(found["scale"], -2) if found["scale"] else 0, 0
    if letter := found["letter"] or (word if currency and word in _LETTER_POWERS else ""):
        power, rescale = _letter_power(letter, written, money=bool(currency))
        word = ("" if power else letter.strip()) + (word if found["letter"] else "")
    elif not power and (scale := remark.removeprefix("in ")) in _POWER:
        power, remark = _POWER[scale], ""
    shift = power + int(found["exponent"] or 0)
    point = _read(found["digits"], _WITH_POINT, ".", "-" * signs, shift)
    comma = _read(found["digits"], _WITH_COMMA, ",", "-" * signs, shift)
    if point is None and comma is None:
        return None
    side = _SIDES.get(word or remark, 0)
    unit = currency or ("" if side else "M" + word[1:] if _MEGA.search(written) else word)
    return Amount(point, comma, unit, power, side, bool(word or remark) and not side, rescale)


def _letter_power(letter: str, written: str, *, money: bool) -> tuple[int, int]:
    """`Amount.power` and `Amount.rescale`. '$5m' and '5k' are amounts, but '5m' may be metres and '5 M' molar."""
    power = _LETTER_POWERS[letter.strip()]
    if money or letter == "k":
        return power, 0
    if _CAPITAL_M.search(written):
        return power, -power
    return 0, 0 if letter.endswith("mm") else power


def is_currency(unit: str) -> bool:
    """Whether an amount's unit is money."""
    return unit in _CURRENCIES


def same_unit(unit: str, other: str) -> bool:
    """Whether nothing tells two units apart. No unit goes with any, and '$' with any dollar."""
    if not unit or not other or unit.rstrip("s") == other.rstrip("s"):
        return True
    return unit == other.partition(" ")[0] or other == unit.partition(" ")[0]


@lru_cache(maxsize=2**10)
def power_in(heading: str) -> int:
    """The power of ten that a heading puts its figures in: 4 for '金额(万元)'."""
    return next((power for power, words in _HEADING_POWERS if re.search(words, normal(heading))), 0)


def currency_in(text: str) -> str:
    """The currency that a heading or a number format names."""
    plain = re.sub(r"\[\$|-[0-9a-f]+\]", " ", normal(text))
    named = re.findall(rf"(?<![a-z{CJK}])(?:[万千亿]|百万)?({_MONEY})(?![a-z{CJK}])", plain)
    return max((CURRENCY[money] for money in named), key=len, default="")


def currency_after(text: str, at: int) -> str:
    """The currency that follows a number in running text, unless it belongs to the next number."""
    found = re.compile(rf" ?({_MONEY})(?![a-z]| ?\d)").match(text, at)
    return CURRENCY[found[1]] if found else ""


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
    rf"(?P<scale>[亿億][0-9][0-9,.]*[万萬]| ?{_SCALE}|(?:mm|[kmb]|MM?)(?![a-z])| (?:mm|[kmb]|MM?)(?![\w/&·-]))?"
    r"(?P<close>\))?(?P<trailing>-(?!\S))?"
)


class Mention(NamedTuple):
    """A number in running text."""

    amount: Amount
    start: int
    end: int
    signs: tuple[int, ...] = (1,)
    """Brackets around it, or a dash after it, may make it negative; in a cell of its own, they do."""


def normal_amounts(text: str) -> str:
    """`normal`, but for the capital of '5M', which tells millions from metres."""
    if "M" not in text:
        return normal(text)
    return normal(_CAPITAL_M.sub(lambda found: _KEPT_M * len(found[0]), text)).replace(_KEPT_M, "M")


def numbers_in(text: str) -> Iterator[Mention]:
    """The whole numbers in text that has been through `normal` or `normal_amounts`: '11,200' does not hold 200."""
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
