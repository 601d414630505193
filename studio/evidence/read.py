"""Reading any file as a `Document`: choosing its reader, keeping the limits, and saying whose fault a failure is."""

import os
import stat
from importlib import import_module
from pathlib import Path, PurePosixPath

from studio.base.text import decode, shorten
from studio.evidence import limits
from studio.evidence.document import Document
from studio.evidence.errors import Corrupt, EvidenceError, Missing, TooLarge, Unsupported

_TEXT_READERS = {
    "delimited.read_delimited": "csv tsv tab psv",
    "structured.read_json": "json geojson",
    "structured.read_json_lines": "jsonl ndjson",
    "structured.read_yaml": "yaml yml",
    "structured.read_xml": "xml xbrl",
    "markdown.read_markdown": "md markdown",
    "html.read_html": "html htm xhtml",
    "notebook.read_notebook": "ipynb",
    "prose.read_prose": "txt text rst",
    "prose.read_source": "py js ts java c h cpp go rs rb sh sql r v sv tex css toml ini cfg log",
}
"""Each takes the decoded text and the file's name."""
_FILE_READERS = {
    "workbooks.xlsx.read_xlsx": "xlsx xlsm xltx xltm",
    "workbooks.values.read_workbook": "xls xlsb",
    "workbooks.ods.read_ods": "ods",
    "docx.read_docx": "docx docm dotx",
    "pptx.read_pptx": "pptx",
    "pdf.read_pdf": "pdf",
    "database.read_database": "sqlite sqlite3 db3",
    "archive.read_zip": "zip",
    "mail.read_mail": "eml",
    "image.read_image": "png jpg jpeg gif webp bmp tif tiff",
}
"""Each takes the path and the file's name."""
_READERS = {
    f".{suffix}": reader for reader, suffixes in (_TEXT_READERS | _FILE_READERS).items() for suffix in suffixes.split()
}
_NOT_PLAIN = (b"{\\rtf", b"%PDF-", b"%!PS")
"""Formats that are made of ordinary characters, but whose words cannot be read off them."""


def read_document(path: Path, name: str = "", *, calculate: bool = True, log: Path | None = None) -> Document:
    """Read a file, choosing the format by `name` (by default its own).

    Raises `Missing` or `Corrupt` for what is wrong with the file, and `Unsupported` for what we cannot do.
    With `calculate` off, a workbook's formulas keep whatever result is stored, which is often none.
    `log` is a database's write-ahead log.
    """
    name = name or path.name
    try:
        document = _read(path, name, calculate, log)
    except FileNotFoundError:
        raise Missing(f"{name} is missing.") from None
    except TooLarge as error:
        raise TooLarge(f"{name} is past the limits: {error.message}.") from None
    except EvidenceError as error:
        raise type(error)(f"{name} cannot be read: {shorten(error.message, 200).rstrip('.')}.") from None
    except RecursionError:
        raise TooLarge(f"{name} is past the limits: it is nested too deeply.") from None
    except OSError as error:
        raise Unsupported(f"{name} could not be opened: {error.strerror or error}.") from None
    # Set past the frozen dataclass's guard, so that a changed copy does not inherit it.
    object.__setattr__(document, "path", path)
    return document


def read_pasted(text: str, name: str) -> Document:
    """Read text that is in no file, in the text format that `name` ends in."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    reader = _READERS.get(PurePosixPath(name).suffix.casefold(), "")
    document = _call(reader if reader in _TEXT_READERS else "prose.read_source", text, name)
    object.__setattr__(document, "source", text)
    return document


def read_member(path: Path, member: str, name: str, scratch: Path) -> Document:
    """Read a file that is in an archive or attached to a mail. It is unpacked into `scratch`."""
    from zipfile import is_zipfile

    target = scratch / os.urandom(8).hex()
    try:
        if is_zipfile(path):
            from studio.evidence.formats.archive import unpack

            unpack(path, member, target)
        else:
            from studio.evidence.formats.mail import attachment

            target.write_bytes(attachment(path, member))
    except Corrupt as error:
        raise type(error)(f"{name} cannot be unpacked: {error.message}.") from None
    return read_document(target, name)


def is_database(path: Path) -> bool:
    """Whether a file is SQLite, whatever it is called."""
    return _head(path).startswith(b"SQLite format 3\0")


def weight(document: Document) -> int:
    """Roughly the memory that a document takes, counted in cells."""
    characters = len(document.source) + sum(len(section.text) for section in document.sections)
    per_cell = 50 if document.data is None else 10
    return sum(len(row) + 1 for sheet in document.sheets for row in sheet.rows) + characters // per_cell


def _head(path: Path) -> bytes:
    # Opening a named pipe would wait for ever.
    if not stat.S_ISREG(path.stat().st_mode):
        raise Corrupt("it is not an ordinary file")
    with path.open("rb") as stream:
        return stream.read(4096)


def _read(path: Path, name: str, calculate: bool, log: Path | None) -> Document:
    suffix = PurePosixPath(name).suffix.casefold()
    head, size = _head(path), path.stat().st_size
    reader = _READERS.get(suffix) or ("database.read_database" if is_database(path) else "")
    if head.startswith(b"version https://git-lfs.github.com/spec/"):
        raise Unsupported("it is a Git LFS pointer, and its content has not been fetched")
    if reader in _FILE_READERS:
        limits.require_size(size, limits.PACKED_BYTES)
        if not size:
            raise Corrupt("it is empty")
        options: dict[str, list[object]] = {"workbooks.xlsx.read_xlsx": [calculate], "database.read_database": [log]}
        return _call(reader, path, name, *options.get(reader, ()))
    if not reader and suffix == ".db" and not _is_binary(head):
        raise Corrupt("it is not a database")
    if not reader and (head.startswith(_NOT_PLAIN) or _is_binary(head)):
        raise Unsupported(f"Ladder Studio has no reader for {suffix or 'such'} files")
    limits.require_size(size, limits.TEXT_BYTES)
    try:
        return read_pasted(decode(path.read_bytes()), name)
    except UnicodeError:
        raise (Corrupt if reader else Unsupported)("it is not text") from None


def _is_binary(head: bytes) -> bool:
    return b"\0" in head and not head.startswith((b"\xff\xfe", b"\xfe\xff"))


def _call(reader: str, content: Path | str, name: str, *options: object) -> Document:
    module, _, function = reader.rpartition(".")
    document: Document = getattr(import_module(f"studio.evidence.formats.{module}"), function)(content, name, *options)
    return document
