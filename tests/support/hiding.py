"""Office files and archives with a text tucked away in them, made as their own programs' libraries make them."""

import io
import zipfile


def _saved(document):
    document.save(stream := io.BytesIO())
    return stream.getvalue()


def workbook(*, sheet="Data", hidden_sheet=(), hidden_row=(), hidden_column=(), comment="", author="", formula=""):
    from openpyxl import Workbook
    from openpyxl.comments import Comment

    book = Workbook()
    book.properties.creator = author
    shown = book.active
    shown.title = sheet
    shown.append(["Shelf", "Boxes"])
    shown.append(["North", formula or 7])
    if hidden_sheet:
        tucked = book.create_sheet("Sheet2")
        tucked.sheet_state = "veryHidden"
        for row in hidden_sheet:
            tucked.append(row)
    if hidden_row:
        shown.append(hidden_row)
        shown.row_dimensions[3].hidden = True
    for row, value in enumerate(hidden_column, 1):
        shown.cell(row, 4, value)
        shown.column_dimensions["D"].hidden = True
    if comment:
        shown["A2"].comment = Comment(comment, "")
    return _saved(book)


def document(*, text="The shelves were counted on Friday.", hidden="", comment="", subject="", saved_by=""):
    from docx import Document

    made = Document()
    made.core_properties.subject = subject
    made.core_properties.last_modified_by = saved_by
    paragraph = made.add_paragraph(text)
    if comment:
        made.add_comment(paragraph.runs, text=comment, author="")
    if hidden:
        made.add_paragraph().add_run(hidden).font.hidden = True
    return _saved(made)


def slides(*, notes):
    from pptx import Presentation

    deck = Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[0])
    slide.shapes.title.text = "Welcome"
    slide.notes_slide.notes_text_frame.text = notes
    return _saved(deck)


def archive(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as packed:
        for name, content in files.items():
            packed.writestr(name, content)
    return stream.getvalue()
