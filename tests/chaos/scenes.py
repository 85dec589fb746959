"""Meetings of other kinds: what their people do, what the model says, and what must hold."""

# ruff: noqa: RUF012  # nothing changes these class attributes

import asyncio
import re
from contextlib import suppress
from functools import partial

import aiohttp
from simcord.backend.errors import BackendError

from tests.chaos.story import TURN, Meeting, until
from tests.doubles.model import Say
from tests.support import KEY, role
from tests.tools.samples import picture

REPEAT_SECONDS = 15


def tool_results(request):
    return [str(message["content"]) for message in request.messages if message["role"] == "tool"]


class Scene(Meeting):
    """It has a channel of its own."""

    SPACE = None  # the keys of its space

    def turn(self, request, name):
        self.saw[turn := f"Turn {name}"] = list(dict.fromkeys(TURN.findall(request.text)))
        return f"{turn} of {request.speaker}."

    @property
    def speakers(self):
        return [post.author for post in self.posts if TURN.match(post.text)]

    async def race(self, card, *clicks):
        await asyncio.gather(*(self.chat.click(one, card, it, stale=True) for one, it in clicks))


class Question(Scene):
    """Two people give different answers at once. One counts, for the card and the agent alike."""

    SPACE = {"roles": [role("Ada", tools=["ask_person"])]}

    def say(self, request, name):
        if not (results := tool_results(request)):
            asking = {"question": "Which colour?", "options": ["Red", "Blue"]}
            return Say(calls=[("ask_person", asking)])
        self.notes += re.findall("Red|Blue", results[0])
        return self.turn(request, name)

    async def answer(self, card):
        clicks = [(self.chat.kim, "Red"), (self.chat.lee, "Blue")]
        await self.race(card, *self.dice.sample(clicks, 2))

    def check(self):
        cards = [post.text for post in self.posts if "Which colour?" in post.text]
        shown = [colour for card in cards for colour in re.findall("Red|Blue", card)]
        if len(cards) != 1 or len({*shown, *self.notes}) != 1 or self.speakers != ["Ada"]:
            yield "questions", f"{self} shows {cards}, and the agent heard {self.notes}"


class Council(Scene):
    """Cy is outvoted, and then agrees."""

    ROLES = [role(name) for name in ("Ada", "Bob", "Cy")]
    SPACE = {"mode": "council", "rounds": 2, "minutes": True, "roles": ROLES}

    def say(self, request, name):
        is_wrong = "what Cy knows" in request.text and not TURN.search(request.text)
        return f"{self.turn(request, name)}\nAnswer: {5 if is_wrong else 4}"

    def check(self):
        shown = [TURN.match(post.text)[0] for post in self.posts if TURN.match(post.text)]
        seen = [sorted(self.saw[turn]) for turn in shown]
        if self.speakers != ["Ada", "Bob", "Cy"] * 2 or seen != [[]] * 3 + [sorted(shown[:3])] * 3:
            yield "councils", f"{self} shows {shown}, which followed {seen}"
        if sum("3 of 3" in post.text for post in self.posts) != 1:
            yield "councils", f"{self} does not show its vote once"


class Picture(Scene):
    """A screenshot comes in, and a picture goes out."""

    SPACE = {"rounds": 1, "tools": ["image_generator"]}
    FILES = {"screen.png": picture((8, 8))}

    def say(self, request, name):
        self.notes.append(len(request.images))
        if request.speaker == "Ada" and not tool_results(request):
            return Say(calls=[("image_generator", {"prompt": f"Launch {self.number}"})])
        return self.turn(request, name)

    def check(self):
        files = [name for post in self.posts for name in post.files]
        if len(files) != 1 or not all(self.notes) or self.speakers != ["Ada", "Bob"]:
            yield "pictures", f"{self} shows {files}, and its prompts had {self.notes} images"


class EditedSpace(Scene):
    """A space is saved twice, by racing clicks. Its meeting must use the second version."""

    async def save_twice(self):
        for name in ("Ada", "Bob"):
            written = f"name: {self.space}\nminutes: false\nlimits: {{rounds: 1}}\n"
            await self._save(f"{written}roles: [{{name: {name}, system_prompt: Be brief.}}]\n")

    async def _save(self, written):
        chat, files = self.chat, {"space.yaml": written.encode()}
        text = f"{chat.mention} space new"
        while True:  # a draft is lost if its process dies before it has posted the card
            mention = await chat.say(chat.kim, text, channel=self.channel, files=files)
            if await until(partial(self._drafts, mention.id), REPEAT_SECONDS):
                break
        self.notes.append(mention.id)
        while cards := self._drafts(mention.id):
            with suppress(BackendError):  # it was a copy, and has been deleted
                await self.race(cards[0], (chat.kim, "Save"), (chat.kim, "Save"))
            await asyncio.sleep(2)

    def _drafts(self, thread):
        return [post for post in self.chat.thread(thread) if "Save" in post.buttons]

    def say(self, request, name):
        return self.turn(request, name)

    def check(self):
        cards = [[post.text for post in self.chat.thread(each)] for each in self.notes]
        versions = [[re.findall(r"version (\d+)", text)[-1:] for text in each] for each in cards]
        if versions != [[["1"]], [["2"]]] or self.speakers != ["Bob"]:
            yield "spaces", f"{self} was saved as {versions}, and {self.speakers} spoke"


class Incident(Scene):
    """Its alert is sent to every process at once. One write fixes it."""

    SPACE = {"mode": "incident", "roles": [role("Ada", tools=["ops.*"])], "wait_seconds": 900}

    @property
    def cards(self):
        return [m for m in self.chat.messages if m.channel == self.channel and not m.thread]

    @property
    def ending(self):
        return next((p.text for p in self.posts if "Every alert has resolved" in p.text), None)

    async def fire(self, cluster):
        await self._send("firing", cluster)
        self.thread = (await until(lambda: self.cards))[0].id

    async def resolve_if_fixed(self, cluster):
        if not self.notes and any("Check now" in card.buttons for card in self.cards):
            self.notes.append("resolved")
            await self._send("resolved", cluster)

    async def _send(self, status, cluster):
        labels = {"alertname": f"Launch {self.number}", "scene": str(self.number)}
        body = {"groupKey": str(self.number), "alerts": [{"status": status, "labels": labels}]}

        async def is_stored(process):
            url = f"http://127.0.0.1:{process.http_port}/alerts"
            with suppress(aiohttp.ClientError, TimeoutError):
                async with session.post(url, json=body) as answer:
                    return answer.ok

        headers, timeout = {"Authorization": f"Bearer {KEY}"}, aiohttp.ClientTimeout(5)
        async with aiohttp.ClientSession(headers=headers, timeout=timeout) as session:
            while not any(await asyncio.gather(*map(is_stored, cluster.processes))):  # noqa: ASYNC110
                await asyncio.sleep(1)

    def say(self, request, name):
        if TURN.search(request.text) and not tool_results(request) and request.tools:
            return Say("It is ready.", [("ops__deploy", {"ticket": f"T{name}"})])
        return self.turn(request, name)

    def check(self):
        tickets = {ticket for ticket, _ in self.approvals}
        if (len(self.cards), len(tickets)) != (1, 1):
            yield "incidents", f"{self} has {len(self.cards)} cards, and asked for {tickets}"


SCENES = (Question, Council, Picture, EditedSpace, Incident)
