"""Restores a backup. Its waiting writes may have run since, so each needs a new approval."""

import time
from collections.abc import Iterator, Sequence
from itertools import groupby

from pydantic_core import to_json

from bot.errors import UserError
from bot.meeting import events as e
from bot.meeting.fold import begin, fold
from bot.meeting.state import State
from bot.meeting.state_items import ToolExecution
from bot.meeting.timers import deadline
from bot.meeting.values import Person
from bot.storage import formats, keys
from bot.storage.entries import FORMAT, Entry, decode, encode
from bot.storage.log import STEPS, queues_for
from bot.storage.store import Store
from bot.upkeep import backups
from bot.upkeep.backups import Row


async def restore(store: Store, rows: Sequence[Row], by: Person) -> dict[str, list[ToolExecution]]:
    """Loads a backup with writes frozen. Returns each conversation's unfinished writes."""
    frozen = {"v": FORMAT, "by": by.name, "id": by.id, "time": time.time()}
    more, writes = [Row("string", keys.FROZEN, "", to_json(frozen).decode())], {}
    for key, entries in groupby((row for row in rows if row.kind == "stream"), lambda row: row.key):
        conversation, stored = key.removeprefix(keys.log("")), [row.stored for row in entries]
        state = _state(conversation, stored)
        writes[conversation] = [execution for execution in state.unfinished if execution.call.write]
        more += _corrections(conversation, len(stored), state)
    await backups.load(store, [*rows, *more])
    await formats.upgrade(store.redis)
    return writes


def _state(conversation: str, stored: list[str]) -> State:
    try:
        events = [event for entry in stored for event in decode(entry).events]
        assert isinstance(events[0], e.Started)
        return fold(begin(events[0]), events)
    except (ValueError, LookupError, AssertionError):
        raise UserError(
            f"The conversation {conversation} is damaged in this backup. Use another copy."
        ) from None


def _corrections(conversation: str, length: int, state: State) -> Iterator[Row]:
    """Rows that withdraw unused approvals, and make a worker set the timer again."""
    approved = (each for each in state.unfinished if each.cleared and not each.began)
    lapsed: list[e.Event] = [e.ApprovalLapsed(execution.id, ()) for execution in approved]
    if lapsed:
        entry = encode(Entry(round(time.time(), 3), lapsed)).decode()
        yield Row("stream", keys.log(conversation), f"0-{length + 1}", entry)
    for queue in queues_for(state.start):
        if lapsed or (queue == STEPS and deadline(state)):
            yield Row("set", keys.due(queue), "", conversation)
