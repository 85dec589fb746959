"""A server's resources, which agents list and read with the tool `read_resource`."""

from typing import Any

import mcp_types as types
from mcp import Client, MCPError

from bot.text import shorten
from bot.tools.mcp.content import result_of
from bot.tools.tool import Result

MOST_LISTED = 500

TOOL = types.Tool(
    name="read_resource",
    description="Read one of this server's resources, such as a file. Give no uri to list them.",
    input_schema={"type": "object", "properties": {"uri": {"type": "string"}}},
    annotations=types.ToolAnnotations(read_only_hint=True),
)


async def has_any(client: Client) -> bool:
    """Whether the server lists a resource or a template. Many declare them, and have none."""
    return bool(client.server_capabilities.resources and await _listed(client, most=1))


async def read(client: Client, arguments: dict[str, Any]) -> Result:
    """The resource at `uri`, or without one the list of them."""
    if uri := arguments.get("uri"):
        return await result_of((await client.read_resource(uri)).contents)
    lines = await _listed(client, MOST_LISTED + 1)
    more = ["[There are more]"] if lines[MOST_LISTED:] else []
    return Result("ok", "\n".join([*lines[:MOST_LISTED], *more]) or "There are no resources.")


async def _listed(client: Client, most: int) -> list[str]:
    lines: list[str] = []
    for list_page in (client.list_resource_templates, client.list_resources):
        cursor = None
        while len(lines) < most:
            try:
                page = await list_page(cursor=cursor)
            except MCPError as error:
                if error.code == types.CONNECTION_CLOSED:
                    raise
                break  # it has only the other kind
            entries = (
                [(each.uri, each.description or each.name) for each in page.resources]
                if isinstance(page, types.ListResourcesResult)
                else [(t.uri_template, t.description or t.name) for t in page.resource_templates]
            )
            lines += (f"- {uri}: {shorten(about, 150)}" for uri, about in entries)
            if not (entries and (cursor := page.next_cursor)):
                break
    return lines
