"""An MCP server that can inspect the checkout service, and roll it back."""

import os
from typing import Annotated

import httpx2
from mcp.server.mcpserver import MCPServer
from pydantic import Field

server = MCPServer("ops", log_level="ERROR")
service = httpx2.Client(base_url=f"http://127.0.0.1:{os.environ['CHECKOUT_PORT']}", trust_env=False)


@server.tool()
def service_status() -> str:
    """Tries five checkouts, and says how many failed and which releases there are."""
    failed = sum(service.get("/checkout").is_error for _ in range(5))
    state = service.get("/releases").json()
    lines = [f"{failed} of 5 checkouts failed."]
    for version, title in state["releases"].items():
        age = int(version) - state["running"]
        which = "Previous" if age < 0 else "Later" if age else "Current"
        lines.append(f"{which} version: {version} ({title})")
    return "\n".join(lines)


@server.tool()
def recent_log() -> str:
    """The service's latest log lines."""
    return "\n".join(service.get("/log").json())


@server.tool()
def roll_back(to_version: Annotated[int, Field(description="The previous version.")]) -> str:
    """Deploys an earlier release of the checkout service."""
    return service.post(f"/deploy/{to_version}").raise_for_status().text


server.run()
