"""Erasing a conversation leaves nothing of it, whoever is at work on it."""

import asyncio
from types import SimpleNamespace

import pytest

from adapters.chat.delivery.receipt import Receipt, StaleReceiptError
from adapters.chat.delivery.sender import Sender
from adapters.chat.platform import Post
from bot.app import alerts
from bot.app.alerts.incoming import ReceivedAlert
from bot.archive import filing
from bot.meeting import commands as c
from bot.meeting.events import VariableSet
from bot.meeting.values import HERE, TERMINAL_POLICY, Alert, Place
from bot.meeting_setup import plan_fork
from bot.storage import agent_notes, audit, files, keys, variables
from bot.storage.log import ErasedError
from bot.storage.store import open_store
from bot.upkeep import erasure
from tests.cli.terminal import terminal
from tests.data.parts import APPROVE, ORDER, open_shop, traces
from tests.doubles.model import Say
from tests.operation.parts import on_slack
from tests.support import app_on, eventually, finish, role
from tests.worker.conftest import KIM


@pytest.fixture
def erase(folder, monkeypatch):
    """As another process would, with logs of its own."""
    monkeypatch.setattr(erasure, "LAST_POSTS_SECONDS", 0.1)

    async def erase(conversation, **options):
        project = folder.project()
        async with open_store(project) as other:
            await erasure.erase(project, other, await other.log(conversation), KIM, **options)

    return erase


async def test_a_meeting_that_waits_in_chat_leaves_no_key_and_no_mention(
    team, chat, model, store, db, folder
):
    open_shop(folder)
    tools = ["shop.order", "set_variable", "image_generator"]
    roles = [role("Ada", tools=tools, capabilities=["memory"]), role("Bob")]
    folder.space(roles=roles, shared_variables={"budget": 5})
    calls = [
        ("set_variable", {"name": "budget", "value": 7}),
        ("remember", {"note": "Zebras are dear."}),
        ("image_generator", {"prompt": "Zebras"}),
    ]
    model.script = [Say(calls=calls), "Zebras, then.", "Zebras it is.", ORDER]
    thread = await team.mention("Zebras?", files={"zebras.txt": b"Stripes."})
    await team.ended(thread)
    await team.mention("continue", thread=thread)
    card = await team.card(thread, "Approve")
    await team.idle(db)
    [task] = await store.tasks()
    name = task.default_conversation
    await filing.catch_up(store)
    kinds = {key.split(":")[1] for key in traces(db, name)} - {"lease"}  # given back in a moment
    assert kinds == {
        *("log", "conversations", "threads", "delivery", "posted", "files"),
        *("variables", "changes", "memory", "figures", "timers", "ended", "live"),
    }
    spent = db.hgetall(month := max(db.keys(keys.spend("????-??"))))

    erased = await folder.cli("erase", name[:6], "--yes", "--audit")
    assert erased.out == f"Erased {name}.\nIts posts stay in {chat.name}. Delete them there.\n"
    await eventually(lambda: traces(db, name, "ebras") == [])
    assert card.buttons == []
    assert await variables.shared(store, task) == {"budget": 7}
    assert db.hgetall(month) == spent
    assert name not in (await folder.cli("list")).out

    # The task's next meeting has another id, so the old button is of no use in it.
    model.script = [ORDER]
    await team.card(await team.mention("Paper?"), "Approve")
    await chat.click(team.kim, card, "Approve", stale=True)
    await team.told_privately(team.kim, "no longer stored")
    assert (folder.writes, traces(db, name)) == ([], [])


@on_slack
async def test_a_delivery_that_is_stuck_neither_holds_erasure_up_nor_outlives_it(
    team, chat, model, store, db, erase, caplog
):
    gate = model.hold()
    thread = await team.mention("Zebras?")
    await team.card(thread, "Stop")
    chat.fail("post", "limited", times=1, seconds=1)
    gate.set()
    [task] = await store.tasks()
    log = await store.log(task.default_conversation)
    await eventually(lambda: log.state.ending or log.refresh())
    posted = len(chat.messages)
    await erase(log.id)
    await team.idle(db)
    await eventually(lambda: traces(db, log.id, "ebras") == [])
    assert len(chat.messages) == posted
    assert "A job failed" not in caplog.text


