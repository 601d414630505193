"""A ladder's files as text to search: what a reader sees in each, and what is tucked away in it."""

import io
import json
import os
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from studio.base.cache import recall, remember
from studio.base.errors import cause_of
from studio.base.files import scratch_folder, sha256_of
from studio.base.language import language, t
from studio.base.text import decode
from studio.check.words import has_digit, word_set
from studio.evidence.addresses import address
from studio.evidence.document import Document, Sheet
from studio.evidence.errors import Corrupt, EvidenceError, TooLarge
from studio.evidence.formats.known import MAIL, MARKDOWN, format_of, listed_format
from studio.evidence.limits import TEXT_BYTES, UNPACKED_BYTES
from studio.evidence.read import read_document, read_member

if TYPE_CHECKING:
    from email.message import Message

MOST_MEMBERS = 500
"""How many files are read out of one file on the disk, at every depth together."""
MOST_DEPTH = 5
"""How many archives, mails or documents may lie around a file that is read."""
_PLAIN = word_set("csv tsv txt md json log py sh sql js ts c h cpp v sv toml ini cfg env yaml xls")
"""Formats that are searched as they are typed. Parsing thousands of small files would cost ten times as much."""
_WORTH_KEEPING = 16_384
"""From this size on, finding a file's text in the cache is quicker than reading it again."""
_POINTER = b"version https://git-lfs.github.com/spec/"
_MARKUP_COMMENT = re.compile(r"<!--(.*?)(?:-->|\Z)", re.S)
_JSON_STRING = r'("(?:[^"\\\n]|\\.)*+")'
_JSON_COMMENT = re.compile(_JSON_STRING + r"|//.*|/\*(?s:.*?)(?:\*/|\Z)")
_LAST_COMMA = re.compile(_JSON_STRING + r"|,(?=\s*+[\]}])")
_CHECK_JSON = json.JSONDecoder(object_pairs_hook=len, parse_float=len, parse_int=len).decode
"""Keeps no object or number, which would take many times the memory of the text."""
_TEXT_AS_XLS = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s*<|[^\x00-\x1f]*\t)|\xff\xfe")
"""Many systems export a web page or tab-separated text under the name .xls, and Excel opens it."""
_FUNCTION = re.compile(r"[A-Za-z]+\(")
_LONG_CONSTANT = re.compile(r"(?<![\w$.:])(?=[\d.]{4})[1-9]\d*(?:\.\d+)?(?![\d:])")
_OPENDOCUMENTS_OWN = re.compile(
    r"(?:^|/)(?:mimetype|layout-cache|(?:content|styles|meta|settings)\.xml|manifest\.rdf)$"
    r"|(?:^|/)(?:META-INF|Thumbnails|Configurations2|ObjectReplacements|Pictures|Fonts|Basic|Dialogs)/"
)
"""Any other part of an OpenDocument file is an embedded object, which may have any name."""
_PICTURE_FOLDERS = ("Pictures/", "/media/")
_STORED_DATA = ("/pivotCacheRecords", "/externalLinks/", "/vbaProject.bin", "Basic/")
_ATTACHED = {"pdf": rb"/EmbeddedFile|/EF ?<<", "eml": rb"(?im)^content-type:\s*message/rfc822"}
"""What shows that a file holds others, which its reader does not hand over."""


class Gap(StrEnum):
    """Why a file, or a part of it, was not searched."""

    UNREADABLE = "unreadable"
    TOO_DEEP = "too deep"
    TOO_MUCH = "too much"
    PICTURES = "pictures"
    STORED_DATA = "stored data"
    ATTACHED = "attached"
    NAMELESS = "nameless"


