import time

import cel  # noqa: F401  (so slow to import that a busy machine would miss Slack's three seconds)
import pytest

from bot.schedules import stored
from bot.storage import variables
from bot.storage.tasks import Task
from tests.doubles.model import Say
from tests.schedules.conftest import KIM
from tests.support import eventually, role


@pytest.fixture(autouse=True)
def quick_clock(monkeypatch):
    monkeypatch.setattr("bot.app.service.TICK_SECONDS", 0.05)


async def posted(chat, text):
    return (await eventually(lambda: [m for m in chat.messages if text in m.text]))[0]


async def test_an_admin_schedules_a_meeting_which_two_replicas_hold_once(team, chat, folder, store):
    folder.space(critic="human")
    folder.config(admins=[team.id(team.kim)])
    await team.serve()
    await team.serve()
    typed = "schedule `0 9 29 2 *` asia/tokyo name=leap rounds=2 Is @everyone ready?"
    await chat.command(team.lee, typed)
    await team.told_privately(team.lee, "Only those under")
    await chat.command(team.kim, typed)
    assert "02-29 09:00 JST" in await team.told_privately(team.kim, "Scheduled")
    [schedule] = await stored.every_schedule(store)
    await stored.change(store, schedule.key, lambda s: s.but(next=time.time()))
    thread = (await posted(chat, "⏰")).id
    await team.post(thread, "The meeting is complete")
    assert len(team.turns(thread)) == 4
    assert sum("⏰" in message.text for message in chat.messages) == 1
    await chat.command(team.lee, "schedule")
    assert "completed" in await team.told_privately(team.lee, "from Kim")
    await chat.command(team.lee, "schedule pause leap")
    await chat.command(team.kim, "schedule Pause `Leap`.")
    await team.told_privately(team.kim, "paused by Kim")
    other = chat.add_channel("other")
    await chat.command(team.kim, "schedule remove leap", channel=other)
    await team.told_privately(team.kim, "There is no schedule 'leap' here")
    await chat.command(team.kim, "schedule list", channel=other)
    await team.told_privately(team.kim, "has no schedules")
    await chat.command(team.kim, "schedule remove leap")
    await team.told_privately(team.kim, "Removed")


async def test_a_trigger_fires_and_the_space_s_channels_bind_each_time(
    team, chat, folder, store, db
):
    space = {"shared_variables": {"spend": 0}, "roles": [role("Ada", variables={"floor": 1})]}
    folder.space(**space)
    await team.serve()
    await chat.command(
        team.kim, "schedule on spend if “vars.spend > 9 && true” set Ada.floor=50777 duo: Why?"
    )
    await team.told_privately(team.kim, "Scheduled")
    await chat.command(team.kim, "set spend=10")
    thread = (await posted(chat, "⏰")).id
    await team.post(thread, "as Kim changed spend")
    await team.post(thread, "The meeting is complete")
    task = Task.of(team.id(chat.channel), folder.project().spaces.get("duo"))
    folder.space(**space, channels=["slack:CELSEWHERE"])
    await variables.assign(store, task, KIM, ["spend=11"])
    assert "leave this one out" in (await posted(chat, "did not start")).text
    await team.idle(db)
    assert "did not start" in chat.messages[-1].text
    everything = [m.text for m in chat.messages] + [text for _, text in chat.private]
    assert not [text for text in everything if "50777" in text]


async def test_a_write_still_waits_for_an_approver(team, chat, folder, model):
    folder.ops()
    folder.space(tools=["ops.roll_back"])
    model.script = [Say("It hangs.", calls=[("ops__roll_back", {"service": "api"})])]
    await team.serve()
    await chat.command(team.lee, "schedule now Fix it")
    await team.card((await posted(chat, "⏰")).id, "Approve")
    assert folder.writes == []
    team.pinged()


async def test_a_mistake_comes_with_examples_that_keep_their_asterisks(team, chat):
    await team.serve()
    await chat.command(team.kim, "schedule daily 9:00 PST Standup")
    assert "`0 9 1 * *`" in await team.told_privately(team.kim, "not a time zone")
