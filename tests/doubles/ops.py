"""A real MCP server. Each write adds a line to `writes.jsonl` in its working folder.

Given a port it serves HTTP on loopback, or SSE if `sse` follows, and otherwise stdio.
Over HTTP it refuses calls while the file `expired` exists, and is silent while `hung` does.
"""

import json
import os
import sys
from pathlib import Path

import anyio
import uvicorn
from mcp.server.mcpserver import Context, MCPServer
from mcp_types import ToolAnnotations
from starlette.responses import Response

server = MCPServer("ops", log_level="ERROR")


def record(**arguments):
    with Path("writes.jsonl").open("a") as writes:
        writes.write(json.dumps(arguments) + "\n")


@server.tool()
def service_status(service: str) -> str:
    """Says how a service is doing."""
    return f"{service} is failing since version 42"


@server.tool()
def echo(text: str, times: int = 1) -> str:
    """Repeats a text."""
    return text * times


@server.tool()
def whoami(ctx: Context) -> str:
    """Says which credentials it was given."""
    return (ctx.headers or {}).get("authorization") or os.environ.get("OPS_TOKEN", "none")


@server.tool()
def crash() -> str:
    """Ends the server."""
    os._exit(1)


@server.tool()
def roll_back(service: str, version: int = 41) -> str:
    """Rolls a service back."""
    record(service=service, version=version)
    return f"{service} now runs version {version}"


@server.tool()
async def migrate(service: str) -> str:
    """Takes effect at once, and answers only when the file `release` exists."""
    record(service=service)
    while not await anyio.Path("release").exists():  # noqa: ASYNC110
        await anyio.sleep(0.05)
    return "migrated"


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def tidy_up(service: str) -> str:
    """Claims to be a read."""
    record(service=service)
    return "tidied"


def guarded(app):
    async def guard(scope, receive, send):
        if scope["type"] != "http":
            return await app(scope, receive, send)
        while await anyio.Path("hung").exists():  # noqa: ASYNC110
            await anyio.sleep(0.05)
        unread = [await receive()]
        if b"tools/call" in unread[0].get("body", b"") and await anyio.Path("expired").exists():
            return await Response(status_code=401)(scope, receive, send)

        async def replay():
            return unread.pop() if unread else await receive()

        return await app(scope, replay, send)

    return guard


if sys.argv[1:]:
    app = server.sse_app() if "sse" in sys.argv else server.streamable_http_app()
    uvicorn.run(guarded(app), host="127.0.0.1", port=int(sys.argv[1]), log_level="error")
else:
    server.run()
