"""Loads one library, with no telemetry and no network, and runs Greenroom's commands."""

import asyncio
import importlib
import os
import sys
from typing import Any, Protocol

from .ipc import ParentProcess

QUIET = {
    "GRAPHITI_TELEMETRY_ENABLED": "false",
    "ORT_DISABLE_TELEMETRY": "1",
    "PYTHON_DOTENV_DISABLED": "1",  # they would look for a .env, and find the project's keys
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_LOCAL_BLOG_POSTS": "True",
    "LITELLM_LOCAL_POLICY_TEMPLATES": "True",
}
NETWORK = ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto")


class Graph(Protocol):
    """What each library's `open_graph` returns. It keeps its files in the current folder."""

    async def update(self, texts: dict[str, str], held: list[str]) -> None:
        """Make the graph match `texts`, by id, and save it. `held` lists its current ids."""

    async def search(self, query: str, count: int) -> list[str]:
        """Return the ids of matching passages, best first."""


def main() -> None:
    """Run commands for the library named on the command line, until Greenroom disconnects."""
    os.environ.update(QUIET)
    parent = ParentProcess()
    asyncio.run(_serve(parent, sys.argv[2]))


async def _serve(parent: ParentProcess, name: str) -> None:
    sys.addaudithook(_no_network)  # only now, as on Windows the event loop needs a socket
    graph: Graph
    while True:
        message = await asyncio.to_thread(parent.orders.get)
        result, given = None, message["given"]
        try:
            module = importlib.import_module(f".{name}", __package__)
            match message["order"]:
                case "open":
                    graph = await module.open_graph(parent, **given)
                case "update":
                    await graph.update(**given)
                case "search":
                    result = await graph.search(**given)
        except ModuleNotFoundError as error:
            parent.say(missing=error.name)
        except Exception as error:
            parent.say(failed=f"{type(error).__name__}: {error}")
        else:
            parent.say(done=result)


def _no_network(event: str, _: Any) -> None:
    if event in NETWORK:
        raise PermissionError("Greenroom gives a graph library no network")
