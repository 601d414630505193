"""Rules about criteria that grade what the agent was never told."""

import re
from collections.abc import Iterator

from studio.base.text import shorten
from studio.check.contents import File
from studio.check.doubts import Doubt, untold
from studio.check.rule import Hit, Place, Rule, Words
from studio.check.scope import Entry, Scope
from studio.check.words import SMALL_WORDS, fold, has_digit, quoted_parts, share, stem, terms, tokens, word_set
from studio.ladder.finding import Severity
from studio.ladder.model import Check, Locator, listed
from studio.ladder.state import matching

_ON_SUMMARY = "expected: 1200\nevidence: {file: recon.xlsx, sheet: Summary, label: Bank total}\ncheck: number"
_IN_B14 = "expected: 1200\nevidence: {file: recon.xlsx, cell: B14}\ncheck: number"
_YIELD = "expected: 96.124991\nevidence: {file: yield.csv, label: Yield}\ncheck: number"
_EXCLUDES = {"level-1/rubric.yaml": "target: The list excludes zero-balance accounts"}

UNSTATED_NAME = Rule(
    "unstated-name",
    Severity.WARNING,
    Words("A criterion looks under a name that the agent was never given.", "评分项按一个从未告诉智能体的名称去查找。"),
    Words(
        "A right answer under another sheet name, header or label would fail.",
        "正确的答案只因工作表名、表头或标签不同就会不通过。",
    ),
    Words(
        "Give the name in the brief or a template, or add `else: judge`.",
        "请在任务说明或模板中给出该名称，或加上 `else: judge`。",
    ),
    bad={"level-1/brief.md": "Reconcile March and report the bank total.", "level-1/rubric.yaml": _ON_SUMMARY},
    good={"level-1/brief.md": "Report the bank total on a sheet called Summary.", "level-1/rubric.yaml": _ON_SUMMARY},
)
UNSTATED_FORMAT = Rule(
    "unstated-format",
    Severity.WARNING,
    Words(
        "A unit, a rounding, an order or a format is graded but never given.",
        "评分涉及的单位、舍入、顺序或格式从未交代过。",
    ),
    Words(
        "The agent can only guess, and a right answer fails on a wrong guess.",
        "智能体只能靠猜，答案正确也可能因为猜错而不通过。",
    ),
    Words("Ask for it in the brief, or drop it from the criterion.", "请在任务说明中提出这项要求，或从评分项中删去。"),
    bad={"level-1/brief.md": "Report revenue.", "level-1/rubric.yaml": "target: Revenue is in thousands"},
    good={"level-1/brief.md": "Report revenue in thousands.", "level-1/rubric.yaml": "target: Revenue is in thousands"},
)
UNASKED_DEMAND = Rule(
    "unasked-demand",
    Severity.WARNING,
    Words(
        "A criterion leaves something out that nobody said to leave out.",
        "评分项要求排除某些内容，却没有人这样要求过。",
    ),
    Words(
        "It is the commonest fault in public benchmarks: the author knows a rule and forgets that the agent does "
        "not. A brief, an input, a stakeholder's fact or a declared link may teach it.",
        "这是公开基准里最常见的问题：作者知道某条规则，却忘了智能体并不知道。任务说明、输入文件、相关人员的信息或已声明的链接都可以交代它。",
    ),
    Words("Give the rule in a brief or an input, or drop it.", "请在任务说明或输入文件中给出这条规则，或删去它。"),
    bad={**_EXCLUDES, "level-1/brief.md": "List the accounts with their balances."},
    good={**_EXCLUDES, "level-1/brief.md": "List the accounts whose balance is not zero."},
)
SOURCE_NOT_FOUND = Rule(
    "source-not-found",
    Severity.WARNING,
    Words("A criterion's source is in no brief and no input.", "评分项的出处在任务说明和输入文件里都找不到。"),
    Words(
        "The source shows that the thing was asked for. If those words are gone, the criterion may now demand "
        "what nobody asks.",
        "出处用来证明这件事确实被要求过。这些话不在了，评分项就可能在要求没人提过的事。",
    ),
    Words("Quote the words that ask for it, or name the input.", "请引用提出这项要求的原话，或写出输入文件的名称。"),
    bad={"level-1/brief.md": "Reconcile March.", "level-1/rubric.yaml": "source: report the bank total"},
    good={"level-1/brief.md": "Report the bank total.", "level-1/rubric.yaml": "source: report the bank total"},
)
TOO_PRECISE = Rule(
    "too-precise",
    Severity.WARNING,
    Words("A number must match to more decimals than were asked for.", "数值要求的小数位数超出了任务的要求。"),
    Words("A right answer, rounded as any professional would, fails.", "正确的答案只要按常规舍入就会不通过。"),
    Words(
        "Set `decimals` or `tolerance`, or ask for that precision in the brief.",
        "请设置 `decimals` 或 `tolerance`，或在任务说明中写明精度。",
    ),
    bad={"level-1/rubric.yaml": _YIELD},
    good={"level-1/rubric.yaml": f"{_YIELD}\ndecimals: 2"},
)
FIXED_CELL = Rule(
    "fixed-cell",
    Severity.WARNING,
    Words("A criterion reads one cell of a layout that nothing fixes.", "评分项读取固定的单元格，但版式从未规定过。"),
    Words(
        "Without a template, a right answer will have the value in another cell.",
        "没有模板时，正确的答案会把这个值放在别的单元格。",
    ),
    Words(
        "Find the value by its label or headers, or add a template to the inputs.",
        "请改用标签或表头来定位，或在输入文件中加入模板。",
    ),
    bad={"level-1/brief.md": "Report the total.", "level-1/rubric.yaml": _IN_B14},
    good={"level-1/brief.md": "Put the total in B14.", "level-1/rubric.yaml": _IN_B14},
)
EXACT_WORDING = Rule(
    "exact-wording",
    Severity.WARNING,
    Words("A criterion demands the author's own sentence.", "评分项要求与作者的句子一字不差。"),
    Words("The same thing said in other words would fail.", "意思相同、说法不同的答案会不通过。"),
    Words(
        "Check only a name or a number, or leave the sentence to the judge.",
        "请只检查名称或数字，或把这句话交给裁判判定。",
    ),
    bad={"level-1/rubric.yaml": "expected: The invoice was paid twice by mistake\nevidence: memo.md\ncheck: contains"},
    good={"level-1/rubric.yaml": "expected: INV-2291\nevidence: memo.md\ncheck: contains"},
)

