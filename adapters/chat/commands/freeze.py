"""What only some people may do."""

from contextlib import suppress

from adapters.chat.commands.command import Invocation
from adapters.chat.context import ChatContext
from adapters.chat.markdown import brief
from adapters.chat.platform import PlatformError, Post
from bot.errors import UserError
from bot.meeting.values import Person, Place
from bot.storage import freeze, keys


async def is_admin(context: ChatContext, place: Place, person: Person) -> bool:
    admins = context.project.config.admins
    return admins is None or await context.is_among(place, person, admins)


async def require(context: ChatContext, place: Place, person: Person) -> None:
    if not await is_admin(context, place, person):
        raise UserError("Only those under 'admins' in greenroom.yaml may do that.")


async def set_freeze(verb: str, context: ChatContext, request: Invocation) -> str:
    """With no admins listed anyone may freeze, but lifting it always takes someone listed."""
    config, place, person, key = context.project.config, request.place, request.by, request.id
    approvers = (each for e in config.approvals.entries for each in (*e.approvers, *e.escalate_to))
    listed = [*(config.admins or ()), *approvers]
    open_to_all = verb == "freeze" and config.admins is None
    if not (open_to_all or await context.is_among(place, person, listed)):
        raise UserError(f"Only admins and approvers may {verb} writes.")
    if verb == "freeze":
        await freeze.freeze(context.store, person)
        said = "All writes are frozen, in every channel, until someone says `unfreeze`."
    else:
        await freeze.lift(context.store)
        said = "Writes can be approved again."
    # A mention may be delivered several times at once.
    first = await context.store.redis.set(keys.note(f"freeze:{key}"), 1, nx=True, ex=600)
    with suppress(PlatformError):
        if first:
            await context.platform.post(place, Post(f"{brief(person.name, 80)}: {said}"), key)
    return "Done."
