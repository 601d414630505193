"""Whose turn it is at each stage, and the board's figures."""

from datetime import timedelta

import pytest

from studio.review.overview.board import Covered, board
from studio.review.overview.inbox import inbox
from studio.review.publishing.promote import promote
from studio.review.publishing.release import release
from studio.review.reviewing.verdict import give_verdict
from studio.review.session import Session, now
from studio.review.sharing.sync import sync
from tests.support.ladders import small_ladder


def test_the_turn_passes_from_person_to_person(crew, command):
    def steps():
        for name in ("ana", "maria", "bo"):
            crew.case(by=name)
        return [" ".join(task.step.name for task in inbox(crew[name])) for name in ("ana", "maria", "bo")]

    crew.write()
    assert steps() == ["WRITE", "", ""]
    crew.submit()
    assert steps() == ["WAIT_FOR_GATE", "ASSIGN", ""]
    crew.assign()
    assert steps() == ["WAIT_FOR_REVIEWERS", "", "REVIEW"]
    assert "Waiting for bo and cy" in command(crew.ana, "inbox").out
    give_verdict(crew.bo, "stall", approve=False, message="No")
    assert steps() == ["FIX", "", "WAIT_FOR_AUTHORS"]
    for name in ("bo", "cy"):
        give_verdict(crew[name], "stall", approve=True)
    assert steps() == ["WAIT_FOR_PUBLISHING", "PROMOTE", "WAIT_FOR_PUBLISHING"]
    promote(crew.maria, "stall")
    assert steps() == ["DONE", "RELEASE", ""]
    release(crew.maria, "v1")
    dee = crew.join("dee")
    assert steps() == ["DONE", "ADMIT", ""]
    (asking,), (admitting,) = inbox(dee), inbox(crew.maria)
    assert asking.detail == admitting.detail == dee.fingerprint and admitting.my_turn and not asking.my_turn


def test_a_folder_with_no_team_lists_its_drafts(tmp_path):
    small_ladder(tmp_path / "ladders" / "stall")
    (task,) = inbox(Session(tmp_path))
    assert (task.step.name, task.title) == ("WRITE", "Weekly takings at a market stall")


def test_the_board_counts_stages_load_agreement_and_coverage(published, command):
    crew = published
    for id in ("second", "third"):
        crew.submit(id)
        crew.assign(id)
    give_verdict(crew.bo, "second", approve=False, message="No")
    give_verdict(crew.cy, "second", approve=True)
    crew.case()
    figures = board(crew.maria, now() + timedelta(days=2))
    assert {stage: n for stage, n in figures.stages.items() if n} == {"returned": 1, "in-review": 1, "promoted": 1}
    assert [(w.ladder.id, w.on, w.time.days) for w in figures.waiting] == [
        ("third", ["bo", "cy"], 2),
        ("second", ["ana"], 2),
    ]
    bo = next(each for each in figures.reviewers if each.handle == "bo")
    assert (bo.open, bo.given, bo.approved, bo.paired, bo.agreed) == (1, 2, 1, 2, 1)
    # Half the pairs agree, where three approvals in four would agree by chance five times in eight.
    assert figures.agreement.kappa == pytest.approx(-1 / 3)
    coverage = figures.coverage
    assert coverage["domain"]["finance"] == coverage["reuse"]["data"] == coverage["role"]["Bookkeeper"] == Covered(1, 2)
    assert coverage["domain"]["healthcare"] == coverage["language"]["zh"] == Covered(0, 0)
    assert "agreed in 1 of 2 rounds" in command(crew.maria, "board").out
    assert command(crew.maria, "board", "--json").json["waiting"][0]["time"] >= 0


def test_an_author_is_told_of_edits_made_after_sending_but_not_of_a_co_authors_newer_version(crew):
    def step(session):
        return inbox(session)[0].step.name

    crew.submit(authors=("ana", "bo"))
    sync(crew.bo)
    assert step(crew.ana) == step(crew.bo) == "WAIT_FOR_GATE"
    brief = crew.ana.folder("stall") / "level-1" / "brief.md"
    sent = brief.read_bytes()
    for text, expected in [(sent + b"More.", "RESEND"), (sent, "WAIT_FOR_GATE"), (sent.upper(), "RESEND")]:
        brief.write_bytes(text)
        assert step(crew.ana) == expected
    crew.submit()
    crew.case(by="bo")
    assert step(crew.ana) == step(crew.bo) == "WAIT_FOR_GATE"
    brief.write_bytes(sent)
    assert step(crew.ana) == "RESEND"
