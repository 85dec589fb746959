"""Keeps two teams' projects from sharing one Redis, where each would take the other's work."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable
from contextlib import suppress

from redis.exceptions import RedisError

from bot.app.application import App
from bot.errors import UserError
from bot.platforms import PlatformInfo
from bot.storage import redis_owner, replication
from bot.storage.redis_owner import Owner

WATCH_SECONDS = 5

Identify = Callable[[], Awaitable[str]]  # asks the platform whose this process's tokens are


class OtherDeploymentError(UserError):
    """This process's tokens are for another workspace or application than the stored work."""

    def __init__(self, platform: PlatformInfo, stored: str, own: str) -> None:
        super().__init__(
            f"This Redis belongs to the {platform.title} {platform.owner} {stored}, and these "
            f"tokens are for {own}. Give this project a Redis of its own. If the team has moved, "
            "run 'greenroom deployment move'."
        )


async def owners(app: App) -> dict[str, str]:
    """The id of the deployment's workspace or application, for each platform that has one."""
    return {name: owner.id for name, owner in (await redis_owner.owners(app.store)).items()}


async def require_own(app: App, platform: PlatformInfo, identify: Identify) -> None:
    """Raises `OtherDeploymentError` unless the Redis is this project's. The first to ask gets it.

    Tokens that have passed once are known, so a restart does not depend on the platform.
    """
    stored, token = (await redis_owner.owners(app.store)).get(platform.name), _digest(app, platform)
    if stored and token in stored.tokens:
        return
    own = Owner(id=await identify(), tokens=(*(stored.tokens if stored else ()), token))
    if (stands := await redis_owner.claim(app.store, platform.name, own)).id != own.id:
        raise OtherDeploymentError(platform, stands.id, own.id)


async def watch(app: App, platforms: list[PlatformInfo]) -> None:
    """Raises `OtherDeploymentError` once the deployment is moved away from this process."""
    seen: dict[str, str] = {}
    while True:
        with suppress(RedisError):
            now = await owners(app) if platforms else {}
            for platform in platforms:
                if stored := now.get(platform.name):
                    own = seen.setdefault(platform.name, stored)
                    if own != stored:
                        raise OtherDeploymentError(platform, stored, own)
        await asyncio.sleep(WATCH_SECONDS)


async def move(app: App, platform: PlatformInfo, identify: Identify) -> str:
    """Makes this project's workspace or application the deployment's, and returns its id."""
    own = Owner(id=await identify(), tokens=(_digest(app, platform),))
    if (await owners(app)).get(platform.name) != own.id:
        await redis_owner.replace(app.store, platform.name, own)
    return own.id


async def forget_replica(app: App) -> None:
    """Lets writes run although Redis's replica is gone."""
    await replication.forget_replica(app.store)


def _digest(app: App, platform: PlatformInfo) -> str:
    tokens = (app.project.environment.get(name, "") for name in platform.tokens)
    return hashlib.sha256("\n".join(tokens).encode()).hexdigest()[:32]
