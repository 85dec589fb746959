"""What the product has to know of each chat platform. An adapter registers its own."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class PlatformInfo:
    """A chat platform's name, ids and secrets."""

    name: str  # as ids start with it, in the config and in stored data
    title: str
    package: str  # has the modules that `adapters.chat.registry` describes
    id_pattern: str
    id_example: str
    tokens: tuple[str, ...]  # environment variables; with any of them set, it is connected
    other_secrets: tuple[str, ...] = ()


PLATFORMS: dict[str, PlatformInfo] = {}


def register(platform: PlatformInfo) -> None:
    """Makes a platform known. Its adapter calls this when it is imported."""
    PLATFORMS[platform.name] = platform
