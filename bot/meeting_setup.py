"""Turns a person's request into a meeting."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from bot import clock
from bot.errors import UserError
from bot.llm.endpoint import Endpoint
from bot.meeting.decide import start
from bot.meeting.events import Event, Started, TaskCardPrepared, VariableSet
from bot.meeting.fold import begin
from bot.meeting.forks import fork
from bot.meeting.rules.conditions import NAMES
from bot.meeting.values import HERE, TERMINAL, Person, Place, Quote, Reading
from bot.meeting.variables import heard
from bot.project import Project
from bot.project.checks.rules import expression_faults
from bot.spaces.field_types import chat_id
from bot.spaces.templates import Role, Space
from bot.spaces.variables import Values, checked_values, read_values, show_value, slots
from bot.storage import variables
from bot.storage.log import Log
from bot.storage.store import Store
from bot.storage.tasks import Task

TOPIC_CHARACTERS = 40_000


@dataclass(frozen=True)
class Plan:
    """A meeting that has passed every check. Nothing has been stored or paid for yet."""

    task: Task
    started: Started
    events: Callable[[Started], list[Event]]

    def moved_to(self, place: Place) -> "Plan":
        """The same plan for another channel or thread."""
        return replace(self, started=replace(self.started, place=place))

    def without_recall(self) -> "Plan":
        """The same plan for a meeting that neither hears of others, nor is recalled by them."""
        space = self.started.space.model_copy(update={"recall": False})
        return replace(self, started=replace(self.started, space=space))

    async def open(
        self, store: Store, once: str | None = None, after: Log | None = None
    ) -> Log | None:
        """Stores the meeting and returns its log. None if the thread holds another than `after`."""
        events = self.events(await self.opening(store))
        return await store.open(self.task, self.started.place, events, once=once, after=after)

    async def opening(self, store: Store) -> Started:
        """The first event, with the task's current variables where the meeting has no value."""
        changes = (await variables.latest(store, self.task.id)).values()
        started = replace(self.started, task=self.task.id)
        started = _with_values(started, heard(begin(started), changes))
        return replace(started, seen=max((change.version for change in changes), default=0))


def plan(
    project: Project,
    space: Space,
    place: Place,
    by: Person,
    topic: str,
    *,
    cast: Sequence[str] = (),
    assignments: Sequence[str] = (),
    values: Values | None = None,
    reading: Reading | None = None,
    background: tuple[Quote, ...] = (),
) -> Plan:
    """Checks a new meeting. Raises `UserError` if it can't be held."""
    hide = project.secrets.hide
    if not topic.strip() and space.is_quick:
        raise UserError("The question is empty. Say what you want to know.")
    if not topic.strip():
        raise UserError("The topic is empty. Say what the meeting should be about.")
    if len(topic) > TOPIC_CHARACTERS:
        raise UserError(f"A topic holds up to {TOPIC_CHARACTERS:,} characters. Shorten this one.")
    task = task_for(space, place)
    present = space.with_cast(cast)
    texts = {name: hide(show_value(v)) for name, v in (values or {}).items() if v is not None}
    typed = read_values(present, list(map(hide, assignments)))
    given = variables.changes(present, by, checked_values(present, texts) | typed)
    own = tuple(change.key for change in given)
    remarks = project.spaces.bad_edits(space.name)
    started = Started(place, by, hide(topic.strip()), present, 0, task.defaults, own=own)
    started = replace(started, time=round(clock.now()), zone=project.config.time_zone)
    started = _with_models(project, _with_values(started, given))
    return Plan(
        task, started, partial(start, reading=reading, remarks=remarks, background=background)
    )