class Content(NamedTuple):
    """What is in a file, or in one member of an archive, as plain data that can be cached."""

    text: str = ""
    """What a reader sees, with a line for each row of a table."""
    typed: bool = False
    """Whether the text is the file's own, so that its lines are the file's lines."""
    hidden: tuple[tuple[str, str, str], ...] = ()
    """Each thing out of sight: its kind, where it is and its text."""
    metadata: tuple[tuple[str, str], ...] = ()
    sheets: tuple[str, ...] = ()
    functions: tuple[tuple[str, str], ...] = ()
    """Each function that a formula calls, and the first cell that does."""
    members: tuple[str, ...] = ()
    member: str = ""
    """Its path inside the file on the disk, through every archive between."""
    sha256: str = ""
    """Of a member's bytes, which are gone once it has been read."""
    fault: str = ""
    """'empty', 'pointer' or 'corrupt'."""
    gaps: tuple[str, ...] = ()
    """Each `Gap` that the search has here."""
    why: str = ""
    """What the reader said, if it failed."""
    filtered: tuple[tuple[str, int, int], ...] = ()
    """Each sheet on which a filter is left on: its name, how many rows are hidden, and how many it has."""
    width: int = 0
    """In a workbook, how far to the right any sheet is filled."""

    @property
    def size(self) -> int:
        """How many characters there are to search."""
        return len(self.text) + sum(len(text) for _, _, text in self.hidden) if self.hidden else len(self.text)


def read_contents(path: str, name: str, *, cached: bool) -> list[Content]:
    """A file's content, and then that of each file that is packed, attached or embedded in it."""
    suffix = _suffix(name)
    try:
        with io.FileIO(path) as stream:
            data = stream.read(_WORTH_KEEPING)
            size = len(data) if len(data) < _WORTH_KEEPING else os.fstat(stream.fileno()).st_size
            plain = suffix in _PLAIN and size <= TEXT_BYTES
            if plain and size > len(data):
                stream.seek(0)
                data = stream.readall()
        plain = plain and (suffix != "xls" or _TEXT_AS_XLS.match(data) is not None)
        if not size or data.startswith(_POINTER):
            return [Content(fault="pointer" if size else "empty")]
        if plain and (content := _as_typed(data, name)):
            return [content]
        if not cached or size < _WORTH_KEEPING or not _is_slow(name):
            return _parsed(Path(path), name)
        key = f"{sha256_of(Path(path))} {name} {language()}"
    except OSError as error:
        why = t("{name} cannot be opened: {cause}.", name=name, cause=cause_of(error))
        return [Content(fault="corrupt", gaps=(Gap.UNREADABLE,), why=why)]
    if kept := recall(key, "contents"):
        return [Content(*map(_as_tuples, each)) for each in kept]
    contents = _parsed(Path(path), name)
    # A file that ran out of time may do better when the machine is less busy.
    if Gap.UNREADABLE not in contents[0].gaps:
        remember(key, "contents", contents)
    return contents


def _is_slow(name: str) -> bool:
    """Whether reading it takes longer than hashing it, as all but pictures and unknown formats do."""
    listed = listed_format(name)
    return listed is not None and listed.kind != "image"


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value


def _as_typed(data: bytes, name: str) -> Content | None:
    """Nothing if it does not look sound: the evidence layer then has the last word, as it has in grading."""
    try:
        text = decode(data)
        if _suffix(name) == "json":
            _require_json(text)
    except (ValueError, RecursionError):
        return None
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    if not text or text.isspace():
        return Content(fault="empty")
    comments = _MARKUP_COMMENT.findall(text) if "<!--" in text and format_of(name) is MARKDOWN else ()
    return Content(text, True, tuple(("comment", "", comment) for comment in comments))


def _require_json(text: str) -> None:
    """Raise ValueError unless it is JSON as tools write it: plain, with comments, or one record to a line."""
    try:
        _CHECK_JSON(text)
    except ValueError:
        if (bare := _JSON_COMMENT.sub(r"\1", text)) != text:
            _CHECK_JSON(_LAST_COMMA.sub(r"\1", bare))
        else:
            for line in filter(str.strip, text.split("\n")):
                _CHECK_JSON(line)


def _parsed(path: Path, name: str) -> list[Content]:
    whole = _attempt(lambda: read_document(path, name, calculate=False, lay_out=False))
    return _Unpacking(name).opened(whole, path, depth=0)


