"""`greenroom knowledge add`, `list`, `search`, `remove` and `index`."""

import asyncio
import os
import sys
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from adapters.cli.bootstrap import with_app
from adapters.json_lines import json_line, print_json
from adapters.terminal.keyboard import terminal_caller
from bot.app import App
from bot.app.knowledge import DOCUMENT_SUFFIXES, MOST_BYTES, Knowledge, check_name, citable
from bot.errors import UserError
from bot.project import Project
from bot.text import counted, normalize, printable

T = TypeVar("T")

HIDDEN = (".", "~$", "node_modules", "__pycache__")  # "~$" is Office's mark on an open file


def add(base: str, paths: list[Path]) -> int:
    """Adds and indexes files, skipping any that can't be read. Returns the exit status."""
    base, files = check_name(base), _files(paths)

    async def work(knowledge: Knowledge) -> int:
        failures = 0
        with _bar() as bar:
            for name, path in bar.track(files.items(), description="Reading"):
                try:
                    change = await knowledge.add(base, name, await asyncio.to_thread(_read, path))
                    print(printable(f"{name}: {change}"))
                except UserError as error:
                    print(printable(str(error)), file=sys.stderr)
                    failures += 1
        if failures < len(files):
            await _index(knowledge, base)
            if hint := knowledge.hint(base):
                print(printable(hint), file=sys.stderr)
        return 2 if failures else 0

    return _with_bases(work)


def index(base: str) -> None:
    """Brings a base's index up to date."""

    async def work(knowledge: Knowledge) -> None:
        await knowledge.documents(base, required=True)
        if not await _index(knowledge, base):
            print("Its index is up to date.")

    _with_bases(work)


def list_bases(as_json: bool) -> None:
    """Lists the bases."""
    bases = _with_bases(Knowledge.bases)
    if not (bases or as_json):
        print("There is no knowledge base yet. Try: greenroom knowledge add handbook docs/")
    for base in bases:
        line = f"{base.name} · {base.type} · {counted(base.documents, 'document')}"
        print(json_line(base._asdict()) if as_json else printable(line))


def list_documents(base: str, as_json: bool) -> None:
    """Lists a base's documents."""
    for each in _with_bases(lambda knowledge: knowledge.documents(base, required=True)):
        line = f"{each.name} · {each.summary}"
        print(json_line(each._asdict()) if as_json else printable(line))


def search(base: str, query: str, as_json: bool) -> None:
    """Prints the passages that match a query."""
    found, warnings = _with_bases(lambda knowledge: knowledge.search(base, query))
    for warning in warnings:
        print(printable(warning), file=sys.stderr)
    if as_json:
        for passage in found:
            where = {"citation": passage.citation, "location": passage.location}
            print_json(asdict(passage) | where)
    else:
        shown = "\n\n".join(f"{passage.citation}\n{passage.text}" for passage in found)
        print(printable(shown) or "No passage matches.")


def remove(base: str, documents: list[str], everything: bool) -> None:
    """Removes the named documents from a base, or all of them."""
    if bool(documents) == everything:
        raise UserError("Either name the documents to remove, or give --all.")

    async def work(knowledge: Knowledge) -> None:
        held = await knowledge.documents(base, required=True)
        for name in documents or [each.name for each in held]:
            await knowledge.remove(base, name)
            print(printable(f"{name}: removed"))

    _with_bases(work)


async def _index(knowledge: Knowledge, base: str) -> bool:
    try:
        with _bar() as bar:
            task = bar.add_task("Indexing", total=None)
            return await knowledge.index(
                base, lambda done, total: bar.update(task, completed=done, total=total)
            )
    except UserError as error:
        raise UserError(
            f"The documents are stored, but not all are indexed. {error}\n"
            f"To go on, run 'greenroom knowledge index {base}'."
        ) from None
    finally:
        if knowledge.tokens:
            print(f"Indexing took {knowledge.tokens:,} tokens.")


def _with_bases(work: Callable[[Knowledge], Awaitable[T]]) -> T:
    return with_app(App(Project()), lambda app: work(Knowledge(app, terminal_caller())))


def _bar() -> Progress:
    console = Console(stderr=True)
    return Progress(
        *("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()),
        console=console,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        disable=not console.is_terminal,
    )


def _files(paths: list[Path]) -> dict[str, Path]:
    """The files by document name. In a folder, the name is the path from that folder."""
    files: dict[str, tuple[str, Path]] = {}
    for given in paths:
        if not os.path.exists(given):  # noqa: PTH110  # pathlib's raises in a closed folder
            raise UserError(f"There is no file or folder '{given}'.")
        for path in _documents_in(given) if given.is_dir() else [given]:
            name = citable(path.name if path == given else path.relative_to(given).as_posix())
            _, other = files.setdefault(normalize(name), (name, path))
            if other.resolve() != path.resolve():
                raise UserError(
                    f"Both {other} and {path} would be called '{name}'. Rename one, or add a "
                    "folder that holds both."
                )
    if not files:
        raise UserError("There are no documents there. To add another kind of file, name it.")
    return dict(files.values())


def _documents_in(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise UserError(f"Can't read '{error.filename}': {error.strerror}.")

    others = 0
    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith(HIDDEN))
        for path in (Path(parent, name) for name in sorted(files) if not name.startswith(HIDDEN)):
            if path.suffix[1:].lower() in DOCUMENT_SUFFIXES and not path.is_symlink():
                yield path
            else:
                others += 1
    if others:
        print(
            f"Left out {counted(others, 'file')} in {folder}: links, or neither documents nor "
            "source code. To add one, give its name.",
            file=sys.stderr,
        )


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MOST_BYTES + 1)
    except OSError as error:
        raise UserError(f"Can't read '{path}': {error.strerror}.") from None
