"""`greenroom space new`, `list`, `show`, `edit`, `history`, `revert`, `delete` and `export`."""

import secrets
from functools import partial
from pathlib import Path
from typing import Any

from adapters.cli.bootstrap import with_app
from adapters.json_lines import print_json
from adapters.terminal import space_review
from adapters.terminal.keyboard import terminal_caller
from adapters.terminal.render import tell
from bot.app import App, local_models, saved_spaces, space_generator
from bot.app.meetings import place_named
from bot.app.saved_spaces import ChangedMeanwhileError, Version
from bot.app.space_preview import preview
from bot.errors import UserError
from bot.meeting.values import Place
from bot.project import Project
from bot.spaces.raw_space import RawSpace, as_yaml, changes, name_of, without_private
from bot.text import normalize, printable, utc


def new(wish: str, file: Path | None, *, channel: str | None, model: str | None, yes: bool) -> None:
    """Drafts a space from a sentence or a file, and saves it if the person agrees."""
    project, place = Project(model=model), place_named(channel)
    if file:
        written = space_review.from_path(project, place, file)
    else:
        app, caller = App(project), terminal_caller(place)
        wish = space_generator.checked_wish(app, wish)
        local_models.start(app, project.endpoints.with_fallbacks("default"))
        written = with_app(app, partial(space_generator.write, caller=caller, wish=wish))
    _review_and_save(project, place, written, None, yes)


def edit(name: str, file: Path | None, *, channel: str | None, yes: bool) -> None:
    """Takes a space's next version from a file or the editor, and saves it if the person agrees."""
    project, place = Project(), place_named(channel)
    latest = _find(project, place, name, None)
    assert latest.written
    if file:
        written = space_review.from_path(project, place, file)
    else:
        written = space_review.from_editor(project, place, latest.written)
    if written == latest.written:
        return print("Nothing has changed.")
    _review_and_save(project, place, written, latest, yes)


def list_all(channel: str | None, as_json: bool) -> None:
    """Lists the spaces that are saved in a channel."""
    app, place = App(Project()), place_named(channel)
    found = with_app(app, partial(saved_spaces.listed, place=place), read_only=True)
    for each in found:
        why = saved_spaces.obstacle(app, place, each)
        if as_json:
            print_json({"type": "saved_space", **_row(each), "problem": why})
        else:
            print(printable(f"{_heading(each)}  {why}".strip()))
    if not (found or as_json):
        print("No space is saved here. See 'greenroom space new --help', or give --channel.")


def show(name: str, number: int | None, channel: str | None) -> None:
    """Prints a space's preview and its text, without private values."""
    project, place = Project(), place_named(channel)
    version = _find(project, place, name, number)
    assert version.written
    why = saved_spaces.obstacle(App(project), place, version)
    about = why or space_review.summary(preview(project, place, version.written))
    print(printable(f"{_heading(version)}\n{about}\n\n{as_yaml(without_private(version.written))}"))


def history(name: str, channel: str | None, as_json: bool) -> None:
    """Lists a space's versions, oldest first."""
    load = partial(saved_spaces.history, place=place_named(channel), name=name)
    found = with_app(App(Project()), load, read_only=True)
    for each, line in zip(found, saved_spaces.history_lines(found), strict=True):
        if as_json:
            print_json({"type": "space_version", **_row(each), "deleted": not each.written})
        else:
            print(printable(line))


def revert(name: str, number: int | None, channel: str | None) -> None:
    """Saves an earlier version again."""
    caller, once = terminal_caller(place_named(channel)), secrets.token_hex(8)
    work = partial(saved_spaces.revert, caller=caller, name=name, number=number, once=once)
    version = with_app(App(Project()), work)
    print(f"{version.name} is as in version {version.restores} again, as version {version.number}.")


def delete(name: str, channel: str | None) -> None:
    """Deletes a space, and prints what follows from that."""
    caller, once = terminal_caller(place_named(channel)), secrets.token_hex(8)
    work = partial(saved_spaces.delete, caller=caller, name=name, once=once)
    notes = with_app(App(Project()), work)
    print(printable(" ".join([f"Deleted {name}.", *notes, "'space revert' brings it back."])))


def export(name: str, number: int | None, channel: str | None, output: Path | None) -> None:
    """Writes a space as a file, or to standard output. It overwrites nothing."""
    place = place_named(channel)
    version = _find(Project(), place, name, number)
    text = saved_spaces.as_file(place, version, output.suffix if output else ".yaml")
    if not output:
        return print(text, end="")
    if output.exists():
        raise UserError(f"{output} already exists. Choose another name, or remove it.")
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(text, encoding="utf-8")
    print(f"Wrote {output}.")


def _review_and_save(
    project: Project, place: Place, written: RawSpace, began_at: Version | None, yes: bool
) -> None:
    """The person is told which version it would replace, so a newer one is never lost unseen."""
    caller, latest = terminal_caller(place), began_at
    while True:
        name = name_of(written)
        if not latest or normalize(latest.name) != normalize(name):
            load = partial(saved_spaces.versions, place=place, name=name)
            latest = next(reversed(with_app(App(project), load)), None)
        print(printable(f"{name}\n{space_review.summary(preview(project, place, written))}"))
        if latest and latest.written:
            changed = ", ".join(changes(latest.written, written)) or "nothing"
            print(printable(f"It would replace {_heading(latest)}. Changed: {changed}"))
        if (choice := "save" if yes else space_review.ask()) == "edit":
            written = space_review.from_editor(project, place, written)
            continue
        if choice != "save":
            raise UserError("Nothing was saved. To save it, answer s or give --yes.")
        base, once = latest.number if latest else 0, secrets.token_hex(8)
        save = partial(saved_spaces.save, caller=caller, written=written, base=base, once=once)
        try:
            return print(f"Saved {name}, version {with_app(App(project), save).number}.")
        except ChangedMeanwhileError as conflict:
            if yes:
                raise
            tell(str(conflict))
            latest = conflict.latest


def _find(project: Project, place: Place, name: str, number: int | None) -> Version:
    load = partial(saved_spaces.find, place=place, name=name, number=number)
    return with_app(App(project), load, read_only=True)


def _heading(version: Version) -> str:
    return f"{version.name}, version {version.number} by {version.by.name}, {utc(version.time)}"


def _row(version: Version) -> dict[str, Any]:
    by, drafter = version.by, version.drafted_by or version.by
    row = {"name": version.name, "version": version.number, "time": version.time}
    return row | {"by": by.name, "by_id": by.id, "drafted_by": drafter.name}
