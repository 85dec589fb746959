"""`greenroom list`, `show`, `pause` and `stop`."""

import sys
from collections.abc import AsyncIterator
from dataclasses import asdict
from datetime import datetime
from typing import Any

from rich.console import Console
from rich.table import Column, Table

from adapters.chat.render.write_cards import exact_arguments
from adapters.cli.process import with_records
from adapters.terminal import render
from adapters.terminal.keyboard import current_user
from adapters.terminal.render import plain
from adapters.terminal.views import print_json, spent
from bot.errors import UserError
from bot.meeting import commands as c
from bot.meeting.messages import agent_status, status
from bot.project import Project
from bot.spaces.variables import show_value
from bot.storage import files, keys, variables
from bot.storage.log import STEPS, Log, queues_for
from bot.storage.store import Store
from bot.storage.tasks import Task
from bot.text import shorten
from bot.transcripts import transcript

LATEST = 10

Record = dict[str, Any]


def list_all(everything: bool, as_json: bool) -> None:
    async def work(store: Store) -> None:
        tasks = [task for task in await store.tasks() if not task.is_a_clone]
        if not (tasks or as_json):
            print("No meeting has been held yet. Try: greenroom run expert-meeting TOPIC")
        for task in tasks:
            await _show_task(store, task, None if everything else LATEST, as_json)

    with_records(work)


def show(name: str, as_json: bool) -> None:
    async def work(store: Store) -> None:
        for task in await store.tasks():
            if task.id == name:
                return await _show_task(store, task, None, as_json)
        return await _show_conversation(Project(), store, await conversation(store, name), as_json)

    with_records(work)


def pause(name: str) -> None:
    _command(name, c.Pause(current_user()))


def stop(name: str) -> None:
    _command(name, c.Stop(current_user()))


async def every_conversation(store: Store) -> list[str]:
    return [each for task in await store.tasks() for each in await store.conversations(task)]


async def every_log(store: Store, channel: str | None = None) -> AsyncIterator[Log]:
    """But for experiments' runs, which `greenroom experiments` lists."""
    for task in await store.tasks():
        if channel in (None, task.channel) and not task.is_a_clone:
            for each in await store.conversations(task):
                if (log := await store.log(each)).length:
                    yield log


async def chosen(store: Store, names: list[str]) -> list[Log]:
    """Those named or, with no names, all of them, oldest first."""
    if names:
        return [await conversation(store, name) for name in names]
    return sorted([log async for log in every_log(store)], key=lambda log: log.entries[0].time)


async def conversation(store: Store, name: str) -> Log:
    found = [each for each in await every_conversation(store) if each.startswith(name.strip())]
    if len(found) != 1:
        which = "Several conversations start" if found else "No conversation starts"
        raise UserError(f"{which} with '{name}'. See 'greenroom list'.")
    log = await store.log(found[0])
    if not log.length:
        raise UserError("No meeting has been held in this conversation yet.")
    return log


async def save_pictures(project: Project, store: Store, log: Log) -> None:
    """A terminal can't show them, so they become files."""
    for name in (
        execution.end.file for execution in log.state.uses if execution.end and execution.end.file
    ):
        if content := await files.load(store, log.id, name):
            path = project.data_folder / "pictures" / log.id / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            print(f"Picture: {path}", file=sys.stderr)


def _command(name: str, command: c.Command) -> None:
    async def work(store: Store) -> None:
        log = await conversation(store, name)
        await log.submit(command)
        print(f"{log.id}: {render.printable(status(log.state))}")

    with_records(work, read_only=False)


async def _show_task(store: Store, task: Task, latest: int | None, as_json: bool) -> None:
    held = await store.conversations(task)
    summaries = [await _summary(store, await store.log(each)) for each in held[-(latest or 0) :]]
    agents = {agent.name: _busiest(agent.name, summaries) for agent in task.agents}
    values = await variables.shared(store, task)
    if as_json:
        return print_json(
            {
                "type": "task",
                "task": task.id,
                "channel": task.channel,
                "space": task.space.name,
                "agents": agents,
                "variables": values,
                "default_conversation": task.default_conversation,
                "conversations": summaries,
            }
        )
    ids = Column("Conversation", no_wrap=True)
    table = Table(ids, "Started", "Status", "Topic", box=None, pad_edge=False)
    for each in summaries:
        cells = (
            each["conversation"],
            _when(each["time"]),
            each["status"],
            shorten(each["topic"], 60),
        )
        table.add_row(*map(plain, cells))
    console = Console(highlight=False)
    console.print(plain(f"{task.space.name} in {task.channel} · task {task.id}", "bold"))
    console.print(plain(_pairs("Agents", agents)))
    if values:
        console.print(plain(_pairs("Variables", values)))
    console.print(table)
    earlier = len(held) - len(summaries)
    return console.print(f"… and {earlier} earlier; see --all\n" if earlier else "")


async def _show_conversation(project: Project, store: Store, log: Log, as_json: bool) -> None:
    summary, messages, state = await _summary(store, log), transcript(log), log.state
    if as_json:
        return print_json(
            {"type": "conversation", **summary, "messages": list(map(asdict, messages))}
        )
    console = Console(highlight=False)
    heading = f"{state.space.name} in {state.place.channel_id} · conversation {log.id}"
    console.print(plain(heading, "bold"))
    console.print(plain(f"{_when(summary['time'])} · {summary['status']} · {spent(state)}"))
    console.print(plain(_pairs("Agents", summary["agents"])))
    console.print(plain(f"People: {', '.join(summary['people'])}"))
    if state.variables:
        console.print(plain(_pairs("Variables", state.variables)))
    console.rule(style="dim")
    for said in messages:
        console.print(render.message(state, said))
    await save_pictures(project, store, log)
    for execution in state.unfinished:
        waits = (
            "has begun; if no process is at work, its outcome is unknown"
            if execution.began
            else "waits"
        )
        console.print(
            plain(f"{execution.call.tool} {waits}:\n{exact_arguments(execution.public)}", "yellow")
        )
    return None


async def _summary(store: Store, log: Log) -> Record:
    if not log.length:
        return {"conversation": log.id, "time": None, "status": "empty", "topic": "", "agents": {}}
    state = log.state
    attended = await store.redis.exists(keys.lease(STEPS, log.id))
    alive = attended or state.ending or queues_for(state.start)
    orphaned = not attended and any(execution.began for execution in state.unfinished)
    unknown = ", and a write's outcome is unknown" if orphaned else ""
    people = (said.sender for said in transcript(log) if said.origin == "person")
    return {
        "conversation": log.id,
        "time": log.entries[0].time,
        "status": (status(state) if alive else "interrupted") + unknown,
        "topic": state.start.topic,
        "agents": {n: agent_status(state, n) if alive else "interrupted" for n in state.space.cast},
        "people": list(dict.fromkeys(people)),
        "variables": state.variables,
        "tokens": state.spend.tokens,
        "cost": state.spend.cost / 1e6,
    }


def _busiest(agent: str, summaries: list[Record]) -> str:
    doing = (each["agents"].get(agent, "done") for each in reversed(summaries))
    return next((each for each in doing if each not in ("done", "interrupted")), "idle")


def _pairs(label: str, values: Record) -> str:
    return f"{label}: " + ", ".join(f"{name} ({show_value(each)})" for name, each in values.items())


def _when(time: float | None) -> str:
    return datetime.fromtimestamp(time).astimezone().strftime("%Y-%m-%d %H:%M") if time else ""
