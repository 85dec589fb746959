"""`greenroom run`, `resume` and `fork`."""

import asyncio
import sys
from collections.abc import Iterable

from adapters.cli.handlers.conversations import conversation, every_log, save_pictures
from adapters.cli.process import with_store
from adapters.terminal.keyboard import current_user
from adapters.terminal.session import Interruption, Session
from adapters.terminal.views import JsonLines, Screen
from bot.errors import UserError
from bot.llm.client import Models
from bot.llm.endpoint import Endpoint
from bot.llm.local import LOCAL_MODELS
from bot.meeting import commands as c
from bot.meeting.values import HERE, TERMINAL, Person
from bot.meeting_setup import Plan, endpoints_for, lasting, plan, plan_fork
from bot.project import Project
from bot.schedules.notices import notice_in
from bot.storage import keys
from bot.storage.log import STEPS, Log
from bot.storage.store import Store
from bot.worker.driver import open_driver

RESUMABLE = ("failed", "stopped")


class Planner:
    def __init__(
        self,
        name: str,
        assignments: list[str],
        cast: list[str],
        model: str | None,
        rounds: int | None,
        until: str | None,
    ) -> None:
        self.project = Project(model=model)
        space, warnings = self.project.space(name)
        self._space = lasting(space, rounds, until)
        self._assignments, self._cast = assignments, cast
        for warning in warnings:
            print(warning, file=sys.stderr)

    def plan(self, topic: str) -> Plan:
        person = current_user()
        return plan(self.project, self._space, HERE, person, topic, self._cast, self._assignments)


def run(planner: Planner, topic: str, as_json: bool) -> int:
    project, planned = planner.project, planner.plan(topic)
    models = models_for(endpoints_for(project, planned.started.space))
    return with_store(project, lambda store: _open(project, store, models, planned, as_json))


def fork(
    name: str, at: int, hint: str, assignments: list[str], model: str | None, as_json: bool
) -> int:
    project = Project()

    async def hold(store: Store) -> int:
        source = await conversation(store, name)
        project.model = model or source.state.start.model
        entry = model if model in project.config.models else None
        planned = plan_fork(project, source, at, HERE, current_user(), hint, assignments, entry)
        models = models_for(endpoints_for(project, planned.started.space))
        return await _open(project, store, models, planned, as_json)

    return with_store(project, hold)


def resume(name: str | None, model: str | None, as_json: bool) -> int:
    project, person = Project(), current_user()

    async def hold(store: Store) -> int:
        log = await conversation(store, name) if name else await _latest_unfinished(store)
        state, shown = log.state, log.length
        if why := notice_in(log):
            raise UserError(f"No meeting was held, so there is none to resume. {why}")
        if state.place.in_chat:
            await log.submit(c.Resume(person))
            print(f"Resumed. It goes on in {state.place.platform}.", file=sys.stderr)
            return 0
        if state.ending and state.ending.reason not in RESUMABLE:
            raise UserError(f"This meeting has ended. See 'greenroom show {log.id}'.")
        if state.start.unattended:
            return await _hand_to_the_workers(log, person, model)
        project.model = model or state.start.model
        endpoints = endpoints_for(project, state.space)
        if state.ending or state.paused:
            await log.submit(c.Continue(person))
        if await _has_a_live_driver(store, log):
            if not state.paused:
                raise UserError(
                    f"Another process drives this meeting. See 'greenroom show {log.id}'."
                )
            print("Resumed. It goes on in the terminal where it began.", file=sys.stderr)
            return 0
        # A person is shown the meeting so far. A program has already had those lines.
        return await _hold(
            project, store, models_for(endpoints), log, as_json, shown if as_json else 0
        )

    return with_store(project, hold)


def models_for(endpoints: Iterable[Endpoint]) -> Models:
    """A download comes first, where its progress can be seen and Ctrl-C can end it."""
    models = Models()
    for name in dict.fromkeys(each.model for each in endpoints if each.is_local):
        if not LOCAL_MODELS[name].calls_tools:
            notice = f"'{name}' is a tiny model: it shows the mechanics, not the quality."
            print(notice, file=sys.stderr)
        models.start_local(name)
    return models


async def _open(
    project: Project, store: Store, models: Models, planned: Plan, as_json: bool
) -> int:
    log = await planned.open(store)
    assert log, "a terminal has no thread that could be taken"
    return await _hold(project, store, models, log, as_json)


async def _hold(
    project: Project, store: Store, models: Models, log: Log, as_json: bool, shown: int = 0
) -> int:
    interruption = Interruption()
    async with open_driver(project, store, models) as driver:
        await Session(driver, log, JsonLines() if as_json else Screen(), interruption, shown).hold()
    await save_pictures(project, store, log)
    assert log.state.ending
    if log.state.ending.reason in RESUMABLE:
        print(f"To take it up again: greenroom resume {log.id}", file=sys.stderr)
    return interruption.status or int(log.state.ending.reason == "failed")


async def _hand_to_the_workers(log: Log, person: Person, model: str | None) -> int:
    """Any of them takes a schedule's meeting as soon as it is due, so it can't be held here."""
    if model:
        raise UserError("Workers hold this meeting, with their own models. Leave '--model' out.")
    resumed = bool(log.state.ending or log.state.paused)
    if resumed:
        await log.submit(c.Continue(person))
    print(
        f"{'Resumed' if resumed else 'It is under way'}. It goes on wherever 'greenroom worker' "
        f"or 'serve' runs. See 'greenroom show {log.id}'.",
        file=sys.stderr,
    )
    return 0


async def _has_a_live_driver(store: Store, log: Log) -> bool:
    """A live process renews its lease, and a killed one's only runs down."""
    lease = keys.lease(STEPS, log.id)
    left, length = await store.redis.pttl(lease), log.length
    if left > 0:
        print(
            f"Waiting up to {left // 1000 + 1} s for its last process to let go.", file=sys.stderr
        )
    while left > 0:
        await asyncio.sleep(0.1)
        before, left = left, await store.redis.pttl(lease)
        await log.refresh()
        if left > before or log.length > length:
            return True
    return False


async def _latest_unfinished(store: Store) -> Log:
    """A schedule's meeting was not begun by whoever asks, and is resumed only by its id."""
    unfinished = [
        log
        async for log in every_log(store, TERMINAL)
        if not log.state.start.unattended
        and (not log.state.ending or log.state.ending.reason in RESUMABLE)
    ]
    if not unfinished:
        raise UserError("No meeting in the terminal is unfinished. See 'greenroom list'.")
    return max(unfinished, key=lambda log: log.entries[-1].time)
