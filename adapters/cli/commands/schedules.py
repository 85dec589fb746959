"""`greenroom schedule`."""

from typing import Annotated

import typer
from typer import Argument, Option

from adapters.cli.commands.flags import Assignments, Channel, Json
from bot.errors import UserError

app = typer.Typer()
schedule = typer.Typer(help="Have meetings start by themselves.", no_args_is_help=True)
app.add_typer(schedule, name="schedule")

Name = Annotated[str, Argument(help="As 'greenroom schedule list' shows it.")]


@schedule.command()
def add(
    space: Annotated[str, Argument(help="The kind of meeting, such as expert-meeting.")],
    topic: Annotated[str, Argument(help="What it is about.")],
    cron: Annotated[
        str | None, Option(metavar="LINE", help="Such as '0 9 * * 1-5', or 'weekdays 9:00'.")
    ] = None,
    time_zone: Annotated[
        str, Option("--time-zone", "--tz", metavar="NAME", help="Such as Europe/Berlin.")
    ] = "UTC",
    on_change: Annotated[
        str | None, Option(metavar="VARIABLE", help="Start whenever this changes.")
    ] = None,
    when: Annotated[
        str | None, Option(metavar="CEL", help="But only if this holds: 'vars.spend > 100'.")
    ] = None,
    now: Annotated[bool, Option("--now", help="Start once, right now.")] = False,
    rounds: Annotated[int | None, Option(min=1, help="Run at most this many rounds.")] = None,
    until: Annotated[
        str | None, Option(metavar="CEL", help="End once this holds, such as 'vars.agreed'.")
    ] = None,
    assignments: Assignments = None,
    name: Annotated[str | None, Option(help="A name, for pausing or removing it.")] = None,
    channel: Channel = None,
    as_json: Json = False,
) -> None:
    """Hold a meeting with nobody present: at set times, when a variable changes, or now."""
    if sum(map(bool, (cron, on_change, now))) != 1:
        raise UserError("Give one of --cron, --on-change and --now, as in --cron 'weekdays 9:00'.")
    from adapters.cli.handlers import schedules

    start = {"cron": cron, "time_zone": time_zone, "on_change": on_change, "when": when, "now": now}
    fields = {"topic": topic, "rounds": rounds, "until": until, **start}
    schedules.add(
        space,
        channel=channel,
        name=name,
        assignments=assignments or [],
        fields=fields,
        as_json=as_json,
    )


@schedule.command("list")
def list_(channel: Channel = None, as_json: Json = False) -> None:
    """List a channel's schedules, with the next and the last run of each."""
    from adapters.cli.handlers import schedules

    schedules.list_all(channel, as_json)


@schedule.command()
def pause(name: Name, channel: Channel = None) -> None:
    """Pause a schedule, so that it starts no meetings."""
    from adapters.cli.handlers import schedules

    schedules.pause(name, channel)


@schedule.command()
def resume(name: Name, channel: Channel = None) -> None:
    """Resume a schedule. Runs that it missed while paused are skipped."""
    from adapters.cli.handlers import schedules

    schedules.resume(name, channel)


@schedule.command()
def remove(name: Name, channel: Channel = None) -> None:
    """Remove a schedule. A meeting that it has started goes on."""
    from adapters.cli.handlers import schedules

    schedules.remove(name, channel)
