"""An ActionTask: a channel's own copy of a space."""

import hashlib
from typing import Self

from bot.frozen import Frozen
from bot.spaces.templates import Role, Space
from bot.spaces.variables import Values
from bot.text import normalize

ID_LENGTH = 10


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:ID_LENGTH]


def experiment_name(experiment: str) -> str:
    """What its ledger, seats, lease and receipt go by, and its clones' channels start with."""
    return f"experiment:{experiment}"


class Task(Frozen):
    """Its id follows from the channel and the space, so replicas can't create it twice."""

    id: str
    channel: str
    space: Space

    @classmethod
    def of(cls, channel: str, space: Space) -> Self:
        return cls(id=_digest(f"{channel}\n{normalize(space.name)}"), channel=channel, space=space)

    @property
    def default_conversation(self) -> str:
        """The one that the task starts with. Its first meeting is held there."""
        return _digest(self.id)

    @property
    def is_a_clone(self) -> bool:
        return self.channel.startswith(experiment_name(""))

    @property
    def agents(self) -> tuple[Role, ...]:
        return self.space.roles

    @property
    def defaults(self) -> Values:
        declared = self.space.shared_variables.items()
        return {name: each.default for name, each in declared if each.default is not None}
