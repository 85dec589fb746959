"""Extracts the text of a document. This blocks, so call it in a thread."""

import time
import zipfile
from collections.abc import Iterator
from io import BytesIO
from typing import Any

from bot.errors import UserError
from bot.text import shorten, well_formed

MAX_UNPACKED = 50_000_000
PDF_SECONDS = 60

PDF = b"%PDF-"
OLE = b"\xd0\xcf\x11\xe0"  # the container of old Word files, and of encrypted new ones
WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def text_of(name: str, content: bytes) -> str:
    """Returns the text of a PDF, DOCX or text file. Raises `UserError` if it can't be read."""
    try:
        if name.lower().endswith(".pdf") or content.startswith(PDF):
            return _pdf(content)
        if name.lower().endswith(".docx"):
            return _docx(content)
        return _plain(content)
    except UserError as cause:
        raise UserError(f"Can't read '{name}': {cause}") from None
    except Exception as error:  # on a damaged file, the parsers raise errors of every kind
        why = shorten(str(error), 200)
        raise UserError(f"Can't read '{name}': it is corrupt ({why}). Export it again.") from error


def _plain(content: bytes) -> str:
    if b"\0" in content:
        raise UserError("it is binary, or text that isn't UTF-8. Use UTF-8 text, PDF or DOCX.")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UserError("its encoding isn't UTF-8. Save it as UTF-8.") from None


def _pdf(content: bytes) -> str:
    from pypdf import PdfReader
    from pypdf.errors import FileNotDecryptedError, LimitReachedError

    deadline = time.monotonic() + PDF_SECONDS
    pages = []
    try:
        for number, page in enumerate(PdfReader(BytesIO(content)).pages, 1):
            if time.monotonic() > deadline:
                raise UserError(f"it takes over {PDF_SECONDS} seconds. Split it into parts.")
            if text := page.extract_text().strip():
                pages.append(f"[Page {number}]\n{text}")
    except FileNotDecryptedError:
        raise UserError("it is encrypted. Save a copy with no password.") from None
    except LimitReachedError:
        raise UserError("it is too large or complex once unpacked. Split it into parts.") from None
    if not pages:
        raise UserError("it has no text, so it may be a scan. Run OCR on it first.")
    return well_formed("\n\n".join(pages))


def _docx(content: bytes) -> str:
    from docx import Document

    if content.startswith(OLE):
        raise UserError("it is encrypted, or an old .doc file. Save it as DOCX with no password.")
    return "\n".join(_lines(Document(_unpacked(content)).element.body))


def _unpacked(content: bytes) -> BytesIO:
    """An uncompressed copy of a zip, since python-docx would inflate it with no bound."""
    copy = BytesIO()
    with zipfile.ZipFile(BytesIO(content)) as source, zipfile.ZipFile(copy, "w") as target:
        if sum(member.file_size for member in source.infolist()) > MAX_UNPACKED:
            raise UserError(f"it unpacks to over {MAX_UNPACKED // 10**6} MB, as a zip bomb does.")
        for member in source.infolist():
            # The sizes may be false, and zipfile can stop early only with these two methods.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile("Word doesn't use this compression")
            with source.open(member) as stream:
                target.writestr(member.filename, stream.read(member.file_size))
    return copy


def _lines(element: Any) -> Iterator[str]:
    """Walks the XML, as `Document.paragraphs` skips content controls and tracked insertions."""
    for child in element:
        if child.tag == f"{WORD}p":
            yield "".join(run.text for run in child.iter(f"{WORD}r"))
        elif child.tag == f"{WORD}tr":
            cells = (list(_lines(cell)) for cell in child)
            yield " | ".join(" ".join(lines) for lines in cells if lines)
        else:
            yield from _lines(child)
