"""`/greenroom usage`."""

from adapters.chat.commands.command import Invocation
from adapters.chat.context import ChatContext
from adapters.chat.markdown import brief
from bot.app.usage import DEPLOYMENT, UsageReport, spent

LARGEST = 8


async def answer(context: ChatContext, request: Invocation) -> str:
    """Shows the spend of this person, this channel and the deployment, but nobody else's."""
    usage, caps = await UsageReport.now(context.app), context.project.config.caps
    person, channel = request.caller.person.id, request.caller.place.channel_id
    lines = [
        f"**You:** {usage.against(f'person:{person}', caps.of_person(person))}",
        f"**This channel:** {usage.against(f'channel:{channel}', caps.of_channel(channel))}",
        f"**Everywhere:** {usage.against(DEPLOYMENT, caps.deployment)}",
    ]
    for heading, prefix in (
        ("This channel's month, by space", f"space:{channel} "),
        ("Everywhere, by model", "model:"),
        ("Everywhere, by purpose", "purpose:"),
    ):
        if rows := usage.by(prefix)[:LARGEST]:
            lines += [f"\n**{heading}**", *(f"- {brief(k, 80)}: {spent(v)}" for k, v in rows)]
    return "\n".join([*lines, "\nDays and months are in UTC."])
