"""`greenroom import`."""

from collections import Counter
from pathlib import Path

from bot.errors import UserError
from bot.mesalogo_import.converting import convert
from bot.mesalogo_import.saving import SavedFile, save
from bot.mesalogo_import.seeds import read_seeds
from bot.project import Project
from bot.spaces.template_index import BUILT_IN, files_in
from bot.text import named, printable

LINE_BYTES = 100


def import_from(path: Path, overwrite: bool) -> int:
    """Converts and saves seed files, reports on them, and returns the exit status."""
    project = Project()
    folders, notes = convert(read_seeds(path))
    placed = save(project.folder, folders, overwrite)
    _report("Without a counterpart in Greenroom", notes.unused)
    _report("Left out", notes.left_out)
    _report("Guessed", notes.guessed)
    if not placed:
        raise UserError(f"{path} holds no space, role or rule that can be imported.")
    _report("Files", _notable_files(placed, project.folder))
    for folder in reversed(folders):
        outcomes = Counter(each.outcome for each in placed if each.path.parent.name == folder)
        if outcomes:
            print(f"{folder}/: {', '.join(f'{n} {outcome}' for outcome, n in outcomes.items())}")
    spaces = [space["name"] for space in folders["spaces"]]
    problems = project.check(spaces) if spaces else []
    for problem in problems:
        print(printable(str(problem)))
    if any(problem.severity == "error" for problem in problems):
        return 2
    if spaces:
        print(f"\nReady for 'greenroom run SPACE TOPIC': {', '.join(spaces)}")
    return 0


def _notable_files(placed: list[SavedFile], project: Path) -> dict[str, list[str]]:
    kept = [each for each in placed if each.outcome == "kept"]
    groups = {
        "Kept, though the data differs. To replace them, add --overwrite": kept,
        "Replaced": [each for each in placed if each.outcome == "replaced"],
        "Used from now on in place of a built-in one": list(filter(_hides_a_built_in, placed)),
    }
    return {
        title: [str(each.path.relative_to(project)) for each in group]
        for title, group in groups.items()
        if group
    }


def _hides_a_built_in(placed: SavedFile) -> bool:
    built_in = files_in(BUILT_IN / placed.path.parent.name)
    return placed.outcome == "written" and bool(named(placed.path.stem, built_in, lambda p: p.stem))


def _report(heading: str, groups: dict[str, list[str]]) -> None:
    if not groups:
        return
    print(heading)
    for title, things in groups.items():
        lines = [""]
        for thing, times in Counter(things).items():
            entry = " ".join(thing.split()) + (f" (×{times}), " if times > 1 else ", ")
            if lines[-1] and len((lines[-1] + entry).encode()) > LINE_BYTES:
                lines.append("")
            lines[-1] += entry
        listed = "\n".join(f"    {line.rstrip()}" for line in lines).removesuffix(",")
        print(printable(f"  {title}:\n{listed}"))
    print()
