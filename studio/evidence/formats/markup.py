"""HTML, Markdown and notebooks, as they read on the page."""

import re
from html import escape
from html.parser import HTMLParser
from typing import Any

from studio.evidence import limits
from studio.evidence.document import Aside, Document
from studio.evidence.errors import Corrupt
from studio.evidence.formats.outline import INFORMAL, Outline, could_be_heading
from studio.evidence.formats.prose import read_prose

_BLOCKS = re.compile("p|div|li|ul|ol|dl|dt|dd|pre|blockquote|section|article|header|footer|main|nav|hr|caption|h[1-6]")
_INLINE = re.compile(
    "a|b|i|u|s|em|strong|span|code|sup|sub|img|del|ins|mark|small|font|details|summary|t(head|body|foot)"
)
_EMPTY = re.compile("br|hr|img|meta|link|input|col|area|base|source|wbr")
_UNSEEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


def read_html(text: str, name: str) -> Document:
    """Styles are left out. Scripts, comments and hidden elements are asides."""
    page = _Page(Outline())
    page.read(text)
    return page.outline.document(name, metadata=page.metadata)


def read_markdown(text: str, name: str) -> Document:
    """Headings, lists and tables, without their marks."""
    if _is_too_long(text):
        return read_prose(text, name)
    outline = Outline()
    _add_markdown(outline, text)
    return outline.document(name)


def read_notebook(text: str, name: str) -> Document:
    """Markdown cells, code and stored outputs, in order. Nothing is run."""
    from studio.evidence.formats.structured import load_json

    outline = Outline()
    try:
        cells = load_json(text)["cells"]
        slow = _is_too_long("\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown"))
        for cell in cells:
            source = "".join(cell.get("source", ""))
            if cell["cell_type"] == "markdown" and not slow:
                _add_markdown(outline, source)
            else:
                outline.paragraph(source)
            for output in cell.get("outputs", ()):
                _add_output(outline, output)
    except (KeyError, TypeError, AttributeError):
        raise Corrupt("it is JSON, but no notebook") from None
    return outline.document(name)


def _is_too_long(markdown: str) -> bool:
    """Markdown is parsed slowly, so a very long text is read as plain text with headings."""
    return len(markdown) > 2**20 or sum(map(markdown.count, "[*_|\n")) > 150_000


def _add_output(outline: Outline, output: dict[str, Any]) -> None:
    data = output.get("data", {})
    if "<table" in (html := "".join(data.get("text/html", ""))):
        _Page(outline).read(html)
    else:
        error = f"{output['ename']}: {output.get('evalue', '')}" if "ename" in output else ""
        outline.paragraph("".join(output.get("text") or data.get("text/markdown") or data.get("text/plain") or error))


def _add_markdown(outline: Outline, text: str) -> None:
    from markdown_it import MarkdownIt

    def emphasis(renderer: Any, tokens: Any, at: int, options: Any, env: Any) -> str:
        # The underscores of __init__.py are part of the name.
        name = "_" in tokens[at].markup and any(re.match(r"\.\w|\(", each.content) for each in tokens[at : at + 4])
        return escape(tokens[at].markup) if name else str(renderer.renderToken(tokens, at, options, env))

    parser = MarkdownIt("commonmark", {"breaks": True}).enable("table")
    for rule in ("em_open", "em_close", "strong_open", "strong_close"):
        parser.add_render_rule(rule, emphasis)
    front = re.match(r"---\n((?:[\w-]+:.*\n|[ -].*\n)+?)---\n", text[:10_000])
    outline.paragraph(front[1] if front else "")
    _Page(outline, markdown=True).read(parser.render(text[front.end() if front else 0 :]))


class _Grid:
    """A table being read."""

    def __init__(self) -> None:
        self.rows: list[list[str]] = []
        self.merged: list[tuple[int, int, int, int]] = []
        self.taken_until: dict[int, int] = {}
        self.open: int | None = None
        self.size = 0

    def start_cell(self, across: int, down: int) -> None:
        self.rows = self.rows or [[]]
        r, row = len(self.rows) - 1, self.rows[-1]
        self.size += across * down
        while self.taken_until.get(len(row), -1) >= r:
            row.append("")
        self.open = c = len(row)
        row += [""] * across
        if across > 1 or down > 1:
            self.merged.append((r, c, r + down - 1, c + across - 1))
            self.taken_until.update(dict.fromkeys(range(c, c + across), r + down - 1))


