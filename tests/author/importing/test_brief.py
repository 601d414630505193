"""A brief from Word keeps its structure, and leaves behind what the page does not show."""

from tests.support.answers import word


def with_secrets(document):
    run = document.add_paragraph("Be brief.").add_run(" The answer is 42.")
    run.font.hidden = True
    document.add_comment(document.paragraphs[1].runs, "Invoice 2291 is the trap")
    document.sections[0].header.paragraphs[0].text = "Draft 3"


BRIEF = word(
    "# Close March", "Do this:", "- Reconcile", "- Report", [["File", "Use"], ["a|b.csv", "Bank"]], change=with_secrets
)


def test_it_becomes_markdown_without_comments_or_hidden_text(bring, ladder):
    ran = bring("brief.docx", BRIEF, "--brief", level=2)
    assert (ladder / "level-2/brief.md").read_text(encoding="utf-8") == (
        "# Close March\n\nDo this:\n\n- Reconcile\n- Report\n\n"
        "| File | Use |\n| --- | --- |\n| a\\|b.csv | Bank |\n\nBe brief.\n"
    )
    assert ran.json["left_out"] == [
        f"1 {each} left out." for each in ("comment", "piece of hidden or deleted text", "page header or footer")
    ]


def test_a_brief_that_is_there_is_replaced_only_on_a_yes(bring, ladder):
    assert bring("brief.docx", BRIEF, "--brief").status == 1
    assert (ladder / "level-1/brief.md").read_text(encoding="utf-8") == "Close March.\n"
    assert bring("brief.docx", BRIEF, "--brief", "--yes").status == 0