def plan_fork(
    project: Project,
    source: Log,
    *,
    at: int,
    place: Place,
    by: Person,
    hint: str = "",
    assignments: Sequence[str] = (),
    model: str | None = None,
) -> Plan:
    """Checks a fork from the turn `at`. `model` is a name under `models`, for every role."""
    hide, original = project.secrets.hide, source.state.start
    if not source.state.round:
        raise UserError("That conversation has no turns yet.")
    if not 0 <= at <= (count := len(source.state.turns.said)):
        raise UserError(f"That conversation has {count} turns. Choose from 0 to {count}.")
    space = original.space
    given = variables.changes(space, by, read_values(space, list(map(hide, assignments))))
    events = [event for event, _ in source.all_events()]
    if model:
        space = space.recast(lambda _: {"model": model})
        events = [
            replace(e, roles=_using(model, e.roles))
            if isinstance(e, TaskCardPrepared) and e.roles
            else e
            for e in events
        ]
    # A fork asks what would have happened, so it leaves the task's variables alone.
    started = Started(place, by, original.topic, space, 0, original.variables)
    started = replace(started, own=tuple(slots(space)), time=original.time, zone=original.zone)
    started = _with_values(started, given)
    with suppress(UserError):  # the task takes the template as it is now, if it is still there
        space = project.spaces.get(space.name)
    forking = partial(
        fork,
        source=source.id,
        events=events,
        at=at,
        hint=hide(hint.strip()),
        now=clock.now(),
        given=given,
    )
    return Plan(task_for(space, place), _with_models(project, started), forking)


def _with_values(started: Started, changes: Sequence[VariableSet]) -> Started:
    def values(role: str) -> Values:
        return {change.name: change.value for change in changes if change.role == role}

    space = started.space.recast(lambda role: {"variables": role.variables | values(role.name)})
    return replace(started, space=space, variables=started.variables | values(""))


def _using(model: str, roles: Sequence[Role]) -> tuple[Role, ...]:
    return tuple(role.model_copy(update={"model": model}) for role in roles)


def _with_models(project: Project, started: Started) -> Started:
    """Records the models' settings and the caps. Raises `UserError` if a model is not set up."""
    longest = max(each.reply_tokens for each in endpoints_for(project, started.space))
    model = "" if started.place.in_chat else project.model or ""
    space = with_caps(project, started.space)
    return replace(started, reply_tokens=longest, model=model, space=space)


def with_caps(project: Project, space: Space) -> Space:
    """The space with its limits lowered to the config's cap on one meeting."""
    cap = project.config.caps.meeting
    lowest = {
        key: min(filter(None, [getattr(cap, key), getattr(space.limits, key)]), default=None)
        for key in ("tokens", "cost")
    }
    return space.model_copy(update={"limits": space.limits.model_copy(update=lowest)})


def task_for(space: Space, place: Place) -> Task:
    """The task that a space has in this place. Raises `UserError` if it can't be used there."""
    if not place.may_use(space.channels):
        raise UserError(f"'{space.name}' can't be used here: its 'channels' leave this one out.")
    return Task.of(place.channel_id, space)


def place_named(channel: str | None) -> Place:
    """The place for a channel's id, as the config writes it. None is the terminal."""
    if channel in (None, TERMINAL):
        return HERE
    try:
        platform, _, own = chat_id(channel or "").partition(":")
    except ValueError as error:
        raise UserError(f"{error}.") from None
    return Place(platform, own)


def with_length(space: Space, rounds: int | None, until: str | None) -> Space:
    """The space with another length, for one meeting."""
    for fault in expression_faults(until, NAMES, space) if until else ():
        raise UserError(f"The condition is wrong. {fault}")
    limits = space.limits.model_copy(update={"rounds": rounds or space.limits.rounds})
    return space.model_copy(update={"limits": limits, "until": until or space.until})


def endpoints_for(project: Project, space: Space) -> list[Endpoint]:
    """Every model that a meeting may call, fallbacks included."""
    names, endpoints = dict.fromkeys(role.model for role in space.everyone), project.endpoints
    return [endpoint for name in names for endpoint in endpoints.with_fallbacks(name)]
