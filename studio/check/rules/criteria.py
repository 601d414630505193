"""Rules about a checklist being complete: that it has criteria, and that each has its parts."""

from collections import Counter
from collections.abc import Iterator

from studio.check.rule import Hit, Rule, Words, some
from studio.check.scope import Entry, Scope
from studio.ladder.finding import Severity
from studio.ladder.model import Check, Criterion, Locator, listed

_WHOLE = "id: bank-total\ntarget: The bank total is right\nexpected: 482,310.55\nevidence: recon.xlsx, sheet Summary"


def _without(field: str) -> dict[str, str]:
    return {"level-1/rubric.yaml": "\n".join(line for line in _WHOLE.splitlines() if not line.startswith(field))}


NO_CRITERIA = Rule(
    "no-criteria",
    Severity.ERROR,
    Words("No criterion decides the level.", "没有任何评分项能决定这一级是否通过。"),
    Words(
        "With no criteria, or only advisory ones, every answer would pass.",
        "没有评分项，或全是参考项时，任何答案都会通过。",
    ),
    Words("Add a criterion for each thing that the brief asks for.", "请为任务说明要求的每件事添加一个评分项。"),
    bad={"level-1/rubric.yaml": f"{_WHOLE}\nadvisory: true"},
    good={"level-1/rubric.yaml": _WHOLE},
)
MISSING_ID = Rule(
    "missing-id",
    Severity.ERROR,
    Words("A criterion has no id.", "评分项没有编号。"),
    Words(
        "Verdicts, comments and reports refer to a criterion by its id.", "评分结果、评论和报告都靠编号来指代评分项。"
    ),
    Words("Give it a short name, or run `studio check --fix`.", "请起一个简短的名字，或运行 `studio check --fix`。"),
    bad=_without("id"),
    good={"level-1/rubric.yaml": _WHOLE},
)
MISSING_TARGET = Rule(
    "missing-target",
    Severity.ERROR,
    Words("A criterion does not say what must be true.", "评分项没有写明考查目标。"),
    Words(
        "Without it, neither a judge nor a reviewer can tell what is being tested.",
        "没有目标，裁判和评审人都不知道它在考查什么。",
    ),
    Words("Say in one sentence what must be true.", "请用一句话写出必须做到的事。"),
    bad=_without("target"),
    good={"level-1/rubric.yaml": _WHOLE},
)
MISSING_EXPECTED = Rule(
    "missing-expected",
    Severity.ERROR,
    Words("A criterion does not give the right answer.", "评分项没有给出正确答案。"),
    Words(
        "A grader that is not told the answer has to redo the task, and may get it wrong.",
        "不给答案，评分者只能自己重做一遍，还可能做错。",
    ),
    Words("Write the right answer itself, or pick it from your answer.", "请写出正确答案本身，或从你的答案中选取。"),
    bad=_without("expected"),
    good={"level-1/rubric.yaml": _WHOLE},
)
MISSING_EVIDENCE = Rule(
    "missing-evidence",
    Severity.ERROR,
    Words("A criterion does not say where to look.", "评分项没有写明到哪里找证据。"),
    Words(
        "A grader that may look anywhere can be satisfied by a log or a claim instead of the work.",
        "不限定位置，评分者可能把日志或自我声明当成工作成果。",
    ),
    Words(
        "Say where the grader should look, or pick it from your answer.", "请写明评分者该看哪里，或从你的答案中选取。"
    ),
    bad=_without("evidence"),
    good={"level-1/rubric.yaml": _WHOLE},
)
INCOMPLETE_CRITERIA = Rule(
    "incomplete-criteria",
    Severity.ERROR,
    Words("Several criteria lack the same part.", "多个评分项缺少同样的内容。"),
    Words(
        "Every criterion needs an id, a target, the expected answer and its evidence. An imported checklist "
        "often has only targets, so what is left to do is one finding a level.",
        "每个评分项都需要编号、目标、期望答案和证据。导入的清单往往只有目标，所以每一级只汇总成一条提示。",
    ),
    Words(
        "Fill them in with `studio`, which goes from one to the next, or in a spreadsheet from `studio export rubric`.",
        "请在 `studio` 中逐项补全，或用 `studio export rubric` 导出表格后填写。",
    ),
    bad={"level-1/rubric.yaml": "- {id: total, target: The total is right}\n- {id: cause, target: The cause is named}"},
    good={"level-1/rubric.yaml": _WHOLE},
)
DUPLICATE_ID = Rule(
    "duplicate-id",
    Severity.ERROR,
    Words("Two criteria of a level have the same id.", "同一级里有两个评分项编号相同。"),
    Words("A verdict or a comment could be attached to the wrong one.", "评分结果或评论可能会挂到错误的那一项上。"),
    Words("Rename one of them.", "请给其中一个改名。"),
    bad={"level-1/rubric.yaml": "- {id: total, expected: 120}\n- {id: total, expected: 45}"},
    good={"level-1/rubric.yaml": "- {id: sales-total, expected: 120}\n- {id: tax-total, expected: 45}"},
    tunable=False,
)
NEEDS_REWORDING = Rule(
    "needs-rewording",
    Severity.ERROR,
    Words("An imported penalty has not been reworded.", "导入的扣分项还没有改写。"),
    Words(
        "It describes what a bad answer does. All criteria must be met, so as it stands it demands the mistake.",
        "它描述的是错误做法。而每个评分项都必须满足，照原样使用就等于要求犯这个错。",
    ),
    Words(
        "Say what a good answer does instead, then clear the 'reword' mark.",
        "请改写成正确答案应有的做法，再取消“reword”标记。",
    ),
    bad={"level-1/rubric.yaml": "target: Counts the duplicate invoice\nreword: true"},
    good={"level-1/rubric.yaml": "target: Counts invoice 2291 only once"},
)

