"""Turns a text file's bytes into text."""

from bot.errors import UserError


def decoded(content: bytes) -> str:
    """The text of a UTF-8 file. Raises `UserError` for any other."""
    if b"\0" in content:
        raise UserError("it is binary, or text that isn't UTF-8. Save it as UTF-8 text or as PDF.")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UserError("its encoding isn't UTF-8. Save it as UTF-8.") from None
