"""Replicas in real processes, and kill -9."""

import asyncio
import signal

import pytest

from tests.doubles.model import Say
from tests.operation.parts import Port
from tests.support import eventually


def with_write(team, model, tool="roll_back"):
    team.folder.ops()
    team.folder.space(tools=["ops.*"])
    model.script = [Say("It is down.", [(f"ops__{tool}", {"service": "api"})])]


async def two_replicas(team):
    await team.spawn()
    await team.spawn()


async def test_one_mention_delivered_three_times_to_two_replicas_is_one_meeting(
    team, chat, model, db
):
    team.folder.space(rounds=2)
    await two_replicas(team)
    mention = await chat.say(team.kim, f"{chat.mention} Shard?")
    await chat.redeliver(mention)
    await team.ended(mention.id)
    await chat.redeliver(mention)
    await team.idle(db)

    speakers = ["Ada", "Bob"] * 2
    assert team.turns(mention.id) == [
        (s, f"Point {n} from {s}.") for n, s in enumerate(speakers, 1)
    ]
    assert len(chat.thread(mention.id)) == 6
    assert len(db.keys("*:log:*")) == 1
    assert model.speakers == speakers


async def test_after_a_kill_three_racing_clicks_make_one_write(team, chat, model, db):
    with_write(team, model)
    team.folder.config(approvals={"approvers": [team.id(team.kim), team.id(team.lee)]})
    first = await team.spawn()
    thread = await team.mention("It is down")
    card = await team.card(thread, "Approve")
    await team.kill(first)

    await two_replicas(team)
    clickers = (team.kim, team.lee, team.kim)
    await asyncio.gather(*(chat.click(user, card, "Approve", stale=True) for user in clickers))
    await team.ended(thread)
    await team.idle(db)
    assert team.folder.writes == [{"service": "api", "version": 41}]
    assert len(team.find(thread, "asks to run")) == 1
    assert card.buttons == []
    await eventually(lambda: len(chat.private) == 2)


async def test_another_process_finishes_a_meeting_that_was_killed(team, chat, model):
    team.folder.space(rounds=2)
    model.script = ["One.", "Two."]
    model.hold("Never answered.")
    model.script += ["Three.", "Four."]
    # The second turn's post arrives, and its answer never does.
    chat.fail("post", "hang", after=2, seconds=8)
    first = await team.spawn()
    thread = await team.mention("Shard?")
    await team.post(thread, "Two.")
    await eventually(lambda: len(model.requests) == 3)
    await team.kill(first)

    await team.spawn()
    await team.ended(thread)
    assert team.turns(thread) == [
        ("Ada", "One."),
        ("Bob", "Two."),
        ("Ada", "Three."),
        ("Bob", "Four."),
    ]


async def test_a_write_that_was_killed_is_not_run_again(team, chat, model):
    with_write(team, model, "migrate")
    first = await team.spawn()
    thread = await team.mention("It is down")
    await chat.click(team.kim, await team.card(thread, "Approve"), "Approve")
    await eventually(lambda: team.folder.writes)
    await team.kill(first)
    team.folder.write("release", "")

    await team.spawn()
    notice = await team.post(thread, "Outcome unknown")
    assert len(team.folder.writes) == 1
    await eventually(lambda: len(model.requests) > 1)
    assert '"code": "outcome_unknown"' in model.requests[1].text
    assert notice.buttons == ["It worked", "It didn't", "Run again"]

    await team.ended(thread)
    await chat.click(team.lee, notice, "Run again")
    await team.told_privately(team.lee, "not an approver")
    await chat.click(team.kim, notice, "Run again")
    again = await team.card(thread, "Approve")
    assert len(team.folder.writes) == 1
    await chat.click(team.kim, again, "Approve")
    await eventually(lambda: "Done." in again.text)
    assert (len(team.folder.writes), notice.buttons) == (2, [])


