"""Plain text, in which only underlined lines are sure to be headings."""

import re

from studio.evidence import limits
from studio.evidence.document import Document, Section
from studio.evidence.formats.outline import Outline

_HEADING = re.compile(r"(?m)^(?:(\S.{0,100})\n(={3,}|-{3,}|~{3,})[ \t]*|(#{1,6}) (\S.{0,100}))$")


def read_source(text: str, name: str) -> Document:
    """Code or any other text, as one section."""
    limits.require_within(text.count("\n"), limits.LINES, "lines")
    return Document(name, "text", sections=(Section(text=text),))


def read_prose(text: str, name: str) -> Document:
    """Text by sections, its lines as they were typed."""
    limits.require_within(text.count("\n"), limits.LINES, "lines")
    outline, done = Outline(), 0
    for found in _HEADING.finditer(text):
        outline.paragraph(text[done : found.start()])
        outline.heading(found[1] or found[4], len(found[3]) if found[3] else "=-~".index(found[2][0]) + 1)
        done = found.end()
    outline.paragraph(text[done:])
    return outline.document(name, "text")
