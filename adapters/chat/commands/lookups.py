"""`/greenroom inbox`, `search` and `actions`."""

from adapters.chat import listings
from adapters.chat.commands.command import Invocation
from adapters.chat.context import ChatContext
from bot.app import lookups
from bot.app.permissions import Visibility


async def inbox(context: ChatContext, request: Invocation) -> str:
    """Lists what waits for this person, in every channel that they can read."""
    sections = await listings.inbox(context, Visibility(request.caller))
    parts = (
        "\n".join([f"**{heading}**", *listings.markdown(lines)])
        for heading, lines in sections.items()
        if lines
    )
    return "\n\n".join(parts) or "Nothing waits for you."


async def search(context: ChatContext, request: Invocation) -> str:
    """Lists the channel's minutes that have these words."""
    caller = request.caller
    found = await lookups.minutes_with(context.app, caller, caller.place, request.text)
    lines = listings.markdown([listings.of_minutes(context, record) for record in found])
    return "\n".join(lines) or "No minutes of this channel have those words."


async def actions(context: ChatContext, request: Invocation) -> str:
    """Lists the channel's open actions."""
    visible, channel = Visibility(request.caller), request.caller.place.channel_id
    found = await lookups.open_actions(context.app, visible, channel)
    lines = listings.markdown([listings.of_action(context, each) for each in found])
    return "\n".join(lines) or "This channel has no open actions."
