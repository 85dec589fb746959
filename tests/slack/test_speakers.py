"""Who is heard, and whether they are on the team."""

import pytest

from adapters.chat.interactions import mentions
from adapters.slack import directory
from bot.app.access import Origin
from bot.meeting.values import Place
from tests.doubles.slack import people
from tests.support import eventually

MEMBER, GUEST = Origin(True, False, True), Origin(True, True, True)
OUTSIDER = Origin(False, False, True)


@pytest.fixture
async def heard(team, monkeypatch):
    """What the listeners pass on, by message: a mention comes as two events."""
    heard = {}

    async def hear(context, incoming, tell):
        heard.setdefault(incoming.id, []).append(incoming)

    monkeypatch.setattr(mentions, "hear", hear)
    await team.serve()
    return heard


async def origin(api, chat, user, served=None, *, direct=False):
    person = await api.directory.person(user, chat.team_of(user))
    place = Place("slack", chat.channel, direct=direct)
    return await api.origin(place, person, served or api.workspaces())


async def test_a_person_who_posts_through_an_app_is_a_person(team, chat, heard):
    said = await chat.say(team.kim, f"{chat.mention} Go", bot_id="B1", app_id="A1")
    incoming = heard[said.id][0]
    assert (incoming.by.id, incoming.bot_ids, incoming.text) == (team.id(team.kim), (), "Go")


@pytest.mark.parametrize(
    ("fields", "ids"),
    [
        ({}, ["B0OTHERBOT", "U0OTHERBOT", "A0OTHERBOT"]),
        ({"bot_id": None, "app_id": None}, ["U0OTHERBOT"]),
        ({"user": None, "subtype": "bot_message"}, ["B0OTHERBOT", "A0OTHERBOT"]),
        ({"user": "USLACKBOT", "bot_id": None, "app_id": None}, ["USLACKBOT"]),
    ],
    ids=["bot", "bot user", "workflow", "slackbot"],
)
async def test_bots_are_not_people(team, chat, heard, fields, ids):
    blocks = people.typed(f"{chat.mention} Disk full")["blocks"]
    said = await chat.other_bot_says("An alert", blocks=blocks, **fields)
    [incoming] = heard[said.id]
    assert (incoming.bot_ids, incoming.text) == (tuple(map(team.id, ids)), "Disk full")


async def test_an_app_s_user_who_cannot_be_looked_up_is_no_person(team, chat, heard):
    chat.fail("users.info", "down", times=99)
    said = await chat.say(team.kim, f"{chat.mention} Go", bot_id="B1")
    assert heard[said.id][0].bot_ids == ("slack:B1",)


async def test_only_the_edit_that_adds_a_mention_is_heard(team, chat, heard):
    said = await chat.say(team.kim, "Shard?")
    await chat.edit(said, f"{chat.mention} Shard?")
    await chat.edit(said, f"{chat.mention} Shard now?")
    await chat.preview_link(said)
    assert [(each.text, each.mentioned) for each in heard[said.id]] == [("Shard?", True)]


async def test_words_and_has_more(team, chat, heard):
    said = await chat.say(team.kim, f"<@{team.lee}> {chat.mention} stop")
    table = await chat.say_rich(team.kim, chat.mention, table=[["a"]])
    assert (heard[said.id][0].words, heard[said.id][0].has_more) == ("stop", False)
    assert (heard[table.id][0].text, heard[table.id][0].has_more) == ("", True)


async def test_files_and_replies_are_heard_in_a_group_direct_message(team, chat, model):
    gate = model.hold()
    files = {"a.log": b"boom"}
    thread = await team.mention("duo: Why?", channel=chat.group_channel(), files=files)
    await eventually(lambda: model.requests)
    await chat.say(team.lee, "It began at noon", thread=thread)
    gate.set()
    await team.ended(thread)
    assert "boom" in model.requests[0].text
    assert "It began at noon" in model.requests[-1].text


@pytest.mark.parametrize(
    ("account", "expected"),
    [
        ({}, MEMBER),
        ({"is_restricted": True}, GUEST),
        ({"is_ultra_restricted": True}, GUEST),
        ({"team_id": "T2"}, OUTSIDER),
        ({"team_id": "T2", "enterprise_user": {"enterprise_id": "E1"}}, MEMBER),
        ({"team_id": "T2", "enterprise_user": {"enterprise_id": "E2"}}, OUTSIDER),
    ],
)
async def test_origin(api, chat, account, expected):
    api.own_teams.append("E1")
    user = chat.add_user("Ann", **account)
    assert [await origin(api, chat, user) for _ in range(2)] == [expected] * 2
    assert chat.calls == ["users.info"]


async def test_the_organisation_is_one_of_our_workspaces(team, chat):
    chat.enterprise = "E1"
    colleague = chat.add_user("Ann", team_id="T2", enterprise_user={"enterprise_id": "E1"})
    await team.ended(await team.mention("Go", user=colleague))


async def test_only_a_served_workspace_s_channel_is_shared(api, chat):
    user = chat.add_outsider("Eve")
    assert await origin(api, chat, user, direct=True) == Origin(False)
    assert await origin(api, chat, user, ["slack:T9"]) == Origin(False)
    assert (await origin(api, chat, user, [f"slack:{chat.outside_workspace}"])).is_ours


@pytest.mark.parametrize("fault", ["down", "hang", "limited"])
async def test_nobody_is_a_member_while_slack_does_not_say(api, chat, fault, monkeypatch):
    monkeypatch.setattr(directory, "NAME_SECONDS", 0.1)
    monkeypatch.setattr(directory, "ACCOUNT_SECONDS", 0.3)
    chat.fail("users.info", fault, times=9, seconds=30)
    assert await origin(api, chat, chat.add_user("Ann")) == GUEST
    assert not (await origin(api, chat, chat.add_outsider("Eve"))).is_ours
    unknown = await api.directory.person(chat.add_user("Bo"))
    assert not (await api.origin(Place("slack", chat.channel), unknown, api.workspaces())).is_ours


async def test_a_member_who_is_made_a_guest_is_one_after_some_minutes(api, chat, monkeypatch):
    monkeypatch.setattr(directory, "CACHE_SECONDS", 0)
    user = chat.add_user("Ann")
    assert await origin(api, chat, user) == MEMBER
    chat.accounts[user]["is_restricted"] = True
    assert await origin(api, chat, user) == GUEST


async def test_a_listed_bot_that_is_refused_is_answered_in_its_thread(team, chat):
    team.folder.config(access={"bots": ["slack:A0OTHERBOT"]})
    await team.serve()
    said = await chat.other_bot_says(chat.mention)
    [answer] = await eventually(lambda: chat.thread(said.id))
    assert ("topic" in answer.text, chat.private) == (True, [])


async def test_a_slack_connect_user_is_refused_everywhere(team, chat, model):
    eve = chat.add_outsider("Eve")
    await team.mention("Go", user=eve, channel=chat.outside_channel)
    await chat.say(eve, "Go", channel=chat.direct_channel(eve))
    await chat.command(eve, "freeze", channel=chat.outside_channel)
    await eventually(lambda: len(chat.private) == 3)
    assert all("only its own team" in text for _, text in chat.private)
    assert (model.requests, chat.heard) == ([], [])
