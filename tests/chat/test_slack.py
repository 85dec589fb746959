"""What only Slack has."""

import json

import aiohttp
import pytest

from adapters.slack.manifest import EVENTS, OPTIONAL_SCOPES, SCOPES
from bot.errors import UserError
from tests.chat.team import Team
from tests.doubles.model import Say
from tests.doubles.slack import Slack
from tests.operation.parts import Port
from tests.support import role


@pytest.fixture
async def chat(request):
    async with Slack(http=getattr(request, "param", "") == "http") as chat:
        chat.scopes, chat.subscriptions = set(SCOPES | OPTIONAL_SCOPES), set(EVENTS)
        yield chat


async def over_http(team, chat):
    port = Port(team.folder)
    chat.request_url = f"http://127.0.0.1:{port.number}/slack/events"
    await team.serve(wait=False)
    await port.readiness(200)


@pytest.mark.parametrize("chat", ["http"], indirect=True)
async def test_a_meeting_runs_over_http(team, chat):
    team.folder.space(critic="human")
    await over_http(team, chat)
    thread = await team.mention("Shard?")
    await chat.click(team.kim, await team.card(thread, "Accept"), "Accept")
    await team.ended(thread)
    assert (len(team.turns(thread)), chat.violations) == (2, [])


@pytest.mark.parametrize("chat", ["http", "socket"], indirect=True)
async def test_a_request_that_slack_did_not_sign_is_refused(team, chat, model):
    await over_http(team, chat)
    event = {"type": "app_mention", "channel": chat.channel, "user": team.kim, "ts": "1.1"}
    body = json.dumps({"type": "event_callback", "event": event | {"text": f"{chat.mention} Go"}})
    wrong = {"X-Slack-Signature": "v0=00", "X-Slack-Request-Timestamp": "9999999999"}
    async with aiohttp.ClientSession(headers={"Content-Type": "application/json"}) as session:
        statuses = {
            (await session.post(chat.request_url, data=body, headers=headers)).status
            for headers in ({}, wrong)
        }
    assert statuses == ({401} if "SLACK_SIGNING_SECRET" in chat.env else {404})
    assert model.requests == []


async def test_the_manifest_has_exactly_the_scopes_in_use(team, chat, model):
    team.folder.ops()
    team.folder.space(tools=["ops.*"])
    team.folder.config(approvals={"approvers": [team.id(chat.add_group("sre", [team.kim]))]})
    model.script = [Say("Why.", [("ops__roll_back", {"service": "x" * 2000})])]
    thread = await team.mention("It is down", files={"a.log": b"boom"})
    await chat.click(team.kim, await team.card(thread, "Approve"), "Approve")
    await team.ended(thread)
    await chat.command(team.kim, "help")
    direct = chat.direct_channel(team.kim)
    await team.ended(await team.mention("duo: Hi", channel=direct, files={"a.log": b"boom"}))
    group = chat.group_channel()
    await team.ended(await team.mention(f"duo: See <#{chat.channel}>", channel=group))

    private = chat.add_private_channel("board", [team.kim])
    team.folder.space(critic="human")
    await team.card(await team.mention("duo: Sell?", channel=private), "Accept")
    assert "Sell?" in json.dumps(await chat.open_home(team.kim))

    assert chat.violations == []
    # The double reads a private channel's history as if it were public.
    assert set(SCOPES | OPTIONAL_SCOPES) - chat.scopes_used == {"groups:history"}


async def test_an_event_is_left_for_slack_to_send_again_while_redis_is_slow(team, chat, model, db):
    await team.serve()
    db.client_pause(4000)
    thread = await team.mention("Shard?")
    await team.ended(thread)
    assert (model.speakers, chat.violations) == (["Ada", "Bob"], [])


async def test_choosing_a_space_in_the_form_shows_its_roles(team, chat):
    team.folder.space("solo", roles=[role("Cy")])
    await team.serve()
    form = await chat.command(team.kim)
    await chat.choose(form, "Space", "solo")
    assert form.fields["Who takes part"] == ["Cy"]


async def test_a_deleted_card_that_still_waits_is_posted_again(team, chat, model):
    model.hold()
    thread = await team.mention("Shard?")
    await chat.delete(await team.card(thread, "Pause"))
    await team.mention("pause", thread=thread)
    assert "paused" in (await team.card(thread, "Resume")).text


async def test_without_the_file_scope_huge_arguments_are_posted_as_text(team, chat, model):
    chat.scopes.remove("files:write")
    team.folder.ops()
    team.folder.space(tools=["ops.*"])
    model.script = [Say("Why.", [("ops__roll_back", {"service": "x" * 3000 + "END"})])]
    thread = await team.mention("It is down")
    await team.card(thread, "Approve")
    assert team.find(thread, "x" * 3000 + "END")


@pytest.mark.parametrize("name", ["SLACK_BOT_TOKEN", "SLACK_APP_TOKEN"])
async def test_a_wrong_token_is_named(chat, folder, name):
    team = Team(chat, folder)
    folder.env[name] += "wrong"
    with pytest.raises(UserError, match=f"Slack refuses {name}"):
        await (await team.serve(wait=False))


async def test_the_form_says_so_where_the_app_is_not_invited(team, chat):
    await team.serve()
    await chat.remove_app(chat.channel)
    await chat.submit(await chat.command(team.kim), {"Topic": "My long topic"})
    assert "My long topic" in await team.told_privately(team.kim, "/invite")


async def test_a_link_keeps_its_address(team, model):
    await team.ended(await team.mention("See <https://example.com/runbook|runbook>"))
    assert "[runbook](https://example.com/runbook)" in model.requests[0].text
