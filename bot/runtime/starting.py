"""Turns a person's request into a meeting."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.errors import Mistake
from bot.llm.endpoints import Endpoint, endpoint
from bot.meeting.decide import start
from bot.meeting.events import Started
from bot.meeting.values import Person, Place, Reading
from bot.project import Project
from bot.runtime.log import Log
from bot.runtime.store import Store
from bot.runtime.tasks import Task
from bot.spaces.templates import Space
from bot.spaces.variables import read_values

DEFAULT_SPACE = "expert-meeting"
TOPIC_CHARACTERS = 40_000


@dataclass(frozen=True)
class Plan:
    """A meeting that has passed every check, and that nothing has been stored or paid for yet."""

    task: Task
    started: Started

    async def open(
        self,
        store: Store,
        reading: Reading | None = None,
        once: str | None = None,
        after: Log | None = None,
    ) -> Log | None:
        events = start(self.started, reading)
        return await store.open(self.task, self.started.place, events, once, after)


def plan(
    project: Project,
    space: Space,
    place: Place,
    by: Person,
    topic: str,
    cast: Sequence[str] = (),
    assignments: Sequence[str] = (),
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
    longest = max(each.reply_tokens for each in endpoints_for(project, seated))
    return Plan(task, Started(place, by, hide(topic.strip()), seated, longest, variables))


def task_for(space: Space, place: Place) -> Task:
    if not is_allowed(space, place):
        raise Mistake(f"'{space.name}' can't be used here: its 'channels' leave this one out.")
    return Task.of(place.channel_id, space)


def is_allowed(space: Space, place: Place) -> bool:
    return not place.in_chat or space.channels is None or place.channel_id in space.channels


def endpoints_for(project: Project, space: Space) -> list[Endpoint]:
    return [endpoint(project, name) for name in dict.fromkeys(role.model for role in space.roles)]


async def default_space(project: Project, store: Store, place: Place) -> str:
    """What `use` chose for the channel, or else what the config says."""
    chosen = await store.default_space(place.channel_id)
    return chosen or project.config.channels.get(place.channel_id, DEFAULT_SPACE)
