"""What an earlier release stored still opens. Neither file of a format is ever edited."""

import json
import re

import pytest
from typer.testing import CliRunner

from adapters.chat.delivery.receipt import Receipt
from adapters.cli.main import app
from bot.app import alerts
from bot.app.alerts.incoming import ReceivedAlert
from bot.experiments import records
from bot.experiments.running import work
from bot.knowledge import snapshots
from bot.knowledge.reply_cache import ReplyCache
from bot.meeting.values import Alert
from bot.storage import freeze, keys
from bot.storage.entries import FORMAT, decode
from bot.upkeep import backups, restoring
from tests.data.parts import DUMPS, furnish
from tests.data.shapes import as_named_today, shapes
from tests.support import app_on, respond
from tests.worker.conftest import KIM

FORMATS = range(1, FORMAT + 1)


def rows_of(number):
    with (DUMPS / f"format-{number}.jsonl").open("rb") as file:
        return list(backups.read(file, file.name)[1])


@pytest.mark.parametrize("number", FORMATS)
def test_no_stored_class_field_or_choice_is_gone_and_no_default_has_changed(number):
    then, now = as_named_today((DUMPS / f"format-{number}.txt").read_text()), set(shapes())
    fields = {line.partition(" = ")[0] for line in now if " = " in line}
    # What was always stored may get a default.
    assert [
        line for line in sorted(then - now) if line.removesuffix(" = required") not in fields
    ] == []
    newly_required = (line for line in now - then if line.endswith(" = required"))
    assert [line for line in newly_required if line.rpartition(".")[0] in then] == []


def test_the_dump_holds_every_lasting_kind_of_key_and_every_event():
    rows = rows_of(FORMAT)
    passing = {"lease", "note", "docket", "wake", "backup", "space_draft", "oauth", "PREFIX"}
    passing |= {"TIMERS", "FIGURES", "UPGRADING", "RESTORING"}
    for name, key in vars(keys).items():
        if not name.startswith("_") and name not in passing:
            start = key(*["\0"] * key.__code__.co_argcount) if callable(key) else key
            assert any(row.key.startswith(start.partition("\0")[0]) for row in rows), name
    events = {n for row in rows if row.kind == "stream" for e in row.value["events"] for n in e}
    assert len(events) >= 60
    assert not re.search(r'"/\w+/|\s/\w+/|127\.0\.0\.1', json.dumps(rows))


@pytest.fixture(params=FORMATS)
async def restored(request, folder, store):
    furnish(folder)
    return await restoring.restore(store, rows_of(request.param), KIM)


@pytest.fixture
def greenroom(folder, monkeypatch):
    """In this process, as there are many to run."""
    for name, value in {**folder.env, "GREENROOM_CONFIG": str(folder.path)}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("GREENROOM_DATA_DIR", "data")
    monkeypatch.setattr("adapters.cli.bootstrap.set_up_logging", lambda _: None)

    def greenroom(command):
        done = CliRunner().invoke(app, command.split(), catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.stdout

    return greenroom


def test_every_command_reads_it(restored, greenroom):
    def lines(command):
        return [json.loads(line) for line in greenroom(command).splitlines()]

    listed = [each for task in lines("list --all --json") for each in task["conversations"]]
    assert restored.conversations - len(listed) == 3  # experiments'
    for conversation in (each["conversation"] for each in listed):
        assert f"conversation {conversation}" in greenroom(f"show {conversation}")
    exported = greenroom("export")
    assert all(said in exported for said in ("够了。", "Keep 28 days.", "Make it 30.", "Disk slow"))
    for form in ("jsonl", "openai", "camel"):
        assert "Solution: there are two." in greenroom(f"export --format {form}")

    audit = [(row["arguments"]["item"], row["outcome"]) for row in lines("audit --format jsonl")]
    assert [row for row in audit if row != ("fuse", "ok")] == [  # format 1 has no such incident
        *(("paper", "ok"), ("paper", "edited"), ("pens", "ok")),
        *(("ink", "unknown"), ("paper", "waiting")),
    ]
    here = "--channel slack:C0000000001"
    assert "budget (number) = 7" in greenroom(f"vars aids {here}")
    assert [row["value"] for row in lines(f"vars troubled {here} --history --json")] == [9, 5]
    assert "Keep 28 days." in greenroom(f"search 28 days keep {here}")
    assert "Ada: Fridays are frozen." in greenroom(f"memory aids {here}")
    assert "Everyone has 28 days" in greenroom("knowledge search handbook leave")
    assert [row["name"] for row in lines(f"schedule list {here} --json")] == ["leap", "watch"]
    run = lines("experiments --json")
    assert [row["status"] for row in run] == ["finished", "stopped", "waiting"]
    assert "100%" in greenroom(f"experiments show {run[0]['experiment']}")
    assert sum(row.get("meetings", 0) for row in lines("stats --json")) == len(listed)


async def test_what_no_command_shows_is_read_too(restored, store, db, driver, tmp_path):
    for key in db.keys(keys.delivery("*")):
        receipt = await Receipt.load(app_on(None, store), key.removeprefix(keys.delivery("")))
        assert receipt.cards or receipt.done  # a quick answer has no card
    assert (await snapshots.load(store.redis, "plans", tmp_path / "graph")).type == "lightrag"
    assert await ReplyCache(store.redis, "plans").recall("Who?") == "Ada."
    queued = (await records.load_all(store))[-1]
    await work(driver, queued)
    assert [run.reason for run in await queued.runs()] == ["completed"] * 2


async def test_its_waiting_meeting_is_approved_and_goes_on_to_its_end(
    restored, store, folder, driver
):
    [name] = restored.writes
    log = await store.log(name)
    await freeze.lift(store)
    kim = log.state.start.by
    folder.config(approvals={"approvers": [kim.id]})
    policy = folder.project().config.approvals.for_meeting(log.state, "shop.order")
    await log.submit(respond("approve", 0, kim, policy))
    await driver.drive(log)
    assert (log.state.ending.reason, folder.writes) == ("completed", ["paper"])
    assert [log.state.turns[turn].speaker for turn in log.state.turns.said] == ["Ada", "Bob"]


async def test_its_alert_s_resolution_reaches_the_thread_that_it_had(restored, store, folder, db):
    folder.config(alerts={"routes": [{"channel": "slack:C0000000001"}]})
    log = await store.log(db.hget(keys.THREADS, "slack:C0000000001:alert:a2"))
    assert [alert.title for alert in log.state.incident.firing] == ["Disk slow"]
    resolved = ReceivedAlert(alert=Alert("a2", "Disk slow", status="resolved"), labels={})
    await alerts.receive(app_on(folder.project(), store), [resolved])
    await log.refresh()
    assert log.state.incident.firing == []


@pytest.mark.parametrize(
    ("reason", "detail", "cause"),
    [
        ("token_limit", "", None),
        ("cost_limit", "This channel has reached its cap.", "shared_cap"),
        ("stopped", "Its experiment was stopped.", "experiment"),
        ("stopped", "Its thread was deleted.", None),
    ],
)
def test_an_ending_of_format_1_gets_its_cause_from_its_sentence(reason, detail, cause):
    entry = {"v": 1, "time": 0, "events": [{"Ended": {"reason": reason, "detail": detail}}]}
    assert decode(json.dumps(entry)).events[0].cause == cause
