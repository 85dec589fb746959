"""A team that is on call: its route, its alerts, and a model that does what each cue asks."""

import aiohttp

from tests.alerts.payloads import encoded
from tests.doubles.model import Say
from tests.doubles.model.script import text_of
from tests.support import eventually, free_port

TOKEN = "a-token-for-the-tests"
RECOVERED, HANDED_OVER = "The service has recovered", "I am handing this over"
STATUS = ("ops__service_status", {"service": "api"})
REPORT = {
    "impact": "No checkout worked.",
    "cause": "Release 42 broke the price cache.",
    "remedy": "It was rolled back.",
    "ruled_out": ["The database"],
    "follow_ups": ["Add a canary"],
}


def roll_back(version):
    return ("ops__roll_back", {"service": "api", "version": version})


def alert(name="CheckoutErrors", severity="critical", annotations=None, **labels):
    """One alert, as Alertmanager gives it."""
    return {
        "labels": {"alertname": name, "severity": severity, **labels},
        "annotations": annotations or {},
        "startsAt": "2025-03-04T10:15:30Z",
    }


def group(*alerts, key="checkout", status="firing"):
    return {"groupKey": key, "alerts": [each | {"status": status} for each in alerts or [alert()]]}


class Engineer:
    """Reads, then proposes each of `versions` in turn. Its readings show `recovered`."""

    def __init__(self):
        self.versions, self.recovered = [41], True

    def __call__(self, request):
        cue = text_of([m for m in request.messages if m["role"] == "user"][-1]["content"])[-900:]
        last = request.messages[-1]
        result = text_of(last["content"]) if last["role"] == "tool" else None
        if "incident's minutes" in cue:
            return REPORT
        if "has the service recovered" in cue:
            return {"recovered": self.recovered}
        if "has had time to work" in cue:
            return "I have a fresh reading." if result else Say(calls=[STATUS])
        if "Call your tools now" in cue:
            return "It fails since 42.\nLikely cause: release 42" if result else Say(calls=[STATUS])
        if result and "now runs" in result:
            return "It is rolled back."
        if "ops__roll_back" in request.tools and self.versions:
            return Say("Release 42 broke it.", [roll_back(self.versions.pop(0))])
        return "No write of mine would help." if "If one write would" in cue else "Here is my view."


class OnCall:
    """Kim is the responder and the approver, and the route has the built-in space."""

    def __init__(self, team, model):
        self.team, self.chat, self.port = team, team.chat, free_port()
        self.engineer = model.reply = Engineer()
        team.folder.env |= {"GREENROOM_HTTP_PORT": str(self.port), "GREENROOM_WEBHOOK_TOKEN": TOKEN}
        team.folder.ops()
        self.route()

    def route(self, meetings=3, **keys):
        team = self.team
        route = {"channel": team.id(self.chat.channel), "responders": [team.id(team.kim)]}
        routes = [route | {"wait_seconds": 0} | keys]
        team.folder.config(alerts={"routes": routes, "meetings": meetings})

    async def send(self, body, headers=None):
        if not (self.team.replicas or self.team.folder.processes):
            await self.team.serve()
        headers = headers or {"Authorization": f"Bearer {TOKEN}"}
        async with aiohttp.ClientSession(headers=headers) as session:
            answer = await session.post(f"http://127.0.0.1:{self.port}/alerts", data=encoded(body))
            assert answer.status == 202, await answer.text()

    async def fire(self, body=None, headers=None):
        """Sends alerts that open an incident, and returns its card."""
        before = len(self.cards)
        await self.send(body or group(), headers)
        await eventually(lambda: len(self.cards) > before and self.cards[before].buttons)
        return self.cards[before]

    async def resolve(self, *alerts, key="checkout"):
        await self.send(group(*alerts, key=key, status="resolved"))

    @property
    def cards(self):
        """What Greenroom has posted in the channel itself."""
        return [m for m in self.chat.messages if m.from_app and m.thread is None]

    async def shows(self, card, text):
        await eventually(lambda: text in card.text)

    async def proposal(self, card, version=41):
        """The card that waits for the approval of this rollback."""
        messages = self.chat.thread

        def waiting():
            return [
                m for m in messages(card.id) if "Approve" in m.buttons and f" {version}" in m.text
            ]

        return (await eventually(waiting))[-1]

    async def approve(self, card, version=41):
        await self.chat.click(self.team.kim, await self.proposal(card, version), "Approve")

    async def ended(self, card, how, times=1):
        ending = await self.team.post(card.id, how, times)
        await eventually(lambda: "Stop" not in card.buttons)
        return ending

    def proposals(self, card):
        return self.team.find(card.id, "asks to run")

    @property
    def versions_run(self):
        return [write["version"] for write in self.team.folder.writes]
