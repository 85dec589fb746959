"""`write_file`, `read_file` and `edit_file`. The files live in the log, and never on a disk."""

import re
from collections.abc import Mapping
from typing import Any

from bot.text import counted, suggest
from bot.tools.paging import page
from bot.tools.tool import Result, Tool, failure

MOST_FILES, FILE_CHARACTERS = 20, 100_000
NAME = re.compile(r"\w[\w.-]{0,79}")

Json = dict[str, Any]

_NAME: Json = {"type": "string", "description": "With its extension, and no folder."}


def why_not_kept(name: str, text: str, others: Mapping[str, str]) -> str | None:
    """Why a file can't be among the meeting's files, if so."""
    if not NAME.fullmatch(name):
        return "A name has up to 80 letters, digits, '.', '-' and '_', and no folder."
    if len(text) > FILE_CHARACTERS:
        return f"A file holds up to {FILE_CHARACTERS:,} characters."
    if name not in others and len(others) >= MOST_FILES:
        return f"A meeting has up to {MOST_FILES} files."
    return None


def missing_file(name: str, texts: Mapping[str, str]) -> Result:
    """The failure of a call that names a file which is not there."""
    return failure("not_found", f"There is no file '{name}'. {suggest(name, texts)}")


def unescaped_backslash(text: str) -> Result | None:
    r"""The failure of a call whose text lost a backslash: JSON reads `\b` and `\f` as controls."""
    for control, name, letter in ("\b", "backspace", "b"), ("\f", "form feed", "f"):
        if control in text:
            # In words, since the agent reads this in JSON, where a backslash would be doubled.
            why = f"The text has a {name}: that is what one backslash and '{letter}' mean in JSON."
            return failure("bad_arguments", f"{why} Write each backslash twice.")
    return None


def file_tool(name: str, texts: Mapping[str, str]) -> Tool:
    """Build the tool of this name, for files that now have these texts."""
    text: Json = {"type": "string"}
    act, description, required, optional = {
        "write_file": (
            _write,
            "Create a file for the team, or replace it. Empty text deletes it.",
            {"text": text},
            {},
        ),
        "read_file": (
            _read,
            "Read one of the files that this meeting has written.",
            {},
            {"offset": {"type": "integer", "minimum": 0}},
        ),
        "edit_file": (
            _edit,
            "Replace the one place in a file that has the text `old`.",
            {"old": text | {"minLength": 1}, "new": text},
            {},
        ),
    }[name]

    async def run(arguments: Json) -> Result:
        if name != "write_file" and arguments["name"] not in texts:
            return missing_file(arguments["name"], texts)
        new_text = "".join(arguments[key] for key in ("text", "new") if key in required)
        return unescaped_backslash(new_text) or act(arguments, texts)

    properties = {"name": _NAME, **required, **optional}
    schema = {"type": "object", "properties": properties, "required": ["name", *required]}
    return Tool(name, description, schema, write=False, run=run)


def _write(arguments: Json, texts: Mapping[str, str]) -> Result:
    name, text = arguments["name"], arguments["text"]
    if why := why_not_kept(name, text, texts):
        return failure("bad_arguments", why)
    if not text and name not in texts:
        return failure("not_found", f"Empty text deletes a file, and there is no file '{name}'.")
    if not text:
        return Result("ok", f"{name} is deleted.", written={name: None})
    if texts.get(name) == text:
        return Result("ok", f"Nothing changed: {name} already has this text.")
    size = counted(len(text.splitlines()), "line")
    return Result("ok", f"{name} now has {size}.", written={name: text})


def _read(arguments: Json, texts: Mapping[str, str]) -> Result:
    return page(texts[arguments["name"]], int(arguments.get("offset", 0)))


def _edit(arguments: Json, texts: Mapping[str, str]) -> Result:
    name, old = arguments["name"], arguments["old"]
    if (count := texts[name].count(old)) != 1:
        why = f"'old' must match one place exactly, and it matches {count}. Read the file first."
        return failure("bad_arguments", why)
    return _write({"name": name, "text": texts[name].replace(old, arguments["new"])}, texts)
