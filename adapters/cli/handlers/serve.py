"""`greenroom worker`, and `serve`, which also connects each platform that has tokens."""

import asyncio
import gc
import os
import signal
from collections.abc import Callable, Coroutine
from contextlib import AbstractAsyncContextManager, AsyncExitStack, suppress
from functools import partial
from typing import Any, Protocol

import structlog
from aiohttp import web
from redis.exceptions import RedisError

import bot
from adapters.chat.context import ChatContext
from adapters.chat.delivery import experiment_thread
from adapters.chat.delivery.meeting_thread import deliver
from adapters.chat.platform import Platform, PlatformError
from adapters.cli.handlers.run import models_for
from adapters.cli.logs import set_up_logging
from adapters.cli.milestones import log_milestones
from adapters.cli.working import duties
from adapters.http import alerts, health
from adapters.http.metrics import Metrics
from adapters.http.server import listening
from adapters.slack.manifest import PATH
from bot.cancellation import cancel, to_the_end, unless
from bot.errors import UserError
from bot.llm.client import Models
from bot.llm.endpoint import Endpoint
from bot.llm.tokens import encoding
from bot.project import Project
from bot.spaces import cel
from bot.storage.store import Store, open_store
from bot.worker.driver import Driver, open_driver
from bot.worker.queues import Queues

logger = structlog.get_logger()

LONGEST_BACKOFF = 30


class Connection(Protocol):
    name: str

    def connect(
        self, context_for: Callable[[Platform], ChatContext]
    ) -> AbstractAsyncContextManager[Platform]:
        """Raises `UserError` for a wrong setting, and `PlatformError` if a retry may help."""

    async def is_up(self) -> bool:
        """Whether the platform's events can reach us right now."""


def serve(model: str | None, chat: bool) -> int:
    """Why it ended goes to the log too, so that nothing but log lines is ever written."""
    project = Project(model=model)
    set_up_logging(project, service=True)
    try:
        service = Service(project, chat)
        models = models_for(_endpoints(project))
        encoding()
        cel.names_in("true")  # as slow to load, and it would hold up the first click
        for problem in project.check([]):
            logger.warning(str(problem))
        # With a thousand meetings, looking through what never dies took a fifth of the CPU.
        gc.freeze()
        gc.set_threshold(20_000, 20, 50)
        asyncio.run(_until_signalled(project, service, models))
    except UserError as error:
        logger.error(str(error))
        return 2
    except Exception:
        logger.exception("Greenroom can't go on. What Redis has stored, another process takes up")
        return 1
    logger.info("Stopped")
    return 0


async def _until_signalled(project: Project, service: "Service", models: Models) -> None:
    async with open_store(project) as store:
        signalled = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, signalled.set)
        await unless(
            _exit_if_stuck(project, store, signalled), service.run(store, models, signalled)
        )


async def _exit_if_stuck(project: Project, store: Store, signalled: asyncio.Event) -> None:
    """On its way out, Docket waits for ever on a Redis that is frozen, and can't be cancelled."""
    await signalled.wait()
    longest_write = max((s.timeout_seconds for s in project.config.sources.values()), default=0)
    await asyncio.sleep(longest_write + store.lease_seconds)
    while await health.redis_answers(store):  # noqa: ASYNC110
        await asyncio.sleep(1)
    logger.error("Stopped without Redis, which does not answer")
    os._exit(1)


class Service:
    def __init__(self, project: Project, chat: bool = True) -> None:
        self._project = project
        self._connections: dict[str, Connection] = {}
        self._routes: list[web.RouteDef] = []
        if chat:
            self._add_platforms()

    def _add_platforms(self) -> None:
        settings = self._project.settings
        # Each SDK is slow to import, so only a platform in use is.
        if settings.slack_bot_token or settings.slack_app_token:
            from adapters.slack.connection import Slack

            self._connections["slack"] = slack = Slack(settings)
            self._routes.append(web.post(PATH, slack.request))
        if settings.discord_token:
            from adapters.discord.connection import Discord

            self._connections["discord"] = Discord(settings)
        alerts.check_settings(self._project)
        if not self._connections:
            raise UserError(
                "No chat platform has tokens. Set SLACK_BOT_TOKEN and SLACK_APP_TOKEN, or "
                "DISCORD_TOKEN, in the environment or in .env. 'greenroom init' prints the steps."
            )
        for route in self._project.config.alerts.routes:
            if route.channel.partition(":")[0] not in self._connections:
                logger.warning(
                    "Alerts wait for a replica with this platform's tokens", channel=route.channel
                )

    async def run(self, store: Store, models: Models, stop: asyncio.Event) -> None:
        """Until it is told to stop, or every platform has refused its settings."""
        store.observers.append(log_milestones)
        async with AsyncExitStack() as stack:
            driver = await stack.enter_async_context(open_driver(self._project, store, models))
            queues = await stack.enter_async_context(Queues(store))
            if port := self._project.settings.greenroom_http_port:
                await stack.enter_async_context(listening(port, self._all_routes(store, stop)))
            logger.info("Started", version=bot.__version__)
            attending = [self._attend_all(driver, queues)] if self._connections else []
            await _until_one_ends(_told_to_stop(stop), *duties(driver, queues), *attending)

    def _all_routes(self, store: Store, stop: asyncio.Event) -> list[web.RouteDef]:
        sockets = {name: connection.is_up for name, connection in self._connections.items()}
        metrics = Metrics(store, sockets)
        store.observers.append(metrics.observe)
        return [
            *self._routes,
            alerts.route(self._project, store),
            *health.routes(store, sockets, stop),
            web.get("/metrics", metrics.scrape),
        ]

    async def _attend_all(self, driver: Driver, queues: Queues) -> None:
        async with asyncio.TaskGroup() as group:
            attending = [
                group.create_task(self._attend(connection, driver, queues))
                for connection in self._connections.values()
            ]
        raise UserError("\n".join(task.result() for task in attending))

    async def _attend(self, connection: Connection, driver: Driver, queues: Queues) -> str:
        """Keeps one platform connected, whatever the others do. Returns why it gave up."""
        project, store, backoff = self._project, driver.store, 1
        while True:
            try:
                async with connection.connect(
                    partial(ChatContext, project, store, driver.bases)
                ) as platform:
                    logger.info(f"Connected to {connection.name}")
                    backoff = 1
                    await _until_one_ends(
                        queues.work(platform.name, partial(deliver, project, store, platform)),
                        experiment_thread.attend(store, platform),
                    )
            except UserError as error:
                if len(self._connections) > 1:
                    logger.error(str(error))
                return str(error)
            except (PlatformError, RedisError) as error:
                logger.warning(f"Not connected to {connection.name} yet", why=str(error))
            except Exception:
                logger.exception(f"The connection to {connection.name} failed")
            await asyncio.sleep(backoff)
            backoff = min(2 * backoff, LONGEST_BACKOFF)


async def _told_to_stop(stop: asyncio.Event) -> None:
    await stop.wait()
    logger.info("Stopping, once any running write has finished")


async def _until_one_ends(*work: Coroutine[Any, Any, object]) -> None:
    """The rest are cancelled all at once, so one that must finish a write holds up no other."""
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
        with suppress(*([UserError] if names.keys() - {"default"} else [])):
            endpoints.append(project.endpoints.named(name))
    return endpoints
