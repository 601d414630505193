"""Zip files, opened within the limits."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from studio.evidence import limits
from studio.evidence.errors import Corrupt

_DIRECTORY_BYTES = 8 * 2**20


@contextmanager
def open_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    """An archive whose stated sizes are within the limits. `zipfile` never unpacks more than is stated."""
    try:
        with path.open("rb") as stream:
            if stream.read(4) == b"\xd0\xcf\x11\xe0":
                raise Corrupt("it is locked with a password, or is an older format under a newer name")
            # Listing millions of members would itself take too much memory.
            end = zipfile._EndRecData(stream)  # type: ignore[attr-defined]
            limits.require_size(end[5] if end else 0, _DIRECTORY_BYTES, "its list of files")
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            limits.require_within(len(members), limits.MEMBERS, "files")
            limits.require_size(sum(member.file_size for member in members), limits.UNPACKED_BYTES, "unpacked, it")
            if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
                raise Corrupt("it is packed by a method that office programs and file managers do not open")
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError) as error:
        raise Corrupt(f"it is damaged, or is not what its name says ({error})") from None


def open_member(archive: zipfile.ZipFile, name: str, limit: int) -> IO[bytes]:
    """One member. Read it by a stated amount: `read()` unpacks whatever is there before it heeds the stated size."""
    try:
        member = archive.getinfo(name)
    except KeyError:
        raise Corrupt(f"it lacks its part {name}") from None
    limits.require_size(member.file_size, limit, f"unpacked, its part {name}")
    if member.flag_bits & 1:
        raise Corrupt("it is locked with a password")
    if not 0 <= member.header_offset <= limits.PACKED_BYTES:
        raise Corrupt("it is damaged")
    return archive.open(member)
