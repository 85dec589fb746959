"""Quick answers, questions to a person and a meeting's files, in the terminal."""

from tests.chat.test_questions import REGION
from tests.chat.test_quick_answers import PROPOSAL
from tests.cli.terminal import terminal
from tests.doubles.model import Say


async def test_a_greeting_costs_no_call_and_a_role_answers_alone(folder, model):
    assert "Hello." in (await folder.cli("run", "auto", "Hi!")).out
    done = await folder.cli("run", "ask", "Risk analyst: Is it safe?", "--json")
    assert done.turns == [("Risk analyst", "Point 1 from Risk analyst.")]


async def test_a_sum_is_printed_with_its_signs(folder, model):
    model.script = ["**So** 2*3*4 = 24, and 12*7 - 4*7 = 56 in __init__.py."]
    done = await folder.cli("run", "ask", "What is it?")
    assert "So 2*3*4 = 24, and 12*7 - 4*7 = 56 in __init__.py." in done.out


async def test_a_talk_goes_on_and_becomes_a_meeting(folder, model):
    model.script = ["It is 6432.", PROPOSAL]
    async with terminal(folder, "run", "auto", "Which port?") as screen:
        await screen.answer("[e]xperts, [r]eply", "r")
        await screen.answer("Your reply", "Should we shard?")
        await screen.expect("about 6,000 tokens")
        await screen.answer("[m]eet", "m")
        await screen.expect("Finance lead · turn 2")
        await screen.expect("The meeting is complete")
        assert await screen.process.wait() == 0
    assert "It is 6432." in model.requests[2].text
    assert screen.text.count("would use about") == 1


async def test_a_proposal_gives_its_cost_where_nobody_is_asked(folder, model):
    folder.config(models={"default": {"price": {"input": 2, "output": 10}}})
    model.script = [PROPOSAL]
    done = await folder.cli("run", "auto", "Should we shard?")
    assert "about 6,000 tokens · cost 0.0" in done.out


async def test_a_failed_run_is_shown_once_with_its_error(folder, model):
    folder.space(tools=["code_executor"])
    code = "def share(total, people):\n    return total / people\nprint('x ' * 99)\nshare(9, 0)"
    model.script = [Say(calls=[("code_executor", {"code": code})])]
    done = await folder.cli("run", "duo", "How much each?")
    assert (done.out.count("ZeroDivisionError"), done.out.count("by zero")) == (1, 1)


async def test_a_question_is_answered_at_the_keyboard_or_the_agent_is_told(folder, model):
    folder.space(tools=["ask_person"])
    model.script = [REGION]
    async with terminal(folder, "run", "duo", "Where?") as screen:
        await screen.expect("2. US")
        await screen.answer("Your answer?", "2")
        assert await screen.process.wait() == 0
    assert model.requests[1].messages[-1]["content"] == "kim (a person on the team): US"

    model.script = [REGION]
    assert (await folder.cli("run", "duo", "Where?")).status == 0
    assert "Nobody is here to answer" in model.requests[4].messages[-1]["content"]


async def test_a_meetings_files_are_saved_and_erased_with_it(folder, model):
    folder.space(tools=["write_file"])
    write = ("write_file", {"name": "plan.md", "text": "# 计划\n"})
    model.script = [Say(calls=[write]), "CAMEL_TASK_DONE"]
    done = await folder.cli("run", "duo", "Plan it")
    saved, conversation = folder.path / done.err.split("File: ")[1].strip(), done.out.split()[-1]
    assert (saved.name, saved.read_bytes().decode()) == ("plan.md", "# 计划\n")
    assert "CAMEL" not in done.out
    [whole] = (await folder.cli("show", conversation, "--json")).lines
    assert whole["files"] == {"plan.md": "# 计划\n"}
    await folder.cli("erase", conversation, "--yes")
    assert not saved.exists()
