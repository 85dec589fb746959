"""What only Discord has."""

import pytest

from adapters.discord.permissions import PERMISSIONS
from bot.errors import UserError
from tests.chat.team import Team
from tests.doubles.discord import Discord
from tests.doubles.model import Say
from tests.doubles.slack import Slack
from tests.support import eventually, free_port, role


@pytest.fixture
async def chat():
    async with Discord(permissions=sum(PERMISSIONS.values())) as chat:
        yield chat
        assert (chat.violations, chat.pings, chat.previews) == ([], [], [])


async def test_one_webhook_serves_a_channel_and_is_made_again_if_deleted(team, chat):
    await team.ended(await team.mention("One"))
    await team.ended(await team.mention("Two"))
    assert chat.webhooks == 1
    chat.delete_webhooks()
    thread = await team.mention("Three")
    await team.ended(thread)
    assert [author for author, _ in team.turns(thread)] == ["Ada", "Bob"]
    assert chat.webhooks == 1


async def test_without_webhooks_the_bot_speaks_with_the_name_in_front(team, chat, model):
    chat.deny("manage_webhooks")
    team.folder.space(roles=[role("_" * 70)])
    model.script = ["word " * 1000]
    thread = await team.mention("Go")
    await team.ended(thread)
    pieces = [message.text.partition("\n") for message in chat.thread(thread)[1:-1]]
    assert {name.replace("\\", "") for name, _, _ in pieces} == {f"**{'_' * 70}**"}
    assert sum(text.count("word") for _, _, text in pieces) == 1000


async def test_a_name_that_discord_forbids_is_changed_a_little(team, chat):
    team.folder.space(roles=[role("Discord moderator")])
    thread = await team.mention("x" * 300)
    await team.ended(thread)
    assert chat.thread(thread)[1].author == "Dis·cord moderator"


async def test_a_forum_post_is_a_meetings_thread(team, chat, model):
    team.folder.space(minutes=True)
    team.folder.config(minutes_to_channel=True)
    await team.serve()
    post = await chat.forum_post(
        team.kim, chat.add_forum("ideas"), "Shard?", f"{chat.mention} duo: Go"
    )
    await team.ended(post.thread)
    assert [author for author, _ in team.turns(post.thread)] == ["Ada", "Bob", "Minutes"]


async def test_a_mention_of_the_bots_role_counts(team, chat):
    await team.serve()
    await team.ended((await chat.say(team.kim, f"{chat.role_mention} Shard?")).id)


async def test_a_card_in_an_archived_thread_is_still_closed(team, chat, model, store):
    team.folder.ops()
    team.folder.space(tools=["ops.*"])
    model.script = [Say("Why.", [("ops__roll_back", {"service": "api"})])]
    thread = await team.mention("It is down")
    card = await team.card(thread, "Approve")
    chat.archive_thread(thread)
    [task] = await store.tasks()
    await team.folder.cli("pause", task.default_conversation)
    await team.card(thread, "Resume")
    chat.archive_thread(thread)
    await team.folder.cli("stop", task.default_conversation)
    await eventually(lambda: not card.buttons)
    assert "Cancelled" in card.text


async def test_slash_commands_complete_spaces_and_roles(team, chat):
    await team.serve()
    assert await chat.complete(team.kim, "use", "space", "EXP") == ["expert-meeting"]
    assert await chat.complete(team.kim, "start", "roles", "") == ["Ada", "Bob"]
    typed = "Risk analyst, st"
    found = await chat.complete(team.kim, "start", "roles", typed, space="expert-meeting")
    assert found == ["Risk analyst, Staff engineer"]

    form = await chat.slash(team.kim, "start", topic="Shard?", roles="bob")
    assert (form.values["Topic"], form.values["Who takes part"]) == ("Shard?", ["Bob"])


async def test_commands_are_synced_only_when_they_change(team, chat):
    await team.serve()
    await team.serve()
    await team.ended(await team.mention("Go"))
    assert chat.calls.count("sync") == 1


async def test_two_replicas_answer_a_form_once(team, chat, model):
    await team.serve()
    await team.serve()
    await chat.submit(await chat.command(team.kim), {"Topic": "Shard?"})
    await team.ended((await eventually(lambda: chat.messages))[0].id)
    assert len([message for message in chat.messages if "convened" in message.text]) == 1
    assert len(model.requests) == 2


@pytest.mark.parametrize(
    ("permission", "name"),
    [("create_public_threads", "Create Public Threads"), ("send_messages", "Send Messages")],
)
async def test_a_missing_permission_is_named(team, chat, model, permission, name):
    chat.deny(permission, chat.channel)
    await team.mention("Shard?")
    await team.told(team.kim, f"needs the permission {name}.")
    assert model.requests == []


async def test_a_wrong_token_is_named(team):
    team.folder.env["DISCORD_TOKEN"] += "wrong"
    with pytest.raises(UserError, match="Discord refuses DISCORD_TOKEN"):
        await (await team.serve(wait=False))
    team.replicas.clear()


async def test_one_serve_runs_both_platforms(team, chat, folder):
    async with Slack() as slack:
        other = Team(slack, folder)
        await team.spawn()
        await eventually(lambda: slack.connections)
        await team.ended(await team.mention("duo: Go"))
        await other.ended(await other.mention("duo: Go"))


@pytest.mark.parametrize("trouble", ["down", "refusing"])
async def test_slack_in_trouble_does_not_hold_up_discord(team, folder, trouble):
    async with Slack() as slack:
        folder.env |= slack.env | {"SLACK_BOT_TOKEN": "xoxb-wrong"}
        if trouble == "down":
            folder.env["SLACK_API_URL"] = f"http://127.0.0.1:{free_port()}/api/"
        await team.ended(await team.mention("Go"))


async def test_the_form_names_a_missing_permission(team, chat):
    chat.deny("create_public_threads", chat.channel)
    await team.serve()
    await chat.submit(await chat.command(team.kim), {"Topic": "Shard?"})
    await team.told_privately(team.kim, "Create Public Threads")


async def test_a_fork_in_a_forum_is_a_new_post(team, chat):
    await team.serve()
    post = await chat.forum_post(team.kim, chat.add_forum("ideas"), "Hm", f"{chat.mention} duo: Go")
    await team.ended(post.thread)
    await chat.submit(
        await chat.message_action(team.kim, chat.thread(post.thread)[1], "Fork from here"), {}
    )
    [root] = await eventually(lambda: [m for m in chat.messages if "forked" in m.text])
    await team.post(root.thread, "Point 3 from Bob.")
