"""Promotion, revision, retirement, releases and the public bundle."""

import json

import pytest

from studio.base.errors import BadInput, Refused
from studio.base.files import list_folder
from studio.ladder.digest import digest_of_folder
from studio.ladder.edit import Editor
from studio.review.diff import RoundChange
from studio.review.gate_report import read_reports
from studio.review.publishing.changes import effect_of
from studio.review.publishing.promote import promote
from studio.review.publishing.release import release, release_folders
from studio.review.reviewing.verdict import give_verdict
from studio.review.sharing.sync import sync
from studio.review.store.branches import Tips
from studio.review.store.records import LadderPlace
from studio.review.verifying.verify import verify
from tests.support.team import git

OTHER_INPUTS = {f"level-{n}/inputs/{name}.txt": f"Other {name} {n}" for n in (1, 2) for name in ("note", "terms")}


def test_promotion_is_one_commit_with_the_approved_files_and_their_records(approved):
    crew = approved
    before = git(crew.remote, "rev-parse", "main")
    promotion = promote(crew.maria, "stall")
    assert promote(crew.maria, "stall") == promotion and git(crew.remote, "rev-parse", "main~1") == before
    assert git(crew.remote, "rev-parse", "main:ladders/stall") == crew.case().round.submission.tree
    names = git(crew.remote, "ls-tree", "--name-only", "main:review/records/stall").split()
    kinds = [name.partition("-")[0] for name in names]
    assert kinds == ["draw", "gate", "promotion", "report", "submission", "verdict", "verdict"]
    assert sorted(list_folder(crew.maria.root / "review" / "records" / "stall").files) == names


def test_a_revision_passes_the_same_gates_and_the_next_release_says_what_it_means(published, command):
    crew = published
    first = release(crew.maria, "v1")
    assert release(crew.maria, "v1") == first
    editor = Editor(crew.ana.folder("stall"))
    editor.set("level-1/rubric.yaml", ("sections", 0, "criteria", 0, "decimals"), 2)
    editor.set("ladder.yaml", ("summary",), "Another summary.")
    editor.write("level-2/brief.md", editor.ladder.level(2).brief + "Use euros.\n")
    crew.submit()
    assert crew.case().stage == "submitted" and crew.case().published.digest == first.ladders[0].digest
    crew.approve()
    promote(crew.maria, "stall")
    crew.publish("second", by="bo", files={"level-1/inputs/secret.txt": "Held-out words"})
    with pytest.raises(Refused, match="already a release"):
        release(crew.maria, "V1")
    made = command(crew.maria, "release", "v2", "--held-out", "second", "--regression", "stall", "--json").json
    assert made["canary"] == first.canary and [each["id"] for each in made["ladders"]] == ["stall", "second"]
    assert [(each["what"].split(" (")[0], each["scores"]) for each in made["changes"]] == [
        ("moved from capability to regression", "stand"),
        ("ladder.yaml › summary changed", "stand"),
        ("level-1/rubric.yaml › week-total › decimals added", "regrade"),
        ("level-2/brief.md changed", "rerun"),
        ("added: it has no scores yet", "rerun"),
    ]
    card = (crew.maria.root / "review" / "releases" / "v2.md").read_text("utf-8")
    assert first.canary in card and "need regrading" in card and "stall was not audited" in card

    out = crew.folder / "bundle"
    command(crew.cy, "bundle", "v2", "--out", out)
    files = list_folder(out).files
    levels = [f"stall/level-{n}/{name}" for n in (1, 2) for name in (f"inputs/sales-{n}.csv", "prompt.md")]
    assert list(files) == ["README.md", "bundle.json", "stall/CANARY.txt", *levels]
    assert not any(word in path.read_text("utf-8") for path in files.values() for word in ("second", "3600", "summary"))
    assert json.loads(files["bundle.json"].read_bytes())["ladders"][0]["public_digest"] == digest_of_folder(
        out / "stall"
    )
    assert "exists already" in command(crew.cy, "bundle", "v2", "--out", out, status=1).err

    assert [each.what for each in release(crew.maria, "v3", order=["second"]).changes] == [
        "the order changed, which matters to runs that keep memory between ladders"
    ]
    command(crew.maria, "retire", "stall", "-m", "It leaked", "--yes")
    assert crew.case().stage == "retired" and git(crew.remote, "ls-tree", "--name-only", "main:ladders") == "second"
    assert [(each.id, each.suite) for each in release(crew.maria, "v4").ladders] == [("second", "held-out")]
    assert sync(crew.ana).problems == verify(crew.ana).problems == []
    assert [digest_of_folder(folder) for folder in release_folders(crew.ana, "v1").values()] == [
        first.ladders[0].digest
    ]


def test_what_was_put_on_main_by_hand_is_not_released(published):
    crew = published
    crew.meddle("main", {"ladders/stall/level-1/brief.md": "Changed", "ladders/smuggled/ladder.yaml": "x"})
    release(crew.maria, "v1")
    assert verify(crew.bo).problems == []


