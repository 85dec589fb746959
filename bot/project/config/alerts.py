"""Which channel each alert goes to, and which alerts are one incident."""

from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import Field, model_validator

from bot.base_models import UserWritten
from bot.spaces.field_types import ChatId, ChatIds, Names, Text

DAY = 86400

Pinged = Annotated[ChatIds, Field(max_length=15)]


class Route(UserWritten):
    """Sends the alerts that match to a channel and a space."""

    match: dict[str, str] = Field(default_factory=dict)
    channel: ChatId
    space: Text = "on-call"
    responders: Pinged = ()
    group_by: Names | None = None  # None: as the sender groups them
    critical: dict[str, Names] | None = None  # None: as the sender says
    escalate_to: Pinged = ()
    escalate_seconds: Annotated[float, Field(ge=0, le=DAY)] = 0
    wait_seconds: Annotated[float, Field(ge=0, le=DAY)] | None = None  # None: the space's
    watch: bool = False  # it takes listed bots' posts in its channel, and no webhook's alerts

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if bool(self.escalate_to) != bool(self.escalate_seconds):
            raise ValueError("escalation takes both 'escalate_to' and 'escalate_seconds'")
        if self.watch and (self.match or self.group_by):
            raise ValueError("a post has no labels, so leave 'match' and 'group_by' out of a watch")
        return self

    def is_critical(self, labels: Mapping[str, str]) -> bool | None:
        """Whether any label has a value that `critical` lists. None if the route doesn't say."""
        if self.critical is None:
            return None
        return any(
            labels.get(label, "").lower() in map(str.lower, values)
            for label, values in self.critical.items()
        )


class Alerts(UserWritten):
    """The routes, and how many incidents get a meeting at once within a time window."""

    routes: tuple[Route, ...] = ()
    meetings: Annotated[int, Field(ge=0)] = 3
    window_seconds: Annotated[int, Field(ge=1, le=365 * DAY)] = 900

    @property
    def webhook_routes(self) -> list[Route]:
        """The routes for alerts that come over HTTP."""
        return [route for route in self.routes if not route.watch]

    @property
    def pinged(self) -> set[str]:
        """The people and groups that any route pages."""
        return {each for route in self.routes for each in (*route.responders, *route.escalate_to)}

    def watching(self, channel: str) -> Route | None:
        """The route that watches a channel, if any."""
        return next((each for each in self.routes if each.watch and each.channel == channel), None)
