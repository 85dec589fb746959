"""What happens when a platform refuses something for good, as a moderation rule may."""

import asyncio

import pytest

from adapters.chat.platform import RejectedError
from adapters.discord.api import DiscordApi
from adapters.slack.api import SlackApi
from tests.doubles.model import Say
from tests.support import PATIENCE, eventually


@pytest.fixture
def refuse(monkeypatch):
    """The doubles have no moderation, so refusals are made just in front of them."""

    def refuse(method, when):
        for api in (SlackApi, DiscordApi):

            async def refusing(self, *arguments, real=getattr(api, method)):  # noqa: B008
                if when(*arguments):
                    raise RejectedError("blocked")
                return await real(self, *arguments)

            monkeypatch.setattr(api, method, refusing)

    return refuse


async def ending(store):
    [task] = await eventually(store.tasks)
    await eventually(lambda: store.redis.keys("*:log:*"))
    log = await store.log(task.default_conversation)
    await asyncio.wait_for(log.until(lambda state: state.ending), PATIENCE)
    return log.state.ending


async def test_markdown_that_is_refused_arrives_as_plain_text(team, refuse):
    refuse("post", lambda _, post, key: not post.raw)
    refuse("edit", lambda _, message, post: not post.raw)
    thread = await team.mention("Go")
    await team.ended(thread)
    assert team.turns(thread) == [("Ada", "Point 1 from Ada."), ("Bob", "Point 2 from Bob.")]


@pytest.mark.parametrize("padding", [0, 5000], ids=["on the card", "in a file"])
async def test_arguments_that_could_not_be_shown_cannot_be_approved(
    team, chat, model, refuse, padding
):
    refuse("post", lambda _, post, key: post.file or "RUDE" in post.text)
    team.folder.ops()
    team.folder.space(tools=["ops.*"])
    model.script = [Say("Why.", [("ops__roll_back", {"service": "x" * padding + "RUDE"})])]
    thread = await team.mention("It is down")
    card = await team.card(thread, "Deny")
    assert card.buttons == ["Deny"]
    await team.deny(team.kim, card)
    await team.ended(thread)
    await eventually(lambda: not card.buttons)


@pytest.mark.parametrize("method", ["prepare", "post"])
async def test_a_meeting_of_which_nothing_can_be_shown_stops(team, model, store, refuse, method):
    refuse(method, lambda *_: True)
    model.hold()
    await team.mention("Go")
    assert "blocked" in (await ending(store)).detail


async def test_a_look_up_that_is_refused_does_not_count_against_the_post(team, chat, refuse):
    refuse("sent", lambda *_: True)
    chat.fail("post", "down", after=1)
    thread = await team.mention("Go")
    await team.ended(thread)
    assert len(chat.thread(thread)) == 4
