"""Reading any file as a `Document`: choosing its reader, keeping the limits, and saying whose fault a failure is."""

import os
import stat
from pathlib import Path, PurePosixPath

from studio.base.errors import cause_of
from studio.base.language import t
from studio.base.text import decode_as_saved, shorten
from studio.evidence import limits
from studio.evidence.document import BYTE_ORDER_MARK, Document, with_plain_line_ends
from studio.evidence.errors import Corrupt, EvidenceError, Missing, TooLarge, Unsupported
from studio.evidence.formats.known import DATABASE, MAIL, SOURCE, ZIP, format_of, function_named, listed_format

_NOT_PLAIN = (b"{\\rtf", b"%PDF-", b"%!PS")
"""Formats that are made of ordinary characters, but whose words cannot be read off them."""


def read_document(
    path: Path, name: str = "", *, calculate: bool = True, lay_out: bool = True, log: Path | None = None
) -> Document:
    """Read a file, choosing the format by `name` (by default its own).

    Raises `Missing` or `Corrupt` for what is wrong with the file, and `Unsupported` for what we cannot do.
    With `calculate` off, a workbook's formulas keep whatever result is stored, which is often none.
    With `lay_out` off, a PDF has only its text, and no `layouts`.
    `log` is a database's write-ahead log.
    """
    name = name or path.name
    try:
        document = _read(path, name, {"calculate": calculate, "lay_out": lay_out, "log": log})
    except FileNotFoundError:
        raise Missing(t("{name} is missing.", name=name)) from None
    except TooLarge as error:
        raise TooLarge(t("{name} is past the limits: {message}.", name=name, message=error.message)) from None
    except EvidenceError as error:
        cause = shorten(error.message, 200).rstrip(".。")
        raise type(error)(t("{name} cannot be read: {cause}.", name=name, cause=cause)) from None
    except RecursionError:
        raise TooLarge(t("{name} is past the limits: it is nested too deeply.", name=name)) from None
    except OSError as error:
        raise Unsupported(t("{name} could not be opened: {strerror}.", name=name, strerror=cause_of(error))) from None
    # Set past the frozen dataclass's guard: a changed copy inherits the form, and not the path.
    object.__setattr__(document, "path", path)
    object.__setattr__(document, "form", document.form._replace(original=path))
    return document


def read_pasted(text: str, name: str, encoding: str = "utf-8") -> Document:
    """Read text that is in no file, in the text format that `name` ends in."""
    source, known = with_plain_line_ends(text.removeprefix(BYTE_ORDER_MARK)), format_of(name)
    document: Document = function_named((known if known.text else SOURCE).reader)(source, name)
    object.__setattr__(document, "source", source)
    object.__setattr__(document, "form", document.form.as_in(text, encoding))
    return document


def read_member(path: Path, member: str, name: str, scratch: Path) -> Document:
    """Read a file that is in an archive or attached to a mail. It is unpacked into `scratch`.

    `name` is the holder's name, a slash, and `member`. Any zip can be opened, whatever it is called.
    """
    from zipfile import is_zipfile

    target, holder = scratch / os.urandom(8).hex(), name.removesuffix(f"/{member}")
    unpacker = format_of(holder).unpacker or (ZIP if is_zipfile(path) else MAIL).unpacker
    try:
        function_named(unpacker)(path, member, target)
    except Corrupt as error:
        raise type(error)(t("{name} cannot be unpacked: {message}.", name=name, message=error.message)) from None
    return read_document(target, name)


def is_database(path: Path) -> bool:
    """Whether a file is SQLite, whatever it is called."""
    return _head(path).startswith(b"SQLite format 3\0")


def weight(document: Document) -> int:
    """Roughly the memory that a document takes, counted in cells."""
    characters = len(document.source) + sum(len(section.text) for section in document.sections)
    per_cell = 50 if document.data is None else 10
    return (
        sum(len(row) + 1 for sheet in (*document.sheets, *document.layouts) for row in sheet.rows)
        + characters // per_cell
    )


def _head(path: Path) -> bytes:
    # Opening a named pipe would wait for ever.
    if not stat.S_ISREG(path.stat().st_mode):
        raise Corrupt(t("it is not an ordinary file"))
    with path.open("rb") as stream:
        return stream.read(4096)


def _read(path: Path, name: str, options: dict[str, object]) -> Document:
    suffix = PurePosixPath(name).suffix.casefold()
    head, size = _head(path), path.stat().st_size
    known = listed_format(name) or (DATABASE if is_database(path) else None)
    if head.startswith(b"version https://git-lfs.github.com/spec/"):
        raise Unsupported(t("it is a Git LFS pointer, and its content has not been fetched"))
    if known and not known.text:
        limits.require_size(size, limits.PACKED_BYTES)
        if not size:
            raise Corrupt(t("it is empty"))
        document: Document = function_named(known.reader)(path, name, **{key: options[key] for key in known.options})
        if document.charts and document.kind == "workbook":
            document = function_named("charts.with_charts_filled")(document)
        return document
    if not known and suffix == ".db" and not _is_binary(head):
        raise Corrupt(t("it is not a database"))
    if not known and (head.startswith(_NOT_PLAIN) or _is_binary(head)):
        if not suffix:
            raise Unsupported(t("Ladder Studio has no reader for such files"))
        raise Unsupported(t("Ladder Studio has no reader for {suffix} files", suffix=suffix))
    limits.require_size(size, limits.TEXT_BYTES)
    try:
        text, encoding = decode_as_saved(path.read_bytes())
        return read_pasted(text, name, encoding)
    except UnicodeError:
        raise (Corrupt if known else Unsupported)(t("it is not text")) from None


def _is_binary(head: bytes) -> bool:
    return b"\0" in head and not head.startswith((b"\xff\xfe", b"\xfe\xff"))
