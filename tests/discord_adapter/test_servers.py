"""Which servers and channels are served, and what people see there meanwhile."""

import pytest

from bot.errors import UserError
from tests.chat.team import Team
from tests.doubles.discord import Discord
from tests.operation.test_doctor import findings, having
from tests.support import eventually

REFUSAL = "serves only its own team"


async def test_a_server_that_is_added_later_is_refused_everywhere(team, chat, model):
    await team.serve()
    eve, there = chat.add_outsider("Eve"), chat.outside_channel
    await team.mention("Go", eve, channel=there)
    await chat.say(eve, "Go", channel=chat.direct_channel(eve))
    await eventually(lambda: len([m for m in chat.messages if REFUSAL in m.text]) == 2)
    assert await chat.complete(eve, "use", "space", "", channel=there) == []
    assert await chat.complete(eve, "start", "roles", "", channel=there) == []
    assert (model.requests, chat.heard) == ([], [])


async def test_a_member_is_served_in_direct_messages_until_they_leave(team, chat):
    await team.serve()
    await chat.say(team.lee, "help", channel=chat.direct_channel(team.lee))
    assert REFUSAL not in await team.told(team.lee, "Greenroom")
    chat.world.guild.members.pop(int(team.lee))
    await chat.say(team.lee, "help", channel=chat.direct_channel(team.lee))
    await team.told(team.lee, REFUSAL)


async def test_each_server_that_it_is_in_at_the_first_start_is_served(team, chat):
    eve = chat.add_outsider("Eve")
    await team.ended(await team.mention("duo: Go", eve, channel=chat.outside_channel))


async def test_with_no_server_at_the_first_start_the_first_to_add_it_is_served(team, chat):
    del chat.world.guilds[chat.world.guild.id]
    await team.serve()
    eve = chat.add_outsider("Eve")
    await team.ended(await team.mention("duo: Go", eve, channel=chat.outside_channel))


async def test_an_outsider_is_not_told_of_permissions(team, chat):
    team.folder.config(access={"workspaces": [team.id(chat.outside_workspace)]})
    chat.deny("create_public_threads")
    await team.mention("Go", team.lee)
    await team.told(team.lee, REFUSAL)
    assert not [m for m in chat.messages if "permission" in m.text]


async def test_without_add_reactions_a_mention_gets_typing(team, chat):
    chat.deny("add_reactions")
    await team.ended(await team.mention("Go"))
    assert (chat.writing[0], chat.heard) == ((chat.channel, ""), [])


async def test_a_mention_in_a_forum_or_a_thread_gets_a_reaction(team, chat):
    await team.serve()
    post = await chat.forum_post(team.kim, chat.add_forum("ideas"), "Hm", f"{chat.mention} help")
    later = await chat.say(team.kim, f"{chat.mention} help", thread=post.thread)
    await eventually(lambda: sorted(chat.heard) == [post.id, later.id])


async def test_typing_shows_in_the_thread_while_an_agent_writes(team, chat, model):
    model.hold()
    thread = await team.mention("Go")
    await eventually(lambda: (thread, "") in chat.writing)


async def test_a_voice_channels_chat_is_refused_before_a_model_is_paid(team, chat, model):
    voice = chat.add_voice_channel("stand-up")
    await team.mention("Go", channel=voice)
    await team.told(team.kim, "Use a text channel or a forum.")
    await chat.submit(await chat.command(team.kim, channel=voice), {"Topic": "Shard?"})
    await team.told_privately(team.kim, "Use a text channel or a forum.")
    assert model.requests == []


@pytest.mark.parametrize(
    ("tags", "chosen"),
    [({"Solved": True, "Idea": False}, "Idea"), ({"Idea": False, "greenroom": False}, "greenroom")],
)
async def test_a_new_post_gets_a_tag_where_one_is_required(team, chat, tags, chosen):
    await team.serve()
    forum = chat.add_forum("ideas", required_tags=tags)
    post = await chat.forum_post(team.kim, forum, "Hm", f"{chat.mention} duo: Go")
    await team.ended(post.thread)
    form = await chat.message_action(team.kim, chat.thread(post.thread)[1], "Fork from here")
    await chat.submit(form, {})
    [root] = await eventually(lambda: [m for m in chat.messages if "forked" in m.text])
    names = {int(t["id"]): t["name"] for t in chat.world.channels[int(forum)].available_tags}
    assert [names[tag] for tag in chat.world.channels[int(root.thread)].applied_tags] == [chosen]


async def test_a_missing_intent_is_found_before_the_gateway_is_tried(folder):
    async with Discord(content_intent=False) as chat:
        with pytest.raises(UserError, match="Message Content Intent"):
            await (await Team(chat, folder).serve(wait=False))
    assert chat.gateway.identified == 0


async def test_doctor_names_public_bot_silent_roles_and_voice_channels(team, chat):
    chat.world.is_public = True
    loud, voice = team.id(chat.add_group("Loud", [])), team.id(chat.add_voice_channel("stand-up"))
    responders, approvers, _ = (
        team.id(chat.add_group(name, [], mentionable=False)) for name in ("On call", "Leads", "Art")
    )
    team.folder.config(
        alerts={"routes": [{"channel": voice, "space": "duo", "responders": [responders, loud]}]},
        approvals={"approvers": [approvers]},
        admins=[team.id(team.kim)],
    )
    found = await findings(team.folder)
    warned = having("warning", found)
    assert set(warned) == {"Discord Public Bot", f"Role {responders}", f"Role {approvers}"}
    assert "can't ping On call" in warned[f"Role {responders}"]
    assert "voice or stage" in having("failed", found)[f"Channel {voice}"]
