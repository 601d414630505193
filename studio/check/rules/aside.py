"""Rules about what changes other rules' findings: an author's set-asides and a team's policy."""

from collections.abc import Iterator, Mapping, Sequence

from studio.check.rule import Hit, Place, Rule, Words, closest
from studio.ladder.finding import Finding, Severity
from studio.ladder.ladder import Ladder
from studio.ladder.model import SetAside
from studio.ladder.policy import Policy

_TASTE = {"level-1/rubric.yaml": "id: tone\ntarget: The memo is well written"}
_ASIDE = "set_aside:\n  - {rule: taste-word, criterion: tone, reason: A person grades this with the house guide.}"

BAD_SET_ASIDE = Rule(
    "bad-set-aside",
    Severity.WARNING,
    Words("A set-aside has no effect.", "这条“忽略”没有生效。"),
    Words(
        "It must name a rule and give a reason, which reviewers see. Errors cannot be set aside.",
        "忽略一条警告时必须写明规则名称和理由，评审人会看到理由。错误不能忽略。",
    ),
    Words("Name the rule and say why the warning does not apply.", "请写明规则名称，以及这条警告为什么不适用。"),
    bad={**_TASTE, "ladder.yaml": "set_aside:\n  - {rule: taste-word, criterion: tone}"},
    good={**_TASTE, "ladder.yaml": _ASIDE},
)
UNUSED_SET_ASIDE = Rule(
    "unused-set-aside",
    Severity.NOTE,
    Words("A set-aside is about a warning that is gone.", "被忽略的警告已经不存在了。"),
    Words("Left in place, it would hide the warning if the fault came back.", "留着它，问题再次出现时就会被掩盖。"),
    Words("Delete the entry.", "请删除这一条。"),
    bad={"level-1/rubric.yaml": "id: tone\ntarget: The memo greets the owner by name", "ladder.yaml": _ASIDE},
    good={**_TASTE, "ladder.yaml": _ASIDE},
)
UNKNOWN_RULE = Rule(
    "unknown-rule",
    Severity.WARNING,
    Words("The policy or a set-aside misspells a rule's name.", "团队规定或忽略条目里的规则名称拼错了。"),
    Words(
        "It is meant to change a rule's findings, and changes nothing.",
        "它本想改变某条规则的结果，实际上不起任何作用。",
    ),
    Words("Correct the name. `studio explain` lists the rules.", "请改正名称。`studio explain` 会列出所有规则。"),
    bad={**_TASTE, "ladder.yaml": _ASIDE.replace("taste-word", "taste-words")},
    good={**_TASTE, "ladder.yaml": _ASIDE},
)


def covers(entry: SetAside, finding: Finding) -> bool:
    """Whether a set-aside is about a finding. What it leaves out, it does not narrow."""
    return (
        entry.rule == finding.rule
        and entry.level in (None, finding.level)
        and entry.criterion in (None, finding.criterion)
        and entry.file in (None, finding.file)
    )


def check(ladder: Ladder, policy: Policy, findings: Sequence[Finding], rules: Mapping[str, Rule]) -> Iterator[Hit]:
    """Set-asides and policy entries that do nothing to the settled findings."""
    for name in sorted(policy.rules.keys() - rules.keys()):
        yield from _misspelt(Place(None), "review/policy.yaml", name, rules)
    for index, entry in enumerate(ladder.meta.set_aside):
        place = Place("ladder.yaml", ("set_aside", index))
        covered = [finding for finding in findings if covers(entry, finding)]
        if not entry.rule.strip() or not entry.reason.strip():
            yield BAD_SET_ASIDE.hit(
                place, "This set-aside lacks its rule or its reason.", "这条忽略缺少规则名称或理由。"
            )
        elif entry.rule not in rules:
            yield from _misspelt(place, "ladder.yaml", entry.rule, rules)
        elif not covered and policy.rules.get(entry.rule) != "off":
            yield UNUSED_SET_ASIDE.hit(
                place, f"No '{entry.rule}' warning is left here.", f"这里已经没有“{entry.rule}”警告了。"
            )
        elif covered and all(finding.severity is Severity.ERROR for finding in covered):
            yield BAD_SET_ASIDE.hit(
                place,
                f"'{entry.rule}' is an error here, and errors cannot be set aside.",
                f"“{entry.rule}”在这里是错误，错误不能忽略。",
                Words("Mend the error and delete the entry.", "请改正错误，并删除这一条。"),
            )


def _misspelt(place: Place, file: str, name: str, rules: Mapping[str, Rule]) -> Iterator[Hit]:
    """Only a name that is nearly one of ours: any other may belong to `prove` or `audit`."""
    from rapidfuzz.distance import Levenshtein

    if near := closest(name, [rule for rule in rules if Levenshtein.distance(name, rule) <= 2]):
        yield UNKNOWN_RULE.hit(
            place, f"{file} names '{name}', which is no rule.", f"{file} 里的“{name}”不是规则名称。", near
        )
