import random

import pytest

from studio.grade.calibration.rates import kappa, rate
from tests.support.judging import MEMO, always, memo_ladder
from tests.support.ladders import write_files
from tests.support.model_server import MODEL, fail

HEADER = "ladder,level,criterion,submission,verdict"


def table(tmp_path, rows, header=HEADER + ",judge"):
    return write_files(tmp_path, {"verdicts.csv": "\n".join([header, *rows]) + "\n"}) / "verdicts.csv"


def counted(both, person_only, judge_only, neither):
    said = ["met,met"] * both + ["met,unmet"] * person_only + ["unmet,met"] * judge_only + ["unmet,unmet"] * neither
    return [f"gap,1,cause,work-{number},{words}" for number, words in enumerate(said)]


@pytest.fixture
def labelled(tmp_path):
    """Forty submissions on disk, of which the even ones are right."""
    memo_ladder(tmp_path / "gap", {}, {"id": "typed", "check": "exists", "evidence": "memo.md"})
    write_files(tmp_path, {f"w{n}/memo.md": f"# Findings\n\nFee {n}.\n" if n % 2 else MEMO for n in range(40)})
    rows = [f"gap,1,cause,w{n},{'unmet' if n % 2 else 'met'}" for n in range(40)]
    return table(tmp_path, [*rows, "gap,1,typed,w0,met"], HEADER)


def test_the_figures_match_a_table_worked_by_hand(studio, tmp_path):
    ran = studio("calibrate", table(tmp_path, counted(20, 5, 10, 15)), "--criteria", 27, "--json")
    values = {name: figure and figure["value"] for name, figure in ran.json["criteria"].items()}
    expected = {"agreement": 0.7, "kappa": 0.4, "false_pass": 0.4, "false_fail": 0.2, "unknown": 0}
    assert values == pytest.approx({**expected, "repeatability": None})
    assert ran.json["correct_ladder_failed"]["value"] == pytest.approx(1 - 0.8**27)
    assert ran.status == 1 and len(ran.json["mistakes"]) == 15


def test_wilsons_interval_for_no_errors_in_ten_and_for_half():
    assert rate([(n, False) for n in range(10)]).high == pytest.approx(0.2775, abs=1e-4)
    assert rate([(n, n < 50) for n in range(100)]).low == pytest.approx(0.4038, abs=1e-3)


def test_a_few_agreements_do_not_make_a_judge_trusted(studio, tmp_path):
    few = studio("calibrate", table(tmp_path, counted(3, 0, 0, 3)))
    assert few.status == 1 and "Label more work" in few.out
    assert studio("calibrate", table(tmp_path, counted(60, 1, 1, 40))).status == 0
    assert "both work that people passed" in studio("calibrate", table(tmp_path, counted(99, 0, 0, 0))).out


def test_levels_unknowns_and_repeats_are_counted_apart(studio, tmp_path):
    rows = ["g,1,a,w1,met,met", "g,1,a,w1,met,unmet", "g,1,b,w1,met,unmet", "g,1,b,w1,met,unmet"]
    rows += ["g,1,a,w2,met,unknown", "g,1,b,w2,unmet,unmet", "g,2,a,w3,met,unknown"]
    result = studio("calibrate", table(tmp_path, rows), "--json").json
    criteria, levels = result["criteria"], result["levels"]
    assert [(criteria[name]["value"], criteria[name]["of"]) for name in ("false_fail", "unknown", "repeatability")] == [
        (0.5, 2),
        (0.4, 5),
        (0.5, 2),
    ]
    assert (levels["false_fail"]["value"], levels["false_pass"]["value"], levels["unknown"]["of"]) == (1, 0, 3)
    assert (result["by_criterion"][0]["criterion"], result["by_level"][0]["flips"]) == ("b", 1)


def test_intervals_cover_the_truth_when_mistakes_come_in_clusters(monkeypatch):
    monkeypatch.setattr("studio.grade.calibration.rates._DRAWS", 300)
    chance, rates, kappas = random.Random(1), 0, 0
    for _ in range(200):
        pairs = []
        for submission in range(30):
            error = chance.betavariate(0.5, 4.5)
            people = [chance.random() < 0.5 for _ in range(10)]
            pairs += [(submission, met, met != (chance.random() < error)) for met in people]
        errors, agreement = rate([(cluster, first != second) for cluster, first, second in pairs]), kappa(pairs)
        rates += errors.low <= 0.1 <= errors.high
        kappas += agreement.low <= 0.8 <= agreement.high
    assert min(rates, kappas) >= 180


