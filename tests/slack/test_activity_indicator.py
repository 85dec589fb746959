"""Reactions and status lines, with and without the optional scopes."""

import pytest

from adapters.slack.manifest import OPTIONAL_SCOPES, SCOPES
from bot.meeting.values import Place
from tests.operation.test_doctor import findings
from tests.support import eventually


@pytest.fixture
async def place(chat):
    return Place("slack", chat.channel, (await chat.say(chat.add_user("Ann"), "Hi")).id)


async def test_a_mention_gets_a_reaction_and_a_turn_a_status_line(team, chat, model):
    model.hold()
    thread = await team.mention("Go")
    await eventually(lambda: (thread, "Ada is writing") in chat.writing)
    assert chat.heard == [thread]


async def test_an_app_without_the_optional_scopes_makes_no_failing_call(team, chat):
    chat.scopes = set(SCOPES)
    thread = await team.mention(f"See <#{chat.channel}>")
    await team.ended(thread)
    assert (chat.heard, chat.writing[0]) == ([], (thread, "is reading…"))
    found = (await findings(team.folder))["Slack scopes"]
    assert found.status == "warning"
    assert all(f"{scope} (to {use})" in found.found for scope, use in OPTIONAL_SCOPES.items())


async def test_a_missing_scope_is_learnt_from_one_call(api, chat, place):
    chat.scopes -= {"reactions:write", "chat:write"}
    for _ in range(3):
        await api.show_heard(place, place.thread)
    assert chat.calls == ["reactions.add", "assistant.threads.setStatus"]
    chat.violations.clear()


async def test_the_status_line_stands_in_while_reactions_are_limited(api, chat, place):
    chat.fail("reactions.add", "limited", seconds=30)
    for _ in range(2):
        await api.show_heard(place, place.thread)
    assert (chat.calls.count("reactions.add"), len(chat.writing)) == (1, 2)


async def test_reactions_stay_inside_the_limit(api, chat, place):
    ann = chat.add_user("Ann")
    for _ in range(52):
        await api.show_heard(place, (await chat.say(ann, "Hi", thread=place.thread)).id)
    assert (len(chat.heard), len(chat.writing)) == (50, 2)
