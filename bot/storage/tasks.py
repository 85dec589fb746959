"""An ActionTask: a channel's own copy of a space."""

import hashlib
from typing import Self

from bot.base_models import Frozen
from bot.spaces.templates import Role, Space
from bot.spaces.variables import Values
from bot.text import normalize

ID_LENGTH = 10


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:ID_LENGTH]


def experiment_name(experiment: str) -> str:
    """The name in an experiment's Redis keys, and the prefix of its runs' channels."""
    return f"experiment:{experiment}"


class Task(Frozen):
    """A channel's copy of a space. Its id is a hash of both, so processes can't create it twice."""

    id: str
    channel: str
    space: Space

    @classmethod
    def of(cls, channel: str, space: Space) -> Self:
        """The task for this space in this channel."""
        return cls(id=_digest(f"{channel}\n{normalize(space.name)}"), channel=channel, space=space)

    @property
    def default_conversation(self) -> str:
        """The id of the task's first conversation."""
        return _digest(self.id)

    @property
    def is_a_clone(self) -> bool:
        """Whether an experiment made this task."""
        return self.channel.startswith(experiment_name(""))

    @property
    def agents(self) -> tuple[Role, ...]:
        return self.space.roles

    @property
    def defaults(self) -> Values:
        """The default values of the shared variables that have one."""
        declared = self.space.shared_variables.items()
        return {name: each.default for name, each in declared if each.default is not None}