def test_a_release_is_refused_plainly(approved):
    with pytest.raises(Refused, match="nothing to release"):
        release(approved.maria, "v1")
    promote(approved.maria, "stall")
    with pytest.raises(Refused, match="Only a maintainer"):
        release(approved.ana, "v1")
    for options in ({"name": "v 1"}, {"name": "../x"}, {"name": "v1\n"}, {"name": "v1", "order": ["stal"]}):
        with pytest.raises(BadInput):
            release(approved.maria, **options)


@pytest.mark.parametrize(
    ("file", "criterion", "field", "effect"),
    [
        ("ladder.yaml", None, "image", "rerun"),
        ("ladder.yaml", None, None, "rerun"),
        ("NOTES.md", None, None, "stand"),
        ("apps/ledger/app.yaml", None, None, "rerun"),
        ("level-1/apps/ledger/entries.csv", None, None, "rerun"),
        ("level-1/inputs/rubric.yaml", None, None, "rerun"),
        ("level-1/level.yaml", None, "minutes", "rerun"),
        ("level-1/level.yaml", None, "reuses", "stand"),
        ("level-1/rubric.yaml", "a", None, "regrade"),
        ("level-1/rubric.yaml", "a", "source", "stand"),
        ("level-1/rubric.yaml", "a", "section", "rerun"),
        ("level-1/reference/memo.md", None, None, "regrade"),
        ("level-1/checks/test.py", None, None, "regrade"),
        ("level-1/samples/right/a/memo.md", None, None, "stand"),
        ("level-1/unheard-of.txt", None, None, "rerun"),
    ],
)
def test_each_kind_of_change_has_its_effect_on_scores(file, criterion, field, effect):
    assert (
        effect_of(RoundChange(LadderPlace(file=file, criterion=criterion, field=field), "changed", "", ""))[0] == effect
    )


def test_a_release_and_its_cards_name_each_ladder_with_a_criterion_that_nobody_proved(published, command):
    crew = published
    judged = "sections:\n  - title: Totals\n    criteria:\n      - {id: total, target: The week total adds up every "
    judged += "sale, expected: The week total is 99991, evidence: week-1.csv}\n"
    crew.publish("second", files={"level-1/rubric.yaml": judged, **OTHER_INPUTS})
    said = command(crew.maria, "release", "v1").out
    unproved = [{"ladder": "second", "unproved": 1, "criteria": 3}]
    assert command(crew.maria, "release", "v1", "--json").json["unproved"] == unproved
    assert crew.maria.ledger().release("v1").model_dump()["unproved"] == unproved
    command(crew.maria, "bundle", "v1", "--out", crew.folder / "bundle")
    cards = crew.maria.root / "review" / "releases"
    for text in (said, (cards / "v1.md").read_text("utf-8"), (crew.folder / "bundle" / "README.md").read_text("utf-8")):
        assert "second: nobody proved 1 of its 3 criteria" in text and "stall: nobody" not in text
    assert "second: nobody proved" in command(crew.maria, "release", "v2", "--held-out", "second").out
    card = (cards / "v2.md").read_text("utf-8")
    assert "In 1 held-out ladder, nobody proved 1 of 3 criteria" in card and "second" not in card


def reject_offline_then_promote(crew):
    away = crew.remote.rename(crew.folder / "away")
    give_verdict(crew.bo, "stall", approve=False, message="Level 2 leaks")
    away.rename(crew.remote)
    promote(crew.maria, "stall")


def test_a_rejection_that_arrives_after_the_promotion_stops_the_release_while_it_stands(approved, command):
    crew = approved
    reject_offline_then_promote(crew)
    sync(crew.bo)
    for step in (("release", "v1"), ("verify",)):
        ran = command(crew.maria, *step, status=1)
        assert "bo rejected the version that is published: Level 2 leaks" in ran.out + ran.err
    with pytest.raises(Refused, match="published already"):
        give_verdict(crew.cy, "stall", approve=False, message="So it does")
    give_verdict(crew.bo, "stall", approve=True)
    release(crew.maria, "v1")
    assert verify(crew.maria).problems == verify(crew.maria, "v1").problems == []


def test_a_rejection_that_arrives_after_the_release_is_seen_by_verify_and_the_bundle(approved, command):
    crew = approved
    reject_offline_then_promote(crew)
    release(crew.maria, "v1")
    sync(crew.bo)
    command(crew.maria, "bundle", "v1", "--out", crew.folder / "bundle")
    assert "stall has been rejected" in (crew.folder / "bundle" / "README.md").read_text("utf-8")
    command(crew.maria, "retire", "stall", "-m", "Bo is right", "--yes")
    assert "Release v1 holds a version that bo rejected" in command(crew.cy, "verify", "v1", status=1).out
    assert verify(crew.cy).problems == []


def test_the_reports_of_all_ladders_cost_one_look_at_the_branches(crew, monkeypatch):
    crew.publish()
    crew.publish("shop", files=OTHER_INPUTS)
    gates = [crew.case(id).round.gate for id in ("shop", "stall")]
    looks, look = [], Tips.of
    monkeypatch.setattr(Tips, "of", lambda repository: looks.append(repository) or look(repository))
    assert {gate.ladder for gate, report in read_reports(crew.maria, gates) if report.proof} == {"shop", "stall"}
    assert len(looks) == 1