_FORMATS = (
    (r"\bin thousands\b|千元", "thousand|000s|千"),
    (r"\bin millions\b|百万元", "million|百万"),
    (r"以万元|万元为单位", "万"),
    (r"\bas a percent\w*|以百分[比数]", "percent|per cent|%|百分|占比|率"),
    (
        r"\bround(?:ed|s)? (?:up |down )?to\b|\bto \w+ decimal|四舍五入|保留.位小数",
        "round|decimal|nearest|cents|whole|舍入|四舍|小数|取整|精确到",
    ),
    (
        r"\b(?:sorted|ordered|ranked) (?:by|from|alpha\w+)|\b(?:ascending|descending"
        r"|alphabetical|chronological) order|[升降]序|按.{1,12}排序",
        "sort|order|rank|first|alphabet|chronolog|scending|序|排列|排名|top |前十|从高到|从大到|从低到|从小到",
    ),
    (r"\byyyy.mm.dd|\bdd.mm.yyyy|\bmm.dd.yyyy|\biso (?:8601|format|date)", "yyyy|iso|date format|日期格式"),
    (r"\b(?:at most|no more than|under|fewer than|within) \w+ words\b|(?:不超过|少于)\s*\d+\s*字", "words|字"),
    (r"\b(?:at most|no more than|fits on|within) \w+ pages?\b|不超过.{1,3}页", "page|页"),
)
_FORMAT = re.compile("|".join(f"({pattern})" for pattern, _ in _FORMATS))
_COMMON_IN_DATA = ("order", "first", "top ", "%", "率", "序", "字")
_FORMAT_CUES = word_set(
    "thousands millions percent percentage round rounded rounds decimal decimals sorted ordered ranked order yyyy iso "
    "words page pages 千 万 百 舍 留 序 字 页"
)
_EXCLUSION = re.compile(
    r"\b(?:exclud(?:es?|ing)|omit(?:s|ting)?|leav(?:es?|ing) out|ignor(?:es?|ing)|does not (?:include|count|list))"
    r" ((?:[a-z]+[ -]?){1,7})|((?:[a-z]+[ -]){1,5})(?:are|is) (?:excluded|omitted|left out|ignored)"
    r"|(?:排除|剔除|不含|不包[括含]|不计入)了?([\u4e00-\u9fff]{2,10})"
)
_EXCLUSION_CUES = word_set(
    "exclude excludes excluding excluded omit omits omitting omitted out "
    "ignore ignores ignoring ignored not 除 含 包 计"
)
_SELF_EVIDENT = terms(
    "duplicate duplicated repeated second twice double extra blank empty header headers total subtotal void voided "
    "cancelled canceled row rows line lines record records entry entries item items one two three both other others "
    "anything nothing none no not only whose already rightly correctly "
    "whether have wrong 无关 重复 作废 空白 表头 合计 记录"
)
_HEADER_WITHIN = 20
"""How many lines may stand above a table's header."""
_TEMPLATE = re.compile(r"template|\bform\b|blank|layout|模板|样表|空表")
_DECIMALS = re.compile(r"(\d[\d,]*)?\.(\d+)\s*(%?)")
_PRECISION = (
    "decimal place",
    "decimals",
    "significant",
    "unrounded",
    "not round",
    "full precision",
    "位小数",
    "小数点后",
    "有效数字",
)


