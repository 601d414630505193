"""The checks on single values and on text: number, date, text, contains, lacks and pattern."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal

from studio.base.text import shorten
from studio.evidence import limits
from studio.evidence.dates import Day
from studio.evidence.document import Cell
from studio.evidence.errors import Ambiguous, BadCriterion, EvidenceError, Faulty
from studio.evidence.found import Found
from studio.evidence.labels import Want
from studio.evidence.mentions import Prose
from studio.evidence.normal import narrow, normal, squeezed
from studio.evidence.reading import Reading, Value
from studio.evidence.render import texts
from studio.grade.amounts import Precision, is_scaled, meanings, noise, power_in, same_amount
from studio.grade.sense import rubric_number
from studio.grade.trial import Ruling, Trial, on_each
from studio.ladder.model import listed

_IN_WORDS = re.compile(
    r"(?:人民币)?[零一二两三四五六七八九十壹贰叁肆伍陆柒捌玖拾][零一二两三四五六七八九十百千万亿壹贰叁肆伍陆柒捌玖拾佰仟点元圆角分整]*"
    r"|(?:zero|nil|none|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w{3,5}teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)"
    r"(?:[ -](?:one|two|three|four|five|six|seven|eight|nine|hundred|thousand|million)\b.*)?"
)


def number(trial: Trial) -> Ruling:
    """Equal at the stated precision, or within the stated range."""
    criterion, reading = trial.criterion, trial.reading
    found, precision = trial.find(trial.locator, "number"), Precision.of(criterion)
    low, high = (rubric_number(bound or "") for bound in (criterion.min, criterion.max))
    ranged = low is not None or high is not None
    answers = [] if ranged and not criterion.expected_from else _single_answers(trial, "number")
    if answers and not meanings(answers[0], reading):
        raise Faulty(f"The value to compare with, {answers[0]}, is not a number.")

    def in_range(each: Decimal) -> bool:
        each = precision.rounded(each)
        return (low is None or each >= low - noise(low)) and (high is None or each <= high + noise(high))

    def right(value: Value) -> bool:
        if ranged and not any(map(in_range, _against_range(value, bounds, reading))):
            also = (Value.typed(text) for answer in criterion.also for text in listed(answer))
            return any(same_amount(value, answer, precision, reading) for answer in also)
        # Under '(万元)', 120 is the rubric's 120 only if the author's own figure is in that unit too.
        if power_in(value.heading) > 0 and not is_scaled(value) and not _in_the_authors_unit(trial, value):
            value = Value(Cell(f"{meanings(value, reading)[-1]:f}")) if meanings(value, reading) else value
        return not answers or any(same_amount(value, answer, precision, reading) for answer in answers)

    def buried(value: Value) -> Iterator[Value]:
        return (value._replace(cell=Cell(f"{each:f}")) for each, _ in Prose(value, reading).numbers())

    bounds = " and ".join(
        f"at {w} {b}" for w, b in (("least", criterion.min), ("most", criterion.max)) if b is not None
    )
    wanted = " and ".join(filter(None, [f"{answers[0]}{precision}" if answers else "", bounds]))
    return on_each(found, lambda each: _every(each, right, wanted, lambda v: bool(meanings(v, reading)), buried))


def _in_the_authors_unit(trial: Trial, value: Value) -> bool:
    if trial.criterion.expected_from or trial.locator.at != "end":
        return True
    try:
        own = trial.find(trial.locator, "number", trial.setting.reference).values
    except EvidenceError:
        return True
    return not own or power_in(own[0].heading) == power_in(value.heading)


def _against_range(value: Value, bounds: str, reading: Reading) -> list[Decimal]:
    """One meaning only, or 50 under 'Error (%)' would be below a limit of 5 by being 0.5."""
    numbers = meanings(value, reading)
    return numbers[-1:] if is_scaled(Value.typed(bounds.rpartition(" ")[2])) and not is_scaled(value) else numbers[:1]


def date(trial: Trial) -> Ruling:
    """The same day, whatever the time. An expected month is met by any of its days."""
    reading = trial.reading
    found, answers = trial.find(trial.locator, "date"), _single_answers(trial, "date")
    days = [day for answer in answers if (day := reading.day(answer))]
    if not days:
        raise Faulty(f"The value to compare with, {answers[0]}, is not a date.")

    def right(value: Value) -> bool:
        day = reading.day(value)
        if day and not day.year and any(other.year and day[1:3] == other[1:3] for other in days):
            raise Ambiguous(f"{value} is the right day and month, but gives no year.")
        return day is not None and any(day.within(other) for other in days)

    def buried(value: Value) -> Iterator[Value]:
        return (value._replace(cell=Cell(str(day))) for day in Prose(value, reading).days())

    return on_each(found, lambda each: _every(each, right, str(answers[0]), lambda v: bool(reading.day(v)), buried))


def text(trial: Trial) -> Ruling:
    """The same text, but for case, spacing and width."""
    found, answers = trial.find(trial.locator), _single_answers(trial, "any")

    def right(value: Value) -> bool:
        return any(same_text(value, answer, trial.reading) for answer in answers)

    def rule(each: Found) -> Ruling:
        turned = each.otherwise and right(each.otherwise)
        return Ruling(True, f"Found {each.otherwise}.") if turned else _every(each, right, str(answers[0]))

    return on_each(found, rule)


def same_text(value: Value, answer: Value, reading: Reading) -> bool:
    """A stored number or date has no text of its own, so it is compared by what it is."""
    if squeezed(value.text[: 4 * len(answer.text) + 4000]) == squeezed(answer.text):
        return True
    if value.cell.value is None and answer.cell.value is None:
        # In prose, a full stop ends the line rather than the value, and quotation marks only set the value off.
        if value.spot is None or value.spot.section is None:
            return False
        bare = re.sub(r"[.。]$", "", squeezed(value.text[:4000]))
        return squeezed(answer.text) in (bare, re.sub(r'^["「](.+?)[.。]?["」]$', r"\1", bare))
    key = reading.key(answer)
    return reading.key(value, dates=isinstance(key, Day)) == key


def _single_answers(trial: Trial, want: Want) -> list[Value]:
    first, *also = trial.answers(want)
    if len({trial.reading.key(value) for value in first}) != 1:
        raise Faulty(f"There must be one value to compare with, and there are {len(first)}.")
    return [first[0], *(value for answer in also for value in answer)]


def _every(
    found: Found,
    right: Callable[[Value], bool],
    wanted: str,
    plain: Callable[[Value], bool] = lambda value: True,
    buried: Callable[[Value], Iterator[Value]] = lambda value: iter(()),
) -> Ruling:
    """Every value must be right. `buried` gives the numbers or dates among the words of one that is not `plain`."""
    for value in found.values:
        if right(value) and value.text.strip():
            continue
        if found.unread:
            raise found.unread
        if not value.text.strip():
            return Ruling(False, f"{value.spot or found.place} is blank; expected {wanted}.")
        if not plain(value):
            _require_no_right_one_among_words(value, right, buried)
        return Ruling(False, f"Found {value}; expected {wanted}.")
    if not found.values:
        return Ruling(False, f"{found.place} has no value; expected {wanted}.")
    others = len(found.values) - 1
    return Ruling(True, f"Found {found.values[0]}{f' and {others} more, all right' if others else ''}.")


def _require_no_right_one_among_words(
    value: Value, right: Callable[[Value], bool], buried: Callable[[Value], Iterator[Value]]
) -> None:
    """'Not 1,200' and '1,200 after fees' differ in a way that code cannot see. '1,200 or 1,300' is no answer."""
    if _IN_WORDS.fullmatch(normal(value.text[:200])):
        raise Ambiguous(f"{value} is spelled out in words, which code does not read.")
    parts = list({part.cell.text: part for part in buried(value._replace(cell=Cell(value.text[:20_000])))}.values())
    written = value.text[:20_000].casefold()
    hedged = re.search(r"\d\W*(?:\bor\b|\bto\b|或)\W*\d|\d\s*[/;]\s*\W?\d", written) or not re.search(
        r"[^\W\d]", written
    )
    if (len(parts) == 1 or (not hedged and len(parts) <= 3)) and any(map(right, parts)):
        raise Ambiguous(f"{value} holds the right value among other words, which may change its meaning.")


def contains(trial: Trial) -> Ruling:
    """All of one answer's phrases are mentioned."""
    found, answers = trial.find(trial.locator), trial.answers()
    if not all(answers):
        raise Faulty("The value to compare with is blank.")

    def rule(each: Found) -> Ruling:
        mentioned = _mentioned_in(each, trial.reading)
        lacking = [[phrase for phrase in answer if not mentioned(phrase)] for answer in answers]
        if not all(lacking):
            return Ruling(True, f"{each.place} mentions {_listing(answers[lacking.index([])])}.")
        if each.unread:
            raise each.unread
        return Ruling(False, f"{each.place} does not mention {_listing(lacking[0])}.")

    return on_each(found, rule)


