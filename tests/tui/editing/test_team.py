"""Sending a ladder, and working through what comes back."""

import re
import shutil

import pytest

from studio.audit.record import Audit, AuditFault, Edit
from studio.base.settings import save_setting
from studio.ladder.finding import Severity
from studio.ladder.read import read_ladder
from studio.llm.budget import Budget
from studio.prove.proof import Proof
from studio.review.assigning import gate
from studio.review.gate_report import GateReport
from studio.review.reviewing import comments
from studio.review.reviewing.feedback import feedback
from studio.review.sharing.sync import sync
from studio.review.state.case import Stage
from studio.review.store.records import LadderPlace
from tests.support.auditor import auditor, blocking_fault
from tests.support.desk import workbench
from tests.support.ladders import write_files
from tests.support.model_server import MODEL, model_server  # noqa: F401
from tests.support.tui import AWKWARD

DATE = r"\d{4}-\d\d-\d\d"


@pytest.fixture
def quiet_gate(monkeypatch):
    """A first gate whose check and proof say nothing, so that a picture holds only what the test puts there."""
    monkeypatch.setattr(gate, "examine", lambda *_, **__: GateReport(proof=Proof()))


def stage(session):
    sync(session)
    return session.case("stall").stage


async def test_sending_is_refused_until_the_errors_are_mended(crew):
    folder = crew.write(files={"level-1/brief.md": ""})
    async with workbench(crew.ana) as user:
        await user.press("enter", "f2")
        assert user.notices == ["1 error must be mended."]
        await user.press("f3")
        await user.type("Total sales-1.csv in week-1.csv: Item, Amount; Week total, Running total.")
        await user.press("f2")
        await user.type(AWKWARD)
        await user.snapshot("send")
        await user.press("enter")
        assert user.notices == ["Sent for review."]
        assert "Sent · saved" in user.text
    assert stage(crew.maria) is Stage.SUBMITTED
    submission = crew.maria.case("stall").round.submission
    assert submission.note == AWKWARD
    assert read_ladder(crew.maria.stored(submission)).level(1).brief == read_ladder(folder).level(1).brief


async def test_what_the_proof_finds_stops_the_sending_and_opens_its_criterion(crew):
    crew.write(files={"level-5/reference/week-5.csv": "Item,Amount\nWeek total,1\nRunning total,2\n"})
    async with workbench(crew.ana) as user:
        await user.press("enter", "f2")
        await user.press("enter", "enter")
        assert "Level 5" in user.text.splitlines()[0]
        assert "[Checklist (2)]" in user.text
    assert stage(crew.maria) is Stage.DRAFT


async def test_the_proof_counts_errors_as_the_page_does(crew):
    wrong = "Item,Amount\nWeek total,1\nRunning total,2\n"
    crew.write(files={"level-5/reference/week-5.csv": wrong, "level-1/brief.md": ""})
    async with workbench(crew.ana) as user:
        await user.press("enter", "f5")
        (count,) = re.findall(r"(\d+) errors must be mended", user.text)
        await user.press("escape")
        assert f"✗ {count} errors" in user.text


async def test_with_the_team_out_of_reach_it_waits_and_is_sent_later(crew):
    crew.write()
    away = shutil.move(crew.remote, crew.folder / "away")
    async with workbench(crew.ana) as user:
        await user.press("enter", "f2", "enter")
        assert "Not sent yet" in user.text
        shutil.move(away, crew.remote)
        await user.press("enter", "escape")
        assert "Get updates, to send it" in user.text
        await user.press("enter")
    assert stage(crew.maria) is Stage.SUBMITTED


async def test_someone_who_is_not_admitted_yet_is_told_what_to_do(crew):
    dee = crew.join("dee")
    crew.write(by="dee")
    async with workbench(dee) as user:
        await user.press("enter", "f2", "enter")
        assert dee.fingerprint in user.text


async def test_comments_are_opened_applied_answered_and_resolved(crew, quiet_gate):
    crew.submit()
    reviewer = crew[next(handle for handle in crew.assign().reviewers if handle != "maria")]
    place = LadderPlace(file="level-3/rubric.yaml", criterion="running-total", field="target")
    comments.comment(reviewer, "stall", AWKWARD, place=place, suggest="It sums all weeks")
    sync(crew.ana)
    async with workbench(crew.ana) as user:
        await user.press("enter")
        await user.snapshot("comment", hide=[r"\b(bo|cy)\b"])
        await user.press("a")
        assert ("· applied" in user.text, "a Apply" in user.text) == (True, False)
        await user.press("enter", "!", "f8", "r")
        await user.snapshot("reply", hide=[r"\b(bo|cy)\b"])
        await user.type("Taken\n")
        assert "ana: Taken" in user.text
        await user.press("home", "x")
    assert read_ladder(crew.ana.folder("stall")).level(3).criteria[1].target == "It sums all weeks!"
    sync(reviewer)
    [thread] = feedback(reviewer, "stall").threads
    assert (thread.replies[0].text, thread.resolved) == ("Taken", True)