def check(scope: Scope) -> Iterator[Hit]:
    """Strictness that no input could excuse."""
    for entry in scope.entries:
        if entry.criterion.check is Check.NUMBER and entry.expected and (hit := _too_precise(scope, entry)):
            yield hit
        if entry.typed and entry.locator and entry.locator.cell and (hit := _fixed_cell(scope, entry, entry.locator)):
            yield hit


def doubts(scope: Scope) -> Iterator[Doubt]:
    """What criteria demand and no brief gives. An input still may."""
    named: set[tuple[str, ...]] = set()
    for entry in scope.entries:
        criterion = entry.criterion
        if criterion.source:
            yield from _source(scope, entry, criterion.source)
        if criterion.advisory:
            continue
        if entry.typed and entry.locator and not criterion.else_:
            yield from _names(scope, entry, entry.locator, named)
        if criterion.check in (Check.TEXT, Check.CONTAINS) and not criterion.expected_from:
            yield from _sentences(scope, entry)
        said = fold(criterion.target if entry.typed else "\n".join([criterion.target, *entry.expected]))
        words = set(tokens(said))
        if not words.isdisjoint(_FORMAT_CUES):
            yield from _format(scope, entry, said)
        if not words.isdisjoint(_EXCLUSION_CUES):
            yield from _exclusion(scope, entry, said)


