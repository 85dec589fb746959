"""Diagnose, propose, wait and verify, on every platform."""

from tests.doubles.model import Say
from tests.incidents.on_call import HANDED_OVER, RECOVERED, STATUS, roll_back
from tests.support import eventually


async def test_a_clean_incident_is_short_and_leads_with_its_diagnosis(on_call, team, chat, db):
    on_call.route(wait_seconds=600)
    card = await on_call.fire()
    proposal = await on_call.proposal(card)
    await eventually(lambda: len(chat.pings) == 2)  # as responder, and as approver
    assert "api is failing since version 42" in proposal.text
    await on_call.shows(card, "release 42")

    await on_call.approve(card)
    await team.post(card.id, "⏳")
    await on_call.resolve()
    await on_call.ended(card, RECOVERED)
    await on_call.shows(card, "Resolved")

    posts = [card, *chat.thread(card.id)]
    assert len(posts) <= 12
    assert any("It fails since 42" in post.text for post in posts[:3])
    assert (card.buttons, on_call.versions_run) == ([], [41])
    assert team.pinged() == [team.kim] * 2


async def test_a_denial_with_a_reason_leads_to_the_write_that_it_names(on_call, team, chat, model):
    on_call.engineer.versions = [210, 211]
    card = await on_call.fire()
    await team.deny(team.kim, await on_call.proposal(card, 210), "use 211")
    await on_call.approve(card, 211)
    ending = await on_call.ended(card, RECOVERED)
    assert "the alerts have not resolved yet" in ending.text
    assert any("use 211" in request.text for request in model.requests)
    assert on_call.versions_run == [211]


async def test_with_no_recovery_it_tries_three_times_and_hands_over(on_call, team, chat, model):
    on_call.engineer.versions, on_call.engineer.recovered = [41, 40, 39, 38], False
    card = await on_call.fire()
    for version in (41, 40, 39):
        await on_call.approve(card, version)
    ending = await on_call.ended(card, HANDED_OVER)
    assert all(text in ending.text for text in ("Ruled out", "41", "40", "39", "The database"))
    assert "Incident lead" in model.speakers
    assert on_call.versions_run == [41, 40, 39]

    on_call.engineer.recovered = True
    await team.mention("Try 38", thread=card.id)
    await on_call.approve(card, 38)
    await on_call.ended(card, RECOVERED)


async def test_a_denied_write_is_put_to_people_again_only_if_one_asks(on_call, team):
    on_call.engineer.versions = [41, 41, 41]
    card = await on_call.fire()
    await team.deny(team.kim, await on_call.proposal(card))
    await on_call.ended(card, HANDED_OVER)
    assert len(on_call.proposals(card)) == 1

    on_call.engineer.versions = [41]
    await team.mention("Roll back to 41 after all", thread=card.id)
    assert "was denied earlier" in (await on_call.proposal(card)).text


async def test_after_three_denials_only_a_mention_brings_a_proposal(on_call, team):
    on_call.engineer.versions = [41, 40, 39, 38]
    card = await on_call.fire()
    for version in (41, 40, 39):
        await team.deny(team.kim, await on_call.proposal(card, version))
    assert "Three writes were denied" in (await on_call.ended(card, HANDED_OVER)).text
    assert len(on_call.proposals(card)) == 3

    on_call.engineer.versions = [37]
    await team.mention("Please propose 37", thread=card.id)
    await on_call.approve(card, 37)
    await on_call.ended(card, RECOVERED)


async def test_a_question_is_answered_with_reads_while_the_card_waits(on_call, team, model):
    card = await on_call.fire()
    await on_call.proposal(card)
    asked = len(model.requests)
    model.script = [Say(calls=[STATUS, roll_back(1)]), "41 ran well for a week."]
    await team.mention("Why 41, is it safe?", thread=card.id)
    await team.post(card.id, "41 ran well for a week")
    assert "ops__service_status" in model.requests[asked].tools
    assert "ops__roll_back" not in model.requests[asked].tools
    assert len(on_call.proposals(card)) == 1

    await on_call.approve(card)
    await on_call.ended(card, RECOVERED)
    assert on_call.versions_run == [41]


async def test_a_question_beside_a_card_is_answered_in_any_space(on_call, team, chat, model):
    team.folder.space(tools=["ops.*"])
    model.script = [Say(calls=[roll_back(41)]), "It is the last good one.", "Done.", "Agreed."]
    thread = await team.mention("Fix the api")
    proposal = await team.card(thread, "Approve")
    await team.mention("Why 41?", thread=thread)
    await team.post(thread, "It is the last good one")
    await chat.click(team.kim, proposal, "Approve")
    await team.ended(thread)
    assert [author for author, _ in team.turns(thread)] == ["Ada", "Ada", "Bob"]
    assert on_call.versions_run == [41]


async def test_a_waiting_write_is_withdrawn_when_the_alerts_resolve(on_call, team, chat):
    on_call.engineer.versions = [41, 40]
    card = await on_call.fire()
    proposal = await on_call.proposal(card)
    await on_call.resolve()
    await on_call.ended(card, RECOVERED)
    await on_call.shows(proposal, "Withdrawn")
    await chat.click(team.kim, proposal, "Approve", stale=True)
    await team.told_privately(team.kim, "withdrawn")
    assert (on_call.versions_run, len(on_call.proposals(card))) == ([], 1)


async def test_where_no_write_would_help_it_hands_over_at_once(on_call, team):
    on_call.engineer.versions = []
    card = await on_call.fire()
    assert "No write was proposed" in (await on_call.ended(card, HANDED_OVER)).text
    assert team.pinged() == [team.kim] * 2


async def test_the_wait_outlives_its_process(on_call, team, model):
    on_call.route(wait_seconds=4)
    process = await team.spawn()
    card = await on_call.fire()
    await on_call.approve(card)
    await team.post(card.id, "⏳")
    await team.kill(process)
    await team.serve()
    await on_call.ended(card, RECOVERED)
    written = next(r for r in model.requests if "now runs version 41" in r.text)
    checked = next(r for r in model.requests if "has had time to work" in r.text)
    assert checked.time - written.time > 3
    assert on_call.versions_run == [41]


async def test_a_person_can_end_the_wait(on_call, team, chat):
    on_call.route(wait_seconds=600)
    card = await on_call.fire()
    await on_call.approve(card)
    await eventually(lambda: "Check now" in card.buttons)
    await chat.click(team.kim, card, "Check now")
    await on_call.ended(card, RECOVERED)
    assert on_call.versions_run == [41]


async def test_a_teams_own_space_with_acts_works_as_it_is(on_call, team, model):
    acts = [
        {"name": "look", "goal": "Find the cause.", "writes": 0},
        {"name": "act", "goal": "Fix it.", "writes": 1},
    ]
    team.folder.space("on-call", rounds=2, tools=["ops.*"], acts=acts)
    model.script = ["It is 42.", "Yes.", Say(calls=[roll_back(41)]), "Done.", "Good."]
    card = await on_call.fire()
    await on_call.approve(card)
    await on_call.ended(card, "The meeting is complete")
    assert ["ops__roll_back" in model.requests[n].tools for n in (0, 2)] == [False, True]
    assert on_call.versions_run == [41]