class _Unpacking:
    """Reads the files inside one file on the disk, within one allowance however they are nested."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._files_left, self._characters_left, self._bytes_left = MOST_MEMBERS, TEXT_BYTES, UNPACKED_BYTES

    def opened(self, holder: Content, path: Path, depth: int) -> list[Content]:
        """A content, with any gap that the limits leave in it, and then those of the files in it."""
        inside: list[Content] = []
        for member in holder.members:
            if depth == MOST_DEPTH:
                return [holder._replace(gaps=(*holder.gaps, Gap.TOO_DEEP))]
            if min(self._files_left, self._characters_left, self._bytes_left) <= 0:
                return [holder._replace(gaps=(*holder.gaps, Gap.TOO_MUCH)), *inside]
            inside += self._member(holder, path, member, depth + 1)
        return [holder, *inside]

    def _member(self, holder: Content, path: Path, member: str, depth: int) -> list[Content]:
        inner = f"{holder.member}/{member}" if holder.member else member
        with scratch_folder() as scratch:
            content = _attempt(partial(read_member, path, member, f"{self._name}/{inner}", scratch))
            self._files_left -= 1
            self._characters_left -= content.size
            unpacked = next(scratch.iterdir(), None)
            if unpacked is None:
                return [content._replace(member=inner)]
            self._bytes_left -= unpacked.stat().st_size
            return self.opened(content._replace(member=inner, sha256=sha256_of(unpacked)), unpacked, depth)


def _attempt(read: Callable[[], Document]) -> Content:
    try:
        document = read()
        content = _content(document)
        return _with_other_bodies(content, document) if format_of(document.name) is MAIL else content
    except EvidenceError as error:
        broken = isinstance(error, Corrupt) and not isinstance(error, TooLarge)
        return Content(fault="corrupt" if broken else "", gaps=(Gap.UNREADABLE,), why=error.message)


def _content(document: Document) -> Content:
    lines = [text for section in document.sections for text in (section.heading, section.text) if text]
    lines += [box.text for box in document.text_boxes]
    lines += [words for chart in document.charts if not chart.hidden for words in chart.words()]
    hidden = [(aside.kind, aside.place, aside.text) for aside in document.asides]
    hidden += [("document property", key, value) for key, value in document.metadata.items()]
    functions: dict[str, str] = {}
    for sheet in document.sheets:
        shown, tucked = _rows(sheet)
        lines += shown
        hidden += _behind_cells(sheet, functions)
        if tucked:
            hidden.append(("hidden sheet" if sheet.hidden else "hidden row or column", sheet.name, "\n".join(tucked)))
    as_typed = bool(document.source) and document.kind in ("data", "text", "table")
    parts = _office_parts(document)
    return Content(
        text=document.source if as_typed else "\n".join(lines),
        typed=as_typed,
        hidden=tuple(hidden),
        metadata=tuple(document.metadata.items()),
        sheets=tuple(sheet.name for sheet in document.sheets) if document.kind == "workbook" else (),
        functions=tuple(functions.items()),
        members=(*document.members, *_embedded(parts)),
        gaps=tuple(_gaps(document, parts)),
        filtered=tuple(_filtered(document)),
        width=max(map(_filled_width, document.sheets), default=0) if document.kind == "workbook" else 0,
    )


def _filtered(document: Document) -> Iterator[tuple[str, int, int]]:
    for sheet in document.sheets:
        if sheet.filtered and sheet.hidden_rows and not sheet.hidden:
            filled = [r for r, row in enumerate(sheet.rows) if not all(cell.blank for cell in row)]
            if hidden := len(sheet.hidden_rows.intersection(filled)):
                yield sheet.name, hidden, len(filled) - 1


def _filled_width(sheet: Sheet) -> int:
    for column in reversed(range(sheet.width)):
        if any(column < len(row) and (row[column].text or row[column].formula) for row in sheet.rows):
            return column + 1
    return 0


def _with_other_bodies(content: Content, mail: Document) -> Content:
    """A mail's reader gives one body. Another, such as the HTML that mail programs show, may say something else."""
    from email import message_from_bytes

    from studio.evidence.formats.html import read_html

    data = mail.path.read_bytes().removeprefix(BOM_UTF8) if mail.path else b""
    parts = [part for part in message_from_bytes(data).walk() if not part.is_multipart() and not part.get_filename()]
    if len(parts) == 1 and parts[0].get_content_type() in ("text/plain", "text/html"):
        return content
    bodies = [part for part in parts if part.get_content_maintype() == "text"]
    seen = set(content.text.split("\n"))
    lines, hidden = [content.text], list(content.hidden)
    for body in bodies:
        text = _text_of(body)
        other = _content(read_html(text, mail.name)) if body.get_content_subtype() == "html" else Content(text)
        lines += [line for line in other.text.splitlines() if line.strip() and line.strip() not in seen]
        hidden += other.hidden
    gaps = content.gaps if len(bodies) == len(parts) else (*content.gaps, Gap.NAMELESS)
    return content._replace(text="\n".join(lines), hidden=tuple(dict.fromkeys(hidden)), gaps=gaps)


