"""What rows become: penalties, optional and bundled rows, ids, repeats, and what is left out."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.author.importing.plan import plan_import
from studio.author.importing.read import pasted_sources
from studio.check.ladder import check_level
from studio.ladder.policy import Policy
from studio.ladder.read import read_ladder

BUNDLED = "States the total and explains the gap"


@pytest.mark.parametrize("weight", ["-3", "−3", "－３", "(3)", "扣3分", "-0.5", "-2 points"])
def test_a_penalty_keeps_its_words_and_is_marked(bring, weight):
    ran = bring("r.csv", f"Criterion,Points\nCounts the duplicate,{weight}\nNames the cause,3\n", "--fill", "memo.md")
    assert [(each.target, each.reword, each.expected) for each in ran.criteria] == [
        ("Counts the duplicate", True, ""),
        ("Names the cause", False, "Names the cause"),
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("r.md", "- [-2] Counts the duplicate\n"),
        ("r.md", "- Counts the duplicate (-2 points)\n"),
        ("r.csv", "Criterion,Impact\nCounts the duplicate,-2\n"),
        ("r.md", "# R\n## Common pitfalls (-2 each)\n- Counts the duplicate\n"),
        ("r.md", "# R\n## Penalties\n- Counts the duplicate\n"),
        ("r.csv", "评分点,类型\nCounts the duplicate,扣分项\n"),
        ("r.json", '{"criteria": [{"name": "Bad", "weight": -1, "criteria": ["Counts the duplicate"]}]}'),
    ],
)
def test_other_ways_to_write_a_penalty(bring, name, content):
    assert [(each.target, each.reword) for each in bring(name, content).criteria] == [("Counts the duplicate", True)]


def test_values_are_taken_for_neither_weights_nor_markup(bring):
    targets = ["The change is (-3)", "Gives 2*3*4 and 2**8 + 2**9 in <b>"]
    assert bring("r.md", "".join(f"- {target}\n" for target in targets)).targets == targets


def test_offers_are_reported_and_taken_only_on_request(bring):
    text = f"Criterion,Required\n{BUNDLED},yes\nAdds a chart,no\n"
    plain = bring("r.csv", text)
    assert [(each.target, each.advisory) for each in plain.criteria] == [(BUNDLED, False), ("Adds a chart", False)]
    assert all(any(flag in note for note in plain.json["notes"]) for flag in ("--split", "--advisory"))
    taken = bring("r.csv", text, "--split", "--advisory", level=2)
    assert [(each.target.casefold(), each.advisory) for each in taken.criteria] == [
        ("states the total", False),
        ("explains the gap", False),
        ("adds a chart", True),
    ]
    assert len({each.id for each in taken.criteria}) == 3


def test_what_is_left_out_is_said(bring):
    text = "Our rubric\nCriterion,Weight,Owner,Check\nIt adds up,2,Ana,by eye\n,1,Bo,\n"
    said = "\n".join(bring("r.csv", text).json["left_out"])
    assert all(words in said for words in ("Weights", "Owner", "row 4", "Our rubric", "check: by eye"))


def test_sentences_alone_are_one_finding_until_they_are_filled_in(bring, ladder):
    def missing():
        found = check_level(read_ladder(ladder), 1, Policy())
        return [each.rule for each in found if each.file == "level-1/rubric.yaml" and each.severity == "error"]

    text = "Criterion\nThe total is 1,200\nThe date is 3 March\nThe cause is invoice 2291\n"
    bring("r.csv", text)
    assert missing() == ["incomplete-criteria"]
    assert bring("r.csv", text, "--fill", "memo.md").json["imported"] == 0
    assert missing() == []


def test_a_second_import_adds_nothing_but_a_files_own_repeats_are_kept(bring):
    text = "Criterion,Expected\nIt adds up,5\nIt adds up,5\n"
    assert bring("r.csv", text, "--fill", "a.md").json["imported"] == 2
    assert (bring("r.csv", text).json["imported"], len(bring("r.csv", text + "It adds up,6\n").criteria)) == (0, 3)


def test_another_rubrics_ids_never_overwrite_a_criterion(bring):
    bring("a.csv", "ID,Criterion\ntotal,The total is right\n")
    ran = bring("b.csv", "ID,Criterion\ntotal,The tax is right\ntotal-2,The fee is right\n")
    assert [(each.id, each.target[4:7]) for each in ran.criteria] == [
        ("total", "tot"),
        ("total-3", "tax"),
        ("total-2", "fee"),
    ]


def test_a_preview_changes_nothing(bring):
    ran = bring("r.csv", f"Criterion\n{BUNDLED}\n", "--preview")
    assert (ran.criteria, [each["flags"] for each in ran.json["criteria"]]) == ([], [["bundled"]])


SENTENCES = st.text(st.sampled_from("ab ,;\"'\n\t=-#:|中，"), min_size=1, max_size=12).map(lambda text: f"x{text}x")


@given(targets=st.lists(SENTENCES, min_size=1, max_size=6))
def test_no_pasted_sentence_is_lost_or_changed(ladder, targets):
    stream = io.StringIO()
    csv.writer(stream, delimiter="\t").writerows([["Criterion", "Points"], *([target, 1] for target in targets)])
    (source,) = pasted_sources(stream.getvalue())
    plan = plan_import(source, source.guessed_roles, read_ladder(ladder), 1, "pasted")
    assert [entry.criterion.target for entry in plan.entries] == targets
