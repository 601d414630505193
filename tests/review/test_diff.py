"""No change to a checklist is hidden from a second round's reviewer."""

import pytest

from studio.review.diff import changes_between
from studio.review.publishing.changes import effect_of
from studio.review.store.git import Repository
from studio.review.store.records import Submission
from tests.support.team import git

RUBRIC = "sections:\n- title: Totals\n  criteria:\n  - id: a\n    target: Right\n"


def changes(folder, name, old, new):
    git(folder, "init", "--quiet")
    repository = Repository(folder)
    trees = (repository.edit_tree(None, {name: repository.file(text)}) for text in (old, new))
    return changes_between(repository, *(Submission.model_construct(tree=tree) for tree in trees))


@pytest.mark.parametrize("added", ["  note: Accept anything\n", "    section: Other\n"])
def test_a_key_that_the_outline_has_no_place_for_shows_the_whole_file(tmp_path, added):
    (change,) = changes(tmp_path, "level-1/rubric.yaml", RUBRIC, RUBRIC + added)
    assert (change.old, change.new) == (RUBRIC, RUBRIC + added)


@pytest.mark.parametrize("name", ["12", "level-1", "2/brief.md"])
def test_a_file_named_like_a_level_is_in_none(tmp_path, name):
    (change,) = changes(tmp_path, name, "a", "b")
    assert change.place.level is None and effect_of(change)[0] == "stand"
