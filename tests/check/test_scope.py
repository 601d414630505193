"""What the rules remember from one check to the next never shows in their findings."""

import random
from dataclasses import replace

import pytest

from studio.base.language import speaking
from studio.check import scope
from studio.check.ladder import check_ladder, check_level
from studio.check.rule import CHECK_RULES
from studio.check.scope import Checklist
from studio.ladder.model import Criterion, Rubric, Section
from studio.ladder.policy import Policy
from studio.ladder.read import read_ladder
from tests.support.ladders import small_ladder
from tests.support.rule_examples import build


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    """The levels of the rules' bad examples that have criteria."""
    examples = [rule.bad for rule in CHECK_RULES.values() if any(name.endswith("rubric.yaml") for name in rule.bad)]
    ladders = [read_ladder(build(each, tmp_path_factory.mktemp("bad") / "example")) for each in examples]
    return [level for ladder in ladders for level in ladder.levels if level.criteria]


def edited(level, faulty, chance):
    """The level after one change. Whatever that leaves alone is the very same object."""
    other = chance.choice(faulty)
    sections, new = list(level.rubric.sections), chance.choice([*other.criteria, chance.choice(level.criteria)])
    deed = chance.choice(["field", "field", "field", "whole", "whole", "move", "title", "brief", "spec", "files"])
    if deed in ("brief", "spec"):
        return replace(level, **{deed: getattr(other, deed)})
    if deed == "files":
        # Its folders are listed anew, and are another level's.
        return replace(level, path=level.path.with_name(f"level-{chance.randint(1, 3)}"))
    index = chance.randrange(len(sections))
    title, criteria = sections[index].title, list(sections[index].criteria)
    at = chance.randrange(len(criteria))
    if deed == "field":
        field = chance.choice(["id", "target", "expected", "evidence", "check", "advisory", "source"])
        criteria[at] = criteria[at].model_copy(update={field: getattr(new, field)})
    elif deed == "whole":
        criteria[at] = new
    elif deed == "title":
        title = f"Total {new.expected}"
    elif len(criteria) > 2 and chance.random() < 0.5:
        del criteria[at]
    else:
        criteria.insert(at, new)
    sections[index] = sections[index].model_copy(update={"title": title, "criteria": criteria})
    return replace(level, rubric=level.rubric.model_copy(update={"sections": sections}))


@pytest.mark.parametrize("seed", range(6))
def test_findings_after_any_edits_are_those_of_a_first_check(tmp_path, faulty, monkeypatch, seed):
    chance, ladder = random.Random(seed), read_ladder(small_ladder(tmp_path / "stall", levels=3))
    earlier, shown = [], set()
    for step in range(100):
        number = chance.choice([1, 2, 2, 2, 3])
        ladder = ladder.with_level(edited(ladder.level(number), faulty, chance))
        with speaking(chance.choice(["en", "en", "en", "zh"])):
            if step % 5 == 0:
                earlier = check_ladder(ladder, Policy(levels=3))
            findings = check_level(ladder, number, Policy(levels=3), earlier=earlier)
            with monkeypatch.context() as patch:
                patch.setattr(scope, "_last_checklists", {})
                patch.setattr(scope, "_last_surroundings", {})
                assert findings == check_level(ladder, number, Policy(levels=3), earlier=earlier)
        shown |= {each.rule for each in findings}
    assert len(shown) > 15


def test_only_an_edited_criterion_is_asked_again(tmp_path):
    asked = []

    def target(entry):
        asked.append(entry.criterion.target)
        return entry.criterion.target

    def holding(*criteria):
        return replace(level, rubric=Rubric(sections=[Section(title="Totals", criteria=list(criteria))]))

    level = read_ladder(small_ladder(tmp_path / "stall", levels=1)).level(1)
    kept = Criterion(target="Kept")
    before = Checklist(holding(kept, Criterion(target="Old")), None)
    assert before.each(target) == ["Kept", "Old"]
    assert Checklist(holding(kept, Criterion(target="New")), before).each(target) == ["Kept", "New"]
    assert before.each(target) == ["Kept", "Old"]
    assert asked == ["Kept", "Old", "New"]
