"""Forks, datasets, exports and statistics, in real processes."""

import asyncio

import pytest

from adapters.cli.handlers.batch import topics_in
from bot.errors import UserError
from tests.cli.terminal import terminal
from tests.doubles.model import Refuse, Say
from tests.support import LONG_LEASE, eventually, finish, role

SEAT = {"expertise": "Knows it well.", "boundary": "Leaves the rest."}
CAST = {"instructor": {"name": "Trader", **SEAT}, "solver": {"name": "Programmer", **SEAT}}


def finishing_only(model, topic):
    def reply(request):
        number = sum(message["role"] == "assistant" for message in request.messages)
        if request.speaker == "Bob":
            return f"Solution: result {number}"
        return (
            "CAMEL_TASK_DONE" if number and topic in request.text else f"Instruction: do {number}"
        )

    model.reply = reply


async def test_a_dataset_is_made_exported_and_summed_up(folder, model):
    roles = [role("Ada", boundary="x"), role("Bob", boundary="y", variables={"floor": "731x"})]
    folder.space(mode="role_play", roles=roles, rounds=2)
    folder.write("topics.txt", "\ufeff容易的\r\n\r\nHard\r\n".encode())
    finishing_only(model, "容易的")
    made = await folder.cli("run", "duo", "--topics", "topics.txt", "--json")
    assert {x["topic"]: x["reason"] for x in made.lines} == {
        "容易的": "completed",
        "Hard": "round_limit",
    }
    assert "2/2" in made.err

    forms = [("camel",), ("camel", "--include-truncated"), ("openai",), ("jsonl",), ("markdown",)]
    camel, both, openai, ours, markdown = await asyncio.gather(
        *(folder.cli("export", "--format", *form) for form in forms)
    )
    [record] = camel.lines
    assert record | {"id": ""} == {
        "role_1": "Bob_RoleType.ASSISTANT",
        "role_2": "Ada_RoleType.USER",
        "id": "",
        "original_task": "容易的",
        "specified_task": "容易的",
        "message_1": {"role_name": "Ada", "role_type": "USER", "content": "Instruction: do 0"},
        "message_2": {
            "role_name": "Bob",
            "role_type": "ASSISTANT",
            "content": "Solution: result 0",
        },
        "message_3": {"role_name": "Ada", "role_type": "USER", "content": "CAMEL_TASK_DONE"},
        "termination_reason": "completed",
        "truncated": False,
        "num_messages": 3,
    }
    assert "Left out 1 truncated" in camel.err
    assert (
        sorted(x["truncated"] for x in both.lines)
        == sorted(x["truncated"] for x in ours.lines)
        == [False, True]
    )
    [chat] = openai.lines
    assert (chat["reason"], chat["messages"][-1]) == (
        "completed",
        {"role": "assistant", "content": "Solution: result 0"},
    )
    assert "Ended: round_limit · Truncated: yes" in markdown.out
    assert not any("731x" in each.out for each in (camel, openai, ours, markdown))

    [row] = [x for x in (await folder.cli("stats", "--json")).lines if x["type"] == "space"]
    assert (row["meetings"], row["cut_short"], row["tokens"]) == (2, 0.5, model.billed)
    assert "Fix the script before the model" in (await folder.cli("stats")).out


async def test_topics_run_several_at_once_and_give_up_on_a_wrong_key(folder, model):
    folder.space()
    folder.write("topics.txt", "".join(f"Topic {n}\n" for n in range(50)))
    gate = asyncio.Event()
    model.reply = lambda _: Refuse(401) if gate.is_set() else Say("Hi.", gate=gate)
    running = await folder.start("run", "duo", "--topics", "topics.txt", "--jobs", "3")
    await eventually(lambda: len(model.requests) == 3)
    gate.set()
    done = await finish(running)
    assert done.status == 1
    assert "not begun" in done.err


@pytest.mark.parametrize(
    ("name", "content", "why"),
    [
        ("a.txt", b"\n", "0 topics"),
        ("a.txt", "议题".encode("gbk"), "UTF-8"),
        ("a.csv", b"a,b", "plain text"),
    ],
)
def test_a_file_that_is_no_list_of_topics_is_refused(tmp_path, name, content, why):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=why):
        topics_in(tmp_path / name)


async def test_a_fork_goes_on_from_a_turn_and_leaves_the_original(folder, model):
    folder.env |= LONG_LEASE
    folder.space(rounds=2)
    source = (await folder.cli("run", "duo", "Shard?", "--json")).ending["conversation"]
    before, billed = (await folder.cli("show", source, "--json")).out, model.billed
    forked = await folder.cli(
        "fork", source, "--at", "3", "--hint", "Be bold.", "--model", "other", "--json"
    )
    assert forked.turns == [("Bob", "Point 5 from Bob.")]
    assert forked.ending["tokens"] == model.billed - billed
    request = model.requests[-1]
    assert request.body["model"] == "other"
    assert ["Point 3" in request.text, "Be bold." in request.text, "Point 4" in request.text] == [
        True,
        True,
        False,
    ]
    assert (await folder.cli("show", source, "--json")).out == before

    again = await folder.cli("fork", forked.ending["conversation"], "--at", "4", "--json")
    assert [speaker for speaker, _ in again.turns] == ["Ada", "Bob"]
    assert model.requests[-1].body["model"] == "other"
    assert "has 4 turns" in (await folder.cli("fork", source, "--at", "5")).err


async def test_in_a_script_a_task_card_starts_by_itself(folder, model):
    model.script = [
        "A bot.",
        CAST,
        "1. Build",
        "Instruction: go.",
        "Solution: done",
        "CAMEL_TASK_DONE",
    ]
    done = await folder.cli("run", "task-card", "A trading bot", "--json")
    assert [line["type"] for line in done.lines] == ["card", *["message"] * 3, "minutes", "ended"]
    assert (done.turns[0][0], done.ending["reason"]) == ("Trader", "completed")


async def test_at_the_keyboard_a_card_is_edited_and_a_draft_chosen(folder, model):
    roles = [role("Ada", boundary="x"), role("Bob", boundary="y")]
    folder.space(mode="role_play", roles=roles, plan_task=True, critic="human", candidates=2)
    model.script = ["1. Build", "Instruction: go.", "Solution: 1", "Solution: 1"]
    async with terminal(folder, "run", "duo", "A bot") as screen:
        await screen.answer("[e]dit", "e")
        for question, line in [
            ("Task (", "A safe bot"),
            ("instructs", ""),
            ("solves", "Coder"),
            ("Steps (", "a; b"),
        ]:
            await screen.answer(question, line)
        await screen.answer("[e]dit", "")
        await screen.answer("[1], [2]", "2")
        await screen.expect("round limit")
    assert model.speakers[1:] == ["Ada", "Coder", "Coder"]
    assert "Task: A safe bot\nSteps:\n1. a\n2. b" in model.requests[1].text
