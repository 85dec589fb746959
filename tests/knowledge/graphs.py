"""A model that answers the graph libraries' prompts, and a meter that keeps the account."""

import json
import re
import zlib

from aiohttp import web

from bot.errors import RefusedError
from tests.doubles.model import Model, Refuse

FACT = re.compile(r"(\w+ \w+) steers (Project \w+)")


class GraphModel(Model):
    """It finds each fact of the form "Ann Lee steers Project Falcon". It embeds by words."""

    def __init__(self):
        super().__init__()
        self.embedded = []
        self.embedding_script = []

    async def __aenter__(self):
        app = web.Application()
        app.router.add_post("/v1/embeddings", self._embed)
        self._embedding = web.AppRunner(app)
        await self._embedding.setup()
        await web.TCPSite(self._embedding, "127.0.0.1", 0).start()
        self.embedding_url = f"http://127.0.0.1:{self._embedding.addresses[0][1]}/v1"
        return await super().__aenter__()

    async def __aexit__(self, *error):
        await self._embedding.cleanup()
        await super().__aexit__(*error)

    @property
    def calls(self):
        return len(self.requests) + len(self.embedded)

    async def _embed(self, http):
        texts = (await http.json())["input"]
        self.embedded.append(texts)
        if self.embedding_script:
            reply = self.embedding_script.pop(0)
            refused = isinstance(reply, Refuse)
            return web.json_response(
                {} if refused else reply, status=reply.status if refused else 200
            )
        tokens = sum(len(text) // 4 + 1 for text in texts)
        self.billed += tokens
        data = [{"index": index, "embedding": vector(text)} for index, text in enumerate(texts)]
        return web.json_response({"data": data[::-1], "usage": {"prompt_tokens": tokens}})

    def reply(self, request):
        text = request.text
        facts = sorted(set(FACT.findall(text)))
        if "high_level_keywords" in text:
            projects = re.findall(r"Project (?:Falcon|Heron|Otter)", text)
            return {"high_level_keywords": ["steering"], "low_level_keywords": projects}
        if "Respond with a JSON object in the following format" in text:
            return _graphiti(json.loads(text.rpartition("format:")[2]), facts)
        if "<|#|>" in text:
            return "".join(_LIGHTRAG.format(*fact) for fact in facts) + "<|COMPLETE|>"
        if "<|>" in text:
            return "".join(_GRAPHRAG.format(*fact) for fact in facts) + "<|COMPLETE|>"
        return "A summary."


_LIGHTRAG = """\
entity<|#|>{0}<|#|>person<|#|>Leads {1}
entity<|#|>{1}<|#|>concept<|#|>Led by {0}
relation<|#|>{0}<|#|>{1}<|#|>steering<|#|>{0} leads {1}
"""
_GRAPHRAG = (
    '("entity"<|>{0}<|>PERSON<|>Leads {1})##("entity"<|>{1}<|>EVENT<|>Led by {0})##'
    '("relationship"<|>{0}<|>{1}<|>{0} leads {1}<|>9)##'
)


def _graphiti(schema, facts):
    known = {
        "extracted_entities": [
            {"name": name, "entity_type_id": 0} for fact in facts for name in fact
        ],
        "edges": [
            {
                "source_entity_name": who,
                "target_entity_name": what,
                "relation_type": "LEADS",
                "fact": f"{who} leads {what}",
            }
            for who, what in facts
        ],
    }
    return {
        name: known.get(name, [])
        for name in schema["properties"]
        if name in schema.get("required", ())
    }


def vector(text):
    counts = [0.001] * 256
    for word in re.findall(r"\w+", text.lower()):
        counts[zlib.crc32(word.encode()) % 256] += 1
    length = sum(count**2 for count in counts) ** 0.5
    return [count / length for count in counts]


class Account:
    """Refuses every call after the first `allowed`."""

    def __init__(self, allowed=1000):
        self.allowed, self.refusals = allowed, 0
        self.reserved, self.settled, self.lost = [], {}, []

    @property
    def spent(self):
        assert sorted([*self.settled, *self.lost]) == list(range(len(self.reserved)))
        return sum(prompt + output for prompt, output, _ in self.settled.values())

    async def reserve(self, model, price, prompt, cap):
        if len(self.reserved) >= self.allowed:
            self.refusals += 1
            raise RefusedError("Today's budget is spent.")
        self.reserved.append((model, price, prompt, cap))
        return len(self.reserved) - 1

    async def settle(self, call, prompt=0, output=0, *, counted=False, cost=None):
        self.settled[call] = prompt, output, counted

    async def lose(self, call):
        self.lost.append(call)
