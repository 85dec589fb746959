"""Jupyter notebooks, through nbformat."""

import re
from typing import Any

import nbformat

from bot.documents.outline import Outline
from bot.documents.plain_text import decoded
from bot.text import start_and_end, without_colours

OUTPUT_CHARACTERS = 4000
INLINE_PICTURE = re.compile(r"data:image/[\w+]+;base64,[\w+/=]+")


def read(content: bytes, name: str) -> Outline:
    """Reads the cells, and the text that each has printed."""
    notebook = nbformat.reads(decoded(content), as_version=4)  # type: ignore[no-untyped-call]
    language, outline = notebook.metadata.get("language_info", {}).get("name", ""), Outline()
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            outline.add_markdown(INLINE_PICTURE.sub("", cell.source))
        elif cell.source.strip():
            outline.add(f"```{language}\n{cell.source}\n```")
        if printed := "\n".join(map(_printed, cell.get("outputs", ()))).strip("\n"):
            shown = start_and_end(without_colours(printed), OUTPUT_CHARACTERS)
            outline.add(f"Output:\n```\n{shown}\n```")
    return outline


def _printed(output: Any) -> str:
    if output.output_type == "error":
        return f"{output.ename}: {output.evalue}"
    text: str = output.get("text") or output.get("data", {}).get("text/plain", "[A picture]")
    return text.rstrip()
