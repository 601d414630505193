"""Pages, sheets and slides as LibreOffice draws them."""

import io
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from xml.etree import ElementTree

import pytest
from openpyxl.styles import PatternFill
from PIL import Image

from studio.evidence.errors import NeedsOffice, Unsupported
from studio.evidence.pictures import PageCount, _within, page_count, page_pictures, picture_png, sheet_png
from studio.evidence.read import read_document
from tests.support.answers import workbook
from tests.support.documents import docx, pdf, png, repacked
from tests.support.ladders import write_files
from tests.support.office import no_office, office, sales_book  # noqa: F401


@pytest.fixture
def read(tmp_path):
    return lambda name, content: read_document(write_files(tmp_path, {name: content}) / name)


def test_a_sheet_is_drawn_with_its_fills_past_a_hidden_one_and_only_once(read, office, monkeypatch):  # noqa: F811
    def hide_another(sheet):
        sheet.parent.create_sheet("Workings", 0).sheet_state = "hidden"
        sheet.parent.active = 1

    book = read("a.xlsx", sales_book(edit=hide_another))
    drawn, whole = sheet_png(book, "Sales '26")
    image = Image.open(io.BytesIO(drawn)).convert("RGB")
    assert whole and image.width > 600 and (0x1F, 0x4E, 0x78) in dict(map(reversed, image.getcolors(10**6)))
    monkeypatch.setattr("studio.evidence.formats.libreoffice._run", None)
    assert sheet_png(book, "Sales '26")[0] == drawn


def test_a_merged_title_is_drawn_whole_where_it_outreaches_the_values(read, office):  # noqa: F811
    def merge(book):
        book.active.merge_cells("A1:J1")
        for cell in ("A3", "A9"):
            book.active[cell].fill = PatternFill("solid", fgColor="FF0000")

    book = read("a.xlsx", workbook({"Lines": [["The title of the sheet, which goes on " * 2], ["Lead", 4]]}, merge))
    image = Image.open(io.BytesIO(sheet_png(book, "Lines")[0])).convert("RGB")
    assert image.width > 700 and (255, 0, 0) in dict(map(reversed, image.getcolors(10**6)))


def test_pages_are_counted_and_drawn(read, office):  # noqa: F811
    saved = docx("One", edit=lambda it: (it.add_page_break(), it.add_paragraph("Two")))
    memo = read("a.docx", repacked(saved, "_rels/.rels", lambda xml: ElementTree.tostring(ElementTree.fromstring(xml))))
    assert page_count(memo) == (2, 2)
    assert Image.open(io.BytesIO(picture_png(page_pictures(memo)[1], 110))).size == (85, 110)


@pytest.mark.parametrize(
    ("fills", "count"),
    [([0.5], (1, 1)), ([0.97], (1, 2)), ([1, 0.03], (1, 2)), ([0.3, 0.03], (2, 2)), ([1, 0.5], (2, 2))],
)
def test_a_count_that_another_font_could_tip_is_a_range(fills, count):
    assert _within(fills, 0.08) == PageCount(*count)


def test_without_libreoffice_only_a_pdf_has_pages(read, no_office):  # noqa: F811
    assert page_count(read("a.pdf", pdf("Words"))) == (1, 1)
    with pytest.raises(NeedsOffice, match="not installed") as caught:
        page_count(read("a.docx", docx("Words")))
    assert "Install LibreOffice" in caught.value.hint


def test_with_no_sandbox_only_a_trusted_file_is_drawn_and_its_links_are_not_followed(read, office, monkeypatch):  # noqa: F811
    asked = []

    class Listener(BaseHTTPRequestHandler):
        def parse_request(self):
            asked.append(self.raw_requestline)

    with HTTPServer(("127.0.0.1", 0), Listener) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()

        def link_a_picture(document):
            blip = document.add_picture(io.BytesIO(png()))._inline.xpath(".//a:blip")[0]
            (embed,) = blip.attrib
            kind = document.part.rels[blip.attrib.pop(embed)].reltype
            address = f"http://127.0.0.1:{server.server_port}/a.png"
            blip.set(embed.replace("}embed", "}link"), document.part.relate_to(address, kind, is_external=True))

        memo = read("a.docx", docx("Words", edit=link_a_picture))
        monkeypatch.setenv("STUDIO_SANDBOX", "none")
        with pytest.raises(NeedsOffice, match="only in a sandbox"):
            page_pictures(memo)
        assert len(page_pictures(memo, trusted=True)) == 1
        server.shutdown()
    assert not asked


def test_a_file_that_takes_too_long_is_unknown_and_is_not_waited_for_twice(read, office, monkeypatch):  # noqa: F811
    monkeypatch.setattr("studio.evidence.limits.OFFICE_SECONDS", 0.05)
    memo = read("a.docx", docx("Words"))
    for _ in range(2):
        with pytest.raises(Unsupported, match="limit on time"):
            page_pictures(memo)
        monkeypatch.setattr("studio.evidence.formats.libreoffice._run", None)
