"""Shows a draft space at the keyboard, and lets the person edit it."""

import os
import shlex
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from adapters.terminal.keyboard import agrees
from adapters.terminal.render import tell
from bot.app.space_preview import MOST_FILE_BYTES, Preview, from_file
from bot.errors import UserError
from bot.meeting.values import Place
from bot.project import Project
from bot.spaces.raw_space import RawSpace, as_yaml
from bot.text import shorten


def summary(preview: Preview) -> str:
    """A space's cast, mode, tools, cost and warnings, or else its errors."""
    if not preview.space:
        return "\n".join(f"Error: {each}" for each in preview.problems)
    cast = (f"  {name}: {shorten(about, 200)}" for name, about in preview.cast)
    warnings = (f"Warning: {each}" for each in preview.problems)
    lines = [preview.space.description, *cast, preview.plan, preview.tools, preview.cost, *warnings]
    return "\n".join(filter(None, lines))


def ask() -> Literal["save", "edit", "cancel"]:
    """Asks what to do with a draft."""
    sys.stdout.flush()
    print("[s]ave, [e]dit, [C]ancel: ", end="", file=sys.stderr, flush=True)
    match sys.stdin.readline().strip().lower():
        case "s" | "save" | "y" | "yes":
            return "save"
        case "e" | "edit":
            return "edit"
    return "cancel"


def from_path(project: Project, place: Place, path: Path) -> RawSpace:
    """Reads and checks a space's file."""
    try:
        with path.open("rb") as file:
            content = file.read(MOST_FILE_BYTES + 1)
    except OSError as error:
        raise UserError(f"{path} can't be read: {error.strerror}.") from None
    return from_file(project, place, path.name, content)


def from_editor(project: Project, place: Place, written: RawSpace) -> RawSpace:
    """Opens a space in the person's editor, until it has no errors or they give up."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    with TemporaryDirectory() as folder:
        path = Path(folder, "space.yaml")
        path.write_text(as_yaml(written), encoding="utf-8")
        while True:
            try:
                subprocess.run([*shlex.split(editor), path], check=True)
            except (OSError, ValueError, subprocess.CalledProcessError):
                message = f"The editor '{editor}' failed. Set EDITOR, or give '--file FILE'."
                raise UserError(message) from None
            try:
                return from_path(project, place, path)
            except UserError as error:
                tell(str(error))
                if not agrees("Edit it again?"):
                    raise UserError("Nothing was saved.") from None
