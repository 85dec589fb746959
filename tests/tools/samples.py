"""Small documents, made on the spot."""

import io
from io import BytesIO

from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject


def pdf(text, password=None):
    writer = PdfWriter()
    page = writer.add_blank_page(200, 200)
    font = entries(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    stream = StreamObject()
    stream.set_data(f"BT /F1 12 Tf ({text}) Tj ET".encode())
    page.update(entries(Resources=entries(Font=entries(F1=font))))
    page.replace_contents(stream)
    if password is not None:
        writer.encrypt(password, "owner")
    writer.write(file := BytesIO())
    return file.getvalue()


def entries(**values):
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in values.items()})


def picture(size=(640, 400), colour="red", form="PNG", mode="RGB", **options):
    Image.new(mode, size, colour).save(file := io.BytesIO(), form, **options)
    return file.getvalue()
