"""A platform turns against a replica that is running."""

import asyncio

import pytest

from adapters.chat.delivery import meeting_thread
from bot.errors import UserError
from tests.doubles.discord import Discord
from tests.support import PATIENCE, eventually

on_discord = pytest.mark.parametrize("chat", [Discord], ids=["discord"], indirect=True)


async def test_what_a_refused_token_could_not_post_arrives_with_a_new_one(
    team, chat, model, store, monkeypatch
):
    monkeypatch.setattr(meeting_thread, "LOCKED_OUT_SECONDS", 0.1)
    paid_for = model.hold("Paid for.")
    model.hold()
    old = await team.serve()
    thread = await team.mention("Shard?")
    await team.card(thread, "Stop")
    chat.replace_token()
    paid_for.set()
    [task] = await store.tasks()
    log = await store.log(task.default_conversation)
    await asyncio.wait_for(log.until(lambda state: state.ending), PATIENCE)
    assert "no longer accepts" in log.state.ending.detail

    old.cancel()
    team.replicas.remove(old)
    await eventually(old.done)
    await eventually(lambda: not chat.connections)
    team.folder.env |= chat.env
    await team.serve()
    await team.ended(thread, "was stopped")
    assert team.turns(thread) == [("Ada", "Paid for.")]


@on_discord
async def test_a_replica_ends_when_discord_takes_its_token_back(team, chat):
    replica = await team.serve()
    team.replicas.clear()
    chat.replace_token()
    await chat.drop_connections()
    await eventually(replica.done)
    with pytest.raises(UserError, match="Discord refuses DISCORD_TOKEN"):
        replica.result()


@on_discord
async def test_a_failed_command_sync_is_tried_again_on_the_same_connection(team, chat, db):
    chat.world.refused_syncs = 2
    await team.serve()
    await team.ended(await team.mention("Go"))
    await eventually(lambda: db.keys("*:note:commands:*"))
    assert chat.calls.count("sync") == 3
    assert chat.calls.count("application") == 2  # to learn whose the token is, and for one login
    assert await chat.command(team.kim)
