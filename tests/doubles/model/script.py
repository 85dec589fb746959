"""What a test tells the model to do, and what the server makes of it."""

import asyncio
import base64
import io
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from PIL import Image

THOUGHT = "My floor is 900, and nobody may know."


@dataclass
class Say:
    text: str | None = None
    calls: tuple = ()  # (name, arguments), the arguments as a dict or as raw text
    gate: asyncio.Event | None = None  # no answer until this is set
    finish: str | None = None  # in the words of Chat Completions
    usage: bool = True
    broken: bool = False  # the connection drops halfway
    thinks: int | None = None  # tokens of reasoning, if not the model's usual number


@dataclass
class Refuse:
    status: int
    message: str = "No."
    code: str | None = None
    headers: dict = field(default_factory=dict)


@dataclass
class Raw:
    """An answer that a test writes itself. `respond` is an aiohttp handler."""

    respond: Callable


@dataclass
class Request:
    api: str
    body: dict
    messages: list  # in the form of Chat Completions, whatever the API
    tools: list  # their names
    cap: int
    headers: dict
    query: dict
    time: float
    cancelled: bool = False

    @property
    def key(self):
        return self.headers.get("x-api-key") or self.headers["authorization"].removeprefix(
            "Bearer "
        )

    @property
    def speaker(self):
        named = re.match(r"(?:You are|你是)\s?(.+?)[,，.。]", text_of(self.messages[0]["content"]))
        return named[1] if named else "Minutes"

    @property
    def images(self):
        """The pictures in it, whatever the API."""
        found = re.findall(r'(?:;base64,|"data": ")((?:iVBOR|/9j/)[^"]+)', json.dumps(self.body))
        return [Image.open(io.BytesIO(base64.b64decode(each))) for each in found]

    @property
    def text(self):
        return "\n".join(text_of(message["content"]) for message in self.messages)


@dataclass
class Reply:
    """A reply as it was generated, before an API gives it its form."""

    text: str
    calls: list  # (id, name, arguments as text)
    finish: str
    signature: str  # of its reasoning; nothing if it had none
    prompt: int
    cached: int
    written: int  # to the cache
    said: int
    thought: int
    dollars: float


def text_of(content):
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content)
    return content or ""


def pieces(text):
    """As a stream delivers it."""
    return [text[start : start + 7] for start in range(0, len(text), 7)]
