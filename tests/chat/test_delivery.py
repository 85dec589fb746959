"""Each turn arrives once, whole, in order and harmless, whatever the platform does."""

import asyncio
import re

import pytest

from tests.doubles.model import Say
from tests.support import PATIENCE, eventually, role

ROUND = [("Ada", "Point 1 from Ada."), ("Bob", "Point 2 from Bob.")]
PINGS = "@everyone @here <!channel> <!here> <!subteam^S1> <@&123> <@U1> <@42> [x](!channel)"
LINK = "https://example.com/a_b?c=1"


async def pieces_of(team, model, text):
    team.folder.config(models={"default": {"reply_tokens": 50_000}})
    model.script = [text]
    thread = await team.mention("Go")
    await team.ended(thread)
    *pieces, last = team.turns(thread)
    assert last == ROUND[1]
    return [text for _, text in pieces]


async def test_chinese_with_no_space_arrives_whole(team, model):
    text = "".join(chr(0x4E00 + n % 5000) for n in range(16_000))
    assert "".join(await pieces_of(team, model, text)) == text


@pytest.mark.parametrize("length", [1990, 2000, 2010, 5000, 25_000])
async def test_a_long_fence_is_closed_and_reopened(team, model, length):
    code = "".join(f"x{n} = {n}\n" for n in range(3000))[: length - 14].strip()
    pieces = await pieces_of(team, model, f"```python\n{code}\n```")
    assert "\n".join(re.fullmatch(r"```python\n(.*)\n```", p, re.S)[1] for p in pieces) == code


async def test_sixty_tables_all_arrive(team, model):
    tables = "\n\n".join(f"| name | n |\n|---|---|\n| row{n}x | {n} |" for n in range(60))
    found = re.findall(r"row(\d+)x", "".join(await pieces_of(team, model, tables)))
    assert found == [str(n) for n in range(60)]


async def test_nothing_pings_and_links_still_work(team, chat, model):
    """The `chat` fixture checks that nobody was pinged and nothing previewed."""
    team.folder.ops()
    cast = [role("Ada", tools=["ops.*"]), role("@everyone <!here>")]
    team.folder.space(roles=cast, critic="human", minutes=True)
    team.folder.config(minutes_to_channel=True)
    rude = chat.add_user("<!channel> @everyone")
    calls = [("ops__echo", {"text": PINGS}), ("ops__roll_back", {"service": PINGS}), (PINGS, {})]
    model.script = [Say(f"{PINGS} {LINK}", calls)]
    model.reply = lambda _: f"{PINGS} [docs]({LINK}) ![chart]({LINK})"
    await team.serve()
    await chat.submit(await chat.command(rude), {"Topic": f"{PINGS} {LINK}"})
    thread = (await eventually(lambda: chat.messages))[0].id
    await chat.click(team.kim, await team.card(thread, "Approve"), "Approve")
    card = await team.card(thread, "Revise")
    await chat.submit(await chat.click(rude, card, "Revise"), {"What should change?": PINGS + LINK})
    await eventually(lambda: not card.buttons)
    await chat.click(rude, await team.card(thread, "Accept"), "Accept")
    await team.ended(thread)
    assert f"[docs]({LINK})" in team.turns(thread)[0][1]


@pytest.mark.parametrize("fault", ["lost", "bad_gateway", "down", "limited"])
@pytest.mark.parametrize("after", [0, 1], ids=["card", "turn"])
async def test_a_post_that_goes_wrong_arrives_once(team, chat, fault, after):
    chat.fail("post", fault, after=after)
    thread = await team.mention("Go")
    await team.ended(thread)
    assert team.turns(thread) == ROUND
    assert len(chat.thread(thread)) == 4
    assert chat.calls.count("post") == 4 + (fault in ("down", "limited"))


async def test_a_lost_post_is_not_taken_for_an_earlier_one_with_the_same_text(team, chat, model):
    team.folder.space(roles=[role("Ada")], rounds=3)
    model.reply = lambda _: "I agree."
    chat.fail("post", "down", after=2)
    chat.fail("post", "lost", after=4)
    chat.history_page = 1
    thread = await team.mention("Go")
    await team.ended(thread)
    assert team.turns(thread) == [("Ada", "I agree.")] * 3


async def test_a_lost_upload_arrives_once(team, chat, model):
    team.folder.ops()
    team.folder.space(tools=["ops.*"])
    model.script = [Say("Why.", [("ops__roll_back", {"service": "x" * 5000})])]
    chat.fail("upload", "lost")
    thread = await team.mention("Go")
    await team.card(thread, "Approve")
    assert sum(len(message.files) for message in chat.thread(thread)) == 1


async def test_a_blocked_channel_delays_no_other(team, chat):
    chat.fail("post", "limited", channel=chat.channel, seconds=600)
    blocked = await team.mention("Go")
    await eventually(lambda: "post" in chat.calls)
    also_blocked = await team.mention("Go on")
    await team.ended(await team.mention("duo: Go", channel=chat.add_channel("free")))
    assert chat.thread(blocked) == chat.thread(also_blocked) == []


async def test_status_edits_are_merged_and_hold_up_no_turn(team, chat, model):
    team.folder.space(rounds=10)
    gate = model.hold()
    chat.fail("edit", "limited", seconds=2)
    thread = await team.mention("Go")
    status = await team.card(thread, "Stop")
    gate.set()
    await team.ended(thread)
    assert len(team.turns(thread)) == 20
    assert status.edits <= 5
    assert "Round 10 of 10" in status.text


@pytest.mark.parametrize(
    ("mishap", "why"),
    [
        (lambda chat, thread: chat.delete_thread(thread), "deleted"),
        (lambda chat, thread: chat.delete_thread(thread, event=False), "deleted"),
        (lambda chat, _: chat.close_channel(chat.channel), "archived|locked"),
        (lambda chat, _: chat.remove_app(chat.channel), "this channel"),
    ],
    ids=["thread deleted", "deleted unheard", "channel closed", "app removed"],
)
async def test_a_meeting_that_nobody_can_read_stops(team, chat, model, store, mishap, why):
    team.folder.space(rounds=50)
    gate = model.hold()
    model.reply = lambda _: Say("Never sent.", gate=asyncio.Event())
    thread = await team.mention("Go")
    await team.card(thread, "Stop")
    await mishap(chat, thread)
    gate.set()

    [task] = await store.tasks()
    log = await store.log(task.default_conversation)
    await asyncio.wait_for(log.until(lambda state: state.ending), PATIENCE)
    assert log.state.ending.reason == "stopped"
    assert re.search(why, log.state.ending.detail)
    assert len(model.requests) <= 2
    assert [m for m in chat.messages if m.from_app and m.thread is None] == []


async def test_by_option_the_minutes_start_goes_to_the_channel(team, chat, model):
    team.folder.space(minutes=True)
    team.folder.config(minutes_to_channel=True)
    model.script = ["A.", "B.", "**Decision:** shard.\n\n" + "Reasons follow. " * 100]
    await team.ended(await team.mention("Shard?"))
    [excerpt] = [m.text for m in chat.messages if m.from_app and m.thread is None]
    assert "**Decision:** shard." in excerpt
    assert len(excerpt) < 600


async def test_a_meeting_goes_on_after_the_socket_drops(team, chat, model):
    team.folder.space(critic="human")
    thread = await team.mention("Go")
    card = await team.card(thread, "Accept")
    await chat.drop_connections()
    await eventually(lambda: chat.connections)
    await chat.click(team.kim, card, "Accept")
    await team.ended(thread)
    assert team.turns(thread) == ROUND