def test_a_judge_is_asked_afresh_for_every_repeat(model_server, studio, labelled):
    model_server.script = lambda request: always("met" if MEMO in request.text else "unmet")(request)
    ran = studio("calibrate", labelled, "--judge", MODEL, "--json")
    assert ran.status == 0 and ran.json["criteria"]["repeatability"]["value"] == 1
    assert len(model_server.requests) == 80 and "Left out: 1 verdict" in ran.err


def test_a_judge_that_passes_everything_is_rejected(model_server, studio, labelled):
    model_server.script = always("met", "Findings")
    ran = studio("calibrate", labelled, "--judge", MODEL, "--repeats", 1)
    assert ran.status == 1 and "not good enough" in ran.out and "gap/1/cause 40 20 0 0" in " ".join(ran.out.split())


def test_a_judge_that_fails_is_not_measured_as_wrong(model_server, studio, labelled):
    model_server.script = lambda request: fail(401)
    ran = studio("calibrate", labelled, "--judge", MODEL, "--json")
    assert ran.status == 3 and ran.json["criteria"]["agreement"] is None and not ran.json["accepted"]


def test_peoples_verdicts_come_from_a_run(model_server, studio, tmp_path):
    from studio.run.grading import queue
    from studio.run.storage.folder import RunFolder

    ladder = memo_ladder(tmp_path / "gap", {"check": "human"})
    assert studio("run", ladder, "--agent", "reference", "--out", tmp_path / "run").status == 3
    assert studio("calibrate", tmp_path / "run", "--judge", MODEL).status == 2
    folder = RunFolder(tmp_path / "run")
    queue.give_verdict(folder, queue.waiting(folder.read())[0], met=True, by="ana", reason="It says so.")
    model_server.script = always("unmet", "")
    ran = studio("calibrate", tmp_path / "run", "--judge", MODEL, "--json")
    assert ran.json["criteria"]["false_fail"]["value"] == 1 and "hard cases" in ran.err


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("gap,1,cause,w1,maybe", "row 3: the verdict 'maybe'"),
        ("gap,one,cause,w1,met", "row 3: the level 'one'"),
        ("gap,1,cause,w1,", "row 3: 'verdict' is empty"),
        ("gap,1,cuase,w1,met", "Did you mean 'cause'"),
        ("gap,1,cause,nowhere,met", "row 3: There is no folder"),
        pytest.param(f"gap,1,cause,{'w' * 300},met", "row 3: ", id="long name"),
        ("gap,1,cause,w0,unmet", "row 3: this verdict contradicts"),
    ],
)
def test_a_faulty_row_is_named(studio, tmp_path, labelled, row, cause):
    ran = studio("calibrate", table(tmp_path, ["gap,1,cause,w0,met", row], HEADER), "--judge", MODEL)
    assert ran.status == 2 and cause in ran.err


def test_no_row_is_dropped_for_looking_like_a_total_or_a_header(studio, tmp_path):
    rows = ["g,1,a,w1,met,met", "g,1,b,w1,met,met", "g,2,total,w1,met,unmet", "total,4,subtotal,all,1,0"]
    assert studio("calibrate", table(tmp_path, rows), "--json").json["criteria"]["agreement"]["of"] == 4


def test_a_file_as_a_spreadsheet_saves_it_reads_the_same(studio, tmp_path):
    text = "三月的评分\r\n\r\nJudge;Verdict;Submission;Criterion;Level;Ladder\r\n"
    text += "通过;Yes;w1;原因;1;gap\r\nFALSE;不通过;w2;原因;1;gap\r\n"
    (tmp_path / "saved.csv").write_bytes(text.encode("utf-16"))
    figure = studio("calibrate", tmp_path / "saved.csv", "--json").json["criteria"]["agreement"]
    assert (figure["value"], figure["of"]) == (1, 2)
