"""A workbook cut down to what calculating needs, and the xlsx file of it that every engine is given.

The engines thus never open an agent's own file, with its macros, links and oddities, and none can echo a stored result.
XlsxWriter would do, but takes several times as long as the engines, and always stores a result.
"""

import re
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from html import escape
from math import isfinite
from pathlib import Path
from typing import NamedTuple

from studio.evidence.addresses import CellArea, address, column_letters
from studio.evidence.document import Cell
from studio.evidence.formats.workbooks.values import Address
from studio.evidence.values.dates import EPOCH

Plain = float | bool | str
"""A value as a spreadsheet has it: a date is a number, and an error is one of `ERRORS`."""
ERRORS = frozenset({"#DIV/0!", "#N/A", "#REF!", "#VALUE!", "#NUM!", "#NAME?", "#NULL!"})

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_STYLES = (
    f'<styleSheet {_MAIN}><fonts><font><sz val="11"/></font></fonts><fills><fill><patternFill/></fill></fills>'
    '<borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf xfId="0"/></cellXfs>'
    '<cellStyles><cellStyle name="Normal" xfId="0"/></cellStyles></styleSheet>'
)
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_letters = lru_cache(maxsize=None)(column_letters)


class BareFormula(NamedTuple):
    """A formula with nothing but addresses, and without its '='."""

    text: str
    array: CellArea | None = None
    """The cells that an array formula fills. Each of them has it."""


@dataclass
class BareWorkbook:
    """Values and formulas. Where a cell has both, the value stands."""

    hidden_rows: dict[str, frozenset[int]]
    """For every sheet, in order."""
    values: dict[Address, Plain] = field(default_factory=dict)
    formulas: dict[Address, BareFormula] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    """The ranges that INDIRECT may ask for by name."""

    def pinning(self, values: Mapping[Address, Plain]) -> "BareWorkbook":
        """A copy in which some formulas have given way to values."""
        formulas = {at: formula for at, formula in self.formulas.items() if at not in values}
        return replace(self, values={**self.values, **values}, formulas=formulas)

    def save(self, path: Path) -> Path:
        """Write it as an xlsx file. The same workbook always has the same bytes."""
        texts: dict[str, int] = {}
        cells: dict[str, dict[int, dict[int, str]]] = {sheet: {} for sheet in self.hidden_rows}
        for (sheet, r, c), xml in self._cells(texts):
            cells[sheet].setdefault(r, {})[c] = f'<c r="{_letters(c)}{r + 1}"{xml}</c>'
        parts = {f"worksheets/sheet{n}.xml": ("worksheet", self._sheet(s, cells[s])) for n, s in enumerate(cells, 1)}
        strings = "".join(f'<si><t xml:space="preserve">{_escaped(text)}</t></si>' for text in texts)
        parts["sharedStrings.xml"] = ("sharedStrings", f"<sst {_MAIN}>{strings}</sst>")
        parts["styles.xml"] = ("styles", _STYLES)
        with zipfile.ZipFile(path, "w") as archive:
            for name, xml in _package(list(cells), self.names, parts).items():
                archive.writestr(zipfile.ZipInfo(name), '<?xml version="1.0" encoding="UTF-8"?>' + xml)
        return path

    def _cells(self, texts: dict[str, int]) -> Iterator[tuple[Address, str]]:
        for at, (text, array) in self.formulas.items():
            if array is None:
                yield at, f"><f>{_escaped(text)}</f>"
            elif at[1:] == array[:2]:
                yield at, f'><f t="array" ref="{address(*array[:2])}:{address(*array[2:])}">{_escaped(text)}</f>'
        for at, value in self.values.items():
            if isinstance(value, bool):
                yield at, f' t="b"><v>{value:d}</v>'
            elif isinstance(value, float):
                yield at, f"><v>{value!r}</v>"
            elif value in ERRORS:
                yield at, f' t="e"><v>{value}</v>'
            else:
                yield at, f' t="s"><v>{texts.setdefault(value, len(texts))}</v>'

    def _sheet(self, name: str, cells: dict[int, dict[int, str]]) -> str:
        rows = []
        for r, row in sorted(cells.items()):
            hidden = ' hidden="1"' if r in self.hidden_rows[name] else ""
            rows.append(f'<row r="{r + 1}"{hidden}>{"".join([row[c] for c in sorted(row)])}</row>')
        return f"<worksheet {_MAIN}><sheetData>{''.join(rows)}</sheetData></worksheet>"


def plain(cell: Cell) -> Plain:
    """What a cell holds, as a formula sees it."""
    value = cell.value
    if value is None:
        return cell.text
    if isinstance(value, bool):
        return value
    if isinstance(value, time):
        value = datetime.combine(EPOCH, value)
    if not isinstance(value, date):
        return float(value) if abs(value) < 1e308 and isfinite(value) else "#NUM!"
    moment = value.replace(tzinfo=None) if isinstance(value, datetime) else datetime.combine(value, time())
    days = (moment - EPOCH) / timedelta(days=1)
    # Excel counts a 29 February 1900, which there was not.
    return days - 1 if 1 <= days < 61 else days


def _escaped(text: str) -> str:
    return _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", escape(text, quote=False))


def _package(sheets: list[str], names: dict[str, str], parts: dict[str, tuple[str, str]]) -> dict[str, str]:
    """Every file of the zip. `parts` has the kind and the XML of each that the workbook refers to, sheets first."""

    def relations(kinds: dict[str, str]) -> str:
        links = (
            f'<Relationship Id="rId{n}" Type="{_RELATIONS}/{kind}" Target="{target}"/>'
            for n, (target, kind) in enumerate(kinds.items(), 1)
        )
        return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{"".join(links)}</Relationships>'

    kinds = {name: kind for name, (kind, _) in parts.items()}
    types = (
        f'<Override PartName="/xl/{name}" ContentType="{_TYPE}.{kind}+xml"/>'
        for name, kind in {"workbook.xml": "sheet.main", **kinds}.items()
    )
    listed = (f'<sheet name="{escape(name)}" sheetId="{n}" r:id="rId{n}"/>' for n, name in enumerate(sheets, 1))
    defined = "".join(
        f'<definedName name="{escape(name)}">{escape(area)}</definedName>' for name, area in names.items()
    )
    return {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
        f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{"".join(types)}</Types>',
        "_rels/.rels": relations({"xl/workbook.xml": "officeDocument"}),
        "xl/_rels/workbook.xml.rels": relations(kinds),
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATIONS}"><sheets>{"".join(listed)}</sheets>'
        f"<definedNames>{defined}</definedNames></workbook>",
        **{f"xl/{name}": xml for name, (_, xml) in parts.items()},
    }
