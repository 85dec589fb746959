"""Finding stored conversations, and summing them up."""

from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass

from bot.app.application import App
from bot.app.permissions import Caller
from bot.archive import stats_cache as archive_figures
from bot.archive.stats_cache import MeetingFigures
from bot.errors import NotFoundError, UserError
from bot.meeting.messages import TranscriptMessage, agent_status, status
from bot.meeting.values import API
from bot.schedules.notices import notice_in
from bot.spaces.variables import Values
from bot.storage import files, keys
from bot.storage.files import own_name
from bot.storage.log import STEPS, Log, queues_for
from bot.storage.tasks import Task
from bot.transcripts import transcript

__all__ = ["Task", "notice_in", "own_name"]


@dataclass(frozen=True)
class Summary:
    """Where a conversation stands."""

    conversation: str
    time: float
    status: str
    topic: str
    agents: dict[str, str]
    people: list[str]
    variables: Values
    tokens: int
    cost: float


@dataclass(frozen=True)
class Conversation(Summary):
    """Where a conversation stands, and all that was said in it."""

    messages: list[TranscriptMessage]
    files: dict[str, str]  # that its agents wrote, by name
    type: str = "conversation"


async def load(app: App, caller: Caller, conversation: str) -> Log:
    """A conversation, by its whole id. The API's token reaches only those that the API began."""
    log = await app.store.log(conversation)
    if caller.person.platform == API and not (log.length and log.state.start.by == caller.person):
        raise NotFoundError("The API began no stored meeting with that id.")
    if not log.length:
        raise NotFoundError("This meeting is no longer stored.")
    return log


async def find(app: App, name: str) -> Log:
    """A conversation, by its id or the start of it."""
    log = await app.store.log(name.strip())
    if not log.length:
        log = await app.store.log(whole_id(name, await every_id(app)))
    if not log.length:
        raise UserError("No meeting has been held in this conversation yet.")
    return log


async def find_all(app: App, names: list[str]) -> AsyncIterator[Log]:
    """Those named or, with no names, every meeting, oldest first. Only one is held at a time."""
    for log in [await find(app, name) for name in names]:
        yield log
    if not names:
        async for log in every_log(app):
            yield log


def whole_id(name: str, ids: Iterable[str]) -> str:
    """The one id that starts with `name`."""
    found = {each for each in ids if name.strip() and each.startswith(name.strip())}
    if len(found) != 1:
        which = "Several conversations start" if found else "No conversation starts"
        raise NotFoundError(f"{which} with '{name}'. See 'greenroom list'.")
    return found.pop()


async def tasks(app: App) -> list[Task]:
    """Every task, by channel and space."""
    return await app.store.tasks()


async def logs_of(app: App, task: Task, latest: int | None = None) -> tuple[list[Log], int]:
    """A task's latest conversations, which may be empty, and how many came before them."""
    held = await app.store.conversations(task)
    logs = [await app.store.log(each) for each in held[-(latest or 0) :]]
    return logs, len(held) - len(logs)


async def every_id(app: App) -> list[str]:
    """The ids of all stored conversations."""
    return [each for task in await tasks(app) for each in await app.store.conversations(task)]


async def every_log(app: App, channel: str | None = None) -> AsyncIterator[Log]:
    """Every meeting of a channel, or of all, oldest first, without experiments' runs."""
    if channel:
        own = (task for task in await tasks(app) if task.channel == channel)
        ids = [each for task in own for each in await app.store.conversations(task)]
    else:
        ids = await app.store.all_conversations()
    for conversation in await app.store.oldest_first(ids):
        if (log := await app.store.log(conversation)).length and not log.state.start.experiment:
            yield log


async def figures(app: App) -> AsyncIterator[MeetingFigures]:
    """The figures of every meeting, without experiments' runs."""
    async for each in archive_figures.of_all(app.store):
        if not each.is_experiment:
            yield each


async def summary(app: App, log: Log) -> Summary:
    """Sums a conversation up. One that no process will go on with is "interrupted"."""
    state = log.state
    attended = await app.store.redis.exists(keys.lease(STEPS, log.id))
    alive = attended or state.ending or queues_for(state.start)
    orphaned = not attended and any(execution.began for execution in state.unfinished)
    unknown = ", and a write's outcome is unknown" if orphaned else ""
    people = (said.sender for said in transcript(log) if said.origin == "person")
    return Summary(
        conversation=log.id,
        time=log.entries[0].time,
        status=(status(state) if alive else "interrupted") + unknown,
        topic=state.start.topic,
        agents={n: agent_status(state, n) if alive else "interrupted" for n in state.space.cast},
        people=list(dict.fromkeys(people)),
        variables=state.variables.shared,
        tokens=state.spend.tokens,
        cost=state.spend.cost / 1e6,
    )


async def in_full(app: App, log: Log) -> Conversation:
    """The summary, with the messages."""
    about = vars(await summary(app, log))
    return Conversation(**about, messages=transcript(log), files=log.state.files.texts())


async def file(app: App, log: Log, name: str) -> bytes:
    """One of a conversation's files, such as a generated picture. Empty if it is gone."""
    return await files.load(app.store, log.id, name)