def _too_precise(scope: Scope, entry: Entry) -> Hit | None:
    criterion, written = entry.criterion, entry.expected[0]
    found = _DECIMALS.search(written)
    if not found or criterion.tolerance or criterion.min or criterion.max or criterion.expected_from:
        return None
    fraction = found[2].rstrip("0")
    if criterion.decimals is not None:
        fraction = fraction[: max(0, criterion.decimals - (2 if found[3] else 0))]
    digits = ((found[1] or "").replace(",", "") + fraction).lstrip("0")
    if len(fraction) <= 2 or len(digits) < 5 or (criterion.decimals is not None and not untold(scope, _PRECISION)):
        return None
    counts = (str(len(fraction)), "zero one two three four five six".split()[min(len(fraction), 6)])  # noqa: SIM905
    if not untold(scope, [f"{count} {unit}" for count in counts for unit in ("decimal", "位小数")]):
        return None
    value = float(f"{(found[1] or '0').replace(',', '')}.{found[2]}")
    rounded = f"{value:.2f}" if value >= 1 else f"{value:.3g}"
    return TOO_PRECISE.hit(
        entry.at("expected"),
        f"Only {written} passes, so a right answer rounded to {rounded}{found[3]} would fail.",
        f"只有 {written} 能通过，舍入成 {rounded}{found[3]} 的正确答案会不通过。",
    )


def layout_is_fixed(scope: Scope, locator: Locator) -> bool:
    """Whether the agent can know where things go in a file: it has the file or a template, or is told the cell."""
    cell, file = (locator.cell or "").replace("$", ""), locator.file or ""
    if matching(file, scope.start) or (cell and not untold(scope, [cell])):
        return True
    suffix = file.rpartition(".")[2]
    alike = [name for level in scope.so_far for name in level.inputs if name.endswith(f".{suffix}")]
    spoken_of = not untold(scope, ["template", "copy of", "fill in", "layout", "模板", "填写", "填入"])
    return any(spoken_of or _TEMPLATE.search(name.lower()) for name in alike)


def _fixed_cell(scope: Scope, entry: Entry, locator: Locator) -> Hit | None:
    if entry.criterion.else_ or entry.criterion.advisory or layout_is_fixed(scope, locator):
        return None
    cell = locator.cell
    return FIXED_CELL.hit(
        entry.at("evidence", "cell"),
        f"Nothing tells the agent to put this value in {cell}.",
        f"没有任何地方告诉智能体要把这个值放在 {cell}。",
    )


def _source(scope: Scope, entry: Entry, source: str) -> Iterator[Doubt]:
    if fold(source).strip().rpartition("/")[2] in scope.base_names:
        return
    for part in quoted_parts(source):
        if untold(scope, [part]):
            quoted = shorten(part, 60)
            hit = SOURCE_NOT_FOUND.hit(
                entry.at("source"), f"No brief so far says '{quoted}'.", f"到这一级为止的任务说明里都没有“{quoted}”。"
            )
            yield Doubt(hit, (part.strip(),))
            return


def _names(scope: Scope, entry: Entry, locator: Locator, named: set[tuple[str, ...]]) -> Iterator[Doubt]:
    """Each name once a level, since one sentence in the brief mends every criterion that uses it."""
    if locator.app or locator.at != "end" or entry.criterion.check is Check.ABSENT:
        return
    criterion = entry.criterion
    uses = [(key, listed(getattr(locator, key))) for key in ("sheet", "section", "label", "column")]
    for header, values in (locator.row or {}).items():
        uses += [("row", [header]), ("row", [value for value in listed(values) if not has_digit(value)])]
    uses += [("where", [header]) for header in locator.where or ()]
    uses += [("key", [part]) for part in re.split(r"[.\[\]]", locator.key) if not part.isdigit()] if locator.key else []
    uses += [("by", [name]) for name in listed(criterion.by)] + [
        ("columns", listed(n)) for n in criterion.columns or ()
    ]
    for key, alternatives in uses:
        if any(alternatives) and (names := tuple(alternatives)) not in named:
            named.add(names)
            yield from _name(scope, entry.at(key) if key in ("by", "columns") else entry.at("evidence", key), names)


def _name(scope: Scope, place: Place, names: tuple[str, ...]) -> Iterator[Doubt]:
    if untold(scope, names):
        hit = UNSTATED_NAME.hit(
            place,
            f"This looks for '{names[0]}', a name that no brief or input gives.",
            f"这一项要查找“{names[0]}”，但任务说明和输入文件都没有给出这个名称。",
        )
        yield Doubt(hit, names)


