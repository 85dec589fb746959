"""What the benchmarks share: a model, a project with its embedded Redis, and the service."""

import argparse
import asyncio
import random
import re
import tempfile
import time
from collections import defaultdict
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from pydoc_data.topics import topics

import redis
from aiohttp import web

from bot.project.settings import Settings
from bot.storage.embedded_redis import embedded_redis
from tests.doubles.model.dialects import PLAIN
from tests.doubles.model.script import Reply
from tests.doubles.model.server import APIS
from tests.doubles.slack import Slack
from tests.support import KEY, Folder, eventually

TURN_CHARACTERS = 600
POINT = re.compile(r"Point (\d+):")
# A large vocabulary, since a small one would flatter a tokenizer's cache or a compressor.
WORDS = re.findall(r"\b[a-z]{2,}\b", " ".join(topics.values()))


def flags(doc):
    class Formatter(argparse.RawDescriptionHelpFormatter, argparse.ArgumentDefaultsHelpFormatter):
        pass

    return argparse.ArgumentParser(description=doc, formatter_class=Formatter)


def verdict(met):
    return "met" if met else "MISSED"


def speech(number, seed):
    words = " ".join(random.Random(seed).choices(WORDS, k=TURN_CHARACTERS // 3))
    return f"Point {number}: {words}"[:TURN_CHARACTERS].rpartition(" ")[0] + "."


@dataclass
class Call:
    prompt: str
    reply: str
    began: float
    ended: float


class Talker:
    """A model whose replies are numbered by how many earlier ones their prompt holds."""

    def __init__(self, seconds=0):
        self.seconds = seconds
        self.calls = []

    async def __aenter__(self):
        app = web.Application(client_max_size=64 << 20)
        app.router.add_post("/v1/chat/completions", self._complete)
        app.router.add_post("/v1/{api:responses|messages}", self._answer_natively)
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=4096).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def _speak(self, messages):
        """The reply, and the tokens of the prompt and of the reply."""
        prompt = "\n".join(message["content"] for message in messages)
        reply = speech(len(POINT.findall(prompt)) + 1, seed=len(self.calls))
        now = time.time()
        self.calls.append(Call(prompt, reply, now, now + self.seconds))
        await asyncio.sleep(self.seconds)
        return reply, len(prompt) // 4, len(reply) // 4

    async def _answer_natively(self, request):
        api = APIS[request.match_info["api"]]
        text, read, written = await self._speak(api.read(await request.json())[0])
        reply = Reply(text, [], "stop", "", read, 0, 0, written, 0, 0)
        return web.json_response(api.whole(reply, PLAIN, with_usage=True))

    async def _complete(self, request):
        body = await request.json()
        reply, read, written = await self._speak(body["messages"])
        message = {"role": "assistant", "content": reply}
        return web.json_response(
            {
                "id": f"chatcmpl-{len(self.calls)}",
                "object": "chat.completion",
                "created": 0,
                "model": body["model"],
                "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
                "usage": {
                    "prompt_tokens": read,
                    "completion_tokens": written,
                    "total_tokens": read + written,
                },
            }
        )


@asynccontextmanager
async def project(model):
    """A folder, and a client of its embedded Redis."""
    env = {
        "OPENAI_BASE_URL": model.url,
        "OPENAI_API_KEY": KEY,
        "GREENROOM_MODEL": "gpt-4o-mini-2024-07-18",  # a name that every peer knows
        "GREENROOM_DATA_DIR": "data",
        "GREENROOM_LEASE_SECONDS": str(Settings().greenroom_lease_seconds),  # tests shorten it
    }
    with tempfile.TemporaryDirectory() as scratch:
        folder = Folder(Path(scratch), env)
        with (
            embedded_redis(folder.project().data_folder) as url,
            redis.Redis.from_url(url, decode_responses=True, socket_timeout=60) as db,
        ):
            assert db.config_get("append*").items() >= {
                ("appendonly", "yes"),
                ("appendfsync", "always"),
            }
            try:
                yield folder, db
            finally:
                await folder.end_processes()


class BigSlack(Slack):
    """The double with its threads indexed, so that its own searches delay nothing."""

    enforces_rates = False

    def __init__(self):
        super().__init__()
        self._threads = defaultdict(list)
        self.acknowledgements = []  # seconds, for each click

    def add(self, *arguments, **named):
        post = super().add(*arguments, **named)
        self._threads[post.seen.thread].append(post)
        return post

    def replies(self, ts):
        return [post for post in self._threads[ts] if not post.deleted]

    def thread(self, thread):
        return [post.seen for post in self.replies(thread) if post.seen.from_app]

    async def _ask(self, *arguments):
        start = time.monotonic()
        answer = await super()._ask(*arguments)
        self.acknowledgements.append(time.monotonic() - start)
        return answer

    async def convene(self, space, number):
        """Each meeting has a person and a channel of its own, so no limit on either holds it."""
        person, channel = self.add_user(f"Person {number}"), self.add_channel(f"team-{number}")
        text = f"{self.mention} {space}: Plan launch {number}."
        return person, (await self.say(person, text, channel=channel)).id

    def card(self, thread, label):
        return next((each for each in self.thread(thread) if label in each.buttons), None)

    def is_complete(self, thread):
        return any("The meeting is complete" in each.text for each in self.thread(thread))


async def serve(folder, slack, beside=0):
    """A real `greenroom serve`, once it has connected. Its log is the folder's serve.log."""
    folder.env |= slack.env | {"GREENROOM_EDITS_A_MINUTE": "100000"}  # as the double sets no limit
    await eventually(lambda: slack.connections == beside)
    with (folder.path / "serve.log").open("a") as log:
        process = await folder.start("serve", stdout=log, stderr=log)
    await eventually(lambda: slack.connections > beside or process.returncode is not None)
    assert slack.connections > beside, (folder.path / "serve.log").read_text()
    return process


def peak_megabytes(pid):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024
