"""What only some people may do."""

from contextlib import suppress

from adapters.chat.desk import Desk
from adapters.chat.markdown import brief
from adapters.chat.platform import Post, Trouble
from adapters.chat.request import Request
from bot import keys
from bot.errors import Mistake
from bot.meeting.values import Person, Place
from bot.runtime import freezing


async def is_admin(desk: Desk, place: Place, person: Person) -> bool:
    admins = desk.project.config.admins
    return admins is None or await desk.is_among(place, person, admins)


async def require(desk: Desk, place: Place, person: Person) -> None:
    if not await is_admin(desk, place, person):
        raise Mistake("Only those under 'admins' in greenroom.yaml may do that.")


async def set_freeze(verb: str, desk: Desk, request: Request) -> str:
    """With no admins listed anyone may freeze, but lifting it always takes someone listed."""
    config, place, person, key = desk.project.config, request.place, request.by, request.id
    approvers = (each for e in config.approvals.entries for each in (*e.approvers, *e.escalate_to))
    listed = [*(config.admins or ()), *approvers]
    open_to_all = verb == "freeze" and config.admins is None
    if not (open_to_all or await desk.is_among(place, person, listed)):
        raise Mistake(f"Only admins and approvers may {verb} writes.")
    if verb == "freeze":
        await freezing.freeze(desk.store, person)
        said = "All writes are frozen, in every channel, until someone says `unfreeze`."
    else:
        await freezing.lift(desk.store)
        said = "Writes can be approved again."
    # A mention may be delivered several times at once.
    first = await desk.store.redis.set(keys.note(f"freeze:{key}"), 1, nx=True, ex=600)
    with suppress(Trouble):
        if first:
            await desk.platform.post(place, Post(f"{brief(person.name, 80)}: {said}"), key)
    return "Done."
