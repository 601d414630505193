"""Rules about a level's parts: its brief, title, deliverables and reference."""

from collections.abc import Iterator

from studio.base.files import stays_inside
from studio.check.rule import Hit, Place, Rule, Words, closest, some
from studio.check.scope import Scope
from studio.ladder.finding import Severity
from studio.ladder.state import matching, removed_by

EMPTY_LEVEL = Rule(
    "empty-level",
    Severity.ERROR,
    Words("A level has not been started.", "这一级还没有开始写。"),
    Words(
        "An agent must climb every level, so each needs an assignment.", "智能体要逐级完成任务，所以每一级都要有内容。"
    ),
    Words(
        "Write the brief, add the input files and your own answer, then make the checklist.",
        "请先写任务说明，再添加输入文件和你自己的答案，最后编写检查清单。",
    ),
    bad={"level-1/brief.md": "", "level-1/level.yaml": "title: March", "level-1/rubric.yaml": "sections: []"},
    good={"level-1/brief.md": "Reconcile the March bank statement."},
)
MISSING_BRIEF = Rule(
    "missing-brief",
    Severity.ERROR,
    Words("A level has no brief.", "这一级没有任务说明。"),
    Words("The brief is all that the agent is told.", "任务说明是智能体得到的全部指示。"),
    Words("Write the assignment as you would for a new colleague.", "请像给新同事布置工作那样写出任务。"),
    bad={"level-1/brief.md": "", "level-1/level.yaml": "deliverables: [recon.xlsx]"},
    good={"level-1/brief.md": "Reconcile the March bank statement."},
)
MISSING_TITLE = Rule(
    "missing-title",
    Severity.ERROR,
    Words("A level or a section has no title.", "级别或分组没有标题。"),
    Words(
        "Reviews and reports name a level by its title. A section's title is the only feedback that an agent gets.",
        "评审和报告用标题来称呼每一级；分组标题则是智能体能得到的唯一反馈。",
    ),
    Words("Name it in a few words, without giving an answer away.", "请用几个字命名，不要泄露答案。"),
    bad={"level-1/level.yaml": "deliverables: [recon.xlsx]"},
    good={"level-1/level.yaml": "title: Reconcile March\ndeliverables: [recon.xlsx]"},
)
NO_DELIVERABLES = Rule(
    "no-deliverables",
    Severity.ERROR,
    Words("A level asks for nothing to be handed in.", "这一级没有要求提交任何成果。"),
    Words(
        "Only declared deliverables and evidence are graded. A level whose work is done in an app, or is tested by a "
        "command, needs none.",
        "只有声明过的交付物和证据会被评分。在应用里完成、或由命令测试的级别可以没有交付物。",
    ),
    Words("Name the files to hand in.", "请列出要提交的文件。"),
    bad={"level-1/level.yaml": "title: Reconcile March"},
    good={"level-1/level.yaml": "title: Reconcile March\ndeliverables: [recon.xlsx]"},
)
MISSING_REFERENCE = Rule(
    "missing-reference",
    Severity.ERROR,
    Words("The author's own answer lacks a deliverable.", "作者自己的答案里缺少某个交付物。"),
    Words(
        "The reference shows that the level can be passed, is what the judge compares with, and is where later "
        "levels start from. A pattern must match exactly one file.",
        "参考答案证明这一级可以通过，是裁判对照的依据，也是后面各级的起点。通配名称必须恰好匹配一个文件。",
    ),
    Words("Add your own answer under that name, or correct the name.", "请以这个名称添加你的答案，或改正名称。"),
    bad={"level-1/level.yaml": "deliverables: [memo.md]", "level-1/reference/notes.md": "Paid twice."},
    good={"level-1/level.yaml": "deliverables: [memo.md]", "level-1/reference/memo.md": "Paid twice."},
)
UNSAFE_PATH = Rule(
    "unsafe-path",
    Severity.ERROR,
    Words("A path leads out of the agent's folder.", "路径指向了智能体的文件夹之外。"),
    Words(
        "Deliverables, evidence and links name files in the agent's folder. Nothing outside it is ever read.",
        "交付物、证据和复用链接都只能指向智能体文件夹里的文件，之外的内容一律不会读取。",
    ),
    Words(
        "Give the path from the agent's folder, with no drive and no '..'.",
        "请从智能体的文件夹写起，不要带盘符或“..”。",
    ),
    bad={"level-1/level.yaml": "deliverables: [../memo.md]"},
    good={"level-1/level.yaml": "deliverables: [memo.md]"},
    tunable=False,
)
UNKNOWN_FILE = Rule(
    "unknown-file",
    Severity.ERROR,
    Words("Something names a file that is not there.", "提到的文件并不存在。"),
    Words(
        "A criterion that reads such a file fails every answer, and a brief that names one sends the agent "
        "looking in vain. In prose, where a name may be only an example, this is a warning.",
        "读取这种文件的评分项会让所有答案都不通过；任务说明里提到它，则会让智能体白找。正文里的名称可能只是举例，所以只作警告。",
    ),
    Words("Correct the name, or add the file.", "请改正名称，或添加该文件。"),
    bad={"level-1/brief.md": "Match bank-march.csv to the ledger.", "level-1/inputs/bank-03.csv": "Date,Amount"},
    good={"level-1/brief.md": "Match bank-03.csv to the ledger.", "level-1/inputs/bank-03.csv": "Date,Amount"},
)


