"""Small documents, made on the spot."""

from io import BytesIO

import xlsxwriter
from PIL import Image
from pptx import Presentation
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject


def pdf(text, password=None):
    return manual([[text]], password=password)


def manual(pages, bookmarks=(), password=None):
    """A PDF. A line is a text, or its size and its cells. A bookmark is a level, title and page."""
    writer = PdfWriter()
    font = entries(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for lines in pages:
        page, stream = writer.add_blank_page(600, 800), StreamObject()
        sized = ((10, line) if isinstance(line, str) else line for line in lines)
        drawn = (
            f"BT /F1 {size} Tf {20 + 150 * column} {770 - 18 * row} Td ({cell}) Tj ET"
            for row, (size, *cells) in enumerate(sized)
            for column, cell in enumerate(cells)
        )
        stream.set_data("\n".join(drawn).encode())
        page.update(entries(Resources=entries(Font=entries(F1=font))))
        page.replace_contents(stream)
    parents = {}
    for level, title, page in bookmarks:
        parents[level] = writer.add_outline_item(
            title=title, page_number=page - 1, parent=parents.get(level - 1)
        )
    if password is not None:
        writer.encrypt(password, "owner")
    writer.write(file := BytesIO())
    return file.getvalue()


def entries(**values):
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in values.items()})


def workbook(**sheets):
    options = {"in_memory": True, "default_date_format": "yyyy-mm-dd"}
    with xlsxwriter.Workbook(file := BytesIO(), options) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def deck(*slides):
    """A presentation of slides that each have a title and a text."""
    presentation = Presentation()
    for title, text in slides:
        slide = presentation.slides.add_slide(presentation.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, text
    return presentation


def saved(document):
    document.save(file := BytesIO())
    return file.getvalue()


def picture(size=(640, 400), colour="red", form="PNG", mode="RGB", **options):
    Image.new(mode, size, colour).save(file := BytesIO(), form, **options)
    return file.getvalue()
