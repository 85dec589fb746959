"""`greenroom worker`, and `serve`, which also connects each platform that has tokens."""

import asyncio
import signal
from collections.abc import Callable, Coroutine
from contextlib import AbstractAsyncContextManager, AsyncExitStack, suppress
from functools import partial
from typing import Any, Protocol

import structlog
from aiohttp import web
from redis.exceptions import RedisError

from adapters.chat.delivery import deliver
from adapters.chat.desk import Desk
from adapters.chat.platform import Platform, Trouble
from adapters.cli.holding import models_for
from adapters.cli.process import with_store
from adapters.cli.working import duties
from adapters.http import alerts
from adapters.http.server import listening
from adapters.slack.manifest import PATH
from bot.errors import Mistake
from bot.llm.client import Models
from bot.llm.endpoints import Endpoint, endpoint
from bot.llm.tokens import encoding
from bot.project import Project
from bot.runtime.driver import open_driver
from bot.runtime.queues import Queues
from bot.runtime.race import cancel, to_the_end
from bot.runtime.store import Store

logger = structlog.get_logger()

LONGEST_BACKOFF = 30


class Connection(Protocol):
    name: str

    def connect(
        self, desk_for: Callable[[Platform], Desk]
    ) -> AbstractAsyncContextManager[Platform]:
        """Raises `Mistake` if the settings are wrong, and `Trouble` if trying again may help."""


def serve(model: str | None, chat: bool) -> None:
    project = Project(model=model)
    service = Service(project, chat)
    models = models_for(_endpoints(project))
    encoding()

    async def until_signalled(store: Store) -> None:
        for problem in project.check([]):
            logger.warning(str(problem))
        for route in project.config.alerts.routes:
            if chat and not service.connects(route.channel.partition(":")[0]):
                logger.warning(
                    "Alerts wait for a replica with this platform's tokens", channel=route.channel
                )
        signalled = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, signalled.set)
        await service.run(store, models, signalled)

    with_store(project, until_signalled)


class Service:
    def __init__(self, project: Project, chat: bool = True) -> None:
        settings = project.settings
        self._project = project
        self._connections: list[Connection] = []
        self._routes: list[web.RouteDef] = []
        if not chat:
            return
        # Each SDK is slow to import, so only a platform in use is.
        if settings.slack_bot_token or settings.slack_app_token:
            from adapters.slack.connection import Slack

            self._connections.append(slack := Slack(settings))
            self._routes.append(web.post(PATH, slack.request))
        if settings.discord_token:
            from adapters.discord.connection import Discord

            self._connections.append(Discord(settings))
        listens = settings.greenroom_http_port and settings.greenroom_webhook_token
        if project.config.alerts.routes and not listens:
            raise Mistake("To take alerts, set GREENROOM_HTTP_PORT and GREENROOM_WEBHOOK_TOKEN.")
        if not self._connections:
            raise Mistake(
                "No chat platform has tokens. Set SLACK_BOT_TOKEN and SLACK_APP_TOKEN, or "
                "DISCORD_TOKEN, in the environment or in .env. 'greenroom init' prints the steps."
            )

    def connects(self, platform: str) -> bool:
        return any(each.name.lower() == platform for each in self._connections)

    async def run(self, store: Store, models: Models, stop: asyncio.Event) -> None:
        """Until it is told to stop, or every platform has refused its settings."""
        async with AsyncExitStack() as stack:
            driver = await stack.enter_async_context(open_driver(self._project, store, models))
            queues = await stack.enter_async_context(Queues(store))
            if port := self._project.settings.greenroom_http_port:
                await stack.enter_async_context(
                    listening(port, [*self._routes, alerts.route(self._project, store)])
                )
            attending = [self._attend_all(store, queues)] if self._connections else []
            await _until_one_ends(stop.wait(), *duties(driver, queues), *attending)

    async def _attend_all(self, store: Store, queues: Queues) -> None:
        async with asyncio.TaskGroup() as group:
            attending = [
                group.create_task(self._attend(c, store, queues)) for c in self._connections
            ]
        raise Mistake("\n".join(task.result() for task in attending))

    async def _attend(self, connection: Connection, store: Store, queues: Queues) -> str:
        """Keeps one platform connected, whatever the others do. Returns why it gave up."""
        project, backoff = self._project, 1
        while True:
            try:
                async with connection.connect(partial(Desk, project, store)) as platform:
                    logger.info(f"Connected to {connection.name}")
                    backoff = 1
                    await queues.work(platform.name, partial(deliver, project, store, platform))
            except Mistake as mistake:
                if len(self._connections) > 1:
                    logger.error(str(mistake))
                return str(mistake)
            except (Trouble, RedisError) as trouble:
                logger.warning(f"Not connected to {connection.name} yet", why=str(trouble))
            except Exception:
                logger.exception(f"The connection to {connection.name} failed")
            await asyncio.sleep(backoff)
            backoff = min(2 * backoff, LONGEST_BACKOFF)


async def _until_one_ends(*work: Coroutine[Any, Any, object]) -> None:
    tasks = [asyncio.create_task(each) for each in work]
    try:
        ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        await to_the_end(asyncio.gather(*map(cancel, tasks)))
    for task in ended:
        task.result()


def _endpoints(project: Project) -> list[Endpoint]:
    """The default model has to work only if no others are listed."""
    names = project.config.models
    endpoints = []
    for name in {"default", *names}:
        with suppress(*([Mistake] if names.keys() - {"default"} else [])):
            endpoints.append(endpoint(project, name))
    return endpoints
