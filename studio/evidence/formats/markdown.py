"""Markdown, as it reads on the page."""

import re
from functools import cache
from html import escape
from typing import TYPE_CHECKING, Any

from studio.evidence.document import Aside, Document
from studio.evidence.formats.html import add_html
from studio.evidence.formats.outline import Outline
from studio.evidence.formats.prose import read_prose

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_FRONT_MATTER = re.compile(r"---\n((?:\w[\w-]*:.*\n|[ -].*\n)+?)---\n")


def read_markdown(text: str, name: str) -> Document:
    """Headings, lists and tables, without their marks."""
    if is_too_long(text):
        return read_prose(text, name)
    outline = Outline()
    add_markdown(outline, text)
    return outline.document(name)


def is_too_long(markdown: str) -> bool:
    """Markdown is parsed slowly, so a very long text is read as plain text with headings."""
    return len(markdown) > 2**20 or sum(map(markdown.count, "[*_|\n")) > 150_000


def add_markdown(outline: Outline, text: str) -> None:
    """Add what Markdown shows to an outline."""
    if front := _FRONT_MATTER.match(text, 0, 10_000):
        outline.paragraph(front[1])
        text = text[front.end() :]
    found: dict[str, Any] = {}
    add_html(outline, _parser().render(text, found), from_markdown=True)
    # '[//]: # (words)' defines a link that nothing uses, and is how Markdown is given a comment.
    for link in (*found.get("references", {}).values(), *found.get("duplicate_refs", ())):
        texts = {"comment": link["title"], "link": link["href"].strip("#")}
        outline.asides += [Aside(kind, words) for kind, words in texts.items() if words]


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"])
    for rule in ("em_open", "em_close", "strong_open", "strong_close"):
        parser.add_render_rule(rule, _emphasis)
    # The library builds its lists of rules on first use, which is not safe from several threads.
    parser.render("> - a\n\n*b*")
    return parser


def _emphasis(renderer: Any, tokens: Any, at: int, options: Any, env: Any) -> str:
    """The underscores of __init__.py are part of the name."""
    name = "_" in tokens[at].markup and any(re.match(r"\.\w|\(", each.content) for each in tokens[at : at + 4])
    return escape(tokens[at].markup) if name else str(renderer.renderToken(tokens, at, options, env))
