"""Which channel each alert goes to."""

from typing import Annotated

from pydantic import Field

from bot.base_models import UserWritten
from bot.spaces.field_types import ChatId, ChatIds, Text


class Route(UserWritten):
    """Sends the alerts that match to a channel and a space."""

    match: dict[str, str] = Field(default_factory=dict)
    channel: ChatId
    space: Text = "on-call"
    responders: Annotated[ChatIds, Field(max_length=15)] = ()


class Alerts(UserWritten):
    """The routes, and how many alerts get a meeting of their own within a time window."""

    routes: tuple[Route, ...] = ()
    meetings: Annotated[int, Field(ge=0)] = 3
    window_seconds: Annotated[int, Field(ge=1, le=365 * 86400)] = 900

    @property
    def webhook_routes(self) -> list[Route]:
        """The routes for alerts that come over HTTP."""
        return list(self.routes)
