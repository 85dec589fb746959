"""Starting a meeting, and saying things to it."""

import hashlib
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

from bot.app.application import App
from bot.app.permissions import Caller, is_admin
from bot.errors import ForbiddenError, RefusedError, UserError
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.decide import with_consequences
from bot.meeting.fold import begin
from bot.meeting.rules.enforcing import guarded_variables
from bot.meeting.values import API, Place
from bot.meeting_setup import TOPIC_CHARACTERS, Plan, place_named, plan, plan_fork, with_length
from bot.storage.log import Log

__all__ = ["TOPIC_CHARACTERS", "Plan", "place_named", "plan", "plan_fork", "with_length"]

IncidentCommand = c.Acknowledge | c.Resolve | c.StartHeldIncident | c.CheckNow | c.DraftPostmortem
PersonCommand = (
    c.Reply
    | c.Ask
    | c.QuoteOutsider
    | c.Pause
    | c.Resume
    | c.Stop
    | c.Continue
    | c.CorrectMinutes
    | c.ChangeAction
    | IncidentCommand
)
OpenThread = Callable[[], Awaitable[tuple[Place, str]]]  # gives its place, and its first message


async def start(
    app: App, caller: Caller, planned: Plan, *, once: str | None = None, after: Log | None = None
) -> Log | None:
    """Starts a planned meeting. None if its thread holds another one than `after` by now."""
    await _require_may_start(app, caller, planned)
    return await planned.open(app.store, once, after)


async def start_beside(app: App, caller: Caller, planned: Plan, message: str) -> None:
    """Starts it in a thread that stays with another meeting. One message starts only one."""
    await _require_may_start(app, caller, planned)
    started = await planned.opening(app.store)
    home = replace(started.place, thread=f"answer:{message}")
    await app.store.open(planned.task, home, planned.events(started), once=message)


async def start_in_thread(app: App, caller: Caller, planned: Plan, open_thread: OpenThread) -> str:
    """Starts it under a message that is posted only if all is well. Returns that message's id."""
    await _require_may_start(app, caller, planned)
    earlier = await app.store.log_in(planned.started.place)
    if earlier and not earlier.state.ending:
        raise UserError("A meeting is under way here. Stop it, or start this one elsewhere.")
    place, message = await open_thread()
    if not await planned.moved_to(place).open(app.store, message, earlier):
        raise UserError("Another meeting has just started here.")
    return message


async def start_for_program(app: App, caller: Caller, planned: Plan, key: str | None) -> Log:
    """Starts a meeting that workers hold: in a new thread or, outside chat, with nobody to ask."""
    await _require_may_start(app, caller, planned)
    started = await planned.opening(app.store)
    in_chat, home = started.place.in_chat, _home_of(key or secrets.token_hex(16))
    started = replace(started, unattended=not in_chat)
    thread = [e.ThreadWanted((), started.topic)] if in_chat else []
    remarks = map(e.RemarkAdded, app.project.spaces.bad_edits(started.space.name))
    events = with_consequences(begin(started), [started, *thread, *remarks], 0)
    log = await app.store.open(planned.task, home, events) or await app.store.log_in(home)
    assert log, "only a meeting with the same key keeps this one from starting"
    return log


async def with_key(app: App, key: str) -> Log | None:
    """The meeting that `start_for_program` started with this key, if it is still stored."""
    return await app.store.log_in(_home_of(key))


async def send(app: App, log: Log, command: PersonCommand, once: str | None = None) -> None:
    """Gives a meeting a person's words or order. Of those with the same `once`, one counts."""
    if isinstance(command, c.Reply | c.Ask | c.QuoteOutsider):
        if len(command.text) > TOPIC_CHARACTERS:
            raise UserError(
                f"A reply holds up to {TOPIC_CHARACTERS:,} characters, so no agent reads that one."
            )
        command = replace(command, text=app.project.secrets.hide(command.text))
    await log.submit(command, once)


async def stop_if_live(log: Log, why: str) -> None:
    """Stops a meeting in nobody's name, unless it has ended."""
    with suppress(RefusedError):
        await log.submit(c.Stop(None, why))


async def _require_may_start(app: App, caller: Caller, planned: Plan) -> None:
    guarded = sorted(guarded_variables(planned.started.space) & set(planned.started.own))
    if guarded and not await is_admin(app.project, caller):
        raise ForbiddenError(
            f"Only admins may give a meeting its own '{guarded[0]}', since a rule on tools "
            "depends on it. The form, a fork and the API all give a meeting its own values."
        )


def _home_of(key: str) -> Place:
    """A key is looked up as if it were a thread."""
    return Place(API, thread=hashlib.sha256(key.encode()).hexdigest())
