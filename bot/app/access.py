"""Whom Greenroom serves: its team, guests if the config allows them, and listed bots."""

from typing import Literal, NamedTuple

from bot.app.application import App
from bot.meeting.values import Person, Place
from bot.platforms import PLATFORMS
from bot.project import Project
from bot.storage import access

BOT_MEETINGS, BOT_GAP_SECONDS = 10, 3600

Membership = Literal["member", "guest", "outsider"]


class Origin(NamedTuple):
    """What a platform says of a person."""

    is_ours: bool  # they belong to a workspace that is served
    is_guest_account: bool = False
    in_shared_channel: bool = False  # they write in a channel that a served workspace shares


async def default_workspaces(app: App, platform: str, present: list[str]) -> list[str]:
    """Those that are served if the config lists none. `present`: those it is in, oldest first."""
    if not PLATFORMS[platform].anyone_can_add:
        return present
    return await access.first_workspaces(app.store, platform, present)


def is_listed(project: Project, person: Person) -> bool:
    """Whether the config names the person, who then counts as a member wherever they are from."""
    return person.id in project.config.listed_ids


def membership(project: Project, origin: Origin) -> Membership:
    """What someone is whom the config does not name."""
    if origin.is_ours:
        return "guest" if origin.is_guest_account else "member"
    return "guest" if project.config.access.guests and origin.in_shared_channel else "outsider"


def is_listed_bot(project: Project, ids: tuple[str, ...]) -> bool:
    """Whether a mention from the bot with these ids starts a meeting."""
    return not set(ids).isdisjoint(project.config.access.bots)


async def may_bot_start(app: App, place: Place, message: str) -> bool:
    """Ends any loop with another bot: bots start only so many meetings in a row in a channel."""
    name = f"bots:{place.channel_id}"
    return await access.count_in_a_row(
        app.store, name, message, most=BOT_MEETINGS, gap=BOT_GAP_SECONDS
    )
