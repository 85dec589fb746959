"""Whom Greenroom serves."""

from bot.frozen import UserWritten
from bot.spaces.field_types import ChatIds


class Access(UserWritten):
    """The settings under `access`."""

    workspaces: ChatIds | None = None  # Slack teams and Discord servers; None: our own
    guests: bool = False  # whether other organisations' people in a shared channel are served
    bots: ChatIds = ()  # whose mention starts a meeting
