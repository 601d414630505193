"""The table of file formats, which everything that depends on a file's type asks.

Readers and writers are named here and imported on first use, since start-up is most of the time of most commands.
"""

from collections.abc import Callable
from importlib import import_module
from pathlib import PurePosixPath
from typing import Any, Literal, NamedTuple

from studio.base.language import t
from studio.evidence.document import Document, Kind
from studio.evidence.errors import Unsupported


class FileFormat(NamedTuple):
    """One format. Its functions are named as 'module.function' within this package."""

    suffixes: str
    """Without their dots, and with spaces between."""
    kind: Kind
    reader: str
    """Takes the path and the file's name, and gives a `Document`."""
    writer: str = ""
    """Takes a `Document` and gives its bytes, in the document's `form`."""
    text: bool = False
    """Whether it is made of characters. Its reader then takes the decoded text instead of the path."""
    options: tuple[str, ...] = ()
    """The options of `read_document` that its reader takes too."""
    unpacker: str = ""
    """If it holds other files: takes the path, a member's name, and the path to write that member to."""
    prose: bool = False
    """Whether people write briefs and checklists in it."""
    code: bool = False
    """Whether it is a program or the like, whose numbers are not statements."""
    formulas: Literal["", "unreadable", "readable", "calculable"] = ""
    """What can be done with its formulas, if it has any."""
    laid_out: bool = False
    """Whether it is an office file, whose pages LibreOffice draws."""
    looks: str = ""
    """Takes the path, in a worker, and gives lines that describe the file's formatting."""


XLSX = FileFormat(
    "xlsx",
    "workbook",
    "workbooks.xlsx.read_xlsx",
    "workbooks.xlsx.write_xlsx",
    options=("calculate",),
    formulas="calculable",
    laid_out=True,
    looks="looks.workbook.workbook_looks",
)
WORD = FileFormat(
    "docx", "document", "docx.read_docx", "docx.write_docx", prose=True, laid_out=True, looks="looks.word.word_looks"
)
MARKDOWN = FileFormat(
    "md markdown", "document", "markdown.read_markdown", "markdown.write_markdown", text=True, prose=True
)
DATABASE = FileFormat(
    "sqlite sqlite3 db3", "database", "database.read_database", "database.write_database", options=("log",)
)
MAIL = FileFormat("eml", "document", "mail.read_mail", unpacker="mail.unpack")
ZIP = FileFormat("zip", "archive", "archive.read_zip", unpacker="archive.unpack")
SOURCE = FileFormat(
    "py js ts java c h cpp go rs rb sh sql r v sv tex css toml ini cfg",
    "text",
    "prose.read_source",
    "prose.write_text",
    text=True,
    code=True,
)
"""Any text whose suffix is not listed is read as this, too."""

FORMATS = (
    XLSX,
    XLSX._replace(suffixes="xlsm xltx xltm", writer=""),
    FileFormat("xls xlsb", "workbook", "workbooks.values.read_workbook", formulas="unreadable", laid_out=True),
    FileFormat("ods", "workbook", "workbooks.ods.read_ods", formulas="readable", laid_out=True),
    FileFormat("csv tsv tab psv", "table", "delimited.read_delimited", "delimited.write_delimited", text=True),
    DATABASE,
    FileFormat("json geojson", "data", "structured.read_json", "structured.write_json", text=True),
    FileFormat("jsonl ndjson", "data", "structured.read_json_lines", "structured.write_json_lines", text=True),
    FileFormat("yaml yml", "data", "structured.read_yaml", "structured.write_yaml", text=True),
    FileFormat("xml xbrl", "data", "structured.read_xml", text=True),
    WORD,
    WORD._replace(suffixes="docm dotx", writer="", prose=False),
    FileFormat("pptx", "slides", "pptx.read_pptx", laid_out=True, looks="looks.slides.slides_looks"),
    FileFormat("odt", "document", "opendocument.read_odt", prose=True, laid_out=True),
    FileFormat("ott", "document", "opendocument.read_odt", laid_out=True),
    FileFormat("odp otp", "slides", "opendocument.read_odp", laid_out=True),
    FileFormat("pdf", "document", "pdf.read_pdf", options=("lay_out",), looks="looks.pdf.pdf_looks"),
    MARKDOWN,
    FileFormat("html htm xhtml", "document", "html.read_html", text=True),
    FileFormat("ipynb", "document", "markdown.read_notebook", text=True),
    FileFormat("txt text rst", "text", "prose.read_prose", "prose.write_text", text=True, prose=True),
    SOURCE,
    SOURCE._replace(suffixes="log", code=False),
    MAIL,
    ZIP,
    FileFormat("png jpg jpeg gif webp bmp tif tiff", "image", "image.read_image"),
)
_BY_SUFFIX = {f".{suffix}": each for each in FORMATS for suffix in each.suffixes.split()}


def listed_format(name: str) -> FileFormat | None:
    """The format that a file's name ends in, if it is one of ours."""
    return _BY_SUFFIX.get(PurePosixPath(name).suffix.casefold())


def format_of(name: str) -> FileFormat:
    """As `listed_format`, with any other name taken for `SOURCE`."""
    return listed_format(name) or SOURCE


def suffixes_where(wanted: Callable[[FileFormat], object]) -> tuple[str, ...]:
    """The suffixes, such as '.csv', of the formats that have some trait."""
    return tuple(suffix for suffix, each in _BY_SUFFIX.items() if wanted(each))


def function_named(name: str) -> Callable[..., Any]:
    """A function that the table names."""
    module, _, function = name.rpartition(".")
    found: Callable[..., Any] = getattr(import_module(f"studio.evidence.formats.{module}"), function)
    return found


def can_write(document: Document) -> bool:
    """Whether its format has a writer."""
    return bool(_writer(document))


def document_bytes(document: Document) -> bytes:
    """The file, in the format that its name ends in, with its content and form but not its looks; or `Unsupported`."""
    if not can_write(document):
        raise Unsupported(t("Ladder Studio cannot write such files as {name}.", name=document.name))
    content: bytes = function_named(_writer(document))(document)
    return content


def _writer(document: Document) -> str:
    # A database is known by its content, whatever it is called.
    return (DATABASE if document.kind == "database" else format_of(document.name)).writer
