"""Corrections and actions, on each platform."""

import asyncio
import re
import time

import pytest

from bot.dates import due_date, due_time
from bot.storage import keys
from bot.upkeep import retention
from tests.archive.conftest import DECISION, ask
from tests.support import eventually

LOAD_TEST = {"text": "Run a load test. @everyone", "owner": "Bob", "due": "2001-01-01"}
SATURDAY = 1798279200  # 2026-12-26 10:00 UTC


def soon(seconds):
    return time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(time.time() + seconds))


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("2027-01-15", "2027-01-15"),
        ("2027-01-15 14:30", "2027-01-15 14:30"),
        ("2027-01-15 14:30:00", "2027-01-15 14:30"),
        ("2027-01-15 14:00:05", "2027-01-15 14:00:05"),
        ("2027-01-15T14:30:00Z", "2027-01-15 15:30"),
        ("Tomorrow.", "2026-12-27"),
        ("fri", "2027-01-01"),
        ("Saturday", "2027-01-02"),
        ("next Friday", "2027-01-01"),
        ("friday 3pm", "2027-01-01 15:00"),
        ("tomorrow at 14:00", "2026-12-27 14:00"),
        ("明天14:00", "2026-12-27 14:00"),
        ("Jan 15", "2027-01-15"),
        ("Fri, 15th January 2027", "2027-01-15"),
        ("Dec 30", "2026-12-30"),
        *((typed, None) for typed in ("", "soon", "1/2/2027", "2027-02-30", "9999-12-31")),
        *((typed, None) for typed in ("March", "March 2027", "15", "mon or tue", "fri 3pm CST")),
    ],
)
def test_due_dates(typed, expected):
    assert due_date(typed, SATURDAY, "Europe/Berlin") == expected


def test_a_date_falls_due_at_nine_in_the_teams_zone():
    assert due_time("2026-12-26", "Europe/Berlin") == SATURDAY - 2 * 3600


async def test_a_question_sees_the_minutes_as_a_mention_corrected_them(hold, team, model):
    team.folder.config(minutes_to_channel=True)
    thread = await hold()
    post = await team.post(thread, DECISION)
    await team.mention("Correct the minutes: it is session mode. @here", team.lee, thread=thread)
    await eventually(lambda: "Correction by Lee" in post.text)
    await eventually(lambda: sum("Correction by" in m.text for m in team.chat.messages) == 2)
    model.script = ["Session mode."]
    await team.mention("Which mode was it?", thread=thread)
    await team.post(thread, "Session mode.")
    assert re.search(f"(?s)it is session mode.*{DECISION}.*Which mode", model.requests[-1].text)
    assert len(model.requests) == 4


async def test_a_rewrite_is_not_overwritten_unseen_and_both_versions_are_kept(hold, team, chat):
    post = await team.post(thread := await hold(), DECISION)
    mine, theirs = [await chat.click(who, post, "Correct") for who in (team.kim, team.lee)]
    assert DECISION in mine.values["Minutes"]
    await chat.submit(mine, {"Minutes": "Use session mode.\n\n" + "A long reason. " * 170})
    await eventually(lambda: "Use session mode." in post.text)
    await team.post(thread, "Corrected by Kim")
    await chat.submit(theirs, {"Minutes": "Use no pooler."})
    assert "Use no pooler." in await team.told_privately(team.lee, "changed meanwhile")

    form = await chat.click(team.lee, await team.card(thread, "Correct"), "Correct")
    await chat.submit(form, {"Minutes": "Use pgcat."})
    await eventually(lambda: "Use pgcat." in post.text and not team.find(thread, "long reason"))
    assert [m for m in chat.thread(thread) if "Correct" in m.buttons] == [post]
    exported = (await team.folder.cli("export")).out
    assert all(each in exported for each in (DECISION, "Use session mode.", "Use pgcat."))


async def test_a_models_word_pings_nobody(team, model):
    def write_minutes(_):
        """Counts from now, as an action that is due before it is listed gets no reminder."""
        action = {"text": f"Ask <@{team.lee}>.", "owner": "Kim", "due": soon(3)}
        return {"decision": DECISION, "actions": [action, LOAD_TEST | {"owner": "Zed"}]}

    team.folder.space(minutes=True)
    model.script, model.reply = ["Ada's view.", "Bob's view."], write_minutes
    thread = await team.mention("duo: Pool?")
    card = await team.card(thread, "Take it")
    assert "suggested for Kim" in card.text
    assert "Zed" not in card.text
    assert "2001" not in card.text
    await team.post(thread, "is due, and nobody has it")
    assert team.pinged() == []


