"""Every rule that `check` can report, by name."""

from studio.check.rule import Rule, rules_in
from studio.check.rules import (
    apps,
    aside,
    briefs,
    chance,
    criteria,
    evidence,
    fairness,
    files,
    leaks,
    level,
    links,
    overlap,
    privacy,
    reader,
    setting,
    stakeholder,
    wording,
)

READER_RULES: dict[str, Rule] = rules_in(reader)
RULES: dict[str, Rule] = {
    **READER_RULES,
    **rules_in(setting, level, files, privacy, chance),
    **rules_in(criteria, wording, overlap, evidence, fairness),
    **rules_in(leaks, links, briefs, stakeholder, apps, aside),
}
