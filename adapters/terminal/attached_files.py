"""The files of `run --attach`."""

import asyncio
from pathlib import Path

from bot.app import attachments
from bot.app.attachments import ReadFile
from bot.app.briefing import MOST_FILES
from bot.errors import UserError
from bot.text import printable


def read_files(paths: list[Path]) -> list[ReadFile]:
    """Reads them all before anything is paid for. Raises `UserError` if one can't be read."""
    if len(paths) > MOST_FILES:
        raise UserError(f"Attach up to {MOST_FILES} files. For more, use a knowledge base.")
    return list(map(_read, paths))


def _read(path: Path) -> ReadFile:
    try:
        if path.exists() and not path.is_file():
            raise UserError("It is not a file.")
        with path.open("rb") as file:
            content = file.read(attachments.MOST_BYTES + 1)
        # The person chose it, so a file of an unknown kind is tried as text.
        return asyncio.run(attachments.read(printable(path.name), "text/plain", content))
    except OSError as error:
        raise UserError(f"{path} can't be read: {error.strerror}.") from None
    except UserError as error:
        raise UserError(f"{path} can't be attached. {error}") from None
