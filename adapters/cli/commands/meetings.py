"""Commands that hold or steer a meeting."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from adapters.cli.commands.flags import Assignments, Conversation, Json, Model
from bot.errors import UserError

app = typer.Typer()


@app.command()
def run(
    space: Annotated[str, Argument(help="The kind of meeting, such as expert-meeting.")],
    topic: Annotated[str | None, Argument(help="What it is about.")] = None,
    assignments: Assignments = None,
    roles: Annotated[
        list[str] | None,
        Option("--role", metavar="NAME", help="Include only these roles. Repeats."),
    ] = None,
    rounds: Annotated[
        int | None, Option(min=1, max=10_000, help="Run at most this many rounds.")
    ] = None,
    until: Annotated[
        str | None, Option(metavar="CEL", help="End once this holds, such as 'vars.agreed'.")
    ] = None,
    attach: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Show this file or image to the agents. Repeats."),
    ] = None,
    topics: Annotated[
        Path | None, Option(metavar="FILE", help="Hold a meeting for each line of this file.")
    ] = None,
    jobs: Annotated[int, Option(min=1, max=100, help="How many of those at once.")] = 4,
    model: Model = None,
    as_json: Json = False,
) -> None:
    """Hold one meeting in the terminal, or one for each topic in a file."""
    if (topic is None) == (topics is None):
        raise UserError("Give either a TOPIC or '--topics FILE'.")
    from adapters.cli.handlers import batch, run

    planner = run.Planner(
        space,
        assignments=assignments or [],
        cast=roles or [],
        model=model,
        rounds=rounds,
        until=until,
        attach=attach or [],
    )
    if topics:
        raise typer.Exit(batch.run(planner, topics, jobs, as_json))
    raise typer.Exit(run.run(planner, topic or "", as_json))


@app.command()
def fork(
    conversation: Conversation,
    at: Annotated[int, Option(metavar="TURN", help="Keep the turns up to and including this one.")],
    hint: Annotated[str, Option(help="Something for the next speaker to read.")] = "",
    assignments: Assignments = None,
    model: Model = None,
    as_json: Json = False,
) -> None:
    """Continue from any turn, as a new conversation in the terminal."""
    from adapters.cli.handlers import run

    status = run.fork(
        conversation, at=at, hint=hint, assignments=assignments or [], model=model, as_json=as_json
    )
    raise typer.Exit(status)


@app.command()
def resume(
    conversation: Annotated[
        str | None, Argument(help="Left out: the terminal's latest unfinished meeting.")
    ] = None,
    model: Model = None,
    as_json: Json = False,
) -> None:
    """Resume a meeting that was interrupted or paused, or that failed."""
    from adapters.cli.handlers import run

    raise typer.Exit(run.resume(conversation, model, as_json))


@app.command()
def pause(conversation: Conversation) -> None:
    """Pause a meeting, wherever it runs, after the turn being written."""
    from adapters.cli.handlers import conversations

    conversations.pause(conversation)


@app.command()
def stop(conversation: Conversation) -> None:
    """Stop a meeting at once, wherever it runs."""
    from adapters.cli.handlers import conversations

    conversations.stop(conversation)
