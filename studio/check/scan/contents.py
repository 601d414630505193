"""A ladder's files as text to search: what a reader sees in each, and what is tucked away in it."""

import io
import json
import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from studio.base.files import scratch_folder, sha256_of
from studio.base.text import decode
from studio.check.cache import recall, remember
from studio.check.words import has_digit, word_set
from studio.evidence.document import Document, Sheet, address
from studio.evidence.errors import Corrupt, EvidenceError, TooLarge
from studio.evidence.limits import TEXT_BYTES
from studio.evidence.read import read_document, read_member

MOST_MEMBERS = 500
_PLAIN = word_set("csv tsv txt md json log py sh sql js ts c h cpp v sv toml ini cfg env yaml xls")
"""Formats that are searched as they are typed. Parsing thousands of small files would cost ten times as much."""
_SLOW = word_set("xlsx xlsm xls xlsb ods docx pptx pdf zip eml html xml sqlite")
_WORTH_KEEPING = 16_384
"""From this size on, finding such a file's text in the cache is quicker than reading it again."""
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
    fault: str = ""
    """'empty', 'pointer', 'corrupt' or 'unsearched', with the reason in `why`."""
    why: str = ""

    @property
    def size(self) -> int:
        """How many characters there are to search."""
        return len(self.text) + sum(len(text) for _, _, text in self.hidden) if self.hidden else len(self.text)


def read_contents(path: str, name: str, *, cached: bool) -> list[Content]:
    """A file's content and, for an archive or a mail, that of each file in it. What goes wrong is its `fault`."""
    suffix = name.rpartition(".")[2].lower()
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
        if plain and (content := _as_typed(data, suffix)):
            return [content]
        if not cached or size < _WORTH_KEEPING or suffix not in _SLOW:
            return _parsed(Path(path), name)
        key = f"{sha256_of(Path(path))} {name}"
    except OSError as error:
        return [Content(fault="corrupt", why=f"{name} cannot be opened: {error.strerror}.")]
    if kept := recall(key, "contents"):
        return [Content(*map(_as_tuples, each)) for each in kept]
    contents = _parsed(Path(path), name)
    # A file that ran out of time may do better when the machine is less busy.
    if contents[0].fault != "unsearched":
        remember(key, "contents", contents)
    return contents


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value


def _as_typed(data: bytes, suffix: str) -> Content | None:
    """Nothing if it does not look sound: the evidence layer then has the last word, as it has in grading."""
    try:
        text = decode(data)
        if suffix == "json":
            _require_json(text)
    except (ValueError, RecursionError):
        return None
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    if not text or text.isspace():
        return Content(fault="empty")
    comments = _MARKUP_COMMENT.findall(text) if suffix == "md" and "<!--" in text else ()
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
    whole = _attempt(lambda: read_document(path, name, calculate=False))
    if not whole.members:
        return [whole]
    if len(whole.members) > MOST_MEMBERS:
        whole = whole._replace(fault="unsearched", why=f"Only the first {MOST_MEMBERS} files in {name} were read.")
    contents, room = [whole], TEXT_BYTES
    for member in whole.members[:MOST_MEMBERS]:
        with scratch_folder() as scratch:
            content = _attempt(partial(read_member, path, member, f"{name}/{member}", scratch))
        room -= content.size
        if room < 0:
            return [whole._replace(fault="unsearched", why=f"{name} holds too much text."), *contents[1:]]
        contents.append(content._replace(member=member))
    return contents


def _attempt(read: Callable[[], Document]) -> Content:
    try:
        return _content(read())
    except EvidenceError as error:
        broken = isinstance(error, Corrupt) and not isinstance(error, TooLarge)
        return Content(fault="corrupt" if broken else "unsearched", why=error.message)


def _content(document: Document) -> Content:
    lines = [text for section in document.sections for text in (section.heading, section.text) if text]
    hidden = [(aside.kind, aside.place, aside.text) for aside in document.asides]
    hidden += [("document property", key, value) for key, value in document.metadata.items()]
    functions: dict[str, str] = {}
    for sheet in document.sheets:
        tucked = []
        for r, row in enumerate(sheet.rows):
            whole = "\t".join([cell.text for cell in row])
            if sheet.hidden or r in sheet.hidden_rows:
                tucked.append(whole)
            elif sheet.hidden_columns:
                lines.append("\t".join(cell.text for c, cell in enumerate(row) if c not in sheet.hidden_columns))
                tucked += [_headed(sheet, r, c) for c in sheet.hidden_columns if c < len(row) and row[c].text]
            else:
                lines.append(whole)
            for c, cell in enumerate(row):
                if cell.comment:
                    hidden.append(("comment", f"{sheet.name} {address(r, c)}", cell.comment))
                for call in _FUNCTION.findall(cell.formula) if cell.formula else ():
                    functions.setdefault(call.upper() + ")", f"{sheet.name} {address(r, c)}")
        if tucked:
            hidden.append(("hidden sheet" if sheet.hidden else "hidden row or column", sheet.name, "\n".join(tucked)))
    as_typed = bool(document.source) and document.kind in ("data", "text", "table")
    return Content(
        document.source if as_typed else "\n".join(lines),
        as_typed,
        tuple(hidden),
        tuple(document.metadata.items()),
        tuple(sheet.name for sheet in document.sheets) if document.kind == "workbook" else (),
        tuple(functions.items()),
        document.members,
    )


def _headed(sheet: Sheet, row: int, column: int) -> str:
    """A cell with the words at the top of its column and the start of its row, which say what it is."""
    heads = (sheet.cell(0, column).text, sheet.cell(row, 0).text)
    return " ".join(head for head in heads if not has_digit(head)) + "\t" + sheet.cell(row, column).text
