"""What may be spent, and how many meetings may run at once."""

from typing import Annotated

from pydantic import Field

from bot.base_models import UserWritten
from bot.meeting.values import Allowance
from bot.spaces.field_types import ChatId, Count, Money, Names


class Cap(UserWritten):
    """A limit on tokens, on money or on both."""

    tokens: Count | None = None
    cost: Money | None = None

    @property
    def allowance(self) -> Allowance:
        return Allowance.of(self.tokens, self.cost)


class Periods(UserWritten):
    """The caps for a day and for a month."""

    day: Cap = Cap()
    month: Cap = Cap()


class HolderCaps(Periods):
    """The caps of one person or one channel."""

    meetings_at_once: Count | None = None


class Caps(UserWritten):
    """Everything under `caps`."""

    meeting: Cap = Cap()
    person: HolderCaps = HolderCaps()
    channel: HolderCaps = HolderCaps()
    deployment: Periods = Periods()
    people: dict[ChatId, HolderCaps] = Field(default_factory=dict)
    channels: dict[ChatId, HolderCaps] = Field(default_factory=dict)
    on_call_share: Annotated[float, Field(ge=0, lt=1)] = 0.2
    on_call_spaces: Names = ("on-call",)

    @property
    def in_money(self) -> bool:
        holders = (self.person, self.channel, *self.people.values(), *self.channels.values())
        periods = (cap for each in (self.deployment, *holders) for cap in (each.day, each.month))
        return any(cap.cost for cap in (self.meeting, *periods))

    def of_person(self, person: str) -> HolderCaps:
        """A person's caps: their own entry over the defaults."""
        return _over(self.person, self.people.get(person))

    def of_channel(self, channel: str) -> HolderCaps:
        """A channel's caps: its own entry over the defaults."""
        return _over(self.channel, self.channels.get(channel))


def _over(usual: HolderCaps, own: HolderCaps | None) -> HolderCaps:
    """Merges the two. Key by key, the specific entry wins."""
    changes = {key: getattr(own, key) for key in own.model_fields_set} if own else {}
    return usual.model_copy(update=changes) if changes else usual
