"""Loads one library, with its telemetry off and no network, and carries out Greenroom's orders."""

import asyncio
import importlib
import os
import sys
from typing import Any, Protocol

from .line import Line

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
    """What each library's `open_graph(line, dimensions)` gives. Its files go in this folder."""

    async def update(self, texts: dict[str, str], held: list[str]) -> None:
        """Takes all the passages by their ids, and the ids that it has. Leaves its files whole."""

    async def search(self, query: str, count: int) -> list[str]:
        """The ids of passages, best first."""


def main() -> None:
    os.environ.update(QUIET)
    line = Line()
    asyncio.run(_obey(line, sys.argv[2]))


async def _obey(line: Line, name: str) -> None:
    sys.addaudithook(_no_network)  # only now, as on Windows the event loop needs a socket
    graph: Graph
    while True:
        message = await asyncio.to_thread(line.orders.get)
        result, given = None, message["given"]
        try:
            module = importlib.import_module(f".{name}", __package__)
            match message["order"]:
                case "open":
                    graph = await module.open_graph(line, **given)
                case "update":
                    await graph.update(**given)
                case "search":
                    result = await graph.search(**given)
        except ModuleNotFoundError as error:
            line.say(missing=error.name)
        except Exception as error:
            line.say(failed=f"{type(error).__name__}: {error}")
        else:
            line.say(done=result)


def _no_network(event: str, _: Any) -> None:
    if event in NETWORK:
        raise PermissionError("Greenroom gives a graph library no network")
