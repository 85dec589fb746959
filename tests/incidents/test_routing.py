"""One incident, one thread, on every platform."""

import json
from itertools import pairwise

from bot.storage import keys
from tests.alerts.payloads import from_grafana, from_pagerduty, signed
from tests.incidents.on_call import HANDED_OVER, RECOVERED, alert, group
from tests.support import eventually

WARNINGS = [alert("SlowQueries", "warning", instance=f"db{n}") for n in range(29)]
SECRET = "a-secret-that-pagerduty-made"


async def test_a_group_is_one_incident_and_its_worst_alert_leads(on_call, team, model):
    notes = {"summary": "db0 is down", "dashboard_url": "https://example.com/d/1", "value": "0.25"}
    worst = alert("PostgresDown", annotations=notes)
    card = await on_call.fire(group(*WARNINGS, worst))
    await on_call.proposal(card)

    assert len(on_call.cards) == 1
    assert card.text.index("PostgresDown") < card.text.index("SlowQueries")
    assert all(text in card.text for text in ("critical", "29", "https://example.com/d/1"))
    prompt = model.requests[0].text
    assert all(text in prompt for text in ("db0 is down", "0.25", "10:15", "example.com/d/1"))
    assert prompt.index("db0 is down") < prompt.index("SlowQueries")
    listed = await team.file(card.id, "alerts.txt")
    assert all(f"db{n}\n" in listed for n in range(29))


async def test_a_later_alert_joins_and_reaches_the_agents(on_call, team, model):
    card = await on_call.fire(group(WARNINGS[0]))
    await on_call.proposal(card)
    await on_call.send(group(WARNINGS[0], alert("PostgresDown")))
    await on_call.shows(card, "critical")
    await eventually(lambda: len(on_call.chat.pings) == 3)  # it has turned critical
    await on_call.resolve(alert("PostgresDown"))
    await on_call.approve(card)
    await on_call.ended(card, RECOVERED)
    assert "PostgresDown" in model.requests[-1].text
    assert ("Firing" in card.text, len(on_call.cards)) == (True, 1)


async def test_a_route_can_group_by_its_own_labels(on_call, team, db):
    on_call.route(group_by=["service"], meetings=0)
    for key, service in (("a", "api"), ("b", "api"), ("b", "web")):
        await on_call.send(group(alert(f"Broken{key}", service=service), key=key))
    await team.idle(db)
    assert sorted("Brokena" in card.text for card in on_call.cards) == [False, True]
    assert all("Brokenb" in card.text for card in on_call.cards)


async def test_past_the_cap_a_critical_incident_pages_and_can_be_started(
    on_call, team, chat, model, db
):
    on_call.route(meetings=0)
    await on_call.send(group(WARNINGS[0], key="slow"))
    await team.idle(db)
    card = await on_call.fire()
    await team.idle(db)
    assert (team.pinged(), model.requests) == ([team.kim] * 2, [])

    await chat.click(team.kim, card, "Start meeting")
    await on_call.approve(card)
    await on_call.ended(card, RECOVERED)
    assert "Start meeting" not in card.buttons


async def test_a_route_says_what_is_critical(on_call, team, db):
    on_call.route(meetings=0, critical={"tier": ["gold"]})
    await on_call.send(group(alert("Bronze"), key="a"))
    await on_call.send(group(alert("Gold", "warning", tier="Gold"), key="b"))
    await team.idle(db)
    [held] = [card for card in on_call.cards if "Start meeting" in card.buttons]
    assert "Gold" in held.text


async def test_the_same_5000_alerts_again_cost_less_each_time_than_the_first(on_call, team, db):
    on_call.route(meetings=0)
    many = group(*(alert("HostDown", instance=f"host{n}") for n in range(5000)))
    stored = [0]
    for _ in range(4):
        await on_call.send(many)
        await team.idle(db)
        stored.append(sum(db.memory_usage(key, samples=0) for key in db.keys(keys.log("*"))))
    first, *again = (after - before for before, after in pairwise(stored))
    assert max(again) < first / 100
    [card] = on_call.cards
    assert "5,000" in card.text