async def test_an_audits_fix_is_applied_and_another_finding_disputed(crew, quiet_gate, monkeypatch):
    def fault(id, level, **more):
        said = {"quote": "Add up", "problem": f"{id} {AWKWARD}.", "advice": "Say which."}
        return AuditFault(
            id=id,
            question="ambiguous",
            severity=Severity.ERROR,
            level=level,
            file=f"level-{level}/brief.md",
            **said,
            **more,
        )

    faults = [fault("aa", 1, fix=[Edit(file="level-1/brief.md", old="Add up", new="Sum")]), fault("bb", 2)]
    audit = Audit(ladder="stall", model="scripted", refuter="scripted", version="0", faults=faults)
    monkeypatch.setattr(gate, "_audit", lambda *_: audit)
    crew.submit()
    gate.assign(crew.maria, "stall", Budget(), model="scripted")
    sync(crew.ana)
    async with workbench(crew.ana) as user:
        await user.press("enter")
        await user.snapshot("audit")
        await user.press("a", "down", "d")
        await user.snapshot("dispute")
        await user.type("It is clear\n")
        assert "Disputed: It is clear" in user.text
    assert read_ladder(crew.ana.folder("stall")).level(1).brief.startswith("Sum the amounts")
    assert [point.dispute and point.dispute.reason for point in feedback(crew.ana, "stall").points if point.fault] == [
        None,
        "It is clear",
    ]


async def test_an_author_rehearses_the_audit_after_seeing_its_cost(folder, editing, model_server):  # noqa: F811
    model_server.script = auditor(blocking_fault("Add up the amounts in sales-1.csv"))
    save_setting("auditor", MODEL)
    async with editing() as user:
        await user.command("Rehearse the audit")
        assert ("Enter Run it" in user.text, model_server.requests) == (True, [])
        await user.snapshot("audit-cost", hide=[r"\d"])
        await user.press("enter")
        assert "Level 1 › Brief · your own audit" in user.text


async def test_an_audits_counterexample_is_kept_with_one_key(folder, editing, model_server):  # noqa: F811
    change = {"action": "replace", "file": "week-1.csv", "old": "Week total", "new": "Takings"}
    example = {"kind": "right", "changes": [change]}
    model_server.script = auditor(blocking_fault("Add up", question="unstated-format", counterexample=example))
    save_setting("auditor", MODEL)
    async with editing() as user:
        await user.command("Rehearse the audit")
        await user.press("enter")
        assert "k Keep as a sample" in user.text
        await user.press("k")
        (kept,) = folder.glob("level-1/samples/right/audit-*/week-1.csv")
        assert "Takings" in kept.read_text()
        await user.press("ctrl+z")
    assert not kept.exists()


async def test_a_backup_is_restored_with_its_files_and_that_can_be_undone(crew):
    folder = crew.write()
    async with workbench(crew.ana) as user:
        await user.press("enter")
        await user.command("Back up")
    write_files(folder, {"level-1/inputs/later.csv": "1", "level-2/brief.md": AWKWARD})
    (folder / "level-1/reference/week-1.csv").unlink()
    async with workbench(crew.ana) as user:
        await user.press("enter")
        await user.command("Earlier versions")
        await user.type("backup\n")
        assert f"− {AWKWARD}" in user.text
        await user.press("enter")
        level = read_ladder(folder).level(1)
        assert (list(level.inputs), list(level.reference)) == (["sales-1.csv"], ["week-1.csv"])
        await user.press("ctrl+z")
    assert read_ladder(folder).level(2).brief == AWKWARD


async def test_words_from_an_earlier_sitting_come_back_with_no_team(folder, editing):
    async with editing(2) as user:
        await user.type(AWKWARD)
    async with editing(2) as user:
        await user.command("Earlier versions")
        await user.snapshot("versions", hide=[DATE])
        await user.press("enter")
        await user.snapshot("version")
        await user.press("enter")
    assert read_ladder(folder).level(2).spec.title == "Total week 2"
