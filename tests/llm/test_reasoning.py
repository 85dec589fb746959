"""Models that think before they reply."""

import itertools
import json
import re

import pytest

from bot.llm.reasoning import answer_so_far, split
from bot.meeting import events as e
from bot.meeting.waits import phase
from tests.doubles.model import Say
from tests.llm.conftest import notices, on_each_api, turns
from tests.support import respond
from tests.worker.conftest import KIM


@pytest.mark.parametrize(
    ("written", "answer"),
    [
        ("<think>My floor is 900.</think>I offer 1,200.", "I offer 1,200."),
        ("My floor is 900.</think>I offer 1,200.", "I offer 1,200."),
        ("<think>My floor is 900.", ""),
        ("<thought>900.</thought>I offer 1,200.", "I offer 1,200."),
        ("[THINK]900.[/THINK]I offer 1,200.", "I offer 1,200."),
        ("I offer<think>not 900</think> 1,200.", "I offer 1,200."),
        ("Strip `<think>` and `</think>` first.", "Strip `<think>` and `</think>` first."),
        ("Use:\n```\n<think>x</think>\n```", "Use:\n```\n<think>x</think>\n```"),
    ],
)
def test_reasoning_in_the_text_is_set_apart(written, answer):
    assert split(written)[0] == answer


@pytest.mark.parametrize("opening", ["<think>", ""])
def test_no_piece_of_a_stream_shows_reasoning(opening):
    text = f"{opening}My floor is 900.</think>I offer 1,200."
    shown = {answer_so_far(text[:end], not opening) for end in range(len(text) + 1)}
    assert all("I offer 1,200.".startswith(each) for each in shown)


async def test_reasoning_with_no_opening_tag_reaches_no_other_agent(model, meet):
    model.script = ["My floor is 900.</think>I offer 1,200."]
    assert turns(await meet())[0] == "I offer 1,200."
    assert "900" not in model.requests[1].text


def play_along():
    """Replies that take any built-in space to its end, with a role-play of eight steps."""
    numbers, instructions = itertools.count(), itertools.count(1)

    def reply(request):
        asked, number = request.messages[-1]["content"], next(numbers)
        words = " ".join(f"w{number}x{n}" for n in range(70))
        if '{"decision"' in asked:
            return {"decision": {"text": "Go ahead.", "turn": 1}}
        if '{"instructor"' in asked:
            seat = {"expertise": "Words.", "boundary": "Leaves the rest."}
            return {
                "instructor": {"profession": "Editor", **seat},
                "solver": {"profession": "Writer", **seat},
            }
        if cast := re.search(r"speaks next from: (.*?)\. ", asked):
            silent = [
                name for name in cast[1].split(", ") if name not in request.text.replace(asked, "")
            ]
            return {"next": (silent or cast[1].split(", "))[0], "close": not silent}
        if '"Instruction:"' in asked:
            return f"Instruction: {words}" if next(instructions) <= 8 else "CAMEL_TASK_DONE"
        return f"Solution: {words}"

    return reply


@pytest.mark.parametrize(
    "space", ["debate", "expert-meeting", "on-call", "round-table", "task-card"]
)
async def test_6000_tokens_of_thought_hold_every_built_in_space_to_its_end(
    model, use, convene, driver, space
):
    use("deepseek", {"thinks": 6000})
    model.reply = play_along()
    log = await convene(space=space)
    await driver.drive(log)
    if phase(log.state) == "task":
        await log.submit(respond("go", 0, KIM))
        await driver.drive(log)
        assert len(log.state.kept_turns("Writer")) == 8
    assert log.state.ending.reason == "completed"
    assert model.speakers[-1] == "Minutes"
    assert not any(isinstance(event, e.Retrying) for event, _ in log.events())
    assert not any(spoke.cut for spoke in log.state.turns.spoken.values())


def test_a_call_may_take_five_minutes_and_more(folder):
    assert folder.project().endpoints.named("default").timeout >= 600


def test_a_call_may_queue_for_an_hour_on_a_local_model(folder):
    assert folder.project().endpoints.named("default", "local:3b").timeout == 3600


@on_each_api
async def test_under_a_limit_it_is_given_room_once_it_has_shown_the_need(
    folder, model, use, meet, provider
):
    use(provider, {"thinks": 6000})
    folder.space(rounds=9, minutes=True, limits={"output_tokens": 30_000})
    model.script = [Say("Quick.", thinks=0), Say("Lost.", thinks=11_000)]
    log = await meet()
    assert model.requests[1].cap < model.requests[2].cap
    assert (log.state.ending.reason, model.speakers[-1]) == ("token_limit", "Minutes")
    assert turns(log)
    assert not any(spoke.cut for spoke in log.state.turns.spoken.values())
    assert "No model wrote" not in str(notices(log))
    assert model.output <= 30_000


async def test_a_small_cap_on_money_leaves_room_for_turns(folder, model, use, meet):
    use("openai", {"thinks": 6000}, price={"input": 2, "output": 12})
    folder.space(rounds=3, limits={"cost": 0.15})
    log = await meet()
    assert (len(turns(log)), log.state.ending.reason) == (2, "cost_limit")
    assert log.state.spend.cost <= 150_000


@on_each_api
async def test_a_reply_that_is_all_reasoning_is_paid_for_once(model, use, meet, provider):
    use(provider, {"thinks": 2500}, reply_tokens=2048)
    ending = (await meet()).state.ending
    assert (ending.reason, len(model.requests)) == ("failed", 1)
    assert "Raise its 'reply_tokens'" in ending.detail


async def test_minutes_that_are_all_reasoning_come_with_a_notice(folder, model, meet):
    folder.space(minutes=True)
    model.script = ["Yes.", "No.", Say("Never written.", thinks=20_000)]
    log = await meet()
    assert log.state.ending.reason == "completed"
    [notice] = notices(log)
    assert notice.startswith("No model wrote the minutes. The model spent its whole reply")


async def test_a_call_that_the_cap_cut_off_is_not_made(folder, model, meet):
    folder.space(tools=["set_variable"], shared_variables={"n": 1})
    model.script = [
        Say(calls=[("set_variable", json.dumps({"name": "n", "value": 2}))], finish="length")
    ]
    state = (await meet()).state
    assert (state.variables.shared, state.executions[0].end.code) == ({"n": 1}, "bad_arguments")
