"""Rules about where a criterion looks and how it is decided."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from studio.base.files import Tree, stays_inside
from studio.check.doubts import Doubt, untold
from studio.check.rule import Hit, Place, Rule, Words, closest, some
from studio.check.rules.briefs import unknown_names
from studio.check.rules.criteria import lacking
from studio.check.rules.level import UNKNOWN_FILE, escaping
from studio.check.rules.links import delivers
from studio.check.rules.wording import is_placeholder
from studio.check.scope import Entry, Scope
from studio.check.words import spaced
from studio.evidence.folder import Folder
from studio.evidence.values.normal import best_closeness
from studio.grade.faults import faults, source_of
from studio.ladder.finding import Severity
from studio.ladder.model import Check, Locator, listed
from studio.ladder.state import matching, original_inputs

_TOTAL = "expected: 1200\nevidence: {file: recon.csv, label: Bank total}\ncheck: number"
_RECON = {"level-1/reference/recon.csv": "Bank total,1200", "level-1/rubric.yaml": _TOTAL}
_SALES = {"level-1/inputs/sales.xlsx": "(a workbook with the sheet March)"}

BAD_CHECK = Rule(
    "bad-check",
    Severity.ERROR,
    Words("Code cannot decide a criterion as it is written.", "按现在的写法，程序无法判定这个评分项。"),
    Words("Every answer would be left ungraded, the right one too.", "任何答案都无法评分，正确的答案也不例外。"),
    Words("Correct the field, or choose another check.", "请改正这个字段，或换一种判定方式。"),
    bad={"level-1/rubric.yaml": _TOTAL.replace("1200", "About twelve hundred")},
    good={"level-1/rubric.yaml": _TOTAL},
)
UNUSED_OPTION = Rule(
    "unused-option",
    Severity.WARNING,
    Words("A criterion sets an option that its check does not use.", "评分项设置了它的判定方式用不到的选项。"),
    Words("The author counts on it, and the grader ignores it.", "作者以为它会生效，评分时却会被忽略。"),
    Words("Choose the check that uses it, or delete the option.", "请改用会用到它的判定方式，或删除这个选项。"),
    bad={"level-1/rubric.yaml": _TOTAL.replace("number", "text\ntolerance: 0.01")},
    good={"level-1/rubric.yaml": f"{_TOTAL}\ntolerance: 0.01"},
)
UNDECLARED_DELIVERABLE = Rule(
    "undeclared-deliverable",
    Severity.ERROR,
    Words("A criterion reads a file that the agent is never asked for.", "评分项读取了一个从未要求智能体提交的文件。"),
    Words(
        "The agent cannot know the name, so a right answer fails.", "智能体无从得知这个文件名，正确的答案也会不通过。"
    ),
    Words("Add the file to the level's deliverables.", "请把该文件加入这一级的交付物。"),
    bad={**_RECON, "level-1/level.yaml": "deliverables: [memo.md]"},
    good={**_RECON, "level-1/level.yaml": "deliverables: [memo.md, recon.csv]"},
)
UNKNOWN_SHEET = Rule(
    "unknown-sheet",
    Severity.ERROR,
    Words("Something names a sheet that is not there.", "提到的工作表并不存在。"),
    Words(
        "A criterion that reads it fails even the author's own answer. In a brief, it is a warning.",
        "读取它的评分项连作者自己的答案都通不过。如果出现在任务说明里，则只作警告。",
    ),
    Words("Correct the name, or rename the sheet.", "请改正名称，或给工作表改名。"),
    bad={**_SALES, "level-1/brief.md": 'Total the sheet "April" of sales.xlsx.'},
    good={**_SALES, "level-1/brief.md": 'Total the sheet "March" of sales.xlsx.'},
)

_MOST_CANDIDATES = 500
"""Among more files than this, looking for the nearest name would be felt while typing."""
_USED_BY = {
    "decimals": (Check.NUMBER, Check.TABLE, Check.SET),
    "tolerance": (Check.NUMBER, Check.TABLE, Check.SET),
    "match": (Check.SET, Check.TABLE),
    "by": (Check.TABLE,),
    "columns": (Check.TABLE,),
}
_QUOTED = r"[\"“'‘`「*]{1,2}([^\"“”'‘’`「」*\n]{1,31})[\"”'’`」*]{1,2}"
_SHEET_NAMED = (
    rf"\b(?:[Ww]ork)?(?:[Ss]heet|[Tt]ab) (?:called |named )?{_QUOTED}"
    rf"|{_QUOTED} ?(?:(?:work)?sheet\b|tab\b|工作表)|工作表{_QUOTED}"
    r"|\b(?:[Ww]ork)?(?:[Ss]heet|[Tt]ab) (?:called |named )?([A-Z]\w+)|\b[Tt]he ([A-Z]\w+) (?:(?:work)?sheet|tab)\b"
)
_TO_BE_MADE = re.compile(r"\b(?:add|create|make|new|write|put)\b|新增|新建|添加|增加", re.I)


def check(scope: Scope) -> Iterator[Hit]:
    """Criteria that look where nothing is, or that code cannot decide."""
    looked_at: dict[tuple[str, str], bool] = {}
    unknown: dict[str, list[str]] = {}
    for entry in scope.entries:
        criterion = entry.criterion
        if entry.typed:
            yield from _undecidable(scope, entry)
        for field, locator in (
            ("evidence", entry.locator),
            ("expected_from", source_of(criterion) if entry.typed else None),
        ):
            if locator and locator.file and not looked_at.get((locator.file, locator.at)):
                hit = _file(scope, entry, field, locator)
                looked_at[locator.file, locator.at] = hit is None and criterion.check is not Check.ABSENT
                yield from filter(None, [hit])
        if isinstance(criterion.evidence, str) and not entry.typed and scope.level.spec.deliverables:
            if criterion.evidence not in unknown:
                unknown[criterion.evidence] = [name for _, name in unknown_names(scope, criterion.evidence)]
            for name in unknown[criterion.evidence]:
                yield _not_there(entry.at("evidence"), name, scope.end, sure=False)


def doubts(scope: Scope) -> Iterator[Doubt]:
    """The files that the brief names and nobody supplies. One may yet be in an archive."""
    named = {name: offset for offset, name in reversed(list(unknown_names(scope, scope.level.brief)))}
    for name, offset in named.items():
        yield Doubt(_not_there(scope.brief(offset), name, scope.end, sure=False), (), name)


def _undecidable(scope: Scope, entry: Entry) -> Iterator[Hit]:
    criterion = entry.criterion
    for field, why in faults(criterion):
        # Other rules say it better where the field is empty, a placeholder or a path that leads out.
        value = getattr(criterion, field)
        file = entry.locator and entry.locator.file
        said = field in lacking(criterion) or (isinstance(value, str) and is_placeholder(value))
        if not said and not scope.partly_read(entry) and (not file or stays_inside(file)):
            yield BAD_CHECK.hit(entry.at(field), why, f"{BAD_CHECK.summary.zh}（{why}）")
    for option in sorted(_USED_BY.keys() & criterion.model_fields_set):
        if criterion.check not in _USED_BY[option] and getattr(criterion, option) != "exactly":
            yield UNUSED_OPTION.hit(
                entry.at(option),
                f"The check '{criterion.check}' does not use '{option}'.",
                f"判定方式“{criterion.check}”不会用到“{option}”。",
            )


def _not_there(place: Place, name: str, tree: Tree, *, sure: bool) -> Hit:
    hint = _nearest(name, tuple(tree)) if len(tree) <= _MOST_CANDIDATES else None
    return UNKNOWN_FILE.hit(place, f"There is no file {name}.", f"没有 {name} 这个文件。", hint, sure=sure)


@lru_cache(maxsize=256)
def _nearest(name: str, names: tuple[str, ...]) -> Words | None:
    return closest(name, names)


def _tree_at(scope: Scope, locator: Locator) -> Tree:
    if locator.at == "inputs":
        return original_inputs(scope.ladder, scope.level.number)
    return scope.start if locator.at == "start" else scope.end


def _file(scope: Scope, entry: Entry, field: str, locator: Locator) -> Hit | None:
    name, tree = locator.file or "", _tree_at(scope, locator)
    place = entry.at(field) if isinstance(getattr(entry.criterion, field), str) else entry.at(field, "file")
    if outside := escaping(place, name):
        return outside
    if (field == "evidence" and entry.criterion.check is Check.ABSENT) or is_placeholder(name):
        return None
    if locator.at == "end" and delivers(scope.level, name):
        return None
    holder = re.sub(r"(?i)(\.(?:zip|eml))/.*", r"\1", name)
    found = Folder(tree).fitting(holder)
    if not found:
        return _not_there(place, name, tree, sure=True)
    if any(each in level.inputs or delivers(level, each) for each in found for level in scope.so_far):
        return None
    if not untold(scope, [holder]) or any(level.problems for level in scope.so_far):
        return None
    return UNDECLARED_DELIVERABLE.hit(
        place, f"This reads {name}, which no brief asks for.", f"这一项要读取 {name}，但任务说明从未要求提交它。"
    )


def check_sheets(scope: Scope, sheets: Mapping[Path, tuple[str, ...]]) -> Iterator[Hit]:
    """Sheets that are named and not there. `sheets` gives those of each workbook, by its path."""
    known = {
        spaced(name)
        for level in scope.so_far
        for tree in (level.inputs, level.reference)
        for path in tree.values()
        for name in sheets.get(path, ())
    }
    if not known:
        return
    for entry in scope.entries:
        locator = entry.locator
        if locator and locator.sheet and locator.file and entry.criterion.check is not Check.ABSENT:
            tree = _tree_at(scope, locator)
            held = [name for file in matching(locator.file, tree)[:1] for name in sheets.get(tree[file], ())]
            if held and not any(best_closeness(listed(locator.sheet), name) for name in held):
                wanted = listed(locator.sheet)[0]
                yield UNKNOWN_SHEET.hit(
                    entry.at("evidence", "sheet"),
                    f"{locator.file} has no sheet '{wanted}'; it has {some(held, 8)}.",
                    f"{locator.file} 里没有工作表“{wanted}”，只有 {some(held, 8)}。",
                    closest(wanted, held),
                    sure=not entry.criterion.else_,
                )
    brief = scope.level.brief
    for found in re.finditer(_SHEET_NAMED, brief) if re.search("heet|[Tt]ab|工作表", brief) else ():
        name = found[found.lastindex or 1]
        clause = re.split(r"[.。\n]\s|。", brief[max(0, found.start() - 60) : found.start()])[-1]
        if not any(spaced(name) in each for each in known) and not _TO_BE_MADE.search(clause):
            said = f"No workbook so far has a sheet '{name}'.", f"到这一级为止，没有哪个工作簿含有工作表“{name}”。"
            yield UNKNOWN_SHEET.hit(scope.brief(found.start()), *said, sure=False)
