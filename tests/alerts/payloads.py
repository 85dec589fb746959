"""What each sender posts.

`alertmanager-0.25.json` is a request that Alertmanager 0.25.0 sent. Grafana's payload follows its
source, and PagerDuty's follows its documentation.
"""

import hmac
import json
from pathlib import Path

RECORDED = json.loads((Path(__file__).parent / "alertmanager-0.25.json").read_text())


def encoded(body):
    return body if isinstance(body, bytes) else json.dumps(body).encode()


def signed(body, *secrets):
    digests = (hmac.new(s.encode(), encoded(body), "sha256").hexdigest() for s in secrets)
    return {"X-PagerDuty-Signature": ",".join(f"v1={digest}" for digest in digests)}


def from_grafana(**changes):
    alert = {
        "status": "firing",
        "labels": {"alertname": "Slow queries", "grafana_folder": "Data", "severity": "Critical"},
        "annotations": {"summary": "db1 is slow"},
        "startsAt": "2025-03-04T11:15:30.781+01:00",
        "endsAt": "0001-01-01T00:00:00Z",
        "generatorURL": "https://grafana.example.com/alerting/grafana/r1/view?orgId=1",
        "fingerprint": "5c1d0e7a9b3f2468",
        "silenceURL": "https://grafana.example.com/alerting/silence/new?alertmanager=grafana",
        "dashboardURL": "https://grafana.example.com/d/d1",
        "panelURL": "https://grafana.example.com/d/d1?viewPanel=2",
        "values": {"B": 97.5, "C": 1},
        "valueString": "[ var='B' labels={} value=97.5 ], [ var='C' labels={} value=1 ]",
    }
    return RECORDED | {
        "alerts": [alert | changes],
        "version": "1",
        "groupKey": '{}:{alertname="Slow queries"}',
        "orgId": 1,
        "title": "[FIRING:1] Slow queries",
        "state": "alerting",
        "message": "**Firing**",
    }


def from_pagerduty(event_type, agent=None, **changes):
    incident = {
        "id": "Q2K7M4XW",
        "type": "incident",
        "html_url": "https://example.pagerduty.com/incidents/Q2K7M4XW",
        "number": 41,
        "status": "triggered",
        "created_at": "2025-03-04T10:15:30.781Z",
        "title": "Checkout fails",
        "service": {"id": "P1", "summary": "Checkout", "type": "service_reference"},
        "assignees": [{"id": "P2", "summary": "Kim", "type": "user_reference"}],
        "teams": [{"id": "P3", "summary": "Payments", "type": "team_reference"}],
        "priority": {"id": "P4", "summary": "P1", "type": "priority_reference"},
        "urgency": "high",
        "resolve_reason": None,
    }
    agent = agent and {"id": "P5", "summary": agent, "type": "user_reference"}
    event = {"id": "01E", "event_type": event_type, "resource_type": "incident", "agent": agent}
    return {"event": event | {"client": None, "data": incident | changes}}
