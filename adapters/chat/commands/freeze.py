"""`/greenroom freeze` and `unfreeze`."""

from contextlib import suppress

from adapters.chat.commands.command import Invocation
from adapters.chat.context import ChatContext
from adapters.chat.markdown import brief
from adapters.chat.platform import PlatformError, Post
from bot.app import write_freeze

FROZEN = "All writes are frozen, in every channel, until someone says `unfreeze`."
LIFTED = "Writes can be approved again."


async def set_freeze(context: ChatContext, request: Invocation, *, frozen: bool) -> str:
    """Sets or lifts the freeze, and says so where everyone sees it."""
    caller = request.caller
    await write_freeze.set_freeze(context.app, caller, frozen=frozen)
    post = Post(f"{brief(caller.person.name, 80)}: {FROZEN if frozen else LIFTED}")
    # A mention may be delivered several times at once.
    if await context.app.delivery.is_first(f"freeze:{request.id}", 600):
        with suppress(PlatformError):
            await context.platform.post(caller.place, post, request.id)
    return "Done."
