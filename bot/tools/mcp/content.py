"""What an MCP server returns, as text for agents and as pictures and files."""

import asyncio
import base64
import json
import mimetypes
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

import mcp_types as types

from bot.documents.formats import MEDIA_TYPES
from bot.documents.reading import text_of
from bot.errors import UserError
from bot.tools.tool import MOST_FILES, File, Result, why_not_posted

Block = types.ContentBlock | types.TextResourceContents | types.BlobResourceContents


async def result_of(blocks: Sequence[Block], structured: Any = None) -> Result:
    """Each block of content, and then the structured content unless they repeat it."""
    files: list[File] = []
    texts = [await _text(block, files) for block in blocks]
    if structured is not None and not _repeats(texts, structured):
        texts.append(json.dumps(structured, ensure_ascii=False))
    return Result("ok", "\n".join(texts), files=tuple(files))


async def _text(block: Block, files: list[File]) -> str:
    match block:
        case types.TextContent(text=text) | types.TextResourceContents(text=text):
            return text
        case types.EmbeddedResource(resource=resource):
            return await _text(resource, files)
        case types.ResourceLink(name=name, uri=uri, description=description):
            return f"Link to {name}: {uri} {description or ''}".strip()
        case types.BlobResourceContents(uri=uri, blob=data, mime_type=media_type):
            stem = PurePosixPath(uri).stem
        case _:
            stem, data, media_type = block.type, block.data, block.mime_type
    try:
        content = base64.b64decode(data)
    except ValueError:
        return f"[{stem} is left out: it is not valid Base64]"
    return await _binary(stem, (media_type or "").partition(";")[0].strip(), content, files)


async def _binary(stem: str, media_type: str, content: bytes, files: list[File]) -> str:
    """Text and documents are read. A picture goes to models too, and the rest only to people."""
    suffix = mimetypes.guess_extension(media_type) or f".{media_type.rpartition('/')[2] or 'bin'}"
    file = File.named(f"{stem}{suffix}", content)
    with suppress(UserError):
        if media_type.startswith("image/") and len(files) < MOST_FILES:
            from bot.images import scaled_down

            picture, kind = await asyncio.to_thread(scaled_down, content)
            files.append(File.named(f"{stem}-{len(files) + 1}.{kind}", picture, is_for_models=True))
            return f"[The picture {files[-1].name} follows]"
        return await text_of(file.name, content, MEDIA_TYPES.get(media_type))
    if why := why_not_posted(file, files):
        return f"[{file.name} is left out. {why}]"
    files.append(file)
    return f"[{file.name} is given to the team. You can't read it.]"


def _repeats(texts: list[str], structured: Any) -> bool:
    """Servers send both forms, and Python's SDK puts any value but an object under `result`."""
    values = [_parsed(text) for text in texts]
    forms = [*texts, *values, texts, values]
    return structured in values or any(structured == {"result": form} for form in forms if texts)


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
