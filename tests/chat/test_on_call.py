"""Alerts, from the webhook to the thread, on every platform."""

import asyncio
import json

import aiohttp
import pytest

from tests.doubles.model import Refuse
from tests.support import eventually, free_port

TOKEN = "a-token-for-the-tests"


@pytest.fixture
async def send(team, chat):
    port = free_port()
    team.folder.env |= {"GREENROOM_HTTP_PORT": str(port), "GREENROOM_WEBHOOK_TOKEN": TOKEN}
    route = {"channel": team.id(chat.channel), "space": "duo", "responders": [team.id(team.kim)]}
    team.folder.config(alerts={"routes": [route], "meetings": 2})

    async def send(body, token=TOKEN):
        if not team.replicas:
            await team.serve()
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        async with aiohttp.ClientSession(headers={"Authorization": f"Bearer {token}"}) as session:
            return (await session.post(f"http://127.0.0.1:{port}/alerts", data=data)).status

    return send


async def roots(chat, count=1):
    def found():
        return [m for m in chat.messages if m.thread is None and m.from_app]

    await eventually(lambda: len(found()) >= count)
    return found()


def from_alertmanager(names, status="firing"):
    return {"alerts": [{"status": status, "labels": {"alertname": name}} for name in names]}


@pytest.mark.parametrize("outage", ["model", "space"])
async def test_an_alert_is_posted_whatever_else_is_broken(team, chat, model, send, outage):
    posted_before_the_call = []
    model.reply = lambda _: posted_before_the_call.append(bool(chat.pings)) or Refuse(401)
    if outage == "space":
        team.folder.write("spaces/duo.yaml", "name: [")
    chat.fail("post", "lost")
    await send({"title": "Disk full @everyone <!channel>", "description": "```\n<!here> 98%"})
    [root] = await roots(chat)
    await team.ended(root.id, "failed" if outage == "model" else "was stopped")
    assert "98%" in root.text
    assert posted_before_the_call == [True] * (outage == "model")
    assert team.pinged() == [team.kim]


async def test_repeats_and_the_resolution_join_the_thread(team, chat, model, send):
    await send(from_alertmanager(["Disk"]))
    await asyncio.gather(*(send(from_alertmanager(["Disk"])) for _ in range(2)))
    [root] = await roots(chat)
    await team.ended(root.id)
    await team.post(root.id, "Still firing: Disk", times=2)
    for _ in range(2):
        await send(from_alertmanager(["Disk"], "resolved"))
    await team.mention("Is it over?", thread=root.id)
    await team.post(root.id, "Point 3")
    assert len(team.find(root.id, "Resolved: Disk")) == 1
    assert "alert, resolved" in model.requests[-1].text

    await send(from_alertmanager(["Disk"]))
    await team.ended((await roots(chat, 2))[1].id)
    assert team.pinged() == [team.kim] * 2


async def test_in_a_storm_meetings_are_capped_and_no_alert_is_dropped(team, chat, model, send, db):
    names = [f"Host{n:03}Down" for n in range(120)]
    await send(from_alertmanager(names[:100]))
    await send(from_alertmanager(names[100:]))
    await send(from_alertmanager(["Host050Down"], "resolved"))
    await roots(chat, 3)
    await team.idle(db)

    [storm] = [root for root in await roots(chat) if "storm" in root.text]
    listed = "\n".join(message.text for message in chat.thread(storm.id))
    assert [name for name in names if f"Firing: {name}" not in listed] == names[:2]
    assert "Resolved: Host050Down" in listed
    assert (len(model.requests), team.pinged()) == (4, [team.kim] * 3)


async def test_an_alert_goes_to_the_first_route_that_matches(team, chat, send):
    other = chat.add_channel("payments")
    special = {"match": {"team": "payments"}, "channel": team.id(other), "space": "duo"}
    team.folder.config(
        alerts={"routes": [special, {"channel": team.id(chat.channel), "space": "duo"}]}
    )
    await send({"title": "Refunds", "labels": {"team": "payments", "code": 500}})
    await send({"title": "Search"})
    found = {root.channel: root.text for root in await roots(chat, 2)}
    assert "Refunds" in found[other]
    assert "Search" in found[chat.channel]


async def test_the_webhook_refuses_what_it_should(chat, send, db):
    assert await send({"title": "x"}, token="wrong") == 401
    assert await send({"title": "x" * 11_000_000}) == 413
    for body in (b"{", b"[]", {"name": "x"}, {"alerts": [{"status": "maybe"}]}):
        assert await send(body) == 400
    assert db.keys("*:log:*") == []


@pytest.mark.parametrize("why", ["its thread is gone", "long silence"])
async def test_a_repeat_that_would_go_unseen_gets_a_new_thread(
    team, chat, send, db, monkeypatch, why
):
    await send({"title": "Disk"})
    [first] = await roots(chat)
    await team.ended(first.id)
    if why == "long silence":
        monkeypatch.setattr("bot.app.alerts.router.SILENCE_SECONDS", 0)
    else:
        await chat.delete_thread(first.id)
    await send({"title": "Disk"})
    await eventually(lambda: len(chat.pings) == 2)
    assert "Disk" in (await roots(chat))[-1].text
    await team.idle(db)
    assert team.pinged() == [team.kim] * 2
