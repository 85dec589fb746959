"""`greenroom run` and `greenroom resume`."""

import shlex
import sys
from collections.abc import Iterable

from adapters.cli.process import with_store
from adapters.cli.records import conversation, every_conversation
from adapters.terminal.keyboard import whoever_runs_this
from adapters.terminal.session import Session
from adapters.terminal.views import JsonLines, Screen
from bot.errors import Mistake
from bot.llm.client import Models
from bot.llm.endpoints import Endpoint
from bot.meeting import commands as c
from bot.meeting.values import TERMINAL, Place
from bot.project import Project
from bot.runtime import keys
from bot.runtime.driver import open_driver
from bot.runtime.log import STEPS, Log
from bot.runtime.starting import endpoints_for, plan
from bot.runtime.store import Store

RESUMABLE = ("failed", "stopped")


def run(
    name: str, topic: str, assignments: list[str], cast: list[str], model: str | None, as_json: bool
) -> int:
    project = Project(model=model)
    space, warnings = project.space(name)
    for warning in warnings:
        print(warning, file=sys.stderr)
    planned = plan(project, space, Place(TERMINAL), whoever_runs_this(), topic, cast, assignments)
    models = models_for(endpoints_for(project, planned.started.space))

    async def hold(store: Store) -> int:
        log = await planned.open(store)
        assert log, "a terminal has no thread that could be taken"
        return await _hold(project, store, models, log, as_json)

    return with_store(project, hold)


def resume(name: str | None, model: str | None, as_json: bool) -> int:
    project, person = Project(model=model), whoever_runs_this()

    async def hold(store: Store) -> int:
        log = await conversation(store, name) if name else await _latest_unfinished(store)
        state, shown = log.state, log.length
        if state.place.in_chat:
            await log.submit(c.Resume(person))
            print(f"Resumed. It goes on in {state.place.platform}.", file=sys.stderr)
            return 0
        if state.ending and state.ending.reason not in RESUMABLE:
            raise Mistake(f"This meeting has ended. See 'greenroom show {log.id}'.")
        attended = await store.redis.exists(keys.lease(STEPS, log.id))
        models = models_for(endpoints_for(project, state.space))
        if state.ending or state.paused:
            await log.submit(c.Continue(person))
        if attended:
            wait = f"{store.lease_seconds:g} s"
            print(f"Waiting up to {wait} for its last process to let go.", file=sys.stderr)
        # A person is shown the meeting so far. A program has already had those lines.
        return await _hold(project, store, models, log, as_json, shown if as_json else 0)

    return with_store(project, hold)


def models_for(endpoints: Iterable[Endpoint]) -> Models:
    """A download comes first, where its progress can be seen and Ctrl-C can end it."""
    models = Models()
    for name in dict.fromkeys(each.model for each in endpoints if each.is_local):
        print(
            f"'{name}' is a tiny model: it shows the mechanics, not the quality.", file=sys.stderr
        )
        models.start_local(name)
    return models


async def _hold(
    project: Project, store: Store, models: Models, log: Log, as_json: bool, shown: int = 0
) -> int:
    async with open_driver(project, store, models) as driver:
        session = Session(driver, log, JsonLines() if as_json else Screen(), shown)
        await session.hold()
    assert log.state.ending
    if log.state.ending.reason in RESUMABLE:
        flag = f" --model {shlex.quote(project.model)}" if project.model else ""
        print(f"To take it up again: greenroom resume {log.id}{flag}", file=sys.stderr)
    if session.signalled:
        return 128 + session.signalled
    return int(log.state.ending.reason == "failed")


async def _latest_unfinished(store: Store) -> Log:
    logs = [await store.log(each) for each in await every_conversation(store, TERMINAL)]
    unfinished = [
        log
        for log in logs
        if log.length and (not log.state.ending or log.state.ending.reason in RESUMABLE)
    ]
    if not unfinished:
        raise Mistake("No meeting in the terminal is unfinished. See 'greenroom list'.")
    return max(unfinished, key=lambda log: log.entries[-1].time)
