"""The switch that blocks every write, in every meeting and process."""

from dataclasses import replace
from typing import Any

from pydantic_core import to_json

from bot import clock
from bot.meeting.state import State
from bot.meeting.values import Person, Policy
from bot.project import Project
from bot.storage import keys
from bot.storage.entries import FORMAT, readable
from bot.storage.store import Store


async def freeze(store: Store, by: Person) -> None:
    """Blocks all writes, and records who did so."""
    stored = {"v": FORMAT, "by": by.name, "id": by.id, "time": clock.now()}
    await store.redis.set(keys.FROZEN, to_json(stored))


async def lift(store: Store) -> None:
    """Allows writes again."""
    await store.redis.delete(keys.FROZEN)


async def frozen_by(store: Store) -> str:
    """The name of the person who froze all writes, or "" if they are not frozen."""
    stored: Any = await store.redis.get(keys.FROZEN)
    return str(readable(stored)["by"] or "Someone") if stored else ""


async def policy_now(project: Project, store: Store, state: State, tool: str) -> Policy:
    """The approval policy for a tool call, including the current freeze."""
    policy = project.config.approvals.for_meeting(state, tool)
    # The edit that is not in force may be the one that removes an approver.
    is_in_doubt = project.config_file.has_fault() and not state.place.is_terminal
    return replace(policy, frozen_by=await frozen_by(store), is_in_doubt=is_in_doubt)
