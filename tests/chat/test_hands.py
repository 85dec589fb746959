"""Built-in tools and their evidence, on every platform."""

import io

import docx

from tests.doubles.model import PNG, Say


def files_in(chat, thread):
    return [content for message in chat.thread(thread) for content in message.files.values()]


async def test_a_turn_and_the_minutes_show_what_really_ran(team, chat, model):
    team.folder.space(tools=["code_executor"], rounds=2, minutes=True)
    calls = [("code_executor", {"code": "print('x' * 9000)"}), ("code_executor", {"code": "1 / 0"})]
    model.script = [Say(calls=calls), "All tests pass.", "Good.", "I ran them again."]
    thread = await team.mention("Test it")
    await team.ended(thread)

    [calls] = team.find(thread, "🔧")
    assert calls.text.count("executor") == 2
    assert [m.text for m in team.find(thread, "From the log")] == [
        "🔎 From the log: no tool ran for this turn."
    ]
    assert "- code_executor: failed (tool_error)" in team.turns(thread)[-1][1]
    assert "truncated" in model.requests[2].text
    assert [b"x" * 9000 in content for content in files_in(chat, thread)] == [True]


async def test_a_picture_is_posted_and_paid_for(team, chat, model):
    team.folder.space(tools=["image_generator"])
    model.script = [Say(calls=[("image_generator", {"prompt": "A logo"})])]
    thread = await team.mention("A logo")
    await team.ended(thread)
    assert files_in(chat, thread) == [PNG]
    assert f"{model.billed:,} tokens" in chat.thread(thread)[0].text


async def test_an_attached_document_is_read_with_the_tool(team, model):
    document, saved = docx.Document(), io.BytesIO()
    document.add_paragraph("The deadline is in May.")
    document.save(saved)
    team.folder.space(tools=["file_reader"])
    model.script = [Say(calls=[("file_reader", {"name": "plan.docx"})])]
    await team.ended(await team.mention("When?", files={"plan.docx": saved.getvalue()}))
    assert "plan.docx" in model.requests[0].text
    assert "in May" in model.requests[1].messages[-1]["content"]
