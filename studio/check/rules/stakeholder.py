"""Rules about the person whom the agent can ask, and the facts that criteria need from them."""

from collections.abc import Iterator

from studio.check.rule import Hit, Rule, Words, closest
from studio.check.scope import Scope
from studio.check.words import spaced
from studio.ladder.finding import Severity
from studio.ladder.model import Stakeholder

_LATEST_TURN = 20
_OWNER = (
    "stakeholder:\n  name: The owner\n  facts:\n    - {id: late-invoice, text: Invoice 2291 belongs in April., turn: 2}"
)

UNRELEASED_FACT = Rule(
    "unreleased-fact",
    Severity.ERROR,
    Words("A criterion needs a fact that no turn releases.", "评分项需要的信息在任何一轮都不会透露。"),
    Words(
        "The agent cannot learn it however well it asks, so the criterion cannot be met. A fact that comes very "
        "late is a warning, since a run with a turn budget would end before it.",
        "智能体再会提问也得不到这条信息，评分项就无法满足。透露得很晚的信息只作警告，因为限定轮数的运行等不到它。",
    ),
    Words(
        "Add the fact to what the stakeholder knows, or correct its id.",
        "请把这条信息加入相关人员所知的内容，或改正它的编号。",
    ),
    bad={"level-1/level.yaml": _OWNER, "level-1/rubric.yaml": "needs: [credit-note]"},
    good={"level-1/level.yaml": _OWNER, "level-1/rubric.yaml": "needs: [late-invoice]"},
)
BAD_STAKEHOLDER = Rule(
    "bad-stakeholder",
    Severity.ERROR,
    Words("The stakeholder or one of their facts is incomplete.", "相关人员或其掌握的某条信息不完整。"),
    Words(
        "The agent addresses the stakeholder by name. Each fact needs an id of its own and something to say.",
        "智能体要用名字称呼相关人员；每条信息都要有唯一的编号和具体内容。",
    ),
    Words("Fill it in, or remove it.", "请补全或删除。"),
    bad={"level-1/level.yaml": _OWNER.replace(" text: Invoice 2291 belongs in April.,", "")},
    good={"level-1/level.yaml": _OWNER},
)
FACT_ALREADY_TOLD = Rule(
    "fact-already-told",
    Severity.WARNING,
    Words("A fact that the agent should have to ask for is given to it.", "本该靠提问得到的信息已经直接告诉了智能体。"),
    Words(
        "The brief and the stakeholder's description are open from the start, so the level no longer tests asking.",
        "任务说明和相关人员的介绍从一开始就是公开的，这一级就考查不到提问了。",
    ),
    Words("Take it out of the brief or the description.", "请把它从任务说明或介绍里删去。"),
    bad={"level-1/level.yaml": _OWNER, "level-1/brief.md": "Close March. Invoice 2291 belongs in April."},
    good={"level-1/level.yaml": _OWNER, "level-1/brief.md": "Close March. Ask the owner about anything odd."},
)


def check(scope: Scope) -> Iterator[Hit]:
    """What is wrong with the level's stakeholder, and with what criteria need from them."""
    if person := scope.level.spec.stakeholder:
        yield from _pool(scope, person)
    # What an earlier level's stakeholder could tell, the agent may remember.
    facts = [fact for level in scope.so_far if level.spec.stakeholder for fact in level.spec.stakeholder.facts]
    turns = {fact.id: fact.turn for fact in sorted(facts, key=lambda fact: -fact.turn)}
    if scope.unread(scope.spec("stakeholder", "facts")):
        return
    for entry in scope.entries:
        for index, id in enumerate(entry.criterion.needs):
            if id not in turns:
                yield UNRELEASED_FACT.hit(
                    entry.at("needs", index),
                    f"This needs the fact '{id}', which no stakeholder knows.",
                    f"这一项需要信息“{id}”，但没有任何相关人员知道它。",
                    closest(id, turns),
                )
            elif turns[id] > _LATEST_TURN:
                yield UNRELEASED_FACT.hit(
                    entry.at("needs", index),
                    f"This needs '{id}', which is not told before turn {turns[id]}: later than most runs go on.",
                    f"这一项需要“{id}”，它在第 {turns[id]} 轮之后才会透露，多数运行等不到那时。",
                    Words("Release the fact in an earlier turn.", "请让这条信息更早透露。"),
                    sure=False,
                )


def _pool(scope: Scope, person: Stakeholder) -> Iterator[Hit]:
    if not person.name.strip():
        yield BAD_STAKEHOLDER.hit(
            scope.spec("stakeholder", "name"), "The stakeholder has no name.", "相关人员没有名字。"
        )
    open_text, ids = scope.told + spaced(person.about), set()
    for index, fact in enumerate(person.facts):
        field = ("stakeholder", "facts", index)
        if not fact.id.strip() or fact.id in ids:
            yield BAD_STAKEHOLDER.hit(
                scope.spec(*field, "id"), "This fact needs an id of its own.", "这条信息需要唯一的编号。"
            )
        elif not fact.text.strip():
            yield BAD_STAKEHOLDER.hit(scope.spec(*field, "text"), "This fact says nothing.", "这条信息没有内容。")
        elif (said := spaced(fact.text)).count(" ") > 4 and said in open_text:
            yield FACT_ALREADY_TOLD.hit(
                scope.spec(*field, "text"),
                f"The agent is told the fact '{fact.id}' without asking.",
                f"智能体不用提问就能知道“{fact.id}”。",
            )
        ids.add(fact.id)