def lacks(trial: Trial) -> Ruling:
    """None of the phrases is mentioned, in view or out of it."""
    found, phrases = trial.find(trial.locator), [phrase for answer in trial.answers() for phrase in answer]

    def rule(each: Found) -> Ruling:
        unseen = ((Prose(value, trial.reading).mentions, where) for value, where in _out_of_view(each))
        for mentioned, where in ((_mentioned_in(each, trial.reading), ""), *unseen):
            if there := list(filter(mentioned, phrases)):
                return Ruling(False, f"{each.place} mentions {_listing(there)}{where}.")
        if each.unread:
            raise each.unread
        if each.shape != "list" and not each.text.strip() and not trial.locator.command:
            return Ruling(False, f"{each.place} is blank.")
        return Ruling(True, f"{each.place} does not mention {_listing(phrases)}.")

    return on_each(found, rule)


def _mentioned_in(found: Found, reading: Reading) -> Callable[[Value], bool]:
    """A phrase with markup in it, such as '## Summary' or '<h1>', is also looked for in the file's own characters."""
    prose, source = Prose(_joined(found), reading), _source(found)

    def mentioned(phrase: Value) -> bool:
        if prose.mentions(phrase):
            return True
        marked = source and re.search(r'[#<>*`|"{}\[\]]|[^\W\d],\w', phrase.text)
        return bool(marked) and Prose(Value(Cell(source)), reading).mentions(phrase)

    return mentioned


