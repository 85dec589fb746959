"""What each sender's payload becomes, through the real route and into Redis."""

import asyncio
import io
from datetime import UTC, datetime

import aiohttp
import pytest
from structlog.testing import capture_logs

from adapters.http import alerts
from adapters.http.server import listening
from bot.app import App
from bot.app.alerts import receive
from bot.errors import UserError
from bot.meeting.events import Alerted
from bot.meeting.values import Alert, AlertLink
from tests.alerts.payloads import RECORDED, encoded, from_grafana, from_pagerduty, signed
from tests.support import KEY, PATIENCE, free_port

TOKEN = "a-token-for-the-tests"
SECRET = "a+signing/secret=of-pagerduty"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
BEGAN = datetime(2025, 3, 4, 10, 15, 30, 781000, UTC).timestamp()


class Webhook:
    """The route, and what it has handed on."""

    def __init__(self, folder, db):
        self.env, self.db, self.received = folder.env, db, []

    async def post(self, body, headers=BEARER):
        url = f"http://127.0.0.1:{self.env['GREENROOM_HTTP_PORT']}/alerts"
        data = io.BytesIO(encoded(body))
        async with aiohttp.request("POST", url, data=data, headers=headers) as response:
            return response.status, await response.json()

    async def send(self, body, headers=BEARER):
        """Returns the alerts of a request that is accepted."""
        self.received.clear()
        assert await self.post(body, headers) == (202, {"received": len(self.received)})
        return list(self.received)

    async def stored(self):
        names = [key.partition(":log:")[2] for key in self.db.keys("*:log:*")]
        events = [event for name in names for event, _ in (await self.store.log(name)).all_events()]
        return {a.id: a for event in events if isinstance(event, Alerted) for a in event.alerts}


@pytest.fixture
def unset():
    return ()


@pytest.fixture
async def webhook(folder, db, monkeypatch, unset):
    credentials = {"GREENROOM_WEBHOOK_TOKEN": TOKEN, "GREENROOM_PAGERDUTY_SECRET": SECRET}
    folder.env |= {name: value for name, value in credentials.items() if name not in unset}
    folder.env |= {"GREENROOM_HTTP_HOST": "127.0.0.1", "GREENROOM_HTTP_PORT": str(free_port())}
    folder.space()
    folder.config(alerts={"routes": [{"channel": "slack:C012AB3CD", "space": "duo"}]})
    webhook = Webhook(folder, db)

    async def watched(app, received):
        webhook.received += received
        await receive(app, received)

    monkeypatch.setattr(alerts, "receive", watched)
    async with (
        App(folder.project()).open() as app,
        listening(app.project.settings, [alerts.route(app)]),
    ):
        webhook.project, webhook.store = app.project, app.store
        yield webhook


async def test_alertmanagers_group_is_read_and_stored(webhook):
    down, slow = await webhook.send(RECORDED)
    assert down.alert == Alert(
        id="e1863e2f820f568c",
        title="PostgresDown: Postgres on db1 is down",
        details="description: No answer for 2 minutes.\n"
        "alertname: PostgresDown\ncluster: eu1\ninstance: db1:9187\nseverity: critical",
        name="PostgresDown",
        severity="critical",
        critical=True,
        began=BEGAN,
        values="0",
        links=(
            AlertLink("runbook", "https://wiki.example.com/runbooks/postgres"),
            AlertLink("source", RECORDED["alerts"][0]["generatorURL"]),
        ),
    )
    assert (slow.alert.severity, slow.alert.critical, slow.alert.links) == ("warning", False, ())
    assert slow.alert.began > BEGAN  # given in nanoseconds
    assert down.labels == RECORDED["alerts"][0]["labels"]
    assert down.group == slow.group == '{}:{cluster="eu1"}'
    assert await webhook.stored() == {each.alert.id: each.alert for each in (down, slow)}

    [over] = await webhook.send({"alerts": [RECORDED["alerts"][0] | {"status": "resolved"}]})
    assert (over.alert.id, over.alert.status) == (down.alert.id, "resolved")


async def test_grafana_adds_values_and_links(webhook):
    [sent] = await webhook.send(from_grafana())
    alert = sent.alert
    assert (alert.title, alert.began) == ("Slow queries: db1 is slow", BEGAN)
    assert (alert.severity, alert.critical, alert.values) == ("critical", True, "B=97.5, C=1")
    assert [link.kind for link in alert.links] == ["source", "dashboard", "panel", "silence"]
    assert sent.group == '{}:{alertname="Slow queries"}'
    assert await webhook.stored() == {alert.id: alert}

    no_data = {"values": None, "valueString": "[no value]", "dashboardURL": "", "panelURL": ""}
    [sent] = await webhook.send(from_grafana(**no_data, startsAt="0001-01-01T00:00:00Z"))
    assert (sent.alert.values, sent.alert.began, len(sent.alert.links)) == ("[no value]", 0, 2)


