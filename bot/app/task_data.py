"""What a channel's task keeps between its meetings: variables, and the agents' notes."""

from bot.app.application import App
from bot.app.permissions import Caller, require_admin
from bot.meeting.events import VariableSet
from bot.meeting_setup import task_for
from bot.spaces.variables import Values
from bot.storage import agent_notes, variables
from bot.storage.log import Log
from bot.storage.tasks import Task

__all__ = ["Task", "task_for"]


async def assign(app: App, caller: Caller, task: Task, lines: list[str]) -> list[VariableSet]:
    """Sets variables from lines of NAME=VALUE. If one is wrong, none is set. For admins."""
    await require_admin(app.project, caller)
    hidden = list(map(app.project.secrets.hide, lines))
    return await variables.assign(app.store, task, caller.person, hidden)


async def assign_in(
    app: App, caller: Caller, log: Log, lines: list[str], *, once: str | None = None
) -> None:
    """Sets variables from within a meeting. For admins."""
    await require_admin(app.project, caller)
    await variables.assign_in(app.store, log, caller.person, lines, once)


async def in_force(app: App, task: Task) -> dict[str, VariableSet]:
    """The latest change of each variable that has been set."""
    return await variables.in_force(app.store, task)


async def shared(app: App, task: Task) -> Values:
    """The values of the shared variables, with defaults."""
    return await variables.shared(app.store, task)


async def history(app: App, task: Task) -> list[VariableSet]:
    """The latest changes, oldest first."""
    return await variables.history(app.store, task.id)


async def notes(app: App, task: Task) -> list[agent_notes.Memory]:
    """What the task's agents remember, oldest first."""
    return await agent_notes.recall(app.store, task.id)


async def erase_notes(app: App, caller: Caller, task: Task, which: str) -> int:
    """Erases a note by its id, or "all", and returns how many. For admins."""
    await require_admin(app.project, caller)
    return await agent_notes.erase(app.store, task.id, which)
