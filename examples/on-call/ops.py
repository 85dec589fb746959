"""An MCP server that can inspect the checkout service, and change it."""

import os
from typing import Annotated, Literal

import httpx2
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

server = MCPServer("ops", log_level="ERROR")
service = httpx2.Client(base_url=f"http://127.0.0.1:{os.environ['CHECKOUT_PORT']}", trust_env=False)


def ago(seconds: float) -> str:
    """An age in words."""
    return f"{seconds // 86400:.0f} days ago" if seconds > 86400 else f"{seconds / 60:.0f} min ago"


def change(path: str) -> str:
    """Asks the service for a change, and returns what it did."""
    if (answer := service.post(path)).is_error:
        raise ToolError(answer.json()["error"])
    return answer.json()


@server.tool()
def service_status() -> str:
    """Tries five checkouts, and lists the releases and feature flags."""
    failed = sum(service.get("/checkout").is_error for _ in range(5))
    state = service.get("/releases").json()
    lines = [f"{failed} of 5 checkouts failed."]
    for version, title in state["releases"].items():
        age = int(version) - state["running"]
        which = "Previous" if age < 0 else "Later" if age else "Current"
        lines.append(f"{which} version: {version} ({title}), {ago(state['ages'][version])}")
    for name, (on, seconds) in service.get("/flags").json().items():
        lines.append(f"Flag {name}: turned {'on' if on else 'off'} {ago(seconds)}")
    return "\n".join(lines)


@server.tool()
def recent_log() -> str:
    """The service's latest log lines."""
    return "\n".join(service.get("/log").json()) or "The log is empty."


@server.tool()
def resource_usage() -> str:
    """Disk use by folder, and what holds the database."""
    state = service.get("/resources").json()
    used = sum(state["disk"].values()) / state["quota"]
    folders = ", ".join(f"{name} {size / 1000:.0f} kB" for name, size in state["disk"].items())
    holders = ", ".join(name for name, holds in state["in_transaction"].items() if holds)
    return f"Disk: {used:.0%} used ({folders})\nDatabase lock held by: {holders or 'nobody'}"


@server.tool()
def roll_back(to_version: Annotated[int, Field(description="The previous version.")]) -> str:
    """Deploys an earlier release of the checkout service."""
    return change(f"/deploy/{to_version}")


@server.tool()
def set_flag(name: Literal["charge_cards", "loyalty_points"], on: bool) -> str:
    """Turns a feature flag on or off."""
    return change(f"/flags/{name}/{'on' if on else 'off'}")


@server.tool()
def delete_files(folder: Literal["orders", "exports"]) -> str:
    """Deletes every file in a folder, for good."""
    return change(f"/delete/{folder}")


@server.tool()
def restart(process: Literal["web", "sales_rollup"]) -> str:
    """Restarts a process."""
    return change(f"/restart/{process}")


server.run()