@pytest.mark.parametrize("body", [RECORDED, from_grafana()], ids=["alertmanager", "grafana"])
async def test_alerts_that_the_sender_left_out_are_told(webhook, body):
    with capture_logs() as logs:
        await webhook.send(body | {"truncatedAlerts": 1200})
    stored = (await webhook.stored()).values()
    assert ["1,200 more alerts" in each.details for each in stored] == [True] * len(body["alerts"])
    assert [line["left_out"] for line in logs if "left_out" in line] == [1200]


async def test_a_pagerduty_incident_fires_is_acknowledged_and_resolves(webhook):
    async def send(*event, **changes):
        body = from_pagerduty(*event, **changes)
        [sent] = await webhook.send(body, signed(body, SECRET))
        return sent

    fired = await send("incident.triggered")
    alert = fired.alert
    assert (alert.title, alert.severity, alert.critical) == ("Checkout fails", "p1", True)
    assert alert.began == BEGAN
    assert alert.links == (AlertLink("source", "https://example.pagerduty.com/incidents/Q2K7M4XW"),)
    assert (fired.labels["service"], fired.labels["team"]) == ("Checkout", "Payments")
    assert await webhook.stored() == {alert.id: alert}

    events = [
        fired,
        await send("incident.acknowledged", "Kim", status="acknowledged"),
        await send("incident.priority_updated", "Ben", status="acknowledged"),
        await send("incident.resolved", "Kim", status="resolved", assignees=[]),
        await send("incident.priority_updated", "Ben", status="resolved"),
        await send("incident.reopened", "Ben"),
    ]
    assert [(each.alert.status, each.acknowledged_by) for each in events] == [
        *(("firing", ""), ("firing", "Kim"), ("firing", "")),
        *(("resolved", ""), ("resolved", ""), ("firing", "")),
    ]
    assert {(each.alert.id, each.group) for each in events} == {(alert.id, "Q2K7M4XW")}

    low = await send("incident.triggered", id="Q9", urgency="low", priority=None, teams=[])
    assert (low.alert.severity, low.alert.critical, low.group) == ("low", False, "Q9")
    assert low.alert.id != alert.id


async def test_pagerdutys_other_events_are_accepted_and_raise_no_alert(webhook):
    kinds = {
        "pagey.ping": "ping",
        "incident.annotated": "incident_note",
        "service.updated": "service",
    }
    for event_type, kind in kinds.items():
        body = {"event": {"event_type": event_type, "agent": None, "data": {"type": kind}}}
        assert await webhook.send(body, signed(body, SECRET)) == []
    assert await webhook.stored() == {}


async def test_one_right_signature_or_the_token_is_needed(webhook):
    body, other = from_pagerduty("incident.triggered"), "the-secret-of-another"
    for headers in (
        {},
        signed(body, other),
        signed({"another": "body"}, SECRET),
        {"X-PagerDuty-Signature": "v1=,é,"},
        {"Authorization": f"Bearer {SECRET}"} | signed(body, other),
    ):
        assert (await webhook.post(body, headers))[0] == 401
    assert (await webhook.post({"title": "x"}, signed({"title": "x"}, SECRET)))[0] == 400
    assert await webhook.stored() == {}

    for headers in (
        signed(body, other, SECRET),
        signed(body, SECRET, other),
        signed(body, SECRET) | {"Authorization": "Basic Zm9yOnByb3h5"},
        signed(body, other) | BEARER,
    ):
        assert len(await webhook.send(body, headers)) == 1


@pytest.mark.parametrize("unset", ["GREENROOM_WEBHOOK_TOKEN", "GREENROOM_PAGERDUTY_SECRET"])
async def test_either_credential_is_enough_and_an_unset_one_lets_nobody_in(webhook, unset):
    alerts.check_settings(webhook.project)
    body = from_pagerduty("incident.triggered")
    empty, right = signed(body, ""), BEARER
    if "TOKEN" in unset:
        empty, right = {"Authorization": "Bearer"}, signed(body, SECRET)
    status, answer = await webhook.post(body, empty)
    assert (status, unset in answer["error"]) == (401, True)
    assert len(await webhook.send(body, right)) == 1


@pytest.mark.parametrize("unset", [("GREENROOM_WEBHOOK_TOKEN", "GREENROOM_PAGERDUTY_SECRET")])
async def test_with_no_credential_the_route_is_off(webhook):
    assert (await webhook.post({"title": "x"}))[0] == 404
    with pytest.raises(UserError, match="GREENROOM_PAGERDUTY_SECRET"):
        alerts.check_settings(webhook.project)


async def test_the_simple_form_takes_a_severity_a_runbook_and_a_group(webhook):
    runbook, graph = "https://example.com/disk", "https://example.com/graph"
    body = {"title": "Disk full", "description": "98%", "labels": {"team": "data"}, "url": graph}
    [sent] = await webhook.send(body | {"severity": "critical", "runbook": runbook, "group": "db1"})
    assert (sent.alert.severity, sent.alert.critical, sent.group) == ("critical", True, "db1")
    assert sent.alert.links == (AlertLink("runbook", runbook), AlertLink("source", graph))
    assert sent.labels == {"team": "data", "severity": "critical"}
    assert await webhook.stored() == {sent.alert.id: sent.alert}

    [by_label] = await webhook.send({"title": "Down", "labels": {"severity": "critical"}})
    assert (by_label.alert.critical, by_label.group) == (True, "")


