import zipfile
from io import BytesIO

import pytest
from docx import Document

from bot import documents
from bot.documents import text_of
from bot.errors import UserError
from tests.tools.samples import pdf


def zipped(content, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := BytesIO(), "w", method) as archive:
        archive.writestr("word/document.xml", content)
    return file.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_text_is_utf8_with_or_without_a_bom(encoding):
    assert text_of("a.csv", "名,价\n茶,3".encode(encoding)) == "名,价\n茶,3"


@pytest.mark.parametrize("password", [None, ""])
def test_a_pdf_that_opens_with_no_password_is_read(password):
    assert text_of("download", pdf("Hello", password)) == "[Page 1]\nHello"


def test_a_docx_keeps_its_tables_in_order():
    document = Document()
    document.add_paragraph("Before")
    table = document.add_table(2, 3)
    table.cell(0, 0).merge(table.cell(0, 2)).text = "Prices"
    table.cell(1, 0).text, table.cell(1, 2).text = "Tea", "3"
    document.add_paragraph("After")
    document.save(file := BytesIO())
    assert text_of("A.DOCX", file.getvalue()) == "Before\nPrices\nTea |  | 3\nAfter"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("scan.pdf", pdf(""), "scan"),
        ("locked.pdf", pdf("Hello", "secret"), "encrypted"),
        ("cut.pdf", pdf("Hello")[:60], "corrupt"),
        ("locked.docx", documents.OLE + bytes(20), "encrypted"),
        ("text.docx", b"hello", "corrupt"),
        ("other.docx", zipped("hello"), "corrupt"),
        ("bzip.docx", zipped("hello", zipfile.ZIP_BZIP2), "compression"),
        ("bomb.docx", zipped(bytes(2_000_000)), "zip bomb"),
        ("gbk.txt", "预算".encode("gbk"), "UTF-8"),
        ("wide.txt", "hello".encode("utf-16"), "UTF-8"),
        ("a.png", b"\x89PNG\0\0", "binary"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why(name, content, cause, monkeypatch):
    monkeypatch.setattr(documents, "MAX_UNPACKED", 1_000_000)
    with pytest.raises(UserError, match=f"'{name}': .*{cause}"):
        text_of(name, content)


def test_a_slow_pdf_is_given_up(monkeypatch):
    monkeypatch.setattr(documents, "PDF_SECONDS", -1)
    with pytest.raises(UserError, match="Split it"):
        text_of("long.pdf", pdf("Hello"))
