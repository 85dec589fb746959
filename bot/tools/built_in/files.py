"""Reads a thread's attachments and the files of one folder, a page at a time."""

import asyncio
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bot.documents.reading import text_of
from bot.errors import UserError
from bot.text import named, shorten, suggest, well_formed
from bot.tools.paging import PAGE, page
from bot.tools.tool import Attachments, Result, Tool, failure

MAX_BYTES = 20_000_000

DESCRIPTION = f"""\
Read a file that is attached to this thread or kept in the shared folder: text, code, HTML, CSV, \
PDF, DOCX, XLSX, PPTX or a notebook. Give no name to list the files. Text comes \
in pages of {PAGE:,} characters."""

SCHEMA = {
    "type": "object",
    "properties": {
        "name": {"type": "string", "description": "A name from the list. Omit it to get the list."},
        "offset": {
            "type": "integer",
            "minimum": 0,
            "description": "How many characters to skip. Each page gives the offset of the next.",
        },
    },
    "additionalProperties": False,
}


def file_reader(folder: Path | None, attachments: Attachments) -> Tool:
    """Build the tool that lists and reads the attachments and the folder's files."""

    async def run(arguments: dict[str, Any]) -> Result:
        attached = {name: load for name, load in attachments.items() if not _hidden(name)}
        files = await asyncio.to_thread(_files_in, folder) if folder else {}
        offset = int(arguments.get("offset", 0))
        if name := arguments.get("name"):
            return await _read(name, offset, attached, files)
        listing = _section("Attachments", attached) + _section("In the folder", files)
        return page(listing.strip() or "There are no files.", offset)

    return Tool("file_reader", DESCRIPTION, SCHEMA, write=False, run=run)


def _hidden(name: str) -> bool:
    return name.startswith(".")


def _files_in(folder: Path) -> dict[str, Path]:
    """List the readable files. A name from a model is looked up here, never used as a path."""
    files = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not _hidden(name))
        for path in (Path(parent, name) for name in sorted(names) if not _hidden(name)):
            # Unlike pathlib's, these checks don't raise in a folder that may not be entered.
            if os.path.isfile(path) and not os.path.islink(path):  # noqa: PTH113, PTH114
                files[well_formed(path.relative_to(folder).as_posix())] = path
    return files


def _section(title: str, names: Iterable[str]) -> str:
    lines = "".join(f"- {name}\n" for name in names)
    return f"{title}:\n{lines}\n" if lines else ""


async def _read(asked: str, offset: int, attached: Attachments, files: dict[str, Path]) -> Result:
    known = [*attached, *files]
    name = asked if asked in known else await asyncio.to_thread(named, asked, known)
    if name is None:
        fix = shorten(await asyncio.to_thread(suggest, asked, known), 500)
        return failure("not_found", f"There is no such file among those you may read. {fix}")
    try:
        content = await (attached[name]() if name in attached else _load(files[name]))
    except UserError as error:
        return failure("unreachable", str(error))
    if len(content) > MAX_BYTES:
        return failure("too_large", f"'{name}' is over {MAX_BYTES // 10**6} MB. Ask for a part.")
    try:
        text = await text_of(name, content)
    except UserError as error:
        return failure("unsupported", str(error))
    return page(text or "The file is empty.", offset)


async def _load(path: Path) -> bytes:
    """Read a file, up to one byte more than the limit."""

    def read() -> bytes:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)

    try:
        return await asyncio.to_thread(read)
    except OSError as error:
        raise UserError(f"Can't open '{path.name}': {error.strerror}.") from None
