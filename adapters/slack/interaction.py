"""A click, slash command or form from Slack, as an `Interaction`."""

import asyncio
from dataclasses import dataclass, field

from adapters.chat.platform import CannotPostError, Post
from adapters.slack import blocks
from adapters.slack.api import SlackApi
from adapters.slack.blocks import Json
from adapters.slack.errors import translated
from bot.meeting.values import Person, Place
from bot.meeting.waits.request import Form
from bot.proxies import proxy_for


@dataclass
class SlackInteraction:
    """The `Interaction` for Slack."""

    api: SlackApi
    id: str  # Slack's trigger id
    place: Place
    by: Person
    response_url: str | None = None  # a slash command's, which works where we can't post
    acknowledged: asyncio.Event = field(default_factory=asyncio.Event)
    reply: Json = field(default_factory=dict)  # goes back with the acknowledgement

    async def acknowledge(self) -> None:
        self.acknowledged.set()

    async def tell(self, text: str) -> None:
        self.acknowledged.set()
        try:
            await post_ephemeral(self.api, self.place, self.by, text)
        except CannotPostError:
            if not self.response_url:
                raise
            # It takes no `markdown` block.
            text = blocks.escaped(text.replace("**", "*"))
            message = {"response_type": "ephemeral", "text": text, "unfurl_links": False}
            url, proxy = self.response_url, proxy_for(self.response_url)
            with translated():
                await self.api.session.post(url, json=message, proxy=proxy, raise_for_status=True)

    async def show(self, action: str, form: Form) -> None:
        with translated():
            view = blocks.view(action, form, self.place, self.response_url)
            await self.api.client.views_open(trigger_id=self.id, view=view)

    async def reject_form(self, field: str, text: str) -> None:
        self.reply = {"response_action": "errors", "errors": {field: text[:1000]}}
        self.acknowledged.set()


async def post_ephemeral(api: SlackApi, place: Place, person: Person, text: str) -> None:
    """Posts a message that only this person sees."""
    with translated():
        await api.client.chat_postEphemeral(
            channel=place.channel,
            thread_ts=place.thread or None,
            user=person.id.removeprefix("slack:"),
            **blocks.content(Post(text)),
        )