async def test_payloads_keep_the_ids_that_the_first_release_gave_them(webhook):
    """An alert that fires across an upgrade must find its thread."""
    odd = {"fingerprint": "ac8b987cf1f56b59", "startsAt": 5, "values": [], "panelURL": {}}
    for expected, body in [
        ("5a38ad4fb233daaf", {"title": "Disk full"}),
        ("5a38ad4fb233daaf", {"title": "Disk full", "severity": "critical", "group": "db"}),
        ("5a38ad4fb233daaf", {"title": "Disk full", "event": "x", "group": ["a"], "runbook": {}}),
        ("3cc0bbd4e40a4908", {"title": "Disk full", "id": "db1-disk"}),
        ("7902699be42c8a8e", {"title": 404, "id": 7}),
        (
            "c93435fe09e2df1a",
            {"title": " Größe  überschritten ", "labels": {"team": "data", "code": 500}},
        ),
        ("44136fa355b3678a", {"alerts": [{}]}),
        ("07e86f3cfed5ac2d", {"alerts": [{"labels": {"b": 1.5, "alertname": "Größe"}}]}),
        ("e1863e2f820f568c", {"alerts": [odd], "groupKey": None, "truncatedAlerts": "many"}),
    ]:
        assert [each.alert.id for each in await webhook.send(body)] == [expected]


async def test_only_web_addresses_are_links_and_the_rest_stays_as_text(webhook):
    for text in ("javascript:alert(1)", "/graph", "https://", "http://[", "https://a.example b"):
        [sent] = await webhook.send({"title": "x", "runbook": text})
        assert (sent.alert.links, sent.alert.details) == ((), f"runbook: {text}")

    [sent] = await webhook.send({"title": "x", "url": "https://example.com/?q=a|b>1"})
    assert sent.alert.links == (AlertLink("source", "https://example.com/?q=a%7Cb%3E1"),)

    notes = {name: f"https://example.com/{name}" for name in [*"abcdefg", "runbook_url"]}
    [sent] = await webhook.send({"alerts": [{"annotations": notes}]})
    assert [link.url.split("/")[-1] for link in sent.alert.links] == ["runbook_url", *"abcde"]
    assert set(sent.alert.details.splitlines()) == {f"{name}: {notes[name]}" for name in "fg"}


async def test_our_secrets_are_masked_in_all_that_is_stored(webhook):
    silence = "https://grafana.example.com/?matcher=a%2Bsigning%2Fsecret%3Dof-pagerduty"
    labels = {"alertname": KEY, "severity": TOKEN, "key": SECRET}
    await webhook.send(from_grafana(labels=labels, values={KEY: 1}, silenceURL=silence))
    [alert] = (await webhook.stored()).values()
    assert alert.name == alert.severity == "[secret]"
    assert [part for part in (KEY, TOKEN, "signing") if part in repr(alert)] == []


async def test_a_bad_body_is_refused_with_its_cause_and_nothing_is_stored(webhook):
    for body, cause in [
        (b"{", "Invalid JSON"),
        ({"name": "x"}, "needs a 'title'"),
        ({"title": ""}, "title: "),
        ({"alerts": [{}, {"status": "maybe"}]}, "alerts.1.status: "),
        ({"alerts": [{}] * 5001}, "at most 5000"),
        (from_pagerduty("incident.triggered", id=""), "event.data.id: "),
    ]:
        status, answer = await webhook.post(body)
        assert (status, cause in answer["error"]) == (400, True), answer
    assert await webhook.stored() == {}


async def test_a_group_of_5000_alerts_is_stored_whole(webhook):
    alert = RECORDED["alerts"][0]
    alert = alert | {"annotations": alert["annotations"] | {"description": "No answer. " * 130}}
    body = RECORDED | {"alerts": [alert | {"fingerprint": f"{n:016x}"} for n in range(5000)]}
    assert 9_000_000 < len(encoded(body)) < 10_000_000
    await webhook.send(body)
    assert len(await webhook.stored()) == 5000


@pytest.mark.parametrize(
    ("header", "limit"),
    [(f"Authorization: Bearer {TOKEN}", 10_000_000), ("X-PagerDuty-Signature: v1=0", 1_000_000)],
    ids=["token", "signature"],
)
async def test_a_larger_body_is_refused_before_it_ends(webhook, header, limit):
    reader, writer = await asyncio.open_connection("127.0.0.1", webhook.env["GREENROOM_HTTP_PORT"])
    head = f"POST /alerts HTTP/1.1\r\nHost: x\r\nContent-Length: {10**9}\r\n{header}\r\n\r\n"
    writer.write(head.encode() + b" " * (limit + 1))
    answer = (await asyncio.wait_for(reader.readuntil(b"}"), PATIENCE)).decode()
    writer.close()
    assert answer.startswith("HTTP/1.1 413")
    assert f"larger than {limit:,} bytes" in answer
