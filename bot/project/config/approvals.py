"""Who approves writes, and how long they have."""

from typing import Annotated

from pydantic import Field

from bot.base_models import UserWritten
from bot.meeting.state import State
from bot.meeting.values import TERMINAL_POLICY, Policy, Timing
from bot.spaces.field_types import ChatId, ChatIds, Count, Text
from bot.text import named

YEAR = 365 * 24 * 3600


class PolicyEntry(UserWritten):
    """An approval policy, as the config writes it."""

    approvers: ChatIds = ()
    quorum: Count = 1
    self_approval: bool = True
    remind_seconds: Annotated[float, Field(ge=0, le=YEAR)] = 3600
    escalate_seconds: Annotated[float, Field(ge=0, le=YEAR)] = 0
    escalate_to: ChatIds = ()
    expire_seconds: Annotated[float, Field(ge=0, le=YEAR)] = 0


class Approvals(PolicyEntry):
    """The default policy, and its overrides for spaces, channels and tools."""

    spaces: dict[Text, PolicyEntry] = Field(default_factory=dict)
    channels: dict[ChatId, PolicyEntry] = Field(default_factory=dict)
    tools: dict[Text, PolicyEntry] = Field(default_factory=dict)

    @property
    def entries(self) -> list[PolicyEntry]:
        return [self, *self.spaces.values(), *self.channels.values(), *self.tools.values()]

    @property
    def everyone(self) -> list[str]:
        """The people and groups who may approve any write, also after an escalation."""
        return [each for entry in self.entries for each in (*entry.approvers, *entry.escalate_to)]

    def for_meeting(self, state: State, tool: str) -> Policy:
        """The policy for a write, in the place where the meeting began."""
        if state.place.is_terminal:
            return TERMINAL_POLICY
        return self.policy(state.space.name, state.place.channel_id, tool)

    def policy(self, space: str, channel: str, tool: str) -> Policy:
        """The policy for a tool in a space and channel. Key by key, the most specific wins."""
        layers = [
            self.spaces.get(named(space, self.spaces) or ""),
            self.channels.get(channel),
            self.tools.get(f"{tool.partition('.')[0]}.*"),
            self.tools.get(tool),
        ]
        entry: PolicyEntry = self
        for layer in filter(None, layers):
            entry = entry.model_copy(update=layer.model_dump(exclude_unset=True))
        timing = Timing(entry.remind_seconds, entry.escalate_seconds, entry.expire_seconds)
        return Policy(entry.approvers, entry.quorum, entry.self_approval, entry.escalate_to, timing)
