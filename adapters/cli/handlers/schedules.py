"""`greenroom schedule add`, `list`, `pause`, `resume` and `remove`."""

import secrets
import sys
from collections.abc import Mapping

from adapters.cli.process import with_store
from adapters.terminal.keyboard import current_user
from adapters.terminal.render import printable
from adapters.terminal.views import print_json
from bot.meeting_setup import place_named
from bot.project import Project
from bot.schedules import managing
from bot.schedules.listing import ScheduleSummary
from bot.schedules.stored import every_schedule
from bot.storage.store import Store
from bot.text import shorten


def add(
    space: str,
    channel: str | None,
    name: str | None,
    assignments: list[str],
    fields: Mapping[str, object],
    as_json: bool,
) -> None:
    project, place, once = Project(), place_named(channel), secrets.token_hex(8)
    entry = managing.entry_for(project, place, space, assignments, **fields)

    async def work(store: Store) -> None:
        schedule = await managing.add(project, store, entry, current_user(), name, once)
        _show(await ScheduleSummary.of(store, schedule), as_json)

    with_store(project, work)
    needed = "'greenroom serve'" if place.in_chat else "'greenroom worker' or 'serve'"
    print(f"Its meetings are held while {needed} runs.", file=sys.stderr)


def list_all(channel: str | None, as_json: bool) -> None:
    project, here = _where(channel)

    async def work(store: Store) -> None:
        schedules = await managing.listed(project, store, here)
        for each in schedules:
            _show(await ScheduleSummary.of(store, each), as_json)
        if not (schedules or as_json):
            print("There are no schedules here. See 'greenroom schedule add --help'.")
        entries = [each.entry for each in await every_schedule(store)]
        others = {each.channel for each in (*entries, *project.config.schedules.values())} - {here}
        if others and not (channel or as_json):
            print(f"With --channel, there are more in: {', '.join(sorted(others))}")

    with_store(project, work)


def pause(name: str, channel: str | None) -> None:
    project, here = _where(channel)
    by = current_user()
    with_store(project, lambda store: managing.pause(project, store, here, name, by))
    print(f"Paused {name}. A meeting that it has started goes on.")


def resume(name: str, channel: str | None) -> None:
    project, here = _where(channel)
    with_store(project, lambda store: managing.resume(project, store, here, name))
    print(f"Resumed {name}.")


def remove(name: str, channel: str | None) -> None:
    project, here = _where(channel)
    with_store(project, lambda store: managing.remove(project, store, here, name))
    print(f"Removed {name}. A meeting that it has started goes on.")


def _where(channel: str | None) -> tuple[Project, str]:
    """A broken config is no reason not to pause a schedule."""
    project = Project()
    project.tolerate_config()
    return project, place_named(channel).channel_id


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
