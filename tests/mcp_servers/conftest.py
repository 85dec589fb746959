import sys

import pytest

from bot.tools.mcp.source import McpSource
from tests.chat.conftest import chat, team  # noqa: F401
from tests.support import OPS


@pytest.fixture
async def connect(folder, store):
    """Each call gives the server `ops` as another process would have it."""
    opened = []

    def connect(**keys):
        if keys:
            folder.config(mcp_servers={"ops": keys})
        project = folder.project()
        opened.append(McpSource("ops", project.config.mcp_servers["ops"], project, store.redis))
        return opened[-1]

    yield connect
    for server in opened:
        await server.close()


@pytest.fixture
def shop(folder):
    def configure(more_tools=0, **space):
        arguments = [str(OPS.with_name("asking.py")), str(more_tools)]
        reads = ["quote", "graph", "read_resource"]
        server = {"command": sys.executable, "args": arguments, "read_only": reads}
        folder.config(mcp_servers={"shop": server})
        folder.space(tools=["shop.*"], **space)

    return configure


async def call(server, name, **arguments):
    [tool] = [each for each in await server.tools() if each.name == f"ops.{name}"]
    return await tool.run(arguments)