async def test_whoever_still_holds_the_log_brings_nothing_back(meet, store, db, erase):
    log = await meet()
    task, watching = log.state.start.task, asyncio.create_task(log.grown(log.length))
    await erase(log.id)
    for attempt in (
        files.keep(store, log.id, "late.txt", b"Late."),
        agent_notes.keep(store, task, "Ada", "Late.", log.id),
        store.assign(log.id, Place("slack", "C1", "1.1")),
        variables.propose(store, log, VariableSet("late", 1, KIM), 0),
        log.submit(c.Reply(KIM, "Late.")),
        log.report(c.CheckDeadlines()),
        asyncio.wait_for(watching, 5),
    ):
        await asyncio.gather(attempt, return_exceptions=True)
        assert traces(db, log.id) == []
    cannot_post = SimpleNamespace(marks=lambda *_: frozenset())
    receipt = await Receipt.load(app := app_on(None, store), log.id, of_log=True)
    receipt.last = "1.1"
    with pytest.raises(StaleReceiptError):
        await Sender(app, cannot_post, log, receipt).once(
            Place("slack", "C1"), Post("Late."), "late"
        )
    with pytest.raises(ErasedError):
        await log.submit(c.Reply(KIM, "Late."))
    assert isinstance(watching.exception(), ErasedError)
    assert (await store.log(log.id)).length == 0
    assert (await meet()).id != log.id
    assert traces(db, log.id) == []


async def test_a_log_that_was_cached_is_not_handed_out_again(meet, store, erase):
    log = await meet()
    await erase(log.id)
    assert (await store.log(log.id)).length == 0


async def test_it_waits_for_a_running_write_and_keeps_its_audit(shop, folder, model, store, db):
    model.script, hold = [ORDER], folder.write("hold", "")
    async with terminal(folder, "run", "duo", "Zebras?") as screen:
        await screen.expect("shop.order")
        [task] = await store.tasks()
        log = await store.log(name := task.default_conversation)
        await screen.answer("Approve?", "y")
        await eventually(lambda: folder.writes)
        eraser = await folder.start("erase", name, "--yes")
        assert b"Waiting for a write" in await eraser.stderr.readline()
        assert db.exists(keys.log(log.id))
        hold.unlink()
        assert f"greenroom erase {name} --audit" in (await finish(eraser)).out
        await screen.process.wait()
        assert "Traceback" not in screen.text
    assert traces(db, name, "ebras") == [keys.audit(name), keys.AUDITS]
    [row] = (await folder.cli("audit", name, "--format", "jsonl")).lines
    assert (row["outcome"], row["result"]) == ("ok", "Ordered paper.")

    assert "add --audit" in (await folder.cli("erase", name, "--yes")).err
    assert (await folder.cli("erase", name, "--yes", "--audit")).status == 0
    assert traces(db, name) == []


async def test_a_write_whose_process_died_is_audited_as_unknown(shop, meet, model, store, erase):
    model.script = [ORDER]
    log = await meet()
    await log.submit(APPROVE)
    await log.submit(c.BeginWrite(0, TERMINAL_POLICY))
    await erase(log.id)
    assert [row["outcome"] for row in await audit.kept_rows(store, log.id)] == ["unknown"]


async def test_it_asks_first_and_names_the_forks_that_it_leaves(meet, folder, store, db):
    log = await meet(topic="Zebras?")
    fork = await plan_fork(folder.project(), log, at=1, place=HERE, by=KIM).open(store)
    picture = folder.write(f"data/pictures/{log.id}/picture-1.png", b"")
    folder.env["GREENROOM_DATA_DIR"] = "data"
    refused = await folder.cli("erase", log.id)
    assert (refused.status, "add --yes" in refused.err) == (2, True)
    for answer, left in (("n", 1), ("y", 0)):
        async with terminal(folder, "erase", log.id) as screen:
            await screen.expect("Zebras?")
            await screen.answer("for good?", answer)
            await screen.process.wait()
            assert db.exists(keys.log(log.id)) == picture.exists() == left
            await screen.expect(f"greenroom erase {fork.id}" * (not left))
    assert traces(db, log.id) == [keys.log(fork.id)]
    assert "Point 1 from Ada." in (await folder.cli("show", fork.id)).out


async def test_a_storm_s_alerts_lose_their_thread_and_can_fire_again(folder, store, db, erase):
    folder.config(alerts={"routes": [{"channel": "slack:C012AB3CD"}], "meetings": 0})
    firing = [ReceivedAlert(alert=Alert(n, f"The {n} is down"), labels={}) for n in ("api", "db")]
    await alerts.receive(app_on(folder.project(), store), firing)
    [name] = set(db.hvals(keys.THREADS))
    assert db.hlen(keys.THREADS) == 3
    await erase(name)
    assert traces(db, name, "is down") == []
    await alerts.receive(app_on(folder.project(), store), firing)
    assert (db.hlen(keys.THREADS), traces(db, name)) == (3, [])


async def test_nothing_of_it_stays_in_the_embedded_redis_s_files(folder):
    folder.space()
    del folder.env["REDIS_URL"]
    folder.env["GREENROOM_DATA_DIR"] = "data"
    name = (await folder.cli("run", "duo", "Zebras?", "--json")).ending["conversation"]

    def on_disk():
        return b"".join(file.read_bytes() for file in folder.path.glob("data/*/*.aof"))

    assert b"Zebras" in on_disk()
    await folder.cli("erase", name, "--yes")
    assert (b"Zebras" in on_disk(), name.encode() in on_disk()) == (False, False)
