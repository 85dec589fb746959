"""Finds templates by name: in the project folder first, then among the built-in ones."""

from contextlib import suppress
from pathlib import Path

from bot.errors import UserError
from bot.spaces.files import SUFFIXES, InvalidFileError, Source, read
from bot.text import normalize, suggest

BUILT_IN = Path(__file__).parent / "built_in"


def files_in(folder: Path) -> list[Path]:
    """List a folder's YAML and JSON files, without hidden files and editors' temporary files."""
    return sorted(
        path
        for path in folder.glob("*")
        if path.suffix.lower() in SUFFIXES and not path.name.startswith((".", "~"))
    )


def stamp(paths: list[Path]) -> object:
    """Return a value that changes whenever one of the files changes."""
    stamps = []
    for path in paths:
        with suppress(FileNotFoundError):
            stamps.append((path, (stat := path.stat()).st_mtime_ns, stat.st_size))
    return stamps


class TemplateIndex:
    """Finds the templates of one kind, by their `name` or by their file's name."""

    def __init__(self, project: Path, folder: str, noun: str) -> None:
        self._noun = noun
        self._layers = [
            {path: _name_in(path) for path in files_in(root / folder)}
            for root in (project, BUILT_IN)
        ]

    @property
    def own_files(self) -> list[Path]:
        return list(self._layers[0])

    @property
    def names(self) -> list[str]:
        """The names of the project's templates, then of the built-in ones that they don't hide."""
        own, built_in = (list(layer.values()) for layer in self._layers)
        return list(dict.fromkeys(own + [name for name in built_in if not self._own(name)]))

    def has(self, name: str) -> bool:
        """Check whether a project template or a built-in one has this name."""
        return any(_matches(layer, name) for layer in self._layers)

    def find(self, name: str) -> Source:
        """Read the template with this name. Raise `UserError` unless there is exactly one."""
        match self._own(name) or _matches(self._layers[1], name):
            case [path]:
                return read(path)
            case [first, second, *_]:
                message = f"{first.name} also holds a {self._noun} '{name}'. Rename one."
                raise InvalidFileError([read(second)["name"].problem(message)])
        raise UserError(f"There is no {self._noun} '{name}'. {suggest(name, self.names)}")

    def _own(self, name: str) -> list[Path]:
        return _matches(self._layers[0], name)


def _matches(layer: dict[Path, str], name: str) -> list[Path]:
    by_name = [path for path, own in layer.items() if normalize(own) == normalize(name)]
    return by_name or [path for path in layer if normalize(path.stem) == normalize(name)]


def _name_in(path: Path) -> str:
    """Read a template's name. A broken file gets its file name, so that its error can be shown."""
    try:
        return str(read(path)["name"].data or path.stem)
    except InvalidFileError:
        return path.stem
