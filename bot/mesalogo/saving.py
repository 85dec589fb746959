"""Puts templates in the project folder: all of them or, after an error, none."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from bot.errors import Mistake
from bot.mesalogo.converting import Shelves
from bot.mesalogo.layout import text_of
from bot.mesalogo.names import stem_for
from bot.mesalogo.roles import Template
from bot.spaces.files import Invalid, Source, read
from bot.spaces.shelf import files_in
from bot.text import fold

Outcome = Literal["written", "unchanged", "kept", "replaced"]


@dataclass(frozen=True)
class Placed:
    path: Path
    template: Template
    outcome: Outcome


def save(project: Path, shelves: Shelves, overwrite: bool) -> list[Placed]:
    placed = [
        each
        for folder, templates in shelves.items()
        for each in _place(project / folder, templates, overwrite)
    ]
    try:
        _write([each for each in placed if each.outcome in ("written", "replaced")])
    except OSError as error:
        where = Path(error.filename2 or error.filename or project)
        raise Mistake(
            f"{where} can't be written: {error.strerror}. Nothing was imported."
        ) from None
    return placed


def _place(folder: Path, templates: list[Template], overwrite: bool) -> Iterator[Placed]:
    """A template belongs in the file that its name already finds, whatever that is called."""
    there = {path: _data_in(path) for path in files_in(folder)}
    names = {
        path: fold(str(Source(path, data)["name"].data or path.stem))
        for path, data in there.items()
    }
    coming = {fold(template["name"]) for template in templates}
    homes = {fold(path.stem): path for path, name in names.items() if name not in coming}
    homes |= {name: path for path, name in names.items()}
    stems = {fold(path.stem) for path in there}
    for template in templates:
        if not (path := homes.get(fold(template["name"]))):
            stems.add(fold(stem := stem_for(template["name"], stems)))
            yield Placed(folder / f"{stem}.yaml", template, "written")
        elif there[path] == template:
            yield Placed(path, template, "unchanged")
        else:
            yield Placed(path, template, "replaced" if overwrite and not path.is_dir() else "kept")


def _data_in(path: Path) -> Any:
    try:
        return read(path).data
    except Invalid:
        return None


def _write(placed: list[Placed]) -> None:
    """Each file is written aside, and none is moved into place until all are whole."""
    with ExitStack() as undo, ExitStack() as tidy:
        aside = {}
        for folder in dict.fromkeys(each.path.parent for each in placed):
            if not folder.is_dir():
                folder.mkdir()
                undo.callback(folder.rmdir)
            aside[folder] = Path(tidy.enter_context(TemporaryDirectory(prefix=".", dir=folder)))
        drafts = {aside[each.path.parent] / each.path.name: each for each in placed}
        for draft, each in drafts.items():
            draft.write_text(text_of(each.template, draft.suffix), encoding="utf-8")
        with ExitStack() as move_back:
            for draft, each in drafts.items():
                if each.outcome == "replaced":
                    old = each.path.replace(draft.with_name(f"{draft.name}~"))
                    move_back.callback(old.replace, each.path)
                move_back.callback(draft.replace(each.path).unlink)
            move_back.pop_all()
        undo.pop_all()
