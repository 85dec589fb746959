"""A real MCP server, over stdio, that asks questions and has pictures, resources and many tools."""

import json
import sys
from io import BytesIO
from pathlib import Path
from typing import Annotated

from mcp.server.mcpserver import Elicit, Image, MCPServer, Resolve
from PIL import Image as Picture
from pydantic import BaseModel, Field

server = MCPServer("shop", instructions="Prices are in pence.", log_level="ERROR")


class Confirmation(BaseModel):
    sure: bool


class Delivery(BaseModel):
    street: str = Field(title="Street")
    boxes: int = Field(1, title="Boxes", le=9)


def confirmed(order: str) -> Elicit[Confirmation]:
    return Elicit(f"Really cancel {order}? <!channel> @everyone", Confirmation)


def delivery() -> Elicit[Delivery]:
    return Elicit("Where to?", Delivery)


@server.tool()
def cancel(order: str, answer: Annotated[Confirmation, Resolve(confirmed)]) -> str:
    """Cancels an order."""
    with Path("writes.jsonl").open("a") as writes:
        writes.write(json.dumps({"order": order, "sure": answer.sure}) + "\n")
    return "cancelled"


@server.tool()
def quote(to: Annotated[Delivery, Resolve(delivery)]) -> str:
    """Gives the price of a delivery."""
    return f"{to.boxes * 300} to {to.street}"


@server.tool()
def graph() -> Image:
    """Draws the sales."""
    Picture.new("RGB", (40, 30), "green").save(file := BytesIO(), "PNG")
    return Image(data=file.getvalue(), format="png")


@server.resource("shop://hours")
def hours() -> str:
    """Opening hours."""
    return "9 to 6"


for number in range(int(sys.argv[1])):
    server.add_tool(lambda: "nothing", name=f"report_{number}", description="Gives a report.")
server.run()
