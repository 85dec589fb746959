"""`greenroom deployment`, and its `move` and `forget-replica`."""

from functools import partial

from adapters.chat import registry
from adapters.chat.platform import PlatformError
from adapters.cli.bootstrap import with_any_config
from bot.app import App, deployment
from bot.errors import UserError
from bot.platforms import PLATFORMS


def show() -> None:
    """Prints the workspace and the application that the stored work is for."""
    owners = with_any_config(deployment.owners)
    for name, owner in sorted(owners.items()):
        print(f"{PLATFORMS[name].title} {PLATFORMS[name].owner}: {owner}")
    if not owners:
        print("No platform has connected yet. The first to connect gets this Redis.")


def move() -> None:
    """Gives the Redis to the workspace and the application of this project's tokens."""

    async def work(app: App) -> None:
        environment = app.project.environment
        if not (platforms := registry.configured(environment)):
            raise UserError(f"Set the new tokens first: {registry.token_names()}.")
        for platform in platforms:
            identify = partial(registry.owner, platform, environment)
            try:
                owner = await deployment.move(app, platform, identify)
            except PlatformError as error:
                raise UserError(f"{platform.title} could not be asked: {error}") from None
            print(f"This Redis belongs to the {platform.title} {platform.owner} {owner}.")

    with_any_config(work, read_only=False)


def forget_replica() -> None:
    """Lets writes run on a primary whose replica is gone."""
    with_any_config(deployment.forget_replica)
    print("Writes run without a replica, until Redis has one again.")
