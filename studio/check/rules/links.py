"""Rules about the links by which a level draws on earlier ones."""

from collections.abc import Iterator

from studio.check.rule import Hit, Rule, Words, closest
from studio.check.rules.level import escaping
from studio.check.scope import Scope
from studio.ladder.finding import Severity
from studio.ladder.ladder import Level
from studio.ladder.model import Reuse, ReuseKind
from studio.ladder.state import matching, reference_state

_LINK = "reuses:\n  - {from: 1, kind: data, what: The cleaned vendor list, files: [vendors.csv]}"
_VENDORS = {
    "level-1/level.yaml": "deliverables: [vendors.csv]",
    "level-1/reference/vendors.csv": "Vendor\nAlder Cycles",
}

MISSING_LINK = Rule(
    "missing-link",
    Severity.ERROR,
    Words("A level from the second on draws on nothing below it.", "第二级及以后的级别没有复用前面的任何内容。"),
    Words(
        "A ladder tests whether an agent gets better as it works. A level that reuses nothing cannot show that.",
        "阶梯考查的是智能体能否越做越好，不复用任何内容的级别体现不出这一点。",
    ),
    Words(
        "Add a link: a tool or skill, data, a strategy, what the user prefers, or a rule of the field.",
        "请添加复用链接：工具或技能、数据、策略、用户偏好或领域知识。",
    ),
    bad={"level-2/level.yaml": "title: Pay the vendors"},
    good={"level-2/level.yaml": f"title: Pay the vendors\n{_LINK}"},
)
BAD_LINK = Rule(
    "bad-link",
    Severity.ERROR,
    Words(
        "A link is incomplete, points forward or points at nothing.",
        "复用链接不完整、指向了后面的级别，或指向的内容不存在。",
    ),
    Words(
        "A link names an earlier level, a kind and what is reused. A data link names files that the agent itself "
        "handed in there, and that are still in its folder.",
        "复用链接要写明前面的哪一级、哪一类、复用什么。数据链接所指的文件必须是智能体在那一级提交的，而且仍在它的文件夹里。",
    ),
    Words("Name an earlier level, the kind and what is reused.", "请写明前面的级别、类别和复用的内容。"),
    bad={**_VENDORS, "level-2/level.yaml": _LINK.replace("from: 1", "from: 3")},
    good={**_VENDORS, "level-2/level.yaml": _LINK},
)
OVERWRITES_WORK = Rule(
    "overwrites-work",
    Severity.ERROR,
    Words("An input replaces a file that the agent handed in earlier.", "输入文件会覆盖智能体先前提交的文件。"),
    Words(
        "The agent loses its own work, and is handed the author's. It is an error where a data link names the "
        "file, since the link is then not real, and otherwise a warning.",
        "智能体自己的成果会丢失，换成作者的版本。如果有数据链接指明该文件，链接就名存实亡，因此是错误；否则只作警告。",
    ),
    Words("Remove the input, or give it another name.", "请删除这个输入文件，或给它改名。"),
    bad={**_VENDORS, "level-2/level.yaml": _LINK, "level-2/inputs/vendors.csv": "Vendor\nBirch Parts"},
    good={**_VENDORS, "level-2/level.yaml": _LINK, "level-2/inputs/new-vendors.csv": "Vendor\nBirch Parts"},
)


def check(scope: Scope) -> Iterator[Hit]:
    """What is wrong with a level's links."""
    level = scope.level
    if level.number > 1 and not level.spec.reuses:
        yield MISSING_LINK.hit(
            scope.spec("reuses"), "This level reuses nothing from below.", "这一级没有复用前面的内容。"
        )
    for index, link in enumerate(level.spec.reuses):
        yield from _link(scope, index, link)
    yield from _overwritten(scope)


def _link(scope: Scope, index: int, link: Reuse) -> Iterator[Hit]:
    for key, value, zh in (
        ("from", link.from_, "来源级别"),
        ("kind", link.kind, "类别"),
        ("what", link.what.strip(), "内容"),
    ):
        if value in (None, ""):
            yield BAD_LINK.hit(
                scope.spec("reuses", index, key), f"This link has no '{key}'.", f"这个链接没有写明{zh}。"
            )
            return
    if link.from_ is None or not 1 <= link.from_ < scope.level.number:
        yield BAD_LINK.hit(
            scope.spec("reuses", index, "from"),
            f"Level {scope.level.number} cannot draw on level {link.from_}, which does not come before it.",
            f"第 {scope.level.number} 级不能复用第 {link.from_} 级，因为它不在前面。",
        )
    elif link.kind is ReuseKind.DATA and not link.files and not (scope.ladder.path / "apps").is_dir():
        yield BAD_LINK.hit(
            scope.spec("reuses", index, "files"),
            "This data link names no file.",
            "这个数据链接没有指明文件。",
            Words("Name the earlier deliverables that this level needs.", "请列出这一级要用到的先前交付物。"),
        )
    else:
        source = scope.ladder.level(link.from_)
        for position, name in enumerate(link.files):
            yield from _linked_file(scope, ("reuses", index, "files", position), link, source, name)


def _linked_file(scope: Scope, field: tuple[str | int, ...], link: Reuse, source: Level, name: str) -> Iterator[Hit]:
    place, handed_in = scope.spec(*field), source.spec.deliverables
    if outside := escaping(place, name):
        yield outside
    elif any(problem.file in (source.name, f"{source.name}/level.yaml") for problem in source.problems):
        return
    elif link.kind is ReuseKind.DATA and not delivers(source, name):
        yield BAD_LINK.hit(
            place,
            f"{name} is not a deliverable of level {source.number}.",
            f"{name} 不是第 {source.number} 级的交付物。",
            closest(name, handed_in)
            or Words("Name a file that the agent hands in there.", "请填写智能体在那一级提交的文件。"),
        )
    elif not matching(name, scope.start) and (matching(name, source.reference) or not delivers(source, name)):
        yield BAD_LINK.hit(
            place,
            f"{name} is not in the agent's folder when this level begins.",
            f"这一级开始时，智能体的文件夹里没有 {name}。",
            Words("Correct the name, or keep the file from being removed.", "请改正名称，或不要删除该文件。"),
        )


def delivers(level: Level, name: str) -> bool:
    """Whether a file, or a pattern, is among a level's deliverables."""
    wanted = level.spec.deliverables
    return bool(matching(name, wanted)) or any(matching(each, [name]) for each in wanted)


def _overwritten(scope: Scope) -> Iterator[Hit]:
    level = scope.level
    before = reference_state(scope.ladder, level.number - 1)
    linked = [name for link in level.spec.reuses if link.kind is ReuseKind.DATA for name in link.files]
    for name in level.inputs.keys() & before.keys():
        if maker := next((below for below in reversed(scope.so_far[:-1]) if delivers(below, name)), None):
            yield OVERWRITES_WORK.hit(
                scope.file(f"inputs/{name}"),
                f"This input replaces the {name} that the agent handed in at level {maker.number}.",
                f"这个输入文件会覆盖智能体在第 {maker.number} 级提交的 {name}。",
                sure=any(matching(each, [name]) for each in linked),
            )
