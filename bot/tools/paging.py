"""Gives a long text to an agent one page at a time."""

from bot.tools.tool import Result, failure

PAGE = 7_000  # with its last line, a page is never shortened in a prompt


def page(text: str, offset: int) -> Result:
    """The page that starts at `offset`. Its last line gives the offset of the next page."""
    if offset >= len(text):
        return failure("bad_arguments", f"The offset must be under {len(text)}, the text's length.")
    end = offset + PAGE
    if end >= len(text):
        return Result("ok", text[offset:])
    more = f"[Characters {offset} to {end} of {len(text)}. To read on, call with offset={end}.]"
    return Result("ok", f"{text[offset:end]}\n\n{more}")
