"""What `stats` needs of each conversation, kept so that it need not read a year of logs."""

from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any, NamedTuple, Self

from pydantic_core import from_json, to_json
from redis.exceptions import RedisError

from bot.meeting.incident.response_times import seconds_to_acknowledge, seconds_to_resolve
from bot.meeting.state import State
from bot.storage import keys
from bot.storage.entries import FORMAT
from bot.storage.log import ErasedError
from bot.storage.store import KEYS_A_COMMAND, Store

NOT_THE_SCRIPT = ("completed", "stopped", "failed")


class MeetingFigures(NamedTuple):
    """A conversation's figures, which hold while its log has this length."""

    length: int
    is_experiment: bool
    space: str
    channel: str
    reason: str  # why it ended, or "unfinished"
    was_cut_short: bool  # by the space's own limits, and not by a stop, a failure or a shared cap
    rounds: int
    tokens: int
    cost: int
    is_incident: bool
    seconds_to_acknowledge: float | None
    seconds_to_resolve: float | None

    @classmethod
    def of(cls, state: State, length: int) -> Self:
        """The figures of the state that a log of this length gives."""
        ending, incident = state.ending, state.incident
        return cls(
            length=length,
            is_experiment=bool(state.start.experiment),
            space=state.space.name,
            channel=state.place.channel_id,
            reason=ending.reason if ending else "unfinished",
            was_cut_short=bool(ending and not ending.cause and ending.reason not in NOT_THE_SCRIPT),
            rounds=state.round,
            tokens=state.spend.tokens,
            cost=state.spend.cost,
            is_incident=bool(incident.opened),
            seconds_to_acknowledge=seconds_to_acknowledge(incident) if incident.opened else None,
            seconds_to_resolve=seconds_to_resolve(incident) if incident.opened else None,
        )

    @property
    def stored(self) -> str:
        return to_json([FORMAT, *self]).decode()


async def of_all(store: Store) -> AsyncIterator[MeetingFigures]:
    """Each conversation's figures. Those that are missing or out of date are made, and kept."""
    everything = await store.all_conversations()
    for start in range(0, len(everything), KEYS_A_COMMAND):
        some = everything[start : start + KEYS_A_COMMAND]
        kept: Any = await store.redis.hmget(keys.FIGURES, some)
        for name, length, stored in zip(some, await store.lengths(some), kept, strict=True):
            version, *values = from_json(stored or "[0]")
            if version == FORMAT and values[0] == length:
                yield MeetingFigures(*values)
            elif (log := await store.log(name)).length:
                figures = MeetingFigures.of(log.state, log.length)
                with suppress(RedisError, ErasedError):  # a full Redis can still be read
                    await store.put(name, keys.FIGURES, name, figures.stored.encode())
                yield figures