def header_doubts(scope: Scope, reference: File) -> Iterator[Doubt]:
    """A `table` check that lists no columns demands every header of the reference's file."""
    for entry in scope.entries:
        criterion, locator = entry.criterion, entry.locator
        if criterion.check is not Check.TABLE or not locator or locator.file != reference.name:
            continue
        narrowed = criterion.columns or criterion.expected_from or locator.column or locator.query
        keys = {fold(name) for name in listed(criterion.by)}
        if narrowed or criterion.advisory or criterion.else_ or not keys:
            continue
        for line in reference.content.text.split("\n", _HEADER_WITHIN)[:_HEADER_WITHIN]:
            cells = re.split("\t" if "\t" in line else "[,;|]", line[:2000])
            headers = {fold(name): name for cell in cells if (name := cell.strip('" '))}
            if keys <= headers.keys():
                for header in (name for folded, name in headers.items() if folded not in keys):
                    # The grader finds a column whatever unit follows its name.
                    yield from _name(scope, entry.at("check"), (re.split(r"(?<=.)[(（]", header)[0].strip(),))
                break


def _sentences(scope: Scope, entry: Entry) -> Iterator[Doubt]:
    for text in entry.expected:
        words = tokens(text)
        sentence = len(words) >= 5 and not SMALL_WORDS.isdisjoint(words) if text.isascii() else len(words) >= 12
        if sentence and untold(scope, [text]):
            quoted = shorten(text, 60)
            hit = EXACT_WORDING.hit(
                entry.at("expected"), f"Only the very words '{quoted}' pass.", f"只有一字不差的“{quoted}”才能通过。"
            )
            yield Doubt(hit, (text,))


def _format(scope: Scope, entry: Entry, said: str) -> Iterator[Doubt]:
    # After a number, a unit only says what that number is.
    if (found := _FORMAT.search(said)) and not said[: found.start()].rstrip(" (")[-1:].isdigit():
        phrases = tuple(_FORMATS[(found.lastindex or 1) - 1][1].split("|"))
        briefs = fold("\n".join(level.brief for level in scope.so_far))
        if not any(phrase in briefs for phrase in phrases) and not _taught(scope, terms(found.group())):
            hit = UNSTATED_FORMAT.hit(
                entry.at("target" if found.start() < len(entry.criterion.target) else "expected"),
                f"This grades '{found.group()}', which no brief or input asks for.",
                f"这一项考查“{found.group()}”，但任务说明和输入文件都没有这样要求。",
            )
            # In data, a word such as 'order' or 'first' means something else.
            yield Doubt(hit, tuple(phrase for phrase in phrases if phrase not in _COMMON_IN_DATA))


def _exclusion(scope: Scope, entry: Entry, said: str) -> Iterator[Doubt]:
    found = _EXCLUSION.search(said)
    if not found:
        return
    what = re.split(r" (?:from|and|in|when|because|so) ", found[found.lastindex or 1].strip())[0]
    subject = terms(what) - _SELF_EVIDENT
    if _taught(scope, subject):
        return
    if what.isascii():
        unknown = [word for word in tokens(what) if stem(word) in subject and untold(scope, [stem(word)])]
        phrases = tuple(map(stem, unknown[:1]))
    else:
        phrases = tuple(sorted(pair for pair in subject if untold(scope, [pair])))
        phrases = phrases if 2 * len(phrases) > len(subject) else ()
    if phrases:
        hit = UNASKED_DEMAND.hit(
            entry.at("target" if found.start() < len(entry.criterion.target) else "expected"),
            f"This leaves out '{what}', and no brief, input or link says to.",
            f"这一项要求排除“{what}”，但任务说明、输入文件和复用链接都没有这样说。",
        )
        yield Doubt(hit, phrases)


def _taught(scope: Scope, subject: frozenset[str]) -> bool:
    """Whether one of the level's links says that this was learnt below."""
    return any(share(subject, terms(link.what)) > 0.6 for link in scope.level.spec.reuses)
