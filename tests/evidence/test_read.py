"""Every format is read into the same plain model, and a damaged file is the file's fault."""

import io
import json
import sqlite3
import weakref
from contextlib import closing, suppress
from datetime import date
from email.message import EmailMessage
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.comments import Comment
from PIL import Image

from studio.evidence.errors import Corrupt, EvidenceError, Missing, NeedsEyes, Unsupported
from studio.evidence.folder import Folder, Parses
from studio.evidence.layout.tables import tables_in
from studio.evidence.locators.query import run_query
from studio.evidence.pictures import picture_png
from studio.evidence.read import read_document, read_pasted
from studio.evidence.render import document_text, plain_text, sheet_text, texts
from tests.support.documents import docx, pdf, png, repacked, xlsx, zipped
from tests.support.ladders import write_files

SAMPLES = Path(__file__).parent / "samples"
"""Saved by LibreOffice 7.4."""


@pytest.fixture
def read(tmp_path):
    return lambda name, content: read_document(write_files(tmp_path, {name: content}) / name)


def hidden(document):
    return {(piece.hidden, piece.text) for piece in texts(document) if piece.hidden}


def test_a_workbook_with_all_that_it_hides(read):
    def conceal(sheet):
        sheet["B2"].comment = Comment("The answer", "Ana")
        sheet["B2"].number_format = "0.0%"
        sheet.row_dimensions[3].hidden = sheet.column_dimensions["C"].hidden = True
        sheet.parent["Key"].sheet_state = "veryHidden"
        sheet.parent.properties.creator = "Ana"

    document = read("a.xlsx", xlsx([[], ["Rate", 0.125, "side"], ["low"]], Key=[[42]], edit=conceal))
    assert hidden(document) >= {
        *[("comment", "The answer"), ("hidden column", "side"), ("hidden row", "low")],
        *[("hidden sheet", "42"), ("metadata", "Ana")],
    }
    assert sheet_text(document.sheets[0], "A2:B2") == "# | A | B\n2 | Rate | 12.5% [comment: The answer]"
    assert ["42" in document_text(document, hidden=each).partition("[creat")[0] for each in (False, True)] == [
        False,
        True,
    ]


@pytest.mark.parametrize("name", ["small.xls", "small.ods"])
def test_other_workbook_formats(name):
    summary, data = read_document(SAMPLES / name).sheets
    assert [summary.cell(1, 2).value, summary.cell(2, 2).value, data.hidden] == [1202.5, date(2026, 3, 4), True]
    if name.endswith("ods"):
        assert (summary.cell(1, 2).formula, summary.cell(1, 1).comment) == ("=SUM(Data!A1:A2)", "Checked")


def test_word_as_it_reads_with_changes_accepted(read):
    def finish(document):
        for text, style in (("One", "List Number"), ("Two", "List Number"), ("Point", "List Bullet 2")):
            document.add_paragraph(text, style)
        document.add_comment(document.paragraphs[1].runs, "Sure?", "Bo")
        document.sections[0].footer.paragraphs[0].text = "Draft"
        document.add_picture(io.BytesIO(png()))

    def track(xml):
        changes = b"<w:del><w:r><w:delText>5</w:delText></w:r></w:del><w:ins><w:r><w:t>7</w:t></w:r></w:ins>"
        return xml.replace(
            b"Total=</w:t></w:r>", b"Total=</w:t></w:r><w:sdt><w:sdtContent>" + changes + b"</w:sdtContent></w:sdt>"
        )

    document = read("a.docx", repacked(docx("# Memo", "Total=", [["A", "B"]], edit=finish), "word/document.xml", track))
    assert plain_text(document) == "Memo\nTotal=7\nA | B\n1. One\n2. Two\n  • Point\n(footer)\nDraft"
    assert hidden(document) >= {("deleted text", "5"), ("comment", "Sure?")}
    assert Image.open(io.BytesIO(picture_png(document.pictures[0], 10))).size == (10, 5)


def test_slides(read):
    from pptx import Presentation
    from pptx.chart.data import CategoryChartData
    from pptx.enum.chart import XL_CHART_TYPE

    deck = Presentation()
    slide, unshown = (deck.slides.add_slide(deck.slide_layouts[1]) for _ in range(2))
    slide.shapes.title.text, slide.placeholders[1].text = "Results", "Sales rose"
    slide.notes_slide.notes_text_frame.text = "Smile"
    slide.shapes.add_table(1, 1, 0, 3_000_000, 100, 100).table.cell(0, 0).text = "Cell"
    data = CategoryChartData()
    data.categories = ["Q1"]
    data.add_series("Sales", [5])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 4_000_000, 100, 100, data)
    unshown.shapes.title.text = "Backup"
    unshown.element.set("show", "0")
    deck.save(stream := io.BytesIO())
    document = read("a.pptx", stream.getvalue())
    assert plain_text(document) == "Results\nSales rose\nCell\nCategory | Sales\nQ1 | 5"
    assert hidden(document) >= {("speaker notes", "Smile"), ("hidden text", "Backup")}


