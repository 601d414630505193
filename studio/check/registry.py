"""Every rule that `check` can report, by name."""

from studio.check.rule import Rule, rules_in
from studio.check.rules import criteria, level, links, reader, setting

READER_RULES: dict[str, Rule] = rules_in(reader)
RULES: dict[str, Rule] = rules_in(reader, setting, level, criteria, links)
