"""Markdown that Discord would show as its source is rewritten."""

import pytest

from adapters.discord.dialect import displayable

PLAN = "#### Plan\n\n- [ ] Page Kim\n- [x] Roll back\n\n---\n\n```\n---\n#### kept\n```"
SHOWN = "### Plan\n\n- ☐ Page Kim\n- ☑ Roll back\n\n───\n\n```\n---\n#### kept\n```"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (PLAN, SHOWN),
        ("> ###### Small\n> * * *\n___", "> ### Small\n> ───\n───"),
        ("1. [X] Done\n   - [ ]\n- #### Inner", "1. ☑ Done\n   - ☐\n- ### Inner"),
    ],
)
def test_it_is_rewritten_and_gets_no_longer(text, shown):
    assert displayable(text) == displayable(shown) == shown
    assert len(shown) <= len(text)


@pytest.mark.parametrize(
    "text",
    ["### Big", "####tag", "a --- b", "\\---", "- [x](https://a.example)", "[ ] a", "`a\n---\nb`"],
)
def test_all_else_stays(text):
    assert displayable(text) == text


@pytest.mark.parametrize("webhooks", [True, False])
async def test_a_rewritten_turn_is_found_again_after_a_lost_answer(team, chat, model, webhooks):
    if not webhooks:
        chat.deny("manage_webhooks")
    model.script = [PLAN]
    chat.fail("post", "lost", after=1)
    thread = await team.mention("Go")
    await team.ended(thread)
    [turn] = team.find(thread, "Page Kim")
    assert turn.text.removeprefix("**Ada**\n") == SHOWN
    assert chat.calls.count("post") == len(chat.thread(thread))