def test_pdf_text_and_scans(read):
    document = read("a.pdf", pdf(("Findings", 18), "The invoice was paid twice.", picture=True))
    assert [section[::2] for section in document.sections] == [("Findings", "The invoice was paid twice.")]
    assert [picture.scanned for picture in document.pictures] == [False, True]
    assert max(Image.open(io.BytesIO(picture_png(document.pictures[1], 200))).size) == 200


def test_html_markdown_and_notebooks(read):
    page = read(
        "a.html", "<title>T</title><script>x()</script><p>A &amp; B<br>C<div hidden><div>no</div>pe</div><!-- c -->"
    )
    assert (plain_text(page), hidden(page)) == (
        "A & B\nC",
        {("metadata", "T"), ("hidden text", "no"), ("hidden text", "pe"), ("comment", "c"), ("script", "x()")},
    )
    notes = read("a.md", "Use <name> and [this](https://example.org).\n\n3. a\n   - b\n4. c\n\n```\nif x:\n  y\n```")
    assert plain_text(notes) == "Use <name> and this (https://example.org).\n3. a\n  • b\n4. c\nif x:\n  y"
    outputs = [{"text": ["7\n"]}, {"data": {"text/html": "<table><tr><th>N<tr><td>1</table>"}}]
    cells = [{"cell_type": "markdown", "source": ["# Fit"]}, {"cell_type": "code", "source": "f()", "outputs": outputs}]
    assert plain_text(read("a.ipynb", json.dumps({"cells": cells}))) == "Fit\nf()\n7\nN\n1"


def test_data_keeps_what_was_typed(read):
    assert read("a.yaml", "base: &b {code: 00123}\nown: {<<: *b, flag: no, none: }").data["own"] == {
        "code": "00123",
        "flag": "no",
        "none": None,
    }
    xml = '<?xml version="1.0" encoding="gbk"?><r xmlns="u" id="7"><i>北京分公司的销售</i><i u="kg">2</i></r>'
    assert read("a.xml", xml.encode("gbk")).data == {
        "r": {"id": "7", "i": ["北京分公司的销售", {"u": "kg", "text": "2"}]}
    }


def test_files_inside_mail_and_archives(tmp_path):
    mail = EmailMessage()
    mail["To"], mail["Subject"] = "ana@example.org", "三月对账"
    mail.set_content("See attached.")
    mail.add_attachment(xlsx([["Total", "=2+3"]]), "application", "octet-stream", filename="a.xlsx")
    archive = zipped({"in/b.csv": "N\n1", "__MACOSX/._b": "", "../../up.txt": "x"})
    folder = Folder.at(write_files(tmp_path / "work", {"m.eml": mail.as_bytes(), "a.zip": archive}))
    assert plain_text(folder.document("m.eml")) == "To: ana@example.org\nSubject: 三月对账\nSee attached.\na.xlsx"
    assert folder.document("m.eml/a.xlsx").sheets[0].cell(0, 1).value == 5
    assert folder.document("a.zip").members == ("in/b.csv", "../../up.txt")
    assert plain_text(folder.document("a.zip/*.csv")) == "N\n1"