def _text_of(part: "Message") -> str:
    data = bytes(part.get_payload(decode=True))
    try:
        return data.decode(part.get_content_charset() or "utf-8")
    except (LookupError, ValueError):
        return data.decode("gb18030", errors="replace")


def _suffix(name: str) -> str:
    return name.rpartition(".")[2].lower()


def _office_parts(document: Document) -> list[str]:
    """The names of the parts of a workbook, a document or slides that are stored as a zip."""
    if not document.path or document.source or document.kind not in ("workbook", "document", "slides"):
        return []
    from studio.evidence.formats.archive import open_zip

    try:
        with open_zip(document.path) as archive:
            return [name for name in archive.namelist() if not name.endswith(("/", ".rels"))]
    except Corrupt:
        return []


def _embedded(parts: list[str]) -> list[str]:
    if "mimetype" in parts:
        return [part for part in parts if not _OPENDOCUMENTS_OWN.search(part)]
    return [part for part in parts if "/embeddings/" in part]


def _gaps(document: Document, parts: list[str]) -> Iterator[Gap]:
    """What a file holds beyond the text that its reader gives."""
    # Drawings, sound and video lie in the same folders as the pictures that the reader lists.
    has_media = any(folder in part for part in parts for folder in _PICTURE_FOLDERS)
    if has_media or any(picture.scanned or picture.member for picture in document.pictures):
        yield Gap.PICTURES
    if any(sign in part for part in parts for sign in _STORED_DATA):
        yield Gap.STORED_DATA
    sign = _ATTACHED.get(_suffix(document.name))
    if sign and document.path and re.search(sign, document.path.read_bytes()):
        yield Gap.ATTACHED


def _rows(sheet: Sheet) -> tuple[list[str], list[str]]:
    """A line for each row that shows, and one for each row or cell that is hidden."""
    shown, tucked = [], []
    for r, row in enumerate(sheet.rows):
        if sheet.hidden or r in sheet.hidden_rows:
            tucked.append("\t".join([cell.text for cell in row]))
        else:
            shown.append("\t".join([cell.text for c, cell in enumerate(row) if c not in sheet.hidden_columns]))
            tucked += [_headed(sheet, r, c) for c in sheet.hidden_columns if c < len(row) and row[c].text]
    return shown, tucked


def _behind_cells(sheet: Sheet, functions: dict[str, str]) -> list[tuple[str, str, str]]:
    """Comments, and the long numbers that are typed into formulas. The functions called are added to `functions`."""
    hidden = []
    constants: set[str] = set()
    for r, row in enumerate(sheet.rows):
        for c, cell in enumerate(row):
            if cell.comment:
                hidden.append(("comment", f"{sheet.name} {address(r, c)}", cell.comment))
            if cell.formula:
                constants.update(_LONG_CONSTANT.findall(cell.formula))
                for call in _FUNCTION.findall(cell.formula):
                    functions.setdefault(call.upper() + ")", f"{sheet.name} {address(r, c)}")
    # A round number in a formula is a unit or a threshold.
    if telling := sorted(each for each in constants if len(each.replace(".", "").strip("0")) >= 4):
        hidden.append(("formula", sheet.name, "\n".join(telling)))
    return hidden


def _headed(sheet: Sheet, row: int, column: int) -> str:
    """A cell with the words at the top of its column and the start of its row, which say what it is."""
    heads = (sheet.cell(0, column).text, sheet.cell(row, 0).text)
    return " ".join(head for head in heads if not has_digit(head)) + "\t" + sheet.cell(row, column).text
