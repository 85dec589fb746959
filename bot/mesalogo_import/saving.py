"""Puts templates in the project folder: all of them or, after an error, none."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from bot.errors import UserError
from bot.mesalogo_import.converting import TemplatesByFolder
from bot.mesalogo_import.names import stem_for
from bot.mesalogo_import.roles import Template
from bot.spaces.files import InvalidFileError, Source, read
from bot.spaces.serialization import text_of
from bot.spaces.template_index import files_in
from bot.text import normalize

Outcome = Literal["written", "unchanged", "kept", "replaced"]


@dataclass(frozen=True)
class SavedFile:
    """A template, its file, and what the import did with that file."""

    path: Path
    template: Template
    outcome: Outcome


def save(project: Path, by_folder: TemplatesByFolder, overwrite: bool) -> list[SavedFile]:
    """Write the templates. An existing file that differs is replaced only with `overwrite`."""
    placed = [
        each
        for folder, templates in by_folder.items()
        for each in _place(project / folder, templates, overwrite)
    ]
    try:
        _write([each for each in placed if each.outcome in ("written", "replaced")])
    except OSError as error:
        where = Path(error.filename2 or error.filename or project)
        message = f"{where} can't be written: {error.strerror}. Nothing was imported."
        raise UserError(message) from None
    return placed


def _place(folder: Path, templates: list[Template], overwrite: bool) -> Iterator[SavedFile]:
    """Choose each template's file: the one that its name already finds, or else a new one."""
    existing = {path: _data_in(path) for path in files_in(folder)}
    names = {
        path: normalize(str(Source(path, data)["name"].data or path.stem))
        for path, data in existing.items()
    }
    coming = {normalize(template["name"]) for template in templates}
    paths = {normalize(path.stem): path for path, name in names.items() if name not in coming}
    paths |= {name: path for path, name in names.items()}
    stems = {normalize(path.stem) for path in existing}
    for template in templates:
        if not (path := paths.get(normalize(template["name"]))):
            stems.add(normalize(stem := stem_for(template["name"], stems)))
            yield SavedFile(folder / f"{stem}.yaml", template, "written")
        elif existing[path] == template:
            yield SavedFile(path, template, "unchanged")
        else:
            replace = overwrite and not path.is_dir()
            yield SavedFile(path, template, "replaced" if replace else "kept")


def _data_in(path: Path) -> Any:
    try:
        return read(path).data
    except InvalidFileError:
        return None


def _write(placed: list[SavedFile]) -> None:
    """Write all files to temporary folders, then move them into place. Undo it all on an error."""
    with ExitStack() as undo, ExitStack() as cleanup:
        staging = {}
        for folder in dict.fromkeys(each.path.parent for each in placed):
            if not folder.is_dir():
                folder.mkdir()
                undo.callback(folder.rmdir)
            staging[folder] = Path(
                cleanup.enter_context(TemporaryDirectory(prefix=".", dir=folder))
            )
        drafts = {staging[each.path.parent] / each.path.name: each for each in placed}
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
