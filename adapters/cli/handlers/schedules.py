"""`greenroom schedule add`, `list`, `pause`, `resume` and `remove`."""

import secrets
import sys
from collections.abc import Awaitable, Callable, Mapping
from functools import partial

from adapters.cli.bootstrap import project_with_space, with_any_config, with_app
from adapters.json_lines import print_json
from adapters.terminal.keyboard import terminal_caller
from bot.app import App, Caller, schedules
from bot.app.meetings import place_named
from bot.app.schedules import ScheduleSummary
from bot.meeting.values import TERMINAL
from bot.text import printable, shorten


def add(
    space: str,
    *,
    channel: str | None,
    name: str | None,
    assignments: list[str],
    fields: Mapping[str, object],
    as_json: bool,
) -> None:
    """Stores a new schedule, and prints it."""
    place, once = place_named(channel), secrets.token_hex(8)
    project = project_with_space(space, place)
    entry = schedules.entry_for(project, place, space, assignments=assignments, fields=fields)
    caller = terminal_caller(place)
    adding = partial(schedules.add, caller=caller, entry=entry, name=name, once=once)
    _show(with_app(App(project), adding), as_json)
    needed = "'greenroom serve'" if place.in_chat else "'greenroom worker' or 'serve'"
    print(f"Its meetings are held while {needed} runs.", file=sys.stderr)


def list_all(channel: str | None, as_json: bool) -> None:
    """Lists a channel's schedules, and names the other channels that have some."""
    place = place_named(channel)

    async def work(app: App) -> None:
        for each in (rows := await schedules.listed(app, place)):
            _show(each, as_json)
        if not (rows or as_json):
            print("There are no schedules here. See 'greenroom schedule add --help'.")
        if not (channel or as_json) and (others := await schedules.channels(app) - {TERMINAL}):
            print(f"With --channel, there are more in: {', '.join(sorted(others))}")

    with_any_config(work, read_only=False)


def pause(name: str, channel: str | None) -> None:
    """Stops a schedule from starting meetings."""
    _change(schedules.pause, name, channel)
    print(f"Paused {name}. A meeting that it has started goes on.")


def resume(name: str, channel: str | None) -> None:
    """Lets a paused schedule start meetings again."""
    _change(schedules.resume, name, channel)
    print(f"Resumed {name}.")


def remove(name: str, channel: str | None) -> None:
    """Deletes a schedule."""
    _change(schedules.remove, name, channel)
    print(f"Removed {name}. A meeting that it has started goes on.")


def _change(
    change: Callable[[App, Caller, str], Awaitable[None]], name: str, channel: str | None
) -> None:
    caller = terminal_caller(place_named(channel))
    with_any_config(lambda app: change(app, caller, name), read_only=False)


def _show(row: ScheduleSummary, as_json: bool) -> None:
    schedule, entry, run = row.schedule, row.schedule.entry, row.run
    if as_json:
        last = run and {"conversation": run.id, "time": run.entries[0].time, "status": row.outcome}
        return print_json(
            {
                "type": "schedule",
                "name": schedule.name,
                **entry.model_dump(exclude={"variables", "until"}),
                "until": row.until,
                "variables": list(entry.variables),
                "by": row.maker,
                "paused": bool(schedule.paused_by),
                "next": row.next_time,
                "last": last,
            }
        )
    lines = (
        f"{schedule.name}  {entry.space}: {shorten(entry.topic, 80)}",
        f"  {row.terms} · from {row.maker}",
        f"  Next: {row.next}",
        f"  Last: {row.last}",
    )
    print(*map(printable, lines), sep="\n")
