"""`ask_person`, on every platform."""

from tests.doubles.model import Say
from tests.support import eventually

REGION = Say(calls=[("ask_person", {"question": "Which region? @here", "options": ["EU", "US"]})])


async def test_a_question_outlives_its_process_and_a_reply_is_not_its_answer(team, chat, model):
    team.folder.space(tools=["ask_person"])
    model.script = [REGION]
    process = await team.spawn()
    thread = await team.mention("Where do we host it?")
    card = await team.card(thread, "EU")
    assert card.buttons == ["EU", "US", "Write an answer"]
    await team.kill(process)
    await team.serve()
    await chat.say(team.kim, "US, maybe", thread=thread)
    await team.mention("US", thread=thread)
    await team.told(team.kim, "still waits for a click")
    model.script = ["It decides the latency."]
    await team.mention("Why does it matter?", thread=thread)
    await team.post(thread, "It decides the latency.")
    assert "ask_person" not in model.requests[1].tools

    await chat.click(team.lee, card, "EU")
    await team.ended(thread)
    assert model.requests[2].messages[-1]["content"] == "Lee (a person on the team): EU"
    await eventually(lambda: "Lee answered: EU" in card.text and not card.buttons)
    assert team.find(thread, "🔧") == []
    await chat.click(team.kim, card, "US", stale=True)
    await team.told_privately(team.kim, "Lee has already answered")


async def test_an_answer_can_be_written_and_questions_are_bounded(team, chat, model):
    team.folder.space(tools=["ask_person"], ask_person={"most": 1})
    model.script = [REGION, Say(calls=[("ask_person", {"question": "Which zone?"})])]
    thread = await team.mention("Where do we host it?")
    form = await chat.click(team.kim, await team.card(thread, "EU"), "Write an answer")
    await chat.submit(form, {"Your answer": "Both, in the end"})
    await team.ended(thread)
    assert "Both, in the end" in model.requests[1].text
    assert "no more questions" in model.requests[2].messages[-1]["content"]
    assert len(team.find(thread, "asks:")) == 1


async def test_a_question_times_out(team, model):
    team.folder.space(tools=["ask_person"], ask_person={"timeout_seconds": 1})
    model.script = [REGION]
    thread = await team.mention("Where do we host it?")
    await team.ended(thread)
    assert "Nobody answered in time" in model.requests[1].messages[-1]["content"]
    await team.post(thread, "Nobody answered, so")
