"""A proof reads a file once, and tells its damaged copies apart without reading all of each."""

import random
from dataclasses import replace

import pytest

from studio.evidence import document as documents
from studio.evidence.document import Cell, cell_of
from studio.evidence.folder import Parses
from studio.evidence.formats.workbooks import stored
from studio.grade.checks.spoiling import with_rows_added
from studio.prove.damage.documents import once_for_repeats
from studio.prove.engine.contents import ContentKeys
from studio.prove.engine.parses import LadderParses
from tests.support.documents import one_level, xlsx
from tests.support.ladders import write_files

CRITERION = "expected: '12', evidence: {file: a.xlsx, label: Stock}, check: number"


def test_a_workbook_is_read_once_in_a_whole_proof(prove, tmp_path, monkeypatch):
    ladder = one_level(tmp_path / "stall", CRITERION, reference={"a.xlsx": xlsx([["Stock", 12]])})
    reads, read = [], stored.stored_sheets
    monkeypatch.setattr(stored, "stored_sheets", lambda path, formats: reads.append(path) or read(path, formats))
    assert prove(ladder.path).levels[0].criteria[0].state == "proved"
    assert reads == [ladder.path / "level-1/reference/a.xlsx"]


def test_only_the_same_bytes_under_the_same_name_are_the_same_document(tmp_path):
    write_files(tmp_path, {"stall/a": "N\n1", "same": "N\n1", "other": "N\n2", "like-other": "N\n2"})
    parses = LadderParses(tmp_path / "stall")
    own = parses.read(tmp_path / "stall/a", "a.csv")
    assert parses.read(tmp_path / "same", "a.csv") is own
    assert parses.read(tmp_path / "same", "a.txt").kind == "text"
    assert parses.read(tmp_path / "other", "a.csv").source == "N\n2"
    assert parses.read(tmp_path / "like-other", "a.csv").path == tmp_path / "like-other"


@pytest.mark.parametrize("seed", range(5))
def test_copies_that_differ_have_different_keys(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(documents, "_SHORTEST_BATCH", 1)
    text = "".join(f"K-{n},{n % 2}\n" for n in range(9))
    ladder, parses, chance = one_level(tmp_path, CRITERION, reference={"a.csv": text}), Parses(), random.Random(seed)
    keys, original = ContentKeys(ladder, parses), parses.read(ladder.level(1).reference["a.csv"], "a.csv")
    contents = {}
    for _ in range(400):
        sheet = original.sheets[0]
        for _ in range(chance.randint(1, 2)):
            at, cell = chance.randrange(len(sheet.rows)), cell_of(chance.choice([1, 1.0, "1"]))
            sheet = chance.choice(
                [
                    sheet.with_cell(at, chance.randrange(3), cell),
                    with_rows_added(sheet, at, [], dropping=chance.choice([1, 3])),
                    with_rows_added(sheet, at, chance.sample(sheet.rows, 1), dropping=chance.randrange(2)),
                    replace(sheet, rows=sheet.rows[::-1]),
                    replace(sheet, rows=tuple((cell, *row) for row in sheet.rows)),
                ]
            )
        assert contents.setdefault(keys.document(original.with_sheet(sheet)), repr(sheet)) == repr(sheet)
    assert 50 < len(contents) < 400


def test_a_repeated_cell_is_changed_once_and_an_equal_one_by_itself():
    change, whole = once_for_repeats(lambda cell: Cell(repr(cell.value))), cell_of(1)
    assert change(whole) is change(whole)
    assert [change(whole).text, change(cell_of(1.0)).text] == ["1", "1.0"]
