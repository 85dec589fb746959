"""`greenroom list`, `show`, `pause` and `stop`."""

import sys
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Column, Table

from adapters.cli.bootstrap import with_any_config
from adapters.json_lines import print_json
from adapters.terminal import render
from adapters.terminal.keyboard import current_user
from adapters.terminal.render import plain
from adapters.terminal.views import spent
from bot.app import App, Log, conversations, meetings, task_data
from bot.app.conversations import Task
from bot.meeting import commands as c
from bot.meeting.messages import status
from bot.meeting.tools.arguments import exact_arguments
from bot.spaces.variables import show_value
from bot.text import printable, shorten

LATEST = 10

Record = dict[str, Any]


def list_all(everything: bool, as_json: bool) -> None:
    """Prints each task with its latest conversations, or with all of them."""

    async def work(app: App) -> None:
        tasks = [task for task in await conversations.tasks(app) if not task.is_a_clone]
        if not (tasks or as_json):
            print("No meeting has been held yet. Try: greenroom run expert-meeting TOPIC")
        for task in tasks:
            await _show_task(app, task, None if everything else LATEST, as_json)

    with_any_config(work)


def show(name: str, as_json: bool) -> None:
    """Prints the task or the conversation with this id."""

    async def work(app: App) -> None:
        for task in await conversations.tasks(app):
            if task.id == name:
                return await _show_task(app, task, None, as_json)
        return await _show_conversation(app, await conversations.find(app, name), as_json)

    with_any_config(work)


def pause(name: str) -> None:
    """Pauses a meeting, and prints its status."""
    _command(name, c.Pause(current_user()))


def stop(name: str) -> None:
    """Stops a meeting, and prints its status."""
    _command(name, c.Stop(current_user()))


async def save_files(app: App, log: Log) -> None:
    """Writes a meeting's pictures and files to the data folder, and says where they are."""
    made: dict[str, bytes] = {}  # of several with one name, the last
    for end in (execution.end for execution in log.state.executions if execution.end):
        if end.file and (content := await conversations.file(app, log, end.file)):
            _save("Picture", app.project.data_folder / "pictures" / log.id / end.file, content)
        for name in end.files:
            made[conversations.own_name(name)] = await conversations.file(app, log, name)
    made |= {name: text.encode() for name, text in log.state.files.texts().items()}
    for name, content in made.items():
        if content:
            _save("File", app.project.data_folder / "files" / log.id / name, content)


def _save(kind: str, path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    print(f"{kind}: {path}", file=sys.stderr)


def _command(name: str, command: meetings.PersonCommand) -> None:
    async def work(app: App) -> None:
        log = await conversations.find(app, name)
        await meetings.send(app, log, command)
        print(f"{log.id}: {printable(status(log.state))}")

    with_any_config(work, read_only=False)


async def _show_task(app: App, task: Task, latest: int | None, as_json: bool) -> None:
    logs, earlier = await conversations.logs_of(app, task, latest)
    summaries = [await _summary(app, log) for log in logs]
    agents = {agent.name: _busiest(agent.name, summaries) for agent in task.agents}
    values = await task_data.shared(app, task)
    if as_json:
        about = {"task": task.id, "channel": task.channel, "space": task.space.name}
        held = {"default_conversation": task.default_conversation, "conversations": summaries}
        return print_json({"type": "task", **about, "agents": agents, "variables": values, **held})
    ids = Column("Conversation", no_wrap=True)
    table = Table(ids, "Started", "Status", "Topic", box=None, pad_edge=False)
    for each in summaries:
        topic = shorten(each["topic"], 60)
        cells = each["conversation"], _when(each["time"]), each["status"], topic
        table.add_row(*map(plain, cells))
    console = Console(highlight=False)
    console.print(plain(f"{task.space.name} in {task.channel} · task {task.id}", "bold"))
    console.print(plain(_pairs("Agents", agents)))
    if values:
        console.print(plain(_pairs("Variables", values)))
    console.print(table)
    return console.print(f"… and {earlier} earlier; see --all\n" if earlier else "")


async def _show_conversation(app: App, log: Log, as_json: bool) -> None:
    whole, state = await conversations.in_full(app, log), log.state
    if as_json:
        return print_json({"type": whole.type} | asdict(whole))
    console = Console(highlight=False)
    heading = f"{state.space.name} in {state.place.channel_id} · conversation {log.id}"
    console.print(plain(heading, "bold"))
    console.print(plain(f"{_when(whole.time)} · {whole.status} · {spent(state)}"))
    console.print(plain(_pairs("Agents", whole.agents)))
    console.print(plain(f"People: {', '.join(whole.people)}"))
    if state.variables.shared:
        console.print(plain(_pairs("Variables", state.variables.shared)))
    console.rule(style="dim")
    for said in whole.messages:
        console.print(render.message(state, said, in_detail=True))
    await save_files(app, log)
    for execution in state.unfinished:
        began = "has begun; if no process is at work, its outcome is unknown"
        heading = f"{execution.call.tool} {began if execution.began else 'waits'}"
        console.print(plain(f"{heading}:\n{exact_arguments(execution.public)}", "yellow"))
    return None


async def _summary(app: App, log: Log) -> Record:
    if not log.length:
        return {"conversation": log.id, "time": None, "status": "empty", "topic": "", "agents": {}}
    return asdict(await conversations.summary(app, log))


def _busiest(agent: str, summaries: list[Record]) -> str:
    doing = (each["agents"].get(agent, "done") for each in reversed(summaries))
    return next((each for each in doing if each not in ("done", "interrupted")), "idle")


def _pairs(label: str, values: Record) -> str:
    return f"{label}: " + ", ".join(f"{name} ({show_value(each)})" for name, each in values.items())


def _when(time: float | None) -> str:
    return datetime.fromtimestamp(time).astimezone().strftime("%Y-%m-%d %H:%M") if time else ""
