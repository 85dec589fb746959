"""Puts templates in the project folder: all of them or, after an error, none."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from bot.errors import UserError
from bot.mesalogo.converting import Shelves
from bot.mesalogo.layout import text_of
from bot.mesalogo.names import stem_for
from bot.mesalogo.roles import Template
from bot.spaces.files import InvalidFileError, Source, read
from bot.spaces.template_index import files_in
from bot.text import normalize

Outcome = Literal["written", "unchanged", "kept", "replaced"]


@dataclass(frozen=True)
class SavedFile:
    path: Path
    template: Template
    outcome: Outcome


def save(project: Path, shelves: Shelves, overwrite: bool) -> list[SavedFile]:
    placed = [
        each
        for folder, templates in shelves.items()
        for each in _place(project / folder, templates, overwrite)
    ]
    try:
        _write([each for each in placed if each.outcome in ("written", "replaced")])
    except OSError as error:
        where = Path(error.filename2 or error.filename or project)
        raise UserError(
            f"{where} can't be written: {error.strerror}. Nothing was imported."
        ) from None
    return placed


def _place(folder: Path, templates: list[Template], overwrite: bool) -> Iterator[SavedFile]:
    """A template belongs in the file that its name already finds, whatever that is called."""
    there = {path: _data_in(path) for path in files_in(folder)}
    names = {
        path: normalize(str(Source(path, data)["name"].data or path.stem))
        for path, data in there.items()
    }
    coming = {normalize(template["name"]) for template in templates}
    homes = {normalize(path.stem): path for path, name in names.items() if name not in coming}
    homes |= {name: path for path, name in names.items()}
    stems = {normalize(path.stem) for path in there}
    for template in templates:
        if not (path := homes.get(normalize(template["name"]))):
            stems.add(normalize(stem := stem_for(template["name"], stems)))
            yield SavedFile(folder / f"{stem}.yaml", template, "written")
        elif there[path] == template:
            yield SavedFile(path, template, "unchanged")
        else:
            yield SavedFile(
                path, template, "replaced" if overwrite and not path.is_dir() else "kept"
            )


def _data_in(path: Path) -> Any:
    try:
        return read(path).data
    except InvalidFileError:
        return None


def _write(placed: list[SavedFile]) -> None:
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
