"""What the product has to know of each chat platform. An adapter registers its own."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class PlatformInfo:
    """A chat platform's name, ids and secrets."""

    name: str  # as ids start with it, in the config and in stored data
    title: str
    package: str  # has the modules that `adapters.chat.registry` describes
    id_pattern: str
    id_example: str
    workspace_pattern: str
    owner: str = "workspace"  # what a deployment's tokens belong to, in the platform's word
    tokens: tuple[str, ...]  # environment variables; with any of them set, it is connected
    other_secrets: tuple[str, ...] = ()
    message_link: str  # a pattern for the start of a link to one of its messages
    anyone_can_add: bool = False  # whether a stranger can add the bot to a workspace of their own
    # For each kind of call that is limited over the whole workspace, how many it takes a minute.
    calls_a_minute: Mapping[str, int] = field(default_factory=dict)


PLATFORMS: dict[str, PlatformInfo] = {}


def register(platform: PlatformInfo) -> None:
    """Makes a platform known. Its adapter calls this when it is imported."""
    PLATFORMS[platform.name] = platform
