"""The freeze that blocks all writes."""

from bot.app.application import App
from bot.app.permissions import Caller, require_may_freeze
from bot.storage import freeze


async def set_freeze(app: App, caller: Caller, *, frozen: bool) -> None:
    """Blocks all writes everywhere, or lets them be approved again."""
    await require_may_freeze(app.project, caller, lifting=not frozen)
    await (freeze.freeze(app.store, caller.person) if frozen else freeze.lift(app.store))


async def frozen_by(app: App) -> str:
    """The name of whoever froze all writes; empty if they are not frozen."""
    return await freeze.frozen_by(app.store)
