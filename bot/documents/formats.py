"""Which format a file has, by its name or its media type."""

from pathlib import PurePosixPath
from typing import Literal

# Each but "text" is a module of `readers`.
Format = Literal["text", "code", "csv", "html", "notebook", "pdf", "slides", "spreadsheet", "word"]

PDF_START = b"%PDF-"
# These may be large and yet have little text, as they hold pictures.
WITH_PICTURES: tuple[Format, ...] = ("html", "notebook", "pdf", "slides", "spreadsheet", "word")

_SUFFIXES: dict[Format, str] = {
    "text": "markdown md mdx rst txt",
    "code": "bash c cc cjs cpp cs css dart ex exs go h hpp java js jsx kt lua mjs php pl proto ps1 "
    "py r rb rs scala sh sql swift tf ts tsx vue",
    "csv": "csv tsv",
    "html": "htm html xhtml",
    "notebook": "ipynb",
    "pdf": "pdf",
    "slides": "pptx",
    "spreadsheet": "ods xls xlsb xlsm xlsx",
    "word": "docx",
}
DOCUMENT_SUFFIXES = {suffix: kind for kind, all_ in _SUFFIXES.items() for suffix in all_.split()}
# Settings and data. They are not taken from a folder, where they are often generated or secret.
_DATA_SUFFIXES = ("cfg", "conf", "ini", "toml", "yaml", "yml")

_OFFICE = "application/vnd.openxmlformats-officedocument"
MEDIA_TYPES: dict[str, Format] = {
    "application/pdf": "pdf",
    "application/vnd.oasis.opendocument.spreadsheet": "spreadsheet",
    "application/x-ipynb+json": "notebook",
    "application/xhtml+xml": "html",
    f"{_OFFICE}.presentationml.presentation": "slides",
    f"{_OFFICE}.spreadsheetml.sheet": "spreadsheet",
    f"{_OFFICE}.wordprocessingml.document": "word",
    "text/csv": "csv",
    "text/html": "html",
}


def suffix_of(name: str) -> str:
    """A file name's extension, in lower case and without its dot."""
    return PurePosixPath(name).suffix[1:].lower()


def format_of(name: str, media_type: str = "") -> Format:
    """A file's format. Its name counts first, as chat platforms often get the media type wrong."""
    if (suffix := suffix_of(name)) in _DATA_SUFFIXES:
        return "code"
    return DOCUMENT_SUFFIXES.get(suffix) or MEDIA_TYPES.get(media_type, "text")
