"""What sheets have beside their cells: PivotTables, conditional formatting, drop-down lists and the like."""

from collections.abc import Iterator
from enum import StrEnum
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from studio.base.language import later, t
from studio.evidence.document import Document
from studio.evidence.errors import Corrupt
from studio.evidence.formats.known import XLSX, format_of
from studio.evidence.formats.office import OfficeFile, open_office
from studio.evidence.formats.workbooks.stored import worksheets
from studio.evidence.formats.xmltree import XML_ERRORS, guarded_parser, local_name


class FeatureKind(StrEnum):
    """Each value is the name that Excel's menus use. Show it through `t`."""

    PIVOT = later("PivotTable")
    CONDITIONAL = later("conditional formatting")
    VALIDATION = later("data validation")
    FILTER = later("filter")
    FROZEN = later("frozen panes")
    MERGED = later("merged cells")
    HYPERLINK = later("hyperlink")
    EXTERNAL = later("link to another workbook")
    LANDSCAPE = later("landscape orientation")
    FITTED = later("scaling to one page wide")
    AREA = later("print area")
    PROTECTED = later("sheet protection")


class SheetFeature(NamedTuple):
    """One of them, and where it is."""

    kind: FeatureKind
    sheet: str
    cells: str = ""
    source: str = ""
    """The cells or the table that a PivotTable sums up."""


_SETTINGS = ("pane", "pageSetup", "pageSetUpPr", "sheetProtection")
_TRUE = ("1", "true")
_TAGS = {
    "conditionalFormatting": FeatureKind.CONDITIONAL,
    "dataValidation": FeatureKind.VALIDATION,
    "autoFilter": FeatureKind.FILTER,
    "mergeCell": FeatureKind.MERGED,
    "hyperlink": FeatureKind.HYPERLINK,
}


def features_of(document: Document) -> list[SheetFeature] | None:
    """None for a file that is no Excel workbook. A changed copy has those of the file that it was made from."""
    path = document.form.original
    if path is None or format_of(document.name).reader != XLSX.reader:
        return None
    status = path.stat()
    return _features_in(path, (status.st_ino, status.st_size, status.st_ctime_ns))


@lru_cache(maxsize=16)
def _features_in(path: Path, version: tuple[int, ...]) -> list[SheetFeature]:
    """A proof asks this of many changed copies of one file."""
    return read_features(path)


def read_features(path: Path) -> list[SheetFeature]:
    """Those of every sheet, in order. Raises one of `evidence.errors`."""
    found: list[SheetFeature] = []
    with open_office(path) as file:
        main, book = file.main_part("workbook")
        for title, part in worksheets(book, file.related(main)):
            found += [*_in_sheet(file, title, part), *_beside_sheet(file, title, part)]
        for kind, link in file.related(main).values():
            if kind == "externalLink":
                found.append(SheetFeature(FeatureKind.EXTERNAL, "", PurePosixPath(link).stem))
    titles = {str(at): sheet.get("name", "") for at, sheet in enumerate(book.findall("sheets/sheet"))}
    for name in book.findall("definedNames/definedName"):
        if name.get("name") == "_xlnm.Print_Area" and (title := titles.get(name.get("localSheetId", ""), "")):
            found.append(SheetFeature(FeatureKind.AREA, title, (name.text or "").rpartition("!")[2].replace("$", "")))
    return found


def _in_sheet(file: OfficeFile, title: str, part: str) -> list[SheetFeature]:
    """Newer kinds of rule stand in an extension under the same tags, with their cells given in another way."""
    found, settings = [], dict[str, dict[str, str]]()

    def start(tag: str, attributes: dict[str, str]) -> None:
        if kind := _TAGS.get(name := local_name(tag)):
            found.append(SheetFeature(kind, title, attributes.get("sqref") or attributes.get("ref", "")))
        elif name in _SETTINGS:
            settings[name] = attributes

    parser = guarded_parser(doctype=False)
    parser.StartElementHandler = start
    try:
        with file.open(part) as stream:
            parser.ParseFile(stream)
    except XML_ERRORS as error:
        raise Corrupt(t("its part {name} is damaged ({error})", name=part, error=error)) from None
    return found + [SheetFeature(kind, title) for kind in _switched_on(settings)]


def _switched_on(settings: dict[str, dict[str, str]]) -> list[FeatureKind]:
    pane, page, fitting, protection = (settings.get(name, {}) for name in _SETTINGS)
    is_on = {
        FeatureKind.FROZEN: "frozen" in pane.get("state", ""),
        FeatureKind.LANDSCAPE: page.get("orientation") == "landscape",
        FeatureKind.FITTED: fitting.get("fitToPage") in _TRUE and page.get("fitToWidth", "1") == "1",
        FeatureKind.PROTECTED: protection.get("sheet") in _TRUE,
    }
    return [kind for kind in is_on if is_on[kind]]


def _beside_sheet(file: OfficeFile, title: str, part: str) -> Iterator[SheetFeature]:
    for kind, name in file.related(part).values():
        if kind == "table" and (buttons := file.xml(name).find("autoFilter")) is not None:
            yield SheetFeature(FeatureKind.FILTER, title, buttons.get("ref", ""))
        elif kind == "pivotTable":
            place = file.xml(name).find("location")
            cells = "" if place is None else place.get("ref", "")
            yield SheetFeature(FeatureKind.PIVOT, title, cells, _source_of(file, name))


def _source_of(file: OfficeFile, pivot: str) -> str:
    for kind, name in file.related(pivot).values():
        if kind == "pivotCacheDefinition" and (source := file.xml(name).find("*/worksheetSource")) is not None:
            return "!".join(filter(None, [source.get("sheet"), source.get("ref") or source.get("name")]))
    return ""