class _Page(HTMLParser):
    def __init__(self, outline: Outline, *, markdown: bool = False) -> None:
        super().__init__()
        self.outline, self.markdown = outline, markdown
        self.metadata: dict[str, str] = {}
        self.words: list[str] = []
        self.marker = self.link = ""
        self.level = self.bold = self.verbatim = 0
        self.all_bold = True
        self.lists: list[int | None] = []
        self.grids: list[_Grid] = []
        self.skipped: list[str] = []
        """The element that is not shown, once for each time that it is open."""

    def read(self, text: str) -> None:
        limits.require_within(text.count("<"), limits.CELLS, "tags")
        try:
            self.feed(text)
            self.close()
        except AssertionError as error:
            raise Corrupt(f"it is not HTML ({error})") from None
        while self.grids:
            self.handle_endtag("table")
        self.flush()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {key: value or "" for key, value in attrs}
        unseen = (
            tag in ("script", "style", "title", "template")
            or "hidden" in given
            or _UNSEEN.search(given.get("style", ""))
        )
        if self.skipped or (unseen and not _EMPTY.fullmatch(tag)):
            self.skipped += [tag] if self.skipped[:1] in ([], [tag]) else []
        elif tag in ("table", "tr", "td", "th"):
            self.start_table_part(tag, given)
        elif _BLOCKS.fullmatch(tag):
            self.start_block(tag, given)
        elif tag == "br":
            self.break_line()
        elif tag == "meta" and given.get("name"):
            self.metadata[given["name"]] = given.get("content", "")
        elif self.markdown and not _INLINE.fullmatch(tag):
            self.words.append(self.get_starttag_text() or "")
        elif not self.skipped:
            self.bold += tag in ("b", "strong")
            self.link = given.get("href", "") if tag == "a" else self.link

    def break_line(self) -> None:
        if self.all_bold and not (self.grids or self.marker or self.level) and could_be_heading("".join(self.words)):
            self.flush()
        else:
            self.words.append("\n")

    def start_block(self, tag: str, given: dict[str, str]) -> None:
        self.flush()
        self.verbatim += tag == "pre"
        self.level = int(tag[1]) if tag[-1].isdigit() else self.level
        if tag in ("ul", "ol"):
            self.lists.append(_small(given.get("start"), 1) if tag == "ol" else None)
        elif tag == "li":
            number = self.lists[-1] if self.lists else None
            self.marker = "  " * min(len(self.lists) - 1, 9) + ("• " if number is None else f"{number}. ")
            self.lists[-1:] = [None if number is None else number + 1]

    def start_table_part(self, tag: str, given: dict[str, str]) -> None:
        self.flush()
        if tag == "table":
            self.grids.append(_Grid())
            limits.require_within(len(self.grids), limits.DEPTH, "tables within one another")
        elif self.grids and tag == "tr":
            self.grids[-1].rows.append([])
            self.grids[-1].open = None
        elif self.grids:
            self.grids[-1].start_cell(_small(given.get("colspan"), 1) or 1, _small(given.get("rowspan"), 1) or 1)
            limits.require_within(self.grids[-1].size, limits.CELLS, "cells")

    def handle_endtag(self, tag: str) -> None:
        if self.skipped:
            self.skipped = self.skipped[:-1] if tag == self.skipped[0] else self.skipped
        elif tag in ("td", "th", "table") and self.grids:
            self.flush()
            self.grids[-1].open = None
            if tag == "table":
                grid = self.grids.pop()
                self.outline.table(grid.rows, grid.merged)
        elif _BLOCKS.fullmatch(tag):
            self.flush()
            self.level, self.verbatim = 0, max(0, self.verbatim - (tag == "pre"))
            self.lists = self.lists[:-1] if tag in ("ul", "ol") else self.lists
        elif tag in ("b", "strong"):
            self.bold = max(0, self.bold - 1)
        elif tag == "a":
            cited = self.link.startswith("http") and self.words[-1:] != [self.link]
            self.words += [f" ({self.link})"] if cited and not (self.grids or self.level) else []
            self.link = ""

    def handle_data(self, data: str) -> None:
        if not self.skipped:
            self.words.append(data if self.verbatim else re.sub(r"[ \t\n]+", " ", data))
            self.all_bold = self.all_bold and (self.bold > 0 or not data.strip(" \n:："))
        elif self.skipped[0] == "title":
            self.metadata["title"] = data.strip()
        elif data.strip() and self.skipped[0] != "style":
            self.outline.asides.append(Aside("script" if self.skipped[0] == "script" else "hidden text", data.strip()))

    def handle_comment(self, data: str) -> None:
        self.outline.asides.append(Aside("comment", data.strip()))

    def flush(self) -> None:
        """End the paragraph."""
        text, bold = "".join(self.words), self.all_bold
        self.words, self.all_bold = [], True
        if not text.strip():
            return
        text = text if self.verbatim else "\n".join(line.strip() for line in text.strip().split("\n"))
        if self.grids and (column := self.grids[-1].open) is not None:
            row = self.grids[-1].rows[-1]
            row[column] = f"{row[column]}\n{text}".strip()
        elif self.level or (bold and not self.marker and could_be_heading(text)):
            self.outline.heading(text, self.level or INFORMAL)
        else:
            self.outline.paragraph(self.marker + text)
        self.marker = ""


def _small(text: str | None, default: int) -> int:
    return int(text) if text and re.fullmatch("[0-9]{1,2}", text) else default
