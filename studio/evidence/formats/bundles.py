"""Files that hold other files: zip archives and mail."""

import shutil
import unicodedata
import zipfile
from contextlib import suppress
from dataclasses import replace
from email import policy
from email.message import EmailMessage
from email.parser import BytesParser
from pathlib import Path

from studio.base.files import is_litter
from studio.base.text import decode
from studio.evidence import limits
from studio.evidence.document import Document, Section
from studio.evidence.errors import Corrupt
from studio.evidence.formats.archive import open_member, open_zip
from studio.evidence.formats.html import read_html
from studio.evidence.formats.prose import read_prose

_SHOWN_HEADERS = ("From", "To", "Cc", "Bcc", "Date", "Subject")
_UTF8_NAME = 0x800


def read_zip(path: Path, name: str) -> Document:
    """Only the list of its files. Each is unpacked when it is asked for."""
    with open_zip(path) as archive:
        return Document(name, "archive", members=tuple(_zip_members(archive)))


def _zip_members(archive: zipfile.ZipFile) -> dict[str, str]:
    """Each file's name as people see it, and as `zipfile` knows it."""
    members = [member for member in archive.infolist() if not member.is_dir()]
    names = {member.filename: member.filename for member in members}
    # Windows and macOS write names in an encoding of their own, and do not say which.
    if unmarked := [
        each.filename for each in members if not each.flag_bits & _UTF8_NAME and not each.filename.isascii()
    ]:
        with suppress(UnicodeError):
            names.update(zip(unmarked, decode("\n".join(unmarked).encode("cp437")).split("\n"), strict=False))
    tidy = {unicodedata.normalize("NFC", name.replace("\\", "/")): stored for stored, name in names.items()}
    return {
        name: stored
        for name, stored in tidy.items()
        if not name.startswith("__MACOSX/") and not is_litter(name.rpartition("/")[2])
    }


def read_mail(path: Path, name: str) -> Document:
    """Its main headers as lines such as 'Subject: …', then its body. Attachments are members."""
    mail = _parse_mail(path)
    part = mail.get_body(("plain", "html"))
    try:
        headers = {key: str(value) for key, value in mail.items()}
        raw = part.get_payload(decode=True) if part else b""
        text = str(part.get_content()) if part and part.get_content_charset() else decode(bytes(raw or b""))
    except (LookupError, ValueError, AttributeError) as error:
        raise Corrupt(f"it is damaged ({error})") from None
    if not headers:
        raise Corrupt("it has none of the headers of a mail")
    read = read_html if part and part.get_content_subtype() == "html" else read_prose
    body = read(text.replace("\r\n", "\n"), name)
    top = Section(text="\n".join(f"{key}: {mail[key]}" for key in _SHOWN_HEADERS if key in mail))
    sheets = tuple(replace(sheet, section=(sheet.section or 0) + 1) for sheet in body.sheets)
    members = tuple(_attachments(mail))
    return replace(
        body, kind="document", sections=(top, *body.sections), sheets=sheets, metadata=headers, members=members
    )


def _parse_mail(path: Path) -> EmailMessage:
    limits.require_size(path.stat().st_size, limits.TEXT_BYTES)
    data = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    limits.require_within(data.count(b"\n"), limits.CELLS, "lines")
    limits.require_within(data.count(b"\n--"), limits.MEMBERS, "parts")
    return BytesParser(EmailMessage, policy=policy.default).parsebytes(data)


def _attachments(mail: EmailMessage) -> dict[str, EmailMessage]:
    return {name: part for part in mail.walk() if (name := part.get_filename()) and not part.is_multipart()}


def unpack_member(path: Path, member: str, target: Path) -> None:
    """Write one file of an archive, or one attachment of a mail, to a path of our own choosing."""
    with path.open("rb") as stream:
        packed = stream.read(2) == b"PK"
    if not packed:
        content = _attachments(_parse_mail(path))[member].get_payload(decode=True)
        target.write_bytes(content if isinstance(content, bytes) else b"")
        return
    with open_zip(path) as archive:
        source = open_member(archive, _zip_members(archive)[member], limits.PACKED_BYTES)
        with source, target.open("wb") as sink:
            shutil.copyfileobj(source, sink)
