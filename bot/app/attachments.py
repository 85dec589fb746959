"""Turns a file that a person attached into text or a picture, from any front end."""

import asyncio
import re
from dataclasses import dataclass

from bot.documents.formats import DOCUMENT_SUFFIXES, WITH_PICTURES, format_of, suffix_of
from bot.documents.reading import UnreadableError, text_of
from bot.errors import UserError

TEXT_BYTES, MOST_BYTES = 2_000_000, 10 * 2**20

# Platforms label many kinds of file as binary, so the name counts too.
DATA_NAME = re.compile(r"\.(diff|jsonl?|log(\.\d+)?|out|patch|xml)$", re.IGNORECASE)
IMAGE_NAME = re.compile(r"\.(png|jpe?g|gif|webp|bmp|heic|heif|avif|tiff?)$", re.IGNORECASE)


@dataclass(frozen=True)
class ReadFile:
    """A file's text or, if it has an `image_format`, its picture as `content`."""

    name: str
    content: bytes
    text: str = ""
    image_format: str = ""


def check(name: str, media_type: str, size: int) -> None:
    """Raises `UserError`, before any download, for a file that can't be read."""
    kind = format_of(name, media_type)
    is_large_kind = _is_image(name, media_type) or kind in WITH_PICTURES
    is_known = kind != "text" or suffix_of(name) in DOCUMENT_SUFFIXES or DATA_NAME.search(name)
    if not (is_large_kind or is_known or media_type.startswith("text/")):
        raise UserError("Only text, PDF, DOCX, XLSX, PPTX and images are read. Attach it as one.")
    if size > (most := MOST_BYTES if is_large_kind else TEXT_BYTES):
        raise UserError(f"It is larger than {most // 10**6} MB. Attach the part that matters.")


async def read(name: str, media_type: str, content: bytes) -> ReadFile:
    """Reads a file. Raises `UserError`, with the cause and the cure, if that can't be done."""
    check(name, media_type, len(content))
    if not content.strip():
        raise UserError("It is empty. Save it again.")
    if _is_image(name, media_type):
        from bot.images import scaled_down

        picture, image_format = await asyncio.to_thread(scaled_down, content)
        return ReadFile(name, picture, image_format=image_format)
    try:
        return ReadFile(name, content, await text_of(name, content, format_of(name, media_type)))
    except UnreadableError as error:
        raise UserError(error.why[:1].upper() + error.why[1:]) from None


def _is_image(name: str, media_type: str) -> bool:
    return bool(IMAGE_NAME.search(name)) or media_type.startswith("image/")
