"""Incidents that a person closes, and what the timeline keeps."""

from tests.incidents.on_call import HANDED_OVER, alert, group
from tests.support import eventually


async def test_a_person_resolves_it_and_the_next_alert_pages_again(on_call, team, chat):
    on_call.engineer.versions = []
    card = await on_call.fire({"title": "Backup failed"})
    await on_call.ended(card, HANDED_OVER)
    await team.mention("ack, looking now", thread=card.id)
    await eventually(lambda: card.buttons == ["Resolve"])
    await chat.click(team.kim, card, "Resolve")
    await team.post(card.id, "Kim marked this incident as resolved.")
    await eventually(lambda: "Resolved" in card.text)
    team.pinged()

    again = await on_call.fire({"title": "Backup failed", "description": "db2 is full"})
    assert "db2 is full" in again.text
    assert team.kim in team.pinged()


async def test_the_timeline_has_failed_checks_and_each_resolution(on_call, team):
    on_call.engineer.recovered = False
    card = await on_call.fire(group(alert(), alert("Latency", "warning")))
    await on_call.approve(card, 41)
    await on_call.ended(card, HANDED_OVER)
    await on_call.send(group(alert(), status="resolved"))
    await team.mention("postmortem", thread=card.id)
    draft = await team.file(card.id, "postmortem.md")
    moments = ("Ran ops.roll_back", "A check showed no recovery", "Stopped firing: CheckoutErrors")
    assert sorted(moments, key=draft.index) == list(moments)


async def test_three_dots_give_each_alert_its_own_incident(on_call):
    on_call.route(group_by=["..."])
    await on_call.send(group(alert("Disk"), alert("Cert")))
    await eventually(lambda: len(on_call.cards) == 2)


async def test_check_warns_of_a_route_that_reaches_nobody(folder):
    slack = {"channel": "slack:C012AB3CD"}
    pings_elsewhere = slack | {"match": {"team": "a"}, "responders": ["discord:80351110224678912"]}
    folder.config(alerts={"routes": [slack, pings_elsewhere, slack]})
    found = " ".join(problem.message for problem in folder.project().check([]))
    assert (found.count("can't be pinged"), found.count("An earlier route takes all")) == (1, 2)
