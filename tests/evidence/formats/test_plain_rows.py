"""Passing quickly over a sheet's plain rows finds what attending to every tag does."""

import io
import random

import pytest

from studio.evidence.formats.workbooks import scan
from studio.evidence.formats.workbooks.plain_rows import leading_plain_rows
from studio.evidence.formats.workbooks.unseen import Struck
from studio.evidence.formats.xmltree import XML_ERRORS

PLAIN_CELLS = [
    '<c r="{at}"><v>5</v></c>',
    '<c r="{at}" s="1" t="n"><v>2.5</v></c>',
    '<c r="{at}" s="2" t="s"><v>0</v></c>',
    '<c r="{at}" t="s"><v>1</v></c>',
    '<c r="{at}" s="1"/>',
    '<c r="{at}" t="inlineStr"><is><t xml:space="preserve">账 &amp; c r="Z9"></t></is></c>',
]
ODD_CELLS = [
    '<c r="{at}"><f>A1+1</f><v>6</v></c>',
    '<c r="{at}"><f t="array" ref="A1:B40">A1</f></c>',
    '<c s="1"><v>5</v></c>',
    '<c r="{at}" t="inlineStr"><is><r><rPr><strike/></rPr><t>old</t></r></is></c>',
    '<c r="{at}"><v>&unknown;</v></c>',
    "<strike/>",
]
ROW_TAGS = ['<row r="{n}">', '<row r="{n}" spans="1:3" ht="12.8" hidden="false">']
ODD_ROW_TAGS = ['<row r="{n}" hidden="1">', '<row r="{n}" ht="0">', '<row hidden="true">']
NO_ROWS = "</row>" + '<row r="900"><c r="Z900" s="1"><v>1</v></c></row>' * 3
BETWEEN_ROWS = [f"<!--{NO_ROWS}-->", f"<![CDATA[{NO_ROWS}]]>", f"<?note {NO_ROWS}?>", "<v>1</v>", "\n"]


def random_sheet(chance):
    def pick(usual, odd):
        return chance.choice(odd if chance.random() < 0.02 else usual)

    xml = "<worksheet><sheetData>"
    for n in range(1, 41):
        cells = (
            pick(PLAIN_CELLS, ODD_CELLS).format(at=f"{column}{n}") for column in chance.sample(["A", "B", "AC"], 2)
        )
        xml += pick(ROW_TAGS, ODD_ROW_TAGS).format(n=n) + "".join(cells) + pick([""], BETWEEN_ROWS) + "</row>"
        xml += pick([""], BETWEEN_ROWS)
    return f"{xml}</sheetData></worksheet>".encode(chance.choice(["utf-8"] * 9 + ["utf-16"]))


def scanned(xml, looks):
    try:
        found = vars(scan.SheetScan(io.BytesIO(xml), looks, scan.Allowances()))
    except XML_ERRORS as error:
        return str(error)
    return {name: value for name, value in found.items() if name[0] != "_" or name in ("_bottom", "_right")}


@pytest.mark.parametrize("seed", range(4))
def test_random_sheets_are_scanned_alike(monkeypatch, seed):
    chance, passed_over = random.Random(seed), []

    def noting(xml):
        passed_over.append(leading_plain_rows(xml))
        return passed_over[-1]

    for _ in range(300):
        xml, struck_texts = random_sheet(chance), chance.choice([{}, {}, {"1": Struck("new", "old")}])
        looks = scan.Looks(chance.choice([{"1": "0.00"}, {"0": "0%"}]), {"2"}, struck_texts)
        monkeypatch.setattr(scan, "_PIECE_BYTES", chance.randrange(300, 1500))
        monkeypatch.setattr(scan, "leading_plain_rows", noting)
        quickly = scanned(xml, looks)
        monkeypatch.setattr(scan, "leading_plain_rows", lambda xml: b"")
        assert quickly == scanned(xml, looks)
    assert sum(map(bool, passed_over)) > 300
