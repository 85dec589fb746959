"""Turns a person's request into a meeting."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from bot.errors import Mistake
from bot.llm.endpoints import Endpoint, endpoint
from bot.meeting.decide import start
from bot.meeting.events import Event, Prepared, Started
from bot.meeting.forks import fork
from bot.meeting.values import Person, Place, Reading
from bot.project import Project
from bot.runtime.log import Log
from bot.runtime.store import Store
from bot.runtime.tasks import Task
from bot.spaces.templates import Role, Space
from bot.spaces.variables import read_values

DEFAULT_SPACE = "expert-meeting"
TOPIC_CHARACTERS = 40_000


@dataclass(frozen=True)
class Plan:
    """A meeting that has passed every check, and that nothing has been stored or paid for yet."""

    task: Task
    started: Started
    events: Callable[[Started], list[Event]]

    def moved_to(self, place: Place) -> "Plan":
        return replace(self, started=replace(self.started, place=place))

    async def open(
        self, store: Store, once: str | None = None, after: Log | None = None
    ) -> Log | None:
        events = self.events(self.started)
        return await store.open(self.task, self.started.place, events, once, after)


def plan(
    project: Project,
    space: Space,
    place: Place,
    by: Person,
    topic: str,
    cast: Sequence[str] = (),
    assignments: Sequence[str] = (),
    reading: Reading | None = None,
) -> Plan:
    hide = project.secrets.hide
    if not topic.strip():
        raise Mistake("The topic is empty. Say what the meeting should be about.")
    if len(topic) > TOPIC_CHARACTERS:
        raise Mistake(f"A topic holds up to {TOPIC_CHARACTERS:,} characters. Shorten this one.")
    task = task_for(space, place)
    seated = space.seat(cast)
    # Values given here belong to this meeting alone.
    variables = task.variables | read_values(space.shared_variables, list(map(hide, assignments)))
    started = Started(place, by, hide(topic.strip()), seated, 0, variables)
    return Plan(task, _with_models(project, started), partial(start, reading=reading))


def plan_fork(
    project: Project,
    source: Log,
    at: int,
    place: Place,
    by: Person,
    hint: str = "",
    assignments: Sequence[str] = (),
    model: str | None = None,
) -> Plan:
    """`model` is a name under `models`, which every role then uses."""
    hide, original = project.secrets.hide, source.state.start
    if not source.state.round:
        raise Mistake("That conversation has no turns yet.")
    if not 0 <= at <= len(source.state.said):
        raise Mistake(
            f"That conversation has {len(source.state.said)} turns. Choose from 0 to that."
        )
    space = original.space
    given = read_values(space.shared_variables, list(map(hide, assignments)))
    events = [event for event, _ in source.all_events()]
    if model:
        critic = space.critic_role and _using(model, [space.critic_role])[0]
        changes = {"roles": _using(model, space.roles), "critic": critic or space.critic}
        space = space.model_copy(update=changes)
        events = [
            replace(e, roles=_using(model, e.roles)) if isinstance(e, Prepared) and e.roles else e
            for e in events
        ]
    started = replace(
        original, place=place, by=by, space=space, variables=original.variables | given
    )
    with suppress(Mistake):  # the task takes the template as it is now, if it is still there
        space = project.space(space.name)[0]
    forking = partial(fork, source.id, events, at, hide(hint.strip()), time.time())
    return Plan(task_for(space, place), _with_models(project, started), forking)


def _using(model: str, roles: Sequence[Role]) -> tuple[Role, ...]:
    return tuple(role.model_copy(update={"model": model}) for role in roles)


def _with_models(project: Project, started: Started) -> Started:
    """Also shows, before anything is stored, that every model is set up."""
    longest = max(each.reply_tokens for each in endpoints_for(project, started.space))
    model = "" if started.place.in_chat else project.model or ""
    return replace(
        started, reply_tokens=longest, model=model, space=_capped(project, started.space)
    )


def _capped(project: Project, space: Space) -> Space:
    cap = project.config.caps.meeting
    lowest = {
        key: min(filter(None, [getattr(cap, key), getattr(space.limits, key)]), default=None)
        for key in ("tokens", "cost")
    }
    return space.model_copy(update={"limits": space.limits.model_copy(update=lowest)})


def task_for(space: Space, place: Place) -> Task:
    if not place.may_use(space.channels):
        raise Mistake(f"'{space.name}' can't be used here: its 'channels' leave this one out.")
    return Task.of(place.channel_id, space)


def endpoints_for(project: Project, space: Space) -> list[Endpoint]:
    return [
        endpoint(project, name) for name in dict.fromkeys(role.model for role in space.everyone)
    ]


async def default_space(project: Project, store: Store, place: Place) -> str:
    """What `use` chose for the channel, or else what the config says."""
    chosen = await store.default_space(place.channel_id)
    return chosen or project.config.channels.get(place.channel_id, DEFAULT_SPACE)