def test_a_database_with_changes_still_in_its_log(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as connection:
        connection.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t (n); INSERT INTO t VALUES (5);")
        stored = {name: (tmp_path / name).read_bytes() for name in ("a.db", "a.db-wal")}
    write_files(tmp_path / "store", dict(zip("xy", stored.values(), strict=True)))
    folder = Folder({"a.db": tmp_path / "store/x", "a.db-wal": tmp_path / "store/y"})
    assert run_query(folder, "a.db", "SELECT n FROM t").cell(1, 0).value == 5
    assert folder.document("a.db").sheet("t").cell(1, 0).value == 5
    assert len(list((tmp_path / "store").iterdir())) == 2


def test_tables_are_found_by_their_looks():
    text = "Stock,,\n\nItem,Shelf,Count\nBell,A,4\nPump,B,1\nTotal,,5\n\n"
    text += "Orders\nRef,Due,Qty\n7,2026-03-04,2\n\nStatus,Fine,\n"
    tables = tables_in(read_pasted(text, "a.csv").sheets[0])
    assert [(each.title, each.header_row, each.rows) for each in tables] == [("Stock", 2, (3, 4)), ("Orders", 8, (9,))]
    assert tables[0].totals == (5,)


def test_sql_on_sheets_takes_values_as_they_are_meant(tmp_path):
    rows = [
        ["Ledger"],
        [],
        ["Code", "Due date", "Amount (USD)"],
        ["007", "4 Mar 2026", "(1,200.50)"],
        ["Total", None, -1200.5],
    ]
    folder = Folder.at(write_files(tmp_path, {"a.xlsx": xlsx(**{"Open items": rows})}))
    result = run_query(folder, "a.xlsx", 'SELECT code, due_date, amount FROM "Open items"')
    assert [cell.text for row in result.rows[1:] for cell in row] == ["007", "2026-03-04", "-1200.5"]
    assert run_query(folder, "a.xlsx", "SELECT name FROM sqlite_master").cell(1, 0).text == "Open items"


@pytest.mark.parametrize("sql", ["DELETE FROM a", "ATTACH 'x.db' AS x", "VACUUM INTO 'x.db'", "SELECT 1; SELECT 2"])
def test_sql_only_reads(tmp_path, monkeypatch, sql):
    monkeypatch.chdir(write_files(tmp_path, {"a.csv": "N\n1"}))
    with pytest.raises(EvidenceError, match=r"The query on a\.csv failed"):
        run_query(Folder.at(tmp_path), "a.csv", sql)
    assert not (tmp_path / "x.db").exists()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *[(f"a.{suffix}", b"\0\1\2\3" * 99) for suffix in ["csv", "xlsx", "xls", "ods", "docx", "pptx", "pdf", "py"]],
        *[
            (f"a.{suffix}", "{not it: [")
            for suffix in ["json", "jsonl", "yaml", "xml", "ipynb", "zip", "png", "db", "sqlite"]
        ],
        ("a.xlsx", b""),
        ("a.xlsx", zipped({"a": "b"})),
        ("a.json", '{"total": 1, "total": 2}'),
        ("a.xml", '<!DOCTYPE r [<!ENTITY e "x">]><r>&e;</r>'),
        ("a.db", b"SQLite format 3\0" + b"x" * 999),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_file_is_corrupt(read, name, content):
    with pytest.raises(Corrupt, match=f"^{name} cannot be read: "):
        read(name, content)


def test_what_we_cannot_read_is_not_the_files_fault(read):
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:0\n"
    for name, content in (("a.dwg", b"AC\0"), ("a.rtf", r"{\rtf1 hi}"), ("a.csv", pointer)):
        with pytest.raises(Unsupported) as raised:
            read(name, content)
        assert not isinstance(raised.value, NeedsEyes)


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    return tmp_path_factory.mktemp("office"), {
        "a.xlsx": xlsx([["Total", 5.5, date(2026, 3, 4)]]),
        "a.docx": docx([["a"]]),
    }


@given(
    st.sampled_from(
        [
            ("a.xlsx", ""),
            ("a.xlsx", "xl/worksheets/sheet1.xml"),
            ("a.xlsx", "xl/workbook.xml"),
            ("a.docx", "word/document.xml"),
        ]
    ),
    st.floats(0, 1),
    st.binary(max_size=3),
)
def test_damage_anywhere_in_an_office_file_is_read_or_refused(office, where, share, noise):
    def damage(data):
        at = int(len(data) * share)
        return data[:at] + noise + data[at + 2 :]

    (folder, files), (name, part) = office, where
    write_files(folder, {name: repacked(files[name], part, damage) if part else damage(files[name])})
    with suppress(Corrupt):
        assert read_document(folder / name).name == name


@given(
    st.sampled_from(["csv", "json", "yaml", "xml", "md", "html", "txt"]),
    st.lists(
        st.sampled_from([*'a1,;"|\t\n#-*:[]{}<>&= ', "<table>", "<td>", "</table>", "<li>", "<![", "\0"]), max_size=30
    ),
)
def test_any_text_is_read_or_refused(suffix, pieces):
    with suppress(Corrupt):
        assert isinstance(document_text(read_pasted("".join(pieces), f"a.{suffix}"), hidden=True), str)


def test_a_file_is_parsed_once_until_it_changes(tmp_path):
    parses, path = Parses(), write_files(tmp_path, {"a.csv": "N\n1"}) / "a.csv"
    first = Folder({"a.csv": path}, parses=parses).document("a.csv")
    assert Folder({"a.csv": path}, parses=parses).document("./A.CSV") is first
    path.write_text("N\n22", encoding="utf-8")
    assert plain_text(Folder({"a.csv": path}, parses=parses).document("a.csv")) == "N\n22"
    with pytest.raises(Missing):
        Folder({"a.csv": path}).document("b.csv")


def test_two_files_that_are_each_too_large_to_keep_are_not_read_again_at_every_turn(tmp_path, monkeypatch):
    monkeypatch.setattr("studio.evidence.limits.CELLS", 100)
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).write_text("1,2\n" * 45)
    parses = Parses()
    first = [parses.read(tmp_path / name, name) for name in ("a.csv", "b.csv")]
    assert all(parses.read(tmp_path / each.name, each.name) is each for each in first * 2)


def test_a_document_that_is_still_in_use_is_not_read_again_and_others_are_let_go(tmp_path, monkeypatch):
    monkeypatch.setattr("studio.evidence.limits.CELLS", 100)
    write_files(tmp_path, dict.fromkeys("abc", "1,2\n" * 45))
    parses = Parses()
    held = parses.read(tmp_path / "a", "a.csv")
    let_go = [weakref.ref(parses.read(tmp_path / name, "a.csv")) for name in "bc"]
    assert parses.read(tmp_path / "a", "a.csv") is held
    parses.forget(tmp_path / "c")
    assert [each() for each in let_go] == [None, None]