_PARTS = {
    "id": (MISSING_ID, Words("id", "编号")),
    "target": (MISSING_TARGET, Words("target", "目标")),
    "expected": (MISSING_EXPECTED, Words("expected answer", "期望答案")),
    "evidence": (MISSING_EVIDENCE, Words("evidence", "证据")),
}


def lacking(criterion: Criterion) -> list[str]:
    """Which of id, target, expected and evidence a criterion still lacks."""
    evidence = criterion.evidence
    present = (
        criterion.id.strip(),
        criterion.target.strip(),
        "".join(listed(criterion.expected)).strip() or (criterion.check is Check.SET and criterion.expected == []),
        any(getattr(evidence, key) for key in evidence.model_fields_set - {"at"})
        if isinstance(evidence, Locator)
        else evidence.strip(),
    )
    return [] if all(present) else [part for part, value in zip(_PARTS, present, strict=True) if not value]


def check(scope: Scope) -> Iterator[Hit]:
    """What the checklist and its criteria lack."""
    if not scope.entries:
        yield NO_CRITERIA.hit(scope.rubric("sections"), "The checklist is empty.", "检查清单是空的。")
    elif all(entry.criterion.advisory for entry in scope.entries):
        yield NO_CRITERIA.hit(scope.rubric("sections"), "Every criterion is advisory.", "所有评分项都只是参考项。")
    yield from _incomplete(scope)
    seen: dict[str, Entry] = {}
    for entry in scope.entries:
        id = entry.criterion.id.strip()
        if id and (first := seen.setdefault(id, entry)) is not entry:
            line = scope.ladder.line(f"{scope.level.name}/rubric.yaml", first.path)
            yield DUPLICATE_ID.hit(
                entry.at("id"), f"The id '{id}' is already used on line {line}.", f"编号“{id}”已在第 {line} 行用过。"
            )
        if entry.criterion.reword:
            yield NEEDS_REWORDING.hit(
                entry.at("target"),
                "This came in as a penalty: it says what a bad answer does.",
                "这是导入的扣分项，描述的是错误做法。",
            )


def _incomplete(scope: Scope) -> Iterator[Hit]:
    gaps = [(e, part) for e in scope.entries for part in lacking(e.criterion) if not scope.unread(e.at(part))]
    counts = Counter(part for _, part in gaps)
    if max(counts.values(), default=0) < 2:
        for entry, part in gaps:
            rule, words = _PARTS[part]
            yield rule.hit(entry.at(part), f"This criterion has no {words.en}.", f"这个评分项缺少{words.zh}。")
        return
    names = {entry.path: entry.name for entry, _ in gaps}
    parts = [(counts[part], words) for part, (_, words) in _PARTS.items() if counts[part]]
    en = ", ".join(f"{count} with no {words.en}" for count, words in parts)
    zh = "，".join(f"{count} 个缺少{words.zh}" for count, words in parts)
    first, part = gaps[0]
    yield INCOMPLETE_CRITERIA.hit(
        first.at(part),
        f"{len(names)} criteria are unfinished ({en}): {some(names.values(), 8)}",
        f"有 {len(names)} 个评分项还没写完（{zh}）：{some(names.values(), 8)}",
    )
