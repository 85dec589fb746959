"""The checks that Word, PowerPoint and Excel files share."""

import zipfile
from io import BytesIO

from bot.errors import UserError

MOST_UNPACKED = 250_000_000
OLE = b"\xd0\xcf\x11\xe0"  # the container of the old formats, and of encrypted new ones


def check_package(content: bytes, suffix: str) -> None:
    """Raises `UserError` for a file that is encrypted, in an old format, or too large unpacked."""
    if content.startswith(OLE):
        raise UserError(
            f"it is encrypted, or in an old format. Save it as {suffix} with no password."
        )
    with zipfile.ZipFile(BytesIO(content)) as package:
        if sum(member.file_size for member in package.infolist()) > MOST_UNPACKED:
            raise UserError(f"it unpacks to over {MOST_UNPACKED // 10**6} MB. Split it into parts.")