async def test_votes_and_timers_survive_a_kill(team, chat, model, db):
    with_write(team, model)
    sam = chat.add_user("Sam")
    policy = {"approvers": [team.id(team.kim)], "quorum": 2, "escalate_to": [team.id(sam)]}
    team.folder.config(approvals=policy | {"escalate_seconds": 6})
    first = await team.spawn()
    thread = await team.mention("It is down")
    card = await team.card(thread, "Approve")
    await chat.click(team.kim, card, "Approve")
    await chat.click(team.kim, card, "Approve")
    await team.told_privately(team.kim, "already approved")
    await eventually(lambda: "Approved by Kim. 1 of 2" in card.text)
    await team.idle(db)
    await team.kill(first)

    await team.spawn()
    await team.post(thread, "you may now approve")
    assert team.folder.writes == []
    await chat.click(sam, card, "Approve")
    await team.ended(thread)
    assert len(team.folder.writes) == 1
    assert team.pinged() == [sam]


async def test_a_replica_that_outlived_its_lease_doubles_nothing(team, chat, model, db):
    late, port = model.hold("Too late."), Port(team.folder)
    sleeper = await team.spawn()
    del team.folder.env["GREENROOM_HTTP_PORT"]
    thread = await team.mention("Shard?")
    await team.card(thread, "Stop")
    await eventually(lambda: model.requests and '"unsure"' not in db.get(*db.keys("*:delivery:*")))
    sleeper.send_signal(signal.SIGSTOP)
    await team.serve(wait=False)
    await team.ended(thread)
    late.set()
    sleeper.send_signal(signal.SIGCONT)
    await port.readiness(200)  # it has read what came meanwhile, and has been to Redis since
    sleeper.terminate()
    assert await sleeper.wait() == 0
    assert team.turns(thread) == [("Ada", "Point 2 from Ada."), ("Bob", "Point 3 from Bob.")]


async def test_sigterm_lets_a_write_finish(team, chat, model, db):
    with_write(team, model, "migrate")
    first = await team.spawn()
    thread = await team.mention("It is down")
    await chat.click(team.kim, await team.card(thread, "Approve"), "Approve")
    await eventually(lambda: team.folder.writes)
    first.terminate()
    [lease] = db.keys("*:lease:steps:*")
    await eventually(lambda: not chat.connections)  # all else has stopped
    expires = db.pexpiretime(lease)
    await eventually(lambda: db.pexpiretime(lease) > expires)  # and yet it renews this
    team.folder.write("release", "")
    assert await first.wait() == 0

    await team.spawn()
    await team.ended(thread)
    assert "migrated" in model.requests[-1].text


@pytest.mark.parametrize("then", [signal.SIGCONT, signal.SIGKILL], ids=["wakes", "is killed"])
async def test_a_suspended_replicas_late_post_is_deleted(team, chat, then):
    late = chat.hold("post", after=1)
    sleeper = await team.spawn()
    thread = await team.mention("Shard?")
    await eventually(lambda: late.act)
    sleeper.send_signal(signal.SIGSTOP)
    await team.serve(wait=False)
    await team.ended(thread)
    before = chat.thread(thread)

    await late.land()
    assert len(team.find(thread, "Point 1 from Ada.")) == 2
    sleeper.send_signal(then)
    await eventually(lambda: len(chat.thread(thread)) == len(before))
    assert chat.thread(thread) == before


async def test_a_suspended_replicas_late_edit_is_put_right(team, chat, model):
    team.folder.space(critic="human")
    sleeper = await team.spawn()
    thread = await team.mention("Shard?")
    review, status = await team.card(thread, "Accept"), await team.card(thread, "Stop")
    await eventually(lambda: "waiting for a critic" in status.text)
    late = chat.hold("edit")
    await chat.click(team.kim, status, "Pause")
    await eventually(lambda: late.act)
    sleeper.send_signal(signal.SIGSTOP)
    await team.serve(wait=False)
    await eventually(lambda: "Resume" in status.buttons)
    await team.mention("stop", thread=thread)
    await team.ended(thread, "was stopped")
    await eventually(lambda: not review.buttons)

    await late.land()
    assert status.buttons == ["Resume", "Stop"]
    sleeper.send_signal(signal.SIGCONT)
    await eventually(lambda: not status.buttons)
    assert "stopped by Kim" in status.text
