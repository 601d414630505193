"""The page shows everything, and hostile text stays text."""

from html.parser import HTMLParser

from studio.ladder.edit import Editor
from studio.review.reviewing.comments import comment
from studio.review.submitting.submit import submit
from tests.support.ladders import EXAMPLES

HOSTILE = "</title></pre></td><script>alert(1)</script><img src=x onerror=alert(2)> {{ 7*7 }} \x1b[31m"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def test_hostile_text_in_every_field_stays_text(in_review, command):
    crew = in_review
    editor = Editor(crew.ana.folder("stall"))
    editor.write(
        "level-1/brief.md", f"**Bold** {HOSTILE} [a](javascript:alert(3)) ![b](x.png) <mailto:a@example.org>\n"
    )
    editor.write("level-1/inputs/note.txt", HOSTILE.replace("\x1b", ""))
    editor.set("ladder.yaml", ("title",), HOSTILE)
    for field in ("target", "expected", "evidence", "source"):
        editor.set("level-1/rubric.yaml", ("sections", 0, "criteria", 0, field), HOSTILE)
    submit(crew.ana, "stall", note=HOSTILE, anyway=True)
    comment(crew.cy, "stall", HOSTILE)
    command(crew.bo, "page", "stall")
    page = Page(crew.bo.root / "stall.html")
    assert "strong" in page.tags and not page.tags & {"script", "img"}
    assert all(value.startswith("#") for name, value in page.attributes if name in ("href", "src"))
    assert page.text.count("<script>alert(1)</script>") >= 10 and "{{ 7*7 }}" in page.text and "\x1b" not in page.text
    assert "\x1b" not in command(crew.bo, "review", "stall").out


def test_a_bare_folder_shows_every_criterion_and_file(studio, tmp_path):
    folder = EXAMPLES / "month-end-close"
    assert studio("page", folder, "--out", tmp_path / "page.html").status == 0
    text = Page(tmp_path / "page.html").text
    ladder = Editor(folder).ladder
    assert all(criterion.target in text for level in ladder.levels for criterion in level.criteria)
    assert all(name in text for level in ladder.levels for name in (*level.inputs, *level.reference))
