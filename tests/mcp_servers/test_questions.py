"""A current server's elicitations. `test_public_servers.py` has an older server's."""

import json

import pytest

from bot.errors import RefusedError
from bot.meeting.waits import KINDS, schema_form
from bot.translation import ENGLISH
from tests.cli.terminal import terminal
from tests.doubles.model import Say
from tests.support import eventually

CANCEL, QUOTE = Say(calls=[("shop__cancel", {"order": "A7"})]), Say(calls=[("shop__quote", {})])


async def approved_and_asked(team, model):
    model.script = [CANCEL]
    thread = await team.mention("Cancel it")
    await team.chat.click(team.kim, await team.card(thread, "Approve"), "Approve")
    return thread, await team.card(thread, "Decline")


async def test_only_an_approver_answers_for_a_write_which_runs_once(team, chat, shop, model, db):
    shop()
    thread, card = await approved_and_asked(team, model)
    await team.idle(db)  # nothing waits in memory
    assert "Really cancel A7?" in card.text
    await chat.click(team.lee, card, "Yes")
    await team.told_privately(team.lee, "not an approver")
    assert team.folder.writes == []
    await chat.click(team.kim, card, "Yes")
    await team.ended(thread)
    assert team.folder.writes == [{"order": "A7", "sure": True}]
    assert 'Kim answered: {"sure": true}' in model.requests[1].text
    await eventually(lambda: "Kim answered" in card.text and not card.buttons)


async def test_a_freeze_during_the_question_keeps_the_write_from_running(team, chat, shop, model):
    shop()
    thread, card = await approved_and_asked(team, model)
    await team.folder.cli("freeze")
    await chat.click(team.kim, card, "Yes")
    await team.card(thread, "Deny")
    assert team.folder.writes == []


async def test_a_write_whose_question_times_out_is_known_not_to_have_run(team, shop, model):
    shop(ask_person={"timeout_seconds": 1})
    model.script = [CANCEL]
    thread = await team.mention("Cancel it")
    await team.chat.click(team.kim, await team.card(thread, "Approve"), "Approve")
    await team.ended(thread)
    assert "needs an answer from a person" in model.requests[1].text
    assert (team.folder.writes, team.find(thread, "Outcome unknown")) == ([], [])


async def test_anyone_fills_in_the_form_of_a_read(team, chat, shop, model):
    shop()
    model.script = [QUOTE]
    thread = await team.mention("What does it cost?")
    card = await team.card(thread, "Decline")
    form = await chat.click(team.lee, card, "Write an answer")
    await chat.submit(form, {"Street": "Mill Lane", "Boxes": "12"})
    await team.told_privately(team.lee, "maximum of 9")
    form = await chat.click(team.lee, card, "Write an answer")
    await chat.submit(form, {"Street": "Mill Lane", "Boxes": "2"})
    await team.ended(thread)
    assert "600 to Mill Lane" in model.requests[1].text


async def test_the_terminal_asks_and_with_nobody_there_the_agent_is_told(folder, shop, model):
    shop()
    model.script = [QUOTE]
    async with terminal(folder, "run", "duo", "What does it cost?") as screen:
        await screen.answer("Your answer?", "w")
        await screen.answer("Street:", "Mill Lane")
        await screen.answer("Boxes", "")
        await screen.expect("The meeting is complete")
    assert "300 to Mill Lane" in model.requests[1].text
    model.script = [QUOTE]
    assert (await folder.cli("run", "duo", "And now?")).status == 0
    assert "needs an answer from a person" in model.requests[-1].text


def test_a_long_form_fits_a_platform_and_takes_every_type():
    colours = [{"const": "#f00", "title": "Red"}, {"const": "#0f0", "title": "Green"}]
    properties = {
        "note": {"type": "string", "title": "N" * 99},
        "colours": {"type": "array", "items": {"anyOf": colours}},
        "size": {"type": "number", "default": 1.5},
        "extra": {"type": "integer"},
        "more": {"type": "integer"},
        "sure": {"type": "boolean"},
    }
    schema = {"type": "object", "properties": properties, "required": ["sure"]}
    fields = schema_form.fields(schema, ENGLISH)
    assert [(len(each.label) <= 45, each.required) for each in fields] == [
        (True, True),
        *[(True, False)] * 4,
    ]
    typed = {"field0": "no", "field2": "red，Green", "rest": "{“more”: 2}"}
    expected = {"sure": False, "colours": ["#f00", "#0f0"], "size": 1.5, "more": 2}
    assert json.loads(schema_form.content(schema, typed)) == expected
    with pytest.raises(RefusedError, match="'sure' is a required"):
        schema_form.content(schema, {})


def test_no_two_kinds_of_request_share_a_code():
    codes = [code for kind in KINDS for code in kind.codes]
    assert len(codes) == len(set(codes))