def _source(found: Found) -> str:
    whole_file = found.shape == "whole" and not found.read
    return document.source if whole_file and (document := found.values[0].document) else ""


def _out_of_view(found: Found) -> Iterator[tuple[Value, str]]:
    document = found.values[0].document if found.shape == "whole" else None
    if document is None or found.read:
        return
    kinds: dict[str, list[str]] = {}
    for piece in texts(document):
        if piece.hidden not in ("", "metadata", "formula", "defined name", "hidden row", "hidden column"):
            kinds.setdefault(piece.hidden, []).append(piece.text)
    if document.kind == "workbook":
        kinds["a sheet's name"] = [sheet.name for sheet in document.sheets]
    for kind, parts in kinds.items():
        yield found.values[0]._replace(cell=Cell(" | ".join(parts))), f" out of view ({kind})"


def _joined(found: Found) -> Value:
    if len(found.values) == 1:
        return found.values[0]
    first = found.values[0] if found.values else Value(Cell())
    return first._replace(cell=Cell(" | ".join(value.text for value in found.values)))


def _listing(values: list[Value]) -> str:
    return shorten(", ".join(f"'{value.cell.text}'" for value in values), 200)


def pattern(trial: Trial) -> Ruling:
    """The expression is found in the text, or in each of several values."""
    import regex

    found, answers = trial.find(trial.locator), trial.answers()

    def matches(expression: Value, written: str) -> bool:
        try:
            return bool(regex.search(expression.text, written, regex.MULTILINE, timeout=limits.PATTERN_SECONDS))
        except (TimeoutError, MemoryError):
            seconds = limits.PATTERN_SECONDS
            raise BadCriterion(f"The pattern ran for more than {seconds} seconds on {found.place}.") from None

    def rule(each: Found) -> Ruling:
        def right(value: Value) -> bool:
            forms = [
                form for form in dict.fromkeys([_source(each), value.text.strip(), narrow(value.text).strip()]) if form
            ]
            return any(all(any(matches(part, form) for form in forms) for part in answer) for answer in answers)

        return _every(each, right, f"a match for {answers[0][0]}")

    return on_each(found, rule)