async def test_grafanas_alert_has_its_values_and_links(on_call, model):
    card = await on_call.fire(from_grafana())
    await on_call.proposal(card)
    assert all(text in card.text for text in ("critical", "97.5", "viewPanel=2"))
    assert "97.5" in model.requests[0].text


async def test_pagerduty_opens_acknowledges_and_resolves(on_call, team, db, monkeypatch):
    team.folder.env["GREENROOM_PAGERDUTY_SECRET"] = SECRET
    on_call.route(meetings=0)
    body = from_pagerduty("incident.triggered")
    card = await on_call.fire(body, signed(body, SECRET))
    assert "Start meeting" in card.buttons  # high urgency is critical

    monkeypatch.setattr("bot.app.alerts.router.SILENCE_SECONDS", 0)
    for event, shown in (("acknowledged", "acknowledged by Noor"), ("resolved", "Resolved")):
        body = from_pagerduty(f"incident.{event}", "Noor", status=event)
        await on_call.send(body, signed(body, SECRET))
        await on_call.shows(card, shown)
    await team.idle(db)
    assert (len(on_call.cards), team.pinged()) == (1, [team.kim])


async def test_a_listed_bots_post_is_worked_on_in_its_own_thread(on_call, team, chat, model, db):
    on_call.route(watch=True)
    await team.serve()
    await chat.other_bot_says("[FIRING:1] Unlisted")
    team.folder.config(access={"bots": [team.id(chat.other_bot)]})
    await chat.say(team.lee, "[FIRING:1] A person's words")
    post = await chat.other_bot_says("[FIRING:1] CheckoutErrors\nseverity: critical")
    await chat.redeliver(post)
    proposal = await on_call.proposal(post)
    assert "CheckoutErrors" in model.requests[0].text

    await chat.other_bot_says("[RESOLVED] CheckoutErrors")
    await team.post(post.id, RECOVERED)
    await on_call.shows(proposal, "Withdrawn")
    await team.idle(db)
    assert {m.thread for m in chat.messages if m.from_app} == {post.id}


async def test_the_card_says_who_has_it(on_call, team, chat):
    on_call.engineer.versions = []
    card = await on_call.fire()
    await on_call.ended(card, HANDED_OVER)
    assert "nobody has it" in card.text
    await chat.click(team.lee, card, "Acknowledge")
    await on_call.shows(card, "acknowledged by Lee")
    assert "Acknowledge" not in card.buttons
    await team.mention("ack", thread=card.id)
    await on_call.shows(card, "acknowledged by Kim")
    await on_call.resolve()
    await on_call.shows(card, "Resolved")
    assert (len(on_call.cards), team.pinged()) == (1, [team.kim] * 2)


async def test_only_an_incident_that_nobody_has_is_escalated(on_call, team, chat, db):
    on_call.route(meetings=0, escalate_to=[team.id(team.lee)], escalate_seconds=6)
    process = await team.spawn()
    taken = await on_call.fire(group(alert("Taken"), key="a"))
    await chat.click(team.kim, taken, "Acknowledge")
    await on_call.shows(taken, "acknowledged by Kim")
    ignored = await on_call.fire(group(alert("Ignored"), key="b"))
    await team.kill(process)
    await team.serve()

    await team.post(ignored.id, "Nobody has acknowledged this")
    await team.idle(db)
    assert team.find(taken.id, "Nobody has acknowledged") == []
    assert team.pinged() == [team.kim, team.kim, team.lee]


async def test_a_hostile_alert_stays_text_and_fits_on_the_card(on_call, team, chat, db):
    text = "@everyone <!channel> [x](https://example.com) ``` *_~" * 80
    notes = {
        "summary": text,
        "description": text,
        "runbook_url": f"https://example.com/{'a' * 1900}",
    }
    card = await on_call.fire(group(*(alert(f"{n}{text}", text, notes) for n in range(3))))
    await on_call.approve(card)
    await on_call.ended(card, RECOVERED)
    assert (chat.violations, team.pinged()) == ([], [team.kim] * 2)
    assert "<!channel>" not in json.dumps([m.text for m in chat.messages]) or chat.name != "slack"
