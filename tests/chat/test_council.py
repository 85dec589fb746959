"""The built-in `council` and `expert-meeting`, on every platform."""

import pytest

from tests.doubles.model import Say


async def test_a_council_checks_its_dispute_and_people_see_who_said_what(team, chat, model):
    def member(request):
        if "Earlier drafts" in request.text:
            return "Answer: 41" if "check your result" in request.text else "Answer: 42"
        if "code_executor" not in request.tools:
            return "I guess.\nAnswer: 41"
        has_run = request.messages[-1]["role"] == "tool"
        return "Answer: 42" if has_run else Say(calls=[("code_executor", {"code": "6 * 7"})])

    model.reply = member
    thread = await team.mention("council: What is 6 times 7?")
    await team.ended(thread)

    speakers = [m.author for m in chat.thread(thread) if m.from_app and m.author != "Greenroom"]
    assert speakers == [*["Analyst", "Programmer", "Sceptic"] * 2, "Minutes"]
    minutes = team.turns(thread)[-1][1]
    assert minutes.startswith("**Answer:** 42\n\nHeld by 2 of 3: [Analyst](")
    assert "Analyst, who first said: 41" in minutes
    assert len(model.requests) == 7
    assert '[It ran code_executor {"code": "6 * 7"} → 42]' in model.requests[-1].text


@pytest.mark.parametrize(("points", "calls"), [([], 5), (["Is the load real?"], 8)])
async def test_the_experts_second_round_is_on_what_is_disputed(team, model, points, calls):
    model.script = ["Shard.", "Shard.", "Shard.", {"disputes": points}]
    thread = await team.mention("expert-meeting: Shard?")
    await team.ended(thread)
    assert len(model.requests) == calls
    await team.post(thread, "In dispute: Is the load real?" if points else "Nothing is in dispute")
    for request in model.requests[4:-1]:
        assert "- Is the load real?" in request.text
        assert "speak only to those points" in request.messages[-1]["content"]