async def test_actions_are_taken_given_done_and_dropped(hold, team, chat, db):
    thread = await hold("Pool?", DECISION, LOAD_TEST, "Write the runbook.", "Tell support.")
    card = await team.card(thread, "Take it")
    assert card.buttons == ["Take it", "Done", "Drop"]
    form = await chat.click(team.kim, card, "Take it")
    await chat.submit(form, {"Action": "3. Tell support.", "Due": "some day"})
    await team.told_privately(team.kim, "not a date")
    await chat.submit(await chat.click(team.kim, card, "Drop"), {"Action": "3. Tell support."})
    await eventually(lambda: "dropped by Kim" in card.text)

    await team.mention(f"give action 2 to <@{team.lee}>, due {soon(-5)}", thread=thread)
    await team.post(thread, "Your action 2 is due: Write the runbook.")
    assert team.pinged() == [team.lee]
    assert "Write the runbook." in await ask(team, team.lee, "inbox")
    assert await ask(team, team.kim, "inbox") == "Nothing waits for you."
    await team.mention("action 2 done", team.lee, thread=thread)
    await eventually(lambda: "done by Lee" in card.text)
    listed = await ask(team, team.kim, "actions")
    assert ("load test" in listed, "runbook" in listed) == (True, False)

    await asyncio.gather(*(chat.click(team.kim, card, "Done", stale=True) for _ in range(2)))
    await team.told_privately(team.kim, "No action on this card is open")
    await eventually(lambda: not card.buttons)
    assert "no open actions" in await ask(team, team.kim, "actions")
    assert (len(team.find(thread, "is due")), db.hlen(keys.ACTIONS)) == (1, 0)


async def test_actions_are_changed_in_everyday_words_and_no_model_pretends_to(hold, team, model):
    thread = await hold("Pool?", DECISION, "Write the runbook.", "Tell support.")
    card, calls = await team.card(thread, "Take it"), len(model.requests)
    for words, standing in (
        ("mark action 1 as done", "runbook. · done by Kim"),
        ("reopen action 1", "runbook. · nobody has it"),
        ("give action 1 to me", "runbook. · Kim has it"),
        (f"把行动 2 交给 <@{team.lee}>", "support. · Lee has it"),
        ("行动2完成", "support. · done by Kim"),
    ):
        await team.mention(words, thread=thread)
        await eventually(lambda standing=standing: standing in card.text)
    await team.mention("give action 1 to Lee", thread=thread)
    await team.told(team.kim, "Nothing was changed")
    await team.mention("actions 1 and 2 done", team.lee, thread=thread)
    await team.told(team.lee, "Nothing was changed")
    assert len(model.requests) == calls


async def test_a_meeting_does_not_expire_before_its_reminder(hold, team, app, db):
    await hold("Pool?", DECISION, LOAD_TEST | {"due": soon(200 * 24 * 3600)})
    await team.idle(db)
    expired = await retention.expire(app.project, app.store, time.time() + 100 * 24 * 3600)
    assert expired.conversations == 0


async def test_newer_minutes_replace_only_the_actions_that_nobody_has(hold, team, chat, model):
    thread = await hold("Pool?", DECISION, "Run a test.", "Write the runbook.", "Tell support.")
    first = await team.card(thread, "Take it")
    await team.mention("take action 1", thread=thread)
    await eventually(lambda: "Kim has it" in first.text)
    model.script = ["More.", "More.", {"decision": "Go.", "actions": ["tell support.", "Ship."]}]
    await team.mention("continue", thread=thread)
    card = await team.post(thread, "4. Ship.")
    assert re.findall(r"(\d)\. (\w+)", card.text) == [("1", "Run"), ("3", "Tell"), ("4", "Ship")]
    await eventually(lambda: "moved to the newer minutes" in first.text and not first.buttons)


async def test_a_scheduled_meeting_reviews_the_open_actions(hold, team, chat, model):
    await hold("Pool?", DECISION, LOAD_TEST)
    before = len(model.requests)
    await chat.command(team.kim, "schedule now Review our open actions")
    await eventually(lambda: model.requests[before:])
    assert "Run a load test. @everyone (suggested for Bob)" in model.requests[before].text
