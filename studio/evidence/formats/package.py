"""The zip of XML parts that office files are, opened within the limits."""

import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from studio.evidence import limits
from studio.evidence.document import Picture
from studio.evidence.errors import Corrupt

_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp")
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


def open_member(archive: zipfile.ZipFile, name: str, limit: int) -> zipfile.ZipExtFile:
    """One member, to be read in pieces."""
    try:
        member = archive.getinfo(name)
    except KeyError:
        raise Corrupt(f"it lacks its part {name}") from None
    limits.require_size(member.file_size, limit, f"unpacked, its part {name}")
    if member.flag_bits & 1:
        raise Corrupt("it is locked with a password")
    if member.header_offset < 0:
        raise Corrupt("it is damaged")
    stream = archive.open(member)
    assert isinstance(stream, zipfile.ZipExtFile)
    return stream


def part_xml(archive: zipfile.ZipFile, name: str) -> Element:
    """One part, parsed."""
    with open_member(archive, name, limits.PART_BYTES) as stream:
        return parse_xml(stream.read(limits.PART_BYTES))


def parse_xml(content: bytes | str) -> Element:
    """XML with no entities of its own."""
    marks = content.count(b"<") + content.count(b"=") if isinstance(content, bytes) else sum(map(content.count, "<="))
    limits.require_within(marks, limits.CELLS, "XML tags and attributes")
    try:
        return ElementTree.fromstring(content)
    except (ParseError, DefusedXmlException, LookupError, ValueError) as error:
        raise Corrupt(f"its XML is not valid: {error}") from None


def local_name(tag: str) -> str:
    """A tag or an attribute without its namespace, which differs between the strict and the usual formats."""
    return tag.rpartition("}")[2]


def attribute(element: Element | None, name: str, default: str = "") -> str:
    """An attribute in whichever namespace."""
    attributes = () if element is None else element.attrib.items()
    return next((value for key, value in attributes if local_name(key) == name), default)


def related(archive: zipfile.ZipFile, part: str) -> dict[str, tuple[str, str]]:
    """The parts that a part refers to: by id, the last word of the relation's type and the part's name."""
    folder, leaf = posixpath.split(part)
    listing = posixpath.join(folder, "_rels", leaf + ".rels")
    found = {}
    for link in part_xml(archive, listing) if listing in archive.NameToInfo else ():
        target = posixpath.normpath(posixpath.join("/", folder, link.get("Target", ""))).lstrip("/")
        if target in archive.NameToInfo:
            found[link.get("Id", "")] = (link.get("Type", "").rpartition("/")[2], target)
    return found


def main_part(archive: zipfile.ZipFile, root: str) -> tuple[str, Element]:
    """The name and content of the part that an office program opens first."""
    for kind, name in related(archive, "").values():
        if kind == "officeDocument" and local_name((element := part_xml(archive, name)).tag) == root:
            return name, element
    raise Corrupt(f"it is an archive, but no {root}")


def properties(archive: zipfile.ZipFile) -> dict[str, str]:
    """The author, title, company and any custom properties."""
    found = {}
    for name in ("docProps/core.xml", "docProps/app.xml", "docProps/custom.xml"):
        for element in part_xml(archive, name) if name in archive.NameToInfo else ():
            key, text = element.get("name") or local_name(element.tag), "".join(element.itertext()).strip()
            if text and (name != "docProps/app.xml" or key in ("Company", "Manager", "HyperlinkBase")):
                found[key] = text
    return found


def pictures(archive: zipfile.ZipFile, path: Path) -> tuple[Picture, ...]:
    """The pictures that are placed in the file."""
    names = (name for name in archive.namelist() if "media/" in name and name.casefold().endswith(_PICTURES))
    return tuple(Picture(posixpath.basename(name), path, name) for name in names)