def blank(scope: Scope) -> Hit | None:
    """The one finding of a level on which work has not begun."""
    level = scope.level
    if level.brief.strip() or level.spec.deliverables or scope.entries or level.problems:
        return None
    return EMPTY_LEVEL.hit(scope.brief(), f"Level {level.number} is empty.", f"第 {level.number} 级还是空的。")


def check(scope: Scope) -> Iterator[Hit]:
    """What a level lacks."""
    level = scope.level
    if not level.brief.strip():
        yield MISSING_BRIEF.hit(scope.brief(), "The brief is empty.", "任务说明是空的。")
    if not level.spec.title.strip():
        yield MISSING_TITLE.hit(scope.spec("title"), "The level has no title.", "这一级没有标题。")
    for index, section in enumerate(level.rubric.sections):
        if section.criteria and not section.title.strip():
            place = scope.rubric("sections", index, "title")
            yield MISSING_TITLE.hit(place, f"Section {index + 1} has no title.", f"第 {index + 1} 个分组没有标题。")
    if not level.spec.deliverables and not _works_elsewhere(scope):
        yield NO_DELIVERABLES.hit(scope.spec("deliverables"), "No file is asked for.", "没有要求提交任何文件。")
    for index, name in enumerate(level.spec.deliverables):
        yield from _deliverable(scope, scope.spec("deliverables", index), name)
    yield from _removes(scope)


def escaping(place: Place, name: str) -> Hit | None:
    """The finding for a path that leads out of the agent's folder, if it does."""
    if stays_inside(name):
        return None
    return UNSAFE_PATH.hit(
        place, f"'{name}' is not a file in the agent's folder.", f"“{name}”不是智能体文件夹里的文件。"
    )


def _works_elsewhere(scope: Scope) -> bool:
    return (
        bool(scope.level.spec.removes)
        or any(entry.locator and (entry.locator.app or entry.locator.command) for entry in scope.entries)
        or (scope.level.path / "calls.yaml").is_file()
    )


def _deliverable(scope: Scope, place: Place, name: str) -> Iterator[Hit]:
    found = matching(name, scope.end)
    if outside := escaping(place, name):
        yield outside
    elif not found:
        yield MISSING_REFERENCE.hit(
            place, f"Your own answer has no {name}.", f"你的答案里没有 {name}。", closest(name, scope.level.reference)
        )
    elif len(found) > 1:
        yield MISSING_REFERENCE.hit(
            place,
            f"{name} must match one file, but matches {some(found)}.",
            f"{name} 只能匹配一个文件，现在却匹配了 {some(found)}。",
            Words("Narrow the pattern.", "请把通配名称写得更具体。"),
        )


def _removes(scope: Scope) -> Iterator[Hit]:
    gone = removed_by(scope.level, scope.start) if scope.level.spec.removes else []
    for index, name in enumerate(scope.level.spec.removes):
        place = scope.spec("removes", index)
        if outside := escaping(place, name):
            yield outside
        elif not matching(name, gone) and not any(each.startswith(name.rstrip("/") + "/") for each in gone):
            yield UNKNOWN_FILE.hit(
                place,
                f"The level removes {name}, which is not there when it begins.",
                f"这一级要删除 {name}，但开始时并没有这个文件。",
                closest(name, scope.start),
            )
