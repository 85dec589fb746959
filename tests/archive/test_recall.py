"""Which earlier minutes reach a meeting, and which never do."""

import re
import time
from unittest.mock import AsyncMock

import pytest

from bot.archive import filing, search
from bot.meeting.values import HERE
from bot.meeting_setup import plan
from bot.project.config.recall import Recall
from bot.storage import keys
from bot.upkeep import erasure, retention
from tests.archive.conftest import DECISION, POOLER, ask, minutes
from tests.doubles.discord import Discord
from tests.worker.conftest import KIM

QUESTION = "What did we decide about PgBouncer last week?"
EARLIER = {
    POOLER: DECISION,
    "Should we shard the orders table?": "Partition it by month, and do not shard yet.",
    "Do we move from Heroku to Kubernetes?": "Stay on Heroku until the budget review in May.",
    "Pricing for the new enterprise plan": "Charge per seat, with a floor of 50 seats.",
    "我们要不要更换消息队列？": "继续使用 RabbitMQ，不迁移到 Kafka。",
}
# Model-labelled: a topic, and a word of the one earlier topic that it should bring.
LATER = {
    QUESTION: "PgBouncer",
    "Is pgbouncer the cause of the latency spikes on checkout?": "PgBouncer",
    "The orders table is at 2 TB. Time for sharding?": "shard",
    "Remind me why we are still on Heroku": "Heroku",
    "Should enterprise customers get a discount on pricing?": "enterprise",
    "上周关于消息队列的决定是什么？": "消息队列",
    "Should we move the team lunch to Friday?": None,
    "What budget do we need for the summer party and its venue?": None,
    "Plan the hiring of two designers": None,
    "Which colour should the new logo have?": None,
    "我们要不要搬到新办公室？": None,
    "What should we do?": None,
}


@pytest.fixture
def held(folder, model, app):
    """Holds a meeting in this process, and returns its log and its first prompt."""
    folder.space(minutes=True)

    async def held(topic=POOLER, decision=DECISION, space="duo"):
        model.script, before = minutes(decision), len(model.requests)
        planned = plan(app.project, app.project.spaces.get(space), HERE, KIM, topic)
        await app.driver.drive(log := await planned.open(app.store))
        return log, model.requests[before].text

    return held


async def recalled(app, topic):
    found = await search.recall(app.store, Recall(), HERE, topic, apart_from="")
    return [each.topic for each in found]


async def test_a_related_topic_brings_its_minutes_and_an_unrelated_one_none(held, app):
    for topic, decision in EARLIER.items():
        await held(topic, decision)
    for topic, word in LATER.items():
        assert await recalled(app, topic) == [each for each in EARLIER if word and word in each], (
            topic
        )


async def test_asking_what_was_decided_brings_the_latest_minutes(held, app):
    for topic, decision in EARLIER.items():
        await held(topic, decision)
    assert await recalled(app, "What did we decide yesterday?") == list(EARLIER)[-3:]


async def test_an_alert_is_found_by_a_word_of_its_name(held, app):
    await held("Alert: CheckoutErrors", "Roll back.")
    assert await search.search(app.store, [HERE.audience], "checkout")
    assert await recalled(app, "Alert: PaymentErrors") == []


async def test_only_the_newest_few_of_many_alike_are_recalled_oldest_first(held):
    for number in range(30):
        _, prompt = await held(decision=f"Use pool size {number}x.")
    assert re.findall(r"size (\d+)x", prompt) == ["26", "27", "28"]
    assert prompt.index("minutes of 20") < prompt.index("Ada,", prompt.index("size 28x"))


@pytest.mark.parametrize("where", ["config", "this space", "the earlier space"])
async def test_recall_can_be_turned_off(held, folder, where):
    folder.space("quiet", minutes=True, recall=False)
    folder.config(recall=where != "config")
    await held(space="quiet" if where == "the earlier space" else "duo")
    _, prompt = await held(QUESTION, space="quiet" if where == "this space" else "duo")
    assert DECISION not in prompt


async def test_minutes_that_a_crash_left_unfiled_are_recalled(held, app, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(filing, "file", AsyncMock())
        await held()
    assert await recalled(app, QUESTION) == [POOLER]


async def test_erased_minutes_leave_no_word_behind(held, app, db):
    log, _ = await held()
    await erasure.erase(app.project, app.store, log, KIM)
    assert await recalled(app, QUESTION) == []
    assert db.keys(keys.keywords("*")) + db.keys(f"{keys.MINUTES}*") == []


@pytest.mark.parametrize(("kept", "days"), [(None, 90), (30, 90), (365, 365)])
async def test_minutes_expire_with_their_meeting_or_later(held, app, folder, db, kept, days):
    folder.config(retention={"minutes_days": kept} if kept else {})
    log, _ = await held()
    await retention.expire(app.project, app.store, time.time() + (days - 1) * retention.DAY)
    assert await recalled(app, QUESTION) == [POOLER]
    assert db.exists(keys.log(log.id)) == (days == 90)
    await retention.expire(app.project, app.store, time.time() + (days + 1) * retention.DAY)
    assert (await recalled(app, QUESTION), db.keys(keys.keywords("*"))) == ([], [])


async def test_minutes_that_outlive_their_meeting_can_be_erased(held, app, folder):
    folder.config(retention={"minutes_days": "forever"})
    log, _ = await held()
    await retention.expire(app.project, app.store, time.time() + 9999 * retention.DAY)
    assert (await folder.cli("search", "pgbouncer", "--json")).ending["conversation"] == log.id
    assert (await folder.cli("erase", log.id[:6], "--yes")).status == 0
    assert await recalled(app, QUESTION) == []


async def test_a_batch_and_an_experiment_get_no_recall_and_give_none(held, app, folder, model):
    await held()
    folder.write("topics.txt", f"{QUESTION}\n")
    for command in (
        ("run", "duo", "--topics", "topics.txt"),
        ("experiment", "duo", QUESTION, "--yes"),
    ):
        model.requests.clear()
        assert (await folder.cli(*command)).status == 0
        assert DECISION not in model.requests[0].text
    assert await recalled(app, QUESTION) == [POOLER]


async def test_recall_stays_in_its_channel_unless_channels_are_joined(hold, team, chat):
    other, third = chat.add_channel("other"), chat.add_channel("third")
    direct = chat.direct_channel(team.kim)
    join = [team.id(chat.channel), team.id(third), team.id(direct)]
    team.folder.config(recall={"join": join})
    await hold(decision="Use PgBouncer, in secret.", channel=direct)
    await hold()
    assert "in secret" not in hold.prompt
    await hold(QUESTION, "Unknown.", channel=other)
    assert DECISION not in hold.prompt
    await hold(QUESTION, "As before.", channel=third)
    assert DECISION in hold.prompt
    assert "in secret" not in hold.prompt


@pytest.mark.parametrize("chat", [Discord], indirect=True)
async def test_a_private_thread_keeps_its_minutes_from_its_channel(hold, team, chat):
    await team.serve()
    await hold(decision="Use PgBouncer, in secret.", thread=chat.add_private_thread(team.kim))
    await hold(QUESTION, "Unknown.")
    assert "in secret" not in hold.prompt
    assert "in secret" not in await ask(team, team.lee, "search pgbouncer")
    await ask(team, team.kim, "export")
    assert b"in secret" not in chat.messages[-1].files["meetings.md"]
