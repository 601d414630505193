"""Putting picked criteria into the checklist."""

from collections.abc import Iterable
from typing import Any

from studio.ladder.edit import Editor, fresh_id
from studio.ladder.finding import FieldPath
from studio.ladder.ladder import Level
from studio.ladder.model import Criterion

_WORDS = ("id", "target", "source", "advisory", "needs", "reword", "origin")
"""What the author wrote about a criterion, as against how it is checked."""


def _test_of(criterion: Criterion) -> str:
    return criterion.model_dump_json(exclude={*_WORDS, *(("expected",) if criterion.check == "table" else ())})


def unheld(level: Level, criteria: Iterable[Criterion]) -> list[Criterion]:
    """The criteria that test something which the level does not test yet."""
    held = {_test_of(criterion) for criterion in level.criteria}
    return [criterion for criterion in criteria if _test_of(criterion) not in held]


def add_picked(editor: Editor, number: int, section: str, criteria: Iterable[Criterion]) -> list[str]:
    """Add the criteria that are new, as one step, and give their ids."""
    return editor.add_criteria(number, section, unheld(editor.ladder.level(number), criteria))


def put_check(editor: Editor, number: int, path: FieldPath, picked: Criterion) -> None:
    """Give a criterion another's evidence, expected value and check. Its own words stay, where it has any."""

    id = fresh_id(picked.id or picked.target, {each.id for each in editor.ladder.level(number).criteria})

    def change(data: dict[str, Any]) -> None:
        criteria = data["sections"][path[1]]["criteria"]
        own = {name: value for name, value in criteria[path[3]].items() if name in _WORDS and value}
        criteria[path[3]] = (
            {"id": id}
            | picked.model_copy(update={"id": ""}).to_data()
            | own
            | ({"origin": picked.origin} if picked.origin else {})
        )

    editor.update(f"level-{number}/rubric.yaml", change)
