"""A folder that merely has a ladder's id is kept apart from it, and a real revision is not."""

import os
import shutil

import pytest

from studio.base.errors import Refused
from studio.ladder.digest import digest_of_folder
from studio.review.session import Session
from studio.review.sharing.folder_state import conflicts, settle
from studio.review.sharing.folders import AnotherLadder, get
from studio.review.sharing.sync import sync
from studio.review.submitting.backup import backup
from studio.review.submitting.new_ladder import start_ladder
from studio.review.submitting.submit import submit
from tests.support.ladders import small_ladder, write_files
from tests.support.team import git

BRIEF = "level-1/brief.md"


def lookalike(folder, authors, title=None):
    """Another ladder from the same pattern: the same briefs, and other figures."""
    shutil.rmtree(folder, ignore_errors=True)
    small_ladder(folder, levels=2, authors=authors)
    for path in (*folder.glob("*/*/*.csv"), *folder.glob("*/rubric.yaml")):
        path.write_text(path.read_text().replace("0", "9") + "\n")
    if title:
        path = folder / "ladder.yaml"
        path.write_text(path.read_text().replace("Weekly takings at a market stall", title))
    return digest_of_folder(folder)


def stays_apart(crew, session, digest):
    anas = digest_of_folder(crew.ana.folder("stall"))
    for step in (lambda: submit(session, "stall", anyway=True), lambda: backup(session, "stall")):
        with pytest.raises(AnotherLadder):
            step()
    assert sync(session).conflicts == [] and digest_of_folder(session.folder("stall")) == digest
    assert sync(crew.ana).changed == [] and digest_of_folder(crew.ana.folder("stall")) == anas
    assert len(crew.case().rounds) == 1


@pytest.mark.parametrize(
    "commands",
    [
        ["reset origin/main"],
        ["reset --soft origin/main"],
        ["add -A", "commit -m Mine", "branch mine", "reset --hard origin/main", "SYNC", "checkout mine"],
    ],
)
def test_no_git_command_makes_an_unrelated_draft_the_next_round(published, commands):
    maria = published.maria
    digest = lookalike(maria.folder("stall"), ["maria"])
    for command in commands:
        sync(maria) if command == "SYNC" else git(maria.root, *command.split())
    stays_apart(published, maria, digest)


@pytest.mark.parametrize("swapped", [False, True])
def test_an_authors_own_other_ladder_is_kept_apart_too(published, swapped):
    laptop = published.add("ana", "laptop")
    if not swapped:
        shutil.rmtree(laptop.local / "folders")
    digest = lookalike(laptop.folder("stall"), ["ana"], title="Linen counts" if swapped else None)
    git(laptop.root, "reset", "origin/main") if swapped else git(laptop.root, "read-tree", "origin/main")
    stays_apart(published, laptop, digest)


def test_an_old_unrelated_backup_stays_out_once_its_maker_is_an_author(crew):
    lookalike(crew.bo.folder("stall"), ["bo"])
    backup(crew.bo, "stall")
    anas = digest_of_folder(crew.write(authors=("ana", "bo")))
    crew.submit()
    assert sync(crew.ana).changed == [] and digest_of_folder(crew.ana.folder("stall")) == anas
    assert "holds another ladder" in sync(crew.bo).notes[0]
    crew.bo.folder("stall").rename(crew.bo.folder("linen"))
    assert digest_of_folder(get(crew.bo, "stall")) == anas


def test_a_draft_begun_afresh_does_not_replace_a_coauthors_files(crew):
    before = digest_of_folder(crew.write(authors=("ana", "bo")))
    backup(crew.ana, "stall")
    sync(crew.bo)
    shutil.rmtree(crew.ana.folder("stall"))
    fresh = digest_of_folder(start_ladder(crew.ana, "stall"))
    backup(crew.ana, "stall")
    assert sync(crew.bo).conflicts == sync(crew.ana).conflicts == []
    assert [digest_of_folder(crew[name].folder("stall")) for name in ("ana", "bo")] == [fresh, before]


def test_an_author_may_rewrite_it_and_a_maintainer_may_hand_it_over(published):
    crew = published
    rewritten = lookalike(crew.ana.folder("stall"), ["ana", "bo"])
    submit(crew.ana, "stall", anyway=True)
    sync(crew.bo)
    assert digest_of_folder(crew.bo.folder("stall")) == rewritten
    path = crew.maria.folder("stall") / "ladder.yaml"
    path.write_text(path.read_text().replace("Weekly takings", "Takings"))
    submit(crew.maria, "stall", anyway=True)
    path.write_text(path.read_text().replace("[ana, bo]", "[cy]"))
    assert submit(crew.maria, "stall", anyway=True).record.authors == ["cy"]


@pytest.mark.parametrize("reset", [False, True])
def test_a_plain_clone_that_was_edited_at_once_is_a_revision_and_undoes_no_later_round(published, reset):
    crew = published
    git(crew.folder, "clone", "--quiet", crew.remote, "clone")
    clone = Session(crew.folder / "clone", crew.home("maria"))
    write_files(clone.folder("stall"), {BRIEF: "Maria's wording\n"})
    crew.publish(files={"level-2/brief.md": "Ana's wording\n"})
    if reset:
        git(clone.root, "fetch", "--quiet")
        git(clone.root, "reset", "origin/main")
        # Nothing now says which round the folder began as.
        with pytest.raises(Refused, match="changed both"):
            submit(clone, "stall", anyway=True)
        for conflict in conflicts(clone):
            settle(clone, conflict, "mine" if conflict.file == BRIEF else "theirs")
    sent = clone.stored(submit(clone, "stall", anyway=True).record)
    assert [(sent / f"level-{n}/brief.md").read_text() for n in (1, 2)] == ["Maria's wording\n", "Ana's wording\n"]


@pytest.mark.parametrize("in_the_same_tick", [False, True])
def test_files_that_git_rolled_back_do_not_undo_a_later_round_unasked(published, in_the_same_tick):
    crew, maria = published, published.maria
    git(maria.root, "reset", "origin/main")
    crew.publish(files={BRIEF: "Ana's wording\n"})
    git(maria.root, "reset", "--hard")
    if in_the_same_tick:
        (state,) = (maria.local / "folders").glob("stall*")
        os.utime(state, ns=((maria.folder("stall") / BRIEF).stat().st_mtime_ns,) * 2)
    write_files(maria.folder("stall"), {"level-2/brief.md": "Maria's wording\n"})
    with pytest.raises(Refused, match=BRIEF):
        submit(maria, "stall", anyway=True)
    (conflict,) = conflicts(maria)
    settle(maria, conflict, "theirs")
    sent = maria.stored(submit(maria, "stall", anyway=True).record)
    assert [(sent / f"level-{n}/brief.md").read_text() for n in (1, 2)] == ["Ana's wording\n", "Maria's wording\n"]


def test_an_edit_of_ones_own_is_taken_back_unasked_whatever_git_has_seen(published):
    ana = published.ana
    sync(ana)
    git(ana.root, "reset", "origin/main")
    before = (ana.folder("stall") / BRIEF).read_text()
    for text in ("Second thoughts\n", before):
        write_files(ana.folder("stall"), {BRIEF: text})
        git(ana.root, "status")
        assert (ana.stored(backup(ana, "stall").record) / BRIEF).read_text() == text
