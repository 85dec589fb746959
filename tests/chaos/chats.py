"""The platforms' doubles, slow or failing now and then, and knowing which process calls."""

import asyncio
from dataclasses import dataclass

from aiohttp import web

from tests.doubles.chat import Message
from tests.doubles.discord import Discord
from tests.doubles.faults import Faults
from tests.doubles.slack import Slack

KINDS = {
    "slow": None,
    "429": "limited",
    "503": "down",
    "done, then 502": "bad_gateway",
    "done, then no answer": "lost",
}
SPOILED = ("post", "edit", "history", "delete")
SLOW_SECONDS = 1


@dataclass
class Arrival:
    """A post, whether or not it has been deleted since."""

    message: Message
    text: str
    port: int
    answer_lost: bool


class Weather:
    """Stands in for a double's planned faults."""

    def __init__(self, chat, faults, traps, dice):
        self.arrivals = []
        self._chat, self._faults, self._traps = chat, faults, traps
        names = [f"{chat.name}: {kind}" for kind in KINDS]
        self._decks = {call: faults.deck(dice, names, 50) for call in SPOILED}

    async def serve(self, request, call, channel, *, act, limited):
        port, chat = (
            request.transport and request.transport.get_extra_info("sockname")[1],
            self._chat,
        )
        fault = next(self._decks[call]) if call in SPOILED else None
        kind = fault and KINDS[fault.partition(": ")[2]]

        async def recorded():
            before = len(chat.messages)
            answer = await act()
            if chat.name == "slack":  # a process sends its token only to its own port
                answer.text = answer.text.replace(f"{chat.url}/", f"http://127.0.0.1:{port}/")
            for new in chat.messages[before:]:
                self.arrivals.append(Arrival(new, new.text, port, kind in ("lost", "bad_gateway")))
            return answer

        if not fault and (thread := await chat.worth_holding(request, call)):
            gate, moment = asyncio.Event(), f"{chat.name} {call}"
            if self._traps.spring(moment, port, chat, thread, gate):
                await gate.wait()
        if fault:
            self._faults[fault] += 1
            await asyncio.sleep(0 if kind else SLOW_SECONDS)
        once = Faults([])
        if kind:
            once.add(call, kind)
        return await once.serve(request, call, channel, act=recorded, limited=limited)


class Staffed:
    """Kim and Sam approve writes, and it takes both. Lee calls the meetings, and may not."""

    def furnish(self, faults, traps, dice):
        self.kim, self.sam, self.lee = map(self.add_user, ("Kim", "Sam", "Lee"))
        self.capped = self.add_channel("capped")
        self.free = [self.add_channel(f"team-{number}") for number in range(5)]
        self.weather = self.faulty.faults = Weather(self, faults, traps, dice)

    async def door(self):
        """A port for one process alone, and the variables that send it there."""
        await web.TCPSite(self.runner, "127.0.0.1", 0).start()
        usual, port = (
            address[1] for address in (self.runner.addresses[0], self.runner.addresses[-1])
        )
        return port, {
            name: text.replace(f":{usual}/", f":{port}/") for name, text in self.env.items()
        }


class StormySlack(Staffed, Slack):
    enforces_rates = False
    faulty = property(lambda self: self)
    runner = property(lambda self: self._server.runner)

    async def worth_holding(self, request, call):
        """The thread of an agent's post, or of an edit that leaves a status card its buttons."""
        body = await request.json() if call in ("post", "edit") else {}
        if call == "edit" and ":stop:" in str(body):
            return self.posts[body["ts"]].seen.thread
        return "username" in body and body.get("thread_ts")

    async def _send(self, kind, payload, retry=0):
        """Slack spreads its retries over minutes, which outlasts any fault here."""
        if files := payload.get("event", {}).get("files"):  # so that each process asks for its URL
            event = payload["event"] | {"files": [{"id": each["id"]} for each in files]}
            payload = payload | {"event": event}
        while (ack := await super()._send(kind, payload, retry)) is None and kind == "events_api":
            retry = 1
            await asyncio.sleep(0.5)
        return ack


class StormyDiscord(Staffed, Discord):
    faulty = property(lambda self: self.server)
    runner = property(lambda self: self.server.runner)

    async def worth_holding(self, request, call):
        if call == "edit" and ":stop:" in await request.text():
            return request.match_info["channel_id"]
        return call == "post" and request.query.get("thread_id")

    def forget_the_dead(self):
        """The double would go on keeping every event for a killed process to resume with."""
        gateway = self.gateway
        gateway.sessions = {each.session.id: each.session for each in gateway.ready}
