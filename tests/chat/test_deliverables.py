"""A task card's files and runs, and turns that are sent back, on every platform."""

from tests.chat.test_task_cards import task_card
from tests.doubles.model import Refuse, Say
from tests.support import eventually

SLUG = "def slug(text):\n    return text.lower()\n"
TESTS = "from slug import slug\n\ndef test_spaces():\n    assert slug('A b') == 'a-b'\n"
RUN = ("code_executor", {"file": "test_slug.py"})
FIX = ("edit_file", {"name": "slug.py", "old": "lower()", "new": "lower().replace(' ', '-')"})
MARK = "Sent back, and replaced below."


def write(name, text):
    return ("write_file", {"name": name, "text": text})


async def test_the_deliverable_is_its_files_with_what_really_ran(team, chat, model):
    thread, card = await task_card(team, model)
    model.script = [
        "Instruction: write it, with tests.",
        Say(calls=[write("slug.py", SLUG), write("test_slug.py", TESTS), RUN]),
        "Solution: all the tests pass.",
        Say(calls=[FIX, RUN]),
        "Solution: I fixed it, and the tests pass.",
        "Good. CAMEL_TASK_DONE",
        "slug.py has the function.",
    ]
    await chat.click(team.kim, card, "Start")
    await team.ended(thread)

    assert "AssertionError" in model.requests[5].messages[-1]["content"]
    await team.post(thread, "spoke of a run that is not in the log")
    assert MARK in (await team.post(thread, "all the tests pass")).text
    assert "replace(' ', '-')" in await team.file(thread, "slug.py")
    assert await team.file(thread, "test_slug.py") == TESTS
    assert "`test_slug.py` → done: `test_spaces passed`" in team.turns(thread)[-1][1]
    assert team.find(thread, "CAMEL") == []
    await team.post(thread, "Good. The task is done.")
    assert "Good. CAMEL_TASK_DONE" in (await team.folder.cli("export")).out


async def test_writing_the_same_text_again_leaves_the_run_current(team, chat, model):
    thread, card = await task_card(team, model)
    run = ("code_executor", {"file": "slug.py"})
    model.script = [
        "Instruction: write it.",
        Say(calls=[write("slug.py", SLUG)]),
        Say(calls=[write("slug.py", "DRAFT = 1"), write("slug.py", SLUG), run]),
        Say(calls=[write("slug.py", SLUG)]),
        *("Solution: I ran it.", "CAMEL_TASK_DONE", "slug.py has the function."),
    ]
    await chat.click(team.kim, card, "Start")
    await team.ended(thread)

    assert team.find(thread, MARK) == team.find(thread, "Changed after") == []
    assert "Nothing changed" in model.requests[-3].messages[-1]["content"]
    assert await team.file(thread, "slug.py") == SLUG


async def test_code_that_never_ran_is_questioned_once_and_then_declared(team, chat, model):
    thread, card = await task_card(team, model)
    model.script = [
        *("Instruction: write it.", f"Solution:\n```python\n{SLUG}```"),
        *(Say(calls=[write("slug.py", SLUG)]), "Solution: in slug.py."),
        *("CAMEL_TASK_DONE", "CAMEL_TASK_DONE", "It works."),
    ]
    await chat.click(team.kim, card, "Start")
    await team.ended(thread)
    assert len(team.find(thread, "showed code without running it")) == 1
    assert len(team.find(thread, "accepted code that has not run")) == 1
    assert "No code was run." in team.turns(thread)[-1][1]


async def test_revise_asks_for_a_whole_rewrite_and_marks_what_it_replaces(team, chat, model):
    team.folder.space(critic="human")
    long = "We take Postgres. " + "It is proven. " * 1000 + "That is all."
    model.script = [long, "I agree."]
    thread = await team.mention("Which database?")
    form = await chat.click(team.kim, await team.card(thread, "Revise"), "Revise")
    await chat.submit(form, {"What should change?": "Also compare MySQL"})
    await team.post(thread, "Point 4 from Bob")

    for request in model.requests[2:]:
        assert "keep every point, figure and decision" in request.messages[-1]["content"]
        assert "We take Postgres." in request.text
    await eventually(lambda: len(team.find(thread, MARK)) == 2)
    assert [m.author for m in team.find(thread, MARK)] == ["Ada", "Bob"]
    assert "".join(m.text for m in team.find(thread, "proven")).count("proven") == 1000


async def test_a_server_that_takes_no_tools_still_works_a_task_card(team, chat, model):
    thread, card = await task_card(team, model)
    refusal = Refuse(400, "This model does not support tools")
    model.script = ["Instruction: write it.", refusal, "Solution: x = 1", "CAMEL_TASK_DONE"]
    await chat.click(team.kim, card, "Start")
    await team.ended(thread)
    await team.post(thread, "takes no tools")
    assert [bool(request.tools) for request in model.requests[4:6]] == [True, False]


async def test_a_stopped_meeting_hands_over_its_files(team, chat, model):
    team.folder.space(tools=["write_file"], critic="human")
    model.script = [Say(calls=[write("slug.py", SLUG)])]
    thread = await team.mention("Write it")
    await team.card(thread, "Accept")
    await team.mention("stop", thread=thread)
    assert await team.file(thread, "slug.py") == SLUG
