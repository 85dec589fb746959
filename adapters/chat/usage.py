"""`/greenroom usage`."""

from adapters.chat.desk import Desk
from adapters.chat.markdown import brief
from adapters.chat.request import Request
from bot.runtime.ledger import DEPLOYMENT
from bot.runtime.usage import Usage, spent

LARGEST = 8


async def answer(desk: Desk, request: Request) -> str:
    """Other people's and other channels' own figures are for `greenroom stats`."""
    usage, caps = await Usage.now(desk.store), desk.project.config.caps
    person, channel = request.by.id, request.place.channel_id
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
