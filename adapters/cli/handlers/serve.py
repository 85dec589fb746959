"""`greenroom worker`, and `serve`, which also connects each platform that has tokens."""

import asyncio
import gc
import itertools
import os
import signal
from collections.abc import Coroutine
from contextlib import AsyncExitStack
from functools import partial
from typing import Any

import structlog
from aiohttp import web

import bot
from adapters.chat import registry
from adapters.chat.context import ChatContext
from adapters.chat.delivery import experiment_thread, meeting_thread
from adapters.chat.platform import PlatformError
from adapters.cli.bootstrap import set_up_tracing
from adapters.cli.logs import set_up_logging
from adapters.cli.milestones import log_milestones
from adapters.http import alerts, api, health
from adapters.http.metrics import Metrics
from adapters.http.server import listening
from bot.app import App, StorageError, deployment, local_models, monitoring
from bot.app.deployment import OtherDeploymentError
from bot.app.service import Service, load_slow_parts
from bot.cancellation import cancel, to_the_end, unless
from bot.errors import UserError
from bot.platforms import PLATFORMS, PlatformInfo
from bot.project import Project

logger = structlog.get_logger()

LONGEST_BACKOFF = 30


def serve(model: str | None, chat: bool) -> int:
    """Runs the service, and returns the exit status. Errors go to the log, like all output."""
    app = App(project := Project(model=model))
    set_up_logging(project, service=True)
    try:
        set_up_tracing(project)
        server = Server(app, chat=chat)
        local_models.start_all(app)
        load_slow_parts()
        for problem in project.check([]):
            logger.warning(str(problem))
        # With a thousand meetings, collecting long-lived objects took a fifth of the CPU.
        gc.freeze()
        gc.enable()
        asyncio.run(_until_signalled(app, server))
    except UserError as error:
        logger.error(str(error))
        return 2
    except Exception:
        logger.exception(
            "Greenroom can't go on. Another process can continue from what Redis has stored"
        )
        return 1
    logger.info("Stopped")
    return 0


async def _until_signalled(app: App, server: "Server") -> None:
    async with app.open():
        signalled = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, signalled.set)
        await unless(_exit_if_stuck(app, signalled), server.run(signalled))


async def _exit_if_stuck(app: App, signalled: asyncio.Event) -> None:
    """Exits if shutdown hangs, as results wait to be stored in a Redis that does not answer."""
    await signalled.wait()
    project = app.project
    longest_write = max((s.timeout_seconds for s in project.config.sources.values()), default=0)
    await asyncio.sleep(longest_write + project.settings.greenroom_lease_seconds)
    while await monitoring.redis_answers(app):  # noqa: ASYNC110
        await asyncio.sleep(1)
    logger.error("Stopped without Redis, which does not answer")
    os._exit(1)


class Server:
    """A worker, the HTTP port and, with `chat`, a connection to each platform that has tokens."""

    def __init__(self, app: App, *, chat: bool) -> None:
        self._app, project = app, app.project
        self._connections = {
            platform.name: registry.connection(platform, project.environment)
            for platform in (registry.configured(project.environment) if chat else ())
        }
        api.check_settings(project.settings)
        if not chat:
            return
        alerts.check_settings(project)
        if not (self._connections or project.settings.greenroom_api_token):
            raise UserError(
                f"No chat platform has tokens. Set {registry.token_names()}, in the environment "
                "or in .env. 'greenroom init' prints the steps. For the HTTP API alone, set "
                "GREENROOM_API_TOKEN."
            )
        for route in project.config.alerts.routes:
            if route.channel.partition(":")[0] not in self._connections:
                logger.warning(
                    "Alerts wait for a process with this platform's tokens", channel=route.channel
                )

    async def run(self, stop: asyncio.Event) -> None:
        """Serves until it is told to stop, or every platform has refused its settings."""
        monitoring.observe(self._app, log_milestones)
        app, service = self._app, Service(self._app)
        platforms = registry.configured(app.project.environment)
        await unless(stop.wait(), self._require_own_redis(platforms))
        if stop.is_set():
            return
        async with AsyncExitStack() as stack:
            if (settings := self._app.project.settings).greenroom_http_port:
                await stack.enter_async_context(listening(settings, self._routes(service, stop)))
            logger.info("Started", version=bot.__version__)
            connecting = [self._connect_all(service)] if self._connections else []
            endings = [_told_to_stop(stop), deployment.watch(app, platforms)]
            await _until_one_ends(*endings, *service.duties(), *connecting)

    async def _require_own_redis(self, platforms: list[PlatformInfo]) -> None:
        """No work is taken until the tokens are known to be this deployment's."""
        for platform in platforms:
            for backoff in (min(2**count, LONGEST_BACKOFF) for count in itertools.count()):
                try:
                    await self._require_own(platform)
                except OtherDeploymentError:
                    raise
                except UserError:
                    pass  # the token is refused, which connecting reports
                except PlatformError as error:
                    if platform.name in await deployment.owners(self._app):
                        logger.warning(
                            f"Waiting to ask {platform.title} whose the token is", why=str(error)
                        )
                        await asyncio.sleep(backoff)
                        continue
                break

    async def _require_own(self, platform: PlatformInfo) -> None:
        identify = partial(registry.owner, platform, self._app.project.environment)
        await deployment.require_own(self._app, platform, identify)

    def _routes(self, service: Service, stop: asyncio.Event) -> list[web.RouteDef]:
        app, sockets = self._app, {name: each.is_up for name, each in self._connections.items()}
        return [
            *(route for each in self._connections.values() for route in each.routes()),
            alerts.route(app),
            *api.routes(app),
            *health.routes(service.health, sockets, stop),
            web.get("/metrics", Metrics(app, service.health, sockets).scrape),
        ]

    async def _connect_all(self, service: Service) -> None:
        try:
            async with asyncio.TaskGroup() as group:
                tasks = [group.create_task(self._connect(n, service)) for n in self._connections]
        except* OtherDeploymentError as refusals:
            raise refusals.exceptions[0] from None
        raise UserError("\n".join(task.result() for task in tasks))

    async def _connect(self, name: str, service: Service) -> str:
        """Keeps one platform connected, whatever the others do. Returns why it gave up."""
        app, title, backoff = self._app, PLATFORMS[name].title, 1
        while True:
            try:
                await self._require_own(PLATFORMS[name])
                async with self._connections[name].connect(partial(ChatContext, app)) as platform:
                    await ChatContext(app, platform).served_workspaces()  # settles the default
                    logger.info(f"Connected to {title}")
                    backoff = 1
                    await service.deliver(
                        name,
                        partial(meeting_thread.deliver, app, platform),
                        partial(experiment_thread.deliver, app, platform),
                    )
            except OtherDeploymentError:
                raise
            except UserError as error:
                if len(self._connections) > 1:
                    logger.error(str(error))
                return str(error)
            except (PlatformError, StorageError) as error:
                logger.warning(f"Not connected to {title} yet", why=str(error))
            except Exception:
                logger.exception(f"The connection to {title} failed")
            await asyncio.sleep(backoff)
            backoff = min(2 * backoff, LONGEST_BACKOFF)


async def _told_to_stop(stop: asyncio.Event) -> None:
    await stop.wait()
    logger.info("Stopping, once any running write has finished")


async def _until_one_ends(*work: Coroutine[Any, Any, object]) -> None:
    """Runs tasks until one ends, then cancels the rest together, so none waits for another."""
    tasks = [asyncio.create_task(each) for each in work]
    try:
        ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        await to_the_end(asyncio.gather(*map(cancel, tasks)))
    for task in ended:
        task.result()
